"""Cradle: Mice and Mystics, the lost chapter Cat's Cradle."""

from sim.games.cradle import choices, intents, rules, setup
from sim.games.cradle.dials import Dials
from sim.games.cradle.events import ACTION_NAMES, EVENTS
from sim.games.cradle.studies import STUDIES
from sim.games.cradle.terms import MICE, Action, Outcome
from sim.kit import Game, later

GAME = Game(
    name="cradle",
    title="Mice and Mystics: Cat's Cradle",
    version=2,
    dials=Dials,
    seats=MICE,
    actions=Action,
    outcomes=Outcome,
    events=EVENTS,
    start=rules.start,
    legal=choices.legal,
    observe=rules.observe,
    apply=rules.apply,
    score=rules.score,
    configure=setup.configure,
    labels=setup.labels,
    action_names=ACTION_NAMES,
    show_seat=later(f"{__name__}.seat", "show_seat"),
    name_move=later(f"{__name__}.seat", "name_move"),
    audiences=intents.AUDIENCES,
    aims=intents.aims,
    in_play=intents.IN_PLAY,
    known_as=("Mice and Mystics", "Cat's Cradle"),
    max_turns=200,
    batch=128,
    default_policy="tactician",
    studies=STUDIES,
    draw_replay=later(f"{__name__}.drawing", "draw_replay"),
)
