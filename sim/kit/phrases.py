"""Words that many findings need."""

import math
from collections.abc import Iterable
from typing import Any

from sim.kit.intervals import Estimate

__all__ = ["IN_EVERY_FIGURE", "capital", "counted", "listed", "player", "rounded", "stopped", "unfinished"]


def listed(parts: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *first, last = list(parts) or [""]
    return f"{', '.join(first)} and {last}" if first else last


def player(seat: int) -> str:
    """A seat as people count it: seat 0 is "the first player"."""
    places = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
    return f"the {places[seat]} player" if seat < len(places) else f"player {seat + 1}"


def capital(sentence: str) -> str:
    """With its first letter in upper case, and the rest as it was."""
    return sentence[:1].upper() + sentence[1:]


def counted(count: int, noun: str, plural: str = "") -> str:
    """As in "1 setting" or "1,200 settings". Give the `plural` if it is not the noun with an s."""
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def rounded(value: float, doubt: float = 0.0, digits: int = 3) -> str:
    """A number to at most so many significant digits, and to none that an interval `doubt` wide leaves unknown.

    Whole digits, and the first significant one, are always kept.

    >>> rounded(19.4821, 0.3), rounded(19.4821, 4), rounded(0.001234, 0.004), rounded(20.0)
    ('19.5', '19', '0.001', '20')
    """
    if not math.isfinite(value):
        return "unknown"
    if abs(value) < 1e-12:
        return "0"
    first = -math.floor(math.log10(abs(value)))
    known = -math.floor(math.log10(min(doubt, 1e300))) if doubt > 0 else math.inf
    places = int(max(0, first, min(first + digits - 1, known)))
    text = f"{value:,.{places}f}"
    return text.rstrip("0").rstrip(".") if places else text


def with_doubt(value: Estimate | float) -> tuple[float, float]:
    """A figure, and the width of its interval if it has one."""
    return (value.estimate, value.high - value.low) if isinstance(value, Estimate) else (value, 0.0)


def percent(rate: Estimate | float) -> str:
    """A rate, which reads as 0% or 100% only if it is.

    >>> percent(0.6163), percent(0.003), percent(0.9991)
    ('62%', '0.3%', '99.91%')
    """
    number, doubt = with_doubt(rate)
    if math.isnan(number):
        return rounded(number)
    if 0.99 < number < 1:
        return f"{100 - float(rounded(100 * (1 - number), 100 * doubt, 1)):.10g}%"
    return f"{rounded(100 * number, 100 * doubt, 1)}%"


def points(change: Estimate | float) -> str:
    """The size of a change in a rate, without its sign.

    >>> points(-0.071), points(0.004)
    ('7 points', '0.4 points')
    """
    number, doubt = with_doubt(change)
    size = rounded(100 * abs(number), 100 * doubt, 1)
    return "1 point" if size == "1" else f"{size} points"


def amount(value: Estimate | float, noun: str, plural: str = "") -> str:
    """A mean with its unit, to two digits or as many as are known.

    >>> amount(14.75, "minute"), amount(1.02, "crash", "crashes")
    ('15 minutes', '1 crash')
    """
    size = rounded(*with_doubt(value), 2)
    return f"1 {noun}" if size == "1" else f"{size} {plural or noun + 's'}"


def tenths(value: Estimate | float, noun: str = "") -> str:
    """A figure that is set against an aim, to one decimal, so that it reads the same in a sentence and on a chart.

    >>> tenths(24.5, "minute"), tenths(7.04), tenths(481.26, "second")
    ('24.5 minutes', '7', '481 seconds')
    """
    size = rounded(with_doubt(value)[0], 0.1)
    return f"{size} {noun}{'' if size == '1' else 's'}" if noun else size


IN_EVERY_FIGURE = (
    "as games that nobody won, and in averages as they stood when stopped, so true lengths and changes in them "
    "may be much larger"
)


def stopped(count: int, total: int, counted: str = IN_EVERY_FIGURE) -> str:
    """The caution about truncated games, if there were any."""
    return f"{count:,} of {total:,} games were stopped unfinished (truncated), and count {counted}." if count else ""


def unfinished(runs: Iterable[Any], counted: str = IN_EVERY_FIGURE) -> str:
    """That caution after a space, for these tables of games."""
    truncated = [games["outcome"] == "truncated" for games in runs]
    caution = stopped(sum(int(each.sum()) for each in truncated), sum(map(len, truncated)), counted)
    return f" {caution}" if caution else ""
