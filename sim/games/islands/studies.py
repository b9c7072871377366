"""The studies of flights and damage. Each takes a result and gives a finding."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from sim.games.islands.components import of_kind
from sim.games.islands.drawing import draw_board, draw_flights
from sim.games.islands.state import MOST_DAMAGE
from sim.kit import Finding, InputError, Played, charts, intervals
from sim.kit.intervals import Estimate
from sim.kit.phrases import amount, counted, listed, percent, player, unfinished

ERRORS = (0.0, 0.1, 0.2, 0.3, 0.4)
MAPPED_GAMES = 2000
VARIANT_GAMES = 1500  # enough for a mean of crashes, trips or turns to within a few percent


def no_duplicates(result: Played) -> list[dict[str, Any]]:
    """A damage deck with at most one card of each symbol, which sends nobody to be repaired."""
    return [{"symbol": card.symbol, "copies": min(1, card.copies)} for card in result.dials["damage"]]


def miss_in_words(error: float) -> str:
    return f"{20 * error:.2g} cm in a push of 20"


def _turns_added(before: pd.DataFrame, after: pd.DataFrame) -> Estimate:
    """On the deals that both played."""
    shared = min(len(before), len(after))
    return intervals.difference(before["turns"][:shared], after["turns"][:shared])


def _mishaps(games: pd.DataFrame, steadiest: pd.DataFrame) -> str:
    added = _turns_added(steadiest, games)
    longer = f"{amount(Estimate(abs(added.estimate), *added[1:]), 'turn')} {'longer' if added.low > 0 else 'shorter'}"
    return (
        f"has {amount(intervals.mean(games['crashes']), 'crash', 'crashes')} and "
        f"{amount(intervals.mean(games['repairs']), 'repair trip')}, and is "
        f"{'not clearly longer' if added.low <= 0 <= added.high else longer}"
    )


def steering(result: Played, errors: tuple[float, ...] = ERRORS) -> Finding:
    """Crashes, duplicates and the turns that they cost, by steering error."""
    if len(set(errors)) < 2:
        raise InputError("errors: give two or more steering errors, as in (0, 0.1, 0.3).")
    best, worst, few = min(errors), max(errors), min(len(result.games), VARIANT_GAMES)
    # The sentence quotes the scenario's own steering against the best, so the chart has all the games of those two.
    in_full = {best, *np.ravel(result.dials["steering_error"])}
    runs = {
        error: result.rerun(None if error in in_full else few, steering_error=error).games
        for error in sorted(set(errors))
    }
    found = {}
    for error, games in runs.items():
        spared = result.rerun(few, steering_error=error, damage=no_duplicates(result)).games
        found[error] = {
            "Turns added by steering": _turns_added(runs[best], games),
            "Crashes": intervals.mean(games["crashes"]),
            "Duplicates": intervals.mean(games["repairs"]),
            "Turns added by duplicates": _turns_added(spared, games),
        }
    table = pd.DataFrame(
        {"steering_error": error, "measure": name, **estimate._asdict()}
        for error, measures in found.items()
        for name, estimate in measures.items()
    )
    by_repairs = found[worst]["Turns added by duplicates"]
    steadiest = f"misses of {miss_in_words(best)}" if best else "perfect steering"
    sentence = (
        f"At this table a game {_mishaps(result.games, runs[best])} than with {steadiest}. When everyone misses by "
        f"{miss_in_words(worst)}, it {_mishaps(runs[worst], runs[best])}."
    )

    def draw(ax: Axes) -> None:
        charts.lines(ax, table, "steering_error", "Per game, all seats together", by="measure", percent=False)
        ax.set_xlabel("Steering error (0.1 is 2 cm in 20)")

    detail = (
        f"At the worst steering, repair trips change a game by {by_repairs.number(1, 'turns')}, "
        "measured on the same deals with a damage deck that has no duplicates. A repair is a free move, so it can save "
        f"turns too.{unfinished(runs.values())}"
    )
    return Finding(sentence, table, draw, size=(7, 3.6), detail=detail)


def _draw_decks(ax: Axes, table: pd.DataFrame) -> None:
    charts.bars(ax, table, "deck", "Repair trips per game", percent=False, digits=1)


def damage_deck(result: Played) -> Finding:
    """Repair trips under other make-ups of the damage deck."""
    if not result.dials["damage"]:
        none = pd.DataFrame([{"deck": "none (now)", **intervals.mean(result.games["repairs"])._asdict()}])
        return Finding(
            "There are no damage cards, so nobody is sent for repair.", none, lambda ax: _draw_decks(ax, none)
        )
    symbols, own = zip(*result.dials["damage"], strict=True)
    kinds, cards = len(symbols), max(sum(own), len(own))
    rest = max(1, cards // kinds // 2)
    even = [(copies,) * kinds for copies in (1, 2, 3, 10) if copies * kinds <= MOST_DAMAGE]
    lopsided = [(cards - other * (kinds - 1), *[other] * (kinds - 1)) for other in (rest, 0)]
    rows, trips, few = [], {}, min(len(result.games), VARIANT_GAMES)
    for deck in dict.fromkeys([own, *even, *lopsided]):
        rows_of_deck = [{"symbol": symbol, "copies": copies} for symbol, copies in zip(symbols, deck, strict=True)]
        games = result.games if deck == own else result.rerun(few, damage=rows_of_deck).games
        name = " + ".join(map(str, deck)) + (" (now)" if deck == own else "")
        trips[name] = intervals.mean(games["repairs"])
        skipped = float(games["skipped_draws"].mean())
        rows.append({"deck": name, **trips[name]._asdict(), "turns": games["turns"].mean(), "skipped_draws": skipped})
    table = pd.DataFrame(rows)
    now, *others = trips
    sentence = f"The damage deck brings {amount(trips[now], 'repair trip')} a game."
    if others:
        fewest, most = (pick(others, key=lambda name: trips[name].estimate) for pick in (min, max))
        sentence += (
            f" Other decks bring from {amount(trips[fewest], 'trip')}, for a deck of {fewest}, to "
            f"{amount(trips[most], 'trip')}, for {most}."
        )
    detail = (
        f"Cards of each symbol: {listed(symbols)}. A small deck runs out, and a crash then draws nothing."
        f"{unfinished([result.games])}"
    )
    return Finding(sentence, table, lambda ax: _draw_decks(ax, table), size=(6.5, 3.4), detail=detail)


def crash_map(result: Played) -> Finding:
    """Where ships fall into holes."""
    board, count = result.dials["board"], min(MAPPED_GAMES, len(result.games))
    # Long games are sampled more thinly, so that the events fit in memory.
    count = min(count, max(100, int(100 * MAPPED_GAMES / result.games["turns"].mean())))
    events = result.events(count)
    crashes, holes = events[events["event"] == "crash"], of_kind(board, "hole")
    each = pd.crosstab(crashes["game"], crashes["hole"]).reindex(range(count), fill_value=0)
    each = each.reindex(columns=[hole.name for hole in holes], fill_value=0)
    rows = [(hole.name, hole.x, hole.y, *intervals.mean(each[hole.name])) for hole in holes]
    table = pd.DataFrame(rows, columns=["hole", "x", "y", *Estimate._fields])
    table = table.sort_values("estimate", ascending=False, kind="stable", ignore_index=True)

    def draw(ax: Axes) -> None:
        draw_board(ax, board)
        if crashes.empty:
            return
        radius = of_kind(board, "board")[0].radius
        edges = np.linspace(-radius, radius, 73)
        heat = np.histogram2d(crashes["y"], crashes["x"], (edges, edges))[0] * 100 / count
        colours = LinearSegmentedColormap.from_list("heat", ["#FFE9A8", charts.PALETTE[1], charts.LIMIT, "#5A1400"])
        mesh = ax.pcolormesh(edges, edges, np.ma.masked_equal(heat, 0), cmap=colours, zorder=2)
        ax.figure.colorbar(mesh, ax=ax, shrink=0.75, label="Crashes in each square, per 100 games")
        for rank, hole in enumerate(table.head(3).itertuples(), 1):
            ax.text(hole.x, hole.y, str(rank), ha="center", va="center", weight="bold", fontsize=9, zorder=5)

    sentence, detail = f"Nobody crashed in {count:,} games.", ""
    if len(crashes):
        top = table["hole"][0]
        share = percent(intervals.ratio(each[top], each.sum(axis=1)))
        sentence = f"{top} catches the most ships, with {share} of all crashes."
        if len(table) > 1 and intervals.difference(each[table["hole"][1]], each[top]).low <= 0:
            sentence = f"{top} is among the holes that catch the most ships, with {share} of all crashes."
        detail = (
            f"Grey circles are holes; those marked 1 to 3 caught most ({', '.join(table['hole'].head(3))}). "
            f"Close ranks in these {count:,} games may be chance: the table has an interval for each hole."
        )
    return Finding(sentence, table, draw, size=(6.5, 5.2), detail=detail)


def flight_paths(result: Played, game: int = 0) -> Finding:
    """One game's flights on the board."""
    if game not in range(len(result.games)):
        raise InputError(f"game: give a number from 0 to {len(result.games) - 1}.")
    events, row = result.events(game + 1), result.games.set_index("game").loc[game]
    own = events[events["game"] == game].drop(columns="game").reset_index(drop=True)
    endings = {"no_winner": "everyone claimed wrongly", "deadlock": "play deadlocked", "truncated": "play was stopped"}
    crashes = "1 crash" if row["crashes"] == 1 else f"{row['crashes']} crashes"
    sentence = (
        f"In game {game}, {endings.get(row['outcome']) or f'{player(int(row.winner))} won'} in turn {row['turns']}, "
        f"after {counted(row['flights'], 'flight')}, {crashes} and {counted(row['repairs'], 'repair trip')}."
    )
    return Finding(sentence, own, lambda ax: draw_flights(ax, own, result.dials["board"]), size=(7.2, 5))
