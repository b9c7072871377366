"""Questions about one player and the puzzle. Each takes a result and gives a finding."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import NullFormatter, PercentFormatter, ScalarFormatter

from sim.games.myriades.setup import card_label, slowest_first, solution_counts
from sim.games.myriades.state import TILE_COUNTS
from sim.games.myriades.variants import (
    ASSUMED,
    NUMBERS,
    SEARCHES,
    clock,
    direction,
    is_mixed,
    name_of,
    other_search,
    played_by,
    search_in_words,
    seats_of,
    table_like_first,
    times,
)
from sim.kit import Finding, Played, charts, intervals
from sim.kit.phrases import capital, listed, percent, player, rounded, unfinished

UNFINISHED = "Unfinished"
USUAL_SPEEDS = (0.7, 1, 1.4, 2)
SPEEDS = {"builder": USUAL_SPEEDS, "deductive": USUAL_SPEEDS, "greedy": USUAL_SPEEDS, "random": (1, 2)}
THINNED = {"greedy": 5, "random": 50}  # a worse search takes that much longer to simulate
FEWEST_GAMES = 200
FINE_SPEEDS = tuple(2 ** (step / 6) for step in range(-6, 10))
LOGGED_GAMES = 6000
FEWEST_SOLVES = 3  # of a card, in each half of the games, for it to be named


def _who(result: Played) -> str:
    """The study's player, and how the study departs from the scenario."""
    if result.dials["players"] == 1:
        return "your player"
    return f"{'the first player' if is_mixed(result) else 'one of your players'}, playing alone,"


def _rank_names(result: Played) -> list[str]:
    """Each with its limit, slowest first."""
    return [
        rank.name + ("" if rank.seconds is None else f": {'to' if rank.inclusive else 'under'} {clock(rank.seconds)}")
        for rank in slowest_first(result.dials["ranks"])
    ]


def _legend_below(ax: Axes, handles: Any, names: list[str]) -> None:
    """Ranks have long names, which would squeeze a narrow chart if they stood beside it."""
    texts = [charts.plain(name) for name in names]
    ax.legend(handles, texts, loc="upper right", bbox_to_anchor=(1, -0.2), ncols=2, frameon=False, fontsize=8.5)


def _rank_shares(games: pd.DataFrame) -> list[dict[str, Any]]:
    return [{"rank": name, **intervals.share(games["rank"] == name)._asdict()} for name in games["rank"].cat.categories]


def _earns(games: pd.DataFrame) -> tuple[str, str]:
    """The commonest rank, and some words on it and on the time."""
    median, usual = intervals.quantile(times(games), 0.5), max(_rank_shares(games), key=lambda row: row["estimate"])
    if not np.isfinite(median.estimate):
        return UNFINISHED, "seldom finishes"
    share = percent(usual["estimate"])
    return usual[
        "rank"
    ], f'most often earns "{usual["rank"]}" ({share} of games), and typically takes {clock(median.estimate)}'


