"""Sets of up to six tiles or corners, as bit masks."""

from sim.kit import Rng, below, kernel


@kernel
def size_of(members: int) -> int:
    pairs = members - ((members >> 1) & 0b010101)
    return (pairs & 3) + ((pairs >> 2) & 3) + (pairs >> 4)


@kernel
def first_in(members: int) -> int:
    return size_of((members & -members) - 1)


@kernel
def any_in(members: int, rng: Rng) -> int:
    for _ in range(below(rng, size_of(members))):
        members &= members - 1
    return first_in(members)
