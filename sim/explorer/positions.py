"""A position as HTML, from whatever the rules keep it in: numbers, piles, dicts and objects of their own."""

import collections
import contextlib
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from random import Random
from typing import Any

from markupsafe import Markup, escape

from sim.engines.choosing import engine_for
from sim.engines.match import Sight
from sim.engines.plan import Plan
from sim.explorer.telling import who
from sim.inputs.dials import brief
from sim.kit.errors import InputError, JobError
from sim.kit.python.cards import Card
from sim.kit.python.dice import Die
from sim.kit.python.maps import Map
from sim.kit.python.pieces import Pile
from sim.kit.python.rules import Rules, words_for
from sim.kit.python.supply import Supply
from sim.scenario.planning import changed

ENGINES_OWN = ("seat", "turn", "over")
DEEPEST = 4
MOST_IN_FULL, MOST_IN_ORDER = 8, 16  # cards
LONGEST_DETAIL = 80  # characters
NOTHING = Markup('<span class="none">none</span>')


@dataclass(frozen=True)
class Part:
    """`was` is its earlier value, if it has `changed` and is a plain one."""

    html: Markup
    changed: bool = False
    was: str = ""


@dataclass(frozen=True)
class Shown:
    seats: list[str]
    you: int | None
    by_seat: dict[str, list[Part]]
    shared: dict[str, Part]


def seat_parts(plan: Plan, seat: int | None) -> frozenset[str]:
    """The parts with an item for each seat. Two dice are as many as two seats, so another count is tried too."""

    def at_the_start(each: Plan) -> set[str]:
        sight = engine_for(each.game).start(each, 0, 0)._sight(None if seat is None else 0)
        return {name for name, value in sight.parts.items() if name not in sight.piles and _each(value, each.seats)}

    plain = changed(plan, {"policy": "random"})
    found = at_the_start(plain)
    for count in (plan.seats + 1, plan.seats - 1) if "players" in plan.values else ():
        with contextlib.suppress(InputError, JobError):
            return frozenset(found & at_the_start(changed(plain, {"players": count})))
    return frozenset(found if plan.seats > 1 else ())


def _each(value: Any, seats: int) -> bool:
    if isinstance(value, Mapping):
        return list(value) == list(range(seats))
    return isinstance(value, list | tuple) and not hasattr(value, "_fields") and len(value) == seats


def shown(plan: Plan, sight: Sight, by_seat: frozenset[str], you: int | None, before: Shown | None = None) -> Shown:
    """`by_seat` is from `seat_parts`. What differs from `before` is marked."""
    now = Shown([who(seat, you) for seat in range(plan.seats)], you, {}, {})
    for name, value in sight.parts.items():
        if name in ENGINES_OWN or _is_machinery(value):
            continue
        label = name.replace("_", " ").strip() + (" (secret)" if name.startswith("_") else "")
        if name in by_seat and _each(value, plan.seats):
            label = "hand" if label == "hands" else label
            earlier = before.by_seat.get(label) if before else None
            now.by_seat[label] = [_part(value[seat], earlier[seat] if earlier else None) for seat in range(plan.seats)]
        else:
            now.shared[label] = _part(
                value,
                before.shared.get(label) if before else None,
                in_full=name not in sight.piles or len(value) <= MOST_IN_FULL // 2,
            )
    return now


def _part(value: Any, earlier: Part | None, *, in_full: bool = True) -> Part:
    html = html_of(value, in_full=in_full)
    if not earlier or earlier.html == html:
        return Part(html)
    return Part(html, True, "" if "<" in earlier.html else earlier.html)


def _is_machinery(value: Any) -> bool:
    return isinstance(value, Die | Random | Rules) or hasattr(type(value), "_is_view") or callable(value)


def details_of(card: Card) -> str:
    """A card's columns, as they might be printed on it."""
    row: Any = card
    cells = zip(row._fields, row, strict=True)
    said = [
        column.replace("_", " ")
        if cell is True
        else cell
        if isinstance(cell, str)
        else f"{column.replace('_', ' ')}\N{NO-BREAK SPACE}{brief(cell)}"
        for column, cell in cells
        if column != "copies" and (cell or column == "cost") and cell != str(card)
    ]
    return " · ".join(said)


def cards_in(move: Any) -> list[Card]:
    if isinstance(move, Card):
        return [move]
    return [card for part in move for card in cards_in(part)] if isinstance(move, tuple | frozenset) else []


