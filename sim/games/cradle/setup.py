"""Laying the chapter's dials out for the rules, and the names that replays use.

An analysis builds hundreds of variants that differ in a value or two, so the records of each table are remembered.
"""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from sim.games.cradle import checks
from sim.games.cradle.cautions import cautions
from sim.games.cradle.components import (
    RAT,
    ROACH,
    AbilityRow,
    EncounterRow,
    FaceRow,
    HeroRow,
    MinionRow,
    Names,
    SearchRow,
    TileRow,
    chooses_card,
    names_of,
    numbers_in,
)
from sim.games.cradle.dials import ENCOUNTER_DIALS, Dials
from sim.games.cradle.dice import COUNTER_BITS
from sim.games.cradle.maps import tile_maps, title
from sim.games.cradle.state import Ability, Encounter, Hero, Kind, SearchCard
from sim.games.cradle.terms import (
    ANY_CARD,
    MOST_KINDS,
    MOST_MINIONS,
    NONE,
    SLOTS,
    Achievement,
    Calling,
    Cause,
    Find,
    Gait,
    Room,
    Symbol,
    Weapon,
    set_of,
)
from sim.kit import Record, Rows, name_key, refuse
from sim.kit.declaring.records import dtype_of

Columns = dict[str, Any]


def _index(table: Rows[Any], name: str) -> int:
    found = table.find(name) if name else None
    return NONE if found is None else found


def _records(record: type[Record], rows: Sequence[Any], **columns: Sequence[Any]) -> Any:
    """A record for each row. A field comes from `columns`, or else from the rows' column of the same name."""
    records: Any = np.zeros(len(rows), dtype_of(record))
    for name in records.dtype.names:
        field = records[name]["of_kind"] if records[name].dtype.names else records[name]
        field[:] = columns[name] if name in columns else [getattr(row, name) for row in rows]
    return records


def _band(entries: Names, kinds: Names) -> tuple[int, ...]:
    return numbers_in(entries, kinds) + (0,) * (MOST_KINDS - len(kinds))


def party_of(dials: Dials) -> list[HeroRow]:
    return [dials.heroes[_index(dials.heroes, name)] for name in dials.party]


@functools.lru_cache(maxsize=256)
def _heroes(names: Names, heroes: Rows[HeroRow], abilities: Rows[AbilityRow]) -> Any:
    party = [heroes[_index(heroes, name)] for name in names]
    return _records(
        Hero,
        party,
        classes=[set_of(hero.classes) for hero in party],
        ability=[ANY_CARD if chooses_card(hero, abilities) else _index(abilities, hero.ability) for hero in party],
        ranged=[hero.weapon in (Weapon.STAFF, Weapon.BOW) for hero in party],
        handy=[bool(checks.HANDY & set(hero.classes)) for hero in party],
    )


@functools.lru_cache(maxsize=256)
def _kinds(minions: Rows[MinionRow]) -> Any:
    pools = [[index for index, other in enumerate(minions) if other.figure == kind.figure] for kind in minions]
    return _records(
        Kind,
        minions,
        pool=[set_of(pool) for pool in pools],
        pool_figures=[max(minions[index].figures for index in pool) for pool in pools],
        rat=[kind.figure == RAT for kind in minions],
        roach=[kind.figure == ROACH for kind in minions],
    )


@functools.lru_cache(maxsize=256)
def _cards(record: type[Record], cards: Rows[AbilityRow] | Rows[SearchRow]) -> Any:
    return _records(record, cards, classes=[set_of(card.classes or Calling) for card in cards])


@functools.lru_cache(maxsize=256)
def _faces(die: Rows[FaceRow]) -> list[int]:
    return [sum(getattr(face, symbol.name.lower()) << COUNTER_BITS * symbol for symbol in Symbol) for face in die]


@functools.lru_cache(maxsize=256)
def _encounters(cards: Rows[EncounterRow], kinds: Names) -> Any:
    stages = [[_band(entries, kinds) for entries in (card.early, card.middle, card.late)] for card in cards]
    return _records(Encounter, cards, stages=stages, surge=[_band(card.surge, kinds) for card in cards])


@functools.lru_cache(maxsize=256)
def _printed_on_tiles(tiles: Rows[TileRow], kinds: Names, searches: Names) -> Columns:
    """The fields of every `Tile` that are not its map."""
    rows, finds = sorted(tiles, key=lambda row: row.tile), list(map(name_key, searches))
    columns: Columns = {
        "way_on": [row.way_on for row in rows],
        "leads_to": [NONE if row.leads_to is None else row.leads_to for row in rows],
        "search": [finds.index(name_key(row.search)) if row.search else NONE for row in rows],
        "posted": [set_of(np.flatnonzero(numbers_in(row.posted, kinds)).tolist()) for row in rows],
        "encounter": [row.encounter for row in rows],
        "mousetraps": [row.mousetraps for row in rows],
        "has_surge": [bool(row.surge) for row in rows],
    }
    bands = {"minions": [_band(row.minions, kinds) for row in rows], "surge": [_band(row.surge, kinds) for row in rows]}
    return {name: np.array(values) for name, values in (columns | bands).items()}


def configure(dials: Dials, setup: Any) -> Iterator[str]:
    refuse(checks.problems(dials))
    kinds = names_of(dials.minions)
    tables = {
        "heroes": _heroes(dials.party, dials.heroes, dials.abilities),
        "kinds": _kinds(dials.minions),
        "abilities": _cards(Ability, dials.abilities),
        "encounters": _encounters(dials.encounters, kinds),
        "search_cards": _cards(SearchCard, dials.search_cards),
        "tiles": tile_maps(dials.spaces, dials.walls, dials.fishhook_reach),
        "faces": _faces(dials.die),
    }
    for name, records in tables.items():
        setup[name][: len(records)] = records
    setup["face_count"], setup["kind_count"], setup["ability_count"] = len(dials.die), len(kinds), len(dials.abilities)
    setup["encounter_count"] = len(dials.encounters)
    setup["search_count"] = sum(card.copies for card in dials.search_cards)
    tiles = setup["tiles"]
    for name, values in _printed_on_tiles(dials.tiles, kinds, names_of(dials.search_cards)).items():
        (tiles[name]["of_kind"] if values.ndim > 1 else tiles[name])[:] = values
    for room, dial in ENCOUNTER_DIALS.items():
        tiles["encounter"][room] &= getattr(dials, dial)
    return cautions(dials)


def labels(dials: Dials) -> dict[str, Sequence[str]]:
    """Figures and spaces are numbered as `board.name_of` and `board.spot` have it."""
    friends = [*(hero.name for hero in party_of(dials)), "Crumbles"]
    minions = [
        f"{kind.name} {number + 1}" if kind.gait == Gait.WALKS else kind.name
        for kind in dials.minions
        for number in range(MOST_MINIONS)
    ]
    names = [[row.name for row in dials.spaces if row.tile == room] for room in Room]
    return {
        "figures": friends + minions,
        "initiative": friends + [kind.name for kind in dials.minions],
        "spaces": [name for tile in names for name in tile + ["nowhere"] * (SLOTS - len(tile))],
        "rooms": [title(room) for room in Room],
        "abilities": [card.name for card in dials.abilities],
        "encounters": [card.name for card in dials.encounters],
        "finds": [card.name for card in dials.search_cards],
        "items": [item.name.lower() for item in Find],
        "causes": [cause.name.lower() for cause in Cause],
        "achievements": [achievement.name.title() for achievement in Achievement],
    }
