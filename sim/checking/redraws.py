"""Checking the redraw itself, on any engine. `sim.engines.lookalikes` has the method."""

from sim.engines.lookalikes import first_peek
from sim.engines.plan import Plan
from sim.engines.protocol import Engine
from sim.kit.errors import GameError


def check_redraws(engine: Engine, plan: Plan, seed: int) -> str:
    """Raise GameError if what a seat imagines follows what is hidden from it. Otherwise say what was tried."""
    count, peek = first_peek(engine.lookalikes(plan, seed))
    if peek:
        advice = getattr(plan.game, "how_to_hide", "`redraw` must draw it again from what the seat knows.")
        raise GameError(f"{peek}, so a search would peek. {advice}")
    if not count:
        return "no two games were found that differ only in what a search would have to guess"
    return f"{count} pairs of games that look the same to a seat are imagined alike"
