"""The questions that only Islands raises. Each takes a result and gives a finding."""

import contextlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from sim.games.islands.components import of_kind
from sim.games.islands.drawing import draw_board, draw_flights
from sim.games.islands.state import MOST_DAMAGE, MOST_PLAYERS
from sim.kit import Finding, InputError, Played, charts, intervals
from sim.kit.intervals import Estimate
from sim.kit.phrases import listed, unfinished

BOX_MINUTES = 20
ERRORS = (0.0, 0.1, 0.2, 0.3, 0.4)
CHILD, ADULT = (0.3, 0.4), (0.1, 0.85)  # steering error and memory
MAPPED_GAMES = 4000
Z_OF_THREE = 2.394  # 95% for three player counts together (Bonferroni)


def _won_by(games: pd.DataFrame, seat: int) -> pd.Series:
    return games["winner"].fillna(-1).astype(int) == seat


def _signed(change: Estimate, unit: str) -> str:
    return f"{change.estimate:+z.1f} {unit} ({change.low:+z.1f} to {change.high:+z.1f})"


def _no_duplicates(result: Played) -> list[dict[str, Any]]:
    """A damage deck with one card of each symbol, which sends nobody to be repaired."""
    return [{"symbol": card.symbol, "copies": 1} for card in result.dials["damage"]]


def _by_players(result: Played) -> tuple[dict[int, pd.DataFrame], str]:
    """Games at each player count with equal skill, and the small print on them."""
    skill = {name: result.dials[name] for name in ("steering_error", "memory")}
    even: dict[str, Any] = {name: float(np.mean(value)) for name, value in skill.items()}
    played = {}
    for players in range(2, MOST_PLAYERS + 1):
        # A policy for each seat, or an edited table, may not suit every count.
        with contextlib.suppress(InputError):
            played[players] = result.rerun(players=players, **even).games
    detail = " Every seat has the table's mean skill." * any(np.ptp(value) > 0 for value in skill.values())
    detail += " Player counts that this scenario does not allow are left out." * (len(played) < MOST_PLAYERS - 1)
    return played, detail + _unfinished(played.values())


def _unfinished(runs: Iterable[pd.DataFrame]) -> str:
    return unfinished(runs, "at the length of the turn cap, with no winner")


def seats(result: Played) -> Finding:
    """Each seat's share of the wins against an even share, at each player count."""
    played, detail = _by_players(result)
    rows, leads, verdicts = [], {}, {}
    for players, games in played.items():
        decided = games[games["winner"].notna()]
        even, shares = 1 / players, [intervals.share(_won_by(decided, seat)) for seat in range(players)]
        rows += [
            {"players": players, "seat": f"Seat {seat}", "even": even, **share._asdict()}
            for seat, share in enumerate(shares)
        ]
        first = shares[0]
        leads[players] = Estimate(first.estimate - even, first.low - even, first.high - even, first.n)
        strict = intervals.rate(int(_won_by(decided, 0).sum()), len(decided), z=Z_OF_THREE)
        verdicts[players] = "helps" if strict.low > even else "hurts" if strict.high < even else ""
    table = pd.DataFrame(rows)

    def draw(ax: Axes) -> None:
        named = table.assign(players=table["players"].astype(str) + " players")
        charts.bars(ax, named, "players", "Share of the games that had a winner", by="seat")
        for place, players in enumerate(played):
            ax.plot([1 / players] * 2, [place - 0.44, place + 0.44], "--", color=charts.LIMIT, linewidth=1.2)
            ax.text(1 / players, place + 0.44, " even", color=charts.LIMIT, fontsize=8, va="center")

    known = {players: lead for players, lead in leads.items() if lead.n}
    sentence = "No game had a winner."
    if known:
        effects = [
            f"{effect} with {listed(counts)} players"
            for effect in ("helps", "hurts")
            if (counts := [str(players) for players in known if verdicts[players] == effect])
        ]
        verdict = " but ".join(effects) or "makes no detectable difference"
        each = listed(f"{lead.points()} with {players} players" for players, lead in known.items())
        sentence = f"Going first {verdict}: against an even share, seat 0 stands at {each}."
    detail = f"Start spaces are dealt at random. The verdict allows for testing three player counts at once.{detail}"
    return Finding(sentence, table, draw, size=(7.5, 4.2), detail=detail)


