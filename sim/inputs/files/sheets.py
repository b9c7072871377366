"""Any table that a user has, as a header and numbered rows of raw cells."""

import bisect
import csv
import io
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sim.inputs import limits, values
from sim.inputs.files import decode, guessed_letters, read_bytes
from sim.inputs.files.grids import Grid
from sim.inputs.reading import rows_named, tidy
from sim.kit.errors import InputError

SEPARATORS = ",;\t|"
FORMULA_STARTS = ("=", "+", "-", "@")

Recognise = Callable[[Sequence[str]], int]
"""How many of the wanted columns a row of cells names."""


@dataclass(frozen=True)
class Sheet:
    origin: str
    header: list[str]
    rows: list[tuple[int, Sequence[Any]]]
    decimal_commas: bool = False
    file: str = ""  # its full path
    name: str = ""  # its origin, without the folder
    is_workbook: bool = False
    doubts: tuple[str, ...] = ()  # sentences, which quote no cell
    guessed: str = ""  # a word whose letters depend on the code page that was assumed

    def column(self, place: int) -> list[Any]:
        return [cells[place] if place < len(cells) else None for _, cells in self.rows]

    def with_column(self, place: int, column: Iterable[Any]) -> "Sheet":
        rows: list[tuple[int, Sequence[Any]]] = [
            (number, [*cells[:place], *[None] * (place - len(cells)), cell, *cells[place + 1 :]])
            for (number, cells), cell in zip(self.rows, column, strict=True)
        ]
        return replace(self, rows=rows)

    def without(self, numbers: Iterable[int]) -> "Sheet":
        dropped = set(numbers)
        return replace(self, rows=[row for row in self.rows if row[0] not in dropped])

    def spare(self, used: Iterable[int]) -> list[int]:
        """The places of the other columns that hold anything."""
        others = sorted(set(range(len(self.header))) - set(used))
        return [place for place in others if not all(map(values.is_blank, self.column(place)))]

    def title(self, place: int) -> str:
        return tidy(self.header[place]) or f"column {place + 1}"


def read_sheet(source: Any, recognise: Recognise, *, name: str, folder: Path = Path()) -> Sheet:
    """`source` is a path, `book.xlsx#Sheet`, a DataFrame or a list of dicts; `name` stands in for a file's."""
    if isinstance(source, str | os.PathLike):
        return _from_file(os.fspath(source).strip(), recognise, folder)
    if hasattr(source, "columns") and hasattr(source, "itertuples"):
        frame = source.reset_index() if any(source.index.names) else source
        frame = frame.astype(object).where(frame.notna(), None)
        return _from_cells(name, list(frame.columns), frame.itertuples(index=False))
    if isinstance(source, list | tuple):
        records = [row._asdict() if hasattr(row, "_asdict") else row for row in source]
        if all(isinstance(record, Mapping) for record in records):
            header = list(dict.fromkeys(key for record in records for key in record))
            return _from_cells(name, header, ([record.get(key) for key in header] for record in records))
    raise InputError(f"{name}: give a CSV, TSV, xlsx or ods file, a DataFrame, or a list of dicts.")


def _from_cells(origin: str, header: Sequence[Any], rows: Iterable[Sequence[Any]]) -> Sheet:
    return Sheet(origin, [str(cell) for cell in header], _filled(rows, origin), name=origin)


def sheet_in(location: str) -> tuple[str, str]:
    """The file and the sheet, if any, that `book.xlsx#Sheet` names."""
    book = re.fullmatch(r"(.*?\.(?:xls[xm]|ods))#(.*)", location, re.I | re.S)
    return (book[1], book[2]) if book else (location, "")


def _from_file(location: str, recognise: Recognise, folder: Path) -> Sheet:
    file, page = sheet_in(location)
    path, suffix = folder / os.path.expanduser(file), f"#{page}" if page else ""
    content = read_bytes(path, limits.TABLE_BYTES)
    if content.startswith(b"\xd0\xcf\x11\xe0") or path.suffix.lower() == ".numbers":
        raise InputError(f"{path}: this kind of workbook cannot be read. Save it as xlsx or CSV, with no password.")
    if content.startswith(b"PK\x03\x04"):
        from sim.inputs.files.workbooks import opened

        with opened(content, page, path) as grid:
            rows = _filled(grid.rows, f"{path}{suffix}")
        sheet = _as_shown(_under_header(f"{path}{suffix}", rows, recognise, decimal_commas=False), grid, recognise)
    else:
        text = decode(content, path)
        sheet = from_text(text, str(path), recognise)
        sheet = replace(sheet, guessed=tidy(max(guessed_letters(content, text)[:50], key=len, default="")))
    return replace(sheet, file=os.path.abspath(path), name=tidy(path.name + suffix, 100))


