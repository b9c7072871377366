"""Checking Echo's dials against one another, and laying them out for the rules."""

import collections
import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sim.games.echo.dials import DATA, Band, Card, Dials, Treasure
from sim.games.echo.state import ROOMS, TRAIT_NAMES, TRAITS, UNKNOWN
from sim.kit import Rows, refuse

GUESSING = 1 / ROOMS
FLAWLESS = 1e9  # the clarity of a listener who is never wrong


@functools.cache
def _calibration() -> Any:
    return np.loadtxt(DATA / "clarity.csv", delimiter=",", skiprows=1, unpack=True)


def clarity_for(accuracy: float) -> float:
    """Measured once on the default cards, so that a more confusable deck lowers the hit rate, as it should."""
    return FLAWLESS if accuracy >= 1 else float(np.interp(accuracy, *_calibration()))


def deck_of(cards: Rows[Card]) -> list[Card]:
    return [card for card in cards for _ in range(card.copies)]


def stack_of(treasures: Rows[Treasure], night: str) -> list[Treasure]:
    return [tile for tile in treasures if night == "stormy" or not tile.moon for _ in range(tile.copies)]


def best_score(stack: Sequence[Treasure], guesses: int) -> int:
    """The most stars that so many right guesses can bring."""
    halves = collections.defaultdict(list)
    for tile in stack:
        halves[tile.pair].append(tile.stars)
    best = np.zeros(guesses + 1, int)
    for pair, stars in halves.items():
        gains = [sum(sorted(stars)[-taken:]) + (taken // 2 if pair else 0) for taken in range(1, len(stars) + 1)]
        before = best.copy()
        for taken, gain in enumerate(gains[:guesses], 1):
            best[taken:] = np.maximum(best[taken:], before[:-taken] + gain)
    return int(best[guesses])


def _in_order(bands: Rows[Band]) -> list[int]:
    return sorted(range(len(bands)), key=lambda index: bands[index].low)


def _problems(dials: Dials) -> Iterator[str]:
    cards, rounds = len(deck_of(dials.cards)), len(dials.track)
    if not rounds:
        yield "track: give at least one round, as in 1,1,2."
    if ROOMS * rounds > cards:
        yield f"track: {rounds} rounds need {ROOMS * rounds} Noise cards, not {cards}. Shorten it, or add cards."
    stack = stack_of(dials.treasures, dials.night)
    if not stack:
        yield f"{dials.treasures.origin}: no tile plays on a {dials.night} night. Add one."
    halves = collections.Counter(tile.pair for tile in stack if tile.pair)
    for index, tile in enumerate(dials.treasures):
        if halves[tile.pair] % 2 and tile in stack:
            yield (
                f'{dials.treasures.where(index, "pair")}: "{tile.pair}" has {halves[tile.pair]} halves on a '
                f"{dials.night} night, so one has no partner. Add or remove a half."
            )
    yield from _band_problems(dials)


def _band_problems(dials: Dials) -> Iterator[str]:
    bands, expected = dials.bands, 0
    if len(bands) < dials.winning_bands:
        yield f"winning_bands: {bands.origin} has {len(bands)} bands for a {dials.night} night. Lower it, or add bands."
    for index in _in_order(bands):
        if bands[index].low != expected:
            yield f"{bands.where(index, 'low')}: this band should start at {expected}, so that each score has one band."
        if bands[index].high < bands[index].low:
            yield f"{bands.where(index, 'high')}: the band ends before it starts. Raise this number."
        if bands.find(bands[index].name) != index:
            yield f"{bands.where(index, 'name')}: another band has this name. Rename one."
        expected = bands[index].high + 1


def _cautions(dials: Dials, stack: Sequence[Treasure], top: Band) -> Iterator[str]:
    guesses = sum(dials.track)
    best = best_score(stack, guesses)
    if best < top.low:
        yield f'The top band, "{top.name}", is out of reach: {guesses} right guesses bring at most {best} stars.'
    if best > top.high:
        yield f'Scores can reach {best}, and the bands end at {top.high}. Higher scores count as "{top.name}".'
    for pair, halves in collections.Counter(tile.pair for tile in stack if tile.pair).items():
        if halves > 2:
            yield f'Any two of the {halves} tiles with the pair "{pair}" fit together. A whole treasure has no pair.'
    if guesses > len(stack):
        yield f"There are {guesses} guesses and {len(stack)} Treasure tiles, so a right guess may bring nothing."


def configure(dials: Dials, setup: Any) -> Iterator[str]:
    refuse(_problems(dials))
    for seat, accuracy in enumerate(dials.accuracy):
        from_memory = max(GUESSING, 1 - (1 - accuracy) * (1 + dials.two_card_penalty))
        setup.clarity[:, seat] = clarity_for(accuracy), clarity_for(from_memory)

    setup.rounds = len(dials.track)
    setup.track[: setup.rounds] = dials.track

    deck = deck_of(dials.cards)
    setup.card_count = len(deck)
    setup.traits[: len(deck)] = [card[1 : 1 + TRAITS] for card in deck]

    stack = stack_of(dials.treasures, dials.night)
    pairs = [tile.pair for tile in stack]
    setup.tile_count = len(stack)
    setup.tiles[: len(stack)] = [(tile.stars, pairs.index(tile.pair) if tile.pair else UNKNOWN) for tile in stack]

    bands = [dials.bands[index] for index in _in_order(dials.bands)]
    setup.band_count = len(bands)
    setup.band_low[: len(bands)] = [band.low for band in bands]
    return _cautions(dials, stack, bands[-1])


def labels(dials: Dials) -> dict[str, Sequence[str]]:
    return {
        "cards": [card.name for card in deck_of(dials.cards)],
        "tiles": [tile.name for tile in stack_of(dials.treasures, dials.night)],
        "bands": [dials.bands[index].name for index in _in_order(dials.bands)],
        "traits": TRAIT_NAMES,
        "rooms": [str(room + 1) for room in range(ROOMS)],
    }
