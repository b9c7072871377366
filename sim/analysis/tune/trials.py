"""The games that `tune` has played: for each setting, in each case, and perhaps in each world."""

import contextlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sim.analysis.core.doubts import ENDINGS
from sim.analysis.core.settings import Setting
from sim.analysis.tune.space import Point, Space
from sim.analysis.tune.targets import Target
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.reducers import Tally, merged, tally_of
from sim.execution.work import Work
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate
from sim.scenario.planning import changed
from sim.scenario.worlds import World

MOST_TRUNCATED = 0.01  # the share of games, beyond the scenario's own


class Trial(NamedTuple):
    point: Point
    case: int = 0
    fresh: bool = False  # on deals, and in worlds, that the search never saw
    world: int | None = None


class Trials:
    """All settings are played on the same deals, so a metric moves smoothly from one to the next."""

    def __init__(
        self, space: Space, cases: Sequence[Setting], targets: Sequence[Target], executor: Executor, most: int
    ) -> None:
        """`most` is the most games for one setting."""
        self.most = most
        self.space, self.cases, self.targets, self.executor = space, cases, targets, executor
        self.worlds: dict[bool, list[World]] = {}
        self.tallies: dict[Trial, Tally] = {}
        self.played = 0
        self._plans: dict[tuple[Point, int], Plan | None] = {}
        self._figures: dict[Trial, list[Estimate]] = {}

    def plan(self, point: Point, case: int) -> Plan | None:
        """None if the game refuses this setting."""
        if (point, case) not in self._plans:
            self._plans[point, case] = None
            with contextlib.suppress(InputError):
                self._plans[point, case] = changed(self.cases[case].plan, self.space.settings(point))
        return self._plans[point, case]

    def games(self, trial: Trial) -> int:
        return self.tallies[trial].games if trial in self.tallies else 0

    def play(self, trials: Iterable[Trial], games: int) -> None:
        """Bring each up to so many games."""
        reduce, works = tally_of([*ENDINGS, *(target.metric.name for target in self.targets)]), {}
        for trial in dict.fromkeys(trials):
            done = self.games(trial)
            plan = self.plan(trial.point, trial.case) if done < games else None
            if plan and trial.world is not None:
                plan = self.worlds[trial.fresh][trial.world].apply(plan)
            if plan:
                own = trial.fresh or trial.world is not None
                seed = self.executor.fresh_seed("tune", trial.fresh, trial.world) if own else self.executor.seed
                works[trial] = Work((plan,), seed, games - done, reduce, done)
        for trial, tally in zip(works, self.executor.totals(list(works.values())), strict=True):
            self.played += tally.games
            tally = merged(self.tallies, {trial: tally})[trial]
            figures = [
                each.figure_of(tally.measures[each.metric.name])
                for each in self.targets
                if each.metric.name in tally.metrics
            ]
            if len(figures) == len(self.targets) and all(figure.n for figure in figures):
                self._figures[trial] = figures

    def figures(self, trial: Trial) -> list[Estimate]:
        """One for each target; none if it was not played, or if any has no value."""
        return self._figures.get(trial, [])

    def caution(self, point: Point, case: int) -> str:
        """What the game warns of in this setting, and not in the scenario itself."""
        plan = self.plan(point, case)
        return next(iter(plan.new_cautions(self.cases[case].plan)), "") if plan else ""

    def is_cut_short(self, trial: Trial) -> bool:
        """Whether clearly more of its games are truncated than the scenario's own, so that its figures mislead."""
        start = self.tallies.get(trial._replace(point=self.space.start))
        usual = max(start["truncated"].high if start else 0.0, MOST_TRUNCATED)
        return trial in self.tallies and self.tallies[trial]["truncated"].low > usual

    def readings(
        self, point: Point, cases: Sequence[int], fresh: bool = False, world: int | None = None
    ) -> list[tuple[Target, Estimate]]:
        """Each target with its figure in each case; none unless all have one."""
        each = [self.figures(Trial(point, case, fresh, world)) for case in cases]
        return [pair for one in each for pair in zip(self.targets, one, strict=True)] if all(each) else []
