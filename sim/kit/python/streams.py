"""The streams of `sim.kit.compiled.streams` for rules in plain Python. The same name gives the same draws in both."""

import functools
import random
import struct
from collections.abc import MutableSequence
from typing import Any

from sim.kit.compiled import streams

WORD, GAMMA, STRIDE = 2**64 - 1, int(streams.GAMMA), int(streams.STRIDE)
FIRST, SECOND = 0xBF58476D1CE4E5B9, 0x94D049BB133111EB

# One long integer holds a block of words, 128 bits apart, so that each operation mixes them all.
BLOCK = 16
_ONES = sum(1 << 128 * lane for lane in range(BLOCK))
_LANES = WORD * _ONES
_STEPS = sum((GAMMA * (BLOCK - lane) & WORD) << 128 * lane for lane in range(BLOCK))
_unpack = struct.Struct("<" + "Q8x" * BLOCK).unpack


def mix(word: Any) -> Any:
    """`sim.kit.compiled.streams.mix` for a Python int or an array of uint64."""
    word = ((word ^ (word >> 30)) * FIRST) & WORD
    word = ((word ^ (word >> 27)) * SECOND) & WORD
    return word ^ (word >> 31)


def branch(key: int, number: int) -> int:
    """The key of one game of a run, or of one place in a stream."""
    return int(mix((key + number * STRIDE) & WORD))


@functools.lru_cache(maxsize=65_536)
def key_of(name: str) -> int:
    return int(streams.key_of(name))


class Stream:
    """One named stream of one game. `words` holds its next draws, last first."""

    __slots__ = ("key", "name", "position", "words")

    def __init__(self, key: int, name: str) -> None:
        self.key, self.name = key, name
        self.position: int | None = None
        self.words: list[int] = []

    def open(self, key: int) -> None:
        """Start again, as the stream of this name in the game with this key."""
        self.key, self.position, self.words = key, None, []

    def _block(self) -> int:
        position = mix(self.key ^ key_of(self.name)) if self.position is None else self.position
        self.position = (position + BLOCK * GAMMA) & WORD
        block = (position * _ONES + _STEPS) & _LANES
        block = (((block ^ (block >> 30)) & _LANES) * FIRST) & _LANES
        block = (((block ^ (block >> 27)) & _LANES) * SECOND) & _LANES
        return int(block ^ (block >> 31))

    def _lone_word(self) -> int:
        """The next draw without a block, which would be wasted on a stream that gives only a few."""
        position = mix(self.key ^ key_of(self.name)) if self.position is None else self.position
        self.position = position = (position + GAMMA) & WORD
        word: int = mix(position)
        return word

    def refill(self) -> list[int]:
        self.words = list(_unpack(self._block().to_bytes(16 * BLOCK, "little")))
        return self.words

    def refill_below(self, count: int) -> list[int]:
        """For a stream that only one die uses: `words` then holds what `below(count)` would give."""
        products = ((self._block() & _LANES) * count).to_bytes(16 * BLOCK, "little")
        self.words = list(products[8::16] if count <= 256 else _unpack(products[8:] + bytes(8)))
        return self.words

    def word(self) -> int:
        return self.words.pop() if self.words else self._lone_word()

    def below(self, count: int) -> int:
        return ((self._lone_word() if self.position is None else (self.words or self.refill()).pop()) * count) >> 64

    def uniform(self) -> float:
        word = self._lone_word() if self.position is None else (self.words or self.refill()).pop()
        return (word >> 11) * streams.UNIT

    def __deepcopy__(self, _memo: object) -> "Stream":
        twin = object.__new__(Stream)
        twin.key, twin.name, twin.position, twin.words = self.key, self.name, self.position, self.words.copy()
        return twin


class StreamRandom(random.Random):
    """The methods of Python's `random` module, drawing on a stream."""

    def __init__(self, stream: Stream, shuffled: list[tuple[Any, int]] | None = None) -> None:
        self.stream, self._shuffled = stream, shuffled

    def shuffle(self, x: MutableSequence[Any]) -> None:
        super().shuffle(x)
        if self._shuffled is not None:
            self._shuffled += [(x, len(x)), (list(x), len(x))]  # the list itself, and what it held

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        chosen = super().sample(population, k, counts=counts)
        if self._shuffled is not None:
            self._shuffled.append((chosen[:], k))
        return chosen

    def random(self) -> float:
        return self.stream.uniform()

    def getrandbits(self, k: int, /) -> int:
        bits = 0
        for _ in range(-(-k // 64)):
            bits = bits << 64 | self.stream.word()
        return bits >> (-k % 64)

    def _randbelow(self, count: int) -> int:
        """One draw whatever the count, so that later draws do not depend on it."""
        return self.stream.below(count) if count < 2**40 else self.getrandbits(count.bit_length() + 64) % count

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return self.normalvariate(mu, sigma)  # Python's own keeps a draw in hand, which a search would then know

    def seed(self, *_: Any, **__: Any) -> None:
        raise TypeError("a game's chance follows from the seed of the run, and cannot be seeded again")

    def __deepcopy__(self, memo: dict[int, Any]) -> "StreamRandom":
        if id(self.stream) not in memo:
            memo[id(self.stream)] = self.stream.__deepcopy__(memo)
        return StreamRandom(memo[id(self.stream)])
