"""Which card is too strong: each row of a table, measured on the same deals with it and without it."""

import functools
from typing import Any

from sim.analysis.cards.components import chart, words
from sim.analysis.cards.components.measure import RowStudy
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.sizing import DefaultGameCount
from sim.inputs.dials import dial_named
from sim.inputs.reading import counted
from sim.kit.declaring.dials import Table
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.scenario.scenario import Scenario, plan_of

GAMES = DefaultGameCount(40_000)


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

    Parameters
    ----------
    scenario : Scenario
    table : str, optional
        The table dial whose rows to measure. It may be left out if the game has only one.
    metric : str, optional
        By default the game's headline. In a competitive game the default, "won" and "payoff" are those of the
        seat that holds the row, if the game records who does.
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
        `method` says whether the row was removed or set against a typical one, and `n` counts its games.

    Examples
    --------
    >>> found = sim.components(sim.Scenario("echo", accuracy=1), "treasures", metric="score", games=500, seed=1)
    >>> float(found.table.loc["small treasure", "effect"]), found.table.loc["moon treasure", "verdict"]
    (3.0, 'never in play')
    """
    base = plan_of(scenario)
    study = RowStudy(base, _table_named(base, table), metric)
    found = study.ranking(Executor.checked(games, seed, jobs, cluster, plan=base, variants=1 + len(study.variants)))
    draw = functools.partial(chart.draw, found)
    return Finding(words.sentence(found), found.rows, draw, size=chart.size(found), detail=words.detail(found))


def _table_named(plan: Plan, name: str | None) -> Table[Any]:
    tables = {key: dial for key, dial in plan.game.all_dials.items() if isinstance(dial, Table)}
    dial = dial_named(plan.game, name) if name else next(iter(tables.values())) if len(tables) == 1 else None
    if not isinstance(dial, Table):
        known = f"Name one of: {', '.join(tables)}." if tables else "Its components would have to be a table dial."
        raise InputError(f"{plan.game.name} has {counted(len(tables), 'table')}. {known}")
    if not plan.values[dial.name]:
        raise InputError(f"{dial.name} has no rows to measure.")
    return dial
