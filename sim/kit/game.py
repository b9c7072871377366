"""The contract between a game and everything else."""

import functools
import importlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from sim.kit.actions import KINDS, Choices
from sim.kit.columns import Column
from sim.kit.compiling import is_kernel, parameter_hints
from sim.kit.dials import Dial, Dials, Whole, declared
from sim.kit.errors import GameError
from sim.kit.finding import Finding
from sim.kit.records import Record, fields_of, is_record
from sim.kit.sources import assumed
from sim.kit.state import GameState
from sim.kit.streams import Rng

RESERVED = {"policy", "metric", "estimate", "low", "high", "n", "game", "outcome", "turns", "truncated"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    """A game's rules and what the tools need to know of them. docs/adding-a-game.md explains each field."""

    name: str
    title: str
    version: int
    dials: type[Dials]
    seats: int | Callable[[Any], int]
    actions: type[IntEnum]
    outcomes: type[IntEnum]
    events: Mapping[Any, str]

    start: Callable[[Any, Any], None]
    legal: Callable[[Any, Choices], None]
    observe: Callable[[Any, int, Any], None]
    apply: Callable[[Any, int, Any], None]
    score: Callable[[Any, Any], None]
    redraw: Callable[[Any, int, Rng], None] | None = None
    reward: Callable[[Any, int], float] | None = None

    configure: Callable[[Any, Any], Iterable[str] | None] | None = None
    labels: Callable[[Any], Mapping[str, Sequence[str]]] | None = None
    action_names: Mapping[Any, str] = field(default_factory=dict)
    headline: Callable[[Any], Sequence[str]] | None = None
    known_as: Sequence[str] = ()
    max_turns: int = 1000
    batch: int = 8192
    inline: bool = False
    default_policy: str = "random"
    policies: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    studies: Mapping[str, Callable[..., Finding]] = field(default_factory=dict)
    draw_replay: Callable[[Any, Any, Any, int | None], None] | None = None

    def __post_init__(self) -> None:
        for problem in self._problems():
            raise GameError(f"{self.name}: {problem}")

    @property
    def state(self) -> type[Record]:
        return self._record(self.start, 0)

    @property
    def chance(self) -> type[Record]:
        return self._record(self.start, 1)

    @property
    def view(self) -> type[Record]:
        return self._record(self.observe, 2)

    @property
    def row(self) -> type[Record]:
        return self._record(self.score, 1)

    @property
    def setup(self) -> type[Record]:
        setup: type[Record] = fields_of(self.state)["setup"].element
        return setup

    @functools.cached_property
    def all_dials(self) -> dict[str, Dial[Any]]:
        """The game's own dials, then the turn cap that every game has."""
        source = assumed("A guard against endless games.", either=[self.max_turns, 2 * self.max_turns])
        cap = Whole(self.max_turns, "Turns after which a game stops as truncated.", source, low=1)
        cap.name = "max_turns"
        return {**declared(self.dials), cap.name: cap}

    def _record(self, rule: Callable[..., Any], place: int) -> type[Record]:
        record: type[Record] = parameter_hints(rule)[place]
        if not is_record(record):
            raise GameError(f"{self.name}: annotate parameter {place + 1} of {rule.__name__} with its record.")
        return record

    def _problems(self) -> Iterable[str]:
        counts = {"start": 2, "legal": 2, "observe": 3, "apply": 3, "score": 2, "redraw": 3, "reward": 2}
        for name, count in counts.items():
            rule = getattr(self, name)
            if rule is not None and not (is_kernel(rule) and len(parameter_hints(rule)) == count):
                yield f"`{name}` must be a @kernel with {count} parameters."
        if not issubclass(self.state, GameState) or "setup" not in fields_of(self.state):
            yield "the state must extend GameState and have a field `setup`."
        if "setup" in fields_of(self.view) and fields_of(self.view)["setup"].element is not self.setup:
            yield "the `setup` of the view must be the same kind of record as that of the state."
        if any(stream.element is not Rng for stream in fields_of(self.chance).values()):
            yield "every field of the chance record must be an Rng or an Array of them."
        if any(outcome <= 0 for outcome in self.outcomes):
            yield "number the outcomes from 1, since 0 means that the game goes on."
        if any(not 0 <= kind < KINDS for kind in self.actions):
            yield f"number the kinds of action from 0 to {KINDS - 1}."
        columns = {
            (spec.declared.name if isinstance(spec.declared, Column) else "") or name
            for name, spec in fields_of(self.row).items()
        }
        for name in sorted(set(self.all_dials) & (columns | RESERVED) | columns & RESERVED):
            yield f'"{name}" is taken: dials and columns need names of their own.'
        if not columns & {"won", "winner"}:
            yield "the row needs `won: bool` (co-operative) or `winner: int` (competitive)."


def later(module: str, function: str) -> Callable[..., Any]:
    """A function that is imported at its first call, so that playing a game does not load matplotlib."""
    return lambda *arguments, **options: getattr(importlib.import_module(module), function)(*arguments, **options)
