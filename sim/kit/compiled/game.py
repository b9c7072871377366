"""A game whose rules are kernels."""

import functools
import importlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from sim.kit._runtime.numba.compiling import is_kernel, parameter_hints
from sim.kit.compiled.actions import KINDS, Choices
from sim.kit.compiled.state import GameState
from sim.kit.compiled.streams import Rng
from sim.kit.declaring.description import Description
from sim.kit.declaring.records import Field, Record, fields_of, is_record
from sim.kit.errors import GameError


@dataclass(frozen=True, eq=False, kw_only=True)
class Game(Description):
    """A game's compiled rules and what the tools need to know of them. docs/compiled-games.md explains each field."""

    actions: type[IntEnum]
    outcomes: type[IntEnum]

    start: Callable[[Any, Any], None]
    legal: Callable[[Any, Choices], None]
    observe: Callable[[Any, int, Any], None]
    apply: Callable[[Any, int, Any], None]
    score: Callable[[Any, Any], None]
    redraw: Callable[[Any, int, Rng], None] | None = None
    reward: Callable[[Any, int], float] | None = None

    configure: Callable[[Any, Any], Iterable[str] | None] | None = None
    action_names: Mapping[Any, str] = field(default_factory=dict)
    show_seat: Callable[[Any, Any, int, Any], tuple[dict[str, Any], Any]] | None = None
    name_move: Callable[[Any, Any, Any], str] | None = None
    batch: int = 8192
    inline: bool = False

    @functools.cached_property
    def state(self) -> type[Record]:
        return self._record(self.start, 0)

    @functools.cached_property
    def chance(self) -> type[Record]:
        return self._record(self.start, 1)

    @functools.cached_property
    def view(self) -> type[Record]:
        return self._record(self.observe, 2)

    @functools.cached_property
    def row(self) -> type[Record]:
        return self._record(self.score, 1)

    @functools.cached_property
    def setup(self) -> type[Record]:
        setup: type[Record] = fields_of(self.state)["setup"].element
        return setup

    @property
    def row_fields(self) -> Mapping[str, Field]:
        return fields_of(self.row)

    @property
    def endings(self) -> Mapping[int, str]:
        return {int(outcome): outcome.name.lower() for outcome in self.outcomes}

    @property
    def action_kinds(self) -> Sequence[str]:
        return [kind.name.lower() for kind in self.actions]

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
        yield from super()._problems()


@dataclass(frozen=True)
class Later:
    module: str
    function: str

    def load(self) -> Callable[..., Any]:
        """The function itself."""
        found: Callable[..., Any] = getattr(importlib.import_module(self.module), self.function)
        return found

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.load()(*arguments, **options)


def later(module: str, function: str) -> Callable[..., Any]:
    """A function that is imported at its first call, so that playing a game does not load matplotlib."""
    return Later(module, function)
