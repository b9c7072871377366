"""Decks, hands, piles and dice for `kit.Rules`. They draw on named streams, know who sees what, and record events."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sim.kit.python.cards import Card, Counted, each_copy, in_order_of, record
from sim.kit.python.rules import Rules, words_for
from sim.kit.python.streams import WORD, Stream
from sim.kit.python.supply import Supply

EVERYONE = -1  # as a set of seats, in which each is a bit

SEEN = ("draw", "take", "reveal", "start", "roll")
USED = ("play",)
"""The events that bring a table's row into a game, and that use it. Each has the row's name under the table's."""


def _bits(seats: int | Iterable[int]) -> int:
    return sum({1 << int(seat) for seat in (seats if isinstance(seats, Iterable) else [seats])})


class Pile:
    """Cards that lie face up, such as a discard pile, a market or a tableau. It reads like a list.

    Parameters
    ----------
    game : kit.Rules
        Pass `self`.
    cards : iterable, optional
        A table or some of its rows, each as often as its column `copies` says; or any other values.
    owner : int, optional
        The seat whose cards they are.
    name : str, optional
        What replays call it.

    Examples
    --------
    >>> class Snap(kit.Rules):
    ...     def setup(self):
    ...         self.deck, self.hand, self.table = kit.Deck(self, "AKQJ"), kit.Hand(self, 0), kit.Pile(self)
    ...         self.hand.draw(self.deck, 2)
    ...     def legal(self, seat):
    ...         return list(self.hand)
    ...     def play(self, seat, card):
    ...         self.hand.play(card, to=self.table)
    ...         self.end(winner=0 if card == "A" else 1)
    >>> sim.Scenario(Snap).start(seed=1).view(1).hand
    (None, None)
    """

    _kind, _sight = "pile", EVERYONE

    def __init__(self, game: Rules, cards: Iterable[Any] = (), *, owner: int | None = None, name: str = "") -> None:
        if not isinstance(game, Rules):
            raise TypeError(f"give the game first, as in kit.{type(self).__name__}(self, ...)")
        if owner is not None and owner not in game.seats:
            raise ValueError(f"the owner {owner!r} is not a seat. The seats are 0 to {len(game.seats) - 1}")
        self._game, self.owner, self.name = game, owner, name or self._kind
        self._cards = each_copy(cards)
        # Per card: a bitmask of the seats that know it, and its source pile. A redraw mixes cards of one source.
        self._back = len(game._context.piles)
        self._marks = [(self._sight, self._back)] * len(self._cards)
        game._context.piles.append(self)
        for card in self._cards if game._context.log is not None and self._sight else ():
            record(game, owner, "start", "starts with {}" if owner is not None else "{} is laid out", card)

    def __len__(self) -> int:
        return len(self._cards)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._cards[:])  # so that a loop may move the cards

    def __getitem__(self, place: Any) -> Any:
        return Counted(self._cards[place]) if type(place) is slice else self._cards[place]

    def __contains__(self, card: object) -> bool:
        return card in self._cards

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._cards})"

    def draw(self, source: "Pile | None" = None, count: int = 1) -> list[Any]:
        """Bring cards here from the top of a deck or the end of a pile, and list them. Fewer come if it runs out."""
        if not isinstance(source, Pile):
            raise TypeError(
                "the place that gets the cards draws, as in hand.draw(deck, 2). To turn one up: deck.reveal()"
            )
        drawn = Counted()
        for _ in range(count):
            if not source._has_top():
                break
            drawn.append(source._move(source._top, self, "draw"))
        return drawn

    def take(self, card: Any, source: "Pile | Supply") -> None:
        """Bring a chosen card here from another pile or hand, or from a supply, where its name will do."""
        if isinstance(source, Supply):
            card = source._give(card)
            self._cards.append(card)
            self._marks.append((EVERYONE, self._back))
            if self._game._context.log is not None:
                text = "takes {}" if self.owner is not None else f"{{}} goes to the {self.name}"
                record(self._game, self.owner, "take", text, card, supply=source.name)
        else:
            source._move(source._place_of(card), self, "take")

    def play(self, card: Any, to: "Pile | Supply | None" = None) -> None:
        """Use a card from here, which goes `to` a pile or else out of the game. `sim.components` counts the use."""
        self._move(self._place_of(card), to, "play")

    def discard(self, card: Any, to: "Pile | Supply | None" = None) -> None:
        """As `play`, for a card that is not used. Out of the game, it goes unseen."""
        self._move(self._place_of(card), to, "discard")

    def add(self, card: Any) -> None:
        """Put here a card that lies in no other pile. On a deck it goes to the bottom."""
        self._cards.append(card)
        self._marks.append((self._sight, self._back))
        if self._game._context.log is not None and self._sight:
            record(self._game, self.owner, "take", "gains {}" if self.owner is not None else "{} is added", card)

    def show(self, to: int | Iterable[int] | None = None, cards: Iterable[Any] | None = None) -> None:
        """Let a seat, some seats or by default everyone see these cards, or only some `cards` of them."""
        seats = EVERYONE if to is None else _bits(to)
        places: list[int] = list(range(len(self))) if cards is None else []
        for card in () if cards is None else cards:
            places.append(self._place_of(card, places))
        for place in places:
            known, back = self._marks[place]
            self._marks[place] = known | seats, back

    _top = -1

    def _has_top(self) -> bool:
        return bool(self._cards)

    def _place_of(self, card: Any, but: Sequence[int] = ()) -> int:
        places = [place for place, each in enumerate(self._cards) if each == card and place not in but]
        if not places:
            raise ValueError(f"{card!r} is not in the {self.name}, which holds {self._cards}")
        if len(places) == 1 or isinstance(self, Deck):
            return places[0]
        # Of two like cards the better known one goes, or onlookers would learn of the other.
        return max(places, key=lambda place: (self._marks[place][0] & WORD).bit_count())

    def _move(self, place: int, to: "Pile | Supply | None", event: str) -> Any:
        if isinstance(to, Supply):
            to._get(self._cards[place])
            self._marks[place] = EVERYONE, self._marks[place][1]
            return self._move(place, None, event)
        if to is not None and not isinstance(to, Pile):
            raise TypeError(f"cards move to a kit.Pile, kit.Hand or kit.Deck, not to a {type(to).__name__}")
        card, (known, back) = self._cards.pop(place), self._marks.pop(place)
        context, home = self._game._context, to
        if home is None and event == "discard" and known != EVERYONE:
            home = context.box = context.box or _Box(self._game)
        if self._sight != EVERYONE and (home is None or home._sight == EVERYONE or known == EVERYONE):
            context.turned_up.append(card)
        if home is not None:
            onlookers = self._sight | home._sight
            if onlookers != EVERYONE and event != "draw":
                # Whoever saw neither end cannot tell which card went.
                known &= onlookers
                self._marks = [(seats & onlookers, each) for seats, each in self._marks]
            home._cards.append(card)
            home._marks.append((known | home._sight, back))
        if context.log is not None:
            self._record(card, to, event)
        return card

    def _record(self, card: Any, to: "Pile | None", event: str) -> None:
        holder = to.owner if to is not None and event in ("draw", "take") else self.owner
        if holder is None and event in ("play", "discard") and isinstance(self._game.seat, int):
            holder = self._game.seat
        # A card that its holder had in sight already has not come into play again.
        held = event in ("draw", "take") and holder is not None and holder == self.owner and self._sight
        if holder is not None and not held:
            text = f"{event}s {{}}"
        elif event == "draw" and not self._sight and (to is None or to._sight == EVERYONE):
            event, text = "reveal", "{} is turned up"
        else:
            event, text = "move card", f"{{}} goes to the {to.name}" if to is not None else "{} leaves the game"
        record(self._game, holder, event, text, card)

    def _seen_by(self, seat: int) -> tuple[Any, ...]:
        """The cards, with None for each that the seat does not know."""
        if self._sight >> seat & 1:
            return tuple(self._cards)
        return tuple(
            [card if mark[0] >> seat & 1 else None for card, mark in zip(self._cards, self._marks, strict=True)]
        )


