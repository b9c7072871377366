"""What a workbook holds beyond the values of its cells, whichever format it has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from sim.kit.declaring.rows import name_key
from sim.kit.errors import InputError, did_you_mean

UNCALCULATED = "#UNSAVED!"  # a formula with no saved value, in the form of the errors that a cell may hold


class Block(NamedTuple):
    """Some cells. Rows count from 1 and columns from 0. Both ends are inside."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Grid:
    rows: Iterable[Sequence[Any]] = ()
    merges: list[Block] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)


def column_letters(place: int) -> str:
    before, last = divmod(place, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def chosen_sheet(wanted: str, names: Sequence[str], filled: Iterable[str], path: Path) -> str:
    """The sheet of that name or, with no name, the only one that is visible and `filled`."""
    if wanted:
        found = [name for name in names if name == wanted] or [n for n in names if name_key(n) == name_key(wanted)]
        if not found:
            raise InputError(f'{path} has no sheet "{wanted}".{did_you_mean(wanted, names)}')
    elif len(found := list(filled) or [names[0]]) > 1:
        raise InputError(f'{path} has several sheets ({", ".join(found)}). Name one, as in "{path.name}#{found[0]}".')
    return found[0]
