"""Playing a table's rows in and out, until each row's verdict is settled."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from sim.analysis.cards.components import verdicts
from sim.analysis.cards.components.effects import RowFigures, RowReducer
from sim.analysis.cards.components.verdicts import Line
from sim.analysis.cards.reach import Reach, Stake
from sim.analysis.cards.variants import DENIED, REMOVED, REPLACED, UNMEASURED, RowVariant, RowVariants
from sim.analysis.core.differences import divided, sign
from sim.analysis.core.doubts import Doubts, doubts_of
from sim.engines.choosing import is_stepped
from sim.engines.plan import Plan
from sim.execution import reducers
from sim.execution.executor import Executor
from sim.execution.metrics import Metric
from sim.execution.reducers import Tally
from sim.execution.work import Work
from sim.kit import intervals
from sim.kit.declaring.dials import Table
from sim.kit.declaring.intents import InPlay
from sim.kit.intervals import Estimate

LOOKS = (1 / 16, 1 / 4, 1 / 2, 1)  # shares of `games`
FIRST_LOOK = 500  # games, unless `games` is fewer
NEVER_AFTER = 2000  # games, unless `games` is fewer
WORKS_IN_A_LOOK = 8  # for compiled rules, whose batches are long
MOST_PLAYED_TOGETHER, ROWS_IN_HAND = 64, 16_000  # variants, and the rows of all their tables
LEAST_GAP = 0.06  # of the metric's standard deviation: 3 points of an even rate
SMALL_SHARE = 0.2  # of a table's copies
HARDLY, NEARLY_ALL = 0.01, 0.9  # of the seats that could take a row
ENOUGH = 20  # times that a row was seen or on offer, or should have been, to say that a thing never happens
GAMES_FOR_A_GROUP = 2000  # unless `games` is fewer
COLUMNS = (
    *("seen", "used", "effect", "low", "high", "verdict", "in_play", "in_play_low", "in_play_high", "when_seen"),
    *("typical", "method", "n", "route", "offered", "taken", "takers", "turn", "must_take", "seekers"),
)


@dataclass(frozen=True)
class Group:
    """A few chosen rows that stand in for one another, their `share` of all picks, and the `effect` of them all."""

    names: list[str]
    share: float
    effect: Estimate


@dataclass(frozen=True)
class RowRanking:
    """`rows` is the finding's table. If `held`, the figures are those of the seat that holds a row, or may take it."""

    base: Plan
    table: Table[Any]
    stake: Stake
    held: bool
    in_play: InPlay
    sign: int
    rows: pd.DataFrame
    lines: dict[str, Line]  # by method
    variants: dict[str, RowVariant]
    figures: dict[str, RowFigures]
    endings: list[Tally]
    doubts: Doubts
    executor: Executor
    group: Group | None

    @property
    def metric(self) -> Metric:
        return self.stake.metric


