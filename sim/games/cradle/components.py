"""The rows of the chapter's tables, and the other values that each table might plausibly hold."""

import re
from typing import Annotated, Literal, NamedTuple

import numpy as np

from sim.games.cradle.terms import (
    MOST_MINIONS,
    MOST_STEPS,
    Calling,
    Effect,
    Find,
    Gait,
    Mark,
    Power,
    Room,
    Way,
    Weapon,
    Wound,
)
from sim.kit import Between, Key, Rows

Dice = Annotated[int, Between(0, 9)]
Life = Annotated[int, Between(1, 20)]
Place = Annotated[float, Between(-1000, 1000)]
Names = tuple[str, ...]


class TileRow(NamedTuple):
    tile: Room
    way_on: Way
    leads_to: Room | None
    minions: Names
    posted: Names
    encounter: bool
    mousetraps: bool
    surge: Names
    search: str = ""
    source: str = ""


class SpaceRow(NamedTuple):
    tile: Room
    name: str
    x: Place
    y: Place
    marks: tuple[Mark, ...]
    links: Names
    yellow: Names = ()
    red: Names = ()
    downstream: str = ""
    source: str = ""


class WallRow(NamedTuple):
    tile: Room
    x: tuple[Place, ...]
    y: tuple[Place, ...]
    source: str = ""


class FaceRow(NamedTuple):
    number: Annotated[int, Between(1, MOST_STEPS)]
    sword: bool
    shield: bool
    bow: bool
    star: bool
    cheese: bool
    source: str = ""


class HeroRow(NamedTuple):
    name: str
    classes: tuple[Calling, ...]
    life: Life
    battle: Dice
    defense: Dice
    lore: Dice
    move: Annotated[int, Between(0, MOST_STEPS)]
    weapon: Weapon
    weapon_dice: Dice
    armor: Dice
    power: Power
    ability: str = ""
    unverified: tuple[Literal["life", "battle", "defense", "lore", "move", "weapon_dice"], ...] = ()
    source: str = ""


class MinionRow(NamedTuple):
    name: str
    figure: Key
    figures: Annotated[int, Between(1, MOST_MINIONS)]
    battle: Dice
    defense: Dice
    life: Life
    ranged: bool
    large: bool
    aggressive: bool
    wound: Wound = Wound.PLAIN
    gait: Gait = Gait.WALKS
    source: str = ""


class AbilityRow(NamedTuple):
    name: str
    effect: Effect
    classes: tuple[Calling, ...]
    cost: Dice
    amount: Annotated[int, Between(0, 6)]
    unverified: tuple[Literal["cost", "amount"], ...] = ()
    source: str = ""


class EncounterRow(NamedTuple):
    name: str
    early: Names
    middle: Names
    late: Names
    surge: Names
    mousetraps: bool = False
    ambush: bool = False
    greedy: bool = False
    source: str = ""


class SearchRow(NamedTuple):
    name: str
    effect: Find
    amount: Dice
    classes: tuple[Calling, ...]
    copies: Annotated[int, Between(0, 200)] = 1
    source: str = ""


def counted(entry: str) -> tuple[int, str]:
    """An entry such as "3 Roach". Without a number it means one."""
    found = re.fullmatch(r"(\d{1,6})\s+(.*)", entry)
    return (int(found[1]), found[2]) if found else (1, entry)


def _nudged(value: int, rng: np.random.Generator) -> int:
    """One more or one less, a sixth of the time each. A value above 0 stays so."""
    return max(min(value, 1), value + int(rng.choice([-1, 0, 0, 0, 0, 1])))


def other_numbers(rows: Rows[HeroRow] | Rows[AbilityRow], rng: np.random.Generator) -> list[HeroRow | AbilityRow]:
    return [row._replace(**{name: _nudged(getattr(row, name), rng) for name in row.unverified}) for row in rows]  # type: ignore[arg-type]


def other_brodie(minions: Rows[MinionRow], rng: np.random.Generator) -> list[MinionRow]:
    life = int(rng.integers(1, 3))
    return [row if row.gait == Gait.WALKS else row._replace(life=life) for row in minions]


def other_tiles(tiles: Rows[TileRow], rng: np.random.Generator) -> list[TileRow]:
    drawn = bool(rng.integers(2))
    return [row._replace(encounter=drawn) if row.tile == Room.CRYSTAL_TUNNELS else row for row in tiles]


def other_walls(walls: Rows[WallRow], rng: np.random.Generator) -> list[WallRow]:
    across, up = rng.uniform(-0.3, 0.3, 2).tolist()
    return [row._replace(x=tuple(x + across for x in row.x), y=tuple(y + up for y in row.y)) for row in walls]


def other_encounters(cards: Rows[EncounterRow], rng: np.random.Generator) -> list[EncounterRow]:
    change = int(rng.integers(-1, 2))

    def changed(band: Names) -> Names:
        return tuple(f"{number + change * (number > 1)} {name}" for number, name in map(counted, band))

    return [row._replace(early=changed(row.early), middle=changed(row.middle), late=changed(row.late)) for row in cards]


def other_search_deck(cards: Rows[SearchRow], rng: np.random.Generator) -> list[SearchRow]:
    return [
        row._replace(copies=round(row.copies * 2 ** rng.uniform(-1, 1))) if row.copies > 1 else row for row in cards
    ]


def other_spaces(spaces: Rows[SpaceRow], rng: np.random.Generator) -> list[SpaceRow]:
    """The chapter's diagram as it might also be drawn."""
    northward, diggers = bool(rng.integers(2)), rng.permutation(["b", "c", "d", "e", "f", "h", "g"])
    moved = {
        (Room.TUNNEL_ENTRANCE, Mark.ARRIVAL): [rng.choice(["F", "i"])],
        (Room.TUNNEL_ENTRANCE, Mark.MUSIC): ["N1", "N2"] if northward else ["S"],
        (Room.SEWER, Mark.ARRIVAL): [rng.choice(["d3", "d4"] if northward else ["a3", "a4"])],
        (Room.SEWER, Mark.MUSIC): ["a3", "a4"] if northward else ["d3", "d4"],
        (Room.CRYSTAL_TUNNELS, Mark.ARRIVAL): ["S2" if northward else "N"],
        (Room.CRYSTAL_TUNNELS, Mark.POST): list(diggers[: rng.integers(3, 6)]),
        (Room.GUARDROOM, Mark.POST): [rng.choice(["b3", "c4", "b5", "d6"])],
    }
    rows = [
        row._replace(
            marks=tuple(
                mark for mark in Mark if (row.name in moved.get((row.tile, mark), [row.name] * (mark in row.marks)))
            )
        )
        for row in spaces
    ]
    return rows[::-1] if rng.integers(2) else rows
