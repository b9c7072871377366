"""Results on disk: Parquet, which loads again, and CSV and xlsx for spreadsheets."""

from __future__ import annotations

import contextlib
import csv
import json
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim.engines.columns import Batch, batch_from_frame, frame_of
from sim.inputs.files import parse_json
from sim.inputs.files.sheets import FORMULA_STARTS
from sim.inputs.writing import check_writable, replacing
from sim.kit._runtime.fingerprint import digest
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.results.manifest import FORMAT, columns_in

if TYPE_CHECKING:
    import pandas as pd

KEY, CHECKSUM = b"boardsim", b"checksum of boardsim"
SUFFIXES = (".parquet", ".csv", ".xlsx")
XLSX_ROWS = 1_048_575
MANIFEST_KEYS = {
    "game",
    "title",
    "rules_version",
    "users_code",
    "policies",
    "inputs",
    "cautions",
    "headline",
    "seed",
}


def check_target(path: Path, rows: int | None, suffixes: tuple[str, ...] = SUFFIXES) -> None:
    """Refuse a file that could not be written, before the games are played."""
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in {' or '.join(suffixes)}.")
    if path.suffix.lower() == ".xlsx" and (rows or 0) > XLSX_ROWS:
        raise InputError(f"{path}: a sheet holds {XLSX_ROWS:,} rows, not {rows:,}. Use .parquet or .csv.")
    check_writable(path)


@contextlib.contextmanager
def parquet_writer(path: Path, manifest: Callable[[], Mapping[str, Any]]) -> Iterator[Callable[[pd.DataFrame], None]]:
    """Gives a function that appends rows. The manifest is asked for at the end, when their number is known."""
    import pyarrow
    from pyarrow import parquet

    with replacing(path) as draft, contextlib.ExitStack() as stack:
        writers: list[Any] = []

        def append(frame: pd.DataFrame) -> None:
            table = pyarrow.Table.from_pandas(frame, preserve_index=False, nthreads=1)
            if not writers:
                options = {"compression": "zstd", "write_page_checksum": True}
                writers.append(stack.enter_context(parquet.ParquetWriter(draft, table.schema, **options)))
            writers[0].write_table(table)

        yield append
        text = json.dumps(manifest()).encode()
        writers[0].add_key_value_metadata({KEY: text, CHECKSUM: digest(text)})


def read_parquet(path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    import pandas as pd
    import pyarrow
    from pyarrow import parquet

    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the name and the folder.")
    try:
        with parquet.ParquetFile(path, page_checksum_verification=True) as file:
            stored = file.metadata.metadata
            expected = digest(stored[KEY]).encode()
            if stored.get(CHECKSUM, expected) != expected:  # format 1 has none
                raise ValueError("The manifest does not match its checksum.")
            manifest = parse_json(stored[KEY].decode(), path)
            if manifest["format"] > FORMAT:
                raise InputError(f"{path} has format {manifest['format']}, from a newer boardsim. Upgrade to read it.")
            if missing := MANIFEST_KEYS - set(manifest):
                raise KeyError(missing)
            specs, frame = columns_in(manifest), file.read().to_pandas()
        # Parquet forgets a category that no game fell in, and the order of the rest.
        for spec in specs:
            if spec.kind == "category":
                frame[spec.name] = pd.Categorical(frame[spec.name]).set_categories(spec.labels)
        batch: Batch = batch_from_frame(specs, frame)
        whole = frame_of(specs, batch).assign(game=frame["game"])
        return whole.join(frame.drop(columns=whole.columns)), manifest
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a result saved by boardsim as Parquet, or it is damaged.") from error


def _cells(frame: pd.DataFrame) -> Iterator[list[Any]]:
    yield [str(name) for name in frame.columns]
    for start in range(0, len(frame), 50_000):
        part = frame.iloc[start : start + 50_000].astype(object)
        yield from part.where(part.notna(), None).to_numpy().tolist()


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """With the mark that tells Excel it is UTF-8, and an apostrophe before text that it would run as a formula."""

    def safe(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else cell

    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([safe(cell) for cell in row] for row in _cells(frame))


def write_xlsx(sheets: Mapping[str, pd.DataFrame], path: Path) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    for name, frame in sheets.items():
        sheet = book.create_sheet(name)
        sheet.freeze_panes = "A2"

        def typed(value: Any, sheet: Any = sheet) -> Any:
            if isinstance(value, float) and abs(value) == float("inf"):
                return None
            if not isinstance(value, str | list | tuple):
                return value
            cell = WriteOnlyCell(sheet, re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "\ufffd", str(value)))
            cell.data_type = "s"  # or "=1+1" would be stored as a formula
            return cell

        for row in _cells(frame):
            sheet.append([typed(value) for value in row])
    with replacing(path) as draft:
        book.save(draft)


def write_tables(tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    """A workbook gets every table; the other formats hold one, the first."""
    first = next(iter(tables.values()))
    if path.suffix.lower() == ".xlsx":
        write_xlsx(tables, path)
    elif path.suffix.lower() == ".csv":
        write_csv(first, path)
    else:
        with replacing(path) as draft:
            first.astype(dict.fromkeys(first.columns[first.dtypes == "object"], str)).to_parquet(draft)


def write_chart(finding: Finding, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(finding._picture(path.suffix.lower().removeprefix(".")))
