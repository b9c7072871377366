"""What a person who takes a seat is shown."""

from typing import Any

import pandas as pd

from sim.games.islands.dials import Dials
from sim.games.islands.setup import labels
from sim.games.islands.state import CLUES, GONE, NONE, UNKNOWN, View

NEVER_SEEN = ("forget_tile", "forget_clue")  # these say what was forgotten


def show_seat(view: View, events: pd.DataFrame, seat: int, dials: Dials) -> tuple[dict[str, Any], pd.DataFrame]:
    names, table = labels(dials), view.table
    ships = [table.ships[each] for each in range(dials.players)]

    def tiles_on(island: int) -> str:
        places = range(view.setup.first_place[island], view.setup.first_place[island + 1])
        words = {UNKNOWN: "?", GONE: "taken", **dict(enumerate(names["objects"]))}
        return ", ".join(words[view.tiles[place]] for place in places)

    parts = {
        "ship": [
            "out" if ship.out else "in the sky" if ship.island == NONE else names["islands"][ship.island]
            for ship in ships
        ],
        "looking for": [[names["objects"][each] for each in ship.wanted if each != NONE] for ship in ships],
        "clues seen": [int(ship.clues_seen) for ship in ships],
        "damage": [[symbol for bit, symbol in enumerate(names["symbols"]) if ship.damage >> bit & 1] for ship in ships],
        "clues that you remember": ", ".join(
            "?" if view.clues[card] == UNKNOWN else names["clues"][view.clues[card]] for card in range(CLUES)
        ),
        "tiles that you remember": {name: tiles_on(island) for island, name in enumerate(names["islands"])},
    }
    # The seat's memory is in its view, so a look at a tile or a clue stays in the log only for a round.
    is_look = events["event"].isin(["flip", "clue"])
    is_shown = events["seat"].isin([seat]) | ((events["event"] == "flip") & dials.public_flips)
    is_fresh = events["turn"] >= view.turn - dials.players
    return parts, events[~events["event"].isin(NEVER_SEEN) & (~is_look | (is_shown & is_fresh))]
