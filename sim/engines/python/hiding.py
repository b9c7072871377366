"""Checking that the views of a `kit.Rules` game keep out what is hidden, and that its positions can be copied.

Each test changes only what a seat cannot see, and looks for a change in what it can.
"""

import contextlib
import functools
from collections.abc import Hashable, Iterator
from typing import Any

from sim.engines.plan import Plan
from sim.engines.python import views
from sim.engines.python.copying import frozen
from sim.engines.python.loop import Position, distinct, game_key
from sim.engines.python.mistakes import blamed
from sim.engines.python.unseen import redraw_cards
from sim.kit.errors import GameError, InputError
from sim.kit.python.dice import Die
from sim.kit.python.pieces import Pile
from sim.kit.python.rules import Context, Rules
from sim.kit.python.streams import Stream, StreamRandom

GAMES, STEPS, SWAPS = 6, 100, 25
ADVICE = (
    'Keep a secret in a kit.Hand or kit.Deck, or in an attribute that starts with "_". If the rules do tell everyone '
    "this, list it in the class: announced = ({},)"
)


class Fault(GameError):
    """It is worded to follow "in game 3 of seed 20,"."""


class Leak(Fault):
    """A view shows what it should not."""


def secret_in_view(plan: Plan) -> str:
    """What `check_views` says of a view that shows too much. Empty if it finds none, whatever else is wrong."""
    try:
        check_views(plan, 0)
    except (GameError, InputError) as error:
        return str(error) if isinstance(error, Leak) else ""
    return ""


def check_views(plan: Plan, seed: int) -> str:
    kind: Any = plan.game
    positions, shown, hides = 0, dict[str, None](), False
    for number in range(GAMES):
        key, position = game_key(seed, number), None
        try:
            context = Context(key, None)
            context.shuffled, context.turned_up = [], []
            position, chooser = Position.new(plan, context), Stream(key, "check")
            _check_deal(plan, position, key)
            _check_hands(position.game, Position.new(plan, Context(game_key(seed, number + 1), None)).game)
            while (seat := position.seat) is not None and positions < STEPS * (number + 1):
                move = _check_copy(position, seat, chooser)
                if not kind.cannot_redraw:
                    _check_move(position, seat, move, chooser)
                position.play(seat, move)
                _check_lists(position.game)
                positions += 1
        except Fault as fault:
            raise type(fault)(f"in game {number} of seed {seed}, {fault}") from None
        except (Exception, SystemExit) as error:
            raise blamed(error, plan, seed, number, position, None) from error
        shown |= dict.fromkeys(name for name in vars(position.game) if _is_open(position.game, name))
        hides = hides or kind.hides(position.game)
    everyone = f"Every seat sees: {', '.join(shown) or 'nothing else'}"
    if kind.cannot_redraw:
        return f"not tried, and no search can play it: {kind.cannot_redraw}. {everyone}"
    if not hides:
        return f"nothing is hidden. {everyone}"
    return f"{positions} positions look the same with the hidden things redrawn. {everyone}"


def _is_open(game: Rules, name: str) -> bool:
    value = getattr(game, name)
    parts = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list | tuple) else [value]
    own = name not in ("seat", "turn", "over") and name in views.shown_names(game, 0)
    return own and not any(isinstance(part, Pile) for part in parts)


def _sight(position: Position, seat: int) -> dict[str, Hashable]:
    view = position.kind.view(position.game, seat)
    return {name: frozen(getattr(view, name)) for name in views.shown_names(position.game, seat)}


def _cards_seen(position: Position, seat: int) -> Hashable:
    context = position.game._context
    return frozen([context.turned_up, *(pile._seen_by(seat) for pile in context.piles)])


def _whole(position: Position) -> dict[str, Hashable]:
    """Every part of the state, under the name by which its author knows it."""
    game, context = position.game, position.game._context
    view, piles = position.kind.view(game, 0), views.pile_names(game)
    names = [
        name for name in vars(game) if name != "_context" and not isinstance(getattr(game, name), Die | StreamRandom)
    ]
    parts = {f"self.{name}": frozen(view._copy(getattr(game, name))) for name in names}
    for pile in context.piles:
        name = piles.get(id(pile), f"the {pile.name}")
        parts[name] = parts.get(name), frozen(pile._cards)
    drawn = {name: (stream.position, len(stream.words)) for name, stream in context.streams.items() if stream.position}
    return parts | {"the chance to come, by rolling or drawing": frozen(drawn)}


def _differences(one: dict[str, Hashable], other: dict[str, Hashable]) -> list[str]:
    return [name for name in one | other if one.get(name) != other.get(name)]


def _refuse_leaks(one: Position, other: Position, seat: int, when: str) -> None:
    """The two differ only in what was hidden from the seat. Unless it has seen a card since, it should not tell."""
    game = one.game
    if game.over or other.game.over or _cards_seen(one, seat) != _cards_seen(other, seat):
        return
    if (game.seat, game.turn) != (other.game.seat, other.game.turn):
        return  # everyone sees play take another course
    announced = getattr(game, "announced", ())
    allowed = [*([announced] if isinstance(announced, str) else announced), *game.knows(seat)]
    if names := [name for name in _differences(_sight(one, seat), _sight(other, seat)) if name not in allowed]:
        listed = ", ".join(f"self.{name}" for name in names)
        advice = ADVICE.format(", ".join(f'"{name}"' for name in names))
        raise Leak(f"{when}, {listed} shows seat {seat} something of what is hidden from it. {advice}")


