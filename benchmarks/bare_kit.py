"""What a designer would write without boardsim: plain lists and Python's `random`, under the kit's names.

It has only what the examples use. Nothing is hidden, checked or recorded, and a game cannot be replayed.
"""

import random
from collections.abc import Iterable
from typing import Any


class Rules:
    seats: range

    def __init__(self) -> None:
        self.seat: Any = 0
        self.turn, self.over = 1, False

    def next_turn(self) -> None:
        self.turn += 1
        self.seat = (self.seat + 1) % len(self.seats)

    def end(self, **ending: Any) -> None:
        self.over, self.ending = True, ending

    def chance(self, *_: object) -> Any:
        return random

    def note(self, *_: object, **__: object) -> None:
        pass


class Die:
    def __init__(self, _game: Rules, faces: Any) -> None:
        self.faces = list(range(1, faces + 1)) if isinstance(faces, int) else faces

    def roll(self) -> Any:
        return self.faces[int(random.random() * len(self.faces))]


class Supply(dict[Any, int]):
    def __init__(self, game: Rules, cards: Iterable[Any], sizes: dict[str, dict[int, int]]) -> None:
        self.named = {card.name: card for card in cards}
        super().__init__({card: card.copies for card in cards})
        self.update({self.named[name]: size[len(game.seats)] for name, size in sizes.items()})
        self.empty: list[Any] = []

    def __getitem__(self, name: Any) -> Any:
        return self.named[name]

    def __contains__(self, name: Any) -> bool:
        return self.left(name) > 0

    def left(self, name: str) -> int:
        return self.get(self.named[name], 0)

    def append(self, card: Any) -> None:
        self[card] = self.get(card, 0) + 1

    def remove(self, card: Any) -> None:
        self[card] = left = self.get(card, 0) - 1
        if not left:
            del self[card]
            self.empty.append(card)


class Pile(list[Any]):
    def __init__(self, *_: object, **__: object) -> None:
        pass

    def __iter__(self) -> Any:
        return iter(self[:])  # the examples move cards as they loop over them

    def draw(self, deck: "Deck", count: int = 1) -> None:
        for _ in range(count):
            if deck or deck.refilled():
                self.append(deck.pop(0))

    def take(self, card: Any, source: "Pile | Supply") -> None:
        source.remove(card)
        self.append(card)

    def play(self, card: Any, to: "Pile | Supply") -> None:
        self.remove(card)
        to.append(card)

    discard = play

    def show(self, *_: object, **__: object) -> None:
        pass


Hand = Pile


class Deck(Pile):
    def __init__(self, _game: Rules, cards: Any, refill: Pile, owner: int | None = None) -> None:
        self.refill = refill
        self += getattr(cards, "copies", cards)
        random.shuffle(self)

    def refilled(self) -> bool:
        self += self.refill
        self.refill.clear()
        random.shuffle(self)
        return bool(self)

    def reveal(self, to: Pile) -> None:
        to.draw(self)

    def put_on_top(self, card: Any, source: Supply) -> None:
        source.remove(card)
        self.insert(0, card)
