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
from typing import Any, TypeVar

import numpy as np

from sim.kit.python.cards import Card, Cards
from sim.kit.python.dice import Die
from sim.kit.python.maps import Map
from sim.kit.python.mixes import Mix
from sim.kit.python.pieces import Deck, Hand, Pile
from sim.kit.python.rules import Context, Rules
from sim.kit.python.streams import Stream
from sim.kit.python.supply import Supply

ATOMS = frozenset[type](
    [int, float, bool, str, bytes, NoneType, range, type, FunctionType, BuiltinFunctionType, Cards, Map]
)
WRITTEN_IN_PYTHON = 1 << 9  # the flag of a heap type
MOST_KINDS = 1000  # each plan has card classes of its own, which should not be kept for ever
Game = TypeVar("Game", bound=Rules)
Memo = dict[Any, Any]
"""The copies made so far, by the `id` of their originals, as in `copy.deepcopy`.

`id` is slow under an audit hook, so our own pieces are kept apart, by themselves, until `deepcopy` needs them.
"""
PIECES, KEYED_BY_ITSELF = "pieces", frozenset({Pile, Hand, Deck, Stream, Context})

UNCHANGING: set[type] = set(ATOMS)
"""The atoms, and the classes of cards and enums that have been met."""


def _never_changes(kind: type) -> bool:
    if not issubclass(kind, (Card, enum.Enum)):
        return kind in ATOMS
    if len(UNCHANGING) > MOST_KINDS:
        UNCHANGING.intersection_update(ATOMS)
    UNCHANGING.add(kind)
    return True


def is_flat(items: Iterable[Any]) -> bool:
    """Whether none of the items can change. A tuple counts as what it holds."""
    for item in items:
        if type(item) not in UNCHANGING and not (is_flat(item) if type(item) is tuple else _never_changes(type(item))):
            return False
    return True


def is_flat_dict(table: dict[Any, Any]) -> bool:
    """Whether none of its keys and values can change.

    The keys need no look if the garbage collector does not track the dict, as it does any with a user's object in it.
    """
    if not gc.is_tracked(table):
        try:  # most hold counts, and a sum shows that several times as fast as a look at each
            return type(sum(table.values())) is int or is_flat(table.values())
        except (TypeError, ValueError, OverflowError):
            return is_flat(table.values())
    return is_flat(table.values()) and is_flat(table)


def copy_game(game: Game, memo: Memo) -> Game:
    """The same position and the same chance to come, with no log. `memo` has any parts that are already copied."""
    context = game._context
    twin = memo[id(game)] = object.__new__(type(game))
    twin_context = _copy_context(context, memo)
    pieces = memo[PIECES] = {context: twin_context}
    for name, stream in context.streams.items():
        twin_context.streams[name] = pieces[stream] = stream.__deepcopy__(memo)
    twin_context.piles = piles = [pile._twin(twin, twin_context) for pile in context.piles]
    if KEYED_BY_ITSELF.issuperset(map(type, piles)):
        pieces.update(zip(context.piles, piles, strict=True))
    else:
        memo.update(zip(map(id, context.piles), piles, strict=True))
    for pile, new in zip(context.piles, piles, strict=True):
        if isinstance(pile, Deck):
            new._refill, new._stream = clone(pile._refill, memo), twin_context.streams[pile._stream.name]
        if pile.__dict__:
            _copy_attributes(pile, new, memo)
    if context.box is not None:
        twin_context.box = twin_context.piles[context.box._number]
    if context.unchecked and is_flat(context.unchecked):
        context.unchecked = []
    if context.unchecked:  # the user's own objects are cards, and are copied too
        for new in twin_context.piles:
            new._cards = [clone(card, memo) for card in new._cards]
        twin_context.mixes = [_cloned_mix(mix, memo) if mix.cards else mix for mix in context.mixes]
        twin_context.unchecked = context.unchecked[:]
    if context.turned_up is not None:
        twin_context.turned_up = clone(context.turned_up, memo)
    _copy_attributes(game, twin, memo)
    return twin


