"""The Python side of reading a position: what each object is, and what each feature is called."""

import collections
import dataclasses
import enum
import functools
import types
from collections.abc import Iterator, Mapping
from random import Random
from typing import Any

import numpy as np

from sim.engines.learned import OF_A_MOVE, features_known
from sim.engines.network.layers import UNKNOWN, Feature
from sim.engines.network.player import Player
from sim.engines.python.learned.distances import Board
from sim.engines.python.learned.paths import NAMES, POSITION, ROOTS, SPACE, Key, Node, Paths, Step, Trait, child
from sim.engines.python.learned.snapshot import REMEMBERED, Column, Form, Item, Snapshot, Symbol
from sim.kit._runtime.numba.objects import object_at
from sim.kit.declaring.records import Record, dtype_of
from sim.kit.python.cards import Card
from sim.kit.python.dice import Die
from sim.kit.python.maps import Map
from sim.kit.python.pieces import Pile
from sim.kit.python.rules import Context, Rules, words_for

UNSEEN = (Rules, Context, Map, Die, Random, type, types.ModuleType)
FORMS: dict[Any, Form] = {
    UNSEEN: Form.NOTHING,
    (str, Card, enum.Enum, type(None)): Form.SYMBOL,
    bool: Form.SWITCH,
    int: Form.WHOLE,
    float: Form.NUMBER,
    tuple: Form.TUPLE,
    list: Form.LIST,
    dict: Form.DICT,
    Pile: Form.PILE,
    (set, frozenset, collections.deque, np.ndarray, np.generic): Form.OTHER,
}
SURVEYED = {"by seat": Trait.BY_SEAT, "fixed": Trait.FIXED, "marks": Trait.MARKED_BY_SEATS}
ROOT_NAMES = ["", "", OF_A_MOVE.strip(), "", "a pawn", "all cards"]
PLAYERS_KEPT = 8


def form_of(kind: type) -> Form:
    for kinds, form in FORMS.items():
        if issubclass(kind, kinds):
            return form
    if hasattr(kind, "to_numpy") or any("__call__" in vars(base) for base in kind.__mro__):
        return Form.NOTHING
    has_slots = any(vars(base).get("__slots__") for base in kind.__mro__)
    return Form.OTHER if has_slots else Form.OBJECT if kind.__dictoffset__ else Form.NOTHING


def _attributes(value: Any) -> dict[str, Any]:
    if hasattr(value, "_asdict"):
        return {name: cell for name, cell in value._asdict().items() if name not in ("name", "copies")}
    slots = (name for base in type(value).__mro__ for name in vars(base).get("__slots__", ()))
    found = {name: getattr(value, name, None) for name in slots} | getattr(value, "__dict__", {})
    return {name: each for name, each in found.items() if name[0] != "_"}


