"""A sweep in words."""

import math

from sim.analysis.changes.sweep.measure import SweptGrid
from sim.analysis.core.differences import largest, sign
from sim.analysis.core.settings import setting_in_words
from sim.analysis.core.wording import at_most, cautions, meaning, method, small_print, subject, take_care, unfinished
from sim.kit.phrases import capital, counted


def sentence(grid: SweptGrid) -> str:
    return small_print(_answer(grid), take_care(grid.doubts))


def detail(grid: SweptGrid) -> str:
    return small_print(
        meaning(grid.metric),
        method(grid.executor, "a setting"),
        next(filter(None, (measure.caution() for _, measure in grid.ranked)), ""),
        unfinished(grid.tallies),
        _cautions(grid),
    )


def _answer(grid: SweptGrid) -> str:
    base, metric, found, leads = grid.base, grid.metric, grid.ranked, grid.leads
    if not found:
        return f"No game in any setting has a value for {metric.label}."
    figures, what = [measure.estimate() for _, measure in found], subject(metric)
    if len(found) == 1:
        return f"With {setting_in_words(base, found[0][0])}, {what} is {metric.in_words(figures[0])}."

    def at(place: int) -> str:
        return setting_in_words(base, found[place][0])

    bottom, top = 0, len(found) - 1
    if sign(leads[top, bottom]) > 0:
        low, high = metric.both_in_words(figures[bottom], figures[top])
        ties = sum(sign(each) <= 0 for each in leads.values())
        tied = f" The highest ties with {counted(ties, 'other setting')}." if ties else ""
        return f"{capital(what)} runs from {low} with {at(bottom)} to {high} with {at(top)}.{tied}"
    for (higher, lower), each in leads.items():
        if sign(each) > 0:
            return (
                f"Cannot tell yet where {what} is highest. It is higher with {at(higher)} than with {at(lower)}, "
                f"by {metric.change_in_words(each)}."
            )
    hiding = max(map(largest, leads.values()))
    if not math.isfinite(hiding):
        return f"Cannot tell yet whether {what} differs among these settings: too few games have a value. Play more."
    gap = f", and a gap of up to {at_most(metric, hiding)} could be hiding" if hiding else ""
    return (
        f"There is no detectable difference in {what} among the {len(found)} settings. It is about "
        f"{metric.in_words(figures[len(found) // 2])}{gap}."
    )


def _cautions(grid: SweptGrid) -> str:
    """The game's cautions, and where they arise if not everywhere."""
    said, warned = cautions(plan for _, plan in grid.cells), [cell for cell, plan in grid.cells if plan.cautions]
    if len(warned) in (0, len(grid.cells)):
        return said
    others = f" and in {counted(len(warned) - 1, 'other setting')}" if warned[1:] else ""
    return f"{said} That applies with {setting_in_words(grid.base, warned[0])}{others}."
