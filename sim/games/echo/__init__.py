"""Echo: Mysterium Kids, Captain Echo's Treasure."""

from sim.games.echo import intents, rules, setup, views
from sim.games.echo.dials import Dials
from sim.games.echo.state import EVENTS, Action, Outcome
from sim.kit import Game, later

GAME = Game(
    name="echo",
    title="Mysterium Kids: Captain Echo's Treasure",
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
    redraw=views.redraw,
    reward=views.reward,
    configure=setup.configure,
    labels=setup.labels,
    action_names={
        Action.STRESS: "stress {trait:traits}",
        Action.VOTE: "vote for room {room:rooms}",
        Action.DECIDE: "decide on room {room:rooms}",
    },
    show_seat=later(f"{__name__}.seat", "show_seat"),
    audiences=intents.AUDIENCES,
    aims=intents.aims,
    in_play=intents.IN_PLAY,
    known_as=("Mysterium Kids",),
    max_turns=100,
    batch=16_384,
    inline=True,
    default_policy="noisy",
    studies={
        "bands": later(f"{__name__}.night_studies", "bands"),
        "scores": later(f"{__name__}.studies", "scores"),
        "stormy": later(f"{__name__}.night_studies", "stormy"),
        **{
            name: later(f"{__name__}.studies", name)
            for name in ("tile_luck", "tiles", "confusions", "band_cuts", "best_player")
        },
    },
)
