"""The formats of BG Stats and BoardGameGeek."""

import html
import re
import zlib
from pathlib import Path
from typing import Any

from defusedxml import DefusedXmlException, ElementTree

from sim.inputs import values
from sim.inputs.files import parse_json
from sim.inputs.logs.players import Play, Player, whole
from sim.inputs.reading import tidy
from sim.kit.errors import InputError

EXCLUDING = {"ignored": "ignored", "incomplete": "incomplete", "nowinstats": "not counting in statistics"}


def _token(*names: object) -> int:
    """A number that stands for some people or a place, in any order."""
    return zlib.crc32("\0".join(sorted(filter(None, map(_text, names)))).casefold().encode(errors="replace"))


def _count(value: Any) -> int | None:
    """Apps write 0 for what was not recorded."""
    return round(number) if 1 <= (number := values.number_or_nan(value)) <= 10**6 else None


def _flag(value: Any) -> bool:
    return str(value).strip().lower() in values.YES


def _text(value: Any) -> str:
    return values.text(value) if isinstance(value, str | int | float) else ""


def _records(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _play(number: int, record: Any, players: list[Player], group: int, **more: Any) -> Play:
    """`record` has the fields of either app."""
    date = "".join(re.findall(r"^\d{4}-\d\d-\d\d", _text(record.get("playDate") or record.get("date"))))
    minutes, rounds = _count(record.get("durationMin") or record.get("length")), _count(record.get("rounds"))
    cells = {"players": len(players) or None, "minutes": minutes, "seconds": minutes and 60 * minutes, "rounds": rounds}
    place = _token(record.get("locationRefId") or record.get("location"))
    others = {"Date": date, "Rating": _count(record.get("rating")), "Location": place, "Group": group}
    excluded = next((f"marked as {reason}" for mark, reason in EXCLUDING.items() if _flag(record.get(mark))), "")
    label = f"play {number} of {date}" if date else f"play {number}"
    return Play(label, cells=cells, others=others, players=players, excluded=excluded, **more)


def read_bg_stats(text: str, path: Path) -> list[Play]:
    export = parse_json(text, path)
    if not isinstance(export, dict) or not all(isinstance(export.get(key), list) for key in ("games", "plays")):
        raise InputError(f'{path}: this is not a BG Stats export, which has the lists "games" and "plays".')
    # A play's own bggId numbers the play. The game's is in the list of games.
    keys, plays = ("name", "bggName", "bggId"), []
    games = {_text(game.get("id")): [_text(game.get(key)) for key in keys] for game in _records(export["games"])}
    for number, play in enumerate(_records(export["plays"]), 1):
        scores, players = _records(play.get("playerScores")), []
        for each in scores:
            seat = _count(each.get("seatOrder")) or whole(each.get("startPosition"))
            won, started = _flag(each.get("winner")), _flag(each.get("startPlayer"))
            players.append(Player(each.get("score"), won, seat, each.get("role"), started))
        played = [play, *_records(play.get("expansionPlays"))]
        titles, *expansions = (games.get(_text(each.get("gameRefId")), []) for each in played)
        group = _token(*(each.get("playerRefId") for each in scores))
        plays.append(last := _play(number, play, players, group, titles=titles, expansions=expansions))
        last.identities = _text(play.get("uuid")), _text(play.get("bggId")).lstrip("0")
        last.board, last.comment = _text(play.get("board")), _text(play.get("comments"))
    return plays


def read_bgg(text: str, path: Path) -> list[Play]:
    if not re.search(r"<plays\b", text[:5000]):
        # Its errors come as XML, as a piece of a web page, or as a line of text.
        said = re.search(r"""message=["']([^<>]*?)["']\s*/?>|(?:^|>)\s*([^<>\s][^<>]*)""", text[:5000])
        reply = f' BoardGameGeek replied: "{tidy(html.unescape(said[1] or said[2]), 200)}".' if said else ""
        raise InputError(f"{path}: this is no list of plays, which begins with <plays>.{reply} Save the list again.")
    try:
        root, plays = ElementTree.fromstring(text, forbid_dtd=True), []
    except DefusedXmlException:
        raise InputError(f"{path}: it declares a document type, which a list of plays never does.") from None
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{path}: this is not valid XML ({error}). Save it again, one page to a file.") from None
    listing = _token(root.get("userid") or root.get("username")), _count(root.get("total")) or 0
    for number, play in enumerate(root.iter("play"), 1):
        people, players = list(play.iter("player")), []
        for each in people:
            seat = whole(each.get("startposition"))
            players.append(Player(each.get("score"), _flag(each.get("win")), seat, each.get("color")))
        titles = [_text(item.get(key)) for item in play.iter("item") for key in ("name", "objectid")]
        group = _token(*(each.get("name") or each.get("username") for each in people))
        plays.append(last := _play(number, play, players, group, titles=titles, listing=listing))
        last.comment = _text(play.findtext("comments"))
        last.identities, last.repeats = [_text(play.get("id")).lstrip("0")], _count(play.get("quantity")) or 1
    return plays
