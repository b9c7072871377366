"""One cell of a table as a dial, named as in `treasures[anchor half].stars`."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from sim.inputs.dials import dial_named
from sim.inputs.tables import read_table
from sim.inputs.tables.headings import headings_of
from sim.inputs.values import Unreadable, is_blank, number
from sim.inputs.words import heading_key
from sim.kit.declaring.description import Description
from sim.kit.declaring.dials import Dial, Number, Switch, Table, Whole
from sim.kit.declaring.rows import Between, Rows, name_key
from sim.kit.declaring.sources import YOURS
from sim.kit.errors import InputError, did_you_mean

COPIES = "copies"
_KEY = re.compile(r"\s*([^\[\]]+?)\s*\[(.+)\]\s*\.\s*(.+?)\s*", re.S)


@dataclass(frozen=True)
class Cell:
    """Any table has the column `copies`: setting it to 0 takes the row out of the game."""

    table: Table[Any]
    row: str
    column: str

    @property
    def key(self) -> str:
        return f"{self.table.name}[{self.row}].{self.column}"

    @property
    def dial(self) -> Dial[Any]:
        """What describes the cell's values: a number or a switch where the column is one."""
        hint = get_type_hints(self.table.row, include_extras=True).get(self.column, Annotated[int, Between(0, 1)])
        kind, *details = get_args(hint) if get_origin(hint) is Annotated else (hint,)
        ends = next((each for each in details if isinstance(each, Between)), Between(-math.inf, math.inf))
        about, label = f"A cell of {self.table.name}.", f'{self.column.replace("_", " ")} of "{self.row}"'
        dial: Dial[Any] = (Switch if kind is bool else Dial)(None, about, YOURS, label=label)
        if kind is int:
            dial = Whole(None, about, YOURS, low=int(max(ends.low, -1e9)), high=int(min(ends.high, 1e9)), label=label)
        elif kind is float:
            dial = Number(None, about, YOURS, low=ends.low, high=ends.high, label=label)
        dial.name = self.key
        return dial

    def read(self, value: Any) -> Any:
        """A value as the table's own reader would take it."""
        heading = headings_of(self.table.row).get(heading_key(self.column))
        try:
            if heading is None:
                return number(value, 0, 1, whole=True)
            return heading.parse("" if is_blank(value) else value, False)
        except Unreadable as error:
            raise InputError(f"{self.key}: {error}") from None

    def place_in(self, rows: Rows[Any]) -> int:
        names = self.table.row_names(rows)
        for place, name in enumerate(names):
            if name_key(name) == name_key(self.row):
                return place
        raise InputError(f'{self.table.name} has no row "{self.row}".{did_you_mean(self.row, names)}')

    def value_in(self, rows: Rows[Any]) -> Any:
        return getattr(rows[self.place_in(rows)], self.column, 1)


def cell_named(game: Description, key: object) -> Cell | None:
    """The cell that a key names; None if it has not the form of one."""
    if not (found := _KEY.fullmatch(str(key))):
        return None
    table = dial_named(game, found[1])
    if not isinstance(table, Table):
        raise InputError(f'{key}: "{table.name}" is not a table, so it has no cells.')
    columns = {heading_key(name): name for name in (*table.row._fields, COPIES)}
    if heading_key(found[3]) not in columns:
        known = ", ".join(columns.values())
        raise InputError(
            f'{table.name} has no column "{found[3]}".{did_you_mean(found[3], columns.values())} It has {known}.'
        )
    return Cell(table, " ".join(found[2].split()), columns[heading_key(found[3])])


def cells_in(game: Description, given: Mapping[str, Any]) -> dict[Cell, Any]:
    """The cells among some settings, with their values."""
    return {cell: value for key, value in given.items() if "[" in key and (cell := cell_named(game, key))}


def with_cells(table: Table[Any], rows: Rows[Any], cells: Mapping[Cell, Any]) -> Rows[Any]:
    """The rows with those of the cells that are theirs set. Rows are found by the names that they had before."""
    mine = {cell: value for cell, value in cells.items() if cell.table.name == table.name}
    if not mine:
        return rows
    edited, kept = list(rows), [True] * len(rows)
    for cell, value in mine.items():
        place = cell.place_in(rows)
        if cell.column in table.row._fields:
            edited[place] = edited[place]._replace(**{cell.column: value})
        else:
            kept[place] = bool(value)
    return read_table(rows.with_rows(edited).only(kept), table)
