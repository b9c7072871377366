"""The studies' sentences and tables, and the map of a replay."""

import pytest
from matplotlib.figure import Figure

import sim
from sim.games.cradle import GAME
from sim.games.cradle.drawing import scene_after
from sim.scenario.scenario import plan_of


@pytest.fixture(scope="module")
def result():
    return sim.run(sim.Scenario("cradle"), games=200, seed=1, jobs=1)


@pytest.mark.parametrize("name", GAME.studies)
def test_study_has_a_sentence_intervals_and_a_chart(result, name):
    finding = result.rerun(games=60).study(name)
    table = finding.table
    assert str(finding).endswith(".")
    assert ((table["low"] <= table["estimate"]) & (table["estimate"] <= table["high"])).all()
    assert finding.plot(Figure().add_subplot()).has_data()


def test_losses_and_pages_account_for_every_game(result):
    assert result.study("losses").table["estimate"].sum() == pytest.approx(1 - result.games["won"].mean())
    assert result.study("pages").table["estimate"].sum() == pytest.approx(1)


def test_settings_mark_the_printed_one(result):
    table = result.study("settings", end_pages=[5, 6], cheese=[3, 7]).table
    assert table[table["printed"]]["estimate"].tolist() == [result.games["won"].mean()]
    assert len(table) == 2


def test_all_fourteen_legal_parties_are_ranked_and_a_hopeless_chapter_ties_them(result):
    finding = result.rerun(games=30, end_page=2, wheel_size=1).study("parties")
    assert finding.table["rank"].tolist() == [1] * 14
    assert str(finding).startswith("No party is clearly ahead")


def test_sentences_hold_when_no_game_is_won_or_none_lost(result):
    assert str(result.rerun(games=20, policy="random").study("pages")).startswith("No game was won")
    easy = result.rerun(games=20, end_page=99, crumbles_cheese=60, crumbles_limit=60, party_capture_loses=False)
    assert str(easy.study("losses")) == "No game was lost."


def rate(result, **changes):
    return result.rerun(**changes).games["won"].mean()


def test_routes_are_the_scenarios_own_policy_under_each_reading(result):
    given = result.rerun(policy="escort:leash=3", crystal_tunnels_encounter=False)
    finding = given.study("routes")
    dry, wet = (finding.table.set_index(["strategy", "route"]).loc["as given", route] for route in ("dry", "wet"))
    assert dry["estimate"] == dry["card_in_drain_pipe_only"] == rate(given, policy="escort:leash=3,route=dry")
    assert dry["card_in_both_tiles"] == rate(result, policy="escort:leash=3,route=dry")
    assert wet["card_in_neither_tile"] == rate(given, policy="escort:leash=3,route=wet", drain_pipe_encounter=False)
    assert f"win {dry['estimate']:.0%} when they make for the Crystal Tunnels, and {wet['estimate']:.0%}" in str(
        finding
    )


def test_routes_say_when_the_answer_rests_on_the_reading(result):
    finding = result.rerun(games=400, **{"tiles[crystal_tunnels].encounter": False}).study("routes")
    assert str(finding).startswith("It depends on which tiles draw an encounter card. As given, the dry route is safer")
    dry = finding.table.set_index(["strategy", "route"]).loc["tactician", "dry"]
    assert dry["card_in_both_tiles"] == rate(result, games=400, policy="tactician:route=dry") < dry["estimate"]


def test_study_says_when_it_plays_another_policy(result):
    for name in ("routes", "carrying"):
        assert "This is for the tactician" in str(result.rerun(games=20, policy="random").study(name))


def test_carrying_is_the_scenarios_own_policy_with_other_orders(result):
    table = result.rerun(policy="fight:without=search").study("carrying").table
    orders = ["+carry", ",lifts=no", "", ",haste=5"]
    assert table["estimate"].tolist() == [rate(result, policy=f"fight:without=search{each}") for each in orders]
    assert table["estimate"][0] == table["pickups"][0] == 0 < table["pickups"][1] < table["pickups"][3]


def test_wheel_study_agrees_with_the_events(result):
    cheese = result.events(200).query("event == 'wheel'").groupby("cause")["cheese"].sum()
    finding = result.study("wheel")
    table = finding.table.set_index("cause")
    for words, cause in {"minions' dice": "dice", "carrying Crumbles": "carrying", "idling": "idling"}.items():
        assert table.loc[words, "estimate"] == pytest.approx(cheese[cause] / 200)
        assert table.loc[words, "share"] == pytest.approx(cheese[cause] / cheese.sum())
    assert f"chiefly from minions' dice ({cheese['dice'] / cheese.sum():.0%})" in str(finding)


def test_longest_bar_of_the_loss_chart_is_a_room_of_its_sentence(result):
    finding = result.study("losses")
    ax = finding.plot(Figure().add_subplot())
    shares = result.games.query("not won")["last_room"].value_counts(normalize=True)
    assert max(bar.get_x() + bar.get_width() for bar in ax.patches) == pytest.approx(shares.iloc[0])
    assert f"{ax.get_yticklabels()[-1].get_text()} ({shares.iloc[0]:.0%})" in str(finding)


def test_settings_are_about_the_given_ones_and_advise_only_for_a_target(result):
    given = result.rerun(games=40, end_page=11)
    finding = given.study("settings", cheese=[3])
    assert finding.table.query("given")["estimate"].tolist() == [given.games["won"].mean()]
    assert "Nearest" not in str(finding)
    assert "Nearest to 1% is page 4" in str(given.study("settings", target=0.01, cheese=[3], end_pages=[4, 9]))


def test_map_ends_as_the_game_did(result):
    dials = plan_of(result.scenario).dials
    for game in range(6):
        replay = result.replay(game)
        scene = scene_after(replay.events, dials, replay.row["turns"])
        assert (scene.page, scene.cheese) == (replay.row["page"], replay.row["cheese_left"])
        assert scene.room.lower().replace(" ", "_") == replay.row["last_room"]
        assert not replay.row["won"] or set(scene.places) <= {*dials.party, "Crumbles"}


def test_replay_is_drawn_for_a_turn_that_it_has(result):
    replay = result.replay(0)
    assert replay.plot(Figure().add_subplot(), turn=1).get_title().startswith("Tunnel Entrance, after turn 1")
    with pytest.raises(sim.InputError, match="has turns 1 to"):
        replay.plot(Figure().add_subplot(), turn=999)