class _Box(Pile):
    """Cards that left the game unseen. To a seat that does not know them, they could still be anywhere."""

    _sight = 0

    def __bool__(self) -> bool:
        return True


class Hand(Pile):
    """Cards that only their owner sees: `kit.Hand(self, seat)`. It has the methods of a `kit.Pile`.

    `seen_by` lists the seats that see them instead, such as a team, or all but the owner.
    """

    _kind = "hand"

    def __init__(
        self,
        game: Rules,
        owner: int,
        cards: Iterable[Any] = (),
        *,
        seen_by: Iterable[int] | None = None,
        name: str = "",
    ) -> None:
        if not hasattr(owner, "__index__"):
            raise TypeError("a hand needs the seat that holds it, as in kit.Hand(self, seat)")
        self._sight = _bits(owner if seen_by is None else seen_by)
        super().__init__(game, cards, owner=owner, name=name)

    def pass_to(self, seat: int) -> None:
        """Give the whole hand to another seat, as in a draft. Those who saw its cards still know them."""
        if seat not in self._game.seats:
            raise ValueError(f"{seat!r} is not a seat. The seats are 0 to {len(self._game.seats) - 1}")
        self.owner, self._sight = seat, _bits(seat)
        self.show(to=seat)


class Deck(Pile):
    """Shuffled cards that nobody sees: `kit.Deck(self, self.cards)`. `deck[0]` is the top one.

    It has the methods of a `kit.Pile`, and cards that come to it go to the bottom. When a card is wanted from an
    empty deck, the pile `refill` is shuffled in. `name` also names its stream, and is by default that of its table.
    """

    _kind, _sight, _top = "deck", 0, 0

    def __init__(
        self,
        game: Rules,
        cards: Iterable[Any] = (),
        *,
        owner: int | None = None,
        refill: Pile | None = None,
        name: str = "",
    ) -> None:
        super().__init__(game, cards, owner=owner, name=name)
        name = name or getattr(cards, "table", "deck")
        self._refill = refill
        self._stream = game._context.stream(game._context.unique(f"shuffles of {name}, seat {owner}"))
        self.shuffle()

    def shuffle(self, *piles: Iterable[Any], top: int | None = None, bottom: int | None = None) -> None:
        """Shuffle the deck, with all the cards of some piles or hands, or with lists of new cards.

        With `top` or `bottom`, only so many of its cards are shuffled with those. So `deck.shuffle(discards, top=0)`
        shuffles the discards and puts them on top, and `deck.shuffle(late_cards, bottom=0)` adds a layer beneath.
        """
        if (top is not None and bottom is not None) or (top or bottom or 0) < 0:
            raise ValueError("give either top= or bottom=, as a number of cards from 0")
        size = len(self._cards)
        first, last = 0 if bottom is None else max(0, size - bottom), size if top is None else min(top, size)
        self._shuffle_part(first, last, piles)

    def layer(self, cards: Iterable[Any]) -> None:
        """Cut the deck into a layer for each of some new cards, and shuffle one into each, the first into the top one.

        The layers are as even as can be, with the larger on top: `deck.layer(["Storm"] * 4)`.
        """
        extras = each_copy(cards)
        size, larger = divmod(len(self._cards), len(extras) or 1)
        first = 0
        for number, card in enumerate(extras):
            last = first + size + (number < larger)
            self._shuffle_part(first, last, [Counted([card])])
            first = last + 1

    def put_on_top(self, card: Any, source: Pile | Supply | None = None) -> None:
        """Put a card on top, from a pile, a hand, a supply or this deck. With no `source` it is a new card."""
        if source is None:
            self.add(card)
        elif isinstance(source, Supply):
            self.take(card, source)
        else:
            source.discard(card, to=self)
        self._cards.insert(0, self._cards.pop())
        self._marks.insert(0, self._marks.pop())

    def _shuffle_part(self, first: int, last: int, piles: Iterable[Iterable[Any]]) -> None:
        cards = self._cards[first:last]
        for pile in piles:
            if isinstance(pile, Pile):
                cards += pile._cards
                pile._cards, pile._marks = [], []
            else:
                cards += each_copy(pile)
        cards = in_order_of(self._stream.word(), cards)
        if stack := self._game._context.after_shuffle:
            cards = stack(cards)
        self._cards[first:last] = cards
        self._marks[first:last] = [(0, self._back)] * len(cards)

    def reveal(self, to: Pile | None = None) -> Any:
        """Turn up the top card, which goes `to` a pile or else out of the game, and give it. None if there is none."""
        if not self._has_top():
            return None
        self._marks[0] = EVERYONE, self._marks[0][1]
        return self._move(0, to, "draw")

    def _has_top(self) -> bool:
        if not self._cards and self._refill:
            self.shuffle(self._refill)
        return bool(self._cards)


