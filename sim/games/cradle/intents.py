"""Who plays the chapter, what its designer aims at, and the events that show a card in play."""

from sim.games.cradle.dials import Dials
from sim.games.cradle.events import Event
from sim.kit import Aim, Audience, InPlay, published

AIM = 0.65, 0.75
WIN_RATIOS = "https://www.leagueofgamemakers.com/win-ratios-in-first-time-cooperative-play/"

AUDIENCES = {
    "children": Audience(
        "Children on their own, who keep close to Crumbles and misplace one move or attack in five.",
        {"mistakes": 0.2},
        policy="escort",
        between={"mistakes": (0.1, 0.3)},
    ),
    "family": Audience(
        "Adults and children who plan together, and misplace one move or attack in ten.",
        {"mistakes": 0.1},
        between={"mistakes": (0.03, 0.17)},
        label="a family",
    ),
    "experts": Audience("Practised players who make no slips.", {"mistakes": 0}),
}

# The policies among which the study "best_player" looks, each with what its players do.
CANDIDATES = {
    "tactician": "weigh every threat",
    "fight": "hunt the minions",
    "rush": "run for the exit",
}

IN_PLAY = {
    "heroes": InPlay(seen={Event.JOIN: "mouse"}),
    "abilities": InPlay(seen={Event.FIRST_CARD: "ability", Event.LEVEL_UP: "ability"}, used={Event.ABILITY: "ability"}),
    # A tile's special search is found with or without copies in the deck, so only draws from the deck count.
    "search_cards": InPlay(seen={Event.DRAWN: "card"}),
    "encounters": InPlay(seen={Event.ENCOUNTER: "card"}, hazard=True),
}


def aims(dials: Dials) -> list[Aim]:
    """The figure is for first-time players, so it is held against a family. The five points either side are ours."""
    source = published(WIN_RATIOS, "The designer of Mice and Mystics aims for 70% wins.")
    about = "The mice win about 70% of games"
    return [Aim("won", about, source, *AIM, "family", "too hard", "too easy", says="the mice win {} of games")]
