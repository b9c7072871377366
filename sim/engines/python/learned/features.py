"""What a seat sees of a stepped game, and each of its moves, as tokens of named numbers.

This runs at every decision, so most parts remember what they last held, and give the same tokens again.
"""

import collections
import enum
import functools
import itertools
from collections.abc import Callable, Hashable, Mapping, Sequence
from random import Random
from typing import Any

import numpy as np

from sim.engines.learned import OF_A_MOVE
from sim.engines.python.copying import is_flat
from sim.engines.python.learned.tokens import PLAIN, WHOLE_SHARE, Named, Tokens, counted, is_simple, named, simple
from sim.engines.python.unseen import Lot
from sim.kit.compiled.state import MOST_SEATS
from sim.kit.python.cards import Card
from sim.kit.python.dice import Die
from sim.kit.python.maps import Map
from sim.kit.python.pieces import Pile
from sim.kit.python.rules import Context, Rules, words_for

UNSEEN = (Rules, Context, Map, Die, Random, type)
NESTED = (dict, list, Pile)
DEEPEST, LONGEST, FEW = 5, 1024, 8  # levels of an attribute; items of a list; and items whose cards' columns count
LATEST = 2  # items at the end of a list that grows, which count by their place too
MOST_ROWS = 20_000
LARGE = 48  # cards in a pile, beyond which it is quicker to count them first


Table = tuple["Part", Mapping[Any, Any]]
"""What the items of a move may be looked up in."""


