"""How strong a default run of `learn` is, how long it takes, and how fast its player plays.

learning.py GAME [POLICY [START]]     three seeds, against that policy; and the player's speed beside the policy's
learning.py connect_four              whether a learned judge makes `mcts` stronger in equal time
"""

import sys
import time
from pathlib import Path
from typing import Any

from measuring import heading, report, seconds

import sim

IN_A_ROW = str(Path(__file__).parents[1] / "tests" / "fixtures" / "in_a_row.py")
SEEDS, BUDGET = (1, 2, 3), 200


def a_game(scenario: sim.Scenario, games: int) -> float:
    """Processor seconds, once it is compiled and warm."""
    sim.run(scenario, games, seed=0, jobs=1)
    return seconds(lambda: sim.run(scenario, games, seed=1, jobs=1), time.process_time) / games


def strength(scenario: sim.Scenario, start: str | None) -> None:
    for seed in SEEDS:
        started = time.perf_counter()
        player = sim.learn(scenario, start=start, seed=seed)
        print(f"Seed {seed}: {player.games:,} games in {time.perf_counter() - started:.0f} s")
        print(player.table.round(3).to_string())
    heading("A game's time", "Times the policy's")
    for name, table in {
        "One learned seat": scenario.replace(**{"policy.0": player.policy}),
        "All": player.scenario,
    }.items():
        report(name, lambda: a_game(table, 100) / a_game(scenario, 100))  # noqa: B023


def judging() -> None:
    game = sim.Scenario(IN_A_ROW, "random", columns=7, rows=6, line=4, falling=True)
    player = sim.learn(game, seed=1)
    print(player.table.round(3).to_string())
    judged: Any = game.replace(policy=f"mcts:budget={BUDGET}", **{"policy.judge": player.policy})
    budget = BUDGET
    for _ in range(2):  # time is not quite in proportion to the budget
        budget = round(budget * a_game(judged, 20) / a_game(game.replace(policy=f"mcts:budget={budget}"), 20))
    print(sim.tournament(game, [judged.policy, f"mcts:budget={budget}"], 400, seed=1))


if __name__ == "__main__":
    name, policy, start = [*sys.argv[1:], None, None][:3]
    judging() if name == "connect_four" else strength(sim.Scenario(str(name), policy), start)
