"""One step of learning on the network's weights: proximal policy optimisation (Schulman et al., 2017), with Adam."""

import math

import numpy as np

from sim.engines.network.layers import (
    DECISION_BYTES,
    FIRST_FEATURE,
    HALF,
    HIDDEN_BIAS,
    QUERY_BIAS,
    UNKNOWN,
    VALUES,
    WIDTH,
    Decision,
    Network,
    Vector,
    add,
    clear,
    decision_at,
    dot,
    entries_of,
    look,
    network_at,
    read,
    row,
    scored,
    single,
    value,
    weigh_moves,
)
from sim.kit import Array, Grid, Long, Record, array, hot, kernel
from sim.kit.compiled.state import MOST_SEATS

CLIP = 0.2
SMOOTHING = 0.08  # of an imitated choice, which is spread over all moves so that they are still tried later
PAYOFF_WEIGHT = 0.3  # of judging each seat's payoff, beside judging the training reward
MOMENTUM, MEMORY = 0.8, 0.99


class Lesson(Record):
    """What one decision turned out to be worth. `targets` are for the network's values, and NaN for a missing seat."""

    advantage: float
    targets: Array[float] = array(1 + MOST_SEATS)


class Pace(Record):
    """How one row of weights learns. With a `centre`, it learns as if that were taken off its feature."""

    rate: float
    centre: float
    steps: int


class Learner(Record):
    """`gradients`, `means` and `squares` each have the shape of the weights. The vectors are one decision's slopes."""

    network: Long
    gradients: Long
    means: Long
    squares: Long
    entropy: float
    barrier: float  # unlike entropy, this brings back a move that has lost all chance
    imitates: bool
    hidden: Vector
    query: Vector
    move: Vector


@hot
def _through_move(learner: Learner, move: Vector, query: Vector, slope: float) -> None:
    """From the slope of the loss in a move's score, its slopes in the move's features, the offset and the query."""
    factor = single(slope)
    for place in range(HALF):
        active = move.of[HALF + place]
        inner = factor * query.of[HALF + place] if active > 0 else single(0)
        learner.move.of[place] = inner
        learner.query.of[place] += inner
        learner.query.of[HALF + place] += factor * active


@hot
def _gate(slopes: Vector, hidden: Vector) -> None:
    for place in range(WIDTH):
        slopes.of[place] = slopes.of[place] if hidden.of[place] > 0 else single(0)


@hot
def _adam(steps: Vector, slopes: Vector, means: Vector, squares: Vector, rate: float) -> None:
    step = single(-rate)
    for place in range(WIDTH):
        slope = slopes.of[place]
        mean = single(MOMENTUM) * means.of[place] + single(1 - MOMENTUM) * slope
        # The floor keeps an idle weight's moments clear of the processor's slow subnormal numbers.
        square = single(MEMORY) * squares.of[place] + single(1 - MEMORY) * slope * slope + single(1e-8)
        steps.of[place] = step * mean / np.sqrt(square)
        means.of[place], squares.of[place], slopes.of[place] = mean if abs(mean) > 1e-20 else single(0), square, 0


@kernel
def _spread(learner: Learner, decision: Decision, option: int, slopes: Vector, due: Array[int]) -> None:
    start, end = entries_of(decision, option)
    for place in range(start, end):
        number, amount = read(decision, place)
        if number != UNKNOWN:
            add(row(learner.gradients, number), slopes, amount, HALF if option else WIDTH)
            due[number] = 1


@kernel
def _teach_moves(learner: Learner, network: Network, decision: Decision, advantage: float, due: Array[int]) -> None:
    ratio = scored(network, decision.chosen).chance / decision.chance
    clipped = ratio > 1 + CLIP if advantage > 0 else ratio < 1 - CLIP
    push, entropy = 0.0 if clipped else advantage * min(ratio, 2.0), 0.0
    for place in range(decision.count):
        entropy -= scored(network, place).chance * math.log(scored(network, place).chance + 1e-12)
    for place in range(decision.count):
        move = scored(network, place)
        if learner.imitates:
            slope = move.chance - SMOOTHING / decision.count - (1 - SMOOTHING) * (place == decision.advised)
        else:
            slope = push * (move.chance - (place == decision.chosen))
            slope += learner.entropy * move.chance * (math.log(move.chance + 1e-12) + entropy)
            slope += learner.barrier * (move.chance - 1 / decision.count)
        if abs(slope) > 1e-5:
            _through_move(learner, move.active, network.query, slope)
            _spread(learner, decision, place + 1, learner.move, due)


