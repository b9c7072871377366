"""The columns of a table dial, and which of a sheet's columns is which."""

import contextlib
import difflib
import functools
import math
import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from sim.inputs import values
from sim.inputs.files.grids import UNCALCULATED, column_letters
from sim.inputs.files.sheets import Sheet
from sim.inputs.tables.free_form import ALIASES, COUNTS, TYPES, attribute_names
from sim.inputs.values import Unreadable
from sim.inputs.words import folded, heading_key, vocabulary
from sim.kit.declaring.dials import Table
from sim.kit.declaring.records import is_enum
from sim.kit.declaring.rows import Between, Key
from sim.kit.errors import InputError, did_you_mean, refuse

COUNTS_OR_SERIALS = vocabulary("#, №, number, num, no, nr, n, nb, nombre, numero, amount, amt")
NEVER_COLUMNS = vocabulary("id, index, note, notes, comment, comments, art, image, text, description, flavor, flavour")
REQUIRED = object()

Parse = Callable[[Any, bool], Any]
"""From a raw cell, and whether its file uses decimal commas, to a value."""


@dataclass(frozen=True)
class Heading:
    name: str
    parse: Parse
    default: Any
    when_blank: Any
    kind: Any  # the type, without its limits and without None
    is_key: bool

    def read(self, cell: Any, decimal_commas: bool = False) -> Any:
        if self.kind in (int, float) and isinstance(cell, str) and cell.strip() in values.DASHES:
            cell = None if self.when_blank is None else 0
        if not values.is_blank(cell):
            return self.parse(cell, decimal_commas)
        if self.when_blank is REQUIRED:
            raise Unreadable("the cell is empty. Fill it in.")
        return self.when_blank


def _parser(hint: Any, limits: Between | None = None) -> Parse:
    origin, details = get_origin(hint), get_args(hint)
    if origin is Annotated:
        if "key" in details:
            return lambda cell, _: " ".join(values.text(cell).casefold().split())
        return _parser(details[0], next((d for d in details if isinstance(d, Between)), limits))
    if origin in (Union, UnionType):
        return _parser(next(option for option in details if option is not NoneType), limits)
    if origin is tuple:
        entry = _parser(details[0], limits)
        return lambda cell, commas: tuple(entry(item, commas) for item in values.items(cell, spaces=details[0] is int))
    if origin is Literal:
        return lambda cell, _: values.choice(cell, details)
    if is_enum(hint):
        members = {member.name.lower(): member for member in hint}
        return lambda cell, _: cell if isinstance(cell, hint) else members[values.choice(cell, members)]
    if hint in (int, float):
        bounds = limits or (Between(-(10**9), 10**9) if hint is int else Between(-math.inf, math.inf))
        return lambda cell, commas: values.number(
            cell, bounds.low, bounds.high, whole=hint is int, decimal_commas=commas
        )
    if hint is bool:
        return lambda cell, _: values.switch(cell)
    if hint is str:
        return lambda cell, _: values.text(cell)
    raise TypeError(f"A table's column cannot have the type {hint}.")


def _kind(hint: Any) -> Any:
    if get_origin(hint) in (Annotated, Union, UnionType):
        return _kind(next(option for option in get_args(hint) if option is not NoneType))
    return hint


@functools.cache
def headings_of(row: Any) -> dict[str, Heading]:
    headings = {}
    for name, hint in get_type_hints(row, include_extras=True).items():
        default = row._field_defaults.get(name, REQUIRED)
        when_blank = False if hint is bool else () if get_origin(hint) is tuple else default
        if when_blank is REQUIRED and NoneType in get_args(hint):
            when_blank = None
        headings[heading_key(name)] = Heading(
            name, _parser(hint), default, when_blank, _kind(hint), Key in (hint, *get_args(hint))
        )
    return headings


