"""Laying the dials out for the rules."""

import functools
import itertools
import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sim.games.islands import components
from sim.games.islands.components import circles_of, copies_in_play, missions_in_play, of_kind
from sim.games.islands.dials import Dials, Feature
from sim.games.islands.flight import COSINES, SINES, STROKE
from sim.games.islands.memory import span_of
from sim.games.islands.state import BENDS, CELLS, CLUES, LANES, NOWHERE, Ship
from sim.games.islands.survey import Scratch, Survey, chart_trips
from sim.kit import Rows, blank, refuse

OPT_IN = 'Mend the deck, or set blocked_missions to "play" or "swap" to see how often it happens.'


def _lay_board(features: Rows[Feature], board: Any) -> None:
    islands, starts = of_kind(features, "island"), circles_of(of_kind(features, "start"))
    circles = circles_of([*islands, *of_kind(features, "hole")])
    board.radius = of_kind(features, "board")[0].radius
    board.islands, board.circle_count, board.start_count = len(islands), len(circles), len(starts)
    for place, name in enumerate(("x", "y", "radius")):
        board.circles[name][: len(circles)], board.starts[name][: len(starts)] = circles[:, place], starts[:, place]
    board.xs[: len(circles)], board.ys[: len(circles)], board.radii[: len(circles)] = circles.T
    board.circles[NOWHERE].x = 10 * board.radius

    side = 2 * board.radius / CELLS
    middles = side * (np.arange(CELLS) + 0.5) - board.radius
    across, up = (np.maximum(0, abs(middles[:, None] - circles[:, axis]) - side / 2) for axis in (0, 1))
    near = (np.hypot(across[:, None], up[None, :]) <= circles[:, 2] + STROKE / 2).reshape(CELLS * CELLS, -1)
    # Testing a far circle or two costs less than a loop whose length the processor cannot predict.
    board.near_count[:] = np.maximum(near.sum(axis=1), min(3, len(circles)))
    board.near[:, : len(circles)] = np.argsort(~near, axis=1, kind="stable")


def _lay_tiles(dials: Dials, setup: Any) -> Iterator[str]:
    tiles = [kind for kind, tile in enumerate(dials.objects) for _ in range(copies_in_play(tile, dials.players))]
    setup.tile_count = len(tiles)
    setup.tiles[: len(tiles)] = tiles
    holds = np.array([not island.symbol for island in of_kind(dials.board, "island")])
    each, left_over = divmod(len(tiles), int(holds.sum()))
    dealt = holds * (each + (holds.cumsum() <= left_over))
    setup.first_place[1 : len(holds) + 1] = np.cumsum(dealt)
    setup.places[: len(holds)] = np.diff(1 << setup.first_place[: len(holds) + 1].astype(np.int64))
    if left_over:
        yield f"{len(tiles)} tiles do not divide among {holds.sum()} islands, so the first {left_over} get one more."


def _lay_cards(dials: Dials, setup: Any) -> None:
    missions = [
        (dials.objects.find(row.first), dials.objects.find(row.second))
        for row in missions_in_play(dials)
        for _ in range(row.copies)
    ]
    setup.mission_count = len(missions)
    setup.missions[: len(missions)] = missions

    islands = of_kind(dials.board, "island")
    damage = [symbol for symbol, row in enumerate(dials.damage) for _ in range(row.copies)]
    setup.damage_count, setup.symbols = len(damage), len(dials.damage)
    setup.damage[: len(damage)] = damage
    setup.repair_island[: setup.symbols] = [islands.find(row.symbol, "symbol") for row in dials.damage]

    shows = components.islands_showing(dials.clues, islands)
    setup.clue_count = len(shows)
    setup.shows[: len(shows)] = shows
    setup.hideouts = functools.reduce(operator.or_, (a & b & c for a, b, c in itertools.combinations(shows, CLUES)))


def _seat_players(dials: Dials, setup: Any) -> None:
    for seat, (error, memory) in enumerate(zip(dials.steering_error, dials.memory, strict=True)):
        setup.tile_span[seat] = span_of(memory, dials.players)
        setup.clue_span[seat] = span_of(memory, dials.players, dials.clue_fading)
        if (alike := dials.steering_error.index(error)) < seat:
            setup.trips[seat] = setup.trips[alike]
        else:
            chart_trips(setup, seat, blank(Ship), blank(Survey), blank(Scratch))


def _cautions(dials: Dials) -> Iterator[str]:
    if dials.clue_seen == "random" and not dials.early_claims:
        yield "With clues seen at random, the missions can run out before anyone has seen three: a deadlock."
    if dials.spare_missions == "endless" and not dials.early_claims:
        yield "With endless spare missions, players who later claim wrongly can use up the deck: a deadlock."
    if all(row.copies <= dials.players for row in dials.damage):
        yield f"The damage deck can run out with {dials.players} players. A crash then draws no card."


def configure(dials: Dials, setup: Any) -> list[str]:
    refuse(
        itertools.chain(
            components.board_problems(dials.board, dials.players),
            components.damage_problems(dials),
            components.clue_problems(dials.clues, of_kind(dials.board, "island")),
            components.mission_problems(dials),
        )
    )
    deadlocks = list(components.ways_to_deadlock(dials))
    if dials.blocked_missions == "refuse":
        refuse(f"{problem} {OPT_IN}" for problem in deadlocks)
    _lay_board(dials.board, setup.board)
    setup.bends.cosines[:], setup.bends.sines[:] = np.resize(COSINES, LANES), np.resize(SINES, LANES)
    setup.bends.secants[:] = 1 / setup.bends.cosines
    uneven = list(_lay_tiles(dials, setup))
    _lay_cards(dials, setup)
    _seat_players(dials, setup)
    return [*deadlocks, *uneven, *_cautions(dials)]


def labels(dials: Dials) -> dict[str, Sequence[str]]:
    return {
        **{f"{kind}s": [row.name for row in of_kind(dials.board, kind)] for kind in ("island", "hole", "start")},
        "objects": [row.name for row in dials.objects],
        "symbols": [row.symbol for row in dials.damage],
        "clues": [row.name for row in dials.clues],
        "routes": [f"{abs(bend)}° {'left' if bend > 0 else 'right'}" if bend else "straight" for bend in BENDS],
    }
