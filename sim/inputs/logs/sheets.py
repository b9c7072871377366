"""The plays in a table, as cells under the names of result columns and dials. No message quotes a cell."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sim.inputs import durations, values
from sim.inputs.files.sheets import code_page_doubt, read_sheet
from sim.inputs.logs import players as log_players
from sim.inputs.logs.players import Grouping, shared_cell, whole, won_or_lost
from sim.inputs.reading import Reading, counted, rows_named, some
from sim.inputs.tables.summaries import among_plays
from sim.inputs.words import folded, heading_key, vocabulary
from sim.kit.errors import did_you_mean, refuse

SYNONYMS = {"playercount": "players", "numberofplayers": "players", "win": "won", "points": "score"}
RESULTS = vocabulary("result, outcome, w l, win loss, win lose, won lost, ergebnis, résultat, resultado, risultato")
PERSONAL = log_players.PERSONS | log_players.SEATS | log_players.WINS | log_players.RANKS
USUAL_WORDS = (log_players.PLAYS | log_players.OCCASIONS | PERSONAL | RESULTS) | vocabulary(
    "final, total, score, points, vp, time, length, duration, minutes, seconds, rounds, turns, players, version, build,"
    "fun, rating, difficulty, table, group, age, ages, number, no, level, notes, note, comment, comments,"
    "of, count, art, mood, location, variant, rules, strategy, punkte, dauer"
)


@dataclass
class SheetPlay:
    number: int
    cells: dict[str, Any] = field(default_factory=dict)
    others: dict[str, Any] = field(default_factory=dict)
    excluded: str = ""


class PlaySheet:
    """`names` are the result columns and dials that a log may give, and `dials` those of them that are dials."""

    def __init__(
        self, source: Any, columns: Mapping[str, str | None], names: Collection[str], dials: Collection[str]
    ) -> None:
        self.names, self.columns = names, columns
        self.meanings = self._meanings()
        self.sheet = read_sheet(source, self._recognise, name="plays")
        self.reading = Reading(self.sheet.name, doubts=list(self.sheet.doubts))
        if self.sheet.guessed:
            self.reading.doubts.append(code_page_doubt())
        self.places = self._places()
        self.summaries: list[int] = []
        self.grouping: Grouping | None = None
        if self.sheet.rows:
            self._read_times()
            self._drop_summaries()
        if self.sheet.rows:
            self._group(set(self.places) - set(dials) - {"game"})
        if not set(self.places) - {"game"} and not self.grouping:
            refuse(
                [
                    f"{self.sheet.origin}: no heading names a result column or a dial ({', '.join(names)}). "
                    'Map yours, as in columns={"Final": "score"} or --column Final=score.'
                ]
            )
        self.used = sorted(
            {*self.places.values(), *(self.grouping.personal | self.grouping.numbered if self.grouping else ())}
        )
        self.spare = {self.sheet.header[p].strip() or f"column {p + 1}": p for p in self.sheet.spare(self.used)}

    def _meanings(self) -> dict[str, str | None]:
        known = [*self.names, "game"]
        refuse(
            f'columns: "{ours}" is neither a result column nor a dial.{did_you_mean(ours, known)} '
            "Map your heading to ours."
            for ours in self.columns.values()
            if ours and ours not in known
        )
        usual = {key: name for key, name in SYNONYMS.items() if name in known} | {heading_key(n): n for n in known}
        usual = {key: name for key, name in usual.items() if name not in self.columns.values()}
        return {**usual, **{heading_key(theirs): ours for theirs, ours in self.columns.items()}}

    def _recognise(self, cells: Sequence[str]) -> int:
        known = {key for key in map(heading_key, cells) if key in self.meanings}
        return len(known) or int(any(folded(cell) in RESULTS | log_players.SEATS for cell in cells))

    def _places(self) -> dict[str, int]:
        origin, keys = self.sheet.origin, [heading_key(cell) for cell in self.sheet.header]
        places: dict[str, int] = {}
        problems = [f'{origin}: there is no column "{c}" to map.' for c in self.columns if heading_key(c) not in keys]
        for place, key in enumerate(keys):
            if (name := self.meanings.get(key)) and places.setdefault(name, place) != place:
                problems.append(
                    f"{origin}: columns {places[name] + 1} and {place + 1} could both be {name}. Map one of them."
                )
        refuse(problems)
        mapped = set(map(heading_key, self.columns))
        for place, heading in enumerate(self.sheet.header):
            free = place == places.get("outcome") or place not in places.values()
            if "won" in self.names and "won" not in places and free and folded(heading) in RESULTS:
                words = [won_or_lost(cell) for cell in self.sheet.column(place) if not values.is_blank(cell)]
                if keys[place] not in mapped and words and sum(type(w) is bool for w in words) >= 0.8 * len(words):
                    places = {name: at for name, at in places.items() if at != place} | {"won": place}
        return places

    def _read_times(self) -> None:
        for unit in durations.SECONDS_IN:
            if unit in self.places:
                times, doubt = durations.as_numbers(self.sheet.column(self.places[unit]), unit)
                self.sheet = self.sheet.with_column(self.places[unit], times)
                self.reading.doubts += [doubt] if doubt else []

    def _drop_summaries(self) -> None:
        found = among_plays(self.sheet, [place for name, place in self.places.items() if name != "game"])
        self.summaries, self.sheet = found.certain, self.sheet.without(found.certain)
        if found.certain:
            self.reading.doubts.append(f"Left out as totals or averages: {rows_named(found.certain)}.")
        self.reading.doubts += found.doubts(of="plays")

    def _group(self, results: Collection[str]) -> None:
        found = log_players.by_player(self.sheet, self.places, results, rivals="winner" in self.names)
        if found and found.sure:
            self.grouping = found
            self.reading.doubts.append(
                f"It has a row for each player, so {len(self.sheet.rows):,} rows were read as "
                f"{counted(len(found.plays), 'play')}."
            )
            if own := [name for name, place in self.places.items() if place in found.personal and name != "winner"]:
                self.reading.doubts.append(f"Not used, since each player has their own: {', '.join(own)}.")
            unnamed = "winner" not in self.places or self.places["winner"] in found.personal
            if "winner" in self.names and unnamed and set(found.winners) == {None}:
                self.reading.doubts.append("To use its winners, give each player a Seat and a Won of yes or no.")
        elif found:
            self.reading.doubts.append(
                "Each row was counted as a play. If a row is one player's, add the columns Play, with a number for "
                "each play, and Player."
            )

    def plays(self, seats: int | None) -> list[SheetPlay]:
        """`seats` is the number of players in a play that does not give it."""
        plays = list(self._gathered())
        if "won" in self.places:
            _read_wins(plays, self.reading)
        if "winner" in self.places and not (self.grouping and self.places["winner"] in self.grouping.personal):
            _count_seats_from_0(plays, seats, self.reading)
        plays += [SheetPlay(number, excluded="a row of totals or averages") for number in self.summaries]
        return sorted(plays, key=lambda play: play.number)

    def _gathered(self) -> Iterator[SheetPlay]:
        runs = self.grouping.plays if self.grouping else [[index] for index in range(len(self.sheet.rows))]
        personal = self.grouping.personal if self.grouping else ()
        columns = {place: self.sheet.column(place) for place in (*self.places.values(), *self.spare.values())}
        for order, run in enumerate(runs):
            play = SheetPlay(self.sheet.rows[run[0]][0])
            for name, place in self.places.items():
                if place not in personal:
                    play.cells[name], same = shared_cell([columns[place][index] for index in run])
                    play.excluded = play.excluded if same else f"its players' rows differ in {name}"
            for heading, place in self.spare.items():
                if (cell := _of_the_play([columns[place][index] for index in run])) is not None:
                    play.others[heading] = cell
            if self.grouping:
                if "players" in self.names and play.cells.get("players") is None:
                    play.cells["players"] = len(run)
                if self.grouping.winners[order] is not None:
                    play.cells["winner"] = self.grouping.winners[order]
            if not all(
                values.is_blank(c) for index in run for c in self.sheet.rows[index][1][len(self.sheet.header) :]
            ):
                play.excluded = "it has more cells than the header; quote cells that hold the separator"
            yield play

    def ignored(self, taken: Collection[str]) -> str:
        """The headings that nothing used. Columns of scores may be headed by people's names, so those are numbered."""
        spare = {heading: place for heading, place in self.spare.items() if heading_key(heading) not in taken}
        unusual = {
            place: [cell for cell in self.sheet.column(place) if not values.is_blank(cell)]
            for heading, place in spare.items()
            if not all(word in USUAL_WORDS or len(word) <= 1 or word.isdigit() for word in folded(heading).split())
        }
        terse = [place for place, cells in unusual.items() if all(len(values.shown(c).split()) == 1 for c in cells)]
        unnamed = [place for place in terse if len(terse) > 1 or all(map(_is_score_or_mark, unusual[place]))]
        return some(f"column {place + 1}" if place in unnamed else self.sheet.title(place) for place in spare.values())


