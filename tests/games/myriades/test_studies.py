import math
import re

import pytest
from matplotlib.figure import Figure

import sim
from sim.games.myriades import GAME
from sim.games.myriades.race_studies import even_ratio
from sim.games.myriades.setup import solution_counts
from sim.games.myriades.variants import NUMBERS
from tests.games.myriades.helpers import DIALS, amounts, card_row, run

ODD_TABLES = {
    "mixed seats": {"policy": ["greedy", "deductive", "greedy"], "speed": [2, 1, 1], "handicap": [True, False, False]},
    "a short game from a small deck": {
        "cards_to_win": [2, 1, 2],
        "cards": [card_row(amounts(DIALS["cards"][0]), copies=3)],
    },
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
    assert f"{ratio:.2f} times" in finding.detail
    duel = run(4000, seed=2, players=2, speed=[1, 1 / ratio], handicap=[False, True])
    assert duel.summary().loc["win_1", "estimate"] == pytest.approx(0.5, abs=4 * math.sqrt(0.25 / 1000 + 0.25 / 4000))


def test_comebacks_and_lengths_are_those_of_the_games(result):
    comebacks = result.study("comebacks").table.set_index(["rules", "behind"])["estimate"]
    assert comebacks["With tiles 4 and 5", "2 or more"] == result.games["comeback"].mean()
    lengths = result.study("length").table.set_index(["game", "players"])["estimate"]
    assert lengths["Median", 3] == sorted(result.games["seconds"])[499] / 60


def test_studies_are_about_the_table_that_they_are_given():
    seats = {"speed": [1, 0.7], "handicap": [False, True], "cards_to_win": [5, 4], "policy": ["deductive", "builder"]}
    given = run(400, players=2, **seats)
    games = given.games
    assert f"the second player wins {(games['winner'] == 1).mean():.0%} of games by keeping" in str(
        given.study("handicap")
    )
    lengths = given.study("length").table.set_index(["game", "players"])["estimate"]
    assert lengths["Median", 2] == sorted(games["seconds"])[199] / 60
    assert f"two cards behind in {games['comeback'].mean():.0%} of games" in str(given.study("comebacks"))
    assert "both modelled on the first player" in str(given.study("catch_up"))
    assert str(given.study("ranks")).startswith("The first player, playing alone,")
    alone = run(400, players=1, speed=0.7, cards_to_win=5, policy="deductive").games
    median = round(sorted(alone["seconds"])[199])
    assert re.search(
        f"The second player, at speed 0.7, .* takes {median // 60}:{median % 60:02d}", str(given.study("ranks"))
    )


def test_the_ranks_study_speaks_of_the_given_speed_and_search():
    slow = run(200, players=1, speed=0.55, policy="greedy")
    median = round(sorted(slow.games["seconds"])[99])
    assert 'earns "Rookie"' in str(finding := slow.study("ranks"))
    assert f"typically takes {median // 60}:{median % 60:02d}" in str(finding)


@pytest.mark.parametrize("study", ["catch_up", "handicap", "comebacks"])
def test_no_study_credits_tiles_that_never_arrive(study):
    assert "before anyone takes tile 4" in str(run(20, cards_to_win=2).study(study))


def test_a_finding_that_rests_on_the_way_of_searching_gives_both(result):
    assert "the slower player depends on how people search" in str(result.study("catch_up"))
    assert "Among players who check every tile first" in str(result.study("handicap"))


def test_rank_shares_add_up_and_say_that_the_time_scale_is_assumed(result):
    finding = result.study("ranks")
    assert list(finding.table.groupby(["policy", "speed"])["estimate"].sum()) == pytest.approx([1] * 14)
    assert "time scale is assumed" in finding.detail


def test_the_card_study_lists_every_cards_solutions_and_every_solve(result):
    table = result.study("cards").table
    assert list(table["solutions"]) == list(solution_counts(DIALS["tiles"], DIALS["cards"]).ravel())
    assert table["n"].sum() == result.rerun(players=1).games["cards_won_0"].sum()


def test_each_card_that_is_called_hard_is_so_with_the_tiles_that_are_named(result):
    finding = result.study("cards")
    named = re.findall(r"(Card \d+) with (three|four|five) tiles \(", str(finding))
    assert len(named) >= 2
    for card, tiles in named:
        rows = finding.table[finding.table["tiles"] == NUMBERS.index(tiles)]
        assert rows.nlargest(8, "estimate")["card"].str.startswith(f"{card} (").any()


def test_the_picture_of_a_round_shows_the_winners_whole_island(result):
    replay = result.replay(0)
    ax = replay.plot(Figure().add_subplot(), turn=1)
    winner = replay.events.query("event == 'take'")["seat"].iloc[0]
    assert f"Player {winner + 1} takes the card, and has 1" in [text.get_text() for text in ax.texts]
    assert sum(patch.get_fill() for patch in ax.patches[4 * winner : 4 * winner + 3]) == 3
    with pytest.raises(sim.InputError, match="rounds 1 to"):
        replay.plot(Figure().add_subplot(), turn=99)
