"""The plays in a table, which has a row for each play or for each player. No message quotes a cell."""

import collections
import itertools
import math
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sim.inputs import durations, values
from sim.inputs.files.sheets import SHIFTED, read_sheet
from sim.inputs.logs.players import Play, Player, whole
from sim.inputs.tables import summaries
from sim.inputs.words import folded, heading_key, vocabulary
from sim.kit.errors import did_you_mean, refuse
from sim.kit.phrases import counted

SYNONYMS = {"playercount": "players", "numberofplayers": "players", "win": "won", "points": "score"}
FOR_RIVALS = {"score": "scores", "points": "scores", "vp": "scores", "winner'sscore": "winning_score"}
FOR_RIVALS |= dict.fromkeys(["role", "faction", "character"], "roles") | {"winningfaction": "winning_role"}
PARTS = {
    "play": vocabulary("play, playid, game, gameid, match, matchid, partie, spiel, partida, partita"),
    "occasion": vocabulary("id, session, date, play date, day, datum, tag, fecha, data, when, timestamp, table, group,"
                           "tisch, gruppe, version"),
    "player": vocabulary("player, player name, playername, name, person, who, participant, colour, color, spieler,"
                         "spielerin, joueur, nom, jugador, nombre, giocatore, jogador, speler, gracz, игрок"),
    "seat": vocabulary("seat, seat order, seatorder, start position, startposition, turn order, order, sitz,"
                       "startplatz"),
    "result": vocabulary("result, outcome, w l, win loss, win lose, won lost, ergebnis, résultat, resultado, risultato,"
                         "won, win, wins, winner, is winner, victory, sieg, sieger, gewonnen, gagnant, ganador"),
    "rank": vocabulary("rank, place, placement, finish, platz, rang"),
}  # fmt: skip
NO_NAMES = vocabulary(
    "final, total, score, points, vp, time, length, duration, minutes, seconds, rounds, turns, players, fun, rating,"
    "difficulty, age, ages, level, notes, note, comment, comments, location, variant, rules, strategy, faction, role"
)
WON = vocabulary("w, won, win, winner, victory, success, sieg, gewonnen, gagné, victoire, victoria, ganado, vittoria")
LOST = vocabulary(
    "l, lost, loss, lose, loser, defeat, fail, failed, failure, niederlage, verloren, perdu, défaite, derrota, perdido,"
    "sconfitta"
)
EACH = ("scores", "roles", "player")  # a play has one for each player
MARKS = ("result", "winner", "outcome")  # columns that may say whether a row won
NO_SOLE_WINNER = -1

_PLAY_NUMBER = re.compile(r"\s*(game|play|g)?[\W\d]*", re.I)
_OF_A_SEAT = re.compile(r"(?:p|player)?[1-9]([a-z]*)|([a-z]+?)(?:p|player)?[1-9]")  # "P1 score", "Faction 2"


def _part(heading: str) -> str:
    word = re.sub(" (id|no|nr|number)$", "", folded(heading))
    return next((part for part in PARTS if word in PARTS[part]), "")


def _won_or_lost(cell: Any) -> Any:
    """A word for a win or a loss as a bool; any other cell as it is."""
    word = folded(cell) if isinstance(cell, str) else ""
    return word in WON if word in WON or word in LOST else cell


def _key(cell: Any) -> str:
    return "" if values.is_blank(cell) else values.shown(_won_or_lost(cell))[1:-1].casefold().replace(" ", "")


def _most(truths: Sequence[bool]) -> bool:
    """Whether four in five bear a reading out. The rest may have slips."""
    return bool(truths) and sum(truths) >= 0.8 * len(truths)


