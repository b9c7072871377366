"""A table dial from a sheet alone: its columns and their types are those that the sheet has."""

import collections
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, cast

from sim.inputs import values
from sim.inputs.files.sheets import LOCATION, Sheet, read_sheet
from sim.inputs.reading import tidy
from sim.inputs.tables import free_form, rows_of
from sim.inputs.tables.headings import Columns, Given
from sim.inputs.words import folded, heading_key, vocabulary
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Between
from sim.kit.declaring.sources import YOURS
from sim.kit.errors import InputError, refuse

MOST_PIECES = 10_000
FIXED = {"name": str, "copies": Annotated[int, Between(0, MOST_PIECES)]}  # whatever their cells are
USUAL_HEADINGS = vocabulary(
    "name, card, card name, title, type, cost, points, effect, text, description, copies, qty, id, suit, rank, rarity,"
    "category, question, answer, prompt, ability, flavor, flavour, notes"
)


def is_sheet(value: object) -> bool:
    """Whether a value is the path of a sheet, a DataFrame or a list of dicts, or a dict with such a "file"."""
    if isinstance(value, str | Path):
        return bool(re.fullmatch(r".+\.(csv|tsv|xls[xm]?|ods)", str(value), re.I) or LOCATION.fullmatch(str(value)))
    if isinstance(value, list | tuple):
        return bool(value) and all(isinstance(row, dict) or hasattr(row, "_asdict") for row in value)
    return is_sheet(value.get("file")) if isinstance(value, Mapping) else hasattr(value, "itertuples")


def _usual(cells: Sequence[Any]) -> int:
    """How many usual headings a row has. Beside a number, such words are a card's."""
    return 0 if any(map(values.is_number, cells)) else len(USUAL_HEADINGS & {folded(str(cell)) for cell in cells})


def any_sheet(given: Given, name: str, folder: Path) -> Sheet:
    # One usual word may as well be in a title or on a card, so it takes two to pick out the header.
    sheet = read_sheet(given.file, lambda row: max(_usual(row) - 1, 0), name=name, folder=folder, header=given.header)
    sheet = free_form.cards_in(sheet, given.columns)
    below = sheet.rows[0][1] if sheet.file and sheet.rows and not given.header else []
    over_numbers = "".join(head for head, cell in zip(sheet.header, below, strict=False) if values.is_number(cell))
    if below and _usual(sheet.header) <= _usual(below) and not any(map(str.isalpha, over_numbers)):
        taken = f'The row of "{tidy(", ".join(filter(None, sheet.header)))}" was taken for the header.'
        return sheet.doubting(
            f'{taken} It may be a title or a card, so give the header\'s row: "header" beside "file".'
        )
    return sheet


def table_from(source: Any, name: str, folder: Path) -> Table[Any]:
    given = Given.of(source, name)
    sheet = any_sheet(given, name, folder)
    worded = [heading_key(h) for at, h in enumerate(sheet.header) if not any(map(values.is_number, sheet.column(at)))]
    names = free_form.attribute_names(sheet.header, given.columns, worded)  # "Pieces" of text are no copies
    places = {column: place for place, column in enumerate(names) if column}
    cards, stated = sheet.without(sheet.blank_rows(places.values())), given.stated(places)
    hints, when_blank, faults = {}, {}, {}
    for column, place in places.items():
        if column not in FIXED and (fault := next(cards.errors(place), "")):
            faults[column] = fault  # it stops only a rule that reads it
            sheet = sheet.doubting(f"Rules cannot read {column}: {fault.removeprefix(f'{sheet.origin}, ')}")
            continue
        kind, clause = (free_form.TYPES[stated[column]], "") if column in stated else free_form.kind_of(cards, place)
        hints[column] = FIXED.get(column, kind)
        if clause and column not in FIXED:
            sheet = free_form.with_type_remark(sheet, column, clause)
        if cards.blank_rows([place]) and column != "name":
            when_blank[column] = 1 if column == "copies" else kind()
    if not hints:
        raise InputError(f"{sheet.origin}: it has no column that can be read. {' '.join(sheet.doubts)}")
    row = cast(Any, collections.namedtuple("Row", list(hints)))
    row.__annotations__, row._field_defaults, row._given = hints, when_blank, Given(None, given.columns, stated)
    for column, fault in faults.items():
        setattr(row, column, property(lambda _, fault=fault: refuse([fault])))  # type: ignore[misc]
    table: Table[Any] = Table(Path(), f"The {name.replace('_', ' ')}, a row each.", YOURS, row=row, most=MOST_PIECES)
    table.name = name
    columns = Columns(table, replace(given, types={key: word for key, word in stated.items() if key in hints}))
    table.default = rows_of(sheet, columns, announce=False)
    table.named_by = table.named_by if hints[table.named_by[0]] is str else _naming(table.default, hints)
    return table


def _naming(rows: Sequence[Any], hints: Mapping[str, Any]) -> tuple[str, ...]:
    """What best tells rows apart that have no names: the first column, one of words, or the fewest leading ones."""
    columns = [column for column in hints if column != "copies"] or ["copies"]
    leading = [tuple(columns[:end]) for end in range(1, len(columns) + 1)]
    choices = [leading[0], *((column,) for column in columns if hints[column] is str), *leading]
    return max(choices, key=lambda chosen: len(set(map(operator.attrgetter(*chosen), rows))))
