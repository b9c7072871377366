"""What each seat can see or remember, and how to redraw the rest."""

from sim.games.islands.memory import fade_after
from sim.games.islands.missions import treasure_island
from sim.games.islands.state import CLUES, GONE, PLACE_BLOCK, UNKNOWN, State, View, in_blocks
from sim.kit import Rng, below, hot, kernel, shuffle


@hot
def observe(state: State, seat: int, view: View) -> None:
    turn = state.turn
    view.seat, view.turn, view.table = seat, turn, state.table
    for place in range(in_blocks(state.setup.tile_count, PLACE_BLOCK)):
        tile = state.tiles[place]
        known = (tile == GONE) | (state.tile_memory[seat].fades[place] > turn)  # "or" would branch, at thrice the cost
        view.tiles[place] = tile if known else UNKNOWN
    for card in range(CLUES):
        view.clues[card] = state.clues[card] if state.clue_memory[seat].fades[card] > turn else UNKNOWN


@kernel
def redraw_tiles(state: State, seat: int, rng: Rng) -> None:
    """Shuffle the tiles that the seat does not know, among their own places."""
    for place in range(state.setup.tile_count):
        if state.tiles[place] != GONE and state.tile_memory[seat].fades[place] <= state.turn:
            other = below(rng, place + 1)
            while state.tiles[other] == GONE or state.tile_memory[seat].fades[other] > state.turn:
                other = below(rng, place + 1)
            state.tiles[place], state.tiles[other] = state.tiles[other], state.tiles[place]


@kernel
def redraw_clues(state: State, seat: int, rng: Rng) -> None:
    """Shuffle the unknown clues with those in the box, until they point to no island that was claimed wrongly."""
    while True:
        for card in range(state.setup.clue_count):
            if card >= CLUES or state.clue_memory[seat].fades[card] <= state.turn:
                other = below(rng, card + 1)
                while other < CLUES and state.clue_memory[seat].fades[other] > state.turn:
                    other = below(rng, card + 1)
                state.clues[card], state.clues[other] = state.clues[other], state.clues[card]
        if not state.table.ruled_out >> treasure_island(state) & 1:
            return


@kernel
def redraw_fading(seen: int, fades: int, mine: bool, turn: int, span: float, rng: Rng) -> int:
    """A seat knows what it remembers now, but not for how long, nor what the others have forgotten."""
    if mine and fades > turn:
        return max(turn + 1, fade_after(turn, span, rng))
    return fade_after(seen, span, rng) if seen and not mine else fades


@kernel
def redraw(state: State, seat: int, rng: Rng) -> None:
    """Everyone saw which damage cards went under the deck, so only those never drawn are shuffled."""
    setup = state.setup
    redraw_tiles(state, seat, rng)
    redraw_clues(state, seat, rng)
    shuffle(rng, state.missions, state.table.missions_left)
    for card in range(state.damage_drawn, setup.damage_count):
        other = card + below(rng, setup.damage_count - card)
        state.damage[card], state.damage[other] = state.damage[other], state.damage[card]
    for player in range(setup.players):
        mine, tiles, clues = player == seat, state.tile_memory[player], state.clue_memory[player]
        for place in range(setup.tile_count):
            span = setup.tile_span[player]
            tiles.fades[place] = redraw_fading(tiles.seen[place], tiles.fades[place], mine, state.turn, span, rng)
        for card in range(CLUES):
            span = setup.clue_span[player]
            clues.fades[card] = redraw_fading(clues.seen[card], clues.fades[card], mine, state.turn, span, rng)
