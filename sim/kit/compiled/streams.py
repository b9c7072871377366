"""Random streams for compiled code: SplitMix64 (Steele, Lea and Flood, 2014).

Its state is one word, so every source of chance in every game can afford a stream of its own.
"""

import hashlib
import math
import warnings
from typing import Annotated

import numpy as np

from sim.kit._runtime.numba.compiling import INTERPRETED, kernel
from sim.kit._runtime.numba.pointers import high_product
from sim.kit.declaring.records import Array, Record

# Mixed with a plain int, a uint64 turns signed or float, so every constant here is cast.
Word = Annotated[np.uint64, np.uint64]
GAMMA = np.uint64(0x9E3779B97F4A7C15)
STRIDE = np.uint64(0xD1342543DE82EF95)  # any odd number but GAMMA, so that keys are not a stream's own draws
UNIT = 2.0**-53

if INTERPRETED:  # words are meant to wrap round
    warnings.filterwarnings("ignore", "overflow encountered", RuntimeWarning, __name__)


class Rng(Record):
    """One stream of chance."""

    origin: Word
    position: Word
    word: Word  # the next draw, made ahead so that a rule need not wait for it


def key_of(name: object) -> np.uint64:
    """A word for a seed or a stream's name, the same in every process."""
    return np.uint64(int.from_bytes(hashlib.blake2b(str(name).encode(), digest_size=8).digest(), "little"))


@kernel
def mix(word: Word) -> Word:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@kernel
def branch(key: Word, number: int) -> Word:
    """The key of one game of a run, or of one place in a stream."""
    return mix(key + np.uint64(number) * STRIDE)


@kernel
def move_to(rng: Rng, position: Word) -> None:
    rng.position, rng.word = position, mix(position)


@kernel
def open_stream(rng: Rng, game_key: Word, name_key: Word) -> None:
    rng.origin = mix(game_key ^ name_key)
    move_to(rng, rng.origin + GAMMA)


@kernel
def seek(rng: Rng, place: int) -> None:
    """Go to a numbered place in the stream, such as a round; `place` is 0 or more.

    What is drawn there does not depend on how much was drawn before, so two scenarios keep the same luck
    after their games part ways. Seeking the same place twice repeats its draws.
    """
    move_to(rng, branch(rng.origin, place) + GAMMA)


@kernel
def next_word(rng: Rng) -> Word:
    word = rng.word
    move_to(rng, rng.position + GAMMA)
    return word


@kernel
def uniform(rng: Rng) -> float:
    """A number from 0 up to, but not including, 1."""
    return int(np.int64(next_word(rng) >> np.uint64(11))) * UNIT


@kernel
def happens(rng: Rng, probability: float) -> bool:
    """True with the given probability. It always takes one draw."""
    return uniform(rng) < probability


@kernel
def below(rng: Rng, count: int) -> int:
    """A whole number from 0 to `count` - 1. It takes one draw; the bias is under `count` / 2**64."""
    return high_product(next_word(rng), count)


@kernel
def draw(rng: Rng, items: Array[int], place: int, count: int) -> int:
    """Swap a random one of the numbers from `place` up to `count` into `place`, and return it: a lazy shuffle."""
    other = place + below(rng, count - place)
    items[place], items[other] = items[other], items[place]
    return items[place]


@kernel
def shuffle(rng: Rng, items: Array[int], count: int) -> None:
    """Shuffle the first `count` numbers in place."""
    for place in range(count - 1):
        draw(rng, items, place, count)


# The ziggurat method of Marsaglia and Tsang (2000), with their constants for 256 layers.
TAIL, LAYER_AREA, LAYERS = 3.6541528853610088, 4.92867323399e-3, 256


def _layer_edges() -> list[float]:
    edges = [LAYER_AREA / math.exp(-0.5 * TAIL**2), TAIL]
    while len(edges) < LAYERS:
        edges.append(math.sqrt(-2 * math.log(LAYER_AREA / edges[-1] + math.exp(-0.5 * edges[-1] ** 2))))
    return [*edges, 0.0]


EDGES = np.array(_layer_edges())
STEPS = EDGES * 2.0**-52
HEIGHTS = np.exp(-0.5 * EDGES**2)


@kernel
def _tail(rng: Rng) -> float:
    while True:
        beyond = -math.log(1.0 - uniform(rng)) / TAIL
        if -2.0 * math.log(1.0 - uniform(rng)) >= beyond * beyond:
            return TAIL + beyond


@kernel
def _under_curve(rng: Rng, layer: int, value: float) -> bool:
    height: float = HEIGHTS[layer] + uniform(rng) * (HEIGHTS[layer + 1] - HEIGHTS[layer])
    return height < math.exp(-0.5 * value * value)


@kernel
def normal(rng: Rng) -> float:
    """A draw from the standard normal distribution."""
    while True:
        word = next_word(rng)
        layer = int(np.int64(word & np.uint64(LAYERS - 1)))
        value: float = int(np.int64(word >> np.uint64(11)) - 2**52) * STEPS[layer]
        if abs(value) < EDGES[layer + 1]:
            return value
        if layer == 0:
            return math.copysign(_tail(rng), value)
        if _under_curve(rng, layer, value):
            return value
