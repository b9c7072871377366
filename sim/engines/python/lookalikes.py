"""Games of `kit.Rules` that look the same to a seat: one is played again with a draw, a card or a move changed."""

import collections
import contextlib
import functools
import itertools
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from random import Random
from typing import Any

from sim.engines.lookalikes import Facts, Lookalikes
from sim.engines.plan import Plan
from sim.engines.python import views
from sim.engines.python.copying import frozen
from sim.engines.python.loop import Position, distinct, game_key
from sim.kit.python.mixes import EVERYONE
from sim.kit.python.rules import Context, Rules, words_for
from sim.kit.python.streams import BLOCK, Stream, branch

GAMES, STEPS, FOLLOWED = 16, 300, 6
CHANGES = 4  # of each sort, tried in each game


@dataclass(frozen=True)
class Change:
    """The `number`th draw of a stream, the `number`th shuffle or the `number`th move goes another way."""

    kind: str
    number: int
    step: int  # the moves that have been played once it has happened
    stream: str = ""
    salt: int = 0


class _Counted(Stream):
    __slots__ = ("blocks", "change")

    def __init__(self, key: int, name: str, change: Change | None) -> None:
        super().__init__(key, name)
        self.blocks, self.change = 0, change

    def _lone_word(self) -> int:
        return self.refill().pop()

    def _block(self) -> int:
        block, change = super()._block(), self.change
        if change and change.stream == self.name and change.number // BLOCK == self.blocks:
            block ^= change.salt << 128 * (BLOCK - 1 - change.number % BLOCK)
        self.blocks += 1
        return block


class _Watched(Context):
    def __init__(self, key: int, change: Change | None) -> None:
        super().__init__(key, None)
        self.change, self.shuffles, self.new_cards, self.turned_up = change, 0, [], []

    def stream(self, name: str, source: str = "") -> Stream:
        if name not in self.streams:
            self.streams[name] = _Counted(self.key, name, self.change)
        return self.streams[name]

    def after_shuffle(self, cards: list[Any]) -> list[Any]:
        if (change := self.change) and (change.kind, change.number) == ("shuffle", self.shuffles) and cards:
            # Cards near the top are those that get dealt.
            one, other = change.salt % min(len(cards), 12), (change.salt >> 32) % len(cards)
            cards[one], cards[other] = cards[other], cards[one]
        self.shuffles += 1
        return cards


@dataclass
class _Record:
    """A game of random moves."""

    key: int
    moves: list[tuple[int, str]] = field(default_factory=list)  # the place in the list, and the words
    changes: list[Change] = field(default_factory=list)  # those that could be made
    new_cards: dict[int, tuple[Any, ...]] = field(default_factory=dict)  # put straight into hidden piles, by step


def lookalikes(plan: Plan, seed: int, *, only_new_cards: bool = False) -> Iterator[Lookalikes]:
    """With `only_new_cards`, just those that differ in the cards that the rules put straight into hidden piles."""
    chooser = Random(seed)
    records = [
        _recorded(functools.partial(Position.new, plan), game_key(seed, number), chooser) for number in range(GAMES)
    ]
    varies = any(record.new_cards != records[0].new_cards for record in records)
    for number, record in enumerate(records):
        # What is put in may have been decided some moves before.
        near = [each for each in record.changes if any(each.step + gap in record.new_cards for gap in range(FOLLOWED))]
        at_once = [each for each in near if each.step in record.new_cards]
        early = [each for each in record.changes if each.step <= 1]
        for changes in [at_once, near] * varies + [early, record.changes] * (not only_new_cards):
            for change in dict.fromkeys(chooser.choices(changes, k=CHANGES) if changes else ()):
                change = Change(change.kind, change.number, change.step, change.stream, chooser.getrandbits(64))
                yield from _pairs(plan, record, change, f"in game {number} of seed {seed}", only_new_cards)


def varying_piles(begin: Callable[[Context], Position]) -> frozenset[int]:
    """The numbers of the hidden piles that the rules do not give the same new cards in every game."""
    chooser, given = Random(0), list[set[Any]]()
    for number in range(GAMES):
        steps = _recorded(begin, game_key(0, number), chooser).new_cards.values()
        given.append({each for step in steps for each in step})
    return frozenset(pile for pile, _ in set.union(*given) - set.intersection(*given))


