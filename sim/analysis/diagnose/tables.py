"""Which rows of a table count as faults, and which of its columns could mend them."""

import contextlib
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sim.analysis.cards.combos.measure import STRONGER, Combinations
from sim.analysis.cards.components import verdicts
from sim.analysis.cards.components.measure import RowRanking
from sim.analysis.cards.price.measure import STRONG, Prices
from sim.analysis.cards.price.scale import Scale
from sim.analysis.cards.reach import Reach
from sim.analysis.cards.variants import DENIED, RowVariants
from sim.execution.metrics import Metric
from sim.execution.reducers import Tally
from sim.kit.errors import InputError

MATTERS = 0.06  # of the wins; on other deals, a row that is nearer to a typical one may be called in line
HARSH = 0.1  # of the wins; hazards are meant to differ, so less is no fault
LONGER, LATE = 1.25, 0.25  # of the usual length: a game without its goal, and the turn when that is first taken
GAMES_FOR_A_GOAL = 60


def as_share(change: float, metric: Metric, tally: Tally) -> float:
    """A change in a number counts as that which moves an even rate by as many standard deviations."""
    if metric.is_rate:
        return abs(change)
    return min(0.5, abs(change) / 2 / (tally.moments[metric.name].standard_deviation or 1))


@dataclass(frozen=True)
class Cards:
    """One table. `goals` are the rows that the game is a race for. `prices` are sought only if a row is out of line."""

    ranking: RowRanking
    goals: list[str]
    pairs: Combinations | None
    prices: Prices | None = None

    def _judged(self, *verdict: str) -> list[str]:
        rows = self.ranking.rows
        return [name for name in rows.index[rows["verdict"].isin(verdict)] if name not in self.goals]

    def gap(self, name: str) -> float:
        """How far a row lies from a typical one, as a share of the wins."""
        ranking, row = self.ranking, self.ranking.rows.loc[name]
        is_grouped = ranking.group and name in ranking.group.names
        gap = ranking.group.effect.estimate if ranking.group and is_grouped else row.in_play - row.typical
        return as_share(float(np.nan_to_num(gap)), ranking.metric, ranking.endings[0])

    @property
    def strong(self) -> list[str]:
        least = HARSH if self.ranking.in_play.hazard else MATTERS
        return [name for name in self._judged(*STRONG) if self.gap(name) >= least]

    @property
    def weak(self) -> list[str]:
        """The weakest first. A mild hazard is no fault, and a fixed policy may pass over a good card."""
        untaken = [verdicts.UNTAKEN] if self.ranking.base.players_think else []
        names = [] if self.ranking.in_play.hazard else self._judged(verdicts.WEAK, *untaken)[::-1]
        return [name for name in names if self.gap(name) >= MATTERS or name in self._judged(verdicts.UNTAKEN)]

    @property
    def out_of_line(self) -> list[str]:
        return self.strong + self.weak

    @property
    def excused(self) -> list[str]:
        """The rows that stand out, and yet should keep their prices."""
        return self.goals + [name for name in self._judged(*STRONG, verdicts.WEAK) if name not in self.out_of_line]

    @property
    def shown(self) -> RowRanking:
        """The ranking as it is drawn, so that a chart calls no row a fault that the words excuse."""
        rows = self.ranking.rows.copy()
        rows.loc[self.excused, ["verdict", "must_take"]] = [verdicts.EXCUSED, False]
        return replace(self.ranking, rows=rows)

    @property
    def newly_strong(self) -> list[str]:
        """The rows that are too strong only with the new prices."""
        after = Cards(self.prices.after, self.goals, None).strong if self.prices else []
        return [name for name in after if name not in self.out_of_line]

    @property
    def strong_pairs(self) -> pd.DataFrame:
        """Whatever helps to reach a goal pays only with it, so such a pair is no fault."""
        if not self.pairs:
            return pd.DataFrame()
        rows = self.pairs.rows
        return rows[(rows["verdict"] == STRONGER) & ~rows[["first", "second"]].isin(self.goals).any(axis=1)]

    @property
    def needs_more_games(self) -> bool:
        return bool(self._judged(verdicts.TOO_FEW))

    def unmended(self, prices: Prices) -> int:
        return int(prices.rows.loc[self.out_of_line, "verdict_after"].isin(STRONG).sum())

    def scales(self) -> list[Scale]:
        """The columns that could be a price: costs first, and then those in which the worst row is most unusual."""
        scales, worst = [], self.out_of_line[0]
        for column in self.ranking.table.row._fields:
            with contextlib.suppress(InputError):
                scales.append(Scale.of(self.ranking.base, self.ranking.table, column))

        def oddness(scale: Scale) -> float:
            return float(abs(scale.now[scale.names.index(worst)] - np.median(scale.now)) / (np.std(scale.now) or 1))

        useful = [scale for scale in scales if scale.is_a_cost or oddness(scale)]
        return sorted(useful, key=lambda scale: (not scale.is_a_cost, -oddness(scale)))


def goals_in(ranking: RowRanking, reach: Reach) -> list[str]:
    """Rows that all must take, but only later on, and without which the game drags. To price them out would ruin it."""
    base, rows = ranking.base, ranking.rows
    if not (names := list(rows.index[rows["must_take"] & (rows["method"] == DENIED)])):
        return []
    executor = replace(ranking.executor, games=GAMES_FOR_A_GOAL)
    variants = RowVariants(executor, base, ranking.table, reach, ranking.stake)
    plans = [variants.without([ranking.variants[name]], range(base.seats)) for name in names]
    usual, *without = (tally["turns"].estimate for tally in executor.tallies([base, *plans], only=["turns"]))
    late = rows["turn"] > LATE * usual
    return [name for name, each in zip(names, without, strict=True) if each > LONGER * usual and late[name]]
