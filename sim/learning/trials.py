"""How a learned player does against another policy."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from sim.analysis.core.contests import Pairing, has_rivals, play, yardstick
from sim.engines.network.player import Player
from sim.engines.plan import Plan, PolicySpec
from sim.execution.executor import Executor
from sim.execution.reducers import Tally, merged
from sim.kit.intervals import Estimate
from sim.scenario.policies import learned_policy

MOST_VARIANTS = 8


@dataclass(frozen=True)
class Standing:
    """The player's `own` figure, `theirs`, and its `lead`, which is positive if it is the better.

    Among rivals it has one seat and they have the rest. Otherwise each has the whole table, on the same deals.
    """

    own: Estimate
    theirs: Estimate
    lead: Estimate
    split: bool
    endings: Tally


def a_few(plans: Sequence[Plan]) -> Sequence[Plan]:
    """Evenly spaced variants, which stand for all."""
    return plans[:: -(-len(plans) // MOST_VARIANTS)]


def against(
    executor: Executor, plans: Sequence[Plan], player: Player | PolicySpec, other: PolicySpec, games: int, seed: int
) -> Standing:
    """Over some variants of a game, which count alike. Any that differs from the first in having rivals is left out."""
    mine = {"policy": learned_policy(plans[0].game, player) if isinstance(player, Player) else player}
    rivals, theirs = has_rivals(plans[0]), {"policy": other}
    plans = a_few([plan for plan in plans if has_rivals(plan) == rivals])
    deals, pairings = max(2, games // sum(plan.seats if rivals else 1 for plan in plans)), []
    for entrant in (mine,) if rivals else (mine, theirs):
        pairings += [
            Pairing(plan, entrant, yardstick(plan), deals * (plan.seats if rivals else 1), theirs, first=place * deals)
            for place, plan in enumerate(plans)
        ]
    showings = play(executor, pairings, seed)
    first = functools.reduce(merged, showings[: len(plans)])
    second = first.others if rivals else functools.reduce(merged, showings[len(plans) :]).own
    better, worse = (first.own, second)[:: pairings[0].judged_by.direction]
    return Standing(first.own.estimate(), second.estimate(), better.lead_over(worse), bool(first.split), first.endings)
