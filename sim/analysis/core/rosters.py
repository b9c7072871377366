"""The entrants that a dial can put in a seat, such as factions or heroes."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sim.analysis.core.settings import named_values, options_of, spoken
from sim.engines.choosing import engine_for
from sim.engines.plan import Plan
from sim.engines.standings import seat_columns
from sim.inputs.dials import dial_named
from sim.kit._runtime.interrupts import Stop
from sim.kit.declaring.dials import Choice, Dial, Names, Switch, Table, Whole
from sim.kit.declaring.rows import name_key
from sim.kit.errors import InputError, JobError, did_you_mean
from sim.kit.python.dealt import OneEach
from sim.scenario.planning import changed

MOST_ENTRANTS, MOST_WHOLE_NUMBERS = 20, 8


@dataclass(frozen=True)
class Roster:
    """`entrants` has each one's value of the dial, by name. `sheet` is the table whose rows they are, if any."""

    dial: Dial[Any]
    entrants: dict[str, Any]
    sheet: str = ""

    @property
    def names(self) -> list[str]:
        return list(self.entrants)

    def unseated(self, plan: Plan) -> Plan:
        """A plan to derive others from, whose own seating does not hold them to its number of seats."""
        return replace(plan, given={key: value for key, value in plan.given.items() if key != self.dial.name})

    def seated(self, plan: Plan, lineup: Sequence[str]) -> Plan:
        return changed(plan, {self.dial.name: [self.entrants[name] for name in lineup]})


def roster_of(plan: Plan, name: str, given: Any = None) -> Roster:
    """From a dial with a value for each seat, a list of a name for each, or the column that such a list sets."""
    dials = {name_key(each): dial for each, dial in plan.game.all_dials.items() if _seats_entrants(plan, dial)}
    dial, known = dials.get(name_key(name)), list[Any]()
    if dial is None and (labels := _labels_of_column(plan, name)):
        dial, known = next((each for each in dials.values() if _sets_column(plan, each, name, labels)), None), labels
    if dial is None:
        names = [each.name for each in dials.values()]
        there = f"It has {', '.join(names)}." if names else "Declare one with kit.OneEach or kit.per_seat."
        raise InputError(
            f'{plan.game.name} has no dial "{name}" with a value for each seat.{did_you_mean(name, names)} {there}'
        )
    sheet = _sheet_of(plan, dial, known)
    values, names = named_values(dial.name, (known or _values_of(plan, dial, sheet)) if given is None else given)
    if given is not None and sheet and not names:
        rows = {name_key(row): row for row in _row_names(plan, sheet)}
        values = [rows.get(name_key(value), value) for value in values]
    names = names or [value if isinstance(value, str) else f"{dial.label} {spoken(value)}" for value in values]
    entrants = dict(zip(names, values, strict=True))
    if not 2 <= len(entrants) <= MOST_ENTRANTS:
        raise InputError(
            f"{dial.name}: there are {len(entrants)} different entrants. Name from 2 to {MOST_ENTRANTS} of them with "
            "entrants=, or after the dial on the command line."
        )
    return Roster(dial, entrants, sheet)


def _seats_entrants(plan: Plan, dial: Dial[Any]) -> bool:
    return dial.per_seat or (isinstance(dial, Names) and len(plan.values[dial.name]) in (0, plan.seats))


def _labels_of_column(plan: Plan, stem: str) -> list[str]:
    return next((list(spec.labels) for spec in plan.columns if spec.seat == 0 and spec.stem == stem), [])


def _sets_column(plan: Plan, dial: Dial[Any], stem: str, labels: Sequence[str]) -> bool:
    """Whether the seats of a few games have the labels that the dial was given."""
    wanted = [(len(labels) - 1 - seat) % len(labels) for seat in range(plan.seats)]
    with contextlib.suppress(InputError, JobError):  # it is a dial for something else
        trial = changed(plan, {dial.name: [labels[place] for place in wanted], "policy": "random"})
        batch = engine_for(plan.game).play(trial, 0, range(8), Stop())
        return all((batch[name] == at).all() for name, at in zip(seat_columns(plan.columns, stem), wanted, strict=True))
    return False


def _row_names(plan: Plan, sheet: str) -> list[str]:
    table = dial_named(plan.game, sheet)
    assert isinstance(table, Table)
    return table.row_names(plan.values[sheet])


def _sheet_of(plan: Plan, dial: Dial[Any], known: Sequence[str]) -> str:
    """The one table that has a row for every name that the dial is known to take."""
    if isinstance(dial, OneEach):
        return dial.table
    if not isinstance(dial, Choice | Names):
        return ""
    names = set(map(name_key, known or (dial.options if isinstance(dial, Choice) else plan.values[dial.name])))
    tables = [name for name, each in plan.game.all_dials.items() if isinstance(each, Table)]
    holding = [name for name in tables if names <= set(map(name_key, _row_names(plan, name)))]
    return holding[0] if len(holding) == 1 else ""


def _values_of(plan: Plan, dial: Dial[Any], sheet: str) -> Sequence[Any] | Mapping[str, Any]:
    if sheet and isinstance(dial, OneEach | Names):
        rows = zip(_row_names(plan, sheet), plan.values[sheet], strict=True)
        return [name for name, row in rows if getattr(row, "copies", 1)]
    if isinstance(dial, Choice | Switch):
        return options_of(dial)
    if isinstance(dial, Whole) and dial.high - dial.low < MOST_WHOLE_NUMBERS:
        return list(range(dial.low, dial.high + 1))
    raise InputError(
        f"{dial.name}: list the values to set against each other with entrants=, or after the dial on the command line."
    )