@kernel
def _teach(learner: Learner, decision: Decision, lesson: Lesson, due: Array[int]) -> None:
    network, hidden = network_at(learner.network), learner.hidden
    look(network, decision, WIDTH)
    weigh_moves(network, decision, 1.0)
    clear(hidden)
    clear(learner.query)
    for which in range(1 + MOST_SEATS):
        if not math.isnan(lesson.targets[which]):
            slope = min(max(value(network, which) - lesson.targets[which], -3.0), 3.0) * (
                PAYOFF_WEIGHT if which else 1.0
            )
            add(hidden, row(network.weights, VALUES + which), slope, WIDTH)
            slopes = row(learner.gradients, VALUES + which)
            slopes.of[0] += slope
            for unit in range(HALF, WIDTH):
                slopes.of[unit] += slope * network.hidden.of[unit]
    _teach_moves(learner, network, decision, lesson.advantage, due)
    add(row(learner.gradients, QUERY_BIAS), learner.query, 1.0, WIDTH)
    for unit in range(HALF):
        if network.hidden.of[unit] > 0:
            add(row(learner.gradients, unit), learner.query, network.hidden.of[unit], WIDTH)
            hidden.of[unit] = dot(row(network.weights, unit), learner.query, network.scratch)
    _gate(hidden, network.hidden)
    add(row(learner.gradients, HIDDEN_BIAS), hidden, 1.0, WIDTH)
    _spread(learner, decision, 0, hidden, due)


@kernel
def step(
    learner: Learner, decisions: int, lessons: Array[Lesson], picked: Array[int], due: Array[int], paces: Array[Pace]
) -> None:
    """Learn from some decisions. Only the rows that they use move, and those that are centred."""
    for number in picked:
        _teach(learner, decision_at(decisions + number * DECISION_BYTES), lessons[number], due)
    weights = network_at(learner.network).weights
    for number in range(len(due) - 1, -1, -1):  # the bias last, since its slope is used
        pace, slopes = paces[number], row(learner.gradients, number)
        if due[number] or pace.centre or number < FIRST_FEATURE:
            if pace.centre:
                add(slopes, row(learner.gradients, HIDDEN_BIAS), -pace.centre, WIDTH)
            due[number], pace.steps = 0, pace.steps + 1
            rate = pace.rate * math.sqrt(1 - MEMORY**pace.steps) / (1 - MOMENTUM**pace.steps)
            _adam(learner.move, slopes, row(learner.means, number), row(learner.squares, number), rate)
            add(row(weights, number), learner.move, 1.0, WIDTH)
            add(row(weights, HIDDEN_BIAS), learner.move, -pace.centre, WIDTH)


@kernel
def add_up_inputs(decisions: int, count: int, sums: Grid[float]) -> None:
    """For each row, the number of these positions that have its feature, and the sums of its values and squares."""
    for number in range(count):
        decision = decision_at(decisions + number * DECISION_BYTES)
        for place in range(entries_of(decision, 0)[1]):
            feature, amount = read(decision, place)
            if feature != UNKNOWN:
                sums[0, feature] += 1
                sums[1, feature] += amount
                sums[2, feature] += amount * amount


@kernel
def advantages(
    learner: Learner,
    decisions: int,
    lessons: Array[Lesson],
    order: Array[int],
    last: Array[int],
    move_fading: float,
    value_fading: float,
) -> None:
    """Generalised advantages, where all the reward comes at the end: it is each lesson's first target so far.

    `order` runs backwards through one line of decisions after another, and `last` marks where each line starts in it.
    """
    network, near, far = network_at(learner.network), 0.0, 0.0
    for place in range(len(order)):
        lesson = lessons[order[place]]
        look(network, decision_at(decisions + order[place] * DECISION_BYTES), WIDTH)
        if last[place]:
            near = far = lesson.targets[0]
        expected = value(network, 0)
        lesson.advantage, lesson.targets[0] = near - expected, far
        near, far = expected + move_fading * (near - expected), expected + value_fading * (far - expected)
