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


def chosen_sheet(wanted: str, names: Sequence[str], widths: Iterable[tuple[str, int]], path: Path) -> str:
    """The sheet of that name or, with no name, the first with cells, if later ones hold no table but only notes.

    `widths` has, for each visible sheet, the most cells that a row fills.
    """
    if wanted:
        found = [name for name in names if name == wanted] or [n for n in names if name_key(n) == name_key(wanted)]
        if not found:
            raise InputError(f'{path} has no sheet "{wanted}".{did_you_mean(wanted, names)}')
        return found[0]
    filled = {name: width for name, width in widths if width} or {names[0]: 2}
    first, tables = next(iter(filled)), [name for name, width in filled.items() if width > 1] or list(filled)
    if tables != [first]:
        raise InputError(f'{path} has several sheets ({", ".join(filled)}). Name one, as in "{path.name}#{tables[0]}".')
    return first
