"""Repricing the rows that are out of line, and measuring each new sheet as a whole on fresh deals."""

import contextlib
import functools
import math
import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import pandas as pd

from sim.analysis.cards.components import verdicts
from sim.analysis.cards.components.measure import RowRanking, RowStudy
from sim.analysis.cards.price.scale import Scale
from sim.analysis.cards.price.search import (
    ABSENT,
    CLOSE,
    DECLINED,
    HOPELESS,
    KEPT,
    LIVE,
    MENDED,
    NEAREST,
    Point,
    RowSearch,
)
from sim.analysis.cards.reach import Stake, reach_of
from sim.analysis.cards.variants import DENIED, REMOVED, RowVariants
from sim.analysis.core.differences import UNKNOWN
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate, Z
from sim.scenario.planning import changed

MOST_ROUNDS = 4
SHEETS_TO_LEARN, SHARE_REPRICED = 12, 0.3  # for a learned player, and the share of each one's rows
FOR_A_RANGE, FEWEST_FOR_A_RANGE = 0.25, 100  # of `games`; and games
SELDOM, OF_USUAL = 0.1, 0.25  # of seats that could take a row; or, if that is less, of the usual row's takers
DEAF = 0.9  # of the share of offers taken at the lowest price, that are still taken at the highest
UNPRICED, DEFERRED = "cannot be judged", "price it again"
WITHOUT_A_PRICE = (HOPELESS, UNPRICED, DEFERRED)
STRONG = (verdicts.STRONG, verdicts.STRONG_GROUP)
WEAK = (verdicts.WEAK, verdicts.UNTAKEN, verdicts.NEVER)
JUDGED = (*STRONG, verdicts.WEAK, verdicts.IN_LINE, verdicts.TOO_FEW, verdicts.UNTAKEN)

Sheet = tuple[int, ...]
Places = tuple[int, ...]


@dataclass(frozen=True)
class Prices:
    """`rows` is the finding's table. `before` measures today's sheet and `after` the new one, on other deals.

    `ignored` names the rows that players take as readily at the highest price tried as at the lowest. `dearest` has
    the highest price, in ticks, that each row's search covered.
    """

    scale: Scale
    rows: pd.DataFrame
    before: RowRanking
    after: RowRanking
    ignored: list[str]
    dearest: dict[str, int]

    @property
    def changed(self) -> pd.DataFrame:
        return self.rows[self.rows["fair"].notna() & (self.rows["fair"] != self.rows["now"])]

    @property
    def priced_out(self) -> pd.DataFrame:
        """The dealt rows that their new prices keep out of play, with the shares of games that use them."""
        used = pd.DataFrame({"before": self.before.rows["used"], "after": self.after.rows["used"]}, dtype=float)
        used = used.loc[[name for name in self.changed.index if self.after.variants[name].method != DENIED]]
        return used[used["after"] < OF_USUAL * used["before"]]

    @property
    def still_out(self) -> list[str]:
        """The rows that stand out on the new sheet."""
        out = [verdicts.STRONG, verdicts.WEAK, verdicts.STRONG_GROUP]
        return list(self.rows.index[self.rows["verdict_after"].isin(out)])


