"""From a sheet to the typed rows of a table dial."""

import functools
import os
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from pathlib import Path
from typing import Any

from sim.inputs import durations, values
from sim.inputs.files.grids import UNCALCULATED, Faulty, column_letters
from sim.inputs.files.sheets import Sheet, code_page_doubt, read_sheet, sheet_in
from sim.inputs.reading import Reading, counted, rows_named, some, tidy
from sim.inputs.tables.headings import ALIASES as ALIASES
from sim.inputs.tables.headings import Columns, Heading
from sim.inputs.tables.headings import headings_of as headings_of
from sim.inputs.tables.summaries import Summaries, among_components
from sim.inputs.values import Unreadable
from sim.inputs.words import folded
from sim.inputs.words import heading_key as heading_key
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Rows
from sim.kit.errors import InputError, refuse

PLAIN = frozenset({str, int, float, bool})


def read_table(source: Any, dial: Table[Any], folder: Path = Path(), *, announce: bool = True) -> Rows[Any]:
    """Every fault in the table is reported in one InputError.

    `source` is anything that `read_sheet` takes, or `{"file": that, "columns": {their heading: our column}}`.
    Without `announce`, the line on what was read is logged only if it has doubts.
    """
    if isinstance(source, list | tuple) and all(type(row) is dial.row for row in source):
        return _checked(source if isinstance(source, Rows) else Rows(source, dial.name), dial)
    source, mapping = _with_mapping(source, dial)
    columns = Columns(dial, mapping)
    sheet = read_sheet(source, columns.recognise, name=dial.name, folder=folder)
    # This is how scenarios and results store a table, and what was once played must always load.
    stored = isinstance(source, list | tuple) and set(sheet.header) <= set(dial.row._fields)
    rows, reading = _from_sheet(sheet, columns, stored)
    if sheet.file:
        page = sheet_in(os.fspath(source).strip())[1]
        rows.file, location = sheet.file, f"{sheet.file}#{page}" if page else sheet.file
        rows.source = {"file": location, "columns": dict(mapping)} if mapping else location
    if reading.doubts or not stored:
        rows.reading = str(reading)
        if announce or reading.doubts:
            reading.announce()
    return rows


def _with_mapping(source: Any, dial: Table[Any]) -> tuple[Any, Mapping[Any, Any]]:
    form = f'{dial.name}: to map headings, write {{file = "cards.csv", columns = {{Anzahl = "copies"}}}}.'
    if isinstance(source, str) and source.startswith("{") and source.rstrip().endswith("}"):
        try:
            source = tomllib.loads(f"value = {source[:10_000]}")["value"]
        except (tomllib.TOMLDecodeError, RecursionError):
            raise InputError(form) from None
    if not isinstance(source, Mapping) or not {"file", "columns"} & set(source):
        return source, {}
    if set(source) - {"columns"} != {"file"} or not isinstance(source.get("columns", {}), Mapping):
        raise InputError(form)
    return source["file"], source.get("columns", {})


@functools.cache
def _cell_readers(row: Any) -> list[Callable[[Any], Any]]:
    """Variants of a table share nearly all their cells, so words are read once."""

    def reader(heading: Heading) -> Callable[[Any], Any]:
        return heading.read if heading.kind is float else functools.lru_cache(4096, typed=True)(heading.read)

    return [reader(heading) for heading in headings_of(row).values()]


def _checked(rows: Rows[Any], dial: Table[Any]) -> Rows[Any]:
    """Rows that a program made: only their types, limits and number are checked."""
    try:
        readers = _cell_readers(dial.row)
        columns = [map(read, cells) for read, cells in zip(readers, zip(*rows, strict=True), strict=False)]
        typed = list(map(dial.row._make, zip(*columns, strict=True)))
        if dial.least <= len(typed) and sum(map(_pieces, typed)) <= dial.most:
            return rows.with_rows(typed)
    except (Unreadable, TypeError):
        pass  # the slower way says where the fault is, and takes a list where a tuple is meant
    sheet = Sheet(rows.origin, list(dial.row._fields), list(zip(rows.numbers, rows, strict=True)))
    places = {name: place for place, name in enumerate(dial.row._fields)}
    return rows.with_rows(_typed(sheet, dial, places, [], errors=False))


def _pieces(row: Any) -> int:
    return max(getattr(row, "copies", 1) or 1, 1)


