"""Laying the chapter's dials out for the rules, and the names that replays use."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sim.games.cradle import checks
from sim.games.cradle.components import HeroRow, counted
from sim.games.cradle.dials import Dials
from sim.games.cradle.dice import COUNTER_BITS
from sim.games.cradle.maps import layout, route_problems, spaces_of, title
from sim.games.cradle.terms import (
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
)
from sim.kit import Rows, refuse


def _index(table: Rows[Any], name: str) -> int:
    found = table.find(name) if name else None
    return NONE if found is None else found


def _set_of(members: Iterable[int]) -> int:
    return sum({1 << member for member in members})


def _fill(record: Any, row: Any, **fields: Any) -> None:
    """A row's columns go to the record's fields of the same name, unless `fields` gives another value."""
    for name, value in (row._asdict() | fields).items():
        if name in record.dtype.names and not isinstance(value, tuple | str | None):
            record[name] = value


def _fill_band(band: Any, dials: Dials, entries: Iterable[str]) -> None:
    for number, name in map(counted, entries):
        band.of_kind[_index(dials.minions, name)] += number


def party_of(dials: Dials) -> list[HeroRow]:
    return [dials.heroes[_index(dials.heroes, name)] for name in dials.party]


def _lay_out_figures(dials: Dials, setup: Any) -> None:
    for record, hero in zip(setup.heroes, party_of(dials), strict=True):
        ranged, handy = hero.weapon in (Weapon.STAFF, Weapon.BOW), bool(checks.HANDY & set(hero.classes))
        ability = _index(dials.abilities, hero.ability)
        _fill(record, hero, classes=_set_of(hero.classes), ability=ability, ranged=ranged, handy=handy)
    setup.kind_count = len(dials.minions)
    for record, kind in zip(setup.kinds, dials.minions, strict=False):
        pool = {index: other.figures for index, other in enumerate(dials.minions) if other.figure == kind.figure}
        rat, roach = kind.figure == "rat", kind.figure == "roach"
        _fill(record, kind, pool=_set_of(pool), pool_figures=max(pool.values()), rat=rat, roach=roach)


def _lay_out_cards(dials: Dials, setup: Any) -> None:
    setup.face_count = len(dials.die)
    for number, face in enumerate(dials.die):
        setup.faces[number] = sum(getattr(face, symbol.name.lower()) << COUNTER_BITS * symbol for symbol in Symbol)
    setup.ability_count, setup.encounter_count = len(dials.abilities), len(dials.encounters)
    setup.search_count = sum(card.copies for card in dials.search_cards)
    for record, ability in zip(setup.abilities, dials.abilities, strict=False):
        _fill(record, ability, classes=_set_of(ability.classes or Calling))
    for record, card in zip(setup.search_cards, dials.search_cards, strict=False):
        _fill(record, card, classes=_set_of(card.classes or Calling))
    for record, encounter in zip(setup.encounters, dials.encounters, strict=False):
        _fill(record, encounter)
        _fill_band(record.surge, dials, encounter.surge)
        for band, entries in zip(record.stages, (encounter.early, encounter.middle, encounter.late), strict=True):
            _fill_band(band, dials, entries)


def _lay_out_tiles(dials: Dials, setup: Any) -> None:
    problems: list[str] = []
    for row in dials.tiles:
        tile, spaces = setup.tiles[row.tile], spaces_of(dials.spaces, row.tile)
        fields = layout(spaces, tuple(wall for wall in dials.walls if wall.tile == row.tile), dials.fishhook_reach)
        problems += route_problems(spaces, fields)
        _fill(
            tile,
            row,
            leads_to=NONE if row.leads_to is None else row.leads_to,
            search=_index(dials.search_cards, row.search),
            posted=_set_of(_index(dials.minions, counted(entry)[1]) for entry in row.posted),
            encounter=row.encounter and (row.tile != Room.DRAIN_PIPE or dials.drain_pipe_encounter),
            has_surge=bool(row.surge),
            **fields,
        )
        _fill_band(tile.minions, dials, row.minions)
        _fill_band(tile.surge, dials, row.surge)
    refuse(problems)


def _cautions(dials: Dials) -> Iterator[str]:
    for symbol, loss in {"star": "climb out of water or search", "sword": "hit in melee"}.items():
        if not any(getattr(face, symbol) for face in dials.die):
            yield f"No face of the die has a {symbol}, so nobody can {loss}."


def configure(dials: Dials, setup: Any) -> Iterator[str]:
    refuse(checks.problems(dials))
    _lay_out_figures(dials, setup)
    _lay_out_cards(dials, setup)
    _lay_out_tiles(dials, setup)
    return _cautions(dials)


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
