"""What each seat can see, and what it is after."""

from sim.games.myriades.rules import elapsed
from sim.games.myriades.state import MOST_PLAYERS, SECOND, Outcome, State, View
from sim.kit import kernel

TICK = 1 / SECOND


@kernel
def observe(state: State, seat: int, view: View) -> None:
    view.seat, view.turn, view.seconds = seat, state.turn, (state.players[seat].clock - state.revealed) * TICK
    for other in range(MOST_PLAYERS):
        view.cards[other] = state.cards[other]
    view.notes = state.players[seat].notes


@kernel
def reward(state: State, seat: int) -> float:
    """A lone player wants a short time, and a rival wants the win."""
    if state.setup.players == 1:
        return -elapsed(state) / SECOND
    return 1.0 if state.outcome == Outcome.CAPTAIN and state.seat == seat else 0.0
