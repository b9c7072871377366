"""Questions about the race between players. Each takes a result and gives a finding."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from sim.games.myriades.intents import CANDIDATES, LISTED_MINUTES
from sim.games.myriades.state import MOST_PLAYERS, STARTING_TILES, TILES
from sim.games.myriades.variants import (
    ASSUMED,
    NUMBERS,
    SEARCHES,
    direction,
    is_mixed,
    most_tiles,
    other_search,
    played_by,
    search_in_words,
    seats_of,
    table_like_first,
    table_of,
    times,
)
from sim.kit import Finding, Played, charts, intervals
from sim.kit.best_player import best_of
from sim.kit.intervals import Estimate
from sim.kit.phrases import capital, listed, percent, player, tenths, unfinished

RATIO = "Speed of the faster player, over the slower's"
RATIOS = (1, 1.1, 1.25, 1.5, 1.75, 2)
QUOTED_RATIO = 1.25
HANDICAP_RATIOS = (1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.8, 2, 2.5, 3)
WITH, WITHOUT, HANDICAP = "With tiles 4 and 5", "Three tiles throughout", "Slower player keeps three"
KEEPS_THREE = {WITH: False, WITHOUT: True, HANDICAP: (False, True)}
SLOWEST = 0.01
NO_EXTRA_TILES = "the game ends before anyone takes tile 4"
NEGLIGIBLE = 0.02  # a change in a share that is surely under this is called none
RATIOS_DISAGREE, LENGTHS_DISAGREE = 0.05, 0.15  # by this share, between two ways of searching


def _duel(result: Played, ratio: float, rules: str, **changes: Any) -> pd.DataFrame:
    """Two players like the result's first, but that seat 1 is the slower."""
    slower = max(seats_of(result, "speed")[0] / ratio, SLOWEST)
    return table_like_first(result, 2, speed=(slower * ratio, slower), handicap=KEEPS_THREE[rules], **changes).games


def _wins(games: pd.DataFrame, seat: int) -> pd.Series:
    return (games["winner"] == seat).fillna(False).astype(bool)


def _in_a_duel(result: Played) -> str:
    return f"in a game of two{', both modelled on the first player' if is_mixed(result) else ''}"


def _extra_tiles(result: Played) -> str:
    most = max(most_tiles(result, seat) for seat in range(result.dials["players"]))
    return "tile 4" if most == TILES - 1 else "tiles 4 and 5"


def _mostly_unfinished(*runs: pd.DataFrame) -> bool:
    return any((games["outcome"] == "truncated").mean() > 0.5 for games in runs)


def _effect(change: Estimate, other: Estimate, tiles: str, more: str, less: str, same: str, unknown: str) -> str:
    """The opening of a sentence on what the extra tiles do. A verb takes its ending from `{s}` or `{es}`.

    `other` is the change under the other way of searching. If the two clearly part ways, the rules decide nothing.
    """
    endings = {"s": "s", "es": "es"} if tiles == "tile 4" else {"s": "", "es": ""}
    apart = direction(intervals.correlated_difference(change, other)) and direction(change) != direction(other)
    if direction(change) * direction(other) < 0 or (apart and abs(change.estimate - other.estimate) > NEGLIGIBLE):
        return f"Whether {tiles} {unknown.format(**endings)} depends on how people search"
    if way := direction(change):
        return capital(f"{tiles} {(more if way > 0 else less).format(**endings)}")
    if max(-change.low, change.high) < NEGLIGIBLE:
        return capital(f"{tiles} {same.format(**endings)}")
    return f"Cannot tell yet whether {tiles} {unknown.format(**endings)}"


def _under_the_other_search(result: Played, disagreement: str) -> tuple[str, str]:
    """An end for the sentence if the two ways of searching disagree, and otherwise one for the small print."""
    who = SEARCHES[other_search(result)]
    return (f" Among {who}, {disagreement}.", "") if disagreement else ("", f" It is much the same among {who}.")


def _slower_players_wins(duels: dict[tuple[str, float], pd.DataFrame], search: str) -> pd.DataFrame:
    return pd.DataFrame(
        {"search": search, "rules": rules, "ratio": ratio, **intervals.share(_wins(games, 1))._asdict()}
        for (rules, ratio), games in duels.items()
        if rules != HANDICAP
    )


