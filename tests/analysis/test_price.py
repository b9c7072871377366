import openpyxl
import pytest

import sim
from sim.analysis.cards.components.verdicts import Line
from sim.analysis.cards.price.scale import Scale
from sim.analysis.cards.price.search import LIVE, Point, RowSearch
from sim.kit.intervals import Estimate
from tests.analysis import card_games as toys
from tests.analysis import coverage_cards
from tests.support import FIXTURES, boardsim

MARKET = str(FIXTURES.parent.parent / "docs/examples/night_market.py")
SHEET = [
    ["Name", "Art", "Points", "Cost"],
    *([f"C{n}", f"by; Ann {n}", 2 + n, 2 if n == 3 else 2 + n] for n in range(5)),
]


def prices(game, cards, column="cost", games=100, policy=None):
    return sim.price(sim.Scenario(game, policy, cards=cards), "cards", column, games=games, seed=1, jobs=1)


def test_a_dealt_card_that_is_too_cheap_gets_its_price_and_no_other_changes():
    found = prices(toys.Showdown, toys.priced(C3=2), games=200)
    assert list(found.table["fair"]) == [2, 3, 4, 5, 6]
    assert (found.table["fair"].dtype, found.confirmed) == (int, True)
    assert str(found).startswith('Raise the cost of "C3" from 2 to 5. On fresh deals with the new sheet, no row stands')
    assert {text.get_text() for text in found.plot().texts} >= {"C0", "C3"}


def test_bought_cards_that_are_too_cheap_and_too_dear_get_their_prices():
    table = prices(toys.Bazaar, toys.priced(C3=2, C1=6)).table
    assert (list(table["fair"]), list(table["low"]), list(table["high"])) == ([2, 3, 4, 5, 6],) * 3
    assert list(table.loc[["C3", "C1"], "verdict"]) == ["too strong", "never taken"]


@pytest.mark.parametrize(("fair", "former", "expected"), [(10, 5, (6, 14)), (5, 10, (0, 9)), (5, 5, (0, 14))])
def test_a_range_stops_short_of_the_price_that_was_given_up(fair, former, expected):
    scale = Scale(None, "cost", ("A",), 0, (former,), 0, 14, 14)
    search = RowSearch(lambda _: Point(LIVE, Estimate(0.0, -0.2, 0.2, 25)), scale, Line(0.0, 0.0, 0.03, 1), 1)
    assert search.range_around(fair, former) == expected


def test_a_column_that_is_no_cost_is_tried_both_ways():
    assert list(prices(toys.Bazaar, toys.priced(C3=2), "points").table["fair"]) == [2, 3, 4, 2, 6]


@pytest.mark.slow
def test_a_price_that_is_received_is_lowered_for_a_strong_card():
    goods = [{"name": f"C{n}", "points": 2 + n, "price": 2 + n + 6 * (n == 1)} for n in range(5)]

    class Sale(toys.Showdown):
        cards, sides = goods, 40

        def worth(self, hand):
            return sum(card.price - card.points for card in hand)

    table = prices(Sale, goods, "price", games=1000).table
    assert table.loc["C1", "outcome"] == "mended"
    assert abs(table.loc["C1", "fair"] - 3) <= 1


def test_no_price_mends_a_card_that_wins_whenever_it_can_be_paid_for():
    found = sim.price(sim.Scenario(toys.Supply, **{"cards[Dragon].cost": 4}), games=100, seed=1, jobs=1)
    assert (found.table.loc["Dragon", "outcome"], found.confirmed) == ("no price mends it", False)
    assert found.table["fair"].isna()["Dragon"]
    assert 'mends "Dragon", so change what it does' in str(found)
    assert 'This policy takes "Dragon"' in str(found)


@pytest.mark.parametrize(
    ("column", "message"), [("name", "cannot be a price"), ("cots", 'Did you mean "cost"'), ("effect", "has no number")]
)
def test_the_column_must_hold_numbers(column, message):
    with pytest.raises(sim.InputError, match=message):
        sim.price(sim.Scenario(MARKET), "cards", column)


def test_a_text_sheet_is_written_back_with_only_the_price_changed(tmp_path):
    lines = [
        "My cards",
        "",
        *(";".join(f'"{cell}"' if ";" in str(cell) else str(cell) for cell in row) for row in SHEET),
    ]
    (source := tmp_path / "cards.csv").write_text(text := "\n".join(lines) + "\n")
    found = prices(toys.Bazaar, source, games=60)
    assert found.save(tmp_path / "new.csv").read_text("utf-8-sig") == text.replace('3";5;2', '3";5;5')
    book = openpyxl.load_workbook(found.save(tmp_path / "new.xlsx"))
    assert [cell.value for cell in book.active[5]] == ["C3", "by; Ann 3", 5, 5]
    with pytest.raises(sim.InputError, match="would destroy it"):
        found.save(source)


def test_a_workbook_keeps_its_other_sheets_and_its_formats(tmp_path):
    book = openpyxl.Workbook()
    book.active.title, book.active["A1"], page = "Notes", "=1+1", book.create_sheet("Cards")
    for row in SHEET:
        page.append(row)
    page["D5"].number_format = "0.0"
    book.save(tmp_path / "cards.xlsx")
    new = openpyxl.load_workbook(
        prices(toys.Bazaar, f"{tmp_path}/cards.xlsx#Cards", games=60).save(tmp_path / "b.xlsx")
    )
    assert (new["Cards"]["D5"].value, new["Cards"]["D5"].number_format, new["Notes"]["A1"].value) == (5, "0.0", "=1+1")


def test_rows_from_no_file_are_written_as_a_sheet_that_plays_the_same(tmp_path):
    found = prices(toys.Bazaar, toys.priced(C3=2), games=60)
    assert sim.Scenario(toys.Bazaar, cards=found.save(tmp_path / "new.csv")).dials == found.scenario.dials


@pytest.mark.slow
def test_the_command_prices_and_saves(tmp_path):
    done = boardsim("price", MARKET, "cards", "fame", "--games", 60, "--seed", 1, "--save", tmp_path / "new.csv")
    assert '"Fire eater" from 7 to' in done.stdout, done.stderr
    assert "Fire eater,2,3,7" not in (tmp_path / "new.csv").read_text("utf-8-sig")


@pytest.mark.slow
def test_fair_prices_are_changed_in_no_more_than_1_run_in_20():
    assert coverage_cards.covered(coverage_cards.no_price, 20) >= 19


@pytest.mark.slow
def test_a_learned_player_is_trained_over_prices_and_raises_a_cheap_card(monkeypatch):
    monkeypatch.setattr("sim.learning.schooling.SECONDS", 3.0)
    found = prices(toys.Bazaar, toys.priced(C3=0, C1=9), policy="learned")
    assert found.table.loc["C1", ["verdict", "outcome"]].tolist() == ["never taken", "price it again"]
    assert 'leaves "C1", but may do so from habit' in str(found)
    table = found.table
    assert (table.verdict_after[table.outcome == "price it again"] == "never taken").all()
    assert not (table.verdict_after[(table.outcome == "kept") & (table.verdict != "too strong")] == "never taken").any()
    row = table.loc["C3"]
    assert (row.verdict, row.fair > 2) == ("too strong", True)
