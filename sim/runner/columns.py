"""The columns of a result, and the DataFrame made from what the engine wrote."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from sim.inputs.dials import brief
from sim.kit.columns import Column
from sim.kit.errors import GameError, InputError
from sim.kit.game import Game
from sim.kit.records import fields_of, is_enum
from sim.kit.state import TRUNCATED

if TYPE_CHECKING:
    import pandas as pd

Batch = dict[str, Any]
"""An array for each column. A category is its index, and a missing whole number is negative."""


@dataclass(frozen=True)
class ColumnSpec:
    """Plain data, so that a saved result can carry it."""

    name: str
    about: str
    kind: Literal["rate", "whole", "number", "category", "winner"]
    optional: bool = False
    labels: tuple[str, ...] = ()
    field: str = ""
    seat: int | None = None
    codes: tuple[int, ...] = ()  # the engine's value for each label, where it is not the label's index
    less_is_better: bool = False


def columns_of(
    game: Game, values: Mapping[str, Any], labels: Mapping[str, Sequence[str]], seats: int
) -> tuple[ColumnSpec, ...]:
    endings = (*(outcome.name.lower() for outcome in game.outcomes), "truncated")
    specs = [
        ColumnSpec(
            "outcome",
            "How the game ended.",
            "category",
            labels=endings,
            codes=(*map(int, game.outcomes), TRUNCATED),
        ),
        ColumnSpec("turns", "Turns that the game lasted.", "whole"),
    ]
    words = {name: brief(value) for name, value in values.items()}
    for field, spec in fields_of(game.row).items():
        declared = spec.declared if isinstance(spec.declared, Column) else Column(getattr(spec.declared, "shape", ()))
        kind, names, codes = _kind(game, field, spec.element, declared, labels, seats)
        name, about = declared.name or field, declared.about.format_map(words)
        optional = declared.optional or kind == "winner"
        if not declared.shape:
            specs.append(ColumnSpec(name, about, kind, optional, names, field, None, codes, declared.less_is_better))
        for seat in range(min(seats, *declared.shape)) if declared.shape else ():
            specs.append(
                ColumnSpec(
                    f"{name}_{seat}",
                    f"Seat {seat}: {about}",
                    kind,
                    optional,
                    names,
                    field,
                    seat,
                    codes,
                    declared.less_is_better,
                )
            )
    return tuple(specs)


def _kind(
    game: Game, field: str, element: Any, declared: Column, labels: Mapping[str, Sequence[str]], seats: int
) -> tuple[Any, tuple[str, ...], tuple[int, ...]]:
    if field == "winner":
        return "winner", tuple(map(str, range(seats))), ()
    if declared.labels:
        names = tuple(labels[declared.labels])
        if len(set(names)) < len(names):
            raise InputError(f"Two of the {declared.labels} of {game.name} have the same name. Rename one.")
        return "category", names, ()
    if is_enum(element):
        return "category", tuple(member.name.lower() for member in element), tuple(map(int, element))
    return {bool: "rate", float: "number"}.get(element, "whole"), (), ()


def batch_of(specs: Sequence[ColumnSpec], ends: Any, rows: Any) -> Batch:
    """Columns from the engine's records: `ends` holds outcome and turns, `rows` the game's own."""
    batch = {}
    for spec in specs:
        column = rows[spec.field] if spec.field else ends[spec.name]
        column = np.ascontiguousarray(column if spec.seat is None else column[:, spec.seat])
        if spec.kind in ("category", "winner"):
            column = _indices(spec, column)
        elif spec.kind == "rate":
            column = column.astype(bool, copy=False)
        elif spec.optional and spec.kind == "number":
            column = np.where(column < 0, np.nan, column)
        batch[spec.name] = column
    return batch


def _indices(spec: ColumnSpec, column: Any) -> Any:
    codes = np.array(spec.codes or range(len(spec.labels)), int)
    below = codes.min(initial=0) - 1
    lookup = np.full(codes.max(initial=0) - below + 2, -1, np.int16)  # whatever is out of range lands on an end
    lookup[codes - below] = np.arange(len(codes))
    indices = lookup.take(column - below, mode="clip")
    strays = column[indices < 0]
    if len(strays := strays[strays >= 0] if spec.optional else strays):
        raise GameError(f'The game wrote {strays[0]} in the column "{spec.name}", which has no such value.')
    return indices


def frame_of(specs: Sequence[ColumnSpec], batch: Batch, first: int = 0) -> pd.DataFrame:
    import pandas as pd

    columns: dict[str, Any] = {"game": np.arange(first, first + len(batch["turns"]))}
    for spec in specs:
        column = batch[spec.name]
        if spec.kind == "category":
            column = pd.Categorical.from_codes(column, spec.labels, ordered=spec.name != "outcome", validate=False)
        elif spec.optional and spec.kind in ("whole", "winner"):
            column = pd.arrays.IntegerArray(column.astype(np.int32, copy=False), column < 0)
        columns[spec.name] = column
    return pd.DataFrame(columns, copy=False)


def batch_from_frame(specs: Sequence[ColumnSpec], frame: pd.DataFrame) -> Batch:
    """The reverse of `frame_of`."""

    def raw(spec: ColumnSpec) -> Any:
        if spec.kind == "category":
            return frame[spec.name].cat.codes.to_numpy()
        if spec.optional and spec.kind in ("whole", "winner"):
            return frame[spec.name].to_numpy(np.int32, na_value=-1)
        return frame[spec.name].to_numpy()

    return {spec.name: raw(spec) for spec in specs}
