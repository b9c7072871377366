"""Spreads and verdicts over worlds, in words."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sim.analysis.core.bands import HIGH, HOLDS, LOW, OPEN
from sim.analysis.core.wording import NO_WORLDS, shares_in_words, small_print, take_care
from sim.analysis.worlds.doubt import FitDoubt
from sim.analysis.worlds.spread import Spread
from sim.analysis.worlds.verdicts import Flip, Verdict
from sim.execution.metrics import Metric
from sim.kit.phrases import capital, counted, listed, rounded

MOST_NAMED = 3
ALIKE = ", with no detectable difference between plausible worlds"


def fit_doubt_in_words(doubt: FitDoubt | None) -> str:
    if not doubt:
        return ""
    opening = f"Allowing for the doubt in a fit to {counted(doubt.plays, 'play')}"
    if doubt.is_change:
        return f"{opening}, the change could be {change_range_in_words(doubt.metric, doubt.spread)}."
    return f"{opening}, {doubt.metric.label} could be {range_in_words(doubt.metric, doubt.spread)}."


def range_in_words(metric: Metric, spread: Spread) -> str:
    low, high = (metric.in_words(spread.as_known(end)) for end in spread.ends)
    return f"about {low}" if low == high else f"anything from {low} to {high}"


def change_range_in_words(metric: Metric, spread: Spread) -> str:
    """As in "a rise of 5 to 14 points"."""
    low, high = spread.ends
    if low < 0 < high:
        fall, rise = (metric.change_in_words(spread.as_known(end)) for end in (low, high))
        return f"anything from a fall of {fall} to a rise of {rise}"
    return f"a {'rise' if high > 0 else 'fall'} of {sizes_in_words(metric, spread)}"


def sizes_in_words(metric: Metric, spread: Spread) -> str:
    """As in "5 to 14 points", for changes that all go one way."""
    small, large = (metric.change_in_words(spread.as_known(size)) for size in sorted(map(abs, spread.ends)))
    return f"about {large}" if small == large else f"{small.removesuffix(' points').removesuffix(' point')} to {large}"


def headline(verdict: Verdict) -> str:
    """In the aim's own terms, as in "Probably too hard"."""
    aim = verdict.band.aim
    if verdict.side == HOLDS:
        return "The aim holds" if verdict.sure else "The aim probably holds"
    said = {LOW: aim.below, HIGH: aim.above, OPEN: OPEN}[verdict.side]
    return capital(said if verdict.sure or verdict.side == OPEN else f"probably {said}")


def sides_in_words(verdict: Verdict, worlds: str, places: tuple[str, str, str], after_first: str = "") -> str:
    """As in "60% of them are within the aim and 40% below". `places` are the words for within, below and above."""
    names = dict(zip((HOLDS, LOW, HIGH), places, strict=True))
    sides = sorted(names, key=lambda side: -verdict.shares[side].estimate)
    first, *rest = shares_in_words([verdict.shares[side].estimate for side in sides])
    others = (f"{share} {names[side]}" for side, share in zip(sides[1:], rest, strict=True) if share not in NO_WORLDS)
    return listed([f"{first} of {worlds} are {names[sides[0]]}{after_first}", *others])


def standing(verdict: Verdict) -> str:
    """Where the worlds lie, against the band."""
    metric, spread, against = verdict.band.metric, verdict.spread, f"against an aim of {verdict.band.words}"
    if not len(spread.values):
        return f"Too few games give {metric.label} to set it {against}."
    subject, typical = capital(metric.label), verdict.band.figure_in_words(spread.as_known(spread.typical))
    if not spread.varies:
        alike = ALIKE if verdict.sure else ", and these games are too few to tell how much plausible worlds differ"
        return f"{subject} is about {typical}, {against}{alike if verdict.varied else ''}."
    worlds = sides_in_words(verdict, "the plausible worlds", ("within that", "below it", "above it"))
    return f"{subject} is {typical} in the middle world, {against}: {worlds}."


def advice(verdict: Verdict) -> str:
    """What could change the verdict."""
    labels = [one.label for one in verdict.leaders[:MOST_NAMED]]
    if verdict.side != OPEN:
        any_of = f"{', '.join(labels[:-1])} or {labels[-1]}" if labels[1:] else "".join(labels)
        return f"What could most change the verdict is {any_of}." if labels else ""
    if not labels:
        is_noise = len(verdict.spread.values) and (verdict.ranked or not verdict.spread.varies)
        return "Simulate more games to tell." if is_noise else ""
    first, flips, aim = verdict.leaders[0], verdict.flips, verdict.band.aim
    said = f"First {first.action}"
    if flips:
        names = {HOLDS: "on aim", LOW: aim.below, HIGH: aim.above}
        parts = [f"{names[flip.side]} {_stretch(flips, place)}" for place, flip in enumerate(flips)]
        subject = f", to pin down {first.dial.label}" if first.dial and first.key != first.name else ""
        said += f"{subject}: the middle world is {listed(parts)}"
    return f"{said}. {capital(listed(labels[1:]))} may count as much." if labels[1:] else f"{said}."


def reason(verdict: Verdict) -> str:
    """The standing, and what may make it wrong."""
    doubts = replace(verdict.doubts, unfinished=0) if verdict.band.metric.name == "truncated" else verdict.doubts
    return small_print(standing(verdict), take_care(doubts))


def record_of(verdict: Verdict) -> dict[str, Any]:
    """A verdict as data that JSON holds. An open end of the band, or a figure that no game gives, is None."""
    band, spread, within = verdict.band, verdict.spread, verdict.shares[HOLDS]
    figures = {"low": band.low, "high": band.high, "given": verdict.given.estimate, "typical": spread.typical}
    figures |= {"range_low": spread.ends[0], "range_high": spread.ends[1]}
    return {
        "metric": band.metric.name,
        "label": band.metric.label,
        "rate": band.metric.is_rate,
        "about": band.aim.about,
        "verdict": verdict.name,
        "side": verdict.side,
        "words": headline(verdict),
        "within": within.estimate,
        "within_low": within.interval[0],
        "within_high": within.interval[1],
        "below": verdict.shares[LOW].estimate,
        "above": verdict.shares[HIGH].estimate,
        **{key: float(value) if math.isfinite(value) else None for key, value in figures.items()},
        "measure": [one.name for one in verdict.leaders[:MOST_NAMED]],
        "flips": [{"from": flip.start, "to": flip.end, "verdict": flip.side} for flip in verdict.flips],
        "reason": reason(verdict),
        "advice": advice(verdict),
        "sentence": small_print(f"{headline(verdict)}.", reason(verdict), advice(verdict)),
    }


def _stretch(flips: Sequence[Flip], place: int) -> str:
    start, end = flips[place].start, flips[place].end
    if isinstance(start, str):
        return f'with "{start}"'
    if start == end or isinstance(start, int):
        return f"at {start:g}" if start == end else f"from {start:g} to {end:g}"
    # Each edge is said the same way from both sides.
    start, end = (rounded(edge, digits=2) for edge in (start, flips[min(place + 1, len(flips) - 1)].start))
    if place in (0, len(flips) - 1):
        return f"below about {end}" if place == 0 else f"above about {start}"
    return f"near {start}" if start == end else f"from {start} to {end}"