def length(result: Played, minutes: float = BOX_MINUTES) -> Finding:
    """How long a game lasts at each player count, against the time on the box."""
    played, detail = _by_players(result)
    seconds = result.dials["seconds_per_turn"]
    rows, fits, medians = [], {}, {}
    for players, games in played.items():
        fits[players] = intervals.share((games["minutes"] <= minutes) & (games["outcome"] != "truncated"))
        medians[players] = intervals.quantile(games["minutes"], 0.5)
        for name, share in {"median": 0.5, "90th percentile": 0.9}.items():
            found = intervals.quantile(games["minutes"], share)
            turns = round(found.estimate * 60 / seconds)
            rows.append({"players": f"{players} players", "game": name, "turns": turns, **found._asdict()})
    table = pd.DataFrame(rows)

    def draw(ax: Axes) -> None:
        charts.bars(ax, table, "players", f"Minutes, at {seconds:g} seconds a turn", by="game", percent=False)
        charts.limit(ax, f"{minutes:g} minutes", x=minutes)

    most = max(played)
    sentence = (
        f"At {seconds:g} seconds a turn, the share of games over within {minutes:g} minutes is "
        f"{listed(f'{fit.percent()} with {players} players' for players, fit in fits.items())}; "
        f"the median game of {most} takes {medians[most].number(1, 'minutes')}."
    )
    slowest = 60 * minutes / intervals.quantile(played[most]["turns"], 0.5).estimate
    detail = f"Half of the {most}-player games fit if a turn takes up to about {slowest:.0f} seconds.{detail}"
    return Finding(sentence, table, draw, detail=detail)


def steering(result: Played, errors: tuple[float, ...] = ERRORS) -> Finding:
    """Crashes, duplicates and the turns that they cost, by steering error."""
    if len(set(errors)) < 2:
        raise InputError("errors: give two or more steering errors, as in (0, 0.1, 0.3).")
    runs = {error: result.rerun(steering_error=error).games for error in sorted(set(errors))}
    best, worst = min(runs), max(runs)
    found = {}
    for error, games in runs.items():
        spared = result.rerun(steering_error=error, damage=_no_duplicates(result)).games
        found[error] = {
            "Turns added by steering": intervals.difference(runs[best]["turns"], games["turns"]),
            "Crashes": intervals.mean(games["crashes"]),
            "Duplicates": intervals.mean(games["repairs"]),
            "Turns added by duplicates": intervals.difference(spared["turns"], games["turns"]),
        }
    table = pd.DataFrame(
        {"steering_error": error, "measure": name, **estimate._asdict()}
        for error, measures in found.items()
        for name, estimate in measures.items()
    )
    added, crashes, repairs, by_repairs = found[worst].values()
    sentence = (
        f"At a steering error of {worst:g} a game has {crashes.number(1, 'crashes')} and "
        f"{repairs.number(1, 'duplicates')}; its length differs by {_signed(added, 'turns')} from that at {best:g}, "
        f"and the duplicates account for {_signed(by_repairs, 'turns')}."
    )

    def draw(ax: Axes) -> None:
        charts.lines(ax, table, "steering_error", "Per game, all seats together", by="measure", percent=False)
        ax.set_xlabel("Steering error (0.1 is a typical miss of 2 cm in 20)")

    detail = (
        "The cost of duplicates is measured on the same deals with a damage deck that has none. A repair is a free "
        f"move, so it can save turns too.{_unfinished(runs.values())}"
    )
    return Finding(sentence, table, draw, size=(8.5, 3.8), detail=detail)


