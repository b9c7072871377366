"""Action dice. A roll is one number with a counter for each symbol, so that adding faces adds every counter."""

from sim.games.cradle.state import Setup
from sim.kit import Rng, below, kernel

COUNTER_BITS = 10


@kernel
def roll(setup: Setup, rng: Rng, dice: int) -> int:
    rolled = 0
    for _ in range(dice):
        rolled += setup.faces[below(rng, setup.face_count)]
    return rolled


@kernel
def shown(rolled: int, symbol: int) -> int:
    """How many of a symbol a roll shows, or the sum of its numbers."""
    return (int(rolled) >> (COUNTER_BITS * int(symbol))) & ((1 << COUNTER_BITS) - 1)
