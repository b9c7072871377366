"""One game stepped from Python, for the conformance check and for tests of rules on built positions."""

from typing import Any

import numpy as np

from sim.kit.actions import Choices
from sim.kit.records import blank, dtype_of, fields_of
from sim.kit.state import Entry, Log
from sim.kit.streams import Rng, branch, key_of, open_stream
from sim.runner.engine import stream_keys
from sim.runner.plan import Plan
from sim.runner.replay import event_texts

LOG_ROOM = 20_000


class Position:
    """Game `number` of a seed, just set up. `state` and `chance` are the live records: set fields, call rules."""

    def __init__(self, plan: Plan, seed: int = 0, number: int = 0) -> None:
        game = self.game = plan.game
        self.plan = plan
        self._setup = np.frombuffer(plan.setup, dtype_of(game.setup))[0]
        self._entries, self._log = np.zeros(LOG_ROOM, dtype_of(Entry)), np.zeros(1, dtype_of(Log))
        self._log["capacity"], self._log["entries"] = LOG_ROOM, self._entries.ctypes.data
        self.state: Any = np.zeros(1, dtype_of(game.state))[0]
        self.state["setup"], self.state["turn"], self.state["log"] = self._setup, 1, self._log.ctypes.data
        chances = np.zeros(1, dtype_of(game.chance))
        self.chance: Any = chances[0]
        key = np.uint64(branch(key_of(f"seed {seed}"), number))
        for stream, name in (
            zip(chances.view(np.uint8).view(dtype_of(Rng)), stream_keys(game), strict=True)
            if fields_of(game.chance)
            else ()
        ):
            open_stream(stream, key, name)
        game.start(self.state, self.chance)

    def legal(self, state: Any = None) -> list[int]:
        choices: Any = blank(Choices)
        self.game.legal(self.state if state is None else state, choices)
        return [int(action) for action in choices.actions[: choices.count]]

    def play(self, action: int) -> None:
        if action not in self.legal():
            raise ValueError(f"{action} is not among the legal actions {self.legal()}.")
        self.game.apply(self.state, int(action), self.chance)

    def view(self, seat: int, state: Any = None) -> Any:
        view: Any = blank(self.game.view)
        if "setup" in fields_of(self.game.view):
            view["setup"] = self._setup
        self.game.observe(self.state if state is None else state, seat, view)
        return view

    def row(self) -> Any:
        row = blank(self.game.row)
        self.game.score(self.state, row)
        return row

    def events(self) -> list[tuple[str, str]]:
        """The name and the text of each event so far."""
        entries = self._entries[: self._log["count"][0]]
        names = {int(event): event.name.lower() for event in self.game.events}
        return [
            (names[event], text) for event, text in zip(entries["event"], event_texts(self.plan, entries), strict=True)
        ]
