"""What a person who takes a seat is shown."""

from typing import Any

import pandas as pd

from sim.games.echo.dials import Dials
from sim.games.echo.setup import labels
from sim.games.echo.state import ROOMS, UNKNOWN, Step, View

OPEN_EVENTS = ("deal", "tie_break", "right", "wrong", "treasure", "pair", "no_treasure")


def show_seat(view: View, events: pd.DataFrame, seat: int, dials: Dials) -> tuple[dict[str, Any], pd.DataFrame]:
    cards = labels(dials)["cards"]
    rooms = [f"Room {room + 1}: {cards[view.rooms[room]]}" for room in range(ROOMS)]
    parts: dict[str, Any] = {"stars": int(view.score)}
    if view.secret != UNKNOWN:
        parts |= {"rooms": "\n".join(rooms), "you are the Ghost, and the noise is": rooms[view.secret]}
    else:
        parts["how like the clue each room sounds"] = {
            name: round(view.match[room], 1) for room, name in enumerate(rooms)
        }
    if view.step == Step.TIE_BREAK:
        parts["votes"] = {name: int(view.votes[room]) for room, name in enumerate(rooms)}
    return parts, events[events["event"].isin(OPEN_EVENTS) | events["seat"].isin([seat])]
