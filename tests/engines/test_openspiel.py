"""OpenSpiel's games through our engine."""

import math
import random

import pyspiel
import pytest

import sim
from sim.checking.redraws import check_redraws
from sim.engines.choosing import engine_for
from sim.engines.lookalikes import first_peek
from sim.engines.openspiel.lookalikes import lookalikes
from sim.engines.openspiel.redrawing import REDRAWS, resampled
from sim.scenario.scenario import plan_of
from tests.support import SIGMAS, assert_share


def run(name, games, **dials):
    return sim.run(sim.Scenario(f"openspiel:{name}", **dials), games, seed=1, jobs=1)


def test_random_tic_tac_toe_has_its_exact_shares():
    summary = run("tic_tac_toe", 10_000).summary()["estimate"]
    for metric, exact in {"win_0": 737 / 1260, "win_1": 121 / 420, "draw": 8 / 63}.items():
        assert_share(summary[metric] * 10_000, 10_000, exact)


def test_random_kuhn_poker_is_worth_an_eighth_to_the_first_player():
    payoffs = run("kuhn_poker", 20_000).games["payoff_0"]
    assert abs(payoffs.mean() - 0.125) < SIGMAS * payoffs.std() / math.sqrt(20_000)


def test_chance_follows_uneven_probabilities():
    events = run("2048", 1000, max_turns=1).events()
    tiles = events.loc[events["event"] == "chance", "move"]
    assert_share(tiles.str.startswith("4").sum(), len(tiles), 0.1)


def test_parameters_are_dials_and_follow_one_another():
    assert run("kuhn_poker", 5, players=3).seats["seat"].max() == 2
    assert sim.Scenario("openspiel:hex", board_size=4).dials["num_rows"] == 4
    assert len(sim.Scenario("openspiel:hex", board_size=4, num_rows=11).start().legal) == 44
    assert len(sim.Scenario("openspiel:nim", pile_sizes="1;2").start().legal) == 3
    assert sim.Scenario("openspiel:bargaining").dials["game_max_turns"] == 10
    with pytest.raises(sim.InputError, match="OpenSpiel refuses goofspiel with points_order='upwards'"):
        sim.Scenario("openspiel:goofspiel", points_order="upwards")


def test_a_saved_result_and_scenario_load_and_replay(tmp_path):
    result = run("leduc_poker", 20, players=3)
    result.save(tmp_path / "r.parquet")
    result.scenario.save(tmp_path / "s.toml")
    assert str(sim.load(tmp_path / "r.parquet").replay(7)) == str(result.replay(7))
    assert sim.Scenario.load(tmp_path / "s.toml") == result.scenario


def test_a_move_may_be_given_by_its_name():
    match = sim.Scenario("openspiel:tic_tac_toe").start(1)
    match.play("x(1,1)")
    twin = match.copy()
    twin.play(0)
    assert (match.view().observation, len(twin.legal)) == ("...\n.x.\n...", 7)


def test_mcts_never_loses_tic_tac_toe_to_random():
    assert not run("tic_tac_toe", 20, policy=["mcts:budget=300", "random"]).games["won_1"].any()


def test_a_search_says_so_where_it_would_have_to_peek():
    with pytest.raises(sim.InputError, match="cannot play openspiel:liars_dice without peeking"):
        sim.Scenario("openspiel:liars_dice", policy="mcts")
    with pytest.raises(sim.InputError, match="without peeking"):
        run("goofspiel", 1, imp_info=True, policy="mcts")
    with pytest.raises(AttributeError, match="hides"):
        _ = sim.Scenario("openspiel:kuhn_poker").start().view().state


THREE_SEATS = {"numPlayers": 3, "blind": "100 50 0", "stack": "1200 1200 1200", "firstPlayer": "3 1"}
VARIANTS = [
    ("bargaining", {"prob_end": 0.2}),
    ("leduc_poker", {"suit_isomorphism": True, "players": 3}),
    ("universal_poker", {**THREE_SEATS, "numHoleCards": 2}),
]


