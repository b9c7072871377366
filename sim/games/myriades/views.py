"""What each seat can see, and how to redraw the rest."""

from sim.games.myriades.puzzle import scatter
from sim.games.myriades.rules import elapsed
from sim.games.myriades.state import CORNERS, MOST_PLAYERS, SECOND, UNKNOWN, Notes, Outcome, State, View
from sim.kit import Rng, below, kernel


@kernel
def observe(state: State, seat: int, view: View) -> None:
    view.seat, view.turn, view.seconds = seat, state.turn, (state.players[seat].clock - state.revealed) / SECOND
    for other in range(MOST_PLAYERS):
        view.cards[other] = state.cards[other]
    view.notes = state.players[seat].notes


@kernel
def standing(notes: Notes, tile: int, corner: int) -> int:
    """Equal for two corners of a tile that the seat has no more reason to choose between."""
    marks = ((notes.possible[tile] >> corner) & 1) + 2 * int(corner == notes.corner[tile])
    if notes.basis[tile] != UNKNOWN:
        marks += 4 * ((notes.fits[tile] >> corner) & 1) + 8 * ((notes.tried[tile] >> corner) & 1)
    return marks


@kernel
def redraw(state: State, seat: int, rng: Rng) -> None:
    """Corners of equal standing change places, and rivals are imagined to be starting on the card.

    The deck has no order to hide: cards are drawn from it at random.
    """
    for rival in range(state.setup.players):
        if rival != seat:
            scatter(state.players[rival], state.setup.order_matters, rng)
    notes, printed = state.players[seat].notes, state.players[seat].printed
    for tile in range(notes.tiles):
        for corner in range(CORNERS):
            chosen, alike = corner, 0
            for other in range(corner, CORNERS):
                if standing(notes, tile, other) == standing(notes, tile, corner):
                    alike += 1
                    chosen = other if below(rng, alike) == 0 else chosen
            printed[tile, corner], printed[tile, chosen] = printed[tile, chosen], printed[tile, corner]


@kernel
def reward(state: State, seat: int) -> float:
    """A lone player wants a short time, and a rival wants the win."""
    if state.setup.players == 1:
        return -elapsed(state) / SECOND
    return 1.0 if state.outcome == Outcome.CAPTAIN and state.seat == seat else 0.0
