"""How many games a run plays: a given number, or as many as a precision needs."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.metrics import metric_named
from sim.execution.reducers import Tally
from sim.execution.sizing import DefaultGameCount
from sim.execution.work import Reducer, Work
from sim.inputs.arguments import argument, game_count
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate, Z

DEFAULT_GAMES = DefaultGameCount(10_000)
FEWEST_FOR_PRECISION = 200


def size_of_run(games: Any, precision: Any) -> tuple[int, float | None]:
    """The games to play at first, and the precision that may then call for more."""
    if precision is None:
        return DEFAULT_GAMES if games is None else game_count(games), None
    if games is not None:
        raise InputError("Give either games or precision, not both.")
    precision = argument("precision", precision, 1e-5, 0.5, whole=False)
    return max(FEWEST_FOR_PRECISION, math.ceil(Z * Z / precision)), precision


def play_run(executor: Executor, plan: Plan, precision: float | None, reduce: Reducer) -> Iterator[Any]:
    """The figure of each batch of a run, in order."""
    rates = [name for name in plan.headline if metric_named(plan.columns, name).is_rate]
    watched = (rates or plan.headline) if precision else ()
    tally, wanted = Tally(plan.columns, watched), executor.games
    while wanted > tally.games:
        work = Work(
            (plan,), executor.seed, wanted - tally.games, functools.partial(_watching, watched, reduce), tally.games
        )
        for _, (part, figure) in executor.stream([work]):
            tally.merge(part)
            yield figure
        if precision:
            wanted = max(_needed(tally[name], precision, tally.games, bool(rates)) for name in tally.metrics)


def _watching(
    names: Sequence[str], reduce: Reducer, plans: Sequence[Plan], batches: Sequence[Batch]
) -> tuple[Tally, Any]:
    return Tally(plans[0].columns, names, batches), reduce(plans, batches)


def _needed(estimate: Estimate, precision: float, played: int, is_rate: bool) -> int:
    """The number of games at the next look. Few looks, planned on the worst case, keep the coverage near 95%."""
    half = (estimate.high - estimate.low) / 2
    if half <= precision:
        return played
    if not is_rate:
        return math.ceil(played * min(100.0, 1.05 * (half / precision) ** 2))
    worst = min(max(0.5, estimate.low), estimate.high)
    return max(math.ceil(played * 1.05), math.ceil(Z * Z * worst * (1 - worst) / precision**2))
