"""Where to move. Each tactic adds to the worth of the spaces that serve it, and the best space wins."""

from policies.cradle.style import Tactician
from policies.cradle.threats import (
    cheese_worth,
    gap_to_others,
    goes_wet,
    next_spot,
    prowlers,
    reach_chance,
    yet_to_act,
)
from sim.games.cradle.board import attackable
from sim.games.cradle.choices import can_open
from sim.games.cradle.sets import bit, count, has, lowest
from sim.games.cradle.state import Tile, View
from sim.games.cradle.terms import FAR, MICE, NEAR, NONE, NOWHERE, Action, Room, Route
from sim.kit import Array, act, kernel

STAYING = 0.01  # so that a mouse does not move for nothing
LEAVING = 0.5  # each step toward the way on, once there is nothing to fight
STANDOFF = 3  # a mouse that cannot attack lets the minions come, and strikes first
BANK_STROKES = 3  # the near bank counts as this many strokes from the far one


@kernel
def favour(worth: Array[float], spaces: int, amount: float) -> None:
    while spaces:
        worth[lowest(spaces)] += amount
        spaces &= spaces - 1


@kernel
def head_for(view: View, mind: Tactician, goal: int, pull: float, near_enough: int) -> None:
    """A move goes on past a mousetrap, so a trapped space counts as nearer by the points left."""
    table, tile = view.table, view.setup.tiles[view.table.room]
    spaces, here = mind.spaces if pull and goal != NOWHERE else 0, table.mice[view.seat].space
    while spaces:
        space = lowest(spaces)
        spaces &= spaces - 1
        gap = int(tile.points[space, goal])
        if has(table.traps & ~table.minion_spaces, space) and space != here:
            gap -= max(0, table.turn.points - int(tile.points[here, space]))
        mind.worth[space] -= pull * max(gap, near_enough)


@kernel
def line_up_attack(view: View, mind: Tactician) -> None:
    table, tile = view.table, view.setup.tiles[view.table.room]
    minions, ranged = attackable(table), view.setup.heroes[view.seat].ranged and not table.dust
    while minions:
        minion = lowest(minions)
        minions &= minions - 1
        space = table.minions[minion].space
        spaces = (tile.sight[space] | bit(space) if ranged else tile.beside[space]) & mind.spaces
        while spaces:
            mind.blow[lowest(spaces)] = max(mind.blow[lowest(spaces)], mind.value[minion])
            spaces &= spaces - 1


@kernel
def screen(view: View, mind: Tactician, ahead: int) -> None:
    """A minion makes for the nearest mouse, so one that stands nearer than Crumbles draws it off."""
    table, tile = view.table, view.setup.tiles[view.table.room]
    minions, soon = prowlers(view) & ~table.brodie, yet_to_act(table)
    stake = mind.screening * cheese_worth(table, mind)
    while minions:
        minion = lowest(minions)
        minions &= minions - 1
        space = table.minions[minion].space
        gap = int(tile.steps[space, table.crumbles if has(soon, minion) else ahead])
        if 0 < gap < NEAR and not view.setup.kinds[table.minions[minion].kind].ranged:
            if gap <= gap_to_others(table, tile, space, view.seat):
                favour(mind.worth, tile.within[space, gap - 1] & mind.spaces, stake * reach_chance(gap))


@kernel
def keep_safe(view: View, mind: Tactician, life: int) -> None:
    """A capture turns a page, so a badly wounded mouse keeps its distance."""
    table, tile = view.table, view.setup.tiles[view.table.room]
    minions, fear = prowlers(view) & ~table.brodie, -mind.caution / (life * life)
    while minions:
        figure = table.minions[lowest(minions)]
        minions &= minions - 1
        if view.setup.kinds[figure.kind].ranged:
            favour(mind.worth, tile.sight[figure.space] & mind.spaces, fear / 2)
        else:
            gap = min(gap_to_others(table, tile, figure.space, view.seat), NEAR - 1)
            favour(mind.worth, tile.within[figure.space, min(gap + 1, NEAR - 1)] & mind.spaces, fear / 2)
            favour(mind.worth, tile.within[figure.space, gap] & mind.spaces, fear / 2)


@kernel
def sweep_chance(tile: Tile, space: int, spare_move: bool) -> float:
    """Each turn in the water gives two moves, and a move that is not needed for swimming is an even chance to climb."""
    tries = 2 * (tile.drifts[space] - 1) + int(spare_move) - min(tile.strokes[space], 2)
    return 1 / bit(min(max(tries, 0), 20))


