"""The learned player's network, which scores any number of moves. It works by address, so that any engine can call it.

The features of the position add up to a hidden layer. Half of that judges the position. The other half gives an
offset and a query, and a move's score is the query times the positive part of its own features plus the offset.
"""

import math
from collections.abc import Callable
from typing import Annotated

import numpy as np

from sim.kit._runtime.numba.compiling import hot, kernel
from sim.kit._runtime.numba.pointers import reader_of
from sim.kit.compiled.state import MOST_SEATS
from sim.kit.declaring.records import Array, Long, Record, array, dtype_of

HALF, WIDTH, LANES = 64, 128, 16
# The rows of weights: one for each hidden unit that scores moves, two of biases, the values, and then the features.
HIDDEN_BIAS, QUERY_BIAS, VALUES = HALF, HALF + 1, HALF + 2
FIRST_FEATURE = VALUES + 1 + MOST_SEATS  # the training reward, then each seat's payoff from the viewer's on
LIKING = HALF  # in the row of a whole move, what is added to its score. Only a rival in training has one
UNKNOWN = -1
SOFT_LIMIT = 6.0  # times its usual size, that no input goes beyond

Single = Annotated[float, np.float32]
single: Callable[[float], float] = np.float32  # type: ignore[assignment]


class Vector(Record):
    of: Array[Single] = array(WIDTH)


class Entry(Record):
    """One feature of a position or a move, under its engine's code for it."""

    code: int
    value: Single


class Feature(Record):
    """What a player knows of a code: its row of weights or UNKNOWN, and what to scale its value by."""

    row: int
    scale: Single


class Option(Record):
    """The end of one move's entries. The first of a decision is for the position, and the next one's start there."""

    end: int


class Decision(Record):
    """`chance` is that with which `chosen` was picked. `advised` is the advisor's move, or UNKNOWN."""

    entries: Long
    options: Long
    features: Long
    game: Long
    seat: int
    turn: int
    count: int
    chosen: int
    advised: int
    chance: Single


class Scored(Record):
    """A move as the network sees it."""

    active: Vector
    score: float
    chance: float


class Network(Record):
    """Weights, and the working memory for one decision."""

    weights: Long
    moves: Long  # room for a Scored for each
    hidden: Vector
    query: Vector  # the offset, and then the query
    scratch: Vector


VECTOR_BYTES, ENTRY_BYTES, FEATURE_BYTES, OPTION_BYTES, DECISION_BYTES, SCORED_BYTES = (
    dtype_of(record).itemsize for record in (Vector, Entry, Feature, Option, Decision, Scored)
)
vector_at, entry_at, feature_at, option_at = reader_of(Vector), reader_of(Entry), reader_of(Feature), reader_of(Option)
decision_at, scored_at, network_at = reader_of(Decision), reader_of(Scored), reader_of(Network)


@hot
def add(target: Vector, source: Vector, times: float, width: int) -> None:
    factor = single(times)
    for place in range(width):
        target.of[place] += factor * source.of[place]


@hot
def clear(target: Vector) -> None:
    for place in range(WIDTH):
        target.of[place] = 0


