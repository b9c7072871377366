"""What should it cost: for each row, the value of a column at which it is in line with the others."""

import functools
import os
from pathlib import Path

import pandas as pd

from sim.analysis.cards.effort import executor_for
from sim.analysis.cards.price import chart, words
from sim.analysis.cards.price.measure import Pricing
from sim.analysis.cards.price.scale import Scale
from sim.analysis.cards.reach import Stake, table_named
from sim.analysis.tune.sheets import sheet_of
from sim.execution.job import as_one_job
from sim.execution.sizing import GameCeiling
from sim.inputs.tables.rewriting import as_number, edited_sheet, write_copy
from sim.inputs.writing import refuse_overwriting
from sim.kit.finding import Finding
from sim.results.storage import check_target, write_tables
from sim.scenario.cells import cells_in
from sim.scenario.scenario import Scenario, plan_of, scenario_of, spare_inputs

GAMES = GameCeiling(20_000)
RUNS_A_ROW, RUNS_TO_SEARCH = 12, 60  # about how many times `games` are played
SHEET_SUFFIXES = (".csv", ".xlsx")


def runs_for(rows: int) -> float:
    return RUNS_A_ROW * rows + RUNS_TO_SEARCH


class PriceList(Finding):
    """What `price` found.

    Attributes
    ----------
    scenario : Scenario
        The scenario with the fair prices.
    confirmed : bool
        Whether no row was too strong or weak when that scenario was measured as a whole.
    table : DataFrame
        As `sim.price` describes it.
    """

    scenario: Scenario
    confirmed: bool
    _table: str
    _column: str

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the sheet with its fair prices to a new .csv or .xlsx file. Its other columns stay as they are."""
        plan, target = plan_of(self.scenario), Path(path)
        check_target(target, None, SHEET_SUFFIXES)
        spare_inputs(plan, target)
        cells = [cell for cell in cells_in(plan.game, plan.given) if cell.table.name == self._table]
        rows, dial = plan.values[self._table], table_named(plan, self._table)
        if not rows.file or self._column not in rows._headings:
            write_tables({self._table: sheet_of(plan, dial)}, target)
            return target
        refuse_overwriting(Path(rows.file), target)
        priced = {cell.row for cell in cells if cell.column == self._column}
        named = zip(dial.row_names(rows), rows.numbers, rows, strict=True)
        numbers = {number: getattr(row, self._column) for name, number, row in named if name in priced}
        sheet, place = edited_sheet(rows, dial, self._column, numbers)
        if not write_copy(sheet, place, numbers, target):
            columns = [map(as_number, sheet.column(each)) for each in range(len(sheet.header))]
            frame = pd.DataFrame(zip(*columns, strict=True), columns=sheet.header, dtype=object)
            write_tables({self._table: frame}, target)
        return target


@as_one_job()
def price(
    scenario: Scenario,
    table: str | None = None,
    column: str = "cost",
    *,
    metric: str | None = None,
    games: int = GAMES,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> PriceList:
    """Find what each card should cost, changing only those that are out of line.

    Use players who respond to a price, such as ``policy="learned"``. The new sheet is measured whole on fresh deals.

    Parameters
    ----------
    scenario : Scenario
    table : str, optional
        The table dial whose rows to price. It may be left out if the game has only one.
    column : str
        Its column of numbers to set. It need not be a cost: points will do.
    metric : str, optional
        What a row's worth is measured in, as in `sim.components`.
    games : int
        The most games for one row at one price.
    seed, jobs, cluster
        As in `sim.run`.

    Returns
    -------
    PriceList
        A finding with `scenario`, `confirmed` and `save`. `.table` is indexed by row name. `now` is its price and
        `fair` the one to print; from `low` to `high` it was not shown to be out of line. These three are missing if
        `outcome` says that none was found, and the range is if a learned player only began to take the row at the end.
        `verdict` and `worth` are those of `sim.components` today, and `verdict_after` and `worth_after` those with
        the new sheet.

    Examples
    --------
    >>> found = sim.price(sim.Scenario("docs/examples/night_market.py"), "cards", "fame", games=100, seed=1)
    >>> row = found.table.loc["Fire eater"]
    >>> bool(row.fair < row.now)
    True
    """
    base = plan_of(scenario)
    dial, stake = table_named(base, table), Stake.of(base, metric)
    scale = Scale.of(base, dial, column)
    rows = len(scale.names)
    runs = runs_for(rows)
    executor = executor_for(base, games, seed, jobs, cluster, runs=runs, rows_copied=RUNS_A_ROW * rows * rows)
    found = Pricing(executor, base, scale, stake).prices()
    draw = functools.partial(chart.draw, found)
    prices = PriceList(words.sentence(found), found.rows, draw, size=chart.SIZE, detail=words.detail(found))
    prices.scenario, prices.confirmed = scenario_of(found.after.base), not found.still_out
    prices._table, prices._column = dial.name, scale.column
    return prices
