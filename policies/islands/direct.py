"""A pilot who takes no notice of holes."""

import math

from policies.islands.knowledge import best_tile, on_arrival, or_any, prospects, suspects
from sim.games.islands.flight import distance
from sim.games.islands.missions import can_complete, may_claim
from sim.games.islands.state import CLUES, NONE, Action, Step, View
from sim.kit import Legal, Rng, act, is_legal, kernel, pick


@kernel
def useful_islands(view: View) -> int:
    """Those known to hold a wanted tile; if there are none, those with an unknown tile."""
    certain, possible = 0, 0
    for island in range(view.setup.board.islands):
        sure, unknown = prospects(view, island)
        certain |= int(sure > 0) << island
        possible |= int(unknown > 0) << island
    return certain if certain else possible


@kernel
def direct(view: View, legal: Legal, rng: Rng) -> int:
    """Flies straight at the nearest useful island, and claims as soon as it has seen three clues."""
    board, ship = view.setup.board, view.table.ships[view.seat]
    if view.table.step == Step.STEER:
        return or_any(Action.STRAIGHT, legal, rng)
    ready = ship.clues_seen == CLUES or (may_claim(view.setup, ship) and not can_complete(view.table, ship))
    claims = suspects(view) if ready else 0
    if view.table.step == Step.ARRIVED:
        return on_arrival(view, legal, rng, claims)
    useful = claims if ready else useful_islands(view)
    if ship.island != NONE and useful >> ship.island & 1:
        here = act(Action.CLAIM) if ready else act(Action.STAY, best_tile(view, ship.island))
        if is_legal(legal, here):
            return here
    nearest, least = NONE, math.inf
    for island in range(board.islands):
        gap = distance(board.circles[island], ship.x, ship.y) - board.circles[island].radius
        if useful >> island & 1 and island != ship.island and gap < least:
            nearest, least = island, gap
    return pick(rng, legal) if nearest == NONE else or_any(act(Action.FLY, nearest), legal, rng)
