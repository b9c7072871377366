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

from sim.inputs import limits
from sim.inputs.durations import clock_text
from sim.inputs.files.grids import UNCALCULATED, Block, Grid, chosen_sheet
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
            yield (read_ods if "content.xml" in archive.namelist() else _read_xlsx)(content, sheet, path)
    except InputError:
        raise
    except Exception as error:  # a damaged archive surfaces as any of a dozen types
        kind = "ods" if path.suffix.lower() == ".ods" else "xlsx"
        raise InputError(f"{path}: this is not a readable {kind} workbook ({error}). Save it again.") from None


def _read_xlsx(content: bytes, sheet: str, path: Path) -> Grid:
    """openpyxl gives either the saved values or the formulas, so the workbook is opened for each."""
    saved = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    for page in saved.worksheets:
        page.reset_dimensions()  # some programs write wrong ones, and rows beyond them would be lost
    widths = ((page.title, _width(page)) for page in saved.worksheets if page.sheet_state == "visible")
    name = chosen_sheet(sheet, [page.title for page in saved.worksheets], widths, path)
    typed = openpyxl.load_workbook(io.BytesIO(content))[name]
    return Grid(
        ([_value(cell, typed) for cell in row] for row in saved[name].iter_rows()),
        [Block(each.min_row, each.min_col - 1, each.max_row, each.max_col - 1) for each in typed.merged_cells.ranges],
        {number for number, row in typed.row_dimensions.items() if row.hidden or row.height == 0},
    )


def _width(page: Any) -> int:
    return max((len(row) - row.count(None) for row in page.iter_rows(max_row=limits.ROWS, values_only=True)), default=0)


def _value(cell: Any, typed: Any) -> Any:
    if cell.value is None and cell.data_type == "n" and hasattr(cell, "coordinate"):
        return UNCALCULATED if typed[cell.coordinate].data_type == "f" else None
    if isinstance(cell.value, datetime.time | datetime.timedelta):
        # A cell that shows 4:30 may mean minutes and seconds, though the workbook holds hours and minutes.
        return clock_text(cell.value, seconds="s" in re.sub(r'\[\$.*?\]|".*?"', "", cell.number_format.lower()))
    return cell.value