def ranks(result: Played) -> Finding:
    """Where solo players land among the ranks: the result's own, and others by speed and policy."""
    count, policy, own_speed = len(result.games), seats_of(result, "policy")[0], seats_of(result, "speed")[0]
    own, other = name_of(policy), other_search(result)
    speeds = {own: USUAL_SPEEDS} | SPEEDS
    speeds |= {name: tuple(sorted({*speeds[name], own_speed})) for name in (own, other)}
    played = {
        (name, speed): table_like_first(
            result,
            1,
            count if name == own else max(count // THINNED.get(name, 1), min(count, FEWEST_GAMES)),
            policy=policy if name == own else name,
            speed=speed,
        ).games
        for name, each in speeds.items()
        for speed in each
    }
    slowest = min(range(result.dials["players"]), key=seats_of(result, "speed").__getitem__)
    theirs = {dial: seats_of(result, dial)[slowest] for dial in ("speed", "miscount", "unevenness")}
    if slowest:
        played[own, theirs["speed"]] = table_like_first(result, 1, **theirs).games
        played = dict(sorted(played.items(), key=lambda item: (list(speeds).index(item[0][0]), item[0][1])))
    table = pd.DataFrame(
        {"policy": name, "speed": speed, **row}
        for (name, speed), games in played.items()
        for row in [*_rank_shares(games), {"rank": UNFINISHED, **intervals.share(games["rank"].isna())._asdict()}]
    )
    (rank, words), (other_rank, other_words) = (_earns(played[name, own_speed]) for name in (own, other))
    sentence = f"{capital(_who(result))} {words}."
    if slowest:
        sentence += (
            f" {capital(player(slowest))}, at speed {theirs['speed']:.2g}, {_earns(played[own, theirs['speed']])[1]}."
        )
    elif other_rank != rank:
        sentence += f" One of the {SEARCHES[other]} {other_words}."

    def draw(ax: Axes) -> None:
        names = _rank_names(result)
        drawn = table[table["policy"].isin([own, other])].groupby(["policy", "speed"], sort=False)
        places, rows = [], []
        for place, ((name, speed), shares) in enumerate(drawn):
            places.append(place + (0 if name == own else 0.5))
            rows.append(f"{capital(search_in_words(name))}, speed {speed:.2g}")
            charts.stacked(ax, places[-1], shares.iloc[:-1], range(len(names)), len(names))
            if (left := shares["estimate"].iloc[-1]) >= 0.2:
                ax.text(1 - left / 2, places[-1], f"{left:.0%} unfinished", ha="center", va="center", fontsize=9)
        ax.set_yticks(places, [charts.plain(row) for row in rows])
        ax.invert_yaxis()
        ax.set_xlabel("Share of solo games")
        _legend_below(ax, [Patch(color=shade) for shade in charts.shades(len(names))], names)

    widest = ((table["high"] - table["low"]) / 2)[table["policy"].isin([own, other])].max()
    detail = f"{ASSUMED} Speed 1 is an average adult. Shares are known to ±{100 * widest:.1f} points."
    return Finding(sentence, table, draw, size=(6, 4.4), detail=detail)


def rank_cuts(result: Played) -> Finding:
    """How well a rank tells one player from another, given how much one player's times vary."""
    played = {speed: table_like_first(result, 1, speed=speed).games for speed in FINE_SPEEDS}
    table = pd.DataFrame({"speed": speed, **row} for speed, games in played.items() for row in _rank_shares(games))
    limits = [rank.seconds for rank in result.dials["ranks"] if rank.seconds is not None] or [0]
    middle = (min(limits) + max(limits)) / 2
    speed = min(played, key=lambda speed: abs(times(played[speed]).median() - middle))
    games = played[speed]
    earned, pairs = games["rank"].cat.codes.to_numpy(), len(games) // 2
    first, second = earned[:pairs], earned[pairs : 2 * pairs]
    same = intervals.rate(int(((first == second) & (first >= 0)).sum()), pairs)
    quick, slow = (intervals.quantile(times(games), point).estimate for point in (0.1, 0.9))
    if len(result.dials["ranks"]) == 1:
        sentence = "There is only one rank, so it tells no players apart."
    elif not (pairs and np.isfinite(slow)):
        sentence = "Too few solo games finished to tell how well the ranks are cut."
    else:
        verdict = (
            "One game's rank says little about a player"
            if same.high < 0.5
            else "A player's rank is fairly steady"
            if same.low > 0.5
            else "A player's rank changes about as often as not"
        )
        sentence = (
            f"{verdict}: playing alone at speed {speed:.2g}, nearest the middle of the ranks, one earns the same rank "
            f"twice running {percent(same)} of the time. Eight games in ten take from {clock(quick)} to {clock(slow)}."
        )

    def draw(ax: Axes) -> None:
        charts.lines(ax, table, "speed", "Share of solo games", by="rank")
        _legend_below(ax, ax.get_lines(), _rank_names(result))
        ax.set(xscale="log", xlabel="Speed (1 is an average adult)")
        ax.set_xticks([0.5, 0.7, 1, 1.4, 2, 2.8], ["0.5", "0.7", "1", "1.4", "2", "2.8"])
        ax.set_xticks([], minor=True)
        ax.yaxis.set_major_formatter(PercentFormatter(1.0))

    detail = (
        f"A well-cut rank has a tall peak of its own. {ASSUMED} {played_by(result)}"
        f"{unfinished(played.values(), counted='in no rank')}"
    )
    return Finding(sentence, table, draw, size=(6, 4.2), detail=detail)


def _solves(solo: Played, counted: pd.DataFrame) -> pd.DataFrame:
    """A row for each card that was solved, with its tiles, its seconds and its number of solutions."""
    events = solo.events(LOGGED_GAMES)
    takes = events.loc[events["event"] == "take", ["game", "card", "tiles", "solving"]]
    return takes.astype({"tiles": int, "card": str}).merge(counted.astype({"card": str}))


def _hardest(solves: pd.DataFrame) -> tuple[str, intervals.Estimate, intervals.Estimate] | None:
    """A card chosen on half of the games, with its seconds in the other half and those of the rest there."""
    choosing, measuring = (solves[solves["game"] % 2 == half] for half in (0, 1))
    counts = [half["card"].value_counts().loc[lambda n: n >= FEWEST_SOLVES].index for half in (choosing, measuring)]
    means = choosing[choosing["card"].isin(counts[0].intersection(counts[1]))].groupby("card")["solving"].mean()
    if len(means) < 2:
        return None
    its = measuring["card"] == means.idxmax()
    return str(means.idxmax()), intervals.mean(measuring["solving"][its]), intervals.mean(measuring["solving"][~its])


def _hardest_cards(solves: pd.DataFrame, names: dict[str, str]) -> dict[int, tuple[str, str]]:
    """For each number of tiles at which a card stands out: its label, and some words on it."""
    found = {}
    for tiles in TILE_COUNTS:
        if hardest := _hardest(those := solves[solves["tiles"] == tiles]):
            card, own, rest = hardest
            if direction(intervals.correlated_difference(rest, own)) > 0:
                its, others = (those["solving"][(those["card"] == card) == same].mean() for same in (True, False))
                seconds = f"{rounded(its, 1)} seconds, against {rounded(others, 1)} for the rest"
                found[tiles] = card, f"{names[card]} with {NUMBERS[tiles]} tiles ({seconds})"
    return found


def _easier_for_others(hardest: dict[int, tuple[str, str]], solves: pd.DataFrame, names: dict[str, str]) -> list[str]:
    """Those of the hardest cards that are in the easier half under another way of searching."""
    places = solves.groupby(["tiles", "card"])["solving"].mean().groupby("tiles").rank(pct=True)
    return [
        f"{names[card]} with {NUMBERS[tiles]} tiles"
        for tiles, (card, _) in hardest.items()
        if places.get((tiles, card), 1) <= 0.5
    ]


def _few_against_many(solves: pd.DataFrame) -> str:
    """With the most tiles, where the number of solutions varies most."""
    last = solves[solves["tiles"] == solves["tiles"].max()]
    cut = int(last["solutions"].median()) if len(last) else 0
    few, many = last.loc[last["solutions"] <= cut, "solving"], last.loc[last["solutions"] > cut, "solving"]
    if min(len(few), len(many)) < 2:
        return ""
    return (
        f" With {NUMBERS[last['tiles'].iloc[0]]} tiles, cards with up to {cut} solution{'s' if cut > 1 else ''} take "
        f"{intervals.mean(few).number(0, 's')}, and those with more take {intervals.mean(many).number(0, 's')}."
    )


def cards(result: Played) -> Finding:
    """Each card's solutions against the time that a lone player takes to solve it, for each number of tiles."""
    count, deck, other = min(len(result.games), LOGGED_GAMES), result.dials["cards"], other_search(result)
    solo, names = table_like_first(result, 1, count), {card_label(card): card.name for card in deck}
    counted = pd.DataFrame(
        {"card": card_label(card), "tiles": tiles, "solutions": int(count)}
        for card, counts in zip(deck, solution_counts(result.dials["tiles"], deck), strict=True)
        for tiles, count in zip(TILE_COUNTS, counts, strict=True)
        if card.copies
    ).drop_duplicates()
    solves = _solves(solo, counted)
    if hardest := _hardest_cards(solves, names):
        named = listed(words for _, words in hardest.values())
        sentence = f"Among the hardest cards for {_who(result)} {'are' if len(hardest) > 1 else 'is'} {named}."
        others = _solves(table_like_first(result, 1, max(1, count // 2), policy=other), counted)
        if easier := _easier_for_others(hardest, others, names):
            sentence += f" But {SEARCHES[other]} find {listed(easier)} easier than most."
    else:
        sentence = (
            f"Cannot tell yet which cards are hardest: none stands out in {len(solves):,} that were solved alone."
        )
    seconds = {key: group.to_numpy() for key, group in solves.groupby(["card", "tiles"])["solving"]}
    table = pd.DataFrame(
        row | intervals.mean(seconds.get((row["card"], row["tiles"]), []))._asdict()
        for row in counted.to_dict("records")
    )

    def draw(ax: Axes) -> None:
        handles = []
        spots: dict[tuple[int, str], Any] = {}
        for place, tiles in enumerate(TILE_COUNTS):
            rows = table[(table["tiles"] == tiles) & (table["n"] > 1)]
            # Cards with the same number of solutions stand side by side, so that their intervals can be told apart.
            spread = rows.groupby("solutions")["estimate"].rank(pct=True) - 0.5
            across = rows["solutions"] * (1 + 0.3 * spread / np.sqrt(rows["solutions"]))
            spots |= {(tiles, card): at for card, *at in zip(rows["card"], across, rows["estimate"], strict=True)}
            errors = rows["high"] - rows["estimate"]
            style: dict[str, Any] = {"fmt": "osD"[place], "markersize": 3, "elinewidth": 0.6}
            handles.append(ax.errorbar(across, rows["estimate"], errors, color=charts.PALETTE[place], **style))
        for tiles, (card, _) in hardest.items():
            x, y = spots[tiles, card]
            ax.annotate(charts.plain(names[card]), (x, y), (4, 3), textcoords="offset points", fontsize=8.5)
        ax.legend(handles, [f"{tiles} tiles" for tiles in TILE_COUNTS], frameon=False, fontsize=9)
        ax.set_xlim(0.8, 1.25 * table["solutions"].max())
        ax.set(xscale="log", xlabel="Solutions (a dot for each card)", ylabel="Mean seconds to solve", ylim=(0, None))
        ax.set_xticks([n for n in (1, 2, 3, 5, 10, 20, 50, 100, 1000) if n <= ax.get_xlim()[1]])
        ax.xaxis.set_major_formatter(ScalarFormatter())
        ax.xaxis.set_minor_formatter(NullFormatter())
        ax.grid(axis="y", color=charts.FAINT)

    detail = (
        "Solutions are counted exactly. The cards named are chosen on half of the games, and stand out in the other "
        f"half too.{_few_against_many(solves)} {ASSUMED} {played_by(result)}"
        f"{unfinished([solo.games], counted='only for the cards that were solved')}"
    )
    return Finding(sentence, table, draw, size=(6, 4), detail=detail)
