"""Who plays Myriades, and what it aims at."""

from collections.abc import Callable

from sim.games.myriades.dials import Dials
from sim.games.myriades.state import Event
from sim.kit import Aim, Audience, InPlay, published, rulebook
from sim.kit.declaring.sources import Source
from sim.kit.phrases import capital, player

CHILD = {"speed": 0.6, "miscount": 0.08, "unevenness": 0.25}
ADULT = {"speed": 1.0, "miscount": 0.03, "unevenness": 0.15}
EXPERT = {"speed": 1.5, "miscount": 0.01, "unevenness": 0.1}
CHILDREN_BETWEEN = {"speed": (0.45, 0.75), "miscount": (0.04, 0.12), "unevenness": (0.15, 0.35)}
FOR_EACH_SEAT = (*CHILD, "handicap", "cards_to_win")

LISTED_MINUTES = (10, 20)
MINUTES = ("minutes", 60)
REVIEW = "https://undecent.fr/2023/05/02/test-jeu-myriades"
PAIR = "parent and child"


def _in_turn(adult: float, child: float) -> Callable[[Dials], list[float]]:
    return lambda dials: [(adult, child)[seat % 2] for seat in range(dials.players)]


# An adult's speed is the unit, so the doubt about it lies in the seconds that each action takes.
MIXED = {dial: _in_turn(ADULT[dial], CHILD[dial]) for dial in CHILD}
MIXED_BETWEEN = {
    dial: (_in_turn(ADULT[dial], low), _in_turn(ADULT[dial], high)) for dial, (low, high) in CHILDREN_BETWEEN.items()
}

AUDIENCES = {
    "children": Audience(
        "Children of seven to ten, slower and less steady than adults.", CHILD, between=CHILDREN_BETWEEN
    ),
    "family": Audience(
        "Adults and children in turn round the table, an adult first, with no handicap unless you set one.",
        MIXED,
        between=MIXED_BETWEEN,
        label="a family",
    ),
    "experts": Audience("Adults who have played many times.", EXPERT, between={"speed": (1.2, 1.8)}),
    PAIR: Audience(
        "An adult, and in the second seat a child who is 45% to 75% as fast and keeps three tiles (the handicap).",
        {"players": 2, **MIXED, "handicap": _in_turn(False, True)},
        between=MIXED_BETWEEN,
        label="a parent and child",
    ),
}

# The policies among which the study "best_player" looks, each with what its players do.
CANDIDATES = {
    "builder": "start building at once",
    "deductive": "check every tile first",
}

IN_PLAY = {"cards": InPlay(seen={Event.DRAW: "name"})}


def aims(dials: Dials) -> list[Aim]:
    if dials.players == 1:
        return _solo_aims(dials)
    longest = LISTED_MINUTES[1]
    about, says = f"Nine games in ten end within the listed {longest} minutes", "nine games in ten end within {}"
    in_time = Aim("seconds.p90", about, published(REVIEW), high=60 * longest, above="too slow", says=says, unit=MINUTES)
    return [*_seat_aims(dials), in_time]


def _seat_aims(dials: Dials) -> list[Aim]:
    """Each player should have a chance. Equal seats cannot fail to, so there the aim is for a parent and child."""
    alike = all(len(set(getattr(dials, dial))) == 1 for dial in FOR_EACH_SEAT)
    source = Source("assumed", "The rulebook offers a handicap to unequal players, and names no share.")

    def aim(seat: int) -> Aim:
        who = player(seat)
        if dials.players == 2 and dials.speed[0] != dials.speed[1]:
            who = f"the {'slower' if dials.speed[seat] < dials.speed[1 - seat] else 'faster'} player"
        keeps = ", keeping three tiles," if dials.handicap[seat] else ""
        about, says = f"{capital(who)} wins at least half an even share", f"{who}{keeps} wins {{}} of games"
        return Aim(
            f"win_{seat}",
            about,
            source,
            0.5 / dials.players,
            audience=PAIR if alike else "",
            below="one-sided",
            says=says,
        )

    return [aim(seat) for seat in range(dials.players)]


def _solo_aims(dials: Dials) -> list[Aim]:
    limits = sorted(rank.seconds for rank in dials.ranks if rank.seconds is not None)
    if len(limits) < 2:
        return []
    low, high = limits[0], limits[-1]
    about = f"A typical solo game falls among the ranks, in {low / 60:.3g} to {high / 60:.3g} minutes"
    source, says = rulebook("The solo ranks."), "a typical solo game takes {}"
    return [
        Aim("seconds.median", about, source, low, high, below="too quick", above="too slow", says=says, unit=MINUTES)
    ]