def damage_deck(result: Played) -> Finding:
    """Repair trips under other make-ups of the damage deck."""
    symbols, own = zip(*result.dials["damage"], strict=True)
    kinds, cards = len(symbols), max(sum(own), len(own))
    rest = max(1, cards // kinds // 2)
    even = [(copies,) * kinds for copies in (1, 2, 3, 10) if copies * kinds <= MOST_DAMAGE]
    lopsided = [(cards - other * (kinds - 1), *[other] * (kinds - 1)) for other in (rest, 0)]
    rows, trips = [], {}
    for deck in dict.fromkeys([own, *even, *lopsided]):
        rows_of_deck = [{"symbol": symbol, "copies": copies} for symbol, copies in zip(symbols, deck, strict=True)]
        games = result.games if deck == own else result.rerun(damage=rows_of_deck).games
        name = " + ".join(map(str, deck)) + " (now)" * (deck == own)
        trips[name] = intervals.mean(games["repairs"])
        skipped = float(games["skipped_draws"].mean())
        rows.append({"deck": name, **trips[name]._asdict(), "turns": games["turns"].mean(), "skipped_draws": skipped})
    table = pd.DataFrame(rows)
    now, most = next(iter(trips)), max(trips, key=lambda name: trips[name].estimate)
    sentence = (
        f"The deck of {now.removesuffix(' (now)')} cards brings {trips[now].number(2, 'repair trips')} a game"
        + (
            "; no other deck tried brings more."
            if most == now
            else f"; a deck of {most} brings {trips[most].number(2)}."
        )
    )
    detail = f"Cards of each symbol: {', '.join(symbols)}. A small deck runs out, and a crash then draws nothing."
    return Finding(
        sentence,
        table,
        lambda ax: charts.bars(ax, table, "deck", "Repair trips per game", percent=False),
        detail=detail,
    )


def child(result: Played, child: tuple[float, float] = CHILD, adult: tuple[float, float] = ADULT) -> Finding:
    """A child in seat 0 against an adult. Each is a steering error and a memory."""
    if not len(child) == len(adult) == 2:
        raise InputError("child and adult: give each as a steering error and a memory, as in (0.3, 0.4).")

    def play(players: int, error: float, memory: float, **changes: Any) -> pd.DataFrame:
        errors, memories = [error] + [adult[0]] * (players - 1), [memory] + [adult[1]] * (players - 1)
        return result.rerun(players=players, steering_error=errors, memory=memories, **changes).games

    players = 2
    try:
        level = play(players, *adult)
    except InputError:  # a policy for each seat, or an edited table, may not suit two
        players = result.dials["players"]
        level = play(players, *adult)
    games, spared = play(players, *child), play(players, *child, damage=_no_duplicates(result))
    runs = {
        "As able as an adult": level,
        "A child's memory only": play(players, adult[0], child[1]),
        "A child's steering only": play(players, child[0], adult[1]),
        "A child": games,
        "A child, with no duplicates": spared,
    }
    table = pd.DataFrame(
        {"seat 0": name, **intervals.share(_won_by(run, 0))._asdict()}
        | {"crashes": run["crashes_0"].mean(), "repairs": run["repairs_0"].mean()}
        for name, run in runs.items()
    )

    def draw(ax: Axes) -> None:
        charts.bars(ax, table, "seat 0", "Games won by seat 0")
        charts.limit(ax, "even", x=1 / players)

    rivals = "an adult" if players == 2 else f"{players - 1} adults"
    sentence = (
        f"A child wins {intervals.share(_won_by(games, 0)).percent()} of games against {rivals}, with "
        f"{intervals.mean(games['crashes_0']).number(1, 'crashes')} a game; taking duplicates out of the damage deck "
        f"moves that by {intervals.difference(_won_by(games, 0), _won_by(spared, 0)).points()}."
    )
    detail = (
        f"The child has a steering error of {child[0]:g} and a memory of {child[1]:g}, the adult {adult[0]:g} and "
        f"{adult[1]:g}. These are examples, not measurements. Only skill differs.{_unfinished(runs.values())}"
    )
    return Finding(sentence, table, draw, size=(7.5, 3.2), detail=detail)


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
        sentence = (
            f"In {count:,} games, the hole that caught most ships was {top}, "
            f"at ({table['x'][0]:g}, {table['y'][0]:g}), with "
            f"{intervals.ratio(each[top], each.sum(axis=1)).percent()} of all crashes."
        )
        detail = (
            f"Grey circles are holes; those marked 1 to 3 caught most ({', '.join(table['hole'].head(3))}). "
            "Close ranks may be chance: the table has each hole's crashes per game, with an interval."
        )
    return Finding(sentence, table, draw, size=(7.5, 6), detail=detail)


def flight_paths(result: Played, game: int = 0) -> Finding:
    """One game's flights on the board."""
    if game not in range(len(result.games)):
        raise InputError(f"game: give a number from 0 to {len(result.games) - 1}.")
    events, row = result.events(game + 1), result.games.set_index("game").loc[game]
    own = events[events["game"] == game].drop(columns="game").reset_index(drop=True)
    endings = {"no_winner": "everyone claimed wrongly", "deadlock": "play deadlocked", "truncated": "play was stopped"}
    sentence = (
        f"In game {game}, {endings.get(row['outcome']) or f'seat {row.winner} won'} in turn {row['turns']} "
        f"(flights: {row['flights']}, crashes: {row['crashes']}, repair trips: {row['repairs']})."
    )
    return Finding(sentence, own, lambda ax: draw_flights(ax, own, result.dials["board"]), size=(7.5, 6))
