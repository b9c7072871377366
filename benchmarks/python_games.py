"""What the engine costs a game in plain Python, and what a second core gains."""

import random
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measuring import heading, report, seconds

import sim
from sim.kit.python.rules import Context
from sim.scenario.scenario import plan_of

EXAMPLES = Path(__file__).parents[1] / "docs" / "examples"
PIG, MARKET = str(EXAMPLES / "python_pig.py"), str(EXAMPLES / "night_market.py")
GAMES, GAMES_ON_TWO_CORES = 2_000, 40_000


class BareDie:
    def roll(self) -> int:
        return int(random.random() * 6) + 1


def own_rules(file: str) -> Callable[[int], Any]:
    """New games of the class as it is written, with its decks and dice."""
    plan: Any = plan_of(sim.Scenario(file))
    return lambda number: plan.game.begin(plan.setup, Context(number, None))


def stripped_pig(rules: Any) -> Callable[[int], Any]:
    """Pig's own `legal` and `play` on an object with nothing of boardsim's, and a die that cannot be replayed."""

    class Stripped:
        goal, legal, play = 100, rules.legal, rules.play

        def __init__(self, _number: int) -> None:
            self.die, self.scores, self.turn_total = BareDie(), [0, 0], 0
            self.seat, self.turn, self.over = 0, 1, False

        def next_turn(self) -> None:
            self.seat, self.turn = 1 - self.seat, self.turn + 1

        def end(self, winner: int) -> None:
            self.over, self.winner = True, winner

    return Stripped


def bare_loop(new_game: Callable[[int], Any], policy: Callable[..., Any]) -> None:
    """No views, checks or columns: the policy is handed the game itself."""
    for number in range(GAMES):
        game = new_game(number)
        while not game.over:
            seat = game.seat
            game.play(seat, policy(game, game.legal(seat), random))


def against_a_bare_loop(name: str, file: str, policy: str, new_game: Callable[[int], Any]) -> None:
    scenario = sim.Scenario(file, policy=policy)
    own = runpy.run_path(file).get(policy, lambda _, legal, rng: rng.choice(legal))
    sim.run(scenario, 100, jobs=1)

    def ratio() -> float:
        bare = seconds(lambda: bare_loop(new_game, own), time.process_time)
        return bare / seconds(lambda: sim.run(scenario, GAMES, jobs=1), time.process_time)

    report(name, ratio)


def two_cores(name: str, file: str, games: int) -> None:
    scenario = sim.Scenario(file)
    sim.run(scenario, 1000, jobs=2)  # so that the workers have started

    def ratio() -> float:
        return seconds(lambda: sim.run(scenario, games, jobs=1)) / seconds(lambda: sim.run(scenario, games, jobs=2))

    report(name, ratio)


if __name__ == "__main__":
    heading("A Python game against a bare loop over its rules", "Share of its speed")
    against_a_bare_loop("Pig, hold at 20", PIG, "hold", own_rules(PIG))
    against_a_bare_loop("Pig, random players", PIG, "random", own_rules(PIG))
    against_a_bare_loop("Night Market", MARKET, "trader", own_rules(MARKET))
    stripped = stripped_pig(runpy.run_path(PIG)["Pig"])
    against_a_bare_loop("Pig, hold at 20, against a loop with no streams either", PIG, "hold", stripped)
    if "--one-core" not in sys.argv:
        heading("Two cores against one", "Times as fast")
        two_cores("Pig in Python", PIG, GAMES_ON_TWO_CORES)
        two_cores("Night Market", MARKET, GAMES_ON_TWO_CORES // 3)
