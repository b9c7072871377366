"""One game again, event by event."""

from __future__ import annotations

import html
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.kit.errors import GameError, InputError
from sim.kit.state import NOBODY
from sim.runner.columns import frame_of
from sim.runner.engine import Engine
from sim.runner.naming import Wording
from sim.runner.plan import Plan

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


def _wordings(plan: Plan) -> dict[int, Wording]:
    return {int(event): Wording(text, plan.labels) for event, text in plan.game.events.items()}


def event_texts(plan: Plan, entries: Any) -> list[str]:
    wordings = _wordings(plan)
    return [wordings[entry["event"]].say(entry["values"]) for entry in entries]


def events_frame(plan: Plan, entries: Any) -> pd.DataFrame:
    """A row for each event, and a column for each blank of any event's text."""
    import pandas as pd

    names = {int(event): event.name.lower() for event in plan.game.events}
    if unknown := set(np.unique(entries["event"]).tolist()) - set(names):
        raise GameError(f"{plan.game.name}: event {min(unknown)} is noted, but has no text in `events`.")
    columns: dict[str, Any] = {
        "game": entries["game"],
        "turn": entries["turn"],
        "seat": pd.arrays.IntegerArray(entries["seat"].copy(), entries["seat"] == NOBODY),
        "event": pd.Categorical(entries["event"], list(names)).rename_categories(names),
    }
    blanks: dict[str, list[tuple[Any, int, Any]]] = {}
    for event, wording in _wordings(plan).items():
        rows = entries["event"] == event
        for place, blank in enumerate(wording.blanks.values()):
            blanks.setdefault(blank.name, []).append((rows, place, blank))
    for name, uses in blanks.items():
        if name in (*columns, "text"):
            raise GameError(f'{plan.game.name}: an event cannot have a blank called "{name}".')
        labelled = any(blank.labels is not None for _, _, blank in uses)
        column = np.full(len(entries), None if labelled else np.nan, object if labelled else float)
        for rows, place, blank in uses:
            values = entries["values"][rows, place]
            if blank.labels is not None:
                places = np.where((values >= 0) & (values < len(blank.labels)), values, -1).astype(int)
                values = np.array([*blank.labels, None], object)[places]
            column[rows] = values
        whole = not any(blank.style for _, _, blank in uses)
        columns[name] = pd.array(np.trunc(column), dtype="Int64") if whole else column
    return pd.DataFrame(columns)


class Replay:
    """`.events` is a DataFrame, and `str()` a log to read. `.row` is the game's row of the result."""

    def __init__(self, plan: Plan, seed: int, game: int) -> None:
        batch, entries = Engine(plan).play_logged(seed, game, 1)
        self._plan, self._seed, self._game = plan, seed, game
        self._frame = frame_of(plan.columns, batch, game)
        self.row: pd.Series = self._frame.iloc[0]
        self.events: pd.DataFrame = events_frame(plan, entries).drop(columns="game")
        self.events.insert(3, "text", event_texts(plan, entries))

    def __str__(self) -> str:
        import pandas as pd

        plan = self._plan
        lines, turn = (
            [f"{plan.game.title}, game {self._game} of seed {self._seed}, played by {plan.policy_names}"],
            None,
        )
        for event in self.events.itertuples():
            if event.turn != turn:
                lines.append(f"Turn {(turn := event.turn)}")
            lines.append(f"  {event.text}" if pd.isna(event.seat) else f"  Seat {event.seat} {event.text}")
        ending = (
            f"{name} {value:.6g}" if isinstance(value, float) else f"{name} {'none' if pd.isna(value) else value}"
            for name, value in self.row.drop("game").items()
        )
        return "\n".join([*lines, f"End: {', '.join(ending)}"])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return f'<pre style="max-height:30em;overflow:auto">{html.escape(str(self))}</pre>'

    def plot(self, ax: Axes | None = None, *, turn: int | None = None) -> Axes:
        """Draw the game on its board, as it stood after a turn or else at the end. Not every game has a board."""
        from sim.kit import charts

        if self._plan.game.draw_replay is None:
            raise InputError(f"{self._plan.game.name} has no board to draw. Print the replay to read it.")
        ax = charts.axes(ax, (7, 6))
        self._plan.game.draw_replay(ax, self.events, self._plan.dials, turn)
        return ax
