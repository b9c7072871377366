"""What follows from a seat's memory of tiles and clues."""

from sim.games.islands.state import CLUES, NONE, UNKNOWN, Action, View
from sim.kit import Legal, Rng, act, is_legal, kernel, pick


@kernel
def suspects(view: View) -> int:
    """A bit for each island that fits the remembered clues and that nobody has claimed wrongly."""
    islands = view.setup.hideouts & ~view.table.ruled_out
    for card in range(CLUES):
        if view.clues[card] != UNKNOWN:
            islands &= view.setup.shows[view.clues[card]]
    return islands


@kernel
def prospects(view: View, island: int) -> tuple[int, int]:
    """How many of an island's tiles are known to be wanted, and how many are unknown."""
    wanted, sure, unknown = view.table.ships[view.seat].wanted, 0, 0
    for place in range(view.setup.first_place[island], view.setup.first_place[island + 1]):
        tile = view.tiles[place]
        unknown += int(tile == UNKNOWN)
        sure += int((tile >= 0) & ((tile == wanted[0]) | (tile == wanted[1])))
    return sure, unknown


@kernel
def best_tile(view: View, island: int) -> int:
    """One known to be wanted, or else an unknown one, or else NONE."""
    wanted, first, best = view.table.ships[view.seat].wanted, view.setup.first_place[island], NONE
    for place in range(first, view.setup.first_place[island + 1]):
        tile = view.tiles[place]
        if tile >= 0 and tile in (wanted[0], wanted[1]):
            return place - first
        if tile == UNKNOWN and best == NONE:
            best = place - first
    return best


@kernel
def on_arrival(view: View, legal: Legal, rng: Rng, claims: int) -> int:
    """Claim if the island is among `claims`. Flipping a tile known to be useless would only remind the rivals."""
    island = view.table.ships[view.seat].island
    if claims >> island & 1 and is_legal(legal, Action.CLAIM):
        return Action.CLAIM
    tile = best_tile(view, island)
    if tile != NONE and is_legal(legal, act(Action.FLIP, tile)):
        return act(Action.FLIP, tile)
    return or_any(Action.PASS, legal, rng)


@kernel
def or_any(action: int, legal: Legal, rng: Rng) -> int:
    """The action, unless its kind has been taken away."""
    return action if is_legal(legal, action) else pick(rng, legal)
