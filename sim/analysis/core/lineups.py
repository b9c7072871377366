"""A contest in which every seat has an entrant. Each line-up is rotated through the seats of the same deals."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sim.analysis.core.contests import Yardstick
from sim.analysis.core.doubts import ENDINGS
from sim.analysis.core.rosters import Roster
from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.metrics import metric_named
from sim.execution.reducers import Measure, Moments, Tally, merged
from sim.execution.sizing import seconds_a_game
from sim.execution.work import Work
from sim.kit import intervals
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate

MOST_LINEUPS = 240  # beyond these, a sample is played
FEWEST_DEALS = 2

Lineup = tuple[str, ...]
"""Entrants in their order round the table."""
Pair = tuple[str, str]


@dataclass(frozen=True)
class Fixtures:
    """The line-ups at one number of players, each with the plans of its rotations.

    Among rivals a line-up is an order round the table, and has deals of its own. Otherwise the seats share one result,
    and a line-up is a party. All parties play the same deals.
    """

    roster: Roster
    judged_by: Yardstick
    plans: dict[Lineup, dict[int, Plan]]
    is_sample: bool

    @property
    def are_parties(self) -> bool:
        return _has_one_result(self.judged_by)

    @property
    def plan(self) -> Plan:
        return next(iter(next(iter(self.plans.values())).values()))

    def deals(self, games: int) -> int:
        """For each line-up. A party plays about so many games, and an entrant so many for each of its rivals."""
        meetings = sum(math.comb(len(set(lineup)), 2) for lineup in self.plans) / math.comb(len(self.roster.names), 2)
        seats = self.plan.seats
        return max(FEWEST_DEALS, round(games / seats * (1 if self.are_parties else (seats - 1) / meetings)))

    def under(self, plan: Plan, lineups: Iterable[Lineup]) -> "Fixtures":
        """Some of the line-ups, in a variant of the game. Raises InputError if that refuses any."""
        plans = {
            lineup: {turn: self.roster.seated(plan, lineup[turn:] + lineup[:turn]) for turn in self.plans[lineup]}
            for lineup in lineups
        }
        return replace(self, plans=plans)

    def seconds_for_each_game(self) -> float:
        """About how long one more of those `games` takes, in all."""
        return seconds_a_game(self.plan) * self.deals(10**6) * self.plan.seats * len(self.plans) / 10**6


def _has_one_result(judged_by: Yardstick) -> bool:
    return len(set(judged_by.names.values())) == 1


def fixtures_for(plan: Plan, roster: Roster, judged_by: Yardstick, seed: int) -> Fixtures:
    """Line-ups that the game refuses are left out. Among rivals, so is one that cannot take every rotation."""
    parties, refusals = _has_one_result(judged_by), dict[Lineup, InputError]()
    lineups, is_sample = _lineups(roster.names, plan.seats, parties, seed)
    plans = {}
    for lineup in lineups:
        rotations = {}
        for turn in range(plan.seats):
            try:
                rotations[turn] = roster.seated(plan, lineup[turn:] + lineup[:turn])
            except InputError as error:
                refusals[lineup] = error
        if len(rotations) >= (1 if parties else plan.seats):
            plans[lineup] = rotations
    for name in roster.names:
        if not any(name in lineup for lineup in plans):
            why = next(error for lineup, error in refusals.items() if name in lineup)
            raise InputError(f'The game allows no line-up with "{name}". {why}')
    return Fixtures(roster, judged_by, plans, is_sample)


def _lineups(names: Sequence[str], seats: int, parties: bool, seed: int) -> tuple[list[Lineup], bool]:
    """No entrant sits twice unless there are too few to go round. The second value says whether these are a sample."""
    every: Any
    if parties:
        choose = itertools.combinations if len(names) > seats else itertools.combinations_with_replacement
        every = choose(names, seats)
    elif len(names) >= seats:
        every = (
            (first, *others)
            for first, *rest in itertools.combinations(names, seats)
            for others in itertools.permutations(rest)
        )
    else:
        mixed = (each for each in itertools.product(names, repeat=seats) if len(set(each)) > 1)
        every = (each for each in mixed if each == min(each[turn:] + each[:turn] for turn in range(seats)))
    if len(lineups := list(itertools.islice(every, MOST_LINEUPS + 1))) <= MOST_LINEUPS:
        return lineups, False
    rng, pairs, lineups = np.random.default_rng(seed), list(itertools.combinations(names, 2)), []
    for pair in pairs * max(2, MOST_LINEUPS // len(pairs)):
        repeats = len(names) < seats + parties
        others = [name for name in names if repeats or name not in pair]
        seated = rng.permutation([*pair, *rng.choice(others, seats - 2, replace=repeats)]).tolist()
        lineups.append(tuple(sorted(seated, key=names.index) if parties else seated))
    return list(dict.fromkeys(lineups)), True


class Standing(NamedTuple):
    """An entrant's `own` figure, and how far that lies above an even one.

    Against a rival, the `edge` is half the gap between the two. In a party, it is the gap to the average party.
    """

    own: Estimate
    edge: Estimate


@dataclass(frozen=True)
class Meeting:
    """`values` has for each line-up a row for each entrant in it, or one for a party, and a column for each deal."""

    fixtures: Fixtures
    values: dict[Lineup, Any]
    endings: Tally

    @functools.cached_property
    def _average_party(self) -> Any:
        return np.mean([values[0] for values in self.values.values()], axis=0)

    @property
    def even(self) -> float:
        """The figure of the average seat."""
        return float(np.mean([values.mean() for values in self.values.values()]))

    @functools.cached_property
    def entrants(self) -> dict[str, Standing]:
        present = set(itertools.chain(*self.values))
        return {name: self._standing(name, name) for name in self.fixtures.roster.names if name in present}

    @functools.cached_property
    def pairs(self) -> dict[Pair, Standing]:
        """Each entrant in the games that it shares with each other."""
        met = {pair for lineup in self.values for pair in itertools.permutations(lineup, 2)}
        return {pair: self._standing(*pair) for pair in itertools.permutations(self.entrants, 2) if pair in met}

    def _standing(self, one: str, other: str) -> Standing:
        lineups = [lineup for lineup in self.values if one in lineup and other in lineup]

        def figure(lineup: Lineup, name: str) -> Any:
            return self.values[lineup][[each == name for each in lineup]].mean(axis=0)

        if self.fixtures.are_parties:
            own = np.array([self.values[lineup][0] for lineup in lineups])
            edge = own - self._average_party
        else:
            own = np.array([figure(lineup, one) for lineup in lineups])
            level = [self.values[lineup].mean(axis=0) if one == other else figure(lineup, other) for lineup in lineups]
            edge = (own - np.array(level)) / (1 if one == other else 2)
        metric = self.fixtures.judged_by.metric

        def mean_edge(values: Any) -> Estimate:
            moments = Moments.of(values)
            return intervals.mean_of_moments(moments.n, moments.mean, moments.squares, whole=metric.is_rate)

        found = self._mean(own, lambda values: Measure(metric, values).estimate())
        return Standing(intervals.clipped(found, 0, 1) if metric.is_rate else found, self._mean(edge, mean_edge))

    def _mean(self, values: Any, estimate: Callable[[Any], Estimate]) -> Estimate:
        """Over a row for each line-up. Its `n` counts games."""
        fixtures = self.fixtures
        found = estimate(values.mean(axis=0) if fixtures.are_parties else values.ravel())
        found = found._replace(n=values.size * fixtures.plan.seats)
        if not fixtures.is_sample:
            return found
        # Other line-ups might have been drawn. Parties share their deals, so that doubt comes on top of the deals'.
        between, within = intervals.mean(values.mean(axis=1)), (found.high - found.low) / 2
        half = (math.hypot if fixtures.are_parties else max)((between.high - between.low) / 2, within)
        return found._replace(low=found.estimate - half, high=found.estimate + half)


def meet(executor: Executor, contests: Sequence[Fixtures], games: int, seed: int | None = None) -> list[Meeting]:
    """A meeting for each. Those with the same line-ups play the same deals."""
    works, homes = [], []
    for place, fixtures in enumerate(contests):
        deals = fixtures.deals(games)
        for number, (lineup, plans) in enumerate(fixtures.plans.items()):
            reduce = functools.partial(_by_entrant, fixtures.judged_by, list(plans))
            first = 0 if fixtures.are_parties else number * deals
            works.append(Work(tuple(plans.values()), executor.seed if seed is None else seed, deals, reduce, first))
            homes.append((place, lineup))
    parts: list[dict[Lineup, list[Any]]] = [{} for _ in contests]
    endings: dict[int, Tally] = {}
    for work, (values, tally) in executor.stream(works):
        place, lineup = homes[work]
        parts[place].setdefault(lineup, []).append(values)
        merged(endings, {place: tally})
    return [
        Meeting(fixtures, {lineup: np.hstack(each) for lineup, each in parts[place].items()}, endings[place])
        for place, fixtures in enumerate(contests)
    ]


def _by_entrant(
    judged_by: Yardstick, turns: Sequence[int], plans: Sequence[Plan], batches: Sequence[Batch]
) -> tuple[Any, Tally]:
    metrics = [metric_named(plans[0].columns, name) for name in dict.fromkeys(judged_by.names.values())]
    by_seat = ([metric.values(batch) for metric in metrics] for batch in batches)
    values = np.mean([np.roll(each, turn, axis=0) for each, turn in zip(by_seat, turns, strict=True)], axis=0)
    return values, Tally(plans[0].columns, ENDINGS, batches)
