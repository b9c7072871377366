"""The smallest changes that bring a game to its targets."""

import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from sim.analysis.core.contests import EVEN_WITHIN
from sim.analysis.core.rosters import roster_of
from sim.analysis.core.settings import Setting, settings_across
from sim.analysis.tune import chart, measure, words
from sim.analysis.tune.fair import chart as fair_chart
from sim.analysis.tune.fair import measure as fair_measure
from sim.analysis.tune.fair import words as fair_words
from sim.analysis.tune.fair.search import FairSearch
from sim.analysis.tune.robust import WORLDS
from sim.analysis.tune.sheets import write_with_sheets
from sim.analysis.tune.space import Space, own_levers
from sim.analysis.tune.targets import read_targets
from sim.analysis.tune.trials import Trials
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.sizing import PATIENCE, DefaultGameCount, sized
from sim.inputs.arguments import MOST_GAMES, argument
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.scenario.planning import changed
from sim.scenario.scenario import Scenario, plan_of, scenario_of
from sim.scenario.worlds import draw_worlds

GAMES = DefaultGameCount(20_000)
MOST_CASES = 24
FEWEST_FAIR_GAMES, MOST_FAIR_GAMES = 300, 8000


class Tuning(Finding):
    """What `tune` found.

    Attributes
    ----------
    scenario : Scenario
        The first way if `reached`, and otherwise the nearest.
    reached : bool
        Whether every target's interval lies in its band in every case; with `robust`, in half the worlds or more.
    share : float or None
        With `robust`, the share of plausible worlds in which it meets the targets.
    ways : DataFrame
        Each way offered, in words, with its figures. Where no one rule serves, each case's own rule follows.
        With `fair` a way has a row for each `entrant`, overall and against each `rival`.
    scenarios : list of Scenario
        One for each number in the column `way`.
    table : DataFrame
        Every setting that was tried.
    """

    scenario: Scenario
    reached: bool
    share: float | None
    ways: pd.DataFrame
    scenarios: list[Scenario]

    def save(self, path: str | os.PathLike[str], way: int = 0) -> list[Path]:
        """Write a way as a scenario file, with a CSV sheet beside it for each table that has an edited cell.

        Returns the files written, the scenario first.
        """
        scenario = self.scenarios[argument("way", way, 0, len(self.scenarios) - 1)]
        return write_with_sheets(plan_of(scenario), Path(path))


