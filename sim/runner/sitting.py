"""Playing one range of games, and saying whose fault it is when one goes wrong."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sim.kit.errors import GameError, PolicyError
from sim.kit.records import dtype_of
from sim.kit.state import NOBODY
from sim.kit.streams import key_of
from sim.runner import loop
from sim.runner.columns import Batch, batch_of
from sim.runner.lanes import Lanes, mode_of
from sim.runner.loop import End, Mode, Order, Phase
from sim.runner.numpy_policies import NumpySeats
from sim.runner.python_policies import python_seat

if TYPE_CHECKING:
    from sim.runner.engine import Engine

MOST_LANES = 2048
LANE_MEMORY = 64 * 1024 * 1024


class Sitting:
    """One range of games being played."""

    def __init__(self, engine: Engine, seed: int, first: int, count: int, log: int = 0) -> None:
        self.engine, self.plan = engine, engine.plan
        # A stateful Python policy follows one game at a time.
        side_by_side = Mode.BATCHED in engine.modes and Mode.PYTHON not in engine.modes
        each = dtype_of(engine.game.state).itemsize + self.plan.seats * dtype_of(engine.game.view).itemsize
        width = max(1, min(count, MOST_LANES, LANE_MEMORY // each)) if side_by_side else 1
        self.lanes = Lanes(engine, self.plan.policies, width)
        self.rows, self.ends = np.zeros(count, dtype_of(engine.game.row)), np.zeros(count, dtype_of(End))
        self.order = np.zeros(1, dtype_of(Order))
        self.order_address = self.order.ctypes.data
        self.order[0] = (
            key_of(f"seed {seed}"),
            *(first, first, first + count),
            *(self.lanes.records.ctypes.data, width),
            *(self.rows.ctypes.data, self.ends.ctypes.data, log),
        )

    def play(self) -> Batch:
        lanes, game = self.lanes, self.engine.game
        for place, spec in enumerate(self.plan.policies):
            if mode_of(spec) == Mode.PYTHON:
                lanes.kept.append(python_seat(spec, place, lanes.records, lanes.views[place], game, self.engine.moves))
                lanes.records["seats"]["decide"][0, place] = id(lanes.kept[-1])
        waiting = NumpySeats(self.plan, lanes.records, lanes.views[0]) if Mode.BATCHED in self.engine.modes else None
        self._advance()
        while waiting and waiting.answer():
            self._advance()
        if lanes.changed_setup(lanes.states, game.state):
            raise GameError(f"{game.name}: the rules wrote to `state.setup`, which every game of a run shares.")
        for spec, views in zip(self.plan.policies, lanes.views, strict=True):
            if lanes.changed_setup(views, game.view):
                raise PolicyError(f'Policy "{spec.short}" wrote to `view.setup`. It may only read its view.')
        return batch_of(self.plan.columns, self.ends, self.rows)

    def _advance(self) -> None:
        try:
            failed = loop.play(self.order_address)
        except Exception as error:
            phases = self.lanes.records["phase"]
            failed = int(np.argmax((phases == Phase.DECIDING) | (phases == Phase.RULES) | (phases == Phase.OVER)))
            raise self._blame(failed, f"raised {type(error).__name__}: {error}") from error
        if failed != NOBODY:
            raise self._blame(failed, "")

    def _blame(self, number: int, what: str) -> Exception:
        lane, state = self.lanes.records[number], self.lanes.states[number]
        where = f"in game {lane['game']}, turn {state['turn']}, seat {state['seat']}"
        if lane["phase"] == Phase.ILLEGAL:
            what = self.engine.moves.refusal(lane["answer"], lane["choices"]["actions"][: lane["choices"]["count"]])
        if lane["phase"] in (Phase.ILLEGAL, Phase.DECIDING):
            return PolicyError(f'Policy "{self.plan.policies[state["seat"]].short}", {where}, {what}')
        faults = {
            Phase.NO_MOVE: "offered no legal move",
            Phase.NO_SUCH_SEAT: "gave the move to a seat not at the table",
        }
        return GameError(f"The rules of {self.engine.game.name}, {where}, {faults.get(lane['phase'], what)}.")
