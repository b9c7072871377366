"""How much play matters: a game's policies in order of strength."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from sim.analysis.core.contests import yardstick
from sim.analysis.strength.ladder import chart, measure, words
from sim.analysis.strength.ladder.measure import Rung
from sim.engines.plan import ROLLOUT, Plan, PolicySpec
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.sizing import DefaultGameCount
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.scenario.policies import read_policy, usual_rollout, with_settings
from sim.scenario.registry import policies_of
from sim.scenario.scenario import Scenario, plan_of

GAMES = DefaultGameCount(10_000)
BUDGETS = (16, 64)


@as_one_job()
def ladder(
    scenario: Scenario,
    games: int = GAMES,
    *,
    policies: Sequence[Any] | None = None,
    budgets: Sequence[int] | None = None,
    search_games: int | None = None,
    metric: str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Finding:
    """How much does skill matter? Rank policies on the same deals.

    In a co-operative game each takes every seat. In a competitive one each takes each seat on every deal, with
    the scenario's policy in the others.

    Parameters
    ----------
    scenario : Scenario
    games : int
        Games for each policy.
    policies : list, optional
        Those to rank beside the scenario's own. By default, all that the game has.
    budgets : list of int, optional
        Policies that look ahead are entered at each. By default `search` gets 16 and 64, and any other 64.
    search_games : int, optional
        Games for each of those: by default a fiftieth of `games`, and at least 40.
    metric : str, optional
        By default the game's first headline metric, or in a competitive game the policy's payoff. There, a column that
        each seat has, such as ``"score"``, is the policy's own, and ``"score_0"`` keeps it in the first seat.
    seed, jobs, cluster
        As for `run`.

    Returns
    -------
    Finding
        Its table has `policy`, `rank`, `estimate`, `low`, `high`, `n`, `budget`, the `lead` over the scenario's policy
        and the `gain` over the next smaller budget. The last two have `_low` and `_high`, which allow for all pairs.

    Examples
    --------
    >>> list(sim.ladder(sim.Scenario("echo"), 500, policies=["random"], seed=1).table["policy"])
    ['noisy', 'random']
    """
    base = plan_of(scenario)
    if len(set(map(str, base.chosen))) > 1:
        raise InputError("A ladder measures policies against one. Give the scenario the same policy in every seat.")
    judged_by, rungs = yardstick(base, metric), _entrants(base, policies, budgets)
    executor = Executor.checked(games, seed, jobs, cluster, plan=base, variants=len(rungs))
    found = measure.climb(base, rungs, judged_by, search_games, executor)
    draw = functools.partial(chart.draw, found)
    return Finding(words.sentence(found), found.table(), draw, size=chart.size(found), detail=words.detail(found))


def _entrants(base: Plan, policies: Sequence[Any] | None, budgets: Sequence[int] | None) -> list[Rung]:
    """The scenario's own policy first."""
    game, usual = base.game, base.chosen[0]

    def at_each_budget(spec: PolicySpec) -> Iterator[PolicySpec]:
        is_open = spec.looks_ahead and spec.takes("budget") and "budget" not in spec.settings
        if not is_open or (budgets is None and policies is not None):
            yield spec
            return
        for budget in budgets if budgets is not None else BUDGETS if spec.name == "search" else BUDGETS[-1:]:
            yield with_settings(game, spec, {"budget": budget})

    named = policies_of(game) if policies is None else [policies] if isinstance(policies, str) else policies
    entrants = {usual.short: usual}
    for spec in (each for policy in named for each in at_each_budget(read_policy(game, policy))):
        plain = spec.rollout is not None and spec.typed()[ROLLOUT] == str(spec.rollout) == usual_rollout(game)
        name = replace(spec, rollout=None).short if plain else spec.short
        if spec not in entrants.values():
            entrants[f"{name} ({len(entrants)})" if name in entrants else name] = spec
    return list(itertools.starmap(Rung, entrants.items()))
