"""The analyses that are shown beside a sheet, each as marks and offers by the name of a row."""

import contextlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from sim.analysis.cards.components import components
from sim.analysis.cards.price import price
from sim.analysis.cards.reach import Stake
from sim.analysis.core.rosters import Roster, roster_of
from sim.analysis.core.settings import is_number
from sim.analysis.strength.matchups import matchups
from sim.analysis.tune import tune
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.sizing import games_within, seconds_a_game
from sim.explorer.latest import DRAWING
from sim.kit.declaring.dials import Choice, Names, Table
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.scenario.cells import COPIES, cells_in
from sim.scenario.scenario import plan_of, scenario_of

SECONDS_TO_RANK, SECONDS_TO_MEND = 30, 60  # of one core, for a quick look
THOROUGH = 300, 20_000  # seconds of one core, and the most games


class Mark(NamedTuple):
    estimate: float
    low: float
    high: float
    verdict: str = ""


@dataclass(frozen=True)
class Ranking:
    """`marks` run from the strongest row down. `even` is the figure of a faction that is neither strong nor weak."""

    plan: Plan
    finding: Finding
    marks: dict[str, Mark]
    is_rate: bool
    even: float | None = None
    picture: bytes = b""


@dataclass(frozen=True)
class Remedy:
    """`offers` has the new number for each row and column that should change. `notes` say why a row has none."""

    plan: Plan
    finding: Finding
    offers: dict[tuple[str, str], Any]
    notes: dict[str, str] = field(default_factory=dict)


def rosters_of(plan: Plan) -> dict[str, Roster]:
    """The factions, characters or parties, by the name of their sheet, or of their dial if they have none."""
    found = {}
    for name, dial in plan.game.all_dials.items():
        with contextlib.suppress(InputError):
            if isinstance(dial, Choice | Names):
                roster = roster_of(plan, name)
                found[roster.sheet or name] = roster
    return found


def number_columns(plan: Plan, table: Table[Any]) -> list[str]:
    """Those that could be a price, with any cost first."""
    columns = [column for column in table.row._fields if column not in (COPIES, *table.named_by)]
    rows = plan.values[table.name]
    numbers = [column for column in columns if rows and all(is_number(getattr(row, column)) for row in rows)]
    return sorted(numbers, key=lambda column: not any(word in column.lower() for word in ("cost", "price")))


@dataclass(frozen=True)
class Study:
    """One sheet's analyses. A `quick` one plays at most the executor's games for each figure."""

    plan: Plan
    sheet: str
    roster: Roster | None
    executor: Executor
    quick: bool

    def size(self, *, mending: bool) -> tuple[int, int]:
        """The analysis's `games`, and about how many times it plays that many."""
        if self.roster:
            runs = len(self.roster.names) ** 2 * (8 if mending else 2)
        else:
            runs = 30 + 10 * len(self.plan.values[self.sheet]) if mending else 3 + len(self.plan.values[self.sheet])
        seconds, most = (
            (SECONDS_TO_MEND if mending else SECONDS_TO_RANK, self.executor.games) if self.quick else THOROUGH
        )
        return games_within(seconds, seconds_a_game(self.plan) * runs, most), runs

    def _options(self, *, mending: bool) -> dict[str, Any]:
        return {"games": self.size(mending=mending)[0], "seed": self.executor.seed, "jobs": self.executor.workers.jobs}

    def ranking(self) -> Ranking:
        plan, is_rate, options = self.plan, Stake.of(self.plan, None).metric.is_rate, self._options(mending=False)
        if not self.roster:
            found = components(scenario_of(plan), self.sheet, **options)
            rows = found.table[["in_play", "in_play_low", "in_play_high", "verdict"]]
            return Ranking(plan, found, {name: Mark(*row) for name, *row in rows.itertuples()}, is_rate)
        met = matchups(scenario_of(plan), self.roster.dial.name, **options)
        shares = met.shares[met.shares["players"] == plan.values["players"]] if "players" in met.shares else met.shares
        shares = shares.sort_values("estimate", ascending=False)
        marks = {row.entrant: Mark(row.estimate, row.low, row.high) for row in shares.itertuples()}
        with DRAWING:
            return Ranking(plan, met, marks, is_rate, float(shares["even"].iloc[0]), met._png())

    def remedy(self, column: str) -> Remedy:
        """Fair numbers in one column; or for factions, in any."""
        plan, rows, options = self.plan, self.plan.values[self.sheet], self._options(mending=True)
        if not self.roster:
            found = price(scenario_of(plan), self.sheet, column, **options)
            each = list(found.table.itertuples())
            offers = {(row.Index, column): row.fair for row in each if pd.notna(row.fair) and row.fair != row.now}
            return Remedy(plan, found, offers, {row.Index: row.outcome for row in each if pd.isna(row.fair)})
        tuned = tune(scenario_of(plan), fair=self.roster.dial.name, **options)
        cells = cells_in(plan.game, plan_of(tuned.scenario).given)
        moved = {
            cell: value
            for cell, value in cells.items()
            if cell.table.name == self.sheet and value != cell.value_in(rows)
        }
        return Remedy(plan, tuned, {(cell.row, cell.column): value for cell, value in moved.items()})
