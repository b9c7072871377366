"""Real plays, from a table, a BG Stats export or BoardGameGeek's XML.

Logs hold people's names, and a name can stand in any cell. So no message here quotes a value from a log, except a
game's title.
"""

import collections
import itertools
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sim.inputs import limits, values
from sim.inputs.files import decode, read_bytes
from sim.inputs.files.sheets import LOCATION
from sim.inputs.logs.apps import read_bg_stats, read_bgg
from sim.inputs.logs.players import Play, in_seat_order, worked_out
from sim.inputs.logs.sheets import EACH, NO_SOLE_WINNER, PlaySheet
from sim.inputs.reading import Reading, some, tidy
from sim.inputs.words import folded, heading_key
from sim.kit.declaring.description import Description
from sim.kit.declaring.dials import Choice
from sim.kit.errors import InputError, did_you_mean
from sim.kit.phrases import counted

Reader = Callable[[Any], Any]
"""Reads one cell of a result column or a dial, or raises Unreadable."""

ALIKE = ("players", "score", "scores", "won", "winner")  # in one play that two apps have


class LeftOut(Exception):
    """Why a play cannot be used."""


@dataclass
class Plays:
    """`others[i]` holds the cells of `kept[i]` that no result column or dial took, as typed, by heading."""

    kept: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)
    remarks: collections.Counter[str] = field(default_factory=collections.Counter)
    cautions: list[str] = field(default_factory=list)  # for the answer itself, not its small print
    # These may hold people's names.
    ignored: list[str] = field(default_factory=list, repr=False)
    others: list[dict[str, Any]] = field(default_factory=list, repr=False)
    files: list[Reading] = field(default_factory=list, repr=False)

    def column(self, heading: str, *, used: bool = True) -> list[Any] | None:
        """Each kept play's cell under an ignored heading, in any case. None if there is no such heading."""
        spellings = [each for each in self.ignored if heading_key(each) == heading_key(heading)]
        for reading, spelling in itertools.product(self.files if used else (), spellings):
            reading.ignored.pop(spelling, None)
        cells = [next((cells[each] for each in spellings if each in cells), None) for cells in self.others]
        return cells if spellings else None

    @property
    def readings(self) -> list[str]:
        """A line for each file, on what was read from it. A `column` that was `used` no longer counts as ignored."""
        return list(map(str, self.files))


def _title_key(title: object) -> str:
    return re.sub(r"^(the|der|die|das) ", "", folded(re.sub(r"\((19|20)\d\d\)\s*$", "", str(title))))


