"""What Myriades' studies share: the same deals at another table, the other way of searching, and their words."""

import math
from typing import Any

import pandas as pd

from sim.games.myriades.intents import FOR_EACH_SEAT
from sim.games.myriades.state import STARTING_TILES
from sim.kit import Played
from sim.kit.intervals import Estimate
from sim.kit.phrases import listed

BUILDER, DEDUCTIVE = "builder", "deductive"
SEARCHES = {BUILDER: "players who start building at once", DEDUCTIVE: "players who check every tile first"}
IN_A_LEGEND = {BUILDER: "building at once", DEDUCTIVE: "checking first", "greedy": "by trial and error"}
NUMBERS = ("no", "one", "two", "three", "four", "five")
ASSUMED = "The time scale is assumed until it is fitted to real solo times."


def seats_of(result: Played, dial: str) -> list[Any]:
    """A dial's value, or the policy, for each seat."""
    value = result.policy if dial == "policy" else result.dials[dial]
    each = list(value) if isinstance(value, tuple | list) else [value]
    return each * result.dials["players"] if len(each) == 1 else each


def is_mixed(result: Played, *dials: str) -> bool:
    """Whether the seats differ in any of these dials; by default, in anything."""
    return any(len(set(map(str, seats_of(result, dial)))) > 1 for dial in dials or (*FOR_EACH_SEAT, "policy"))


def table_of(result: Played, players: int, games: int | None = None, **changes: Any) -> Played:
    """The result's own seats, as many as are asked for: the last are left out, or the first come round again."""
    seats = {dial: (seats_of(result, dial) * players)[:players] for dial in (*FOR_EACH_SEAT, "policy")}
    return result.rerun(games, players=players, **seats | changes)


def table_like_first(result: Played, players: int, games: int | None = None, **changes: Any) -> Played:
    """Players who are all like the result's first."""
    first = {dial: seats_of(result, dial)[0] for dial in (*FOR_EACH_SEAT, "policy")}
    return result.rerun(games, players=players, **first | changes)


def most_tiles(result: Played, seat: int = 0) -> int:
    """The tiles that a seat with no handicap holds in its last round."""
    last = seats_of(result, "cards_to_win")[seat] - 1
    return STARTING_TILES + sum(last >= result.dials[dial] for dial in ("fourth_tile_at", "fifth_tile_at"))


def name_of(policy: Any) -> str:
    return str(getattr(policy, "__name__", policy))


def search_in_words(policy: Any) -> str:
    """For a legend."""
    return IN_A_LEGEND.get(name_of(policy), name_of(policy))


def other_search(result: Played) -> str:
    """The way of searching to check a finding against."""
    return BUILDER if name_of(seats_of(result, "policy")[0]) == DEDUCTIVE else DEDUCTIVE


def played_by(result: Played, seats: int = 1) -> str:
    """Small print on the policies of the first seats."""
    names = dict.fromkeys(map(search_in_words, seats_of(result, "policy")[:seats]))
    return f"The way of searching is {listed(names)}."


def clock(seconds: float) -> str:
    return f"{round(seconds) // 60}:{round(seconds) % 60:02d}" if math.isfinite(seconds) else "unknown"


def times(games: pd.DataFrame) -> pd.Series:
    """Seconds, where an unfinished game is slower than any finished one."""
    return games["seconds"].where(games["outcome"] != "truncated", math.inf)


def direction(change: Estimate) -> int:
    """1 or -1 for a change that is clear of zero, and otherwise 0."""
    return 1 if change.low > 0 else -1 if change.high < 0 else 0
