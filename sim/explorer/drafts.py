"""A sheet as the grid holds it: every cell as text, with the columns that no rule reads.

An edited sheet is played by reading the text that its download holds, so the two cannot differ.
"""

import contextlib
import csv
import datetime
import functools
import io
import itertools
import re
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd

from sim.analysis.tune.sheets import sheet_of
from sim.engines.plan import Plan
from sim.inputs import limits, values
from sim.inputs.dials import applying
from sim.inputs.files import decode, read_bytes
from sim.inputs.files.sheets import FORMULA_STARTS, LOCATION, read_sheet
from sim.inputs.tables import read_table
from sim.inputs.tables.headings import Columns, Given
from sim.inputs.tables.rewriting import as_number
from sim.inputs.words import heading_key
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Rows
from sim.kit.errors import InputError
from sim.results.storage import write_xlsx
from sim.scenario.cells import cells_in

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".ods")

Cells = tuple[str, ...]
Line = tuple[int, Cells]
"""A row's key, which stays as other rows come and go, and its cells."""


@dataclass(frozen=True)
class Draft:
    """`was` holds the lines before any edit. `above` is a text file's rows down to its header, titles too.

    `columns`, `types` and `header_row` are what the scenario says of the file.
    """

    name: str
    header: Cells
    lines: tuple[Line, ...]
    was: tuple[Line, ...]
    above: tuple[Cells, ...]
    separator: Literal[",", ";", "\t", "|"] = ","
    columns: tuple[tuple[str, str], ...] = ()
    types: tuple[tuple[str, str], ...] = ()
    header_row: int = 0
    is_workbook: bool = False
    is_upload: bool = False
    remark: str = ""  # on how its file was read

    @property
    def is_edited(self) -> bool:
        return self.is_upload or self.lines != self.was

    @property
    def first_number(self) -> int:
        """The row number of the first line, in messages and in the download."""
        return len(self.above) + 1

    def with_cells(self, typed: Mapping[tuple[int, int], str]) -> Self:
        """`typed` is by a line's key and a column's place."""
        lines = (
            (key, tuple(typed.get((key, place), cell) for place, cell in enumerate(cells))) for key, cells in self.lines
        )
        return replace(self, lines=tuple(lines))

    def with_line(self) -> Self:
        key = max((key for key, _ in (*self.was, *self.lines)), default=-1) + 1
        return replace(self, lines=(*self.lines, (key, ("",) * len(self.header))))

    def without_line(self, key: int) -> Self:
        return replace(self, lines=tuple(line for line in self.lines if line[0] != key))

    def keys_by_name(self, table: Table[Any], dials: Mapping[str, Any]) -> dict[str, int]:
        """The line of each row that is played with these dials, by the name that analyses give it."""
        rows = applying(table, self.rows(table), dials)
        keys = (self.lines[number - self.first_number][0] for number in rows.numbers)
        return dict(zip(table.row_names(rows), keys, strict=True))

    def with_numbers(self, table: Table[Any], dials: Mapping[str, Any], numbers: Mapping[tuple[str, str], Any]) -> Self:
        """`numbers` is by a row's name and the table's column. A price such as "$3" keeps its sign."""
        keys, places, lines = self.keys_by_name(table, dials), self.rows(table)._headings, dict(self.lines)
        typed = {}
        for (row, column), number in numbers.items():
            key, place, text = keys[row], places[column][0], _text(number)
            marked = re.fullmatch(r"([$€£¥] ?)?\d+(?:[.,]\d+)?( ?[$€£¥])?", lines[key][place].strip())
            text = text.replace(".", ",") if self.separator == ";" else text
            typed[key, place] = f"{marked[1] or ''}{text}{marked[2] or ''}" if marked else text
        return self.with_cells(typed)

    def text(self) -> bytes:
        out = io.StringIO(newline="")
        rows = (*self.above, *(map(_defused, cells) for _, cells in self.lines))
        csv.writer(out, delimiter=self.separator).writerows(rows)
        return out.getvalue().encode("utf-8-sig", "replace")

    def rows(self, table: Table[Any]) -> Rows[Any]:
        """Raises InputError with the row and column of each fault."""
        return _rows(self, table)

    def download(self, table: Table[Any]) -> tuple[str, bytes]:
        """A file's name and content. A workbook has only this sheet, so it is not named like the one it came from."""
        if not self.is_workbook:
            return self.name, self.text()
        frame = pd.DataFrame(
            [list(map(as_number, cells)) for _, cells in self.lines], columns=self.header, dtype=object
        )
        with tempfile.TemporaryDirectory(prefix="boardsim-") as folder:
            write_xlsx({table.name[:31]: frame}, file := Path(folder, "sheet.xlsx"))
            name = found[1] if (found := LOCATION.fullmatch(self.name)) else self.name
            return f"{Path(name).stem}-edited.xlsx", file.read_bytes()


