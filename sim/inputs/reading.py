"""The line that says what was read from a file, and what was not."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sim.kit.phrases import listed

LOG = logging.getLogger("boardsim.reading")  # commands print every line, and Python only its warnings
MOST_LISTED = 12


@dataclass
class Reading:
    """`facts` are clauses of the line, or empty. `doubts` are sentences after it, on what may not be as the user meant.

    `ignored` has what to call each unused column, by its heading.
    """

    name: str
    facts: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    ignored: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        facts = [*self.facts, f"ignored: {some(self.ignored.values())}" if self.ignored else ""]
        return " ".join([f"{self.name}: {'; '.join(filter(None, facts))}.", *dict.fromkeys(self.doubts)])


def tidy(text: object, most: int = 40) -> str:
    """Users' text, short and on one line."""
    line = " ".join("".join(sign if sign.isprintable() else " " for sign in str(text)[: 4 * most]).split())
    return line if len(line) <= most else line[: most - 3] + "..."


def some(names: Iterable[str]) -> str:
    every = list(dict.fromkeys(names))
    more = f" and {len(every) - MOST_LISTED:,} more" if len(every) > MOST_LISTED else ""
    return ", ".join(every[:MOST_LISTED]) + more


def rows_named(numbers: Sequence[int]) -> str:
    """As in "rows 3, 4 and 9"."""
    if len(numbers) > MOST_LISTED:
        return f"{len(numbers):,} rows from row {numbers[0]} to row {numbers[-1]}"
    return f"{'row' if len(numbers) == 1 else 'rows'} {listed(map(str, numbers))}"
