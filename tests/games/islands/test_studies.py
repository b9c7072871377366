import io

import pytest
from matplotlib.figure import Figure

import sim
from sim.games.islands import GAME
from tests.games.islands.helpers import board_with, deck, play

ODD_TABLES = {
    "default": {},
    "mixed seats": {"players": 3, "policy": ["direct", "planner", "gambler"], "steering_error": [0.3, 0.1, 0.2]},
    "no damage cards": {"damage": [], "audience": "family", "players": 2},
    "nothing happens": {"board": board_with(), "damage": deck(0, 0, 0), "max_turns": 3},
}


@pytest.fixture(scope="module")
def result():
    return play(400)


@pytest.mark.parametrize("table", ODD_TABLES)
@pytest.mark.parametrize("study", GAME.studies)
def test_every_study_says_and_draws_something(study, table):
    finding = play(40, **ODD_TABLES[table]).study(study)
    assert str(finding).endswith(".")
    assert "nan" not in str(finding)
    ax = finding.plot(Figure().add_subplot())
    assert ax.patches or ax.lines


def test_seat_shares_sum_to_one_and_match_the_games(result):
    table = result.study("seats").table
    assert table.groupby("players")["estimate"].sum().tolist() == pytest.approx([1, 1, 1])
    assert table["estimate"].iloc[-4] == pytest.approx((result.games["winner"].dropna() == 0).mean())


def test_length_follows_the_seconds_of_a_turn(result):
    quick, slow = (result.rerun(seconds_per_turn=seconds).study("length").table for seconds in (10, 30))
    assert (3 * quick["estimate"]).tolist() == pytest.approx(slow["estimate"].tolist())
    assert quick["turns"].equals(slow["turns"])


def test_perfect_steering_costs_nothing_and_clumsy_steering_does(result):
    table = result.study("steering", errors=(0, 0.4)).table.set_index("steering_error")
    assert (table.loc[0, "estimate"] == 0).all()
    assert (table.loc[0.4, "low"] > 0).all()


def test_a_deck_of_single_cards_sends_nobody_for_repair(result):
    trips = result.study("damage_deck").table.set_index("deck")["estimate"]
    assert trips["1 + 1 + 1"] == 0
    assert trips["5 + 5 + 5 (now)"] == result.games["repairs"].mean() < trips["15 + 0 + 0"]


def test_a_child_wins_less_than_an_adult(result):
    table = result.study("child").table.set_index("seat 0")
    assert table.loc["A child", "high"] < table.loc["As able as an adult", "low"]
    assert table.loc["A child, with no duplicates", "repairs"] == 0


def test_the_crash_map_holds_every_crash(result):
    assert result.study("crash_map").table["estimate"].sum() == pytest.approx(result.games["crashes"].mean())


@pytest.mark.parametrize(
    ("study", "options"),
    [("flight_paths", {"game": 400}), ("steering", {"errors": (0.1,)}), ("child", {"child": (1,)})],
)
def test_bad_options_are_refused(result, study, options):
    with pytest.raises(sim.InputError, match="give"):
        result.study(study, **options)


def test_a_replay_draws_the_flights_so_far(result):
    early, late = (result.replay(7).plot(Figure().add_subplot(), turn=turn) for turn in (3, None))
    assert len(early.lines) < len(late.lines)
    late.figure.savefig(io.BytesIO(), dpi=30)


def test_length_leads_with_children_unless_the_scenario_says_who_plays(result):
    assert str(result.study("length")).startswith("Too long for 4 children")
    assert str(result.rerun(audience="experts").study("length")).startswith("Short enough for the 4 players as given")


def test_length_plays_a_child_and_a_parent_as_they_are():
    mixed = play(400, players=2, audience="family")
    given = mixed.study("length").table.query("audience == 'as given'")
    assert list(given["players"]) == ["2 players"] * 2
    assert given["in_time"].iloc[0] == (mixed.games["minutes"] <= 20).mean()


def test_the_child_study_is_about_the_weakest_player_of_a_mixed_table():
    mixed = play(400, players=3, steering_error=[0.1, 0.35, 0.2])
    finding = mixed.study("child")
    assert "the second player" in str(finding)
    assert finding.table.set_index("seat 1").loc["A child", "estimate"] == (mixed.games["winner"] == 1).sum() / 400
    assert "Against 2 adults, a child" in str(mixed.study("child", child=(0.3, 0.4)))


def test_seats_are_judged_among_equals_and_apart_from_deadlock():
    stuck = play(600, players=2, clue_seen="random", memory=[0.5, 0.9])
    finding = stuck.study("seats")
    assert "every player was given the table's average skill" in str(finding)
    assert "% of games deadlock" in str(finding)
    assert finding.table.query("players == 2")["estimate"].sum() == pytest.approx(1)
    winners = stuck.games["winner"].dropna()
    assert len(winners) < 600
    assert stuck.summary().loc["first_seat_share", "estimate"] == pytest.approx(2 * (winners == 0).mean())
    assert stuck.summary().loc["last_seat_share", "estimate"] == pytest.approx(2 * (winners == 1).mean())
