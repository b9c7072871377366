"""The compiled play loop.

A lane holds one game in progress. Ordinary runs use one lane; a NumPy policy uses many, each paused at its
next decision. Only `turn_taker` is compiled for each game. The rest works by address, and is compiled once.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

from sim.engines.compiled.numbers import Key, flag_at, key_at
from sim.kit._runtime.numba.compiling import flattened, hot, inlined, kernel, parameter_hints
from sim.kit._runtime.numba.pointers import call, call_python, clear_bytes, copy_bytes, first, reader_of
from sim.kit.compiled.actions import Choices, is_legal, kind_of, pick, random
from sim.kit.compiled.game import Game
from sim.kit.compiled.state import MOST_SEATS, NOBODY, PLAYING, TRUNCATED, GameState, log_at
from sim.kit.compiled.streams import Rng, Word, below, branch, open_stream
from sim.kit.declaring.records import Array, Long, Record, array, dtype_of, offset_of

DECISIONS_IN_A_TURN = 100_000  # more than this and the turn is taken to be endless


class Mode(IntEnum):
    COMPILED = 0
    COMPILED_WITH_MIND = 1
    PYTHON = 2
    BATCHED = 3


class Phase(IntEnum):
    IDLE = 0
    RULES = 1
    DECIDING = 2
    WAITING = 3  # for a NumPy policy
    ANSWERED = 4
    OVER = 5
    NO_MOVE = 6
    ILLEGAL = 7
    NO_SUCH_SEAT = 8
    PAUSED = 9  # between the decisions of a game that is stepped


class Seat(Record):
    mode: Mode
    at_random: bool  # the loop picks for it, and so builds no view and checks no answer
    group: int  # seats with the same NumPy policy are asked together
    decide: Long
    denied: Long  # a bit for each kind of action
    observation: Long  # its view
    mind: Long
    fresh_mind: Long
    mind_bytes: Long
    lookahead: Long  # where in the mind the lane's address goes, or -1
    rollout_mind: Long  # where in the mind that of the rollout policy starts
    stream: Word
    rng: Rng


class Machine(Record):
    """Where a game's compiled rules are, and the sizes of its records."""

    start: Long
    take_turns: Long
    score: Long
    redraw: Long
    reward: Long
    state_bytes: Long  # up to the setup
    view_bytes: Long  # up to the setup
    row_bytes: Long
    stream_keys: Long
    streams: int
    seats: int
    max_turns: int
    stop: Long  # the flag that cancels play
    check_in: Long  # a Python function that raises if play is to stop
    check_in_every: Long  # real and imagined games; 0 for only when the flag is set
    since_check_in: Long


class Lane(Record):
    machine: Machine
    address: Long
    state: Long
    chance: Long
    game: Long
    phase: int  # a Phase
    answer: Long
    turn: int
    decisions: int  # in this turn
    waiting_for: int
    stepped: bool
    seats: Array[Seat] = array(MOST_SEATS)
    choices: Choices
    offered: Choices  # the choices less the kinds that are denied


class Order(Record):
    """Which games to play, and where their rows go."""

    key: Word
    first_game: Long
    next_game: Long
    last_game: Long
    lanes: Long
    lane_count: int
    rows: Long
    ends: Long
    log: Long
    salt_after_setup: Word  # if not 0, it gives all the streams another key once a game is set up


class End(Record):
    outcome: int
    turns: int


LANE_BYTES, RNG_BYTES, END_BYTES = (dtype_of(record).itemsize for record in (Lane, Rng, End))
ADDRESS_OFFSET = offset_of(Lane, "address")
lane_at, order_at, header_at = reader_of(Lane), reader_of(Order), reader_of(GameState)
rng_at, end_at = reader_of(Rng), reader_of(End)


@kernel
def heed_stop(machine: Machine) -> None:
    """Call into Python when cancelled, and on the main thread now and then, since only there does Ctrl-C act."""
    machine.since_check_in += 1
    if flag_at(machine.stop).value or machine.since_check_in == machine.check_in_every:
        machine.since_check_in = 0
        call_python(machine.check_in, 0)