@hot
def dot(one: Vector, other: Vector, scratch: Vector) -> float:
    """Summed in lanes, in a fixed order, so that it is quick and the same on every processor."""
    for lane in range(LANES):
        scratch.of[lane] = one.of[lane] * other.of[lane]
    for block in range(1, WIDTH // LANES):
        for lane in range(LANES):
            scratch.of[lane] += one.of[block * LANES + lane] * other.of[block * LANES + lane]
    total = 0.0
    for lane in range(LANES):
        total += scratch.of[lane]
    return total


@hot
def _rectify(target: Vector) -> None:
    for place in range(WIDTH):
        target.of[place] = max(target.of[place], single(0))


@hot
def _activate(move: Vector, query: Vector) -> None:
    """From the sum of a move's features in the first half, its activations in the second, where the query is."""
    for place in range(HALF):
        move.of[HALF + place] = max(move.of[place] + query.of[place], single(0))
        move.of[place] = 0


@kernel
def row(weights: int, number: int) -> Vector:
    return vector_at(weights + number * VECTOR_BYTES)


@kernel
def scored(network: Network, place: int) -> Scored:
    return scored_at(network.moves + place * SCORED_BYTES)


@kernel
def entries_of(decision: Decision, option: int) -> tuple[int, int]:
    """Where those of the position (0) or of a move (from 1) start and end."""
    start = option_at(decision.options + (option - 1) * OPTION_BYTES).end if option else 0
    return start, option_at(decision.options + option * OPTION_BYTES).end


@hot
def read(decision: Decision, place: int) -> tuple[int, float]:
    """An entry's row of weights, and its scaled value."""
    entry = entry_at(decision.entries + place * ENTRY_BYTES)
    feature = feature_at(decision.features + entry.code * FEATURE_BYTES)
    value = float(entry.value * feature.scale)
    return feature.row, value * SOFT_LIMIT / (SOFT_LIMIT - 1 + max(abs(value), 1.0))


def _summing(width: int) -> Callable[[Vector, int, Decision, int], None]:
    """With a constant width, the sums stay in the processor's registers."""

    @hot
    def sum_up(target: Vector, weights: int, decision: Decision, option: int) -> None:
        clear(target)
        start, end = entries_of(decision, option)
        for place in range(start, end):
            number, value = read(decision, place)
            source, factor = row(weights, max(number, 0)), single(value)  # an UNKNOWN feature's scale is 0
            for unit in range(width):
                target.of[unit] += factor * source.of[unit]

    return sum_up


_sum_half, _sum_whole = _summing(HALF), _summing(WIDTH)


@kernel
def look(network: Network, decision: Decision, width: int) -> None:
    """Work out the hidden layer: HALF of it to choose a move, or its whole WIDTH to judge the position too."""
    if width == HALF:
        _sum_half(network.hidden, network.weights, decision, 0)
    else:
        _sum_whole(network.hidden, network.weights, decision, 0)
    add(network.hidden, row(network.weights, HIDDEN_BIAS), 1.0, width)
    _rectify(network.hidden)


@kernel
def value(network: Network, which: int) -> float:
    """After `look`. A row of values keeps its bias in the place of the first unit, which scores moves."""
    weights = row(network.weights, VALUES + which)
    bias = float(weights.of[0])
    return dot(network.hidden, weights, network.scratch) + bias * (1 - network.hidden.of[0])


@kernel
def weigh_moves(network: Network, decision: Decision, sharpness: float) -> None:
    """After `look`, give each move its chance."""
    query = network.query
    clear(query)
    add(query, row(network.weights, QUERY_BIAS), 1.0, WIDTH)
    for unit in range(HALF):
        if network.hidden.of[unit] > 0:
            add(query, row(network.weights, unit), network.hidden.of[unit], WIDTH)
    best, total = -math.inf, 0.0
    for place in range(decision.count):
        move = scored(network, place)
        _sum_half(move.active, network.weights, decision, place + 1)
        _activate(move.active, query)
        move.score = dot(move.active, query, network.scratch)
        whole = read(decision, entries_of(decision, place + 1)[0] + 1)[0]  # the entry after that of its kind
        if whole != UNKNOWN:
            move.score += row(network.weights, whole).of[LIKING]
        best = max(best, move.score)
    for place in range(decision.count):
        move = scored(network, place)
        move.chance = math.exp(sharpness * (move.score - best))
        total += move.chance
    for place in range(decision.count):
        scored(network, place).chance /= total


@kernel
def choose(network: Network, decision: Decision, sharpness: float, luck: float) -> int:
    """Pick a move by its chance, with `luck` from 0 to 1, and note it in the decision."""
    look(network, decision, HALF)
    weigh_moves(network, decision, sharpness)
    for place in range(decision.count):
        chance = scored(network, place).chance
        if chance > 0:
            decision.chosen, decision.chance = place, chance
            luck -= chance
            if luck < 0:
                break
    return decision.chosen
