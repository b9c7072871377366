"""Decks, hands and piles for `kit.Rules`. They draw on named streams, know who sees what, and record events.

`Pile._move` moves any card anywhere. The commonest moves take a short cut when no events are kept and no seat can lose
track of a card, and leave the same marks as `_move` would.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

from sim.kit.python.cards import Bookmarks, Card, Counted, Passage, Trail, each_copy, record
from sim.kit.python.dice import Die
from sim.kit.python.mixes import EVERYONE, KNOWN_MIX, UNSEEN_BUT_KNOWN, Mix, identity, lose_track, mix_places
from sim.kit.python.rules import Context, Rules
from sim.kit.python.shuffles import in_order_of
from sim.kit.python.streams import WORD
from sim.kit.python.supply import Supply

SEEN = ("draw", "take", "reveal", "start", "roll")
USED = ("play",)
"""The events that bring a table's row into a game, and that use it. Each has the row's name under the table's."""

LONG_PILE = 30  # cards, from which it pays to keep bookmarks


def _bits(seats: int | Iterable[int]) -> int:
    if type(seats) is int:
        return 1 << seats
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

    __slots__ = (
        *("_bookmarks", "_cards", "_context", "_game", "_marks", "_mix", "_number", "_sight", "name", "owner"),
        *("__dict__", "__weakref__"),
    )
    _kind, _top = "pile", -1

    def __init__(self, game: Rules, cards: Iterable[Any] = (), *, owner: int | None = None, name: str = "") -> None:
        self._lay_out(game, cards, owner, name, EVERYONE)

    def _lay_out(self, game: Rules, cards: Iterable[Any], owner: int | None, name: str, sight: int) -> None:
        """`sight` is a bitmask of the seats that see whatever lies here."""
        if not isinstance(game, Rules):
            raise TypeError(f"give the game first, as in kit.{type(self).__name__}(self, ...)")
        if owner is not None and owner not in game.seats:
            raise ValueError(f"the owner {owner!r} is not a seat. The seats are 0 to {len(game.seats) - 1}")
        self._context = context = game._context
        self._game, self._sight, self.owner, self.name = game, sight, owner, name or self._kind
        self._cards = [] if type(cards) is tuple and not cards else each_copy(cards)
        self._number, self._mix = len(context.piles), len(context.mixes)  # the mix of cards that are new to the game
        self._marks = [(sight, self._mix)] * len(self._cards)
        self._bookmarks: Bookmarks | None = None  # dropped whenever a card leaves without their knowing
        context.piles.append(self)
        context.mixes.append(KNOWN_MIX)
        if self._cards:
            self._note_new(self._cards)
            for card in self._cards if context.log is not None and sight else ():
                record(game, owner, "start", "starts with {}" if owner is not None else "{} is laid out", card)

    def __len__(self) -> int:
        return len(self._cards)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._cards.copy())  # so that a loop may move the cards

    def __getitem__(self, place: Any) -> Any:
        return Counted(self._cards[place]) if type(place) is slice else self._cards[place]

    def __contains__(self, card: object) -> bool:
        return card in self._cards

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._cards})"

    def draw(self, source: "Pile | None" = None, count: int = 1) -> list[Any]:
        """Bring cards here from the top of a deck or the end of a pile, and list them. Fewer come if it runs out."""
        drawn, context = Counted(), self._context
        if type(source) is Deck and source is not self and context.log is context.turned_up is None:
            if count == 1 and source._cards:  # the short cuts: one card, or as many as it has at once
                drawn.append(card := source._cards.pop(0))
                known, mix = source._marks.pop(0)
                self._cards.append(card)
                self._marks.append((known | self._sight, mix))
                return drawn
            while count > 0 and (source._cards or source._has_top()):
                cards, marks = source._cards[:count], source._marks[:count]
                del source._cards[:count], source._marks[:count]
                drawn += cards
                self._cards += cards
                if marks.count(first := marks[0]) == len(marks):
                    self._marks += [(first[0] | self._sight, first[1])] * len(marks)
                else:
                    self._marks += [(known | self._sight, mix) for known, mix in marks]
                count -= len(cards)
            return drawn
        if not isinstance(source, Pile):
            raise TypeError(
                "the place that gets the cards draws, as in hand.draw(deck, 2). To turn one up: deck.reveal()"
            )
        for _ in range(count):
            if not (source._cards or source._has_top()):
                break
            drawn.append(source._move(source._top, self, "draw"))
        return drawn

    def take(self, card: Any, source: "Pile | Supply") -> None:
        """Bring a chosen card here from another pile or hand, or from a supply, where its name will do."""
        if isinstance(source, Supply):
            card = source._give(card)
            self._cards.append(card)
            self._marks.append((EVERYONE, self._mix))
            self._context.unchecked.append(card)
            if self._context.log is not None:
                text = "takes {}" if self.owner is not None else f"{{}} goes to the {self.name}"
                record(self._game, self.owner, "take", text, card, supply=source.name)
        elif type(source) is Pile and len(source._cards) > LONG_PILE and self._context.log is None:
            source._bookmarks = source._bookmarks or Bookmarks()
            try:
                place = source._bookmarks.place_to_take(card, source._cards)
            except ValueError:
                raise source._missing(card) from None
            self._cards.append(source._cards.pop(place))
            self._marks.append((EVERYONE, source._marks.pop(place)[1]))
        else:
            source._move(source._place_of(card), self, "take")

    def play(self, card: Any, to: "Pile | Supply | None" = None) -> None:
        """Use a card from here, which goes `to` a pile or else out of the game. `sim.components` counts the use."""
        # The short cut lays it face up, from a pile whose cards are all equally well known.
        cards, marks = self._cards, self._marks
        if (
            type(to) is Pile
            and self._context.log is None
            and (
                self._sight == EVERYONE
                or (marks and marks.count(marks[0]) == len(marks) and self._context.turned_up is None)
            )
        ):
            try:
                place = cards.index(card)
            except ValueError:
                raise self._missing(card) from None
            to._cards.append(cards.pop(place))
            to._marks.append(marks.pop(place))
            self._bookmarks = None
        else:
            self._move(self._place_of(card), to, "play")

    def discard(self, card: Any, to: "Pile | Supply | None" = None) -> None:
        """As `play`, for a card that is not used. Out of the game, it goes unseen."""
        # The short cut of `play` is written out again, since a call would cost a third as much as the move.
        cards, marks = self._cards, self._marks
        if (
            type(to) is Pile
            and self._context.log is None
            and (
                self._sight == EVERYONE
                or (marks and marks.count(marks[0]) == len(marks) and self._context.turned_up is None)
            )
        ):
            try:
                place = cards.index(card)
            except ValueError:
                raise self._missing(card) from None
            to._cards.append(cards.pop(place))
            to._marks.append(marks.pop(place))
            self._bookmarks = None
        else:
            self._move(self._place_of(card), to, "discard")

    def add(self, card: Any) -> None:
        """Put here a card that lies in no other pile. On a deck it goes to the bottom."""
        self._cards.append(card)
        self._marks.append((self._sight, self._mix))
        self._note_new([card])
        if self._context.log is not None and self._sight:
            record(self._game, self.owner, "take", "gains {}" if self.owner is not None else "{} is added", card)

    def show(self, to: int | Iterable[int] | None = None, cards: Iterable[Any] | None = None) -> None:
        """Let a seat, some seats or by default everyone see these cards, or only some `cards` of them."""
        seats = EVERYONE if to is None else _bits(to)
        if cards is None:
            self._marks = [(known | seats, mix) for known, mix in self._marks]
            return
        places: list[int] = []
        for card in cards:
            places.append(self._place_of(card, places))
        for place in places:
            known, mix = self._marks[place]
            self._marks[place] = known | seats, mix

    def roll(self, die: Die, count: int = 1) -> list[Any]:
        """Roll a die so many times, put the faces here, and list them. In a hand they are dice under a cup."""
        faces, mixes = [die.roll(seat=self.owner) for _ in range(count)], self._context.mixes
        self._cards += faces
        self._context.unchecked += faces
        self._marks += [(self._sight, len(mixes))] * count
        mixes.append(Mix(faces=die.faces))
        return faces

    def lacks(self, cards: Callable[[Any], Any] | Iterable[Any]) -> None:
        """Tell everyone that none of some cards is here now, as when a hand fails to follow suit.

        Give the cards, or a test of one: `hand.lacks(lambda card: card.suit == "clubs")`. Imagined games keep to it.
        """
        context = self._context
        test = cards if callable(cards) else [*([cards] if isinstance(cards, str | Card) else cards)].__contains__
        if held := [card for card in self._cards if test(card)]:
            raise ValueError(f"the {self.name} is said to lack {held[0]!r}, but holds it")
        places = []
        for place, (known, mix) in enumerate(self._marks):
            if faces := context.mixes[mix].faces:
                self._marks[place] = known, len(context.mixes)
                context.mixes.append(Mix(faces=tuple(face for face in faces if not test(face))))
            elif known != EVERYONE and self._sight != EVERYONE:
                places.append(place)
        absent = []
        for card in {identity(card): card for pile in context.piles for card in pile._cards}.values() if places else ():
            with contextlib.suppress(AttributeError, LookupError, TypeError):  # a card of another kind has no suit
                absent += [card] if test(card) else []
        if absent:
            mix_places(context.mixes, self._cards, self._marks, places, EVERYONE, tuple(absent))

    def _twin(self, game: Rules, context: Context) -> Self:
        """The same cards and marks, for a copy of the game."""
        twin = object.__new__(type(self))
        twin._game, twin._context, twin._bookmarks = game, context, None
        twin._cards, twin._marks = self._cards.copy(), self._marks.copy()
        twin._number, twin._mix, twin._sight = self._number, self._mix, self._sight
        twin.owner, twin.name = self.owner, self.name
        return twin

    def _note_new(self, cards: list[Any]) -> None:
        self._context.unchecked += cards
        if (new := self._context.new_cards) is not None and cards and self._sight != EVERYONE:
            new.append((self._number, tuple(cards)))

    def _has_top(self) -> bool:
        return bool(self._cards)

    def _missing(self, card: Any) -> ValueError:
        return ValueError(f"{card!r} is not in the {self.name}, which holds {self._cards}")

    def _place_of(self, card: Any, but: Sequence[int] = ()) -> int:
        cards, marks = self._cards, self._marks
        try:
            best = cards.index(card)
            while best in but:
                best = cards.index(card, best + 1)
        except ValueError:
            raise self._missing(card) from None
        if self._kind != "hand" or cards.count(card) == 1:
            return best
        # Of two like cards in a hand the better known one goes, or onlookers would learn of the other.
        for place in range(best + 1, len(cards)):
            known, best_known = marks[place][0], marks[best][0]
            is_better = known != best_known and (known & WORD).bit_count() > (best_known & WORD).bit_count()
            if is_better and cards[place] == card and place not in but:
                best = place
        return best

    def _move(self, place: int, to: "Pile | Supply | None", event: str) -> Any:
        context, marks, sight, home = self._context, self._marks, self._sight, to
        if home is None:
            if event == "discard" and sight != EVERYONE and marks[place][0] != EVERYONE:
                home = context.box = context.box or _Box(self._game)
        elif not isinstance(home, Pile):
            if not isinstance(home, Supply):
                raise TypeError(f"cards move to a kit.Pile, kit.Hand or kit.Deck, not to a {type(to).__name__}")
            home._get(self._cards[place])
            home = None
        if sight == EVERYONE:
            marks[place], self._bookmarks = (EVERYONE, marks[place][1]), None
        else:
            watchers = EVERYONE if home is None else sight | home._sight
            known = marks[place][0]
            if event != "draw" and (known & ~watchers or marks.count(marks[0]) < len(marks)):
                at_an_end = self._top == 0 and place in (0, len(marks) - 1)
                lose_track(context.mixes, self._cards, marks, None if at_an_end else place, watchers)
            if context.turned_up is not None and EVERYONE in (watchers, known):
                context.turned_up.append(self._cards[place])
        card, mark = self._cards.pop(place), marks.pop(place)
        if home is not None:
            home._cards.append(card)
            home._marks.append((mark[0] | home._sight, mark[1]))
        if context.log is not None:
            self._record(card, to, event)
        return card

    def _record(self, card: Any, to: "Pile | Supply | None", event: str) -> None:
        if isinstance(to, Supply):
            text = f"{{}} goes back to the {to.name}"
            return (
                self._record(card, None, event)
                if event == "play"
                else record(self._game, None, "move card", text, card)
            )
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
        if isinstance(log := self._context.log, Trail):
            log.passages[len(log)] = Passage(self, self.owner, self._sight, to, None if to is None else to.owner)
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

    __slots__ = ()

    def __init__(self, game: Rules) -> None:
        self._lay_out(game, (), None, "", 0)

    def __bool__(self) -> bool:
        return True


