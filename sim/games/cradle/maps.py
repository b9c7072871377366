"""From the rows of one tile to its links, distances and lines of sight."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sim.games.cradle.components import SpaceRow, WallRow
from sim.games.cradle.state import Tile
from sim.games.cradle.terms import FAR, MOST_SPACES, NEAR, NOWHERE, SLOTS, STEEP_COST, Mark, Room
from sim.kit import Rows, blank
from sim.kit.declaring.records import dtype_of
from sim.kit.errors import did_you_mean

OFF = "off"  # downstream of the last water space
BITS = 1 << np.arange(SLOTS, dtype=np.int64)


def title(room: Room) -> str:
    return room.name.replace("_", " ").title()


def by_tile(spaces: Rows[SpaceRow]) -> dict[Room, Rows[SpaceRow]]:
    places: dict[Room, list[int]] = {room: [] for room in Room}
    for place, row in enumerate(spaces):
        places[row.tile].append(place)
    return {
        room: Rows([spaces[place] for place in own], spaces.origin, [spaces.numbers[place] for place in own])
        for room, own in places.items()
    }


def numbers_of(spaces: Sequence[SpaceRow]) -> dict[str, int]:
    """Names on a tile are told apart by case, so that "F" can be the flip space and "f" another."""
    return {row.name: number for number, row in enumerate(spaces)}


def naming_problems(spaces: Rows[SpaceRow], room: Room) -> Iterator[str]:
    """What would keep a tile from being laid out at all."""
    if len(spaces) > MOST_SPACES:
        yield f"{spaces.where(MOST_SPACES)}: the {title(room)} has room for {MOST_SPACES} spaces. Remove some."
    numbers = numbers_of(spaces)
    for index, row in enumerate(spaces):
        if numbers[row.name] != index:
            yield f'{spaces.where(index, "name")}: the {title(room)} has another space "{row.name}". Rename one.'
        named = {"links": row.links, "yellow": row.yellow, "red": row.red}
        named["downstream"] = () if row.downstream in ("", OFF) else (row.downstream,)
        for column, names in named.items():
            for name in names:
                if name not in numbers:
                    advice = did_you_mean(name, [*numbers, OFF] if column == "downstream" else numbers)
                    yield (
                        f'{spaces.where(index, column)}: the {title(room)} has no space "{name}".'
                        f"{advice or ' Correct or add it.'}"
                    )
                elif name == row.name:
                    yield f"{spaces.where(index, column)}: a space cannot lead to itself. Remove its own name."
        onward = spaces[numbers[row.downstream]] if row.downstream in numbers else row
        if row.downstream and not (Mark.WATER in row.marks and Mark.WATER in onward.marks):
            yield f"{spaces.where(index, 'downstream')}: a current runs only from water to water. Mark both as water."


def _links(spaces: Sequence[SpaceRow], column: str) -> Any:
    numbers, links = numbers_of(spaces), np.zeros((SLOTS, SLOTS), bool)
    for number, row in enumerate(spaces):
        for name in getattr(row, column):
            links[number, numbers[name]] = True
    return links


def _distances(costs: Any, count: int) -> Any:
    """Floyd and Warshall's shortest paths, for several tables of costs at once. A cost of 0 means no link."""
    best = np.where(costs > 0, costs, FAR).astype(np.int16)
    best[:, range(count), range(count)] = 0
    for via in range(count):
        np.minimum(best, best[:, :, via, None] + best[:, None, via], out=best)
    return best


@functools.lru_cache(maxsize=256)
def _sight(spaces: Rows[SpaceRow], walls: tuple[WallRow, ...]) -> Any:
    """Centre to centre. With points as complex numbers, the side of a line is the sign of an imaginary part."""
    centres = np.array([complex(row.x, row.y) for row in spaces])
    clear = np.ones((len(spaces), len(spaces)), bool)
    one, other = centres[:, None], centres[None, :]
    for wall in walls:
        corners = np.array(wall.x) + 1j * np.array(wall.y)
        ends = np.sign(((corners[:, None, None] - one) * (other - one).conj()).imag)
        sides = np.sign(((centres - corners[:-1, None]) * np.diff(corners)[:, None].conj()).imag)
        clear &= ~((ends[:-1] != ends[1:]) & (sides[:, :, None] * sides[:, None, :] < 0)).any(axis=0)
    sight = np.zeros((SLOTS, SLOTS), bool)
    sight[: len(spaces), : len(spaces)] = clear & clear.T
    return sight @ BITS


def _currents(spaces: Sequence[SpaceRow]) -> tuple[Any, Any]:
    """Each space's next one downstream, and how many drifts take a figure off the tile."""
    numbers = numbers_of(spaces) | {OFF: NOWHERE}
    downstream, drifts = np.arange(SLOTS), np.full(SLOTS, FAR)
    downstream[: len(spaces)] = [numbers.get(row.downstream, number) for number, row in enumerate(spaces)]
    at = np.arange(SLOTS)
    for number in range(len(spaces) + 1):
        drifts[(at == NOWHERE) & (drifts == FAR)] = number
        at = downstream[at]
    return downstream, drifts


