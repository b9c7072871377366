"""Questions about the race between players. Each takes a result and gives a finding."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sim.games.myriades.state import MOST_PLAYERS
from sim.games.myriades.variants import first_policy, first_seat, table_of
from sim.kit import Finding, Played, charts, intervals
from sim.kit.phrases import unfinished

RATIO = "How many times as fast the faster player is"
RATIOS = (1, 1.1, 1.25, 1.5, 1.75, 2)
QUOTED_RATIO = 1.25
HANDICAP_RATIOS = (1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.8, 2, 2.5, 3)
WITH, WITHOUT, HANDICAP = "With tiles 4 and 5", "Three tiles throughout", "Slower player keeps three"
KEEPS_THREE = {WITH: False, WITHOUT: True, HANDICAP: (False, True)}
LISTED_MINUTES = (10, 20)
SLOWEST = 0.01


def _duel(result: Played, policy: Any, ratio: float, rules: str) -> pd.DataFrame:
    """Seat 0 is the faster."""
    slower = max(first_seat(result, "speed") / ratio, SLOWEST)
    return table_of(result, 2, policy, speed=(slower * ratio, slower), handicap=KEEPS_THREE[rules]).games


def _wins(games: pd.DataFrame, seat: int) -> pd.Series:
    return (games["winner"] == seat).fillna(False).astype(bool)


def _played_by(policy: Any) -> str:
    return f"Every seat plays {getattr(policy, '__name__', policy)}."


def catch_up(result: Played) -> Finding:
    """The faster of two players' win share, with and without the extra tiles, and against the handicap."""
    policy = first_policy(result)
    duels = {(rules, ratio): _duel(result, policy, ratio, rules) for rules in KEEPS_THREE for ratio in RATIOS}
    wins = {key: _wins(games, 0) for key, games in duels.items()}
    table = pd.DataFrame(
        {"rules": rules, "ratio": ratio, **intervals.share(won)._asdict()} for (rules, ratio), won in wins.items()
    )
    without, with_tiles = wins[WITHOUT, QUOTED_RATIO], wins[WITH, QUOTED_RATIO]
    change = intervals.difference(without, with_tiles)
    verdict = "help" if change.high < 0 else "hurt" if change.low > 0 else "do not detectably help"
    sentence = (
        f"Tiles 4 and 5 {verdict} the slower player: a rival {QUOTED_RATIO:g} times as fast wins "
        f"{intervals.share(with_tiles).percent()} of games with them and {intervals.share(without).percent()} without, "
        f"a change of {change.points()}."
    )

    def draw(ax: Axes) -> None:
        charts.lines(ax, table, "ratio", "Games won by the faster player", by="rules")
        ax.axhline(0.5, color=charts.GREY, linestyle="--", linewidth=1)
        ax.set(xlabel=RATIO, ylim=(0, 1.02))

    detail = (
        "Two players, alike but for speed. The more a player's speed varies between rounds (the dial unevenness), "
        f"the flatter these curves. {_played_by(policy)}{unfinished(duels.values())}"
    )
    return Finding(sentence, table, draw, size=(8.5, 3.8), detail=detail)


def even_ratio(ratios: Any, shares: Any) -> float:
    """Where falling shares first pass one half: minus infinity if they start below it, infinity if they never do."""
    odds = np.log(np.clip(shares, 1e-9, 1) / np.clip(1 - np.asarray(shares), 1e-9, 1))
    below = np.flatnonzero(odds < 0)
    if not len(below) or not below[0]:
        return -math.inf if len(below) else math.inf
    # Log odds are close to a straight line in the log of the ratio.
    around = [below[0], below[0] - 1]
    return math.exp(np.interp(0, odds[around], np.log(ratios)[around]))


