"""What a workbook holds beyond the values of its cells, whichever format it has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from sim.kit.declaring.rows import name_key
from sim.kit.errors import InputError, did_you_mean


class Merge(NamedTuple):
    """Rows count from 1 and columns from 0. Both ends are inside."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Grid:
    rows: Iterable[Sequence[Any]] = ()
    merges: list[Merge] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class Faulty:
    """A cell with no usable value. It is neither text nor a number, so any column that needs it reports it."""

    fault: str

    def __str__(self) -> str:
        return self.fault


UNCALCULATED = Faulty("a formula with no saved value")


def column_letters(place: int) -> str:
    before, last = divmod(place, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def named_sheet(wanted: str, names: Sequence[str], path: Path) -> str:
    found = [name for name in names if name == wanted] or [n for n in names if name_key(n) == name_key(wanted)]
    if not found:
        raise InputError(f'{path} has no sheet "{wanted}".{did_you_mean(wanted, names)}')
    return found[0]


def only_sheet(filled: Sequence[str], path: Path) -> str | None:
    if len(filled) > 1:
        raise InputError(f'{path} has several sheets ({", ".join(filled)}). Name one, as in "{path.name}#{filled[0]}".')
    return filled[0] if filled else None
