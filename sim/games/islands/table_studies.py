"""The studies of who is at the table: seats, length, and a child among adults."""

import contextlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sim.games.islands.dials import Dials
from sim.games.islands.intents import ADULT, AUDIENCES, BOX_MINUTES, CANDIDATES, CHILD, FAIR
from sim.games.islands.state import MOST_PLAYERS
from sim.games.islands.studies import miss_in_words, no_duplicates
from sim.kit import Finding, InputError, Played, charts, intervals
from sim.kit.best_player import best_of
from sim.kit.declaring.dials import declared
from sim.kit.intervals import Estimate
from sim.kit.phrases import amount, capital, listed, percent, player, points, tenths, unfinished

SKILLS = ("steering_error", "memory")
Z_OF_FOUR = 2.498  # 95% for four seats together (Bonferroni)

Skill = tuple[float, float]


def _won_by(games: pd.DataFrame, seat: int) -> pd.Series:
    return games["winner"].fillna(-1).astype(int) == seat


def _skills(result: Played) -> list[Skill]:
    """Each seat's steering error and memory."""
    errors, memories = (np.broadcast_to(result.dials[name], result.dials["players"]).tolist() for name in SKILLS)
    return list(zip(errors, memories, strict=True))


def _policies(result: Played) -> list[Any]:
    return list(result.policy) if isinstance(result.policy, list | tuple) else [result.policy]


def _at_each_count(result: Played, **changes: Any) -> dict[int, pd.DataFrame]:
    """A policy for each seat, or an edited table, may not suit every player count."""
    played = {}
    for players in range(2, MOST_PLAYERS + 1):
        with contextlib.suppress(InputError):
            played[players] = result.rerun(players=players, **changes).games
    return played


def _stuck(runs: Iterable[pd.DataFrame]) -> str:
    outcomes = pd.concat([games["outcome"] for games in runs])
    count = int((outcomes == "deadlock").sum())
    return f" {count:,} of {len(outcomes):,} games deadlocked, and count at the length they had then." if count else ""


def _without_a_winner(games: pd.DataFrame) -> str:
    ends = {"deadlock": "deadlock", "no_winner": "end with every claim wrong", "truncated": "are stopped unfinished"}
    shares = {words: intervals.share(games["outcome"] == end) for end, words in ends.items()}
    parts = [f"{percent(share)} of games {words}" for words, share in shares.items() if share.estimate]
    return f"Apart from that, {listed(parts)}." if parts else "No game deadlocked."


def _fairness(decided: pd.DataFrame, players: int) -> str:
    even = 1 / players
    shares = [intervals.rate(int(_won_by(decided, seat).sum()), len(decided), z=Z_OF_FOUR) for seat in range(players)]
    seat = max(range(players), key=lambda seat: round(abs(shares[seat].estimate - even), 12))
    if all(even * (1 - FAIR) <= share.low and share.high <= even * (1 + FAIR) for share in shares):
        verdict = f"The seats are fair with {players} players"
    elif shares[seat].low > even * (1 + FAIR) or shares[seat].high < even * (1 - FAIR):
        verdict = f"The seats are unfair with {players} players"
    else:
        verdict = f"Cannot tell yet whether the seats are fair with {players} players"
    furthest = f", {player(seat)} {percent(shares[seat])}" if seat else ""
    return (
        f"{verdict}: the first player wins {percent(shares[0])} of the games that have a winner{furthest}, and an "
        f"even share is {even:.0%}."
    )


