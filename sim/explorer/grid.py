"""A sheet's lines, and what the analyses say of each, laid out for the page."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sim.analysis.cards.components import verdicts
from sim.explorer.drafts import Draft
from sim.explorer.studies import Mark, Ranking
from sim.inputs.values import is_number

NARROWEST, WIDEST = 3, 36  # characters in a column
NEW_LINE = "⏎"  # which a box of one line could not hold
STANDING_OUT = (verdicts.STRONG, verdicts.WEAK)
TONES = {
    verdicts.STRONG: "strong",
    verdicts.STRONG_GROUP: "strong",
    verdicts.WEAK: "weak",
    verdicts.UNTAKEN: "weak",
    verdicts.IN_LINE: "fair",
}


class Column(NamedTuple):
    heading: str
    width: int
    is_number: bool


class Cell(NamedTuple):
    text: str
    was: str | None  # if it has been edited


@dataclass(frozen=True)
class Gauge:
    """A row's figure and interval. Places are percentages of the width, and `mark` is that of zero or of even."""

    figure: str
    interval: str
    verdict: str
    tone: str
    places: tuple[float, float, float] | None
    mark: float
    was: tuple[str, float] | None  # an earlier verdict, and its place


def columns_of(draft: Draft) -> list[Column]:
    columns = []
    for place, heading in enumerate(draft.header):
        cells = [cells[place] for _, cells in draft.lines if cells[place].strip()]
        width = min(max([NARROWEST, *map(len, cells)]), WIDEST)
        columns.append(Column(heading, width, bool(cells) and all(map(is_number, cells))))
    return columns


def cells_of(cells: tuple[str, ...], was: tuple[str, ...] | None) -> list[Cell]:
    before = was or ("",) * len(cells)
    return [
        Cell(now.replace("\n", NEW_LINE), None if now == then else then)
        for now, then in zip(cells, before, strict=True)
    ]


def gauges_of(ranking: Ranking, earlier: Ranking | None) -> Mapping[str, Gauge]:
    """A row that stood out in the `earlier` ranking, and has another verdict now, also shows where it was."""
    mark, scale = ranking.even or 0.0, 100 if ranking.is_rate else 1
    known = {name: each for name, each in ranking.marks.items() if all(map(math.isfinite, each[:3]))}
    before = {
        name: each
        for name, each in (earlier.marks.items() if earlier else ())
        if name in ranking.marks and each.verdict in STANDING_OUT and each.verdict != ranking.marks[name].verdict
    }
    # A row that was hardly seen has an interval that would squeeze all the others into a dot.
    ends = [end for each in known.values() for end in (each[:1] if each.verdict == verdicts.TOO_FEW else each[:3])]
    ends += [mark, *(each.estimate for each in before.values())]
    low, span = min(ends), max(ends) - min(ends) or 1
    decimals = max(0, 1 - math.floor(math.log10(scale * span)))

    def place(value: float) -> float:
        return round(min(max(5 + 90 * (value - low) / span, 0), 100), 1)

    def say(value: float) -> str:
        if ranking.even is not None:
            return f"{value:.0%}" if ranking.is_rate else f"{value:,.{decimals}f}"
        return f"{scale * value:+,.{decimals}f}".replace("-", "−") if round(scale * value, decimals) else "0"

    def gauge(name: str, each: Mark) -> Gauge:
        tone = TONES.get(each.verdict, "unsure" if each.verdict else "fair")
        was = (before[name].verdict, place(before[name].estimate)) if name in before else None
        if name not in known:
            return Gauge("", "", each.verdict, tone, None, place(mark), was)
        places = place(each.estimate), place(each.low), place(each.high)
        interval = f"95% interval: {say(each.low)} to {say(each.high)}"
        return Gauge(say(each.estimate), interval, each.verdict, tone, places, place(mark), was)

    return {name: gauge(name, each) for name, each in ranking.marks.items()}
