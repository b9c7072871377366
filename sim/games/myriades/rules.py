"""Myriades' rules: the race for each card. Every seat has a clock, and the one whose clock is earliest acts next."""

import math

from sim.games.myriades.puzzle import (
    gap_between,
    is_current,
    is_whole,
    island_of,
    lift,
    look,
    reorder,
    rethink,
    scatter,
    turn,
)
from sim.games.myriades.state import (
    CORNERS,
    PER_TILE,
    SECOND,
    STARTING_TILES,
    TILES,
    Action,
    Chance,
    Event,
    Outcome,
    Player,
    Row,
    State,
)
from sim.kit import (
    NOBODY,
    PLAYING,
    TRUNCATED,
    Choices,
    Rng,
    act,
    allow,
    below,
    draw,
    first_of,
    kernel,
    kind_of,
    normal,
    note,
    second_of,
    seek,
)

COMEBACK = 2  # cards behind
PRECEDENCES = 8


@kernel
def tiles_of(state: State, seat: int) -> int:
    setup, cards = state.setup, state.cards[seat]
    if setup.handicap[seat]:
        return STARTING_TILES
    return STARTING_TILES + int(cards >= setup.fourth_tile_at) + int(cards >= setup.fifth_tile_at)


@kernel
def start(state: State, chance: Chance) -> None:
    state.leader = NOBODY
    for card in range(state.setup.card_count):
        state.deck[card] = card
    reveal(state, chance)


@kernel
def set_pace(state: State, seat: int, rng: Rng) -> None:
    """An uneven player has good rounds and bad ones."""
    usual, pace, spread = state.setup.pace[seat], state.players[seat].pace, state.setup.unevenness[seat]
    seek(rng, state.turn)
    slowness = math.exp(spread * normal(rng)) if spread else 1.0
    pace.count, pace.turn = math.ceil(usual.count * slowness), math.ceil(usual.turn * slowness)
    pace.flip = math.ceil(usual.flip * slowness)


@kernel
def reveal(state: State, chance: Chance) -> None:
    setup, top = state.setup, state.turn - 1
    state.card, state.revealed = draw(chance.deck, state.deck, top, setup.card_count), state.resumes
    note(state, Event.REVEAL, NOBODY, state.revealed / SECOND, state.card)
    for seat in range(setup.players):
        player = state.players[seat]
        player.prophecy, player.clock = setup.cards[state.card], state.revealed
        player.notes.tiles = tiles_of(state, seat)
        set_pace(state, seat, chance.form[seat])
        seek(chance.lie[seat], state.turn)
        seek(chance.counting[seat], state.turn)
        scatter(player, setup.order_matters, chance.lie[seat])
        # A new order for ties in each round, so that no seat is favoured.
        place = below(chance.ties, seat + 1)
        state.by_precedence[seat] = state.by_precedence[place]
        state.by_precedence[place] = seat
    for place in range(setup.players):
        state.players[state.by_precedence[place]].precedence = place
    state.seat = state.by_precedence[0]


@kernel
def earliest(state: State) -> int:
    first = state.players[0].clock * PRECEDENCES + state.players[0].precedence
    for seat in range(1, state.setup.players):
        first = min(first, state.players[seat].clock * PRECEDENCES + state.players[seat].precedence)
    return state.by_precedence[first % PRECEDENCES]


@kernel
def tap(state: State, player: Player) -> bool:
    """Play stops while the island is checked. Returns whether it is right."""
    setup, notes = state.setup, player.notes
    if player.clock < state.resumes:
        player.clock = state.resumes  # a rival's tap is still being checked
        return False
    state.resumes = player.clock + setup.check
    notes.gap = gap_between(island_of(setup, player, notes.placed), player.prophecy)
    if notes.gap == 0 and player.wrong_orders == 0:
        return True
    note(state, Event.FALSE_TAP, state.seat, player.clock / SECOND)
    state.false_taps += 1
    for tile in range(notes.tiles):
        if is_current(notes, tile):
            notes.gaps[tile, notes.corner[tile]] = notes.gap
    for seat in range(setup.players):
        if setup.tap_stops_thinking or seat == state.seat:
            state.players[seat].clock += setup.check
    return False


