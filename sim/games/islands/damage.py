"""Crashes, the damage deck and repairs."""

from sim.games.islands.flight import strand
from sim.games.islands.state import NONE, Event, State
from sim.kit import kernel, note


@kernel
def draw_damage(state: State) -> int:
    """The symbol on the top card, or NONE if an edited deck has run out."""
    table = state.table
    if table.damage_left == 0:
        return NONE
    symbol = state.damage[state.damage_drawn % state.setup.damage_count]
    state.damage_drawn += 1
    table.damage_left -= 1
    table.in_deck[symbol] -= 1
    return symbol


@kernel
def repair(state: State, symbol: int) -> None:
    """The two cards are alike, so they go under the deck with no need to mix them. Other cards are kept."""
    table, ship = state.table, state.table.ships[state.seat]
    for _ in range(2):
        state.damage[(state.damage_drawn + table.damage_left) % state.setup.damage_count] = symbol
        table.damage_left += 1
        table.in_deck[symbol] += 1
    ship.damage &= ~(1 << symbol)
    ship.island = state.setup.repair_island[symbol]
    yard = state.setup.board.circles[ship.island]
    ship.x, ship.y = yard.x, yard.y
    state.logbooks[state.seat].repairs += 1
    note(state, Event.REPAIR, state.seat, symbol, ship.island, ship.x, ship.y)


@kernel
def crash(state: State, hole: int) -> None:
    """`hole` is an index into the board's circles."""
    board, ship = state.setup.board, state.table.ships[state.seat]
    state.logbooks[state.seat].crashes += 1
    note(state, Event.CRASH, state.seat, hole - board.islands, ship.x, ship.y)
    symbol = draw_damage(state)
    if symbol == NONE:
        state.skipped_draws += 1
        note(state, Event.NO_DAMAGE, state.seat)
    else:
        note(state, Event.DAMAGE, state.seat, symbol)
        if ship.damage >> symbol & 1:
            repair(state, symbol)
            return
        ship.damage |= 1 << symbol
    strand(board, ship, board.circles[hole])
    note(state, Event.STRAND, state.seat, ship.x, ship.y)
