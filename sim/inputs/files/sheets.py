"""Any table that a user has, as a header and numbered rows of raw cells."""

import bisect
import collections
import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sim.inputs import limits, values
from sim.inputs.files import decoded, read_bytes
from sim.inputs.files.grids import Grid
from sim.inputs.reading import rows_named, tidy
from sim.kit.errors import InputError

SEPARATORS = ",;\t|"
FORMULA_STARTS = ("=", "+", "-", "@")
LOCATION = re.compile(
    r"(.*?\.(?:xls[xm]|ods|[ct]sv(?=#[$\w]+:)))#(.*?)!?((?:\$?[A-Z]{1,3}\$?\d*):(?:\$?[A-Z]{1,3}\$?\d*))?", re.I | re.S
)

Numbered = list[tuple[int, Sequence[Any]]]
Recognise = Callable[[Sequence[str]], int]
"""How many of the wanted columns a row of cells names."""


@dataclass(frozen=True)
class Sheet:
    """Each row is as wide as the header."""

    origin: str
    header: list[str]
    rows: Numbered
    decimal_commas: bool = False
    separator: str = ""  # of a text file
    file: str = ""  # its full path
    name: str = ""  # its origin, without the folder
    doubts: tuple[str, ...] = ()  # sentences, which quote no cell
    overlong: tuple[int, ...] = ()  # the rows of a text file that a stray separator may have shifted

    def column(self, place: int) -> list[Any]:
        return [cells[place] for _, cells in self.rows]

    def with_column(self, place: int, column: Iterable[Any]) -> "Sheet":
        rows = zip(self.rows, column, strict=True)
        return replace(self, rows=[(number, [*row[:place], cell, *row[place + 1 :]]) for (number, row), cell in rows])

    def without(self, numbers: Iterable[int]) -> "Sheet":
        dropped = set(numbers)
        return replace(self, rows=[row for row in self.rows if row[0] not in dropped])

    def doubting(self, sentence: str) -> "Sheet":
        return replace(self, doubts=(*self.doubts, sentence)) if sentence else self

    def spare(self, used: Iterable[int]) -> list[int]:
        """The places of the other columns that hold anything."""
        others = sorted(set(range(len(self.header))) - set(used))
        return [place for place in others if not all(map(values.is_blank, self.column(place)))]

    def where(self, number: int, place: int) -> str:
        return f'{self.origin}, row {number}, column "{self.header[place].strip()}"'

    def title(self, place: int) -> str:
        return tidy(self.header[place]) or f"column {place + 1}"


def read_sheet(source: Any, recognise: Recognise, *, name: str, folder: Path = Path(), header: int = 0) -> Sheet:
    """`source` is a path, `book.xlsx#Sheet!A1:F40`, a DataFrame or a list of dicts; `name` stands in for a file's.

    `header` is the number of a file's header row, if the user gave it.
    """
    if isinstance(source, str | os.PathLike):
        return _from_file(os.fspath(source).strip(), recognise, folder, header)
    if hasattr(source, "columns") and hasattr(source, "itertuples"):
        frame = source.reset_index() if any(source.index.names) else source
        frame = frame.astype(object).where(frame.notna(), None)
        return Sheet(name, list(map(str, frame.columns)), _filled(frame.itertuples(index=False), name), name=name)
    if isinstance(source, list | tuple):
        records = [row._asdict() if hasattr(row, "_asdict") else row for row in source]
        if all(isinstance(record, Mapping) for record in records):
            keys = list(dict.fromkeys(key for record in records for key in record))
            rows = _filled((list(map(record.get, keys)) for record in records), name)
            return Sheet(name, list(map(str, keys)), rows, name=name)
    raise InputError(f"{name}: give a CSV, TSV, xlsx or ods file, a DataFrame, or a list of dicts.")


def sheet_in(location: str) -> tuple[str, str]:
    """The file that `book.xlsx#Sheet!A1:F40` names, and the rest from the # on."""
    file = found[1] if (found := LOCATION.fullmatch(location)) else location
    return file, location[len(file) :]


