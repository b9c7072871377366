"""What `tune` found, as numbers."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sim.analysis.core.doubts import ENDINGS, Doubts, doubts_of
from sim.analysis.core.settings import Setting
from sim.analysis.tune.robust import RobustSearch
from sim.analysis.tune.search import Search, Way
from sim.analysis.tune.space import Point
from sim.analysis.tune.targets import Target
from sim.analysis.tune.trials import Trial, Trials
from sim.analysis.worlds.doubt import FitDoubt, fit_doubt
from sim.engines.plan import Plan
from sim.execution.reducers import Tally, merged
from sim.kit import intervals
from sim.kit.intervals import Estimate
from sim.scenario.planning import changed


class Reading(NamedTuple):
    """A target's figure for one group of players. Over worlds it is the median, and `ends` hold four worlds in five."""

    case: int
    target: Target
    figure: Estimate
    ends: tuple[float, float]


@dataclass(frozen=True)
class Offer:
    """A change to `base`, which gives `plan`. `alone` is the one group of players that it is for, if not for all."""

    base: Plan
    plan: Plan
    settings: dict[str, Any]
    names: dict[str, str]  # of those values that were given one
    alone: int | None
    reached: bool
    share: Estimate | None  # of the worlds, in a robust search
    readings: list[Reading]
    caution: str  # the game's, which the scenario itself does not draw


@dataclass(frozen=True)
class Tuned:
    """`ways` serve every group in `cases`. If none does, `separate` has the best for each. `now` changes nothing.

    `passed_over` has the game's caution for each setting that was avoided, or None if too many games were cut short.
    """

    base: Plan
    levers: list[str]
    targets: Sequence[Target]
    cases: Sequence[Setting]
    now: Offer
    ways: list[Offer]
    separate: list[Offer]
    tried: pd.DataFrame
    passed_over: list[str | None]
    confirming: list[Tally]
    confirmed_plans: list[Plan]
    doubts: Doubts
    fit: FitDoubt | None
    played: int
    seed: int

    @property
    def best(self) -> Offer:
        return self.ways[0]


def tuned(trials: Trials) -> Tuned:
    space, every = trials.space, tuple(range(len(trials.cases)))
    ways = _ways(trials, every)
    separate = [_ways(trials, (case,))[0] for case in every] if every[1:] and not ways[0].reached else []
    if trials.worlds:
        now = RobustSearch(trials, every).confirmed(space.now)
    else:
        now = Way(space.now, every, False)
        trials.play((Trial(space.now, case) for case in every), trials.executor.games // 4)
    best = ways[0]
    confirming = [tally for trial, tally in trials.tallies.items() if trial.fresh and trial.point == best.point]
    plans = [plan for case in best.cases if (plan := trials.plan(best.point, case))]
    avoided = {
        trial.point: None if trials.is_cut_short(trial) else why
        for trial in trials.tallies
        if (why := trials.caution(*trial[:2])) or trials.is_cut_short(trial)
    }
    return Tuned(
        space.plan,
        [axis.key for axis in space.axes],
        trials.targets,
        trials.cases,
        _offer(trials, now),
        [_offer(trials, way) for way in ways],
        [_offer(trials, way, way.cases[0]) for way in separate],
        _tried(trials, best.point),
        list(avoided.values()),
        confirming,
        plans,
        doubts_of(
            plans,
            [functools.reduce(merged, confirming, Tally(space.plan.columns, ENDINGS))] if best.share else confirming,
        ),
        None if best.share else fit_doubt(plans[:1], trials.targets[0].metric, trials.executor),
        trials.played,
        trials.executor.seed,
    )


def _ways(trials: Trials, cases: tuple[int, ...]) -> list[Way]:
    """A setting that the game warns of is offered only if nothing else works."""
    search = RobustSearch if trials.worlds else Search
    ways = search(trials, cases).ways()
    if ways[0].reached or not any(trials.caution(trial.point, trial.case) for trial in trials.tallies):
        return ways
    warned = search(trials, cases, avoids_cautions=False).ways()
    return warned if warned[0].reached else ways


def _in_worlds(trials: Trials, point: Point, case: int, fresh: bool) -> list[tuple[float, ...]]:
    """For each target, its figure in each world."""
    each = (trials.figures(Trial(point, case, fresh, world)) for world in range(len(trials.worlds[fresh])))
    return list(zip(*([figure.estimate for figure in figures] for figures in each if figures), strict=True))


def _figures(trials: Trials, point: Point, case: int, fresh: bool) -> list[Estimate]:
    """One for each target. In a robust search it is that of the median world."""
    if not trials.worlds:
        return trials.figures(Trial(point, case, fresh))
    return [intervals.quantile(values, 0.5) for values in _in_worlds(trials, point, case, fresh)]


def _offer(trials: Trials, way: Way, alone: int | None = None) -> Offer:
    readings = []
    for case in way.cases:
        figures = _figures(trials, way.point, case, True) or _figures(trials, way.point, case, False)
        worlds = _in_worlds(trials, way.point, case, True) if way.share else []
        for place, figure in enumerate(figures):
            low, high = np.quantile(worlds[place], [0.1, 0.9]) if worlds else figure[1:3]
            readings.append(Reading(case, trials.targets[place], figure, (low, high)))
    space, base = trials.space, trials.space.plan if alone is None else trials.cases[alone].plan
    settings = space.settings(way.point)
    caution = next(filter(None, (trials.caution(way.point, case) for case in way.cases)), "")
    return Offer(
        base,
        changed(base, settings),
        settings,
        space.names(way.point),
        alone,
        way.reached,
        way.share,
        readings,
        caution,
    )


def _tried(trials: Trials, best: Point) -> pd.DataFrame:
    rows, space, first_look = [], trials.space, min(map(trials.games, trials.tallies))
    keys = [axis.key for axis in space.axes]
    for trial in reversed({each._replace(world=None): each for each in reversed(trials.tallies)}.values()):
        point, case, fresh, _ = trial
        plan = trials.plan(point, case)
        assert plan
        levers, group = Setting(dict.fromkeys(keys), space.names(point), plan).labels, trials.cases[case].labels
        stage = "confirm" if fresh else "search" if trials.games(trial) > first_look else "screen"
        rows += [
            (
                *levers.values(),
                stage,
                space.distance(point),
                *figure,
                fresh and point == best,
                *group.values(),
                target.metric.name,
            )
            for target, figure in zip(trials.targets, _figures(trials, point, case, fresh), strict=False)
        ]
    return pd.DataFrame(
        rows, columns=[*keys, "stage", "distance", *Estimate._fields, "chosen", *trials.cases[0].values, "metric"]
    )
