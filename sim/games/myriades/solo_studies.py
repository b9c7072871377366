"""Questions about one player and the puzzle. Each takes a result and gives a finding."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, PercentFormatter, ScalarFormatter

from sim.games.myriades.setup import card_label, slowest_first, solution_counts
from sim.games.myriades.state import TILE_COUNTS
from sim.games.myriades.variants import first_policy, table_of
from sim.kit import Finding, Played, charts, intervals
from sim.kit.phrases import unfinished

ASSUMED = "The time scale is assumed until it is fitted to real solo times."
UNFINISHED = "Unfinished"
SPEEDS = {"deductive": (0.7, 1, 1.4, 2), "greedy": (0.7, 1, 1.4, 2), "random": (1, 2)}
THINNED = {"deductive": 1, "greedy": 5, "random": 50}  # a worse search takes that much longer to simulate
FEWEST_GAMES = 200
FINE_SPEEDS = tuple(2 ** (step / 6) for step in range(-6, 10))
LOGGED_GAMES = 6000


def _clock(seconds: float) -> str:
    return f"{round(seconds) // 60}:{round(seconds) % 60:02d}" if np.isfinite(seconds) else "unknown"


def _time(seconds: intervals.Estimate) -> str:
    return f"{_clock(seconds.estimate)} ({_clock(seconds.low)} to {_clock(seconds.high)})"


def _times(games: pd.DataFrame) -> pd.Series:
    """An unfinished game is slower than any finished one."""
    return games["seconds"].where(games["outcome"] != "truncated", np.inf)


def _median(games: pd.DataFrame) -> str:
    median = intervals.quantile(_times(games), 0.5)
    return _time(median) if np.isfinite(median.estimate) else "unknown, since most games do not finish"


def _rank_names(result: Played) -> list[str]:
    """Each with its limit, slowest first."""
    return [
        rank.name + ("" if rank.seconds is None else f": {'to' if rank.inclusive else 'under'} {_clock(rank.seconds)}")
        for rank in slowest_first(result.dials["ranks"])
    ]


def _rank_shares(games: pd.DataFrame) -> list[dict[str, Any]]:
    return [{"rank": name, **intervals.share(games["rank"] == name)._asdict()} for name in games["rank"].cat.categories]


def ranks(result: Played) -> Finding:
    """Where solo players land among the ranks, by speed and policy."""
    count = len(result.games)
    played = {
        (policy, speed): table_of(
            result, 1, policy, max(count // THINNED[policy], min(count, FEWEST_GAMES)), speed=speed
        ).games
        for policy, speeds in SPEEDS.items()
        for speed in speeds
    }
    table = pd.DataFrame(
        {"policy": policy, "speed": speed, **row}
        for (policy, speed), games in played.items()
        for row in [*_rank_shares(games), {"rank": UNFINISHED, **intervals.share(games["rank"].isna())._asdict()}]
    )
    typical = played["deductive", 1]
    usual = max(_rank_shares(typical), key=lambda row: row["estimate"])
    earned = (
        f', and most often earns "{usual["rank"]}", in {intervals.Estimate.in_row(pd.Series(usual)).percent()} of games'
    )
    sentence = (
        f"At speed 1 a deductive player's median time is {_median(typical)}{earned * bool(usual['estimate'])}; "
        f"a greedy player's is {_median(played['greedy', 1])}."
    )

    def draw(ax: Axes) -> None:
        names = _rank_names(result)
        places = [place + 0.5 * list(SPEEDS).index(policy) for place, (policy, _) in enumerate(played)]
        for place, (_, shares) in zip(places, table.groupby(["policy", "speed"], sort=False), strict=True):
            charts.stacked(ax, place, shares.iloc[:-1], range(len(names)), len(names))
            if (left := shares["estimate"].iloc[-1]) >= 0.2:
                ax.text(1 - left / 2, place, f"{left:.0%} unfinished", ha="center", va="center", fontsize=9)
        ax.set_yticks(places, [f"{policy}, speed {speed:g}" for policy, speed in played])
        ax.invert_yaxis()
        ax.set_xlabel("Share of solo games")
        charts.stacked_legend(ax, names, "Rank")

    widest = ((table["high"] - table["low"]) / 2).groupby(table["policy"], sort=False).max()
    known = ", ".join(f"±{100 * half:.1f} for {policy}" for policy, half in widest.items())
    return Finding(sentence, table, draw, size=(8.5, 4.2), detail=f"{ASSUMED} Shares are known, in points, to {known}.")


def rank_cuts(result: Played) -> Finding:
    """How well a rank tells one player from another, given how much one player's times vary."""
    policy = first_policy(result)
    played = {speed: table_of(result, 1, policy, speed=speed).games for speed in FINE_SPEEDS}
    table = pd.DataFrame({"speed": speed, **row} for speed, games in played.items() for row in _rank_shares(games))
    limits = [rank.seconds for rank in result.dials["ranks"] if rank.seconds is not None] or [0]
    middle = (min(limits) + max(limits)) / 2
    speed = min(played, key=lambda speed: abs(_times(played[speed]).median() - middle))
    games = played[speed]
    earned, pairs = games["rank"].cat.codes.to_numpy(), len(games) // 2
    first, second = earned[:pairs], earned[pairs : 2 * pairs]
    same = intervals.rate(int(((first == second) & (first >= 0)).sum()), pairs)
    quick, slow = (_time(intervals.quantile(_times(games), point)) for point in (0.1, 0.9))
    sentence = (
        f"A player of speed {speed:.2f}, whose median is {_median(games)}, earns the same rank twice running "
        f"{same.percent()} of the time: one game in ten takes under {quick}, and one in ten over {slow}."
    )

    def draw(ax: Axes) -> None:
        charts.lines(ax, table, "speed", "Share of solo games", by="rank")
        charts.legend(ax, ax.get_lines(), _rank_names(result), "Rank")
        ax.set(xscale="log", xlabel="Speed (1 is a typical adult)")
        ax.set_xticks([0.5, 0.7, 1, 1.4, 2, 2.8], ["0.5", "0.7", "1", "1.4", "2", "2.8"])
        ax.set_xticks([], minor=True)
        ax.yaxis.set_major_formatter(PercentFormatter(1.0))

    detail = (
        "A well-cut rank has a tall peak of its own. The player quoted is the one whose median is nearest the middle "
        f"of the limits. {ASSUMED}{unfinished(played.values(), counted='in no rank')}"
    )
    return Finding(sentence, table, draw, size=(8.5, 3.8), detail=detail)


