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
from sim.inputs.files import UNCALCULATED, Grid, Numbered, decode, filled, read_bytes
from sim.inputs.reading import rows_named, tidy
from sim.kit.errors import InputError

SEPARATORS = ",;\t|"
FORMULA_STARTS = ("=", "+", "-", "@")
LOCATION = re.compile(  # the file, tab and range of book.xlsx#Cards!A1:F40
    r"(.*?\.(?:xls[xm]|ods|[ct]sv(?=#[$\w]+:)))#(.*?)!?(\$?[A-Z]{1,3}\$?\d{0,9}:\$?[A-Z]{1,3}\$?\d{0,9})?", re.I | re.S
)
DECLARED = re.compile(r'"?sep=([^"\n])"?[^\n]*\n', re.I)  # spreadsheets hide this line, so it is not counted as a row
SHIFTED = "there are more cells than headings. Quote any cell that holds the separator, and give notes a heading"

Recognise = Callable[[Sequence[str]], int]
"""How many of the wanted columns a row of cells names."""


@dataclass(frozen=True)
class Sheet:
    """Each row is as wide as the header."""

    origin: str
    header: list[str]
    rows: Numbered
    name: str = ""  # the origin, without its folder
    decimal_commas: bool = False
    separator: str = ""  # of a text file
    tab: str = ""  # of a workbook
    file: str = ""  # its full path
    location: str = ""  # that path, with any tab and range that were named
    doubts: tuple[str, ...] = ()  # sentences; those that a log may draw quote no cell
    overlong: tuple[int, ...] = ()  # the rows of a text file that a stray separator may have shifted

    def column(self, place: int) -> list[Any]:
        return [cells[place] for _, cells in self.rows]

    def with_column(self, place: int, column: Iterable[Any]) -> "Sheet":
        rows = zip(self.rows, column, strict=True)
        return replace(self, rows=[(number, [*row[:place], cell, *row[place + 1 :]]) for (number, row), cell in rows])

    def without(self, numbers: Iterable[int]) -> "Sheet":
        dropped = set(numbers)
        return replace(self, rows=[row for row in self.rows if row[0] not in dropped])

    def doubting(self, sentence: str, rows: Sequence[int] | None = None) -> "Sheet":
        """With one more doubt, if there is a sentence. One on some `rows` has {} for them, and needs at least one."""
        sentence = sentence if rows is None else sentence.format(rows_named(rows)) if rows else ""
        return replace(self, doubts=(*self.doubts, sentence)) if sentence else self

    def blank_rows(self, places: Iterable[int]) -> list[int]:
        """The numbers of the rows that have nothing in these columns."""
        return [number for number, cells in self.rows if all(values.is_blank(cells[place]) for place in places)]

    def spare(self, used: Iterable[int]) -> list[int]:
        """The places of the other columns that hold anything."""
        others = sorted(set(range(len(self.header))) - set(used))
        return [place for place in others if not all(map(values.is_blank, self.column(place)))]

    def where(self, number: int, place: int) -> str:
        return f'{self.origin}, row {number}, column "{self.header[place].strip()}"'

    def title(self, place: int) -> str:
        return tidy(self.header[place]) or f"column {place + 1}"

    def errors(self, place: int) -> Iterator[str]:
        """A message for each cell of a column that holds a spreadsheet's error, or a formula with no saved value."""
        for number, cell in ((n, row[place].strip()) for n, row in self.rows if values.is_error(row[place])):
            unsaved = "a formula with no saved value. Open and save the workbook."
            fault = unsaved if cell == UNCALCULATED else f"the error {cell}. Mend its formula, or type the value."
            yield f"{self.where(number, place)}: cell {column_letters(place)}{number} holds {fault}"


