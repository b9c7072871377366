"""What the same deals show with and without each row of a table, as figures that merge."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.analysis.core.doubts import ENDINGS
from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.engines.standings import Standings
from sim.execution import reducers
from sim.execution.metrics import metric_named
from sim.execution.reducers import Moments, Paired, Tally
from sim.kit import intervals
from sim.kit.declaring.rows import name_key
from sim.kit.intervals import Estimate


@dataclass
class Slope:
    """The sums for a ratio of two totals over games, with its interval by the delta method."""

    products: Any  # of 1, the numerator and the denominator, each with each

    @staticmethod
    def of(top: Any, bottom: Any) -> "Slope":
        columns = np.stack([np.ones(len(top)), top, bottom])
        return Slope((columns[:, None] * columns[None]).sum(axis=2))

    def merge(self, other: "Slope") -> None:
        self.products = self.products + other.products

    def estimate(self) -> Estimate:
        (games, top, bottom), (_, tops, mixed), (_, _, bottoms) = self.products
        if not bottom:
            return Estimate(math.nan, -math.inf, math.inf, int(games))
        value = top / bottom
        spread = math.sqrt(max(tops - 2 * value * mixed + value * value * bottoms, 0)) / bottom
        half = max(intervals.Z * spread, intervals.Z**2 / (bottom + intervals.Z**2))
        return Estimate(value, value - half, value + half, int(games))


@dataclass
class RowFigures:
    """One row's games. Those that start with `held` are for the seat that holds it."""

    effect: Paired
    without: Tally
    games: int
    seen: int  # games
    used: int  # games
    arrivals: int  # times that it came into play
    changed: int  # games that ended otherwise without it
    changed_unseen: int
    when_seen: Moments
    held: int  # games
    held_effect: Moments
    held_each: Slope
    held_when_seen: Moments

    def merge(self, other: "RowFigures") -> None:
        for name, theirs in vars(other).items():
            setattr(self, name, reducers.merged(getattr(self, name), theirs))


@dataclass(frozen=True)
class RowReducer:
    """Reduces a scenario's games, followed by those of its variants for `names`, to its tally and their figures.

    A row may have several variants, and so be named more than once.

    `seen` and `used` map an event's name to the column that names the row. `standing` is "won" or "payoff".
    """

    names: tuple[str, ...]
    metric: str
    standing: str
    seen: Mapping[str, str]
    used: Mapping[str, str]

    def __call__(self, plans: Sequence[Plan], batches: Sequence[Batch]) -> tuple[Tally, list[RowFigures]]:
        base, played = plans[0], batches[0]
        events = played.events.frame() if played.events else None
        seen, used = (self._counts(events, wanted, played, base.seats) for wanted in (self.seen, self.used))
        values = metric_named(base.columns, self.metric).values(played)
        standing = self._standing(base, played)
        figures = []
        for name, plan, batch in zip(self.names, plans[1:], batches[1:], strict=True):
            place = self.names.index(name)
            # Without the row comes first, so that the difference is with it minus without it.
            without, _, pairs = reducers.paired([plan, base], [batch, played], [self.metric, "truncated"])
            came, by_seat = seen[place].any(axis=1), seen[place, :, :-1]
            holders, gain = by_seat > 0, standing - self._standing(plan, batch)
            differs = _differs(base, played, batch)
            # A seat's copies count for it only so far as they outnumber its rivals'.
            edge = by_seat - (by_seat.sum(axis=1, keepdims=True) - by_seat) / max(base.seats - 1, 1)
            found = RowFigures(
                pairs[self.metric],
                without,
                played.size,
                int(came.sum()),
                int(used[place].any(axis=1).sum()),
                int(seen[place].sum()),
                int(differs.sum()),
                int((differs & ~came).sum()),
                Moments.of(values[came]),
                int(holders.any(axis=1).sum()),
                Moments.of((gain * holders).sum(axis=1) / np.maximum(holders.sum(axis=1), 1)),
                Slope.of((edge * gain).sum(axis=1), (edge * edge).sum(axis=1)),
                Moments.of(standing[holders]),
            )
            figures.append(found)
        return Tally(base.columns, [self.metric, *ENDINGS], [played]), figures

    def _standing(self, plan: Plan, batch: Batch) -> Any:
        return getattr(Standings(plan.columns, batch, plan.seats), self.standing).astype(float)

    def _counts(self, events: Any, wanted: Mapping[str, str], batch: Batch, seats: int) -> Any:
        """How often each row arrived in each game, for each seat and last for nobody."""
        counts = np.zeros((len(self.names), batch.size, seats + 1), np.int16)
        places = {name_key(name): place for place, name in reversed(list(enumerate(self.names)))}
        for event, column in wanted.items():
            if column not in events:
                continue  # an engine may give a column only where some event has it
            found = events.loc[events["event"] == event, ["game", "seat", column]]
            codes, labels = found[column].factorize()
            rows = np.array([*(places.get(name_key(label), -1) for label in labels), -1])[codes]
            seat = found["seat"].fillna(seats).to_numpy(int)
            np.add.at(counts, (rows[rows >= 0], found["game"].to_numpy()[rows >= 0] - batch.first, seat[rows >= 0]), 1)
        return counts


def _differs(plan: Plan, one: Batch, other: Batch) -> Any:
    """Whether each game ended otherwise. A category is left out, since losing a row may renumber it."""
    differs = np.zeros(one.size, bool)
    for spec in plan.columns:
        if spec.name in other and (spec.kind != "category" or spec.name == "outcome"):
            mine, theirs = one[spec.name], other[spec.name]
            differs |= (mine != theirs) & ((mine == mine) | (theirs == theirs))
    return differs
