"""What holds over all that is not known, and which input to go and measure."""

import functools
from typing import Any

import pandas as pd

from sim.analysis.core.settings import same_game
from sim.analysis.worlds.assumptions import chart, measure, words
from sim.analysis.worlds.assumptions.measure import spread_table
from sim.analysis.worlds.words import record_of
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.sizing import DefaultGameCount
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.scenario.scenario import Scenario, plan_of

GAMES = DefaultGameCount(10_000)
VERDICT_COLUMNS = [
    "metric",
    "verdict",
    "low",
    "high",
    "within",
    "below",
    "above",
    "typical",
    "measure",
    "sentence",
    "within_low",
    "within_high",
]


class Assumptions(Finding):
    """What `assumptions` found.

    Attributes
    ----------
    table : DataFrame
        The inputs by their `share` of the spread, with the way that a higher value `pushes` the metric.
    spread : DataFrame
        Each metric as given, and over the worlds: `typical` (the median), `assumed_low` to `assumed_high` (nine worlds
        in ten), and `worlds_below`, the share of worlds below the figure as given. For two scenarios, of the change.
    worlds : DataFrame
        A row for each world: its inputs, metrics and `weight`.
    verdicts : DataFrame
        For each target, the `verdict` and the shares of worlds `within`, `below` and `above` it. Sampling error
        leaves the first between `within_low` and `within_high`.
    verdict : str or None
        The verdict that the sentence gives.
    keeps_sign : float or None
        For two scenarios, the share of worlds in which the change goes the way that it does as given.
        A world whose few games cannot show that counts as half.
    """

    spread: pd.DataFrame
    worlds: pd.DataFrame
    verdicts: pd.DataFrame
    verdict: str | None = None
    keeps_sign: float | None = None


@as_one_job()
def assumptions(
    scenario: Scenario,
    other: Scenario | None = None,
    *,
    metric: str | None = None,
    target: Any = None,
    games: int = GAMES,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Assumptions:
    """Play a scenario in many plausible worlds: judge a target or a change over them, and rank what is not known.

    Inputs that you set stay fixed, and so do definitions. A scenario from `fit` brings the worlds that its plays left.

    Parameters
    ----------
    scenario : Scenario
    other : Scenario, optional
        With it, the subject is the change from `scenario` to `other`.
    metric : str, optional
        By default the first target's, or else the game's headline.
    target : (low, high), number or dict, optional
        The band that the metric should lie in; either end may be None. One number means within five points of a rate,
        or a tenth of any other value. A dict gives bands by metric. By default, the game's own aims.
    games : int
        For the scenario as given. The worlds take about ten times as many.
    seed, jobs, cluster
        As for `run`.

    Returns
    -------
    Assumptions
        With `.table`, `.spread`, `.worlds`, `.verdicts`, `.verdict` and `.keeps_sign`.

    Examples
    --------
    >>> found = sim.assumptions(sim.Scenario("echo"), metric="won", target=(0.98, 1), games=500, seed=1)
    >>> found.verdict
    'too low'
    """
    plans = same_game(scenario, other) if other is not None else (plan_of(scenario),)
    if other is not None and target is not None:
        raise InputError("A target is for one scenario. Leave it out to judge the change, or ask of each in turn.")
    executor = Executor.checked(games, seed, jobs, cluster, plan=plans[0], variants=12 * len(plans))
    found = measure.over_worlds(plans, metric, target, executor)
    draw = functools.partial(chart.draw, found)
    finding = Assumptions(
        words.sentence(found), found.ranking.table, draw, size=chart.size(found), detail=words.detail(found)
    )
    finding.spread, finding.worlds = spread_table(found.plans[0], found.sample), found.by_world
    records = [record | {"measure": ", ".join(record["measure"])} for record in map(record_of, found.verdicts)]
    finding.verdicts = pd.DataFrame(records, columns=VERDICT_COLUMNS).set_index("metric")
    finding.verdict, finding.keeps_sign = found.leading[0].name if found.leading else None, found.keeps_sign
    return finding
