"""The test of a redraw: of two games that look the same to a seat, what it imagines must not tell which is real."""

import collections
import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass

Facts = Mapping[str, Mapping[Hashable, Hashable]]
"""The parts of a game that may be hidden, by name. Each has some details, such as the card at each place."""

GLANCES, TRIALS = 3, 120
PROOF = 5  # standard errors: a sound redraw fails fewer than one such test in a million


@dataclass(frozen=True)
class Lookalikes:
    """Two games that a seat cannot tell apart by anything that it has seen. They were made without any redraw."""

    seat: int
    where: str  # as in "in game 3, turn 2"
    truths: tuple[Facts, Facts]
    imagine: Callable[[int, int], Facts]  # the seat's redraw of game 0 or 1, from a key
    matters: Callable[[str], bool] = bool  # whether a part bears on play, as a mere tally does not


def first_peek(pairs: Iterable[Lookalikes]) -> tuple[int, str]:
    """How many pairs were tried, and in words the first part whose redraw follows the truth, if any does."""
    count, keys = 0, itertools.count(1)
    idle = collections.Counter[str]()  # how often each part followed the truth, but did not matter
    for count, pair in enumerate(pairs, 1):
        # From one key most sound redraws give both games the same, so few pairs need more than a glance.
        glances = [_leanings(pair, key, key) for key in itertools.islice(keys, GLANCES)]
        totals = {name: 0 for name in glances[0] if sum(glance[name] for glance in glances) > 0 and idle[name] < 2}
        squares = dict(totals)
        for trial in range(1, TRIALS + 1):
            if not totals:
                break
            leanings = _leanings(pair, next(keys), next(keys))
            for name in list(totals):
                totals[name] += leanings[name]
                squares[name] += leanings[name] ** 2
                proved = totals[name] > PROOF * math.sqrt(squares[name])
                if proved and pair.matters(name):
                    return count, f"{pair.where}, what seat {pair.seat} imagines of {name} follows what it cannot see"
                idle[name] += proved
                if proved or (trial % 12 == 0 and totals[name] <= math.sqrt(squares[name] * trial / 12)):
                    del totals[name]
    return count, ""


def _leanings(pair: Lookalikes, first_key: int, second_key: int) -> dict[str, int]:
    """For each part, how much nearer each imagined game is to its own truth than to the other's."""
    (one, other), imagined = pair.truths, (pair.imagine(0, first_key), pair.imagine(1, second_key))
    leanings = {}
    for name in [name for name in one if name in other and one[name] != other[name]]:
        a, b, from_a, from_b = (facts.get(name, {}) for facts in (one, other, *imagined))
        leanings[name] = sum(
            (from_a.get(at) == a.get(at)) - (from_a.get(at) == b.get(at))
            + (from_b.get(at) == b.get(at)) - (from_b.get(at) == a.get(at))
            for at in a.keys() | b.keys()
        )  # fmt: skip
    return leanings
