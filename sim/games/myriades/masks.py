"""Sets of up to six tiles or corners, as bit masks."""

import numpy as np

from sim.games.myriades.state import EVERY_CORNER
from sim.kit import Rng, below, kernel

SIZES = np.array([members.bit_count() for members in range(EVERY_CORNER + 1)])


@kernel
def size_of(members: int) -> int:
    return int(SIZES[members & EVERY_CORNER])


@kernel
def first_in(members: int) -> int:
    return size_of((members & -members) - 1)


@kernel
def any_in(members: int, rng: Rng) -> int:
    for _ in range(below(rng, size_of(members))):
        members &= members - 1
    return first_in(members)