def column_letters(place: int) -> str:
    return (column_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def read_sheet(source: Any, recognise: Recognise, *, name: str, folder: Path = Path(), header: int = 0) -> Sheet:
    """`source` is a path, `book.xlsx#Sheet!A1:F40`, a DataFrame or a list of dicts; `name` stands in for a file's.

    `header` is the number of a file's header row, if the user gave it.
    """
    if isinstance(source, str | os.PathLike):
        return _from_file(os.fspath(source).strip(), recognise, folder, header)
    if hasattr(source, "columns") and hasattr(source, "itertuples"):
        frame = source.reset_index() if any(source.index.names) else source
        frame = frame.astype(object).where(frame.notna(), None)
        return Sheet(name, list(map(str, frame.columns)), filled(frame.itertuples(index=False), name), name)
    if isinstance(source, list | tuple):
        records = [row._asdict() if hasattr(row, "_asdict") else row for row in source]
        if all(isinstance(record, Mapping) for record in records):
            keys = list(dict.fromkeys(key for record in records for key in record))
            return Sheet(name, list(map(str, keys)), filled(([*map(row.get, keys)] for row in records), name), name)
    raise InputError(f"{name}: give a CSV, TSV, xlsx or ods file, a DataFrame, or a list of dicts.")


def _from_file(location: str, recognise: Recognise, folder: Path, header: int) -> Sheet:
    file, tab, cells = found.groups("") if (found := LOCATION.fullmatch(location)) else (location, "", "")
    path, suffix = folder / os.path.expanduser(file), location.removeprefix(file)
    content, origin = read_bytes(path, limits.TABLE_BYTES), f"{path}{suffix}"
    if content.startswith(b"\xd0\xcf\x11\xe0") or path.suffix.lower() == ".numbers":
        raise InputError(f"{path}: this kind of workbook cannot be read. Save it as xlsx or CSV, with no password.")
    if content.startswith(b"PK\x03\x04"):
        from sim.inputs.files.workbooks import read_tab

        grid, rows = read_tab(content, re.sub("^'(.*)'$", r"\1", tab), path)
        sheet = _as_shown(_under_header(origin, _within(cells, rows), recognise, header), grid, recognise)
    else:
        text = decode(content, path)
        declared = DECLARED.match(text)
        text, separator = (text[declared.end() :], declared[1]) if declared else (text, _separator(text, recognise))
        rows = _within(cells, filled(_split(text, separator, origin), origin))
        commas = separator == ";" or any(re.fullmatch(r"\d+,\d\d?%?", cell.strip()) for _, row in rows for cell in row)
        sheet = replace(_under_header(origin, rows, recognise, header), decimal_commas=commas, separator=separator)
        if b"\0" not in content and "\ufffd" in content.decode(errors="replace"):
            assumed = "It is not UTF-8, so Western European letters were assumed. If any are wrong, save it as UTF-8."
            sheet = sheet.doubting(assumed)
    full = os.path.abspath(path)
    return replace(sheet, name=tidy(path.name + suffix, 100), file=full, location=full + suffix)


def _separator(text: str, recognise: Recognise) -> str:
    """The header's, of those that most lines have. The sniffer gets one line, since it fails on ragged rows."""
    unquoted = re.sub('"[^"]*"|\'', lambda part: re.sub(f"[{SEPARATORS}\n\"']", " ", part[0]), text[:200_000])
    lines = [line for line in unquoted.split("\n") if line.strip(f" {SEPARATORS}")][: limits.HEADER_ROWS] or [""]
    counts = {sign: sum(sign in line for line in lines) for sign in SEPARATORS}
    common = "".join(sign for sign in SEPARATORS if 2 * counts[sign] > max(counts.values())) or ","
    place = _likeliest_header([re.split(f"[{common}]", line)[: limits.COLUMNS] for line in lines], recognise)
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t"]  # and otherwise the commonest
    return sniffer.sniff(lines[place], common).delimiter if set(lines[place]) & set(common) else ","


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


def _within(cells: str, rows: Numbered) -> Numbered:
    """Cells outside a range such as A1:F40 are blanked, so that the others keep their places."""
    if not cells:
        return rows
    from openpyxl.utils import column_index_from_string

    left, right = map(column_index_from_string, re.findall("[A-Za-z]+", cells))
    top, bottom = (int(re.sub(r"\D", "", end) or 0) for end in cells.split(":"))
    inside = [(number, row[left - 1 : right]) for number, row in rows if top <= number <= (bottom or number)]
    return [(number, [*[""] * (left - 1), *row]) for number, row in inside if not all(map(values.is_blank, row))]


def _under_header(origin: str, rows: Numbered, recognise: Recognise, stated: int) -> Sheet:
    if not rows:
        raise InputError(f"{origin}: the table is empty. It needs a header row and rows below it.")
    if stated and (rows := [row for row in rows if row[0] >= stated] or rows)[0][0] != stated:
        raise InputError(f"{origin}: row {stated} is empty, so it cannot be the header. Give its number, from 1.")
    early = [["" if cell is None else str(cell) for cell in row] for _, row in rows[: limits.HEADER_ROWS]]
    place = 0 if stated else _likeliest_header(early, recognise)
    header, width = early[place], max(len(row) for _, row in rows[place:])
    # Pasting one export under another repeats the header.
    body = [(number, row) for number, row in rows[place + 1 :] if len(header) == 1 or list(row) != list(rows[place][1])]
    overlong = tuple(number for number, row in body if _is_shifted(row[len(header) - 1 :]))
    body = [(number, [*row, *[None] * (width - len(row))]) for number, row in body]
    sheet = Sheet(origin, header + [""] * (width - len(header)), body, overlong=overlong)
    # Sorting a whole sheet can move its header down among the rows.
    above = [n for n, row in rows[:place] if len(row) >= len(header) and any(map(values.is_number, row))]
    return sheet.doubting("Left out, being above the header: {}.", above)


def _likeliest_header(rows: Sequence[Sequence[str]], recognise: Recognise) -> int:
    """The place of the first row with the most wanted columns, then words over columns of numbers, then columns.

    A column counts only if half of the rows fill it, so a note beside a card counts for nothing.
    """
    taken = [{place for place, cell in enumerate(row) if cell.strip()} for row in rows]
    counts = collections.Counter(place for places in taken if len(places) > 1 for place in places)
    columns = {place for place, count in counts.items() if 2 * count >= max(counts.values())}
    worded = [{place for place, cell in enumerate(row) if any(map(str.isalpha, cell))} for row in rows]
    numeric = {p for p in columns if 2 * sum(p in words for words in worded if len(words) > 1) <= counts[p]}
    corner = {min(columns, default=0)}  # it may be blank, over the rows' names
    likeness = [
        (recognise(row), len(words & numeric) if len(places) > 1 else 0, len((places | corner) & columns))
        for row, places, words in zip(rows, taken, worded, strict=True)
    ]
    return likeness.index(max(likeness))


def _is_shifted(end: Sequence[Any]) -> bool:
    """Whether a row goes on past its last column, unless with words after a number, which are a note."""
    beyond = [values.is_number(cell) for cell in end[1:] if not values.is_blank(cell)]
    return bool(beyond) and (any(beyond) or not values.is_number(end[0]))


def _as_shown(sheet: Sheet, grid: Grid, recognise: Recognise) -> Sheet:
    """A merged cell counts in each row that it covers, and a hidden row is left out."""
    named = [place for place, heading in enumerate(sheet.header) if heading.strip()]
    rows = {number: list(cells) for number, cells in sheet.rows}
    # A row with nothing of its own is only the second line of a tall one.
    own = sorted(rows.keys() - sheet.blank_rows([p for p in named if recognise([sheet.header[p]])] or named))
    for left, top, right, bottom in (each for each in grid.merges if each[1] in rows and each[0] <= len(sheet.header)):
        value = rows[top][left - 1]
        # Words are merged across columns to give them room, and a number or a tick to stand in each.
        spreads = not isinstance(value, str) or value.strip().casefold() in values.YES
        right = min(right, len(sheet.header)) if spreads else left
        for number in own[bisect.bisect_left(own, top) : bisect.bisect_right(own, bottom)]:
            rows[number][left - 1 : right] = [value] * (right - left + 1)
    hidden = sorted(rows.keys() & grid.hidden_rows)
    if hidden and len(hidden) == len(rows):
        raise InputError(f"{sheet.origin}: every row is hidden or filtered out. Show those that count.")
    sheet = replace(sheet, rows=list(rows.items()), tab=grid.name, overlong=()).without(hidden)
    return sheet.doubting("Left out as hidden or filtered: {}. Show a row to have it count.", hidden)
