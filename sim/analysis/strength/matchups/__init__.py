"""Whether factions, characters or parties are even."""

import contextlib
import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from sim.analysis.core.contests import has_rivals, yardstick
from sim.analysis.core.lineups import Fixtures, fixtures_for
from sim.analysis.core.rosters import Roster, roster_of
from sim.analysis.core.settings import Setting, settings_across
from sim.analysis.strength.matchups import chart, measure, words
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.sizing import PATIENCE, DefaultGameCount, games_within
from sim.kit.compiled.state import MOST_SEATS
from sim.kit.declaring.dials import Whole
from sim.kit.errors import InputError
from sim.kit.finding import Finding
from sim.scenario.planning import changed
from sim.scenario.scenario import Scenario, plan_of

GAMES = DefaultGameCount(10_000)
MOST_SETTINGS = 12


class MatchupsFinding(Finding):
    """What `matchups` found. Each table has `estimate`, `low`, `high` and `n`, and a column for each key of `across`.

    Attributes
    ----------
    table : DataFrame
        The mean payoff of each `entrant` in the games that it shares with each `rival`, over all seats. In a
        co-operative game it is the figure of the parties that have both.
    shares : DataFrame
        Each `entrant` over all its games at each number of `players`, beside the figure that is `even`.
    parties : DataFrame
        In a co-operative game, each `party` with its `rank`, best first. Equal ranks are ties.
    """

    shares: pd.DataFrame
    parties: pd.DataFrame


@as_one_job()
def matchups(
    scenario: Scenario,
    dial: str,
    games: int = GAMES,
    *,
    entrants: Any = None,
    across: Mapping[str, Any] | None = None,
    metric: str | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
) -> MatchupsFinding:
    """Are the factions even? Play every line-up in every rotation of the seats.

    Parameters
    ----------
    scenario : Scenario
    dial : str
        A dial with a value for each seat, such as a `kit.OneEach`; or a `kit.Names` that has a name for each seat.
    games : int
        About how many an entrant plays for each of its rivals at each setting, or a party plays.
    entrants : list or dict, optional
        The values to enter, or a dict that names each. By default, all that the dial has.
    across : dict, optional
        Settings to play, as in ``{"players": [2, 4]}``. Without it, `shares` has every player count that the game
        declares, unless the scenario sets one.
    metric : str, optional
        By default the payoff, or in a co-operative game the first headline metric. It may be a column that each seat
        has, such as ``"score"``. A metric of the whole game ranks the line-ups as parties.
    seed, jobs, cluster
        As for `run`.

    Returns
    -------
    MatchupsFinding
        A finding with `shares` and `parties`.

    Examples
    --------
    >>> class Duel(kit.Rules):
    ...     hero = kit.OneEach([{"name": "Giant", "might": 3}, {"name": "Elf", "might": 2}], table="heroes")
    ...     def legal(self, seat):
    ...         return ["fight"]
    ...     def play(self, seat, move):
    ...         self.end(scores=[hero.might for hero in self.hero])
    >>> sim.matchups(sim.Scenario(Duel), "hero", 100, seed=1).table["estimate"].tolist()
    [1.0, 0.0]
    """
    base = plan_of(scenario)
    executor, roster = Executor.checked(games, seed, jobs, cluster), roster_of(base, dial, entrants)
    settings, contests, asked = contests_for(base, roster, across, metric, executor)
    if games is GAMES:
        seconds = sum(each.seconds_for_each_game() for each in contests)
        executor = replace(executor, games=games_within(PATIENCE, seconds, games))
    found = measure.matchups_of(settings, contests, asked, executor)
    draw, detail = functools.partial(chart.draw, found), words.detail(found)
    finding = MatchupsFinding(words.sentence(found), found.table(), draw, size=chart.size(found), detail=detail)
    finding.shares, finding.parties = found.shares_table(), found.parties_table()
    return finding


def contests_for(
    base: Plan, roster: Roster, across: Mapping[str, Any] | None, metric: str | None, executor: Executor
) -> tuple[list[Setting], list[Fixtures], int]:
    """The settings, the line-ups at each, and how many of them were asked for. Other player counts come last."""
    base = roster.unseated(base)
    settings = settings_across(base, across, MOST_SETTINGS)
    if roster.dial.name in settings[0].values:
        raise InputError(f'"{roster.dial.name}" is the dial of the entrants. Take it out of across.')
    contests, asked = [_fixtures(each.plan, roster, metric, executor) for each in settings], len(settings)
    for count in () if across else _other_counts(base, roster):
        with contextlib.suppress(InputError):  # the scenario does not suit that many players
            plan = changed(base, {"players": count})
            if has_rivals(plan) == has_rivals(base):
                contests.append(_fixtures(plan, roster, metric, executor))
                settings.append(Setting({"players": count}, {}, plan))
    if settings[asked:]:
        settings[0] = Setting({"players": base.values["players"]}, {}, base)
    if len({each.are_parties for each in contests}) > 1:
        raise InputError("across: some of these settings have rivals, and some have none. Ask about each kind apart.")
    return settings, contests, asked


def _fixtures(plan: Plan, roster: Roster, metric: str | None, executor: Executor) -> Fixtures:
    judged_by = yardstick(plan, metric)
    if judged_by.metric.percentile or judged_by.metric.column.optional:
        raise InputError(f'"{metric}" has no value in some games or is a percentile. Use a rate or a plain average.')
    return fixtures_for(plan, roster, judged_by, executor.fresh_seed("line-ups"))


def _other_counts(plan: Plan, roster: Roster) -> list[int]:
    """The player counts that the game declares, and that the entrants can fill if they fill the scenario's own."""
    dial = plan.game.all_dials.get("players")
    if not isinstance(dial, Whole) or dial.high >= MOST_SEATS or "players" in plan.given:
        return []
    most = min(dial.high, len(roster.names)) if len(roster.names) >= plan.seats else dial.high
    return [count for count in range(dial.low, most + 1) if count != plan.values["players"]]
