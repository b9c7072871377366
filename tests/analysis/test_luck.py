import pytest

import sim
from sim import kit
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
        assert (
            abs(table.loc[source, "alone"] - 1 / 3) < table.loc[source, "alone_high"] - table.loc[source, "alone_low"]
        )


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


def test_the_share_of_decisions_is_not_passed_off_as_skill():
    found = luck(200, None, "random", Bidding)
    assert "comes from chance in the players' decisions, which is no measure of skill" in str(found)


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


class Shifted(kit.Rules):
    """One roll decides. A card that is never read calls for an idle roll before it."""

    players, cooperative = 1, True

    def legal(self, seat):
        return ["go"]

    def play(self, seat, move):
        die = kit.Die(self, 6)
        if kit.Deck(self, [0, 1], name="junk").reveal():
            die.roll()
        self.end(won=die.roll() > 3)


class Burnt(Shifted):
    """One card decides, after a coin has said whether to burn another."""

    def play(self, seat, move):
        deck = kit.Deck(self, range(20))
        for _ in range(kit.Die(self, [0, 1], name="coin").roll()):
            deck.reveal()
        self.end(won=deck.reveal() >= 10)


class Matched(Shifted):
    def play(self, seat, move):
        self.end(won=kit.Die(self, 2, name="red").roll() == kit.Die(self, 2, name="blue").roll())


def test_a_source_that_only_shifts_anothers_draws_has_no_share():
    found = luck(200, "won", game=Shifted)
    assert found.table["share"].to_dict() == {"dice": 1, "junk": 0, "decisions": 0}
    assert '"junk" only changed which other draws were used' in str(found)


def test_two_dice_that_must_match_keep_their_shares():
    table = luck(400, "won", game=Matched).table
    for source in ("red", "blue"):
        assert_near(table.loc[source], 1 / 2)


def test_a_share_that_would_not_go_with_its_source_is_said_not_to():
    found = luck(4000, "won", game=Burnt)
    assert_near(found.table.loc["coin"], 0, "alone", "alone_low", "alone_high")
    assert 'Little of the share of "coin" would go with it' in str(found)
