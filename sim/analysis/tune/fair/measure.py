"""What `tune(fair=...)` found, as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sim.analysis.core.doubts import Doubts, doubts_of
from sim.analysis.core.rosters import Roster
from sim.analysis.core.settings import Setting, is_number
from sim.analysis.tune.fair.search import MUCH_ALIKE, FairSearch, Look, Reading
from sim.analysis.tune.space import Space
from sim.engines.plan import Plan
from sim.kit.declaring.dials import Table
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate
from sim.scenario.cells import COPIES
from sim.scenario.planning import changed


@dataclass(frozen=True)
class Evened:
    """`best` is the even setting or else the nearest. If it makes the entrants much alike, `distinct` is the nearest
    that does not. They and `start` are on fresh deals.
    """

    space: Space
    cases: Sequence[Setting]
    are_parties: bool
    limit: float
    start: Look
    best: Look
    distinct: Look | None
    looks: list[Look]
    tried_all: bool
    doubts: Doubts
    played: int
    seed: int

    @property
    def none_can(self) -> bool:
        """Whether every setting that is allowed was played, and clearly missed."""
        return self.tried_all and all(look.fails for look in {look.point: look for look in self.looks}.values())

    @property
    def ways(self) -> list[Look]:
        return [self.best, self.distinct] if self.distinct else [self.best]

    def plan(self, look: Look) -> Plan:
        return changed(self.space.plan, self.space.settings(look.point))

    def always_off(self) -> list[Reading]:
        """Those readings of the best setting that were clearly off, the same way, in every setting tried."""
        rows = zip(self.best.readings, *(look.readings for look in self.looks), strict=True)
        return [row[0] for row in rows if row[0].side and all(each.side == row[0].side for each in row)]

    def figures(self, look: Look) -> list[dict[str, Any]]:
        return [
            {**self.cases[each.case].labels, "entrant": each.entrant, "rival": each.rival}
            | dict(zip(Estimate._fields, each.standing.own, strict=True))
            for each in look.readings
        ]

    def tried(self) -> pd.DataFrame:
        """A row for each look at a setting, with how far its worst share and its worst pairing lay from even."""
        rows = []
        for look in self.looks:
            levers = {axis.key: axis.setting(at) for axis, at in zip(self.space.axes, look.point, strict=True)}
            edges = [(each.rival is None, abs(each.standing.edge.estimate)) for each in look.readings]
            rows.append(
                levers
                | self.space.names(look.point)
                | {"stage": "confirm" if look.confirms else "search", "distance": self.space.distance(look.point)}
                | {"worst_share": max(edge for is_share, edge in edges if is_share)}
                | {"worst_pairing": max((edge for is_share, edge in edges if not is_share), default=0.0)}
                | {"chosen": look is self.best}
            )
        return pd.DataFrame(rows)


def entrants_cells(plan: Plan, roster: Roster) -> dict[str, Any]:
    """Each number in which the entrants' rows differ, free to move between the least and the most that any has."""
    table, levers = plan.game.all_dials.get(roster.sheet), dict[str, Any]()
    if isinstance(table, Table):
        rows = dict(zip(table.row_names(plan.values[table.name]), plan.values[table.name], strict=True))
        for column in table.row._fields:
            cells = {name: getattr(row, column) for name, row in rows.items() if name in roster.entrants}
            numbers = {name: cell for name, cell in cells.items() if is_number(cell)}
            if column not in (COPIES, *table.named_by) and len(set(numbers.values())) > 1:
                ends = min(numbers.values()), max(numbers.values())
                levers |= {f"{table.name}[{name}].{column}": ends for name in numbers}
    if not levers:
        raise InputError(
            f"{roster.dial.name} has no sheet whose rows differ in a number. Name the dials or cells to change."
        )
    return levers


def evened(search: FairSearch) -> Evened:
    start, best = search.best()
    distinct = search.nearest_distinct() if search.space.differences_kept(best.point) < MUCH_ALIKE else None
    if distinct and distinct.holds:
        best, distinct = distinct, None
    return Evened(
        search.space,
        search.cases,
        search.contests[0].are_parties,
        search.limit,
        start,
        best,
        distinct,
        search.looks,
        search.can_try_all,
        doubts_of([each.plan for each in search.contests], best.endings),
        search.played,
        search.executor.seed,
    )