def handicap(result: Played) -> Finding:
    """The gap in speed that keeping three tiles makes up for."""
    policy = first_policy(result)
    duels = {ratio: _duel(result, policy, ratio, HANDICAP) for ratio in HANDICAP_RATIOS}
    table = pd.DataFrame(
        {"ratio": ratio, **intervals.share(games["winner"].dropna() == 1)._asdict()} for ratio, games in duels.items()
    )
    even, low, high = (even_ratio(HANDICAP_RATIOS, table[end]) for end in ("estimate", "low", "high"))
    twice = intervals.Estimate.in_row(table.set_index("ratio").loc[2])
    if table["n"].min() == 0:
        sentence = "Too few games finished to tell what the handicap makes up for."
    else:
        if math.isfinite(even):
            span = f"{max(low, 1):.2f} to {high:.2f}" if math.isfinite(high) else f"{max(low, 1):.2f} or more"
            levels = f"levels two players when the other is {even:.2f} times as fast ({span})"
        elif even > 0:
            levels = f"still wins most games when the other player is {HANDICAP_RATIOS[-1]} times as fast"
        else:
            levels = "makes up for no detectable gap in speed"
        sentence = f"Keeping three tiles {levels}; against one twice as fast, it wins {twice.percent()} of games."

    def draw(ax: Axes) -> None:
        charts.lines(ax, table, "ratio", "Games won by the slower player,\nwho keeps three tiles")
        ax.axhline(0.5, color=charts.GREY, linestyle="--", linewidth=1)
        if math.isfinite(even):
            charts.limit(ax, "level", x=even)
        ax.set(xlabel=RATIO, ylim=(-0.02, 1))

    detail = (
        "To find the ratio for a child and an adult, time both on the same cards, leaving out checks and reveals. "
        f"{_played_by(policy)}{unfinished(duels.values(), counted='in no share here')}"
    )
    return Finding(sentence, table, draw, detail=detail)


def comebacks(result: Played) -> Finding:
    """How often the winner came from behind, among equal players, with and without the extra tiles."""
    policy = first_policy(result)
    players = max(2, result.dials["players"])
    played = {rules: table_of(result, players, policy, handicap=KEEPS_THREE[rules]).games for rules in (WITH, WITHOUT)}
    table = pd.DataFrame(
        {"rules": rules, "behind": f"{cards} or more", **intervals.share(games["deficit"].fillna(0) >= cards)._asdict()}
        for rules, games in played.items()
        for cards in range(1, 5)
    )
    with_tiles, without = played[WITH], played[WITHOUT]
    sentence = (
        f"Among {players} equal players, the winner has come back from two cards behind in "
        f"{intervals.share(with_tiles['comeback']).percent()} of games, against "
        f"{intervals.share(without['comeback']).percent()} without "
        f"tiles 4 and 5; the lead changes {intervals.mean(with_tiles['lead_changes']).number(2, 'times')} a game, "
        f"against {intervals.mean(without['lead_changes']).number()}."
    )

    def draw(ax: Axes) -> None:
        charts.bars(ax, table, "behind", "Share of games", by="rules")
        ax.set_ylabel("Cards by which the winner trailed")

    return Finding(sentence, table, draw, size=(8.5, 3.6), detail=_played_by(policy) + unfinished(played.values()))


def length(result: Played) -> Finding:
    """Minutes that a game lasts, by player count."""
    policy = first_policy(result)
    played = {players: table_of(result, players, policy).games for players in range(1, MOST_PLAYERS + 1)}
    lengths = {"Median": 0.5, "90th percentile": 0.9}
    table = pd.DataFrame(
        {"players": players, "game": name, **intervals.quantile(games["seconds"] / 60, point)._asdict()}
        for name, point in lengths.items()
        for players, games in played.items()
    )
    medians = table[table["game"] == "Median"].set_index("players")
    sentence = (
        f"The median game lasts {intervals.Estimate.in_row(medians.loc[2]).number(2, 'minutes')} with two players and "
        f"{intervals.Estimate.in_row(medians.loc[MOST_PLAYERS]).number()} with five; "
        "the mean number of rounds goes from "
        f"{intervals.mean(played[2]['rounds']).number()} to "
        f"{intervals.mean(played[MOST_PLAYERS]['rounds']).number()}."
    )

    def draw(ax: Axes) -> None:
        charts.lines(ax, table, "players", "Minutes", by="game", percent=False)
        for minutes, which in zip(LISTED_MINUTES, ("shortest", "longest"), strict=True):
            charts.limit(ax, f"{which} listed length", y=minutes)
        ax.set(xlabel="Players", ylim=(0, 1.12 * max(*LISTED_MINUTES, table["estimate"].max())))

    detail = (
        f"The time scale is assumed, and setting up is left out. Listed lengths are from reviews. {_played_by(policy)}"
        f"{unfinished(played.values(), counted='at the time that they stopped')}"
    )
    return Finding(sentence, table, draw, size=(8.5, 3.6), detail=detail)
