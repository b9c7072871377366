import numpy as np
import pytest

import sim
from sim import kit
from tests.support import COIN, FIXTURES, boardsim, edited_copy

DRAWS = str(FIXTURES / "draws.py")
PLANTED = {"strong": (0.2, 1), "dud": (-0.2, 1), "rare": (0.4, 0.05), "absent": (0.4, 0)}


def deck(planted=PLANTED, value=0.0):
    cards = {f"card {number}": (value, 1) for number in range(7)} | planted
    return [{"name": name, "value": value, "weight": weight} for name, (value, weight) in cards.items()]


def test_a_strong_card_a_dud_and_a_strong_but_rare_card_are_each_found():
    found = sim.components(sim.Scenario(DRAWS, cards=deck()), seed=1)
    table = found.table
    assert table["verdict"].to_dict() == {f"card {number}": "in line" for number in range(7)} | {
        "strong": "too strong",
        "rare": "too strong",
        "dud": "weak",
        "absent": "never in play",
    }
    weights, values = np.array([[row["weight"], row["value"]] for row in deck()]).T
    for name in ("strong", "dud", "rare"):
        others = np.array([row["name"] != name for row in deck()])
        exact = np.average(values, weights=weights) - np.average(values[others], weights=weights[others])
        row, share = table.loc[name], PLANTED[name][1] / weights.sum()
        assert abs(row.effect - exact) < row.high - row.low
        assert abs(row.in_play - exact / share) < row.in_play_high - row.in_play_low
        assert row.seen == pytest.approx(share, abs=4 * (share / row.n) ** 0.5)
    assert table.loc["strong", "when_seen"] == pytest.approx(0.7, abs=0.1)
    assert table.loc["strong", "n"] < table.loc["rare", "n"]
    assert all(words in str(found) for words in ('"strong"', '"dud" is weak: it lowers', '"absent" never comes'))
    assert [label.get_text() for label in found.plot().get_yticklabels()][-1] == "dud"


@pytest.mark.slow
def test_a_deck_of_equal_cards_is_flagged_in_no_more_than_1_run_in_20():
    equal = sim.Scenario(DRAWS, cards=deck({}), noise=0.4)
    flagged = [
        sim.components(equal, games=500, seed=seed, jobs=1).table["verdict"].isin(["too strong", "weak"]).any()
        for seed in range(40)
    ]
    assert sum(flagged) <= 2


def test_in_a_competitive_game_a_card_is_measured_for_the_seat_that_holds_it():
    found = sim.components(sim.Scenario(DRAWS, cards=deck({"strong": (0.2, 1)}), players=2), seed=1)
    row = found.table.loc["strong"]
    assert (row.verdict, row.in_play_low < 0.2 < row.in_play_high) == ("too strong", True)
    assert "raises its holder's share of the wins" in str(found)


def test_a_row_that_cannot_be_removed_is_set_against_a_typical_one():
    found = sim.components(sim.Scenario(DRAWS, cards=deck(), needs=["strong"]), seed=1)
    row = found.table.loc["strong"]
    assert (row.method, row.verdict, row.in_play_low < 0.2 < row.in_play_high) == (
        "against a typical row",
        "too strong",
        True,
    )
    assert 'cannot do without "strong"' in found.detail


def test_a_game_that_declares_nothing_still_gets_the_effects(tmp_path):
    silent = edited_copy(DRAWS, tmp_path, ('in_play={"cards": kit.InPlay(seen={Action.DRAW: "card"})},', ""))
    table = sim.components(sim.Scenario(silent, cards=deck({"strong": (0.4, 1)})), seed=1).table
    assert table["seen"].isna().all()
    assert (table.index[0], table["verdict"].iloc[0], table["low"].iloc[0] > 0.03) == ("strong", "too strong", True)


def test_with_a_perfect_table_echos_tiles_are_worth_exactly_their_stars():
    table = sim.components(sim.Scenario("echo", accuracy=1), "treasures", metric="score", games=600, seed=1).table
    assert list(table.loc[["small treasure", "anchor half"], "effect"]) == [3, 3]
    assert tuple(table.loc["moon treasure", ["seen", "effect", "verdict"]]) == (0, 0, "never in play")


def test_a_row_whose_last_copy_hurts_is_not_said_to_hurt_as_a_whole_in_echo():
    found = sim.components(sim.Scenario("echo"), "treasures", metric="score", games=4000, seed=1)
    row = found.table.loc["small treasure"]
    assert row["in_play_high"] < 0 < row["low"]
    assert f"That is for its last copy: all of them together add {row['effect']:.1f}" in str(found)


