"""A play and its players as any log gives them, with no field for a person's name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simpleeval import InvalidExpression, simple_eval

from sim.inputs import values

_SIGNS = str.maketrans({"×": "*", "x": "*", "X": "*", "÷": "/", "−": "-", "–": "-", ",": "."})
_SUM = re.compile(r"(?=.*[\d)] *[-+*])[-+*/()=\d. ]{3,200}", re.ASCII)  # with no other sign, 8/10 is a mark out of ten
_NO_SUM = re.compile(r"^\d{4}-\d\d-\d\d$|^\d\d?-\d\d?-\d{4}$|\*\*|//|\.\d{3}")  # a date, a power, or thousands


class Player(NamedTuple):
    score: Any
    won: bool
    seat: int | None  # from 0 or from 1
    role: Any
    started: bool = False


@dataclass
class Play:
    """`cells` are under the names of result columns and dials, and `others` under their own headings."""

    label: str
    titles: Sequence[str] | None = None  # the game's names and its number at BoardGameGeek, if the log gives them
    cells: dict[str, Any] = field(default_factory=dict)
    others: dict[str, Any] = field(default_factory=dict)
    players: Sequence[Player] = ()
    excluded: str = ""
    identities: Sequence[str] = ()  # an app's own, then any in another app
    expansions: Sequence[Sequence[str]] = ()
    board: str = ""
    comment: str = ""
    repeats: int = 1
    listing: tuple[int, int] | None = None  # at BoardGameGeek: a token of the account, and its plays on all pages


def whole(cell: Any) -> int | None:
    """The number in 2, "2nd" or "P2"."""
    found = re.fullmatch(r"[^\W\d]{0,9} ?(\d{1,3})(?:\.0|\.|st|nd|rd|th)?", values.shown(cell)[1:-1].strip())
    return int(found[1]) if found else None


def worked_out(typed: object) -> float | None:
    """The value of a score such as 3+4; None for anything else, a plain number too. In 3+4=7 both sides must agree."""
    text = typed.translate(_SIGNS).strip().strip("=") if isinstance(typed, str) else ""
    if not _SUM.fullmatch(text) or _NO_SUM.search(text):
        return None
    try:
        sides = {round(float(simple_eval(side.strip())), 9) for side in text.split("=")}
    except (InvalidExpression, SyntaxError, TypeError, ArithmeticError):
        return None
    return sides.pop() if len(sides) == 1 else None


def in_seat_order(players: Sequence[Player]) -> tuple[list[Player], bool]:
    """The players from the first seat on, or none if the log does not tell; and whether it gives every seat."""
    seats = {player.seat: player for player in players}
    for first in (1, 0):
        if set(seats) == set(range(first, first + len(players))):
            return [seats[first + place] for place in range(len(players))], True
    starters = [at for at, each in enumerate(players) if each.started]
    starters = starters or [at for at, each in enumerate(players) if each.seat == 1]
    # Taking only the plays that the start player won would make that seat look unbeatable.
    return [*players[starters[0] :], *players[: starters[0]]] if len(starters) == 1 else [], len(players) <= 2
