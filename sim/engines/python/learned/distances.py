"""Features of a map: how far a seat's pawn is from each kind of space, and which moves bring it nearer."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from sim.engines.learned import OF_A_MOVE, named_number
from sim.engines.python.copying import is_flat
from sim.engines.python.learned.tokens import Named, Tokens
from sim.kit.python.cards import Card
from sim.kit.python.pieces import Pile
from sim.kit.python.rules import words_for

MOST_KINDS = 32  # of space, under one attribute
MOST_KEPT = 20_000


class Distances:
    """From a survey's `map`: its `spaces`, the `steps` between any two, and the attribute that holds the `pawn`."""

    def __init__(self, survey: Mapping[str, Any], token_of: Callable[[Named], int]) -> None:
        self._pawn, self._steps = survey["pawn"], survey["steps"]
        self._places: dict[Any, int] = {name: place for place, name in enumerate(survey["spaces"])}
        self._numbered = all(name.isdecimal() for name in self._places)
        self._marked = {(name, value): sum(1 << place for place in places) for name, value, places in survey["marked"]}
        self._nearest: dict[int, list[float]] = {}
        self._away = Tokens(token_of, lambda key: named_number(f"steps to {key[0]}={words_for(key[1])}", key[2]))
        self._here = Tokens(
            token_of, lambda key: [(f"{key[0]} where {key[1]}={words_for(key[2])} is {words_for(key[3])}", 1.0)]
        )
        self._nearer = Tokens(
            token_of, lambda key: [(f"{OF_A_MOVE}{key[0]}: {key[1]} {key[2]}={words_for(key[3])}", 1.0)]
        )
        self._kinds: list[tuple[str, Any, list[float]]] = []
        self._start: int | None = None

    def _place_of(self, value: Any) -> int | None:
        if not (type(value) in (int, str, tuple) or isinstance(value, Card)):
            return None
        return self._places.get(words_for(value))

    def _distances(self, spaces: int) -> list[float]:
        """From each space to the nearest of a set."""
        if spaces not in self._nearest:
            if len(self._nearest) > MOST_KEPT:
                self._nearest.clear()
            goals = [place for place in range(len(self._steps)) if spaces >> place & 1]
            self._nearest[spaces] = [min(row[goal] for goal in goals) for row in self._steps]
        return self._nearest[spaces]

    def _by_space(self, sight: Mapping[str, Any], seat: int) -> Iterator[tuple[str, dict[int, Any]]]:
        """The attributes that say something of spaces, each with its value on those."""
        for name, value in sight.items():
            if isinstance(value, Pile):
                value = set(value._seen_by(seat)) if is_flat(value._cards) else None
            if name == self._pawn and isinstance(value, list | dict):
                pairs: Any = ((value[other], "another seat") for other in range(len(value)) if other != seat)
            elif type(value) is list and self._numbered and len(value) >= len(self._places) and is_flat(value):
                pairs = enumerate(value)
            elif isinstance(value, dict) and is_flat(value.values()):
                pairs = value.items()
            elif isinstance(value, list | set | Card | str) and not self._numbered:
                pairs = ((each, True) for each in (value if isinstance(value, list | set) else [value]))
            else:
                continue
            if found := {place: each for key, each in pairs if (place := self._place_of(key)) is not None}:
                yield name, dict(sorted(found.items()))

    def position(self, sight: Mapping[str, Any], seat: int) -> list[int]:
        boards, kinds = dict(self._by_space(sight, seat)), dict(self._marked)
        for name, board in boards.items():
            if len(set(board.values())) <= MOST_KINDS:
                for place, value in board.items():
                    kinds[name, value] = kinds.get((name, value), 0) | 1 << place
        self._kinds = [(name, value, self._distances(spaces)) for (name, value), spaces in kinds.items()]
        pawn = sight.get(self._pawn)
        self._start = start = self._place_of(pawn[seat] if isinstance(pawn, list | dict) else pawn)
        tokens = [] if start is None else [self._away[name, value, steps[start]] for name, value, steps in self._kinds]
        # A board of names that is laid out anew for each game says which space is which on the others.
        for label, names in boards.items():
            if len(set(names.values())) == len(self._places):
                for name, board in boards.items():
                    if name != label:
                        tokens += [self._here[name, label, names[place], value] for place, value in board.items()]
        return tokens

    def move(self, move: Any) -> list[int]:
        """After `position`. With no pawn to start from, a move's space is told by what it is on or next to."""
        items: Sequence[Any] = move if type(move) is tuple else (move,)
        goal = next(
            (place for item in (*reversed(items), items[1:]) if (place := self._place_of(item)) is not None), None
        )
        if goal is None:
            return []
        kind, start = items[0] if type(items[0]) is str and items[1:] else "", self._start
        if start is None:
            return [
                self._nearer[kind, "beside" if steps[goal] else "on", name, value]
                for name, value, steps in self._kinds
                if steps[goal] < 2
            ]
        return [
            self._nearer[kind, "nearer", name, value]
            for name, value, steps in self._kinds
            if steps[goal] < steps[start] < math.inf
        ]