def seats(result: Played) -> Finding:
    """Each seat's share of the games that had a winner, against an even share, among equal players."""
    skills, policies, own = _skills(result), _policies(result), result.dials["players"]
    alike: dict[str, Any] = dict(zip(SKILLS, skills[0], strict=True))
    levelled = []
    if len(set(skills)) > 1:
        alike = dict(zip(SKILLS, np.mean(skills, axis=0).tolist(), strict=True))
        levelled.append("the table's average skill")
    if len(policies) > 1:
        alike["policy"] = policies[0]
    if any(policy != policies[0] for policy in policies):
        levelled.append("the first player's way of playing")
    played = _at_each_count(result, **alike)
    decided = {players: games[games["winner"].notna()] for players, games in played.items()}
    table = pd.DataFrame(
        {"players": players, "seat": f"Seat {seat}", "player": capital(player(seat).split()[1]), "even": 1 / players}
        | intervals.share(_won_by(games, seat))._asdict()
        for players, games in decided.items()
        for seat in range(players)
    )

    def draw(ax: Axes) -> None:
        named = table.assign(players=table["players"].astype(str) + " players").fillna(0)
        charts.bars(ax, named, "players", "Share of the games that had a winner", by="player")
        for place, players in enumerate(played):
            ax.plot([1 / players] * 2, [place - 0.44, place + 0.44], "--", color=charts.LIMIT, linewidth=1.2)
            ax.text(1 / players, place + 0.45, " even", color=charts.LIMIT, fontsize=8, va="center")

    sentence = _fairness(decided[own], own) if len(decided[own]) else "No game had a winner, so no seat can be judged."
    if levelled:
        sentence += f" To judge the seats alone, every player was given {listed(levelled)}."
    if others := [players for players, games in decided.items() if players != own and len(games)]:
        firsts = (f"{percent(intervals.share(_won_by(decided[count], 0)))} with {count} players" for count in others)
        sentence += f" The first player wins {listed(firsts)}."
    detail = (
        f"Fair means within {FAIR:.0%} of an even share for every seat, allowing for judging them all at once. Start "
        "spaces are dealt at random."
    )
    if len(played) < MOST_PLAYERS - 1:
        detail += " Player counts that this scenario does not allow are left out."
    return Finding(f"{sentence} {_without_a_winner(played[own])}", table, draw, size=(6.5, 4.2), detail=detail)


def _in_time(games: pd.DataFrame, minutes: float) -> Estimate:
    return intervals.share((games["minutes"] <= minutes) & games["outcome"].isin(["won", "no_winner"]))


def _timing(games: pd.DataFrame, minutes: float) -> str:
    typical = f"a typical game takes {tenths(intervals.quantile(games['minutes'], 0.5), 'minute')}"
    if games["outcome"].isin(["truncated", "deadlock"]).mean() >= 0.5:
        typical = "most deadlock or are stopped unfinished"
    return f"{percent(_in_time(games, minutes))} of games finish within {minutes:g} minutes, and {typical}"


def length(result: Played, minutes: float = BOX_MINUTES) -> Finding:
    """How long a game lasts against the time on the box, for the scenario's table and for children."""
    skills, own, seconds = set(_skills(result)), result.dials["players"], result.dials["seconds_per_turn"]
    # Unequal players cannot be seated at a table of another size.
    alike = dict(zip(SKILLS, min(skills), strict=True))
    runs = {"as given": {own: result.games} if len(skills) > 1 else _at_each_count(result, **alike)}
    if skills != {CHILD}:
        runs["children"] = _at_each_count(result, **AUDIENCES["children"].dials)
    if skills == {tuple(declared(Dials)[name].default for name in SKILLS)}:
        runs = dict(reversed(runs.items()))  # nobody has said who plays, and the box says age 6
    rows = []
    for who, played in runs.items():
        for players, games in played.items():
            for name, share in {"median": 0.5, "90th percentile": 0.9}.items():
                found = intervals.quantile(games["minutes"], share)
                about: dict[str, Any] = {"audience": who, "players": f"{players} players", "game": name}
                about |= {"turns": round(found.estimate * 60 / seconds), "in_time": _in_time(games, minutes).estimate}
                rows.append(about | found._asdict())
    table = pd.DataFrame(rows)

    def draw(ax: Axes) -> None:
        names = table["audience"].map(capital) + ", " + table["players"] if len(runs) > 1 else table["players"]
        games = table["game"].map({"median": "Typical", "90th percentile": "9 in 10 within"})
        label = f"Minutes, at {seconds:g} seconds a turn"
        charts.bars(ax, table.assign(name=names, Games=games), "name", label, by="Games", percent=False, digits=1)
        charts.limit(ax, f"{minutes:g} minutes", x=minutes)

    people = {"children": f"{own} children of the age on the box", "as given": f"the {own} players as given"}
    if skills == {CHILD}:
        people["as given"] = people["children"]
    first, *rest = runs
    fit = _in_time(runs[first][own], minutes)
    verdict = "Too long" if fit.high < 0.5 else "Short enough" if fit.low > 0.5 else "Borderline"
    sentence = f"{verdict} for {people[first]}: {_timing(runs[first][own], minutes)}."
    for who in rest:
        instead = " in their place" if who == "children" else ""
        sentence += f" With {people[who]}{instead}, {_timing(runs[who][own], minutes)}."
    others = [
        f"{tenths(intervals.quantile(games['minutes'], 0.5), 'minute')} with {players} players"
        for players, games in runs[first].items()
        if players != own and not rest
    ]
    sentence += f" It takes {listed(others)}." if others else ""
    every = [games for played in runs.values() for games in played.values()]
    slowest = 60 * minutes / intervals.quantile(runs[first][own]["turns"], 0.5).estimate
    detail = (
        f"A turn is taken to last {seconds:g} seconds; for {people[first]}, half the games would fit at about "
        f"{slowest:.0f} seconds. A child is assumed to {_skill_in_words(CHILD)}."
        f"{_stuck(every)}{unfinished(every)}"
    )
    return Finding(sentence, table, draw, size=(6.5, 4), detail=detail)


