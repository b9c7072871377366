"""Whole `sim.run` calls on one core, as multiples of OpenSpiel's random Pig. Arguments filter the rows by name."""

import ctypes
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import process_time
from typing import Any

import numpy as np
from measuring import ROUNDS, heading, report, seconds, yardstick

import sim
from sim import kit
from sim.kit import intervals

PIG = str(Path(__file__).parents[1] / "docs" / "examples" / "pig.py")
HOLD = 1


def hold_in_python(view: Any, legal: Any, rng: Any) -> Any:
    return legal[0] if view.turn_total < 20 else legal[-1]


@kit.batched
def hold_in_numpy(views: Any, legal: Any, rng: Any) -> Any:
    return np.where(views.turn_total < 20, legal[:, 0], HOLD)


WORK: dict[str, tuple[str, dict[str, Any]]] = {
    "Pig, random players": (PIG, {"policy": "random"}),
    "Pig, a plain Python policy": (PIG, {"policy": hold_in_python}),
    "Pig, a NumPy policy": (PIG, {"policy": hold_in_numpy}),
    "Echo, default": ("echo", {}),
    "Islands, four planners": ("islands", {"players": 4, "policy": "planner"}),
    "Myriades, three deductive players": ("myriades", {"players": 3, "policy": "deductive"}),
    "Myriades, three builders": ("myriades", {"players": 3, "policy": "builder"}),
    "Cradle, tactician": ("cradle", {"policy": "tactician"}),
}


def games_for(scenario: sim.Scenario, duration: float) -> int:
    """About as many games as one core plays in that many seconds. It also warms the cache."""
    games = 100
    sim.run(scenario, games, jobs=1)
    while (taken := seconds(lambda: sim.run(scenario, games, jobs=1), process_time)) < 0.1:  # noqa: B023 - called at once
        games *= 4
    return round(games * duration / taken)


def against_yardstick(name: str, scenario: sim.Scenario) -> None:
    games, rates, ratios = games_for(scenario, 0.8), [], []
    for _ in range(ROUNDS):
        before = yardstick()
        rates.append(games / seconds(lambda: sim.run(scenario, games, jobs=1), process_time))
        ratios.append(rates[-1] / ((before + yardstick()) / 2))
    ratio, low, high, _ = intervals.quantile(ratios, 0.5)
    print(f"| {name} | {float(f'{median(rates):.2g}'):,.0f} | {ratio:.3g} | {low:.3g} to {high:.3g} |", flush=True)


def against_c(games: int = 100_000) -> None:
    """It needs a C compiler, as `cc`."""
    scenario = sim.Scenario(PIG, policy="random")
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("bare_pig.c"), Path(folder, "bare_pig.so")
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
        play = ctypes.CDLL(str(library)).play
    play.argtypes, play.restype = [ctypes.c_int64, ctypes.c_uint64], ctypes.c_int64
    turns = sim.run(scenario, games, jobs=1).games["turns"].mean()
    assert abs(play(games, 1) / games / turns - 1) < 0.01, "the two do not play the same game"

    def ratio() -> float:
        bare = seconds(lambda: play(games, 1), process_time)
        return bare / seconds(lambda: sim.run(scenario, games, jobs=1), process_time)

    heading("Against a bare loop in C", "Share of its speed")
    report("Pig, random players", ratio)


if __name__ == "__main__":
    print(f"OpenSpiel plays {median(yardstick() for _ in range(ROUNDS)):,.0f} games of random Pig a second.")
    print("\n| Game and players | Games a second | Times OpenSpiel's Pig | 95% interval |\n|---|---|---|---|")
    for name, (game, settings) in WORK.items():
        if not sys.argv[1:] or any(word.lower() in name.lower() for word in sys.argv[1:]):
            against_yardstick(name, sim.Scenario(game, **settings))
    if not sys.argv[1:] or "pig" in map(str.lower, sys.argv[1:]):
        against_c()
