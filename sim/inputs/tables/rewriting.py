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
from sim.inputs.files.sheets import LOCATION, Sheet, read_sheet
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
    cells = [
        _like(old, numbers[number], sheet.decimal_commas) if number in numbers else old
        for (number, _), old in zip(sheet.rows, sheet.column(place), strict=True)
    ]
    return sheet.with_column(place, cells), place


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


def write_copy(rows: Rows[Any], sheet: Sheet, place: int, numbers: Mapping[int, float], target: Path) -> bool:
    """Copy a text file or an xlsx workbook with those cells changed, if the target is of the same kind."""
    source, suffix = Path(sheet.file), target.suffix.lower()
    content = read_bytes(source, limits.TABLE_BYTES)
    cells = {number: row[place] for number, row in sheet.rows if number in numbers}
    if sheet.separator and suffix != ".xlsx":
        with replacing(target) as draft:
            draft.write_text(_text(decode(content, source), sheet.separator, place, cells), "utf-8-sig", newline="")
        return True
    if suffix != ".xlsx" or source.suffix.lower() != ".xlsx":
        return False
    book = openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
    location = LOCATION.fullmatch(str(Given.of(rows.source, "").file))
    named = (location[2] if location else "").strip("'").casefold()
    heading = sheet.header[place]
    pages = [page for page in book.worksheets if page.title.casefold() == named] or [
        page
        for page in book.worksheets
        if page.sheet_state == "visible"
        and any(str(page.cell(number, place + 1).value) == heading for number in range(1, sheet.rows[0][0]))
    ]
    if len(pages) != 1 or any(type(pages[0].cell(number, place + 1)).__name__ == "MergedCell" for number in cells):
        return False
    for number, value in cells.items():
        pages[0].cell(number, place + 1).value = value
    with replacing(target) as draft:
        book.save(draft)
    return True


def _text(text: str, separator: str, place: int, cells: Mapping[int, Any]) -> str:
    declared = re.match(r'"?sep=[^\n]*\n', text, re.I)  # which is not counted as a row
    out = io.StringIO(newline="")
    out.write(declared[0] if declared else "")
    lines = io.StringIO(text[declared.end() :] if declared else text)
    for number, row in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1):
        if number in cells:
            row = [*row[:place], *[""] * (place - len(row)), cells[number], *row[place + 1 :]]
        csv.writer(out, delimiter=separator).writerow(row)
    return out.getvalue()
