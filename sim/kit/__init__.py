"""What the author of a game or a policy imports. docs/adding-a-game.md is the guide.

`from sim.kit import charts, intervals` gives a game's studies their charts and intervals.
"""

from sim.kit import intervals
from sim.kit._runtime.numba.compiling import hot, kernel
from sim.kit.compiled.actions import Choices, Legal, act, allow, first_of, is_legal, kind_of, pick, second_of
from sim.kit.compiled.game import Game, later
from sim.kit.compiled.policy import Lookahead, batched, parameter, play_out, suggestion
from sim.kit.compiled.state import NOBODY, PLAYING, TRUNCATED, GameState, note
from sim.kit.compiled.streams import Rng, below, draw, happens, normal, seek, shuffle, uniform
from sim.kit.declaring.columns import column
from sim.kit.declaring.dials import Choice, Dials, Names, Number, Switch, Table, Whole, Wholes, per_seat
from sim.kit.declaring.intents import Aim, Audience, InPlay
from sim.kit.declaring.records import Array, Grid, Long, Record, array, blank
from sim.kit.declaring.rows import Between, Key, Rows, name_key
from sim.kit.declaring.sources import assumed, published, rulebook
from sim.kit.errors import GameError, InputError, refuse
from sim.kit.finding import Finding, Played
from sim.kit.python.dealt import OneEach
from sim.kit.python.dice import Die
from sim.kit.python.maps import Map
from sim.kit.python.pieces import Deck, Hand, Pile
from sim.kit.python.rules import Rules
from sim.kit.python.supply import Supply

__all__ = [
    "NOBODY",
    "PLAYING",
    "TRUNCATED",
    "Aim",
    "Array",
    "Audience",
    "Between",
    "Choice",
    "Choices",
    "Deck",
    "Dials",
    "Die",
    "Finding",
    "Game",
    "GameError",
    "GameState",
    "Grid",
    "Hand",
    "InPlay",
    "InputError",
    "Key",
    "Legal",
    "Long",
    "Lookahead",
    "Map",
    "Names",
    "Number",
    "OneEach",
    "Pile",
    "Played",
    "Record",
    "Rng",
    "Rows",
    "Rules",
    "Supply",
    "Switch",
    "Table",
    "Whole",
    "Wholes",
    "act",
    "allow",
    "array",
    "assumed",
    "batched",
    "below",
    "blank",
    "column",
    "draw",
    "first_of",
    "happens",
    "hot",
    "intervals",
    "is_legal",
    "kernel",
    "kind_of",
    "later",
    "name_key",
    "normal",
    "note",
    "parameter",
    "per_seat",
    "pick",
    "play_out",
    "published",
    "refuse",
    "rulebook",
    "second_of",
    "seek",
    "shuffle",
    "suggestion",
    "uniform",
]
