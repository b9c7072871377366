"""The columns of a table dial, and which of a sheet's columns is which."""

import collections
import difflib
import functools
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from sim.inputs import values
from sim.inputs.files.sheets import Sheet
from sim.inputs.values import Unreadable
from sim.inputs.words import folded, heading_key, vocabulary
from sim.kit.declaring.dials import Table
from sim.kit.declaring.records import is_enum
from sim.kit.declaring.rows import Between, Key
from sim.kit.errors import did_you_mean, refuse

ALIASES = {"qty": "copies", "count": "copies", "quantity": "copies"}
COUNTS = vocabulary(
    "duplication, duplications, duplicates, dupes, multiplicity, how many, pieces, pcs, anzahl, anz, menge, stück,"
    "stückzahl, kopien, exemplare, quantité, qté, exemplaires, cantidad, copias, unidades, quantità, copie, quantidade,"
    "qtd, aantal, antal, antall, kpl, ilość, počet, darab, adet, количество, кол во, 枚数, 数量, 個数, 수량"
)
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


class Columns:
    """A dial's columns, with the user's own headings for them. A heading that is mapped to nothing is ignored."""

    def __init__(self, dial: Table[Any], mapping: Mapping[Any, Any]) -> None:
        self.dial, self.mapping, self.headings = dial, mapping, headings_of(dial.row)
        refuse(
            f'{dial.name} has no column "{ours}".{did_you_mean(ours, dial.row._fields)} Map your heading to ours.'
            for ours in mapping.values()
            if ours and heading_key(ours) not in self.headings
        )
        self._mapped = {
            heading_key(theirs): self.headings[heading_key(ours)] if ours else None for theirs, ours in mapping.items()
        }

    def _heading_for(self, cell: str) -> Heading | None:
        key = heading_key(cell)
        if key in self._mapped:
            return self._mapped[key]
        found = self.headings.get(key) or self.headings.get(ALIASES.get(key, ""))
        return None if found in self._mapped.values() else found

    def recognise(self, cells: Sequence[str]) -> int:
        return len({found.name for cell in cells if (found := self._heading_for(cell))})

    def places(self, sheet: Sheet) -> dict[str, int]:
        """Where each column is. One that is optional may be absent."""
        places: dict[str, int] = {}
        keys = [heading_key(cell) for cell in sheet.header]
        problems = [
            f'{sheet.origin}: there is no column "{theirs}" to map.{did_you_mean(theirs, sheet.header)}'
            for theirs in self.mapping
            if heading_key(theirs) not in keys
        ]
        for place, cell in enumerate(sheet.header):
            if (found := self._heading_for(cell)) and places.setdefault(found.name, place) != place:
                first = sheet.header[places[found.name]]
                problems.append(f'{sheet.origin}: both "{first}" and "{cell}" could be "{found.name}". Rename one.')
        if "copies" in self.headings and "copies" not in places:
            named = [place for place in self._unclaimed(sheet, places) if folded(sheet.header[place]) in COUNTS]
            if len(counts := [place for place in named if _could_be(self.headings["copies"], sheet, place)]) == 1:
                places["copies"] = counts[0]
        refuse([*problems, *self._absent(sheet, places)])
        return places

    def _unclaimed(self, sheet: Sheet, places: Mapping[str, int]) -> list[int]:
        return [
            place
            for place, cell in enumerate(sheet.header)
            if place not in places.values() and heading_key(cell) not in self._mapped
        ]

    def _absent(self, sheet: Sheet, places: Mapping[str, int]) -> Iterator[str]:
        extra = {heading_key(sheet.header[p]): sheet.header[p].strip() for p in self._unclaimed(sheet, places)}
        for key, heading in self.headings.items():
            if heading.name in places:
                continue
            # Taking a misspelt optional column for an extra one would quietly change the game.
            spellings = [key, *(alias for alias, name in ALIASES.items() if name == key)]
            near = [
                typed
                for other, typed in extra.items()
                if difflib.get_close_matches(other[:50], spellings, cutoff=0.75)
                or set(re.findall(r"[^\W_]+", typed.casefold())) & set(spellings)
            ]
            if near:
                yield (
                    f'{sheet.origin}: there is no column "{heading.name}", but there is "{near[0]}". '
                    f'Rename it to "{heading.name}", or to something quite different if it is not that.'
                )
            elif heading.default is REQUIRED:
                wanted = ", ".join(heading.name for heading in self.headings.values())
                yield f'{sheet.origin}: there is no column "{heading.name}". The header should name: {wanted}.'

    def doubts(self, sheet: Sheet, places: Mapping[str, int]) -> Iterator[str]:
        """Sentences on ignored columns that could be absent ones. One that is probably the copies is refused."""
        absent = [heading for heading in self.headings.values() if heading.name not in places]
        if "copies" in places and all(map(values.is_blank, sheet.column(places["copies"]))):
            for place in self._unclaimed(sheet, places):
                if folded(sheet.header[place]) not in NEVER_COLUMNS and _could_be(
                    self.headings["copies"], sheet, place
                ):
                    yield f'The copies are all blank, so each row counts once. "{sheet.title(place)}" was not used.'
        suspects = collections.defaultdict(list)
        for place in self._unclaimed(sheet, places):
            word, title = folded(sheet.header[place]), sheet.title(place)
            could = tuple(each.name for each in absent if word not in NEVER_COLUMNS and _could_be(each, sheet, place))
            named = word in COUNTS_OR_SERIALS and sheet.header[place].strip()
            if "copies" in could and named and not self._are_serials(sheet.column(place)):
                mapped = f'{{file = "{sheet.name}", columns = {{"{title}" = ""}}}}'
                refuse(
                    [
                        f'{sheet.origin}: there is no column "copies", and "{title}" could be it. If it is, rename it '
                        f'to "copies". If not, rename it to something else, or set {self.dial.name} to {mapped}.'
                    ]
                )
            if could:
                suspects[could].append(f'"{title}"')
        for names, titles in suspects.items():
            outcome = ", so each row counts once" if "copies" in names else ""
            yield (
                f"There is no column for {' or '.join(names)}{outcome}. "
                f"If {' or '.join(titles[:6])} is that, rename it."
            )

    def _are_serials(self, cells: Sequence[Any]) -> bool:
        """Whether these are rather the numbers printed on cards than counts of them."""
        try:
            numbers = [values.number(cell, 0, 10**9, whole=True) for cell in cells if not values.is_blank(cell)]
        except Unreadable:
            return False
        if set(numbers) == {1} or sum(numbers) > self.dial.most:
            return True
        distinct = len(set(numbers)) == len(numbers)
        return distinct and (numbers == sorted(numbers) or max(numbers) - min(numbers) < len(numbers))


def _could_be(heading: Heading, sheet: Sheet, place: int) -> bool:
    """Whether most of a column's cells suit a heading. Anything suits text, so text must repeat, as kinds do."""
    cells = [cell for cell in sheet.column(place) if not values.is_blank(cell)]
    suiting = []
    for cell in cells:
        try:
            typed = cell.strip(" xX×") or cell if isinstance(cell, str) and heading.name == "copies" else cell
            suiting.append(heading.parse(typed, sheet.decimal_commas))
        except Unreadable:
            continue
    if heading.kind in (str, tuple[str, ...]):
        words = [
            each
            for each in suiting
            if any(map(str.isalpha, str(each))) and str(each).lower() not in values.YES | values.NO
        ]
        return len(set(words)) < len(words)
    return 2 * len(suiting) > len(cells)
