"""A chapter's verdicts on its game's aims, each for its audience, and what to do about the most pressing."""

from typing import Any, NamedTuple

from sim.analysis.core.bands import HIGH, HOLDS, LOW, OPEN, Band, stated_aims
from sim.analysis.worlds.sensitivity import Worlds
from sim.analysis.worlds.verdicts import Verdict, judge, verdicts
from sim.analysis.worlds.words import record_of
from sim.engines.plan import Plan
from sim.engines.standings import seat_columns
from sim.execution.metrics import metric_named
from sim.kit.declaring.description import AUDIENCE
from sim.kit.declaring.intents import Aim
from sim.kit.declaring.sources import assumed
from sim.scenario.planning import changed

FAIR_WITHIN = 0.05


class JudgedAim(NamedTuple):
    """A verdict, the audience that it was judged for, and whether the aim was meant for them."""

    verdict: Verdict
    audience: str
    meant: bool

    def record(self) -> dict[str, Any]:
        source = self.verdict.band.aim.source
        return record_of(self.verdict) | {
            "source": source.label,
            "note": source.note,
            "meant": self.meant,
            "audience": self.audience,
        }


def aims_of(plan: Plan) -> list[Band]:
    """The game's own aims. A competitive game that states none is taken to mean its seats to be even."""
    if plan.game.aims:
        return stated_aims(plan)
    plain = not (seat_columns(plan.columns, "payoff") or seat_columns(plan.columns, "team"))
    if not (plan.competitive and plan.seats > 1 and plain and len(set(map(str, plan.chosen))) == 1):
        return []
    even, about = 1 / plan.seats, f"Each seat is within {100 * FAIR_WITHIN:g} points of an even share of the wins"
    source = assumed("The game states no aim, so this one is boardsim's.", between=(0, 0.1))
    aim = Aim("", about, source, even - FAIR_WITHIN, even + FAIR_WITHIN, below="unfair", above="unfair")
    return [Band.read(metric_named(plan.columns, f"payoff_{seat}"), aim) for seat in range(plan.seats)]


def _for_audience(plan: Plan, aim: Aim) -> tuple[str, bool]:
    """Whom to judge an aim for, and whether that is whom it was meant for. What the user set comes first."""
    if plan.game.audience_in(plan.values):
        return plan.values[AUDIENCE], aim.audience in ("", plan.values[AUDIENCE])
    audience = plan.game.audiences.get(aim.audience)
    free = audience and AUDIENCE in plan.values and not plan.edited & set(audience.dials)
    if audience and free and (audience.policy is None or plan.policy_names == plan.game.default_policy):
        return aim.audience, True
    return "", not aim.audience


def audience_plan(plan: Plan, audience: str) -> Plan:
    return changed(plan, {AUDIENCE: audience}) if audience and audience != plan.values[AUDIENCE] else plan


def judged_aims(worlds: Worlds) -> list[JudgedAim]:
    """The most pressing comes first. `worlds` are those of the chapter's own scenario."""
    plan = worlds.plans[0]
    groups: dict[str, dict[Band, tuple[Band, bool]]] = {}
    for band in aims_of(plan):
        audience, meant = _for_audience(plan, band.aim)
        if meant or band not in groups.setdefault(audience, {}):
            groups.setdefault(audience, {})[band] = band, meant
    judged = []
    for audience, group in groups.items():
        bands, theirs = [band for band, _ in group.values()], audience_plan(plan, audience)
        found = verdicts(worlds, bands) if theirs is plan else judge(theirs, bands, worlds.executor)
        judged += [
            JudgedAim(verdict, audience, meant) for verdict, (_, meant) in zip(found, group.values(), strict=True)
        ]
    return sorted(judged, key=lambda each: _pressing(each.verdict))


def _pressing(verdict: Verdict) -> tuple[int, float]:
    way = {LOW: -1, HIGH: -1, OPEN: 0, HOLDS: 1}[verdict.side]
    return way * (1 + verdict.sure), verdict.shares[HOLDS].estimate
