"""Words that many findings need."""

from collections.abc import Iterable
from typing import Any


def listed(parts: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *first, last = list(parts) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def unfinished(runs: Iterable[Any], counted: str = "as games that nobody won") -> str:
    """A sentence of small print, after a space, if any game in these tables of games was truncated."""
    truncated = [games["outcome"] == "truncated" for games in runs]
    count, total = sum(int(each.sum()) for each in truncated), sum(map(len, truncated))
    return f" {count:,} of {total:,} games were stopped unfinished, and count {counted}." * bool(count)