def _copy_context(context: Context, memo: Memo) -> Any:
    """As yet with no piles or streams."""
    twin = object.__new__(type(context))
    Context.__init__(twin, context.key, None)
    twin.mixes, twin.names = context.mixes[:], context.names[:]
    twin.outcome, twin.winners = context.outcome, context.winners
    if type(context) is not Context:
        memo[id(context)] = twin
        for name in vars(context).keys() - vars(twin).keys():
            setattr(twin, name, clone(getattr(context, name), memo))
    elif context.after_shuffle:
        twin.after_shuffle = context.after_shuffle
    return twin


def _copy_attributes(original: object, twin: object, memo: Memo) -> None:
    attributes = {**original.__dict__}
    for name, value in attributes.items():
        if type(value) not in UNCHANGING:
            attributes[name] = clone(value, memo)
    object.__setattr__(twin, "__dict__", attributes)


def clone(value: Any, memo: Memo) -> Any:
    """As `copy.deepcopy`, several times faster on what games are made of."""
    kind: Any = type(value)
    if kind in KEYED_BY_ITSELF and value in (pieces := memo.get(PIECES, ())):
        return pieces[value]
    if kind in UNCHANGING or (kind is tuple and is_flat(value)):
        return value
    if (address := id(value)) in memo:
        return memo[address]
    twin: Any
    if kind is list:
        twin = memo[address] = value.copy()
        for item in value:
            if type(item) not in UNCHANGING:
                twin[:] = [clone(item, memo) for item in value]
                break
    elif kind is dict and is_flat_dict(value):
        twin = memo[address] = value.copy()
    elif kind is dict:
        twin = memo[address] = {}
        for key, item in value.items():
            twin[key if type(key) in UNCHANGING else clone(key, memo)] = clone(item, memo)
    elif kind is Die:
        twin = memo[address] = object.__new__(Die)
        _copy_attributes(value, twin, memo)
    elif kind is tuple:
        twin = tuple([clone(item, memo) for item in value])
    elif kind is Stream or kind is Supply:
        twin = memo[address] = value.__deepcopy__(memo)
    elif kind is set and is_flat(value):
        twin = memo[address] = set(iter(value))  # in the order that `deepcopy` gives
    elif (kind is collections.Counter and is_flat_dict(value)) or (kind is np.ndarray and not value.dtype.hasobject):
        twin = memo[address] = copy.copy(value)
    elif _never_changes(kind):
        twin = value
    elif kind is itertools.cycle:
        twin = memo[address] = itertools.cycle(clone(_one_round(value), memo))
    elif _is_plain(kind):
        twin = memo[address] = object.__new__(kind)
        _copy_attributes(value, twin, memo)
    else:
        memo.update({id(piece): copied for piece, copied in memo.pop(PIECES, {}).items()})
        twin = copy.deepcopy(value, memo)
    return twin


def _one_round(cycle: Iterator[Any]) -> list[Any]:
    """A cycle's next round, which leaves it where it was. Python 3.14 and later cannot copy one."""
    parts = [part for part in gc.get_referents(cycle) if part is not itertools.cycle]
    if any(operator.length_hint(part, -1) < 0 for part in parts):
        raise TypeError("a copy of the game cannot be made with this itertools.cycle in it. Cycle through a list")
    return list(itertools.islice(cycle, sum(map(operator.length_hint, parts))))


def _cloned_mix(mix: Mix, memo: Memo) -> Mix:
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


def _has_only_atoms(items: Iterable[Any]) -> bool:
    """Floats are left out, since one that is not a number differs from itself."""
    kinds = set(map(type, items))
    return float not in kinds and kinds <= UNCHANGING


def frozen(value: Any, within: tuple[int, ...] = ()) -> Hashable:
    """A hashable stand-in for a copy that a view gave, equal to another's if their contents are."""
    kind = type(value)
    if kind in UNCHANGING or _never_changes(kind):
        return value if value == value else "nan"
    is_sequence = isinstance(value, (list, tuple, collections.deque))
    if is_sequence and _has_only_atoms(value):
        return tuple(value)
    if kind is dict and _has_only_atoms(value.values()) and _has_only_atoms(value):
        return tuple(value.items())
    if (address := id(value)) in within:
        return within.index(address)
    within = (*within, address)
    if is_sequence:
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
