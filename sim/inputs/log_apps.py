"""The formats of BG Stats and BoardGameGeek, read into one shape that has no field for a person's name."""

import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException, ElementTree

from sim.inputs import limits, values
from sim.inputs.files import parse_json
from sim.inputs.values import Unreadable
from sim.kit.errors import InputError


@dataclass(frozen=True)
class LoggedPlayer:
    score: Any
    won: bool
    seat: int  # from 1; 0 if not recorded


@dataclass(frozen=True)
class LoggedPlay:
    identity: str
    date: str
    games: tuple[str, ...]  # names and BoardGameGeek numbers, of expansions too
    excluded: str
    board: str
    comment: str
    minutes: int  # 0 if not recorded
    rounds: int
    repeats: int
    players: tuple[LoggedPlayer, ...]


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


def read_bg_stats(text: str, path: Path) -> list[LoggedPlay]:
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
    return [
        LoggedPlay(
            identity=_text(play.get("uuid")),
            date=_date(play.get("playDate")),
            games=tuple(
                name
                for part in (play, *_records(play.get("expansionPlays")))
                for name in games.get(_text(part.get("gameRefId")), ())
            ),
            excluded="marked as ignored" * _flag(play.get("ignored")),
            board=_text(play.get("board")),
            comment=_text(play.get("comments")),
            minutes=_count(play.get("durationMin")),
            rounds=_count(play.get("rounds")),
            repeats=1,
            players=tuple(
                LoggedPlayer(player.get("score"), _flag(player.get("winner")), _count(player.get("seatOrder")))
                for player in _records(play.get("playerScores"))
            ),
        )
        for play in _records(export["plays"])
    ]


def read_bgg(text: str, path: Path) -> list[LoggedPlay]:
    plays: list[LoggedPlay] = []
    depth = elements = 0
    try:
        for event, element in ElementTree.iterparse(io.StringIO(text), ("start", "end"), forbid_dtd=True):
            if not elements and element.tag != "plays":
                raise InputError(f"{path}: this is not BoardGameGeek's list of plays, which begins with <plays>.")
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
    return plays


def _bgg_play(play: Any) -> LoggedPlay:
    marks = {"incomplete": "marked as incomplete", "nowinstats": "marked as not counting in statistics"}
    return LoggedPlay(
        identity=_text(play.get("id")),
        date=_date(play.get("date")),
        games=tuple(_text(item.get(key)) for item in play.iter("item") for key in ("name", "objectid")),
        excluded=next((reason for mark, reason in marks.items() if _flag(play.get(mark))), ""),
        board="",
        comment=_text(play.findtext("comments")),
        minutes=_count(play.get("length")),
        rounds=0,
        repeats=_count(play.get("quantity")),
        players=tuple(
            LoggedPlayer(player.get("score"), _flag(player.get("win")), _count(player.get("startposition")))
            for player in play.iter("player")
        ),
    )
