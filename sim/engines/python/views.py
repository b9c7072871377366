"""What one seat sees of a `kit.Rules` game."""

import functools
import inspect
from types import FunctionType, MethodType
from typing import Any

from sim.engines.plan import Plan
from sim.engines.python.copying import ATOMS, UNCHANGING, clone, is_flat, is_flat_dict
from sim.kit.errors import did_you_mean
from sim.kit.python.dice import Die
from sim.kit.python.pieces import Deck, Hand, Pile
from sim.kit.python.rules import Rules
from sim.kit.python.streams import StreamRandom
from sim.kit.python.supply import Supply

ROWS = frozenset({dict, list, Pile, Hand, Deck})


class View:
    """A copy of each attribute of the game, made as it is read. Those that start with "_" are left out.

    A deck, hand or pile is a tuple, with None for each card that the seat does not know. `seat` is the viewer.
    The game's own methods and properties work too, on what the view holds.
    """

    __slots__ = ("__dict__", "_game", "_kept", "_masked", "seat")
    _is_view = True
    _game: Rules
    _kept: dict[str, Any]  # the copies made for this decision
    _masked: tuple[int, dict[int, Any]]  # how many piles and streams there were, and their masks
    seat: int

    def __init__(self, game: Rules, seat: int) -> None:
        _set_game(self, game)
        _set_seat(self, seat)
        _set_kept(self, self.__dict__)

    def __setattr__(self, name: str, value: object) -> None:
        if name not in View.__slots__:
            raise AttributeError(f'a view only shows the game, so "{name}" cannot be set')
        object.__setattr__(self, name, value)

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
        setattr(type(self), name, _reader(name) if type(getattr(game, name)) in ATOMS else _CopiedOnce(name))
        return getattr(self, name)

    def _copy(self, value: Any) -> Any:
        kind = type(value)
        if kind is dict:
            if is_flat_dict(value):
                return value.copy()
        elif kind is list:
            if not value or (type(value[0]) not in ROWS and is_flat(value)):
                return value.copy()
            if (rows := self._copy_rows(value)) is not None:
                return rows
        elif kind in UNCHANGING or (kind is tuple and is_flat(value)):
            return value
        elif kind is Supply:
            return value.__deepcopy__(None)
        elif isinstance(value, Pile):
            seen = value._seen_by(self.seat)
            return seen if is_flat(seen) else clone(seen, self._masks())
        return clone(value, self._masks())

    def _copy_rows(self, rows: list[Any]) -> list[Any] | None:
        """A list of piles, or of flat dicts, as one for each seat is. None if it is anything else."""
        copies = []
        for row in rows:
            kind = type(row)
            if kind is dict and is_flat_dict(row):
                copies.append(row.copy())
            elif isinstance(row, Pile) and is_flat(seen := row._seen_by(self.seat)):
                copies.append(seen)
            else:
                return None
        return copies

    def _masks(self) -> dict[int, Any]:
        """A memo under which a copy reaches nothing hidden, however deep in the user's objects a pile lies."""
        game, context = self._game, self._game._context
        count, masks = getattr(self, "_masked", (-1, {}))
        if count != len(context.piles) + len(context.streams):
            masks = {id(game): self, id(context): None} | dict.fromkeys(map(id, context.streams.values()))
            masks |= {id(pile): _Unread(pile, self) for pile in context.piles}
            self._masked = len(context.piles) + len(context.streams), masks
        return _Masks(masks)

    def __dir__(self) -> list[str]:
        game = self._game
        dials = [name for name in vars(type(game)) if not name.startswith("_")]
        return list(dict.fromkeys([*dials, *shown_names(game, self.seat)]))

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)!r}" for name in shown_names(self._game, self.seat))
        return f"View({', '.join(shown)})"


# These go round `View.__setattr__`, since every imagined game has new views.
_set_game, _set_seat, _set_kept = (vars(View)[name].__set__ for name in ("_game", "seat", "_kept"))


class _Unread:
    def __init__(self, pile: Pile, view: View) -> None:
        self.pile, self.view = pile, view


class _Masks(dict[int, Any]):
    """Works out what a seat sees of a pile only if the copy reaches it."""

    def __getitem__(self, key: int) -> Any:
        found = super().__getitem__(key)
        if type(found) is _Unread:
            self[key] = ()  # a card may lead back to its pile
            seen = self[-key] = found.pile._seen_by(found.view.seat)  # kept, so that its id is not used again
            found = self[key] = clone(seen, self)
        return found

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401


class _CopiedOnce:
    """Puts the copy in the view's own `__dict__`, where further reads find it without a call."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def __get__(self, view: View | None, _kind: type | None = None) -> Any:
        if view is None:
            return self
        copy = view._kept[self.name] = view._copy(getattr(view._game, self.name))
        return copy


def _reader(name: str) -> property:
    """For an attribute that usually needs no copy."""

    def read(view: View) -> Any:
        value = getattr(view._game, name)
        if type(value) in UNCHANGING:
            return value
        if name not in view._kept:
            view._kept[name] = view._copy(value)
        return view._kept[name]

    return property(read)


def shown_names(game: Rules, seat: int) -> list[str]:
    """The parts of a view that can change during a game."""
    own = [name for name, value in vars(game).items() if name[0] != "_" and not isinstance(value, Die | StreamRandom)]
    return [*own, *game.knows(seat)]


def hidden_names(game: Rules) -> tuple[str, ...]:
    return _hidden_among(*vars(game))


@functools.lru_cache(maxsize=256)
def _hidden_among(*names: str) -> tuple[str, ...]:
    return tuple(name for name in names if name[0] == "_" and name != "_context")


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
