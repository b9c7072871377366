"""Who plays Islands, what it aims at, and when a card is in play."""

from collections.abc import Callable
from typing import Any

from sim.games.islands.dials import Dials
from sim.games.islands.state import Event
from sim.kit import Aim, Audience, InPlay, assumed, published

BOX_MINUTES = 20
FAIR = 0.1  # how far from an even share a seat may be, as a part of that share
CHILD, ADULT = (0.3, 0.4), (0.1, 0.85)  # steering error and memory
CHILDREN_BETWEEN = {"steering_error": (0.2, 0.4), "memory": (0.25, 0.55)}
ADULTS_BETWEEN = {"steering_error": (0.05, 0.15), "memory": (0.75, 0.95)}


def _by_age(child: float, adult: float) -> Callable[[Dials], list[float]]:
    """The youngest starts, so the children take the first half of the seats."""
    return lambda dials: [child if 2 * seat < dials.players else adult for seat in range(dials.players)]


def _by_age_between(dial: str) -> tuple[Any, Any]:
    low, high = map(_by_age, CHILDREN_BETWEEN[dial], ADULTS_BETWEEN[dial])
    return low, high


AUDIENCES = {
    "children": Audience(
        "Children of six to eight, who steer roughly and soon forget.",
        {"steering_error": CHILD[0], "memory": CHILD[1]},
        between=CHILDREN_BETWEEN,
    ),
    "family": Audience(
        "Children in the first half of the seats, and adults in the rest.",
        {"steering_error": _by_age(CHILD[0], ADULT[0]), "memory": _by_age(CHILD[1], ADULT[1])},
        between={dial: _by_age_between(dial) for dial in CHILDREN_BETWEEN},
        label="a family",
    ),
    "experts": Audience(
        "Adults who steer well and forget little.",
        {"steering_error": ADULT[0], "memory": ADULT[1]},
        between=ADULTS_BETWEEN,
    ),
}

# The policies among which the study "best_player" looks, each with what its players do.
CANDIDATES = {
    "planner": "plan their flights",
    "direct": "fly straight",
}

IN_PLAY = {
    "missions": InPlay(seen={Event.MISSION: "mission"}, used={Event.CLUE: "mission"}),
    "damage": InPlay(seen={Event.DAMAGE: "symbol"}, used={Event.REPAIR: "symbol"}, hazard=True),
}


def _even_seats(dials: Dials) -> list[Aim]:
    """Among players of unequal skill, a seat's wins say nothing of the seat."""
    if len(set(zip(dials.steering_error, dials.memory, strict=True))) > 1:
        return []
    source = assumed("A tenth, which is 45 to 55% for two, is our limit.", between=(0.05, 0.2))
    return [
        Aim(
            f"{seat}_seat_share",
            f"The {seat} player wins within a tenth of an even share",
            source,
            1 - FAIR,
            1 + FAIR,
            below=f"unfair to the {seat} player",
            above=f"unfair in the {seat} player's favour",
            says=f"the {seat} player wins {{}} of the games that have a winner",
            unit=("%", dials.players / 100),
        )
        for seat in ("first", "last")
    ]


def aims(dials: Dials) -> list[Aim]:
    box = published("https://www.hall9000.de/html/spiel/der_schatz_der_13_inseln", "About 20 minutes, from age 6.")
    in_time = f"A typical game among children is over within the {BOX_MINUTES} minutes on the box"
    rarely = assumed("No rule ends a deadlock. One game in a hundred is our limit.", between=(0, 0.05))
    return [
        Aim(
            "minutes.median",
            in_time,
            box,
            high=BOX_MINUTES,
            audience="children",
            above="too long",
            says="a typical game takes {}",
            unit=("minutes", 1),
        ),
        Aim(
            "outcome=deadlock",
            "At most 1% of games deadlock",
            rarely,
            high=0.01,
            above="too often stuck",
            says="{} of games deadlock",
        ),
        *_even_seats(dials),
    ]
