"""Searching for an even setting: try each lever alone, then what a model of the results finds promising."""

import contextlib
import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sim.analysis.core.contests import yardstick
from sim.analysis.core.differences import standard_error, widened
from sim.analysis.core.lineups import Fixtures, Meeting, Standing, fixtures_for, meet
from sim.analysis.core.rosters import Roster
from sim.analysis.core.settings import Setting
from sim.analysis.tune.fair.model import Model, levels_near, miss
from sim.analysis.tune.space import SPREAD, Point, Space
from sim.analysis.tune.targets import LOOKS
from sim.analysis.tune.trials import MOST_TRUNCATED
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.reducers import Tally
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate
from sim.scenario.planning import changed

PAIRING_LIMIT = 3  # as a multiple of the limit on a share
ROUNDS, IN_A_ROUND = 12, 8
LOOK = 6  # a setting is first played with this many times fewer games than confirm one
MOST_CONFIRMED, MOST_DOUBLINGS = 5, 2
WORTH_CONFIRMING = 0.9  # of the limits
MOST_FOR_ALL, MOST_FOR_ENDS = 64, 8  # settings, to try them all; levers, to try the ends of each range
PLANS_IN_HAND = 2000


class Reading(NamedTuple):
    """An entrant's standing at one table: overall, or against a `rival`. Its edge should be within the `limit`."""

    table: int
    entrant: str
    rival: str | None
    standing: Standing
    limit: float

    @property
    def off(self) -> float:
        return self.standing.edge.estimate / self.limit

    @property
    def holds(self) -> bool:
        return -self.limit <= self.standing.edge.low and self.standing.edge.high <= self.limit

    @property
    def side(self) -> int:
        """1 or -1 if it is clearly beyond its limit."""
        edge = widened(self.standing.edge, LOOKS)
        return (edge.low > self.limit) - (edge.high < -self.limit)


@dataclass(frozen=True)
class Look:
    """A setting's games at every table. `deals` is 0 for those of the search, and its own number for fresh ones."""

    point: Point
    deals: int
    readings: list[Reading]
    endings: list[Tally]

    @property
    def holds(self) -> bool:
        return all(reading.holds for reading in self.readings)

    @property
    def fails(self) -> bool:
        return any(reading.side for reading in self.readings)

    @property
    def offs(self) -> Any:
        return np.array([reading.off for reading in self.readings])

    @property
    def truncated(self) -> Estimate:
        return max(tally["truncated"] for tally in self.endings)


