"""Laying the dials out for the rules. Variants share most tables, so what follows from a table is cached."""

import functools
import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from sim.games.islands import components
from sim.games.islands.components import circles_of, copies_in_play, is_dealt, missions_in_play, of_kind
from sim.games.islands.dials import Clue, Damage, Dials, Feature, Mission, Object
from sim.games.islands.flight import COSINES, SINES, STROKE
from sim.games.islands.memory import span_of
from sim.games.islands.state import BENDS, CELLS, CLUES, LANES, MOST_DAMAGE, NONE, NOWHERE, Setup, Ship
from sim.games.islands.survey import Scratch, Survey, chart_trips
from sim.kit import Rows, Table, blank, name_key, refuse
from sim.kit.declaring.caching import cached_with_origins

OPT_IN = 'Mend the deck, or set blocked_missions to "play" or "swap" to see how often it happens.'
ROUTE_NAMES = tuple(f"{abs(bend)}° {'left' if bend > 0 else 'right'}" if bend else "straight" for bend in BENDS)
BEND_LANES = (np.resize(COSINES, LANES), np.resize(SINES, LANES), 1 / np.resize(COSINES, LANES))

Fields = dict[str, Any]
"""Values for fields of the setup. A list fills the start of an array."""


class Layout(NamedTuple):
    """What follows from the board alone."""

    islands: Rows[Feature]
    repair_islands: Rows[Feature]
    names: dict[str, Sequence[str]]


@cached_with_origins
def _layout(board: Rows[Feature]) -> Layout:
    islands = of_kind(board, "island")
    repairing = islands.only(bool(row.symbol) for row in islands)
    names = {f"{kind}s": [row.name for row in board if row.kind == kind] for kind in ("island", "hole", "start")}
    return Layout(islands, repairing, dict(names))


@cached_with_origins
def _board_problems(board: Rows[Feature], damage: Rows[Damage], clues: Rows[Clue], players: int) -> tuple[str, ...]:
    layout = _layout(board)
    return (
        *components.board_problems(board, players),
        *components.damage_problems(damage, layout.repair_islands),
        *components.clue_problems(clues, layout.islands),
    )


@cached_with_origins
def _mission_faults(objects: Rows[Object], missions: Rows[Mission], players: int) -> tuple[list[str], list[str]]:
    """What is refused, and what can deadlock."""
    problems = list(components.mission_problems(objects, missions, players))
    return problems, [] if problems else list(components.ways_to_deadlock(objects, missions, players))


@functools.lru_cache(maxsize=256)
def _board(features: Rows[Feature]) -> Any:
    """A setup that holds the board and nothing else."""
    setup: Any = blank(Setup)
    setup["bends"] = BEND_LANES
    board, islands = setup["board"], _layout(features).islands
    starts = circles_of(row for row in features if row.kind == "start")
    circles = circles_of([*islands, *(row for row in features if row.kind == "hole")])
    radius, count = next(row.radius for row in features if row.kind == "board"), len(circles)
    board["radius"], board["islands"] = radius, len(islands)
    board["circle_count"], board["start_count"] = count, len(starts)
    for place, name in enumerate(("x", "y", "radius")):
        board["circles"][name][:count], board["starts"][name][: len(starts)] = circles[:, place], starts[:, place]
    board["xs"][:count], board["ys"][:count], board["radii"][:count] = circles.T
    board["circles"]["x"][NOWHERE] = 10 * radius

    side = 2 * radius / CELLS
    middles = side * (np.arange(CELLS) + 0.5) - radius
    across, up = (np.maximum(0, abs(middles[:, None] - circles[:, axis]) - side / 2) ** 2 for axis in (0, 1))
    far = (across[:, None] + up[None, :] > (circles[:, 2] + STROKE / 2) ** 2).reshape(CELLS * CELLS, -1)
    # Testing a far circle or two costs less than a loop whose length the processor cannot predict.
    board["near_count"][:] = np.maximum(count - far.sum(axis=1), min(3, count))
    board["near"][:, :count] = np.argsort(far, axis=1, kind="stable")
    return setup


@functools.lru_cache(maxsize=256)
def _trips(board: Rows[Feature], error: float, any_island_stops: bool) -> Any:
    setup = _board(board)
    charted: Any = blank(Setup)
    charted["board"], charted["bends"], charted["any_island_stops"] = setup["board"], setup["bends"], any_island_stops
    charted["steering_error"][0] = error
    chart_trips(charted, 0, blank(Ship), blank(Survey), blank(Scratch))
    return charted["trips"][0].copy()


@functools.lru_cache(maxsize=256)
def _tiles(objects: Rows[Object], islands: Rows[Feature], players: int) -> tuple[Fields, list[str]]:
    """Tiles that do not divide evenly go to the islands nearest the middle, whatever the order of the rows."""
    tiles = [kind for kind, tile in enumerate(objects) for _ in range(copies_in_play(tile, players))]
    holders = sorted(
        (row for row in islands if not row.symbol), key=lambda row: (math.hypot(row.x, row.y), row.x, row.y)
    )
    each, left_over = divmod(len(tiles), len(holders))
    dealt = [0 if row.symbol else each + (row in holders[:left_over]) for row in islands]
    first_place = [0, *itertools.accumulate(dealt)]
    places = [(1 << end) - (1 << first) for first, end in itertools.pairwise(first_place)]
    fields = {"tile_count": len(tiles), "tiles": tiles, "first_place": first_place, "places": places}
    uneven = f"{len(tiles)} tiles do not divide among {len(holders)} islands, so the {left_over} nearest the middle"
    return fields, [f"{uneven} get one more."] if left_over else []


