"""What a seat sees of a stepped game, and each of its moves, as tokens of named numbers.

This runs at every decision, so most parts remember what they last held, and give the same tokens again.
"""

import collections
import enum
import itertools
from collections.abc import Callable, Hashable, Mapping, Sequence
from random import Random
from typing import Any

import numpy as np

from sim.engines.learned import OF_A_MOVE
from sim.engines.python.copying import is_flat
from sim.engines.python.learned.tokens import PLAIN, Named, Tokens, counted, is_simple, named, simple
from sim.kit.compiled.state import MOST_SEATS
from sim.kit.python.cards import Card
from sim.kit.python.dice import Die
from sim.kit.python.maps import Map
from sim.kit.python.pieces import Pile
from sim.kit.python.rules import Context, Rules, words_for

UNSEEN = (Rules, Context, Map, Die, Random, type)
DEEPEST, LONGEST, FEW = 5, 1024, 8  # levels of an attribute; items of a list; and items whose cards' columns count
LATEST = 2  # items at the end of a list that grows, which count by their place too
LARGE = 16  # cards in a pile, beyond which it is quicker to count them first


class Part(dict[Any, "Part"]):
    """One attribute of the game, with the tokens for all that it may hold. Its own parts are its items."""

    def __init__(self, name: str, token_of: Callable[[Named], int]) -> None:
        self.name, self._token_of = name, token_of
        self.value = Tokens(token_of, lambda value: named(name, value))
        self.item = Tokens(token_of, lambda pair: named(f"{name}[{words_for(pair[0])}]", pair[1], columns=False))
        self.one_of_few = Tokens(token_of, lambda pair: named(f"{name}[{words_for(pair[0])}]", pair[1]))
        self.count = Tokens(token_of, lambda pair: counted(name, *pair))
        self.card = Tokens(token_of, lambda card: counted(name, card, 1))
        self.looked_up = Tokens(token_of, lambda pair: named(f"{OF_A_MOVE}{pair[0]}: {name}", pair[1]))
        self.last: list[Any] = [None] * MOST_SEATS  # for each viewer, a copy of what it held, and what came of that

    def __missing__(self, key: Hashable) -> "Part":
        part = self[key] = Part(f"{self.name}.{words_for(key)}".lstrip("."), self._token_of)
        return part


def _attributes(value: Any) -> dict[str, Any]:
    slots = {
        name: getattr(value, name, None) for base in type(value).__mro__ for name in getattr(base, "__slots__", ())
    }
    return {name: each for name, each in (slots | getattr(value, "__dict__", {})).items() if name[0] != "_"}