def _from_file(location: str, recognise: Recognise, folder: Path, header: int) -> Sheet:
    file, suffix = sheet_in(location)
    _, page, cells = found.groups("") if (found := LOCATION.fullmatch(location)) else ("", "", "")
    path = folder / os.path.expanduser(file)
    content, origin = read_bytes(path, limits.TABLE_BYTES), f"{path}{suffix}"
    if content.startswith(b"\xd0\xcf\x11\xe0") or path.suffix.lower() == ".numbers":
        raise InputError(f"{path}: this kind of workbook cannot be read. Save it as xlsx or CSV, with no password.")
    if content.startswith(b"PK\x03\x04"):
        from sim.inputs.files.workbooks import opened

        with opened(content, re.sub("^'(.*)'$", r"\1", page), path) as grid:
            rows = _filled(_within(cells, grid.rows), origin)
        sheet = _as_shown(_under_header(origin, rows, recognise, header), grid, recognise)
    else:
        text, encoding = decoded(content, path)
        # Spreadsheets hide a line such as "sep=;", so it is not counted as a row.
        declared = re.match(r'"?sep=([^"\n])"?[^\n]*\n', text, re.I)
        text = text[declared.end() :] if declared else text
        separator = declared[1] if declared else max(SEPARATORS, key=lambda each: _fit(text, each, recognise))
        rows = _filled(_within(cells, _split(text, separator, origin)), origin)
        commas = separator == ";" or any(re.fullmatch(r"\d+,\d\d?%?", cell.strip()) for _, row in rows for cell in row)
        sheet = replace(_under_header(origin, rows, recognise, header), decimal_commas=commas, separator=separator)
        if encoding == "cp1252":
            assumed = "It is not UTF-8, so Western European letters were assumed. If any are wrong, save it as UTF-8."
            sheet = sheet.doubting(assumed)
    return replace(sheet, file=os.path.abspath(path), name=tidy(path.name + suffix, 100))


def _within(cells: str, rows: Iterable[Sequence[Any]]) -> Iterable[Sequence[Any]]:
    """Cells outside a range such as A1:F40 are blanked, so that the others keep their places."""
    if not cells:
        return rows
    from openpyxl.utils import range_boundaries

    try:
        left, top, right, bottom = range_boundaries(cells)
    except ValueError:
        raise InputError(f"{cells} is not a range of cells. Write it as A1:F40, or as A:F for whole columns.") from None
    return (
        [*[""] * (left - 1), *row[left - 1 : right]] if (top or 1) <= number <= (bottom or number) else []
        for number, row in enumerate(rows, 1)
    )


def _as_shown(sheet: Sheet, grid: Grid, recognise: Recognise) -> Sheet:
    """A merged cell counts in each row that it covers, and a hidden row is left out."""
    named = [place for place, heading in enumerate(sheet.header) if heading.strip()]
    used = [place for place in named if recognise([sheet.header[place]])] or named
    width, rows = len(sheet.header), {number: list(cells) for number, cells in sheet.rows}
    # A row with nothing of its own is only the second line of a tall one.
    own = [number for number, cells in rows.items() if not all(values.is_blank(cells[place]) for place in used)]
    for top, left, bottom, right in grid.merges:
        if top not in rows or not 0 <= left < width:
            continue
        value = rows[top][left]
        # Words are merged across columns to give them room, and a number or a tick to stand in each.
        spreads = not isinstance(value, str) or value.strip().casefold() in values.YES
        places = range(left, min(right + 1, width) if spreads else left + 1)
        for number in own[bisect.bisect_left(own, top) : bisect.bisect_right(own, bottom)]:
            rows[number][places.start : places.stop] = [value] * len(places)
    if hidden := [number for number in rows if number in grid.hidden_rows]:
        if len(hidden) == len(rows):
            raise InputError(f"{sheet.origin}: every row is hidden or filtered out. Show those that count.")
        sheet = sheet.doubting(f"Left out as hidden or filtered: {rows_named(hidden)}. Show a row to have it count.")
    return replace(sheet, rows=list(rows.items()), overlong=()).without(hidden)


