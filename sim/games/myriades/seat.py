"""What a person who takes a seat is shown."""

from typing import Any

import pandas as pd

from sim.games.myriades.dials import Dials
from sim.games.myriades.state import CORNERS, OUT, UNKNOWN, View

OPEN_EVENTS = ("reveal", "false_tap", "take", "new_tile", "captain", "time_up")


def show_seat(view: View, events: pd.DataFrame, seat: int, dials: Dials) -> tuple[dict[str, Any], pd.DataFrame]:
    notes = view.notes

    def tile_in_words(tile: int) -> str:
        place = "not placed" if notes.corner[tile] == OUT else f"corner {notes.corner[tile]} at the centre"
        left = notes.possible[tile] & (notes.fits[tile] if notes.basis[tile] != UNKNOWN else -1)
        return f"{place}; may fit: {', '.join(str(each) for each in range(CORNERS) if left >> each & 1) or 'none'}"

    parts = {
        "cards won": [int(view.cards[each]) for each in range(dials.players)],
        "seconds on this card": round(view.seconds, 1),
        "your tiles": {f"Tile {tile + 1}": tile_in_words(tile) for tile in range(notes.tiles)},
        "symbols that your island is off by": "not counted" if notes.gap == UNKNOWN else int(notes.gap),
    }
    is_own = events["seat"].isin([seat]) & (events["event"] != "miscount")
    return parts, events[events["event"].isin(OPEN_EVENTS) | is_own]