def _check_deal(plan: Plan, position: Position, key: int) -> None:
    """Set up again and again, each time with another card of every shuffle swapped."""
    chooser, cards = Stream(key, "swaps"), sum(map(len, position.game._context.piles))
    for place in range(-min(cards // 2, SWAPS), min(cards // 2 + 1, SWAPS)) if cards else ():
        context = Context(key, None)
        context.turned_up = []
        context.after_shuffle = functools.partial(_swapped, place, chooser.uniform())
        other = Position.new(plan, context)
        for seat in position.game.seats:
            _refuse_leaks(position, other, seat, "after setup")


def _swapped(place: int, share: float, cards: list[Any]) -> list[Any]:
    if cards:
        one, other = place % len(cards), int(share * len(cards))
        cards[one], cards[other] = cards[other], cards[one]
    return cards


def _moves(position: Position, seat: int) -> Hashable:
    return frozen(position.kind.view(position.game, seat)._copy(distinct(position.legal(seat))))


def _played(position: Position, twin: Position, seat: int, move: Any) -> Position:
    twin.play(seat, *position.counterparts(seat, (move,), twin))
    return twin


def _check_copy(position: Position, seat: int, chooser: Stream) -> Any:
    """A random legal move, once listing the moves and playing one on a copy are seen to change nothing."""
    before = _whole(position)
    moves = distinct(position.legal(seat))
    if changed := _differences(before, _whole(position)):
        raise Fault(f"`legal` changed {', '.join(changed)}. Move that into `play`.")
    if None in moves or any(type(move).__hash__ is None for move in moves):
        raise Fault(f"the moves {moves} are not all hashable values other than None. Use tuples, not lists.")
    move = moves[chooser.below(len(moves))]
    _played(position, position.copy(), seat, move)
    if changed := _differences(before, _whole(position)):
        raise Fault(
            f"a move in a copy of the game changed the game itself: {', '.join(changed)}. "
            "Keep lambdas and nested functions out of the state."
        )
    return move


def _check_move(position: Position, mover: int, move: Any, chooser: Stream) -> None:
    if not position.kind.hides(position.game):
        return
    after = _played(position, position.copy(), mover, move)
    for seat in position.game.seats:
        other, key = position.copy(), chooser.word()
        position.kind.redraw(other.game, seat, key)
        if names := _differences(_sight(position, seat), _sight(other, seat)):
            raise Leak(f"seat {seat}'s view changes when what is hidden from it is redrawn: {', '.join(names)}")
        if seat == mover and _moves(other, seat) != _moves(position, seat):
            raise Leak(
                f"seat {seat}'s legal moves depend on what is hidden from it. To pick an unseen card, offer its "
                "place; to let the seat look, call show(to=seat) on the cards."
            )
        # Hidden attributes are there to be consulted, so a move may show something of those. Of cards it may not.
        other = position.copy()
        redraw_cards(other.game, seat, Stream(key, "redraw"))
        if seat == mover or move in other.legal(mover):
            with contextlib.suppress(ValueError):  # a move that was chosen earlier may name a card that has gone
                _played(position, other, mover, move)
                _refuse_leaks(after, other, seat, f"after {move!r} in turn {position.game.turn}")


def _check_lists(game: Rules) -> None:
    """A shuffled list that is open to all and then shrinks is a deck whose order every seat can read."""
    for items, length in game._context.shuffled or ():
        for name, value in vars(game).items():
            if (
                value is items
                and 0 < len(items) < length
                and name[0] != "_"
                and name not in getattr(game, "announced", ())
            ):
                advice = ADVICE.format(f'"{name}"')
                raise Leak(f"self.{name} is a shuffled list, and every seat can read what comes next. {advice}")


def _check_hands(game: Rules, other: Rules) -> None:
    """A plain list for each seat that is dealt anew in each game is a hand that every seat can read."""
    pack = {frozen(item) for items, _ in game._context.shuffled or () for item in items}
    others = dict(_lists_by_seat(other))
    for name, hands in _lists_by_seat(game):
        dealt = all(frozen(item) in pack for hand in hands for item in hand) or "hand" in name.lower()
        attribute = name.partition("[")[0]
        if dealt and frozen(hands) != frozen(others.get(name)) and attribute not in getattr(game, "announced", ()):
            advice = ADVICE.format(f'"{attribute}"')
            raise Leak(f"self.{name} has each seat's cards in a plain list, so every seat can read them all. {advice}")


def _lists_by_seat(game: Rules) -> Iterator[tuple[str, list[Any]]]:
    """Each open attribute that has a list for each seat, itself or in an object for each seat."""
    for name, value in vars(game).items():
        items = list(value.values()) if isinstance(value, dict) else value
        if name[0] == "_" or type(items) not in (list, tuple) or not len(items) == len(game.seats) > 1:
            continue
        owners = [item if isinstance(item, dict) else getattr(item, "__dict__", {}) for item in items]
        parts = {
            f"{name}[seat].{part}": [each.get(part) for each in owners] for part in owners[0] if str(part)[0] != "_"
        }
        for called, hands in ({name: list(items)} | parts).items():
            if all(type(hand) in (list, set) and hand for hand in hands):
                yield called, hands