def _fit(text: str, separator: str, recognise: Recognise) -> tuple[int, int, int]:
    """The most wanted columns that a separator finds in an early line, and how many lines it gives one same width.

    `csv.Sniffer` will not do: it fails on a title above the header, and on rows of unequal length.
    """
    lines = [line for line in text[:200_000].split("\n") if line.strip()][: limits.HEADER_ROWS]
    try:
        rows = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
    except csv.Error:
        return 0, 0, 0
    widths = collections.Counter(len(row) for row in rows if len(row) > 1)
    commonest = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return max((recognise(row[: limits.COLUMNS]) for row in rows), default=0), *commonest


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


def _filled(rows: Iterable[Sequence[Any]], origin: str) -> Numbered:
    kept: Numbered = []
    cells = 0
    for number, row in enumerate(rows, 1):
        cells += len(row)
        if len(kept) > limits.ROWS or cells > limits.CELLS or number > 10 * limits.ROWS:
            raise InputError(f"{origin}: over the limit of {limits.ROWS:,} rows or {limits.CELLS:,} cells.")
        if not all(map(values.is_blank, row[limits.COLUMNS :])):
            raise InputError(f"{origin}, row {number}: over the limit of {limits.COLUMNS} columns.")
        if not all(map(values.is_blank, row)):
            kept.append((number, row[: limits.COLUMNS]))
    return kept


def _under_header(origin: str, rows: Numbered, recognise: Recognise, stated: int) -> Sheet:
    if not rows:
        raise InputError(f"{origin}: the table is empty. It needs a header row and rows below it.")
    if stated and (rows := [row for row in rows if row[0] >= stated] or rows)[0][0] != stated:
        raise InputError(f"{origin}: row {stated} is empty, so it cannot be the header. Give its number, from 1.")
    early = [["" if cell is None else str(cell) for cell in row] for _, row in rows[: limits.HEADER_ROWS]]
    place = 0 if stated else _header_among(early, recognise)
    header = early[place]
    # Pasting one export under another repeats the header.
    body = [(number, row) for number, row in rows[place + 1 :] if len(header) == 1 or list(row) != list(rows[place][1])]
    # Sorting a whole sheet can move its header down among the rows.
    filled = [[cell.strip() for cell in row if cell.strip()] for row in early[: place + 1]]
    above = [
        number
        for (number, _), cells in zip(rows, filled[:-1], strict=False)
        if len(cells) >= max(2, len(filled[-1]) / 2) and any(map(str.isdigit, cells))
    ]
    doubts = (f"Left out, being above the header: {rows_named(above)}.",) if above else ()
    overlong = tuple(number for number, row in body if _is_shifted(row[len(header) - 1 :]))
    width = max(len(row) for _, row in rows[place:])
    body = [(number, [*row, *[None] * (width - len(row))]) for number, row in body]
    return Sheet(origin, header + [""] * (width - len(header)), body, doubts=doubts, overlong=overlong)


def _is_shifted(end: Sequence[Any]) -> bool:
    """Whether a row goes on past its last column, unless with words after a number, which are a note."""
    beyond = [values.is_number(cell) for cell in end[1:] if not values.is_blank(cell)]
    return bool(beyond) and (any(beyond) or not values.is_number(end[0]))


def _header_among(rows: Sequence[Sequence[str]], recognise: Recognise) -> int:
    """The first row that names the most wanted columns, then has words over the most columns of numbers, then heads
    the most columns. A column counts only if half of the rows fill it, so a note beside a card counts for nothing.
    """
    filled = [{place: cell.strip() for place, cell in enumerate(row) if cell.strip()} for row in rows]
    counts = collections.Counter(place for row in filled if len(row) > 1 for place in row)
    columns = {place for place, count in counts.items() if 2 * count >= max(counts.values())}
    worded = [{place for place, cell in row.items() if any(map(str.isalpha, cell))} for row in filled]
    numeric = {p for p in columns if 2 * sum(p in words for words in worded if len(words) > 1) <= counts[p]}
    corner = {min(columns, default=0)}  # it may be blank, over the rows' names

    def likeness(index: int) -> tuple[int, int, int]:
        wide = len(filled[index]) > 1
        return recognise(rows[index]), len(worded[index] & numeric) * wide, len({*filled[index], *corner} & columns)

    return max(range(len(rows)), key=likeness)
