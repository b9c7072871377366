"""Seating a plain Python policy in the compiled loop."""

import copy
import ctypes
import functools
import operator
from collections.abc import Callable
from types import BuiltinFunctionType, FunctionType
from typing import Any

from sim.kit.game import Game
from sim.kit.records import dtype_of
from sim.runner.loop import Lane
from sim.runner.naming import Move, Moves
from sim.runner.policy_specs import PolicySpec
from sim.runner.python_streams import SeatRng
from sim.runner.python_views import ctype_of

MOST_LISTS_KEPT = 50_000


def fresh_policy(spec: PolicySpec) -> Callable[..., Any]:
    """The policy with its parameters. An object is copied and a class is built, so that no game sees another's."""
    if isinstance(spec.target, type):
        return spec.target(**spec.settings)  # type: ignore[no-any-return]
    policy = copy.deepcopy(spec.target)
    return functools.partial(policy, **spec.settings) if spec.settings else policy


def python_seat(spec: PolicySpec, place: int, lanes: Any, views: Any, game: Game, moves: Moves) -> Callable[[int], int]:
    """The function that the loop calls for this seat's decisions. It is on the hot path, so it is kept flat."""
    lane = ctype_of(dtype_of(Lane)).from_buffer(lanes)
    view = ctype_of(dtype_of(game.view)).from_buffer(views)
    rng = SeatRng((ctypes.c_uint64 * 3).from_buffer(lane.seats[place].rng))
    known: dict[Any, tuple[Move, ...]] = {}
    denies = bool(spec.without)

    def options(key: int) -> tuple[Move, ...]:
        offered = lane.offered if denies and lane.offered.count else lane.choices
        actions = tuple(offered.actions[: offered.count])
        if actions not in known:
            if len(known) > MOST_LISTS_KEPT:
                known.clear()
            known[actions] = tuple(map(moves.move, actions))
        if key >= 0:
            known[key] = known[actions]
        return known[actions]

    stateful = not isinstance(spec.target, FunctionType | BuiltinFunctionType)
    policy: Any = None if stateful else fresh_policy(spec)
    playing = -1

    def decide(key: int) -> int:
        nonlocal policy, playing
        if stateful and playing != lane.game:
            policy, playing = fresh_policy(spec), lane.game
        legal = known.get(key) or options(key)
        answer = policy(view, legal, rng)
        return answer if type(answer) is Move else _as_action(answer, legal)

    return decide


def _as_action(answer: Any, legal: tuple[Move, ...]) -> int:
    if type(answer) is int and -(2**62) < answer < 2**62:
        return answer
    if isinstance(answer, str):
        for move in legal:
            if move.name == answer:
                return move
    elif not isinstance(answer, bool) and hasattr(answer, "__index__") and abs(operator.index(answer)) < 2**62:
        return operator.index(answer)
    raise ValueError(f"it returned {answer!r}, which is not one of the legal actions {legal}")
