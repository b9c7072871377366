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
from sim.engines.standings import seat_columns
from sim.execution.executor import Executor
from sim.execution.metrics import metric_named
from sim.execution.reducers import Measure, Moments, Tally, merged
from sim.execution.sizing import seconds_a_game
from sim.execution.work import Work
from sim.kit import intervals
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate
from sim.kit.python.dealt import OneEach

MOST_LINEUPS = 240  # beyond these, a sample is played
FEWEST_DEALS = 2
MOST_ORDERS = 6  # of a party round the table, which is all for up to four seats

Lineup = tuple[str, ...]
"""Entrants in their order round the table."""
Pair = tuple[str, str]


@dataclass(frozen=True)
class Fixtures:
    """The line-ups at one number of players, each with the plans of its seatings, by order and then rotation.

    Among rivals a line-up is one order round the table, and has deals of its own. Otherwise the seats share one result,
    and a line-up is a party, whose orders divide the deals between them. All parties play the same deals.
    """

    roster: Roster
    judged_by: Yardstick
    plans: dict[Lineup, dict[Lineup, dict[int, Plan]]]
    is_sample: bool

    @property
    def are_parties(self) -> bool:
        return _has_one_result(self.judged_by)

    @property
    def plan(self) -> Plan:
        return next(plan for orders in self.plans.values() for turns in orders.values() for plan in turns.values())

    def deals(self, games: int) -> int:
        """For each line-up. A party plays about so many games, and an entrant so many for each of its rivals."""
        meetings = sum(math.comb(len(set(lineup)), 2) for lineup in self.plans) / math.comb(len(self.roster.names), 2)
        seats = self.plan.seats
        return max(FEWEST_DEALS, round(games / seats * (1 if self.are_parties else (seats - 1) / meetings)))

    def under(self, plan: Plan, lineups: Iterable[Lineup]) -> "Fixtures":
        """Some of the line-ups, in a variant of the game. Raises InputError if that refuses any."""
        plans = {
            lineup: {
                order: {turn: self.roster.seated(plan, order[turn:] + order[:turn]) for turn in turns}
                for order, turns in self.plans[lineup].items()
            }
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
    # A dial that deals its rows never repeats one while there are enough.
    repeats = len(roster.names) < plan.seats + (parties and not isinstance(roster.dial, OneEach))
    lineups, is_sample = _lineups(roster.names, plan.seats, parties, repeats, seed)
    plans: dict[Lineup, dict[Lineup, dict[int, Plan]]] = {}
    for lineup in lineups:
        for order in _orders(lineup, seed) if parties else [lineup]:
            rotations = {}
            for turn in range(plan.seats):
                try:
                    rotations[turn] = roster.seated(plan, order[turn:] + order[:turn])
                except InputError as error:
                    refusals[lineup] = error
            if len(rotations) >= (1 if parties else plan.seats):
                plans.setdefault(lineup, {})[order] = rotations
    for name in roster.names:
        if not any(name in lineup for lineup in plans):
            why = next(error for lineup, error in refusals.items() if name in lineup)
            raise InputError(f'The game allows no line-up with "{name}". {why}')
    return Fixtures(roster, judged_by, plans, is_sample)


def _orders(party: Lineup, seed: int) -> list[Lineup]:
    """Round the table. They owe nothing to the order of the sheet's rows."""
    first, *rest = sorted(party)
    if math.factorial(len(rest)) <= MOST_ORDERS:
        return sorted({(first, *others) for others in itertools.permutations(rest)})
    rng = np.random.default_rng(seed)
    return sorted({(first, *rng.permutation(rest).tolist()) for _ in range(MOST_ORDERS)})


def _lineups(names: Sequence[str], seats: int, parties: bool, repeats: bool, seed: int) -> tuple[list[Lineup], bool]:
    """An entrant sits twice only with `repeats`. The second value says whether these are a sample."""
    every: Any
    if parties:
        choose = itertools.combinations_with_replacement if repeats else itertools.combinations
        every = choose(names, seats)
    elif not repeats:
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
    """`values` has for each line-up a row for each entrant in it, or one for a party, and a column for each deal.

    With teams, `opposed` has those figures by entrant and rival, from the games in which the two are not partners.
    """

    fixtures: Fixtures
    values: dict[Lineup, Any]
    opposed: dict[Lineup, Any]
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
        """Each entrant in the games that it shares with each other, but for those as its partner."""
        met = {
            pair for lineup in self.values for pair in itertools.permutations(lineup, 2) if self._meet(lineup, *pair)
        }
        return {pair: self._standing(*pair) for pair in itertools.permutations(self.entrants, 2) if pair in met}

    def _figure(self, lineup: Lineup, one: str, other: str) -> Any:
        own = [each == one for each in lineup]
        if one == other or lineup not in self.opposed:
            return self.values[lineup][own].mean(axis=0)
        return _mean_of_known(np.vstack(self.opposed[lineup][own][:, [each == other for each in lineup]]))

    def _meet(self, lineup: Lineup, one: str, other: str) -> bool:
        if one not in lineup or other not in lineup:
            return False
        return lineup not in self.opposed or not np.isnan(self._figure(lineup, one, other)).all()

    def _standing(self, one: str, other: str) -> Standing:
        lineups = [lineup for lineup in self.values if self._meet(lineup, one, other)]
        if self.fixtures.are_parties:
            own = np.array([self.values[lineup][0] for lineup in lineups])
            edge = own - self._average_party
        else:
            own = np.array([self._figure(lineup, one, other) for lineup in lineups])
            level = [
                self.values[lineup].mean(axis=0) if one == other else self._figure(lineup, other, one)
                for lineup in lineups
            ]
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
        if fixtures.are_parties:
            found = estimate(values.mean(axis=0))
        else:
            found = estimate(values[~np.isnan(values)] if self.opposed else values.ravel())
        found = found._replace(n=values.size * fixtures.plan.seats)
        if not fixtures.is_sample:
            return found
        # Other line-ups might have been drawn. Parties share their deals, so that doubt comes on top of the deals'.
        between, within = intervals.mean(_mean_of_known(values.T)), (found.high - found.low) / 2
        half = (math.hypot if fixtures.are_parties else max)((between.high - between.low) / 2, within)
        return found._replace(low=found.estimate - half, high=found.estimate + half)


def _mean_of_known(rows: Any) -> Any:
    """Of each column, which is NaN if all of it is."""
    with np.errstate(invalid="ignore"):
        return np.nansum(rows, axis=0) / (~np.isnan(rows)).sum(axis=0)


def meet(executor: Executor, contests: Sequence[Fixtures], games: int, seed: int | None = None) -> list[Meeting]:
    """A meeting for each. Those with the same line-ups play the same deals."""
    works, homes, seed = [], [], executor.seed if seed is None else seed
    for place, fixtures in enumerate(contests):
        deals = fixtures.deals(games)
        for number, (lineup, orders) in enumerate(fixtures.plans.items()):
            start = 0 if fixtures.are_parties else number * deals
            edges = [start + deals * edge // len(orders) for edge in range(len(orders) + 1)]
            for plans, (first, last) in zip(orders.values(), itertools.pairwise(edges), strict=True):
                if last > first:
                    reduce = functools.partial(_by_entrant, fixtures.judged_by, list(plans))
                    works.append(Work(tuple(plans.values()), seed, last - first, reduce, first))
                    homes.append((place, lineup))
    parts: list[dict[Lineup, list[Any]]] = [{} for _ in contests]
    endings: dict[int, Tally] = {}
    for work, (values, opposed, tally) in executor.stream(works):
        place, lineup = homes[work]
        parts[place].setdefault(lineup, []).append((values, opposed))
        merged(endings, {place: tally})
    return [
        Meeting(
            fixtures,
            {lineup: np.hstack([values for values, _ in each]) for lineup, each in parts[place].items()},
            {
                lineup: np.dstack([apart for _, apart in each])
                for lineup, each in parts[place].items()
                if each[0][1] is not None
            },
            endings[place],
        )
        for place, fixtures in enumerate(contests)
    ]


def _by_entrant(
    judged_by: Yardstick, turns: Sequence[int], plans: Sequence[Plan], batches: Sequence[Batch]
) -> tuple[Any, Any, Tally]:
    metrics = [metric_named(plans[0].columns, name) for name in dict.fromkeys(judged_by.names.values())]

    def turned(by_seat: Callable[[Batch], list[Any]]) -> Any:
        return np.array([np.roll(by_seat(batch), turn, axis=0) for batch, turn in zip(batches, turns, strict=True)])

    values, opposed = turned(lambda batch: [metric.values(batch) for metric in metrics]), None
    if metrics[1:] and (columns := seat_columns(plans[0].columns, "team")):
        teams = turned(lambda batch: [batch[name] for name in columns])
        partners = (teams[:, :, None] == teams[:, None]) & (teams[:, :, None] >= 0)
        opposed = _mean_of_known(np.where(partners, np.nan, values[:, :, None]))
    return values.mean(axis=0), opposed, Tally(plans[0].columns, ENDINGS, batches)
