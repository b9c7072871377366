"""What each seat can see, and how to redraw the rest."""

import math

from sim.games.echo.rules import clues_this_round, is_open, left_of
from sim.games.echo.state import ROOMS, UNKNOWN, State, Step, View
from sim.kit import Rng, draw, kernel, uniform


@kernel
def observe(state: State, seat: int, view: View) -> None:
    listening = seat != state.ghost and state.step != Step.CLUE
    view.turn, view.step, view.clue, view.score = state.turn, state.step, state.clue, state.score
    view.secret = state.tokens[state.clue] if seat == state.ghost else UNKNOWN
    for room in range(ROOMS):
        view.rooms[room] = state.rooms[room]
        view.match[room] = state.match[state.clue, seat, room] if listening else 0.0
        view.votes[room] = state.votes[room] if state.step == Step.TIE_BREAK else 0


@kernel
def likely_place(state: State, seat: int, clue: int, rng: Rng) -> int:
    """A place among the tokens still secret, drawn by how well its room fits what the seat heard."""
    clarity = state.setup.clarity[clues_this_round(state) - 1, seat] if state.step != Step.CLUE else 0.0
    best, best_fit = clue, -math.inf
    for place in range(clue, ROOMS):
        # The largest log-likelihood after adding Gumbel noise is a draw from the posterior.
        gumbel = -math.log(1e-300 - math.log(1.0 - uniform(rng)))
        fit = clarity * state.match[clue, seat, state.tokens[place]] + gumbel
        if fit > best_fit:
            best, best_fit = place, fit
    return best


@kernel
def redraw(state: State, seat: int, rng: Rng) -> None:
    """The Treasure stack and, for a listener, the tokens and what the others heard.

    The others are imagined to have heard what this seat did, which is exact only if all noise is shared.
    The Noise deck has no order to hide: cards are drawn from it at random.
    """
    for place in range(state.flipped, state.setup.tile_count):
        draw(rng, state.stack, place, state.setup.tile_count)
    if seat == state.ghost:
        return
    for clue in range(0 if state.step == Step.CLUE else state.clue, clues_this_round(state)):
        other = likely_place(state, seat, clue, rng)
        state.tokens[clue], state.tokens[other] = state.tokens[other], state.tokens[clue]
        for listener in range(state.setup.players):
            for room in range(ROOMS):
                state.match[clue, listener, room] = state.match[clue, seat, room]
    if state.step == Step.VOTE:
        redraw_votes(state, seat)


@kernel
def redraw_votes(state: State, seat: int) -> None:
    """Votes cast so far are secret, so each is imagined to be for the room that this seat likes best."""
    liked = UNKNOWN
    for room in range(ROOMS):
        state.votes[room] = 0
        if is_open(state, room) and (
            liked == UNKNOWN or state.match[state.clue, seat, room] > state.match[state.clue, seat, liked]
        ):
            liked = room
    voter = left_of(state, state.ghost)
    while voter != state.seat:
        state.votes[liked] += 1
        voter = left_of(state, voter)


@kernel
def reward(state: State, seat: int) -> float:
    """Stars tell a search more than the band does."""
    return float(state.score)
