"""What `tune` found, in words."""

from collections.abc import Iterable

import pandas as pd

from sim.analysis.core.bands import HOLDS, OPEN
from sim.analysis.core.settings import change_in_words, dial_behind, group_in_words, key_label
from sim.analysis.core.wording import cautions, meaning, share_in_words, small_print, subject, take_care, unfinished
from sim.analysis.tune.measure import Offer, Tuned
from sim.analysis.worlds.words import fit_doubt_in_words
from sim.engines.plan import Plan
from sim.kit.intervals import Estimate
from sim.kit.phrases import counted, listed
from sim.scenario.planning import is_policy_key

AS_IT_IS = "no change"
NOT_PRINTABLE = {
    "audience": ("describes who is playing", "describe who is playing"),
    "unknown": ("stands for something not known", "stand for things not known"),
    "definition": ("only defines what is measured", "only define what is measured"),
}


def change(offer: Offer) -> str:
    return change_in_words(offer.base, offer.plan, offer.settings, offer.names) or AS_IT_IS


def in_share(offer: Offer) -> str:
    return f" ({share_in_words(offer.share.estimate)} of worlds)" if offer.share and offer.share.n else ""


def group(found: Tuned, case: int) -> str:
    return group_in_words(found.cases[case])


def sentence(found: Tuned) -> str:
    others = [change(way) + in_share(way) for way in found.ways[1:]]
    caution = _caution(found)
    return small_print(
        _over_worlds(found, found.best.share) if found.best.share else _as_given(found),
        f"{'Other ways' if others[1:] else 'Another way'}: {'; or '.join(others)}." if others else "",
        *(_own_rule(found, way) for way in found.separate),
        f"Take care: nothing was found that works without a caution from the game. {caution}" if caution else "",
        not_printable(found.base, found.levers),
        take_care(found.doubts),
        fit_doubt_in_words(found.fit),
    )


def detail(found: Tuned, robust: bool, named: bool) -> str:
    """`named` says whether the user named the levers."""
    share, levers = found.best.share, listed(key_label(found.base, key) for key in found.levers)
    checked = f"Checked on {sum(tally.games for tally in found.confirming):,} games that the search never saw."
    if share:
        checked = f"The share is of {share.n} worlds that the search never saw: {share.percent()}. "
        checked += "The chart's bars span four worlds in five."
    avoided = ""
    if found.passed_over and not _caution(found):
        why = found.passed_over[0] or "Too many games were stopped unfinished."
        avoided = f"{counted(len(found.passed_over), 'setting')} had to be passed over. The first reason: {why}"
    return small_print(
        *(meaning(target.metric) for target in found.targets),
        "" if named else f"It could change {levers}; sheets and lists change only if named.",
        "Nothing is in doubt in this scenario, so it is the only world." if robust and not share else "",
        checked,
        f"{found.played:,} games in all, seed {found.seed}; intervals are 95%.",
        found.confirming[0].measures[found.targets[0].metric.name].caution(),
        unfinished(found.confirming),
        cautions(found.confirmed_plans),
        avoided,
    )


def offered(found: Tuned) -> pd.DataFrame:
    """A row for each way, group of players and target."""
    rows = []
    for place, way in enumerate([*found.ways, *found.separate]):
        share = dict(zip(("share", "share_low", "share_high"), way.share or (), strict=False))
        opening = {"way": place, "change": change(way), "reached": way.reached}
        rows += [
            opening | found.cases[case].labels | {"metric": target.metric.name, **figure._asdict()} | share
            for case, target, figure, _ in way.readings
        ]
    return pd.DataFrame(rows)


def _outcome(found: Tuned) -> str:
    """As in "the win rate is 71% with 2 players and 68% with 6 players (target: 65% to 75%)"."""
    parts = []
    for target in found.targets:
        values = [
            target.figure_in_words(figure) + (f" with {group(found, case)}" if found.cases[1:] else "")
            for case, each, figure, _ in found.best.readings
            if each is target
        ]
        parts.append(f"{subject(target.metric)} is {listed(values) or 'unknown'} (target: {target.words})")
    return listed(parts)


def _goal(found: Tuned) -> str:
    return "every target" if found.targets[1:] else "the target"


def _as_given(found: Tuned) -> str:
    best, outcome = found.best, _outcome(found)
    if best.reached:
        return f"Try {change(best)}: then {outcome}." if best.settings else f"No change is needed: {outcome}."
    if all(target.judge(figure) in (HOLDS, OPEN) for _, target, figure, _ in best.readings):
        opening = f"After {change(best)}," if best.settings else "As the game is,"
        return (
            f"Cannot tell yet. {opening} {outcome}, which is too close to call. Widen the target, or play more games."
        )
    opening = "No one rule tried serves every case." if found.separate else f"No setting tried meets {_goal(found)}."
    if not best.settings:
        return f"{opening} None comes nearer than the game as it is, where {outcome}."
    return f"{opening} The {'best compromise' if found.separate else 'nearest'} is {change(best)}: then {outcome}."


def _over_worlds(found: Tuned, share: Estimate) -> str:
    best, now = found.best, found.now.share
    where = " in every case" if found.cases[1:] else ""
    met = f"meets {_goal(found)}{where} in {share_in_words(share.estimate)} of the plausible worlds"
    met += f", against {share_in_words(now.estimate)} now" if now and best.settings else ""
    typical = f"In the middle world {_outcome(found)}."
    if best.reached:
        return (
            f"Try {change(best)}: it {met}. {typical}"
            if best.settings
            else f"No change is needed: the game {met}. {typical}"
        )
    return small_print(
        f"No setting tried is safe. The best is {change(best)}, which {met}.", typical, _why_unsafe(best)
    )


def _why_unsafe(offer: Offer) -> str:
    for _, target, _, (low, high) in offer.readings:
        if high - low > target.high - target.low:
            return (
                f"Too much is unknown: from world to world {subject(target.metric)} runs from about "
                f"{target.metric.in_words(low)} to {target.metric.in_words(high)}. "
                "Enter real values or fit real plays first."
            )
    return ""


def _own_rule(found: Tuned, way: Offer) -> str:
    advice = f"try {change(way)}" if way.settings else "no change is needed"
    if not way.reached:
        advice = f"nothing tried is sure to work; the nearest is {change(way)}"
    return f"With {group(found, way.alone or 0)} alone, {advice}{in_share(way)}."


def _caution(found: Tuned) -> str:
    return next((way.caution for way in (*found.ways, *found.separate) if way.caution), "")


def not_printable(plan: Plan, levers: Iterable[str]) -> str:
    dials = {key: None if is_policy_key(key) else dial_behind(plan, key) for key in levers}
    roles = {key: dial.role if dial else "audience" for key, dial in dials.items()}
    parts = [
        f"{listed(labels)}, which {one if len(labels) == 1 else several}"
        for role, (one, several) in NOT_PRINTABLE.items()
        if (labels := [key_label(plan, key) for key in roles if roles[key] == role])
    ]
    return f"You cannot print {'; nor '.join(parts)}." if parts else ""