class RowStudy:
    """The rows of one table, or those at `only` some places, and their games so far."""

    def __init__(
        self, executor: Executor, base: Plan, table: Table[Any], reach: Reach, stake: Stake, only: Iterable[int] = ()
    ) -> None:
        self.executor, self.base, self.table, self.reach, self.stake = executor, base, table, reach, stake
        self.metric, self.in_play = stake.metric, base.game.in_play.get(table.name, InPlay({}))
        self.held = bool(stake.by_seat) and reach.is_held
        self._plans = RowVariants(executor, base, table, reach, stake, one_yardstick=True)
        self._copies = sum(getattr(row, "copies", 1) for row in self._plans.rows)
        self.variants = {self._plans.names[place]: self._plans[place] for place in only or range(len(reach.routes))}
        self.figures: dict[str, RowFigures] = {}
        self._one_fewer: dict[str, RowFigures] = {}
        self.tally: Tally | None = None

    def play(self, is_open: Callable[[str], bool] | None = None) -> None:
        """Look after look, play on with the rows that are open: by default, those whose verdicts are not settled."""
        played, games = 0, self.executor.games
        for share in LOOKS:
            stop, found = min(games, max(FIRST_LOOK, math.ceil(games * share))), {} if is_open else self.judged()
            due = [
                each
                for name, each in self.variants.items()
                if each.method != UNMEASURED
                and (name not in self.figures or (is_open(name) if is_open else self._is_open(name, found)))
            ]
            for denied in (True, False):
                self._play([each for each in due if (each.method == DENIED) == denied], played, stop, denied)
            played = stop
            # Rules may use a table with no deck or die, and then note none of its events.
            noted = any(each.seen or each.uptake.chances for each in self.figures.values())
            if not noted and any(map(self._has_clear_effect, self.figures)):
                self.in_play = InPlay({}, hazard=self.in_play.hazard)

    def _play(self, due: Sequence[RowVariant], start: int, stop: int, denied: bool) -> None:
        base, stake, executor, seatings = self.base, self.stake, self.executor, self.stake.seatings(denied)
        start, stop = (math.ceil(games / len(seatings)) for games in (start, stop))
        cuts = 1 if is_stepped(base.game) else WORKS_IN_A_LOOK
        edges = sorted({start + (stop - start) * cut // cuts for cut in range(cuts + 1)})
        together = max(4, min(MOST_PLAYED_TOGETHER, ROWS_IN_HAND // len(self._plans.rows)))
        for first in range(0, len(due) if start < stop else 0, together):
            some = list(due[first : first + together])
            fewer = [each for each in some if self._loses_one_copy(each)]
            whole = (self._plans.without([each], seats) for each in some for seats in seatings)
            plans = (base, *whole, *map(self._plans.with_one_fewer, fewer))
            same_deal = frozenset(each.place for each in some if each.method == REPLACED)
            reduce = RowReducer(self.table.name, tuple(each.place for each in some + fewer), stake, denied, same_deal)
            events = bool(self.in_play.seen) and self.reach.following
            works = [Work(plans, executor.seed, to - at, reduce, at, events) for at, to in itertools.pairwise(edges)]
            kept = [(self.figures, each.name) for each in some] + [(self._one_fewer, each.name) for each in fewer]
            for at, (tally, figures) in zip(edges, executor.totals(works), strict=False):
                if self.tally is None or self.tally.games == at:  # each deal counts once
                    self.tally = reducers.merged(self.tally, tally) if self.tally else tally
                for (totals, name), part in zip(kept, figures, strict=True):
                    reducers.merged(totals, {name: part})

    def _strong_group(self, found: Mapping[str, str], line: Line) -> Group | None:
        """A seat that is denied one of two broken rows takes the other, so the favourites are also denied together."""
        takes = {name: each.uptake.takes / each.games for name, each in self.figures.items()}
        takes = {name: count for name, count in takes.items() if self.variants[name].method == DENIED}
        names, total = list[str](), sum(takes.values())
        for name in sorted(takes, key=lambda name: -takes[name]):
            if sum(takes[each] for each in names) < NEARLY_ALL * total:
                names.append(name)
        is_few = 2 <= len(names) <= max(2, len(takes) / 2) and len(names) < len(takes)
        if not is_few or any(found[name] not in (verdicts.IN_LINE, verdicts.TOO_FEW) for name in names):
            return None
        rows, seatings = [self.variants[name] for name in names], self.stake.seatings(denied=True)
        plans = (self.base, *(self._plans.without(rows, seats) for seats in seatings))
        reduce = RowReducer(self.table.name, (rows[0].place,), self.stake, True, frozenset())
        games = math.ceil(min(self.executor.games, GAMES_FOR_A_GROUP) / len(seatings))
        work = Work(plans, self.executor.fresh_seed("group"), games, reduce, events=self.reach.following)
        ((_, (figures,)),) = self.executor.totals([work])
        effect = self._effect_of(figures)
        # Rows that are merely good are each worth a little, and that adds up.
        apart = sum(max(self.sign * self.effect(name).estimate, 0) for name in names)
        beyond = replace(line, centre=self.sign * apart).verdict(effect, self.sign) == verdicts.STRONG
        return Group(sorted(names), sum(takes[name] for name in names) / total, effect) if beyond else None

    def _loses_one_copy(self, variant: RowVariant) -> bool:
        """What takes the place of a whole row depends on how much of the deck it is, so copies are compared by one.

        A holder's gain from one copy of several is very noisy, so for a small row it is worked out from the whole.
        """
        is_small = self.held and variant.copies <= SMALL_SHARE * self._copies
        return variant.one_fewer and self.metric.percentile is None and not is_small

    def _has_clear_effect(self, name: str) -> bool:
        return bool(sign(self.figures[name].effect.estimate(), len(self.variants) * len(LOOKS)))

    def _is_open(self, name: str, found: Mapping[str, str]) -> bool:
        idle = found[name] in (verdicts.NEVER, verdicts.NO_EFFECT)
        return found[name] == verdicts.TOO_FEW or (idle and self.figures[name].playings < NEVER_AFTER)

    def effect(self, name: str) -> Estimate:
        return self._effect_of(self.figures[name])

    def _effect_of(self, figures: RowFigures) -> Estimate:
        if not self.held:
            return figures.effect.estimate()
        gain = figures.held_effect
        found = intervals.mean_of_moments(gain.n, gain.mean, gain.squares, whole=True)
        # Those who were dealt a row may not be those who keep it.
        return divided(found, figures.held_each.denominator / figures.dealt_edges) if figures.dealt_edges else found

    def strength(self, name: str) -> Estimate:
        """The effect each time. Dividing the whole effect is sound even where removing a row deals the rest anew."""
        variant, figures = self.variants[name], self._one_fewer.get(name, self.figures[name])
        if self.metric.percentile:
            return self.effect(name)
        if variant.method == DENIED:
            return divided(self.effect(name), figures.uptake.chances / figures.uptake.seats)
        share = 1 / variant.copies if name in self._one_fewer else 1  # of the row's copies, that were taken out
        if not self.held:
            times = figures.arrivals / figures.games if self.in_play.seen else variant.copies
            return divided(figures.effect.estimate(), share * times)
        if variant.one_fewer and name not in self._one_fewer:
            share = (self._copies - 1) / (self._copies - variant.copies)  # its other copies would have stood in for one
        return divided(figures.held_each.estimate(), share)

    def idleness(self, name: str) -> str:
        """The verdict on a row whose strength cannot be judged, or "" if it can."""
        figures, method = self.figures[name], self.variants[name].method
        uptake, is_chosen = figures.uptake, method == DENIED or self.in_play.offered
        if is_chosen and uptake.chances >= ENOUGH and uptake.seekers <= HARDLY * uptake.chances:
            return verdicts.UNTAKEN
        if method == DENIED:
            return "" if uptake.chances else verdicts.NEVER
        if not self.held and self.metric.is_rate:
            # A rate that is stuck at 0% or 100% without the row cuts its effect short.
            stuck = self._one_fewer.get(name, figures).without[self.metric.name].estimate in (0, 1)
            if stuck and self._has_clear_effect(name):
                return verdicts.DECISIVE
        if not (figures.seen if self.in_play.seen else figures.changed or self.variants[name].is_typical):
            idle = verdicts.NEVER if self.in_play.seen else verdicts.NO_EFFECT
            return verdicts.UNSEEN if self._has_clear_effect(name) else idle
        if self.held and figures.seen >= ENOUGH and not figures.held_each.denominator:
            return verdicts.ALIKE if figures.held else verdicts.UNHELD
        return ""

    def lines(self) -> dict[str, Line]:
        """Each method has its own typical effect. A row that nobody takes is worth nothing, and counts towards it."""
        groups: dict[str, dict[str, Estimate]] = {DENIED: {}, REMOVED: {}, REPLACED: {}}
        for name in self.figures:
            if self.idleness(name) in ("", verdicts.UNTAKEN):
                groups[self.variants[name].method][name] = self.strength(name)
        lines = {}
        for method, strengths in groups.items():
            typical = verdicts.typical_of(strengths if len(strengths) >= (2 if method == REMOVED else 3) else {})
            lines[method] = verdicts.line_of(strengths, typical, self.least, len(self.variants) * len(LOOKS))
        return lines

    @property
    def least(self) -> float:
        """The smallest difference between rows that matters."""
        moments = self.tally.moments[self.metric.name] if self.tally else reducers.Moments()
        return LEAST_GAP * self.stake.spread(moments)

    @property
    def sign(self) -> int:
        """1 if a stronger row raises the metric."""
        return -1 if self.metric.column.less_is_better != self.in_play.hazard else 1

    def judged(self) -> dict[str, str]:
        found, lines = dict.fromkeys(self.variants, verdicts.UNMEASURABLE), self.lines()
        shares = [max(each.seen, each.uptake.chances) / each.games for each in self.figures.values()]
        usual = sum(shares) / max(len(shares), 1)
        for name, figures in self.figures.items():
            strength, idle = self.strength(name), self.idleness(name)
            found[name] = idle or lines[self.variants[name].method].verdict(strength, self.sign)
            if idle == verdicts.NEVER and 0 < usual * figures.games < ENOUGH:
                found[name] = verdicts.TOO_FEW  # any row of so large a table might have been missed
            # If holding a row helps while holding more of it hurts, removing it has changed who is dealt what.
            if self.held and sign(self.effect(name)) * sign(strength) < 0:
                found[name] = verdicts.UNMEASURABLE
        return found

    def ranking(self) -> RowRanking:
        self.play()
        found, lines = self.judged(), self.lines()
        if group := self._strong_group(found, lines[DENIED]):
            found |= dict.fromkeys(group.names, verdicts.STRONG_GROUP)
        records = [self._record(each, found[name], lines) for name, each in self.variants.items()]
        rows = pd.DataFrame(records, pd.Index(list(found), name="name"), list(COLUMNS))
        order = (self.sign * (rows["typical"] - rows["in_play"])).astype(float).sort_index().sort_values(kind="stable")
        endings = [self.tally, *(each.without for each in self.figures.values())] if self.tally else []
        subject = self.base, self.table, self.stake, self.held, self.in_play, self.sign
        figures = rows.loc[order.index], lines, self.variants, self.figures, endings
        return RowRanking(*subject, *figures, doubts_of([self.base], endings[:1]), self.executor, group)

    def _record(self, variant: RowVariant, verdict: str, lines: Mapping[str, Line]) -> dict[str, Any]:
        route = self.reach.routes[variant.place] if self.in_play.seen else ""
        record = {"verdict": verdict, "method": variant.method, "route": route, "n": 0, "must_take": False}
        if (figures := self.figures.get(variant.name)) is None:
            return record
        when_seen, uptake = figures.held_when_seen if self.held else figures.when_seen, figures.uptake
        if variant.method == DENIED or self.in_play.offered:
            record["offered"] = uptake.chances / uptake.seats
        if uptake.chances:
            record |= {"taken": uptake.takes / uptake.offers, "takers": uptake.takers / uptake.chances}
            record |= {"seekers": uptake.seekers / uptake.chances, "turn": uptake.first_turns.mean}
            record["must_take"] = verdict == verdicts.STRONG and uptake.seekers >= NEARLY_ALL * uptake.chances
        return record | {
            "seen": figures.seen / figures.games if self.in_play.seen else math.nan,
            "used": figures.used / figures.games if self.in_play.used else math.nan,
            **dict(zip(("effect", "low", "high"), self.effect(variant.name), strict=False)),
            **dict(zip(("in_play", "in_play_low", "in_play_high"), self.strength(variant.name), strict=False)),
            "when_seen": when_seen.mean if self.metric.percentile is None else math.nan,
            "typical": lines[variant.method].centre,
            "n": figures.playings,
        }
