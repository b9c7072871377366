"""What one seat sees of a `kit.Rules` game."""

import inspect
from types import FunctionType, MethodType
from typing import Any

from sim.engines.plan import Plan
from sim.engines.python.copying import ATOMS, clone, is_flat
from sim.kit.errors import did_you_mean
from sim.kit.python.dice import Die
from sim.kit.python.pieces import Pile
from sim.kit.python.rules import Rules
from sim.kit.python.streams import StreamRandom
from sim.kit.python.supply import Supply


class View:
    """A copy of each attribute of the game, made as it is read. Those that start with "_" are left out.

    A deck, hand or pile is a tuple, with None for each card that the seat does not know. `seat` is the viewer.
    The game's own methods and properties work too, on what the view holds.
    """

    __slots__ = ("_game", "_kept", "seat")
    _is_view = True

    def __init__(self, game: Rules, seat: int) -> None:
        self._game, self.seat = game, seat
        self._kept: dict[str, Any] | None = None  # the copies made for this decision

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f'the view has no "{name}": attributes that start with "_" are hidden')
        game = self._game
        if name in (known := game.knows(self.seat)):
            return self._copy(known[name])
        declared = inspect.getattr_static(type(game), name, None)
        if isinstance(declared, property):
            return declared.__get__(self)
        if isinstance(declared, FunctionType):
            return MethodType(declared, self)
        if not hasattr(game, name):
            raise AttributeError(f'the view has no "{name}".{did_you_mean(name, dir(self))}')
        setattr(type(self), name, _reader(name))
        return getattr(self, name)

    def _copy(self, value: Any) -> Any:
        if isinstance(value, Pile):
            seen = value._seen_by(self.seat)
            return seen if is_flat(seen) else clone(seen, self._masks())
        kind = type(value)
        if kind is list and is_flat(value):
            return value[:]
        if kind is dict and is_flat(value) and is_flat(value.values()):
            return value.copy()
        if kind is Supply or (kind is tuple and is_flat(value)):
            return clone(value, {})
        if kind is list and all(isinstance(item, Pile) for item in value):
            return [self._copy(pile) for pile in value]
        if kind is list and all(type(item) is dict and is_flat(item) and is_flat(item.values()) for item in value):
            return [item.copy() for item in value]
        return clone(value, self._masks())

    def _masks(self) -> dict[int, Any]:
        """A memo under which a copy reaches nothing hidden, however deep in the user's objects a pile lies."""
        game, context = self._game, self._game._context
        masks: dict[int, Any] = {id(game): self, id(context): None}
        for stream in context.streams.values():
            masks[id(stream)] = None
        for pile in context.piles:
            masks[id(pile)] = _Unread(pile, self.seat)
        return _Masks(masks)

    def __dir__(self) -> list[str]:
        game = self._game
        dials = [name for name in vars(type(game)) if not name.startswith("_")]
        return list(dict.fromkeys([*dials, *shown_names(game, self.seat)]))

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in shown_names(self._game, self.seat))
        return f"View({', '.join(shown)})"


class _Unread:
    def __init__(self, pile: Pile, seat: int) -> None:
        self.pile, self.seat = pile, seat


class _Masks(dict[int, Any]):
    """Works out what a seat sees of a pile only if the copy reaches it."""

    def __getitem__(self, key: int) -> Any:
        found = super().__getitem__(key)
        if type(found) is _Unread:
            self[key] = ()  # a card may lead back to its pile
            seen = self[-key] = found.pile._seen_by(found.seat)  # kept, so that its id is not used again
            found = self[key] = clone(seen, self)
        return found

    def get(self, key: int, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401


def _reader(name: str) -> property:
    def read(view: View) -> Any:
        value = getattr(view._game, name)
        if type(value) in ATOMS:
            return value
        if view._kept is None:
            view._kept = {}
        if name not in view._kept:
            view._kept[name] = view._copy(value)
        return view._kept[name]

    return property(read)


def shown_names(game: Rules, seat: int) -> list[str]:
    """The parts of a view that can change during a game."""
    own = [name for name, value in vars(game).items() if name[0] != "_" and not isinstance(value, Die | StreamRandom)]
    return [*own, *game.knows(seat)]


def hidden_names(game: Rules) -> list[str]:
    return [name for name in vars(game) if name[0] == "_" and name != "_context"]


def pile_names(game: Rules) -> dict[int, str]:
    """By `id(pile)`, the attribute that holds it, for messages."""
    return {
        id(part): f"self.{name}"
        for name, value in vars(game).items()
        for part in (value.values() if isinstance(value, dict) else value if type(value) in (list, tuple) else [value])
        if isinstance(part, Pile)
    }


def secret_in_view(plan: Plan) -> str:
    """Why a policy that uses all of its view would be peeking in a stepped game. Empty if it would not."""
    kind: Any = plan.game
    return str(kind.secret_in_view(plan))
