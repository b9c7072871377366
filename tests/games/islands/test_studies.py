import functools
import io
import re

import pytest
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

import sim
from tests.games.islands.helpers import board_with, deck, play

GAMES = 40
ODD_TABLES = {
    "default": {},
    "mixed seats": {"players": 3, "policy": ["direct", "planner", "gambler"], "steering_error": [0.3, 0.1, 0.2]},
    "no damage cards": {"damage": [], "audience": "family", "players": 2},
    "nothing happens": {"board": board_with(), "damage": deck(0, 0, 0), "max_turns": 3},
}


@pytest.fixture(scope="module")
def result():
    return play(400)


@functools.cache
def odd(table):
    return play(GAMES, **ODD_TABLES[table])


def drawn(finding):
    return finding.plot(Figure().add_subplot())


def wins(games, seat):
    return int((games["winner"] == seat).sum())


def quoted(finding, pattern):
    """The figure at # in the sentence, as a number that equals any value which rounds to it."""
    digits, sign = re.search(pattern.replace("#", r"(\d[\d,]*(?:\.\d+)?)(%?)"), str(finding)).groups()
    scale = 0.01 if sign else 1
    half = scale / 2 / 10 ** len(digits.partition(".")[2])
    return pytest.approx(scale * float(digits.replace(",", "")), abs=half + 1e-9)


@pytest.mark.parametrize("table", ODD_TABLES)
@pytest.mark.parametrize("study", ["seats", "length", "child", "damage_deck", "best_player"])
def test_the_bars_of_a_chart_are_as_long_as_the_figures_in_its_table(study, table):
    finding = odd(table).study(study)
    lengths = [bar.get_width() for bar in drawn(finding).patches]
    assert sorted(lengths) == pytest.approx(sorted(finding.table["estimate"].fillna(0)))
    assert not re.search(r"\b(nan|inf|unknown)\b", str(finding))


@pytest.mark.parametrize("table", ODD_TABLES)
def test_steering_quotes_the_tables_own_mishaps_and_draws_those_of_each_error(table):
    result = odd(table)
    finding = result.study("steering")
    assert result.games["crashes"].mean() == quoted(finding, "At this table a game has # crash")
    assert result.games["repairs"].mean() == quoted(finding, "and # repair trip")
    _, crashes, duplicates, _ = drawn(finding).lines
    runs = [result.rerun(steering_error=float(error)).games for error in crashes.get_xdata()]
    assert list(crashes.get_ydata()) == pytest.approx([games["crashes"].mean() for games in runs])
    assert list(duplicates.get_ydata()) == pytest.approx([games["repairs"].mean() for games in runs])


@pytest.mark.parametrize("table", ODD_TABLES)
def test_the_crash_map_and_its_table_hold_every_crash(table):
    finding, crashes = odd(table).study("crash_map"), odd(table).games["crashes"].mean()
    per_hundred = sum(mesh.get_array().sum() for mesh in drawn(finding).collections if isinstance(mesh, QuadMesh))
    assert (finding.table["estimate"].sum(), per_hundred / 100) == pytest.approx((crashes, crashes))
    if crashes:
        assert finding.table["estimate"].max() / crashes == quoted(finding, "with # of all crashes")
    else:
        assert str(finding) == f"Nobody crashed in {GAMES} games."


@pytest.mark.parametrize("table", ODD_TABLES)
def test_one_games_sentence_and_events_agree_with_its_row(table):
    finding, row = odd(table).study("flight_paths", game=3), odd(table).games.iloc[3]
    told = [quoted(finding, words) for words in ("in turn #", "# flight", "# crash", "# repair trip")]
    assert list(row[["turns", "flights", "crashes", "repairs"]]) == told
    assert (finding.table["event"] == "crash").sum() == row["crashes"]
    assert len(drawn(finding).lines) >= row["flights"]


def test_the_sentences_quote_the_games_that_were_played(result):
    games, children = result.games, result.rerun(audience="children").games
    child = result.rerun(steering_error=[0.3, 0.1, 0.1, 0.1], memory=[0.4, 0.85, 0.85, 0.85]).games
    length, against_adults = result.study("length"), result.study("child")
    assert (children["minutes"] <= 20).mean() == quoted(length, "# of games finish within 20 minutes")
    assert children["minutes"].median() == quoted(length, "a typical game takes # minutes")
    assert wins(child, 0) / len(child) == quoted(against_adults, "a child wins # of games")
    assert child["crashes_0"].mean() == quoted(against_adults, "has # crash")
    assert wins(games, 0) / games["winner"].count() == quoted(result.study("seats"), "the first player wins #")
    assert games["repairs"].mean() == quoted(result.study("damage_deck"), "brings # repair trip")


def test_the_even_lines_stand_at_an_even_share_and_not_at_the_measured_one(result):
    def dashed(study):
        return [line.get_xdata()[0] for line in drawn(result.study(study)).lines if line.get_linestyle() == "--"]

    assert (dashed("seats"), dashed("child")) == ([1 / 2, 1 / 3, 1 / 4], [1 / 4])


def test_the_best_player_is_measured_in_each_seat_against_the_scenarios_own():
    result = play(400, players=2, policy="direct")
    seatings = (["planner", "direct"], ["direct", "planner"])
    runs = [result.rerun(200, policy=policy).games for policy in seatings]
    # A game that nobody wins is split between the two.
    won = sum(wins(games, seat) + games["winner"].isna().sum() / 2 for seat, games in enumerate(runs))
    assert result.study("best_player").table.set_index("policy").loc["planner", "estimate"] == pytest.approx(won / 400)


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
