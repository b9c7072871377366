"""Monte Carlo search for any game.

It asks the rollout policy what it would do, and tests rivals against that in imagined games. All candidates
meet the same imagined luck, and the weaker half is dropped after each round (sequential halving).
"""

import math
from typing import Any

from sim.kit import (
    Array,
    Legal,
    Lookahead,
    Record,
    Rng,
    array,
    below,
    kernel,
    parameter,
    play_out,
    suggestion,
)

MOST_RIVALS = 64
FEWEST_GAMES = 4  # for a rival in the first round; with fewer, the halving is a lottery


class Search(Record):
    budget: int = parameter(64, low=2, high=1_000_000)  # imagined games for each decision
    caution: float = parameter(1.0, low=0, high=10)  # standard errors by which a rival must lead
    ahead: Lookahead
    rivals: Array[int] = array(MOST_RIVALS)
    gain: Array[float] = array(MOST_RIVALS)  # summed lead over the suggested action
    squares: Array[float] = array(MOST_RIVALS)


@kernel
def draw_rivals(mind: Search, legal: Legal, usual: int, rng: Rng) -> int:
    """As many of the other actions as the budget can tell apart, by reservoir sampling.

    They come in a random order, which is what breaks ties between them.
    """
    room = max(1, min(MOST_RIVALS, mind.budget // (2 * FEWEST_GAMES)))
    seen = 0
    for action in legal:
        if action != usual:
            place = seen if seen < room else below(rng, seen + 1)
            if place < room:
                mind.rivals[place], mind.gain[place], mind.squares[place] = action, 0.0, 0.0
            seen += 1
    count = min(seen, room)
    for place in range(1, count):
        other = below(rng, place + 1)
        mind.rivals[place], mind.rivals[other] = mind.rivals[other], mind.rivals[place]
    return count


@kernel
def rank_rivals(mind: Search, count: int) -> None:
    for place in range(1, count):
        at = place
        while at > 0 and mind.gain[at] > mind.gain[at - 1]:
            mind.rivals[at], mind.rivals[at - 1] = mind.rivals[at - 1], mind.rivals[at]
            mind.gain[at], mind.gain[at - 1] = mind.gain[at - 1], mind.gain[at]
            mind.squares[at], mind.squares[at - 1] = mind.squares[at - 1], mind.squares[at]
            at -= 1


@kernel
def search(view: Any, legal: Legal, rng: Rng, mind: Search) -> int:
    """Tries actions in imagined games, which the policy `rollout` plays out."""
    usual = suggestion(mind.ahead)
    count = draw_rivals(mind, legal, usual, rng)
    if count == 0:
        return usual
    rounds_left, budget, games = 1 + math.ceil(math.log2(count)), mind.budget, 0
    world = below(rng, 2**31) << 30
    while rounds_left:
        for _ in range(max(1, budget // rounds_left // (count + 1)) if budget > count else 0):
            baseline = play_out(mind.ahead, usual, world + games)
            for place in range(count):
                lead = play_out(mind.ahead, mind.rivals[place], world + games) - baseline
                mind.gain[place] += lead
                mind.squares[place] += lead * lead
            games += 1
            budget -= count + 1
        rank_rivals(mind, count)
        count, rounds_left = (count + 1) // 2, rounds_left - 1
    # Without this test, noise alone would often overrule a good rollout policy.
    return mind.rivals[0] if mind.gain[0] > mind.caution * math.sqrt(mind.squares[0]) else usual
