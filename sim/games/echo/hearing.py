"""The noisy clue, and the talk about it. This is a model, set out in docs/games/echo.md.

A listener hears each of the card's traits scaled by their clarity, plus unit Gaussian noise. Part of that
noise is the Ghost's playing, which everyone hears alike.
"""

import math

from sim.games.echo.state import PLAIN, ROOMS, TRAITS, Setup, State
from sim.kit import Rng, hot, kernel, normal

MURMUR = 1e-9  # gives listeners who all hear only noise an equal say


@kernel
def attention(setup: Setup, stressed: int, trait: int) -> float:
    """The weight of a trait in a clue. Weights sum to the same for every clue, so stress has its price."""
    if stressed == PLAIN:
        return 1.0
    return (setup.stress if trait == stressed else 1.0) * TRAITS / (setup.stress + TRAITS - 1)


@kernel
def clarity_of(state: State, seat: int) -> float:
    return state.setup.clarity[state.setup.track[state.turn - 1] - 1, seat]


@hot
def play_clue(state: State, clue: int, rng: Rng) -> None:
    """What comes from the tambourine, and how each room's card would have sounded."""
    setup, work = state.setup, state.scratch
    card, stressed = state.rooms[state.tokens[clue]], state.stressed[clue]
    shared = math.sqrt(setup.shared_noise)
    for trait in range(TRAITS):
        work.played[trait] = shared * normal(rng)
        work.emphasis[trait] = 1.0 if stressed == PLAIN else math.sqrt(attention(setup, stressed, trait))
    for room in range(ROOMS):
        work.overlap[room] = 0.0
    for trait in range(TRAITS):
        meant = work.emphasis[trait] * setup.traits[card, trait]
        for room in range(ROOMS):
            sound = work.emphasis[trait] * setup.traits[state.rooms[room], trait]
            work.sounds[trait, room] = sound
            work.overlap[room] += sound * (meant - sound / 2)


@hot
def listen(state: State, clue: int, seat: int, rng: Rng) -> None:
    """A listener's match for each room: the log-likelihood of what they heard, over their clarity."""
    work, private, clarity = state.scratch, math.sqrt(1.0 - state.setup.shared_noise), clarity_of(state, seat)
    for trait in range(TRAITS):
        work.noise[trait] = work.played[trait] + private * normal(rng)
    for room in range(ROOMS):
        match = clarity * work.overlap[room]
        for trait in range(TRAITS):
            match += work.noise[trait] * work.sounds[trait, room]
        work.heard[room] = match
    for room in range(ROOMS):  # apart from the sums, which can then be made for several rooms at a time
        state.match[clue, seat, room] = work.heard[room]


@kernel
def say_of(state: State, seat: int) -> float:
    """A listener counts for as much as they are sure. The Ghost may not speak."""
    return 0.0 if seat == state.ghost else clarity_of(state, seat) + MURMUR


@kernel
def total_say(state: State) -> float:
    total = 0.0
    for seat in range(state.setup.players):
        total += say_of(state, seat)
    return total


@hot
def discuss(state: State, clue: int) -> None:
    """Each listener moves a share `discussion` of the way from their own impression to the table's."""
    setup, pooled, total = state.setup, state.scratch.pooled, total_say(state)
    discussion = setup.discussion
    for room in range(ROOMS):
        pooled[room] = 0.0
    for seat in range(setup.players):
        share = say_of(state, seat) / total
        for room in range(ROOMS):
            pooled[room] += share * state.match[clue, seat, room]
    for seat in range(setup.players):
        for room in range(ROOMS):
            state.match[clue, seat, room] = (1 - discussion) * state.match[clue, seat, room] + discussion * pooled[room]


@kernel
def influence(state: State, speaker: int, listener: int) -> float:
    """The weight of what the speaker heard in what the listener thinks after the discussion."""
    own = 1 - state.setup.discussion if speaker == listener else 0.0
    return own + state.setup.discussion * say_of(state, speaker) / total_say(state)


@kernel
def noise_in_common(state: State, one: int, other: int) -> float:
    """The covariance of two listeners' noise after the discussion."""
    private = 0.0
    for speaker in range(state.setup.players):
        private += influence(state, speaker, one) * influence(state, speaker, other)
    return state.setup.shared_noise + (1 - state.setup.shared_noise) * private


@kernel
def certainty(state: State, seat: int) -> float:
    """What turns a listener's match, after the discussion, into a log-likelihood."""
    clarity = 0.0
    for speaker in range(state.setup.players):
        clarity += influence(state, speaker, seat) * clarity_of(state, speaker)
    return clarity / noise_in_common(state, seat, seat)
