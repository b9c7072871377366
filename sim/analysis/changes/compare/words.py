"""A comparison in words."""

import math

from sim.analysis.changes.compare.measure import Comparison
from sim.analysis.core.differences import POWER, largest, sign, standard_error
from sim.analysis.core.settings import what_changed
from sim.analysis.core.wording import at_most, cautions, meaning, method, small_print, subject, take_care, unfinished
from sim.analysis.worlds.words import fit_doubt_in_words
from sim.execution.metrics import Metric
from sim.kit.intervals import Estimate, Z
from sim.kit.phrases import capital


def sentence(found: Comparison) -> str:
    metric = found.metric
    if found.identical:
        return f"There is no detectable difference in {subject(metric)}: the two scenarios are the same."
    answer = _answer(
        what_changed(*found.plans), metric, found.before[metric.name], found.after[metric.name], found.change
    )
    return small_print(answer, take_care(found.doubts), fit_doubt_in_words(found.fit))


def detail(found: Comparison) -> str:
    metric = found.metric
    return small_print(
        f"The change is {metric.say_change(found.change)}." if math.isfinite(largest(found.change)) else "",
        meaning(metric),
        method(found.executor, "on the same deals"),
        found.after.measures[metric.name].caution() or found.before.measures[metric.name].caution(),
        unfinished([found.before, found.after]),
        cautions(found.plans),
    )


def _answer(cause: str, metric: Metric, before: Estimate, after: Estimate, change: Estimate) -> str:
    if direction := sign(change):
        old, new = metric.both_in_words(before, after)
        return f"{capital(cause)} {'raises' if direction > 0 else 'lowers'} {subject(metric)} from {old} to {new}."
    if not math.isfinite(largest(change)):
        return f"Cannot tell yet what {cause} does to {subject(metric)}: too few games have a value. Play more."
    opening = f"{capital(cause)} makes no detectable difference to {subject(metric)} ({metric.in_words(before)})."
    if not largest(change):
        return opening
    opening += f" A change of up to {at_most(metric, largest(change))} could be hiding"
    if not change.estimate:
        return f"{opening}; {4 * change.n:,} games would about halve that."
    needed = change.n * ((Z + POWER) * standard_error(change) / change.estimate) ** 2
    return f"{opening}; about {float(f'{needed:.2g}'):,.0f} games would settle one of the size seen here."
