"""Seating a plain Python policy in the compiled loop."""

import ctypes
import operator
from collections.abc import Callable
from typing import Any

from sim.engines.compiled.loop import Lane
from sim.engines.compiled.python_views import ctype_of
from sim.engines.compiled.wording import Move, Moves
from sim.engines.plan import PolicySpec
from sim.engines.python_policies import fresh_policy, is_stateful
from sim.engines.streams import SeatRng
from sim.kit.declaring.records import dtype_of

MOST_LISTS_KEPT = 50_000


def python_seat(
    spec: PolicySpec, place: int, lanes: Any, views: Any, moves: Moves, seated: dict[int, Any]
) -> Callable[[int], int]:
    """The function that the loop calls for this seat's decisions. It is on the hot path, so it is kept flat.

    `seated` holds a stateful policy under the number of the game that it is playing.
    """
    lane = ctype_of(dtype_of(Lane)).from_buffer(lanes)
    view = ctype_of(views.dtype).from_buffer(views)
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

    stateful = is_stateful(spec)
    policy: Any = None if stateful else fresh_policy(spec)
    playing = -1

    def decide(key: int) -> int:
        nonlocal policy, playing
        if stateful and playing != lane.game:
            seated.pop(playing, None)
            playing = lane.game
            policy = seated[playing] = seated[playing] if playing in seated else fresh_policy(spec)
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
