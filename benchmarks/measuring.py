"""Ratios of two timings taken side by side, since a machine's speed drifts from one second to the next."""

import random
import time
from collections.abc import Callable

import pyspiel

from sim.kit import intervals

ROUNDS = 9
YARDSTICK_GAMES = 10_000

Clock = Callable[[], float]


def seconds(work: Callable[[], object], clock: Clock = time.perf_counter) -> float:
    started = clock()
    work()
    return clock() - started


def yardstick() -> float:
    """OpenSpiel's games of random Pig a second, on one core."""
    game = pyspiel.load_game("pig")
    bots = [pyspiel.make_uniform_random_bot(seat, random.getrandbits(30)) for seat in range(2)]

    def play() -> None:
        for seed in range(YARDSTICK_GAMES):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)

    return YARDSTICK_GAMES / seconds(play, time.process_time)


def report(name: str, ratio: Callable[[], float], rounds: int = ROUNDS) -> None:
    """Print the median of several rounds, with its 95% interval."""
    median = intervals.quantile([ratio() for _ in range(rounds)], 0.5)
    print(f"| {name} | {median.estimate:.3g} | {median.low:.3g} to {median.high:.3g} |", flush=True)


def heading(what: str, unit: str) -> None:
    print(f"\n| {what} | {unit} | 95% interval |\n|---|---|---|")