class Part(dict[Any, "Part"]):
    """One attribute of the game, with the tokens for all that it may hold. Its own parts are its items."""

    def __init__(self, name: str, token_of: Callable[[Named], int]) -> None:
        self.name, self._token_of = name, token_of
        self.value = Tokens(token_of, lambda value: named(name, value))
        self.item = Tokens(token_of, lambda pair: named(f"{name}[{words_for(pair[0])}]", pair[1], columns=False))
        self.one_of_few = Tokens(token_of, lambda pair: named(f"{name}[{words_for(pair[0])}]", pair[1]))
        self.count = Tokens(token_of, lambda pair: counted(name, *pair))
        self.rows: dict[tuple[Any, ...], tuple[list[int], Table]] = {}  # by the viewer and a value for each seat
        self._cards: dict[str, Tokens] = {}
        self.looked_up = Tokens(token_of, lambda pair: named(f"{OF_A_MOVE}{pair[0]}: {name}", pair[1]))
        self.last: list[Any] = [None] * MOST_SEATS  # for each viewer, a copy of what it held, and what came of that

    def cards(self, whole: "Part") -> Tokens:
        """For one card in this pile, which counts towards some `whole` as well."""
        if whole.name not in self._cards:
            names = dict.fromkeys([self.name, whole.name])
            self._cards[whole.name] = Tokens(
                self._token_of, lambda card: [each for name in names for each in counted(name, card, 1)]
            )
        return self._cards[whole.name]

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
        self._tables: list[Table] = []
        self._by_key: dict[type, list[Table]] = {}  # the same, by the type of their keys
        self._seat = self._seats = 0
        self._all_cards = [self._root["all cards"][step] for step in range(MOST_SEATS)]
        self._hidden: dict[int, Part] = {}  # by the id of each hidden pile, where its unseen cards count

    def position(self, sight: Mapping[str, Any], seat: int, seats: int, lots: Sequence[Lot]) -> list[int]:
        root, self._tables, self._seat, self._seats, self._hidden = self._root, [], seat, seats, {}
        tokens = self._tokens = [root["seat"].value[seat]]
        for name, value in sight.items():
            if type(value) in PLAIN:
                tokens.append(root[name].value[value])
            elif name in self._by_seat and len(value) == seats:
                self._by_seats(root[name], [*map(value.__getitem__, range(seats))], f"{name}[]" in self._fixed)
            else:
                self._read(root[name], value, name in self._fixed, 0)
        for lot in lots:
            self._expect(lot)
        self._by_key = {}
        for table in self._tables:
            self._by_key.setdefault(type(next(iter(table[1]), None)), []).append(table)
        return tokens

    def _by_seats(self, part: Part, values: list[Any], fixed: bool) -> None:
        """From the viewer's on. A move looks only into the viewer's own."""
        seat, tables = self._seat, self._tables
        if not isinstance(values[0], NESTED) and is_flat(values):
            key = seat, *(values if is_simple(values) else map(simple, values))
            tokens, table = part.rows.get(key) or self._row(part, key)
            self._tokens += tokens
            tables.append(table)
            return
        own = 0
        for step, value in enumerate(values[seat:] + values[:seat]):
            if isinstance(value, Pile):
                self._pile(part[step], value)
            else:
                self._read(part[step], value, fixed, 1)
            own = own if step else len(tables)
        del tables[own:]

    def _row(self, part: Part, key: tuple[Any, ...]) -> tuple[list[int], Table]:
        """A value for each seat, and the viewer's lead over the best of the others."""
        seat, *values = key
        turned = values[seat:] + values[:seat]
        tokens = [*map(part.one_of_few.__getitem__, enumerate(turned))]
        if turned[1:] and {*map(type, turned)} <= {int, float, bool}:
            tokens.append(part["lead"].value[simple(turned[0] - max(turned[1:]))])
        if len(part.rows) > MOST_ROWS:
            part.rows.clear()
        part.rows[key] = tokens, (part, dict(enumerate(values)))
        return part.rows[key]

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
        if not (cards := pile._cards):
            return
        seat = self._seat
        whole = part if pile.owner is None else self._all_cards[(pile.owner - seat) % self._seats]
        if not pile._sight >> seat & 1:
            self._hidden[id(pile)] = part["unseen"] if whole is part else whole
            cards = [card if mark[0] >> seat & 1 else None for card, mark in zip(cards, pile._marks, strict=True)]
        if not ((last := part.last[seat]) and last[0] == cards and last[2] is whole):
            try:
                tokens = self._cards(part, whole, cards, pile._top)
            except TypeError:  # cards of the user's own that cannot be hashed
                tokens = self._cards(part, whole, list(map(simple, cards)), pile._top)
            last = part.last[seat] = cards.copy(), tokens, whole
        self._tokens += last[1]

    def _cards(self, part: Part, whole: Part, cards: Sequence[Any], top: int) -> list[int]:
        tokens = [part["size"].value[len(cards)], part["top"].item[0, cards[top]]]
        if len(cards) <= LARGE:
            return [*tokens, *map(part.cards(whole).__getitem__, cards)]
        counts = _counts(cards)
        return [
            *tokens,
            *map(part.count.__getitem__, counts),
            *map(whole.count.__getitem__, counts if whole is not part else ()),
        ]

    def _expect(self, lot: Lot) -> None:
        """Each hidden pile has its share of a lot's cards, which go by name, since their order is a secret."""
        shares: dict[int, tuple[Part, int]] = {}
        for pile, places in lot.places.items():
            if (part := self._hidden.get(pile)) is not None:
                shares[id(part)] = part, places + shares.get(id(part), (part, 0))[1]
        try:
            counts = collections.Counter(lot.cards)
        except TypeError:
            counts = collections.Counter(map(simple, lot.cards))
        items = [(card, counts[card]) for card in sorted(counts, key=_name_of)]
        for part, places in shares.values():
            share = min(-1, WHOLE_SHARE * places // len(lot.cards))
            self._tokens += share, *map(part.count.__getitem__, items), WHOLE_SHARE

    def add_move(self, move: Any, name: str = "") -> None:
        """To the tokens that `position` gave. `name` is the move in words, where it does not show them itself."""
        tokens, by_key = self._tokens, self._by_key
        try:
            own, kind, keys = self._moves[move, name]
        except (KeyError, TypeError):
            key = simple(move), name
            own, kind, keys = self._moves[key] = self._moves.get(key) or self._new_move(*key)
            own = own + self._objects_in(move, kind)
        tokens += own
        for key in keys:
            for part, table in by_key.get(type(key), ()):
                if key in table:
                    tokens.append(part.looked_up[kind, table[key]])
        if type(keys[0]) is int and 0 <= keys[0] < self._seats:
            tokens.append(self._root["seats ahead"].looked_up[kind, (keys[0] - self._seat) % self._seats])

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


_name_of = functools.lru_cache(maxsize=4096, typed=True)(words_for)


def _counts(cards: Sequence[Any]) -> list[tuple[Any, int]]:
    """Like cards mostly lie together, and comparing them is much quicker than hashing them."""
    return [(card, len([*run])) for card, run in itertools.groupby(cards)]


def _are_equal(plain: Any, value: Any) -> bool:
    try:
        return bool(plain == value)
    except ValueError:  # an array has taken an item's place
        return False
