"""Echo's rules, from the first deal to sunrise."""

from sim.games.echo.hearing import discuss, listen, play_clue
from sim.games.echo.state import (
    MOST_CLUES,
    PLAIN,
    ROOMS,
    TRAITS,
    UNKNOWN,
    Action,
    Agreement,
    Chance,
    Event,
    Outcome,
    Row,
    State,
    Step,
)
from sim.kit import NOBODY, Choices, Rng, act, allow, below, draw, first_of, kernel, kind_of, note, seek
from sim.kit.compiled.shuffling import shuffle_by_lot


@kernel
def left_of(state: State, seat: int) -> int:
    return seat + 1 if seat + 1 < state.setup.players else 0


@kernel
def clues_this_round(state: State) -> int:
    return state.setup.track[state.turn - 1]


@kernel
def start(state: State, chance: Chance) -> None:
    """Seat 0 is the oldest player, and so the first Ghost."""
    shuffle_by_lot(chance.treasures, state.stack, state.setup.tile_marks, state.setup.tile_count)
    begin_round(state, chance)


@kernel
def deal_card(state: State, rng: Rng) -> int:
    """Any card not yet dealt. It is drawn by its row, so a row taken out of the deck changes no other's draws."""
    setup = state.setup
    while True:
        row = below(rng, setup.card_rows)
        card = setup.first_card[row] + (below(rng, setup.most_copies) if setup.most_copies > 1 else 0)
        if card < setup.first_card[row + 1] and not state.dealt[card]:
            state.dealt[card] = True
            return card


@kernel
def begin_round(state: State, chance: Chance) -> None:
    for room in range(ROOMS):
        seek(chance.deck, ROOMS * state.turn + room)
        state.rooms[room] = deal_card(state, chance.deck)
        state.tokens[room] = room
        note(state, Event.DEAL, NOBODY, room + 1, state.rooms[room])
    seek(chance.tokens, state.turn)
    for clue in range(clues_this_round(state)):
        draw(chance.tokens, state.tokens, clue, ROOMS)
    state.step, state.clue, state.seat = Step.CLUE, 0, state.ghost


@kernel
def sound_clue(state: State, chance: Chance) -> None:
    place = MOST_CLUES * state.turn + state.clue
    seek(chance.tambourine, place)
    play_clue(state, state.clue, chance.tambourine)
    for seat in range(state.setup.players):
        if seat != state.ghost:
            seek(chance.hearing[seat], place)
            listen(state, state.clue, seat, chance.hearing[seat])
    discuss(state, state.clue)


@kernel
def give_clue(state: State, stressed: int, chance: Chance) -> None:
    """In a round of several cards, all the clues come before the first guess."""
    card = state.rooms[state.tokens[state.clue]]
    if stressed == PLAIN:
        note(state, Event.IMITATE, state.ghost, card)
    else:
        note(state, Event.STRESS, state.ghost, stressed, card)
    state.stressed[state.clue] = stressed
    sound_clue(state, chance)
    state.clue += 1
    if state.clue == clues_this_round(state):
        open_vote(state, 0)


@kernel
def open_vote(state: State, clue: int) -> None:
    for room in range(ROOMS):
        state.votes[room] = 0
    state.step, state.clue, state.seat = Step.VOTE, clue, left_of(state, state.ghost)


@kernel
def is_open(state: State, room: int) -> bool:
    """A token, once revealed, rules its room out of the round's later guesses."""
    revealed = False
    for clue in range(state.clue if state.setup.reveal_helps else 0):
        revealed |= room == state.tokens[clue]
    return not revealed


@kernel
def most_votes(state: State) -> int:
    most = 0
    for room in range(ROOMS):
        most = max(most, state.votes[room])
    return most


@kernel
def agreed_room(state: State) -> int:
    """The room that the table agrees on, or UNKNOWN."""
    needed = state.setup.players - 1 if state.setup.agreement == Agreement.UNANIMOUS else most_votes(state)
    agreed, count = 0, 0
    for room in range(ROOMS):
        agreed += room * (state.votes[room] == needed)
        count += state.votes[room] == needed
    return agreed if count == 1 else UNKNOWN


@kernel
def vote(state: State, room: int, chance: Chance) -> None:
    note(state, Event.VOTE, state.seat, state.rooms[room])
    state.votes[room] += 1
    state.seat = left_of(state, state.seat)
    if state.seat != state.ghost:
        return
    agreed = agreed_room(state)
    if agreed == UNKNOWN:
        state.step, state.seat = Step.TIE_BREAK, left_of(state, state.ghost)
    else:
        guess(state, agreed, chance)


@kernel
def guess(state: State, room: int, chance: Chance) -> None:
    """A miss costs nothing, and a later guess is made whatever came of the first."""
    secret = state.tokens[state.clue]
    state.guesses += 1
    if room == secret:
        note(state, Event.RIGHT, NOBODY, state.rooms[secret])
        state.correct += 1
        flip_treasure(state)
    else:
        note(state, Event.WRONG, NOBODY, state.rooms[room], state.rooms[secret])
    if state.clue + 1 < clues_this_round(state):
        open_vote(state, state.clue + 1)
    else:
        end_round(state, chance)


@kernel
def flip_treasure(state: State) -> None:
    if state.flipped == state.setup.tile_count:
        note(state, Event.NO_TREASURE, NOBODY)
        return
    top = state.stack[state.flipped]
    tile = state.setup.tiles[top]
    state.flipped += 1
    state.score += tile.stars
    note(state, Event.TREASURE, NOBODY, top, state.score)
    if tile.pair != UNKNOWN:
        state.loose_pieces[tile.pair] += 1
        if state.loose_pieces[tile.pair] == tile.set_size:
            state.loose_pieces[tile.pair] = 0
            state.score += tile.set_bonus
            note(state, Event.PAIR, NOBODY, state.score)


@kernel
def end_round(state: State, chance: Chance) -> None:
    if state.turn == state.setup.rounds:
        state.outcome = Outcome.SUNRISE
        return
    state.turn += 1
    state.ghost = left_of(state, state.ghost)
    begin_round(state, chance)


@kernel
def legal(state: State, choices: Choices) -> None:
    if state.step == Step.CLUE:
        allow(choices, Action.IMITATE)
        for trait in range(TRAITS):
            allow(choices, act(Action.STRESS, trait))
        return
    kind = Action.VOTE if state.step == Step.VOTE else Action.DECIDE
    among_tied = state.step == Step.TIE_BREAK and state.setup.agreement == Agreement.PLURALITY
    votes_needed = most_votes(state) if among_tied else 0
    for room in range(ROOMS):
        if is_open(state, room) and state.votes[room] >= votes_needed:
            allow(choices, act(kind, room))


@kernel
def apply(state: State, action: int, chance: Chance) -> None:
    kind, detail = kind_of(action), first_of(action)
    if kind == Action.VOTE:
        vote(state, detail, chance)
    elif kind == Action.DECIDE:
        note(state, Event.TIE_BREAK, state.seat, state.rooms[detail])
        state.tie_breaks += 1
        guess(state, detail, chance)
    else:
        give_clue(state, detail if kind == Action.STRESS else PLAIN, chance)


@kernel
def score(state: State, row: Row) -> None:
    setup, band = state.setup, 0
    while band + 1 < setup.band_count and state.score >= setup.band_low[band + 1]:
        band += 1
    row.won = state.outcome == Outcome.SUNRISE and band >= setup.band_count - setup.winning_bands
    row.score, row.band, row.correct, row.guesses = state.score, band, state.correct, state.guesses
    row.tie_breaks, row.unrewarded = state.tie_breaks, state.correct - state.flipped
