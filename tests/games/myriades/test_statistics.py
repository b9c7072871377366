import math

import numpy as np
import pytest

import sim
from sim.execution.metrics import metric_named
from sim.games.myriades import GAME
from sim.games.myriades.dials import DATA, STAND_INS
from sim.kit import Table
from sim.scenario.scenario import plan_of
from tests.games.myriades.helpers import DIALS, run
from tests.support import SIGMAS, assert_share

OTHER_VALUES = {
    "audience": "children",
    "players": 2,
    "speed": 1.5,
    "miscount": 0.2,
    "unevenness": 0.2,
    "handicap": True,
    "cards_to_win": 4,
    "fourth_tile_at": 1,
    "fifth_tile_at": 3,
    "count_seconds": 1,
    "turn_seconds": 2,
    "flip_seconds": 2,
    "check_seconds": 1,
    "reveal_seconds": 1,
    "blind_search": True,
    "order_matters": True,
    "tap_stops_thinking": False,
    "free_taps": True,
    "give_up_seconds": 20,
    "tiles": DATA / STAND_INS[1].tiles,
    "cards": DATA / STAND_INS[0].tight_cards,
    "ranks": [{"name": "Slow", "seconds": None}, {"name": "Quick", "seconds": 300}],
    "max_turns": 3,
}


@pytest.mark.parametrize(("players", "policy"), [(2, "builder"), (3, "deductive"), (5, "builder"), (3, "greedy")])
def test_equal_players_win_equal_shares_in_five_to_four_n_plus_one_rounds(players, policy):
    count = 3000 if policy == "greedy" else 10_000
    games = run(count, players=players, policy=policy).games
    for seat in range(players):
        assert_share((games["winner"] == seat).sum(), count, 1 / players)
    assert games["rounds"].between(5, 4 * players + 1).all()
    assert games["rounds"].equals(games.filter(like="cards_won").sum(axis=1).astype(games["rounds"].dtype))


def test_two_equal_players_with_three_tiles_play_rounds_as_a_fair_coin_would():
    rounds = run(40_000, players=2, handicap=True).games["rounds"]
    for count in range(5, 10):
        assert_share((rounds == count).sum(), 40_000, 2 * math.comb(count - 1, 4) / 2**count)


def test_doubling_the_speed_halves_all_but_the_pauses():
    slow, quick = (run(200, players=1, miscount=0, speed=speed).games["seconds"] - 9 * 4 for speed in (1, 2))
    assert list(slow) == pytest.approx(list(2 * quick))


def test_false_taps_come_only_from_miscounts():
    assert run(1000, miscount=0).games["false_taps"].sum() == 0
    assert run(1000, miscount=0.1).games["false_taps"].sum() > 0


def test_players_who_always_miscount_never_finish():
    games = run(20, miscount=1, give_up_seconds=300).games
    assert (games["outcome"] == "truncated").all()
    assert games["winner"].isna().all()
    assert (games["seconds"] == 300).all()


def test_the_cards_come_in_the_same_order_whoever_plays():
    def first_cards(**dials):
        return list(run(10, **dials).events(10).query("event == 'reveal' and turn <= 5")["card"])

    assert first_cards(players=1) == first_cards(players=4, policy="greedy", miscount=0.1)


def test_the_headline_is_the_time_in_solo_play_and_otherwise_the_wins():
    solo = run(10, players=1)
    headline = plan_of(solo.scenario).headline
    assert headline[0] == "seconds"
    assert set(headline) <= set(solo.summary().index)
    assert plan_of(run(10).scenario).headline == ("win_0", "win_1", "win_2")


@pytest.mark.parametrize("table", [name for name, dial in GAME.all_dials.items() if isinstance(dial, Table)])
@pytest.mark.parametrize(
    ("dials", "metrics"),
    [
        ({"speed": [0.7, 1, 1], "handicap": [True, False, False]}, ["win_0", "seconds"]),
        ({"players": 1}, ["seconds", "rank=Explorer"]),
    ],
    ids=["family", "solo"],
)
def test_the_order_of_a_tables_rows_changes_no_headline(table, dials, metrics):
    rows = [DIALS[table][place]._asdict() for place in np.random.default_rng(1).permutation(len(DIALS[table]))]
    given, shuffled = (run(3000, **dials, **tables).summary().loc[metrics] for tables in ({}, {table: rows}))
    errors = np.hypot(*((each["high"] - each["low"]) / 4 for each in (given, shuffled)))
    assert ((given["estimate"] - shuffled["estimate"]).abs() <= SIGMAS * errors).all()


def test_shuffled_stand_in_tiles_still_bring_their_own_deck():
    other = sim.Scenario("myriades", tiles=DATA / STAND_INS[2].tiles).dials
    assert (
        sim.Scenario("myriades", tiles=[row._asdict() for row in other["tiles"][::-1]]).dials["cards"] == other["cards"]
    )


def test_every_plausible_value_keeps_a_solo_game_near_the_printed_ranks():
    # The ranks span 3 to 6 minutes, and are open at both ends.
    for name, dial in GAME.all_dials.items():
        for value in dial.source.between or dial.source.either:
            if name != "players" and not callable(value):
                assert 2 < run(100, players=1, **{name: value}).games["seconds"].median() / 60 < 9, (name, value)


def test_the_audiences_are_in_order_of_skill_and_a_family_seats_adults_and_children_in_turn():
    children, adult, experts = (
        run(200, players=1, audience=name).games["seconds"].median() for name in ("children", "family", "experts")
    )
    assert children > adult > experts
    assert sim.Scenario("myriades", audience="family", players=4).dials["speed"] == (1, 0.6, 1, 0.6)


def test_the_aims_ask_a_chance_for_unequal_seats_and_follow_the_printed_ranks():
    def aims(**dials):
        plan = plan_of(sim.Scenario("myriades", **dials))
        assert all(metric_named(plan.columns, aim.metric) for aim in GAME.aims(plan.dials))
        return {aim.metric: (round(max(aim.low, 0), 2), aim.below) for aim in GAME.aims(plan.dials)}

    pair = sim.Scenario("myriades", audience="parent and child").dials
    assert (pair["players"], pair["speed"], pair["handicap"]) == (2, (1, 0.6), (False, True))
    assert aims(players=2, audience="family")["win_1"] == (0.25, "one-sided")
    assert aims(players=1) == {"seconds.median": (180, "too quick")}


@pytest.mark.parametrize("dial", GAME.all_dials)
def test_every_dial_changes_a_result(dial):
    base = {"ranks": {"players": 1}, "free_taps": {"policy": "random"}}.get(dial, {})
    assert not run(40, **base).games.equals(run(40, **base, **{dial: OTHER_VALUES[dial]}).games)
