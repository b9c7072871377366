"""A Python game's sheet, whose columns nobody declares."""

import datetime
from pathlib import Path

import pytest

import sim
from sim import kit
from sim.inputs.tables.inferred import table_from
from tests.inputs.test_sheet_shapes import CASES, ods, xlsx
from tests.support import FIXTURES


def game_of(sheet):
    class Game(kit.Rules):
        cards = sheet

        def legal(self, seat):
            return ["go"]

        def play(self, seat, move):
            self.end(winner=0)

    return Game


def cards_of(sheet):
    return sim.Scenario(game_of(sheet)).start(seed=1).state.cards


@pytest.fixture
def read(tmp_path):
    def reader(content, name="t.csv", **said):
        (tmp_path / name.partition("#")[0]).write_bytes(content if isinstance(content, bytes) else content.encode())
        return table_from({"file": name, **said}, "cards", tmp_path).default

    return reader


def exactly(cells):
    return [(type(cell), cell) for cell in cells]


@pytest.mark.parametrize(
    ("case", "column", "right", "said"),
    [
        ("side_note.csv", "name", ["Otter", "Heron", "Badger", "Stag", "Wren"], "5 rows; ignored: column 4."),
        ("blank_corner.csv", "name", ["A", "B", "C"], "3 rows."),
        ("thousands.csv", "price", [1000, 2000, 500, 10000], '"1.000" was read as 1000'),
        ("x_among_numbers.csv", "power", ["1", "X", "1", "0"], '"X" in row 3 is not a number'),
        ("sections.csv", "cost", [1, 2, 3], "Left out as headings or notes: rows 2 and 5."),
        ("footnote.csv", "points", [2, 4, 9], "Left out as headings or notes: row 6."),
        ("ranks.csv", "rank", [*map(str, range(1, 11)), "J", "Q", "K"], '"J" in row 12'),
        ("plus_two.csv", "value", [*map(str, range(10)), "+2", "+4"], 'both "+2" and "2"'),
        ("dice_lists.csv", "dice", [1.2, 3.4, 5.6, 2.0], '"1,2" was read as 1.2. To choose'),
        ("marks_in_headings.csv", "food_cost_2", [False, True, False, False], "* (food cost) read as food_cost_2"),
        ("date_column.xlsx", "cost", [2, 1, 4], "3 rows."),
        ("dollar_cost.csv", "cost", [3, 5, 2, 8], "4 rows."),
        ("no_name_column.csv", "gem", ["Jet", "Jet", "Opal", "Opal", "Jade"], "5 rows."),
    ],
)
def test_each_case_gives_its_right_cards_in_the_class_and_in_a_scenario(case, column, right, said):
    game = game_of(str(CASES / case))
    for rows in (sim.Scenario(game).dials["cards"], sim.Scenario(game, cards=CASES / case).dials["cards"]):
        assert exactly(getattr(row, column) for row in rows) == exactly(right)
    assert said in table_from(CASES / case, "cards", Path()).default.reading


def test_under_two_headings_a_row_with_a_blank_is_a_card(read):
    rows = read("name,cost\nA,1\nB,\nC,3")
    assert [tuple(row) for row in rows] == [("A", 1), ("B", 0), ("C", 3)]
    assert "Only one cell is filled in row 3" in rows.reading


@pytest.mark.parametrize(("name", "cost"), [("Mean", 2), ("All", 4)])
def test_a_card_that_the_total_counts_stays_whatever_its_name(read, name, cost):
    rows = read(f"name,cost\nA,1\nB,3\n{name},{cost}\nTotal,{4 + cost}")
    assert [row.name for row in rows] == ["A", "B", name]
    assert [row.name for row in read(f"name,cost\nA,1\nB,3\n{name},{cost}\nTotal,4")] == ["A", "B"]


def test_cards_with_no_names_are_told_apart():
    assert list(map(str, cards_of(str(CASES / "no_name_column.csv"))))[:3] == [
        "1 + Jet + 0",
        "1 + Jet + 1",
        "1 + Opal + 0",
    ]


