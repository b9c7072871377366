"""How much of a result is luck, and whose."""

import functools
from dataclasses import replace
from typing import Any

import pandas as pd

from sim.analysis.core.wording import chosen_metric
from sim.analysis.luck import chart, measure, words
from sim.engines.plan import Plan, PolicySpec
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.metrics import Metric, find_metric
from sim.execution.sizing import PATIENCE, DefaultGameCount, games_within, seconds_a_game
from sim.inputs.arguments import MOST_GAMES, argument
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.results.replay import Replay
from sim.scenario.policies import read_policy, with_settings
from sim.scenario.scenario import Scenario, plan_of

GAMES = DefaultGameCount(20_000)
WEAKER_SKILL = 0.5
FIRST_LOOK = 10  # games, to count the sources
OTHER_PLAYINGS = 6  # of each deal, besides one for each source


class LuckFinding(Finding):
    """What `luck` found.

    Attributes
    ----------
    table : DataFrame
        By source, with "decisions" for the players' own chance. `share`, `low` and `high` are its part of the variance,
        and the parts add up to 1. `total` counts in full what it does together with others, and `changes` is the share
        of games whose result changes when it is drawn anew. `alone` is the part that would go if its draws were fixed.
    setup : DataFrame
        One row: the `share` of the variance that the setup alone decides, with `low` and `high`.
    deals : DataFrame
        The worst and best setups found: `end`, `game` and the metric from there. Empty if setups do not clearly differ.
    traits : DataFrame
        Each column that the setup fixes, and that clearly differs between the `worst` fifth of setups and the `best`.
    weaker : DataFrame
        How the weaker policy does, and then the scenario's own.
    seed : int
        That of the games in `deals`.
    """

    setup: pd.DataFrame
    deals: pd.DataFrame
    traits: pd.DataFrame
    weaker: pd.DataFrame
    seed: int
    _scenario: Scenario

    def replay(self, game: int) -> Replay:
        """One playing from the setup of a game in `deals`, with every event."""
        return Replay(self._scenario, self.seed, argument("game", game, 0, MOST_GAMES))


@as_one_job()
def luck(
    scenario: Scenario,
    games: int = GAMES,
    *,
    metric: str | None = None,
    weaker: Any = None,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> LuckFinding:
    """How much is luck? Find each deck's and die's share of the result, the setup's, and a weaker player's chances.

    Parameters
    ----------
    scenario : Scenario
    games : int
        The number of deals. Each is played once for every source of chance, and about six times more.
    metric : str, optional
        By default the game's first headline metric. A column that each seat has, such as ``"score"``, is the first
        seat's unless you name another's, as in ``"score_1"``.
    weaker : optional
        A weaker policy, as ``policy=`` takes it. By default "random", or a learned player at half its skill.
    seed, jobs, cluster
        As for `run`.

    Returns
    -------
    LuckFinding
        A finding with `setup`, `deals`, `traits`, `weaker` and `replay`.

    Examples
    --------
    >>> found = sim.luck(sim.Scenario("echo"), 200, metric="score", seed=1)
    >>> round(float(found.table["share"].sum()), 6)
    1.0
    """
    plan = plan_of(scenario)
    measured, rival = _metric(plan, metric), _weaker(plan, weaker)
    executor = Executor.checked(games, seed, jobs, cluster)
    if games is GAMES:
        playings = len(measure.census(plan, measured, FIRST_LOOK, executor)[1]) + OTHER_PLAYINGS
        executor = replace(executor, games=games_within(PATIENCE, playings * seconds_a_game(plan), games))
    found = measure.luck_of(plan, measured, rival, executor)
    draw = functools.partial(chart.draw, found)
    finding = LuckFinding(
        words.sentence(found), found.table(), draw, size=chart.size(found), detail=words.detail(found)
    )
    finding.setup = pd.DataFrame([found.setups.share[:3]], columns=["share", "low", "high"])
    finding.deals, finding.traits, finding.weaker = found.deals_table(), found.traits_table(), found.weaker_table()
    finding.seed, finding._scenario = found.seed, scenario
    return finding


def _metric(plan: Plan, name: str | None) -> Metric:
    of_first_seat = name and not find_metric(plan.columns, name) and find_metric(plan.columns, f"{name}_0")
    metric = of_first_seat or chosen_metric(plan, name)
    if metric.percentile:
        whole = metric.name.partition(".")[0]
        raise InputError(f'"{metric.name}" is a percentile, which no one game has. Use "{whole}".')
    return metric


def _weaker(plan: Plan, given: Any) -> PolicySpec | None:
    """None where the players are already as weak as that."""
    if given is None and (own := plan.chosen[0]).is_learned:
        return with_settings(plan.game, own, {"skill": WEAKER_SKILL * own.settings.get("skill", 1)})
    spec = read_policy(plan.game, "random" if given is None else given)
    return None if given is None and spec in plan.chosen else spec
