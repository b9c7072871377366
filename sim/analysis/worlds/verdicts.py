"""Whether a metric lies in the band that is aimed at, judged over plausible worlds."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sim.analysis.core.bands import HIGH, HOLDS, LOW, OPEN, Band
from sim.analysis.core.doubts import Doubts, doubts_of
from sim.analysis.core.settings import is_number
from sim.analysis.worlds.influence import Input, Ranking, rankings
from sim.analysis.worlds.sensitivity import Worlds
from sim.analysis.worlds.spread import Share, Spread
from sim.inputs.dials import brief
from sim.kit.declaring.dials import Table
from sim.kit.intervals import Estimate

STEADY = 0.9  # the share of draws that must show a flip, for it to be named


class Flip(NamedTuple):
    """A stretch of an input's values, or one of its names, and where the middle world lies there."""

    start: Any
    end: Any
    side: str


@dataclass(frozen=True)
class Verdict:
    """`side` is HOLDS, LOW or HIGH if most worlds are there, and otherwise OPEN. It is `sure` if nearly all are.

    `leaders` are the inputs to settle first, if they were `ranked`. `flips` are along the first.
    """

    band: Band
    side: str
    sure: bool
    shares: dict[str, Share]
    spread: Spread
    given: Estimate
    varied: bool
    ranked: bool
    leaders: list[Input]
    flips: list[Flip]
    doubts: Doubts

    @property
    def name(self) -> str:
        """As tables and summaries have it, such as "probably too low"."""
        return self.side if self.sure or self.side == OPEN else f"probably {self.side}"


def verdicts(worlds: Worlds, bands: Sequence[Band], ranked: dict[str, Ranking] | None = None) -> list[Verdict]:
    """A verdict on each band, all from one set of worlds. With `ranked`, only those metrics get advice."""
    spreads = [worlds.spread(band.metric.name) for band in bands]
    if ranked is None:
        unsure = [
            band.metric.name
            for band, spread in zip(bands, spreads, strict=True)
            if spread.varies and not any(share.is_sure for share in spread.shares(band).values())
        ]
        ranked = rankings(worlds, list(dict.fromkeys(unsure))) if unsure else {}
    doubts = doubts_of(worlds.plans, worlds.sample().endings)
    return [_verdict(worlds, band, ranked.get(band.metric.name), doubts) for band in bands]


def _verdict(worlds: Worlds, band: Band, ranking: Ranking | None, doubts: Doubts) -> Verdict:
    spread, given = worlds.spread(band.metric.name), worlds.sample().given[band.metric.name]
    shares = spread.shares(band)
    side = next((side for side, share in shares.items() if share.is_probable), OPEN)
    sure = side != OPEN and shares[side].is_sure
    leaders = ranking.leaders if ranking and spread.varies and not sure else []
    flips = _flips(worlds, leaders[0], spread, band) if leaders else []
    return Verdict(band, side, sure, shares, spread, given, worlds.varied, bool(ranking), leaders, flips, doubts)


def _flips(worlds: Worlds, one: Input, spread: Spread, band: Band) -> list[Flip]:
    """The verdict in the middle world, along one input's values. Empty if it never changes, or may by chance."""
    if not one.dial or isinstance(one.dial, Table) or one.dial.source.vary:
        return []
    if one.key in worlds.fits and worlds.fits[one.key].others:
        return []  # the plays tie it to other inputs, so no value of it alone decides
    known = ~np.isnan(spread.by_world)
    values = [one.value_in(plans) for (_, plans), has in zip(worlds.built, known, strict=True) if has]
    truths = np.vstack([spread.draws.mean(axis=0), spread.draws])
    if len(set(values)) <= 8:
        points = sorted(set(values))
        typical = np.column_stack(
            [np.median(truths[:, [value == point for value in values]], axis=1) for point in points]
        )
    elif all(map(is_number, values)):
        shares, along = (np.array(values) - min(values)) / np.ptp(values), np.linspace(0, 1, 201)
        typical = np.polynomial.polynomial.polyval(along, np.polynomial.polynomial.polyfit(shares, truths.T, 3))
        points = [round(at) if one.levels else float(f"{at:.3g}") for at in min(values) + along * np.ptp(values)]
    else:
        return []
    sides, *others = band.side(typical).tolist()
    runs = [list(run) for _, run in itertools.groupby(zip(points, sides, strict=True), key=lambda pair: pair[1])]
    pattern = [run[0][1] for run in runs]
    if len(runs) < 2 or np.mean([[side for side, _ in itertools.groupby(each)] == pattern for each in others]) < STEADY:
        return []
    names = (HOLDS, HIGH, LOW)
    if not all(map(is_number, points)):
        return [Flip(brief(at), brief(at), names[side]) for at, side in zip(points, sides, strict=True)]
    return [Flip(run[0][0], run[-1][0], names[run[0][1]]) for run in runs]