def _extremes(solves: pd.DataFrame) -> str:
    """Choosing the hardest card on the games that also measure it would overstate it."""
    choosing, measuring = solves[solves["game"] % 2 == 0], solves[solves["game"] % 2 == 1]
    means = choosing[choosing["card"].isin(measuring["card"])].groupby("card")["solving"].mean()
    if means.empty:
        return "Too few cards were solved to name the hardest."
    hardest, easiest = (
        (card, intervals.mean(measuring.loc[measuring["card"] == card, "solving"]).number(0, "s"))
        for card in (means.idxmax(), means.idxmin())
    )
    return (
        f"Among the hardest cards is {hardest[0]}, at {hardest[1]}; among the easiest, {easiest[0]}, at {easiest[1]}."
    )


def _few_against_many(solves: pd.DataFrame) -> str:
    """With the most tiles, where the number of solutions varies most."""
    last = solves[solves["tiles"] == solves["tiles"].max()]
    cut = int(last["solutions"].median()) if len(last) else 0
    few, many = last.loc[last["solutions"] <= cut, "solving"], last.loc[last["solutions"] > cut, "solving"]
    if min(len(few), len(many)) < 2:
        return ""
    return (
        f" With {last['tiles'].iloc[0]} tiles, cards with up to {cut} solution{'s' * (cut > 1)} take "
        f"{intervals.mean(few).number(0, 's')}, and those with more take {intervals.mean(many).number(0, 's')}."
    )


def cards(result: Played) -> Finding:
    """Each card's solutions against the time that a lone player takes to solve it."""
    policy = first_policy(result)
    solo, deck = table_of(result, 1, policy, min(len(result.games), LOGGED_GAMES)), result.dials["cards"]
    counted = pd.DataFrame(
        {"card": card_label(card), "tiles": tiles, "solutions": int(count)}
        for card, counts in zip(deck, solution_counts(result.dials["tiles"], deck), strict=True)
        for tiles, count in zip(TILE_COUNTS, counts, strict=True)
        if card.copies
    ).drop_duplicates()
    events = solo.events(LOGGED_GAMES)
    takes = events.loc[events["event"] == "take", ["game", "card", "tiles", "solving"]]
    solves = takes.astype({"tiles": int, "card": str}).merge(counted.astype({"card": str}))
    times = {key: group.to_numpy() for key, group in solves.groupby(["card", "tiles"])["solving"]}
    table = pd.DataFrame(
        row | intervals.mean(times.get((row["card"], row["tiles"]), []))._asdict() for row in counted.to_dict("records")
    )

    def draw(ax: Axes) -> None:
        handles = []
        for place, tiles in enumerate(TILE_COUNTS):
            rows = table[(table["tiles"] == tiles) & (table["n"] > 1)]
            # Cards with the same number of solutions stand side by side, so that their intervals can be told apart.
            spread = rows.groupby("solutions")["estimate"].rank(pct=True) - 0.5
            across = rows["solutions"] * (1 + 0.3 * spread / np.sqrt(rows["solutions"]))
            errors = rows["high"] - rows["estimate"]
            style: dict[str, Any] = {"fmt": "osD"[place], "markersize": 3, "elinewidth": 0.6}
            handles.append(ax.errorbar(across, rows["estimate"], errors, color=charts.PALETTE[place], **style))
        charts.legend(ax, handles, [f"{tiles} tiles" for tiles in TILE_COUNTS])
        ax.set_xlim(0.8, 1.25 * table["solutions"].max())
        ax.set(xscale="log", xlabel="Solutions (a dot for each card)", ylabel="Mean seconds to solve", ylim=(0, None))
        ax.set_xticks([n for n in (1, 2, 3, 5, 10, 20, 50, 100, 1000) if n <= ax.get_xlim()[1]])
        ax.xaxis.set_major_formatter(ScalarFormatter())
        ax.xaxis.set_minor_formatter(NullFormatter())
        ax.grid(axis="y", color=charts.FAINT)

    detail = (
        "Solutions are counted exactly. The two cards are chosen on half of the games and measured on the other half, "
        f"over all tile counts. {ASSUMED}{unfinished([solo.games], counted='only for the cards that were solved')}"
    )
    return Finding(_extremes(solves) + _few_against_many(solves), table, draw, size=(8, 4.2), detail=detail)
