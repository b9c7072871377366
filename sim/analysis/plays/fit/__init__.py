"""Dials estimated from real playtests, and the worlds that those leave."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from sim.analysis.core.axes import Axis
from sim.analysis.plays.fit import chart, measure, words
from sim.analysis.plays.fit.likelihood import MOST_DIALS
from sim.analysis.plays.observations import left_out, pooled, read_log
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.sizing import DefaultGameCount
from sim.inputs.dials import dial_named, read_single
from sim.inputs.values import Unreadable
from sim.kit.declaring.dials import Number, Whole
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.scenario.scenario import Scenario, plan_of, scenario_of

GAMES = DefaultGameCount(20_000)


class Fit(Finding):
    """What `fit` found.

    Attributes
    ----------
    table : DataFrame
        Each dial's `estimate`, with `low` and `high` if the other inputs are as given, and `assumed_low` and
        `assumed_high` if they may be anything plausible. `identified` is false if the plays cannot pin it down,
        or if the interval reaches an end of the search that the dial could go beyond.
    scenario : Scenario
        With the estimates, and the doubt that the plays leave.
    observed : DataFrame
        Real plays beside simulated ones.
    left_out : DataFrame
        The plays that could not be used, and why.
    fits : bool
        False if the model, at its best, would rarely give plays like these.
    """

    scenario: Scenario
    observed: pd.DataFrame
    left_out: pd.DataFrame
    fits: bool


@as_one_job()
def fit(
    scenario: Scenario,
    plays: Any,
    dials: str | Sequence[str] | Mapping[str, tuple[float, float]],
    *,
    group: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    logged_as: str | int | None = None,
    games: int = GAMES,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Fit:
    """Estimate up to three dials from real plays, and weigh the plausible worlds by them.

    Parameters
    ----------
    scenario : Scenario
    plays : path, list of paths, DataFrame or list of dicts
        A table, a BG Stats export or BoardGameGeek XML.
    dials : str, list or dict
        The numeric dials to estimate. A dict gives each a range to search, as in ``{"accuracy": (0.5, 1)}``.
    group : str, optional
        The column that says who played. Plays by one group are alike, so they count for less than separate ones.
    columns : dict, optional
        Maps your headings to result columns and dials, or to None to ignore them.
    logged_as : str or int, optional
        The game's name or BoardGameGeek number in the log.
    games : int
        Simulated for each value that is tried.
    seed, jobs, cluster
        As for `run`.

    Returns
    -------
    Fit
        With `.table`, `.scenario`, `.observed`, `.left_out` and `.fits`.

    Examples
    --------
    >>> plays = [{"score": score} for score in (7, 5, 9, 6, 7, 8)]
    >>> fitted = sim.fit(sim.Scenario("echo"), plays, "accuracy", games=1000, seed=1)
    >>> 0.5 < fitted.scenario.dials["accuracy"] < 0.95
    True
    """
    plan = plan_of(scenario)
    ranges = _ranges(plan, dials)
    executor = Executor.checked(games, seed, jobs, cluster, plan=plan, variants=50 * len(ranges))
    log = read_log(plays, [plan], list(ranges), columns or {}, logged_as)
    found = measure.estimation(plan, log, ranges, group, executor)
    warnings = pooled(plan, log, groups=group is None, ignoring=columns or {})
    sentence, draw = words.sentence(found, warnings, grouped=group is not None), functools.partial(chart.draw, found)
    result = Fit(sentence, found.table, draw, size=chart.size(found), detail=words.detail(found))
    result.scenario, result.observed = scenario_of(found.plan), found.observed
    result.left_out, result.fits = left_out(log), found.fits
    return result


def _ranges(plan: Plan, dials: Any) -> dict[str, Axis]:
    wanted = dials if isinstance(dials, Mapping) else dict.fromkeys([dials] if isinstance(dials, str) else dials)
    if not 1 <= len(wanted) <= MOST_DIALS:
        raise InputError(f"Fit one to {MOST_DIALS} dials at a time, not {len(wanted)}.")
    ranges = {}
    for name, ends in wanted.items():
        dial = dial_named(plan.game, name)
        if not isinstance(dial, Number | Whole):
            raise InputError(f"{dial.name} is not a number, so it cannot be fitted. Give it as a column of the plays.")
        usual = max(dial.source.between or (0,)) or (dial.default if not callable(dial.default) else 1)
        try:
            low, high = (read_single(dial, end) for end in ends or (dial.low, min(dial.high, max(10 * usual, 1))))
        except (Unreadable, ValueError, TypeError) as error:
            raise InputError(f"{dial.name}: give the range to search as (low, high). {error}") from None
        if not -math.inf < low < high:
            raise InputError(f"{dial.name}: give the range to search as (low, high), with the lower end first.")
        # A dial with no limit is searched far beyond its usual values, and must still be searched finely among them.
        unit = low if high > 20 * low > 0 else usual / 10 if not ends and high < dial.high and usual > 0 else 0
        ranges[dial.name] = Axis(low, high, isinstance(dial, Whole), unit)
    return ranges
