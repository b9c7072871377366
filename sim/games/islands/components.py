"""The tables as piles of components, and the faults that they can have."""

import collections
import functools
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from sim.games.islands.dials import Clue, Dials, Feature, Mission, Object
from sim.games.islands.state import CLUES, MOST_HOLES, MOST_ISLANDS, MOST_STARTS
from sim.kit import Rows, name_key

TOUCHING = 1e-9  # circles may touch, whatever rounding makes of it
ROOM = {"island": (2, MOST_ISLANDS), "hole": (0, MOST_HOLES), "start": (2, MOST_STARTS), "board": (1, 1)}


def of_kind(board: Rows[Feature], kind: str) -> Rows[Feature]:
    return board.only(row.kind == kind for row in board)


def circles_of(features: Any) -> Any:
    return np.array([(row.x, row.y, row.radius) for row in features], float).reshape(-1, 3)


def copies_in_play(tile: Object, players: int) -> int:
    return tile.copies - (tile.blue if players == 2 else 0)


def missions_in_play(dials: Dials) -> Rows[Mission]:
    return dials.missions.only(row.copies > 0 and not (row.blue and dials.players == 2) for row in dials.missions)


def islands_showing(clues: Rows[Clue], islands: Rows[Feature]) -> list[int]:
    """For each clue, a bit for each island with its feature."""
    return list(_showing(clues, tuple(island.name for island in islands)))


@functools.lru_cache(maxsize=64)
def _showing(clues: Rows[Clue], names: tuple[str, ...]) -> tuple[int, ...]:
    islands = Rows(Clue(name, ()) for name in names)
    return tuple(sum({1 << (islands.find(name) or 0) for name in clue.islands}) for clue in clues)


def _repeats(rows: Rows[Any], column: str) -> Iterator[str]:
    seen = set()
    for index, row in enumerate(rows):
        name = name_key(getattr(row, column))
        if name and name in seen:
            yield f'{rows.where(index, column)}: an earlier row also has "{getattr(row, column)}". Change one.'
        seen.add(name)


def board_problems(board: Rows[Feature], players: int) -> Iterator[str]:
    yield from _repeats(board, "name")
    yield from _repeats(board, "symbol")
    for kind, (least, most) in (ROOM | {"start": (players, MOST_STARTS)}).items():
        rows = of_kind(board, kind)
        if len(rows) < least:
            yield f'{board.origin}: this game needs {least} or more rows of the kind "{kind}", not {len(rows)}.'
        if len(rows) > most:
            yield f'{rows.where(most, "kind")}: there is room for {most} of the kind "{kind}". Remove some.'
    for index, row in enumerate(board):
        if row.symbol and row.kind != "island":
            yield f"{board.where(index, 'symbol')}: only an island can repair damage. Clear this cell."
        if row.kind == "board" and (row.x or row.y):
            yield f"{board.where(index)}: places are measured from the board's middle. Set its x and y to 0."
    if all(island.symbol for island in of_kind(board, "island")):
        yield f"{board.origin}: no island can hold tiles. Add one without a symbol."
    yield from _overlaps(board)


def _overlaps(board: Rows[Feature]) -> Iterator[str]:
    features = board.only(row.kind != "board" for row in board)
    x, y, radius = circles_of(features).T
    for rim in of_kind(board, "board")[:1]:
        for index in np.flatnonzero(np.hypot(x, y) + radius > rim.radius + TOUCHING).tolist():
            yield f'{features.where(index)}: "{features[index].name}" reaches over the edge of the board. Move it in.'
    depth = radius + radius[:, None] - np.hypot(x - x[:, None], y - y[:, None])
    for later, earlier in np.argwhere(np.tril(depth, -1) > TOUCHING):
        yield (
            f'{features.where(later)}: "{features[later].name}" overlaps "{features[earlier].name}" '
            f"(row {features.numbers[earlier]}) by {depth[later, earlier]:.2g} cm. Move or shrink one."
        )


def damage_problems(dials: Dials) -> Iterator[str]:
    yield from _repeats(dials.damage, "symbol")
    for index, card in enumerate(dials.damage):
        if dials.board.find(card.symbol, "symbol") is None:
            yield (
                f'{dials.damage.where(index, "symbol")}: "{card.symbol}" has no repair island. '
                f"Give an island of {dials.board.origin} this symbol, or remove the row."
            )


def clue_problems(clues: Rows[Clue], islands: Rows[Feature]) -> Iterator[str]:
    yield from _repeats(clues, "name")
    if len(clues) < CLUES:
        yield f"{clues.origin}: a game draws {CLUES} clues, and there are {len(clues)}. Add some."
    lacking = {name for name in {name for clue in clues for name in clue.islands} if islands.find(name) is None}
    for index, clue in enumerate(clues):
        for name in sorted(lacking.intersection(clue.islands)):
            yield f"{clues.where(index, 'islands')}: {islands.lacks(name)}"
    if lacking:
        return
    shows = islands_showing(clues, islands)
    for a, b, c in itertools.combinations(range(len(clues)), CLUES):
        fitting = [row.name for place, row in enumerate(islands) if (shows[a] & shows[b] & shows[c]) >> place & 1]
        if len(fitting) != 1:
            yield (
                f'{clues.where(c, "islands")}: "{clues[c].name}", with "{clues[a].name}" (row {clues.numbers[a]}) and '
                f'"{clues[b].name}" (row {clues.numbers[b]}), fits {" and ".join(fitting) or "no island"}. '
                "Any three clues must fit exactly one."
            )


def mission_problems(dials: Dials) -> Iterator[str]:
    objects, missions = dials.objects, dials.missions
    yield from _repeats(objects, "name")
    for index, tile in enumerate(objects):
        if tile.blue > tile.copies:
            yield f"{objects.where(index, 'blue')}: {tile.blue} of only {tile.copies} tiles are blue. Lower it."
    for index, mission in enumerate(missions):
        for column in ("first", "second"):
            if objects.find(getattr(mission, column)) is None:
                yield f"{missions.where(index, column)}: {objects.lacks(getattr(mission, column))}"
    if (cards := sum(row.copies for row in missions_in_play(dials))) < dials.players:
        yield f"{missions.origin}: {dials.players} players need a mission each, and there are {cards}. Add some."


def ways_to_deadlock(dials: Dials) -> Iterator[str]:
    """Faults of the mission deck that can leave a player unable to earn three clues."""
    missions, players = missions_in_play(dials), dials.players
    asked: collections.Counter[int] = collections.Counter()
    short = set()
    for index, mission in enumerate(missions):
        for column in ("first", "second"):
            kind = dials.objects.find(getattr(mission, column)) or 0
            tiles = copies_in_play(dials.objects[kind], players)
            asked[kind] += mission.copies
            if asked[kind] > tiles and kind not in short:
                short.add(kind)
                yield (
                    f'{missions.where(index, column)}: with {players} players, "{dials.objects[kind].name}" is asked '
                    f"for more often than its {tiles} tiles can serve, so the game can deadlock."
                )
    cards = sum(row.copies for row in missions)
    needed = CLUES * players + (players - 1) * (dials.spare_missions != "none")
    if cards < needed:
        yield (
            f"{missions.where(len(missions) - 1)}: the deck ends after {cards} missions, and {players} players may "
            f"need {needed}, so the game can deadlock."
        )
