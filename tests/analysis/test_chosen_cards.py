import logging

import pytest

import sim
from sim.analysis.cards.effort import executor_for
from sim.scenario.scenario import plan_of
from tests.analysis import card_games as toys


def measured(game, policy=None, games=300, metric=None, **dials):
    return sim.components(sim.Scenario(game, policy, **dials), metric=metric, games=games, seed=1, jobs=1)


def first(view, legal, rng):
    return legal[0]


def test_a_curse_in_a_draft_is_weak_for_whoever_is_left_with_it():
    table = measured(toys.Draft).table
    assert (table.loc["Curse", "verdict"], table.loc["Curse", "in_play_high"] < -0.3) == ("weak", True)
    assert tuple(table.loc["C2", ["route", "method"]]) == ("drafted", "denied")


@pytest.mark.parametrize(
    ("game", "policy"), [(toys.MustBuy, toys.greedy), (toys.MustBuyByName, first), (toys.MustBuyBySlot, first)]
)
def test_a_card_that_all_must_buy_is_worth_the_half_of_the_wins_that_a_seat_loses_without_it(game, policy):
    found = measured(game, policy, games=60)
    row = found.table.loc["Broken"]
    assert (row.verdict, row.effect, row.must_take, row.taken, row.turn) == ("too strong", 0.5, True, 1, 1.5)
    assert set(found.table["verdict"].drop("Broken")) == {"never taken"}
    assert "Every player must take it" in str(found)


def test_a_card_that_wins_is_too_strong_even_if_players_buy_at_random():
    row = measured(toys.MustBuy, "random").table.loc["Broken"]
    assert (row.verdict, row.must_take, row.taken) == ("too strong", False, pytest.approx(0.2, abs=0.05))


@pytest.mark.parametrize(("metric", "players"), [(None, 2), ("points_0", 2), ("points", 2), ("points_0", 1)])
def test_the_best_card_of_a_supply_is_too_strong(metric, players):
    table = measured(toys.Supply, metric=metric, players=players).table
    assert (table.index[0], *table.iloc[0][["verdict", "route"]]) == ("Dragon", "too strong", "supply")
    assert table.loc["Dragon", "offered"] == pytest.approx(1 - (5 / 6) ** (6 / players), abs=0.09)


def test_drawing_a_bought_card_from_ones_own_deck_is_not_taking_it():
    def keen(view, legal, rng):
        return "draw" if "draw" in legal else max(legal, key=lambda move: move[1].points)

    table = measured(toys.Builder, keen, games=60).table
    assert table["verdict"].to_dict() == {"Gem": "too strong", "Coin": "never taken", "Rag": "never taken"}
    assert list(table.loc["Gem", ["taken", "route"]]) == [1, "supply"]


def test_a_denied_row_can_be_typed_as_the_command_to_replay_a_game_gives_it():
    denied = sim.Scenario(toys.Supply, "greedy:without=cards[Dragon]@")
    assert sim.run(denied, 50, seed=1, jobs=1).games["points_0"].max() == 9


def test_a_blank_card_that_the_winner_picks_up_is_worth_nothing():
    table = measured(toys.Crown).table
    assert (set(table["in_play"]), set(table["verdict"])) == ({0}, {"in line"})


def test_a_card_that_is_laid_out_and_then_taken_arrives_once():
    table = measured(toys.WholeMarket, metric="score", games=40).table
    assert list(table["in_play"]) == [10, 2, 2, 2, 2]


def test_a_deck_of_two_halves_is_said_to_have_two_groups():
    halves = [{"name": f"{age}{n}", "points": p, "cost": 0} for age, p in (("Old", 1), ("New", 10)) for n in range(4)]
    found = measured(toys.Showdown, games=500, cards=halves, sides=1)
    assert 'two groups, 40 points apart: "New0", "New1", "New2" and "New3" are stronger' in str(found)
    assert list(found.table["verdict"]) == ["too strong"] * 4 + ["weak"] * 4


@pytest.mark.parametrize(
    ("game", "row", "verdict", "reason"),
    [
        (toys.Row, "Dud", "never taken", 'Nobody takes "Dud" when offered it, so this policy cannot show its worth'),
        (toys.SameDecks, "Dragon", "held by all alike", "Every player holds"),
    ],
)
def test_more_games_are_not_asked_for_where_they_cannot_help(game, row, verdict, reason):
    found = measured(game, games=500)
    assert (found.table.loc[row, "verdict"], reason in str(found), "More games" in str(found)) == (verdict, True, False)


def test_players_who_buy_nothing_are_said_to_show_nothing():
    class Window(toys.Supply):
        def legal(self, seat):
            return ["pass", *super().legal(seat)]

    found = measured(Window, first, games=100)
    assert (set(found.table["verdict"]), "cannot show their worth" in str(found)) == ({"never taken"}, True)


@pytest.mark.slow
def test_at_the_default_size_equal_cards_are_in_line():
    table = sim.components(sim.Scenario(toys.Showdown, cards=toys.plain(10, points=1, cost=0, copies=3)), seed=1).table
    assert set(table["verdict"]) == {"in line"}


def test_a_long_job_gives_its_expected_time(caplog):
    plan = plan_of(sim.Scenario(toys.Draft))
    with caplog.at_level(logging.WARNING):
        executor_for(plan, 1000, 1, 1, None, runs=12)
        assert not caplog.text
        executor_for(plan, 1_000_000, 1, 1, None, runs=12)
    assert "This may take up to about" in caplog.text
