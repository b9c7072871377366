"""Features of a map: how far a seat's pawn is from each kind of space, and which moves bring it nearer."""

import contextlib
import functools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sim.engines.learned import OF_A_MOVE, named_number
from sim.engines.python.copying import is_flat
from sim.engines.python.learned.tokens import Named, Tokens
from sim.kit.python.cards import Card
from sim.kit.python.pieces import Pile
from sim.kit.python.rules import words_for

MOST_KINDS = 32  # of space, under one attribute
MOST_KEPT, BOARDS_KEPT = 4096, 32  # boards seldom recur, and many would slow the garbage collector
MAY_HOLD_SPACES = (list, dict, set, str, Card, Pile)


class Board(NamedTuple):
    """What one attribute says of the spaces. `kinds` has each of its values, with the steps from any space to one."""

    name: str
    values: dict[int, Any]
    kinds: list[tuple[Any, list[int]]]
    tokens: dict[Hashable, list[int]]  # what has been asked of it so far


class Distances:
    """From a survey's `map`: its `spaces`, the `steps` between any two, and the attribute that holds the `pawn`."""

    def __init__(self, survey: Mapping[str, Any], token_of: Callable[[Named], int]) -> None:
        self._pawn, self._steps = survey["pawn"], survey["steps"]
        self._places: dict[str, int] = {name: place for place, name in enumerate(survey["spaces"])}
        self._numbered = all(name.isdecimal() for name in self._places)
        self._distances = functools.lru_cache(MOST_KEPT)(self._to_nearest)
        self._board = functools.lru_cache(BOARDS_KEPT)(self._new_board)
        self._goal = functools.lru_cache(MOST_KEPT)(self._kind_and_goal)
        self._place = functools.lru_cache(MOST_KEPT, typed=True)(self._place_of)
        self._marked = [
            Board(name, {}, [(value, self._to_nearest(tuple(places)))], {}) for name, value, places in survey["marked"]
        ]
        self._away = Tokens(token_of, lambda key: named_number(f"steps to {key[0]}={words_for(key[1])}", key[2]))
        self._here = Tokens(
            token_of, lambda key: [(f"{key[0]} where {key[1]}={words_for(key[2])} is {words_for(key[3])}", 1.0)]
        )
        self._nearer = Tokens(
            token_of, lambda key: [(f"{OF_A_MOVE}{key[0]}: {key[1]} {key[2]}={words_for(key[3])}", 1.0)]
        )
        self._boards: list[Board] = []
        self._start: int | None = None

    def _place_of(self, value: Any) -> int | None:
        return (
            self._places.get(words_for(value)) if type(value) in (int, str, tuple) or isinstance(value, Card) else None
        )

    def _to_nearest(self, goals: tuple[int, ...]) -> list[int]:
        return [min(row[goal] for goal in goals) for row in self._steps]

    def _pairs(self, name: str, value: Any, seat: int) -> Iterable[tuple[Any, Any]]:
        """What may be spaces in an attribute, each with its value there."""
        if name == self._pawn:
            others = (other for other in range(len(value)) if other != seat) if isinstance(value, list | dict) else ()
            return [(value[other], "another seat") for other in others]
        if isinstance(value, dict):
            return value.items() if is_flat(value.values()) else ()
        if self._numbered:
            return (
                enumerate(value) if type(value) is list and len(value) >= len(self._places) and is_flat(value) else ()
            )
        if isinstance(value, Pile):
            value = [*value._seen_by(seat)]
        return [(each, True) for each in (value if isinstance(value, list | set) else [value])]

    def _new_board(self, name: str, pairs: tuple[tuple[Any, Any], ...]) -> Board | None:
        values = dict(sorted({place: each for key, each in pairs if (place := self._place(key)) is not None}.items()))
        spaces: dict[Any, list[int]] = {}
        for place, value in values.items():
            spaces.setdefault(value, []).append(place)
        kinds = [(value, self._distances(tuple(places))) for value, places in spaces.items()]
        return Board(name, values, kinds if len(kinds) <= MOST_KINDS else [], {}) if values else None

    def position(self, sight: Mapping[str, Any], seat: int) -> list[int]:
        self._boards = boards = self._marked.copy()
        for name, value in sight.items():
            if isinstance(value, MAY_HOLD_SPACES) and (pairs := tuple(self._pairs(name, value, seat))):
                with contextlib.suppress(TypeError):  # what cannot be hashed is no space
                    boards += filter(None, [self._board(name, pairs)])
        pawn = sight.get(self._pawn)
        self._start = start = self._place_of(pawn[seat] if isinstance(pawn, list | dict) else pawn)
        tokens: list[int] = []
        if start is not None:
            for name, _, kinds, known in boards:
                if start not in known:
                    known[start] = [self._away[name, value, steps[start]] for value, steps in kinds]
                tokens += known[start]
        # A board of names that is laid out anew for each game says which space is which on the others.
        for label, names, kinds, _ in boards:
            for name, values, _, _ in boards if len(kinds) == len(self._places) else ():
                if name != label:
                    tokens += [self._here[name, label, names[place], value] for place, value in values.items()]
        return tokens

    def _kind_and_goal(self, move: Any) -> tuple[str, int | None]:
        items = move if type(move) is tuple else (move,)
        places = (place for item in (*reversed(items), items[1:]) if (place := self._place_of(item)) is not None)
        return items[0] if items[1:] and type(items[0]) is str else "", next(places, None)

    def move(self, move: Any) -> list[int]:
        """After `position`. With no pawn to start from, a move's space is told by what it is on or next to."""
        try:
            kind, goal = self._goal(move)
        except TypeError:
            kind, goal = self._kind_and_goal(move)
        if goal is None:
            return []
        tokens, start = [], self._start
        for name, _, kinds, known in self._boards:
            if (key := (kind, start, goal)) not in known:
                ways = ((value, _way(steps, start, goal)) for value, steps in kinds)
                known[key] = [self._nearer[kind, way, name, value] for value, way in ways if way]
            tokens += known[key]
        return tokens


def _way(steps: Sequence[int], start: int | None, goal: int) -> str:
    if start is None:
        return {0: "on", 1: "beside"}.get(steps[goal], "")
    return "nearer" if steps[goal] < steps[start] else ""
