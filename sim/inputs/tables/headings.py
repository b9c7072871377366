"""The columns of a table dial, and which of a sheet's columns is which."""

import difflib
import functools
import math
import re
import tomllib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from sim.inputs import values
from sim.inputs.files.sheets import Sheet
from sim.inputs.reading import some
from sim.inputs.tables.free_form import TYPES, attribute_names
from sim.inputs.words import folded, heading_key, vocabulary
from sim.kit.declaring.dials import Table
from sim.kit.declaring.records import is_enum
from sim.kit.declaring.rows import Between, Key
from sim.kit.errors import InputError, did_you_mean, refuse

COUNTS_OR_SERIALS = vocabulary("#, №, number, num, no, nr, n, nb, nombre, numero, amount, amt")
NEVER_COLUMNS = vocabulary("id, index, note, notes, comment, comments, art, image, text, description, flavor, flavour")
SPELLINGS = {"copies": ["copies", "qty", "count", "quantity"]}
REQUIRED = object()

Parse = Callable[[Any, bool], Any]
"""From a raw cell, and whether its file uses decimal commas, to a value."""


@dataclass(frozen=True, eq=False)
class Heading:
    name: str
    kind: Any
    parse: Parse
    when_blank: Any
    is_key: bool

    def read(self, cell: Any, decimal_commas: bool = False) -> Any:
        if self.kind in (int, float) and isinstance(cell, str) and cell.strip() in values.DASHES:
            cell = None if self.when_blank is None else 0
        if not values.is_blank(cell):
            return self.parse(cell, decimal_commas)
        if self.when_blank is REQUIRED:
            raise values.Unreadable("the cell is empty. Fill it in.")
        return self.when_blank


def _parser(hint: Any, limits: Between | None = None) -> tuple[Any, Parse]:
    """A column's type, without its limits and without None, and how to read a cell of it."""
    origin, details = get_origin(hint), get_args(hint)
    if hint == Key:
        return str, lambda cell, _: " ".join(values.text(cell).casefold().split())
    if origin in (Annotated, Union, UnionType):
        inner = next(option for option in details if option is not NoneType)
        return _parser(Key if "key" in details else inner, next((d for d in details if isinstance(d, Between)), limits))
    if origin is tuple:
        entry, spaces = _parser(details[0], limits)[1], details[0] is int
        return hint, lambda cell, commas: tuple(entry(item, commas) for item in values.items(cell, spaces=spaces))
    if origin is Literal:
        return hint, lambda cell, _: values.choice(cell, details)
    if is_enum(hint):
        members = {member.name.lower(): member for member in hint}
        return hint, lambda cell, _: cell if isinstance(cell, hint) else members[values.choice(cell, members)]
    if hint in (int, float):
        low, high = astuple(limits) if limits else (-(10**9), 10**9) if hint is int else (-math.inf, math.inf)
        return hint, lambda cell, commas: values.number(cell, low, high, whole=hint is int, decimal_commas=commas)
    if hint in (bool, str):
        return hint, lambda cell, _: values.switch(cell) if hint is bool else values.text(cell)
    raise TypeError(f"A table's column cannot have the type {hint}.")


@functools.cache
def headings_of(row: Any) -> dict[str, Heading]:
    headings = {}
    for name, hint in get_type_hints(row, include_extras=True).items():
        default = row._field_defaults.get(name, None if NoneType in get_args(hint) else REQUIRED)
        when_blank = False if hint is bool else () if get_origin(hint) is tuple else default
        headings[heading_key(name)] = Heading(name, *_parser(hint), when_blank, Key in (hint, *get_args(hint)))
    return headings


@dataclass(frozen=True)
class Given:
    """A table's source, with what the user says of it. `columns` maps their headings to ours, or to nothing."""

    file: Any
    columns: Mapping[Any, Any] = field(default_factory=dict)
    types: Mapping[Any, Any] = field(default_factory=dict)
    header: int = 0

    @classmethod
    def of(cls, source: Any, name: str) -> "Given":
        try:
            if isinstance(source, str) and source.startswith("{") and source.rstrip().endswith("}"):
                source = tomllib.loads(f"value = {source[:10_000]}")["value"]
            if isinstance(source, list) and source and isinstance(source[0], Mapping):
                # A stored table heads a column as "rank:text" if a scenario stated its type.
                kept = [key.split(":") for key in source[0] if re.fullmatch(rf"\w+:({'|'.join(TYPES)})", str(key))]
                return cls(source, {f"{column}:{kind}": column for column, kind in kept}, dict(kept))
            given = cls(**source) if isinstance(source, Mapping) and {"file", "columns"} & set(source) else cls(source)
            return cls(given.file, {**given.columns}, {**given.types}, int(given.header))
        except (ValueError, TypeError, RecursionError):
            form = '{file = "cards.csv", columns = {Anzahl = "copies"}, types = {rank = "text"}, header = 3}'
            raise InputError(f"{name}: write {form}. All but the file may be left out.") from None

    def stated(self, columns: Collection[str]) -> dict[str, str]:
        """The types, by column. Python's own are taken too."""
        words = {key: word for word, kind in TYPES.items() for key in (word, kind.__name__, str(kind))}
        typed = dict(zip(attribute_names(list(self.types), self.columns), map(str, self.types.values()), strict=True))
        refuse(f'types: there is no column "{c}".{did_you_mean(c, columns)}' for c in typed if c not in columns)
        refuse(f'types: "{kind}" is not one of {", ".join(TYPES)}.' for kind in typed.values() if kind not in words)
        return {column: words[kind] for column, kind in typed.items()}


