"""Playing a range of games, and saying whose fault it is when one goes wrong."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from sim.engines.chance import FreshChance
from sim.engines.columns import Batch
from sim.engines.compiled import loop
from sim.engines.compiled.events import EventLog
from sim.engines.compiled.lanes import Lanes
from sim.engines.compiled.loop import End, Mode, Order, Phase
from sim.engines.compiled.policies import mode_of
from sim.engines.compiled.program import Program
from sim.engines.compiled.rows import batch_of
from sim.engines.plan import Plan
from sim.kit._runtime.interrupts import Stop, interruptible
from sim.kit._runtime.numba.tracing import take_last_line
from sim.kit.compiled.state import NOBODY
from sim.kit.compiled.streams import key_of
from sim.kit.declaring.records import dtype_of
from sim.kit.errors import GameError, InputError, JobError, PolicyError

MOST_LANES = 2048
LANE_MEMORY = 64 * 1024 * 1024
FAULTS = {Phase.NO_MOVE: "offered no legal move", Phase.NO_SUCH_SEAT: "gave the move to a seat not at the table"}


def lane_count(program: Program, plan: Plan, games: int) -> int:
    """How many of so many games to play side by side."""
    game, modes = program.game, {mode_of(spec) for spec in plan.chosen}
    each = dtype_of(game.state).itemsize + plan.seats * dtype_of(game.view).itemsize
    # A stateful Python policy follows one game at a time.
    side_by_side = Mode.BATCHED in modes and Mode.PYTHON not in modes
    return max(1, min(games, MOST_LANES, LANE_MEMORY // each)) if side_by_side else 1


def play(
    program: Program,
    plan: Plan,
    seed: int,
    games: range,
    stop: Stop,
    log: EventLog | None = None,
    fresh: FreshChance | None = None,
) -> Batch:
    game, lanes = program.game, program.idle_lanes.pop(threading.get_ident(), None)
    if lanes is None or not lanes.change_to(plan, stop):
        lanes = Lanes(program, plan, plan.policies, lane_count(program, plan, len(games)), stop)
    rows, ends = np.zeros(len(games), dtype_of(game.row)), np.zeros(len(games), dtype_of(End))
    order = order_for(lanes, seed, games, log)
    order["rows"], order["ends"], address = rows.ctypes.data, ends.ctypes.data, order.ctypes.data
    if fresh:
        lanes.draw_anew(fresh)
        order["salt_after_setup"] = fresh.salt_after_setup

    # All that the loop points to is named in here, so that it outlives an interrupted caller.
    def to_the_end(_kept: object = (order, rows, ends, log)) -> None:
        with blaming(lanes):
            while (failed := loop.play(address)) == NOBODY and lanes.numpy_seats and lanes.numpy_seats.answer():
                pass
        if failed != NOBODY:
            raise fault(lanes, failed)

    if lanes.stays_on_thread:
        to_the_end()
    else:
        interruptible(to_the_end)
    if lanes.changed_setup(lanes.states, game.state):
        raise GameError(f"{game.name}: the rules wrote to `state.setup`, which every game of a run shares.")
    for spec, views in zip(plan.policies, lanes.views, strict=True):
        if lanes.changed_setup(views, game.view):
            raise PolicyError(f'Policy "{spec.short}" wrote to `view.setup`. It may only read its view.')
    batch = batch_of(plan.columns, ends, rows, games.start)
    batch.events, batch.journals = log, [seat.journal(lanes.moves) for seat in lanes.learned if seat.records]
    batch.sources = tuple(dict.fromkeys(program.stream_sources)) if fresh else ()
    if lanes.is_reusable and not fresh:
        program.idle_lanes[threading.get_ident()] = lanes
    return batch


def order_for(lanes: Lanes, seed: int, games: range, log: EventLog | None) -> Any:
    order = np.zeros(1, dtype_of(Order))
    order["key"], order["log"] = key_of(f"seed {seed}"), log.address if log else 0
    order["first_game"], order["next_game"], order["last_game"] = games.start, games.start, games.stop
    order["lanes"], order["lane_count"] = lanes.records.ctypes.data, len(lanes.records)
    return order


@contextlib.contextmanager
def blaming(lanes: Lanes) -> Iterator[None]:
    """Turn an exception from compiled code into one that names the rules or the policy, the game and the turn."""
    try:
        yield
    except Exception as error:
        if isinstance(error, PolicyError) and lanes.numpy_seats:
            raise
        phases = lanes.records["phase"]
        number = int(np.argmax((phases == Phase.DECIDING) | (phases == Phase.RULES) | (phases == Phase.OVER)))
        in_rules = phases[number] != Phase.DECIDING
        if in_rules and isinstance(error, InputError):
            raise  # a rule that is called from Python compiles at that call
        line = take_last_line() if lanes.program.is_checked else ""
        raise fault(
            lanes, number, f"raised {type(error).__name__}: {error}" + (f", at {line}" if line else "")
        ) from error


def fault(lanes: Lanes, number: int, what: str = "") -> JobError:
    lane, state = lanes.records[number], lanes.states[number]
    where = f"in game {lane['game']}, turn {state['turn']}, seat {state['seat']}"
    if lane["phase"] == Phase.ILLEGAL:
        what = lanes.moves.refusal(lane["answer"], lane["choices"]["actions"][: lane["choices"]["count"]])
    if lane["phase"] in (Phase.ILLEGAL, Phase.DECIDING):
        return PolicyError(f'Policy "{lanes.plan.policies[state["seat"]].short}", {where}, {what}')
    return GameError(f"The rules of {lanes.plan.game.name}, {where}, {what or FAULTS[lane['phase']] + '.'}")
