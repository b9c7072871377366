"""Sets of up to 63 things as the bits of one number, kept in a `Long` field.

The casts keep plain Python from shifting in 32 bits.
"""

from sim.kit._runtime.numba.compiling import kernel
from sim.kit.compiled.streams import Rng, below

__all__ = ["any_of", "bit", "count", "has", "lowest", "rest"]


@kernel
def bit(member: int) -> int:
    """The set of just this member."""
    return 1 << int(member)


@kernel
def has(members: int, member: int) -> bool:
    """Whether a set has a member."""
    return (int(members) >> int(member)) & 1 == 1


@kernel
def count(members: int) -> int:
    """How many members a set has."""
    # LLVM knows this loop, and makes one instruction of it.
    total = 0
    while members:
        members &= members - 1
        total += 1
    return total


@kernel
def lowest(members: int) -> int:
    """The first member of a set that has one."""
    return count((int(members) & -int(members)) - 1)


@kernel
def rest(members: int) -> int:
    """A set without its first member."""
    return members & (members - 1)


@kernel
def any_of(rng: Rng, members: int) -> int:
    """One member of a set that has any, each as likely as the next."""
    for _ in range(below(rng, count(members))):
        members &= members - 1
    return lowest(members)
