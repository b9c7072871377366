"""Real plays, from a table, a BG Stats export or BoardGameGeek's XML.

Logs hold people's names, and a name can stand in any cell. So no message here quotes a value from a log, except a
game's title.
"""

import collections
import functools
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sim.inputs import limits, values
from sim.inputs.files import decode, read_bytes
from sim.inputs.files.sheets import sheet_in
from sim.inputs.logs.apps import AppLog, LoggedPlay, LoggedPlayer, read_bg_stats, read_bgg
from sim.inputs.logs.arithmetic import worked_out
from sim.inputs.logs.players import winners_seat
from sim.inputs.logs.sheets import PlaySheet, SheetPlay
from sim.inputs.logs.titles import Titles
from sim.inputs.reading import Reading, counted, some, tidy
from sim.inputs.values import Unreadable
from sim.inputs.words import folded, heading_key
from sim.kit.declaring.description import Description
from sim.kit.declaring.dials import Choice
from sim.kit.errors import InputError

Reader = Callable[[Any], Any]
"""Reads one cell of a result column or a dial, or raises Unreadable."""

_PLAY_NUMBER = re.compile(r"\s*(?:game|play|g)?[\W\d]*", re.I)


class LeftOut(Exception):
    """Why a play cannot be used."""


@dataclass
class Plays:
    """`others[i]` holds the cells of `kept[i]` that no result column or dial took, as typed, by heading."""

    kept: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)
    remarks: collections.Counter[str] = field(default_factory=collections.Counter)
    used: list[str] = field(default_factory=list)  # headings, as typed
    # These may hold people's names.
    ignored: list[str] = field(default_factory=list, repr=False)
    others: list[dict[str, Any]] = field(default_factory=list, repr=False)
    files: list[tuple[Reading, PlaySheet | None]] = field(default_factory=list, repr=False)
    _taken: set[str] = field(default_factory=set, repr=False)

    def column(self, heading: str) -> list[Any] | None:
        """Each kept play's cell under an ignored heading, in any case. None if there is no such heading."""
        spellings = [each for each in self.ignored if heading_key(each) == heading_key(heading)]
        if not spellings:
            return None
        self._taken.add(heading_key(heading))
        return [next((cells[each] for each in spellings if each in cells), None) for cells in self.others]

    @property
    def readings(self) -> list[str]:
        """A line for each file, on what was read from it. A heading that `column` gave no longer counts as ignored."""
        lines = []
        for reading, sheet in self.files:
            ignored = [f"ignored: {headings}"] if sheet and (headings := sheet.ignored(self._taken)) else []
            lines.append(str(Reading(reading.name, [*reading.facts, *ignored], reading.doubts)))
        return lines


