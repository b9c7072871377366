"""Each source's share of a metric's variance: its Shapley effect.

A deal is played, and played again each time one more source is drawn anew, until all are. Half the square of the whole
change estimates the variance, and half of a step times the whole change is that source's part of it. So the parts add
up to the whole, and a source that changes no game gets exactly nothing.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.engines.chance import FreshChance
from sim.engines.choosing import is_stepped
from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.metrics import Metric
from sim.execution.work import Work
from sim.kit import intervals
from sim.kit.intervals import Estimate, Z

FEWEST_ORDERS, MOST_ORDERS = 8, 48
FIRST_LOOK, FEWEST_TO_CLEAR = 60, 400  # deals, to show that a source only shifts the draws of others


@dataclass(frozen=True)
class Outcome:
    """A metric in every game. A game that has no value counts as the `average`, and so adds no variance."""

    metric: Metric
    average: float

    def values(self, batches: Sequence[Batch]) -> Any:
        """A row for each batch."""
        return np.nan_to_num(np.array([self.metric.values(batch) for batch in batches], float), nan=self.average)


@dataclass(frozen=True)
class Share:
    """`total` also counts in full what a source does together with others, and `alone` none of it.

    `changes` is a share of the games.
    """

    share: Estimate
    total: Estimate
    alone: Estimate
    changes: float


def part_of(parts: Any, wholes: Any, telling: float) -> Estimate:
    """A ratio of totals, from 0 to 1, over independent pairs (delta method).

    `telling` is about how many games make up the whole. A source that mattered in none of them may still in a few.
    """
    if not (whole := float(wholes.sum())):
        return Estimate(math.nan, 0.0, 1.0, 0)
    share, count = float(parts.sum()) / whole, len(parts)
    error = math.sqrt((parts - share * wholes).var(ddof=1) * count) / whole
    half = max(intervals.student(count) * error, Z * Z / (telling + Z * Z))
    low, share, high = np.clip([share - half, share, share + half], 0, 1).tolist()
    return Estimate(share, low, max(high, min(half, 1.0)), count)


def shifters_of(plan: Plan, outcome: Outcome, sources: Sequence[str], executor: Executor) -> list[str]:
    """The sources that change games only by moving others on to different draws, as by asking for an idle roll."""

    def changes(some: Sequence[str], games: int, by_line: bool) -> dict[str, int]:
        fresh = tuple(FreshChance(frozenset(each), by_line=by_line) for each in [(), *zip(some)])
        reduce = functools.partial(_changes, outcome)
        work = Work((plan,) * len(fresh), executor.seed, min(games, executor.games), reduce, fresh=fresh)
        return dict(zip(some, executor.totals([work])[0], strict=True)) if some else {}

    suspects = list(sources) if is_stepped(plan.game) else []
    for games in (FIRST_LOOK, max(executor.games // 4, FEWEST_TO_CLEAR)):
        suspects = [source for source, count in changes(suspects, games, True).items() if not count]
        suspects = [source for source, count in changes(suspects, games, False).items() if count]
    return suspects


def _changes(outcome: Outcome, _plans: Sequence[Plan], batches: Sequence[Batch]) -> Any:
    values = outcome.values(batches)
    return np.count_nonzero(values[1:] - values[0], axis=1)


def shares_of(
    plan: Plan, outcome: Outcome, sources: Sequence[str], held: Sequence[str], executor: Executor
) -> tuple[dict[str, Share], int]:
    """Each source's share, and the number of deals behind them. Those that are `held` have none."""
    sources = [source for source in sources if source not in held]
    count, rng = len(sources), np.random.default_rng(executor.fresh_seed("orders"))
    orders = min(max(executor.games // count, FEWEST_ORDERS), MOST_ORDERS)
    deals, works = max(1, executor.games // (orders * count)), list[Work]()
    for _ in range(orders):
        # Each order is also begun from each of its places, so that every source is as often early as late.
        shuffled = rng.permutation(count)
        for order in (np.roll(shuffled, turn).tolist() for turn in range(count)):
            steps = tuple(FreshChance(frozenset(sources[at] for at in order[:step])) for step in range(count + 1))
            reduce = functools.partial(_sums, outcome, order)
            works.append(Work((plan,) * len(steps), executor.seed, deals, reduce, len(works) * deals, fresh=steps))
    sums = np.reshape(executor.totals(works), (orders, count, 5, count)).sum(axis=1)
    parts, totals, changes, fourths, alones = sums.transpose(1, 2, 0)
    wholes, played = parts.sum(axis=0), len(works) * deals
    telling = wholes.sum() ** 2 / (fourths[0].sum() or 1)

    def of_whole(part: Any) -> Estimate:
        return part_of(part, wholes, telling)

    found = {
        source: Share(of_whole(part), of_whole(total), of_whole(alone), float(changed.sum() / played))
        for source, part, total, alone, changed in zip(sources, parts, totals, alones, changes, strict=True)
    }
    nothing = of_whole(np.zeros(orders))
    return found | dict.fromkeys(held, Share(nothing, nothing, nothing, 0.0)), played


def _sums(outcome: Outcome, order: Sequence[int], _plans: Sequence[Plan], batches: Sequence[Batch]) -> Any:
    """By source, the sums of: its step times the whole change, its step squared, its changes, and the change^4.

    Last comes what it does alone, which shows in the orders where it is the only source still held.
    """
    values = outcome.values(batches)
    steps, whole = np.diff(values, axis=0)[np.argsort(order)], values[-1] - values[0]
    fourths = np.full(len(order), (whole**4).sum())
    alone = np.zeros(len(order))
    alone[order[-1]] = 2 * len(order) * ((values[0] - outcome.average) * (values[-2] - values[-1])).sum()
    changes = np.count_nonzero(steps, axis=1)
    return np.array([(steps * whole).sum(axis=1), (steps**2).sum(axis=1), changes, fourths, alone])
