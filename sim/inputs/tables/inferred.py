"""A table dial from a sheet alone: its columns and their types are those that the sheet has."""

import collections
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from sim.inputs import values
from sim.inputs.files.sheets import LOCATION, Sheet, read_sheet
from sim.inputs.tables import free_form, rows_of
from sim.inputs.tables.headings import Columns, Given, fault_in
from sim.inputs.words import folded, vocabulary
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Between
from sim.kit.declaring.sources import YOURS
from sim.kit.errors import InputError

MOST_PIECES = 10_000
USUAL_HEADINGS = vocabulary("name, card, card name, title, type, cost, points, effect, text, description, copies, qty")


def is_sheet(value: object) -> bool:
    """Whether a value is the path of a sheet, a DataFrame or a list of dicts, or a dict with such a "file"."""
    if isinstance(value, str | Path):
        return bool(re.fullmatch(r".+\.(csv|tsv|xls[xm]?|ods)", str(value), re.I) or LOCATION.fullmatch(str(value)))
    if isinstance(value, list | tuple):
        return bool(value) and all(isinstance(row, dict) or hasattr(row, "_asdict") for row in value)
    return is_sheet(value.get("file")) if isinstance(value, Mapping) else hasattr(value, "itertuples")


def _recognise(cells: Sequence[str]) -> int:
    """One such word may as well be in a title or on a card, and so may two beside a number."""
    if any(map(values.is_number, cells)):
        return 0
    return max(len(USUAL_HEADINGS.intersection(map(folded, cells))) - 1, 0)


def any_sheet(given: Given, name: str, folder: Path) -> Sheet:
    sheet = read_sheet(given.file, _recognise, name=name, folder=folder, header=given.header)
    return free_form.with_corner(sheet, given.columns)


def table_from(source: Any, name: str, folder: Path) -> Table[Any]:
    given = Given.of(source, name)
    sheet = any_sheet(given, name, folder)
    for place, heading in enumerate(sheet.header):
        if folded(heading) in free_form.COUNTS and not any(map(values.is_number, sheet.column(place))):
            given = replace(given, columns={heading: heading, **given.columns})  # "Pieces" of text are no copies
    places = {column: at for at, column in enumerate(free_form.attribute_names(sheet.header, given.columns)) if column}
    if not given.header and len(places) > 1 and all(map(values.is_number, filter(None, sheet.header[1:]))):
        sheet = sheet.doubting('Its headings are numbers. If they are a card, add a header; if not, state "header".')
    cards, stated = free_form.without_sections(sheet, places), given.stated(places)
    cards = cards.without(n for n, row in cards.rows if all(values.is_blank(row[p]) for p in places.values()))
    hints, when_blank, faults, doubts = {}, {}, {}, list(sheet.doubts)
    for column, place in places.items():
        cells = cards.column(place)
        fault = next(filter(None, (fault_in(cards, row, place) for row in cards.rows)), "")
        if fault and column not in ("name", "copies"):
            faults[column] = fault
            doubts.append(f"Rules cannot read {column}: {fault.removeprefix(f'{sheet.origin}, ')}")
            continue
        kind, clause = free_form.kind_of(cells, cards)
        kind = str if column == "name" else free_form.TYPES[stated[column]] if column in stated else kind
        if clause and column not in ("name", "copies", *stated):
            doubts.append(free_form.type_remark(sheet, column, clause))
        hints[column] = Annotated[int, Between(0, MOST_PIECES)] if column == "copies" else kind
        if any(map(values.is_blank, cells)) and column != "name":
            when_blank[column] = 1 if column == "copies" else kind()
    if not hints:
        raise InputError(f"{sheet.origin}: it has no column that can be read. {' '.join(doubts)}")
    row: Any = collections.namedtuple("Row", list(hints))  # type: ignore[misc]
    row.__annotations__, row._field_defaults = hints, when_blank
    row._given = Given(None, given.columns, stated)  # type: ignore[attr-defined]
    for column, fault in faults.items():
        setattr(row, column, _refusing(fault))
    table: Table[Any] = Table(Path(), f"The {name.replace('_', ' ')}, a row each.", YOURS, row=row, most=MOST_PIECES)
    table.name = name
    columns = Columns(table, replace(given, types={key: word for key, word in stated.items() if key in hints}))
    table.default = rows_of(replace(sheet, doubts=tuple(doubts)), columns, announce=False)
    table.named_by = _naming(table)
    return table


def _refusing(fault: str) -> property:
    """A column with a faulty cell stops only the rule that reads it."""

    def refuse(_: object) -> None:
        raise InputError(fault)

    return property(refuse)


def _naming(table: Table[Any]) -> tuple[str, ...]:
    """Where the first column is of numbers that repeat: a column of words that do not, or the fewest leading ones."""
    columns = [column for column in table.row._fields if column != "copies"]
    if "name" in columns or table.row.__annotations__[table.named_by[0]] is str:
        return table.named_by

    def kinds(chosen: Sequence[str]) -> int:
        return len({tuple(getattr(row, column) for column in chosen) for row in table.default})

    worded = [(column,) for column in columns if table.row.__annotations__[column] is str]
    return max([table.named_by, *worded, *(tuple(columns[:end]) for end in range(1, len(columns) + 1))], key=kinds)
