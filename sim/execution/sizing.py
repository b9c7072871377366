"""How many games an analysis plays when the user does not say. Nothing here reads a clock."""

import logging
from typing import Any

from sim.engines.choosing import engine_for, is_stepped
from sim.engines.plan import Plan
from sim.inputs.arguments import game_count

# Seconds are those of one quick core. A shared server takes up to three times as long.
WAIT, WAIT_GROWTH = 10.0, 0.35  # seconds for one variant; a hundred variants get five times that
PATIENCE = 100.0  # seconds, for an analysis of a whole sheet or of all the sources of chance
LONG_WAIT = 150.0  # seconds
SIZES = [digit * 10**power for power in range(1, 7) for digit in (1, 2, 5)]
SHARE_FOR_A_SEARCH, FEWEST_FOR_A_SEARCH = 50, 40


class DefaultGameCount(int):
    """A default number of games, which `sized` lowers for a slow game. A user's own number is never lowered.

    A default suits compiled rules as it stands, unless it is only a `ceiling` or a learned player has a seat.
    """

    ceiling = False


class GameCeiling(DefaultGameCount):
    """A default that follows the pace of compiled rules too."""

    ceiling = True


def seconds_a_game(plan: Plan) -> float:
    """About how long one game takes on one core."""
    return engine_for(plan.game).seconds_a_game(plan)


def games_within(seconds: float, seconds_each: float, most: int) -> int:
    """`most` games if they fit into so many seconds, and otherwise the largest round number that does."""
    if seconds_each * most <= seconds:
        return int(most)
    return min(int(most), max((size for size in SIZES if size * seconds_each <= seconds), default=SIZES[0]))


def sized(games: Any, plan: Plan, variants: float = 1) -> int:
    """The user's number of games; or a default, lowered until so many variants of the plan make a short wait."""
    if not isinstance(games, DefaultGameCount):
        return game_count(games)
    if not (games.ceiling or is_stepped(plan.game) or any(spec.is_learned for spec in plan.chosen)):
        return int(games)
    return games_within(WAIT * max(variants, 1) ** WAIT_GROWTH, seconds_a_game(plan) * variants, games)


def default_for_a_search(games: int) -> DefaultGameCount:
    """For a policy that looks ahead, where others play so many games."""
    return DefaultGameCount(max(min(games, FEWEST_FOR_A_SEARCH), games // SHARE_FOR_A_SEARCH))


def forewarn(seconds: float, cores: int) -> None:
    """Before work of up to so many seconds of one core, say how long it may take, if that is long."""
    if (wait := seconds / cores) > LONG_WAIT:
        time = f"{wait / 60:.0f} minutes" if wait < 7200 else f"{wait / 3600:.0f} hours"
        logging.getLogger("boardsim.waiting").warning(f"This may take up to about {time}. Fewer games take less.")
