"""From ended games to a batch of columns, and from their logs to a table of events."""

from __future__ import annotations

import numbers
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.engines.columns import DEALT, Batch, ColumnSpec
from sim.engines.plan import Plan
from sim.engines.python.loop import BrokenRule, Position
from sim.kit.declaring.columns import Column
from sim.kit.python.pieces import SEEN, USED
from sim.kit.python.rules import Entry

if TYPE_CHECKING:
    import pandas as pd

TYPES = {"rate": bool, "whole": np.int32, "number": float, "category": np.int16}
LARGEST = 2**31 - 1
WHOLES = range(-LARGEST - 1, LARGEST + 1)


class RowWriter:
    """Takes each game's row as it ends."""

    def __init__(self, plan: Plan) -> None:
        self._specs = plan.columns
        self._own = [spec for spec in plan.columns if spec.field and spec.field != "won"]
        self._outcomes = {name: place for place, name in enumerate(plan.columns[0].labels)}
        self._cap = plan.values["max_turns"]
        self._ends: list[tuple[int, int, tuple[int, ...]]] = []
        self._cells: list[list[Any]] = []

    def add(self, position: Position) -> None:
        game, context = position.game, position.game._context
        if game.over and not context.outcome:
            raise BrokenRule("set `over`. Call self.end(...) to end the game.")
        turns = game.turn if game.over else min(game.turn, self._cap)
        self._ends.append((self._outcomes[context.outcome or "truncated"], turns, context.winners))
        if self._own:
            self._cells.append([_cell(spec, getattr(game, spec.field.removeprefix(DEALT))) for spec in self._own])

    def batch(self, first: int) -> Batch:
        outcomes, turns, winners = zip(*self._ends, strict=True)
        columns: dict[str, Any] = {"outcome": outcomes, "turns": turns}
        columns.update(zip((spec.name for spec in self._own), zip(*self._cells, strict=True), strict=True))
        for spec in self._specs:
            if spec.field == "won":
                columns[spec.name] = [(spec.seat or 0) in seats for seats in winners]
        batch = Batch({spec.name: np.array(columns[spec.name], TYPES[spec.kind]) for spec in self._specs})
        batch.first = first
        return batch


def _cell(spec: ColumnSpec, value: Any) -> Any:
    if spec.kind == "whole":  # the usual cell, which needs none of the checks below
        own = value[spec.seat] if type(value) is list and spec.seat is not None and spec.seat < len(value) else None
        if type(own := value if spec.seat is None else own) is int and 0 <= own <= LARGEST:
            return own
    if isinstance(value, Column):
        if not spec.optional:
            raise BrokenRule(f"never set self.{spec.field}, which is a column. Give it a value in setup.")
        value = None
    elif spec.seat is not None:
        try:
            value = value[spec.seat]
        except (TypeError, LookupError):
            raise BrokenRule(f"left {value!r} in the column `{spec.field}`, which needs one for each seat.") from None
    if value is None and spec.optional:
        return np.nan if spec.kind == "number" else -1
    if spec.kind == "category":
        if str(value) in spec.labels:
            return spec.labels.index(str(value))
        wanted = f"one of: {', '.join(spec.labels)}"
    elif isinstance(value, str):
        names = f'Literal["{value}", ...]'
        wanted = f"a number. For names, annotate it as {names if spec.seat is None else f'list[{names}]'}"
    elif type(value) not in (int, float, bool) and not isinstance(value, numbers.Real | np.bool_):
        wanted = "a number. For one for each seat, annotate it as list[int]; if there may be none, as int | None"
    elif spec.optional and value < 0:
        wanted = "0 or more, or None, since it is optional"
    elif spec.kind == "whole" and not (value % 1 == 0 and int(value) in WHOLES):
        wanted = "a whole number below two billion. Annotate it as float"
    elif spec.kind == "rate" and value not in (True, False):
        wanted = "True or False"
    elif value - value != 0:
        wanted = "a finite number. If there may be none, annotate it as float | None"
    else:
        return value
    raise BrokenRule(f"left {value!r} in the column `{spec.field}`, which takes {wanted}.")


class Logs:
    """The events of some games, as `columns.Events`."""

    def __init__(self, plan: Plan, first: int, logs: Sequence[Sequence[Entry]]) -> None:
        self._tables, self._first, self._logs = list(plan.game.in_play), first, logs

    def frame(self, *, text: bool = False, only: Collection[str] = ()) -> pd.DataFrame:
        import pandas as pd

        entries = [entry for log in self._logs for entry in log]
        names = [entry[2] for entry in entries]
        columns: dict[str, Any] = {
            "game": np.repeat(self._first + np.arange(len(self._logs)), [len(log) for log in self._logs]),
            "turn": np.array([entry[0] for entry in entries], np.int32),
            "seat": pd.array([entry[1] for entry in entries], dtype="Int32"),
            "event": pd.Categorical(names, sorted({*names, *(SEEN + USED if self._tables else ())})),
        }
        if text:
            columns["text"] = [entry[3] for entry in entries]
        for name in dict.fromkeys([*(name for entry in entries for name in entry[4]), *self._tables]):
            values = [entry[4].get(name) for entry in entries]
            kinds = {type(value) for value in values if value is not None}
            if kinds and all(issubclass(kind, numbers.Real) for kind in kinds):
                whole = all(issubclass(kind, numbers.Integral) for kind in kinds)
                columns[name] = pd.array(values, dtype="Int64") if whole else np.array(values, float)
            else:
                columns[name] = np.array(values, object)
        return pd.DataFrame(columns)
