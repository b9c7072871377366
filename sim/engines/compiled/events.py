"""The log that `kit.note` writes to, and its entries as a table."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.engines.compiled.wording import Wording
from sim.engines.plan import Plan
from sim.kit.compiled.state import NOBODY, Entry, Log
from sim.kit.declaring.records import dtype_of
from sim.kit.errors import GameError

if TYPE_CHECKING:
    import pandas as pd


class EventLog:
    """Room for so many events. Rules reach it through `address`."""

    def __init__(self, plan: Plan, room: int) -> None:
        self._plan, self._header, self._block = plan, np.zeros(1, dtype_of(Log)), np.zeros(0, dtype_of(Entry))
        self.address = self._header.ctypes.data
        self.make_room(room)

    @property
    def count(self) -> int:
        """The events that were noted, including any that found no room."""
        return int(self._header["count"][0])

    @property
    def overflowed(self) -> bool:
        return self.count > len(self._block)

    def make_room(self, more: int) -> None:
        if not self.overflowed and len(self._block) < self.count + more:
            self._move_to(np.zeros(2 * self.count + more, dtype_of(Entry)))

    def take_over(self, other: EventLog) -> None:
        """Hold a copy of another log's events."""
        self._header[:], self._block = other._header, other._block
        self._move_to(np.zeros(len(other._block), dtype_of(Entry)))

    def _move_to(self, block: Any) -> None:
        block[: self.count] = self._block[: self.count]
        self._block, self._header["capacity"], self._header["entries"] = block, len(block), block.ctypes.data

    def _entries(self, only: Collection[str]) -> Any:
        if self.overflowed:
            raise GameError(f"{self._plan.game.name}: one move noted more events than the log has room for.")
        entries = self._block[: self.count]
        if only:
            wanted = [int(event) for event in self._plan.game.events if event.name.lower() in only]
            entries = entries[np.isin(entries["event"], wanted)]
        return entries[np.argsort(entries["game"], kind="stable")]

    def frame(self, *, text: bool = False, only: Collection[str] = ()) -> pd.DataFrame:
        """A row for each event, and a column for each blank of any event's text."""
        import pandas as pd

        plan, entries = self._plan, self._entries(only)
        names = {int(event): event.name.lower() for event in plan.game.events}
        if unknown := set(np.unique(entries["event"]).tolist()) - set(names):
            raise GameError(f"{plan.game.name}: event {min(unknown)} is noted, but has no text in `events`.")
        columns: dict[str, Any] = {
            "game": entries["game"],
            "turn": entries["turn"],
            "seat": pd.arrays.IntegerArray(entries["seat"].copy(), entries["seat"] == NOBODY),
            "event": pd.Categorical(entries["event"], list(names)).rename_categories(names),
        }
        wordings = {int(event): Wording(words, plan.labels) for event, words in plan.game.events.items()}
        if text:
            columns["text"] = [wordings[entry["event"]].say(entry["values"]) for entry in entries]
        blanks: dict[str, list[tuple[Any, int, Any]]] = {}
        for event, wording in wordings.items():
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
