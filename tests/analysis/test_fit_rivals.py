"""Fitting competitive games to logs, which seldom say who sat where."""

import json
import random

import pytest

import sim
from sim import kit
from tests.inputs.test_log_shapes import CASES, plays_in

FEW = {"games": 400, "seed": 1, "jobs": 1}


class OneMove(kit.Rules):
    players = 2

    def legal(self, seat):
        return ["go"]


class FirstMover(OneMove):
    edge = 0.5

    def play(self, seat, move):
        self.end(winner=0 if self.chance("edge").random() < self.edge else 1)


class Harbour(OneMove):
    base = 20
    score: list[int] = kit.column("Points at the end.")

    def play(self, seat, move):
        die = kit.Die(self, 10)
        self.score = [self.base + die.roll(seat=seat) for seat in self.seats]
        self.end(scores=self.score)


class Lantern(OneMove):
    cooperative = True
    luck = 0.5

    def play(self, seat, move):
        self.end(won=self.chance("luck").random() < self.luck)


class Clans(OneMove):
    """In half of the games the first seat wins. In the others, Monks do with the chance `edge`."""

    faction = kit.OneEach([{"name": "Monks"}, {"name": "Pirates"}])
    edge = 0.5

    def play(self, seat, move):
        monks = [each.name for each in self.faction].index("Monks")
        by_faction = monks if self.chance("edge").random() < self.edge else 1 - monks
        self.end(winner=0 if self.chance("seat").random() < 0.5 else by_faction)


def test_a_winner_column_gives_the_first_seats_wins():
    found = sim.fit(sim.Scenario(FirstMover), CASES / "winner_column.csv", {"edge": (0, 1)}, **FEW)
    assert found.observed.set_index("value")["plays"].to_dict() == {"0": 4, "1": 2}
    assert found.table.loc["edge", "estimate"] == pytest.approx(4 / 6, abs=0.07)


SCORES = [(41, 47), (49, 43), (44, 50), (48, 42), (45, 46), (50, 41)]


@pytest.mark.parametrize(
    ("plays", "columns"),
    [
        (CASES / "scores_no_seats.json", {}),
        ([{"Play": n, "Player": who, "Score": s} for n, each in enumerate(SCORES) for who, s in enumerate(each)], {}),
        ([{"Score 1": first, "Score 2": second} for first, second in SCORES], {}),
        ([{"Ann": first, "Bo": second} for first, second in SCORES], {"Ann": "scores", "Bo": "scores"}),
        ([{"Winning score": max(each), "Margin": max(each) - min(each)} for each in SCORES], {}),
    ],
    ids=["app", "a row for each player", "a column for each seat", "a column for each person", "winner's only"],
)
def test_scores_with_no_seats_are_used(plays, columns):
    found = sim.fit(sim.Scenario(Harbour), plays, {"base": (30, 50)}, columns=columns, **FEW)
    assert found.table.loc["base", "n"] == 6
    assert found.table.loc["base", "estimate"] == pytest.approx(40, abs=1)
    assert found.fits


@pytest.mark.parametrize(
    ("content", "right"),
    [
        ("Play,Player,Score,Winner\n1,Ann,5,Bo\n1,Bo,7,Bo", {"scores": (5, 7), "winners": (False, True)}),
        (
            "Player 1,Player 2,Score 1,Score 2,Score,Winner\nAnn,Bo,5,7,7,bo",
            {"scores": (5, 7), "winner": 1, "winners": (False, True)},
        ),
        ("P1 points,P2 points,Winner\n5,3+4,Bo", {"scores": (5, 7)}),
    ],
)
def test_a_winner_may_be_given_by_name(tmp_path, content, right):
    header, _, rows = content.partition("\n")
    (tmp_path / "log.csv").write_text(f"{header}\n{rows}\n{rows.replace('1,', '2,')}")
    assert plays_in(Harbour, tmp_path / "log.csv").kept[0][1] == {"players": 2, **right}


def test_two_columns_of_scores_are_not_taken_for_two_players(tmp_path):
    (tmp_path / "log.csv").write_text("Player,Score,Points\nAnn,5,1\nBo,7,3")
    with pytest.raises(sim.InputError, match="could both be scores"):
        plays_in(Harbour, tmp_path / "log.csv")


def test_a_file_with_no_winner_in_any_play_draws_a_caution(tmp_path):
    caution, log = "marks no winner in any play", CASES / "no_win_ever.xml"
    assert caution in str(sim.fit(sim.Scenario(Lantern), log, {"luck": (0, 1)}, **FEW))
    (tmp_path / "one.xml").write_text('win="1"'.join(log.read_text().rsplit('win="0"', 1)))
    assert caution not in str(sim.fit(sim.Scenario(Lantern), tmp_path / "one.xml", {"luck": (0, 1)}, **FEW))


@pytest.mark.slow
def test_factions_are_used_whatever_order_the_log_lists_them_in(tmp_path):
    # With even seating Monks win 1/4 + edge/2, so 65 wins in 100 mean an edge of 0.8. The winner is listed first.
    orders = [["Monks", "Pirates"]] * 65 + [["pirates", "monks"]] * 35
    random.Random(1).shuffle(orders)
    plays = [{"gameRefId": 1, "playerScores": [{"role": a, "winner": True}, {"role": b}]} for a, b in orders]
    (tmp_path / "log.json").write_text(json.dumps({"games": [{"id": 1, "name": "Clans"}], "plays": plays}))
    rows = [
        {"Game": n, "Faction": each, "Won": not at} for n, order in enumerate(orders) for at, each in enumerate(order)
    ]
    for log in (tmp_path / "log.json", rows, [{"Winner": order[0]} for order in orders]):
        found = sim.fit(sim.Scenario(Clans), log, {"edge": (0, 1)}, **FEW)
        assert found.observed.set_index("value")["plays"].to_dict() == {"Monks": 65, "Pirates": 35}
        assert found.table.loc["edge", "estimate"] == pytest.approx(0.8, abs=0.09)


def test_playtests_compare_scores_with_no_seats():
    plays = [
        {"Version": v, "P1 score": a + more, "P2 score": b + more}
        for v, more in (("a", 0), ("b", 5))
        for a, b in SCORES
    ]
    found = sim.playtests(plays, {"a": sim.Scenario(Harbour, base=40), "b": sim.Scenario(Harbour, base=45)}, **FEW)
    assert found.table.loc["highest_score", ["difference", "expected"]].tolist() == pytest.approx([5, 5])
