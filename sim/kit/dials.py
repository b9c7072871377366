"""Dials: the named, typed and sourced inputs of a game. They only declare; `sim.inputs` reads values."""

import math
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from sim.kit.rows import Rows
from sim.kit.sources import YOURS, Source

T = TypeVar("T")
R = TypeVar("R")


class Dial(Generic[T]):
    """`default` is a value, or a function of the dials declared before this one."""

    name = ""
    per_seat = False

    def __init__(self, default: Any, about: str, source: Source) -> None:
        self.default, self.about, self.source = default, about, source

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, dials: object, owner: type) -> T:
        if dials is None:
            return cast(T, self)
        raise AttributeError(f'The dial "{self.name}" has no value yet. Declare it before dials that use it.')


class Whole(Dial[int]):
    """A whole number from `low` to `high`."""

    def __init__(self, default: Any, about: str, source: Source, *, low: int = 0, high: int = 10**9) -> None:
        super().__init__(default, about, source)
        self.low, self.high = low, high


class Number(Dial[float]):
    """A number from `low` to `high`."""

    def __init__(self, default: Any, about: str, source: Source, *, low: float = 0, high: float = math.inf) -> None:
        super().__init__(default, about, source)
        self.low, self.high = low, high


class Switch(Dial[bool]):
    """Yes or no."""


class Choice(Dial[str]):
    """One of a few names. A setup field of the same name gets the enum's value, or the place in the list."""

    def __init__(self, default: Any, about: str, source: Source, *, of: Sequence[str] | type[IntEnum]) -> None:
        super().__init__(default, about, source)
        self.options = (
            {member.name.lower(): int(member) for member in of}
            if isinstance(of, type)
            else {name: place for place, name in enumerate(of)}
        )


class Names(Dial[tuple[str, ...]]):
    """A list of names, which the game's `configure` checks."""


class Wholes(Dial[tuple[int, ...]]):
    """A list of whole numbers, each from `low` to `high`."""

    def __init__(self, default: Any, about: str, source: Source, *, low: int = 0, high: int = 10**9) -> None:
        super().__init__(default, about, source)
        self.item = Whole(low, about, YOURS, low=low, high=high)


class Table(Dial[Rows[R]]):
    """Components, a row each. `row` is a NamedTuple whose fields are the columns; one with a default is optional.

    `most` limits the rows, counting `copies` if there is such a column. `select(row, dials)` keeps the rows
    that apply under the earlier dials.
    """

    def __init__(
        self,
        default: Path | Callable[[Any], Any],
        about: str,
        source: Source,
        *,
        row: type[R],
        most: int,
        select: Callable[[R, Any], bool] | None = None,
    ) -> None:
        super().__init__(default, about, source)
        self.row: Any = row
        self.most, self.select = most, select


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
