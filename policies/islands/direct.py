"""A pilot who takes no notice of holes."""

import math

from policies.islands.knowledge import (
    Prospects,
    any_flight,
    best_tile,
    is_restless,
    on_arrival,
    or_any,
    suspects,
    take_stock,
)
from sim.games.islands.flight import distance
from sim.games.islands.missions import can_complete, may_claim
from sim.games.islands.state import CLUES, NONE, Action, Step, View
from sim.kit import Legal, Rng, act, is_legal, kernel


@kernel
def useful_islands(view: View, prospects: Prospects) -> int:
    """Those known to hold a wanted tile; if there are none, those with an unknown tile."""
    take_stock(view, prospects)
    possible = 0
    for island in range(view.setup.board.islands):
        possible |= int(prospects.unknown[island] > 0) << island
    return prospects.sure if prospects.sure else possible


@kernel
def direct(view: View, legal: Legal, rng: Rng, mind: Prospects) -> int:
    """Flies straight at the nearest useful island, and claims as soon as it has seen three clues."""
    board, ship = view.setup.board, view.table.ships[view.seat]
    if view.table.step == Step.STEER:
        return or_any(Action.STRAIGHT, legal, rng)
    ready = ship.clues_seen == CLUES or (may_claim(view.setup, ship) and not can_complete(view.table, ship))
    claims = suspects(view) if ready else 0
    if view.table.step == Step.ARRIVED:
        return on_arrival(view, legal, rng, claims)
    if is_restless(view, mind, rng):
        return any_flight(view, legal, rng)
    useful = claims if ready else useful_islands(view, mind)
    if ship.island != NONE and useful >> ship.island & 1:
        here = act(Action.CLAIM) if ready else act(Action.STAY, best_tile(view, ship.island, rng))
        if is_legal(legal, here):
            return here
    nearest, least = NONE, math.inf
    for island in range(board.islands):
        gap = distance(board.circles[island], ship.x, ship.y) - board.circles[island].radius
        if useful >> island & 1 and island != ship.island and gap < least:
            nearest, least = island, gap
    return any_flight(view, legal, rng) if nearest == NONE else or_any(act(Action.FLY, nearest), legal, rng)
