"""Playing a table's rows in and out, until each row's verdict is settled."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sim.analysis.cards.components import verdicts
from sim.analysis.cards.components.effects import RowFigures, RowReducer
from sim.analysis.cards.components.variants import REMOVED, REPLACED, RowVariant, row_variants
from sim.analysis.core.differences import sign
from sim.analysis.core.doubts import Doubts, doubts_of
from sim.analysis.core.wording import chosen_metric
from sim.engines.plan import Plan
from sim.engines.standings import seat_columns
from sim.execution import reducers
from sim.execution.executor import Executor
from sim.execution.metrics import Metric
from sim.execution.reducers import Tally
from sim.execution.work import Work
from sim.kit import intervals
from sim.kit.declaring.dials import Table
from sim.kit.declaring.intents import InPlay
from sim.kit.declaring.rows import name_key
from sim.kit.intervals import Estimate

LOOKS = (1 / 16, 1 / 4, 1 / 2, 1)  # shares of `games`
FIRST_LOOK = 500  # games, unless `games` is fewer
NEVER_AFTER = 2000  # games, unless `games` is fewer
WORKS_IN_A_LOOK = 8
LEAST_GAP = 0.06  # of the metric's standard deviation: 3 points of an even rate
UNKNOWN = Estimate(math.nan, -math.inf, math.inf, 0)


def _by_name(events: Mapping[Any, str]) -> dict[str, str]:
    return {event if isinstance(event, str) else event.name.lower(): blank for event, blank in events.items()}


def _scaled(estimate: Estimate, by: float) -> Estimate:
    return Estimate(estimate.estimate / by, estimate.low / by, estimate.high / by, estimate.n) if by else UNKNOWN


@dataclass(frozen=True)
class RowRanking:
    """`rows` is the finding's table. If `held`, the figures are those of the seat that holds a row."""

    base: Plan
    table: Table[Any]
    metric: Metric
    held: bool
    own_payoffs: bool
    in_play: InPlay
    rows: pd.DataFrame
    variants: dict[str, RowVariant]
    figures: dict[str, RowFigures]
    endings: list[Tally]
    doubts: Doubts
    executor: Executor


