"""The simulated likelihood of real plays, and the dial values that it supports."""

import collections
import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.interpolate import Akima1DInterpolator

from sim.analysis.bench import Bench
from sim.analysis.observations import Group
from sim.kit.intervals import Z
from sim.runner.batches import Work
from sim.runner.scenario import changed

COARSE_POINTS, FINE_POINTS = {1: 11, 2: 7, 3: 5}, {1: 401, 2: 121, 3: 41}
ZOOMS = 10
IN_VIEW = 6.0  # log-likelihood below the best that the next zoom still covers
UNSEEN = 0.5  # simulated games credited to a cell that none fell in
GAMES_PER_PLAY = 10

Counts = collections.Counter[tuple[int, ...]]


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    whole: bool

    def points(self, count: int) -> Any:
        by_ratio = self.low > 0 and self.high > 20 * self.low
        points = (np.geomspace if by_ratio else np.linspace)(self.low, self.high, count)
        return np.unique(np.round(points)) if self.whole else points


class Likelihood:
    """Every setting is played on the same deals, so the surface is smooth although it is simulated."""

    def __init__(self, groups: Sequence[Group], bench: Bench) -> None:
        self.groups, self.bench = groups, bench
        plays = sum(group.size for group in groups)
        self.games = [
            max(math.ceil(bench.games * max(group.size / plays, 0.1)), GAMES_PER_PLAY * group.size) for group in groups
        ]
        for index, group in enumerate(groups):
            if len(group.scales) > 1:
                pilot = [batch for _, (batch,) in bench.play([self._work(index, {})])]
                group.narrow({name: np.concatenate([batch[name] for batch in pilot]) for name in pilot[0]})
        self.observed = [group.counts(dict(group.seen)) for group in groups]
        # The simulation has sampling error of its own, which widens every interval a little.
        self.dispersion = 1 + sum(g.size**2 / games for g, games in zip(groups, self.games, strict=True)) / plays

    def _work(self, index: int, settings: Mapping[str, float]) -> Work:
        return Work(
            (changed(self.groups[index].plan, settings),), self.bench.fresh_seed("fit", index), self.games[index]
        )

    def simulate(self, settings: Sequence[Mapping[str, float]]) -> list[list[Counts]]:
        """For each setting, each group's simulated games by cell."""
        count = len(self.groups)
        counts: list[list[Counts]] = [[collections.Counter() for _ in self.groups] for _ in settings]
        works = [self._work(index, each) for each in settings for index in range(count)]
        for place, (batch,) in self.bench.play(works):
            counts[place // count][place % count].update(self.groups[place % count].counts(batch))
        return counts

    def log(self, simulated: Sequence[Counts]) -> float:
        return sum(
            plays * math.log(max(counts[cell], UNSEEN) / games)
            for observed, counts, games in zip(self.observed, simulated, self.games, strict=True)
            for cell, plays in observed.items()
        )

    def estimates(self, ranges: Mapping[str, Range]) -> dict[str, tuple[float, float, float]]:
        """Each dial's most likely value, and its profile-likelihood interval."""
        view = list(ranges.values())
        for _ in range(ZOOMS):
            axes = [each.points(COARSE_POINTS[len(view)]) for each in view]
            settings = [dict(zip(ranges, map(float, point), strict=True)) for point in itertools.product(*axes)]
            surface = np.reshape([self.log(each) for each in self.simulate(settings)], [len(axis) for axis in axes])
            surface = (surface - surface.max()) / self.dispersion
            closer = [
                _zoomed(limits, axis, _profile(surface, number))
                for number, (limits, axis) in enumerate(zip(ranges.values(), axes, strict=True))
            ]
            if all(map(_settled, view, closer)):
                break
            view = closer
        fine = [
            Range(axis[0], axis[-1], each.whole).points(FINE_POINTS[len(axes)])
            for each, axis in zip(view, axes, strict=True)
        ]
        for number, (axis, points) in enumerate(zip(axes, fine, strict=True)):
            surface = Akima1DInterpolator(axis, surface, number, method="makima", extrapolate=True)(points)
        # On a flat top, the middle says no more than the data do.
        tops = np.argwhere(surface >= surface.max() - 1e-9)
        found = {}
        for number, (name, points) in enumerate(zip(ranges, fine, strict=True)):
            inside = points[_profile(surface, number) >= surface.max() - Z * Z / 2]
            found[name] = (float(points[tops[len(tops) // 2][number]]), float(inside[0]), float(inside[-1]))
        return found

    def surprise(self, simulated: Sequence[Counts]) -> float:
        """The chance that plays from the fitted model would stray from it as far as these do (a G-test)."""
        rng, draws = np.random.default_rng(self.bench.fresh_seed("surprise")), 2000
        real, made_up = 0.0, np.zeros(draws)
        for observed, counts, games in zip(self.observed, simulated, self.games, strict=True):
            cells, plays = sorted(set(observed) | set(counts)), observed.total()
            shares = np.array([counts[cell] for cell in cells]) / games
            real += _deviance(np.array([observed[cell] for cell in cells]), shares * games, games)
            made_up += _deviance(rng.multinomial(plays, shares, draws), rng.multinomial(games, shares, draws), games)
        return float((1 + (made_up >= real - 1e-9).sum()) / (1 + draws))


def _deviance(plays: Any, simulated: Any, games: int) -> Any:
    expected = plays.sum(axis=-1, keepdims=True) * np.maximum(simulated, UNSEEN) / games
    return 2 * (plays * np.log(np.maximum(plays, 1) / expected)).sum(axis=-1)


def _profile(surface: Any, axis: int) -> Any:
    return np.moveaxis(surface, axis, 0).reshape(surface.shape[axis], -1).max(axis=1)


def _zoomed(limits: Range, points: Any, profile: Any) -> Range:
    """The likely points and one more on each side. A coarse grid can miss a ridge, so the view may also grow."""
    reach = (points[-1] - points[0]) / 2
    padded = [max(limits.low, points[0] - reach), *points, min(limits.high, points[-1] + reach)]
    kept = np.flatnonzero(profile >= -IN_VIEW)
    return Range(padded[kept[0]], padded[kept[-1] + 2], limits.whole)


def _settled(old: Range, new: Range) -> bool:
    return old.low <= new.low and new.high <= old.high and new.high - new.low > 0.6 * (old.high - old.low)
