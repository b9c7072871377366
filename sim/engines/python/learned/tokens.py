"""Tokens: each stands for a few named numbers, and is worked out only the first time that it is met."""

import enum
from collections.abc import Callable, Collection, Hashable
from typing import Any

import numpy as np

from sim.engines.learned import named_number
from sim.engines.network.layers import Entry
from sim.kit.declaring.records import dtype_of
from sim.kit.python.cards import Card
from sim.kit.python.rules import words_for

Named = list[tuple[str, float]]
PLAIN = frozenset({int, bool, str, type(None)})
COUNT = "#"  # starts the name of a feature whose total over a position is a small whole number of its own too

# A token is the place of its first entry and their number, in one whole number. END closes the position or a move.
END, MOST_ENTRIES = 0, 1024
WHOLE_SHARE = -(2**24)  # a negative token is a share of this, by which those after it count
MOST_COUNTED = 8


class Lexicon:
    """The codes and tokens of one game's features. A count's code is negated, and those of its values follow it."""

    def __init__(self) -> None:
        self.codes: dict[str, int] = {}
        self.names = [""]  # by code; 0 could not be negated
        self.entries, self.used = np.zeros(4096, dtype_of(Entry)), 1

    def _code(self, name: str) -> int:
        if name not in self.codes:
            self.codes[name] = len(self.names)
            self.names += [name, *(f"{name}={count}" for count in range(1, MOST_COUNTED + 1) if name.startswith(COUNT))]
        return -self.codes[name] if name.startswith(COUNT) else self.codes[name]

    def token_of(self, features: Named) -> int:
        first, features = self.used, features[: MOST_ENTRIES - 1]
        self.used += len(features)
        if self.used > len(self.entries):
            self.entries = np.resize(self.entries, 2 * self.used)
        self.entries[first : self.used] = [(self._code(name), value) for name, value in features]
        return first * MOST_ENTRIES + len(features)


class Tokens(dict[Any, int]):
    """The token for each key, made when it is first asked for."""

    def __init__(self, token_of: Callable[[Named], int], describe: Callable[[Any], Named]) -> None:
        self._token_of, self._describe = token_of, describe

    def __missing__(self, key: Any) -> int:
        if (plain := simple(key)) != key:
            return self[plain]  # the key holds an object of one game
        token = self[key] = self._token_of(self._describe(key))
        return token


def named(name: str, value: Any, *, columns: bool = True) -> Named:
    """The features of one value. A card has its name, and each of its columns."""
    if isinstance(value, int | float | np.number | np.bool_) and not isinstance(value, enum.Enum):
        return named_number(name, value)
    found = [(f"{name}={words_for(value)}", 1.0)]
    if columns and isinstance(value, Card):
        for column, cell in value._asdict().items():  # type: ignore[attr-defined]
            if column not in ("name", "copies"):
                found += named(f"{name}.{column}", cell)[:1]
    return found


def counted(name: str, item: Any, count: float) -> Named:
    """So many of an item in a pile, where None is a card that cannot be seen. Columns add up over the pile."""
    columns = named(f"{name} total", item)[1:] if isinstance(item, Card) else []
    held = f"{COUNT}{name} holds {'unseen' if item is None else words_for(item)}"
    return [(held, count), *((column, value * count) for column, value in columns)]


def simple(value: Any) -> Hashable:
    """A value as a key that will be met again."""
    kind = type(value)
    if kind in PLAIN or isinstance(value, Card | enum.Enum):
        return value  # type: ignore[no-any-return]
    if isinstance(value, float | np.floating):
        return float(f"{value:.3g}") if value == value else None
    if kind is tuple or kind is list:
        return tuple(map(simple, value))
    return int(value) if isinstance(value, np.integer | np.bool_) else words_for(value)


def is_simple(items: Collection[Any]) -> bool:
    return PLAIN.issuperset(map(type, items)) or all(issubclass(kind, Card) for kind in set(map(type, items)) - PLAIN)
