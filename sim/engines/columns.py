"""The columns of a result, the batches in which engines give them, and their DataFrame."""

from __future__ import annotations

import functools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Protocol

import numpy as np

from sim.inputs.dials import brief
from sim.kit.compiled.state import TRUNCATED
from sim.kit.declaring.columns import Column
from sim.kit.declaring.description import Description
from sim.kit.declaring.records import is_enum
from sim.kit.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

DEALT = "dealt "
"""Starts the `field` of a column that holds a seat's faction or character. Each of those has a win rate."""


class Events(Protocol):
    """What happened in a batch's games."""

    def frame(self, *, text: bool = False, only: Collection[str] = ()) -> pd.DataFrame:
        """A row for each event, in order: `game`, `turn`, `seat`, `event`, perhaps `text`, and the event's details.

        `only` names the events that are wanted. Others may be left out.
        """


class Batch(dict[str, Any]):
    """An array for each column. A category is its index, and a missing whole number is negative."""

    first = 0  # the number of its first game
    events: Events | None = None
    journals: Sequence[Any] = ()  # of the learned seats that record their decisions
    holdings: Any = None  # `holdings.Holdings`, if the engine followed a table
    prospects: list[Any] | None = None  # from `Engine.play_on`
    sources: tuple[str, ...] = ()  # of the rules' chance, where some was drawn anew

    @property
    def size(self) -> int:
        return len(self["turns"])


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
    label: str = ""

    def __hash__(self) -> int:
        return hash(self.name)  # whole tuples of specs key the caches of metrics, once for each variant

    @property
    def stem(self) -> str:
        """The name without the number of its seat."""
        return self.name if self.seat is None else self.name.rpartition("_")[0]


def columns_of(
    game: Description, values: Mapping[str, Any], labels: Mapping[str, Sequence[str]], seats: int
) -> tuple[ColumnSpec, ...]:
    abouts = tuple(
        (field, about.format_map({name: brief(values[name]) for name in blanks}))
        for field, about, blanks in _worded(game)
    )
    names = tuple((each.labels, tuple(labels[each.labels])) for each in _declared(game).values() if each.labels)
    return _columns(game, abouts, names, seats)


@functools.lru_cache(maxsize=64)
def _worded(game: Description) -> list[tuple[str, str, list[str]]]:
    """The fields whose descriptions have blanks, with those descriptions and the dials that they may name."""
    abouts = {field: column.about for field, column in _declared(game).items() if "{" in column.about}
    return [(field, about, [name for name in game.all_dials if name in about]) for field, about in abouts.items()]


@functools.lru_cache(maxsize=64)
def _declared(game: Description) -> dict[str, Column]:
    return {
        field: spec.declared if isinstance(spec.declared, Column) else Column(getattr(spec.declared, "shape", ()))
        for field, spec in game.row_fields.items()
    }


@functools.lru_cache(maxsize=256)
def _columns(
    game: Description, abouts: tuple[tuple[str, str], ...], labels: tuple[tuple[str, tuple[str, ...]], ...], seats: int
) -> tuple[ColumnSpec, ...]:
    """Remembered, since most variants of a scenario have the same columns."""
    endings = (*game.endings.values(), "truncated")
    specs = [
        ColumnSpec(
            "outcome",
            "How the game ended.",
            "category",
            labels=endings,
            codes=(*game.endings, TRUNCATED),
        ),
        ColumnSpec("turns", "Turns that the game lasted.", "whole", label="the number of turns"),
    ]
    for field, declared in _declared(game).items():
        kind, names, codes = _kind(game, field, game.row_fields[field].element, declared, dict(labels), seats)
        name, about = declared.name or field, dict(abouts).get(field, declared.about)
        optional = declared.optional or kind == "winner"
        whole = ColumnSpec(
            name, about, kind, optional, names, field, None, codes, declared.less_is_better, declared.label
        )
        if not declared.shape:
            specs.append(whole)
        elif name in ("won", "payoff", "team") and declared.shape[0] < seats:
            raise InputError(f'{game.name}: the column "{name}" has room for {declared.shape[0]} seats, not {seats}.')
        for seat in range(min(seats, *declared.shape)) if declared.shape else ():
            specs.append(replace(whole, name=f"{name}_{seat}", about=f"Seat {seat}: {about}", seat=seat))
    return tuple(specs)


def _kind(
    game: Description, field: str, element: Any, declared: Column, labels: Mapping[str, Sequence[str]], seats: int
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


def frame_of(specs: Sequence[ColumnSpec], batch: Batch) -> pd.DataFrame:
    import pandas as pd

    columns: dict[str, Any] = {"game": np.arange(batch.first, batch.first + batch.size)}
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

    return Batch({spec.name: raw(spec) for spec in specs})
