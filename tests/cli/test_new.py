"""`boardsim new`, as a designer who edits only the sheet."""

import runpy

import pytest
from typer.testing import CliRunner

import sim
from sim.cli import app
from sim.reporting.definition import read_definition
from tests.inputs.test_sheet_shapes import CASES


def new(folder, *more):
    done = CliRunner().invoke(app, ["new", str(folder), *map(str, more)], catch_exceptions=False)
    runpy.run_path(str(folder / "test_game.py"))["test_playing_a_card_costs_its_coins_and_scores_its_points"]()
    return done.output, sim.Scenario.load(folder / "scenario.toml")


def test_an_edit_to_the_sheet_shows_in_the_ranking(tmp_path):
    folder = tmp_path / "my-game"
    new(folder)
    assert read_definition(folder / "report.toml").title == "My game"
    sheet = folder / "cards.csv"
    sheet.write_text(sheet.read_text("utf-8-sig") + "Wizard,2,1,60,Gamble,6\n")
    scenario = sim.Scenario.load(folder / "scenario.toml")
    assert sim.components(scenario, games=200, seed=1, jobs=1).table.index[0] == "Wizard"
    sheet.write_text(sheet.read_text().replace("Gamble,6", "fly,1"))
    with pytest.raises(sim.InputError, match='"Wizard" has the effect "fly"'):
        sim.Scenario.load(folder / "scenario.toml")


def test_it_starts_from_a_designers_own_columns_and_says_what_it_does_not_read(tmp_path):
    (tmp_path / "mine.csv").write_text(
        "Card,Qty,Mana cost,Victory points,Effect,Class\n=Elf,3,20,1.5,Draws a card,wood\nOrc,9,40,3,,hill\n"
    )
    said, scenario = new(tmp_path / "2nd game", "--cards", tmp_path / "mine.csv")
    elf = scenario.start().state.cards[0]
    assert (elf.name, elf.copies, elf.mana_cost, elf.effect, elf.class_) == ("=Elf", 3, 20, "Draws a card", "wood")
    assert "do not yet read card.effect, card.class_" in " ".join(said.split())
    assert "'=Elf" in (tmp_path / "2nd game" / "cards.csv").read_text()
    assert sim.run(scenario, 20, seed=1, jobs=1).games["points_0"].mean() > 3


def test_it_overwrites_nothing(tmp_path):
    (tmp_path / "cards.csv").write_text("mine")
    with pytest.raises(sim.InputError, match="nothing was written"):
        new(tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["cards.csv"]


def test_a_word_among_the_costs_is_refused_and_a_small_deck_is_pointed_out(tmp_path):
    (sheet := tmp_path / "mine.csv").write_text("Name,Price,VP\nA,1,1\nB,X,2\nC,3,3\nD,4,4\n")
    with pytest.raises(sim.InputError, match='row 3, column "Price": "X" is not a number'):
        new(tmp_path / "game", "--cards", sheet)
    sheet.write_text(sheet.read_text().replace("X", "2"))
    said, scenario = new(tmp_path / "game", "--cards", sheet)
    assert "only 4 cards" in said
    assert sim.run(scenario.replace(hand_size=3), 1, jobs=1).manifest["cautions"]


@pytest.mark.parametrize(
    ("case", "column", "right"),
    [
        ("side_note.csv", "cost", [1, 2, 3, 4, 1]),
        ("blank_corner.csv", "name", ["A", "B", "C"]),
        ("thousands.csv", "price", [1000, 2000, 500, 10000]),
        ("sections.csv", "name", ["A", "B", "C"]),
        ("footnote.csv", "name", ["A", "B", "C"]),
        ("ranks.csv", "rank", [*map(str, range(1, 11)), "J", "Q", "K"]),
        ("plus_two.csv", "value", [*map(str, range(10)), "+2", "+4"]),
        ("dice_lists.csv", "cost", [1, 2, 3, 1]),
        ("marks_in_headings.csv", "name", ["Reed Piper", "Ash Owl", "Moor Hen", "Salt Gull"]),
        ("date_column.xlsx", "cost", [2, 1, 4]),
        ("dollar_cost.csv", "cost", [3, 5, 2, 8]),
        ("no_name_column.csv", "pv", [0, 1, 0, 2, 3]),
    ],
)
def test_each_case_starts_a_game_with_its_right_cards(tmp_path, case, column, right):
    _, scenario = new(tmp_path / "game", "--cards", CASES / case)
    assert [getattr(card, column) for card in scenario.dials["cards"]] == right


def test_headings_are_kept_and_a_made_up_cost_is_said_first_and_in_every_result(tmp_path):
    said, scenario = new(tmp_path / "a", "--cards", CASES / "no_name_column.csv")
    assert "made-up" in said.partition("Wrote")[0]
    assert 'score its "PV"' in " ".join(said.split())
    assert (tmp_path / "a" / "cards.csv").read_text("utf-8-sig").startswith("Tier,Gem,PV,Jet,Opal,Jade,")
    assert [card.name for card in scenario.dials["cards"]][:2] == ["Tier 1 Jet PV 0", "Tier 1 Jet PV 1"]
    assert "made up" in str(sim.run(scenario, 1, jobs=1))


def test_options_name_the_columns(tmp_path):
    (sheet := tmp_path / "mine.csv").write_text("Kind,Bird,Eggs,Food,Stack\nx,Owl,3,1,4\ny,Hen,5,2,6\n")
    options = ["--name", "Bird", "--cost", "food", "--points", "Eggs", "--copies", "Stack"]
    said, scenario = new(tmp_path / "a", "--cards", sheet, *options)
    assert 'pay a card\'s "Food" and score its "Eggs"' in " ".join(said.split())
    for each in (scenario, scenario.replace(cards=tmp_path / "a" / "cards.csv")):
        assert [(card.name, card.copies) for card in each.dials["cards"]] == [("Owl", 4), ("Hen", 6)]
    with pytest.raises(sim.InputError, match=r'no column "Fod"\. Did you mean "Food"'):
        new(tmp_path / "b", "--cards", sheet, "--cost", "Fod")
    with pytest.raises(sim.InputError, match='"X" is not a number'):
        new(tmp_path / "b", "--cards", CASES / "x_among_numbers.csv")
