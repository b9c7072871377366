"""Searching for an even setting: try each lever alone, then what a model of the results finds promising."""

import collections
import contextlib
import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sim.analysis.core.contests import has_rivals, share_of_wins, yardstick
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

PAIRING_LIMIT, PAIRING_WEIGHT = 3, 0.85  # as multiples of a share's
LOOK = 10  # a setting is first played with this many times fewer games than confirm one
ORDERS_IN_A_LOOK = 2  # of each set of entrants
IN_A_ROUND = 6
STALE = 0.1  # added to a setting's loss for each round that has begun from it
SURE, HOPEFUL = 0.7, 0.9  # of the limits
MOST_CONFIRMED, MOST_DOUBLINGS = 2, 2  # in a stage, and for a close call
TRIMS, WORTH_A_LOOK = 4, 1.4  # tries at a smaller change; and how far out one may seem, in limits
MOST_FOR_ALL, MOST_FOR_ENDS = 64, 8  # settings, to try them all; levers, to try long steps too
TRIM_WORTH = 0.1  # in limits, for taking back a move across a whole range
MUCH_ALIKE = 0.5  # of the differences between the entrants
PLANS_IN_HAND = 2000


class Stage(NamedTuple):
    """It may begin from these shares of the way to entrants that are all alike."""

    towards_alike: tuple[float, ...]
    rounds: int
    cost_of_a_step: float


# Entrants that are alike are even, but dull. So that is the last resort, and the search then works back from it.
STAGES = (Stage((), 5, 0.02), Stage((0.4, 0.6), 7, 0.01), Stage((0.76,), 6, 0.015), Stage((1,), 3, 0.06))


class Reading(NamedTuple):
    """An entrant's standing in one case: overall, or against a `rival`. Its edge should be within the `limit`."""

    case: int
    entrant: str
    rival: str | None
    standing: Standing
    limit: float

    @property
    def off(self) -> float:
        return self.standing.edge.estimate / self.limit

    @property
    def weight(self) -> float:
        """Where not all can be had, even shares come first."""
        return PAIRING_WEIGHT if self.rival else 1.0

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
    """A setting's games in every case. Looks with the same number of `deals` play the same ones."""

    point: Point
    deals: int
    readings: list[Reading]
    endings: list[Tally]
    confirms: bool = False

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
    def weighted(self) -> Any:
        return np.array([reading.weight * reading.off for reading in self.readings])

    @property
    def truncated(self) -> Estimate:
        return max(tally["truncated"] for tally in self.endings)


