"""From a sheet to the typed rows of a table dial."""

import datetime
import functools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from pathlib import Path
from typing import Any

from sim.inputs import durations, values
from sim.inputs.files.sheets import Sheet, read_sheet, sheet_in
from sim.inputs.reading import Reading, counted, rows_named, some, tidy
from sim.inputs.tables import free_form, summaries
from sim.inputs.tables.headings import Columns, Given, Heading, fault_in
from sim.inputs.tables.headings import headings_of as headings_of
from sim.inputs.values import Unreadable
from sim.inputs.words import folded
from sim.inputs.words import heading_key as heading_key
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Rows
from sim.kit.errors import InputError, refuse

PLAIN = frozenset({str, int, float, bool})


def read_table(source: Any, dial: Table[Any], folder: Path = Path(), *, announce: bool = True) -> Rows[Any]:
    """Every fault in the table is reported in one InputError.

    `source` is anything that `read_sheet` takes, or a dict with the fields of `Given`. Without `announce`, the line on
    what was read is logged only if it has doubts.
    """
    if isinstance(source, list | tuple) and all(type(row) is dial.row for row in source):
        return _checked(source if isinstance(source, Rows) else Rows(source, dial.name), dial)
    given = Given.of(source, dial.name)
    columns = Columns(dial, given)
    sheet = read_sheet(given.file, columns.recognise, name=dial.name, folder=folder, header=given.header)
    return rows_of(free_form.with_corner(sheet, columns.mapping) if columns.free else sheet, columns, announce=announce)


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
        if not rows._types and dial.least <= len(typed) and sum(map(_pieces, typed)) <= dial.most:
            return rows.with_rows(typed)
    except (Unreadable, TypeError):
        pass  # the slower way says where the fault is, and takes a list where a tuple is meant
    sheet = Sheet(rows.origin, list(dial.row._fields), list(zip(rows.numbers, rows, strict=True)))
    places = {name: place for place, name in enumerate(dial.row._fields)}
    return rows.with_rows(_typed(sheet, Columns(dial, Given(rows, types=rows._types)), places, [], errors=False))


def _pieces(row: Any) -> int:
    return max(getattr(row, "copies", 1) or 1, 1)


def rows_of(sheet: Sheet, columns: Columns, *, announce: bool) -> Rows[Any]:
    dial, given = columns.dial, columns.given
    if not sheet.rows and dial.least:
        raise InputError(f"{sheet.origin}: there are no rows below the header. Add at least one.")
    # A declared table is troubled by a neighbour only if that has some of its headings.
    twice = sum(columns.recognise([cell]) for cell in sheet.header) > columns.recognise(sheet.header)
    sheet = free_form.one_table(sheet) if sheet.file and (columns.free or twice) else sheet
    places = columns.places(sheet)
    # This is how scenarios and results store a table, and what was once played must always load.
    stored = isinstance(given.file, list | tuple) and set(sheet.header) <= {*dial.row._fields, *given.columns}
    problems = [
        f"{sheet.origin}, row {number}: there are more cells than the header has columns. "
        "Put quotes round a cell that holds the separator, such as a decimal comma, and give notes a heading."
        for number in sheet.overlong
    ]
    ignored = some(map(sheet.title, sheet.spare(places.values())))
    notes = [n for n, cells in sheet.rows if all(values.is_blank(cells[p]) for p in places.values())]
    if notes and len(notes) == len(sheet.rows) and dial.least:
        raise InputError(f"{sheet.origin}: its columns {', '.join(places)} are empty.")
    sheet = _settled(sheet.without(notes), columns, places)
    verdicts = _summaries(sheet, columns, places)
    verdicts = dict.fromkeys(verdicts, summaries.DOUBTED) if stored else verdicts
    problems += [
        f"{sheet.origin}, row {number}: this looks like a row of totals. Delete it. "
        "If it is a component, give it another name or another place in the table."
        for number in verdicts
        if verdicts[number] == summaries.REFUSED
    ]
    sheet = sheet.without(number for number in verdicts if verdicts[number] != summaries.DOUBTED)
    doubts = [*sheet.doubts, *summaries.remarks(verdicts, of="part of the game"), *columns.doubts(sheet, places)]
    rows = _typed(sheet, columns, places, problems, errors=not stored)
    changed = (each.name for key, each in columns.headings.items() if each.kind != headings_of(dial.row)[key].kind)
    rows._types = {name: columns.stated[name] for name in changed}
    if sheet.file:
        rows.file, rows._headings = sheet.file, {name: (place, sheet.header[place]) for name, place in places.items()}
        location = sheet.file + sheet_in(os.fspath(given.file).strip())[1]
        said = {key: value for key, value in vars(given).items() if value and key != "file"}
        rows.source = {"file": location, **said} if said else location

    size = counted(len(rows), "row")
    if "copies" in dial.row._fields:
        size += ", " + counted(sum(row.copies or 0 for row in rows), "copy", "copies")
    renamed = [
        f"{sheet.title(at)} read as {name}"
        for name, at in places.items()
        if heading_key(sheet.header[at]) != heading_key(name)
    ]
    facts = [size, *renamed, ignored and f"ignored: {ignored}", notes and f"only notes in {rows_named(notes)}"]
    reading = Reading(sheet.name, [str(fact) for fact in facts if fact], [*doubts, *_split_keys(rows, dial)])
    if reading.doubts or not stored:
        rows.reading = str(reading)
        if announce or reading.doubts:
            reading.announce()
    return rows


