"""Every combination of some dials' values, on the same deals."""

import functools
import math
import os
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from sim.analysis.changes.sweep import chart, measure, words
from sim.analysis.core.settings import named_values, proper_keys
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.metrics import Metric
from sim.execution.sizing import DefaultGameCount
from sim.inputs.dials import brief
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.kit.intervals import Estimate
from sim.scenario.scenario import Scenario, plan_of

GAMES = DefaultGameCount(10_000)
MOST_CELLS = 10_000


class Sweep(Finding):
    """`.metric` names the metric of the sentence and the chart."""

    metric: str
    _metric: Metric

    def grid(self) -> pd.DataFrame:
        """That metric as text, with a column for each value of the last key and a row for the other keys."""
        keys = list(self.table.columns[: -1 - len(Estimate._fields)])
        rows, say = self.table[self.table["metric"] == self.metric], self._metric.say_value
        values = [say(value) if n else "none" for value, n in zip(rows["estimate"], rows["n"], strict=True)]
        if len(keys) == 1:
            ends = zip(rows["low"], rows["high"], strict=True)
            spans = [f"{say(low)} to {say(high)}" if math.isfinite(high - low) else "" for low, high in ends]
            return rows[keys].assign(**{f"{self.metric} ": values, "95% interval": spans})
        grid: dict[tuple[Any, ...], dict[str, str]] = {}
        for (*others, last), value in zip(rows[keys].itertuples(index=False), values, strict=True):
            grid.setdefault(tuple(others), {})[f"{keys[-1]}={brief(last)}"] = value
        return pd.DataFrame([dict(zip(keys, row, strict=False)) | cells for row, cells in grid.items()]).fillna("none")


@as_one_job()
def sweep(
    scenario: Scenario,
    grid: Mapping[str, Iterable[Any]],
    games: int = GAMES,
    *,
    metric: str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    cache: str | os.PathLike[str] | None = None,
) -> Sweep:
    """Play every combination of some values, all on the same deals.

    Parameters
    ----------
    scenario : Scenario
    grid : dict
        The values to try for each dial, cell of a table, ``"policy"`` or ``"policy.NAME"``. Give a list, or a dict
        that names each value, as in ``{"treasures": {"printed": "old.csv", "richer": "new.csv"}}``.
    games : int
        Games for each combination.
    metric : str, optional
        The one for the sentence and the chart. By default, the game's first headline metric.
    seed, jobs, cluster
        As for `run`.
    cache : path, optional
        A folder that keeps finished batches, so that the same sweep resumes or returns at once.

    Returns
    -------
    Finding
        Its table has a row for each combination and metric: the keys, `metric`, `estimate`, `low`, `high` and `n`.
        `.grid()` lays out the chosen metric for reading.

    Examples
    --------
    >>> swept = sim.sweep(sim.Scenario("echo"), {"accuracy": {"children": 0.6, "adults": 0.8}}, 500, seed=1)
    >>> list(swept.grid()["accuracy"])
    ['children', 'adults']
    """
    base = plan_of(scenario)
    given = {key: named_values(key, each) for key, each in proper_keys(base, grid, '{"players": [2, 3]}').items()}
    if (count := math.prod(len(values) for values, _ in given.values())) > MOST_CELLS:
        raise InputError(f"This grid has {count:,} cells, over the limit of {MOST_CELLS:,}. Use fewer values.")
    executor = Executor.checked(games, seed, jobs, cluster, cache, plan=base, variants=count)
    found = measure.grid_of(base, given, metric, executor)
    draw = functools.partial(chart.draw, found)
    swept = Sweep(words.sentence(found), found.table, draw, size=chart.size(found), detail=words.detail(found))
    swept.metric, swept._metric = found.metric.name, found.metric
    return swept