class FairSearch:
    def __init__(
        self, space: Space, cases: Sequence[Setting], roster: Roster, limit: float, executor: Executor
    ) -> None:
        self.space, self.cases, self.roster, self.limit, self.executor = space, cases, roster, limit, executor
        self.stages: Sequence[Stage] = STAGES
        self.looks: list[Look] = []
        self.played = 0
        self._tried: set[Point] = set()
        self._confirmed: dict[Point, Look] = {}
        self.contests = [self._fixtures(changed(case.plan, space.settings(space.start))) for case in cases]

    def _fixtures(self, plan: Plan) -> Fixtures:
        if not (judged_by := yardstick(plan)).metric.is_rate:
            judged_by = share_of_wins(plan) if has_rivals(plan) else yardstick(plan, "won")
        return fixtures_for(plan, self.roster, judged_by, self.executor.fresh_seed("line-ups"))

    def _contests(self, point: Point, deals: int | None = None) -> list[Fixtures]:
        """Given the number of a look's `deals`, it has only some orders round the table, since each costs time."""
        contests = []
        for case, fixtures in zip(self.cases, self.contests, strict=True):
            lineups = list(fixtures.plans)
            if deals is not None and not self.can_try_all:
                orders = collections.defaultdict(list)
                for place in np.random.default_rng(deals).permutation(len(lineups)):
                    orders[tuple(sorted(lineups[place]))].append(lineups[place])
                lineups = [lineup for each in orders.values() for lineup in each[:ORDERS_IN_A_LOOK]]
            contests.append(fixtures.under(changed(case.plan, self.space.settings(point)), lineups))
        return contests

    def spread(self) -> list[Plan]:
        """Line-ups at settings from all over the ranges, which stand for all that the search may play."""
        plans = []
        for case, fixtures in zip(self.cases, self.contests, strict=True):
            lineups = itertools.cycle(list(fixtures.plans)[:: max(1, len(fixtures.plans) // SPREAD)])
            for point, lineup in zip(self.space.spread(2 * SPREAD), lineups, strict=False):
                with contextlib.suppress(InputError):
                    plans.append(self.roster.seated(changed(case.plan, self.space.settings(point)), lineup))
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
        rounds = 0 if self.can_try_all else sum(stage.rounds for stage in self.stages) + TRIMS
        playings = (len(self.screen()) + rounds * (IN_A_ROUND + 1)) / LOOK + len(self.stages) + TRIMS + 2
        return playings * sum(each.seconds_for_each_game() for each in self.contests)

    def best(self) -> tuple[Look, Look]:
        """The start, and the even or else the nearest setting, both on fresh deals."""
        space = self.space
        self._look([space.start])
        if (start := self._confirm(space.start)).holds:
            return start, start
        self._look(self.screen())
        alike = space.alike(space.start)
        for stage in self.stages:
            self._look(space.between(space.start, alike, share) for share in stage.towards_alike)
            self._search(stage, is_last=stage is STAGES[-1])
            if look := self._first_confirmed():
                return start, self._trimmed(look)
        self._nearest(self._points())
        return start, min(self._confirmed.values(), key=lambda look: (not look.holds, miss(look.weighted)))

    def nearest_distinct(self) -> Look:
        """The most even of the settings that keep the entrants distinct."""
        return self._nearest([point for point in self._points() if self.space.differences_kept(point) >= MUCH_ALIKE])

    def _nearest(self, points: Sequence[Point]) -> Look:
        return self._confirm(points[int(np.argmin(self._model(STAGES[1].cost_of_a_step).losses(points)))])

    def _search(self, stage: Stage, is_last: bool) -> None:
        centres = collections.Counter[Point]()
        for _ in range(stage.rounds):
            # The model pools the games of neighbouring settings, so few of them are first by luck.
            model, points = self._model(stage.cost_of_a_step), self._points()
            centre = points[int(np.argmin(model.losses(points) + [STALE * centres[each] for each in points]))]
            is_found = centres[centre] and self._worst(model, [centre])[0] <= SURE
            if (is_found and not is_last) or not (untried := self._untried(model, centre)):
                return
            centres[centre] += 1
            # Each round has deals of its own, or the search would learn to suit one set of them.
            self._tried.discard(centre)
            self._look([centre, *untried], len(self.looks))

    def _first_confirmed(self) -> Look | None:
        """First the smallest change that seems even, and then the surest."""
        for tries in range(MOST_CONFIRMED):
            points = self._points()
            worst = dict(zip(points, self._worst(self._model(), points), strict=True))
            if not (hopeful := [each for each in points if worst[each] <= HOPEFUL and each not in self._confirmed]):
                break
            sure = [point for point in hopeful if worst[point] <= SURE and not tries]
            point = min(sure, key=self.space.distance) if sure else min(hopeful, key=worst.__getitem__)
            if (look := self._confirm(point)).holds:
                return look
        return None

    def _trimmed(self, even: Look) -> Look:
        """The smallest change that still holds, found by taking back parts of one that does."""
        distance, failures = self.space.distance, 0
        for _ in range(TRIMS):
            self._look(self._ways_back(even.point), len(self.looks))
            # A setting's own games count too: where entrants are alike they are exact, and the model blurs that.
            points, seen = self._points(), {look.point: np.abs(look.offs).max() for look in self.looks}
            guesses = zip(points, self._worst(self._model(), points), strict=True)
            hopeful = {
                point: worst
                for point, guess in guesses
                if (worst := (guess + min(guess, seen[point])) / 2 if seen[point] else 0) <= HOPEFUL
                and point not in self._confirmed
                and distance(point) < distance(even.point)
            }
            if not hopeful:
                break
            # After each failure, a surer setting counts for more against a smaller one.
            point = min(hopeful, key=lambda each: distance(each) / distance(even.point) + failures * hopeful[each])
            if (look := self._confirm(point)).holds:
                even = look
            else:
                failures += 1
        return even

    def _ways_back(self, point: Point) -> list[Point]:
        """Ever smaller changes. Each takes back, wholly or by half, the move that the model says is least needed."""
        space, model, ways = self.space, self._model(), list[Point]()
        while point != space.start:
            undone = [space.at(point, place, space.start[place]) for place in sorted(space.moved(point))]
            halved = [space.between(point, each, 0.5) for each in undone]
            back = [each for each in dict.fromkeys(undone + halved) if space.distance(each) < space.distance(point)]
            if not back or (worst := self._worst(model, back)).min() > WORTH_A_LOOK or len(ways) > 4 * len(point):
                break
            saved = np.array([space.distance(point) - space.distance(each) for each in back])
            ways.append(point := back[int(np.argmin(np.maximum(worst, SURE) - TRIM_WORTH * saved))])
        return ways[:: math.ceil(len(ways) / IN_A_ROUND) or 1]

    def _points(self) -> list[Point]:
        return list(dict.fromkeys(look.point for look in self.looks))

    def _model(self, cost_of_a_step: float = 0) -> Model:
        errors = [
            [each.weight * standard_error(each.standing.edge) / each.limit for each in look.readings]
            for look in self.looks
        ]
        points, deals = [look.point for look in self.looks], [look.deals for look in self.looks]
        figures = np.array([look.weighted for look in self.looks])
        return Model(self.space.axes, points, figures, np.minimum(errors, 1e3), deals, cost_of_a_step)

    def _worst(self, model: Model, points: Sequence[Point]) -> Any:
        """The figure of each that is predicted to lie furthest out, as a share of its limit."""
        return np.abs(model.figures(points) / [each.weight for each in self.looks[0].readings]).max(axis=1)

    def _untried(self, model: Model, centre: Point) -> list[Point]:
        chosen: list[Point] = []
        for ranked in model.promising(centre, IN_A_ROUND, np.random.default_rng([self.executor.seed, len(self.looks)])):
            chosen += [point for point in ranked if point not in self._tried and point not in (centre, *chosen)][:1]
        return chosen

    def _confirm(self, point: Point) -> Look:
        if point not in self._confirmed:
            for doublings in range(MOST_DOUBLINGS + 1):
                (look,) = self._play({point: self._contests(point)}, self.executor.games << doublings, len(self.looks))
                self.looks.append(look := replace(look, confirms=True))
                if look.holds or np.abs(look.offs).max() > 1:
                    break
            self._confirmed[point] = look
        return self._confirmed[point]

    def _look(self, points: Iterable[Point], deals: int = 0) -> None:
        """A setting is passed over if the game refuses or warns of it, or if it leaves more games unfinished."""
        waiting = [point for point in dict.fromkeys(points) if point not in self._tried]
        self._tried |= set(waiting)
        at_once = max(
            1,
            PLANS_IN_HAND
            // sum(len(orders) * each.plan.seats for each in self.contests for orders in each.plans.values()),
        )
        for first in range(0, len(waiting), at_once):
            allowed = {}
            for point in waiting[first : first + at_once]:
                with contextlib.suppress(InputError):
                    contests = self._contests(point, deals)
                    if not any(map(_draws_a_caution, contests, self.contests)):
                        allowed[point] = contests
            for look in self._play(allowed, max(1, self.executor.games // LOOK), deals):
                usual = max(self.looks[0].truncated.high, MOST_TRUNCATED) if self.looks else 1
                self.looks += [look] if look.truncated.low <= usual else []

    def _play(self, contests: dict[Point, list[Fixtures]], games: int, deals: int) -> list[Look]:
        seed = self.executor.fresh_seed("fair", deals) if deals else self.executor.seed
        meetings = iter(meet(self.executor, list(itertools.chain(*contests.values())), games, seed))
        looks = [self._read(point, deals, list(itertools.islice(meetings, len(self.cases)))) for point in contests]
        self.played += sum(tally.games for look in looks for tally in look.endings)
        return looks

    def _read(self, point: Point, deals: int, meetings: Sequence[Meeting]) -> Look:
        readings = []
        for case, meeting in enumerate(meetings):
            readings += [Reading(case, name, None, each, self.limit) for name, each in meeting.entrants.items()]
            pairs = [pair for pair in itertools.combinations(meeting.entrants, 2) if pair in meeting.pairs]
            readings += [Reading(case, *pair, meeting.pairs[pair], PAIRING_LIMIT * self.limit) for pair in pairs]
        return Look(point, deals, readings, [each.endings for each in meetings])


def _draws_a_caution(fixtures: Fixtures, start: Fixtures) -> bool:
    lineup, orders = next(iter(fixtures.plans.items()))
    order, plans = next(iter(orders.items()))
    return any(len(plan.cautions) > len(start.plans[lineup][order][turn].cautions) for turn, plan in plans.items())
