"""Two scenarios on the same deals."""

import functools

from sim.analysis.changes.compare import chart, measure, words
from sim.analysis.core.settings import same_game
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.sizing import DefaultGameCount, sized
from sim.kit.finding import Finding
from sim.scenario.scenario import Scenario

GAMES = DefaultGameCount(20_000)


@as_one_job()
def compare(
    a: Scenario,
    b: Scenario,
    games: int = GAMES,
    *,
    metric: str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Finding:
    """Did a change help? Play two scenarios of one game on the same deals.

    Parameters
    ----------
    a, b : Scenario
        Before and after the change.
    games : int
        Games for each.
    metric : str, optional
        The one for the sentence, such as ``"won"`` or ``"minutes.p90"``. By default, the game's first headline metric.
    seed, jobs, cluster
        As for `run`.

    Returns
    -------
    Finding
        Its table has a row for each metric that both have: `a`, `b`, `difference` (b minus a), `low`, `high`, `n`.

    Examples
    --------
    >>> calm = sim.Scenario("echo", accuracy=0.8)
    >>> change = sim.compare(calm, calm.replace(accuracy=0.9), 2000, seed=1)
    >>> bool(change.table.loc["won", "low"] > 0)
    True
    """
    plans = same_game(a, b)
    executor = Executor.checked(min(sized(games, plan, 2) for plan in plans), seed, jobs, cluster)
    found = measure.comparison(plans, a == b, metric, executor)
    return Finding(
        words.sentence(found),
        found.table(),
        functools.partial(chart.draw, found),
        size=chart.size(found),
        detail=words.detail(found),
    )
