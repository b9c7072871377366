"""The words that several analyses use, and the metric that they speak of."""

import itertools
import math
import re
from collections.abc import Iterable, Sequence

from sim.analysis.core.doubts import Doubts
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.metrics import Metric, metric_named
from sim.execution.reducers import Tally
from sim.kit.phrases import capital, counted, listed, percent, stopped

MOST_CAUTIONS, MOST_NAMED = 4, 3
NO_WORLDS = ("none", "hardly any")


def quoted(names: Sequence[str]) -> str:
    """A list of names, of which a long one gives the first few."""
    named = [f'"{name}"' for name in names]
    return listed(named if len(names) <= MOST_NAMED + 1 else [*named[:MOST_NAMED], f"{len(names) - MOST_NAMED} more"])


def method(executor: Executor, each: str) -> str:
    return f"{executor.games:,} games {each}, seed {executor.seed}; intervals are 95%."


def chosen_metric(plan: Plan, name: str | None) -> Metric:
    return metric_named(plan.columns, name or plan.headline[0])


def meaning(metric: Metric) -> str:
    # The label already names the seat, as people count it.
    about = re.sub(r"^Seat \d+ ", "This player ", re.sub(r"^Seat \d+: ", "", metric.about))
    return f"{capital(metric.label)} ({metric.name}): {about}" if about else ""


def subject(metric: Metric) -> str:
    """A metric as the subject of a sentence, which says so if it is an average."""
    if metric.is_rate or metric.percentile:
        return metric.label
    # Not "per game", since some games may have no value.
    owner = re.match(r"(the \w+ player's |the )?", metric.label)
    start = owner[0] if owner else ""
    return f"{start or 'the '}average {metric.label[len(start) :]}"


def at_most(metric: Metric, size: float) -> str:
    """A bound on a change, rounded up so that it stays true."""
    if not math.isfinite(size):
        return "any size"
    unit = 10.0 ** math.floor(math.log10(size)) if size else 1.0
    step = min(unit, 0.01) if metric.is_rate else unit / 10
    return metric.change_in_words(math.ceil(round(size / step, 6)) * step)


def small_print(*sentences: str) -> str:
    return " ".join(sentence for sentence in sentences if sentence)


def unfinished(tallies: Sequence[Tally]) -> str:
    """A caution if any game of any run was truncated."""
    count = int(sum(tally.measures["truncated"].moments.total for tally in tallies))
    return stopped(count, sum(tally.games for tally in tallies))


def cautions(plans: Iterable[Plan]) -> str:
    """What the game itself warns of in any of these plans."""
    found = list(dict.fromkeys(caution for plan in plans for caution in plan.cautions))
    rest = f"The game gives {counted(len(found) - MOST_CAUTIONS, 'more caution')}." if found[MOST_CAUTIONS:] else ""
    return small_print(*(f"Caution: {caution}" for caution in found[:MOST_CAUTIONS]), rest)


def wins_in_words(share: str, split: bool) -> str:
    """A mean share of the win is a share of games won only if no game was split."""
    return f"has a share of the wins, with draws split, of {share}" if split else f"wins {share} of games"


def circle_in_words(names: Sequence[str]) -> str:
    """As in '"a" beats "b" and "b" beats "a"', for names that each beat the next."""
    return listed(f'"{one}" beats "{other}"' for one, other in itertools.pairwise((*names, *names[:1])))


def share_in_words(share: float) -> str:
    """A share of the worlds, to the nearest twentieth."""
    return shares_in_words([share, 1 - share])[0]


def shares_in_words(shares: Sequence[float]) -> list[str]:
    """Shares that make up all the worlds, in twentieths that do too (by largest remainders)."""
    twentieths = [math.floor(20 * share + 1e-9) for share in shares]
    by_remainder = sorted(range(len(shares)), key=lambda place: twentieths[place] - 20 * shares[place])
    for place in by_remainder[: 20 - sum(twentieths)]:
        twentieths[place] += 1

    def one(share: float, count: int) -> str:
        if count == 20:
            return "all" if share >= 0.995 else "nearly all"
        return f"{5 * count}%" if count else "none" if share <= 0.005 else "hardly any"

    return list(map(one, shares, twentieths))


def take_care(doubts: Doubts, where: str = "") -> str:
    """Words to put beside an answer that the way of playing may have made wrong."""
    reasons = []
    if doubts.unfinished >= 0.01:
        reasons.append(
            f"up to {doubts.unfinished:.0%} of games were stopped unfinished, so the true figures may be very different"
        )
    if doubts.at_random:
        reasons.append(
            "every move was chosen at random, so players who try to win (--policy learned) may give another answer"
        )
    if doubts.seldom_won is not None:
        won = f"win only {percent(doubts.seldom_won)} of games" if doubts.seldom_won else "won no game"
        reasons.append(f"these players almost never win (they {won}), so this may say little of players who do")
    reasons += dict.fromkeys(reason for pupil in doubts.pupils for reason in pupil.doubts())
    care = f"Take care: {where + ', ' if where else ''}{'; and '.join(reasons)}." if reasons else ""
    return small_print(care, *dict.fromkeys(pupil.training() for pupil in doubts.pupils))
