"""The mice's strategies: sensible choices on built positions, and their strength over whole games."""

import functools

import numpy as np
import pytest

import sim
from policies.cradle import POLICIES
from policies.cradle.style import Carry, Course, Escort, Fight, Rush, Tactician
from sim.games.cradle.terms import Action, Mark, Room, Route
from sim.kit import PLAYING, Rng, blank, intervals
from sim.kit.declaring.records import fields_of
from tests.games.cradle.helpers import (
    CHASES,
    COLLIN,
    ELITE,
    NEZ,
    POUNCES,
    RAT,
    SPIDER,
    TILDA,
    Scene,
    bundled,
    loaded,
)

ENTRANCE, SEWER, HALL = Room.TUNNEL_ENTRANCE, Room.SEWER, Room.GUARDROOM
BLANKS, STARS = loaded(1), loaded(1, "star")


def decide(view, legal, mind):
    return POLICIES["tactician"](view, legal, blank(Rng), mind)


def fresh(style, **settings):
    mind = blank(style)
    for name, field in fields_of(style).items():
        if hasattr(field.declared, "default"):
            mind[name] = settings.get(name, field.declared.default)
    return mind


def take_turn(scene, mouse, style=Tactician, **settings):
    mind = fresh(style, **settings)
    scene.turn_of(mouse)
    room = scene.table.room
    while scene.state.outcome == PLAYING and scene.state.seat == mouse and scene.table.room == room:
        action = decide(scene.position.view(mouse), np.array(scene.position.legal, np.int32), mind)
        scene.position.play(action)
        if action == Action.END:
            break
    return scene


@functools.cache
def played(policy, games=2000):
    return sim.run(sim.Scenario("cradle", policy=policy), games=games, seed=7, jobs=1).games


@pytest.mark.parametrize("style", [Tactician, Escort, Carry, Rush, Fight])
def test_every_strategy_feeds_a_hungry_crumbles(style):
    start = "k" if style is Fight else "h"  # it will not turn back from a hunt
    scene = Scene(ENTRANCE, start, "k", [(RAT, "d")], die=BLANKS, crumbles_cheese=1).give(COLLIN, 3)
    assert take_turn(scene, COLLIN, style).table.crumbles_cheese == 4


def test_from_one_position_escort_goes_to_crumbles_fight_to_the_minion_and_rush_to_the_exit():
    def after(style):
        return take_turn(Scene(Room.PIPES, "u5", "u2", [(RAT, "n1")], die=loaded(1)), COLLIN, style).at(COLLIN)

    assert (after(Escort), after(Fight)[0], after(Rush)) == ("u2", "n", "u10")


def test_mouse_buys_an_inspired_action_to_attack_a_minion_that_it_must_first_walk_to():
    scene = Scene(HALL, "c3", "a1", [(RAT, "c2"), (RAT, "c6")], die=loaded(1, "sword")).give(COLLIN, 1)
    scene.table.extra_action_cost = 1
    assert len(take_turn(scene, COLLIN).said("battle")) == 2


def test_first_cards_go_where_they_do_most_good():
    events = sim.run(sim.Scenario("cradle"), games=20, seed=1, jobs=1).events(20)
    assert events.query("event == 'first_card'").groupby("mouse")["ability"].agg(set).to_dict() == {
        "Collin": {"Give Order", "Inspire"},
        "Nez": {"Battle Squeak"},
        "Tilda": {"First Aid"},
        "Filch": {"Knife Strike"},
    }


def test_fork_flings_a_mouse_that_can_explore_to_the_way_on():
    def after(**settings):
        return take_turn(Scene(Room.PIPES, "u1 u1 u2 u2", None).give(COLLIN, item="fork"), COLLIN, **settings).at(NEZ)

    assert (after(), after(fling_for=99)) == ("u10", "u1")


def test_choices_do_not_depend_on_the_order_of_the_legal_actions():
    for game in range(3):
        match, mind = sim.Scenario("cradle").start(1, game), fresh(Tactician)
        mind.whim[:] = np.random.default_rng(game).random(len(mind.whim)) * 1e-6
        while not match.over:
            legal = np.array(match.legal, np.int32)
            action = decide(match.view(), legal, mind)
            assert decide(match.view(), legal[::-1].copy(), mind) == action
            match.play(action)