def _from_sheet(sheet: Sheet, columns: Columns, stored: bool) -> tuple[Rows[Any], Reading]:
    dial = columns.dial
    if not sheet.rows and dial.least:
        raise InputError(f"{sheet.origin}: there are no rows below the header. Add at least one.")
    places = columns.places(sheet)
    kinds = {places[each.name]: each.kind for each in columns.headings.values() if each.name in places}
    doubts = [*sheet.doubts, *([code_page_doubt(sheet.guessed)] if sheet.guessed else [])]
    problems = list(_overlong(sheet))
    ignored = some(map(sheet.title, sheet.spare(kinds)))

    notes = [n for n, cells in sheet.rows if all(values.is_blank(cells[p]) for p in kinds if p < len(cells))]
    if notes and len(notes) == len(sheet.rows) and dial.least:
        raise InputError(f"{sheet.origin}: its columns {', '.join(places)} are empty.")
    sheet = sheet.without(notes)
    for unit in durations.SECONDS_IN:
        if kinds.get(places.get(unit, -1)) in (int, float):
            times, doubt = durations.as_numbers(sheet.column(places[unit]), unit)
            sheet = sheet.with_column(places[unit], times)
            doubts += [doubt] if doubt else []

    numeric = [place for place, kind in kinds.items() if kind in (int, float)]
    worded = set(kinds) - set(numeric)
    summaries = Summaries()
    if len(sheet.rows) <= 3 * dial.most + 10:  # any longer table is refused for its length
        summaries = among_components(sheet, numeric, worded, places.get(dial.named_by[0]), places.get("copies"))
    if stored:
        summaries = Summaries(possible=summaries.certain + summaries.likely)
    problems += [
        f"{sheet.origin}, row {number}: this looks like a row of totals. Delete it. "
        "If it is a component, give it another name or another place in the table."
        for number in summaries.likely
    ]
    sheet = sheet.without(summaries.certain + summaries.likely)
    if summaries.certain:
        doubts.append(f"Left out as totals or averages: {rows_named(summaries.certain)}.")
    doubts += [*summaries.doubts(of="part of the game"), *columns.doubts(sheet, places)]

    rows = _typed(sheet, dial, places, problems, errors=not stored)
    doubts += _split_keys(rows, dial)
    size = counted(len(rows), "row")
    if "copies" in dial.row._fields:
        size += ", " + counted(sum(row.copies or 0 for row in rows), "copy", "copies")
    renamed = [
        f"{sheet.title(place)} read as {name}"
        for name, place in places.items()
        if heading_key(sheet.header[place]) != heading_key(name)
    ]
    facts = [size, *renamed, ignored and f"ignored: {ignored}", notes and f"only notes in {rows_named(notes)}"]
    return rows, Reading(sheet.name, [str(fact) for fact in facts if fact], doubts)


def _typed(
    sheet: Sheet, dial: Table[Any], places: Mapping[str, int], problems: list[str], *, errors: bool
) -> Rows[Any]:
    """`problems` are those found so far. With `errors`, text such as #N/A is a spreadsheet's error."""
    rows, pieces = [], 0
    for number, cells in sheet.rows:
        fields = {}
        for heading in headings_of(dial.row).values():
            if (place := places.get(heading.name)) is None:
                fields[heading.name] = heading.default
                continue
            cell = cells[place] if place < len(cells) else None
            try:
                if isinstance(cell, Faulty) or (errors and values.is_error(cell)):
                    raise Unreadable(_fault(cell, f"{column_letters(place)}{number}" if sheet.is_workbook else ""))
                fields[heading.name] = heading.read(cell, sheet.decimal_commas)
            except Unreadable as error:
                problems.append(f'{sheet.origin}, row {number}, column "{sheet.header[place].strip()}": {error}')
        pieces += max(fields.get("copies") or 1, 1)
        if pieces > dial.most:
            how = ", counting copies" if "copies" in fields else ""
            problems.append(f"{sheet.origin}, row {number}: {dial.name} has room for {dial.most}{how}. Remove some.")
            break
        rows.append(fields)
    refuse(problems)
    if len(rows) < dial.least:
        has = counted(len(rows), "row") if rows else "no rows"
        raise InputError(f"{sheet.origin}: it has {has}, and {dial.name} needs at least {dial.least}. Add some.")
    return Rows((dial.row(**fields) for fields in rows), sheet.origin, [number for number, _ in sheet.rows])


def _split_keys(rows: Rows[Any], dial: Table[Any]) -> Iterator[str]:
    """Rows are matched by their keys, so "map" and "map." would quietly be two."""
    for heading in headings_of(dial.row).values():
        first: dict[str, str] = {}
        for key in (getattr(row, heading.name) for row in rows if heading.is_key and heading.kind is str):
            if key and (letters := folded(key).replace(" ", "")) and first.setdefault(letters, key) != key:
                yield f'Under {heading.name}, "{tidy(first[letters])}" and "{tidy(key)}" count as different.'


def _fault(cell: Any, address: str) -> str:
    fault = cell if isinstance(cell, Faulty) else f"the error {cell.strip()}"
    advice = "Open and save the workbook." if cell is UNCALCULATED else "Mend its formula, or type the value."
    return f"{f'cell {address}' if address else 'the cell'} holds {fault}. {advice}"


def _overlong(sheet: Sheet) -> Iterator[str]:
    for number, cells in sheet.rows:
        if not all(map(values.is_blank, cells[len(sheet.header) :])):
            yield (
                f"{sheet.origin}, row {number}: there are more cells than the header has columns. "
                "Put quotes round a cell that holds the separator, such as a decimal comma."
            )


def plain_rows(rows: Sequence[Any]) -> list[dict[str, Any]]:
    """Rows as JSON, TOML or CSV can hold them, and as `read_table` reads them back."""
    columns = [
        cells if PLAIN.issuperset(map(type, cells)) else list(map(_plain, cells)) for cells in zip(*rows, strict=True)
    ]
    return [dict(zip(rows[0]._fields, cells, strict=True)) for cells in zip(*columns, strict=True)]


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value.name.lower() if isinstance(value, Enum) else "" if value is None else value
