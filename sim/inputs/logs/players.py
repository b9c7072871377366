"""Sheets with a row for each player, made into a row for each play."""

import collections
import datetime
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sim.inputs import values
from sim.inputs.files.sheets import Sheet
from sim.inputs.words import folded, vocabulary

PLAYS = vocabulary(
    "play, play id, playid, play no, play number, game, game id, gameid, game no, game nr, game number, match,"
    "match id, matchid, partie, spiel, spiel nr, partida, partita"
)
OCCASIONS = vocabulary(
    "id, session, session id, date, play date, day, datum, tag, fecha, data, when, timestamp,"
    "table, group, tisch, gruppe, version"
)
PERSONS = vocabulary(
    "player, player name, playername, player id, name, person, who, participant, colour, color, spieler, spielerin,"
    "joueur, nom, jugador, nombre, giocatore, jogador, speler, gracz, игрок"
)
SEATS = vocabulary("seat, seat order, seatorder, start position, startposition, turn order, order, sitz, startplatz")
WINS = vocabulary("won, win, wins, winner, is winner, result, w l, victory, sieg, sieger, gewonnen, gagnant, ganador")
RANKS = vocabulary("rank, place, placement, finish, platz, rang")
WON = vocabulary("w, won, win, winner, victory, success, sieg, gewonnen, gagné, victoire, victoria, ganado, vittoria")
LOST = vocabulary(
    "l, lost, loss, lose, loser, defeat, fail, failed, failure, niederlage, verloren, perdu, défaite, derrota, perdido,"
    "sconfitta"
)
MOST_RUNS = 0.8  # the share of plays that must bear a reading out; the rest may have slips

_DATE = re.compile(r"\d{1,4}[-./]\d\d?[-./]\d{1,4}\b|\d\d?\.? [^\W\d]{3,9}\b")


def won_or_lost(cell: Any) -> Any:
    """A word for a win or a loss as a bool; any other cell as it is."""
    word = folded(cell) if isinstance(cell, str) else ""
    return word in WON if word in WON or word in LOST else cell


def winners_seat(seats: Sequence[int | None], winner: int) -> int | None:
    """The seat, from 0, of one of the players, if theirs are all given, from 0 or from 1."""
    for first in (1, 0):
        if collections.Counter(seats) == collections.Counter(range(first, first + len(seats))):
            return sorted(seat or 0 for seat in seats).index(seats[winner] or 0)
    return None


def whole(cell: Any) -> int | None:
    """The number in 2, "2nd" or "P2"."""
    found = re.fullmatch(r"[^\W\d]{0,9} ?(\d{1,3})(?:\.0|\.|st|nd|rd|th)?", values.shown(cell)[1:-1].strip())
    return int(found[1]) if found else None


def _key(cell: Any) -> str:
    return "" if values.is_blank(cell) else values.shown(won_or_lost(cell)).casefold().replace(" ", "")


def _flag(cell: Any) -> bool | None:
    try:
        return values.switch(won_or_lost(cell))
    except values.Unreadable:
        return None


@dataclass(frozen=True)
class Grouping:
    """The indices of each play's rows, and what the columns of single players say of each play."""

    plays: list[list[int]]
    winners: list[int | None]
    personal: frozenset[int]  # the places of those columns
    numbered: frozenset[int]  # and of those that number the plays
    sure: bool


