"""Myriades: a race to build the island that a card foretells."""

from sim.games.myriades import imagining, intents, rules, setup, views
from sim.games.myriades.dials import Dials
from sim.games.myriades.state import EVENTS, MOST_CARDS, Action, Outcome
from sim.kit import Game, later

GAME = Game(
    name="myriades",
    title="Myriades",
    version=2,
    dials=Dials,
    seats=lambda dials: dials.players,
    actions=Action,
    outcomes=Outcome,
    events=EVENTS,
    start=rules.start,
    legal=rules.legal,
    observe=views.observe,
    apply=rules.apply,
    score=rules.score,
    redraw=imagining.redraw,
    reward=views.reward,
    configure=setup.configure,
    labels=setup.labels,
    action_names={
        Action.LOOK: "look at tile {tile:tiles}",
        Action.TURN: "turn tile {tile:tiles} to corner {corner}",
        Action.LIFT: "lift tile {tile:tiles}",
    },
    headline=setup.headline,
    show_seat=later(f"{__name__}.seat", "show_seat"),
    audiences=intents.AUDIENCES,
    aims=intents.aims,
    in_play=intents.IN_PLAY,
    max_turns=MOST_CARDS,
    batch=640,
    inline=True,
    default_policy="builder",
    studies={
        **{
            name: later(f"{__name__}.race_studies", name)
            for name in ("catch_up", "handicap", "comebacks", "length", "best_player")
        },
        **{name: later(f"{__name__}.solo_studies", name) for name in ("ranks", "rank_cuts", "cards")},
    },
    draw_replay=later(f"{__name__}.drawing", "draw_replay"),
)
