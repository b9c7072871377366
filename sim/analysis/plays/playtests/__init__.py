"""Two versions of a game, compared by real plays."""

import functools
from collections.abc import Mapping
from typing import Any

import pandas as pd

from sim.analysis.core.settings import same_game
from sim.analysis.core.wording import small_print
from sim.analysis.plays.observations import cell_key, left_out, pooled, read_log
from sim.analysis.plays.playtests import chart, measure, words
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.sizing import DefaultGameCount
from sim.inputs.logs import Plays
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.scenario.scenario import Scenario

GAMES = DefaultGameCount(20_000)


class Playtests(Finding):
    """`.table` has a row for each recorded number; `playtests` describes it. `.left_out` lists the unused plays."""

    left_out: pd.DataFrame


@as_one_job()
def playtests(
    plays: Any,
    versions: Mapping[Any, Scenario],
    *,
    by: str = "Version",
    metric: str | None = None,
    group: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    logged_as: str | int | None = None,
    games: int = GAMES,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Playtests:
    """Compare two versions of a game by real plays, or plan how many plays that takes.

    Plays are compared with others under the same recorded dials, such as the number of players, and both versions'
    means are for one shared mix of those.

    Parameters
    ----------
    plays : path, list of paths, DataFrame, list of dicts, or None
        The log, as for `fit`. With None, the model says how many plays are needed.
    versions : dict
        Two scenarios, under the names that the log gives them. Differences are the second minus the first.
    by : str
        The column that names each play's version.
    metric : str, optional
        The metric or heading to answer for first. By default the game's headline, if the log has it.
    group, columns, logged_as
        As for `fit`.
    games : int
        Simulated for each version.
    seed, jobs, cluster
        As for `run`.

    Returns
    -------
    Playtests
        `.table` is indexed by metric, or by heading for a number that the game does not model. It has the means `a`
        and `b`, their `difference` from `low` to `high`, the plays `n_a` and `n_b`, the difference that the model
        `expected`, the `plays_needed` of each version, and the `more_plays` that this leaves in all. With no log, the
        means and their difference are the model's.

    Examples
    --------
    >>> calm = sim.Scenario("echo")
    >>> plays = [{"Version": "old", "Fun": fun} for fun in (2, 3, 2, 3)]
    >>> plays += [{"Version": "new", "Fun": fun, "score": 7} for fun in (4, 5, 5, 4)]
    >>> found = sim.playtests(plays, {"old": calm, "new": calm.replace(night="stormy")}, games=500, seed=1)
    >>> float(found.table.loc["Fun", "difference"])
    2.0
    """
    if not isinstance(versions, Mapping) or len(set(map(cell_key, versions))) != 2 or len(versions) != 2:
        raise InputError('Give two versions under the names that the log has for them, as in {"v1": a, "v2": b}.')
    names, plans = list(map(str, versions)), same_game(*versions.values())
    executor, warnings = Executor.checked(games, seed, jobs, cluster, plan=plans[0], variants=2), []
    if plays is None:
        found = measure.planned(plans, names, metric, executor)
    else:
        log = read_log(plays, plans, [], columns or {}, logged_as)
        found = measure.compared(plans, names, log, by, group, list(columns or {}), metric, executor)
        warnings = pooled(plans[0], log, groups=group is None, ignoring=[by, *(columns or {})], rules=False)
    sentence, draw = small_print(words.sentence(found), *warnings), functools.partial(chart.draw, found)
    finding = Playtests(sentence, found.table(), draw, size=chart.size(found), detail=words.detail(found))
    finding.left_out = left_out(found.log or Plays())
    return finding