def _settled(sheet: Sheet, columns: Columns, places: Mapping[str, int]) -> Sheet:
    """With those cells read whose meaning depends on the rest of their column."""
    sheet = free_form.without_sections(sheet, places) if columns.free and sheet.file else sheet
    for heading in (heading for heading in columns.headings.values() if heading.name in places):
        cells, doubt = sheet.column(places[heading.name]), ""
        if heading.name in durations.SECONDS_IN and heading.kind in (int, float):
            cells, doubt = durations.as_numbers(cells, heading.name)
        elif columns.free and heading.kind in (int, float):
            cells, clause = free_form.settled(cells, sheet, columns.stated.get(heading.name))
            doubt = clause and free_form.type_remark(sheet, heading.name, clause)
        elif columns.free:
            cells = [str(c).removesuffix(" 00:00:00") if isinstance(c, datetime.date) else c for c in cells]
        else:
            continue
        sheet = sheet.with_column(places[heading.name], cells).doubting(doubt)
    return sheet


def _summaries(sheet: Sheet, columns: Columns, places: Mapping[str, int]) -> dict[int, str]:
    if len(sheet.rows) > 3 * columns.dial.most + 10:  # it is refused for its length
        return {}
    numeric = [places[h.name] for h in columns.headings.values() if h.name in places and h.kind in (int, float)]
    name, copies = (places.get(column, -1) for column in (columns.dial.named_by[0], "copies"))
    return summaries.among_components(sheet, numeric, set(places.values()) - set(numeric), name, copies)


def _typed(
    sheet: Sheet, columns: Columns, places: Mapping[str, int], problems: list[str], *, errors: bool
) -> Rows[Any]:
    """`problems` are those found so far. With `errors`, text such as #N/A is a spreadsheet's error."""
    dial, rows, pieces = columns.dial, [], 0
    for number, cells in sheet.rows:
        fields = {}
        for heading in columns.headings.values():
            if (place := places.get(heading.name)) is None:
                fields[heading.name] = heading.default
            elif errors and (fault := fault_in(sheet, (number, cells), place)):
                problems.append(fault)
            else:
                try:
                    fields[heading.name] = heading.read(cells[place], sheet.decimal_commas)
                except Unreadable as error:
                    problems.append(f"{sheet.where(number, place)}: {error}")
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


def plain_rows(rows: Sequence[Any]) -> list[dict[str, Any]]:
    """Rows as JSON, TOML or CSV can hold them, and as `read_table` reads them back."""
    columns = [
        cells if PLAIN.issuperset(map(type, cells)) else list(map(_plain, cells)) for cells in zip(*rows, strict=True)
    ]
    types = getattr(rows, "_types", {})
    keys = [f"{name}:{types[name]}" if name in types else name for name in (rows[0]._fields if rows else ())]
    return [dict(zip(keys, cells, strict=True)) for cells in zip(*columns, strict=True)]


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return value.name.lower() if isinstance(value, Enum) else "" if value is None else value
