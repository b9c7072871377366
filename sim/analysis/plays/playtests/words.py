"""Two versions in words."""

import math
from collections.abc import Sequence

from sim.analysis.core.differences import sign
from sim.analysis.core.wording import cautions, small_print, take_care, unfinished
from sim.analysis.plays.observations import log_notes
from sim.analysis.plays.playtests.measure import Row, Versions
from sim.execution.metrics import Metric
from sim.inputs.logs import Plays
from sim.kit.intervals import Estimate
from sim.kit.phrases import capital, counted, listed

MOST_SAID = 3
TOO_MANY = 1000  # plays of each version


def version_names(found: Versions) -> list[str]:
    return [name if any(map(str.isalpha, name)) else f"version {name}" for name in found.names]


def sentence(found: Versions) -> str:
    names, dials = version_names(found), found.plans[0].game.all_dials
    if found.log is None:
        return small_print(_plan_in_words(found.ordered, names), take_care(found.doubts))
    mix = f", on the same mix of {listed(dials[name].label for name in found.matched)}" if found.matched else ""
    uneven = (
        f"Caution: the plays also differ in {dials[name].label}, which may be the cause of any difference."
        for name in found.unmatched
    )
    doubts = take_care(found.doubts, "in the model") if found.ordered[0].expected else ""
    return small_print(_in_words(found.ordered, names, mix), *uneven, doubts)


def detail(found: Versions) -> str:
    return small_print(
        *log_notes(found.log or Plays()),
        cautions(found.plans),
        unfinished(found.endings),
        "Intervals are 95%. The plays needed give four chances in five of showing a change, if each is by new players.",
        f"The model played {found.executor.games:,} games of each version, seed {found.executor.seed}.",
    )


def _about(plays: float) -> str:
    return counted(int(float(f"{plays:.2g}")), "play")


def _moved(metric: Metric, change: Estimate) -> str:
    return f"a {'rise' if change.estimate > 0 else 'fall'} of {metric.change_in_words(change.estimate)}"


def _in_words(rows: Sequence[Row], names: Sequence[str], mix: str) -> str:
    row, metric, change = rows[0], rows[0].metric, rows[0].change
    before, after = map(metric.in_words, row.means)
    seen = f"{after} in {counted(row.counts[1], 'play')}, against {before} in {row.counts[0]:,}{mix}"
    if direction := sign(change):
        way = "higher" if direction > 0 else "lower"
        sentences = [f"{capital(metric.label)} is {way} in {names[1]} than in {names[0]}: {seen}."]
    else:
        sentences = [f"Cannot tell yet whether {metric.label} differs between {names[1]} and {names[0]}: {seen}."]
        if math.isfinite(change.high - change.low) and change.low * change.high:
            down, up = (metric.change_in_words(end) for end in (change.low, change.high))
            sentences.append(f"That allows anything from a fall of {down} to a rise of {up}.")
        elif math.isfinite(change.high - change.low):
            sentences.append("So few plays could fall this way by chance.")
        else:
            sentences.append("These plays are too few or too alike to show how much it varies.")
    if row.expected:
        model = row.expected.change
        agrees = model.low <= change.high and change.low <= model.high
        moved = _moved(metric, model) if sign(model) else "no clear change"
        sentences.append(f"The model expected {moved}{'' if agrees else ', which the plays do not bear out'}.")
    if not direction and row.needed <= TOO_MANY:
        size = "a change of that size" if row.sized_by_model else "a change as large as the one seen"
        sentences.append(f"About {_about(row.more).replace(' ', ' more ')} in all would settle {size}.")
    elif not direction and row.sized_by_model:
        sentences.append("A change of that size would take more plays than anyone makes.")
    elif not direction:
        sentences.append("More plays would narrow it down.")
    # Among many numbers one would differ by chance, so each must clear a higher bar to be named.
    clear = [(other.metric, side) for other in rows[1:] if (side := sign(other.change, len(rows) - 1))]
    if clear:
        said = [f"{each.label} is {'higher' if side > 0 else 'lower'}" for each, side in clear[:MOST_SAID]]
        sentences.append(f"In {names[1]}, {listed(said)}.")
    return small_print(*sentences)


def _plan_in_words(rows: Sequence[Row], names: Sequence[str]) -> str:
    row, quickest = rows[0], min(rows, key=lambda row: row.needed)
    if math.isfinite(row.needed):
        sentence = (
            f"Plan about {_about(row.needed)} of each version to show the change in {row.metric.label}: "
            f"the model expects {_moved(row.metric, row.change)} from {names[0]} to {names[1]}."
        )
    else:
        sentence = f"The model expects no clear change in {row.metric.label}, so no playtest is likely to show one."
    if quickest.needed < 0.7 * row.needed:
        sentence += (
            f" Record {quickest.metric.label}, whose change would show in about {_about(quickest.needed)} of each."
        )
    return sentence
