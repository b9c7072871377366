"""A user's own sheet with a few numbers changed, and all else as they left it."""

import csv
import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import openpyxl

from sim.inputs import limits
from sim.inputs.files import decode, read_bytes
from sim.inputs.files.sheets import DECLARED, Sheet, read_sheet
from sim.inputs.tables.headings import Columns, Given
from sim.inputs.writing import replacing
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Rows
from sim.kit.errors import InputError


def edited_sheet(rows: Rows[Any], dial: Table[Any], column: str, numbers: Mapping[int, float]) -> tuple[Sheet, int]:
    """The sheet that some rows were read from, with new `numbers` by row number in a column; and its place."""
    given = Given.of(rows.source, dial.name)
    sheet = read_sheet(given.file, Columns(dial, given).recognise, name=dial.name, header=given.header)
    place, heading = rows._headings[column]
    if sheet.header[place : place + 1] != [heading] or not set(numbers) <= {number for number, _ in sheet.rows}:
        raise InputError(f"{sheet.origin} has changed since it was read. Run the analysis again.")
    edited = {n: _like(row[place], numbers[n], sheet.decimal_commas) for n, row in sheet.rows if n in numbers}
    return sheet.with_column(place, (edited.get(number, row[place]) for number, row in sheet.rows)), place


def _like(old: Any, number: float, decimal_commas: bool) -> Any:
    """A number written as the one before it was: "$3" becomes "$4"."""
    if not isinstance(old, str):
        return number
    text = f"{number:.10g}".replace(".", "," if decimal_commas else ".")
    marked = re.fullmatch(r"([^\d%+.,-]*)\d+(?:[.,]\d+)?([^\d%]*)", old)
    return f"{marked[1]}{text}{marked[2]}" if marked and number >= 0 else text


def as_number(cell: Any) -> Any:
    """A text file's cell as a workbook should hold it. A code such as 007 stays text."""
    is_plain = isinstance(cell, str) and re.fullmatch(r"-?(0|[1-9][0-9]{0,11})(\.[0-9]*[1-9])?", cell)
    return (float(cell) if "." in cell else int(cell)) if is_plain else cell


def write_copy(sheet: Sheet, place: int, numbers: Mapping[int, float], target: Path) -> bool:
    """Copy a text file or an xlsx workbook with those cells changed, if the target is of the same kind."""
    content = read_bytes(Path(sheet.file), limits.TABLE_BYTES)
    cells = {number: row[place] for number, row in sheet.rows if number in numbers}
    if sheet.separator and target.suffix.lower() != ".xlsx":
        text = decode(content, sheet.file)
        rows = csv.reader(io.StringIO(text), delimiter=sheet.separator, skipinitialspace=True)
        with replacing(target) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
            for number, row in enumerate(rows, 0 if DECLARED.match(text) else 1):
                if number in cells:
                    row = [*row[:place], *[""] * (place - len(row)), cells[number], *row[place + 1 :]]
                csv.writer(file, delimiter=sheet.separator).writerow(row)
        return True
    if not target.suffix.lower() == Path(sheet.file).suffix.lower() == ".xlsx":
        return False
    book = openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
    for number, value in cells.items():
        if (cell := book[sheet.tab].cell(number, place + 1)).coordinate in book[sheet.tab].merged_cells:
            return False  # the new number would stand for other rows too
        cell.value = value
    with replacing(target) as draft:
        book.save(draft)
    return True
