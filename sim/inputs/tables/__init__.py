"""From a sheet to the typed rows of a table dial."""

import contextlib
import functools
import logging
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from pathlib import Path
from typing import Any

from sim.inputs import durations, values
from sim.inputs.files.sheets import SHIFTED, Sheet, read_sheet
from sim.inputs.reading import LOG, Reading, rows_named, some, tidy
from sim.inputs.tables import free_form, summaries
from sim.inputs.tables.headings import Columns, Given, Heading, headings_of
from sim.inputs.words import folded, heading_key
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Rows
from sim.kit.errors import InputError, refuse
from sim.kit.phrases import counted

PLAIN = frozenset({str, int, float, bool})
_read_once = functools.lru_cache(16384, typed=True)(Heading.read)  # variants of a table share nearly all their cells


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
    return rows_of(free_form.cards_in(sheet, columns.mapping) if columns.free else sheet, columns, announce=announce)


def _checked(rows: Rows[Any], dial: Table[Any]) -> Rows[Any]:
    """Rows that a program made: only their types, limits and number are checked."""
    with contextlib.suppress(values.Unreadable, TypeError):  # the slower way below says where a fault is
        readers = [functools.partial(_read_once, heading) for heading in headings_of(dial.row).values()]
        columns = map(map, readers, zip(*rows, strict=True))
        typed = list(map(dial.row._make, zip(*columns, strict=True)))
        pieces = sum(max(getattr(row, "copies", 1) or 1, 1) for row in typed)
        if not rows._types and dial.least <= len(typed) and pieces <= dial.most:
            return rows.with_rows(typed)
    sheet = Sheet(rows.origin, list(dial.row._fields), list(zip(rows.numbers, rows, strict=True)))
    places = {name: place for place, name in enumerate(dial.row._fields)}
    return rows.with_rows(_typed(sheet, Columns(dial, Given(rows, types=rows._types)), places, []))


def rows_of(sheet: Sheet, columns: Columns, *, announce: bool) -> Rows[Any]:
    places, absent = columns.places(sheet)
    ignored, notes = some(map(sheet.title, sheet.spare(places.values()))), sheet.blank_rows(places.values())
    numeric = {name: at for name, at in places.items() if columns.headings[heading_key(name)].kind in (int, float)}
    sheet = sheet.without(notes).doubting(absent)
    for name, place in numeric.items():  # what a time or a comma means depends on the rest of its column
        if name in durations.SECONDS_IN:
            times, remark = durations.as_numbers(sheet.column(place), name)
            sheet = sheet.with_column(place, times).doubting(remark)
        elif columns.free:
            sheet = free_form.settled(sheet, place, name, columns.stated.get(name))
    # This is how scenarios and results store a table, and what was once played must always load.
    stored = isinstance(columns.given.file, list | tuple) and set(sheet.header) <= {*places, *columns.given.columns}
    problems = list[str]()
    if not stored and len(sheet.rows) <= 3 * columns.dial.most + 10:  # a longer one is refused for its length
        sheet, problems = summaries.among_components(sheet, places, numeric, columns.dial.named_by[0])
        refuse(fault for place in places.values() for fault in sheet.errors(place))
        problems += [f"{sheet.origin}, row {number}: {SHIFTED}." for number in sheet.overlong]
    rows = _typed(sheet, columns, places, problems)
    rows._types = columns.retyped
    if sheet.file:
        rows.file, rows._headings = sheet.file, {name: (place, sheet.header[place]) for name, place in places.items()}
        said = {key: value for key, value in vars(columns.given).items() if key != "file" and value}
        rows.source = {"file": sheet.location, **said} if said else sheet.location

    copies = f", {counted(sum(r.copies or 0 for r in rows), 'copy', 'copies')}" if "copies" in columns.headings else ""
    renamed = [(name, at) for name, at in places.items() if heading_key(sheet.header[at]) != heading_key(name)]
    facts = [counted(len(rows), "row") + copies, *(f"{sheet.title(at)} read as {name}" for name, at in renamed)]
    facts += [ignored and f"ignored: {ignored}", f"only notes in {rows_named(notes)}" if notes else ""]
    reading = Reading(sheet.name, facts, [*sheet.doubts, *_split_keys(rows, columns)])
    if reading.doubts or not stored:
        rows.reading = str(reading)
        if announce or reading.doubts:
            LOG.log(logging.WARNING if reading.doubts else logging.INFO, "%s", rows.reading)
    return rows


def _typed(sheet: Sheet, columns: Columns, places: Mapping[str, int], problems: list[str]) -> Rows[Any]:
    """`problems` are those found so far."""
    dial, rows, pieces = columns.dial, [], 0
    for number, cells in sheet.rows:
        fields = dict(dial.row._field_defaults)
        for heading in (heading for heading in columns.headings.values() if heading.name in places):
            try:
                fields[heading.name] = heading.read(cells[places[heading.name]], sheet.decimal_commas)
            except values.Unreadable as error:
                problems.append(f"{sheet.where(number, places[heading.name])}: {error}")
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


def _split_keys(rows: Rows[Any], columns: Columns) -> Iterator[str]:
    """Rows are matched by their keys, so "map" and "map." would quietly be two."""
    for name in (each.name for each in columns.headings.values() if each.is_key and each.kind is str):
        first: dict[str, str] = {}
        for key in (getattr(row, name) or "" for row in rows):
            if (letters := folded(key).replace(" ", "")) and first.setdefault(letters, key) != key:
                yield f'Under {name}, "{tidy(first[letters])}" and "{tidy(key)}" count as different.'


def plain_rows(rows: Sequence[Any]) -> list[dict[str, Any]]:
    """Rows as JSON, TOML or CSV can hold them, and as `read_table` reads them back."""
    types = getattr(rows, "_types", {})
    keys = [f"{name}:{types[name]}" if name in types else name for name in (rows[0]._fields if rows else ())]
    columns = [each if PLAIN.issuperset(map(type, each)) else map(plain, each) for each in zip(*rows, strict=True)]
    return [dict(zip(keys, cells, strict=True)) for cells in zip(*columns, strict=True)]


def plain(value: Any) -> Any:
    """A dial's value, or a cell, in the types of JSON and TOML."""
    if isinstance(value, tuple):
        return plain_rows(value) if isinstance(value, Rows) else list(map(plain, value))
    return value.name.lower() if isinstance(value, Enum) else "" if value is None else value
