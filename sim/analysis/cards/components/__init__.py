"""Which card is too strong: each row of a table, measured on the same deals with it and without it."""

import functools

from sim.analysis.cards.components import chart, words
from sim.analysis.cards.components.measure import RowStudy
from sim.analysis.cards.effort import executor_for
from sim.analysis.cards.reach import Stake, reach_of, table_named
from sim.execution.job import as_one_job
from sim.execution.sizing import DefaultGameCount
from sim.kit.finding import Finding
from sim.scenario.scenario import Scenario, plan_of

GAMES = DefaultGameCount(40_000)
BASE_RUNS = 3  # a run that follows the cards takes as long as so many plain ones


def runs_for(rows: int) -> float:
    """About how many times `games` are played, at most."""
    return BASE_RUNS + 1.2 * rows


@as_one_job()
def components(
    scenario: Scenario,
    table: str | None = None,
    *,
    metric: str | None = None,
    games: int = GAMES,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Finding:
    """Find the cards, tiles or heroes that are too strong, weak or never in play.

    A row that is dealt is measured by the same deals without it. One that players draft or buy is measured by what a
    seat loses when it alone may not take it.

    Parameters
    ----------
    scenario : Scenario
    table : str, optional
        The table dial whose rows to measure. It may be left out if the game has only one.
    metric : str, optional
        By default the game's headline. In a competitive game the default, "won", "payoff" and a column that each
        seat has, such as "points", are those of the seat that holds the row, if the game records who does.
    games : int
        The most games for one row. A row stops as soon as its verdict is settled.
    seed, jobs, cluster
        As in `sim.run`.

    Returns
    -------
    Finding
        `.table` is indexed by row name, strongest first. `seen` and `used` are shares of games. `effect`, with `low`
        and `high`, is the metric with the whole row minus the metric without it. `in_play` is the effect each time
        that the row comes into play, on which `verdict` rests. `when_seen` is the metric in the games that saw it.
        `route` says how the row reaches players, `method` how it was measured, and `n` counts its games.
        For a chosen row, `in_play` is its worth in a game where it is on offer, `offered` the share of such games,
        `taken` the share of offers that are taken, `takers` the share of seats that take it if they can, and `turn`
        when they first do. `seekers` is the share that try to, as all may in an auction that one wins. `must_take`
        marks a row that is too strong and that nearly all try to take.

    Examples
    --------
    >>> found = sim.components(sim.Scenario("echo", accuracy=1), "treasures", metric="score", games=500, seed=1)
    >>> float(found.table.loc["small treasure", "effect"]), found.table.loc["moon treasure", "verdict"]
    (3.0, 'never in play')
    """
    base = plan_of(scenario)
    dial, stake = table_named(base, table), Stake.of(base, metric)
    rows = len(base.values[dial.name])
    executor = executor_for(base, games, seed, jobs, cluster, runs=runs_for(rows), rows_copied=rows * rows)
    found = RowStudy(executor, base, dial, reach_of(executor, base, dial, stake), stake).ranking()
    draw = functools.partial(chart.draw, found)
    return Finding(words.sentence(found), found.rows, draw, size=chart.size(found), detail=words.detail(found))
