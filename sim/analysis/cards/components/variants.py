"""For each row of a table, the scenario to measure it against: without it, or with a typical row in its place."""

import contextlib
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sim.analysis.core.settings import is_number
from sim.engines.plan import Plan
from sim.execution.metrics import find_metric
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Rows
from sim.kit.errors import InputError
from sim.scenario.cells import COPIES
from sim.scenario.planning import changed

REMOVED, REPLACED, UNMEASURED = "removed", "against a typical row", "none"
STAND_INS_TRIED = 4


@dataclass(frozen=True)
class RowVariant:
    """`plan` is None if the game refuses every way of doing without the row; `note` then says why.

    `one_fewer` lacks one of several copies. Copies are compared by it, since what takes the place of a whole row
    depends on how much of the deck that row is.
    """

    name: str
    copies: int
    method: str
    plan: Plan | None
    note: str = ""
    one_fewer: Plan | None = None


def row_variants(base: Plan, table: Table[Any], metric: str) -> list[RowVariant]:
    rows: Rows[Any] = base.values[table.name]
    names = table.row_names(rows)
    usual = sorted(range(len(rows)), key=lambda place: (_oddness(table, rows, rows[place]), names[place]))

    def playable(changes: dict[str, Any]) -> Plan:
        plan = changed(base, changes)
        if plan.seats != base.seats or not find_metric(plan.columns, metric):
            raise InputError("Without it, the seats or the metric would differ.")
        return plan

    def variant(place: int) -> RowVariant:
        name, copies = names[place], getattr(rows[place], COPIES, 1)
        key, one_fewer = f"{table.name}[{name}].{COPIES}", None
        with contextlib.suppress(InputError):
            one_fewer = playable({key: copies - 1}) if copies > 1 else None
        try:
            return RowVariant(name, copies, REMOVED, playable({key: 0}), one_fewer=one_fewer)
        except InputError as error:
            refusal = str(error).splitlines()[0]
        others = [(names[other], rows[other]) for other in usual if other != place][:STAND_INS_TRIED]
        for note, stand_in in _stand_ins(table, rows, rows[place], others):
            if stand_in == rows[place]:
                continue
            with contextlib.suppress(InputError):
                edited = rows.with_rows([*rows[:place], stand_in, *rows[place + 1 :]])
                return RowVariant(name, copies, REPLACED, playable({table.name: edited}), note)
        return RowVariant(name, copies, UNMEASURED, None, refusal)

    return [variant(place) for place in range(len(rows))]


def _traits(table: Table[Any]) -> list[str]:
    return [column for column in table.row._fields if column not in (*table.named_by, COPIES)]


def _oddness(table: Table[Any], rows: Sequence[Any], row: Any) -> float:
    """How far a row lies from the others: a number by its share of its column's range, and anything else by 0 or 1."""
    total = 0.0
    for column in _traits(table):
        mine, cells = getattr(row, column), [getattr(other, column) for other in rows]
        if all(map(is_number, cells)):
            total += sum(abs(mine - cell) for cell in cells) / (max(cells) - min(cells) or 1)
        else:
            total += sum(mine != cell for cell in cells)
    return round(total, 9)


def _stand_ins(
    table: Table[Any], rows: Sequence[Any], row: Any, others: Sequence[tuple[str, Any]]
) -> Iterator[tuple[str, Any]]:
    """The row under its own name, but like the most ordinary of the others; last, with its columns' middle numbers."""
    traits = _traits(table)
    for name, other in others if traits else ():
        yield name, row._replace(**{column: getattr(other, column) for column in traits})
    # Where the columns that name a row are what it does, only a second copy of another can stand in.
    yield from others if "name" not in table.named_by else ()
    columns = {column: [getattr(other, column) for other in rows] for column in traits}
    if middles := {name: statistics.median_low(cells) for name, cells in columns.items() if all(map(is_number, cells))}:
        yield "the middle numbers", row._replace(**middles)