class Hand(Pile):
    """Cards that only their owner sees: `kit.Hand(self, seat)`. It has the methods of a `kit.Pile`.

    `seen_by` lists the seats that see them instead, such as a team, or all but the owner.
    """

    __slots__ = ()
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
        self._lay_out(game, cards, owner, name, _bits(owner if seen_by is None else seen_by))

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

    __slots__ = ("_refill", "_stream")
    _kind, _top = "deck", 0

    def __init__(
        self,
        game: Rules,
        cards: Iterable[Any] = (),
        *,
        owner: int | None = None,
        refill: Pile | None = None,
        name: str = "",
    ) -> None:
        self._lay_out(game, cards, owner, name, 0)
        name = name or getattr(cards, "table", "deck")
        self._refill = refill
        unique = game._context.unique(shuffles := f"shuffles of {name}, seat {owner}")
        self._stream = game._context.stream(unique, name + unique.removeprefix(shuffles))
        self._lay_shuffled(0, len(self._cards), self._cards, Mix(self._number))

    def shuffle(self, *piles: Iterable[Any], top: int | None = None, bottom: int | None = None) -> None:
        """Shuffle the deck, with all the cards of some piles or hands, or with lists of new cards.

        With `top` or `bottom`, only so many of its cards are shuffled with those. So `deck.shuffle(discards, top=0)`
        shuffles the discards and puts them on top, and `deck.shuffle(late_cards, bottom=0)` adds a layer beneath.
        """
        if (top is not None and bottom is not None) or (top or bottom or 0) < 0:
            raise ValueError("give either top= or bottom=, as a number of cards from 0")
        if any(pile is self for pile in piles):
            raise ValueError("a deck is shuffled with other piles, and not with itself")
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
        cards, marks, mixes = self._cards[first:last], self._marks[first:last], self._context.mixes
        for pile in piles:
            if isinstance(pile, Pile):
                cards += pile._cards
                marks += [(EVERYONE, mix) for _, mix in pile._marks] if pile._sight == EVERYONE else pile._marks
                pile._cards, pile._marks, pile._bookmarks = [], [], None
            else:
                self._note_new(new := each_copy(pile))
                cards, marks = cards + new, marks + [(UNSEEN_BUT_KNOWN, self._mix)] * len(new)
        unknown = [mark for mark in set(marks) if mark[0] != EVERYONE]
        if unknown and any(mixes[mix].faces for _, mix in unknown):
            raise ValueError("dice that were rolled in secret cannot be shuffled into a deck. Show them first")
        if unknown == [(0, self._mix)] and self._stream.position is None:
            unknown = []  # a new deck, whose cards everyone is taken to know
        mix = Mix(self._number, tuple(marks), tuple(cards)) if unknown else Mix(self._number)
        self._lay_shuffled(first, last, cards, mix)

    def _lay_shuffled(self, first: int, last: int, cards: list[Any], mix: Mix) -> None:
        context, cards = self._context, in_order_of(self._stream.word(), cards)
        self._cards[first:last] = context.after_shuffle(cards) if context.after_shuffle else cards
        self._marks[first:last] = [(0, len(context.mixes))] * len(cards)
        context.mixes.append(mix)

    def reveal(self, to: Pile | None = None) -> Any:
        """Turn up the top card, which goes `to` a pile or else out of the game, and give it. None if there is none."""
        if not (self._cards or self._has_top()):
            return None
        if type(to) is Pile and self._context.log is self._context.turned_up is None:  # the short cut
            to._cards.append(card := self._cards.pop(0))
            to._marks.append(self._marks.pop(0))
            return card
        self._marks[0] = EVERYONE, self._marks[0][1]
        return self._move(0, to, "draw")

    def _has_top(self) -> bool:
        if not self._cards and type(refill := self._refill) is Pile and refill._cards:  # everyone knows what goes in
            self._lay_shuffled(0, 0, refill._cards, Mix(self._number))
            refill._cards, refill._marks, refill._bookmarks = [], [], None
        elif not self._cards and self._refill:
            self._shuffle_part(0, 0, [self._refill])
        return bool(self._cards)
