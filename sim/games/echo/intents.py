"""Who plays Echo, what it aims at, and when a card or a tile is in play."""

from sim.games.echo.dials import Dials
from sim.games.echo.state import Event
from sim.kit import Aim, Audience, InPlay, rulebook

AUDIENCES = {
    "children": Audience(
        "Children of six to eight, each right 60% of the time alone, who discuss little.",
        {"accuracy": 0.6, "discussion": 0.25},
        between={"accuracy": (0.5, 0.7), "discussion": (0, 0.5)},
    ),
    "family": Audience(
        "Children and adults, each right 75% of the time alone, who talk it over.",
        {"accuracy": 0.75, "discussion": 0.5},
        between={"accuracy": (0.6, 0.9), "discussion": (0.2, 0.8)},
        label="a family",
    ),
    "experts": Audience(
        "Practised players, each right 90% of the time alone, who pool what they heard.",
        {"accuracy": 0.9, "discussion": 0.9},
        between={"accuracy": (0.85, 0.95), "discussion": (0.8, 1)},
    ),
}

# The policies among which the study "best_player" looks, each with what its players do.
CANDIDATES = {
    "noisy": "imitate the card",
    "contrast": "stress what sets the card apart",
    "search:budget=64": "look ahead",
}

IN_PLAY = {
    "cards": InPlay(seen={Event.DEAL: "card"}, used={Event.IMITATE: "card", Event.STRESS: "card"}),
    "treasures": InPlay(seen={Event.TREASURE: "tile"}),
}


def aims(dials: Dials) -> list[Aim]:
    """The lowest band consoles and the highest is for a flawless night, so a usual score lies between them."""
    bands = sorted(dials.bands, key=lambda band: band.low)
    if len(bands) < 3:
        return []
    low, high = bands[1].low, bands[-2].high
    source = rulebook("The bands are printed. That a usual score belongs in the middle ones is our reading.")
    return [
        Aim(
            "score",
            f"{who} average {low} to {high} stars, between the lowest band and the highest",
            source,
            low,
            high,
            audience,
            below="too hard",
            above="too easy",
            says="a night brings {} on average",
            unit=("stars", 1),
        )
        for audience, who in (("family", "Families"), ("children", "Children"))
    ]
