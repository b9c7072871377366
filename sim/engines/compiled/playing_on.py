"""Each seat's prospects at the start of each turn, from copies of a game that are played to the end."""

import copy
from typing import Any

import numpy as np

from sim.engines.compiled import loop
from sim.engines.compiled.imagining import REDRAWN
from sim.engines.compiled.lanes import Lanes
from sim.engines.compiled.loop import LANE_BYTES, End, Lane, Order, Phase, finish, header_at, heed_stop, lane_at, reset
from sim.engines.compiled.playing import blaming, fault, lane_count, order_for
from sim.engines.compiled.program import Program
from sim.engines.compiled.rows import batch_of
from sim.engines.plan import Plan
from sim.engines.standings import Standings
from sim.kit._runtime.interrupts import Stop, interruptible
from sim.kit._runtime.numba.compiling import kernel
from sim.kit._runtime.numba.pointers import call, copy_bytes, reader_of
from sim.kit.compiled.policy import Lookahead
from sim.kit.compiled.state import NOBODY, PLAYING
from sim.kit.compiled.streams import Rng, branch, key_of, open_stream
from sim.kit.declaring.records import Long, Record, dtype_of

LOOKAHEAD_BYTES = dtype_of(Lookahead).itemsize


class Fork(Record):
    """Which game to copy. The order's games are the copies."""

    order: Order
    source: Long  # the real lane
    redraw: Long
    rng: Rng


fork_at = reader_of(Fork)


@kernel
def _copy_memory(lane: Lane, real: Lane, place: int) -> None:
    """A seat's view and mind, but not the mind's Lookahead, which holds the addresses of its own lane."""
    seat, source = lane.seats[place], real.seats[place]
    copy_bytes(seat.observation, source.observation, lane.machine.view_bytes)
    rest = 0 if seat.lookahead == NOBODY else seat.lookahead + LOOKAHEAD_BYTES
    copy_bytes(seat.mind, source.mind, max(seat.lookahead, 0))
    copy_bytes(seat.mind + rest, source.mind + rest, seat.mind_bytes - rest)


@kernel
def _begin_copy(lane: Lane, fork: Fork) -> None:
    real, order = lane_at(fork.source), fork.order
    heed_stop(lane.machine)
    lane.game = order.next_game
    order.next_game += 1
    number = lane.game - order.first_game
    key, viewer = branch(order.key, number), number % lane.machine.seats
    reset(lane, key)
    copy_bytes(lane.state, real.state, lane.machine.state_bytes)
    lane.turn, lane.decisions = real.turn, real.decisions
    if fork.redraw:
        open_stream(fork.rng, key, REDRAWN)
        call(fork.redraw, (lane.state, viewer, fork.rng))
    for place in range(lane.machine.seats):
        if place == viewer or not fork.redraw:  # the others may remember what has just been redrawn
            _copy_memory(lane, real, place)


@kernel
def _play_copies(address: int) -> int:
    """As `loop.play`, for copies of a game in progress."""
    fork = fork_at(address)
    order = fork.order
    for number in range(order.lane_count):
        lane = lane_at(order.lanes + number * LANE_BYTES)
        while lane.phase != Phase.WAITING and (lane.phase != Phase.IDLE or order.next_game < order.last_game):
            if lane.phase == Phase.IDLE:
                _begin_copy(lane, fork)
            lane.phase = call(lane.machine.take_turns, (lane,))
            if lane.phase == Phase.OVER:
                finish(lane, order)
            elif lane.phase != Phase.WAITING:
                return number
    return NOBODY


@kernel
def _finish_turn(address: int, turn: int) -> int:
    lane = lane_at(address)
    while True:
        lane.phase = call(lane.machine.take_turns, (lane,))
        if lane.phase != Phase.PAUSED or header_at(lane.state).turn != turn:
            return lane.phase


class _Forks:
    """A real game's lane, and the lanes in which its copies are played."""

    def __init__(self, stepped: Program, program: Program, plan: Plan, playouts: int, stop: Stop) -> None:
        self._plan, self._playouts = plan, playouts
        self.real = Lanes(stepped, plan, plan.policies, 1, stop)
        self.real.records["stepped"] = True
        self._copies = Lanes(program, plan, plan.policies, lane_count(program, plan, playouts), stop)
        self._fork = np.zeros(1, dtype_of(Fork))
        self._fork["order"] = order_for(self._copies, 0, range(0), None)
        self._fork["source"], self._fork["redraw"] = self.real.records.ctypes.data, program.redraw()

    def prospects(self, seed: int, game: int) -> Any:
        """Each seat's share of the win, by turn, copy and seat."""
        real, plan, rows, ends = self.real, self._plan, [], []
        with blaming(real):
            loop.begin(real.records[0], order_for(real, seed, range(game, game + 1), None)[0])
        while real.states["outcome"][0] == PLAYING:
            rows.append(np.zeros(self._playouts, dtype_of(real.program.game.row)))
            ends.append(np.zeros(self._playouts, dtype_of(End)))
            self._play_copies(game, key_of(f"copies of seed {seed}, game {game}, turn {len(rows)}"), rows[-1], ends[-1])
            self._finish_turn()
        if not rows:
            return np.zeros((0, self._playouts, plan.seats))
        batch = batch_of(plan.columns, np.concatenate(ends), np.concatenate(rows), 0)
        return Standings(plan.columns, batch, plan.seats).share.reshape(len(rows), self._playouts, plan.seats)

    def _finish_turn(self) -> None:
        real, turn = self.real, int(self.real.states["turn"][0])
        with blaming(real):
            while (phase := _finish_turn(real.records.ctypes.data, turn)) == Phase.WAITING:
                assert real.numpy_seats
                real.numpy_seats.answer()
        if phase not in (Phase.PAUSED, Phase.OVER):
            raise fault(real, 0)

    def _play_copies(self, game: int, key: Any, rows: Any, ends: Any) -> None:
        copies, order = self._copies, self._fork["order"]
        first = int(order["last_game"][0])  # no number is used twice, since a Python policy is seated by it
        order["key"], order["rows"], order["ends"] = key, rows.ctypes.data, ends.ctypes.data
        order["first_game"], order["next_game"], order["last_game"] = first, first, first + self._playouts
        self._copy_python_policies(game, first)
        with blaming(copies):
            try:
                while (failed := _play_copies(self._fork.ctypes.data)) == NOBODY:
                    if not (copies.numpy_seats and copies.numpy_seats.answer()):
                        return
            finally:
                copies.records["game"] = game  # for the message of an error
        raise fault(copies, failed)

    def _copy_python_policies(self, game: int, first: int) -> None:
        hides, seats = self.real.program.game.redraw is not None, self._plan.seats
        for place, (real, seated) in enumerate(zip(self.real.seated, self._copies.seated, strict=True)):
            seated.clear()
            if game in real:
                numbers = range(place, self._playouts, seats) if hides else range(self._playouts)
                seated.update((first + number, copy.deepcopy(real[game])) for number in numbers)


def prospects(
    stepped: Program, program: Program, plan: Plan, seed: int, games: range, stop: Stop, playouts: int
) -> list[Any]:
    """The real games run in the program that can pause, and their copies in the other, at full speed."""
    forks = _Forks(stepped, program, plan, playouts, stop)

    def each_game() -> list[Any]:
        return [forks.prospects(seed, game) for game in games]

    return each_game() if forks.real.stays_on_thread else interruptible(each_game)
