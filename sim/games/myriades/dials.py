"""Myriades' inputs, and where each came from."""

import functools
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from sim import kit
from sim.games.myriades.state import CORNERS, MOST_CARDS, MOST_PLAYERS, MOST_RANKS, MOST_SYMBOLS, SIDE, TILES
from sim.kit import Between, assumed, rulebook
from sim.kit.declaring.sources import Source

DATA = Path(__file__).parent / "data"
HOUR, DAY = 3600, 86_400

OnCorner = Annotated[int, Between(0, MOST_SYMBOLS)]
OnCard = Annotated[int, Between(0, 1000)]


class Corner(NamedTuple):
    """A blank cell is none. The last three columns are for a set with more than five resources."""

    tile: Annotated[int, Between(1, TILES)]
    side: Literal["front", "back"]
    corner: Annotated[int, Between(1, SIDE)]
    mushrooms: OnCorner | None
    birds: OnCorner | None
    totems: OnCorner | None
    houses: OnCorner | None
    gems: OnCorner | None
    sixth: OnCorner = 0
    seventh: OnCorner = 0
    eighth: OnCorner = 0


class Card(NamedTuple):
    name: str
    mushrooms: OnCard | None
    birds: OnCard | None
    totems: OnCard | None
    houses: OnCard | None
    gems: OnCard | None
    sixth: OnCard = 0
    seventh: OnCard = 0
    eighth: OnCard = 0
    copies: Annotated[int, Between(0, MOST_CARDS)] = 1


class Rank(NamedTuple):
    """A time under `seconds` earns the rank, and with `inclusive` so does that very time. The slowest has no limit."""

    name: str
    seconds: Annotated[float, Between(0, 100 * DAY)] | None
    inclusive: bool = False


class StandIn(NamedTuple):
    """The files of one set of tiles and of two decks for it: islands picked at random, or for having few solutions."""

    tiles: str
    cards: str
    tight_cards: str


STAND_INS = (
    StandIn("tiles.csv", "cards.csv", "others/tight_cards.csv"),
    *(StandIn(*(f"others/{name}_{number}.csv" for name in StandIn._fields)) for number in (2, 3, 4)),
)


@functools.cache
def _stand_in_for(tiles: tuple[Corner, ...]) -> StandIn:
    """Cards can be solved only with the tiles that they were made for, so the deck follows the tiles."""
    lines = {",".join(map(str, corner[: Corner._fields.index("sixth")])) for corner in tiles}
    known = (each for each in STAND_INS if set((DATA / each.tiles).read_text("utf-8").splitlines()[1:]) == lines)
    return next(known, STAND_INS[0])


def random_deck(dials: "Dials") -> Path:
    return DATA / _stand_in_for(dials.tiles).cards


def tight_deck(dials: "Dials") -> Path:
    return DATA / _stand_in_for(dials.tiles).tight_cards


def patience(dials: "Dials") -> float:
    """Long enough not to cut an honest search short."""
    return 8 * HOUR if dials.blind_search else HOUR


def _seconds(default: float, about: str, plausible: tuple[float, float], low: float, task: str) -> kit.Number:
    source = assumed("Never timed.", between=plausible)
    return kit.Number(default, about, source, low=low, high=600, role="unknown", label=f"the seconds to {task}")


