"""One tab of an xlsx or ods workbook."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import odfdo
import openpyxl
from pytimeparse.timeparse import timeparse

from sim.inputs import limits
from sim.inputs.durations import clock_text
from sim.inputs.files import UNCALCULATED, Grid, Numbered, filled
from sim.kit.declaring.rows import name_key
from sim.kit.errors import InputError, did_you_mean


def read_tab(content: bytes, name: str, path: Path) -> tuple[Grid, Numbered]:
    """A tab and its rows. With no name, it is the first that has cells, if the others hold only notes."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl remarks on styles and extensions that it skips
            # zipfile never unpacks more than an entry declares, so the declared sizes can be trusted.
            if sum(entry.file_size for entry in archive.infolist()) > limits.UNPACKED_BYTES:
                most = limits.UNPACKED_BYTES // limits.MEGABYTE
                raise InputError(f"{path}: unpacks to over the limit of {most} MB. Save this sheet by itself.")
            read = _read_ods if "content.xml" in archive.namelist() else _read_xlsx
            return _chosen(list(read(content)), name, path)
    except InputError:
        raise
    except Exception as error:  # a damaged archive surfaces as any of a dozen types
        raise InputError(f"{path}: this is not a readable xlsx or ods workbook ({error}). Save it again.") from None


def _chosen(grids: list[Grid], name: str, path: Path) -> tuple[Grid, Numbered]:
    if name:
        named = [g for g in grids if g.name == name] or [g for g in grids if name_key(g.name) == name_key(name)]
        if not named:
            raise InputError(f'{path} has no sheet "{name}".{did_you_mean(name, [grid.name for grid in grids])}')
        return named[0], filled(named[0].rows, path)
    tabs = [(grid, rows) for grid in grids if grid.visible and (rows := filled(grid.rows, path))] or [(grids[0], [])]
    tables = [grid.name for grid, rows in tabs if any(len(row) - row.count(None) > 1 for _, row in rows)]
    if len(tabs) > 1 and tables != [tabs[0][0].name]:
        names = [grid.name for grid, _ in tabs]
        example = f"{path.name}#{(tables or names)[0]}"
        raise InputError(f'{path} has several sheets ({", ".join(names)}). Name one, as in "{example}".')
    return tabs[0]


def _read_xlsx(content: bytes) -> Iterator[Grid]:
    """openpyxl gives either the saved values or the formulas, so the workbook is opened for each."""
    saved = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    typed = openpyxl.load_workbook(io.BytesIO(content))
    for page in typed.worksheets:
        merges = [cells.bounds for cells in page.merged_cells.ranges]
        hidden = {number for number, row in page.row_dimensions.items() if row.hidden or row.height == 0}
        saved[page.title].reset_dimensions()  # some programs write wrong ones, and rows beyond them would be lost
        rows = ([_xlsx_value(cell, typed) for cell in row] for row in saved[page.title].iter_rows())
        yield Grid(page.title, page.sheet_state == "visible", rows, merges, hidden)


def _xlsx_value(cell: Any, typed: Any) -> Any:
    if cell.value is None and cell.data_type == "n" and hasattr(cell, "coordinate"):
        return UNCALCULATED if typed[cell.parent.title][cell.coordinate].data_type == "f" else None
    if isinstance(cell.value, datetime.time | datetime.timedelta):
        # A cell that shows 4:30 may mean minutes and seconds, though the workbook holds hours and minutes.
        return clock_text(cell.value, seconds="s" in re.sub(r'\[\$.*?\]|".*?"', "", cell.number_format.lower()))
    return cell.value


def _read_ods(content: bytes) -> Iterator[Grid]:
    book: Any = odfdo.Document(io.BytesIO(content))
    for cell in book.body.xpath("//table:table-cell[@table:formula and not(@office:value-type or *)]"):
        cell.value = UNCALCULATED
    for page in book.body.tables:
        grid = Grid(page.name, not page.style or book.get_table_displayed(page))
        grid.rows = _ods_rows(page, grid)
        yield grid


def _ods_rows(page: Any, grid: Grid) -> Iterator[list[Any]]:
    """Notes merged cells and hidden rows in `grid` as it goes."""
    for row in page.xpath(".//table:table-row"):
        page.append(row)  # a copy outside any group, since odfdo misses the rows of nested groups
        row.delete()
    page.rstrip(aggressive=True)  # a tab ends in a million empty rows
    for top, row in enumerate(page.iter_rows(), 1):
        cells = list(row.iter_cells(end=limits.COLUMNS))
        for left, (across, down) in ((cell.x + 1, cell.span_area()) for cell in cells if cell.is_spanned(False)):
            grid.merges.append((left, top, left + max(across - 1, 0), top + max(down - 1, 0)))
        if row.get_attribute("table:visibility") in ("collapse", "filter"):
            grid.hidden_rows.add(top)
        yield [None if cell.is_covered() else _ods_value(cell) for cell in cells]


def _ods_value(cell: Any) -> Any:
    shown = "\n".join(line.inner_text for line in cell.get_elements("text:p"))  # and not those of a comment
    if cell.type == "time":  # odfdo misreads fractions of a second
        time = datetime.timedelta(seconds=timeparse(re.sub("[PT]", "", cell.get_attribute("office:time-value"))))
        return clock_text(time, seconds=clock_text(time, seconds=False).lstrip("0") != shown.lstrip("0"))
    if cell.type in (None, "string") or cell.get_attribute("calcext:value-type") == "error":
        return shown or cell.value or None
    return float(cell.value) if isinstance(cell.value, Decimal) else cell.value