@kernel
def cross_water(view: View, mind: Tactician, ahead: int) -> None:
    """Get over to the far bank. If Crumbles is in the water, get to him or lend a paw from the bank."""
    table, tile, spare_move = view.table, view.setup.tiles[view.table.room], view.table.turn.has_action
    adrift = has(tile.water, table.crumbles)
    crossing = mind.crossing if table.crumbles != NOWHERE or not attackable(table) else mind.crossing / 8
    favour(mind.worth, mind.spaces & ~tile.water & ~tile.far_bank, -BANK_STROKES * crossing)
    spaces = mind.spaces & tile.water
    while spaces:
        space = lowest(spaces)
        spaces &= spaces - 1
        mind.worth[space] -= crossing * (1 + tile.strokes[space]) + mind.drowning * sweep_chance(
            tile, space, spare_move
        )
        if adrift and space == table.crumbles and spare_move:
            mind.worth[space] += mind.meeting / (1 + tile.strokes[space])
        elif adrift and space == table.crumbles:
            mind.worth[space] -= mind.meeting / 2  # it would only drag him downstream
        elif tile.downstream[space] == ahead != NOWHERE and not table.mice_on[ahead] & ~bit(view.seat):
            mind.worth[space] += mind.meeting
    if adrift:
        favour(mind.worth, tile.beside[ahead] & tile.far_bank & mind.spaces, mind.helping)


@kernel
def ride_current(view: View, mind: Tactician) -> None:
    """Go down the drain after Crumbles, but not before him: that is a capture."""
    table, tile = view.table, view.setup.tiles[view.table.room]
    gone, spaces, outflow = table.route == Route.WET, mind.spaces & tile.water, tile.water
    while spaces:
        space = lowest(spaces)
        spaces &= spaces - 1
        if gone:
            mind.worth[space] += 2 * mind.drowning / tile.drifts[space]
        elif space != table.crumbles and tile.drifts[space] <= tile.drifts[table.crumbles]:
            mind.worth[space] -= mind.drowning / tile.drifts[space]
    while outflow & (outflow - 1) and tile.drifts[lowest(outflow)] > 1:
        outflow &= outflow - 1
    head_for(view, mind, lowest(outflow), LEAVING if gone else mind.rushing, 0)


@kernel
def must_travel(view: View) -> bool:
    """One mouse at the way on is enough."""
    table, tile = view.table, view.setup.tiles[view.table.room]
    for mouse in range(MICE):
        if mouse != view.seat and has(tile.music, table.mice[mouse].space) and can_open(view.setup, table, mouse):
            return table.room == Room.SEWER and not has(tile.far_bank, table.mice[view.seat].space)
    return can_open(view.setup, table, view.seat)


@kernel
def tend_crumbles(view: View, mind: Tactician, ahead: int) -> None:
    table, tile = view.table, view.setup.tiles[view.table.room]
    cheese = table.mice[view.seat].cheese
    head_for(view, mind, table.crumbles, mind.escorting, 0)
    if mind.guarding and table.present:
        screen(view, mind, ahead)
    if cheese and not table.turn.shared:
        wanted = min(cheese, mind.feed_to - table.crumbles_cheese)
        if wanted > 0 and not has(tile.water, table.crumbles):
            mind.worth[table.crumbles] += mind.feeding * cheese_worth(table, mind) * wanted
        if mind.baits and not table.baited:
            favour(mind.worth, tile.helmet & mind.spaces, mind.feeding * cheese_worth(table, mind))


@kernel
def weigh_spaces(view: View, mind: Tactician, quarry: int) -> None:
    table, tile, hero = view.table, view.setup.tiles[view.table.room], view.setup.heroes[view.seat]
    me, ahead = table.mice[view.seat], NOWHERE
    spaces = mind.spaces = table.turn.reach | bit(me.space)
    while spaces:
        mind.worth[lowest(spaces)] = mind.blow[lowest(spaces)] = mind.peril[lowest(spaces)] = 0.0
        spaces &= spaces - 1
    mind.worth[me.space] = STAYING
    favour(mind.worth, table.traps & table.turn.reach, -mind.trap / (bit(hero.move) * (hero.life - me.wounds)))
    if table.crumbles != NOWHERE:
        ahead = next_spot(view)
        tend_crumbles(view, mind, ahead)
    wet = goes_wet(view, mind)
    if wet:
        ride_current(view, mind)
    elif tile.water:
        cross_water(view, mind, ahead)
    if quarry != NONE:
        can_attack = table.turn.has_action and not me.stunned
        if can_attack:
            line_up_attack(view, mind)
        head_for(view, mind, table.minions[quarry].space, mind.hunting, 1 if can_attack else STANDOFF)
        if mind.caution and hero.life - me.wounds <= 2:
            keep_safe(view, mind, hero.life - me.wounds)
    if tile.leads_to == NONE:
        head_for(view, mind, table.crumbles, LEAVING if quarry == NONE else 0.0, 0)
    elif not wet and must_travel(view):
        head_for(view, mind, tile.nearest_music[me.space], LEAVING if quarry == NONE else mind.rushing, 0)