def _skill_in_words(skill: Skill) -> str:
    return f"miss by {miss_in_words(skill[0])} and remember {skill[1]:.0%} of tiles for five rounds"


def child(result: Played, child: Skill | None = None, adult: Skill | None = None) -> Finding:
    """A child's wins, split into steering, memory and duplicates. A skill is a steering error and a memory.

    If the scenario's players differ and no skill is given, it is about the weakest of them, who is compared with
    the strongest. Otherwise it seats a child first, among adults.
    """
    if any(skill is not None and np.shape(skill) != (2,) for skill in (child, adult)):
        raise InputError("child and adult: give each as a steering error and a memory, as in (0.3, 0.4).")
    skills = _skills(result)
    players, as_given = len(skills), child is None and adult is None and len(set(skills)) > 1
    if as_given:
        weakest, *_, strongest = sorted(skills, key=lambda skill: (-skill[0], skill[1]))
        seat = skills.index(weakest)
        table_in_words, who = "At this table", f"{player(seat)}, who is the least able,"
    else:
        weakest, strongest = CHILD if child is None else child, ADULT if adult is None else adult
        seat, skills = 0, [strongest] * players
        rivals = "an adult" if players == 2 else f"{players - 1} adults"
        table_in_words, who = f"Against {rivals}", "a child"

    def play(error: float, memory: float, **changes: Any) -> pd.DataFrame:
        errors, memories = zip(*skills[:seat], (error, memory), *skills[seat + 1 :], strict=True)
        return result.rerun(steering_error=errors, memory=memories, **changes).games

    games, spared = play(*weakest), play(*weakest, damage=no_duplicates(result))
    runs = {
        "As able as an adult": play(*strongest),
        "A child's memory only": play(strongest[0], weakest[1]),
        "A child's steering only": play(weakest[0], strongest[1]),
        "A child": games,
        "A child, with no duplicates": spared,
    }
    table = pd.DataFrame(
        {f"seat {seat}": name, **intervals.share(_won_by(run, seat))._asdict()}
        | {"crashes": run[f"crashes_{seat}"].mean(), "repairs": run[f"repairs_{seat}"].mean()}
        for name, run in runs.items()
    )

    def draw(ax: Axes) -> None:
        charts.bars(ax, table, f"seat {seat}", f"Games won by {player(seat)}")
        charts.limit(ax, "even", x=1 / players)

    change = intervals.difference(_won_by(games, seat), _won_by(spared, seat))
    effect = f"{'raise' if change.low > 0 else 'lower'} the child's wins by {points(change)}"
    if change.low <= 0 <= change.high:
        effect = "make no clear difference"
    sentence = (
        f"{table_in_words}, {who} wins {percent(intervals.share(_won_by(games, seat)))} of games, where an even share "
        f"is {1 / players:.0%}, and has {amount(intervals.mean(games[f'crashes_{seat}']), 'crash', 'crashes')} a game. "
        f"Doing away with repair trips would {effect}."
    )
    detail = (
        f"The child is taken to {_skill_in_words(weakest)}, and an adult to {_skill_in_words(strongest)}. Without "
        f"duplicate damage cards, the child's wins move by {change.points()}.{unfinished(runs.values())}"
    )
    return Finding(sentence, table, draw, size=(6.5, 3.2), detail=detail)


def best_player(result: Played) -> Finding:
    """The best of the candidates in intents.py, in one seat after another against the scenario's players."""
    return best_of(result, CANDIDATES)
