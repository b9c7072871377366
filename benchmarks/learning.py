"""How strong a default run of `learn` is, how long it takes, and how fast its player plays.

learning.py strength GAME RIVAL...    its payoff against each rival, on three seeds
learning.py timing GAME POLICY        two cores against one; and a learned seat's time beside the policy's
learning.py judging                   whether a learned judge makes `mcts` stronger at Connect Four, in equal time

GAME is a game or a scenario file, or connect_four.
"""

import argparse
import time
from pathlib import Path
from typing import Any

from measuring import heading, report, seconds

import sim

IN_A_ROW = str(Path(__file__).parents[1] / "tests" / "fixtures" / "in_a_row.py")
BUDGET = 200


def scenario_of(game: str) -> sim.Scenario:
    if game == "connect_four":
        return sim.Scenario(IN_A_ROW, "random", columns=7, rows=6, line=4, falling=True)
    return sim.Scenario.load(game) if game.endswith(".toml") else sim.Scenario(game)


def a_game(scenario: sim.Scenario, games: int) -> float:
    """Processor seconds, once it is compiled and warm."""
    sim.run(scenario, games, seed=0, jobs=1)
    return seconds(lambda: sim.run(scenario, games, seed=1, jobs=1), time.process_time) / games


def strength(given: argparse.Namespace) -> None:
    scenario = scenario_of(given.game)
    for seed in given.seeds:
        started = time.perf_counter()
        player = sim.learn(scenario, start=given.start, seed=seed, jobs=given.jobs)
        print(f"Seed {seed}: {player.games:,} games in {time.perf_counter() - started:.0f} s\n{player}")
        for rival in given.policies:
            among = scenario.replace(policy=rival)
            ladder = sim.ladder(among, given.games, policies=[player.policy], seed=99, jobs=given.jobs)
            print(ladder.table[["policy", "estimate", "low", "high", "n"]].round(3).to_string(), flush=True)


def timing(given: argparse.Namespace) -> None:
    scenario, players = scenario_of(given.game).replace(policy=given.policies[0]), []

    def taken(jobs: int) -> float:
        wait = seconds(lambda: players.append(sim.learn(scenario, seed=1, jobs=jobs)))
        print(f"{wait:.0f} s on {jobs} of the cores", flush=True)
        return wait

    print(f"Two cores are {taken(1) / taken(2):.2f} times as fast as one")
    heading("A game's time", "Times the policy's")
    tables = {"One learned seat": scenario.replace(**{"policy.0": players[0].policy}), "All": players[0].scenario}
    for name, table in tables.items():
        report(name, lambda: a_game(table, 100) / a_game(scenario, 100))  # noqa: B023


def judging(given: argparse.Namespace) -> None:
    game = scenario_of("connect_four")
    player = sim.learn(game, seed=1, jobs=given.jobs)
    judged: Any = game.replace(policy=f"mcts:budget={BUDGET}", **{"policy.judge": player.policy})
    budget = BUDGET
    for _ in range(2):  # time is not quite in proportion to the budget
        budget = round(budget * a_game(judged, 20) / a_game(game.replace(policy=f"mcts:budget={budget}"), 20))
    print(sim.tournament(game, [judged.policy, f"mcts:budget={budget}"], 400, seed=1, jobs=given.jobs))


if __name__ == "__main__":
    sections = {section.__name__: section for section in (strength, timing, judging)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("section", choices=sections)
    parser.add_argument("game", nargs="?")
    parser.add_argument("policies", nargs="*")
    parser.add_argument("--start", help="a policy to begin from")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--games", type=int, default=4000, help="against each rival")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    sections[arguments.section](arguments)
