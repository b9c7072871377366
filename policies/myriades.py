"""Myriades' policies. They keep no memory of their own: the seat's notes hold all that it has paid time to learn."""

from sim.games.myriades.puzzle import is_current, is_whole
from sim.games.myriades.state import CORNERS, PER_TILE, SIDE, TILES, UNKNOWN, Action, Notes, View
from sim.kit import Legal, Rng, act, below, first_of, is_legal, kernel, kind_of, pick, second_of, sets

NONE = -1
LAST = (CORNERS + 1) * TILES  # after every tile's place in the order


@kernel
def if_offered(action: int, legal: Legal, rng: Rng) -> int:
    """The action or, if its kind is denied, any other. Trying its usual place first spares a search of the list."""
    usual = PER_TILE * first_of(action) + int(kind_of(action) == Action.TURN) + second_of(action)
    return action if legal[min(usual, len(legal) - 1)] == action or is_legal(legal, action) else pick(rng, legal)


@kernel
def untried(notes: Notes, tile: int) -> int:
    """The corners that may fit beside the other tiles as they now lie, and have not had their turn."""
    return notes.fits[tile] & ~notes.tried[tile] if is_current(notes, tile) else notes.possible[tile]


@kernel
def handiest(notes: Notes, tile: int) -> int:
    """A turn to an untried corner, without a flip if that can be."""
    corners = untried(notes, tile)
    face_up = corners & (((1 << SIDE) - 1) << (SIDE * notes.side[tile]))
    return act(Action.TURN, tile, sets.lowest(face_up if face_up else corners))


@kernel
def deduce(notes: Notes, can_look: bool) -> int:
    held = (1 << notes.tiles) - 1
    out, unscreened = held & ~notes.placed, held & ~notes.screened
    if can_look and unscreened and not notes.placed:
        return act(Action.LOOK, sets.lowest(unscreened))
    # Tiles go in by fewest possible corners, which keeps the search narrow, and come out in reverse.
    tightest_out, loosest_in = LAST, NONE
    for tile in range(TILES):
        place = sets.count(notes.possible[tile]) * TILES + tile
        loosest_in = max(loosest_in, place if (notes.placed >> tile) & 1 else NONE)
        tightest_out = min(tightest_out, place if (out >> tile) & 1 else LAST)
    if out:
        tile = tightest_out % TILES
        if can_look and not is_current(notes, tile):
            return act(Action.LOOK, tile)
        if untried(notes, tile):
            return handiest(notes, tile)
    if not notes.placed:
        return act(Action.RETHINK)
    tile = loosest_in % TILES
    if is_current(notes, tile) and untried(notes, tile):
        return handiest(notes, tile)
    return act(Action.LIFT, tile)


@kernel
def deductive(view: View, legal: Legal, rng: Rng) -> int:
    """Rules out the corners that cannot fit the card, then builds from the rest and backs up at each dead end."""
    if len(legal) == 1:
        return legal[0]
    can_look = kind_of(legal[0]) == Action.LOOK  # a look is listed first, and a survey last
    if can_look and not view.notes.screened and legal[len(legal) - 1] == Action.SURVEY:
        return act(Action.SURVEY)
    return if_offered(deduce(view.notes, can_look), legal, rng)


@kernel
def closest(notes: Notes, tile: int) -> int:
    """The untried corner that leaves the smallest gap, or NONE."""
    best = NONE
    for corner in range(CORNERS):
        gap = notes.gaps[tile, corner]
        if gap != UNKNOWN and not (notes.tried[tile] >> corner) & 1 and (best == NONE or gap < notes.gaps[tile, best]):
            best = corner
    return best


@kernel
def close_the_gap(notes: Notes, can_look: bool, rng: Rng) -> int:
    if not is_whole(notes):
        return act(Action.TURN, sets.lowest(~notes.placed), below(rng, SIDE))
    unseen = 0
    for tile in range(notes.tiles):
        corner = closest(notes, tile) if is_current(notes, tile) else NONE
        if corner == NONE:
            unseen |= 1 << tile
        elif notes.gaps[tile, corner] < notes.gap:
            return act(Action.TURN, tile, corner)
    if can_look and unseen:
        return act(Action.LOOK, sets.any_of(rng, unseen))
    # No one tile helps. A step that is no better is the only way on.
    tile = below(rng, notes.tiles)
    return act(Action.TURN, tile, below(rng, CORNERS) if unseen else closest(notes, tile))


@kernel
def greedy(view: View, legal: Legal, rng: Rng) -> int:
    """Builds any island, then closes the gap to the card one tile at a time."""
    if len(legal) == 1:
        return legal[0]
    action = close_the_gap(view.notes, kind_of(legal[0]) == Action.LOOK, rng)
    return if_offered(action, legal, rng)


POLICIES = {"deductive": deductive, "greedy": greedy}
