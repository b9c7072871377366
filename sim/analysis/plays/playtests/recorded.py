"""The numbers that a log records beside a game's own results, such as a rating for fun."""

import collections
import math
import re
from collections.abc import Collection
from typing import Any

import numpy as np

from sim.analysis.plays.observations import LIKE_A_GROUP, LIKE_A_VERSION
from sim.inputs import values
from sim.inputs.logs import Plays
from sim.inputs.words import heading_key

MOSTLY = 0.8  # of a column's filled cells must be numbers
LIKE_A_COUNTER = re.compile(
    r"^(#|n|no|nr|num|number|play|game|test|row)( ?(#|no|nr|number))?\.?$|\b(id|date|day|year|seed)\b"
)
LIKE_A_MEASURE = re.compile(
    r"fun|rat(ing|ed)|enjoy|again|difficult|tension|clarity|confus|bor(ed|ing)|frustr|engag|interest|excit|fair|balanc"
    r"|score|point|total|time|length|duration|minute|second|round|turn|question|error|mistake|laugh|pace|stars|\bages?\b"
)


def other_numbers(plays: Plays, spared: Collection[str]) -> dict[str, tuple[Any, bool]]:
    """By heading, each kept play's value or NaN, and whether the column is a yes or a no. `spared` are left alone."""
    found, keys = {}, set(map(heading_key, spared))
    for heading in list(plays.ignored):
        words = heading.casefold().replace("_", " ")
        divides = (LIKE_A_GROUP.search(words) or LIKE_A_VERSION.search(words)) and not LIKE_A_MEASURE.search(words)
        if heading_key(heading) in keys or divides or LIKE_A_COUNTER.search(words):
            continue
        cells = plays.column(heading, used=False) or []
        filled = sum(not values.is_blank(cell) for cell in cells)
        for read in (_number, _yes_or_no):
            numbers = np.array([read(cell) for cell in cells], float)
            if (known := int((~np.isnan(numbers)).sum())) and known >= MOSTLY * filled:
                plays.column(heading)  # it is no longer ignored
                keys.add(heading_key(heading))
                found[heading] = numbers, read is _yes_or_no
                if known < filled:
                    plays.remarks["have a number that cannot be read, which counts as blank"] += filled - known
                break
    hidden = _like_names(plays, list(found))
    return {f"unnamed {hidden.index(key) + 1}" if key in hidden else key: each for key, each in found.items()}


def _like_names(plays: Plays, headings: list[str]) -> list[str]:
    """Score sheets head columns with people's names: words that stand in cells too, or several unknown proper nouns."""
    unusual = [heading for heading in headings if not LIKE_A_MEASURE.search(heading.casefold())]
    proper = [heading for heading in unusual if heading.istitle()]
    texts = (cell for others in plays.others for cell in others.values() if isinstance(cell, str))
    words = collections.Counter(word for text in texts for word in re.findall(r"\w+", text.casefold()))
    return [each for each in unusual if words[each.casefold().split()[0]] or (each in proper and len(proper) > 1)]


def _number(cell: Any) -> float:
    """A rating may be written as "4/5"."""
    if isinstance(cell, bool | np.bool_) or values.is_blank(cell):
        return math.nan
    if isinstance(cell, str) and (rated := re.fullmatch(r"\s*([\d.,]+)\s*/\s*(?:5|10)\s*", cell)):
        cell = rated[1]
    try:
        return float(values.number(cell, -1e12, 1e12))
    except values.Unreadable:
        return math.nan


def _yes_or_no(cell: Any) -> float:
    try:
        return math.nan if values.is_blank(cell) else float(values.switch(cell))
    except values.Unreadable:
        return math.nan
