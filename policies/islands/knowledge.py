"""What follows from a seat's memory of tiles and clues."""

from sim.games.islands.state import CLUES, MOST_ISLANDS, NONE, PLACE_BLOCK, UNKNOWN, Action, View, in_blocks
from sim.kit import Array, Legal, Record, Rng, act, array, below, happens, hot, is_legal, kernel, pick, sets, uniform


@kernel
def suspects(view: View) -> int:
    """A bit for each island that fits the remembered clues and that nobody has claimed wrongly."""
    islands = view.setup.hideouts & ~view.table.ruled_out
    for card in range(CLUES):
        if view.clues[card] != UNKNOWN:
            islands &= view.setup.shows[view.clues[card]]
    return islands


PATIENCE = 20  # rounds without a find
WHIM = 0.25  # the share of turns after that in which a player tries somewhere else


class Prospects(Record):
    sure: int  # a bit for each island that is known to hold a wanted tile
    unknown: Array[int] = array(MOST_ISLANDS)  # tiles on each
    chance: float  # that an unknown tile is wanted
    finds: int
    last_find: int  # the turn in which `finds` was seen to change


@hot
def take_stock(view: View, prospects: Prospects) -> None:
    wanted = view.table.ships[view.seat].wanted
    first, second = wanted[0], wanted[1]
    needed, unknown, sure = 0, 0, 0  # a bit for each place, for each place, and for each island
    for place in range(in_blocks(view.setup.tile_count, PLACE_BLOCK)):
        tile = view.tiles[place]
        needed |= int((tile >= 0) & ((tile == first) | (tile == second))) << place
        unknown |= int(tile == UNKNOWN) << place
    for island in range(MOST_ISLANDS):
        places = int(view.setup.places[island])
        sure |= int(needed & places != 0) << island
        prospects.unknown[island] = sets.count(unknown & places)
    hidden = -sets.count(needed)
    if first != NONE:
        hidden += int(view.table.on_islands[first])
    if second != NONE and second != first:
        hidden += int(view.table.on_islands[second])
    prospects.sure, prospects.chance = sure, hidden / sets.count(unknown) if unknown else 0.0


@kernel
def is_restless(view: View, prospects: Prospects, rng: Rng) -> bool:
    """Whether to name an island at random, without which a forgetful or boxed-in player would go in circles."""
    ship = view.table.ships[view.seat]
    finds = 2 * ship.missions_done + int(ship.wanted[0] == NONE) + int(ship.wanted[1] == NONE)
    if finds != prospects.finds or prospects.last_find == 0:
        prospects.finds, prospects.last_find = finds, view.turn
    return view.turn - prospects.last_find > PATIENCE * view.setup.players and happens(rng, WHIM)


@hot
def best_tile(view: View, island: int, rng: Rng) -> int:
    """One known to be wanted, or else any unknown one, or else NONE."""
    wanted, first = view.table.ships[view.seat].wanted, view.setup.first_place[island]
    best, best_rank = NONE, 0.0
    for place in range(first, view.setup.first_place[island + 1]):
        tile = view.tiles[place]
        rank = 2 * ((tile >= 0) & ((tile == wanted[0]) | (tile == wanted[1]))) + (tile == UNKNOWN) * (1 - uniform(rng))
        best, best_rank = place - first if rank > best_rank else best, max(rank, best_rank)
    return best


@hot
def on_arrival(view: View, legal: Legal, rng: Rng, claims: int) -> int:
    """Claim if the island is among `claims`. Flipping a tile known to be useless would only remind the rivals."""
    island = view.table.ships[view.seat].island
    if claims >> island & 1 and is_legal(legal, Action.CLAIM):
        return Action.CLAIM
    tile = best_tile(view, island, rng)
    if tile != NONE and is_legal(legal, act(Action.FLIP, tile)):
        return act(Action.FLIP, tile)
    return or_any(Action.PASS, legal, rng)


@kernel
def any_flight(view: View, legal: Legal, rng: Rng) -> int:
    here, islands = view.table.ships[view.seat].island, view.setup.board.islands
    island = below(rng, islands) if here == NONE else (here + 1 + below(rng, islands - 1)) % islands
    return or_any(act(Action.FLY, island), legal, rng)


@hot
def or_any(action: int, legal: Legal, rng: Rng) -> int:
    """The action, unless its kind has been taken away."""
    return action if is_legal(legal, action) else pick(rng, legal)