@kernel
def take_card(state: State, player: Player) -> None:
    seat, tiles = state.seat, player.notes.tiles
    state.cards[seat] += 1
    solving = (player.clock - state.revealed) / SECOND
    note(state, Event.TAKE, seat, player.clock / SECOND, solving, tiles, state.card, state.cards[seat])
    leads = True
    for rival in range(state.setup.players):
        behind = state.cards[seat] - state.cards[rival]
        state.players[rival].deficit = max(state.players[rival].deficit, behind)
        leads = leads and (rival == seat or behind > 0)
    if leads:
        state.lead_changes += int(state.leader != NOBODY and state.leader != seat)
        state.leader = seat
    if state.cards[seat] == state.setup.cards_to_win:
        note(state, Event.CAPTAIN, seat, state.resumes / SECOND)
        state.outcome = Outcome.CAPTAIN
        return
    for tile in range(tiles, tiles_of(state, seat)):
        note(state, Event.NEW_TILE, seat, tile + 1)


@kernel
def legal(state: State, choices: Choices) -> None:
    """A seat that is sure of its island taps at once."""
    setup, player = state.setup, state.players[state.seat]
    notes = player.notes
    if notes.gap == 0:
        allow(choices, Action.REORDER if player.wrong_orders else Action.TAP)
        return
    # Written in place for all five tiles and then cut short: through `allow`, this would be a quarter of the work.
    if setup.blind_search:
        for tile in range(TILES):
            for corner in range(CORNERS):
                choices.actions[CORNERS * tile + corner] = act(Action.TURN, tile, corner)
        choices.count = CORNERS * notes.tiles
    else:
        for tile in range(TILES):
            choices.actions[PER_TILE * tile] = act(Action.LOOK, tile)
            for corner in range(CORNERS):
                choices.actions[PER_TILE * tile + 1 + corner] = act(Action.TURN, tile, corner)
        choices.count = PER_TILE * notes.tiles
    for tile in range(TILES):
        choices.actions[choices.count] = act(Action.LIFT, tile)
        choices.count += (notes.placed >> tile) & 1
    if not notes.placed:
        allow(choices, Action.RETHINK)
        if not setup.blind_search:
            allow(choices, Action.SURVEY)
    if setup.free_taps and is_whole(notes):
        allow(choices, Action.TAP)


@kernel
def apply(state: State, action: int, chance: Chance) -> None:
    kind, tile = kind_of(action), first_of(action)
    player, counting = state.players[state.seat], chance.counting[state.seat]
    if kind in (Action.LOOK, Action.SURVEY):
        for each in range(tile, tile + 1 if kind == Action.LOOK else player.notes.tiles):
            look(state, player, each, counting)
    elif kind == Action.TURN:
        turn(state, player, tile, second_of(action), counting)
    elif kind == Action.LIFT:
        lift(state, player, tile)
    elif kind == Action.RETHINK:
        rethink(state, player)
    elif kind == Action.REORDER:
        reorder(state, player)
    elif tap(state, player):
        take_card(state, player)
        if state.outcome == PLAYING:
            state.turn += 1
            state.resumes += state.setup.reveal
            reveal(state, chance)
        return
    state.seat = earliest(state)
    if state.players[state.seat].clock > state.revealed + state.setup.patience:
        state.outcome = TRUNCATED
        note(state, Event.TIME_UP, NOBODY, elapsed(state) / SECOND, state.card)


@kernel
def elapsed(state: State) -> int:
    """Ticks since the first reveal."""
    if state.outcome == Outcome.CAPTAIN:
        return state.resumes
    return min(state.players[state.seat].clock, state.revealed + state.setup.patience)


@kernel
def score(state: State, row: Row) -> None:
    setup, ticks = state.setup, elapsed(state)
    row.seconds, row.rounds = ticks / SECOND, state.turn
    row.lead_changes, row.false_taps = state.lead_changes, state.false_taps
    for seat in range(setup.players):
        row.cards_won[seat] = state.cards[seat]
    row.winner, row.deficit, row.rank = NOBODY, -1, -1
    if state.outcome == Outcome.CAPTAIN:
        row.winner, row.deficit = state.seat, state.players[state.seat].deficit
        for rank in range(setup.rank_count if setup.players == 1 else 0):
            if ticks <= setup.rank_limit[rank]:
                row.rank = rank
    row.comeback = row.deficit >= COMEBACK
