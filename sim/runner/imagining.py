"""Imagined games, for policies that look ahead. They run in a spare lane and never touch the real one."""

from sim.kit.compiling import kernel
from sim.kit.pointers import call, call_for_float, clear_bytes, copy_bytes, first, reader_of
from sim.kit.policy import Lookahead
from sim.kit.records import Long, Record
from sim.kit.streams import Rng, branch, key_of, open_stream
from sim.runner.loop import Mode, Phase, header_at, lane_at, offer, reset

IMAGINED, REDRAWN = key_of("imagined games"), key_of("redraw")


class Imagination(Record):
    lane: Long  # the rollout policy sits in each of its seats
    row: Long
    won: Long  # where in the row that column is, or -1
    winner: Long
    rng: Rng


class Flag(Record):
    value: bool


class Count(Record):
    value: int


imagination_at, flag_at, count_at = reader_of(Imagination), reader_of(Flag), reader_of(Count)


@kernel
def play_out(ahead: Lookahead, action: int, world: int) -> float:
    real, imagination = lane_at(ahead.lane), imagination_at(ahead.imagination)
    spare, machine, me = lane_at(imagination.lane), real.machine, header_at(real.state).seat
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
    if call(machine.take_turns, (spare,)) != Phase.OVER:
        raise ValueError("An imagined game met an illegal move, or a seat with no move.")
    if machine.reward:
        return call_for_float(machine.reward, (spare.state, me))
    clear_bytes(imagination.row, machine.row_bytes)
    call(machine.score, (spare.state, imagination.row))
    if imagination.winner >= 0:
        return 1.0 if count_at(imagination.row + imagination.winner).value == me else 0.0
    return 1.0 if flag_at(imagination.row + imagination.won).value else 0.0


@kernel
def suggest(ahead: Lookahead) -> int:
    real = lane_at(ahead.lane)
    me = header_at(real.state).seat
    seat, advisor = real.seats[me], lane_at(imagination_at(ahead.imagination).lane).seats[me]
    offered = offer(real, seat.denied)
    options = first(offered.actions, offered.count)
    if advisor.mode == Mode.COMPILED:
        return call(advisor.decide, (seat.sight, options, seat.rng))
    return call(advisor.decide, (seat.sight, options, seat.rng, seat.mind + seat.rollout_mind))
