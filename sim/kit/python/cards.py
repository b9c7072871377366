"""A table's rows as rules see them, and lists of cards."""

import collections
from collections.abc import Iterable
from typing import Any, NamedTuple

from sim.kit.python.rules import Entry, Rules, words_for


class Card:
    """A row of a table, as rules see it. Its columns are attributes, and it prints as its name."""

    _table: str
    _name: str
    _key: int

    def __repr__(self) -> str:
        return self._name

    def __deepcopy__(self, _memo: object) -> "Card":
        return self

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            raise TypeError(f"a card's columns are attributes: write card.{key.lower().replace(' ', '_')}")
        return super().__getitem__(key)  # type: ignore[misc]

    def _replace(self, **changes: Any) -> "Card":
        """The same card with other values, as for an upgrade."""
        card: Card = super()._replace(**changes)  # type: ignore[misc]
        vars(card).update(vars(self))
        return card

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(
            f"every game shares the card {self._name}, so it cannot change. Keep `{name}` in the game's state, or make "
            "another card with card._replace(...)"
        )


class Cards(tuple[Any, ...]):
    """The value of a table dial, as rules see it: a card for each row."""

    table: str
    copies: tuple[Any, ...]  # each card as many times as its column `copies` says

    def __deepcopy__(self, _memo: object) -> "Cards":
        return self


class Counted(list[Any]):
    """Cards that came from a pile. Each is one card, whatever its row's `copies`."""

    __slots__ = ()


class Passage(NamedTuple):
    """A card's move from one pile to another, with their owners then, and the seats that saw the first as bits."""

    source: Any
    giver: int | None
    sight: int
    to: Any
    receiver: int | None


class Trail(list[Entry]):
    """A log that also keeps, by an entry's place, the piles between which its card moved."""

    def __init__(self) -> None:
        self.passages: dict[int, Passage] = {}


def each_copy(cards: Iterable[Any]) -> list[Any]:
    """The cards of a list. A row that is listed once brings its copies, and one that is repeated is taken as it is.

    Several rows that are repeated in order, as by `rows * 2`, are so many packs, each with its copies.
    """
    if isinstance(cards, Cards):
        return list(cards.copies)
    if hasattr(cards, "_move"):
        raise TypeError("the cards are in another pile. Move them with take or draw")
    listed = sorted(cards, key=words_for) if isinstance(cards, (set, frozenset)) else list(cards)
    if isinstance(cards, Counted) or {int, str}.issuperset(map(type, listed)):
        return listed
    # Only a row that does not lie beside itself can bring copies.
    padded = [None, *listed, None]
    lone = {type(card) for before, card, after in zip(padded, listed, padded[2:]) if before is not card is not after}  # noqa: B905
    if not [kind for kind in lone if issubclass(kind, Card) and hasattr(kind, "copies")]:
        return listed
    tables = collections.defaultdict(list)
    for card in listed:
        if isinstance(card, Card) and hasattr(card, "copies"):
            tables[card._table].append(id(card))
    whole: set[int] = set()
    for rows in tables.values():
        times = collections.Counter(rows)
        packs = len(times) > 1 and rows == list(times) * times[rows[0]]
        whole.update(row for row in times if packs or times[row] == 1)
    if not whole:
        return listed
    return [card for card in listed for _ in range(card.copies if id(card) in whole else 1)]


class Bookmarks:
    """Where each card was last found in a long pile, so that the search for its next copy starts near there."""

    __slots__ = ("_found", "_taken")

    def __init__(self) -> None:
        self._found: dict[str, tuple[Card, int]] = {}
        self._taken = 0  # each card that is taken brings the others at most one place forward

    def place_to_take(self, card: Any, cards: list[Any]) -> int:
        """As `cards.index(card)`, provided that cards have only left from the places that this gave."""
        if isinstance(card, Card):
            found, mark = self._found.get(card._name, (None, 0))
            place = cards.index(card, mark - self._taken if found is card and mark > self._taken else 0)
            self._found[card._name] = card, place + self._taken
        else:
            place = cards.index(card)
        self._taken += 1
        return place


def record(game: Rules, seat: int | None, event: str, text: str, card: Any, **details: Any) -> None:
    """Log an event about a card, whose name fills the first blank of the text."""
    assert game._context.log is not None
    name = words_for(card)
    details |= {"card": name, card._table: name} if isinstance(card, Card) else {"card": name}
    game._context.log.append((game.turn, seat, event, text.replace("{}", name, 1), details))