@pytest.mark.parametrize(
    ("game", "table", "message"), [("echo", None, "Name one of: "), (COIN, "skill", "has 0 tables")]
)
def test_the_table_must_be_one_of_the_games(game, table, message):
    with pytest.raises(sim.InputError, match=message):
        sim.components(sim.Scenario(game), table)


def test_the_commands_rank_components_and_list_and_run_studies_of_echo():
    ranked = boardsim("components", "echo", "treasures", "--games", 300, "--seed", 1)
    assert "never in play" in ranked.stdout, ranked.stderr
    assert "Options: spread=" in boardsim("study", "echo").stdout
    done = boardsim("study", "echo", "band_cuts", "--option", "spread=10%,40%,40%,10%", "--games", 500, "--seed", 1)
    expected = sim.run(sim.Scenario("echo"), 500, seed=1).study("band_cuts", spread=(0.1, 0.4, 0.4, 0.1))
    assert done.stdout.splitlines()[0] == str(expected), done.stderr


class Market(kit.Rules):
    """The score is that of one card."""

    cooperative = True
    cards = FIXTURES / "metals.csv"
    score: int = kit.column("The card's worth.")

    def setup(self):
        self.pile, self.score = kit.Deck(self, self.cards), 0

    def legal(self, seat):
        return ["turn"]

    def play(self, seat, move):
        self.score = self.pile.reveal().worth
        self.end(won=self.score > 1)


def test_equal_cards_get_equal_verdicts_however_many_copies_they_have():
    table = sim.components(sim.Scenario(Market), metric="score", games=4000, seed=1, jobs=1).table
    assert list(table.index[table["verdict"].isin(["too strong", "weak"])]) == ["gold"]
    for name in ("copper", "tin"):
        assert table.loc[name, "in_play_low"] < 1 - 24 / 22 < table.loc[name, "in_play_high"]
    assert table.loc["copper", "low"] < 25 / 23 - 5 / 3 < table.loc["copper", "high"]


def test_a_row_without_which_no_game_is_won_is_not_ranked_and_a_percentile_is_not_divided():
    assert (
        sim.components(sim.Scenario(Market), games=1000, seed=1, jobs=1).table.loc["gold", "verdict"]
        == "decides the game"
    )
    table = sim.components(sim.Scenario(Market), metric="score.p99", games=1000, seed=1, jobs=1).table
    assert list(table.loc["gold", ["effect", "in_play"]]) == [2, 2]


def test_rows_that_no_event_shows_are_judged_by_their_effect_and_never_called_idle():
    class Hunt(kit.Rules):
        cooperative = True
        monsters = FIXTURES / "monsters.csv"

        def legal(self, seat):
            return ["fight"]

        def play(self, seat, move):
            self.end(won=self.chance("toss").random() > self.chance("monster").choice(self.monsters).danger)

    table = sim.components(sim.Scenario(Hunt), games=1000, seed=1, jobs=1).table
    assert (table["seen"].isna().all(), "never in play" in set(table["verdict"])) == (True, False)
    assert table.loc["ogre", "low"] < 0.5 - 0.7 < table.loc["ogre", "high"] < 0


@pytest.mark.slow
def test_compiled_rules_that_note_their_offers_have_take_rates(tmp_path):
    """Each seat is shown one card, and leaves it if it is a dud."""
    draw = "    kit.note(state, Action.DRAW, state.seat, card)\n    state.chance +="
    take = "    kit.note(state, Event.OFFER, state.seat, card)\n    if state.setup.value[card] >= 0:\n"
    game = edited_copy(
        DRAWS,
        tmp_path,
        ("class Outcome", "class Event(IntEnum):\n    OFFER = 1\n\n\nclass Outcome"),
        (draw, take + draw.replace("    ", "        ")),
        ("events={", 'events={Event.OFFER: "is offered {card:cards}", '),
        ('seen={Action.DRAW: "card"}', 'seen={Action.DRAW: "card"}, offered={Event.OFFER: "card"}'),
    )
    cards = deck({"strong": (0.2, 1), "dud": (-0.2, 1)})
    table = sim.components(sim.Scenario(game, cards=cards, players=2), seed=1).table
    strong, dud = table.loc["strong"], table.loc["dud"]
    assert (strong.verdict, strong.must_take, strong.taken) == ("too strong", True, 1)
    assert strong.in_play_low < 0.2 < strong.in_play_high
    assert (dud.verdict, dud.taken, dud.offered) == ("never taken", 0, pytest.approx(1 / 9, abs=0.02))
