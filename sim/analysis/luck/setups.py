"""How far the setup alone decides a game. Each is played several times, with other chance after the setup."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sim.analysis.core.differences import sign, widened
from sim.analysis.luck.shares import Outcome, part_of
from sim.engines.chance import FreshChance
from sim.engines.columns import Batch, ColumnSpec
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.metrics import Metric, all_metrics
from sim.execution.reducers import Measure, rows
from sim.execution.work import Work, joined
from sim.kit import intervals
from sim.kit.intervals import Estimate

PLAYINGS, FEWEST_SETUPS, MOST_SETUPS = 6, 30, 20_000
FINALISTS, SHOWN = 15, 3  # at each end
FEWEST_REPLAYS, MOST_REPLAYS = 24, 400
END = 5  # the worst and the best fifth are compared
RESULTS = ("outcome", "turns", "winner", "won", "payoff")  # columns that are never a feature of a setup


class Deal(NamedTuple):
    """A setup, by the number of its game, and its figure in playings that had no part in picking it."""

    game: int
    figure: Estimate


class Trait(NamedTuple):
    """A column that the setup fixes, among the worst fifth of setups and among the best."""

    metric: Metric
    worst: Estimate
    best: Estimate
    gap: Estimate  # it allows for the number of traits that were tried


@dataclass(frozen=True)
class Setups:
    """Unless the setup's `share` is clear of zero, no deal or trait is picked. The starkest come first."""

    share: Estimate
    worst: list[Deal]
    best: list[Deal]
    traits: list[Trait]


def setups_of(plan: Plan, outcome: Outcome, executor: Executor) -> Setups:
    count = min(max(executor.games // 4, FEWEST_SETUPS), MOST_SETUPS)
    works = [Work((plan,), executor.seed, count, rows, fresh=(fresh,)) for fresh in _playings(0, PLAYINGS)]
    parts = list(executor.stream(works))
    batches = [joined([part for place, part in parts if place == playing]) for playing in range(PLAYINGS)]
    values = outcome.values(batches)
    share = _share(values)
    if not share.low > 0:
        return Setups(share, [], [], [])
    direction = -1 if outcome.metric.column.less_is_better else 1
    ranked = np.argsort(direction * values.mean(axis=0), kind="stable")
    replays = min(max(executor.games // 20, FEWEST_REPLAYS), MOST_REPLAYS)
    worst, best = (
        _extremes(plan, outcome, ranked[::way][:FINALISTS].tolist(), way * direction, replays, executor)
        for way in (1, -1)
    )
    fixed = _fixed_by_setup(plan, outcome.metric, batches)
    return Setups(share, worst, best, _traits(fixed, batches[0], ranked))


def _playings(done: int, more: int) -> tuple[FreshChance, ...]:
    return tuple(FreshChance(playing=done + 1 + number) for number in range(more))


def _share(values: Any) -> Estimate:
    """The variance between setups, less what their playings' own noise adds to it, as a part of all the variance."""
    playings, count = values.shape
    deviations = values - values.mean()
    within = values.var(axis=0, ddof=1)
    between = deviations.mean(axis=0) ** 2 * count / (count - 1) - within / playings
    telling = (deviations**2).sum() ** 2 / ((deviations**4).sum() or 1) / playings
    return part_of(between, between + within, telling)


def _extremes(
    plan: Plan, outcome: Outcome, finalists: Sequence[int], way: int, replays: int, executor: Executor
) -> list[Deal]:
    """The finalists with the least `way` times the metric. Those picked were also unlucky, so they are played anew."""

    def replayed(games: Iterable[int], playings: tuple[FreshChance, ...]) -> list[Any]:
        reduce = functools.partial(_values, outcome.metric)
        plans = (plan,) * len(playings)
        return executor.totals([Work(plans, executor.seed, 1, reduce, game, fresh=playings) for game in games])

    second_look = np.nan_to_num(replayed(finalists, _playings(PLAYINGS, replays // 4)), nan=outcome.average)
    picked = [finalists[place] for place in np.argsort(way * second_look.mean(axis=1), kind="stable")[:SHOWN]]
    fresh = replayed(picked, _playings(PLAYINGS + replays, replays))
    return [Deal(game, Measure(outcome.metric, each).estimate()) for game, each in zip(picked, fresh, strict=True)]


def _values(metric: Metric, _plans: Sequence[Plan], batches: Sequence[Batch]) -> Any:
    return np.concatenate([metric.values(batch) for batch in batches])


def _fixed_by_setup(plan: Plan, measured: Metric, batches: Sequence[Batch]) -> list[Metric]:
    """The metrics of the columns that differ between setups, and never between playings of one."""

    def is_fixed(spec: ColumnSpec) -> bool:
        first, *others = (batch[spec.name] for batch in batches)
        is_result = spec.stem in (*RESULTS, measured.column.stem)
        return not is_result and len(np.unique(first)) > 1 and all(np.array_equal(first, o, True) for o in others)

    fixed = set(filter(is_fixed, plan.columns))
    return [metric for metric in all_metrics(plan.columns).values() if metric.column in fixed and not metric.standings]


def _traits(metrics: Sequence[Metric], batch: Batch, ranked: Any) -> list[Trait]:
    traits = []
    for metric in metrics:
        values = metric.values(batch)
        worst, best = (Measure(metric, values[ranked[::way][: len(ranked) // END]]).estimate() for way in (1, -1))
        traits.append(Trait(metric, worst, best, widened(intervals.correlated_difference(worst, best), len(metrics))))
    clear = [trait for trait in traits if sign(trait.gap)]
    return sorted(clear, key=lambda trait: -abs(trait.gap.estimate) / max(trait.gap.high - trait.gap.low, 1e-12))
