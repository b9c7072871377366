"""Games in plain Python: how fast the examples play, what the engine costs them, and what a second core gains.

Arguments pick sections by name: rates, bare, imagining, cores.
"""

import random
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import bare_kit
from measuring import ROUNDS, heading, report, seconds, yardstick

import sim
from sim.engines.python.loop import Position
from sim.engines.python.players import Seating
from sim.kit._runtime.interrupts import Stop
from sim.kit.python.rules import Context
from sim.scenario.scenario import plan_of

FOLDER = Path(__file__).parents[1] / "docs" / "examples"
EXAMPLES = {  # each one's file, its own policy, and about a tenth of a second of games
    "Pig": ("python_pig.py", "hold", 2000),
    "Night Market": ("night_market.py", "trader", 600),
    "River Trade": ("river_trade.py", "merchant", 200),
    "Fire Watch": ("fire_watch.py", "warden", 200),
    "High Pastures": ("high_pastures.py", "shepherd", 600),
}
IMAGINED = 200


def scenario_of(name: str, policy: str = "") -> sim.Scenario:
    file, own, _ = EXAMPLES[name]
    scenario = sim.Scenario(str(FOLDER / file), policy=policy or own)
    sim.run(scenario, 20, jobs=1)
    return scenario


def a_game(scenario: sim.Scenario, games: int) -> float:
    return seconds(lambda: sim.run(scenario, games, jobs=1), time.process_time) / games


def rates() -> None:
    print(f"OpenSpiel plays {median(yardstick() for _ in range(3)):,.0f} games of random Pig a second.")
    print("\n| Games a second | Its own policy | Random players |\n|---|---|---|")
    for name, (_, policy, games) in EXAMPLES.items():
        scenarios = scenario_of(name, policy), scenario_of(name, "random")
        each = [1 / median(a_game(scenario, games) for _ in range(ROUNDS)) for scenario in scenarios]
        print(f"| {name} | {' | '.join(format(float(f'{rate:.2g}'), ',.0f') for rate in each)} |", flush=True)


def bare_loop(name: str) -> Callable[[int], None]:
    """The example's own methods and policy, on `bare_kit`. The policy is handed the game itself."""
    file, policy_name, _ = EXAMPLES[name]
    policy = runpy.run_path(str(FOLDER / file))[policy_name]
    names = policy.__globals__
    (written,) = (each for each in names.values() if isinstance(each, type) and issubclass(each, sim.kit.Rules))
    with_dials = plan_of(scenario_of(name)).setup.rules
    parts = {key: part for kind in (written, with_dials) for key, part in vars(kind).items() if key[0] != "_"}
    rules, names["kit"] = type(name, (bare_kit.Rules,), parts), bare_kit

    def play(games: int) -> None:
        for _ in range(games):
            game = rules()
            game.setup()
            while not game.over:
                game.play(game.seat, policy(game, game.legal(game.seat), random))

    return play


def bare() -> None:
    def one(name: str) -> None:
        scenario, play, games = scenario_of(name), bare_loop(name), EXAMPLES[name][2]
        report(name, lambda: seconds(lambda: play(games), time.process_time) / games / a_game(scenario, games))

    heading("Against the same rules on plain lists", "Share of its speed")
    for name in ("Pig", "Night Market", "River Trade"):
        one(name)


def imagining() -> None:
    def one(name: str) -> None:
        plan, stop, positions = plan_of(scenario_of(name)), Stop(), []
        for turn in range(1, 7):
            positions.append(Seating(plan, stop).seat(Position.new(plan, Context(turn, None)), turn))
            positions[-1].finish(stop, until=turn)

        def imagine() -> None:
            for position in positions:
                for key in range(IMAGINED):
                    position.imagined(0, key).clear_away()

        report(name, lambda: 1e6 * seconds(imagine, time.process_time) / IMAGINED / len(positions))

    heading("Copying and redrawing a position", "Microseconds")
    for name in EXAMPLES:
        one(name)


def cores() -> None:
    def one(name: str) -> None:
        scenario, games = scenario_of(name), 20 * EXAMPLES[name][2]

        def taken(jobs: int) -> float:
            return seconds(lambda: sim.run(scenario, games, jobs=jobs))

        sim.run(scenario, 1000, jobs=2)  # so that the workers have started
        report(f"{name}, in Python", lambda: taken(1) / taken(2))

    heading("Two cores against one", "Times as fast")
    for name in ("Pig", "Night Market"):
        one(name)


if __name__ == "__main__":
    for section in (rates, bare, imagining, cores):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            section()
