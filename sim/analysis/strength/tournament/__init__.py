"""A round robin between policies."""

import functools
from collections.abc import Sequence
from typing import Any

from sim.analysis.core.contests import has_rivals
from sim.analysis.strength.tournament import chart, measure, words
from sim.engines.plan import WITHOUT, Plan, PolicySpec
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.sizing import DefaultGameCount
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.kit.phrases import listed
from sim.scenario.policies import read_policy, with_settings
from sim.scenario.registry import policies_of
from sim.scenario.scenario import Scenario, plan_of

GAMES = DefaultGameCount(10_000)
MOST_ENTRANTS = 20


@as_one_job()
def tournament(
    scenario: Scenario,
    policies: Sequence[Any] | None = None,
    games: int = GAMES,
    *,
    without: Sequence[str] = (),
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Finding:
    """Play a round robin: does one strategy beat all the others, or do some beat each other in a circle?

    Each policy takes one seat after another, while a rival takes all the rest.

    Parameters
    ----------
    scenario : Scenario
        A competitive game with two seats or more.
    policies : list, optional
        Each as ``policy=`` takes it. By default the scenario's, and the game's others that do not look ahead.
    games : int
        For each policy against each rival, shared evenly between the seats. Unless you give a number, a policy that
        looks ahead plays a fiftieth as many.
    without : list of str
        Kinds of action. For each, the first policy is entered again without it, and the sentence says whether it
        is worth taking. By default there are then no other entrants. ``"NAME:without=KIND"`` does the same.
    seed, jobs, cluster
        As for `sim.run`.

    Returns
    -------
    Finding
        `.table` has a row for each `policy` and `rival`, itself included. `estimate`, with `low` and `high`, is the
        policy's mean payoff: 1 for a win and 0 for a loss with ties split, unless the game has its own.

    Examples
    --------
    >>> found = sim.tournament(sim.Scenario("myriades"), ["builder", "greedy"], 60, seed=1, jobs=1)
    >>> str(found).split(":")[0]
    '"builder" beats "greedy"'
    """
    base = plan_of(scenario)
    if not has_rivals(base):
        raise InputError(
            f"A tournament needs rivals, and this {base.game.title} game has none. Rank policies with ladder."
        )
    entrants = _entrants(base, policies, [without] if isinstance(without, str) else without)
    found = measure.round_robin(base, entrants, games, Executor.checked(games, seed, jobs, cluster))
    draw = functools.partial(chart.draw, found)
    return Finding(words.sentence(found), found.table(), draw, size=chart.size(found), detail=words.detail(found))


def _entrants(base: Plan, policies: Sequence[Any] | None, without: Sequence[str]) -> dict[str, PolicySpec]:
    if policies is not None:
        specs = [read_policy(base.game, each) for each in (policies if _is_list(policies) else [policies])]
    elif without:
        specs = [base.chosen[0]]
    else:
        others = (read_policy(base.game, name) for name in policies_of(base.game))
        specs = [*base.chosen, *(spec for spec in others if not spec.looks_ahead)]
    specs += [
        with_settings(base.game, spec, {WITHOUT: [*spec.without, kind]}) for spec in specs[:1] for kind in without
    ]
    entrants: dict[str, PolicySpec] = {}
    for spec in specs:
        if spec not in entrants.values():
            entrants[f"{spec.short} ({len(entrants) + 1})" if spec.short in entrants else spec.short] = spec
    if not 2 <= len(entrants) <= MOST_ENTRANTS:
        raise InputError(
            f"A tournament takes 2 to {MOST_ENTRANTS} different policies, not {len(entrants)}. "
            f"{base.game.title} has {listed(policies_of(base.game))}."
        )
    return entrants


def _is_list(policies: Any) -> bool:
    return not (isinstance(policies, str) or callable(policies))
