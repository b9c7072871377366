"""The cells of one sheet of an xlsx workbook."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import openpyxl

from sim.inputs import limits
from sim.kit.errors import InputError, did_you_mean
from sim.kit.rows import name_key


def read_workbook(content: bytes, sheet: str, path: Path) -> Iterator[list[Any]]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            # zipfile never unpacks more than an entry declares, so the declared sizes can be trusted.
            if sum(entry.file_size for entry in archive.infolist()) > limits.UNPACKED_BYTES:
                most = limits.UNPACKED_BYTES // limits.MEGABYTE
                raise InputError(f"{path}: unpacks to over the limit of {most} MB. Save this sheet by itself.")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl remarks on styles and extensions that it skips
            saved, typed = (_rows(content, sheet, path, saved_values) for saved_values in (True, False))
            for cells, formulas in zip(saved, typed, strict=True):
                yield [_value(cell, formula) for cell, formula in zip(cells, formulas, strict=True)]
    except InputError:
        raise
    except Exception as error:  # a damaged archive surfaces as any of a dozen types
        raise InputError(f"{path}: this is not a readable xlsx workbook ({error}). Save it again.") from None


def _value(cell: Any, formula: Any) -> Any:
    if cell.value is None and formula.data_type == "f" and cell.data_type == "n":
        return Uncalculated()
    return cell.value


class Uncalculated:
    """Neither text nor a number, so any column that needs it reports it."""

    def __str__(self) -> str:
        return "a formula with no saved value; open and save the workbook"


def _rows(content: bytes, sheet: str, path: Path, saved_values: bool) -> Any:
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=saved_values)
    for page in book.worksheets:
        page.reset_dimensions()  # some programs write wrong ones, and rows beyond them would be lost
    names = [page.title for page in book.worksheets]
    if sheet:
        found = [name for name in names if name == sheet] or [n for n in names if name_key(n) == name_key(sheet)]
        if not found:
            raise InputError(f'{path} has no sheet "{sheet}".{did_you_mean(sheet, names)}')
        return book[found[0]].iter_rows()
    used = [page for page in book.worksheets if page.sheet_state == "visible" and _has_cells(page)]
    if len(used) > 1:
        listed = ", ".join(page.title for page in used)
        raise InputError(f'{path} has several sheets ({listed}). Name one, as in "{path.name}#{used[0].title}".')
    return used[0].iter_rows() if used else ()


def _has_cells(page: Any) -> bool:
    rows = page.iter_rows(max_row=limits.ROWS, values_only=True)
    return any(cell is not None for row in rows for cell in row)
