"""A sheet of an ods workbook. The libraries that read these drop its error cells and hidden rows in silence."""

import datetime
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from defusedxml import ElementTree

from sim.inputs import limits
from sim.inputs.files.grids import UNCALCULATED, Faulty, Grid, Merge, named_sheet, only_sheet
from sim.kit.errors import InputError

TABLE, OFFICE, TEXT, STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text", "style")
)
CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"


def read_ods(archive: zipfile.ZipFile, sheet: str, path: Path) -> Grid:
    with archive.open("content.xml") as source:
        parsing = ElementTree.iterparse(source, forbid_dtd=True)
        for count, _ in enumerate(parsing):
            if count > limits.CELLS:
                raise InputError(f"{path}: over the limit of {limits.CELLS:,} cells. Save this sheet by itself.")
    pages = {page.get(f"{TABLE}name"): page for page in parsing.root.iterfind(f".//{OFFICE}spreadsheet/{TABLE}table")}
    unseen = {
        style.get(f"{STYLE}name")
        for style in parsing.root.iter(f"{STYLE}style")
        if any(part.get(f"{TABLE}display") == "false" for part in style)
    }
    filled = [
        name
        for name, page in pages.items()
        if page.get(f"{TABLE}style-name") not in unseen and page.find(f".//{TABLE}table-cell/{TEXT}p") is not None
    ]
    name = named_sheet(sheet, list(pages), path) if sheet else only_sheet(filled, path)
    grid = Grid()
    if name is not None:
        place = 0
        for column in pages[name].iter(f"{TABLE}table-column"):
            start, place = place, min(place + _times(column, "columns-repeated"), limits.COLUMNS)
            if _is_hidden(column):
                grid.hidden_columns.update(range(start, place))
        grid.rows = _rows(pages[name], grid)
    return grid


def _rows(page: Any, grid: Grid) -> Iterator[list[Any]]:
    """Notes merged and hidden cells in `grid` as it goes. A sheet ends in a million empty rows, which are not given."""
    number = given = 0
    for row in page.iter(f"{TABLE}table-row"):
        cells: list[Any] = []
        spans = []
        for cell in row:
            across, down = _times(cell, "columns-spanned"), _times(cell, "rows-spanned")
            if across * down > 1:
                spans.append((len(cells), across, down))
            value = _value(cell) if cell.tag == f"{TABLE}table-cell" else None
            room = max(limits.COLUMNS + 1 - len(cells), value is not None)
            cells += [value] * min(_times(cell, "columns-repeated"), room)
        while cells and cells[-1] is None:
            cells.pop()
        first, number = number + 1, number + _times(row, "rows-repeated")
        if not cells:
            continue
        for each in range(given + 1, number + 1):
            if each >= first:
                grid.merges += [Merge(each, left, each + down - 1, left + across - 1) for left, across, down in spans]
                if _is_hidden(row):
                    grid.hidden_rows.add(each)
            yield cells if each >= first else []
        given = number


def _times(element: Any, what: str) -> int:
    return max(int(element.get(f"{TABLE}number-{what}", 1)), 1)


def _is_hidden(element: Any) -> bool:
    return element.get(f"{TABLE}visibility") in ("collapse", "filter")


def _value(cell: Any) -> Any:
    shown = "\n".join(map(_text, cell.iterfind(f"{TEXT}p")))
    kind = cell.get(f"{OFFICE}value-type")
    if cell.get(f"{CALC}value-type") == "error":
        return Faulty(f"the error {shown}")
    if kind in ("float", "percentage", "currency"):
        number = float(cell.get(f"{OFFICE}value"))
        return int(number) if number.is_integer() else number
    if kind == "boolean":
        return cell.get(f"{OFFICE}boolean-value") == "true"
    if kind == "date":
        return datetime.datetime.fromisoformat(cell.get(f"{OFFICE}date-value"))
    if kind is None and cell.get(f"{TABLE}formula") and cell.find(f"{TEXT}p") is None:
        return UNCALCULATED
    return shown or cell.get(f"{OFFICE}string-value") or None


def _text(element: Any) -> str:
    blanks = {f"{TEXT}s": " ", f"{TEXT}tab": " ", f"{TEXT}line-break": "\n"}
    return (element.text or "") + "".join((blanks.get(part.tag) or _text(part)) + (part.tail or "") for part in element)
