"""Echo's records, actions and events."""

from enum import IntEnum

from sim.kit import Array, GameState, Grid, Record, Rng, array, column

ROOMS = 5
TRAIT_NAMES = ("loudness", "pace", "regularity", "length", "roughness", "ring")
TRAITS = len(TRAIT_NAMES)
MOST_PLAYERS, MOST_CARDS, MOST_ROUNDS, MOST_TILES, MOST_BANDS = 6, 200, 40, 40, 20
MOST_CLUES = 3  # in one round
PLAIN = -1  # a clue that stresses no trait
UNKNOWN = -1


class Action(IntEnum):
    IMITATE = 0
    STRESS = 1
    VOTE = 2
    DECIDE = 3


class Outcome(IntEnum):
    SUNRISE = 1


class Step(IntEnum):
    CLUE = 0
    VOTE = 1
    TIE_BREAK = 2


class Agreement(IntEnum):
    PLURALITY = 0
    UNANIMOUS = 1


class Event(IntEnum):
    DEAL = 0
    IMITATE = 1
    STRESS = 2
    VOTE = 3
    TIE_BREAK = 4
    RIGHT = 5
    WRONG = 6
    TREASURE = 7
    PAIR = 8
    NO_TREASURE = 9


EVENTS = {
    Event.DEAL: "Room {room} shows {card:cards}",
    Event.IMITATE: "is the Ghost, and imitates {card:cards}",
    Event.STRESS: "is the Ghost, and stresses the {trait:traits} of {card:cards}",
    Event.VOTE: "votes for {guess:cards}",
    Event.TIE_BREAK: "sits left of the Ghost, and settles on {guess:cards}",
    Event.RIGHT: "The table guesses {card:cards}: right",
    Event.WRONG: "The table guesses {guess:cards}, but it was {card:cards}",
    Event.TREASURE: "They turn up {tile:tiles}, and their stars come to {score}",
    Event.PAIR: "The pieces of a treasure fit together, and their stars come to {score}",
    Event.NO_TREASURE: "No Treasure tile is left to turn up",
}


class Tile(Record):
    stars: int
    pair: int  # tiles with the same number fit together; UNKNOWN for a whole treasure
    set_size: int
    set_bonus: int


class Setup(Record):
    players: int
    reveal_helps: bool
    agreement: Agreement
    shared_noise: float
    stress: float
    discussion: float
    clarity: Grid[float] = array(MOST_CLUES, MOST_PLAYERS)  # by clues in the round less one, then by seat
    rounds: int
    track: Array[int] = array(MOST_ROUNDS)
    card_count: int
    traits: Grid[float] = array(MOST_CARDS, TRAITS)
    card_rows: int
    first_card: Array[int] = array(MOST_CARDS + 1)  # a row's copies run from its entry up to the next
    most_copies: int
    tile_count: int
    tiles: Array[Tile] = array(MOST_TILES)
    tile_marks: Array[int] = array(MOST_TILES)  # from a tile's row and copy, so an edit to another row leaves it
    band_count: int
    band_low: Array[int] = array(MOST_BANDS)
    winning_bands: int


class Scratch(Record):
    """Working space for one clue."""

    emphasis: Array[float] = array(TRAITS)
    played: Array[float] = array(TRAITS)
    noise: Array[float] = array(TRAITS)
    overlap: Array[float] = array(ROOMS)
    sounds: Grid[float] = array(TRAITS, ROOMS)
    heard: Array[float] = array(ROOMS)
    pooled: Array[float] = array(ROOMS)
    kept: Array[float] = array(ROOMS)  # what a seat knows, while the rest is redrawn


class State(GameState):
    """A turn is a round: `turn` is the Moon's space."""

    setup: Setup
    step: Step
    ghost: int
    clue: int  # which of the round's clues is being given or guessed
    rooms: Array[int] = array(ROOMS)  # the card in each
    tokens: Array[int] = array(ROOMS)  # the first, one for each clue, are the Ghost's secret
    stressed: Array[int] = array(MOST_CLUES)
    match: Grid[float] = array(MOST_CLUES, MOST_PLAYERS, ROOMS)  # how like each room a seat finds each clue
    votes: Array[int] = array(ROOMS)
    dealt: Array[bool] = array(MOST_CARDS)
    flipped: int
    stack: Array[int] = array(MOST_TILES)
    loose_pieces: Array[int] = array(MOST_TILES)  # by pair
    score: int
    correct: int
    guesses: int
    tie_breaks: int
    scratch: Scratch


class Chance(Record):
    deck: Rng
    tokens: Rng
    treasures: Rng
    tambourine: Rng
    hearing: Array[Rng] = array(MOST_PLAYERS)


class View(Record):
    setup: Setup
    turn: int
    step: Step
    clue: int
    score: int
    rooms: Array[int] = array(ROOMS)
    secret: int  # the room to give a clue for; UNKNOWN to all but the Ghost
    match: Array[float] = array(ROOMS)  # higher for a room that the clue seems more like, once the table has talked
    votes: Array[int] = array(ROOMS)  # shown only in a tie-break


class Row(Record):
    won: bool = column(
        "The score is in the top {winning_bands} of the bands. The rulebook itself has no win.", label="the win rate"
    )
    score: int = column("Stars at sunrise.", label="the score")
    band: int = column("The score's band.", labels="bands", label="the band")
    correct: int = column("Right guesses.", label="the number of right guesses")
    guesses: int = column("Guesses made.", label="the number of guesses")
    tie_breaks: int = column("Guesses settled by the player left of the Ghost.", label="the number of disagreements")
    unrewarded: int = column(
        "Right guesses that found the Treasure stack empty.", label="the number of right guesses with no tile left"
    )
