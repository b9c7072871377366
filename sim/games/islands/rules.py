"""The course of a game: setting up, the choices of a turn, and the end."""

from sim.games.islands.damage import crash
from sim.games.islands.flight import distance, fly
from sim.games.islands.listing import allow_flights, allow_if
from sim.games.islands.memory import note_forgetting
from sim.games.islands.missions import (
    complete_mission,
    draw_mission,
    flip,
    is_deadlocked,
    may_claim,
    shuffle_missions,
    swap_blocked_missions,
    treasure_island,
)
from sim.games.islands.state import (
    CLUES,
    GONE,
    NONE,
    PLACES,
    ROUTES,
    Action,
    Chance,
    Event,
    Outcome,
    Row,
    State,
    Step,
)
from sim.kit import (
    NOBODY,
    PLAYING,
    Array,
    Choices,
    Rng,
    act,
    allow,
    first_of,
    hot,
    kernel,
    kind_of,
    note,
    seek,
    shuffle,
)
from sim.kit.compiled.shuffling import shuffle_by_lot


@kernel
def shuffle_numbers(rng: Rng, pile: Array[int], count: int) -> None:
    for card in range(count):
        pile[card] = card
    shuffle(rng, pile, count)


@kernel
def start(state: State, chance: Chance) -> None:
    """Start spaces are dealt at random, so that no seat owes its results to the board."""
    setup, table = state.setup, state.table
    for place in range(setup.tile_count):
        state.tiles[place] = setup.tiles[place]
        table.on_islands[setup.tiles[place]] += 1
    for place in range(setup.tile_count, PLACES):
        state.tiles[place] = GONE
    shuffle_by_lot(chance.damage, state.damage, setup.damage_marks, setup.damage_count)
    for card in range(setup.damage_count):
        state.damage[card] = setup.damage[state.damage[card]]
        table.in_deck[state.damage[card]] += 1
    shuffle(chance.tiles, state.tiles, setup.tile_count)
    shuffle_missions(state, chance.missions)
    shuffle_numbers(chance.clues, state.clues, setup.clue_count)
    shuffle_numbers(chance.starts, state.starts, setup.board.start_count)
    table.damage_left, table.missions_left, table.named = setup.damage_count, setup.mission_count, NONE
    state.winner = NOBODY
    for seat in range(setup.players):
        ship, space = table.ships[seat], setup.board.starts[state.starts[seat]]
        ship.x, ship.y, ship.island = space.x, space.y, NONE
        note(state, Event.START, seat, state.starts[seat], ship.x, ship.y)
        draw_mission(state, seat)
    settle_missions(state, chance)


@kernel
def settle_missions(state: State, chance: Chance) -> None:
    """After anything that can leave a mission impossible."""
    swap_blocked_missions(state, chance.tiles)
    if is_deadlocked(state):
        note(state, Event.DEADLOCK, NOBODY)
        state.outcome = Outcome.DEADLOCK


@hot
def end_turn(state: State) -> None:
    table = state.table
    state.logbooks[state.seat].turns += 1
    if state.outcome != PLAYING:
        return
    state.turn += 1
    state.seat = (state.seat + 1) % state.setup.players
    while table.ships[state.seat].out:
        state.seat = (state.seat + 1) % state.setup.players
    table.step, table.named, table.flown, table.flipped = Step.CHOOSE, NONE, False, False
    if state.log:
        note_forgetting(state)


@kernel
def has_tiles(state: State, island: int) -> bool:
    for place in range(state.setup.first_place[island], state.setup.first_place[island + 1]):
        if state.tiles[place] != GONE:
            return True
    return False


@hot
def steer(state: State, route: int, stop_short: bool, chance: Chance) -> bool:
    """Fly the route. Says whether the turn goes on, as it does on an island with something to do."""
    board, ship, logbook = state.setup.board, state.table.ships[state.seat], state.logbooks[state.seat]
    seek(chance.steering[state.seat], logbook.flights)
    logbook.flights += 1
    state.table.flown = True
    met = fly(state, route, stop_short, chance.steering[state.seat])
    if met >= board.islands:
        crash(state, met)
        return False
    if met == NONE:
        note(state, Event.STOP, state.seat, ship.x, ship.y)
        if ship.island != NONE:
            left_behind = board.circles[ship.island]
            if distance(left_behind, ship.x, ship.y) > left_behind.radius:
                ship.island = NONE
        return False
    ship.island, state.table.step = met, Step.ARRIVED
    note(state, Event.ARRIVE, state.seat, met, ship.x, ship.y)
    return may_claim(state.setup, ship) or (has_tiles(state, met) and not state.table.flipped)