def _plain(value: Any) -> Any:
    """What stands in for a value of the form OTHER."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return dict.fromkeys(sorted(value, key=words_for), True)
    return list(value) if isinstance(value, collections.deque) else _attributes(value)


def _never_changes(value: Any) -> bool:
    if type(value) is tuple:
        return all(map(_never_changes, value))
    if dataclasses.is_dataclass(value):
        return bool(value.__dataclass_params__.frozen) and _never_changes(tuple(_attributes(value).values()))  # type: ignore[union-attr]
    is_row = isinstance(value, tuple) and _never_changes(tuple(value))
    return is_row or isinstance(value, str | int | float | Card | enum.Enum | None)


class _Table:
    """Records that are added one by one, for a kernel that finds them by an address in `home`."""

    def __init__(self, record: type[Record], home: Any, field: str, size: int = 256) -> None:
        self._home, self._field, self.used, self.rows = home, field, 0, np.zeros(size, dtype_of(record))
        home[field] = self.rows.ctypes.data

    def grow(self) -> int:
        self.rows = np.concatenate([self.rows.view(np.uint8), np.zeros(self.rows.nbytes, np.uint8)]).view(
            self.rows.dtype
        )
        self._home[self._field] = self.rows.ctypes.data
        return len(self.rows)

    def add(self, *fields: Any) -> int:
        if self.used == len(self.rows):
            self.grow()
        self.rows[self.used] = fields
        self.used += 1
        return self.used - 1


class Vocabulary:
    """For one survey of one game. `names` has the name of each node so far, and `words` the kind and the words of each
    whole move's."""

    def __init__(self, survey: Mapping[str, Any]) -> None:
        self._survey, self.names = survey, list(ROOT_NAMES)
        self.words: dict[int, tuple[str, str]] = {}
        self.paths, self.shot, self.board = (np.zeros(1, dtype_of(record)) for record in (Paths, Snapshot, Board))
        self._nodes, self._items = _Table(Node, self.paths, "nodes", 4096), _Table(Item, self.shot, "items", 1024)
        self._symbols, self._columns = _Table(Symbol, self.shot, "symbols"), _Table(Column, self.shot, "columns")
        self._symbols.add(0, 0, 0, False, False)  # 0 is no symbol
        self.paths["count"], self.paths["room"], self.shot["room"] = len(ROOTS), 4096, 1024
        self._keys: dict[str, int] = {}
        self._texts: list[str] = []
        self._symbol_numbers: dict[Any, int] = {}
        self._answers = self.shot["answers"][0]
        self._asked: list[Any] = [None] * REMEMBERED  # kept alive, so that no other object takes their addresses
        self.stand_ins: list[Any] = []  # the same, for one decision
        self._functions = {"form_of": self._form_of, "symbol_of": self._symbol_of, "stand_in": self._stand_in}
        for name, function in self._functions.items():
            self.shot[name] = id(function)
        self._features: dict[Any, Any] = {}
        self._spaces = {name: place for place, name in enumerate(survey.get("map", {}).get("spaces", ()))}
        if self._spaces:
            self._lay_out_map(survey["map"])

    @property
    def size(self) -> int:
        return len(self.names) + self._symbols.used

    def _lay_out_map(self, found: Mapping[str, Any]) -> None:
        board, count = self.board[0], len(self._spaces)
        board["spaces"], board["are_numbered"] = count, all(name.isdecimal() for name in self._spaces)
        board["steps"][:count, :count] = found["steps"]
        printed = [
            (self.key_of(value), self.node_of(name), self.node_of(f"{name}={value}"), space, 0, False)
            for name, value, spaces in found["marked"]
            for space in spaces
        ][: len(board["marks"]) // 2]
        board["printed"] = len(printed)
        for place, mark in enumerate(printed):
            board["marks"][place] = mark

    def key_of(self, text: str) -> int:
        if text not in self._keys:
            self._keys[text] = 4 * len(self._texts) + Key.WORD
            self._texts.append(text)
        return self._keys[text]

    def node_of(self, name: str) -> int:
        """For a feature that Python names itself."""
        if self.paths["count"][0] == self.paths["room"][0]:
            self.paths["room"] = self._nodes.grow()
        return child(self.paths[0], POSITION, Step.NEXT.value, self.key_of(name))

    def _remember(self, question: int, asked: Any, answer: int) -> int:
        self._asked[question % REMEMBERED], self._answers[question % REMEMBERED] = asked, (question, answer)
        return answer

    def _form_of(self, address: int) -> int:
        return self._remember(address + 1, kind := object_at(address), int(form_of(kind)))

    def _stand_in(self, address: int) -> int:
        plain = _plain(object_at(address))
        self.stand_ins.append(plain if form_of(type(plain)) != Form.OTHER else None)
        return id(self.stand_ins[-1])

    def _cells(self, value: Any) -> Iterator[tuple[int, int, float]]:
        for heading, cell in () if isinstance(value, (enum.Enum, *UNSEEN)) else _attributes(value).items():
            if isinstance(cell, str | enum.Enum):
                yield self.key_of(heading), self.key_of(words_for(cell)), 1.0
            elif isinstance(cell, int | float | np.number) and cell and cell == cell:
                yield self.key_of(heading), 0, float(f"{cell:.3g}")

    def _symbol_of(self, address: int) -> int:
        value = object_at(address)
        text = f"{value:.3g}" if isinstance(value, float) else words_for(value)
        name = 4 * int(value) + Key.WHOLE if isinstance(value, np.integer) else self.key_of(text)
        cells = () if type(value) in (str, int, tuple) else tuple(self._cells(value))
        if (known := (name, cells, type(value) is str)) not in self._symbol_numbers:
            first = self._columns.used
            for cell in cells:
                self._columns.add(*cell)
            self._symbol_numbers[known] = self._symbols.add(name, first, len(cells), known[2], text.startswith("_"))
        number = self._symbol_numbers[known]
        return self._remember(address, value, number) if _never_changes(value) else number

    def make_room(self) -> None:
        """After a reading that ran short."""
        if self.paths["count"][0] == self.paths["room"][0]:
            self.paths["room"] = self._nodes.grow()
        if self.shot["count"][0] == self.shot["room"][0]:
            self.shot["room"] = self._items.grow()

    def _text(self, key: int) -> str:
        number, kind = divmod(key, 4)
        return self._texts[number] if kind == Key.WORD else self.names[number] if kind == Key.NODE else str(number)

    def name_new_nodes(self) -> None:
        first, nodes = len(self.names), self._nodes.rows
        new = nodes[first : self.paths["count"][0]][["parent", "step", "key"]].tolist()
        for number, (parent, step, key) in enumerate(new, first):
            above, text = self.names[parent], self._text(key)
            self.names.append(NAMES[step].format(parent=above, key=text) if above else text)
            if parent == POSITION and step == Step.PART:
                nodes["traits"][number] = self._traits(text)
            elif parent == SPACE:
                nodes["number"][number] = self._spaces.get(text, UNKNOWN)
            elif step == Step.OWNER and text in (marks := self._survey["marks"][above]):
                nodes["number"][number] = marks.index(text)
            elif step == Step.WHOLE_MOVE:
                self.words[number] = above[len(OF_A_MOVE) :], text

    def _traits(self, name: str) -> int:
        traits = [trait for key, trait in SURVEYED.items() if name in self._survey.get(key, ())]
        traits += [Trait.FIXED_ITEMS] * (f"{name}[]" in self._survey.get("fixed", ()))
        return sum(traits + [Trait.PAWN] * (name == self._survey.get("map", {}).get("pawn")))

    def features_for(self, player: Player) -> Any:
        """What a player knows of each node so far. Players in training mostly know the same names as the last."""
        key = _knowledge(player)
        known = self._features.pop(key, np.zeros(0, dtype_of(Feature)))
        if len(known) < len(self.names):
            known = np.concatenate([known, features_known(player, self.names[len(known) :])])
        self._features = dict([*self._features.items(), (key, known)][-PLAYERS_KEPT:])
        return known


@functools.lru_cache(maxsize=PLAYERS_KEPT)
def _knowledge(player: Player) -> tuple[str, bytes]:
    return "\n".join(player.names), player.scaling.tobytes()
