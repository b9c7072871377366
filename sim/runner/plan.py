"""A scenario worked out in full: every dial's value and source, the setup record, and a policy for each seat."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.inputs.dials import applying, read_declared
from sim.kit.dials import Choice, Dials, Names, Table, Wholes
from sim.kit.errors import GameError, InputError, refuse
from sim.kit.game import Game
from sim.kit.records import dtype_of, fields_of
from sim.kit.sources import YOURS, Source
from sim.kit.state import MOST_SEATS
from sim.runner.columns import ColumnSpec, columns_of
from sim.runner.policy_specs import PolicySpec
from sim.runner.registry import find_game


@dataclass(frozen=True, eq=False)
class Plan:
    reference: str
    game: Game
    given: Mapping[str, Any]
    chosen: tuple[PolicySpec, ...]
    values: dict[str, Any]
    sources: Mapping[str, Source]
    dials: Dials
    seats: int
    setup: bytes
    cautions: tuple[str, ...]

    @property
    def policies(self) -> tuple[PolicySpec, ...]:
        """One for each seat."""
        return self.chosen * self.seats if len(self.chosen) == 1 else self.chosen

    @property
    def policy_names(self) -> str:
        return ", ".join(spec.short for spec in self.chosen)

    @functools.cached_property
    def labels(self) -> Mapping[str, Sequence[str]]:
        return self.game.labels(self.dials) if self.game.labels else {}

    @functools.cached_property
    def columns(self) -> tuple[ColumnSpec, ...]:
        return columns_of(self.game, self.values, self.labels, self.seats)

    @property
    def headline(self) -> tuple[str, ...]:
        """The metrics that a designer asks for first."""
        if self.game.headline:
            return tuple(self.game.headline(self.dials))
        return tuple(f"win_{seat}" for seat in range(self.seats)) if self.competitive else ("won",)

    @property
    def competitive(self) -> bool:
        return "winner" in fields_of(self.game.row)

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker gets the values, not the files, and finds an installed game by its name.
        game = None if self.reference == self.game.name else self.game
        rest: tuple[Any, ...] = (self.chosen, self.values, {}, self.dials, self.seats, self.setup, self.cautions)
        return _unpacked, (self.reference, game, *rest)


def _unpacked(reference: str, game: Game | None, *rest: Any) -> Plan:
    return Plan(reference, game or find_game(reference)[1], {}, *rest)


def make_plan(reference: str, game: Game, given: Mapping[str, Any], chosen: tuple[PolicySpec, ...]) -> Plan:
    """`given` holds values that `sim.inputs` has read."""
    values: dict[str, Any] = {}
    sources = {}
    for name, dial in game.all_dials.items():
        default = applying(dial, read_declared(dial, dial.default, values), values)
        values[name] = applying(dial, given[name], values) if name in given else default
        # A copy of a bundled table that nobody has edited is still the stand-in that it was.
        untouched = name not in given or (isinstance(dial, Table) and values[name] == default)
        sources[name] = dial.source if untouched else YOURS

    seats = game.seats(Dials(values)) if callable(game.seats) else game.seats
    if not 1 <= seats <= MOST_SEATS:
        raise GameError(f"{game.name}: a game has 1 to {MOST_SEATS} seats, not {seats}.")
    seated = {name: _for_each_seat(values[name], seats) for name, dial in game.all_dials.items() if dial.per_seat}
    counts = {name: len(value) for name, value in seated.items()} | {
        "policy": len(chosen) if len(chosen) != 1 else seats
    }
    refuse(
        f"{name}: {count} values for {seats} seats. Give one for all, or one for each."
        for name, count in counts.items()
        if count != seats
    )
    dials = game.dials({**values, **seated})
    setup = np.zeros(1, dtype_of(game.setup))
    _copy_dials(game, dials, setup[0])
    cautions = tuple(game.configure(dials, setup[0]) or ()) if game.configure else ()
    return Plan(reference, game, given, chosen, values, sources, dials, seats, setup.tobytes(), cautions)


def _for_each_seat(value: Any, seats: int) -> tuple[Any, ...]:
    each = value if isinstance(value, tuple) else (value,)
    return each * seats if len(each) == 1 else each


def _copy_dials(game: Game, dials: Dials, setup: Any) -> None:
    """A setup field with the name of a number, switch or choice gets its value, so simple games need no code."""
    for name, dial in game.all_dials.items():
        if name not in fields_of(game.setup) or isinstance(dial, Table | Names | Wholes):
            continue
        each = getattr(dials, name) if dial.per_seat else (getattr(dials, name),)
        numbers = [dial.options[value] for value in each] if isinstance(dial, Choice) else each
        if not dial.per_seat:
            setup[name] = numbers[0]
        elif len(numbers) <= len(setup[name]):
            setup[name][: len(numbers)] = numbers
        else:
            raise InputError(f"{name}: {game.name} has room for {len(setup[name])} seats. Use fewer.")
