"""What the same deals show with and without each row of a table, as figures that merge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.analysis.cards.reach import Stake, by_row, counts_of, edge
from sim.analysis.cards.slopes import Slope
from sim.analysis.core.doubts import ENDINGS
from sim.engines.columns import Batch
from sim.engines.holdings import holdings_of
from sim.engines.plan import Plan
from sim.execution import reducers
from sim.execution.metrics import metric_named
from sim.execution.reducers import MergesByField, Moments, Paired, Tally


@dataclass
class Uptake(MergesByField):
    """How a row was chosen. A chance is a seat's game in which it could take the row or leave it."""

    seats: int  # over all games; where rows are denied to all at once, the players are one
    chances: int
    takers: int  # chances that were taken
    seekers: int  # chances in which it was asked for, even if a rival got it
    offers: int  # decisions
    takes: int
    first_turns: Moments


@dataclass
class RowFigures(MergesByField):
    """One row's games. Those that start with `held` are for the seat that holds it, or that may take it."""

    effect: Paired
    without: Tally
    games: int  # deals
    playings: int
    seen: int  # games
    used: int  # games
    arrivals: int  # times that it came into play
    changed: int  # games that ended otherwise without it
    changed_unseen: int
    when_seen: Moments
    uptake: Uptake
    held: int  # games
    held_effect: Moments
    held_each: Slope
    held_when_seen: Moments
    dealt_edges: float  # squared, of the seats that chance gave it to


@dataclass(frozen=True)
class RowReducer:
    """Reduces a scenario's games, and then those of a variant for each of `places`, to its tally and their figures.

    A row may have several variants. If rows are `denied` and seats have their own stake, each has a plan for each seat.
    """

    table: str
    places: tuple[int, ...]
    stake: Stake
    denied: bool
    same_deal: frozenset[int]  # the places of rows whose variants deal every card as before

    def __call__(self, plans: Sequence[Plan], batches: Sequence[Batch]) -> tuple[Tally, list[RowFigures]]:
        base, played, stake = plans[0], batches[0], self.stake
        found, size, metric = holdings_of(base, played, self.table), played.size, stake.metric.name
        records = (by_row(each, self.places) for each in (found.arrivals, found.uses, found.offers))
        values = metric_named(base.columns, metric).values(played)
        standing = stake.of_each_seat(base, played) if stake.by_seat else np.zeros((size, base.seats))
        figures, each = [], (len(plans) - 1) // len(self.places)
        for number, (place, arrivals, uses, offers) in enumerate(zip(self.places, *records, strict=True)):
            start = 1 + number * each
            plan, batch = plans[start], batches[start]
            # Without the row comes first, so that the difference is with it minus without it.
            without, _, pairs = reducers.paired([plan, base], [batch, played], [metric, "truncated"])
            first, held = (counts_of(arrivals, size, base.seats, seat) for seat in ("first", "holder"))
            came, differs = np.bincount(arrivals["game"], minlength=size) > 0, _differs(base, played, batch)
            gain = standing - stake.of_each_seat(plan, batch) if stake.by_seat else standing
            if self.denied:
                held = counts_of(offers, size, base.seats, "seat", "taken")
                first, came = np.ones_like(held), held.any(axis=1)
                for seat in range(1, each):
                    gain[:, seat] = (standing - stake.of_each_seat(plans[start + seat], batches[start + seat]))[:, seat]
            elif place in self.same_deal:
                first = held
            figures.append(
                RowFigures(
                    effect=pairs[metric],
                    without=without,
                    games=size,
                    playings=size * each,
                    seen=int(came.sum()),
                    used=len(np.unique(uses["game"])),
                    arrivals=len(arrivals),
                    changed=int(differs.sum()),
                    changed_unseen=int((differs & ~came).sum()),
                    when_seen=Moments.of(values[came]),
                    uptake=self._uptake(offers, size),
                    held=int(held.any(axis=1).sum()),
                    held_effect=Moments.of((gain * (first > 0)).sum(axis=1) / np.maximum((first > 0).sum(axis=1), 1)),
                    held_each=_gain_for_each_copy(first, held, gain),
                    held_when_seen=Moments.of(standing[held > 0]),
                    dealt_edges=float((edge(first) ** 2).sum()),
                )
            )
        return Tally(base.columns, [metric, *ENDINGS], [played]), figures

    def _uptake(self, offers: Any, games: int) -> Uptake:
        offers = offers[np.isin(offers["seat"], self.stake.seats)]
        taken, seats = offers[offers["taken"] > 0], len(self.stake.by_seat)
        sought = offers[offers["sought"] > 0]
        counts = [len(each if seats else np.unique(each["game"])) for each in (offers, taken, sought)]
        chances, takers, seekers = counts
        totals = int(offers["offered"].sum()), int(offers["taken"].sum())
        turns = Moments.of(taken["turn"].astype(float))
        return Uptake(games * max(seats, 1), chances, takers, seekers, *totals, turns)


def _gain_for_each_copy(first: Any, held: Any, gain: Any) -> Slope:
    """The holder's gain over the average seat, plus that seat's own, which is nil if the seats' total is fixed."""
    # The deal is pure chance, so it is the instrument for who ends up with a row.
    over_average = (edge(first) * gain).sum(axis=1), (edge(first) * edge(held)).sum(axis=1)
    return Slope.of(*over_average, gain.mean(axis=1).round(12), held.sum(axis=1))


def _differs(plan: Plan, one: Batch, other: Batch) -> Any:
    """Whether each game ended otherwise. A category is left out, since losing a row may renumber it."""
    differs = np.zeros(one.size, bool)
    for spec in plan.columns:
        if spec.name in other and (spec.kind != "category" or spec.name == "outcome"):
            mine, theirs = one[spec.name], other[spec.name]
            differs |= (mine != theirs) & ((mine == mine) | (theirs == theirs))
    return differs
