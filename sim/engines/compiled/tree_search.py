"""The simulations of `mcts`, played in a spare lane. `sim.kit.compiled.tree` decides what to try."""

import math
import warnings

import numpy as np

from sim.engines.compiled.imagining import Imagination, imagination_at, imagine, play_on, score, suggest
from sim.engines.compiled.loop import RNG_BYTES, Lane, Mode, Phase, header_at, lane_at, offer, rng_at
from sim.engines.compiled.numbers import byte_at, key_at
from sim.kit._runtime.numba.compiling import INTERPRETED, kernel
from sim.kit._runtime.numba.pointers import call, call_for_float, call_python, first
from sim.kit.compiled.actions import Choices, pick
from sim.kit.compiled.policy import Lookahead
from sim.kit.compiled.state import TRUNCATED
from sim.kit.compiled.streams import GAMMA, Word, below, branch, mix
from sim.kit.compiled.tree import (
    LEFT,
    NONE,
    PAYOFF,
    PROVEN,
    REWARD,
    Tree,
    back_up,
    begin,
    best_place,
    choose,
    next_simulation,
    note_length,
    result,
    tree_at,
)

if INTERPRETED:  # keys are meant to wrap round
    warnings.filterwarnings("ignore", "overflow encountered", RuntimeWarning, __name__)


@kernel
def _hashed(key: Word, address: int, count: int) -> Word:
    for start in range(0, count - 7, 8):
        key = mix(key + GAMMA + key_at(address + start).value)
    for start in range(count & ~7, count):
        key = branch(key, (int(byte_at(address + start).value) & 255) + 1)
    return key


@kernel
def _knowledge(spare: Lane, imagination: Imagination, mover: int, offered: Choices) -> Word:
    """A key for what the mover knows: the state if nothing is hidden, or else all that it has seen and done."""
    if not spare.machine.redraw:
        return _hashed(GAMMA, spare.state, spare.machine.state_bytes)
    key = _hashed(imagination.histories[mover], spare.seats[mover].observation, spare.machine.view_bytes)
    for place in range(offered.count):
        key = branch(key, offered.actions[place] + 1)
    return key


@kernel
def _is_certain(spare: Lane) -> bool:
    """Whether the imagined game so far is the only way that these actions could have gone."""
    if spare.machine.redraw:
        return False
    for stream in range(spare.machine.streams):
        rng = rng_at(spare.chance + stream * RNG_BYTES)
        if rng.position != rng.origin + GAMMA:
            return False
    return True


@kernel
def _place_of(offered: Choices, action: int) -> int:
    for place in range(offered.count):
        if offered.actions[place] == action:
            return place
    return NONE


@kernel
def _advice(spare: Lane, mode: int, mover: int, offered: Choices) -> int:
    seat, options = spare.seats[mover], first(offered.actions, offered.count)
    if mode == Mode.COMPILED:
        return call(seat.decide, (seat.observation, options, seat.rng))
    return call(seat.decide, (seat.observation, options, seat.rng, seat.mind))


@kernel
def _set_modes(spare: Lane, mode: Mode) -> None:
    for seat in range(spare.machine.seats):
        spare.seats[seat].mode = mode


@kernel
def _judge(spare: Lane, imagination: Imagination, tree: Tree, mover: int, offered: Choices) -> None:
    if imagination.python_judge:
        call_python(imagination.python_judge, mover)
    else:
        reading, view = key_at(imagination.readings + 8 * mover).value, spare.seats[mover].observation
        call(imagination.judge, (np.int64(reading), view, first(offered.actions, 0), imagination.scoring))
    for seat in range(spare.machine.seats):
        value = result(tree, tree.simulation, seat)
        value.of[PAYOFF], value.of[REWARD] = imagination.scoring.payoffs[seat], 0.0
    note_length(tree, 0, False)


@kernel
def _simulate(spare: Lane, imagination: Imagination, tree: Tree) -> bool:
    """Walk down the tree, with the loop pausing at each decision, and then play on. True if it was judged instead."""
    mode, judged = spare.seats[0].mode, False
    _set_modes(spare, Mode.BATCHED)
    while not play_on(spare):
        mover = spare.waiting_for
        offered = offer(spare, spare.seats[mover].denied)
        # The rollout policy is asked even where it has no choice, since it may keep notes.
        advice = _advice(spare, mode, mover, offered) if imagination.advises and not imagination.root_only else NONE
        advised, place, key = _place_of(offered, advice), 0, _knowledge(spare, imagination, mover, offered)
        if offered.count > 1:
            place = choose(tree, mover, key, offered.count, advised)
        judged = place == LEFT and (imagination.judge | imagination.python_judge) != 0
        if judged:
            _judge(spare, imagination, tree, mover, offered)
        if judged or place == PROVEN:
            break
        spare.phase = Phase.ANSWERED
        if place == LEFT:
            _set_modes(spare, mode)
            options = first(offered.actions, offered.count)
            spare.answer = advice if imagination.advises else pick(spare.seats[mover].rng, options)
        else:
            spare.answer, imagination.histories[mover] = offered.actions[place], branch(key, place + 1)
    _set_modes(spare, mode)
    return judged


@kernel
def _score(spare: Lane, imagination: Imagination, tree: Tree, first_turn: int) -> None:
    machine = spare.machine
    score(spare, imagination)
    for seat in range(machine.seats):
        value = result(tree, tree.simulation, seat)
        value.of[PAYOFF] = imagination.scoring.payoffs[seat]
        value.of[REWARD] = call_for_float(machine.reward, (spare.state, seat)) if machine.reward else 0.0
    end = header_at(spare.state)
    turns = 0 if end.outcome == TRUNCATED else end.turn - first_turn + 1
    note_length(tree, turns, imagination.scoring.payoff.step == 0)


@kernel
def search_tree(ahead: Lookahead) -> int:
    """The action that `mcts` plays."""
    real, imagination = lane_at(ahead.lane), imagination_at(ahead.imagination)
    spare, tree, me = lane_at(imagination.lane), tree_at(imagination.tree), header_at(real.state).seat
    # Advice guards a judge against noise. With no chance and no secrets there is none, and it would only hinder.
    is_needless = imagination.root_only and not (real.machine.streams or real.machine.redraw)
    advice = suggest(ahead) if imagination.advises and not is_needless else NONE
    offered = offer(real, real.seats[me].denied)
    if offered.count == 1:
        return offered.actions[0]
    a_win_is_best = imagination.scoring.payoff.step == 0 and not real.machine.reward
    salt = below(real.seats[me].rng, 2**62)
    begin(tree, me, offered.count, _place_of(offered, advice), salt, 1.0 if a_win_is_best else math.inf)
    place = next_simulation(tree)
    while place != NONE:
        imagine(real, imagination, offered.actions[place], tree.world)
        for seat in range(real.machine.seats):
            imagination.histories[seat] = branch(GAMMA, place + 1 if seat == me else 0)
        if not (_simulate(spare, imagination, tree) or tree.known):
            _score(spare, imagination, tree, header_at(real.state).turn)
        back_up(tree, not tree.left and _is_certain(spare))
        place = next_simulation(tree)
    return offered.actions[best_place(tree)]
