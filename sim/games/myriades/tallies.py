"""A tally is the amount of every resource in one number, six bits each, so that adding two tallies adds them all.

No amount and no total of an island or a card reaches 32, which leaves the top bit of each six for comparing.
"""

from collections.abc import Iterable

from sim.games.myriades.state import RESOURCES
from sim.kit import kernel

BITS = 6
AMOUNT = (1 << BITS) - 1
TOPS = sum(1 << (BITS * kind + BITS - 1) for kind in range(len(RESOURCES)))


def tally_of(amounts: Iterable[int]) -> int:
    return sum(int(amount) << (BITS * kind) for kind, amount in enumerate(amounts))


@kernel
def one(kind: int) -> int:
    return 1 << (BITS * kind)


@kernel
def amount_of(tally: int, kind: int) -> int:
    return (tally >> (BITS * kind)) & AMOUNT


@kernel
def symbols(tally: int) -> int:
    """The sum of the amounts, found as a sum of decimal digits is by casting out nines."""
    return tally % AMOUNT


@kernel
def surplus(island: int, card: int) -> int:
    """The symbols on an island that the card does not ask for."""
    differences = (island | TOPS) - card
    enough = differences & TOPS
    return symbols(differences & (enough - (enough >> (BITS - 1))))