@as_one_job()
def tune(
    scenario: Scenario,
    dials: Mapping[str, Any] | None = None,
    *,
    target: Any = None,
    metric: str | None = None,
    targets: Mapping[str, Any] | None = None,
    fair: str | None = None,
    tolerance: float | None = None,
    across: Mapping[str, Any] | None = None,
    robust: bool = False,
    games: int = GAMES,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Tuning:
    """What should I print? Find a few small changes that each bring a game to its targets.

    Parameters
    ----------
    scenario : Scenario
    dials : dict, optional
        The dials and cells that may move. A tuple is a range, a list is choices, and a dict is named choices.
        By default, the game's own levers that are numbers, switches or choices.
    target : float, (low, high) or "LOW:HIGH", optional
        For `metric`, which is by default the game's first headline metric. An end of a band may be None.
    targets : dict, optional
        Instead, a value or a band for each of several metrics. With neither, the game's own aims are used.
    fair : str, optional
        Instead of targets: a dial as `matchups` takes it. Every entrant should be within `tolerance` of an even share,
        by default five points, and every pairing within three times that. By default, any number in the entrants' rows
        may move within the range of its column.
    tolerance : float, optional
        How near to a value is near enough. For a rate it is one point, or a fifth of a rare one, and for a number 1%.
        With `robust` it is five times that.
    across : dict, optional
        The cases that one rule must serve, as in ``{"players": [2, 6]}`` or ``{"audience": ["children", "experts"]}``.
    robust : bool
        Seek the change that meets the targets in the most plausible worlds, rather than in the scenario as given.
    games : int
        The fewest games that confirm an answer. A setting far from the targets gets far fewer, and a close call more.
        With `fair` they are counted as in `matchups`.
    seed, jobs, cluster
        As for `run`.

    Returns
    -------
    Tuning
        A finding with `scenario`, `reached`, `share`, `ways`, `scenarios` and `save`.

    Examples
    --------
    >>> star = {"treasures[small treasure].stars": (0, 5)}
    >>> tuned = sim.tune(sim.Scenario("echo"), star, targets={"score": (8, 10)}, games=1000, seed=1)
    >>> tuned.reached, tuned.ways["change"][0]
    (True, 'changing stars of "small treasure" from 1 to 2')
    """
    base = plan_of(scenario)
    if fair is not None:
        if robust or any(each is not None for each in (target, metric, targets)):
            raise InputError(
                "fair is a target of its own, and goes with no other and not with robust. Tune those afterwards."
            )
        return _made_fair(base, fair, dials, tolerance, across, games, Executor.checked(games, seed, jobs, cluster))
    executor = Executor.checked(games, seed, jobs, cluster, plan=base, variants=16)
    most = max(executor.games, sized(DefaultGameCount(MOST_GAMES), base)) if games is GAMES else MOST_GAMES
    cases = settings_across(base, across, MOST_CASES)
    aims = read_targets(base, metric, target, targets, tolerance, robust)
    space = _space(base, own_levers(base, cases[0].values) if dials is None else dials, cases)
    trials = Trials(space, cases, aims, executor, most)
    if robust:
        # A lever that was named is the designer's to set, so no world varies it.
        named = {axis.key: axis.setting(axis.start) for axis in space.axes} if dials is not None else {}
        plans = [case.plan for case in cases] + [changed(base, {key: value}) for key, value in named.items()]
        worlds = {fresh: draw_worlds(plans, WORLDS, executor.fresh_seed("worlds", fresh)) for fresh in (False, True)}
        trials.worlds = worlds if len(worlds[False]) > 1 else {}
    executor.prepare([plan for point in space.spread() for at in range(len(cases)) if (plan := trials.plan(point, at))])
    found = measure.tuned(trials)
    draw, detail = functools.partial(chart.draw, found), words.detail(found, robust, named=dials is not None)
    tuning = Tuning(words.sentence(found), found.tried, draw, size=chart.size(found), detail=detail)
    tuning.ways, tuning.reached = words.offered(found), found.best.reached
    tuning.share = found.best.share.estimate if found.best.share else float(found.best.reached) if robust else None
    tuning.scenarios = [scenario_of(way.plan) for way in (*found.ways, *found.separate)]
    tuning.scenario = tuning.scenarios[0]
    return tuning


def _space(base: Plan, levers: Mapping[str, Any], cases: Sequence[Setting]) -> Space:
    space = Space(base, levers)
    if both := [axis.key for axis in space.axes if axis.key in cases[0].values]:
        raise InputError(f'"{both[0]}" is both something to change and a case to serve. Keep one.')
    return space


def _made_fair(
    base: Plan,
    dial: str,
    levers: Mapping[str, Any] | None,
    tolerance: Any,
    across: Mapping[str, Any] | None,
    games: int,
    executor: Executor,
) -> Tuning:
    roster = roster_of(base, dial)
    limit = EVEN_WITHIN if tolerance is None else argument("tolerance", tolerance, 0.001, 0.5, whole=False)
    cases = settings_across(roster.unseated(base), across, MOST_CASES)
    space = _space(base, fair_measure.entrants_cells(base, roster) if levers is None else levers, cases)
    if roster.dial.name in (*cases[0].values, *(axis.key for axis in space.axes)):
        raise InputError(f'"{roster.dial.name}" is the dial of the entrants, so it cannot be varied as well.')
    search = FairSearch(space, cases, roster, limit, executor)
    executor.prepare(search.spread())
    if games is GAMES:
        affordable = PATIENCE / max(search.seconds_for_each_game, 1e-9)
        search.executor = replace(executor, games=int(min(max(affordable, FEWEST_FAIR_GAMES), MOST_FAIR_GAMES)))
    found = fair_measure.evened(search)
    draw, detail = functools.partial(fair_chart.draw, found), fair_words.detail(found, named=levers is not None)
    tuning = Tuning(fair_words.sentence(found), found.tried(), draw, size=fair_chart.size(found), detail=detail)
    tuning.ways, tuning.reached, tuning.share = fair_words.offered(found), found.best.holds, None
    tuning.scenarios = [scenario_of(found.plan(look)) for look in found.ways]
    tuning.scenario = tuning.scenarios[0]
    return tuning
