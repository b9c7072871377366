"""What a person who takes a seat is shown. The mice keep no secrets."""

from typing import Any

import pandas as pd

from sim.games.cradle.dials import Dials
from sim.games.cradle.setup import labels
from sim.games.cradle.state import View
from sim.games.cradle.terms import FIRST_KIND, MICE, MOST_MINIONS, SLOTS

TO_A_SPACE = ("move", "carry", "fishhook", "grape", "launch")


def show_seat(view: View, events: pd.DataFrame, seat: int, dials: Dials) -> tuple[dict[str, Any], pd.DataFrame]:
    names, table = labels(dials), view.table
    mice = [table.mice[mouse] for mouse in range(MICE)]
    parts = {
        "hero": list(names["figures"][:MICE]),
        "space": [_space(view, mouse.space, names) for mouse in mice],
        "wounds": [int(mouse.wounds) for mouse in mice],
        "cheese": [int(mouse.cheese) for mouse in mice],
        "abilities": [
            [name for bit, name in enumerate(names["abilities"]) if int(mouse.abilities) >> bit & 1] for mouse in mice
        ],
        "page": f"{table.page} of {table.end_marker}",
        "cheese on the wheel": int(table.wheel),
        "Crumbles": f"{_space(view, table.crumbles, names)}, with {table.crumbles_cheese} cheese",
        "minions": {
            _minion(view, minion, names): _space(view, table.minions[minion].space, names)
            for minion in range(MOST_MINIONS)
            if table.present >> minion & 1
        },
    }
    return parts, events


def name_move(view: View, move: Any, dials: Dials) -> str:
    """Spaces and minions are numbered within a tile, and a person needs the names on the board."""
    names = labels(dials)
    if move.kind == "battle":
        return f"battle {_minion(view, move.first, names)}"
    if move.kind in (*TO_A_SPACE, "fling"):
        start, _, space = move.name.rpartition("space ")
        return f"{start}{_space(view, int(space), names)}"
    return "end the turn" if move.kind == "end" else str(move.name).replace("_", " ")


def _space(view: View, space: int, names: Any) -> str:
    return str(names["spaces"][view.table.room * SLOTS + space])


def _minion(view: View, minion: int, names: Any) -> str:
    return str(names["figures"][FIRST_KIND + view.table.minions[minion].kind * MOST_MINIONS + minion])
