import pytest

import sim
from tests.analysis.fair_games import Bidding, Harvest


def luck(games=800, metric="score", policy="random", game=Harvest, **dials):
    return sim.luck(sim.Scenario(game, policy, **dials), games, metric=metric, seed=1, jobs=1)


def assert_near(row, truth, column="share", low="low", high="high"):
    """Within twice the half-width, which is about four standard errors."""
    assert abs(row[column] - truth) <= row[high] - row[low] < 0.35


@pytest.fixture(scope="module")
def harvest():
    return luck()


def test_a_planted_split_is_found_and_a_die_that_changes_nothing_has_no_share(harvest):
    table = harvest.table
    for source, truth in {"weather": 9 / 14, "fields": 4 / 14, "decisions": 1 / 14}.items():
        assert_near(table.loc[source], truth)
    assert table.loc[["wind", "hills"], ["share", "low", "total", "changes"]].eq(0).all(axis=None)
    assert table["share"].sum() == pytest.approx(1)
    assert str(harvest).startswith('Of the variation in score, "weather" makes 6')
    assert '"hills" and "wind" never changed it, and have no share.' in str(harvest)


def test_what_two_sources_do_together_is_split_between_them():
    table = luck(1500, "both").table
    for source in ("weather", "fields"):
        assert_near(table.loc[source], 1 / 2)
        assert_near(table.loc[source], 2 / 3, "total", "total_low", "total_high")


def test_the_setup_has_its_share_and_its_worst_deals_replay(harvest):
    assert_near(harvest.setup.iloc[0], 4 / 14)
    for deal in harvest.deals.itertuples():
        assert harvest.replay(deal.game).row["fertile"] == (deal.end == "best")
        assert abs(deal.estimate - (4 if deal.end == "best" else 2)) < deal.high - deal.low
    assert harvest.traits["column"].tolist() == ["fertile"]


def test_setups_that_are_all_alike_have_no_worst_deal():
    found = luck(400, soil=0)
    assert found.deals.empty
    assert found.traits.empty
    assert "The setup alone does not clearly matter" in str(found)


def test_a_game_with_no_value_counts_as_an_average_one():
    found = luck(600, "late")
    assert_near(found.table.loc["weather"], 3 / 4)
    assert_near(found.table.loc["wind"], 1 / 4)
    assert "count as average ones" in found.detail


def test_a_result_that_never_varies_has_no_shares():
    found = luck(40, policy="best", soil=0, rain=0)
    assert found.table["share"].isna().all()
    assert "came out the same in every game" in str(found)
    assert found.plot().patches


def test_the_weaker_player_wins_its_exact_share():
    found = luck(1000, None, "best", Bidding)
    assert_near(found.weaker.iloc[0], 5 / 16, "estimate")
    assert "None is left to decisions" in str(found)
    assert 'A weaker player ("random") has a share of the wins, with draws split, of 3' in str(found)
    stronger = sim.luck(sim.Scenario(Bidding, "random"), 200, weaker="best", seed=1, jobs=1)
    assert "so it is the stronger" in str(stronger)


def test_a_percentile_is_refused():
    with pytest.raises(sim.InputError, match='Use "score"'):
        luck(metric="score.p90")


def test_the_setup_decides_about_half_of_a_hand_of_kuhn_poker():
    """At random the first player expects 1/8, give or take 1 for the higher card. The mean square is 17/8."""
    pytest.importorskip("pyspiel")
    found = luck(1000, None, game="openspiel:kuhn_poker")
    assert set(found.table.index) == {"chance", "decisions"}
    assert_near(found.setup.iloc[0], 1 / (17 / 8 - 1 / 64))


@pytest.mark.slow
@pytest.mark.parametrize("game", ["echo", "cradle", "islands", "myriades"])
def test_each_bundled_games_shares_make_up_the_whole(game):
    table = sim.luck(sim.Scenario(game), 400, seed=1).table
    assert table["share"].sum() == pytest.approx(1, abs=0.1)
    assert table["changes"].max() > 0.1


@pytest.mark.slow
def test_workers_change_nothing(harvest):
    again = sim.luck(sim.Scenario(Harvest, "random"), 800, metric="score", seed=1, jobs=2)
    assert again.table.equals(harvest.table)
    assert again.deals.equals(harvest.deals)
