"""Laying Echo's dials out for the rules. Variants share most tables, so what follows from a table is cached."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sim.games.echo import components
from sim.games.echo.components import Tile, in_order
from sim.games.echo.dials import DATA, Band, Card, Dials, Set, TileNights, Treasure
from sim.games.echo.state import MOST_CLUES, MOST_TILES, ROOMS, TRAIT_NAMES, TRAITS, UNKNOWN
from sim.kit import Rows, refuse
from sim.kit.declaring.caching import cached_with_origins

GUESSING = 1 / ROOMS
FLAWLESS = 1e9  # the clarity of a listener who is never wrong
ROOM_NAMES = tuple(str(room + 1) for room in range(ROOMS))


class Deck(NamedTuple):
    names: tuple[str, ...]
    traits: Any
    first_card: Any
    most_copies: int


class Scoring(NamedTuple):
    tiles: list[tuple[int, int, int, int]]
    marks: list[int]
    band_low: list[int]
    cautions: list[str]


@functools.cache
def _calibration() -> Any:
    return tuple(map(np.ascontiguousarray, np.loadtxt(DATA / "clarity.csv", delimiter=",", skiprows=1, unpack=True)))


@functools.lru_cache(maxsize=1024)
def clarity_for(accuracy: float) -> float:
    """Measured once on the default cards, so that a more confusable deck lowers the hit rate, as it should."""
    return FLAWLESS if accuracy >= 1 else float(np.interp(accuracy, *_calibration()))


def _from_memory(accuracy: float, penalty: float, clues: int) -> float:
    """The accuracy in a round of so many clues."""
    return accuracy - (1 - accuracy) * penalty * (clues - 1)


@functools.lru_cache(maxsize=512)
def _deck(cards: Rows[Card]) -> Deck:
    names, *traits, copies = zip(*cards, strict=True)
    return Deck(
        tuple(itertools.chain.from_iterable(map(itertools.repeat, names, copies))),
        np.repeat(np.array(traits).reshape(TRAITS, -1).T, copies, axis=0),
        np.cumsum((0, *copies)),
        max(copies),
    )


@functools.lru_cache(maxsize=256)
def _stack(treasures: Rows[Treasure], sets: Rows[Set], tile_nights: Rows[TileNights], night: str) -> list[Tile]:
    return components.stack_of(treasures, sets, tile_nights, night)


@cached_with_origins
def _scoring(
    treasures: Rows[Treasure],
    sets: Rows[Set],
    tile_nights: Rows[TileNights],
    night: str,
    bands: Rows[Band],
    winning_bands: int,
    guesses: int,
) -> Scoring:
    stack = _stack(treasures, sets, tile_nights, night)
    refuse(components.night_problems(night, bands))
    refuse(
        itertools.chain(
            components.expansion_problems(treasures, sets, tile_nights),
            components.stack_problems(treasures, stack, night),
            components.band_problems(bands, night, winning_bands),
        )
    )
    pairs = [tile.pair for tile in stack]
    return Scoring(
        [
            (each.stars, pairs.index(each.pair) if each.pair else UNKNOWN, each.set_size, each.set_bonus)
            for each in stack
        ],
        [tile.row * MOST_TILES + tile.copy for tile in stack],
        [band.low for band in in_order(bands)],
        [*components.cautions(stack, bands, guesses), *components.near_nights(tile_nights, night)],
    )


def _track_problems(rounds: int, cards: int) -> Iterator[str]:
    if not rounds:
        yield "track: give at least one round, as in 1,1,2."
    if ROOMS * rounds > cards:
        yield f"track: {rounds} rounds need {ROOMS * rounds} Noise cards, not {cards}. Shorten it, or add cards."


def _cautions(dials: Dials) -> Iterator[str]:
    clues = max(dials.track)
    if _from_memory(min(dials.accuracy), dials.two_card_penalty, clues) < GUESSING:
        yield (
            f"A two_card_penalty of {dials.two_card_penalty:g} would make a listener worse than guessing in a round "
            f"of {clues} cards. They are played as guessing, which is right {GUESSING:.0%} of the time."
        )


def configure(dials: Dials, setup: Any) -> list[str]:
    deck = _deck(dials.cards)
    tiles = dials.treasures, dials.sets, dials.tile_nights, dials.night
    scoring = _scoring(*tiles, dials.bands, dials.winning_bands, sum(dials.track))
    refuse(_track_problems(len(dials.track), len(deck.names)))

    setup["clarity"][:, : dials.players] = [
        [clarity_for(max(GUESSING, _from_memory(each, dials.two_card_penalty, clues))) for each in dials.accuracy]
        for clues in range(1, MOST_CLUES + 1)
    ]
    setup["rounds"], setup["card_count"] = len(dials.track), len(deck.names)
    setup["card_rows"], setup["most_copies"] = len(dials.cards), deck.most_copies
    setup["tile_count"], setup["band_count"] = len(scoring.tiles), len(scoring.band_low)
    for field, values in (
        ("track", dials.track),
        ("traits", deck.traits),
        ("first_card", deck.first_card),
        ("tiles", scoring.tiles),
        ("tile_marks", scoring.marks),
        ("band_low", scoring.band_low),
    ):
        setup[field][: len(values)] = values
    return [*scoring.cautions, *_cautions(dials)]


def labels(dials: Dials) -> dict[str, Sequence[str]]:
    return {
        "cards": _deck(dials.cards).names,
        "tiles": [tile.name for tile in _stack(dials.treasures, dials.sets, dials.tile_nights, dials.night)],
        "bands": [band.name for band in in_order(dials.bands)],
        "traits": TRAIT_NAMES,
        "rooms": ROOM_NAMES,
    }
