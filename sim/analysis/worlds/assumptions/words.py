"""What `assumptions` found, in words."""

import math

from sim.analysis.core.bands import HIGH, HOLDS, LOW
from sim.analysis.core.differences import largest
from sim.analysis.core.settings import what_changed
from sim.analysis.core.wording import (
    NO_WORLDS,
    at_most,
    cautions,
    meaning,
    share_in_words,
    shares_in_words,
    small_print,
    take_care,
    unfinished,
)
from sim.analysis.worlds.assumptions.measure import OverWorlds
from sim.analysis.worlds.words import (
    ALIKE,
    MOST_NAMED,
    advice,
    change_range_in_words,
    headline,
    range_in_words,
    sizes_in_words,
    standing,
)
from sim.kit.declaring.description import AUDIENCE
from sim.kit.intervals import Z
from sim.kit.phrases import capital, listed


def sentence(found: OverWorlds) -> str:
    own = next((verdict for verdict in found.leading if verdict.band == found.band), None)
    others = [
        small_print(f"{headline(each)}.", standing(each), advice(each)) for each in found.leading if each is not own
    ]
    if found.is_change:
        answer = [_change(found)]
    elif own:
        answer = [f"{headline(own)}.", standing(own), _level(found, judged=True), advice(own), *others]
    else:
        answer = [*others, _level(found, judged=False)]
    return small_print(
        *answer, "" if own and advice(own) else _what_matters(found), take_care(found.doubts), cautions(found.plans)
    )


def _level(found: OverWorlds, judged: bool) -> str:
    """The typical value and the range, unless a verdict has said the first, and where the defaults lie."""
    metric, spread, given, varied = found.metric, found.spread, found.given, found.varied
    subject = capital(metric.label)
    if not len(spread.values):
        return "" if judged else f"Too few games give {metric.label} to say."
    typical = metric.in_words(spread.as_known(spread.typical))
    if not spread.varies:
        return "" if judged else f"{subject} is about {typical}{ALIKE if varied else ''}."
    opening = "It" if judged else f"{subject} is {typical} in the middle world, but"
    sentence = f"{opening} could be {range_in_words(metric, spread)}."
    if not math.isfinite(given.estimate):
        return sentence
    below, above = (found.around(given.estimate)[side].estimate for side in (LOW, HIGH))
    place = "near the middle"
    if max(below, above) > 0.625:
        place = f"{'higher' if below > above else 'lower'} than in {share_in_words(max(below, above))} of the worlds"
    return f"{sentence} The scenario as given has {metric.in_words(given)}, {place}."


def _change(found: OverWorlds) -> str:
    metric, spread, cause = found.metric, found.spread, what_changed(*found.plans)
    if not len(spread.values):
        return f"Too few games give {metric.label} to judge {cause}."
    if not spread.values.any():
        opening = f"{capital(cause)} makes no detectable difference to {metric.label}"
        if not (bound := max(largest(found.given), 2 * spread.standard_error)):
            return f"{opening}."
        more = ", or more in some of the plausible worlds" if found.varied else ""
        return f"{opening}. A change of up to {at_most(metric, bound)} could be hiding{more}."
    shares = found.around(0)
    verb, share = ("raises", shares[HIGH]) if shares[HIGH].estimate > shares[LOW].estimate else ("lowers", shares[LOW])
    moves, every = f"{capital(cause)} {verb} {metric.label}", "every" if share.estimate > 0.995 else "nearly every"
    if not spread.varies:
        size = metric.change_in_words(spread.typical)
        if abs(spread.draws.mean()) < Z * spread.standard_error:
            hidden = metric.change_in_words(abs(spread.typical) + 2 * spread.standard_error)
            return (
                f"Cannot tell yet whether {cause} moves {metric.label}: on average any change is under about {hidden}."
            )
        if not found.varied:
            return f"{moves}, by about {size}."
        if share.is_sure and share.quantile(0.05) == 1:
            return f"{moves} in every plausible world, by about {size}."
        too_few = "These games are too few to say whether it does so in every plausible world."
        return f"{moves} on average, by about {size}. {too_few}"
    if share.is_sure and spread.ends[0] * spread.ends[1] > 0 and (not spread.rough or share.quantile(0.05) == 1):
        return f"{moves} in {every} plausible world, by {sizes_in_words(metric, spread)}."
    up, down, level = shares_in_words([shares[side].estimate for side in (HIGH, LOW, HOLDS)])
    split = f"it raises it in {up} of the plausible worlds and lowers it in {down}"
    if level not in NO_WORLDS:
        split += f"; in {level} no game changed, though a small change could be hiding there"
    opening = (
        f"{capital(cause)} probably {verb} {metric.label}"
        if share.is_probable
        else f"Cannot tell yet what {cause} does to {metric.label}"
    )
    return f"{opening}: {split}. The change could be {change_range_in_words(metric, spread)}."


def _what_matters(found: OverWorlds) -> str:
    ranking = found.ranking
    if not found.varied:
        return "No assumed input is left to vary."
    if not ranking.leaders:
        return "Of what is assumed, no single input has a detectable effect."
    first, *rivals = ranking.leaders
    if rivals:
        names = [one.label for one in ranking.leaders[:MOST_NAMED]]
        more = ["others"] if len(ranking.leaders) > MOST_NAMED else []
        return f"No one input stands out: {listed(names + more)} are too close to rank."
    pushes = ranking.table.loc[first.name, "pushes"] if first.key == first.name else ""
    higher = '"yes"' if isinstance(first.value_in(found.plans), bool) else "a higher value"
    return f"Of what is not known, {first.label} matters most" + (f": {higher} pushes it {pushes}." if pushes else ".")


def detail(found: OverWorlds) -> str:
    metric, plan, aim, count = found.metric, found.plans[0], found.band and found.band.aim, len(found.by_world)
    dials, lacking = plan.game.all_dials, count - len(found.spread.values)
    lines = [
        meaning(metric),
        f"As given: {(metric.say_change if found.is_change else metric.say)(found.given)}.",
    ]
    if aim and aim.about:
        lines.append(f"The aim ({aim.source.label}): {aim.about.rstrip('.')}.")
    if aim and aim.audience not in ("", plan.values.get(AUDIENCE)):
        lines.append(f'It is meant for the audience "{aim.audience}"; set that to judge it for them alone.')
    if found.varied:
        lines.append(f"A range holds 90% of {count} plausible worlds, with sampling error taken out.")
    if found.spread.rough:
        lines.append("That error was large, so the range is rough: more games would sharpen it.")
    if found.weighed_together:
        lines.append("Real plays weighed the assumed inputs together, so they are ranked as one, with what was fitted.")
    if found.held:
        held = listed(dials[name].label for name in found.held)
        lines.append(f"Held fixed, since they change the seats or clash with what you set: {held}.")
    if found.refused:
        lines.append(f"The game refused {found.refused} more worlds, which are left out.")
    if 0 < lacking < count:
        lines.append(f"In {lacking} worlds too few games have this figure, so they are left out.")
    commonest = sorted(found.cautions.items(), key=lambda pair: -pair[1])[:MOST_NAMED]
    lines += [f"In {times} of the worlds: {caution}" for caution, times in commonest]
    return small_print(*lines, unfinished(found.sample.endings), f"Seed {found.seed}.")
