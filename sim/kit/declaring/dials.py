"""Dials: the named, typed and sourced inputs of a game. They only declare; `sim.inputs` reads values."""

import collections
import math
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, Generic, Literal, TypedDict, TypeVar, Unpack, cast, get_args

from sim.kit.declaring.rows import Rows, name_key
from sim.kit.declaring.sources import YOURS, Source

T = TypeVar("T")
R = TypeVar("R")

Role = Literal["lever", "audience", "unknown", "definition"]


class Extras(TypedDict, total=False):
    role: Role
    label: str


class Dial(Generic[T]):
    """`default` is a value, or a function of the dials declared before this one.

    Every kind of dial also takes `label`, its name in a sentence, and `role`, what one may do with it: a "lever" is
    something that a designer can print, an "audience" dial says who is at the table, an "unknown" is a fact or a
    reading that nobody has, and a "definition" says what a word means. Without a role, `players` is an audience
    dial, any other assumed value an unknown, and the rest are levers.
    """

    name = ""
    per_seat = False

    def __init__(self, default: Any, about: str = "", source: Source = YOURS, **extras: Unpack[Extras]) -> None:
        if stray := set(extras) - {"role", "label"}:
            raise TypeError(f'{type(self).__name__} takes no argument "{min(stray)}".')
        if extras.get("role", "lever") not in get_args(Role):
            raise TypeError(f'A role is one of {", ".join(get_args(Role))}, not "{extras["role"]}".')
        self.default, self.about, self.source, self._extras = default, about, source, extras

    @property
    def role(self) -> Role:
        usual: Role = "audience" if self.name == "players" else "unknown" if self.source.label == "assumed" else "lever"
        return self._extras.get("role", usual)

    @property
    def label(self) -> str:
        return self._extras.get("label") or self.name.replace("_", " ")

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, dials: object, owner: type) -> T:
        if dials is None:
            return cast(T, self)
        raise AttributeError(f'The dial "{self.name}" has no value yet. Declare it before dials that use it.')


class Whole(Dial[int]):
    """A whole number from `low` to `high`."""

    def __init__(
        self,
        default: Any,
        about: str = "",
        source: Source = YOURS,
        *,
        low: int = 0,
        high: int = 10**9,
        **extras: Unpack[Extras],
    ) -> None:
        super().__init__(default, about, source, **extras)
        self.low, self.high = low, high


class Number(Dial[float]):
    """A number from `low` to `high`."""

    def __init__(
        self,
        default: Any,
        about: str = "",
        source: Source = YOURS,
        *,
        low: float = 0,
        high: float = math.inf,
        **extras: Unpack[Extras],
    ) -> None:
        super().__init__(default, about, source, **extras)
        self.low, self.high = low, high


class Switch(Dial[bool]):
    """Yes or no."""


class Choice(Dial[str]):
    """One of a few names. A setup field of the same name gets the enum's value, or the place in the list.

    With `others`, any other name is taken too, in lower case, and the game's `configure` checks it.
    """

    def __init__(
        self,
        default: Any,
        about: str = "",
        source: Source = YOURS,
        *,
        of: Sequence[str] | type[IntEnum],
        others: bool = False,
        **extras: Unpack[Extras],
    ) -> None:
        super().__init__(default, about, source, **extras)
        self.others = others
        self.options = (
            {member.name.lower(): int(member) for member in of}
            if isinstance(of, type)
            else {name: place for place, name in enumerate(of)}
        )


class Text(Dial[str]):
    """Any text, kept as it is."""


class Names(Dial[tuple[str, ...]]):
    """A list of names, which the game's `configure` checks."""


class Wholes(Dial[tuple[int, ...]]):
    """A list of whole numbers, each from `low` to `high`."""

    def __init__(
        self,
        default: Any,
        about: str = "",
        source: Source = YOURS,
        *,
        low: int = 0,
        high: int = 10**9,
        **extras: Unpack[Extras],
    ) -> None:
        super().__init__(default, about, source, **extras)
        self.item = Whole(low, about, YOURS, low=low, high=high)


class Table(Dial[Rows[R]]):
    """Components, a row each. `row` is a NamedTuple whose fields are the columns; one with a default is optional.

    `most` limits the rows, counting `copies` if there is such a column. `least` is the fewest rows: 0 for a table that
    may be empty. `select(row, dials)` keeps the rows that apply under the earlier dials. `named_by` lists the columns
    that name a row: by default `name`, or the first.
    """

    def __init__(
        self,
        default: Path | Callable[[Any], Any],
        about: str = "",
        source: Source = YOURS,
        *,
        row: type[R],
        most: int,
        least: int = 1,
        select: Callable[[R, Any], bool] | None = None,
        named_by: Sequence[str] = (),
        **extras: Unpack[Extras],
    ) -> None:
        super().__init__(default, about, source, **extras)
        self.row: Any = row
        self.least, self.most, self.select = least, most, select
        columns = getattr(row, "_fields", ("name",))
        self.named_by = tuple(named_by) or ("name" if "name" in columns else columns[0],)

    def row_names(self, rows: Sequence[R]) -> list[str]:
        """A name for each row. Several columns are joined by " + ", and a repeated name gets " (2)" and so on."""
        names: list[str] = []
        seen: collections.Counter[str] = collections.Counter()
        for row in rows:
            cells = (getattr(row, column) for column in self.named_by)
            name = " + ".join(cell.name.lower() if isinstance(cell, IntEnum) else str(cell) for cell in cells)
            seen[name_key(name)] += 1
            names.append(name if seen[name_key(name)] == 1 else f"{name} ({seen[name_key(name)]})")
        return names


def per_seat(dial: Dial[T]) -> Dial[tuple[T, ...]]:
    """Let a dial take one value for all seats or one for each. The game always sees one for each."""
    dial.per_seat = True
    return cast(Dial[tuple[T, ...]], dial)


class Dials:
    """Base of a game's dials. On the class an attribute is a dial; on an instance it is the dial's value."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        vars(self).update(values)


def declared(dials: type[Dials]) -> dict[str, Dial[Any]]:
    """The dials of a class, in the order of their declaration."""
    members = {name: value for base in reversed(dials.__mro__) for name, value in vars(base).items()}
    return {name: value for name, value in members.items() if isinstance(value, Dial)}
