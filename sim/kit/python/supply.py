"""Open piles of like cards, kept as counts."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from sim.kit.errors import did_you_mean
from sim.kit.python.cards import Card
from sim.kit.python.rules import Rules, words_for

Size = int | Mapping[int, int]


class Supply:
    """Piles to buy from, one for each row: `kit.Supply(self, self.cards)`. Everyone sees it.

    `hand.take(card, supply)` gets a card, and `hand.discard(card, to=supply)` puts one back. A loop over the supply
    gives one card from each pile that is not empty. Wherever it wants a card, the card's name will do, and
    `supply["Barge"]` is the card of that name.

    Parameters
    ----------
    game : kit.Rules
        Pass `self`.
    cards : iterable
        A table, some of its rows, or any other values. Each has a pile of as many as its column `copies` says.
    size : int, dict or function, optional
        Other sizes: one for all piles; a dict of them by name, for some piles; or a function of the card. A size may
        be a dict by the number of players, as in `{"Barge": {2: 8, 3: 12}}`. A pile of size 0 is left out.
    name : str, optional
        What replays call it.

    Attributes
    ----------
    counts : dict
        How many of each card are left.

    Examples
    --------
    >>> class Shop(kit.Rules):
    ...     def setup(self):
    ...         self.supply = kit.Supply(self, ["Barge", "Mule"], size={"Barge": {2: 1, 3: 2}, "Mule": 5})
    ...         self.bought = kit.Pile(self, owner=0)
    ...         self.bought.take("Barge", self.supply)
    ...     def legal(self, seat):
    ...         return list(self.supply)
    ...     def play(self, seat, card):
    ...         self.end()
    >>> supply = sim.Scenario(Shop).start(seed=1).view(1).supply
    >>> list(supply), supply.left("Mule"), supply.empty
    (['Mule'], 5, ['Barge'])
    """

    __slots__ = ("__dict__", "__weakref__", "_named", "counts", "name")

    def __init__(
        self,
        game: Rules,
        cards: Iterable[Any],
        size: Size | Mapping[str, Size] | Callable[[Any], Size] | None = None,
        *,
        name: str = "supply",
    ) -> None:
        if not isinstance(game, Rules):
            raise TypeError("give the game first, as in kit.Supply(self, self.cards)")
        listed = sorted(cards, key=words_for) if isinstance(cards, (set, frozenset)) else list(cards)
        self.name, self._named = name, {_name_of(card): card for card in listed}
        if len(self._named) < len(listed):
            raise ValueError(f"two piles of the {name} have the same name. List each once, and give size=")
        sizes: dict[Any, Any] = {}
        if isinstance(size, Mapping) and not all(type(key) is int and key not in listed for key in size):
            sizes = {self[key]: each for key, each in size.items()}
        elif size is not None:
            sizes = {card: size(card) if callable(size) else size for card in listed}
        counts = {card: _size(card, sizes.get(card, getattr(card, "copies", None)), len(game.seats)) for card in listed}
        self.counts: dict[Any, int] = {card: count for card, count in counts.items() if count}
        if (log := game._context.log) is not None:
            piles = ", ".join(f"{count} {words_for(card)}" for card, count in self.counts.items())
            log.append((game.turn, None, "supply", f"The {name} holds {piles or 'nothing'}", {"supply": name}))

    def __getitem__(self, card: Any) -> Any:
        name = card if type(card) is str else _name_of(card)
        try:
            return self._named[name]
        except KeyError:
            raise ValueError(f"the {self.name} has no pile of {name}.{did_you_mean(name, self._named)}") from None

    def __iter__(self) -> Iterator[Any]:
        return iter([*itertools.compress(self.counts, self.counts.values())])

    def __len__(self) -> int:
        return sum(map(bool, self.counts.values()))

    def __contains__(self, card: object) -> bool:
        return self.left(card) > 0

    def __repr__(self) -> str:
        return f"Supply({self.counts})"

    def __deepcopy__(self, _memo: object) -> "Supply":
        twin = object.__new__(type(self))
        twin.name, twin._named, twin.counts = self.name, self._named, self.counts.copy()
        if own := vars(self):
            vars(twin).update(own)
        return twin

    def left(self, card: Any) -> int:
        """How many of a card are left."""
        return self.counts.get(self._named[card] if type(card) is str and card in self._named else self[card], 0)

    @property
    def empty(self) -> list[Any]:
        """The cards whose piles have run out."""
        return [] if all(self.counts.values()) else [card for card, count in self.counts.items() if not count]

    def _give(self, card: Any) -> Any:
        card = self[card]
        if not (count := self.counts.get(card)):
            raise ValueError(f"the {self.name} has no {words_for(card)} left. Ask first: if card in supply")
        self.counts[card] = count - 1
        return card

    def _get(self, card: Any) -> None:
        self.counts[self[card]] = self.left(card) + 1


def _name_of(card: Any) -> str:
    return card._name if isinstance(card, Card) else words_for(card)


def _size(card: Any, size: Any, players: int) -> int:
    if type(size) is int and size >= 0:
        return size
    if size is None:
        raise ValueError(f"the pile of {words_for(card)} has no size. Give its sheet a column `copies`, or give size=")
    if isinstance(size, Mapping):
        if players not in size:
            raise ValueError(f"the pile of {words_for(card)} has no size for {players} players, only {dict(size)}")
        size = size[players]
    if not hasattr(size, "__index__") or size < 0:
        raise ValueError(f"the pile of {words_for(card)} needs a whole number from 0 as its size, not {size!r}")
    return int(size)