class Dials(kit.Dials):
    players = kit.Whole(
        3,
        "Players. One plays solo, against the clock.",
        assumed("The box has tiles for 1 to 5; a table of three is our choice.", between=(2, 5)),
        low=1,
        high=MOST_PLAYERS,
        role="audience",
        label="the number of players",
    )
    speed = kit.per_seat(
        kit.Number(
            1,
            "How fast a seat counts and moves: 1 is a typical adult, and 2 is twice as fast.",
            assumed("No solo times are published. Fit it to your own.", between=(0.7, 1.4)),
            low=0.01,
            high=100,
            role="audience",
            label="the players' speed",
        )
    )
    miscount = kit.per_seat(
        kit.Number(
            0.03,
            "The chance that a look at a tile, or a count of the island, is off by one symbol.",
            assumed("Never measured.", between=(0, 0.1)),
            high=1,
            role="audience",
            label="the chance of a miscount",
        )
    )
    unevenness = kit.per_seat(
        kit.Number(
            0,
            "How much a seat's speed varies from round to round: 0.2 is a standard deviation of about 20%.",
            assumed("Never measured. At 0, all luck comes from the search itself.", between=(0, 0.3)),
            high=1,
            role="audience",
            label="the players' unevenness from round to round",
        )
    )
    handicap = kit.per_seat(
        kit.Switch(
            False,
            "The seat keeps three tiles for the whole game.",
            rulebook(),
            role="lever",
            label="the three-tile handicap",
        )
    )
    cards_to_win = kit.per_seat(
        kit.Whole(
            5,
            "Cards that win the game. Fewer for one seat is a handicap that the rulebook does not offer.",
            rulebook(),
            low=1,
            high=MOST_CARDS,
            role="lever",
            label="the cards needed to win",
        )
    )
    fourth_tile_at = kit.Whole(
        2,
        "Cards held at which a seat takes tile 4.",
        rulebook(),
        high=MOST_CARDS,
        role="lever",
        label="the cards that bring tile 4",
    )
    fifth_tile_at = kit.Whole(
        lambda dials: max(4, dials.fourth_tile_at),
        "Cards held at which a seat takes tile 5. Unless set, it is never before tile 4.",
        rulebook(),
        high=MOST_CARDS,
        role="lever",
        label="the cards that bring tile 5",
    )
    count_seconds = _seconds(
        0.8, "Seconds to count one corner against the card, at speed 1.", (0.4, 1.5), 0.01, "count a corner"
    )
    turn_seconds = _seconds(
        1, "Seconds to turn a tile and put it in, or to take it out, at speed 1.", (0.5, 1.5), 0.01, "turn a tile"
    )
    flip_seconds = _seconds(
        0.8, "Further seconds to flip a tile or to see its underside, at speed 1.", (0.4, 1.2), 0, "flip a tile"
    )
    check_seconds = _seconds(4, "Seconds for which play stops while a tap is checked.", (2, 8), 0, "check a tap")
    reveal_seconds = _seconds(4, "Seconds from the end of one round to the next reveal.", (2, 8), 0, "reveal a card")
    blind_search = kit.Switch(
        False,
        "Players can count only a whole island, and so cannot rule a corner out beforehand.",
        Source("assumed", "Not varied: a blind solo game takes over an hour, far beyond the printed ranks."),
        role="unknown",
        label="searching blind",
    )
    order_matters = kit.Switch(
        False,
        "The tiles join up in only one order round the centre, which must be found too.",
        assumed("Reviews describe triangles that meet at one corner, and mention no order.", either=[False, True]),
        role="unknown",
        label="whether the tiles' order matters",
    )
    tap_stops_thinking = kit.Switch(
        True,
        "A false tap stops rivals' looking as well as their hands.",
        assumed("The rulebook stops play, but cannot stop thought.", either=[True, False]),
        role="unknown",
        label="whether a tap stops rivals thinking",
    )
    free_taps = kit.Switch(
        False,
        "A seat may tap on any whole island, even one that it has counted as wrong.",
        assumed("A false tap has no penalty, but the rulebook expects good faith.", either=[False, True]),
        role="unknown",
        label="whether players may tap on a guess",
    )
    give_up_seconds = kit.Number(
        patience,
        "Seconds without a solution after which the game stops as truncated: an hour, or eight in a blind search.",
        assumed(
            "The rulebook has no limit. This one is a guard against endless rounds.",
            either=[patience, lambda dials: 2 * patience(dials)],
        ),
        low=1,
        high=DAY,
        role="definition",
        label="the seconds after which a table gives up",
    )
    tiles = kit.Table(
        DATA / STAND_INS[0].tiles,
        "Fleet tiles: the resources on each corner. Every seat has the same set.",
        assumed(
            "Stand-ins from a seeded script, with one to three symbols a corner. Other seeds are as plausible.",
            either=[DATA / each.tiles for each in STAND_INS],
        ),
        row=Corner,
        named_by=("tile", "side", "corner"),
        most=TILES * CORNERS,
        role="lever",
        label="the Fleet tiles",
    )
    cards = kit.Table(
        random_deck,
        "Prophecy cards: the resources that each asks for.",
        assumed(
            "60 stand-ins, picked at random from the islands that the tiles can always make. "
            "The real ones may have been picked for having few solutions.",
            either=[random_deck, tight_deck],
        ),
        row=Card,
        most=MOST_CARDS,
        role="lever",
        label="the Prophecy cards",
    )
    ranks = kit.Table(
        DATA / "ranks.csv",
        "Solo ranks, each with the time to beat.",
        rulebook("Exactly 4:00 or 5:00 is printed in two ranks, and gets the slower."),
        row=Rank,
        most=MOST_RANKS,
        role="lever",
        label="the solo ranks",
    )
