"""A contest puts entrants into seats, rotates them over the same deals, and gives each pairing's figure."""

import functools
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sim.analysis.core.differences import MOST_VALUES_KEPT, Deals
from sim.analysis.core.doubts import ENDINGS
from sim.analysis.core.wording import chosen_metric
from sim.engines.columns import Batch, ColumnSpec
from sim.engines.plan import Plan
from sim.engines.standings import seat_columns
from sim.execution.executor import Executor
from sim.execution.metrics import Metric, find_metric, metric_named
from sim.execution.reducers import MergesByField, Tally
from sim.execution.work import Work
from sim.kit.intervals import Estimate
from sim.scenario.planning import changed

EVEN_WITHIN = 0.05  # of the wins: a seat or an entrant that is this near to an even share has one

Entrant = Mapping[str, Any]
"""What a seat is given: a PolicySpec under "policy", and a value for any dial that each seat has."""


@dataclass(frozen=True)
class Yardstick:
    """What an entrant is judged by. `names` has the metric's name for each seat that it may take.

    The seat None stands for all of an entrant's seats at once, as in a co-operative game.
    """

    metric: Metric
    names: Mapping[int | None, str]

    @property
    def rotates(self) -> bool:
        return None not in self.names

    @property
    def direction(self) -> int:
        """1 if more is better, and -1 if less is."""
        return -1 if self.metric.column.less_is_better else 1


def has_rivals(plan: Plan) -> bool:
    return plan.competitive and plan.seats > 1


def yardstick(plan: Plan, typed: str | None = None) -> Yardstick:
    """Among rivals, an entrant's own payoff, or its value of a column that each seat has. Else any metric."""
    if not has_rivals(plan):
        metric = chosen_metric(plan, typed)
        return Yardstick(metric, {None: metric.name})
    stem, *rest = re.split(r"(?=[.=])", typed or "payoff", maxsplit=1)
    stem = "win" if stem.lower() == "won" else stem
    names: dict[int | None, str] = {seat: f"{stem}_{seat}{''.join(rest)}" for seat in range(plan.seats)}
    if not (first := find_metric(plan.columns, names[0])):
        metric = chosen_metric(plan, typed)
        return Yardstick(
            metric, dict.fromkeys(range(plan.seats) if metric.seat is None else [metric.seat], metric.name)
        )
    if first.name == "payoff_0" and not seat_columns(plan.columns, "payoff"):
        return share_of_wins(plan)
    if first.name == "win_0":
        return Yardstick(Metric("won", "", ColumnSpec("won", "", "rate")), names)
    column = replace(first.column, name=first.column.stem, seat=None)
    index = first.index if first.column.kind == "category" else None
    return Yardstick(replace(first, name=typed or stem, about="", column=column, standings=(), index=index), names)


def share_of_wins(plan: Plan) -> Yardstick:
    """Among rivals: with ties split, even in a game that gives payoffs of its own."""
    about = "A win counts 1, for each member of a team alike, and sides that tie split it."
    stem = "win_share" if seat_columns(plan.columns, "payoff") else "payoff"
    names: dict[int | None, str] = {seat: f"{stem}_{seat}" for seat in range(plan.seats)}
    return Yardstick(Metric("payoff", about, ColumnSpec("payoff", about, "rate", label="the share of wins")), names)


def even_share(own: Estimate, others: Estimate, seats: int) -> float:
    """From the figures of one seat and of the rest. It is measured, since partners each have the whole win."""
    return (own.estimate + (seats - 1) * others.estimate) / seats


@dataclass(frozen=True)
class Pairing:
    """An entrant takes one seat after another, on each of so many deals from the `first`. A rival has the other seats.

    With no `rival` those stay as the plan has them. With `seats`, the entrant takes only these.
    """

    plan: Plan
    entrant: Entrant
    judged_by: Yardstick
    games: int  # over all its seats
    rival: Entrant = field(default_factory=dict)
    seats: Collection[int] | None = None
    first: int = 0

    def seatings(self) -> dict[int | None, Plan]:
        """The plan for each seat that the entrant takes."""
        allowed = range(self.plan.seats) if self.seats is None else self.seats
        return {
            seat: seated(self.plan, self.entrant, allowed if seat is None else [seat], self.rival)
            for seat in self.judged_by.names
            if seat is None or seat in allowed
        }


def seated(plan: Plan, entrant: Entrant, seats: Collection[int], rival: Entrant | None = None) -> Plan:
    """The plan with an entrant in some seats, and perhaps a rival in the rest."""
    rival, each = rival or {}, {}
    for key in {**entrant, **rival}:
        usual = plan.policies if key == "policy" else getattr(plan.dials, key)
        each[key] = tuple((entrant if seat in seats else rival).get(key, own) for seat, own in enumerate(usual))
    chosen = each.pop("policy", plan.chosen)
    return replace(changed(plan, each) if each else plan, chosen=chosen)


@dataclass
class Showing(MergesByField):
    """How an entrant did in one pairing: its `own` figure, and the average of the `others` in the same games."""

    own: Deals
    others: Deals
    endings: Tally
    split: int  # games in which its figure lay between 0 and 1, as a share of the win does in a tie


def play(executor: Executor, pairings: Sequence[Pairing], seed: int | None = None) -> list[Showing]:
    """A showing for each pairing. Those with the same `first` play the same deals, so their `own` can be compared."""
    works, most = [], MOST_VALUES_KEPT // (2 * len(pairings))
    for pairing in pairings:
        plans = pairing.seatings()
        reduce = functools.partial(_showing, pairing.judged_by, list(plans), most)
        deals = max(1, pairing.games // len(plans))
        works.append(Work(tuple(plans.values()), executor.seed if seed is None else seed, deals, reduce, pairing.first))
    return executor.totals(works)


def _showing(
    judged_by: Yardstick, seats: Sequence[int | None], most: int, plans: Sequence[Plan], batches: Sequence[Batch]
) -> Showing:
    own, others = [], []
    for seat, plan, batch in zip(seats, plans, batches, strict=True):
        by_seat = {each: metric_named(plan.columns, name).values(batch) for each, name in judged_by.names.items()}
        own.append(by_seat.pop(seat))
        others.append(np.mean(list(by_seat.values()) or own[-1:], axis=0))
    figures = (Deals(judged_by.metric, np.array(values), most) for values in (own, others))
    split = int(np.count_nonzero(np.array(own, float) % 1 > 0))
    return Showing(next(figures), next(figures), Tally(plans[0].columns, ENDINGS, batches), split)