def _as_shown(sheet: Sheet, grid: Grid, recognise: Recognise) -> Sheet:
    """A merged cell counts in each row that it covers, and a hidden row is left out."""
    used = [place for place, heading in enumerate(sheet.header) if recognise([heading])]
    width = len(sheet.header)
    rows = {number: [*cells, *[None] * (width - len(cells))] for number, cells in sheet.rows}
    # A row with nothing of its own is only the second line of a tall one.
    own = [number for number, cells in rows.items() if not all(values.is_blank(cells[place]) for place in used)]
    covered = 0
    for top, left, bottom, right in grid.merges:
        if top not in rows or not 0 <= left < width:
            continue
        value = rows[top][left]
        # Words are merged across columns to give them room, and a number or a tick to stand in each.
        spreads = not isinstance(value, str) or value.strip().casefold() in values.YES
        places = range(left, min(right + 1, width) if spreads else left + 1)
        for number in own[bisect.bisect_left(own, top) : bisect.bisect_right(own, bottom)]:
            rows[number][places.start : places.stop] = [value] * len(places)
            covered += len(places)
        if covered > limits.CELLS:
            raise InputError(f"{sheet.origin}: its merged cells overlap. Unmerge them.")
    doubts = list(sheet.doubts)
    if hidden := [number for number in rows if number in grid.hidden_rows]:
        if len(hidden) == len(rows):
            raise InputError(f"{sheet.origin}: every row is hidden or filtered out. Show those that count.")
        doubts.append(f"Left out as hidden or filtered: {rows_named(hidden)}. Show a row to have it count.")
    if unseen := [sheet.title(place) for place in used if place in grid.hidden_columns]:
        doubts.append(f"Hidden columns were read: {', '.join(unseen)}.")
    return replace(sheet, rows=list(rows.items()), doubts=tuple(doubts), is_workbook=True).without(hidden)


def from_text(text: str, origin: str, recognise: Recognise) -> Sheet:
    declared = re.match(r'"?sep=(.)"?[^\n]*\n', text, re.I)
    if declared and declared[1] not in '"\n':
        # Spreadsheets hide this line, so it is not counted as a row.
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = max(SEPARATORS, key=lambda candidate: _fit(text, candidate, recognise))
    rows = _filled(_split(text, separator, origin), origin)
    commas = separator == ";" or any(re.fullmatch(r"\d+,\d\d?%?", cell.strip()) for _, row in rows for cell in row)
    return _under_header(origin, rows, recognise, decimal_commas=commas)


def _fit(text: str, separator: str, recognise: Recognise) -> tuple[int, int]:
    """The most wanted columns that this separator finds in an early line, and how many cells that line has."""
    lines = [line for line in text[:200_000].split("\n") if line.strip()][: limits.HEADER_ROWS]
    try:
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
    except csv.Error:
        return 0, 0
    return max(((recognise(row[: limits.COLUMNS]), len(row)) for row in rows), default=(0, 0))


def _split(text: str, separator: str, origin: str) -> Iterator[list[str]]:
    # Strict reading refuses an unclosed quote, which would otherwise swallow the rows after it.
    text = re.sub(rf'(?<=") ++(?={re.escape(separator)}|$)', "", text, flags=re.M)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for row in reader:
            number += 1
            # An apostrophe before a formula sign is how CSV files keep text as text.
            yield [cell[1:] if cell[:1] == "'" and cell[1:2] in FORMULA_STARTS else cell for cell in row]
    except csv.Error as error:
        raise InputError(
            f"{origin}, row {number + 1}: a quotation mark is unmatched or a cell is too long ({error}). "
            "Put the whole cell in quotes, and double each quote inside it."
        ) from None


def _filled(rows: Iterable[Sequence[Any]], origin: str) -> list[tuple[int, Sequence[Any]]]:
    kept: list[tuple[int, Sequence[Any]]] = []
    cells = 0
    for number, row in enumerate(rows, 1):
        cells += len(row)
        if len(kept) > limits.ROWS or cells > limits.CELLS or number > 10 * limits.ROWS:
            raise InputError(
                f"{origin}: over the limit of {limits.ROWS:,} rows or {limits.CELLS:,} cells. Split it up."
            )
        if not all(map(values.is_blank, row[limits.COLUMNS :])):
            raise InputError(f"{origin}, row {number}: over the limit of {limits.COLUMNS} columns.")
        if not all(map(values.is_blank, row)):
            kept.append((number, row[: limits.COLUMNS]))
    return kept


def _under_header(
    origin: str, rows: list[tuple[int, Sequence[Any]]], recognise: Recognise, *, decimal_commas: bool
) -> Sheet:
    if not rows:
        raise InputError(f"{origin}: the table is empty. It needs a header row and rows below it.")
    early = [["" if cell is None else str(cell) for cell in row] for _, row in rows[: limits.HEADER_ROWS]]
    place = max(range(len(early)), key=lambda index: recognise(early[index]))
    header = early[place]
    # Pasting one export under another repeats the header.
    body = [
        (number, row)
        for number, row in itertools.islice(rows, place + 1, None)
        if len(header) == 1 or list(row) != header
    ]
    # Sorting a whole sheet can move its header down among the rows.
    filled = [[cell for cell in row if cell.strip()] for row in early[: place + 1]]
    above = [
        number
        for (number, _), cells in zip(rows, filled[:-1], strict=False)
        if len(cells) >= max(2, len(filled[-1]) / 2) and any(cell.strip().isdigit() for cell in cells)
    ]
    doubts = (f"Left out, being above the header: {rows_named(above)}.",) if above else ()
    return Sheet(origin, header, body, decimal_commas, name=origin, doubts=doubts)


def code_page_doubt(example: str = "") -> str:
    check = f'If "{example}" is misspelt' if example else "If its letters come out wrong"
    return f"It is not UTF-8, so the Western European encoding was assumed. {check}, save it as UTF-8."
