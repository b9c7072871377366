"""The exact solver. A solution is one corner of each tile, such that together they show the card's resources."""

from typing import Any

import numpy as np

from sim.games.myriades.state import TILE_COUNTS


def islands(corners: Any) -> Any:
    """The tally of every arrangement of some tiles, given the tally of each corner, a row for each tile."""
    totals = np.zeros(1, np.int64)
    for tile in corners:
        totals = np.add.outer(totals, tile).ravel()
    return totals


def solutions(corners: Any, cards: Any) -> Any:
    """How many solutions each card has: a row for each card, and a column each for 3, 4 and 5 tiles."""
    columns = []
    for count in TILE_COUNTS:
        totals = np.sort(islands(corners[:count]))
        columns.append(np.searchsorted(totals, cards, "right") - np.searchsorted(totals, cards, "left"))
    return np.column_stack(columns)