class PlayReader:
    """`readers` has an entry for each result column and dial that a log may give.

    `seats` is the scenario's number of players, for plays that do not give theirs.
    """

    def __init__(
        self, game: Description, readers: Mapping[str, Reader], logged_as: str | int | None, seats: int | None = None
    ) -> None:
        self.game, self.readers, self.plays = game, readers, Plays()
        self._seats = seats or (game.seats if isinstance(game.seats, int) else None)
        self._titles = Titles(game, logged_as)
        self._seen: set[tuple[str, str]] = set()
        self._unsynced: set[str] = set()
        self._near: collections.Counter[str] = collections.Counter()
        self._numbers: dict[str, dict[int, int]] = collections.defaultdict(dict)

    def read(self, source: Any, columns: Mapping[str, str | None]) -> Plays:
        several = isinstance(source, list | tuple) and source and all(isinstance(s, str | os.PathLike) for s in source)
        sources = list({os.path.abspath(each): each for each in source}.values()) if several else [source]
        logs = [(each, _from_an_app(each)) for each in sources]
        pages = [log for _, log in logs if log and log.from_bgg]
        # Of a play that both apps have, BG Stats' record is the fuller.
        for each, log in sorted(logs, key=lambda pair: bool(pair[1] and pair[1].from_bgg)):
            kept, left_out = len(self.plays.kept), len(self.plays.left_out)
            self._near.clear()
            sheet = None if log else PlaySheet(each, columns, self.readers, self.game.all_dials)
            reading = sheet.reading if sheet else Reading(tidy(Path(each).name, 100))
            if sheet:
                self._take_table(sheet)
            elif log:
                self._take_logged(log, reading)
                reading.doubts += _missing_pages(log, pages)
            self._sum_up(reading, self.plays.kept[kept:], len(self.plays.left_out) - left_out)
            self.plays.files.append((reading, sheet))
        return self.plays

    def _sum_up(self, reading: Reading, kept: Sequence[tuple[str, Mapping[str, Any]]], left_out: int) -> None:
        blank = sum(set(play) <= set(self.game.all_dials) for _, play in kept)
        reading.facts.append(counted(len(kept) - blank, "play") + (f", and {left_out:,} left out" if left_out else ""))
        if blank:
            reading.facts.append(f"{blank:,} more with no result")
        if taken := some(name for _, play in kept for name in play):
            reading.facts.append(f"used: {taken}")
        if self._near:
            titles = some(f'"{title}" ({counted(count, "play")})' for title, count in self._near.most_common())
            reading.doubts.append(
                f"Similar titles were left out: {titles}. If one is this game, give it as logged_as or --logged-as."
            )

    def _keep(self, label: str, read: Callable[[], dict[str, Any]], others: Mapping[str, Any]) -> bool:
        try:
            self.plays.kept.append((label, read()))
        except LeftOut as reason:
            self.plays.left_out.append((label, str(reason)))
            return False
        self.plays.others.append(dict(others))
        return True

    def _another_game(self, titles: Iterable[str]) -> LeftOut:
        if near := next((title for title in titles if self._titles.is_near(title)), None):
            self._near[tidy(near, 80)] += 1
            return LeftOut("another game, with a similar title")
        return LeftOut("another game")

    def _take_logged(self, log: AppLog, reading: Reading) -> None:
        twins = 0
        for number, play in enumerate(log.plays, 1):
            label = f"{reading.name}, play {number}" + (f" of {play.date}" if play.date else "")
            if self._keep(label, functools.partial(self._from_app, play, log.from_bgg), {}):
                self.plays.others[-1] = others = self._occasion(play)
                self.plays.ignored += [heading for heading in others if heading not in self.plays.ignored]
                row = self.plays.kept[-1][1]
                looks = repr([play.date, *map(row.get, ("players", "score", "won", "winner"))])
                twins += log.from_bgg and looks in self._unsynced
                if play.date and not play.bgg_play and not log.from_bgg:
                    self._unsynced.add(looks)
        if twins:
            reading.doubts.append(
                f"The BG Stats export has the same date and result for {twins:,} of these plays, and both were "
                "counted. If they are the same plays, give only one of the files."
            )

    def _occasion(self, play: LoggedPlay) -> dict[str, Any]:
        """Places and groups of people are numbered, so that their names go no further."""
        cells: dict[str, Any] = {"Date": play.date, "Rating": play.rating}
        for heading, token in {"Location": play.location, "Group": play.group}.items():
            known = self._numbers[heading]
            cells[heading] = token and f"{heading} {known.setdefault(token, len(known) + 1)}"
        return {heading: cell for heading, cell in cells.items() if cell}

    def _from_app(self, play: LoggedPlay, from_bgg: bool) -> dict[str, Any]:
        added = [name for expansion in play.expansions for name in expansion]
        if not any(name in self._titles for name in (*play.game, *added)):
            raise self._another_game([*play.game, *added])
        # BG Stats may split one of BoardGameGeek's plays into several, so within it only its own identity counts.
        own = ("bgg", play.bgg_play) if from_bgg else ("stats", play.identity)
        if own[1] and own in self._seen:
            raise LeftOut("logged twice")
        self._seen |= {own, ("bgg", play.bgg_play)}
        if play.excluded:
            raise LeftOut(play.excluded)
        row = {"players": len(play.players) or None, **self._variant(play), **self._ending(play)}
        if play.minutes:
            row |= {"minutes": play.minutes, "seconds": 60 * play.minutes}
        row["rounds"] = play.rounds or None
        typed = self._typed({name: value for name, value in row.items() if name in self.readers})
        if play.repeats > 1:
            self.plays.remarks["stood for several plays but gave one result, and so count once"] += 1
        if any(not any(name in self._titles for name in expansion) for expansion in play.expansions):
            self.plays.remarks["had an expansion that the model lacks"] += 1
        return typed

    def _variant(self, play: LoggedPlay) -> dict[str, str]:
        """The printed variants that the play's board or, failing that, its comment names."""
        found = {}
        for name, dial in self.game.all_dials.items():
            if isinstance(dial, Choice) and dial.source.label == "rulebook":
                text = f" {' '.join(map(folded, (play.board or play.comment).split()))} "
                named = [option for option in dial.options if f" {folded(option)} " in text]
                if len(named) > 1:
                    raise LeftOut(f"it names more than one {name}")
                if named:
                    found[name] = named[0]
                    self.plays.remarks[f"took {name} from a word in their comment"] += not play.board
        subtitle = folded(self.game.title.partition(":")[2])
        if play.board and not found and not (subtitle and subtitle in folded(play.board)):
            raise LeftOut("its board or variant is not one that the game knows")
        return found

    def _ending(self, play: LoggedPlay) -> dict[str, Any]:
        winners = [place for place, player in enumerate(play.players) if player.won]
        if "winner" in self.readers:
            return {"winner": self._seat(play.players, winners[0])} if len(winners) == 1 else {}
        if "score" not in self.readers:
            return {"won": bool(winners)} if play.players else {}
        # A table shares one score, which apps repeat for each player. Its win flag is the logger's own idea.
        typed = [player.score for player in play.players if not values.is_blank(player.score)]
        scores = {self._cell("score", score) for score in typed}
        if len(scores) > 1:
            raise LeftOut("its players have different scores")
        return {"score": scores.pop()} if scores else {}

    def _seat(self, players: Sequence[LoggedPlayer], winner: int) -> int | None:
        for seats in ([player.seat for player in players], [player.position for player in players]):
            if (seat := winners_seat(seats, winner)) is not None:
                return seat
        starters = [place for place, player in enumerate(players) if player.started]
        starters = starters or [place for place, player in enumerate(players) if player.position == 1]
        if len(starters) != 1:
            return None
        # Taking only the plays that the start player won would make that seat look unbeatable.
        if len(players) > 2:
            self.plays.remarks["named only the start player, so the others sit in the order of the log"] += 1
        return (winner - starters[0]) % len(players)

    def _cell(self, name: str, cell: Any) -> Any:
        value = worked_out(cell) if name.startswith("score") else None
        try:
            return self.readers[name](cell if value is None else value)
        except (Unreadable, InputError):
            raise LeftOut(f"its {name} cannot be read, or is out of range") from None

    def _typed(self, cells: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self._cell(name, cell) for name, cell in cells.items() if not values.is_blank(cell)}

    def _take_table(self, log: PlaySheet) -> None:
        self.plays.used = list(dict.fromkeys([*self.plays.used, *(log.sheet.header[p].strip() for p in log.used)]))
        self.plays.ignored = list(dict.fromkeys([*self.plays.ignored, *log.spare]))
        for play in log.plays(self._seats):
            self._keep(f"{log.sheet.origin}, row {play.number}", functools.partial(self._from_row, play), play.others)

    def _from_row(self, play: SheetPlay) -> dict[str, Any]:
        title = play.cells.pop("game", None)
        # Under "Game", some write the title and others the play's number.
        if isinstance(title, str) and title not in self._titles and not _PLAY_NUMBER.fullmatch(title):
            raise self._another_game([title])
        if play.excluded:
            raise LeftOut(play.excluded)
        row = self._typed(play.cells)
        if worked_out(play.cells.get("score")) is not None:
            self.plays.remarks["had a score typed as arithmetic, which was worked out"] += 1
        return row


def _missing_pages(log: AppLog, pages: Sequence[AppLog]) -> list[str]:
    """Said with the first of the pages of one list."""
    same = [page for page in pages if (page.account, page.total) == (log.account, log.total)]
    here = len({play.bgg_play or id(play) for page in same for play in page.plays})
    if not log.from_bgg or log is not same[0] or here >= log.total:
        return []
    return [
        f"Only {here:,} of {log.total:,} plays are here. BoardGameGeek gives them a page at a time: "
        "save the other pages, and give all the files."
    ]


def _from_an_app(source: Any) -> AppLog | None:
    """The plays of a JSON or XML file, known by its first character; None for a table."""
    if not isinstance(source, str | os.PathLike) or sheet_in(os.fspath(source))[1]:
        return None
    path = Path(source).expanduser()
    content = read_bytes(path, limits.LOG_BYTES)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf")):
        return None
    text = decode(content, path).lstrip()
    if text.startswith("{") or path.suffix.lower() in (".json", ".bgsplay"):
        return read_bg_stats(text, path)
    if re.match(r"<(\?xml|plays|error|message|div|html|!doctype)", text, re.I) or path.suffix.lower() == ".xml":
        return read_bgg(text, path)
    return None