def _recorded(begin: Callable[[Context], Position], key: int, chooser: Random) -> _Record:
    record, context, shuffles = _Record(key), _Watched(key, None), 0
    drawn = collections.Counter[str]()
    with contextlib.suppress(Exception, SystemExit):  # a fault in the rules is reported by what plays them in earnest
        position = begin(context)
        for step in range(STEPS):
            for name, stream in context.streams.items():
                assert isinstance(stream, _Counted)
                now = stream.blocks * BLOCK - len(stream.words)
                record.changes += [Change("draw", number, step, name) for number in range(drawn[name], now)]
                drawn[name] = now
            record.changes += [Change("shuffle", number, step) for number in range(shuffles, context.shuffles)] * 4
            shuffles = context.shuffles
            if context.new_cards:
                record.new_cards[step], context.new_cards = _new_cards(context), []
            if (seat := position.seat) is None:
                break
            moves = distinct(position.legal(seat))
            place = chooser.randrange(len(moves))
            record.moves.append((place, words_for(moves[place])))
            record.changes += [Change("move", step, step + 1)] * (len(moves) > 1)
            position.play(seat, moves[place])
    return record


def _new_cards(context: Context) -> tuple[Any, ...]:
    return tuple((pile, tuple(sorted(map(words_for, cards)))) for pile, cards in context.new_cards or ())


def _replayed(plan: Plan, record: _Record, change: Change | None) -> Iterator[tuple[Position, int]]:
    """The position before each move, for as long as the moves are legal, and who made the move that was changed."""
    with contextlib.suppress(Exception, SystemExit):
        position, changer = Position.new(plan, _Watched(record.key, change)), -1
        for step, (place, words) in enumerate([*record.moves, (0, "")]):
            if (seat := position.seat) is None:
                return
            yield position, changer
            moves = distinct(position.legal(seat))
            if change and (change.kind, change.number) == ("move", step):
                move, changer = moves[(place + 1 + change.salt % (len(moves) - 1)) % len(moves)], seat
            else:
                move = next(each for each in (*moves[place : place + 1], *moves) if words_for(each) == words)
            position.play(seat, move)


def _pairs(plan: Plan, record: _Record, change: Change, where: str, only_new_cards: bool) -> Iterator[Lookalikes]:
    seats = set(range(plan.seats))
    both = zip(_replayed(plan, record, None), _replayed(plan, record, change), strict=False)
    found = 0
    for gap, ((one, _), (other, changer)) in enumerate(itertools.islice(both, change.step, change.step + FOLLOWED)):
        seats = {seat for seat in seats if seat != changer and _look(one, seat) == _look(other, seat)}
        if not seats:
            return
        new = _new_cards(one.game._context) != _new_cards(other.game._context)
        # Moves are made in the open, unless they put something into hiding.
        wanted = new or not (only_new_cards or (change.kind == "move" and _secrets(one.game) == _secrets(other.game)))
        truths = (_facts(one.game), _facts(other.game)) if wanted and (not found or gap == FOLLOWED - 1) else ({}, {})
        for seat in sorted(seats) if truths[0] != truths[1] else ():
            found += 1
            imagine = functools.partial(_imagined, (one, other), seat)
            yield Lookalikes(seat, f"{where}, turn {one.game.turn}", truths, imagine)


def _imagined(positions: tuple[Position, Position], seat: int, which: int, key: int) -> Facts:
    return _facts(positions[which].imagined(seat, branch(0, key)).game)


def _look(position: Position, seat: int) -> Hashable:
    """All that the seat sees now, and the cards that it has seen on their way."""
    game, context = position.game, position.game._context
    shuffled = [
        sorted(words_for(card) for card, (known, _) in zip(mix.cards, mix.marks, strict=True) if known >> seat & 1)
        for mix in context.mixes
        if any(known >> seat & 1 and known.bit_length() <= len(game.seats) for known, _ in mix.marks)
    ]
    with contextlib.suppress(Exception, SystemExit):
        moves = sorted(map(words_for, position.legal(seat))) if seat == position.seat else []
        piles = [pile._seen_by(seat) for pile in context.piles]
        proved = [(mix.faces, sorted(map(words_for, mix.lacks))) for mix in context.mixes if mix.faces or mix.lacks]
        return position.kind.knowledge(game, seat), frozen(
            [game.seat, context.turned_up, piles, shuffled, proved, moves]
        )
    return object()


def _secrets(game: Any) -> dict[str, dict[Hashable, Hashable]]:
    view = game._view(game, 0)
    return {f"self.{name}": dict(_leaves(frozen(view._copy(getattr(game, name))))) for name in views.hidden_names(game)}


def _leaves(value: Hashable, path: tuple[int, ...] = ()) -> Iterator[tuple[Hashable, Hashable]]:
    if type(value) is tuple:
        for place, item in enumerate(value):
            yield from _leaves(item, (*path, place))
    else:
        yield path, value


def _facts(game: Rules) -> Facts:
    facts, names = _secrets(game), views.pile_names(game)
    for number, pile in enumerate(game._context.piles):
        if pile._sight != EVERYONE:
            cards = [frozen(card) if not hasattr(card, "_name") else card for card in pile._cards]
            details = facts.setdefault(names.get(id(pile), f"the {pile.name}"), {})
            details |= {(number, "at", place): card for place, card in enumerate(cards)}
            details |= {(number, "holds", card): count for card, count in collections.Counter(cards).items()}
    return facts
