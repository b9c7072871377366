"""Islands: Der Schatz der 13 Inseln."""

from sim.games.islands import intents, rules, setup, views
from sim.games.islands.dials import Dials
from sim.games.islands.state import EVENTS, Action, Outcome
from sim.kit import Game, later

GAME = Game(
    name="islands",
    title="Der Schatz der 13 Inseln",
    known_as=("Treasure of the 13 Islands", "Treasure of the 13 Isles", "Der Schatz der 13 Inseln"),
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
    configure=setup.configure,
    labels=setup.labels,
    action_names={
        Action.FLY: "fly to {island:islands}",
        Action.STAY: "stay and flip tile {tile}",
        Action.DETOUR: "detour {route:routes}",
        Action.STOP_SHORT: "go {route:routes} and stop halfway",
        Action.FLIP: "flip tile {tile}",
    },
    show_seat=later(f"{__name__}.seat", "show_seat"),
    audiences=intents.AUDIENCES,
    aims=intents.aims,
    in_play=intents.IN_PLAY,
    max_turns=5000,
    batch=512,
    default_policy="planner",
    studies={
        **{name: later(f"{__name__}.table_studies", name) for name in ("seats", "length", "child", "best_player")},
        **{
            name: later(f"{__name__}.studies", name)
            for name in ("steering", "damage_deck", "crash_map", "flight_paths")
        },
    },
    draw_replay=later(f"{__name__}.drawing", "draw_replay"),
)
