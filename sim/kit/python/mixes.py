"""What the seats can tell of a hidden card: which lot of indistinguishable cards it is one of.

Every card in a pile has a mark: a bitmask of the seats that know it, and the number of its mix. A mix is made
whenever seats lose track of which card is which, as in a shuffle, and it lists what went in. A redraw follows these.
In a pile that lies face up everyone knows every card, and the bitmask is only brought up to date as the card leaves.
"""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

EVERYONE = -1  # as a set of seats, in which each is a bit
UNSEEN_BUT_KNOWN = 0xFFFF  # new cards that the rules put in: nobody saw them, and everyone is taken to know them

Mark = tuple[int, int]


class Mix(NamedTuple):
    back: int | None = None  # the deck whose back its cards have, if they were shuffled in one
    marks: tuple[Mark, ...] = ()  # those of the cards that went in; none if everyone knows what did
    cards: tuple[Any, ...] = ()
    watchers: int = 0  # the seats that kept track of the cards that they knew
    lacks: tuple[Any, ...] = ()  # cards that are proved not to be in it
    faces: tuple[Any, ...] = ()  # if its cards are dice that were rolled in secret


KNOWN_MIX = Mix()


def identity(card: Any) -> Hashable:
    """Equal for cards that are alike."""
    try:
        hash(card)
    except TypeError:
        return id(card)
    return card  # type: ignore[no-any-return]


def mix_places(
    mixes: list[Mix], cards: Sequence[Any], marks: list[Mark], places: Sequence[int], watchers: int, lacks: Any = ()
) -> None:
    """Make one mix of some places in a pile. Only `watchers` still know which of them holds a card that they knew."""
    backs = {mixes[marks[place][1]].back for place in places}
    inputs = tuple([marks[place] for place in places]), tuple([cards[place] for place in places])
    for place in places:
        marks[place] = marks[place][0] & watchers, len(mixes)
    mixes.append(Mix(backs.pop() if len(backs) == 1 else None, *inputs, watchers, lacks))


def _settled_at_once(mixes: list[Mix], cards: Sequence[Any], marks: list[Mark]) -> bool:
    """`lose_track` for two common hands, as a card is shown to all. False if this is neither.

    In a hand from one mix there is nothing to lose track of. One that was drawn across a shuffle becomes one mix.
    """
    known, first = marks[0]
    back, is_one_mix, is_even = mixes[first].back, True, True
    for seats, mix in marks:
        if mix != first:
            if back is None or mixes[mix].back != back:
                return False
            is_one_mix = False
        if seats != known:
            is_even = False
    if is_even and not is_one_mix:
        mixes.append(Mix(back, tuple(marks), tuple(cards), EVERYONE))
        marks[:] = [(known, len(mixes) - 1)] * len(marks)
    return is_even or is_one_mix


def lose_track(mixes: list[Mix], cards: Sequence[Any], marks: list[Mark], chosen: int | None, watchers: int) -> None:
    """A card is about to leave a hidden pile, and only `watchers` see which.

    It was `chosen` from among those with the same back, or with None it lay at a place that everyone could see.
    """
    if watchers == EVERYONE and (chosen is None or marks[chosen][0] == EVERYONE):
        return
    if watchers == EVERYONE and _settled_at_once(mixes, cards, marks):
        return
    backs: dict[int | None, list[int]] = {}
    for place, (known, mix) in enumerate(marks):
        if mixes[mix].faces:  # each die is as likely to show anything, so there is nothing to keep track of
            marks[place] = known & watchers, mix
        elif known & watchers != EVERYONE:
            backs.setdefault(mixes[mix].back, []).append(place)
    # A card that was never in a deck has no back of its own, and could be mistaken for any.
    for places in [sorted(place for each in backs.values() for place in each)] if None in backs else backs.values():
        if (chosen in places and len({marks[place][1] for place in places}) > 1) or (
            watchers != EVERYONE and any(marks[place][0] & ~watchers for place in places)
        ):
            mix_places(mixes, cards, marks, places, watchers)
