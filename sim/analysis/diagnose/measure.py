"""Every check that suits a game, and the search for a remedy where one finds a fault."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sim.analysis.cards import combos, components, price
from sim.analysis.cards.combos.measure import combinations
from sim.analysis.cards.components.measure import RowStudy
from sim.analysis.cards.effort import seconds_with_shuffling
from sim.analysis.cards.price.measure import Prices, Pricing
from sim.analysis.cards.reach import Stake, reach_of
from sim.analysis.core.contests import EVEN_WITHIN, has_rivals
from sim.analysis.core.doubts import Doubts, doubts_of
from sim.analysis.core.lineups import Meeting
from sim.analysis.core.rosters import Roster, roster_of
from sim.analysis.core.settings import Setting
from sim.analysis.core.wording import chosen_metric
from sim.analysis.diagnose.overview import (
    Endings,
    Length,
    Seats,
    as_played,
    endings_of,
    length_of,
    seats_of,
)
from sim.analysis.diagnose.players import Casting
from sim.analysis.diagnose.tables import Cards, goals_in
from sim.analysis.luck import OTHER_PLAYINGS
from sim.analysis.luck.measure import Luck, census, luck_of
from sim.analysis.strength.matchups import contests_for
from sim.analysis.strength.matchups.measure import Matchups, matchups_of
from sim.analysis.tune.fair.measure import Evened, entrants_cells, evened
from sim.analysis.tune.fair.search import MUCH_ALIKE, PAIRING_LIMIT, STAGES, FairSearch
from sim.analysis.tune.space import Space
from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.sizing import games_within, seconds_a_game
from sim.kit.declaring.dials import Table
from sim.kit.errors import InputError
from sim.kit.python.dealt import AT_RANDOM, OneEach
from sim.scenario.policies import read_policy

MOST_COLUMNS = 2  # that are tried as a table's price


@dataclass(frozen=True)
class Allowance:
    """A check may take so many `seconds` of one core, or `at_most` so many if it needs them for `enough` games."""

    seconds: float
    at_most: float
    enough: int
    most: int = 20_000


RANKING, PRICING, PAIRING = Allowance(60, 240, 2000), Allowance(60, 300, 1000), Allowance(15, 120, 1000)
LUCK, MATCHING, EVENING = Allowance(10, 60, 2000), Allowance(20, 90, 1000), Allowance(60, 150, 1000, 8000)


@dataclass(frozen=True)
class Factions:
    """`uneven` is the place of the meeting that was `evened`: the scenario's own if that is uneven, else the worst."""

    roster: Roster
    matchups: Matchups
    uneven: int | None
    evened: Evened | None


@dataclass(frozen=True)
class Checkup:
    """`seats` is None without rivals, or where the seats are given different players or factions."""

    casting: Casting
    endings: Endings
    length: Length | None
    seats: Seats | None
    factions: list[Factions]
    cards: list[Cards]
    luck: Luck
    doubts: Doubts
    seed: int

    @property
    def plan(self) -> Plan:
        return self.casting.plan


