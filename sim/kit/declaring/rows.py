"""The value of a table dial: rows that remember where they were read from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self, TypeVar

from sim.kit.errors import did_you_mean

R = TypeVar("R")


@dataclass(frozen=True)
class Between:
    """The limits of a number in a table: `stars: Annotated[int, Between(0, 9)]`."""

    low: float
    high: float


Key = Annotated[str, "key"]
"""Text that rows are matched by. It is read in lower case, so that "Map " and "map" are the same."""


def name_key(text: object) -> str:
    """A name without regard to case, spaces, hyphens or underscores."""
    return " ".join(str(text).replace("_", " ").replace("-", " ").casefold().split())


class Rows(tuple[R, ...]):
    """A tuple of named tuples. Two tables are equal if their rows are, wherever they came from."""

    origin: str
    numbers: tuple[int, ...]
    file = ""  # the full path, if the rows came from a file
    source: Any = None  # a value of the dial that reads that file again, from any folder
    reading = ""  # a line on what was read from it, and what was not
    _headings: Mapping[str, tuple[int, str]] = {}  # by column, its place in that file, from 0, and its heading there
    _types: Mapping[str, str] = {}  # by column, a type that a scenario stated in place of the game's own

    def __new__(cls, rows: Iterable[R] = (), origin: str = "table", numbers: Sequence[int] = ()) -> Self:
        table = super().__new__(cls, rows)
        table.origin = origin
        table.numbers = tuple(numbers) or tuple(range(1, len(table) + 1))
        return table

    def where(self, index: int, column: str = "") -> str:
        """The start of a message about a row: `tiles.csv, row 6, column "stars"`."""
        return f"{self.origin}, row {self.numbers[index]}" + (f', column "{column}"' if column else "")

    def find(self, name: str, column: str = "name") -> int | None:
        """The index of the first row with this name, in any case."""
        wanted = name_key(name)
        return next((i for i, row in enumerate(self) if name_key(getattr(row, column)) == wanted), None)

    def lacks(self, name: str, column: str = "name") -> str:
        """The end of a message about a name that `find` did not find."""
        names = [str(getattr(row, column)) for row in self]
        return f'"{name}" is not in {self.origin}.{did_you_mean(name, names)}'

    def only(self, keep: Iterable[bool]) -> "Rows[R]":
        """Some of the rows, which keep their row numbers."""
        kept = [index for index, wanted in enumerate(keep) if wanted]
        return self.with_rows((self[i] for i in kept), [self.numbers[i] for i in kept])

    def with_rows(self, rows: Iterable[R], numbers: Sequence[int] = ()) -> "Rows[R]":
        """Edited rows that come from where these did. Without `numbers`, there is one for each of these."""
        edited = tuple(rows)
        table = Rows(edited, self.origin, numbers or self.numbers[: len(edited)])
        table.file, table.source, table.reading = self.file, self.source, self.reading
        table._headings, table._types = self._headings, self._types
        return table

    def to_frame(self) -> Any:
        """The rows as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(list(self))