class PlaySheet:
    """`names` are the result columns and dials that a log may give, and `dials` those of them that are dials.

    `columns` has the places of the columns for each meaning: one of the `names`, "game", or one of the PARTS.
    """

    def __init__(self, source: Any, mapping: Mapping[str, Any], names: Collection[str], dials: Collection[str]) -> None:
        self.names, self.dials, self.rivals, known = names, dials, "winner" in names, [*names, "game", *PARTS]
        refuse(
            f'columns: "{ours}" is no result column or dial.{did_you_mean(ours, known)} Map your heading to ours.'
            for ours in mapping.values()
            if ours and ours not in known
        )
        usual = [*SYNONYMS.items(), *((heading_key(name), name) for name in [*names, "game"]), *FOR_RIVALS.items()]
        self.meanings = {key: name for key, name in usual if name in known and name not in mapping.values()}
        self.meanings |= {heading_key(theirs): ours for theirs, ours in mapping.items()}
        self.sheet = sheet = read_sheet(source, self._recognise, name="plays")
        keys, self.columns = list(map(heading_key, sheet.header)), collections.defaultdict[str, list[int]](list)
        refuse(f'{sheet.origin}: there is no column "{c}" to map.' for c in mapping if heading_key(c) not in keys)
        by_seat = {place: name for place, key in enumerate(keys) if (name := self._of_a_seat(key, keys))}
        for place in sorted(range(len(keys)), key=lambda at: re.sub(r"\D", "", keys[at]) if at in by_seat else ""):
            # Beside "Score 1" and "Score 2", a plain "Score" is no player's.
            if (name := by_seat.get(place) or self._meaning(place)) not in by_seat.values() or place in by_seat:
                self.columns[name].append(place)
        for name in (name for name in names if self.columns[name][1:] and name not in by_seat.values()):
            first, second, *_ = self.columns[name]
            if name not in EACH or (keys[first] != keys[second] and name not in mapping.values()):
                refuse([f"{sheet.origin}: columns {first + 1} and {second + 1} could both be {name}. Map one of them."])

    def _recognise(self, cells: Sequence[str]) -> int:
        known = {key for key in map(heading_key, cells) if key in self.meanings}
        return len(known) or int(any(_part(cell) in ("result", "seat") for cell in cells))

    def _of_a_seat(self, key: str, keys: Collection[str]) -> str:
        """What a heading such as "P1 score" gives. Beside "score_0", "score_1" is a result column's own name."""
        stem = found[1] or found[2] or "player" if (found := _OF_A_SEAT.fullmatch(key)) else ""
        name = self.meanings.get(stem) or _part(stem)
        return name if self.rivals and name in EACH and f"{stem}0" not in keys else ""

    def _meaning(self, place: int) -> str:
        heading, cells = self.sheet.header[place], [cell for cell in self.sheet.column(place) if _key(cell)]
        meaning = self.meanings.get(heading_key(heading), _part(heading) if cells else "")
        if meaning == "game" and all(_PLAY_NUMBER.fullmatch(str(cell)) for cell in cells):
            return "play"  # under "Game", some write the title and others the play's number
        lacks_won = "won" in self.names and "won" not in map(self.meanings.get, map(heading_key, self.sheet.header))
        if meaning in MARKS and lacks_won and _most([type(_won_or_lost(cell)) is bool for cell in cells]):
            return "won"
        return meaning or ""

    def plays(self, seats: int | None) -> list[Play]:
        """`seats` is the number of players in a play that does not give it."""
        sheet, used = self.sheet, [place for name in self.names for place in self.columns[name]]
        self.places = {name: at for name in (*self.names, "game") if name not in EACH for at in self.columns[name]}
        for unit in durations.SECONDS_IN.keys() & self.places.keys():
            times, remark = durations.as_numbers(sheet.column(self.places[unit]), unit)
            sheet = sheet.with_column(self.places[unit], times).doubting(remark)
        totals = summaries.among_plays(sheet, used) if sheet.rows else []
        self.sheet = sheet = sheet.without(totals).doubting(summaries.LEFT_OUT, totals)
        self.cells, self.doubts = [sheet.column(place) for place in range(len(sheet.header))], list(sheet.doubts)
        self.keys = [list(map(_key, column)) for column in self.cells]
        runs, wins = self._by_player()
        if not used and not runs:
            advice = 'Map yours, as in columns={"Final": "score"} or --column Final=score.'
            refuse([f"{sheet.origin}: no heading names a result column or a dial ({', '.join(self.names)}). {advice}"])
        for name in [each for each in ("scores", "roles") if len(self.columns[each]) == 1 and not runs]:
            if (key := heading_key(sheet.header[place := self.columns[name].pop()])) in self.names:
                self.places[key] = place
            else:
                advice = f"If it is the winner's, map it to winning_{name[:-1]}."
                self.doubts.append(f"A single {name[:-1]} for a play was not used. {advice}")
        grouping = ("play", "player", "seat", "wins") if runs else ()
        used += [place for name in ("game", *grouping) for place in self.columns[name]]
        self.spare = {sheet.header[place].strip() or f"column {place + 1}": place for place in sheet.spare(used)}
        plays = [self._play(run, wins, bool(runs)) for run in runs or [[index] for index in range(len(sheet.rows))]]
        self.doubts += [*_read_wins(plays), *_read_winners(plays, seats, "winning_role" in self.names)]
        return plays + [Play(f"row {number}", excluded="a row of totals or averages") for number in totals]

    def ignored(self) -> dict[str, str]:
        """What to call each unused column. Any heading but the usual ones may be a person's name, so it is numbered."""
        usual = {heading for heading in self.spare if _part(heading) or folded(heading) in NO_NAMES}
        return {h: self.sheet.title(at) if h in usual else f"column {at + 1}" for h, at in self.spare.items()}

    def _runs(self, marks: Sequence[int], person: Sequence[int]) -> list[list[int]]:
        """Rows with the same date and number are one play, until it has all its players or a player comes again."""
        runs, latest, mark = list[list[int]](), dict[tuple[str, ...], list[int]](), ("",) * len(marks)
        for index in range(len(self.sheet.rows)):
            # People fill in the date and the play's number on its first row only.
            mark = tuple(self.keys[place][index] or before for place, before in zip(marks, mark, strict=True))
            run = latest.get(mark, [])
            again = any(self.keys[at][index] == self.keys[at][other] != "" for at in person for other in run[-20:])
            if not run or again or len(run) == self._size(run):
                runs.append(run := [])
            latest[mark] = run
            run.append(index)
        return runs

    def _agree(self, place: int, run: Sequence[int]) -> bool:
        return len({self.keys[place][index] for index in run} - {""}) <= 1

    def _size(self, run: Sequence[int]) -> int | None:
        return whole(self.cells[self.places["players"]][run[0]]) if "players" in self.places else None

    def _by_player(self) -> tuple[list[list[int]], list[bool]]:
        """The rows of each play and whether each row won, if rows that share a play's number or date are its players.

        They are if they differ, are as many as the play says, and have one result, a winner or rivals' scores.
        """
        at = self.columns
        marks, person = at["play"] + at["occasion"], (at["player"] + at["seat"] + at["roles"])[:1]
        if not (person or at["play"] or (marks and at["players"])) or any(at[name][1:] for name in ("scores", "roles")):
            return [], []
        runs = self._runs(marks, person)
        shared = [run for run in runs if not all(self._agree(place, run) for place in range(len(self.keys)))]
        sizes = [len(run) == self._size(run) for run in runs if self._size(run)]
        if not shared or 4 * sum(map(len, shared)) < len(self.sheet.rows) or 2 * sum(sizes) < len(sizes):
            return [], []
        results = {name: place for name, place in self.places.items() if name not in (*self.dials, "game")}
        own = [name for name, place in results.items() if not _most([self._agree(place, run) for run in shared])]
        at["wins"], wins = self._wins(shared) if self.rivals else ([], [])
        rivalry = self.rivals and (wins or (person and (at["play"] or (marks and at["scores"]))))
        fewest = 4 if set(results) == {"won"} else 2  # plays, since a few wins and losses agree by chance
        telling = sizes or (person and at["play"]) or (marks and len(runs) >= fewest)
        if not rivalry and not (telling and len(own) < (len(results) if self.rivals else 1)):
            advice = "If a row is one player's, add the columns Play, with a number for each play, and Player."
            self.doubts.append(f"Each row was counted as a play. {advice}")
            return [], []
        rows = f"{len(self.sheet.rows):,} rows were read as {counted(len(runs), 'play')}"
        self.doubts.append(f"It has a row for each player, so {rows}.")
        if unused := [name for name in own if results[name] not in at["wins"]]:
            self.doubts.append(f"Not used, since each player has their own: {', '.join(unused)}.")
        self.places = {name: p for name, p in self.places.items() if name not in own and p not in at["wins"]}
        return runs, wins

    def _wins(self, runs: Sequence[Sequence[int]]) -> tuple[list[int], list[bool]]:
        """The column, if any, that marks some rows of each play as its winners', and those marks."""
        for name, place in [(mark, at) for mark in (*MARKS, "rank") for at in self.columns[mark]]:
            wins = [whole(key) == 1 if name == "rank" else key in values.YES for key in self.keys[place]]
            readable = name == "rank" or set(self.keys[place]) <= values.YES | values.NO | {"draw", "tie"}
            if readable and 2 * sum(0 < sum(wins[index] for index in run) < len(run) for run in runs) > len(runs):
                return [place], wins
        return [], []

    def _play(self, run: Sequence[int], wins: Sequence[bool], grouped: bool) -> Play:
        play = Play(f"row {self.sheet.rows[run[0]][0]}")
        filled = [[column[index] for index in run if not values.is_blank(column[index])] for column in self.cells]
        for name, place in self.places.items():
            play.cells[name] = next(iter(filled[place]), None)
            if not self._agree(place, run):
                play.excluded = f"its players' rows differ in {name}"
        for heading, cells in ((heading, filled[place]) for heading, place in self.spare.items() if filled[place]):
            mean = sum(map(values.number_or_nan, cells)) / len(cells)  # each player may give a rating
            play.others[heading] = cells[0] if math.isnan(mean) or self._agree(self.spare[heading], run) else mean
        if title := play.cells.pop("game", None):
            play.titles = [str(title)]
        players = self._players(run, wins, _key(play.cells.get("winner")), grouped) if self.rivals else []
        if grouped or len(players) > 1:
            play.players, play.cells["players"] = players, play.cells.get("players") or len(players or run)
            if any(player.won for player in players):
                play.cells.pop("winner", None)
        if any(self.sheet.rows[index][0] in self.sheet.overlong for index in run):
            play.excluded = SHIFTED
        return play

    def _players(self, run: Sequence[int], wins: Sequence[bool], winner: str, grouped: bool) -> list[Player]:
        """Rivals: one in each of a play's rows, or in each seat's columns of its only row. `winner` may be a name."""
        columns = [self.columns[name][: 1 if grouped else None] for name in (*EACH, "seat")]
        entries, players = ([self.cells[at][index] for at in each for index in run] for each in columns), list[Player]()
        for number, (score, role, name, seat) in enumerate(itertools.zip_longest(*entries)):
            named = any(map(str.isalpha, winner)) and winner in (_key(name), grouped and _key(role))
            if grouped or any(map(_key, (score, role, name))):
                won = named or bool(wins and wins[run[number]])
                players.append(Player(score, won, whole(seat) if grouped else len(players), role))
        return players


