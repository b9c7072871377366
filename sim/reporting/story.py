"""What a chapter tells before its notebook: one audience, its figures, the verdicts on them, and what to change."""

from dataclasses import dataclass, replace

from sim.analysis.core.bands import HIGH, LOW, OPEN
from sim.analysis.worlds.sensitivity import Worlds
from sim.analysis.worlds.verdicts import Verdict
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.reducers import ALL, Tally
from sim.kit.best_player import STUDY, BestPlayer, BestPlayerFinding
from sim.reporting.advice import Advice, advice_on
from sim.reporting.aims import JudgedAim, aims_at, aims_of, audience_of, audiences_aimed_at, judged_aims
from sim.results.result import collect


@dataclass(frozen=True)
class Story:
    """Every figure that the page quotes for these players is in `tally`. Their `worlds` only say how far it could move.

    `judged` has their own verdicts, the most pressing first, and `others` has those on other audiences' aims.
    """

    worlds: Worlds
    tally: Tally
    judged: list[JudgedAim]
    others: list[JudgedAim]
    advice: Advice | None
    best_player: BestPlayer | None

    @property
    def plan(self) -> Plan:
        return self.worlds.plans[0]


def story_of(as_set: Worlds, headline: Tally, in_worlds: Executor, games: int | None, *, advises: bool = True) -> Story:
    """From the worlds and the headline games of the scenario as set.

    `in_worlds` plays the worlds of other audiences. `games` are those of the notebook's studies.
    """
    scenario = as_set.plans[0]
    executor = replace(in_worlds, games=games or in_worlds.games)
    plan, *other_plans = audiences_aimed_at(scenario) or [scenario]
    tally = headline if plan is scenario and not games else _tally(plan, executor)
    worlds, aims = as_set if plan is scenario else _worlds(plan, tally, in_worlds), aims_at(plan)
    others: list[JudgedAim] = []
    for other in other_plans:
        theirs, figures = (
            {band: True for band in aims_of(other) if band.aim.audience == audience_of(other)},
            _tally(other, executor),
        )
        others += judged_aims(_worlds(other, figures, in_worlds), figures, theirs, leading=False)
    # An aim that is judged for its own audience need not be borrowed.
    aims = {band: meant for band, meant in aims.items() if meant or not others}
    judged = judged_aims(worlds, tally, aims, leading=True)
    bands = [each.verdict.band for each in judged]
    is_due = advises and judged and _calls_for_a_change(judged[0].verdict)
    advice = advice_on(plan, bands, tally, executor) if is_due else None
    return Story(worlds, tally, judged, others, advice, _best_player(plan, executor) if judged and games else None)


def _calls_for_a_change(verdict: Verdict) -> bool:
    """Whether the figure as it stands misses the aim, and the worlds do not say otherwise."""
    if verdict.side == OPEN:
        return verdict.band.judge(verdict.given) in (LOW, HIGH)
    return bool(verdict.band.side(verdict.given.estimate) == {LOW: -1, HIGH: 1}.get(verdict.side))


def _metrics(plan: Plan) -> list[str]:
    return [*(band.metric.name for band in aims_of(plan)), *plan.headline, ALL]


def _tally(plan: Plan, executor: Executor) -> Tally:
    return executor.tallies([plan], only=_metrics(plan))[0]


def _worlds(plan: Plan, tally: Tally, executor: Executor) -> Worlds:
    worlds = Worlds((plan,), executor, _metrics(plan))
    worlds.adopt(tally)
    return worlds


def _best_player(plan: Plan, executor: Executor) -> BestPlayer | None:
    """The notebook's own cell then finds these games among the kept batches."""
    found = collect(executor, plan).study(STUDY) if STUDY in plan.game.studies else None
    return found.figure if isinstance(found, BestPlayerFinding) else None