@kernel
def map_peril(view: View, mind: Tactician) -> None:
    """The thefts that Crumbles can expect on each space, from minions that no other mouse draws off."""
    table, tile = view.table, view.setup.tiles[view.table.room]
    minions, soon = prowlers(view) & ~table.brodie, yet_to_act(table)
    while minions:
        minion = lowest(minions)
        minions &= minions - 1
        space = table.minions[minion].space
        walks = not view.setup.kinds[table.minions[minion].kind].ranged
        limit = gap_to_others(table, tile, space, view.seat) if walks else 0
        for steps in range(1, NEAR):
            favour(mind.peril, tile.within[space, min(steps, limit)] & mind.spaces, 0.33 if has(soon, minion) else 0.1)


@kernel
def crumbles_worth(view: View, mind: Tactician, space: int) -> float:
    """How good a space is for Crumbles."""
    table, tile = view.table, view.setup.tiles[view.table.room]
    worth = -cheese_worth(table, mind) * mind.peril[space]
    if goes_wet(view, mind):
        return worth - (mind.haste + mind.crossing) * min(tile.drifts[space], 2 * BANK_STROKES)
    if tile.music:
        worth -= mind.haste * int(tile.toddles[space, tile.nearest_music[space]])
    if has(tile.water, space):
        risk = sweep_chance(tile, space, table.turn.has_action)
        return worth - mind.ferrying * (1 + tile.strokes[space] / 4 + 2 * mind.drowning * risk)
    return worth - (mind.ferrying * 1.5 if tile.water and not has(tile.far_bank, space) else 0.0)


@kernel
def best_move(view: View, mind: Tactician, quarry: int) -> int:
    """The best move, with or without Crumbles; END if the mouse is best where it is."""
    table, turn = view.table, view.table.turn
    here = table.mice[view.seat].space
    weigh_spaces(view, mind, quarry)
    can_move, can_carry = has(mind.offered, Action.MOVE), has(mind.offered, Action.CARRY)
    if can_carry and mind.guarding:
        map_peril(view, mind)
    can_carry &= mind.haste > 0 or mind.peril[here] > 0 or view.setup.tiles[table.room].water != 0
    as_he_is = crumbles_worth(view, mind, here) if can_carry else 0.0
    stay = mind.worth[here] + mind.blow[here]
    best, most, spaces = act(Action.END, 0, 0), stay, turn.reach
    while spaces:
        space = lowest(spaces)
        spaces &= spaces - 1
        gain = mind.worth[space] + mind.blow[space] - stay
        success = 1 - 0.5 / bit(count(table.mice_on[space])) if has(turn.climbs, space) else 1.0
        if can_move and stay + success * gain > most:
            best, most = act(Action.MOVE, space, 0), stay + success * gain
        if can_carry:
            gain = success * (gain + crumbles_worth(view, mind, space) - as_he_is) - mind.pickup * (not turn.holding)
            if stay + gain > most:
                best, most = act(Action.CARRY, space, 0), stay + gain
    return best


@kernel
def wants_to_scurry(view: View, mind: Tactician, quarry: int) -> bool:
    """On dry land, when there is nothing to attack: is a second move worth more than a search?"""
    table, tile = view.table, view.setup.tiles[view.table.room]
    me, stride = table.mice[view.seat], view.setup.heroes[view.seat].move + 1
    if goes_wet(view, mind):
        return table.route == Route.WET
    if tile.water and (has(tile.water, table.crumbles) or not has(tile.far_bank, me.space)):
        return True
    if quarry != NONE:
        gap = int(tile.points[me.space, table.minions[quarry].space])
        straying = table.crumbles != NOWHERE and mind.escorting * tile.steps[me.space, table.crumbles] > 0.2
        return me.searched or straying or stride + 2 < gap < FAR
    if tile.leads_to == NONE:
        return me.space != table.crumbles
    gap = int(tile.points[me.space, tile.nearest_music[me.space]])
    return must_travel(view) and gap > (0 if me.searched or table.crumbles == NOWHERE else stride)