class Reader:
    """Reads positions for one survey, which says what attributes have an item for each seat or a fixed length."""

    def __init__(self, survey: Mapping[str, Any], token_of: Callable[[Named], int]) -> None:
        self._by_seat, self._fixed = set(survey.get("by seat", ())), set(survey.get("fixed", ()))
        self._root, self._token_of = Part("", token_of), token_of
        self._moves: dict[Hashable, tuple[list[int], str, tuple[Any, ...]]] = {}
        self.words: dict[str, tuple[str, str]] = {}  # the kind and the words of each whole move's feature
        self._tokens: list[int] = []
        self._tables: list[tuple[Part, Mapping[Any, Any]]] = []  # what the items of a move may be looked up in
        self._by_key: dict[type, list[tuple[Part, Mapping[Any, Any]]]] = {}  # the same, by the type of their keys
        self._seat = self._seats = 0
        self._unseen: Mapping[int, Mapping[Any, float]] = {}

    def position(
        self, sight: Mapping[str, Any], seat: int, seats: int, unseen: Mapping[int, Mapping[Any, float]]
    ) -> list[int]:
        """`unseen` has, by the id of each pile, how many of each card the seat would expect among its hidden ones."""
        root, self._tables, self._seat, self._seats, self._unseen = self._root, [], seat, seats, unseen
        tokens = self._tokens = [root["seat"].value[seat]]
        for name, value in sight.items():
            if type(value) in PLAIN:
                tokens.append(root[name].value[value])
            elif name in self._by_seat and len(value) == seats:
                self._by_seats(root[name], [*map(value.__getitem__, range(seats))], f"{name}[]" in self._fixed)
            else:
                self._read(root[name], value, name in self._fixed, 0)
        self._by_key = {}
        for table in self._tables:
            self._by_key.setdefault(type(next(iter(table[1]), None)), []).append(table)
        return tokens

    def _by_seats(self, part: Part, values: list[Any], fixed: bool) -> None:
        """From the viewer's on, with its lead over the best of the others. A move looks only into the viewer's own."""
        seat, tables = self._seat, self._tables
        turned = values[seat:] + values[:seat]
        if is_flat(values):
            if not is_simple(values):
                values = list(map(simple, values))
                turned = values[seat:] + values[:seat]
            self._tokens += map(part.one_of_few.__getitem__, enumerate(turned))
            tables.append((part, dict(enumerate(values))))
            if turned[1:] and {*map(type, turned)} <= {int, float}:
                lead = turned[0] - max(turned[1:])
                self._tokens.append(part["lead"].value[lead if type(lead) is int else simple(lead)])
            return
        self._read(part[0], turned[0], fixed, 1)
        own = len(tables)
        for step in range(1, self._seats):
            self._read(part[step], turned[step], fixed, 1)
        del tables[own:]

    def _read(self, part: Part, value: Any, fixed: bool, depth: int) -> None:
        kind = type(value)
        if isinstance(value, Pile):
            self._pile(part, value)
        elif (last := part.last[self._seat]) and type(last[0]) is kind and _are_equal(last[0], value):
            self._tokens += last[1]
            self._tables += last[2]
        elif kind in PLAIN or isinstance(value, Card | float | enum.Enum | np.generic):
            self._tokens.append(part.value[simple(value)])
        elif depth > DEEPEST or isinstance(value, UNSEEN) or callable(value):
            return
        elif isinstance(value, dict):
            self._mapping(part, value, depth, value)
        elif isinstance(value, list | tuple | collections.deque | np.ndarray):
            self._sequence(part, value.tolist() if isinstance(value, np.ndarray) else value, fixed, depth)
        elif isinstance(value, set | frozenset):
            self._bag(part, sorted(map(simple, value), key=words_for), latest=0)
        elif not hasattr(value, "to_numpy"):
            self._mapping(part, _attributes(value), depth)

    def _sequence(self, part: Part, items: Any, fixed: bool, depth: int) -> None:
        if fixed and items and all(type(item) is list and is_flat(item) for item in items):
            self._mapping(
                part, {(row, at): cell for row, cells in enumerate(items) for at, cell in enumerate(cells)}, depth
            )
        elif fixed or not (is_flat(items) or all(type(item) is tuple for item in items)):
            self._mapping(part, dict(zip(range(LONGEST), items, strict=False)), depth, items)
        else:
            self._bag(part, list(items if is_simple(items) else map(simple, items)))

    def _mapping(self, part: Part, items: Mapping[Any, Any], depth: int, source: Any = None) -> None:
        """`source` is the dict or list itself, which is remembered if nothing in it can change."""
        if not (is_simple(items) or all(type(key) is tuple and is_simple(key) for key in items)):
            items, source = {simple(key): value for key, value in items.items()}, None
        if not is_simple(items.values()):
            if not all(isinstance(value, float | np.generic) or type(value) in PLAIN for value in items.values()):
                for key, value in items.items():
                    self._read(part[key], value, False, depth + 1)
                return
            items, source = {key: simple(value) for key, value in items.items()}, None
        tokens = [*map((part.one_of_few if len(items) <= FEW else part.item).__getitem__, items.items())]
        key, first = next(iter(items.items()), (None, None))
        # A move that names a card has that card's columns already.
        tables = [] if isinstance(first, Card) and key == words_for(first) else [(part, dict(items))]
        if type(source) in (dict, list):
            part.last[self._seat] = source.copy(), tokens, tables
        self._tokens += tokens
        self._tables += tables

    def _bag(self, part: Part, items: Sequence[Any], latest: int = LATEST) -> None:
        """Items whose places mean little, but for the last few."""
        counts = collections.Counter(items)
        self._tokens += map(part.count.__getitem__, counts.items())
        self._tokens.append(part["size"].value[len(items)])
        self._tokens += map(part["latest"].item.__getitem__, enumerate(items[: -latest - 1 : -1] if latest else ()))
        self._tables.append((part, counts))

    def _pile(self, part: Part, pile: Pile) -> None:
        """A seat's cards count for their own pile, and towards all that the seat has."""
        seat, seen = self._seat, pile._seen_by(self._seat)
        whole = None if pile.owner is None else self._root["all cards"][(pile.owner - seat) % self._seats]
        if (last := part.last[seat]) and last[0] == seen and last[2] is whole:
            self._tokens += last[1]
        elif seen:
            try:
                tokens = self._cards(part, whole, seen, pile._top)
            except TypeError:  # cards of the user's own that cannot be hashed
                tokens = self._cards(part, whole, tuple(map(simple, seen)), pile._top)
            part.last[seat] = seen, tokens, whole
            self._tokens += tokens
        if unseen := self._unseen.get(id(pile)):
            expected = (part["unseen"] if whole is None else whole).count
            self._tokens += [expected[card, round(count, 2)] for card, count in unseen.items()]

    def _cards(self, part: Part, whole: Part | None, cards: Sequence[Any], top: int) -> list[int]:
        tokens = [part["size"].value[len(cards)], part["top"].item[0, cards[top]]]
        counts = _counts(cards) if len(cards) > LARGE else None
        for each in (part,) if whole is None else (part, whole):
            tokens += map(each.count.__getitem__, counts) if counts else map(each.card.__getitem__, cards)
        return tokens

    def move(self, move: Any, name: str = "") -> list[int]:
        """After `position`. `name` is the move in words, where it does not show them itself."""
        try:
            tokens, kind, keys = self._moves[move, name]
        except (KeyError, TypeError):
            key = simple(move), name
            tokens, kind, keys = self._moves[key] = self._moves.get(key) or self._new_move(*key)
            tokens = tokens + self._objects_in(move, kind)
        tokens = tokens + [
            part.looked_up[kind, table[key]]
            for key in keys
            for part, table in self._by_key.get(type(key), ())
            if key in table
        ]
        if type(keys[0]) is int and 0 <= keys[0] < self._seats:
            tokens.append(self._root["seats ahead"].looked_up[kind, (keys[0] - self._seat) % self._seats])
        return tokens

    def _objects_in(self, move: Any, kind: str) -> list[int]:
        """The attributes of the user's own objects in a move, which may change."""
        items = (item for item in (move if type(move) is tuple else (move,)) if not isinstance(item, Card | enum.Enum))
        pairs = (pair for item in items for pair in _attributes(item).items() if type(pair[1]) in (*PLAIN, float))
        return [self._root["its"][name].looked_up[kind, simple(value)] for name, value in pairs]

    def _new_move(self, move: Any, name: str) -> tuple[list[int], str, tuple[Any, ...]]:
        items = move if type(move) is tuple else (move,)
        kind, items = (items[0], items[1:]) if items and type(items[0]) is str else ("", items)
        words, opening = name or words_for(move), f"{OF_A_MOVE}{kind}"
        self.words[whole := f"{OF_A_MOVE}is {words}"] = kind, words
        found = [(opening, 1.0), (whole, 1.0)]
        for place, item in enumerate(items):
            found += named(f"{opening}: item {place}", item)[len(items) == 1 and isinstance(item, Card) :]
        keys = [*items, *(words_for(item) for item in items if isinstance(item, Card)), *([items] if items[1:] else [])]
        return [self._token_of(found)], kind, tuple(keys or [kind])


def _counts(cards: Sequence[Any]) -> list[tuple[Any, int]]:
    """Like cards mostly lie together, and comparing them is much quicker than hashing them."""
    return [(card, len([*run])) for card, run in itertools.groupby(cards)]


def _are_equal(plain: Any, value: Any) -> bool:
    try:
        return bool(plain == value)
    except ValueError:  # an array has taken an item's place
        return False
