"""Who plays Myriades, and what it aims at."""

from typing import Any

from sim.games.myriades.dials import Dials
from sim.games.myriades.state import Event
from sim.kit import Aim, Audience, InPlay, published, rulebook
from sim.kit.declaring.sources import Source
from sim.kit.phrases import capital, player

CHILD = {"speed": 0.6, "miscount": 0.08, "unevenness": 0.25}
ADULT = {"speed": 1.0, "miscount": 0.03, "unevenness": 0.15}
EXPERT = {"speed": 1.5, "miscount": 0.01, "unevenness": 0.1}
FOR_EACH_SEAT = (*CHILD, "handicap", "cards_to_win")

LISTED_MINUTES = (10, 20)
REVIEW = "https://undecent.fr/2023/05/02/test-jeu-myriades"
EVEN_WITHIN = 0.03


def _in_turn(dial: str) -> Any:
    return lambda dials: [(ADULT, CHILD)[seat % 2][dial] for seat in range(dials.players)]


AUDIENCES = {
    "children": Audience("Children of seven to ten, slower and less steady than adults.", CHILD),
    "family": Audience(
        "Adults and children in turn round the table, an adult first, with no handicap unless you set one.",
        {dial: _in_turn(dial) for dial in CHILD},
    ),
    "experts": Audience("Adults who have played many times.", EXPERT),
}

IN_PLAY = {"cards": InPlay(seen={Event.DRAW: "name"})}


def aims(dials: Dials) -> list[Aim]:
    if dials.players == 1:
        return _solo_aims(dials)
    longest = LISTED_MINUTES[1]
    about = f"Nine games in ten end within the listed {longest} minutes"
    return [*_seat_aims(dials), Aim("seconds.p90", about, published(REVIEW), high=60 * longest, above="too slow")]


def _seat_aims(dials: Dials) -> list[Aim]:
    """Equal players should win equally. Unequal ones will not, but each should have a chance."""
    even, seats = 1 / dials.players, range(dials.players)
    if all(len(set(getattr(dials, dial))) == 1 for dial in FOR_EACH_SEAT):
        source = Source("assumed", f"The rules treat seats alike, and {100 * EVEN_WITHIN:.0f} points is near enough.")
        low, high, share, miss = even - EVEN_WITHIN, even + EVEN_WITHIN, "an even share", "unfair"
    else:
        source = Source("assumed", "The rulebook offers a handicap to unequal players, and names no share.")
        low, high, share, miss = even / 2, 1.0, "at least half an even share", "one-sided"
    return [
        Aim(f"win_{seat}", f"{capital(player(seat))} wins {share}", source, low, high, below=miss, above=miss)
        for seat in seats
    ]


def _solo_aims(dials: Dials) -> list[Aim]:
    limits = sorted(rank.seconds for rank in dials.ranks if rank.seconds is not None)
    if len(limits) < 2:
        return []
    low, high = limits[0], limits[-1]
    about = f"A typical solo game falls among the ranks, in {low / 60:.3g} to {high / 60:.3g} minutes"
    return [Aim("seconds.median", about, rulebook("The solo ranks."), low, high, below="too quick", above="too slow")]