@kernel
def offer(lane: Lane, denied: int) -> Choices:
    """The legal actions that are not denied; all of them if that would leave none."""
    return lane.choices if denied == 0 else withhold(lane, denied)


@kernel
def withhold(lane: Lane, denied: int) -> Choices:
    offered = lane.offered
    offered.count = 0
    for place in range(lane.choices.count):
        if not (denied >> kind_of(lane.choices.actions[place])) & 1:
            offered.actions[offered.count] = lane.choices.actions[place]
            offered.count += 1
    return offered if offered.count else lane.choices


@kernel
def overrule(lane: Lane, seat: Seat, action: int) -> int:
    """A policy that insists on a kind of action that it is denied plays any other instead."""
    offered = offer(lane, seat.denied)
    allowed = first(offered.actions, offered.count)
    return action if is_legal(allowed, action) else pick(seat.rng, allowed)


@inlined
def ask_anyone(seat: Seat, offered: Choices) -> int:
    options = first(offered.actions, offered.count)
    if seat.mode == Mode.COMPILED:
        return call(seat.decide, (seat.observation, options, seat.rng))
    if seat.mode == Mode.COMPILED_WITH_MIND:
        return call(seat.decide, (seat.observation, options, seat.rng, seat.mind))
    return call_python(seat.decide, options_key(offered))


@kernel
def options_key(offered: Choices) -> int:
    """A short list of small actions packed into one number, which Python looks up fast; else -1."""
    key = 0
    for place in range(offered.count):
        if place >= 6 or not 0 <= offered.actions[place] < 1023:
            return -1
        key = (key << 10) + int(offered.actions[place]) + 1
    return key


@inlined
def _toss(rng: Rng, choices: Choices) -> int:
    """As `pick`. Of two actions, both are read before the draw, so that a wrongly guessed branch is found sooner."""
    if choices.count == 2:
        one, other = choices.actions[0], choices.actions[1]
        return other if below(rng, 2) else one
    return pick(rng, first(choices.actions, choices.count))


def _asking_only(game: Game, decide: Callable[..., int]) -> Callable[[Seat, Choices], int]:
    view_at, minds = reader_of(game.view), parameter_hints(decide)[3:]
    mind_at = reader_of(minds[0] if minds else Key)

    def ask(seat: Seat, offered: Choices) -> int:
        return decide(view_at(seat.observation), first(offered.actions, offered.count), seat.rng)

    def ask_with_mind(seat: Seat, offered: Choices) -> int:
        return decide(view_at(seat.observation), first(offered.actions, offered.count), seat.rng, mind_at(seat.mind))

    return inlined(ask_with_mind if minds else ask)


def turn_taker(game: Game, policy: Callable[..., int] | None, one_piece: bool) -> Callable[[Lane], int]:
    """The loop over one game's decisions, with that game's rules compiled into it.

    Given a policy, the loop serves only tables where every seat has it and is denied nothing. It then runs
    as one piece of code with no calls, which pays where a decision takes a few nanoseconds.
    """
    general, all_at_random = policy is None, policy is random
    twins: dict[int, Any] = {}
    ask = _asking_only(game, flattened(policy, twins)) if policy else ask_anyone
    legal, observe, apply = game.legal, game.observe, game.apply
    if one_piece:
        legal, observe, apply = flattened(legal, twins), flattened(observe, twins), flattened(apply, twins)
    state_at, chance_at, view_at = reader_of(game.state), reader_of(game.chance), reader_of(game.view)

    def take_turns(lane: Lane, choices: Choices, state: Any, chance: Any) -> int:
        turn, decisions = lane.turn, lane.decisions
        while state.outcome == PLAYING:
            if not 0 <= state.seat < lane.machine.seats:
                return Phase.NO_SUCH_SEAT
            seat = lane.seats[state.seat]
            at_random = False
            if general and lane.phase == Phase.ANSWERED:
                action = lane.answer
            else:
                choices.count = 0
                legal(state, choices)
                if choices.count == 0:
                    return Phase.NO_MOVE
                at_random = all_at_random or (general and seat.at_random and seat.mode != Mode.BATCHED)
                if at_random:
                    offered = offer(lane, seat.denied) if general else choices
                    action = (
                        pick(seat.rng, first(offered.actions, offered.count)) if general else _toss(seat.rng, choices)
                    )
                else:
                    observe(state, state.seat, view_at(seat.observation))
                    if general and seat.mode == Mode.BATCHED:
                        lane.turn, lane.decisions, lane.waiting_for = turn, decisions, state.seat
                        return Phase.WAITING
                    lane.phase = Phase.DECIDING
                    action = ask(seat, offer(lane, seat.denied) if general else choices)
            if not (at_random or is_legal(first(choices.actions, choices.count), action)):
                lane.answer = action
                return Phase.ILLEGAL
            if general and seat.denied:
                action = overrule(lane, seat, action)
            lane.phase = Phase.RULES
            apply(state, action, chance)
            turn, decisions = state.turn, decisions + 1 if state.turn == turn else 0
            if (turn > lane.machine.max_turns or decisions > DECISIONS_IN_A_TURN) and state.outcome == PLAYING:
                state.outcome, state.turn = TRUNCATED, min(turn, lane.machine.max_turns)
            if general and lane.stepped:
                lane.turn, lane.decisions = turn, decisions
                return Phase.PAUSED
        return Phase.OVER

    in_lane = inlined(take_turns) if general else hot(take_turns)

    @kernel
    def enter(lane: Lane) -> int:
        return in_lane(lane, lane.choices, state_at(lane.state), chance_at(lane.chance))

    return enter


