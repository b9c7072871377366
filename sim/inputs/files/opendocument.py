"""A sheet of an ods workbook. odfpy gives its elements; readers of whole tables drop errors and hidden rows."""

import datetime
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from odf import opendocument, style, table, teletype
from odf.namespaces import OFFICENS, TABLENS
from pytimeparse.timeparse import timeparse

from sim.inputs import limits
from sim.inputs.durations import clock_text
from sim.inputs.files.grids import UNCALCULATED, Block, Grid, chosen_sheet

CALC = "urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"


def read_ods(content: bytes, sheet: str, path: Path) -> Grid:
    book = opendocument.load(io.BytesIO(content))
    pages = {page.getAttribute("name"): page for page in book.spreadsheet.getElementsByType(table.Table)}
    looks = book.automaticstyles.getElementsByType(style.TableProperties)
    unseen = {each.parentNode.getAttribute("name") for each in looks if each.getAttribute("display") == "false"}
    visible = (name for name, page in pages.items() if page.getAttribute("stylename") not in unseen)
    widths = ((name, max((len(r) - r.count(None) for r in _rows(pages[name], Grid())), default=0)) for name in visible)
    grid = Grid()
    grid.rows = _rows(pages[chosen_sheet(sheet, list(pages), widths, path)], grid)
    return grid


def _rows(page: Any, grid: Grid) -> Iterator[list[Any]]:
    """Notes merged and hidden cells in `grid` as it goes. A sheet ends in a million empty rows, which are not given."""
    number = given = 0
    for row in page.getElementsByType(table.TableRow):
        first, number = number + 1, number + _times(row, "rows-repeated")
        cells: list[Any] = []
        for cell in (node for node in row.childNodes if node.nodeType == node.ELEMENT_NODE):
            across, down = _times(cell, "columns-spanned"), _times(cell, "rows-spanned")
            if across * down > 1:
                grid.merges.append(Block(first, len(cells), first + down - 1, len(cells) + across - 1))
            value = _value(cell) if cell.qname[1] == "table-cell" else None
            room = max(limits.COLUMNS + 1 - len(cells), value is not None)
            cells += [value] * min(_times(cell, "columns-repeated"), room)
        while cells and cells[-1] is None:
            cells.pop()
        for each in range(given + 1, min(number, 10 * limits.ROWS + 1) + 1) if cells else ():
            if row.getAttribute("visibility") in ("collapse", "filter"):
                grid.hidden_rows.add(each)
            yield cells if each >= first else []
            given = each


def _times(element: Any, what: str) -> int:
    return max(int(element.getAttrNS(TABLENS, f"number-{what}") or 1), 1)


def _value(cell: Any) -> Any:
    lines = [teletype.extractText(node) for node in cell.childNodes if node.tagName == "text:p"]
    shown, kind = "\n".join(lines), cell.getAttrNS(OFFICENS, "value-type")
    saved = cell.getAttrNS(OFFICENS, f"{kind}-value") or cell.getAttrNS(OFFICENS, "value")
    if cell.getAttrNS(CALC, "value-type") == "error":
        return shown
    if kind in ("float", "percentage", "currency"):
        return int(number) if (number := float(saved)).is_integer() else number
    if kind == "boolean":
        return saved == "true"
    if kind == "date":
        return datetime.datetime.fromisoformat(saved)
    if kind == "time":
        time = datetime.timedelta(seconds=timeparse(saved.replace("P", "").replace("T", "")))
        return clock_text(time, seconds=clock_text(time, seconds=False).lstrip("0") != shown.lstrip("0"))
    if kind is None and cell.getAttrNS(TABLENS, "formula") and not lines:
        return UNCALCULATED
    return shown or saved or None