def catch_up(result: Played) -> Finding:
    """Two players' win shares, with and without the extra tiles, and against the handicap.

    The table's `estimate` is the faster player's share, and `slower` is the other's, which the chart shows.
    """
    duels = {(rules, ratio): _duel(result, ratio, rules) for rules in KEEPS_THREE for ratio in RATIOS}
    table = pd.DataFrame(
        {"rules": rules, "ratio": ratio, **intervals.share(_wins(games, 0))._asdict(), "slower": _wins(games, 1).mean()}
        for (rules, ratio), games in duels.items()
    )
    drawn = [_slower_players_wins(duels, search_in_words(seats_of(result, "policy")[0]))]
    quoted, tiles, checked = [duels[rules, QUOTED_RATIO] for rules in (WITHOUT, WITH)], _extra_tiles(result), ""
    if most_tiles(result) == STARTING_TILES:
        sentence = f"Tiles 4 and 5 help nobody here: {NO_EXTRA_TILES}."
    elif _mostly_unfinished(*quoted):
        sentence = f"Too few games finished to tell who gains from {tiles}."
    else:
        others = [_duel(result, QUOTED_RATIO, rules, policy=other_search(result)) for rules in (WITHOUT, WITH)]
        own, other = ([_wins(games, 1) for games in pair] for pair in (quoted, others))
        change, other_change = intervals.difference(*own), intervals.difference(*other)
        verbs = ("help{s}", "hurt{s}", "do{es} next to nothing for", "help{s}")
        opening = _effect(change, other_change, tiles, *(f"{verb} the slower player" for verb in verbs))

        def shares(pair: list[pd.Series]) -> str:
            return f"{percent(pair[1].mean())} of games with {tiles} and {percent(pair[0].mean())} without"

        gap = intervals.correlated_difference(change, other_change)
        disagree = direction(gap) and (abs(gap.estimate) > NEGLIGIBLE or direction(change) != direction(other_change))
        also, checked = _under_the_other_search(result, f"it is {shares(other)}" if disagree else "")
        sentence = (
            f"{opening}: {_in_a_duel(result)}, someone whose rival is {QUOTED_RATIO - 1:.0%} faster wins "
            f"{shares(own)}.{also}"
        )
        if disagree:
            theirs = {
                each: _duel(result, each[1], each[0], policy=other_search(result))
                for each in duels
                if each[0] != HANDICAP
            }
            drawn.append(_slower_players_wins(theirs, search_in_words(other_search(result))))
        checked = f" The change is {change.points()}.{checked}"

    def draw(ax: Axes) -> None:
        handles, names = [], []
        for rows, style in zip(drawn, ("-", "--"), strict=False):
            for colour, (rules, line) in zip(charts.PALETTE, rows.groupby("rules", sort=False), strict=False):
                handles += ax.plot(line["ratio"], line["estimate"], style, marker="o", markersize=4, color=colour)
                ax.fill_between(line["ratio"], line["low"], line["high"], color=colour, alpha=0.18, linewidth=0)
                names.append(charts.plain(f"{rules}: {line['search'].iloc[0]}" if drawn[1:] else rules))
        ax.legend(handles, names, loc="upper right", frameon=False, fontsize=9)
        ax.axvline(QUOTED_RATIO, ymax=0.5, color=charts.GREY, linestyle=":", linewidth=1)
        ax.yaxis.set_major_formatter(PercentFormatter(1.0, decimals=0))
        ax.grid(axis="y", color=charts.FAINT)
        ax.set(xlabel=RATIO, ylabel="Games won by the slower player", ylim=(0, None))

    detail = (
        "The two are alike but for speed. The more a player's speed varies between rounds, the flatter these "
        "curves. Two who take their tiles in the same order, as those who build at once do with four or five, "
        f"search in step, which leaves the slower little luck. {played_by(result)}{checked}{unfinished(duels.values())}"
    )
    return Finding(sentence, table, draw, size=(6, 3.6), detail=detail)


def _legend_inside(ax: Axes, corner: Any) -> None:
    """These curves leave a corner free, and a legend beside them would squeeze a narrow chart."""
    if legend := ax.get_legend():
        names = [text.get_text() for text in legend.get_texts()]
        ax.legend([handle for handle in legend.legend_handles if handle], names, loc=corner, frameon=False, fontsize=9)