def _is_score_or_mark(cell: Any) -> bool:
    return not isinstance(won_or_lost(cell), str) or not re.search(r"[^\W\d]{2}", cell)


def _of_the_play(cells: Sequence[Any]) -> Any:
    """The cell that a play's rows share or, where each player gave a number such as a rating, their mean."""
    cell, same = shared_cell(cells)
    if same:
        return cell
    try:
        numbers = [values.number(each, -1e9, 1e9) for each in cells if not values.is_blank(each)]
    except values.Unreadable:
        return cell
    return sum(numbers) / len(numbers)


def _read_wins(plays: Sequence[SheetPlay], reading: Reading) -> None:
    marked = [play for play in plays if "won" in play.cells]
    for play in marked:
        play.cells["won"] = won_or_lost(play.cells["won"])
    words = {str(play.cells["won"]).strip().lower() for play in marked if play.cells["won"] is not None}
    blanks = [play for play in marked if play.cells["won"] is None]
    if words & values.NO or not words or not blanks:
        return
    # Where yes is marked with a cross, a blank is a no; where "no" is written out, a blank is unknown.
    if words & {"x", "✓", "✔"}:
        for play in blanks:
            play.cells["won"] = False
    else:
        reading.doubts.append(
            f'No play is marked as lost, and {len(blanks):,} are blank. If those were lost, write "no" in them.'
        )


