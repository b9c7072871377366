"""The games worth watching: those that were won, lost or drawn, and the extremes of each number."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.engines.standings import Standings
from sim.explorer.telling import PLAIN_OUTCOMES, label_of, who


def jumps_of(plan: Plan, rows: Batch) -> dict[str, list[int]]:
    """The numbers of the games of each kind, with the most extreme first. A kind may have none."""
    return {words: games.tolist() for words, games in itertools.chain(_by_ending(plan, rows), _extremes(plan, rows))}


def _by_ending(plan: Plan, rows: Batch) -> Iterator[tuple[str, Any]]:
    standings, outcomes = Standings(plan.columns, rows, plan.seats), plan.columns[0].labels
    unfinished, draw = rows["outcome"] == outcomes.index("truncated"), standings.draw
    if plan.competitive and plan.seats > 1:
        for seat in range(plan.seats):
            yield f"A game that {who(seat)} wins", np.flatnonzero(standings.won[:, seat] & ~draw)
        yield "A draw", np.flatnonzero(draw)
    else:
        yield "A won game", np.flatnonzero(standings.won[:, 0])
        yield "A lost game", np.flatnonzero(~standings.won[:, 0] & ~unfinished)
    for place, outcome in enumerate(outcomes if len(outcomes) > 2 else ()):
        if outcome not in PLAIN_OUTCOMES:
            yield f"The ending: {outcome.replace('_', ' ')}", np.flatnonzero(rows["outcome"] == place)
    if unfinished.any():
        yield "An unfinished game", np.flatnonzero(unfinished)


def _extremes(plan: Plan, rows: Batch) -> Iterator[tuple[str, Any]]:
    numbers = [spec for spec in plan.columns if spec.kind in ("whole", "number") and spec.stem != "team"]
    for stem, group in itertools.groupby(numbers, key=lambda spec: spec.stem):
        specs = list(group)
        values = np.column_stack([rows[spec.name] for spec in specs]).astype(float)
        values = np.where(values < 0, np.nan, values) if specs[0].optional else values
        label, highest, lowest = label_of(specs[0]), np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
        words = (
            ("The longest game", "The shortest game") if stem == "turns" else (f"Highest {label}", f"Lowest {label}")
        )
        orders = {words[0]: -highest, words[1]: lowest}
        if len(specs) > 1:
            orders[f"Widest gap in {label}"] = lowest - highest
        for name, order in orders.items():
            known = np.flatnonzero(~np.isnan(order))
            if len(known) and np.ptp(order[known]):
                yield name, known[np.argsort(order[known], kind="stable")]