def _defused(cell: str) -> str:
    """A spreadsheet would run such text as a formula."""
    return f"'{cell}" if cell.startswith(FORMULA_STARTS) and not values.is_number(cell) else cell


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, datetime.date):
        return str(cell).removesuffix(" 00:00:00")
    return "" if values.is_blank(cell) else str(cell).removesuffix(".0")


def _lines(rows: Iterable[Iterable[Any]]) -> tuple[Line, ...]:
    return tuple(enumerate(tuple(map(_text, cells)) for cells in rows))


def _read(source: Any, table: Table[Any], file: Path, label: str) -> Rows[Any]:
    """Read a temporary file, which messages call by its label."""
    try:
        rows = read_table(source, table, announce=False)
    except InputError as error:
        raise InputError(str(error).replace(str(file), label)) from None
    rows.origin, rows.reading = label, rows.reading.replace(str(file), label).replace(file.name, label)
    return rows


@functools.lru_cache(maxsize=32)
def _rows(draft: Draft, table: Table[Any]) -> Rows[Any]:
    with tempfile.TemporaryDirectory(prefix="boardsim-") as folder:
        (file := Path(folder, "draft.csv")).write_bytes(draft.text())
        said = {"columns": dict(draft.columns), "types": dict(draft.types), "header": draft.header_row}
        rows = _read({"file": str(file), **said}, table, file, draft.name)
    rows.file, rows.source = "", None
    return rows


def _from_file(rows: Rows[Any], table: Table[Any]) -> Draft:
    given = Given.of(rows.source, table.name)
    sheet = read_sheet(given.file, Columns(table, given).recognise, name=table.name, header=given.header)
    header, lines = tuple(sheet.header), _lines(cells for _, cells in sheet.rows)
    above, separator = [header], sheet.separator or ","
    is_whole_text = bool(sheet.separator and sheet.rows and sheet.location == sheet.file)
    if is_whole_text:
        text = decode(read_bytes(Path(sheet.file), limits.TABLE_BYTES), Path(sheet.file))
        read = csv.reader(io.StringIO(re.sub(r'(?i)^"?sep=[^\n]*\n', "", text)), delimiter=separator)
        above = [tuple(map(_defused, cells)) for cells in itertools.islice(read, sheet.rows[0][0] - 1)]
    return Draft(
        sheet.name if is_whole_text or not sheet.separator else Path(sheet.file).name,
        header,
        lines,
        lines,
        tuple(above),
        separator,  # type: ignore[arg-type]
        tuple((str(theirs), ours or "") for theirs, ours in given.columns.items()),
        tuple(given.stated(table.row._fields).items()),
        given.header if is_whole_text else 0,
        is_workbook=not sheet.separator,
        remark=rows.reading,
    )


def _as_played(frame: pd.DataFrame, rows: Rows[Any], table: Table[Any]) -> Draft:
    """From the table's own columns alone."""
    header, lines = tuple(table.row._fields), _lines(frame.itertuples(index=False))
    types, columns = tuple(rows._types.items()), tuple((name, name) for name in header)
    return Draft(f"{table.name}.csv", header, lines, lines, (header,), ",", columns, types, 1, remark=rows.reading)


def draft_of(plan: Plan, table: Table[Any]) -> Draft:
    """The user's own sheet, if that reads back as the rows that the plan plays; and otherwise those rows."""
    rows = plan.values[table.name]
    with contextlib.suppress(InputError, KeyError, csv.Error):
        if rows.file:
            cells = {each: value for each, value in cells_in(plan.game, plan.given).items() if each.table is table}
            numbers = {(cell.row, cell.column): value for cell, value in cells.items()}
            draft = _from_file(rows, table).with_numbers(table, plan.values, numbers)
            if applying(table, draft.rows(table), plan.values) == rows:
                return replace(draft, was=draft.lines)
    return _as_played(sheet_of(plan, table), rows, table)


def uploaded(table: Table[Any], former: Draft, name: str, content: bytes) -> Draft:
    """A visitor's file. Its name is only a label: the bytes are read under one of ours."""
    suffix = next((each for each in SUFFIXES if name.lower().endswith(each)), ".csv")
    label = re.split(r"[/\\]", name)[-1][:80] or "upload.csv"
    with tempfile.TemporaryDirectory(prefix="boardsim-") as folder:
        (file := Path(folder, f"upload{suffix}")).write_bytes(content)
        try:
            rows = _read(str(file), table, file, label)
        except InputError:
            # What the scenario says of its own sheet may be what this one needs too.
            columns = {theirs: ours for theirs, ours in former.columns if heading_key(theirs) != heading_key(ours)}
            if not (columns or former.types):
                raise
            rows = _read({"file": str(file), "columns": columns, "types": dict(former.types)}, table, file, label)
        draft = replace(_from_file(rows, table), name=label, is_upload=True)
    if draft.rows(table) != rows:
        raise InputError(f"{label} cannot be shown as a grid with the same values. Save it as CSV, and upload that.")
    return draft
