"""The ways of doing without a row: a seat may not take it, it is removed, or a typical row stands in for it."""

import contextlib
import functools
import statistics
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sim.analysis.cards.reach import HANDED, Reach, Stake
from sim.analysis.core.settings import is_number
from sim.engines.choosing import is_stepped
from sim.engines.holdings import denial
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.metrics import find_metric
from sim.kit.declaring.dials import Table
from sim.kit.declaring.rows import Rows
from sim.kit.errors import GameError, InputError, PolicyError
from sim.scenario.cells import COPIES
from sim.scenario.planning import changed

DENIED, REMOVED, REPLACED, UNMEASURED = "denied", "removed", "against a typical row", "none"
STAND_INS_TRIED = 4
GAMES_TRIED = 2  # of a variant, since rules in Python may look a row up by its name


@dataclass(frozen=True)
class RowVariant:
    """How to do without one row. It holds no plan, since each plan holds a whole table.

    If the game refuses every way, `note` says why. With `one_fewer`, it also accepts the loss of one of several copies.
    """

    name: str
    place: int
    copies: int
    method: str
    stand_in: Any = None
    note: str = ""
    one_fewer: bool = False
    cautions: tuple[str, ...] = ()
    is_typical: bool = False  # so it stands in for itself


class RowVariants:
    """The variants of one scenario's table, each worked out when it is first asked for.

    With `one_yardstick`, a row that is like the typical row is set against itself, and not against an odder one.
    """

    def __init__(
        self, executor: Executor, base: Plan, table: Table[Any], reach: Reach, stake: Stake, one_yardstick: bool = False
    ) -> None:
        self._one_yardstick = one_yardstick
        self.base, self.table, self.reach, self.stake = base, table, reach, stake
        self.rows: Rows[Any] = base.values[table.name]
        self.names = table.row_names(self.rows)
        self._here = replace(executor, workers=replace(executor.workers, jobs=1, cluster=None))
        self._known: dict[int, RowVariant] = {}

    def __getitem__(self, place: int) -> RowVariant:
        if place not in self._known:
            self._known[place] = self._variant(place)
        return self._known[place]

    def without(self, variants: Sequence[RowVariant], seats: Collection[int] = ()) -> Plan:
        """The scenario without some rows. Those that are chosen stay in the game, and are denied to `seats`."""
        stand_ins = {each.place: each.stand_in for each in variants if each.method == REPLACED}
        changes: dict[str, Any] = {self._copies(each.name): 0 for each in variants if each.method == REMOVED}
        if stand_ins:
            edited = (stand_ins.get(place, row) for place, row in enumerate(self.rows))
            changes[self.table.name] = self.rows.with_rows(edited)
        plan, kinds = self._changed(changes) if changes else self.base, self.reach.following.kinds or ()
        rows = [each.name for each in variants if each.method == DENIED]
        if not (denied := tuple(entry for row in rows for entry in denial(self.table.name, row, kinds))):
            return plan
        policies = enumerate(plan.policies)
        chosen = (replace(spec, without=spec.without + denied) if seat in seats else spec for seat, spec in policies)
        return replace(plan, chosen=tuple(chosen))

    def with_one_fewer(self, variant: RowVariant) -> Plan:
        return self._changed({self._copies(variant.name): variant.copies - 1})

    def _copies(self, name: str) -> str:
        return f"{self.table.name}[{name}].{COPIES}"

    def _changed(self, changes: Mapping[str, Any]) -> Plan:
        plan = changed(self.base, changes)
        if plan.seats != self.base.seats or not find_metric(plan.columns, self.stake.metric.name):
            raise InputError("Without it, the seats or the metric would differ.")
        return plan

    def playable_without(self, variants: Sequence[RowVariant], seats: Collection[int] = ()) -> Plan | None:
        """As `without`; None if the game refuses, or its rules fail."""
        with contextlib.suppress(InputError):
            return self._playable(self.without(variants, seats))
        return None

    def _playable(self, plan: Plan) -> Plan:
        if is_stepped(plan.game) and plan.values is not self.base.values:
            try:
                self._here.tallies([plan], games=GAMES_TRIED, only=["truncated"])
            except (GameError, PolicyError) as error:
                raise InputError(str(error)) from error
        return plan

    def _tried(self, variant: RowVariant) -> RowVariant:
        plan = self._playable(self.without([variant]))
        return replace(variant, cautions=tuple(each for each in plan.cautions if each not in self.base.cautions))

    def _variant(self, place: int) -> RowVariant:
        row = self.rows[place]
        variant = RowVariant(self.names[place], place, getattr(row, COPIES, 1), DENIED)
        if self.reach.is_chosen(place):
            return variant
        # Removing a row deals the rest anew, and so would count the luck that made a seat its holder as its effect.
        keeps_the_deal = self.reach.routes[place] == HANDED and bool(self.stake.by_seat)
        refusal = "No row can stand in for it, and its holder is not settled by the deal."
        if not keeps_the_deal:
            try:
                variant = self._tried(replace(variant, method=REMOVED))
            except InputError as error:
                refusal = str(error).splitlines()[0]
            else:
                with contextlib.suppress(InputError):
                    # One copy fewer in a supply would seldom be missed.
                    several = variant.copies > 1 and self.reach.routes[place] != HANDED
                    return replace(variant, one_fewer=several and bool(self.with_one_fewer(variant)))
                return variant
        if self._one_yardstick and self._is_typical(place):
            return replace(variant, method=REPLACED, stand_in=row, note=variant.name, is_typical=True)
        others = [(self.names[other], self.rows[other]) for other in self._usual if other != place][:STAND_INS_TRIED]
        for note, stand_in in _stand_ins(self.table, self.rows, row, others, keeps_the_deal):
            with contextlib.suppress(InputError):
                if keeps_the_deal or stand_in != row:
                    return self._tried(replace(variant, method=REPLACED, stand_in=stand_in, note=note))
        return replace(variant, method=UNMEASURED, note=refusal)

    def _is_typical(self, place: int) -> bool:
        """No row is typical of only two, or of rows that differ in nothing but their names."""
        columns = _traits(self.table)
        traits = [[getattr(row, column) for column in columns] for row in self.rows]
        is_varied = len(traits) > 2 and any(each != traits[0] for each in traits)
        return is_varied and traits[place] == traits[self._usual[0]]

    @functools.cached_property
    def _usual(self) -> list[int]:
        """The places of the rows nearest to all the others: a number by its share of its range, the rest by 0 or 1."""
        oddness = np.zeros(len(self.rows))
        for column in _traits(self.table):
            cells = [getattr(row, column) for row in self.rows]
            if all(map(is_number, cells)):
                numbers = np.array(cells, float)
                oddness += np.array([np.abs(numbers - cell).sum() for cell in numbers]) / (np.ptp(numbers) or 1)
            else:
                alike = Counter(map(repr, cells))
                oddness += [len(cells) - alike[repr(cell)] for cell in cells]
        order = sorted(range(len(self.rows)), key=lambda place: (round(float(oddness[place]), 9), self.names[place]))
        return order[: STAND_INS_TRIED + 1]


def _traits(table: Table[Any]) -> list[str]:
    return [column for column in table.row._fields if column not in (*table.named_by, COPIES)]


def _stand_ins(
    table: Table[Any], rows: Sequence[Any], row: Any, others: Sequence[tuple[str, Any]], keeps_its_name: bool
) -> Iterator[tuple[str, Any]]:
    """The row under its own name, but like the most ordinary of the others; last, with its columns' middle numbers."""
    traits = _traits(table)
    for name, other in others:
        yield name, row._replace(**{column: getattr(other, column) for column in traits})
    # Where the columns that name a row are what it does, only a second copy of another can stand in.
    yield from others if "name" not in table.named_by and not keeps_its_name else ()
    columns = {column: [getattr(other, column) for other in rows] for column in traits}
    if middles := {name: statistics.median_low(cells) for name, cells in columns.items() if all(map(is_number, cells))}:
        yield "the middle numbers", row._replace(**middles)