def test_tactician_attacks_the_thief_on_crumbles_space_first():
    scene = Scene(HALL, "c3 a6 a6 a6", "c4", [(RAT, "c2"), (RAT, "c4")], die=loaded(1, "sword"))
    assert take_turn(scene, COLLIN).foes() == [(RAT, "c2")]


def test_tactician_screens_crumbles_from_a_rat():
    scene = Scene(HALL, "c5 a6 a6 a6", "c4", [(RAT, "c2")], die=loaded(2), crumbles_cheese=1)
    assert take_turn(scene, COLLIN).turn_of(RAT).table.crumbles_cheese == 1


def test_tactician_spends_cheese_on_an_attack_and_on_first_aid():
    scene = Scene(HALL, "c3", "a1", [(SPIDER, "c4")], die=BLANKS).give(NEZ, 1).give(TILDA, 1)
    scene.table.mice[COLLIN].wounds = 3
    said = take_turn(take_turn(scene, TILDA), NEZ).said("ability")
    assert [text.split(",")[0] for text in said] == ["Tilda uses First Aid", "Nez uses Battle Squeak"]


@pytest.mark.parametrize(("route", "dry"), [(Course.DRY, True), (Course.WET, False)])
def test_route_decides_whether_crumbles_is_pulled_out(route, dry):
    scene = take_turn(Scene(SEWER, "w3 c4 a1 a1", "w3", die=STARS), COLLIN, route=route)
    assert scene.him.startswith("c") == dry


def test_mice_follow_crumbles_down_the_drain():
    scene = Scene(SEWER, "d3", None, die=loaded(2))
    scene.table.route = Route.WET
    assert take_turn(scene, COLLIN).table.followed == 1


def test_tactician_crosses_the_sewer_to_reach_a_shooter():
    scene = Scene(SEWER, "d4", None, [(ELITE, "a6")], die=STARS)
    assert take_turn(take_turn(scene, COLLIN), COLLIN).said("battle")


def test_tactician_baits_crumbles_away_from_brodie():
    scene = Scene(HALL, "e5", "f3", [(CHASES, "a1"), (POUNCES, "a1")], die=loaded(2), crumbles_cheese=6).give(COLLIN, 1)
    assert take_turn(scene, COLLIN).his_turn().him == "e5"


def test_carry_takes_him_along_and_rush_runs_for_the_exit():
    def after(style):
        return take_turn(Scene(Room.PIPES, "u1", "u1", [(SPIDER, "w1")], die=loaded(2)), COLLIN, style)

    assert after(Carry).him == "u9"
    assert (after(Rush).at(COLLIN), after(Rush).him) == ("u9", "u1")


def test_tactician_beats_every_other_strategy_and_each_beats_random():
    for name in set(POLICIES) - {"tactician"}:
        assert intervals.difference(played(name)["won"], played("tactician")["won"]).low > 0.02
        assert intervals.difference(played("random")["won"], played(name)["won"]).low > 0.1


def test_tactician_is_hardly_ever_truncated():
    games = played("tactician", 6000)
    assert intervals.rate(int((games["outcome"] == "truncated").sum()), len(games)).high < 0.001


@pytest.mark.parametrize(("route", "room"), [("dry", "alchemist_chamber"), ("wet", "guardroom")])
def test_tactician_wins_by_the_route_it_is_told(route, room):
    wins = played(f"tactician:route={route}").query("won")
    assert len(wins) > 400
    assert ((wins["route"] == route) & (wins["last_room"] == room)).mean() > 0.85  # some crossings fail


def test_without_carrying_nobody_is_picked_up_and_nobody_wins():
    games = played("tactician:without=carry", 300)
    assert (games["pickups"].sum(), games["won"].sum()) == (0, 0)


@pytest.mark.parametrize("kind", [kind.name.lower() for kind in Action])
def test_any_kind_of_action_may_be_ruled_out(kind):
    assert len(played(f"tactician:without={kind}", 20)) == 20


def test_a_sewer_with_no_water_is_walked_whatever_the_route():
    drained = [
        row._replace(downstream="", marks=tuple(set(row.marks) - {Mark.WATER})) if row.tile == SEWER else row
        for row in bundled("spaces")
    ]
    games = sim.run(
        sim.Scenario("cradle", policy="tactician:route=wet", spaces=drained), games=50, seed=1, jobs=1
    ).games
    assert set(games.query("won")["route"]) == {"dry"}


def test_search_beats_random():
    assert intervals.difference(played("random", 16)["won"], played("search:budget=4", 16)["won"]).low > 0