def _marked(spaces: Sequence[SpaceRow]) -> Any:
    """For each mark, which spaces have it."""
    marked = np.zeros((len(Mark), SLOTS), bool)
    for number, row in enumerate(spaces):
        for mark in row.marks:
            marked[mark, number] = True
    return marked


@functools.lru_cache(maxsize=256)
def layout(spaces: Rows[SpaceRow]) -> Any:
    """A `Tile` with all that follows from its spaces. Its `sight` and `thread` are yet to be limited."""
    count, marked = len(spaces), _marked(spaces)
    water, music, itself = marked[Mark.WATER], marked[Mark.MUSIC], np.diag(np.arange(SLOTS) < count)
    downstream, drifts = _currents(spaces)
    flows = (downstream[:, None] == np.arange(SLOTS)) & ~np.eye(SLOTS, dtype=bool) & itself.any(axis=0)

    plain, steep, red = _links(spaces, "links") | flows, _links(spaces, "yellow"), _links(spaces, "red")
    red |= red.T
    adjacent = (plain | plain.T | steep | steep.T) & ~red
    upstream = water[:, None] & water & ((drifts > drifts[:, None]) | flows.T)
    onward, climb = adjacent & ~upstream, water[:, None] & ~water
    on_land, in_water = adjacent & ~water & ~water[:, None], onward & water & water[:, None]
    costs = np.stack([adjacent | red, onward, onward * np.where(steep, STEEP_COST, 1), on_land, in_water])
    steps, toddles, points, dry, swims = _distances(costs, count)

    far_bank = (dry[:, music] < FAR).any(axis=1) & ~water
    landings = water & (adjacent & far_bank).any(axis=1)
    sources = np.array(sorted(np.flatnonzero(music), key=lambda space: (spaces[space].x, spaces[space].y)), int)
    fields = {
        "arrival": int(marked[Mark.ARRIVAL].argmax()),
        "music": music @ BITS,
        "entries": marked[Mark.ENTRY] @ BITS,
        "perches": (marked[Mark.ENTRY] & marked[Mark.SPECIAL] & red.any(axis=1)) @ BITS,
        "posts": marked[Mark.POST] @ BITS,
        "traps": marked[Mark.TRAP] @ BITS,
        "water": water @ BITS,
        "special": marked[Mark.SPECIAL] @ BITS,
        "helmet": marked[Mark.HELMET] @ BITS,
        "slopes": steep.any(axis=1) @ BITS,
        "far_bank": far_bank @ BITS,
        "beside": (adjacent | itself) @ BITS,
        "level": (onward & ~steep & ~climb) @ BITS,
        "steep": (onward & steep & ~climb) @ BITS,
        "crawl": (adjacent | red) @ BITS,
        "toddle": (onward & ~climb) @ BITS,
        "sight": adjacent @ BITS,
        "thread": (~itself & ~(water[:, None] & water)) @ BITS,
        "within": np.stack([(steps <= gap) @ BITS for gap in range(NEAR)], axis=1),
        "downstream": downstream,
        "drifts": drifts,
        "strokes": np.where(landings, swims, FAR).min(axis=1) * water,
        "nearest_music": sources[toddles[:, sources].argmin(axis=1)] if music.any() else NOWHERE,
        "to_music": points[:, music].min(axis=1, initial=FAR),
        "steps": steps,
        "toddles": toddles,
        "points": points,
    }
    tile: Any = blank(Tile)
    for name, value in fields.items():
        tile[name] = value
    return tile


@functools.lru_cache(maxsize=32)
def tile_maps(spaces: Rows[SpaceRow], walls: Rows[WallRow], fishhook_reach: int) -> Any:
    """A `Tile` for each room, with its map filled in. Each step is remembered, as most variants change no map."""
    tiles: Any = np.zeros(len(Room), dtype_of(Tile))
    for room, rows in by_tile(spaces).items():
        tiles[room] = layout(rows)
        tiles["sight"][room] |= _sight(rows, tuple(wall for wall in walls if wall.tile == room))
    tiles["thread"] &= (tiles["steps"] <= fishhook_reach) @ BITS
    return tiles


def route_problems(spaces: Rows[SpaceRow]) -> Iterator[str]:
    """Spaces that the game could not reach."""
    tile = layout(spaces)
    points, steps = tile.points[tile.arrival].tolist(), tile.steps[tile.arrival].tolist()
    for index, row in enumerate(spaces):
        if Mark.MUSIC in row.marks and points[index] >= FAR:
            advice = "by the mice, yet the music comes from there. Add a link that is not red or upstream."
        elif steps[index] >= FAR:
            advice = "by anyone. Link it to another space."
        else:
            continue
        yield f'{spaces.where(index)}: "{row.name}" cannot be reached from "{spaces[tile.arrival].name}" {advice}'