def even_ratio(ratios: Any, shares: Any) -> float:
    """Where falling shares first pass one half: minus infinity if they start below it, infinity if they never do."""
    odds = np.log(np.clip(shares, 1e-9, 1) / np.clip(1 - np.asarray(shares), 1e-9, 1))
    below = np.flatnonzero(odds < 0)
    if not len(below) or not below[0]:
        return -math.inf if len(below) else math.inf
    # Log odds are close to a straight line in the log of the ratio.
    around = [below[0], below[0] - 1]
    return math.exp(np.interp(0, odds[around], np.log(ratios)[around]))


def _handicapped_shares(duels: dict[float, pd.DataFrame]) -> pd.DataFrame:
    return pd.DataFrame(
        {"ratio": ratio, **intervals.share(games["winner"].dropna() == 1)._asdict()} for ratio, games in duels.items()
    )


def _makes_up_for(even: float) -> str:
    if math.isfinite(even) and even >= 1.025:
        return f"makes up for a rival who is about {round(20 * (even - 1)) / 20:.0%} faster"
    if even == math.inf:
        return f"more than makes up for a rival {NUMBERS[HANDICAP_RATIOS[-1]]} times as fast"
    return "makes up for no gap in speed"


def _at_the_given_table(result: Played) -> str:
    """What the handicap does for the seats that have it or, if none has, would do for the slowest."""
    keeps, speeds = seats_of(result, "handicap"), seats_of(result, "speed")
    if not is_mixed(result, "handicap"):
        if not is_mixed(result, "speed"):
            return ""
        keeps = [speed == min(speeds) for speed in speeds]
    seats = [seat for seat, kept in enumerate(keeps) if kept]
    helped, unhelped = (
        percent(float(table_of(result, len(keeps), handicap=each).games["winner"].isin(seats).mean()))
        for each in (keeps, False)
    )
    who = listed(map(player, seats)) + (" wins" if len(seats) == 1 else " together win")
    return f"At this table, {who} {helped} of games by keeping three tiles, and {unhelped} otherwise. "


def _own_duel(result: Played) -> tuple[float, float] | None:
    """For two players of whom only the slower keeps three tiles: the ratio of speeds, and the slower one's wins."""
    speeds, keeps = seats_of(result, "speed"), seats_of(result, "handicap")
    if keeps not in ([False, True], [True, False]) or speeds[slower := keeps.index(True)] >= max(speeds):
        return None
    return max(speeds) / speeds[slower], float(_wins(result.games, slower).mean())


def handicap(result: Played) -> Finding:
    """The gap in speed that keeping three tiles makes up for."""
    duels = {ratio: _duel(result, ratio, HANDICAP) for ratio in HANDICAP_RATIOS}
    table, other = _handicapped_shares(duels), other_search(result)
    drawn = table.assign(search=capital(search_in_words(seats_of(result, "policy")[0])))
    even, low, high = (even_ratio(HANDICAP_RATIOS, table[end]) for end in ("estimate", "low", "high"))
    checked = ""
    if most_tiles(result) == STARTING_TILES:
        sentence, even = f"Keeping three tiles is no help here: {NO_EXTRA_TILES}.", math.nan
    elif _mostly_unfinished(*duels.values()):
        sentence, even = "Too few games finished to tell what the handicap makes up for.", math.nan
    else:
        others = _handicapped_shares({ratio: _duel(result, ratio, HANDICAP, policy=other) for ratio in duels})
        other_even = even_ratio(HANDICAP_RATIOS, others["estimate"])
        agree = even == other_even or abs(other_even - even) < RATIOS_DISAGREE * min(even, other_even)
        also, checked = _under_the_other_search(result, "" if agree else f"it {_makes_up_for(other_even)}")
        drawn = drawn if agree else pd.concat([drawn, others.assign(search=capital(search_in_words(other)))])
        twice = percent(Estimate.in_row(table.set_index("ratio").loc[2]))
        sentence = (
            f"{_at_the_given_table(result)}Keeping three tiles {_makes_up_for(even)}, {_in_a_duel(result)}; "
            f"against one twice as fast it wins {twice} of games.{also}"
        )
        if math.isfinite(even):
            span = f"{max(low, 1):.2f} to {high:.2f}" if math.isfinite(high) else f"{max(low, 1):.2f} or more"
            checked = f" The two are level when one is {even:.2f} times as fast ({span}).{checked}"

    def draw(ax: Axes) -> None:
        by = "search" if drawn["search"].nunique() > 1 else None
        charts.lines(ax, drawn, "ratio", "Games won by the slower player,\nwho keeps three tiles", by=by)
        _legend_inside(ax, "upper right")
        ax.axhline(0.5, color=charts.GREY, linestyle="--", linewidth=1)
        if math.isfinite(even):
            charts.limit(ax, "level", x=even)
        if own := _own_duel(result):
            ax.plot(*own, "o", color=charts.INK, markersize=7)
            ax.annotate(f"these two: {percent(own[1])}", own, (-7, -9), textcoords="offset points", ha="right")
        ax.set(xlabel=RATIO, ylim=(-0.02, 1))

    unlike = _own_duel(result) and is_mixed(result, "miscount", "unevenness")
    detail = (
        f"{'These two differ in more than speed, so their dot may lie off the curve. ' if unlike else ''}"
        "To find the gap between a child and an adult, time both on the same cards, leaving out checks and reveals. "
        f"{played_by(result)}{checked}{unfinished(duels.values(), counted='in no share here')}"
    )
    return Finding(sentence, table, draw, size=(6, 3.6), detail=detail)


