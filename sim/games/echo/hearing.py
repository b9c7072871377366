"""The noisy clue. The rulebook has nothing to say here: this is a model, set out in docs/games/echo.md.

A listener hears each of the card's traits scaled by their clarity, plus unit Gaussian noise. Part of that
noise is the Ghost's playing, which everyone hears alike.
"""

import math

from sim.games.echo.state import PLAIN, ROOMS, TRAITS, Chance, Setup, State
from sim.kit import kernel, normal, seek


@kernel
def attention(setup: Setup, stressed: int, trait: int) -> float:
    """The weight of a trait in a clue. Weights sum to the same for every clue, so stress has its price."""
    if stressed == PLAIN:
        return 1.0
    return (setup.stress if trait == stressed else 1.0) * TRAITS / (setup.stress + TRAITS - 1)


@kernel
def sound_clue(state: State, clue: int, chance: Chance) -> None:
    """Each listener's match for each room: the log-likelihood of what they heard, over their clarity."""
    setup, work = state.setup, state.scratch
    card, stressed = state.rooms[state.tokens[clue]], state.stressed[clue]
    shared, private = math.sqrt(setup.shared_noise), math.sqrt(1.0 - setup.shared_noise)
    two_cards = setup.track[state.turn - 1] - 1
    seek(chance.tambourine, 2 * state.turn + clue)
    for trait in range(TRAITS):
        work.played[trait] = shared * normal(chance.tambourine)
        work.emphasis[trait] = 1.0 if stressed == PLAIN else math.sqrt(attention(setup, stressed, trait))
    for room in range(ROOMS):
        overlap = 0.0
        for trait in range(TRAITS):
            sound = work.emphasis[trait] * setup.traits[state.rooms[room], trait]
            work.sounds[room, trait] = sound
            overlap += sound * (work.emphasis[trait] * setup.traits[card, trait] - sound / 2)
        work.overlap[room] = overlap
    for seat in range(setup.players):
        if seat == state.ghost:
            continue
        seek(chance.hearing[seat], 2 * state.turn + clue)
        for trait in range(TRAITS):
            work.noise[trait] = work.played[trait] + private * normal(chance.hearing[seat])
        for room in range(ROOMS):
            match = setup.clarity[two_cards, seat] * work.overlap[room]
            for trait in range(TRAITS):
                match += work.noise[trait] * work.sounds[room, trait]
            state.match[clue, seat, room] = match
