"""Imagined games, for policies that look ahead. They run in a spare lane and never touch the real one."""

from sim.engines.compiled.loop import Lane, Mode, Phase, header_at, heed_stop, lane_at, offer, reset
from sim.engines.compiled.payoffs import Scoring, settle
from sim.kit._runtime.numba.compiling import kernel
from sim.kit._runtime.numba.pointers import call, call_for_float, clear_bytes, copy_bytes, first, reader_of
from sim.kit.compiled.policy import Lookahead
from sim.kit.compiled.state import MOST_SEATS, TRUNCATED
from sim.kit.compiled.streams import Rng, Word, branch, key_of, open_stream
from sim.kit.declaring.records import Array, Long, Record, array

IMAGINED, REDRAWN = key_of("imagined games"), key_of("redraw")


class Imagination(Record):
    lane: Long  # the rollout policy sits in each of its seats
    row: Long
    rng: Rng
    scoring: Scoring
    tree: Long  # for `mcts`
    advises: bool  # whether the rollout policy's choice says anything
    root_only: bool  # `PolicySpec.advises_root_only`
    # What scores a position in place of a rollout: `features.judge` with each seat's reading, or a Python function.
    judge: Long
    readings: Long
    python_judge: Long
    histories: Array[Word] = array(MOST_SEATS)  # a key for what each seat has seen and done in this simulation


imagination_at = reader_of(Imagination)


@kernel
def imagine(real: Lane, imagination: Imagination, action: int, world: int) -> None:
    """Put the spare lane in one world that the deciding seat thinks possible, about to play an action."""
    spare, machine, me = lane_at(imagination.lane), real.machine, header_at(real.state).seat
    heed_stop(machine)
    # The key owes nothing to the real game's streams, so the future that is imagined is not the one to come.
    key = branch(IMAGINED, abs(world))
    reset(spare, key)
    copy_bytes(spare.seats[me].mind, real.seats[me].mind + real.seats[me].rollout_mind, spare.seats[me].mind_bytes)
    copy_bytes(spare.state, real.state, machine.state_bytes)
    header_at(spare.state).log = 0
    if machine.redraw:
        open_stream(imagination.rng, key, REDRAWN)
        call(machine.redraw, (spare.state, me, imagination.rng))
    spare.choices.count = real.choices.count
    for place in range(real.choices.count):
        spare.choices.actions[place] = real.choices.actions[place]
    spare.phase, spare.answer = Phase.ANSWERED, action


@kernel
def play_on(spare: Lane) -> bool:
    """Play until the imagined game is over, which gives True, or a seat waits for an answer."""
    phase = call(spare.machine.take_turns, (spare,))
    if phase != Phase.OVER and phase != Phase.WAITING:
        raise ValueError("An imagined game met an illegal move, or a seat with no move.")
    return phase == Phase.OVER


@kernel
def score(spare: Lane, imagination: Imagination) -> None:
    """Fill in `imagination.scoring.payoffs` for an imagined game that is over."""
    machine = spare.machine
    clear_bytes(imagination.row, machine.row_bytes)
    call(machine.score, (spare.state, imagination.row))
    settle(imagination.scoring, imagination.row, machine.seats, header_at(spare.state).outcome != TRUNCATED)


@kernel
def play_out(ahead: Lookahead, action: int, world: int) -> float:
    real, imagination = lane_at(ahead.lane), imagination_at(ahead.imagination)
    spare, machine, me = lane_at(imagination.lane), real.machine, header_at(real.state).seat
    imagine(real, imagination, action, world)
    play_on(spare)
    if machine.reward:
        return call_for_float(machine.reward, (spare.state, me))
    score(spare, imagination)
    return imagination.scoring.payoffs[me]


@kernel
def suggest(ahead: Lookahead) -> int:
    real = lane_at(ahead.lane)
    me = header_at(real.state).seat
    seat, advisor = real.seats[me], lane_at(imagination_at(ahead.imagination).lane).seats[me]
    offered = offer(real, seat.denied)
    options = first(offered.actions, offered.count)
    if advisor.mode == Mode.COMPILED:
        return call(advisor.decide, (seat.observation, options, seat.rng))
    return call(advisor.decide, (seat.observation, options, seat.rng, seat.mind + seat.rollout_mind))