class _Rows:
    def __init__(self, sheet: Sheet, places: Mapping[str, int]) -> None:
        self.sheet, self.places = sheet, places
        self.keys = [list(map(_key, sheet.column(place))) for place in range(len(sheet.header))]
        size = len(sheet.rows)
        self.counts = list(map(whole, sheet.column(places["players"]))) if "players" in places else [None] * size

    def headed(self, words: Collection[str]) -> list[int]:
        return [p for p, heading in enumerate(self.sheet.header) if folded(heading) in words and any(self.keys[p])]

    def dated(self) -> list[int]:
        return [
            place
            for place, cell in enumerate(self.sheet.rows[0][1][: len(self.keys)])
            if isinstance(cell, datetime.date) or (isinstance(cell, str) and _DATE.match(cell))
            if place not in self.places.values()
        ]

    def runs(self, marks: Sequence[int], person: int | None, *, scattered: bool) -> list[list[int]]:
        """A play ends where its date or number changes, it has all its players, or a player comes again."""
        runs: list[list[int]] = []
        open_runs: dict[tuple[str, ...], tuple[list[int], set[str]]] = {}
        mark = ("",) * len(marks)
        for index in range(len(self.sheet.rows)):
            # People fill in the date and the play's number on its first row only.
            last, mark = (
                mark,
                tuple(self.keys[place][index] or before for place, before in zip(marks, mark, strict=True)),
            )
            run, seated = open_runs.get(mark, ([], set()))
            who = "" if person is None else self.keys[person][index]
            if not run or (mark != last and not scattered) or who in seated or len(run) == self.counts[run[0]]:
                run, seated = open_runs[mark] = [], set()
                runs.append(run)
            run.append(index)
            seated.update([who] if who else [])
        return runs

    def agree(self, place: int, runs: Sequence[Sequence[int]]) -> bool:
        return _most([len({self.keys[place][i] for i in run} - {""}) <= 1 for run in runs if len(run) > 1])

    def differ(self, place: int, runs: Sequence[Sequence[int]]) -> bool:
        return _most([len({self.keys[place][i] for i in run} - {""}) == len(run) for run in runs if len(run) > 1])

    def first_places(self, runs: Sequence[Sequence[int]]) -> tuple[int | None, list[bool]]:
        """The column that marks one row of each play as its winner's, and those marks."""
        for place in [*self.headed(WINS), *self.headed(RANKS)]:
            ranked = folded(self.sheet.header[place]) in RANKS
            marks = [whole(cell) == 1 if ranked else _flag(cell) for cell in self.sheet.column(place)]
            one_each = [0 < sum(bool(marks[i]) for i in run) < len(run) for run in runs if len(run) > 1]
            if None not in marks and _most(one_each):
                return place, list(map(bool, marks))
        return None, []


def _most(truths: Sequence[bool]) -> bool:
    return bool(truths) and sum(truths) >= MOST_RUNS * len(truths)


def by_player(sheet: Sheet, places: Mapping[str, int], results: Collection[str], *, rivals: bool) -> Grouping | None:
    """None if the rows are plays. Several plays on one day, logged by different people, must not be taken for one."""
    rows = _Rows(sheet, places)
    numbered = [p for p in rows.headed(PLAYS) if len(set(rows.keys[p])) > 1 and any(map(str.isdigit, rows.keys[p][0]))]
    marks = sorted({*numbered, *rows.headed(OCCASIONS), *rows.dated(), *([places["game"]] if "game" in places else [])})
    seat = next((place for place in rows.headed(SEATS) if place not in places.values()), None)
    person = next((place for place in rows.headed(PERSONS) if place not in places.values()), seat)
    if person is None and not numbered and not (marks and "players" in places):
        return None
    runs = rows.runs(marks, person, scattered=bool(numbered) and person is not None)
    if 4 * sum(len(run) for run in runs if len(run) > 1) < len(sheet.rows):
        return None
    stated = [rows.counts[run[0]] == len(run) for run in runs if rows.counts[run[0]]]
    if 2 * sum(stated) < len(stated):
        return None
    # Under a heading of any other name, players are known by differing within a play and coming back in others.
    named = person is not None or any(
        rows.differ(place, runs) and len(set(rows.keys[place])) < len(sheet.rows) and "." not in rows.keys[place][0]
        for place in sheet.spare([*places.values(), *marks])
        if not any(map(str.isdigit, rows.keys[place][0]))
    )
    marked, firsts = rows.first_places(runs) if rivals else (None, [])
    agreeing = {place: rows.agree(place, runs) for name, place in places.items() if name in results}
    shared = bool(agreeing) and (any(agreeing.values()) if rivals else all(agreeing.values()))
    one_result = shared or marked is not None
    # Where a result is only a win or a loss, the few plays of a short log agree by chance.
    by_chance = len(runs) < 2 or (len(runs) < 4 and not stated and not rivals and set(results) == {"won"})
    if numbered:
        sure = (named and (one_result or rivals or not agreeing)) or (one_result and not by_chance)
    else:
        sure = named and one_result and bool(marks or stated or rivals) and not by_chance
    if not sure and sum([named, bool(numbered), _most(stated), one_result, named and rivals and bool(marks)]) < 2:
        return None
    personal = {place for place, same in agreeing.items() if rivals and not same} | {marked, seat, person}
    seats = [None] * len(sheet.rows) if seat is None else list(map(whole, sheet.column(seat)))
    winners = []
    for run in runs:
        won = [order for order, index in enumerate(run) if firsts and firsts[index]]
        winners.append(winners_seat([seats[index] for index in run], won[0]) if len(won) == 1 else None)
    return Grouping(
        runs, winners, frozenset(place for place in personal if place is not None), frozenset(numbered), sure
    )


def shared_cell(cells: Sequence[Any]) -> tuple[Any, bool]:
    """The first of a play's cells in one column, and whether the others agree with it."""
    filled = [cell for cell in cells if not values.is_blank(cell)]
    return (filled[0] if filled else None), len(set(map(_key, filled))) <= 1
