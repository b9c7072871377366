"""Random streams for compiled code: SplitMix64 (Steele, Lea and Flood, 2014).

Its state is one word, so every source of chance in every game can afford a stream of its own.
"""

import hashlib
import math
from typing import Annotated

import numpy as np

from sim.kit.compiling import kernel
from sim.kit.records import Array, Record

# Mixed with a plain int, a uint64 turns signed or float, so every constant here is cast.
Word = Annotated[np.uint64, np.uint64]
GAMMA = np.uint64(0x9E3779B97F4A7C15)
LOW_HALF = np.uint64(0xFFFFFFFF)
UNIT = 2.0**-53


class Rng(Record):
    """One stream of chance."""

    origin: Word
    position: Word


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
    return mix(mix(key + np.uint64(number) * GAMMA) + GAMMA)


@kernel
def open_stream(rng: Rng, game_key: Word, name_key: Word) -> None:
    rng.origin = mix(game_key ^ name_key)
    rng.position = rng.origin


@kernel
def seek(rng: Rng, place: int) -> None:
    """Go to a numbered place in the stream, such as a round; `place` is 0 or more.

    What is drawn there does not depend on how much was drawn before, so two scenarios keep the same luck
    after their games part ways. Seeking the same place twice repeats its draws.
    """
    rng.position = branch(rng.origin, place)


@kernel
def next_word(rng: Rng) -> Word:
    rng.position += GAMMA
    return mix(rng.position)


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
    word, span, half = next_word(rng), np.uint64(count), np.uint64(32)
    return int(np.int64(((word >> half) * span + (((word & LOW_HALF) * span) >> half)) >> half))


@kernel
def shuffle(rng: Rng, items: Array[int], count: int) -> None:
    """Shuffle the first `count` numbers in place."""
    for place in range(count - 1):
        other = place + below(rng, count - place)
        items[place], items[other] = items[other], items[place]


# The ziggurat method with Doornik's (2005) constants for 128 layers.
TAIL, LAYER_AREA, LAYERS = 3.442619855899, 9.91256303526217e-3, 128


def _layer_edges() -> list[float]:
    edges = [LAYER_AREA / math.exp(-0.5 * TAIL**2), TAIL]
    while len(edges) < LAYERS:
        edges.append(math.sqrt(-2 * math.log(LAYER_AREA / edges[-1] + math.exp(-0.5 * edges[-1] ** 2))))
    return [*edges, 0.0]


EDGES = np.array(_layer_edges())


@kernel
def _tail(rng: Rng) -> float:
    while True:
        beyond = -math.log(1.0 - uniform(rng)) / TAIL
        if -2.0 * math.log(1.0 - uniform(rng)) >= beyond * beyond:
            return TAIL + beyond


@kernel
def _under_curve(rng: Rng, layer: int, value: float) -> bool:
    outer = math.exp(-0.5 * (EDGES[layer] * EDGES[layer] - value * value))
    inner = math.exp(-0.5 * (EDGES[layer + 1] * EDGES[layer + 1] - value * value))
    return inner + uniform(rng) * (outer - inner) < 1.0


@kernel
def normal(rng: Rng) -> float:
    """A draw from the standard normal distribution."""
    while True:
        word = next_word(rng)
        layer = int(np.int64(word & np.uint64(LAYERS - 1)))
        value: float = (2.0 * UNIT * int(np.int64(word >> np.uint64(11))) - 1.0) * EDGES[layer]
        if abs(value) < EDGES[layer + 1]:
            return value
        if layer == 0:
            return math.copysign(_tail(rng), value)
        if _under_curve(rng, layer, value):
            return value