class Columns:
    """A dial's columns, with the user's own headings and types. They are `free` if they were taken from a sheet."""

    def __init__(self, dial: Table[Any], given: Given) -> None:
        self.dial, self.given, self.free = dial, given, hasattr(dial.row, "_given")
        if given.types and not self.free:
            raise InputError(f"{dial.name}: this game declares the types of its columns, so leave out `types`.")
        refuse(
            f'{dial.name} has no column "{ours}".{did_you_mean(ours, dial.row._fields)} Map your heading to ours.'
            for ours in given.columns.values()
            if ours and not self.free and heading_key(ours) not in headings_of(dial.row)
        )
        # What the class says of its own sheet holds for another file too.
        own = dial.row._given if self.free and not isinstance(given.file, list) else Given(None)
        self.mapping = {heading_key(theirs): ours or "" for theirs, ours in {**own.columns, **given.columns}.items()}
        self.stated = {**own.types, **given.stated(dial.row._fields)}
        self.headings, self.retyped = dict(headings_of(dial.row)), dict[str, str]()
        for key, heading in self.headings.items():
            if (kind := TYPES.get(self.stated.get(heading.name, ""), heading.kind)) != heading.kind:
                self.headings[key] = replace(heading, parse=_parser(kind)[1], when_blank=kind(), kind=kind)
                self.retyped[heading.name] = self.stated[heading.name]
            elif self.free and heading.when_blank is REQUIRED and key != "name":
                self.headings[key] = replace(heading, when_blank=1 if key == "copies" else kind())

    def _keys(self, header: Sequence[str]) -> list[str]:
        return [heading_key(name) for name in attribute_names(header, self.mapping, self.headings)]

    def recognise(self, cells: Sequence[str]) -> int:
        return len(self.headings.keys() & self._keys(cells))

    def places(self, sheet: Sheet) -> tuple[dict[str, int], str]:
        """Where each column is, and a remark on absent ones: to take one for an extra column would change the game."""
        places = {self.headings[k].name: at for at, k in enumerate(self._keys(sheet.header)) if k in self.headings}
        typed, lacking = list(map(heading_key, sheet.header)), []
        extra = [place for place in sheet.spare(places.values()) if typed[place] not in self.mapping]
        unknown = [theirs for theirs in self.given.columns if heading_key(theirs) not in typed]
        problems = [f'there is no column "{each}" to map.{did_you_mean(each, sheet.header)}' for each in unknown]
        for name, place in (each for each in places.items() if not self.free and typed[each[1]] not in self.mapping):
            if again := [at for at in extra if typed[at] in SPELLINGS.get(name, [typed[place]])]:
                advice = 'Rename one or, for tables side by side, name the range of one: "book.xlsx#Cards!A1:F40".'
                problems.append(f'both "{sheet.title(again[0])}" and "{sheet.title(place)}" could be {name}. {advice}')
        for heading in [each for each in self.headings.values() if each.name not in places]:
            absent = f'there is no column "{heading.name}"'
            if near := next((sheet.title(at) for at in extra if _resembles(heading.name, sheet, at)), ""):
                advice = f'If "{near}" could be it, rename it. If not, ignore it with columns = {{"{near}" = ""}}.'
                problems.append(f'{absent}, but there is "{near}". {advice}')
            elif heading.name not in self.dial.row._field_defaults:
                problems.append(f"{absent}. The header should name: {', '.join(self.dial.row._fields)}.")
            else:
                lacking.append("copies (so each row counts once)" if heading.name == "copies" else heading.name)
        refuse(f"{sheet.origin}: {problem}" for problem in problems)
        titles = some(f'"{sheet.title(at)}"' for at in extra if typed[at] not in NEVER_COLUMNS)
        remark = f"There is no column for {some(lacking)}. If it stands under {titles}, rename that."
        return places, remark if lacking and titles else ""


def _resembles(name: str, sheet: Sheet, place: int) -> bool:
    """Whether a heading is nearly this name. "#" and its like are nearly `copies`, unless they number the cards."""
    title, spellings = folded(sheet.title(place)), SPELLINGS.get(name, [name])
    if name == "copies" and title in COUNTS_OR_SERIALS:
        numbers = [values.number_or_nan(cell) for cell in sheet.column(place) if not values.is_blank(cell)]
        in_a_run = numbers == sorted(numbers) or max(numbers) - min(numbers) < len(numbers)
        return 1 < max(numbers) < 100 and not (in_a_run and len(set(numbers)) == len(numbers))
    return bool(difflib.get_close_matches(title, spellings, cutoff=0.75) or set(title.split()) & set(spellings))
