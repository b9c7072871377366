"""A shuffle that gives each card a sort key of its own, so that removing or editing one card moves no other."""

import functools
import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from sim.kit.python.cards import Card
from sim.kit.python.rules import words_for
from sim.kit.python.streams import FIRST, SECOND, STRIDE, WORD, key_of


class _Lanes(NamedTuple):
    """For a long integer that holds a word for each card, 128 bits apart, so that one operation mixes them all."""

    ones: int
    words: int  # a mask of all the words
    fractions: int  # and of their low 61 bits
    exponents: int  # the next bit of each, with which it reads as an ordinary positive float
    pack: Callable[..., bytes]
    as_floats: Callable[[bytes], tuple[float, ...]]


def in_order_of(salt: int, cards: Sequence[Any]) -> list[Any]:
    """The cards, sorted by a hash of the salt, the card's name and which copy of that name it is."""
    if len(cards) < 2:
        return list(cards)
    names, copies, (ones, words, fractions, exponents, _, as_floats) = _packed(
        *[
            card._key if isinstance(card, Card) else key_of(card if type(card) is str else words_for(card))
            for card in cards
        ]
    )
    block = ((salt * ones ^ names) + copies) & words
    block = ((block ^ block >> 30) & words) * FIRST & words
    block = ((block ^ block >> 27) & words) * SECOND
    # Floats sort as their bits do, and several times as fast as long integers.
    keys = as_floats((block >> 3 & fractions | exponents).to_bytes(16 * len(cards), "little"))
    return sorted(cards, key=functools.partial(next, iter(keys)))


@functools.lru_cache(maxsize=128)
def _packed(*names: int) -> tuple[int, int, _Lanes]:
    """Kept, since each game starts with the same deck, and a search shuffles the same cards again and again."""
    lanes, counts, copies = _lanes(len(names)), dict.fromkeys(names, 0), []
    for name in names:
        counts[name] = count = counts[name] + 1
        copies.append(count)
    return int.from_bytes(lanes.pack(*names), "little"), int.from_bytes(lanes.pack(*copies), "little") * STRIDE, lanes


@functools.lru_cache(maxsize=256)
def _lanes(count: int) -> _Lanes:
    pack, as_floats = struct.Struct("<" + "Q8x" * count).pack, struct.Struct("<" + "d8x" * count).unpack
    ones = int.from_bytes(pack(*[1] * count), "little")
    return _Lanes(ones, ones * WORD, ones * (WORD >> 3), ones << 61, pack, as_floats)