class PlayReader:
    """`readers` has an entry for each result column and dial that a log may give.

    With "winner" the game is competitive, and "scores" and "roles" read one player's cell. `seats` is the scenario's
    number of players, for plays that do not give theirs.
    """

    def __init__(
        self, game: Description, readers: Mapping[str, Reader], logged_as: str | int | None, seats: int | None = None
    ) -> None:
        self.game, self.readers, self.plays = game, dict(readers), Plays()
        self._seats = seats or (game.seats if isinstance(game.seats, int) else None)
        # "Base game: Chapter" is often logged under either half, and in a user's sheet under its short name.
        names = [logged_as] if logged_as else [game.title, *game.title.split(":", 1), game.name, *game.known_as]
        self._titles = set(map(_title_key, names)) - {""}
        self._seen: set[str] = set()
        self._numbers: dict[str, dict[int, int]] = {"Location": {}, "Group": {}}

    def read(self, source: Any, columns: Mapping[str, str | None]) -> Plays:
        several = isinstance(source, list | tuple) and source and all(isinstance(s, str | os.PathLike) for s in source)
        sources = list({os.path.abspath(each): each for each in source}.values()) if several else [source]
        logs, unsynced = [(each, _from_an_app(each)) for each in sources], set[str]()
        if any(heading_key(theirs) == "role" and not ours for theirs, ours in columns.items()):
            self.readers.pop("roles", None)
        # Of a play that both apps have, BG Stats' record is the fuller.
        for each, log in sorted(logs, key=lambda pair: bool(pair[1] and pair[1][0].listing)):
            if log is None:
                table = PlaySheet(each, columns, self.readers, self.game.all_dials)
                plays = table.plays(self._seats)
                self._take(plays, Reading(table.sheet.name, [], table.doubts, table.ignored()), table.sheet.origin)
                continue
            reading = Reading(tidy(Path(each).name, 100))
            kept = self._take(log, reading, reading.name)
            looks = [repr([play.others.get("Date"), *map(row.get, ALIKE)]) for play, row in kept]
            if log and log[0].listing and (twins := sum(look in unsynced for look in looks)):
                reading.doubts.append(f"BG Stats has the same date and result for {twins:,} of these, and both count.")
            unsynced |= {look for look, (play, _) in zip(looks, kept, strict=True) if play.identities[1:] == ("",)}
            if any("won" in row for _, row in kept) and not any(p.won for play in log for p in play.players):
                self.plays.cautions.append(
                    f"Caution: {reading.name} marks no winner in any play, so its plays were all read as losses. "
                    "If wins were not recorded, do not rely on this."
                )
        listed = {play.identities[0] or id(play): play.listing for _, log in logs for play in log or () if play.listing}
        for (_, total), here in collections.Counter(listed.values()).items():
            if here < total:
                advice = "Save BoardGameGeek's other pages, and give them all."
                self.plays.files[-1].doubts.append(f"Only {here:,} of {total:,} plays are here. {advice}")
        return self.plays

    def _take(self, plays: Sequence[Play], reading: Reading, origin: str) -> list[Any]:
        """Gives the plays that were kept, each with its row."""
        if len(plays) > limits.ROWS:
            raise InputError(f"{origin}: over the limit of {limits.ROWS:,} plays. Export fewer.")
        kept, other_games = [], collections.Counter[str]()
        for play in plays:
            titles = [*(play.titles or ()), *(name for expansion in play.expansions for name in expansion)]
            try:
                if play.titles is not None and not self._is_ours(titles):
                    other_games.update(titles[:1])
                    raise LeftOut("another game")
                kept.append((play, row := self._row(play)))
            except LeftOut as reason:
                self.plays.left_out.append((f"{origin}, {play.label}", str(reason)))
                continue
            # An app's places and groups of people are numbered, so that their names go no further.
            for heading, known in self._numbers.items() if play.identities else ():
                token = play.others[heading]
                play.others[heading] = token and f"{heading} {known.setdefault(token, len(known) + 1)}"
            self.plays.kept.append((f"{origin}, {play.label}", row))
            self.plays.others.append({key: cell for key, cell in play.others.items() if cell or not play.identities})
        headings = itertools.chain(self.plays.ignored, reading.ignored, *self.plays.others)
        self.plays.ignored = list(dict.fromkeys(headings))
        blank, left_out = sum(set(row) <= set(self.game.all_dials) for _, row in kept), len(plays) - len(kept)
        size = counted(len(kept) - blank, "play") + (f", and {left_out:,} left out" if left_out else "")
        taken = some(name for _, row in kept for name in row)
        reading.facts += [size, f"{blank:,} more with no result" if blank else "", taken and f"used: {taken}"]
        similar = [
            (title, n) for title, n in other_games.most_common() if did_you_mean(_title_key(title), self._titles)
        ]
        if near := [f'"{tidy(title, 80)}" ({counted(n, "play")})' for title, n in similar]:
            advice = "If one is this game, give it as logged_as or --logged-as."
            reading.doubts.append(f"Similar titles were left out: {some(near)}. {advice}")
        self.plays.files.append(reading)
        return kept

    def _is_ours(self, titles: Sequence[str]) -> bool:
        """A title matches only whole: "7 Wonders Duel" is not "7 Wonders"."""
        return not self._titles.isdisjoint(map(_title_key, titles))

    def _row(self, play: Play) -> dict[str, Any]:
        # BG Stats may split one of BoardGameGeek's plays into several, so within it only its own identity counts.
        if self._seen.intersection(play.identities[:1]):
            raise LeftOut("logged twice")
        self._seen.update(filter(None, play.identities))
        if play.excluded:
            raise LeftOut(play.excluded)
        ending = self._of_rivals(play) if "winner" in self.readers else self._of_a_team(play)
        cells = play.cells | (self._variant(play) if play.identities else {}) | ending
        row: dict[str, Any] = {}
        remarks = self.plays.remarks
        for name, cell in (each for each in cells.items() if each[0] in self.readers and not values.is_blank(each[1])):
            try:
                row[name] = tuple(self._cell(name, each) for each in cell) if name in EACH else self._cell(name, cell)
            except LeftOut:  # a winner counts without scores or roles, and scores count without a winner
                if name in EACH:
                    remarks[f"had {name} that could not be read"] += 1
                elif name not in ("winner", "winning_role") or "scores" not in cells:
                    raise
        if "winners" in cells and row.keys() & {"scores", "roles"}:
            row["winners"] = cells["winners"]
        remarks["stood for several plays but gave one result, and so count once"] += play.repeats > 1
        if "winners" in cells and not row.keys() & {"winner", "winners"}:
            remarks["marked a winner, which says nothing without seats, scores or roles"] += 1
        if "scores" in cells and "scores" not in self.readers:
            remarks['had scores, but the game has no column "score" for each seat'] += 1
        remarks["had an expansion that the model lacks"] += not all(map(self._is_ours, play.expansions))
        return row

    def _variant(self, play: Play) -> dict[str, str]:
        """The printed variants that the play's board or, failing that, its comment names."""
        found, text = dict[str, str](), f" {' '.join(map(folded, (play.board or play.comment).split()))} "
        for name, dial in self.game.all_dials.items():
            printed = dial.options if isinstance(dial, Choice) and dial.source.label == "rulebook" else ()
            for option in (option for option in printed if f" {folded(option)} " in text):
                if found.setdefault(name, option) != option:
                    raise LeftOut(f"it names more than one {name}")
                self.plays.remarks[f"took {name} from a word in their comment"] += not play.board
        subtitle = folded(self.game.title.partition(":")[2])
        if play.board and not found and not (subtitle and subtitle in folded(play.board)):
            raise LeftOut("its board or variant is not one that the game knows")
        return found

    def _of_a_team(self, play: Play) -> dict[str, Any]:
        if "score" not in self.readers:
            return {"won": any(player.won for player in play.players)} if play.players else {}
        # A table shares one score, which apps repeat for each player. Its win flag is the logger's own idea.
        scores = {self._cell("score", player.score) for player in play.players if not values.is_blank(player.score)}
        if len(scores) > 1:
            raise LeftOut("its players have different scores")
        return {"score": scores.pop()} if scores else {}

    def _of_rivals(self, play: Play) -> dict[str, Any]:
        """`scores`, `roles` and `winners` have an entry for each player, in seat order if there is a `winner`."""
        seated, whole_order = in_seat_order(play.players)
        players = seated or play.players
        each = {"scores": [player.score for player in players], "roles": [player.role for player in players]}
        found: dict[str, Any] = {name: cells for name, cells in each.items() if not all(map(values.is_blank, cells))}
        if any(wins := tuple(player.won for player in players)):
            found["winners"] = wins
            if seated and (sum(wins) == 1 or "winner" not in self.game.row_fields):
                found["winner"] = wins.index(True) if sum(wins) == 1 else NO_SOLE_WINNER
                remark = "named only the start player, so the others sit in the order of the log"
                self.plays.remarks[remark] += not whole_order
        elif play.cells.get("winner") is not None and play.players and not seated:
            found.pop("roles", None)  # the winner's seat cannot be matched with them
        return found

    def _cell(self, name: str, cell: Any) -> Any:
        value = worked_out(cell) if "score" in name else None
        try:
            return self.readers[name](cell if value is None else value)
        except (values.Unreadable, InputError):
            raise LeftOut(f"its {name} cannot be read, or is out of range") from None


def _from_an_app(source: Any) -> list[Play] | None:
    """The plays of a JSON or XML file, known by its first character; None for a table."""
    if not isinstance(source, str | os.PathLike) or LOCATION.fullmatch(os.fspath(source)):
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
