"""About how long a game takes, found by counting calls. Unlike a clock, that gives the same on any machine."""

import functools
import inspect
import sys
from concurrent.futures import ThreadPoolExecutor
from types import CodeType, FrameType
from typing import Any

from sim.engines.plan import Plan, PolicySpec
from sim.engines.python.loop import Position, distinct, game_key
from sim.engines.python.players import Seating
from sim.kit._runtime.interrupts import Stop
from sim.kit._runtime.modules import is_library
from sim.kit.compiled.actions import random
from sim.kit.compiled.mcts import PARAMETERS
from sim.kit.python.rules import Context

MOST_GAMES, MOST_CALLS = 12, 50_000
SECONDS_A_LEARNED_MOVE = 7e-5
SECONDS_A_SIMULATION = 2e-4  # to copy a game and walk the tree


def seconds_a_game(plan: Plan) -> float:
    """On one core of an ordinary machine, within a factor of three or so. It is 0 if the rules raise an error."""
    # A thread of its own leaves the user's profiler or debugger alone.
    with Stop() as stop, ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(_estimate, plan, stop).result()
        except Exception:
            return 0.0  # the run itself will meet the error, and say in which game
        finally:
            stop.set()


def _estimate(plan: Plan, stop: Stop) -> float:
    kind: Any = plan.game
    # A learned player may be yet to learn, so the game's usual policy stands in for it.
    usual = kind.policies.get(kind.default_policy)
    stand_in = PolicySpec(kind.default_policy, usual or random)
    specs = [spec.rollout or spec for spec in plan.policies]
    learned = sum(spec.is_learned for spec in specs) / plan.seats
    seating = Seating(plan, stop, [stand_in if spec.is_learned else spec for spec in specs])
    budgets = [
        spec.settings.get("budget", PARAMETERS["budget"].default) if spec.rollout else 0 for spec in plan.policies
    ]
    calls = simulations = decisions = played = 0

    @functools.cache
    def is_counted(code: CodeType, module: str) -> bool:
        return not (code.co_name.endswith("comp>") or is_library(sys.modules.get(module)))

    def count(frame: FrameType, event: str, value: object) -> None:
        """Libraries, built-ins, comprehensions and the ends of generators make other calls in each Python."""
        nonlocal calls
        if event == "return" and (value is not None or not frame.f_code.co_flags & inspect.CO_GENERATOR):
            calls += is_counted(frame.f_code, frame.f_globals.get("__name__", ""))

    def begin() -> Position:
        key = game_key(0, played)
        return seating.seat(Position.new(plan, Context(key, None)), key)

    while played < MOST_GAMES and calls < MOST_CALLS:
        # The first playing fills whatever caches the rules keep, so that they do not sway the count.
        position, steps = begin(), 0
        while (learned or any(budgets)) and (seat := position.seat) is not None and (steps := steps + 1) < 10_000:
            if len(distinct(position.legal(seat))) > 1:
                simulations, decisions = simulations + budgets[seat], decisions + 1
            position.step()
        position.finish(stop)
        sys.setprofile(count)
        try:
            begin().finish(stop)
        finally:
            sys.setprofile(None)
        played += 1
    plain: float = (kind.seconds_a_call * calls + learned * SECONDS_A_LEARNED_MOVE * decisions) / played
    return plain + simulations / played * (SECONDS_A_SIMULATION + plain / 2)