@pytest.mark.parametrize(
    "content",
    [
        "My cards\nTier,Tier name,Preis\n1,A,2\n2,B,3",
        "Version,3\nAuthor,Kim\n\nTier,Tier name,Preis\n1,A,2\n2,B,3",
        "About,,Costs\nTier,Tier name,Preis\n1,A,2\n2,B,3",
        ",Tier,Tier name,Preis\n0,1,A,2\n1,2,B,3",
        "Tier,Tier name,Preis\n1,A,2,too cheap?\n2,B,3",
        "Tier,Tier name,Preis,,\n1,A,2,too cheap?,yes\n2,B,3,fine,",
        "Tier;Tier name;Preis;\n1;A;2;one, two, three, four, five\n2;B;3;",
        "Tier,Tier name,Preis\nFirst age\n1,A,€2\n,,\nSecond age,,\n2,B,3 €",
        xlsx([["Tier", "Tier name", "Preis"], [1, "A", 2, None, "too cheap?"], [2, "B", 3]]),
        ods(("", "Tier", "Tier name", "Preis"), ("", 1, "A", 2, 7), ("", 2, "B", 3)),
    ],
    ids=lambda content: "workbook" if isinstance(content, bytes) else repr(content)[:50],  # a zip holds the time
)
def test_the_header_is_the_row_that_looks_like_one(read, content):
    assert [row._asdict() for row in read(content)] == [
        {"tier": 1, "tier_name": "A", "preis": 2},
        {"tier": 2, "tier_name": "B", "preis": 3},
    ]


def test_a_header_of_words_or_of_numbers_is_found_and_can_be_stated(read):
    assert read("Name,Type,\nElf,wood,new\nOrc,hill,old") == (("Elf", "wood"), ("Orc", "hill"))
    assert read(",Suit,Rank\nKing,hearts,high\nTwo,clubs,low")[0] == ("King", "hearts", "high")
    assert read("Prices\nGood,2,3,4\nTea,5,6,7\nSilk,8,9,9")[0].column_2 == 5
    assert read("Made,by,me\n2,3,4\n5,6,7", header=2) == ((5, 6, 7),)
    with pytest.raises(sim.InputError, match="row 9 is empty"):
        read("a,b\n1,2", header=9)


@pytest.mark.parametrize(
    ("content", "header", "first"),
    [
        ("My quiz,Version 3,by Kim\nFrage,Antwort,Thema\nWer?,Ich,Leute", 2, ("Wer?", "Ich", "Leute")),
        ("My quiz,Version 3\n\nName,Farbe\nElf,rot", 3, ("Elf", "rot")),
        ("My game,by Kim\nTier,Preis\n1,2", 2, (1, 2)),
        ("Word list\nWort\nApfel", 2, ("Apfel",)),
    ],
)
def test_a_title_as_wide_as_the_table_draws_a_remark_until_the_header_is_stated(read, content, header, first):
    assert f'The row of "{content[:4]}' in read(content).reading
    rows = read(content, header=header)
    assert (rows, rows.reading) == ((first,), "t.csv: 1 row.")


@pytest.mark.parametrize("content", ["Name,Farbe\nElf,rot", "Tier,Preis\nOx,2", "My quiz,by Kim\nName,Type\nElf,wood"])
def test_a_usual_heading_or_a_word_over_a_number_settles_the_header(read, content):
    assert read(content).reading == "t.csv: 1 row."


@pytest.mark.parametrize(
    "content",
    [
        "Tier,Preis; netto\nOx,2\nImp,3",
        "Tier;Holz, Stein, Erz\nOx;2\nImp;3",
        "Tier\tHolz, Stein\nOx\t2,0\nImp\t3,0",
        "Tier;Preis\nOx;2,0\nImp;3,0",
        "Zoo, second draft, by Kim\nTier;Preis\nOx;2\nImp;3",
        "Tier,Kim's and Bo's\nOx,2\nImp,3",
    ],
)
def test_other_separators_may_stand_in_titles_headings_and_cells(read, content):
    assert read(content) == (("Ox", 2), ("Imp", 3))


@pytest.mark.parametrize(
    ("cells", "right"),
    [
        ("1 - 3", [1, 0, 3]),
        ("+1 -1 0", [1, -1, 0]),
        ("x - x", [True, False, True]),
        ("1,000 2,500 1,000,000", [1000, 2500, 10**6]),
        ("1.125 0.5 2", [1.125, 0.5, 2.0]),
        ("1 2 3 4 5 6 7 8 9 *", [*"123456789*"]),
    ],
)
def test_a_columns_type_is_that_of_all_its_cells(read, cells, right):
    rows = read("name,n\n" + "".join(f'c{row},"{cell}"\n' for row, cell in enumerate(cells.split())))
    assert exactly(row.n for row in rows) == exactly(right)


def test_a_type_stated_in_the_class_or_a_scenario_holds_and_is_saved(tmp_path):
    file, typed = str(CASES / "dice_lists.csv"), ["1,2", "3,4", "5,6", "2"]
    assert [card.dice for card in cards_of({"file": file, "types": {"Dice": str}})] == typed
    (tmp_path / "game.py").write_text(
        f"from sim import kit\nclass Game(kit.Rules):\n    cards = {file!r}\n"
        "    def legal(self, seat): return ['go']\n    def play(self, seat, move): self.end(winner=0)\n"
    )
    scenario = sim.Scenario(tmp_path / "game.py", cards={"file": file, "types": {"dice": "text", "cost": "text"}})
    scenario.save(tmp_path / "s.toml")
    for each in (scenario, sim.Scenario.load(tmp_path / "s.toml"), scenario.replace(**{"cards[Cd].name": "Ce"})):
        assert [(card.dice, card.cost) for card in each.start(seed=1).state.cards] == list(
            zip(typed, "1231", strict=True)
        )
    with pytest.raises(sim.InputError, match='row 3, column "power": "X" is not a whole number'):
        cards_of({"file": str(CASES / "x_among_numbers.csv"), "types": {"power": "whole"}})
    with pytest.raises(sim.InputError, match='Did you mean "dice"'):
        cards_of({"file": file, "types": {"dize": "text"}})


