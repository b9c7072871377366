"""Stepping one compiled game, through the same loop that plays a run."""

import copy
from typing import Any, Self

import numpy as np

from sim.engines.columns import Batch
from sim.engines.compiled import loop
from sim.engines.compiled.events import EventLog
from sim.engines.compiled.lanes import Lanes
from sim.engines.compiled.loop import End, Mode, Phase
from sim.engines.compiled.playing import blaming, fault, order_for
from sim.engines.compiled.program import Program
from sim.engines.compiled.rows import batch_of
from sim.engines.compiled.wording import Move
from sim.engines.match import Match, Sight
from sim.engines.plan import Plan
from sim.kit._runtime.interrupts import Stop
from sim.kit.compiled.actions import Choices
from sim.kit.compiled.policy import Lookahead
from sim.kit.compiled.state import NOBODY, PLAYING, TRUNCATED
from sim.kit.declaring.records import blank, dtype_of, fields_of, is_enum, is_record

EVENTS_IN_A_MOVE = 20_000


class CompiledMatch(Match):
    """`state` and `chance` are the live records, so a test may also hand them to any of the game's kernels."""

    def __init__(self, program: Program, plan: Plan, seed: int, game: int) -> None:
        super().__init__(plan, seed, game)
        self._program, self._log = program, EventLog(plan, 2 * EVENTS_IN_A_MOVE)
        self._lanes = Lanes(program, plan, plan.policies, 1, Stop())
        self._lane: Any = self._lanes.records[0]
        self._lane.stepped, self._lane.machine.check_in_every = True, 256
        self._state, self.chance = self._lanes.states[0], self._lanes.chances[0]
        with blaming(self._lanes):
            loop.begin(self._lane, order_for(self._lanes, seed, range(game, game + 1), self._log)[0])

    @property
    def state(self) -> Any:
        return self._state

    @state.setter
    def state(self, other: Any) -> None:
        self._lanes.states[0] = other
        self._state.log = self._log.address

    @property
    def seat(self) -> int | None:
        return int(self.state.seat) if self.state.outcome == PLAYING else None

    @property
    def legal(self) -> tuple[Move, ...]:
        if (seat := self.seat) is None:
            return ()
        choices: Any = blank(Choices)
        self._call(self._program.game.legal, self.state, choices)
        moves = tuple(map(self._lanes.moves.move, choices.actions[: choices.count].tolist()))
        without = self._plan.policies[seat].without if seat in range(self._plan.seats) else ()
        return tuple(move for move in moves if move.kind not in without) or moves

    def _call(self, rule: Any, *arguments: Any) -> None:
        self._lane.phase = Phase.RULES
        with blaming(self._lanes):
            self._program.rule(rule)(*arguments)

    def _step(self, action: Any) -> None:
        self._log.make_room(EVENTS_IN_A_MOVE)
        lane = self._lane
        lane.phase = Phase.RULES
        if action is not None:
            # The loop shows the seat its view and then waits for an answer, as it does for a NumPy policy.
            seat = lane.seats[self.state.seat]
            mode, seat.mode = seat.mode, Mode.BATCHED
            try:
                self._advance()
            finally:
                seat.mode = mode
            lane.answer, lane.phase = action, Phase.ANSWERED
        self._advance()
        if lane.phase == Phase.WAITING:
            assert self._lanes.numpy_seats
            self._lanes.numpy_seats.answer()
            self._advance()

    def _advance(self) -> None:
        with blaming(self._lanes):
            loop.step(self._lane)
        if self._lane.phase not in (Phase.PAUSED, Phase.WAITING):
            raise fault(self._lanes, 0)

    def _view(self, seat: int) -> Any:
        view = _copied(self._lanes.views[seat])[0]
        self._call(self._program.game.observe, self.state, seat, view)
        return view

    def _words(self, action: Any) -> str:
        name_move = self._program.game.name_move
        return name_move(self.view(), action, self._plan.dials) if name_move else self._name(action)

    def _sight(self, seat: int | None) -> Sight:
        game, events = self._program.game, self.events
        if seat is None:
            return Sight({}, events)
        if game.show_seat:
            return Sight(*game.show_seat(self._view(seat), events, seat, self._plan.dials))
        # Nothing says which events are secret, so a seat is shown none.
        return Sight(_unpacked(game.view, self._view(seat)), events[:0])

    def _batch(self) -> Batch:
        rows, ends, states = (
            np.zeros(1, dtype_of(self._program.game.row)),
            np.zeros(1, dtype_of(End)),
            _copied(self._lanes.states),
        )
        state = states[0]
        state.outcome, state.log = state.outcome or TRUNCATED, 0
        ends[0] = state.outcome, state.turn
        self._call(self._program.game.score, state, rows[0])
        return batch_of(self._plan.columns, ends, rows, self._game)

    def _events(self) -> EventLog:
        return self._log

    def copy(self) -> Self:
        twin = type(self)(self._program, self._plan, self._seed, self._game)
        mine, theirs = self._lanes, twin._lanes
        for source, target in zip(
            [mine.states, mine.chances, *mine.views], [theirs.states, theirs.chances, *theirs.views], strict=True
        ):
            target.view(np.uint8)[:] = source.view(np.uint8)
        theirs.learned += mine.learned  # the minds that are copied point to these
        twin._log.take_over(self._log)
        twin.state.log = twin._log.address
        twin._lane.turn, twin._lane.decisions = self._lane.turn, self._lane.decisions
        for place in range(self._plan.seats):
            seat, mind = twin._lane.seats[place], theirs.minds[place][0]
            seat.rng = self._lane.seats[place].rng
            # A Lookahead holds the addresses of its own match.
            ahead = (
                slice(0)
                if seat.lookahead == NOBODY
                else slice(seat.lookahead, seat.lookahead + dtype_of(Lookahead).itemsize)
            )
            own = mind[ahead].copy()
            mind[:] = mine.minds[place][0]
            mind[ahead] = own
            theirs.seated[place].update(copy.deepcopy(mine.seated[place]))
        return twin


def _copied(block: Any) -> Any:
    """A copy of some records, padding and all, so that equal records have equal bytes."""
    return block.view(np.uint8).copy().view(block.dtype)


def _unpacked(kind: Any, value: Any) -> Any:
    """A record, less its setup, as plain dicts and lists."""
    if isinstance(value, np.ndarray):
        return [_unpacked(kind, item) for item in value]
    if is_record(kind):
        return {name: _unpacked(each.element, value[name]) for name, each in fields_of(kind).items() if name != "setup"}
    if is_enum(kind):
        return next((member for member in kind if member == value), int(value))
    return bool(value) if kind is bool else value.item()