def _read_wins(plays: Sequence[Play]) -> list[str]:
    """Where yes is marked with a cross, a blank is a no; where "no" is written out, a blank is unknown."""
    words = {_key(play.cells.get("won")) for play in plays} - {""}
    blanks = 0 if words & values.NO or not words else sum(play.cells["won"] is None for play in plays)
    for play in plays if words else ():
        lost = play.cells["won"] is None and blanks and words & values.CROSSES
        play.cells["won"] = False if lost else _won_or_lost(play.cells["won"])
    doubt = f'No play is marked as lost, and {blanks:,} are blank. If those were lost, write "no" in them.'
    return [doubt] if blanks and not words & values.CROSSES else []


def _read_winners(plays: Sequence[Play], seats: int | None, roles: bool) -> list[str]:
    """Seats count from 1 if none is 0 and one is the last seat so counted, or if they are written as "P2"."""
    named = []
    for play in plays:
        word = re.sub(r"[\d.]+(st|nd|rd|th)?$", "", _key(cell := play.cells.get("winner")))
        if word in ("", "p", "player", "spieler", "joueur", "jugador") and (seat := whole(cell)) is not None:
            named.append((play, seat, bool(re.search("[a-z]", _key(cell)))))
        elif word in ("draw", "tie", "tied", "unentschieden"):
            play.cells["winner"] = NO_SOLE_WINNER
        elif roles and word.isprintable() and any(map(str.isalpha, word)):
            play.cells["winning_role"] = play.cells.pop("winner")
    zero, read = any(seat == 0 for _, seat, _ in named), "Winners were read as seats counted from"
    last = any(seat == (whole(play.cells.get("players")) or seats) for play, seat, _ in named)
    if zero or not named:
        return [f'{read} 0, but some are past the last seat. If 0 means a draw, write "draw".'] if last else []
    if not last and not any(spelt for _, _, spelt in named):
        return [f"{read} 0, but none is 0. If 1 means the first player, write P1, P2 and so on."]
    for play, seat, _ in named:
        play.cells["winner"] = seat - 1
    return ["Its winners count seats from 1, and were read so: 1 is the first player."]
