"""Copies of a game's state: whole, or frozen for comparing."""

import collections
import copy
import enum
import functools
import gc
import itertools
import operator
from collections.abc import Hashable, Iterable, Iterator
from types import BuiltinFunctionType, FunctionType, NoneType
from typing import Any

import numpy as np

from sim.kit.python.cards import Card, Cards
from sim.kit.python.dice import Die
from sim.kit.python.maps import Map
from sim.kit.python.mixes import Mix
from sim.kit.python.pieces import Pile
from sim.kit.python.rules import Context, Rules
from sim.kit.python.streams import Stream
from sim.kit.python.supply import Supply

ATOMS = frozenset({int, float, bool, str, bytes, NoneType, range, type, FunctionType, BuiltinFunctionType, Cards, Map})
WRITTEN_IN_PYTHON = 1 << 9  # the flag of a heap type
OURS = (Rules, Context, Pile, Die)


def is_flat(items: Iterable[Any]) -> bool:
    """Whether none of the items can change."""
    # A generator would double the cost.
    for kind in set(map(type, items)):  # noqa: SIM110
        if kind not in ATOMS and not issubclass(kind, Card):
            return False
    return True


def clone(value: Any, memo: dict[int, Any]) -> Any:
    """As `copy.deepcopy`, several times faster on what games are made of."""
    kind: Any = type(value)
    if kind in ATOMS or isinstance(value, Card):
        return value
    if id(value) in memo:
        return memo[id(value)]
    if kind is list and is_flat(value):
        twin: Any = value[:]
        memo[id(value)] = twin
    elif kind is list:
        twin = []
        memo[id(value)] = twin
        twin += [item if type(item) in ATOMS else clone(item, memo) for item in value]
    elif kind is dict:
        twin = memo[id(value)] = {}
        for key, item in value.items():
            twin[key if type(key) in ATOMS else clone(key, memo)] = item if type(item) in ATOMS else clone(item, memo)
    elif kind is tuple:
        twin = value if is_flat(value) else tuple([clone(item, memo) for item in value])
    elif isinstance(value, OURS):
        twin = memo[id(value)] = object.__new__(kind)
        for name, item in vars(value).items():
            if name == "_marks" and isinstance(value, Pile):
                twin._marks = item[:]
            elif name == "mixes" and isinstance(value, Context):
                twin.mixes = [_cloned_mix(mix, memo) if mix.cards else mix for mix in item]
            else:
                setattr(twin, name, item if type(item) in ATOMS else clone(item, memo))
    elif kind is Stream or kind is Supply:
        twin = memo[id(value)] = value.__deepcopy__(memo)
    elif kind is itertools.cycle:
        twin = memo[id(value)] = itertools.cycle(clone(_one_round(value), memo))
    elif _is_plain(kind):
        twin = memo[id(value)] = object.__new__(kind)
        vars(twin).update({name: clone(item, memo) for name, item in vars(value).items()})
    else:
        twin = copy.deepcopy(value, memo)
    return twin


def _one_round(cycle: Iterator[Any]) -> list[Any]:
    """A cycle's next round, which leaves it where it was. Python 3.14 and later cannot copy one."""
    parts = [part for part in gc.get_referents(cycle) if part is not itertools.cycle]
    if any(operator.length_hint(part, -1) < 0 for part in parts):
        raise TypeError("a copy of the game cannot be made with this itertools.cycle in it. Cycle through a list")
    return list(itertools.islice(cycle, sum(map(operator.length_hint, parts))))


def _cloned_mix(mix: Mix, memo: dict[int, Any]) -> Mix:
    if is_flat(mix.cards + mix.lacks):
        return mix
    return mix._replace(cards=clone(mix.cards, memo), lacks=clone(mix.lacks, memo))


@functools.lru_cache(maxsize=256)
def _is_plain(kind: type) -> bool:
    """Whether an object is no more than its attributes, as those of most dataclasses are."""
    special = {"__slots__", "__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__new__"}
    return (
        all(
            base.__flags__ & WRITTEN_IN_PYTHON and "__weakref__" in dir(base) and not special & set(vars(base))
            for base in kind.__mro__[:-1]
        )
        and kind is not object
    )


def frozen(value: Any, within: tuple[int, ...] = ()) -> Hashable:
    """A hashable stand-in for a copy that a view gave, equal to another's if their contents are."""
    kind = type(value)
    if kind in ATOMS or isinstance(value, Card | enum.Enum):
        return value if value == value else "nan"
    if id(value) in within:
        return within.index(id(value))
    within = (*within, id(value))
    if isinstance(value, list | tuple | collections.deque):
        if is_flat(value) and float not in map(type, value):
            return tuple(value)
        return tuple([frozen(item, within) for item in value])
    if isinstance(value, dict):
        return tuple([(frozen(key, within), frozen(item, within)) for key, item in value.items()])
    if isinstance(value, set | frozenset):
        return frozenset(frozen(item, within) for item in value)
    if isinstance(value, np.ndarray | np.generic):
        return frozen(value.tolist(), within)
    if kind is itertools.cycle:
        return frozen(_one_round(value), within)
    if kind.__module__.startswith("pandas") and hasattr(value, "to_dict"):
        return frozen(value.to_dict(), within)
    if isinstance(value, Iterator):
        return kind.__name__, operator.length_hint(value)  # its repr has an address
    if getattr(kind, "_is_view", False):
        return None
    slots = [name for base in kind.__mro__ for name in getattr(base, "__slots__", ()) if not name.startswith("__")]
    parts = {name: getattr(value, name, None) for name in slots} | getattr(value, "__dict__", {})
    return (kind.__name__, frozen(parts, within)) if parts or hasattr(value, "__dict__") else repr(value)