def _came_back(games: pd.DataFrame, cards: int) -> pd.Series:
    return (games["deficit"].fillna(0) >= cards).astype(bool)


def _comeback_changes(played: dict[str, pd.DataFrame]) -> list[Estimate]:
    """What the extra tiles do to wins from two cards behind, and from three."""
    return [intervals.difference(*(_came_back(played[rules], cards) for rules in (WITHOUT, WITH))) for cards in (2, 3)]


def _comeback_shares(played: dict[str, pd.DataFrame], cards: int) -> tuple[str, str]:
    first, second = (float(_came_back(played[rules], cards).mean()) for rules in (WITH, WITHOUT))
    if first != second and percent(first) == percent(second):
        return f"{first:.1%}", f"{second:.1%}"
    return percent(first), percent(second)


def comebacks(result: Played) -> Finding:
    """How often the winner came from behind at the result's table, with and without the extra tiles."""
    players, tiles = max(2, result.dials["players"]), _extra_tiles(result)
    keeps = {WITH: seats_of(result, "handicap") if is_mixed(result, "handicap") else False, WITHOUT: True}

    def tables(**changes: Any) -> dict[str, pd.DataFrame]:
        return {rules: table_of(result, players, handicap=kept, **changes).games for rules, kept in keeps.items()}

    played, checked = tables(), ""
    table = pd.DataFrame(
        {"rules": rules, "behind": f"{cards} or more", **intervals.share(_came_back(games, cards))._asdict()}
        for rules, games in played.items()
        for cards in range(1, 5)
    )
    where = f"with {'these ' if is_mixed(result) else ''}{NUMBERS[players]} players"
    where += " in place of your one" if result.dials["players"] == 1 else ""
    two, three = _comeback_shares(played, 2), _comeback_shares(played, 3)
    if _mostly_unfinished(*played.values()):
        sentence = "Too few games finished to tell how often the winner comes from behind."
    elif all(most_tiles(result, seat) == STARTING_TILES for seat in range(result.dials["players"])):
        sentence = (
            f"{capital(where)}, the winner comes from two cards behind in {two[0]} of games. "
            f"Tiles 4 and 5 play no part: {NO_EXTRA_TILES}."
        )
    else:
        others = tables(policy=other_search(result))
        changes, other_changes = _comeback_changes(played), _comeback_changes(others)
        verbs = ("make{s} comebacks more common", "make{s} comebacks rarer", "hardly change{s} comebacks")
        opening = _effect(changes[0], other_changes[0], tiles, *verbs, "bring{s} more comebacks")
        deep = {1: "are more common", -1: "are rarer", 0: "do not clearly change"}[direction(changes[1])]
        link = "But wins" if direction(changes[0]) * direction(changes[1]) < 0 else "Wins"
        any_deep = any(_came_back(games, 3).any() for games in played.values())
        deeper = f" {link} from three behind {deep}: {three[0]} against {three[1]}." if any_deep else ""
        disagreements = [
            "wins from {} behind are {} with and {} without".format(NUMBERS[cards], *_comeback_shares(others, cards))
            for cards, own, other in zip((2, 3), changes, other_changes, strict=True)
            if direction(own) != direction(other) and direction(intervals.correlated_difference(own, other))
        ]
        also, checked = _under_the_other_search(result, "; ".join(disagreements))
        sentence = (
            f"{opening}: {where}, the winner was once two cards behind in {two[0]} of games, against {two[1]} "
            f"without.{deeper}{also}"
        )

    def draw(ax: Axes) -> None:
        charts.bars(ax, table, "behind", "Share of games", by="rules")
        _legend_inside(ax, "lower right")
        ax.set_ylabel("Cards by which the winner trailed")

    lead_changes = [intervals.mean(played[rules]["lead_changes"]).number() for rules in (WITH, WITHOUT)]
    detail = (
        f"The lead changes {lead_changes[0]} times a game with {tiles}, and {lead_changes[1]} without. "
        f"{played_by(result, players)}{checked}{unfinished(played.values())}"
    )
    return Finding(sentence, table, draw, size=(6, 3.6), detail=detail)


