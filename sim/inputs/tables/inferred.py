"""A table dial from a sheet alone: its columns and their types are those that the sheet has."""

import collections
import keyword
import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

from sim.inputs import values
from sim.inputs.files.sheets import Sheet, read_sheet
from sim.inputs.tables import read_table
from sim.inputs.tables.headings import ALIASES, COUNTS
from sim.inputs.words import folded, heading_key
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Between
from sim.kit.declaring.sources import YOURS
from sim.kit.errors import InputError

MOST_PIECES = 10_000
SHEET = re.compile(r".+\.(csv|tsv|(xls[xm]?|ods)(#.*)?)", re.I | re.S)


def is_sheet(value: object) -> bool:
    """Whether a value is the path of a sheet, a DataFrame or a list of dicts."""
    if isinstance(value, str | Path):
        return bool(SHEET.fullmatch(str(value)))
    if isinstance(value, list | tuple):
        return bool(value) and all(isinstance(row, dict) or hasattr(row, "_asdict") for row in value)
    return hasattr(value, "itertuples")


def any_sheet(source: Any, name: str, folder: Path = Path()) -> Sheet:
    """A sheet whose columns are not known: its header is the first of the rows with the most words."""

    def words(cells: Sequence[str]) -> int:
        return sum(not values.is_blank(cell) for cell in cells)

    return read_sheet(source, words, name=name, folder=folder)


def _attribute_for(heading: str) -> str:
    """A column's name as rules write it: "Victory points" is `victory_points`."""
    name = "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", heading).casefold())) or "number"
    if name in ALIASES or folded(heading) in COUNTS:
        return "copies"
    return f"{name}_" if keyword.iskeyword(name) else name if name.isidentifier() else f"column_{name}"


def table_from(source: Any, name: str, folder: Path) -> Table[Any]:
    sheet = any_sheet(source, name, folder)
    hints: dict[str, Any] = {}
    when_blank: dict[str, Any] = {}
    headings: dict[str, str] = {}
    for place, heading in enumerate(sheet.header):
        if not heading.strip():
            continue
        if (column := _attribute_for(heading)) in headings or not column.isidentifier():
            raise InputError(f'{sheet.origin}: rules would call the column "{heading}" {column}. Give it another name.')
        headings[column] = heading
        cells = [row[place] for _, row in sheet.rows if place < len(row) and not values.is_blank(row[place])]
        kind = str if column == "name" else _kind_of(cells, sheet.decimal_commas)
        hints[column] = Annotated[int, Between(0, MOST_PIECES)] if column == "copies" else kind
        if len(cells) < len(sheet.rows) and column != "name":
            when_blank[column] = 1 if column == "copies" else kind()
    row: Any = collections.namedtuple("Row", list(hints))  # type: ignore[misc]
    row.__annotations__, row._field_defaults = hints, when_blank
    table: Table[Any] = Table(Path(), f"The {name.replace('_', ' ')}, a row each.", YOURS, row=row, most=MOST_PIECES)
    table.name = name
    renamed = {heading: column for column, heading in headings.items() if heading_key(heading) != heading_key(column)}
    table.default = read_table({"file": source, "columns": renamed}, table, folder, announce=False)
    return table


def _kind_of(cells: Sequence[Any], decimal_commas: bool) -> type:
    """That of most cells, so that a slip in a column of numbers is reported and does not make it text."""

    def read(reader: Callable[[Any], Any]) -> list[Any]:
        found = []
        for cell in cells:
            try:
                found.append(reader(cell))
            except values.Unreadable:
                continue
        return found

    numbers = read(lambda cell: values.number(cell, -math.inf, math.inf, decimal_commas=decimal_commas))
    if len(numbers) > 0.75 * len(cells):
        whole = all(number == int(number) for number in numbers)
        return int if whole else float
    return bool if cells and len(read(values.switch)) == len(cells) else str