class Examiner:
    """Each check is a job of its own, so that one which trains a learned player on changes no other's players."""

    def __init__(self, casting: Casting, executor: Executor, is_default_size: bool) -> None:
        self._casting, self._plan = casting, casting.plan
        self._executor, self._is_default_size = executor, is_default_size

    def checkup(self, batch: Batch) -> Checkup:
        """`batch` has the plain games."""
        plan, rosters = self._plan, list(_rosters(self._plan))
        tables = [dial for dial in plan.game.all_dials.values() if isinstance(dial, Table)]
        factions = [each for roster in rosters if (each := self._factions(roster))]
        seated = {each.roster.sheet for each in factions}
        cards = [self._cards(each) for each in tables if each.name not in seated and len(plan.values[each.name]) > 1]
        is_alike = len(set(map(str, plan.chosen))) == 1 and not any(_is_fixed(plan, each) for each in rosters)
        seats = seats_of(plan, batch) if has_rivals(plan) and is_alike else None
        with as_one_job():
            endings, luck = endings_of(plan, batch), as_played(self._luck(), batch)
            doubts = doubts_of([plan], [endings.tally])
        length = length_of(plan, batch)
        return Checkup(self._casting, endings, length, seats, factions, cards, luck, doubts, self._executor.seed)

    def _sized(self, allowance: Allowance, seconds_each: float) -> Executor:
        if not self._is_default_size:
            return self._executor
        quick = games_within(allowance.seconds, seconds_each, allowance.most)
        return replace(
            self._executor, games=max(quick, games_within(allowance.at_most, seconds_each, allowance.enough))
        )

    def _cards(self, table: Table[Any]) -> Cards:
        plan, rows = self._plan, len(self._plan.values[table.name])
        with as_one_job():
            stake, pace = Stake.of(plan, _metric(plan)), seconds_with_shuffling(plan)
            executor = self._sized(RANKING, pace * components.runs_for(rows))
            reach = reach_of(executor, plan, table, stake)
            ranking = RowStudy(executor, plan, table, reach, stake).ranking()
            executor = self._sized(PAIRING, pace * combos.runs_for(plan))
            pairs = combinations(executor, plan, table, stake) if rows > 2 else None
            cards = Cards(ranking, goals_in(ranking, reach), pairs)
        tried: list[Prices] = []
        sound = ranking.rows.index.drop(cards.out_of_line)
        for scale in cards.scales()[:MOST_COLUMNS] if cards.out_of_line else ():
            with as_one_job():
                pricing = Pricing(self._sized(PRICING, pace * price.runs_for(rows)), plan, scale, stake, sound)
                tried.append(pricing.prices(ranking, with_ranges=False))
            if not cards.unmended(tried[-1]):
                break
        return replace(cards, prices=min(tried, key=cards.unmended, default=None))

    def _factions(self, roster: Roster) -> Factions | None:
        with as_one_job():
            try:
                settings, contests, asked = contests_for(self._plan, roster, None, None, self._executor)
            except InputError:  # its sheet is then ranked like any other
                return None
            executor = self._sized(MATCHING, sum(each.seconds_for_each_game() for each in contests))
            found = matchups_of(settings, contests, asked, executor)
        gaps = [unevenness(found, meeting) for meeting in found.meetings]
        if not any(gaps):
            return Factions(roster, found, None, None)
        place = 0 if gaps[0] else int(np.argmax(gaps))
        return Factions(roster, found, place, self._evened(roster, settings[place]))

    @as_one_job()
    def _evened(self, roster: Roster, setting: Setting) -> Evened | None:
        try:
            space = Space(setting.plan, entrants_cells(setting.plan, roster))
        except InputError:  # the entrants differ in no number
            return None
        search = FairSearch(space, [setting], roster, EVEN_WITHIN, self._executor)
        search.stages = [stage for stage in STAGES if min(stage.towards_alike, default=0) < MUCH_ALIKE]
        self._executor.prepare(search.spread())
        search.executor = self._sized(EVENING, search.seconds_for_each_game)
        return evened(search)

    def _luck(self) -> Luck:
        plan = self._plan
        metric = chosen_metric(plan, _metric(plan))
        playings = len(census(plan, metric, 10, self._executor)[1]) + OTHER_PLAYINGS
        weaker = read_policy(plan.game, "random")
        executor = self._sized(LUCK, playings * seconds_a_game(plan))
        return luck_of(plan, metric, None if weaker in plan.chosen else weaker, executor)


def _metric(plan: Plan) -> str | None:
    """The headline, or its average if that is a percentile."""
    metric = chosen_metric(plan, None)
    return metric.name.partition(".")[0] if metric.percentile else None


def _rosters(plan: Plan) -> Iterator[Roster]:
    """The dials that give each seat a row of a sheet."""
    dealt = [name for name, dial in plan.game.all_dials.items() if isinstance(dial, OneEach)]
    columns = [spec.stem for spec in plan.columns if spec.seat == 0 and spec.kind == "category"]
    for name in dict.fromkeys([*dealt, *columns]):
        with contextlib.suppress(InputError):
            if (roster := roster_of(plan, name)).sheet:
                yield roster


def _is_fixed(plan: Plan, roster: Roster) -> bool:
    value = plan.values[roster.dial.name]
    return not isinstance(value, str) and len(set(value)) > 1 and set(value) != {AT_RANDOM}


def unevenness(found: Matchups, meeting: Meeting) -> float:
    """How far from even the worst entrant or pairing is, in the units of a share; 0 if none is clearly too far."""
    limit = EVEN_WITHIN if found.metric.is_rate else 0.0
    edges = [(edge, 1) for _, edge in meeting.entrants.values()]
    edges += [(edge, PAIRING_LIMIT) for _, edge in meeting.pairs.values()]
    gaps = [abs(edge.estimate) / times for edge, times in edges if found.side(edge)]
    return max((gap for gap in gaps if gap > limit), default=0.0)
