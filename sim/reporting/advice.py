"""What to change, or to find out, about a chapter's most pressing verdict."""

import math
from collections.abc import Sequence

import pandas as pd

from sim.analysis.core.bands import HIGH, LOW, Band
from sim.analysis.core.wording import share_in_words, small_print
from sim.analysis.tune import tune
from sim.analysis.worlds.words import advice
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate
from sim.kit.phrases import capital
from sim.reporting.aims import JudgedAim, audience_plan
from sim.scenario.scenario import scenario_of


def advice_on(plan: Plan, judged: Sequence[JudgedAim], executor: Executor) -> str:
    """For a missed aim, the simplest change of levers that meets it. Otherwise, what to measure."""
    first, audience, _ = judged[0]
    if first.side not in (LOW, HIGH):
        return advice(first)
    # A change must not mend one aim by breaking another of the same audience's.
    bands = {each.band.metric.name: each.band.aim for each, whose, _ in judged[::-1] if whose == audience}
    try:
        scenario = scenario_of(audience_plan(plan, audience))
        found = tune(scenario, targets=bands, robust=True, games=math.ceil(executor.games / 4), seed=executor.seed)
    except InputError:  # the game has no lever that can be searched
        return advice(first)
    return small_print(_simplest(found.ways, first.band), advice(first))


def _simplest(ways: pd.DataFrame, band: Band) -> str:
    """Of the ways that bring a typical world to the aim, the one that takes the fewest words."""
    ways = ways[(ways["metric"] == band.metric.name) & (band.side(ways["estimate"]) == 0)]
    if not len(ways):
        return "No change tried to the game's own levers brings a typical world to the aim."
    way = min(ways.itertuples(), key=lambda way: len(way.change))
    value = band.figure_in_words(Estimate(way.estimate, way.low, way.high, way.n))
    if "share" not in ways:
        return f"{capital(way.change)} brings it to {value}."
    within = f"{share_in_words(way.share)} of worlds within the aim"
    return f"{capital(way.change)} brings a typical world to {value}, and {within}."
