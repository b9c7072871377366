"""A policy's best parameters, and what they gain."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from sim.analysis.core.contests import seated
from sim.analysis.core.settings import settings_across
from sim.analysis.strength.improve import chart, measure, words
from sim.analysis.strength.improve.measure import differing, seats_of
from sim.analysis.strength.improve.parameters import movable, parameters_of, setting_of
from sim.analysis.strength.improve.search import Settings
from sim.engines.plan import Plan, PolicySpec
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.sizing import GameCeiling
from sim.inputs.arguments import argument
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.kit.phrases import listed
from sim.scenario.planning import changed
from sim.scenario.scenario import Scenario, plan_of, scenario_of

GAMES = GameCeiling(60_000)
PLAYED_BESIDE_ROUNDS = 12  # times `games`, roughly; a round plays it about once
MOST_SCENARIOS = 200


class Improvement(Finding):
    """What `sim.improve` found. Its docstring describes the attributes."""

    policy: Any  # a string, unless the policy is a bare function, which no string can name
    improved: bool
    parameters: pd.DataFrame
    scenario: Scenario


@as_one_job()
def improve(
    scenario: Scenario | Sequence[Scenario],
    games: int | None = None,
    *,
    parameters: Sequence[str] | Mapping[str, tuple[float, float] | None] | None = None,
    across: Mapping[str, Sequence[Any]] | None = None,
    robust: bool = False,
    rounds: int | None = None,
    metric: str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Improvement:
    """Tune the parameters of a scenario's policy: would practised players do better, and is there an exploit?

    In a co-operative game the whole table changes its play. In a competitive game one seat at a time does, while
    its rivals play as before. The gain is measured on deals that the search never saw.

    Parameters
    ----------
    scenario : Scenario or list of Scenario
        With several, one set of parameters is fitted to them all, each counting alike. If the seats have different
        policies, the first that has parameters is tuned, in the seats that play it.
    games : int, optional
        Games that measure the gain. The search plays 15 to 70 times as many. The default follows the game's pace.
    parameters : list or dict, optional
        The parameters to tune, or a (low, high) for each. By default all, less those that differ between scenarios.
    across : dict, optional
        Fit over every combination of these values, as in ``{"players": [2, 4]}``. It takes any key that `sweep` does.
    robust : bool
        Fit over plausible worlds, and measure in others, in place of the assumed values as they stand.
    rounds : int, optional
        Generations of the search. By default 12 to 45, by the number of parameters.
    metric : str, optional
        What a co-operative table plays for; by default the game's headline. Rivals always play for payoff.
    seed, jobs, cluster
        As for `sim.run`.

    Returns
    -------
    Improvement
        `.policy` is a string for ``policy=``, and `.scenario` has it in every tuned seat. `.table` has the rows
        "before", "after" and "gain", which is positive for better play. Unless the gain is clear, `.improved` is
        false, `.policy` is the old one and the gain is 0; the row "challenger" always has the gain of the best
        settings tried. `.parameters` has each parameter before and after.

    Examples
    --------
    >>> found = sim.improve(sim.Scenario("myriades"), 120, parameters=["flipping"], rounds=2, seed=1, jobs=1)
    >>> list(found.table.index)
    ['before', 'after', 'gain', 'challenger']
    """
    scenarios: Any = scenario if isinstance(scenario, list | tuple) and scenario else [scenario]
    given = [plan_of(each) for each in scenarios]
    if len(names := {plan.game.name for plan in given}) > 1:
        raise InputError(f"These scenarios are of different games, {listed(sorted(names))}. Give those of one.")
    plans = [
        each.plan for plan in given for each in settings_across(plan, across, max(1, MOST_SCENARIOS // len(given)))
    ]
    spec = next((each for each in plans[0].policies if movable(each)), plans[0].policies[0])
    held = differing(plans, spec)
    space = parameters_of(
        spec, [name for name in movable(spec) if name not in held] if parameters is None else parameters
    )
    rounds = min(10 + 2 * len(space.axes), 45) if rounds is None else argument("rounds", rounds, 1, 10_000)
    variants = PLAYED_BESIDE_ROUNDS + rounds
    executor = Executor.checked(
        GAMES if games is None else games, seed, jobs, cluster, plan=plans[0], variants=variants
    )
    found = measure.improvement(plans, spec, space, metric, rounds, robust, executor)
    finding = Improvement(
        words.sentence(found, all_held=bool(held) or parameters is not None),
        pd.DataFrame(list(found.rows.values()), pd.Index(list(found.rows), name="figure")),
        functools.partial(chart.draw, found),
        size=(6.5, 2.0),
        detail=words.detail(found),
    )
    kept = dict(found.moved) if found.improved else {}
    tuned = replace(spec, settings={key: value for key, value in spec.settings.items() if key not in held} | kept)
    finding.policy = str(tuned) if all(part.named for part in spec.parts) else tuned
    finding.improved, finding.scenario = found.improved, _with_settings(given[0], spec, kept)
    finding.parameters = pd.DataFrame(
        [(key, setting_of(spec, key), kept.get(key, setting_of(spec, key))) for key in space.start],
        columns=["parameter", "before", "after"],
        dtype=object,
    ).set_index("parameter")
    return finding


def _with_settings(plan: Plan, spec: PolicySpec, settings: Settings) -> Scenario:
    if not settings or all(each.name != spec.name for each in plan.chosen):
        return scenario_of(plan)
    own = plan.policies[(seats := seats_of(plan, spec))[0]]
    chosen = seated(plan, {"policy": replace(own, settings={**own.settings, **settings})}, seats).chosen
    return scenario_of(changed(plan, {"policy": chosen[: len(plan.chosen)]}))