class Die:
    """A die: `kit.Die(self, 6)`, or `kit.Die(self, ["hit", "hit", "miss"])`, or one whose faces are a table's rows.

    Each seat rolls it on a stream of its own, which `name` names.
    """

    def __init__(self, game: Rules, faces: int | Iterable[Any] = 6, *, name: str = "dice") -> None:
        if not isinstance(game, Rules):
            raise TypeError("give the game first, as in kit.Die(self, 6)")
        self._faces = tuple(each_copy(faces) if hasattr(faces, "__iter__") else range(1, faces + 1))
        if not self._faces:
            raise ValueError("a die needs at least one face")
        self._game, self._context, self.name = game, game._context, game._context.unique(name)
        self._streams: dict[int, Stream] = {}

    @property
    def faces(self) -> tuple[Any, ...]:
        """What each side shows."""
        return self._faces

    def __repr__(self) -> str:
        return f"Die({list(self.faces)})"

    def roll(self, *, seat: int | None = None) -> Any:
        """One face. The roll is that of `seat`, by default the one that is deciding. Call it again for more dice."""
        if seat is None:
            seat = self._game.seat
        try:
            stream = self._streams[seat]
        except (KeyError, TypeError):
            seat = None if hasattr(seat, "__len__") else seat  # seats that play together roll as one
            stream = self._context.stream(f"{self.name}[{seat}]")
            if seat is not None:
                self._streams[seat] = stream
        face = self._faces[(stream.words or stream.refill_below(len(self._faces))).pop()]
        if self._context.log is not None:
            self._record(seat, face)
        return face

    def _record(self, seat: int | None, face: Any) -> None:
        assert self._context.log is not None
        name = words_for(face)
        details = {"face": face if isinstance(face, int | float) else name}
        if isinstance(face, Card):
            details[face._table] = name
        text = f"The roll is {name}" if seat is None else f"rolls {name}"
        self._context.log.append((self._game.turn, seat, "roll", text, details))