def test_a_stored_table_keeps_a_stated_type_in_its_columns_name():
    stored = [{"name": "A", "cost:text": "1", "dice:text": "1,2"}]
    assert sim.Scenario(game_of(str(CASES / "dice_lists.csv")), cards=stored).dials["cards"] == (("A", "1", "1,2"),)


def test_a_saved_scenario_that_states_a_type_opens():
    cards = sim.Scenario.load(FIXTURES / "format3" / "stated_type.toml").dials["cards"]
    assert exactly(card.worth for card in cards) == exactly(["007", "1,2"])


def test_an_empty_cell_in_a_scenarios_sheet_is_read_as_in_the_classs_own(tmp_path):
    (tmp_path / "t.csv").write_text("name,cost,copies,text\nA,,,hi\nB,2,3,")
    game = game_of([{"name": "C", "cost": 1, "copies": 2, "text": "ho"}])
    assert sim.Scenario(game, cards=tmp_path / "t.csv").dials["cards"] == (("A", 0, 1, "hi"), ("B", 2, 3, ""))


def test_a_faulty_column_stops_only_the_rule_that_reads_it(read):
    rows = read(xlsx([["name", "cost", "ratio", "made"], ["A", 1, "#DIV/0!", datetime.date(2025, 1, 2)]]), "t.xlsx")
    assert rows == (("A", 1, "2025-01-02"),)
    with pytest.raises(sim.InputError, match="cell C2 holds the error #DIV/0!"):
        rows[0].ratio  # noqa: B018


def test_a_card_with_only_a_name_is_kept_where_others_lack_cells_too(read):
    rows = read("name,copies,effect\nOx,,\nImp,2,\nElf,1,draw")
    assert [row.name for row in rows] == ["Ox", "Imp", "Elf"]
    assert "Only one cell is filled in row 2" in rows.reading


@pytest.mark.parametrize("right", [["name", "cost"], ["Kind", "Count"]])
def test_tables_side_by_side_are_refused_until_a_range_is_named(read, right):
    book = xlsx([["name", "cost", None, *right], ["A", 1, None, "P", 7], ["B", 2, None, "Q", 8], ["C", 3], ["D", 4]])
    with pytest.raises(sim.InputError, match=r'side by side.*"b.xlsx#Sheet!A1:B5"'):
        read(book, "b.xlsx#Sheet")
    assert read(book, "b.xlsx#Sheet!A1:B5") == read(book, "b.xlsx#A:B") == (("A", 1), ("B", 2), ("C", 3), ("D", 4))
    rows = read(book, "b.xlsx#'Sheet'!$D$1:$E$2")
    assert (rows, rows.numbers, rows._headings[right[0].lower()]) == ((("P", 7),), (2,), (3, right[0]))
    assert read("a,b,,a,b\n1,2,,3,4", "t.csv#D1:E9") == ((3, 4),)
    spaced = read("name,cost,,effect,amount\nA,1,,draw,1\nB,2,,coins,1\nC,3,,,")
    assert spaced[0] == ("A", 1, "draw", 1)
    assert "If two stand side by side" in spaced.reading


def test_a_word_for_copies_over_text_is_a_column_like_any_other(tmp_path):
    (tmp_path / "t.csv").write_text("Name,Pieces\nHut,2 wood\nWall,1 stone")
    game = game_of(str(tmp_path / "t.csv"))
    assert sim.Scenario(game, cards=[{"name": "Keep", "pieces": "gold"}]).dials["cards"] == (("Keep", "gold"),)


def test_an_ods_time_is_read_from_its_value(read):
    def time(value, shown):
        saved = f'office:value-type="time" office:time-value="{value}"'
        return f"<table:table-cell {saved}><text:p>{shown}</text:p></table:table-cell>"

    times = [time("PT00H05M30S", "05:30"), time("PT00H05M00S", "05:00"), time("PT01H15M00S", "01:15")]
    rows = read(
        ods(("", "name", "minutes"), *(("", "a", each) for each in times)), "t.ods", types={"minutes": "number"}
    )
    assert [row.minutes for row in rows] == [5.5, 5, 75]
