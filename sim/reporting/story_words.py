"""A chapter's story in words. Each figure is worded by `figure`, and so reads the same wherever it stands."""

import math
from dataclasses import replace

from sim.analysis.core.bands import OPEN, Band
from sim.analysis.core.settings import spoken
from sim.analysis.core.wording import share_in_words, small_print, take_care
from sim.analysis.worlds import words as worlds_words
from sim.analysis.worlds.verdicts import Verdict
from sim.engines.plan import Plan
from sim.kit.best_player import BestPlayer
from sim.kit.declaring.dials import Table
from sim.kit.intervals import Estimate
from sim.kit.phrases import capital, listed, percent, player, rounded, tenths
from sim.reporting.advice import PLAYERS, Advice, Change
from sim.reporting.aims import audience_of


def who(plan: Plan) -> str:
    """The plan's audience in a sentence; empty if it has none."""
    audience = plan.game.audience_in(plan.values)
    name = audience_of(plan)
    return (audience and audience.label) or ("a family" if name == "family" else name)


def figure(band: Band, value: Estimate) -> str:
    """In the aim's unit, with more digits if it would read like an end of the aim that it is not on."""
    if not band.aim.unit:
        return band.figure_in_words(value)
    words = _in_unit(band, value.estimate)
    others = [end for end in band.ends if not math.isclose(end, value.estimate)]
    if any(_in_unit(band, end) == words for end in others):
        return _exactly(band, value.estimate, 3 if band.aim.unit[0] == "%" else 4)
    return words


def _in_unit(band: Band, value: float) -> str:
    assert band.aim.unit
    name, size = band.aim.unit
    return percent(value / size / 100) if name == "%" else f"{tenths(value / size)} {name}"


def _exactly(band: Band, value: float, digits: int) -> str:
    assert band.aim.unit
    name, size = band.aim.unit
    return f"{rounded(value / size, digits=digits)}{'' if name == '%' else ' '}{name}"


def _roughly(band: Band, value: Estimate) -> str:
    return _exactly(band, value.estimate, 2) if band.aim.unit else band.metric.in_words(value)


def _span(low: str, high: str) -> str:
    """As in "4 to 8 stars", with the unit once."""
    return f"{low.partition(' ')[0]} to {high}"


def aim(band: Band) -> str:
    if not band.aim.unit:
        return band.words
    low, high = (_exactly(band, end, 3) for end in (band.low, band.high))
    return (
        f"at most {high}" if math.isinf(band.low) else f"at least {low}" if math.isinf(band.high) else _span(low, high)
    )


def says(band: Band, value: Estimate, words: str = "") -> str:
    """As in "the mice win 54% of games". `words` are the figure's, if not the usual ones."""
    template = band.aim.says if "{}" in band.aim.says else f"{band.metric.label} is {{}}"
    return (words or figure(band, value)).join(template.rsplit("{}", 1))


def reason(verdict: Verdict) -> str:
    """The figure against the aim, how far the plausible worlds move it, and what may make it wrong."""
    band, spread = verdict.band, verdict.spread
    doubts = replace(verdict.doubts, unfinished=0) if band.metric.name == "truncated" else verdict.doubts
    if not verdict.given.n:
        return small_print(f"Too few games give {band.metric.label} to set it against the aim.", take_care(doubts))
    worlds = ""
    if spread.varies:
        sides = worlds_words.sides_in_words(verdict, "them", ("within", "below", "above"), " the aim")
        low, high = (_roughly(band, spread.as_known(end)) for end in spread.ends)
        worlds = f"Plausible worlds give {'about ' + low if low == high else _span(low, high)}, and {sides}."
    elif verdict.varied:
        alike = "No plausible world is detectably different."
        worlds = alike if verdict.sure else "These games are too few to tell how much plausible worlds differ."
    return small_print(
        f"{capital(says(band, verdict.given))}, against an aim of {aim(band)}.", worlds, take_care(doubts)
    )