def _minutes(games: pd.DataFrame, point: float = 0.5) -> Estimate:
    return intervals.quantile(times(games) / 60, point)


def _say_minutes(minutes: Estimate) -> str:
    return tenths(minutes, "minute")


def length(result: Played) -> Finding:
    """Minutes that a game lasts at the result's table, and at tables of other sizes."""
    own = result.dials["players"]
    most = min(MOST_PLAYERS, max(own, _seats_that_the_deck_serves(result)))
    played = {players: table_of(result, players).games for players in range(1, most + 1)}
    lengths = {"Median": 0.5, "90th percentile": 0.9}
    table = pd.DataFrame(
        {"players": players, "game": name, **intervals.quantile(games["seconds"] / 60, point)._asdict()}
        for name, point in lengths.items()
        for players, games in played.items()
    )
    typical, long, checked = _minutes(played[own]), _minutes(played[own], 0.9), ""
    game = "solo game" if own == 1 else f"game for {'these ' if is_mixed(result) else ''}{NUMBERS[own]} players"
    if not math.isfinite(typical.estimate):
        sentence = f"Too few games finished to tell how long a {game} takes."
    else:
        other = _minutes(table_of(result, own, policy=other_search(result)).games)
        gap = intervals.correlated_difference(typical, other)
        disagree = direction(gap) and abs(gap.estimate) > LENGTHS_DISAGREE * typical.estimate
        takes = f"it takes {_say_minutes(other)}" if math.isfinite(other.estimate) else "most games never finish"
        also, checked = _under_the_other_search(result, takes if disagree or math.isinf(other.estimate) else "")
        tail = f"nine in ten end within {_say_minutes(long)}"
        sentence = (
            f"A typical {game} takes {_say_minutes(typical)}, and "
            f"{tail if math.isfinite(long.estimate) else 'over one in ten never finish'}; "
            f"the listed length is {LISTED_MINUTES[0]} to {LISTED_MINUTES[1]} minutes.{also}"
        )

    def draw(ax: Axes) -> None:
        words = table.replace({"game": {"Median": "A typical game", "90th percentile": "Nine in ten end within"}})
        charts.lines(ax, words, "players", "Minutes", by="game", percent=False)
        _legend_inside(ax, "best")
        for minutes, which in zip(LISTED_MINUTES, ("shortest", "longest"), strict=True):
            charts.limit(ax, f"{which} listed length", y=minutes)
        ax.set(xlabel="Players", ylim=(0, 1.12 * max(*LISTED_MINUTES, table["estimate"].max())))

    others = " Tables of other sizes leave out the last seats, or repeat the first." if is_mixed(result) else ""
    detail = (
        f"{ASSUMED} Setting up is left out. Listed lengths are from reviews.{others} {played_by(result, own)}{checked}"
        f"{unfinished(played.values(), counted='in the chart at the time that they stopped')}"
    )
    return Finding(sentence, table, draw, size=(6, 3.6), detail=detail)


def _seats_that_the_deck_serves(result: Played) -> int:
    """A game may use all but one of the cards that each seat needs, and then one more."""
    deck, needs = sum(card.copies for card in result.dials["cards"]), seats_of(result, "cards_to_win") * MOST_PLAYERS
    return sum(sum(needs[:players]) - players + 1 <= deck for players in range(1, MOST_PLAYERS + 1))


def best_player(result: Played) -> Finding:
    """The best of the candidates in intents.py, in one seat after another against the scenario's players, or alone."""
    if result.dials["players"] == 1:
        return best_of(result, CANDIDATES, "seconds", unit="second", less_is_better=True)
    return best_of(result, CANDIDATES)