@pytest.mark.parametrize(("name", "dials"), [*((name, {}) for name in REDRAWS if name != "bargaining"), *VARIANTS])
def test_a_redraw_that_is_allowed_passes_the_check_and_serves_a_search(name, dials):
    plan = plan_of(sim.Scenario(f"openspiel:{name}", **dials))
    assert "imagined alike" in check_redraws(engine_for(plan.game), plan, 1)
    for pair in lookalikes(plan, 2):
        own = f"seat {pair.seat}'s view"
        assert pair.imagine(0, 1)[own] == pair.truths[0][own]
    assert len(run(name, 5, policy="mcts:budget=5", **dials).games) == 5


@pytest.mark.parametrize(
    ("name", "dials"),
    [("oh_hell", {}), ("euchre", {}), ("hearts", {}), ("gin_rummy", {"hand_size": 3})],
)
def test_a_redraw_that_the_check_finds_to_peek_is_refused(name, dials, monkeypatch):
    """Random play of gin rummy comes to laying off only with small hands."""
    with pytest.raises(sim.InputError, match="without peeking"):
        sim.Scenario(f"openspiel:{name}", "mcts")
    monkeypatch.setitem(REDRAWS, name, resampled)
    assert (
        "follows what it cannot see"
        in first_peek(lookalikes(plan_of(sim.Scenario(f"openspiel:{name}", **dials)), 1))[1]
    )


def test_leduc_without_suits_redraws_a_card_by_the_copies_that_are_left():
    state = pyspiel.load_game("leduc_poker", {"suit_isomorphism": True}).new_initial_state()
    for action in (0, 2, 1, 1, 1):  # a jack, a king, two calls, and a queen on the board
        state.apply_action(action)
    uniform = random.Random(1).random
    cards = [REDRAWS["leduc_poker"](state, 0, uniform).history()[1] for _ in range(4000)]
    for card, share in enumerate([1 / 4, 1 / 4, 1 / 2]):
        assert_share(cards.count(card), 4000, share)


def test_parameters_on_which_openspiel_crashes_end_in_a_message():
    for name, dials in [("universal_poker", {"numPlayers": 3}), ("connect_four", {"rows": 0})]:
        with pytest.raises(sim.InputError, match=f"refuses {name} with .*it crashes"):
            sim.Scenario(f"openspiel:{name}", **dials)
    assert run("universal_poker", 5, **THREE_SEATS).seats["seat"].max() == 2


@pytest.mark.parametrize("name", sorted(REDRAWS))
def test_a_redraw_changes_what_is_hidden_and_nothing_else(name):
    match = sim.Scenario(f"openspiel:{name}").start(2)
    position, seat = match._position, match.seat
    others = [position.imagined(seat, key) for key in range(8)]
    assert len({str(other.game.state) for other in others}) > 1
    assert {position.kind.knowledge(other.game, seat) for other in others} == {
        position.kind.knowledge(match.state, seat)
    }
    assert str(position.imagined(seat, 0).game.state) == str(others[0].game.state)


@pytest.mark.slow
def test_nearly_every_game_plays_reproducibly_and_the_rest_are_refused_by_name():
    played = []
    for kind in pyspiel.registered_games():
        try:
            scenario = sim.Scenario(
                f"openspiel:{kind.short_name}", max_turns=50 if kind.short_name == "bridge" else 400
            )
        except sim.InputError as error:
            assert str(error).startswith(f"openspiel:{kind.short_name} cannot be played: ")  # noqa: PT017
            continue
        result = sim.run(scenario, 1 if kind.short_name == "bridge" else 3, seed=1, jobs=1)
        assert len(result.replay(len(result.games) - 1).events), kind.short_name  # which confirms the row
        played.append(kind.short_name)
    assert len(played) >= 104