class Pricing:
    """The rows that are named in `fixed` keep their prices."""

    def __init__(self, executor: Executor, base: Plan, scale: Scale, stake: Stake, fixed: Collection[str] = ()) -> None:
        self._fixed = fixed
        self._executor, self._base, self._scale, self._stake = executor, base, scale, stake
        self._learns = any(part.is_learned for part in base.policy_parts)
        if self._learns:
            executor.prepare([base, *self._sheets_to_learn()])
        self._reach = reach_of(executor, base, scale.table, stake)
        self._points: dict[tuple[int, Sheet, Places], Point] = {}

    def _plan(self, sheet: Sheet) -> Plan:
        return changed(self._base, self._scale.cells(sheet)) if sheet != self._scale.now else self._base

    def _sheets_to_learn(self) -> list[Plan]:
        """The same for every seed, so that the player who learns them is cached."""
        scale, chance, plans = self._scale, random.Random(0), []
        for _ in range(SHEETS_TO_LEARN):
            near = (round(chance.triangular(scale.least, scale.most, now)) for now in scale.now)
            sheet = (new if chance.random() < SHARE_REPRICED else now for new, now in zip(near, scale.now, strict=True))
            with contextlib.suppress(InputError):
                plans.append(self._plan(tuple(sheet)))
        return plans

    def _ranking(self, sheet: Sheet, *purpose: object) -> RowRanking:
        executor = replace(self._executor, seed=self._executor.fresh_seed(*purpose)) if purpose else self._executor
        return RowStudy(executor, self._plan(sheet), self._scale.table, self._reach, self._stake).ranking()

    def prices(self, before: RowRanking | None = None, *, with_ranges: bool = True) -> Prices:
        """`before` is the ranking of today's sheet, if that has been measured already."""
        scale, sheet, outcomes = self._scale, self._scale.now, dict[int, str]()
        before = latest = before or self._ranking(sheet)
        for number in range(MOST_ROUNDS):
            if (new := self._repriced(sheet, latest, outcomes)) == sheet:
                break
            sheet, latest = new, self._ranking(new, "confirm", number)
        ranges = self._ranges(sheet, latest, outcomes) if with_ranges else {}
        if self._learns and sheet != scale.now:  # after the ranges, which need the player that knows many prices
            self._executor.prepare([self._base, self._plan(sheet)])
            latest = self._ranking(sheet, "confirm", "trained on")
        records = []
        for place, outcome in enumerate(self._outcomes(sheet, latest, outcomes)):
            fair = {} if outcome in WITHOUT_A_PRICE else {"fair": scale.price(sheet[place]), **ranges.get(place, {})}
            records.append({"now": scale.price(scale.now[place]), "outcome": outcome, **fair})
        rows = pd.DataFrame(records, pd.Index(scale.names, name="name"), ["now", "fair", "low", "high", "outcome"])
        for ending, ranking in (("", before), ("_after", latest)):
            rows[f"verdict{ending}"], rows[f"worth{ending}"] = ranking.rows["verdict"], ranking.rows["in_play"]
        dearest = dict.fromkeys(scale.names, scale.most)
        for place, tried, _ in self._points:
            dearest[scale.names[place]] = max(dearest[scale.names[place]], tried[place])
        return Prices(scale, rows, before, latest, self._ignored(), dearest)

    def _outcomes(self, sheet: Sheet, ranking: RowRanking, searched: dict[int, str]) -> Iterator[str]:
        """Each row's, from its search if it had one, and from the ranking of the new sheet."""
        habit = self._left_by_habit(sheet, ranking)
        for place, name in enumerate(self._scale.names):
            verdict = ranking.rows.loc[name, "verdict"]
            outcome = searched.get(place, DEFERRED if name in habit else KEPT if verdict in JUDGED else UNPRICED)
            if outcome == NEAREST and verdict == verdicts.IN_LINE:
                outcome = MENDED
            yield KEPT if outcome == MENDED and sheet[place] == self._scale.now[place] else outcome

    def _ranges(self, sheet: Sheet, ranking: RowRanking, searched: dict[int, str]) -> dict[int, dict[str, float]]:
        scale, ranges = self._scale, {}
        games = min(self._executor.games, max(FEWEST_FOR_A_RANGE, math.ceil(FOR_A_RANGE * self._executor.games)))
        for place, outcome in enumerate(self._outcomes(sheet, ranking, searched)):
            if outcome not in WITHOUT_A_PRICE:
                low, high = self._search(sheet, place, ranking, games).range_around(sheet[place], scale.now[place])
                ranges[place] = {"low": scale.price(low), "high": scale.price(high)}
        return ranges

    def _left_by_habit(self, sheet: Sheet, ranking: RowRanking) -> list[str]:
        """The rows that a learned player leaves on a new sheet. Brief training seldom finds a use that it never had."""
        rows, is_new = ranking.rows, self._learns and sheet != self._scale.now
        return list(rows.index[rows["verdict"] == verdicts.UNTAKEN]) if is_new else []

    def _repriced(self, sheet: Sheet, ranking: RowRanking, outcomes: dict[int, str]) -> Sheet:
        """Rows that are too strong go first and alone, since they may be why others are left on the shelf."""
        places = {name: place for place, name in enumerate(self._scale.names)}
        rows, new = ranking.rows, sheet
        strong, weak = (list(rows.index[rows["verdict"].isin(each)]) for each in (STRONG, WEAK))
        # A row that has been repriced out of use is still searched, since the player knows what it is for.
        habit = [name for name in self._left_by_habit(sheet, ranking) if places[name] not in outcomes]
        weak = [name for name in weak if name not in habit]
        group = [places[name] for name in ranking.group.names] if ranking.group else []
        # A new price moves the typical row too, so one that was set against the old one may be a little out.
        moved = [name for name, place in places.items() if sheet[place] != self._scale.now[place]]
        for names in (strong, weak[::-1], [name for name in moved if _is_off_centre(ranking, name)]):
            for name in names:
                place = places[name]
                is_missing = rows.loc[name, "verdict"] == verdicts.NEVER and not self._reach.is_chosen(place)
                if outcomes.get(place) != HOPELESS and not is_missing and name not in self._fixed:
                    # The rows of a group hide each other's worth, so each is priced with the others off the shelf.
                    barred = tuple(other for other in group if other != place and place in group)
                    search = self._search(new, place, ranking, self._executor.games, barred)
                    ticks, outcomes[place] = search.fair(new[place])
                    new = _with(new, place, self._scale.now[place] if outcomes[place] == HOPELESS else ticks)
            if new != sheet:
                break
        return new

    def _search(self, sheet: Sheet, place: int, ranking: RowRanking, games: int, barred: Places = ()) -> RowSearch:
        line = ranking.lines.get(ranking.variants[self._scale.names[place]].method) or ranking.lines[REMOVED]
        at = functools.partial(self._point, sheet, place, barred, ranking, games)
        return RowSearch(at, self._scale, line, ranking.sign)

    def _point(self, sheet: Sheet, place: int, barred: Places, ranking: RowRanking, games: int, ticks: int) -> Point:
        key = place, _with(sheet, place, ticks), barred
        if key not in self._points:
            self._points[key] = self._measured(*key, ranking, games)
        return self._points[key]

    def _measured(self, place: int, sheet: Sheet, barred: Places, ranking: RowRanking, games: int) -> Point:
        try:
            plan = self._plan(sheet)
        except InputError:
            return Point(ABSENT, UNKNOWN)  # the game refuses this price
        name = self._scale.names[place]
        executor = replace(self._executor, games=games, seed=self._executor.fresh_seed("search"))
        if barred:
            variants = RowVariants(executor, plan, self._scale.table, self._reach, self._stake)
            plan = variants.without([variants[other] for other in barred], range(plan.seats))
        study = RowStudy(executor, plan, self._scale.table, self._reach, self._stake, [place])
        if (line := ranking.lines.get(study.variants[name].method)) is None:
            return Point(ABSENT, UNKNOWN)

        def is_open(_: str) -> bool:
            gap, error = line.gap(study.strength(name))
            return not study.idleness(name) and error > max(line.margin / 3, (abs(gap) - line.margin) / 3)

        study.play(is_open)
        figures, strength = study.figures[name], study.strength(name)
        # A dealt card that nobody can pay for is no longer the same card.
        is_unplayable = not self._reach.is_chosen(place) and ranking.figures[name].used and not figures.used
        if is_unplayable or not math.isfinite(strength.estimate):
            return Point(ABSENT, strength)
        if not (uptake := figures.uptake).chances:
            return Point(LIVE, strength)
        takers = ranking.rows["seekers"][ranking.rows["verdict"] != verdicts.UNTAKEN].dropna()
        seldom = min(SELDOM, OF_USUAL * takers.median()) if len(takers) else SELDOM
        return Point(
            LIVE if uptake.seekers > seldom * uptake.chances else DECLINED, strength, uptake.takes / uptake.offers
        )

    def _ignored(self) -> list[str]:
        taken: dict[int, dict[int, float]] = {}
        for (place, sheet, _), point in self._points.items():
            if not math.isnan(point.taken):
                taken.setdefault(place, {})[sheet[place]] = point.taken
        ends = {place: (each[min(each)], each[max(each)]) for place, each in taken.items() if len(each) > 2}
        return [self._scale.names[place] for place, each in sorted(ends.items()) if min(each) > DEAF * max(each) > 0]


def _is_off_centre(ranking: RowRanking, name: str) -> bool:
    row = ranking.rows.loc[name]
    if row["verdict"] not in (verdicts.IN_LINE, verdicts.TOO_FEW):
        return False
    line = ranking.lines[ranking.variants[name].method]
    gap, error = line.gap(Estimate(*row[["in_play", "in_play_low", "in_play_high", "n"]]))
    return abs(gap) > CLOSE * line.margin + Z * error


def _with(sheet: Sheet, place: int, ticks: int) -> Sheet:
    return (*sheet[:place], ticks, *sheet[place + 1 :])
