"""An improvement in words."""

import math
from dataclasses import replace

from sim.analysis.core.wording import small_print, take_care, unfinished, wins_in_words
from sim.analysis.strength.improve.measure import Improved
from sim.analysis.strength.improve.parameters import movable, setting_of
from sim.engines.plan import Plan
from sim.inputs.dials import brief
from sim.kit.phrases import listed
from sim.scenario.policies import read_policy
from sim.scenario.registry import policies_of

MOST_CHANGES_SAID = 3
FEWEST_TO_SAY_NO = 200  # deals; with fewer, the search is a lottery


def sentence(found: Improved, all_held: bool) -> str:
    name = replace(found.spec, settings={}, rollout=None, without=()).short
    if not found.start:
        return small_print(_nothing_to_tune(found.plans[0], name, all_held), take_care(found.doubts))
    return small_print((_better if found.improved else _no_better)(found, name), take_care(found.doubts))


def detail(found: Improved) -> str:
    searched = (
        f"The search tried {found.settings_tried:,} settings in {found.games_searched:,} games, and may have missed a "
        f"better one. Its best was measured on {found.before.n:,} other deals, seed {found.seed}; intervals are 95%."
    )
    rotated = "On each deal one seat after another changed, and ties and unfinished games count as shared wins."
    return small_print(
        f"The gain is {found.judged_by.metric.say_change(found.challenger)}." if found.improved else "",
        searched if found.start else "",
        rotated if found.start and found.judged_by.rotates else "",
        f"Figures are averages over {len(found.plans)} scenarios." if len(found.plans) > 1 else "",
        "The search and the measurement each had their own plausible worlds." if found.robust else "",
        unfinished(found.endings),
    )


def _nothing_to_tune(plan: Plan, name: str, all_held: bool) -> str:
    if all_held:
        return f'Nothing to tune: no parameter of "{name}" is left free to move.'
    specs = [read_policy(plan.game, other) for other in policies_of(plan.game)]
    others = [f'"{each.name}"' for each in specs if movable(each) and not each.looks_ahead]
    advice = f"Start from {' or '.join(others[:3])}" if others else "Give it one"
    return f'Nothing to tune: the strategy "{name}" has no parameters. {advice}, or compare strategies with ladder.'


def _better(found: Improved, name: str) -> str:
    metric, moved = found.judged_by.metric, found.moved
    before, after = metric.both_in_words(found.before, found.tuned)
    changes = listed(
        f'"{key}" from {brief(setting_of(found.spec, key))} to {brief(value)}' for key, value in moved.items()
    )
    how = changes if len(moved) <= MOST_CHANGES_SAID else f"{len(moved)} of its parameters"
    if found.judged_by.rotates:
        result = wins_in_words(after, found.split) if metric.is_rate else f"has an average payoff of {after}"
        return f'"{name}" can be beaten: a player who changes {how} {result}, up from {before}.'
    verb = "raises" if found.judged_by.direction > 0 else "lowers"
    return f'Players can do better than "{name}": changing {how} {verb} {metric.label} from {before} to {after}.'


def _no_better(found: Improved, name: str) -> str:
    metric, most = found.judged_by.metric, found.challenger.high
    if metric.is_rate and most > 0.1:
        return f'Cannot tell yet whether "{name}" can be bettered. Play more games.'
    if found.before.n < FEWEST_TO_SAY_NO or not math.isfinite(most):
        return f'Cannot tell yet whether "{name}" can be bettered: {found.before.n:,} deals are too few.'
    opening = f'No gain found: no other setting of "{name}" that was tried does clearly better.'
    return f"{opening} The best of them gains {metric.change_in_words(most)} at most." if most > 0 else opening
