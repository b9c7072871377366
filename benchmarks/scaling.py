"""How time and memory grow with cores, games and input. Arguments pick sections by name."""

import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
from measuring import heading, report, seconds
from speed import PIG, games_for

import sim
from sim.analysis.plays.observations import readers_for
from sim.inputs.logs import PlayReader
from sim.scenario.registry import game_names
from sim.scenario.scenario import plan_of

COMMAND = str(Path(sys.executable).with_name("boardsim"))
LARGE_LOG = 5000
BATCHES = 768  # enough to fill the tasks of two workers


def run_seconds(scenario: sim.Scenario, games: int, jobs: int) -> float:
    return seconds(lambda: sim.run(scenario, games, jobs=jobs))


def cores() -> None:
    def two_against_one(game: str) -> None:
        scenario = sim.Scenario(game)
        games = games_for(scenario, 2)
        report(Path(game).stem.title(), lambda: run_seconds(scenario, games, 1) / run_seconds(scenario, games, 2))

    heading("Two cores against one", "Times as fast")
    for game in [PIG, *game_names()]:
        two_against_one(game)


def time() -> None:
    echo, grid = sim.Scenario("echo"), {"accuracy": np.linspace(0.7, 0.8, 20), "shared_noise": np.linspace(0.3, 0.7, 5)}
    start, imports = [COMMAND, "run", "echo", "--games", "10000"], [sys.executable, "-c", "import numba, pandas"]

    def process(command: list[str]) -> float:
        return seconds(lambda: subprocess.run(command, check=True, capture_output=True))

    def sweep() -> float:
        return seconds(lambda: sim.sweep(echo, grid, 10_000, jobs=1))

    process(start)
    heading("Time", "Ratio")
    report(
        "A warm `boardsim run echo --games 10000` over `import numba, pandas`",
        lambda: process(start) / process(imports),
    )
    report(
        "Echo, a million games over 100,000",
        lambda: run_seconds(echo, 10**6, 1) / run_seconds(echo, 10**5, 1),
    )
    report(
        "A sweep of 100 cells of 10,000 games over one run of a million",
        lambda: sweep() / run_seconds(echo, 10**6, 1),
    )


def peak_megabytes(*command: str) -> float:
    """Through a small process of its own, since a child starts with its parent's high-water mark."""
    watcher = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", watcher, *command]))
    return peak / (1024**2 if sys.platform == "darwin" else 1024)


def memory() -> None:
    def in_python(code: str) -> list[str]:
        return [sys.executable, "-c", f"import sim; echo = sim.Scenario('echo'); {code}"]

    with tempfile.TemporaryDirectory() as folder:
        streamed = [COMMAND, "run", "echo", "--json", "--out", os.path.join(folder, "games.parquet"), "--games"]
        grid = "{'accuracy': [0.5 + step / 250 for step in range(100)]}"
        commands = {
            "`sim.run` and `summary`, 10 million games": in_python("sim.run(echo, 10**7).summary()"),
            "`boardsim run --json --out`, 1 million games": [*streamed, str(10**6)],
            "The same, 100 million games": [*streamed, str(10**8)],
            "A sweep of 100 cells, 1 million games in all": in_python(f"sim.sweep(echo, {grid}, 10**4)"),
            "The same, 30 million games": in_python(f"sim.sweep(echo, {grid}, 3 * 10**5)"),
        }
        print("\n| Echo | Peak memory |\n|---|---|")
        for name, command in commands.items():
            print(f"| {name} | {peak_megabytes(*command):,.0f} MB |", flush=True)


def _log(kind: str, plays: int) -> str:
    if kind == "table":
        return "date,night,players,score\n" + "2026-01-01,calm,4,7\n" * plays
    if kind == "BoardGameGeek":
        players = '<player name="A" score="7" win="1"/>' * 4
        rows = (
            f'<play id="{n}"><item name="Mysterium Kids"/><players>{players}</players></play>' for n in range(plays)
        )
        return f"<plays>{''.join(rows)}</plays>"
    scores = [{"playerRefId": seat, "score": "7", "winner": True} for seat in range(4)]
    logged = [{"uuid": str(n), "gameRefId": 1, "board": "Calm", "playerScores": scores} for n in range(plays)]
    return json.dumps({"games": [{"id": 1, "name": "Mysterium Kids"}], "plays": logged})


def logs() -> None:
    import tracemalloc

    plan = plan_of(sim.Scenario("echo"))
    print(
        f"\n| Reading {10 * LARGE_LOG:,} plays | Seconds | Over {LARGE_LOG:,} | Memory | Over {LARGE_LOG:,} |"
        "\n|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "log")

        def read() -> object:
            return PlayReader(plan.game, readers_for(plan, []), None).read(file, {})

        for kind in ("table", "BG Stats", "BoardGameGeek"):
            costs = []
            for plays in (LARGE_LOG, 10 * LARGE_LOG):
                file.write_text(_log(kind, plays))
                taken = min(seconds(read) for _ in range(3))
                tracemalloc.start()
                read()
                costs.append((taken, tracemalloc.get_traced_memory()[1] / 2**20))
                tracemalloc.stop()
            (small_time, small_peak), (taken, peak) = costs
            print(
                f"| {kind} | {taken:.1f} | {taken / small_time:.1f} times | "
                f"{peak:.0f} MB | {peak / small_peak:.1f} times |"
            )


def cluster() -> None:
    """The scheduler runs in this process, so this process's time is the part that more workers cannot share."""
    import dask
    import distributed

    # Dask's timers cost the same whatever is played, and with only two workers they would swamp the figure.
    timers = {"admin.tick.interval": "5s", "admin.system-monitor.interval": "5s", "worker.profile.enabled": False}
    dask.config.set({f"distributed.{name}": value for name, value in timers.items()})

    def compare(scenario: sim.Scenario, games: int, **workers: Any) -> object:
        return sim.compare(scenario, scenario.replace(policy="random"), games, **workers)

    def busy(analysis: Callable[..., object], game: str) -> None:
        scenario = sim.Scenario(game)
        rules = plan_of(scenario).game
        assert isinstance(rules, sim.kit.Game)

        # Games of one turn send the same messages, and leave the timers little time to add to the figure.
        def overhead(batches: int) -> float:
            short, games = scenario.replace(max_turns=1), batches * rules.batch
            return seconds(lambda: analysis(short, games, cluster=started.scheduler_address), process_time)

        overhead(4)
        work = min(seconds(lambda: analysis(scenario, 16 * rules.batch, jobs=1)) for _ in range(3)) / 16
        # Less a short call, which pays as much to connect and to word its answer.
        cost = statistics.median((overhead(BATCHES + 2) - overhead(2)) / BATCHES for _ in range(5))
        name = f"`{analysis.__name__}` on {game.title()}"
        print(f"| {name} | {1000 * work:.0f} ms | {1000 * cost:.2f} ms | {work / cost:.0f} |", flush=True)

    print("\n| Call | Work in a batch | Overhead | Workers kept busy |\n|---|---|---|---|")
    local = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 2, "threads_per_worker": 1}
    with distributed.LocalCluster(**local, memory_limit=0) as started:
        for analysis, game in itertools.product((compare, sim.run), ("cradle", "echo")):
            busy(analysis, game)


if __name__ == "__main__":
    for section in (cores, time, memory, logs, cluster):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