class FairSearch:
    def __init__(
        self, space: Space, tables: Sequence[Setting], roster: Roster, limit: float, executor: Executor
    ) -> None:
        self.space, self.tables, self.roster, self.limit, self.executor = space, tables, roster, limit, executor
        self.looks: list[Look] = []
        self.played = 0
        self._tried: set[Point] = set()
        self._confirmed: dict[Point, Look] = {}
        self.contests = self._contests(space.start)

    def _contests(self, point: Point) -> list[Fixtures]:
        contests = []
        for table in self.tables:
            plan = changed(table.plan, self.space.settings(point))
            if not (judged_by := yardstick(plan)).metric.is_rate:
                judged_by = yardstick(plan, "won")
            contests.append(fixtures_for(plan, self.roster, judged_by, self.executor.fresh_seed("line-ups")))
        return contests

    def spread(self) -> list[Plan]:
        """Line-ups at settings from all over the ranges, which stand for all that the search may play."""
        plans = []
        for table, fixtures in zip(self.tables, self.contests, strict=True):
            lineups = itertools.cycle(list(fixtures.plans)[:: max(1, len(fixtures.plans) // SPREAD)])
            for point, lineup in zip(self.space.spread(2 * SPREAD), lineups, strict=False):
                with contextlib.suppress(InputError):
                    plans.append(self.roster.seated(changed(table.plan, self.space.settings(point)), lineup))
        return plans

    @property
    def can_try_all(self) -> bool:
        levers = self.space.axes
        return math.prod(lever.high - lever.low + 1 if lever.whole else math.inf for lever in levers) <= MOST_FOR_ALL

    def screen(self) -> list[Point]:
        space, levers = self.space, self.space.axes
        if self.can_try_all:
            return list(itertools.product(*(lever.levels(MOST_FOR_ALL) for lever in levers)))
        steps = (1, 4) if len(levers) <= MOST_FOR_ENDS else (1,)
        near = ((place, at) for place, lever in enumerate(levers) for at in levels_near(lever, lever.start, steps))
        return [space.at(space.start, place, at) for place, at in near]

    @property
    def seconds_for_each_game(self) -> float:
        """About how long the longest search takes for each of `games`."""
        looks = len(self.screen()) + (0 if self.can_try_all else ROUNDS * IN_A_ROUND)
        return (looks / LOOK + MOST_CONFIRMED + 1) * sum(each.seconds_for_each_game() for each in self.contests)

    def best(self) -> tuple[Look, Look]:
        """The start, and the even or else the nearest setting, both on fresh deals."""
        self._look([self.space.start])
        if (start := self._confirm(self.space.start)).holds:
            return start, start
        self._look(self.screen())
        for rounds_left in range(ROUNDS, -1, -1):
            model = self._model()
            ranked = self._ranked(model)
            hopeful = next((point for point in ranked[:3] if self._is_hopeful(model, point)), None)
            if hopeful and len(self._confirmed) < MOST_CONFIRMED:
                if (look := self._confirm(hopeful)).holds:
                    return start, self._simplified(look)
                model = self._model()
                ranked = self._ranked(model)
            if rounds_left:
                self._look(self._untried(model, ranked[0]))
        self._confirm(ranked[0])
        return start, min(self._confirmed.values(), key=lambda look: (not look.holds, miss(look.offs)))

    def _model(self) -> Model:
        errors = [[standard_error(each.standing.edge) / each.limit for each in look.readings] for look in self.looks]
        points, deals = [look.point for look in self.looks], [look.deals for look in self.looks]
        figures = np.array([look.offs for look in self.looks])
        return Model(self.space.axes, points, figures, np.minimum(errors, 1e3), deals)

    def _ranked(self, model: Model) -> list[Point]:
        """The settings tried, most even first. The model pools their neighbours' games, so few are first by luck."""
        points = list(dict.fromkeys(look.point for look in self.looks))
        return [points[place] for place in np.argsort(model.losses(points), kind="stable")]

    def _is_hopeful(self, model: Model, point: Point) -> bool:
        return point not in self._confirmed and np.abs(model.figures([point])).max() <= WORTH_CONFIRMING

    def _untried(self, model: Model, centre: Point) -> list[Point]:
        """Some with few moves, which the model is surer of, and some with many."""
        by_moves = ([point for point in each if point not in self._tried] for each in model.promising(centre))
        in_turn = itertools.chain(*itertools.zip_longest(*list(by_moves)[::-1]))
        return list(filter(None, in_turn))[:IN_A_ROUND]

    def _simplified(self, look: Look) -> Look:
        """With the levers put back that the model can do without, if fresh games agree."""
        space, model, point = self.space, self._model(), look.point
        while simpler := [space.at(point, place, space.start[place]) for place in sorted(space.moved(point))]:
            worst = np.abs(model.figures(simpler)).max(axis=1)
            if worst.min() > 0.8 * WORTH_CONFIRMING:
                break
            point = simpler[int(worst.argmin())]
        if point not in self._confirmed:
            self._look([point])
        is_allowed = any(each.point == point for each in self.looks)
        return again if is_allowed and (again := self._confirm(point)).holds else look

    def _confirm(self, point: Point) -> Look:
        if point not in self._confirmed:
            for doublings in range(MOST_DOUBLINGS + 1):
                (look,) = self._play({point: self._contests(point)}, self.executor.games << doublings, len(self.looks))
                self.looks.append(look)
                if look.holds or np.abs(look.offs).max() > 1:
                    break
            self._confirmed[point] = look
        return self._confirmed[point]

    def _look(self, points: Iterable[Point]) -> None:
        """A setting is passed over if the game refuses or warns of it, or if it leaves more games unfinished."""
        waiting = [point for point in dict.fromkeys(points) if point not in self._tried]
        self._tried |= set(waiting)
        at_once = max(1, PLANS_IN_HAND // sum(len(each.plans) * each.plan.seats for each in self.contests))
        for first in range(0, len(waiting), at_once):
            allowed = {}
            for point in waiting[first : first + at_once]:
                with contextlib.suppress(InputError):
                    contests = self._contests(point)
                    if all(map(_is_like, contests, self.contests)):
                        allowed[point] = contests
            for look in self._play(allowed, max(1, self.executor.games // LOOK), 0):
                usual = max(self.looks[0].truncated.high, MOST_TRUNCATED) if self.looks else 1
                self.looks += [look] if look.truncated.low <= usual else []

    def _play(self, contests: dict[Point, list[Fixtures]], games: int, deals: int) -> list[Look]:
        seed = self.executor.fresh_seed("fair", deals) if deals else self.executor.seed
        meetings = iter(meet(self.executor, list(itertools.chain(*contests.values())), games, seed))
        looks = [self._read(point, deals, list(itertools.islice(meetings, len(self.tables)))) for point in contests]
        self.played += sum(tally.games for look in looks for tally in look.endings)
        return looks

    def _read(self, point: Point, deals: int, meetings: Sequence[Meeting]) -> Look:
        readings = []
        for table, meeting in enumerate(meetings):
            readings += [Reading(table, name, None, each, self.limit) for name, each in meeting.entrants.items()]
            pairs = [pair for pair in itertools.combinations(meeting.entrants, 2) if pair in meeting.pairs]
            readings += [Reading(table, *pair, meeting.pairs[pair], PAIRING_LIMIT * self.limit) for pair in pairs]
        return Look(point, deals, readings, [each.endings for each in meetings])


def _is_like(fixtures: Fixtures, start: Fixtures) -> bool:
    """Whether it has the same line-ups, and draws no more cautions."""
    return fixtures.plans.keys() == start.plans.keys() and len(fixtures.plan.cautions) <= len(start.plan.cautions)
