"""A shuffle that an edit to the components disturbs as little as it can."""

from sim.kit._runtime.numba.compiling import kernel
from sim.kit.compiled.streams import Rng, below, seek
from sim.kit.declaring.records import Array

MOST_CARDS = 64
LOTS = 2**25  # a lot and a card's number share one 31-bit number


@kernel
def shuffle_by_lot(rng: Rng, pile: Array[int], marks: Array[int], count: int) -> None:
    """Fill the pile with the numbers from 0 to `count` - 1, at most 64 of them, in a random order.

    Card `i` draws its lot from place `marks[i]` of the stream, and the pile is sorted by lot. So cards that keep their
    marks keep their order, whichever others are added or removed. No two cards may have the same mark.
    """
    for card in range(count):
        seek(rng, marks[card])
        lot = below(rng, LOTS) * MOST_CARDS + card
        for place in range(card):  # no early exit, whose branch the processor could not predict
            pile[place], lot = min(pile[place], lot), max(pile[place], lot)
        pile[card] = lot
    for place in range(count):
        pile[place] &= MOST_CARDS - 1
