"""One sheet of an xlsx or ods workbook."""

import contextlib
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import openpyxl
from defusedxml import ElementTree
from openpyxl.utils import range_boundaries

from sim.inputs import limits
from sim.inputs.durations import clock_text
from sim.inputs.files.grids import UNCALCULATED, Faulty, Grid, Merge, named_sheet, only_sheet
from sim.inputs.files.opendocument import read_ods
from sim.kit.errors import InputError


@contextlib.contextmanager
def opened(content: bytes, sheet: str, path: Path) -> Iterator[Grid]:
    """The grid's rows are read on demand, within this block."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl remarks on styles and extensions that it skips
            # zipfile never unpacks more than an entry declares, so the declared sizes can be trusted.
            if sum(entry.file_size for entry in archive.infolist()) > limits.UNPACKED_BYTES:
                most = limits.UNPACKED_BYTES // limits.MEGABYTE
                raise InputError(f"{path}: unpacks to over the limit of {most} MB. Save this sheet by itself.")
            is_ods = "content.xml" in archive.namelist()
            yield read_ods(archive, sheet, path) if is_ods else _read_xlsx(content, sheet, path)
    except InputError:
        raise
    except Exception as error:  # a damaged archive surfaces as any of a dozen types
        kind = "ods" if path.suffix.lower() == ".ods" else "xlsx"
        raise InputError(f"{path}: this is not a readable {kind} workbook ({error}). Save it again.") from None


def _read_xlsx(content: bytes, sheet: str, path: Path) -> Grid:
    saved, typed = (_book(content, saved_values) for saved_values in (True, False))
    if sheet:
        name: str | None = named_sheet(sheet, [page.title for page in typed.worksheets], path)
    else:
        name = only_sheet([p.title for p in typed.worksheets if p.sheet_state == "visible" and _has_cells(p)], path)
    if name is None:
        return Grid()
    grid = _layout(saved[name])
    grid.rows = (
        [_value(cell, formula) for cell, formula in zip(cells, formulas, strict=True)]
        for cells, formulas in zip(saved[name].iter_rows(), typed[name].iter_rows(), strict=True)
    )
    return grid


def _book(content: bytes, saved_values: bool) -> Any:
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=saved_values)
    for page in book.worksheets:
        page.reset_dimensions()  # some programs write wrong ones, and rows beyond them would be lost
    return book


def _has_cells(page: Any) -> bool:
    rows = page.iter_rows(max_row=limits.ROWS, values_only=True)
    return any(cell is not None for row in rows for cell in row)


def _value(cell: Any, formula: Any) -> Any:
    if cell.value is None and formula.data_type == "f" and cell.data_type == "n":
        return UNCALCULATED
    if cell.data_type == "e":
        return Faulty(f"the error {cell.value}")
    if isinstance(cell.value, datetime.time | datetime.timedelta):
        # A cell that shows 4:30 may mean minutes and seconds, though the workbook holds hours and minutes.
        return clock_text(cell.value, seconds="s" in re.sub(r'\[\$.*?\]|".*?"', "", cell.number_format.lower()))
    return cell.value


def _layout(page: Any) -> Grid:
    """openpyxl gives merged and hidden cells only if it loads a sheet whole, which no limit could then guard."""
    grid, number = Grid(), 0
    with page._get_source() as source:
        for _, element in ElementTree.iterparse(source):
            tag = element.tag.rpartition("}")[2]
            if tag == "row":
                number = int(float(element.get("r", number + 1)))
                if _is_hidden(element, "ht"):
                    grid.hidden_rows.add(number)
            elif tag == "col" and _is_hidden(element, "width"):
                last = min(int(element.get("max")), limits.COLUMNS)
                grid.hidden_columns.update(range(max(int(element.get("min")) - 1, 0), last))
            elif tag == "mergeCell":
                left, top, right, bottom = range_boundaries(element.get("ref"))
                grid.merges.append(Merge(top, left - 1, bottom, right - 1))
            element.clear()
    return grid


def _is_hidden(element: Any, size: str) -> bool:
    return element.get("hidden") in ("1", "true") or float(element.get(size) or 1) == 0
