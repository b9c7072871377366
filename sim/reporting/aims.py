"""Whom a chapter is for, and its verdicts on the game's aims."""

import contextlib
from dataclasses import replace
from typing import NamedTuple

from sim.analysis.core.bands import HIGH, HOLDS, LOW, OPEN, Band, stated_aims
from sim.analysis.core.contests import EVEN_WITHIN
from sim.analysis.worlds.influence import Ranking, rankings
from sim.analysis.worlds.sensitivity import Worlds
from sim.analysis.worlds.verdicts import Verdict, verdicts
from sim.engines.plan import Plan
from sim.engines.standings import seat_columns
from sim.execution.metrics import metric_named
from sim.execution.reducers import Tally
from sim.kit.declaring.description import AUDIENCE
from sim.kit.declaring.intents import Aim
from sim.kit.declaring.sources import assumed
from sim.kit.errors import InputError
from sim.scenario.planning import changed


class JudgedAim(NamedTuple):
    """A verdict, the plan that it is on, whether the aim was meant for its players, and any ranking of the inputs."""

    verdict: Verdict
    plan: Plan
    meant: bool
    ranking: Ranking | None


def aims_of(plan: Plan) -> list[Band]:
    """The game's own aims. A competitive game that states none is taken to mean its seats to be even."""
    if plan.game.aims:
        return stated_aims(plan)
    plain = not (seat_columns(plan.columns, "payoff") or seat_columns(plan.columns, "team"))
    if not (plan.competitive and plan.seats > 1 and plain and len(set(map(str, plan.chosen))) == 1):
        return []
    even, about = 1 / plan.seats, f"Each seat is within {100 * EVEN_WITHIN:g} points of an even share of the wins"
    source = assumed("The game states no aim, so this one is boardsim's.", between=(0, 0.1))
    aim = Aim("", about, source, even - EVEN_WITHIN, even + EVEN_WITHIN, below="unfair", above="unfair")
    return [Band.read(metric_named(plan.columns, f"payoff_{seat}"), aim) for seat in range(plan.seats)]


def audience_of(plan: Plan) -> str:
    """The name of the plan's audience; empty if it has none."""
    return plan.values[AUDIENCE] if plan.game.audience_in(plan.values) else ""


def audiences_aimed_at(plan: Plan) -> list[Plan]:
    """The plan for each audience that an aim names, in their order. None if the user has said who plays."""
    found = []
    for name in dict.fromkeys(band.aim.audience for band in aims_of(plan)):
        audience = plan.game.audiences.get(name)
        if not audience or hasattr(plan.game.dials, AUDIENCE) or audience_of(plan) or plan.edited & set(audience.dials):
            continue
        if audience.policy is None or plan.policy_names == plan.game.default_policy:
            with contextlib.suppress(InputError):  # such as a policy for each of another number of seats
                found.append(changed(plan, {AUDIENCE: name}))
    return found


def aims_at(plan: Plan) -> dict[Band, bool]:
    """The aims to hold the plan to, and whether each is meant for its players. Others' serve where they have none."""
    stated = aims_of(plan)
    own = [band for band in stated if band.aim.audience in ("", audience_of(plan))]
    borrowed = [band for band in stated if band.metric not in [each.metric for each in own]]
    return dict.fromkeys(own, True) | dict.fromkeys(borrowed, False)


def judged_aims(worlds: Worlds, tally: Tally, aims: dict[Band, bool], *, leading: bool) -> list[JudgedAim]:
    """The most pressing comes first. `tally` gives the figures to quote.

    The inputs are ranked for each verdict that is open and, if these are `leading`, for the first.
    """
    plain = sorted(verdicts(worlds, list(aims), {}), key=lambda each: _pressing(each, aims[each.band]))
    wanted = [each for each in plain if each.spread.varies and (each.side == OPEN or (leading and each is plain[0]))]
    names = list(dict.fromkeys(each.band.metric.name for each in wanted))
    ranked = rankings(worlds, names) if names else {}
    return [
        JudgedAim(replace(each, given=tally[name]), worlds.plans[0], aims[each.band], ranked.get(name))
        for each in verdicts(worlds, [each.band for each in plain], ranked)
        for name in [each.band.metric.name]
    ]


def _pressing(verdict: Verdict, meant: bool) -> tuple[bool, int, float]:
    """An aim that was stated for other players comes last, unless it is missed."""
    way = {LOW: -1, HIGH: -1, OPEN: 0, HOLDS: 1}[verdict.side]
    return not meant and way >= 0, way * (1 + verdict.sure), verdict.shares[HOLDS].estimate
