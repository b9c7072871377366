"""Which of a stepped game's events a seat has seen. One that might give away a secret is left out."""

from sim.engines.python.loop import Position
from sim.engines.python.views import hidden_names
from sim.kit.python.cards import Passage, Trail
from sim.kit.python.mixes import EVERYONE
from sim.kit.python.pieces import Pile


def witnessed(position: Position, log: Trail, seat: int) -> list[int]:
    """Their places in the log."""
    game = position.game
    is_open = not position.kind.hides(game)
    # Any pile or die may feed an attribute that is hidden.
    only_cards_hidden = not hidden_names(game)
    has_cup = any(mix.faces for mix in game._context.mixes)
    # With no more than a deck hidden, a move is made on what everyone knows.
    moves_are_open = is_open or (only_cards_hidden and _is_shared(game._context.piles))
    pending = len(log) - len(position.chosen)  # from here on, choices that are yet to be revealed together

    def saw(place: int) -> bool:
        _, mover, event, _, details = log[place]
        if event == "move" and "move" in details:
            return mover == seat or (moves_are_open and place < pending)
        if is_open or not only_cards_hidden:
            return is_open
        if passage := log.passages.get(place):
            return _saw_card(passage, event, seat)
        return (event == "roll" and "face" in details and not has_cup) or (
            event == "take" and "supply" in details and mover == seat
        )

    return [place for place in range(len(log)) if saw(place)]


def _is_shared(piles: list[Pile]) -> bool:
    """Whether there are piles, and each card in them is known to all seats or to none."""
    knowers = {pile._sight for pile in piles} | {known for pile in piles for known, _ in pile._marks}
    return bool(piles) and knowers <= {0, EVERYONE}


def _saw_card(passage: Passage, event: str, seat: int) -> bool:
    if passage.sight >> seat & 1 or event == "reveal":
        return True
    if passage.to is None:
        return event == "play"
    # A hand may have been passed on since, so its sight today counts only if it was not another seat's then.
    is_face_up = passage.to._kind == "pile"
    return bool(passage.to._sight >> seat & 1) and (is_face_up or passage.receiver == seat)