@hot
def investigate(state: State, tile: int, chance: Chance) -> bool:
    """Flip one of the island's tiles. Says whether the turn goes on, which only one reading allows."""
    ship = state.table.ships[state.seat]
    if not flip(state, state.setup.first_place[ship.island] + tile, chance):
        return False
    complete = ship.wanted[0] == NONE and ship.wanted[1] == NONE
    if complete:
        complete_mission(state, chance)
    settle_missions(state, chance)
    return complete and ship.clues_seen == CLUES and state.setup.same_turn_flight and not state.table.flown


@kernel
def claim(state: State, chance: Chance) -> None:
    """A wrong claim leaves the clues hidden, but shows the others one island where the treasure is not."""
    table, ship = state.table, state.table.ships[state.seat]
    if ship.island == treasure_island(state):
        note(state, Event.WIN, state.seat, ship.island)
        state.outcome, state.winner = Outcome.WON, state.seat
        return
    note(state, Event.WRONG, state.seat, ship.island)
    ship.out = True
    table.ruled_out |= 1 << ship.island
    still_in, survivor = 0, NOBODY
    for seat in range(state.setup.players):
        if not table.ships[seat].out:
            still_in, survivor = still_in + 1, seat
    if still_in == 0:
        state.outcome = Outcome.NO_WINNER
    elif still_in == 1 and state.setup.survivor_wins:
        note(state, Event.SURVIVE, survivor)
        state.outcome, state.winner = Outcome.WON, survivor
    else:
        settle_missions(state, chance)


@hot
def legal(state: State, choices: Choices) -> None:
    setup, table, ship = state.setup, state.table, state.table.ships[state.seat]
    if table.step == Step.STEER:
        allow(choices, Action.STRAIGHT)
        for route in range(1, ROUTES):
            allow(choices, act(Action.DETOUR, route))
        for route in range(ROUTES):
            allow(choices, act(Action.STOP_SHORT, route))
        allow(choices, Action.HOVER)
        return
    if ship.island != NONE and not table.flipped:
        first, kind = setup.first_place[ship.island], Action.FLIP if table.flown else Action.STAY
        for place in range(first, setup.first_place[ship.island + 1]):
            allow_if(choices, act(kind, place - first), state.tiles[place] != GONE)
    if ship.island != NONE and may_claim(setup, ship):
        allow(choices, Action.CLAIM)
    if table.step == Step.CHOOSE:
        allow_flights(choices, setup.board.islands, ship.island)
    if table.flown or table.flipped:
        allow(choices, Action.PASS)


@hot
def apply(state: State, action: int, chance: Chance) -> None:
    kind, detail, ship = kind_of(action), first_of(action), state.table.ships[state.seat]
    goes_on = False
    if kind == Action.FLY:
        note(state, Event.FLY, state.seat, detail, ship.x, ship.y)
        state.table.step, state.table.named, goes_on = Step.STEER, detail, True
    elif Action.STRAIGHT <= kind <= Action.STOP_SHORT:
        goes_on = steer(state, detail, kind == Action.STOP_SHORT, chance)
    elif kind == Action.HOVER:
        note(state, Event.STOP, state.seat, ship.x, ship.y)
    elif kind == Action.CLAIM:
        claim(state, chance)
    elif kind != Action.PASS:
        goes_on = investigate(state, detail, chance)
    if not goes_on:
        end_turn(state)


@kernel
def share_of_win(state: State, seat: int) -> float:
    """As a multiple of an even share. A game that nobody won says nothing of the seats, and so has no value."""
    if state.winner == NOBODY:
        return float(NONE)
    return float(state.setup.players) if state.winner == seat else 0.0


@kernel
def score(state: State, row: Row) -> None:
    minutes_per_turn = state.setup.seconds_per_turn / 60
    row.winner, row.skipped_draws = state.winner, state.skipped_draws
    row.winning_start = NONE if state.winner == NOBODY else state.starts[state.winner]
    row.first_seat_share = share_of_win(state, 0)
    row.last_seat_share = share_of_win(state, state.setup.players - 1)
    for seat in range(state.setup.players):
        ship, logbook = state.table.ships[seat], state.logbooks[seat]
        row.turns_taken[seat], row.seat_minutes[seat] = logbook.turns, logbook.turns * minutes_per_turn
        row.seat_flights[seat], row.seat_crashes[seat] = logbook.flights, logbook.crashes
        row.seat_repairs[seat], row.clues_seen[seat] = logbook.repairs, ship.clues_seen
        row.flights += logbook.flights
        row.crashes += logbook.crashes
        row.repairs += logbook.repairs
        row.missions_done += ship.missions_done
        row.wrong_claims += int(ship.out)
    row.minutes = state.turn * minutes_per_turn
