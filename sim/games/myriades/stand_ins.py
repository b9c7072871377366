"""Makes the stand-in tiles and cards in data/, since the real faces are not published. To write them again:

python -m sim.games.myriades.stand_ins

Random tiles seldom give a deck of islands that 3, 4 and 5 tiles can all make, so corners are redrawn one at a time
until they do. Nothing about how the game plays enters into it.
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from sim.games.myriades.dials import DATA, STAND_INS
from sim.games.myriades.solver import islands, solutions
from sim.games.myriades.state import CORNERS, RESOURCES, SIDE, TILE_COUNTS, TILES
from sim.games.myriades.tallies import AMOUNT, BITS, tally_of

KINDS = 5
DECK = 60
ENOUGH = 2 * DECK  # so that the deck is a choice among the islands, as a designer's would be


def random_corner(rng: np.random.Generator) -> int:
    """One to three symbols."""
    return tally_of(np.bincount(rng.integers(KINDS, size=rng.integers(1, 4))))


def always_possible(corners: Any) -> Any:
    return functools.reduce(np.intersect1d, (islands(corners[:count]) for count in TILE_COUNTS))


def make_tiles(rng: np.random.Generator) -> Any:
    corners = np.zeros((TILES, CORNERS), np.int64)
    for faces in corners:
        while len(set(faces)) < CORNERS:
            faces[:] = [random_corner(rng) for _ in range(CORNERS)]
    reached = len(always_possible(corners))
    while reached < ENOUGH:
        trial, tile, corner = corners.copy(), rng.integers(TILES), random_corner(rng)
        trial[tile, rng.integers(CORNERS)] = corner
        if corner not in corners[tile] and (count := len(always_possible(trial))) >= reached:
            corners, reached = trial, count
    return corners


def _amounts(tally: int) -> str:
    return ",".join(str((tally >> BITS * kind) & AMOUNT) for kind in range(KINDS))


def _tile_lines(corners: Any) -> Iterator[str]:
    yield ",".join(["tile", "side", "corner", *RESOURCES[:KINDS]])
    for (tile, corner), tally in np.ndenumerate(corners):
        yield f"{tile + 1},{'back' if corner >= SIDE else 'front'},{corner % SIDE + 1},{_amounts(tally)}"


def _card_lines(cards: Any) -> Iterator[str]:
    yield ",".join(["name", *RESOURCES[:KINDS]])
    for number, tally in enumerate(sorted(cards), 1):
        yield f"Card {number},{_amounts(tally)}"


def files() -> dict[str, str]:
    """The text of each file, by its path within data/."""
    lines = {}
    for seed, names in enumerate(STAND_INS, 1):
        rng = np.random.default_rng(seed)
        corners = make_tiles(rng)
        cards = rng.permutation(always_possible(corners))
        tightest_first = np.argsort(solutions(corners, cards).prod(axis=1), kind="stable")
        lines[names.tiles] = _tile_lines(corners)
        lines[names.cards] = _card_lines(cards[:DECK])
        lines[names.tight_cards] = _card_lines(cards[tightest_first[:DECK]])
    return {name: "".join(f"{line}\n" for line in each) for name, each in lines.items()}


if __name__ == "__main__":
    for name, text in files().items():
        (DATA / name).write_text(text, encoding="utf-8")
