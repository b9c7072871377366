"""How much of an analysis's wait goes on playing. With a folder that holds an earlier release, also against that.

python benchmarks/waiting.py [RELEASE_FOLDER]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
from measuring import heading, report, seconds

import sim

HERE = str(Path(__file__).parents[1])
CELLS = 300
SWEEPS: dict[str, tuple[int, dict[str, Any]]] = {
    "echo": (500, {"accuracy": np.linspace(0.7, 0.8, 20), "shared_noise": np.linspace(0.3, 0.7, 15)}),
    "cradle": (50, {"end_page": range(5, 8), "crumbles_cheese": range(2, 6), "max_turns": range(200, 225)}),
    "islands": (100, {"memory": np.linspace(0.6, 0.8, 20), "steering_error": np.linspace(0.1, 0.2, 15)}),
}
TIMED = """
import sim, time
s = sim.Scenario({game!r})
{warm}
started = time.perf_counter()
{work}
print(time.perf_counter() - started)
"""


def sweeps() -> None:
    def one(game: str, games: int, grid: dict[str, Any]) -> None:
        scenario = sim.Scenario(game)
        sim.run(scenario, 1)
        report(
            f"{game.title()}, {games} games a cell",
            lambda: (
                seconds(lambda: sim.sweep(scenario, grid, games, jobs=1), process_time)
                / seconds(lambda: sim.run(scenario, CELLS * games, jobs=1), process_time)
            ),
            rounds=6,
        )

    heading(f"A sweep of {CELLS} cells, over one run of as many games", "Ratio")
    for game, (games, grid) in SWEEPS.items():
        one(game, games, grid)


def _timed(build: str, code: str, **environment: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.check_output(
            [sys.executable, "-c", code], cwd=folder, env=os.environ | environment | {"PYTHONPATH": build}
        )
    return float(done)


def against(release: str) -> None:
    def assumptions(build: str, game: str) -> float:
        return _timed(
            build,
            TIMED.format(game=game, warm="sim.run(s, 1); sim.assumptions", work="sim.assumptions(s, seed=1, jobs=1)"),
        )

    def first_game(build: str) -> float:
        with tempfile.TemporaryDirectory() as empty:
            return _timed(build, TIMED.format(game="cradle", warm="pass", work="sim.run(s, 1)"), BOARDSIM_CACHE=empty)

    print("\n| Timed once each | Seconds | The release's | Times as fast |\n|---|---|---|---|")
    timings = {
        f"`assumptions` on {game.title()}": [assumptions(build, game) for build in (HERE, release)]
        for game in ("echo", "cradle")
    }
    timings["A first Cradle game from an empty cache"] = [first_game(build) for build in (HERE, release)]
    for name, (now, then) in timings.items():
        print(f"| {name} | {now:.1f} | {then:.1f} | {then / now:.2f} |")


if __name__ == "__main__":
    sweeps()
    for folder in sys.argv[1:]:
        against(os.path.abspath(folder))
