"""Forgetting. A tile or a clue is known for a while after each look, and then not at all."""

import math

from sim.games.islands.dials import MEMORY_ROUNDS
from sim.kit import Rng, kernel, uniform

FOREVER = 1e9  # turns
FLAWLESS = 1e30  # a mean span so long that every draw is for ever


def span_of(memory: float, players: int, fading: float = 1.0) -> float:
    """The mean turns until something is forgotten, at a share `fading` of the rate for a tile."""
    if memory == 1 or fading == 0:
        return FLAWLESS
    return min(FLAWLESS, MEMORY_ROUNDS * players / -math.log(memory) / fading) if memory else 0.0


@kernel
def fade_after(turn: int, span: float, rng: Rng) -> int:
    """Each turn is as likely as the last to be the one in which it slips away."""
    return turn + math.ceil(min(FOREVER, -span * math.log(1.0 - uniform(rng))))