def html_of(value: Any, depth: int = 0, *, in_full: bool = True) -> Markup:
    if isinstance(value, Card):
        return _card(value, in_full=in_full and depth < 2)
    if value is None:
        return NOTHING
    if isinstance(value, Enum):
        return escape(value.name.lower().replace("_", " "))
    if isinstance(value, str):
        return Markup("<pre>{}</pre>").format(value) if "\n" in value else escape(value) or NOTHING
    if isinstance(value, numbers.Real):
        return escape(f"{value:.3g}" if isinstance(value, float) and abs(value) < 100 else brief(value))
    if hasattr(value, "tolist"):
        return html_of(value.tolist(), depth)
    if depth >= DEEPEST:
        return Markup("…")
    if isinstance(value, Map):
        ways = {space: ", ".join(map(words_for, value.neighbours(space))) for space in value}
        return Markup("<details><summary>What lies next to what</summary>{}</details>").format(_pairs(ways, depth))
    if isinstance(value, Supply):
        return _joined(_card(card, count) for card, count in value.counts.items())
    if isinstance(value, Mapping) or hasattr(value, "_asdict"):
        return _pairs(value if isinstance(value, Mapping) else value._asdict(), depth)
    if isinstance(value, list | tuple | set | frozenset | Pile | collections.deque):
        return _items(sorted(value, key=words_for) if isinstance(value, set | frozenset) else value, depth, in_full)
    names = [name for name in (*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())) if name[0] != "_"]
    # An object's own words might tell its private parts.
    own = {name.replace("_", " "): getattr(value, name, None) for name in names}
    return _pairs(own, depth) if own else escape(type(value).__name__)


def _joined(parts: Iterable[Markup]) -> Markup:
    return Markup(" ").join(parts) or NOTHING


def _card(card: Any, count: int = 1, *, in_full: bool = True) -> Markup:
    details = details_of(card) if isinstance(card, Card) else ""
    small = Markup("<small>{}</small>").format(details[:LONGEST_DETAIL]) if in_full and details else ""
    times = f" × {count}" if count != 1 else ""
    return Markup('<span class="card" title="{}">{}{}{}</span>').format(details, words_for(card), times, small)


def _pairs(pairs: Mapping[Any, Any], depth: int) -> Markup:
    row = Markup("<tr><th>{}</th><td>{}</td></tr>")
    rows = [
        row.format(words_for(key), html_of(each, depth + 1)) for key, each in pairs.items() if not _is_machinery(each)
    ]
    return Markup('<table class="pairs">{}</table>').format(Markup().join(rows)) if rows else NOTHING


def _is_plain(value: Any) -> bool:
    return value is None or isinstance(value, str | numbers.Real | Card | Enum)


def _items(value: Any, depth: int, in_full: bool) -> Markup:
    items = list(value)
    if not all(map(_is_plain, items)):
        lines = [each for each in items if type(each) is list and len(each) > 1 and all(map(_is_plain, each))]
        if len(lines) == len(items) and len(set(map(len, lines))) == 1:
            cells = (
                [Markup("<td>{}</td>").format("" if cell is None else html_of(cell, 2)) for cell in line]
                for line in lines
            )
            rows = Markup().join(Markup("<tr>{}</tr>").format(Markup().join(line)) for line in cells)
            return Markup('<table class="squares">{}</table>').format(rows)
        if all(
            type(each) is tuple and None not in each and len(each) in (2, 3) and not cards_in(each) for each in items
        ):
            return _joined(_card(each) for each in items)  # such as squares, or a rank and a suit
        return _pairs(dict(enumerate(items)), depth)
    if type(value) is list:  # a place in a list means something, so nothing is gathered or moved
        return _joined(
            _card(
                "–" if each is None else each if isinstance(each, Card) else Markup(html_of(each)).unescape(),
                in_full=False,
            )
            for each in items
        )
    seen = [each for each in items if each is not None]
    counts = collections.Counter(seen).items() if len(seen) > MOST_IN_ORDER else [(each, 1) for each in seen]
    cards = [_card(each, count, in_full=in_full and len(seen) <= MOST_IN_FULL) for each, count in counts]
    backs = (
        [Markup('<span class="card back">{} face down</span>').format(unseen)]
        if (unseen := len(items) - len(seen))
        else []
    )
    return _joined([*cards, *backs])