class RowStudy:
    """The rows of one table, and their games so far."""

    def __init__(self, base: Plan, table: Table[Any], metric: str | None) -> None:
        self.base, self.table = base, table
        self.in_play = base.game.in_play.get(table.name, InPlay({}))
        self._for_holder = base.competitive and base.seats > 1 and name_key(metric or "won") in ("won", "payoff")
        own_payoffs = bool(seat_columns(base.columns, "payoff"))
        # Ties are split, so that what one seat gains its rivals lose.
        self._own_payoffs = own_payoffs and name_key(metric or "payoff") == "payoff"
        self._standing = "won" if own_payoffs and not self._own_payoffs else "payoff"
        first_seats = "payoff_0" if self._own_payoffs else "win_0"
        self.metric = chosen_metric(base, first_seats if self._for_holder else metric)
        self.variants = {each.name: each for each in row_variants(base, table, self.metric.name)}
        self.figures: dict[str, RowFigures] = {}
        self._one_fewer: dict[str, RowFigures] = {}
        self.tally: Tally | None = None

    def ranking(self, executor: Executor) -> RowRanking:
        played = 0
        for share in LOOKS:
            stop = min(executor.games, max(FIRST_LOOK, math.ceil(executor.games * share)))
            self._play(executor, range(played, stop))
            played = stop
        endings = [self.tally, *(each.without for each in self.figures.values())] if self.tally else []
        figures = self.rows(), self.variants, self.figures, endings, doubts_of([self.base], endings[:1])
        return RowRanking(
            self.base, self.table, self.metric, self.held, self._own_payoffs, self.in_play, *figures, executor
        )

    def _play(self, executor: Executor, games: range) -> None:
        """Play on with the rows whose verdicts are not settled."""
        found = self._verdicts()
        due = [each for each in self.variants.values() if each.plan and self._is_open(each.name, found)]
        if not (due and games):
            return
        seen, used = _by_name(self.in_play.seen), _by_name(self.in_play.used)
        played = [(self.figures, each.name, each.plan) for each in due if each.plan]
        played += [(self._one_fewer, each.name, each.one_fewer) for each in due if each.one_fewer and self._divides]
        reduce = RowReducer(tuple(name for _, name, _ in played), self.metric.name, self._standing, seen, used)
        plans = (self.base, *(plan for _, _, plan in played))
        edges = sorted({games.start + len(games) * cut // WORKS_IN_A_LOOK for cut in range(WORKS_IN_A_LOOK + 1)})
        works = [
            Work(plans, executor.seed, stop - start, reduce, start, events=bool(seen))
            for start, stop in itertools.pairwise(edges)
        ]
        for tally, figures in executor.totals(works):
            self.tally = reducers.merged(self.tally, tally) if self.tally else tally
            for (kept, name, _), part in zip(played, figures, strict=True):
                reducers.merged(kept, {name: part})
        # Rules may use a table with no deck or die, and then note none of its events.
        if not any(each.seen for each in self.figures.values()) and any(map(self._has_clear_effect, self.figures)):
            self.in_play = InPlay({}, hazard=self.in_play.hazard)

    def _has_clear_effect(self, name: str) -> bool:
        return bool(sign(self.figures[name].effect.estimate(), len(self.variants) * len(LOOKS)))

    def _is_open(self, name: str, found: Mapping[str, str]) -> bool:
        if name not in self.figures or found[name] == verdicts.TOO_FEW:
            return True
        return found[name] in (verdicts.NEVER, verdicts.NO_EFFECT) and self.figures[name].games < NEVER_AFTER

    @property
    def held(self) -> bool:
        """Whether the figures are those of the seat that holds a row."""
        return self._for_holder and any(each.held for each in self.figures.values())

    @property
    def _divides(self) -> bool:
        """Whether an effect can be shared among the times that a row arrives. A percentile's cannot."""
        return self.metric.percentile is None

    def effect(self, name: str) -> Estimate:
        figures = self.figures[name]
        if not self.held:
            return figures.effect.estimate()
        gain = figures.held_effect
        return intervals.mean_of_moments(gain.n, gain.mean, gain.squares, whole=True)

    def strength(self, name: str) -> Estimate:
        """The effect each time. Dividing the whole effect is sound even where removing a row deals the rest anew."""
        if not self._divides:
            return self.effect(name)
        figures = self._one_fewer.get(name, self.figures[name])
        copies = self.variants[name].copies
        share = 1 / copies if name in self._one_fewer else 1  # of the row's copies, that were taken out
        if self.held:
            return _scaled(figures.held_each.estimate(), share)
        return _scaled(
            figures.effect.estimate(), share * (figures.arrivals / figures.games if self.in_play.seen else copies)
        )

    def _groups(self) -> dict[str, dict[str, Estimate]]:
        """The strength of each row that plays a part, by method, since each method has its own typical effect."""
        groups: dict[str, dict[str, Estimate]] = {REMOVED: {}, REPLACED: {}}
        for name, figures in self.figures.items():
            if (figures.seen if self.in_play.seen else figures.changed) and not self._is_decisive(name):
                groups[self.variants[name].method][name] = self.strength(name)
        return groups

    def _is_decisive(self, name: str) -> bool:
        """Whether a rate is stuck at 0% or 100% without the row. Its effect is then cut short, and ranks nothing."""
        figures = self._one_fewer.get(name, self.figures[name])
        if self.held or not self.metric.is_rate:
            return False
        return figures.without[self.metric.name].estimate in (0, 1) and self._has_clear_effect(name)

    def typical(self, method: str) -> tuple[float, float]:
        strengths = self._groups()[method]
        return verdicts.typical_of(strengths if method == REMOVED or len(strengths) >= 3 else {})

    @property
    def sign(self) -> int:
        """1 if a stronger row raises the metric."""
        return -1 if self.metric.column.less_is_better != self.in_play.hazard else 1

    def _verdicts(self) -> dict[str, str]:
        idle = verdicts.NEVER if self.in_play.seen else verdicts.NO_EFFECT
        found = {name: idle if each.plan else verdicts.UNMEASURABLE for name, each in self.variants.items()}
        if self.tally is None:
            return found
        found |= {name: verdicts.UNSEEN for name in self.figures if self._has_clear_effect(name)}  # unless judged below
        found |= {name: verdicts.DECISIVE for name in self.figures if self._is_decisive(name)}
        moments = self.tally.moments[self.metric.name]
        deviation = math.sqrt(moments.squares / max(moments.n, 1))
        least = LEAST_GAP * (max(deviation, 1 / 6) if self.metric.is_rate else deviation)
        for method, strengths in self._groups().items():
            found |= verdicts.judged(strengths, self.typical(method), least, len(found) * len(LOOKS), self.sign)
        # If holding a row helps while holding more of it hurts, removing it has changed who is dealt what.
        at_odds = (
            name for name in self.figures if self.held and sign(self.effect(name)) * sign(self.strength(name)) < 0
        )
        return found | dict.fromkeys(at_odds, verdicts.UNMEASURABLE)

    def rows(self) -> pd.DataFrame:
        found = self._verdicts()
        records = [self._record(variant) | {"verdict": found[name]} for name, variant in self.variants.items()]
        columns = ["seen", "used", "effect", "low", "high", "verdict", "in_play", "in_play_low", "in_play_high"]
        rows = pd.DataFrame(
            records, pd.Index(list(found), name="name"), [*columns, "when_seen", "typical", "method", "n"]
        )
        order = (self.sign * (rows["typical"] - rows["in_play"])).astype(float).sort_index().sort_values(kind="stable")
        return rows.loc[order.index]

    def _record(self, variant: RowVariant) -> dict[str, Any]:
        if (figures := self.figures.get(variant.name)) is None:
            return {"method": variant.method, "n": 0}
        effect, strength = self.effect(variant.name), self.strength(variant.name)
        when_seen = figures.held_when_seen if self.held else figures.when_seen
        return {
            "seen": figures.seen / figures.games if self.in_play.seen else math.nan,
            "used": figures.used / figures.games if self.in_play.used else math.nan,
            **dict(zip(("effect", "low", "high"), effect, strict=False)),
            **dict(zip(("in_play", "in_play_low", "in_play_high"), strength, strict=False)),
            "when_seen": when_seen.mean if self.metric.percentile is None else math.nan,
            "typical": self.typical(variant.method)[0],
            "method": variant.method,
            "n": figures.games,
        }
