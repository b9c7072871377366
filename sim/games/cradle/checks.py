"""Checking the chapter's tables against one another."""

from collections.abc import Iterable, Iterator
from typing import Any

from sim.games.cradle.components import counted
from sim.games.cradle.dials import Dials
from sim.games.cradle.maps import naming_problems, spaces_of, title
from sim.games.cradle.terms import MICE, MOST_MINIONS, MOST_SEARCH_ROWS, Calling, Gait, Mark, Room, Way
from sim.kit import Rows

HANDY = {Calling.TINKERER, Calling.SCAMP}
LAST_ROOMS = (Room.ALCHEMIST_CHAMBER, Room.GUARDROOM)


def problems(dials: Dials) -> Iterator[str]:
    if dials.crumbles_cheese > dials.crumbles_limit:
        yield f"crumbles_cheese: he can hold only {dials.crumbles_limit}. Lower it, or raise crumbles_limit."
    for table in (dials.heroes, dials.minions, dials.abilities, dials.encounters, dials.search_cards):
        yield from _twins(table)
    yield from _party(dials)
    yield from _cards(dials)
    yield from _tiles(dials)
    yield from _spaces(dials)


def _twins(table: Rows[Any]) -> Iterator[str]:
    for index, row in enumerate(table):
        if table.find(row.name) != index:
            yield f"{table.where(index, 'name')}: an earlier row has this name. Rename one."


def _party(dials: Dials) -> Iterator[str]:
    heroes = dials.heroes
    found = [heroes.find(name) for name in dials.party]
    party = [heroes[index] for index in found if index is not None]
    if len(party) < len(found):
        yield from (f"party: {heroes.lacks(name)}" for name in dials.party if heroes.find(name) is None)
    elif len(party) != MICE or len(set(party)) != MICE:
        yield f"party: name {MICE} different heroes, as in Collin, Nez, Tilda, Filch."
    elif not any(HANDY & set(hero.classes) for hero in party):
        able = " or ".join(hero.name for hero in heroes if HANDY & set(hero.classes)) or "one in the heroes table"
        yield f"party: the chapter needs a tinkerer or scamp. Include {able}."
    for index, hero in enumerate(heroes):
        card = dials.abilities.find(hero.ability) if hero.ability else None
        if not hero.classes:
            yield f"{heroes.where(index, 'classes')}: a hero needs a class. Name one."
        elif hero.ability and card is None:
            yield f"{heroes.where(index, 'ability')}: {dials.abilities.lacks(hero.ability)}"
        elif card is not None and (wanted := dials.abilities[card].classes) and not set(wanted) & set(hero.classes):
            yield f"{heroes.where(index, 'ability')}: {hero.name} is not of this card's class. Choose another."


def _band(dials: Dials, where: str, band: Iterable[str], *, brodie: bool = False) -> Iterator[str]:
    total = 0
    for number, name in map(counted, band):
        kind, total = dials.minions.find(name), total + number
        if kind is None:
            yield f"{where}: {dials.minions.lacks(name)}"
        elif (dials.minions[kind].gait != Gait.WALKS) != brodie:
            yield f'{where}: Brodie is posted in the Guardroom, and is alone there. Remove "{name}".'
    if total > MOST_MINIONS:
        yield f"{where}: a tile has room for {MOST_MINIONS} minions. Lower the numbers."


def _cards(dials: Dials) -> Iterator[str]:
    for index, card in enumerate(dials.encounters):
        for column in ("early", "middle", "late", "surge"):
            yield from _band(dials, dials.encounters.where(index, column), getattr(card, column))
    deck = dials.search_cards
    if len(deck) > MOST_SEARCH_ROWS:
        yield f"{deck.where(MOST_SEARCH_ROWS)}: search_cards has room for {MOST_SEARCH_ROWS} rows. Use copies."
    if not any(card.copies for card in deck):
        yield f"{deck.origin}: the search deck is empty. Give a card at least one copy."


def _tiles(dials: Dials) -> Iterator[str]:
    tiles = dials.tiles
    onward = {row.tile: row.leads_to for row in tiles}
    yield from (f"{tiles.origin}: the {title(room)} has no row. Add one." for room in Room if room not in onward)
    for index, row in enumerate(tiles):
        for column in ("minions", "surge"):
            yield from _band(dials, tiles.where(index, column), getattr(row, column))
        yield from _band(dials, tiles.where(index, "posted"), row.posted, brodie=row.tile == Room.GUARDROOM)
        if any(counted(entry)[0] != 1 for entry in row.posted):
            yield f"{tiles.where(index, 'posted')}: each post holds one of each kind named. Remove the number."
        if row.tile == Room.GUARDROOM and (row.minions or row.surge or row.encounter):
            yield f"{tiles.where(index)}: Brodie is alone in the Guardroom. Remove its other minions and encounter."
        if row.search and dials.search_cards.find(row.search) is None:
            yield f"{tiles.where(index, 'search')}: {dials.search_cards.lacks(row.search)}"
        last = row.tile in LAST_ROOMS
        if last != (row.way_on == Way.NONE) or last != (row.leads_to is None):
            yield (
                f"{tiles.where(index, 'leads_to')}: the chapter ends in the Alchemist Chamber and the Guardroom. "
                "Give every other tile a way on and a tile that it leads to, and those two neither."
            )
    starts = (Room.TUNNEL_ENTRANCE, Room.DRAIN_PIPE)
    for start in starts:
        room: Room | None = start
        seen = {Room.TUNNEL_ENTRANCE, start} | ({Room.SEWER} if start == Room.DRAIN_PIPE else set())
        while room is not None and (after := onward.get(room)) not in seen:
            seen |= {after} if after is not None else set()
            room = after
        if room is not None:
            index = [row.tile for row in tiles].index(room)
            yield f"{tiles.where(index, 'leads_to')}: this leads back to an earlier tile. Name a later one."


def _spaces(dials: Dials) -> Iterator[str]:
    for index, wall in enumerate(dials.walls):
        if len(wall.x) != len(wall.y) or len(wall.x) < 2:
            yield f"{dials.walls.where(index)}: a wall needs two or more corners. Give an x and a y for each."
    for tile in dials.tiles:
        spaces, name = spaces_of(dials.spaces, tile.tile), title(tile.tile)
        yield from naming_problems(spaces, tile.tile)
        guardroom = tile.tile == Room.GUARDROOM
        needed = {Mark.ARRIVAL: True, Mark.MUSIC: not guardroom, Mark.ENTRY: not guardroom, Mark.POST: tile.posted}
        for mark, wanted in needed.items():
            marked = [index for index, row in enumerate(spaces) if mark in row.marks]
            single = mark == Mark.ARRIVAL or (tile.tile, mark) in (
                (Room.GUARDROOM, Mark.POST),
                (Room.ALCHEMIST_CHAMBER, Mark.MUSIC),
            )
            if wanted and not marked:
                where = spaces.where(0, "marks") if spaces else spaces.origin
                yield f'{where}: no space of the {name} is marked "{mark.name.lower()}". Mark one.'
            elif single and len(marked) > 1:
                yield f'{spaces.where(marked[1], "marks")}: the {name} has another "{mark.name.lower()}". Keep one.'
        for index, row in enumerate(spaces):
            if {Mark.ARRIVAL, Mark.POST} <= set(row.marks):
                yield f"{spaces.where(index, 'marks')}: the mice fill the space where they arrive. Move the post."
