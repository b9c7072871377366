"""The formats of BG Stats and BoardGameGeek, read into one shape that has no field for a person's name."""

import html
import io
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException, ElementTree

from sim.inputs import limits, values
from sim.inputs.files import parse_json
from sim.inputs.logs.players import whole
from sim.inputs.reading import tidy
from sim.inputs.values import Unreadable
from sim.kit.errors import InputError


@dataclass(frozen=True)
class LoggedPlayer:
    score: Any
    won: bool
    seat: int | None  # BG Stats' own count, from 1
    position: int | None  # as typed, from 0 or from 1
    started: bool


@dataclass(frozen=True)
class LoggedPlay:
    identity: str  # BG Stats' own
    bgg_play: str  # the play's number at BoardGameGeek
    date: str
    game: tuple[str, ...]  # its names, and then its number at BoardGameGeek
    expansions: tuple[tuple[str, ...], ...]
    excluded: str
    board: str
    comment: str
    minutes: int  # 0 if not recorded
    rounds: int
    repeats: int
    players: tuple[LoggedPlayer, ...]
    rating: int  # 0 if not recorded
    location: int  # these two only tell one from another; 0 if not recorded
    group: int


@dataclass(frozen=True)
class AppLog:
    plays: list[LoggedPlay]
    from_bgg: bool = False
    total: int = 0  # of the plays on all the pages of this list
    account: int = 0


def _token(*names: object) -> int:
    """A number that stands for some people or a place, in any order."""
    typed = sorted(filter(None, map(_text, names)))
    return zlib.crc32("\0".join(typed).casefold().encode(errors="replace"))


def _count(value: Any) -> int:
    try:
        return round(float(values.number(value, 0, 10**6)))
    except Unreadable:
        return 0


def _flag(value: Any) -> bool:
    return str(value).strip().lower() in values.YES


def _text(value: Any) -> str:
    return values.text(value) if isinstance(value, str | int | float) else ""


def _date(value: Any) -> str:
    found = re.match(r"\d{4}-\d\d-\d\d", _text(value))
    return found[0] if found else ""


def _records(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _too_many(path: Path) -> InputError:
    return InputError(f"{path}: over the limit of {limits.ROWS:,} plays. Export fewer.")


def read_bg_stats(text: str, path: Path) -> AppLog:
    export = parse_json(text, path)
    if not isinstance(export, dict) or not all(isinstance(export.get(key), list) for key in ("games", "plays")):
        raise InputError(f'{path}: this is not a BG Stats export, which has the lists "games" and "plays".')
    if len(export["plays"]) > limits.ROWS:
        raise _too_many(path)
    # A play's own bggId numbers the play. The game's is in the list of games.
    games = {
        _text(game.get("id")): tuple(_text(game.get(key)) for key in ("name", "bggName", "bggId"))
        for game in _records(export["games"])
    }
    plays = [
        LoggedPlay(
            identity=_text(play.get("uuid")),
            bgg_play=_text(play.get("bggId")).lstrip("0"),
            date=_date(play.get("playDate")),
            game=games.get(_text(play.get("gameRefId")), ()),
            expansions=tuple(games.get(_text(x.get("gameRefId")), ()) for x in _records(play.get("expansionPlays"))),
            excluded="marked as ignored" if _flag(play.get("ignored")) else "",
            board=_text(play.get("board")),
            comment=_text(play.get("comments")),
            minutes=_count(play.get("durationMin")),
            rounds=_count(play.get("rounds")),
            repeats=1,
            players=tuple(
                LoggedPlayer(
                    player.get("score"),
                    _flag(player.get("winner")),
                    _count(player.get("seatOrder")) or None,
                    whole(player.get("startPosition")),
                    _flag(player.get("startPlayer")),
                )
                for player in _records(play.get("playerScores"))
            ),
            rating=_count(play.get("rating")),
            location=_token(play.get("locationRefId")),
            group=_token(*(player.get("playerRefId") for player in _records(play.get("playerScores")))),
        )
        for play in _records(export["plays"])
    ]
    return AppLog(plays)


def _refuse_error_reply(text: str, path: Path) -> None:
    """BoardGameGeek's errors come as XML, as a piece of a web page, or as a line of text."""
    reply = re.sub(r"^<\?xml.*?>\s*", "", text[:5000]).strip()
    if re.search(r"<plays?\b", reply):
        return
    forms = (
        r"<error[^<>]*\bmessage=[\"']([^<>]*?)[\"']\s*/?>",
        r"<(?:message|title|error|div[^<>]*\berror\b)[^<>]*>\s*([^<>\s][^<>]*)<",
        r"\A([^<>\n]{1,300})\Z",
    )
    if said := next((found[1] for form in forms if (found := re.search(form, reply, re.I))), None):
        raise InputError(
            f'{path}: this is no list of plays. BoardGameGeek replied: "{tidy(html.unescape(said), 200)}". '
            "See to that, and save the list again."
        )


def read_bgg(text: str, path: Path) -> AppLog:
    _refuse_error_reply(text, path)
    plays: list[LoggedPlay] = []
    depth = elements = total = account = 0
    try:
        for event, element in ElementTree.iterparse(io.StringIO(text), ("start", "end"), forbid_dtd=True):
            if not elements and element.tag != "plays":
                raise InputError(f"{path}: this is not BoardGameGeek's list of plays, which begins with <plays>.")
            if not elements:
                total, account = _count(element.get("total")), _token(element.get("userid") or element.get("username"))
            depth, elements = depth + (1 if event == "start" else -1), elements + 1
            if depth > limits.NESTING:
                raise InputError(f"{path}: nested deeper than the limit of {limits.NESTING} levels.")
            if len(plays) > limits.ROWS or elements > limits.CELLS:
                raise _too_many(path)
            if event == "end" and element.tag == "play":
                plays.append(_bgg_play(element))
                element.clear()
    except DefusedXmlException:
        raise InputError(
            f"{path}: it declares a document type or entities, which a list of plays never does."
        ) from None
    except (ParseError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"{path}: this is not valid XML ({error}). Save it again, one page to a file.") from None
    return AppLog(plays, True, total, account)


def _bgg_play(play: Any) -> LoggedPlay:
    marks = {"incomplete": "marked as incomplete", "nowinstats": "marked as not counting in statistics"}
    return LoggedPlay(
        identity="",
        bgg_play=_text(play.get("id")).lstrip("0"),
        date=_date(play.get("date")),
        game=tuple(_text(item.get(key)) for item in play.iter("item") for key in ("name", "objectid")),
        expansions=(),
        excluded=next((reason for mark, reason in marks.items() if _flag(play.get(mark))), ""),
        board="",
        comment=_text(play.findtext("comments")),
        minutes=_count(play.get("length")),
        rounds=0,
        repeats=_count(play.get("quantity")),
        players=tuple(
            LoggedPlayer(player.get("score"), _flag(player.get("win")), None, whole(player.get("startposition")), False)
            for player in play.iter("player")
        ),
        rating=0,
        location=_token(play.get("location")),
        group=_token(*(player.get("name") or player.get("username") for player in play.iter("player"))),
    )