@kernel
def reset(lane: Lane, key: Word) -> None:
    """New streams, and policies that have seen nothing."""
    machine = lane.machine
    for stream in range(machine.streams):
        open_stream(rng_at(lane.chance + stream * RNG_BYTES), key, key_at(machine.stream_keys + 8 * stream).value)
    for place in range(machine.seats):
        seat = lane.seats[place]
        open_stream(seat.rng, key, seat.stream)
        clear_bytes(seat.observation, machine.view_bytes)
        if seat.mind_bytes:
            copy_bytes(seat.mind, seat.fresh_mind, seat.mind_bytes)
            if seat.lookahead != NOBODY:
                copy_bytes(seat.mind + seat.lookahead, lane.address + ADDRESS_OFFSET, 8)
    lane.turn, lane.decisions, lane.phase = 0, 0, Phase.RULES


@kernel
def begin(lane: Lane, order: Order) -> None:
    heed_stop(lane.machine)
    lane.game = order.next_game
    order.next_game += 1
    reset(lane, branch(order.key, lane.game))
    clear_bytes(lane.state, lane.machine.state_bytes)
    header = header_at(lane.state)
    header.turn, header.log = 1, order.log
    if order.log:
        log_at(order.log).game = lane.game
    call(lane.machine.start, (lane.state, lane.chance))
    if order.salt_after_setup:
        reset(lane, branch(order.key, lane.game) ^ order.salt_after_setup)


@kernel
def finish(lane: Lane, order: Order) -> None:
    place, header = lane.game - order.first_game, header_at(lane.state)
    end = end_at(order.ends + place * END_BYTES)
    end.outcome, end.turns = header.outcome, header.turn
    call(lane.machine.score, (lane.state, order.rows + place * lane.machine.row_bytes))
    lane.phase = Phase.IDLE


@kernel
def step(lane: Lane) -> None:
    """Play a stepped game's next decision, or as far as its question to a NumPy policy."""
    lane.phase = call(lane.machine.take_turns, (lane,))


@kernel
def play(order_address: int) -> int:
    """Play until every lane is idle or waiting. Returns the number of a lane that went wrong, or -1."""
    order = order_at(order_address)
    for number in range(order.lane_count):
        lane = lane_at(order.lanes + number * LANE_BYTES)
        while lane.phase != Phase.WAITING and (lane.phase != Phase.IDLE or order.next_game < order.last_game):
            if lane.phase == Phase.IDLE:
                begin(lane, order)
            elif order.log:
                log_at(order.log).game = lane.game
            lane.phase = call(lane.machine.take_turns, (lane,))
            if lane.phase == Phase.OVER:
                finish(lane, order)
            elif lane.phase != Phase.WAITING:
                return number
    return NOBODY
