"""Is it exciting to the end? Measures of each side's chance of winning, turn by turn."""

import functools
from dataclasses import replace

import numpy as np
import pandas as pd

from sim.analysis.drama import chart, measure, words
from sim.engines.choosing import is_stepped
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.sizing import games_within, seconds_a_game
from sim.inputs.arguments import argument
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.scenario.scenario import Scenario, plan_of

FEW_PLAYOUTS, MANY_PLAYOUTS = 256, 1024
FEWEST_GAMES, MOST_GAMES = 20, 1000  # by default
WAIT, LONGEST_WAIT = 50, 900  # seconds of one core
COPYING_SECONDS = 0.0002  # for a game in Python


class Drama(Finding):
    """What `sim.drama` found. `games` has each game's measures, and `curves` the chances in the first few games."""

    games: pd.DataFrame
    curves: pd.DataFrame


@as_one_job()
def drama(
    scenario: Scenario,
    games: int | None = None,
    *,
    playouts: int | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> Drama:
    """Is it exciting to the end? Lead changes, comebacks, how early games are decided, and close finishes.

    At the start of each turn, copies of the game are played to the end to find each side's chance of winning.
    In a co-operative game the two sides are the table and the game.

    Parameters
    ----------
    scenario : Scenario
        Its policies play both the games and their copies.
    games : int, optional
        Games to follow: those of `sim.run` with this seed. By default 20 to 1,000, fewer for a slow game.
    playouts : int, optional
        Copies played on from each turn, at least 16. By default 1,024, or 256 for a slow game.
    seed, jobs, cluster
        As for `sim.run`.

    Returns
    -------
    Finding
        `.table` has `estimate`, `low`, `high` and `n`, indexed by metric. `lead_changes` is for one game; `comeback`
        and `close_finish` are shares of games; `decided_at` is a share of a game's turns. `.detail` defines them.
        `.games` has them for each game, and `.curves` each seat's `chance` by `turn` in the first five.

    Examples
    --------
    >>> import sim
    >>> found = sim.drama(sim.Scenario("echo"), games=20, seed=1)
    >>> list(found.table.index)
    ['lead_changes', 'comeback', 'decided_at', 'close_finish']
    """
    plan = plan_of(scenario)
    executor = Executor.checked(FEWEST_GAMES if games is None else games, seed, jobs, cluster)
    playouts = None if playouts is None else argument("playouts", playouts, 16, 100_000)
    seconds = _seconds_a_copy(executor, plan)
    playouts = playouts or (MANY_PLAYOUTS if seconds * MANY_PLAYOUTS * MOST_GAMES / 2 <= WAIT else FEW_PLAYOUTS)
    if games is None:
        executor = replace(executor, games=_default_games(seconds * playouts))
    found = measure.tension(plan, playouts, executor)
    table = pd.DataFrame(found.estimates.values(), index=pd.Index(list(found.estimates), name="metric"))
    draw = functools.partial(chart.draw, found)
    finding = Drama(words.sentence(found), table, draw, size=(6.5, 3.6), detail=words.detail(found))
    finding.games = found.games
    finding.curves = pd.DataFrame(
        [
            (game, turn + 1, seat, chance)
            for game, curve in found.curves.items()
            for (turn, seat), chance in np.ndenumerate(curve)
        ],
        columns=["game", "turn", "seat", "chance"],
    )
    return finding


def _seconds_a_copy(executor: Executor, plan: Plan) -> float:
    """About how long one copy from every turn of a game takes. It follows from the seed, not from the clock."""
    quick = replace(plan, chosen=tuple(spec.rollout or spec for spec in plan.chosen))
    turns = executor.tallies([quick], games=FEWEST_GAMES, only=["turns"])[0]["turns"].estimate
    return (turns + 1) * (seconds_a_game(plan) / 2 + (COPYING_SECONDS if is_stepped(plan.game) else 0))


def _default_games(seconds: float) -> int:
    """As many games of so many seconds each as make a short wait."""
    if seconds * FEWEST_GAMES > LONGEST_WAIT:
        raise InputError(
            f"Following even {FEWEST_GAMES} games would take about {seconds * FEWEST_GAMES / 60:,.0f} minutes of one "
            "core. Use a quicker policy or fewer playouts, or give `games` to go ahead."
        )
    return max(FEWEST_GAMES, games_within(WAIT, seconds, MOST_GAMES))
