"""What `ladder` measures."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from sim.analysis.core.contests import Pairing, Yardstick, play
from sim.analysis.core.differences import leads_among, pair_count, ranks, sign
from sim.analysis.core.doubts import Doubts, doubts_of
from sim.engines.plan import Plan, PolicySpec
from sim.execution.executor import Executor
from sim.execution.metrics import Metric
from sim.execution.reducers import Measure, Tally
from sim.execution.sizing import default_for_a_search, sized
from sim.kit.intervals import Estimate


@dataclass(frozen=True)
class Rung:
    name: str
    spec: PolicySpec

    @property
    def budget(self) -> int | None:
        dial = self.spec.parameters.get("budget")
        budget: int | None = self.spec.settings.get("budget", dial.default if dial else None)
        return budget

    @property
    def words(self) -> str:
        """As in '"search" (budget 16)'."""
        name, _, settings = self.name.rpartition(":") if "=" in self.name else (self.name, "", "")
        return f'"{name}" ({settings.replace("=", " ").replace(",", ", ")})' if settings else f'"{name}"'

    def thinks_like(self, other: "Rung") -> bool:
        """Whether the two differ in nothing but their budgets."""
        mine, theirs = ({**each.spec.typed(), "budget": ""} for each in (self, other))
        return bool(self.budget and other.budget) and self.spec.name == other.spec.name and mine == theirs


@dataclass(frozen=True)
class Ladder:
    """One paired test gives the `leads`, and from them the ranks. `usual` is the scenario's own policy."""

    base: Plan
    judged_by: Yardstick
    usual: Rung
    strength: dict[Rung, Estimate]
    leads: dict[tuple[Rung, Rung], Estimate]
    measure: Measure  # of the usual policy
    search_games: int | None
    endings: list[Tally]
    doubts: Doubts
    executor: Executor

    @property
    def metric(self) -> Metric:
        return self.judged_by.metric

    def beats(self, one: Rung, other: Rung) -> bool:
        return self.judged_by.direction * sign(self.leads[one, other]) > 0

    @functools.cached_property
    def rank(self) -> dict[Rung, int]:
        places = ranks([[self.beats(one, other) for other in self.strength] for one in self.strength])
        return dict(zip(self.strength, places, strict=True))

    @property
    def rungs(self) -> list[Rung]:
        """From best to worst."""
        return sorted(
            self.rank, key=lambda rung: (self.rank[rung], -self.judged_by.direction * self.strength[rung].estimate)
        )

    def series(self, rung: Rung) -> list[Rung]:
        """The same policy at each budget, smallest first."""
        return sorted(filter(rung.thinks_like, self.rungs), key=lambda each: each.budget or 0) or [rung]

    def table(self) -> pd.DataFrame:
        def gain(rung: Rung) -> tuple[float, ...]:
            place = self.series(rung).index(rung)
            return self.leads[rung, self.series(rung)[place - 1]][:3] if place else (math.nan,) * 3

        rows = [(r.name, self.rank[r], *self.strength[r], *self.leads[r, self.usual][:3], *gain(r)) for r in self.rungs]
        changes = [f"{name}{end}" for name in ("lead", "gain") for end in ("", "_low", "_high")]
        table = pd.DataFrame(rows, columns=["policy", "rank", *Estimate._fields, *changes])
        budgets = pd.array([rung.spec.settings.get("budget") for rung in self.rungs], dtype="Int64")
        table.insert(list(table).index("gain"), "budget", budgets)
        table.attrs["usual"] = self.usual.name
        return table


def climb(base: Plan, rungs: Sequence[Rung], judged_by: Yardstick, search_games: Any, executor: Executor) -> Ladder:
    """The first rung is the scenario's own policy."""
    pairings = {rung: Pairing(base, {"policy": rung.spec}, judged_by, executor.games) for rung in rungs}
    searches, slow_games = [rung for rung in rungs[1:] if rung.spec.looks_ahead], None
    if searches:
        wanted = default_for_a_search(executor.games) if search_games is None else search_games
        plans = (next(iter(pairings[rung].seatings().values())) for rung in searches)
        slow_games = min(sized(wanted, plan, len(searches)) for plan in plans)
        pairings |= {rung: replace(pairings[rung], games=slow_games) for rung in searches}
        pairings[rungs[0]] = replace(pairings[rungs[0]], games=max(executor.games, slow_games))
    showings = dict(zip(rungs, play(executor, list(pairings.values())), strict=True))
    leads = leads_among({rung: showing.own for rung, showing in showings.items()}, pair_count(len(rungs)))
    strength = {rung: showing.own.estimate() for rung, showing in showings.items()}
    endings, usual = [showing.endings for showing in showings.values()], showings[rungs[0]].own.measure
    return Ladder(
        base, judged_by, rungs[0], strength, leads, usual, slow_games, endings, doubts_of([], endings), executor
    )