def fault_in(sheet: Sheet, row: tuple[int, Sequence[Any]], place: int) -> str:
    """A message, if a cell holds a spreadsheet's error, or a formula with no saved value."""
    number, cells = row
    if not values.is_error(cells[place]):
        return ""
    start = f"{sheet.where(number, place)}: cell {column_letters(place)}{number} holds"
    if cells[place] == UNCALCULATED:
        return f"{start} a formula with no saved value. Open and save the workbook."
    return f"{start} the error {cells[place].strip()}. Mend its formula, or type the value."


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
        self.headings = dict(headings_of(dial.row))
        for key, heading in self.headings.items():
            if (kind := TYPES.get(self.stated.get(heading.name, ""), heading.kind)) != heading.kind:
                self.headings[key] = replace(heading, parse=_parser(kind), when_blank=kind(), kind=kind)
            elif self.free and heading.when_blank is REQUIRED and key != "name":
                self.headings[key] = replace(heading, when_blank=1 if key == "copies" else kind())

    def _keys(self, header: Sequence[str]) -> list[str]:
        """For each of a sheet's headings, the key of the column that it names."""
        if self.free:
            return list(
                map(heading_key, attribute_names(header, {key: key for key in self.dial.row._fields} | self.mapping))
            )
        taken = set(map(heading_key, self.mapping.values()))
        keys = [key if key in self.headings else ALIASES.get(key, key) for key in map(heading_key, header)]
        usual = ["" if key in taken else key for key in keys]
        return [heading_key(self.mapping.get(heading_key(cell), key)) for cell, key in zip(header, usual, strict=True)]

    def recognise(self, cells: Sequence[str]) -> int:
        return len(self.headings.keys() & self._keys(cells))

    def places(self, sheet: Sheet) -> dict[str, int]:
        """Where each column is. One that is optional may be absent."""
        places: dict[str, int] = {}
        problems = [
            f'{sheet.origin}: there is no column "{theirs}" to map.{did_you_mean(theirs, sheet.header)}'
            for theirs in self.given.columns
            if heading_key(theirs) not in map(heading_key, sheet.header)
        ]
        for place, key in enumerate(self._keys(sheet.header)):
            if key in self.headings and (first := places.setdefault(name := self.headings[key].name, place)) != place:
                both = f'"{sheet.header[first]}" and "{sheet.header[place]}"'
                problems.append(f'{sheet.origin}: both {both} could be "{name}". Rename one.')
        if "copies" in self.headings and "copies" not in places:
            counts = [at for at in self._suiting("copies", sheet, places) if folded(sheet.header[at]) in COUNTS]
            places |= {"copies": counts[0]} if len(counts) == 1 else {}
        refuse([*problems, *self._absent(sheet, places)])
        return places

    def _unclaimed(self, sheet: Sheet, places: Mapping[str, int]) -> list[int]:
        return [at for at in sheet.spare(places.values()) if heading_key(sheet.header[at]) not in self.mapping]

    def _suiting(self, key: str, sheet: Sheet, places: Mapping[str, int]) -> Iterator[int]:
        """The unused columns that could be an absent one. Anything suits text, so text must repeat, as kinds do."""
        for place in self._unclaimed(sheet, places):
            cells = [str(cell).strip(" ×x") or "x" for cell in sheet.column(place) if not values.is_blank(cell)]
            with contextlib.suppress(Unreadable):
                read = {self.headings[key].parse(cell, sheet.decimal_commas) for cell in cells}
                kinds = len(read) < len(cells) and not read <= values.YES | values.NO
                if folded(sheet.header[place]) not in NEVER_COLUMNS and (kinds or self.headings[key].kind is not str):
                    yield place

    def _absent(self, sheet: Sheet, places: Mapping[str, int]) -> Iterator[str]:
        """Taking a misspelt optional column, or the copies, for an extra one would quietly change the game."""
        extra = [sheet.title(place) for place in self._unclaimed(sheet, places)]
        for key, heading in ((key, each) for key, each in self.headings.items() if each.name not in places):
            spellings = [key, *(alias for alias, name in ALIASES.items() if name == key)]
            near = [
                title
                for title in extra
                if difflib.get_close_matches(heading_key(title), spellings, cutoff=0.75)
                or set(folded(title).split()) & set(spellings)
            ]
            counts = self._suiting(key, sheet, places) if key == "copies" else ()
            near += [sheet.title(place) for place in counts if self._are_counts(sheet, place)]
            if near:
                yield (
                    f'{sheet.origin}: there is no column "{heading.name}", but there is "{near[0]}". If "{near[0]}" '
                    f'could be it, rename it. If not, ignore it with columns = {{"{near[0]}" = ""}}.'
                )
            elif heading.default is REQUIRED:
                wanted = ", ".join(self.dial.row._fields)
                yield f'{sheet.origin}: there is no column "{heading.name}". The header should name: {wanted}.'

    def _are_counts(self, sheet: Sheet, place: int) -> bool:
        """Whether a heading such as "#" is rather over counts than over the numbers printed on cards."""
        numbers = [values.number_or_nan(cell) for cell in sheet.column(place) if not values.is_blank(cell)]
        in_a_run = numbers == sorted(numbers) or max(numbers) - min(numbers) < len(numbers)
        serials = (len(set(numbers)) == len(numbers) and in_a_run) or set(numbers) == {1}
        named = sheet.header[place].strip() and folded(sheet.header[place]) in COUNTS_OR_SERIALS
        return bool(named) and not serials and sum(numbers) <= self.dial.most

    def doubts(self, sheet: Sheet, places: Mapping[str, int]) -> Iterator[str]:
        """Sentences on ignored columns that could be absent ones."""
        for key, heading in self.headings.items():
            if heading.name not in places and (suspects := list(self._suiting(key, sheet, places))):
                outcome = ", so each row counts once" if key == "copies" else ""
                titles = " or ".join(f'"{sheet.title(place)}"' for place in suspects[:6])
                yield f"There is no column for {heading.name}{outcome}. If {titles} is that, rename it."
