"""A player that learns a game from its rules alone."""

import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from sim.analysis.core.settings import settings_across
from sim.engines.network.player import SUFFIX, Player
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.pupils import with_players
from sim.inputs.arguments import game_count
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.learning import chart, measure, schooling, words
from sim.scenario.planning import is_policy_key
from sim.scenario.policies import learned_policy, read_policy
from sim.scenario.scenario import Scenario, plan_of, scenario_of

MOST_VARIANTS = 200


class LearnedPlayer(Finding):
    """What `sim.learn` found. Its docstring describes the attributes."""

    policy: Any
    scenario: Scenario
    curve: pd.DataFrame
    moves: pd.DataFrame
    worth: pd.DataFrame
    games: int
    still_improving: bool
    _player: Player

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the player to an .npz file, which ``policy=`` then takes by its path."""
        if Path(path).suffix.lower() != SUFFIX:
            raise InputError(f"{path}: the name of a saved player must end in {SUFFIX}.")
        self._player.save(Path(path))


@as_one_job()
def learn(
    scenario: Scenario,
    games: int | None = None,
    *,
    start: Any = None,
    across: Mapping[str, Sequence[Any]] | None = None,
    progress: str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> LearnedPlayer:
    """What is the best way to play? Learn a player by self-play, from what each seat sees and its legal moves.

    Ctrl-C ends the training and keeps the best player so far.

    Parameters
    ----------
    scenario : Scenario
        Its policy plays no part in the training. It is one of the rivals that the player is measured against.
    games : int, optional
        The most games to train on. By default, what takes about two minutes on two cores.
    start : policy, optional
        A policy to begin by imitating, or an earlier player to train on.
    across : dict, optional
        Dials or cells with a list of values each, as in ``{"players": [2, 4]}``. One player learns them all.
    progress : str, optional
        A column of which more shows progress towards a win. By default the player finds one.
    seed, jobs, cluster
        As for `run`. The same seed gives the same player on any workers.

    Returns
    -------
    Finding
        Its table is indexed by rival: `random`, the game's own policies and the player's earlier selves. `estimate`,
        `low` and `high` are the player's mean payoff, `theirs` is the rival's, and `lead` the difference. `policy` is
        for ``policy=``, `scenario` has it in every seat, and ``save("player.npz")`` writes it. `curve` is the learning
        curve, `moves` says how often it takes each move and when, and `worth` what it loses without each kind.

    Examples
    --------
    >>> player = sim.learn(sim.Scenario("echo"), 100, seed=1)
    >>> player.table.index[0]
    'random'
    >>> len(sim.run(sim.Scenario("echo", policy=player.policy), 10, seed=1).games)
    10
    """
    base, executor = plan_of(scenario), Executor.checked(1, seed, jobs, cluster)
    count = None if games is None else game_count(games)
    if any(map(is_policy_key, across or ())):
        raise InputError(
            "across: a player learns over dials and cells, not over policies. To begin from one, use start=."
        )
    plans = [setting.plan for setting in settings_across(base, across, MOST_VARIANTS)]
    course = schooling.course_for(plans, _start(base, start, executor), executor.seed, schooling.SECONDS)
    found = measure.learning(replace(course, games=count, progress=progress), executor)
    finding = LearnedPlayer(
        words.sentence(found),
        found.table(),
        functools.partial(chart.draw, found),
        size=chart.SIZE,
        detail=words.detail(found),
    )
    finding._player, finding.policy = found.player, learned_policy(base.game, found.player)
    finding.scenario = scenario_of(replace(base, chosen=(finding.policy,)))
    finding.curve, finding.worth = measure.estimates(found.curve, "games"), measure.estimates(found.worth, "kind")
    finding.moves, finding.games = found.moves, found.player.schooling.games
    finding.still_improving = found.player.schooling.still_improving
    return finding


def _start(plan: Plan, start: Any, executor: Executor) -> Any:
    if start is None:
        return None
    spec = read_policy(plan.game, start.policy if isinstance(start, LearnedPlayer) else start)
    return with_players([replace(plan, chosen=(spec,))], executor.workers)[0].chosen[0]
