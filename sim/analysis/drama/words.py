"""Drama in words."""

from dataclasses import replace

import pandas as pd

from sim.analysis.core.wording import small_print, take_care
from sim.analysis.drama.measure import IN_DOUBT, SURE, Tension, far_behind, lead_margin
from sim.kit.intervals import Estimate

LATE, EARLY = 0.75, 0.5  # the shares of a game's length between which the sentence gives no verdict
MANY_LEFT_OUT = 0.01  # a share of the games


def sentence(found: Tension) -> str:
    answer = _answer(found.estimates, found.games, found.is_contest)
    # Unfinished games are left out here, where other findings count them.
    others = take_care(replace(found.doubts, unfinished=0))
    return small_print(answer, _left_out(found.executor.games, len(found.games)), others)


def _answer(found: dict[str, Estimate], each: pd.DataFrame, contest: bool) -> str:
    decided = found["decided_at"]
    if decided.estimate == 0:
        return f"No: in all {len(each):,} games the result was as good as settled before the first move."
    if each["turns"].max() == 1:
        return "Cannot tell: every game is over within its first turn, and chances are only taken between turns."
    if decided.low >= LATE:
        verdict = "Yes, the result stays open until late: on average it"
    elif decided.high < EARLY:
        verdict = "No, the result is clear early: on average it"
    elif decided.low >= EARLY and decided.high < LATE:
        verdict = "Not quite to the end: on average the result"
    else:
        verdict = "On average the result"
    lead = "The lead changes" if contest else "The lead passes between the players and the game"
    winner = "the winner comes" if contest else "the winning side comes"
    return (
        f"{verdict} is settled {decided.estimate:.0%} of the way through. "
        f"{lead} {found['lead_changes'].estimate:.1f} times a game, {winner} from far behind in "
        f"{found['comeback'].estimate:.0%} of games, and {found['close_finish'].estimate:.0%} have a close finish."
    )


def _left_out(count: int, finished: int) -> str:
    if count - finished < MANY_LEFT_OUT * count:
        return ""
    return (
        f"Take care: {count - finished:,} of {count:,} games were stopped unfinished and are left out, "
        f"so this speaks only for the {finished:,} that ended."
    )


def detail(found: Tension) -> str:
    plan, playouts, sides = found.plan, found.playouts, found.sides
    seed, count, finished = found.executor.seed, found.executor.games, len(found.games)
    stopped = f"{count - finished:,} games were stopped unfinished, and are left out." if finished < count else ""
    return small_print(
        f"A side leads once its chance of winning is {100 * lead_margin(playouts):.0f} points above the next.",
        f"Far behind is a chance of {far_behind(playouts, sides):.0%} or less.",
        f"A game is settled once its ending stays {SURE:.0%} likely.",
        f"A finish is close if no side has a {IN_DOUBT:.0%} chance as the last tenth of the turns begins.",
        f"{count:,} games by {plan.policy_names}, seed {seed}, each played on {playouts:,} times from every turn;",
        "intervals are 95%, widened for the noise in those chances.",
        stopped,
    )
