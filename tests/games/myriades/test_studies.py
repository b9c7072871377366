import math

import pytest
from matplotlib.figure import Figure

import sim
from sim.games.myriades import GAME
from sim.games.myriades.race_studies import even_ratio
from sim.games.myriades.setup import solution_counts
from tests.games.myriades.helpers import DIALS, run

ODD_TABLES = {
    "mixed seats": {"policy": ["greedy", "deductive", "greedy"], "speed": [2, 1, 1], "handicap": [True, False, False]},
    "nobody finishes": {"players": 1, "give_up_seconds": 2},
}


@pytest.fixture(scope="module")
def result():
    return run(1000, give_up_seconds=900)


@pytest.mark.parametrize("dials", ODD_TABLES.values(), ids=ODD_TABLES)
@pytest.mark.parametrize("study", GAME.studies)
def test_every_study_speaks_and_draws_at_an_odd_table(study, dials):
    finding = run(40, **dials).study(study)
    assert "nan" not in str(finding).replace("(", " ").replace("%", " ").split()
    assert {"estimate", "low", "high", "n"} <= set(finding.table)
    assert finding.plot(Figure().add_subplot()).get_xlabel()


def test_catch_up_reports_the_duels_that_it_names(result):
    table = result.study("catch_up").table.set_index(["rules", "ratio"])["estimate"]
    for rules, handicap in [("With tiles 4 and 5", False), ("Slower player keeps three", [False, True])]:
        duel = result.rerun(players=2, speed=[1, 0.5], handicap=handicap)
        assert table[rules, 2] == duel.summary().loc["win_0", "estimate"]


def test_the_even_ratio_is_exact_for_shares_that_follow_a_power_law():
    ratios = [1, 1.5, 2, 3]
    assert even_ratio(ratios, [1 / (1 + (ratio / 1.7) ** 4) for ratio in ratios]) == pytest.approx(1.7)
    assert even_ratio(ratios, [1, 0.9, 0.8, 0.7]) == math.inf
    assert even_ratio(ratios, [0.4, 0.3, 0.2, 0]) == -math.inf


def test_the_ratio_that_the_handicap_levels_is_level_on_other_deals(result):
    finding = result.study("handicap")
    ratio = even_ratio(finding.table["ratio"], finding.table["estimate"])
    assert f"{ratio:.2f} times" in str(finding)
    duel = run(4000, seed=2, players=2, speed=[1, 1 / ratio], handicap=[False, True])
    assert duel.summary().loc["win_1", "estimate"] == pytest.approx(0.5, abs=4 * math.sqrt(0.25 / 1000 + 0.25 / 4000))


def test_comebacks_and_lengths_are_those_of_the_games(result):
    comebacks = result.study("comebacks").table.set_index(["rules", "behind"])["estimate"]
    assert comebacks["With tiles 4 and 5", "2 or more"] == result.games["comeback"].mean()
    lengths = result.study("length").table.set_index(["game", "players"])["estimate"]
    assert lengths["Median", 3] == sorted(result.games["seconds"])[499] / 60


def test_rank_shares_add_up_and_say_that_the_time_scale_is_assumed(result):
    finding = result.study("ranks")
    assert list(finding.table.groupby(["policy", "speed"])["estimate"].sum()) == pytest.approx([1] * 10)
    assert "time scale is assumed" in finding.detail


def test_the_card_study_lists_every_cards_solutions_and_every_solve(result):
    table = result.study("cards").table
    assert list(table["solutions"]) == list(solution_counts(DIALS["tiles"], DIALS["cards"]).ravel())
    assert table["n"].sum() == result.rerun(players=1).games["cards_won_0"].sum()


def test_the_picture_of_a_round_shows_the_winners_whole_island(result):
    replay = result.replay(0)
    ax = replay.plot(Figure().add_subplot(), turn=1)
    winner = replay.events.query("event == 'take'")["seat"].iloc[0]
    assert f"Seat {winner} takes the card, and has 1" in [text.get_text() for text in ax.texts]
    assert sum(patch.get_fill() for patch in ax.patches[4 * winner : 4 * winner + 3]) == 3
    with pytest.raises(sim.InputError, match="rounds 1 to"):
        replay.plot(Figure().add_subplot(), turn=99)