def _count_seats_from_0(plays: Sequence[SheetPlay], seats: int | None, reading: Reading) -> None:
    """Winners count from 1 if none is 0 and one is the last seat so counted, or if they are written as "P2"."""
    named = [(play, seat) for play in plays if (seat := _seat_in(play.cells.get("winner"))) is not None]
    if not named:
        return
    zero = any(seat == 0 for _, seat in named)
    last = any(seat == (whole(play.cells.get("players")) or seats) for play, seat in named)
    spelt = any(re.search(r"[^\W\d]", str(play.cells["winner"])) for play, _ in named)
    if not zero and (last or spelt):
        for play, seat in named:
            play.cells["winner"] = seat - 1
        reading.doubts.append("Its winners count seats from 1, and were read so: 1 is the first player.")
    elif not zero:
        reading.doubts.append(
            "Winners were read as seats counted from 0, but none is 0. "
            "If 1 means the first player, write P1, P2 and so on."
        )
    elif last:
        reading.doubts.append(
            "Winners were read as seats counted from 0, but some are past the last seat. "
            "If 0 means a draw, leave those blank."
        )


def _seat_in(cell: Any) -> int | None:
    word = re.match(r"[^\W\d]*", values.shown(cell)[1:].strip().casefold())
    return whole(cell) if word and word[0] in ("", "p", "player", "spieler", "joueur", "jugador") else None
