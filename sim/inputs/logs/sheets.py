"""The plays in a table, which has a row for each play or for each player. No message quotes a cell."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sim.inputs import durations, values
from sim.inputs.files.sheets import read_sheet
from sim.inputs.logs.players import Play, Player, whole
from sim.inputs.reading import Reading, counted
from sim.inputs.tables import summaries
from sim.inputs.words import folded, heading_key, vocabulary
from sim.kit.errors import did_you_mean, refuse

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
    "final, total, score, points, vp, time, length, duration, minutes, seconds, rounds, turns, players, build, fun,"
    "rating, difficulty, age, ages, number, no, level, notes, note, comment, comments, of, count, art, mood, location,"
    "variant, rules, strategy, punkte, dauer, faction, role"
).union(*PARTS.values())
WON = vocabulary("w, won, win, winner, victory, success, sieg, gewonnen, gagné, victoire, victoria, ganado, vittoria")
LOST = vocabulary(
    "l, lost, loss, lose, loser, defeat, fail, failed, failure, niederlage, verloren, perdu, défaite, derrota, perdido,"
    "sconfitta"
)
MOST = 0.8  # the share of plays that must bear a reading out; the rest may have slips
NO_SOLE_WINNER = -1

_DATE = re.compile(r"\d{1,4}[-./]\d\d?[-./]\d{1,4}\b|\d\d?\.? [^\W\d]{3,9}\b")
_PLAY_NUMBER = re.compile(r"\s*(game|play|g)?[\W\d]*", re.I)
_OF_A_SEAT = re.compile(r"(?:p|player)?[1-9]([a-z]+)|([a-z]+?)(?:p|player)?[1-9]")  # "P1 score", "Faction 2"


def _won_or_lost(cell: Any) -> Any:
    """A word for a win or a loss as a bool; any other cell as it is."""
    word = folded(cell) if isinstance(cell, str) else ""
    return word in WON if word in WON or word in LOST else cell


def _key(cell: Any) -> str:
    return "" if values.is_blank(cell) else values.shown(_won_or_lost(cell))[1:-1].casefold().replace(" ", "")


def _most(truths: Sequence[bool]) -> bool:
    return bool(truths) and sum(truths) >= MOST * len(truths)


class PlaySheet:
    """`names` are the result columns and dials that a log may give, and `dials` those of them that are dials."""

    def __init__(self, source: Any, columns: Mapping[str, Any], names: Collection[str], dials: Collection[str]) -> None:
        self.names, self.dials, self.rivals, known = names, dials, "winner" in names, [*names, "game", *PARTS]
        refuse(
            f'columns: "{ours}" is no result column or dial.{did_you_mean(ours, known)} Map your heading to ours.'
            for ours in columns.values()
            if ours and ours not in known
        )
        usual = [*SYNONYMS.items(), *((heading_key(name), name) for name in [*names, "game"]), *FOR_RIVALS.items()]
        self.meanings = {key: name for key, name in usual if name in known and name not in columns.values()}
        self.meanings |= {heading_key(theirs): ours for theirs, ours in columns.items()}
        self.sheet = sheet = read_sheet(source, self._recognise, name="plays")
        self.reading, keys = Reading(sheet.name, doubts=list(sheet.doubts)), list(map(heading_key, sheet.header))
        refuse(f'{sheet.origin}: there is no column "{c}" to map.' for c in columns if heading_key(c) not in keys)
        self.places: dict[str, int] = {}
        self.each: dict[str, list[int]] = {"scores": [], "roles": []}  # columns that are one player's
        for place, key in enumerate(keys):
            stem = found[1] or found[2] if (found := _OF_A_SEAT.fullmatch(key)) else ""
            numbered = self.meanings.get(stem) in self.each and f"{stem}0" not in keys
            if (name := self.meanings.get(stem if numbered else key)) in self.each:
                self.each[name].append(place)
                if numbered or key in map(heading_key, columns):
                    continue
            if name and name not in PARTS and (first := self.places.setdefault(name, place)) != place:
                refuse([f"{sheet.origin}: columns {first + 1} and {place + 1} could both be {name}. Map one of them."])
        for name in self.each.keys() & self.places.keys():
            plain = self.places.pop(name)  # beside "Score 1" and "Score 2", a plain "Score" is no player's
            self.each[name] = [place for place in self.each[name] if place != plain] or [plain]
        for place in self._headed("result") if "won" in names and "won" not in self.places else ():
            if _most([type(_won_or_lost(cell)) is bool for cell in sheet.column(place) if not values.is_blank(cell)]):
                self.places = {name: at for name, at in self.places.items() if at != place} | {"won": place}
        for unit in set(durations.SECONDS_IN) & set(self.places):
            times, doubt = durations.as_numbers(sheet.column(self.places[unit]), unit)
            self.sheet = self.sheet.with_column(self.places[unit], times)
            self.reading.doubts += [doubt] if doubt else []
        self.used = {*self.places.values(), *self.each["scores"], *self.each["roles"]}

    def _part(self, heading: str) -> str:
        """What a column says of a player's row. A heading that the user has mapped is not guessed at."""
        word, meaning = re.sub(" (id|no|nr|number)$", "", folded(heading)), self.meanings.get(heading_key(heading), "?")
        guessed = meaning in ("?", "game", "outcome", "winner") or word == "version"
        return next((part for part in PARTS if part == meaning or (guessed and word in PARTS[part])), "")

    def _headed(self, part: str) -> list[int]:
        places = (place for place, heading in enumerate(self.sheet.header) if self._part(heading) == part)
        return [place for place in places if any(map(_key, self.sheet.column(place)))]

    def _recognise(self, cells: Sequence[str]) -> int:
        known = {key for key in map(heading_key, cells) if key in self.meanings}
        return len(known) or int(any(self._part(cell) in ("result", "seat") for cell in cells))

    def plays(self, seats: int | None) -> list[Play]:
        """`seats` is the number of players in a play that does not give it."""
        counting = sorted(self.used - {self.places.get("game")})
        verdicts = summaries.among_plays(self.sheet, counting) if self.sheet.rows else {}
        totals = [number for number in verdicts if verdicts[number] == summaries.LEFT_OUT]
        self.reading.doubts += summaries.remarks(verdicts, of="plays")
        self.sheet = sheet = self.sheet.without(totals)
        self.cells = [sheet.column(place) for place in range(len(sheet.header))]
        self.keys = [list(map(_key, column)) for column in self.cells]
        self.persons = [*self._headed("player"), *self.each["roles"]]
        runs, wins = self._by_player() if sheet.rows else ([], [])
        if not counting and not runs:
            advice = 'Map yours, as in columns={"Final": "score"} or --column Final=score.'
            refuse([f"{sheet.origin}: no heading names a result column or a dial ({', '.join(self.names)}). {advice}"])
        for name, (place,) in ((name, places) for name, places in self.each.items() if len(places) == 1 and not runs):
            if (key := heading_key(sheet.header[place])) in self.names:
                self.places[key] = place
            else:
                advice = f"If it is the winner's, map it to winning_{name[:-1]}."
                self.reading.doubts.append(f"A single {name[:-1]} for a play was not used. {advice}")
        self.spare = {sheet.header[place].strip() or f"column {place + 1}": place for place in sheet.spare(self.used)}
        plays = [self._play(run, wins, bool(runs)) for run in runs or [[index] for index in range(len(sheet.rows))]]
        self.reading.doubts += [*_read_wins(plays), *_read_winners(plays, seats, "winning_role" in self.names)]
        return plays + [Play(f"row {number}", excluded="a row of totals or averages") for number in totals]

    def ignored(self) -> dict[str, str]:
        """How to call each unused column. Scores or roles may be headed by people's names, so those are numbered."""
        unusual = [at for name, at in self.spare.items() if set(re.findall(r"[^\W\d]{2,}", folded(name))) - NO_NAMES]
        terse = [at for at in unusual if not any(" " in str(cell).strip() for cell in self.cells[at])]
        words = set(self.keys[terse[0]]) - values.YES - values.NO if len(terse) == 1 else ()
        hidden = [] if any(re.search(r"[^\W\d]{2}", word) for word in words) else terse
        return {h: f"column {at + 1}" if at in hidden else self.sheet.title(at) for h, at in self.spare.items()}

    def _runs(self, marks: Sequence[int], person: int | None, *, scattered: bool) -> list[list[int]]:
        """A play ends where its date or number changes, it has all its players, or a player comes again."""
        runs, latest, mark = list[list[int]](), dict[tuple[str, ...], list[int]](), ("",) * len(marks)
        for index in range(len(self.sheet.rows)):
            # People fill in the date and the play's number on its first row only.
            last, mark = mark, tuple(self.keys[p][index] or before for p, before in zip(marks, mark, strict=True))
            run, who = latest.get(mark, []), "" if person is None else self.keys[person][index]
            again = who and person is not None and any(self.keys[person][other] == who for other in run[-20:])
            if not run or (mark != last and not scattered) or again or len(run) == self._size(run):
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

        They are if they are as many as the play says, and they have one result, a winner among them or rivals' scores.
        """
        numbered = [p for p in self._headed("play") if len(set(self.keys[p])) > 1 and re.search(r"\d", self.keys[p][0])]
        dated = [place for place, cells in enumerate(self.cells) if _DATE.match(str(cells[0]))]
        marks = sorted({*self._headed("play"), *self._headed("occasion"), *set(dated) - self.used})
        person = next(iter([*self._headed("player"), *self._headed("seat"), *self.each["roles"][:1]]), None)
        if (person is None and not numbered and not (marks and "players" in self.places)) or self.each["scores"][1:]:
            return [], []
        runs = self._runs(marks, person, scattered=bool(numbered) and person is not None)
        shared, sizes = [run for run in runs if len(run) > 1], [len(r) == self._size(r) for r in runs if self._size(r)]
        if 4 * sum(map(len, shared)) < len(self.sheet.rows) or 2 * sum(sizes) < len(sizes):
            return [], []
        results = {name: place for name, place in self.places.items() if name not in (*self.dials, "game")}
        own = [name for name, place in results.items() if not _most([self._agree(place, run) for run in shared])]
        place, wins = self._wins(shared) if self.rivals else (-1, [])
        rivalry = self.rivals and (wins or (person is not None and (numbered or (marks and self.each["scores"]))))
        # Under a heading of any other name, players are known by differing within each play.
        spare = self.sheet.spare([*self.used, *marks])
        known = numbered or person is not None or any(not any(self._agree(p, run) for run in shared) for p in spare)
        one_result = len(own) < (len(results) if self.rivals else 1) and (marks or sizes)
        fewest = 4 if set(results) == {"won"} and not sizes else 2  # a few wins and losses agree by chance
        if not rivalry and not (known and one_result and len(runs) >= fewest):
            advice = "If a row is one player's, add the columns Play, with a number for each play, and Player."
            self.reading.doubts.append(f"Each row was counted as a play. {advice}")
            return [], []
        rows = f"{len(self.sheet.rows):,} rows were read as {counted(len(runs), 'play')}"
        self.reading.doubts.append(f"It has a row for each player, so {rows}.")
        if unused := [name for name in own if results[name] != place]:
            self.reading.doubts.append(f"Not used, since each player has their own: {', '.join(unused)}.")
        self.places = {name: at for name, at in self.places.items() if name not in own and at != place}
        self.used |= {place, *numbered, *self._headed("player"), *self._headed("seat")} - {-1}
        return runs, wins

    def _wins(self, runs: Sequence[Sequence[int]]) -> tuple[int, list[bool]]:
        """The column that marks some rows of each play as its winners', and those marks."""
        for place in [*self._headed("result"), *(ranks := self._headed("rank"))]:
            wins = [whole(key) == 1 if place in ranks else key in values.YES for key in self.keys[place]]
            readable = place in ranks or set(self.keys[place]) <= values.YES | values.NO | {"draw", "tie"}
            if readable and 2 * sum(0 < sum(wins[index] for index in run) < len(run) for run in runs) > len(runs):
                return place, wins
        return -1, []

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
        # Under "Game", some write the title and others the play's number.
        if isinstance(title := play.cells.pop("game", None), str) and not _PLAY_NUMBER.fullmatch(title):
            play.titles = [title]
        if grouped:
            play.cells["players"] = play.cells.get("players") or len(run)
            seat = [place for place, heading in enumerate(self.sheet.header) if self._part(heading) == "seat"]
            for index in run if self.rivals else ():
                score, role, at = (self.cells[p[0]][index] if p else None for p in (*self.each.values(), seat))
                play.players = [*play.players, Player(score, bool(wins and wins[index]), whole(at), role)]
        for name, places in self.each.items():
            if len(cells := [cell for place in places for cell in filled[place]]) > 1 and not grouped:
                play.cells |= {name: cells, "players": play.cells.get("players") or len(cells)}
        self._name_the_winner(play, run)
        if any(self.sheet.rows[index][0] in self.sheet.overlong for index in run):
            play.excluded = "it has more cells than the header; quote cells that hold the separator"
        return play

    def _name_the_winner(self, play: Play, run: Sequence[int]) -> None:
        """A winner may be the name in one of the play's rows, or under "Player 2"."""
        winner, header = _key(play.cells.get("winner")), list(map(heading_key, self.sheet.header))
        if not any(map(str.isalpha, winner)):
            return
        won = [any(self.keys[place][index] == winner for place in self.persons) for index in run]
        if play.players and any(won):
            play.players = [player._replace(won=wins) for player, wins in zip(play.players, won, strict=True)]
            del play.cells["winner"]
        for place, key in enumerate(header):
            if (seat := re.fullmatch(r"(?:p|player)([1-9])", key)) and self.keys[place][run[0]] == winner:
                play.cells["winner"] = f"P{seat[1]}"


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