def skill(verdict: Verdict, found: BestPlayer | None) -> str:
    """Whether the verdict turns on how well the game is played."""
    band = verdict.band
    if not found or found.metric != band.metric.name or found.best == found.own:
        return ""
    now, then = band.side(found.own.estimate), band.side(found.best.estimate)
    if band.judge(found.best) == OPEN:
        # Another digit would suggest that the side of the edge is known.
        edge = says(band, found.best, _roughly(band, found.best))
        return f"This may turn on how well it is played: with the best players found, {edge}, on the edge of the aim."
    best = f"with the best players found, {says(band, found.best)}"
    if then != now:
        where = {0: "within the aim", -1: band.aim.below, 1: band.aim.above}[then]
        return f"This turns on how well it is played: {best}, which is {where}."
    return f"Even {best}." if now else ""


def _lever(plan: Plan, change: Change, lever: str) -> tuple[str, object]:
    """Its name, and the value that it has now."""
    dial = plan.game.all_dials[lever]
    if change.seat is None or not dial.per_seat:
        return dial.label, plan.values[lever]
    return f"{dial.label} for {player(change.seat)}", getattr(plan.dials, lever)[change.seat]


def order(plan: Plan, change: Change) -> str:
    """As in "change the end page from 6 to 8"."""

    def one(lever: str, value: object) -> str:
        label, now = _lever(plan, change, lever)
        if isinstance(value, bool):
            return f"switch {'on' if value else 'off'} {label}"
        return f"change {label} from {spoken(now)} to {spoken(value)}"

    return listed(one(*setting) for setting in change.settings.items())


def setting(plan: Plan, change: Change) -> str:
    """As in "End page: 8", for a row of a chart."""

    def one(lever: str, value: object) -> str:
        now = ("on" if value else "off") if isinstance(value, bool) else spoken(value)
        return f"{_lever(plan, change, lever)[0].removeprefix('the ')}: {now}"

    return capital("; ".join(one(*each) for each in change.settings.items()))


def next_step(plan: Plan, verdict: Verdict, advice: Advice | None) -> str:
    """What to change, and what to measure if the verdict is open or there is nothing to change."""
    change = remedy(plan, verdict, advice) if advice else ""
    if change and verdict.side != OPEN:
        return change
    return small_print(worlds_words.advice(verdict), change and f"As the inputs stand, {change[0].lower()}{change[1:]}")


def remedy(plan: Plan, verdict: Verdict, advice: Advice) -> str:
    """The change that meets the aim, or else the nearest."""
    band, chosen = verdict.band, advice.chosen
    then = says(band, advice.figures[chosen]) if chosen else ""
    if chosen and advice.reaches:
        share = advice.worlds_within
        worlds = "" if share is None else f", and {share_in_words(share)} of the plausible worlds are within the aim"
        return f"{capital(order(plan, chosen))}. Then {then}{worlds}."
    levers = f"the game's {len(advice.levers)} levers" if advice.levers[1:] else "the game's one lever"
    size = advice.table_size
    return small_print(
        f"No change tried to {levers} meets the aim{'' if chosen else ', or clearly comes nearer'}."
        if advice.levers
        else "",
        f"The nearest is to {order(plan, chosen)}: then {then}." if chosen else "",
        f"It is met with {size.settings[PLAYERS]} players, for whom {says(band, advice.figures[size])}."
        if size
        else "",
    )


def tried(plan: Plan, advice: Advice) -> str:
    dials = plan.game.all_dials
    has_sheets = any(isinstance(dial, Table) and dial.role == "lever" for dial in dials.values())
    return small_print(
        f"Tried, each alone: {listed(dials[lever].label for lever in advice.levers)}." if advice.levers else "",
        "No change to a sheet was tried." if has_sheets else "",
        "The players keep their ways, and may not make the most of a new rule.",
    )
