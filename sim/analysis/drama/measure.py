"""What `drama` measures, from each side's chance of winning turn by turn."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sim.analysis.core.doubts import ENDINGS, Doubts, doubts_of
from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.engines.standings import Standings, rival_count, seat_columns
from sim.execution.executor import Executor
from sim.execution.reducers import Tally, merged
from sim.execution.work import Work
from sim.kit import intervals
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate

METRICS = ("lead_changes", "comeback", "decided_at", "close_finish")
CLEAR_LEAD, SURE, IN_DOUBT, LAST_PART = 0.2, 0.9, 0.75, 0.1
CURVES = 5


@dataclass(frozen=True)
class Tension:
    """`games` has the measures of each game that finished, and `curves` each seat's chances in the first few."""

    plan: Plan
    estimates: dict[str, Estimate]
    games: pd.DataFrame
    curves: dict[int, Any]
    playouts: int
    sides: int
    doubts: Doubts
    executor: Executor

    @property
    def is_contest(self) -> bool:
        return rival_count(self.plan.columns) > 1


class _Measured(NamedTuple):
    game: int
    turns: int
    sides: int
    measures: tuple[float, ...]
    noisier: Any  # the same, from half of the copies


def tension(plan: Plan, playouts: int, executor: Executor) -> Tension:
    work = Work((plan,), executor.seed, executor.games, _measured, playouts=playouts)
    figures = [figure for _, figure in executor.stream([work])]
    rows = [row for measured, _, _ in figures for row in measured]
    if not rows:
        raise InputError(
            f"All {executor.games:,} games were stopped unfinished, so none has an ending. Raise max_turns."
        )
    each = pd.DataFrame([(row.game, row.turns, *row.measures) for row in rows], columns=["game", "turns", *METRICS])
    each = each.astype({"lead_changes": int, "comeback": bool, "close_finish": bool})
    noisier = np.mean([row.noisier for row in rows], axis=0)
    estimates = {name: _estimate(name, each[name], rough) for name, rough in zip(METRICS, noisier, strict=True)}
    curves = dict([curve for _, some, _ in figures for curve in some][:CURVES])
    doubts = doubts_of([plan], [functools.reduce(merged, (endings for _, _, endings in figures))])
    return Tension(plan, estimates, each, curves, playouts, max(row.sides for row in rows), doubts, executor)


def _measured(plans: Sequence[Plan], batches: Sequence[Batch]) -> tuple[list[_Measured], list[tuple[int, Any]], Tally]:
    """Each finished game's measures, the chances in the first few, and how they all ended."""
    (plan,), (batch,) = plans, batches
    assert batch.prospects is not None
    endings, teams = Standings(plan.columns, batch, plan.seats).share, seat_columns(plan.columns, "team")
    rows: list[_Measured] = []
    curves: list[tuple[int, Any]] = []
    for place, (prospects, ending) in enumerate(zip(batch.prospects, endings, strict=True)):
        if batch["outcome"][place] == len(plan.game.endings):
            continue
        if len(curves) < CURVES:
            curves.append((batch.first + place, np.vstack([prospects.mean(axis=1), ending])))
        if rival_count(plan.columns) > 1:
            team = [batch[name][place] for name in teams] or [-1] * plan.seats
            sides = [seat for seat in range(plan.seats) if team[seat] < 0 or team[seat] not in team[:seat]]
            prospects, ending = prospects[..., sides], ending[sides]
        else:
            prospects, ending = _against_the_game(prospects), _against_the_game(ending)
        halves = [measures(half, ending, prospects.shape[1]) for half in np.array_split(prospects, 2, axis=1)]
        whole, noisier = measures(prospects, ending), np.mean(halves, axis=0)
        rows.append(_Measured(batch.first + place, len(prospects), len(ending), whole, noisier))
    return rows, curves, Tally(plan.columns, ENDINGS, batches)


def _against_the_game(shares: Any) -> Any:
    return np.stack([shares[..., 0], 1 - shares[..., 0]], axis=-1)


def lead_margin(playouts: int) -> float:
    """The lead that counts. It is at least three standard errors, so that noise seldom makes one."""
    return max(CLEAR_LEAD, 3 / math.sqrt(playouts))


def far_behind(playouts: int, sides: int) -> float:
    """Half of an even chance, or three standard errors under an even chance if that is less."""
    even = 1 / sides
    return max(0.0, min(even / 2, even - 3 * math.sqrt(even * (1 - even) / playouts)))


def measures(prospects: Any, ending: Any, playouts: int = 0) -> tuple[float, ...]:
    """METRICS for one game, from each side's share of the win by turn and copy, and in the real ending.

    The thresholds are those for so many `playouts`; by default, for the copies given.
    """
    if not len(prospects) or len(ending) < 2:
        return 0, False, 0.0, False
    chances, turns, playouts = prospects.mean(axis=1), len(prospects), playouts or prospects.shape[1]
    course = np.vstack([chances, ending])
    ranked = np.sort(course, axis=1)
    leaders = course.argmax(axis=1)[ranked[:, -1] - ranked[:, -2] >= lead_margin(playouts)]
    comeback = ending.max() == 1 and chances[:, ending.argmax()].min() <= far_behind(playouts, len(ending))
    foreseen = (prospects == ending).all(axis=2).mean(axis=1)  # unlike the winner's chance, it serves for a draw
    last_open = np.flatnonzero(foreseen < SURE).max(initial=-1)
    late = turns - math.ceil(LAST_PART * turns)
    close = max(foreseen[late], chances[late].max()) < IN_DOUBT
    return int(np.count_nonzero(np.diff(leaders))), comeback, (last_open + 1) / turns, close


def _estimate(name: str, values: pd.Series, noisier: float) -> Estimate:
    """The interval also reaches as far as the noise may have moved the estimate, judged by doubling its variance."""
    found = intervals.share(values) if values.dtype == bool else intervals.mean(values)
    bias, most = noisier - found.estimate, math.inf if name == "lead_changes" else 1.0
    return found._replace(low=max(0.0, found.low - max(bias, 0)), high=min(most, found.high - min(bias, 0)))