@functools.lru_cache(maxsize=256)
def _missions(objects: Rows[Object], missions: Rows[Mission], players: int) -> tuple[Fields, list[str]]:
    """The fields, and each card's name."""
    cards: list[tuple[int | None, int | None]] = []
    names, slots = [], []
    for row, name in zip(missions, cast(Table[Mission], Dials.missions).row_names(missions), strict=True):
        if is_dealt(row, players):
            slots += list(range(len(cards), len(cards) + row.copies)) or [NONE]
            cards += [(objects.find(row.first), objects.find(row.second))] * row.copies
            names += [name] * row.copies
    fields = {"mission_count": len(cards), "missions": cards, "mission_slots": len(slots), "mission_in_slot": slots}
    return fields, names


@functools.lru_cache(maxsize=256)
def _damage_and_clues(damage: Rows[Damage], clues: Rows[Clue], islands: Rows[Feature]) -> Fields:
    cards = [(symbol, copy) for symbol, row in enumerate(damage) for copy in range(row.copies)]
    shows, symbols = components.islands_showing(clues, islands), [name_key(row.symbol) for row in islands]
    return {
        "damage_count": len(cards),
        "damage": [symbol for symbol, _ in cards],
        "damage_marks": [symbol * MOST_DAMAGE + copy for symbol, copy in cards],
        "symbols": len(damage),
        "repair_island": [symbols.index(name_key(row.symbol)) for row in damage],
        "clue_count": len(shows),
        "shows": shows,
        "hideouts": functools.reduce(operator.or_, (a & b & c for a, b, c in itertools.combinations(shows, CLUES))),
    }


@cached_with_origins
def _card_cautions(
    missions: Rows[Mission], damage: Rows[Damage], repair_islands: Rows[Feature], players: int, spares: bool
) -> list[str]:
    """A deck with room for three missions each can still run out, if rivals draw spares and then claim wrongly."""
    in_play, cautions = (
        missions_in_play(missions, players),
        list(components.idle_repair_islands(damage, repair_islands)),
    )
    if spares and sum(row.copies for row in in_play) >= CLUES * players:
        cautions += components.short_deck(in_play, players, CLUES * players + players - 1)
    if not any(row.copies for row in damage):
        cautions.append("There are no damage cards, so a crash only ends the turn.")
    elif all(row.copies <= players for row in damage):
        cautions.append(f"The damage deck can run out with {players} players. A crash then draws no card.")
    return cautions


def _cautions(dials: Dials, layout: Layout) -> Iterator[str]:
    if dials.clue_seen == "random" and not dials.early_claims:
        yield "With clues seen at random, the missions can run out before anyone has seen three: a deadlock."
    if dials.spare_missions == "endless" and not dials.early_claims:
        yield "With endless spare missions, players who later claim wrongly can use up the deck: a deadlock."
    spares = dials.spare_missions != "none"
    yield from _card_cautions(dials.missions, dials.damage, layout.repair_islands, dials.players, spares)


def _fill(setup: Any, fields: Fields) -> None:
    for name, value in fields.items():
        if isinstance(value, list):
            setup[name][: len(value)] = value
        else:
            setup[name] = value


def configure(dials: Dials, setup: Any) -> list[str]:
    board, players, layout = dials.board, dials.players, _layout(dials.board)
    problems, deadlocks = _mission_faults(dials.objects, dials.missions, players)
    refuse([*_board_problems(board, dials.damage, dials.clues, players), *problems])
    if dials.blocked_missions == "refuse":
        refuse(f"{problem} {OPT_IN}" for problem in deadlocks)

    laid = _board(board)
    setup["board"], setup["bends"] = laid["board"], laid["bends"]
    tiles, uneven = _tiles(dials.objects, layout.islands, players)
    _fill(setup, tiles)
    _fill(setup, _missions(dials.objects, dials.missions, players)[0])
    _fill(setup, _damage_and_clues(dials.damage, dials.clues, layout.islands))
    setup["tile_span"][:players] = [span_of(memory, players) for memory in dials.memory]
    setup["clue_span"][:players] = [span_of(memory, players, dials.clue_fading) for memory in dials.memory]
    trips = {error: _trips(board, error, dials.any_island_stops) for error in set(dials.steering_error)}
    for seat, error in enumerate(dials.steering_error):
        setup["trips"][seat] = trips[error]
    return [*deadlocks, *uneven, *_cautions(dials, layout)]


def labels(dials: Dials) -> dict[str, Sequence[str]]:
    return {
        **_layout(dials.board).names,
        "objects": [row.name for row in dials.objects],
        "missions": _missions(dials.objects, dials.missions, dials.players)[1],
        "symbols": [row.symbol for row in dials.damage],
        "clues": [row.name for row in dials.clues],
        "routes": ROUTE_NAMES,
    }
