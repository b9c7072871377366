"""Whatever was in a sheet and did not reach the game is harmless, mentioned or refused."""

import datetime
import io
import json
import logging
import random
import zipfile
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import openpyxl
import pytest

import sim
from sim import kit
from sim.inputs import limits
from sim.inputs.arguments import game_count
from sim.inputs.dials import applying, plain
from sim.inputs.tables import read_table
from sim.kit.declaring.rows import Between, Key, Rows
from sim.reporting.project import write_project
from sim.scenario.registry import game_names
from tests.support import boardsim

CASES = Path(__file__).with_name("cases")
HEADER = "name,stars,pair,moon,copies\n"
TILES = "pebble,1,,no,8\nshell,2,,yes,3\n"


class Tile(NamedTuple):
    name: str
    stars: Annotated[int, Between(0, 99)]
    pair: Key = ""
    moon: bool = False
    copies: Annotated[int, Between(0, 99)] = 1


def dial_of(row=Tile, **more):
    dial = kit.Table(Path("unused.csv"), "Tiles.", kit.rulebook("Made up."), row=row, most=99, **more)
    dial.name = "tiles"
    return dial


@pytest.fixture
def read(tmp_path):
    def reader(content, columns=None, name="tiles.csv", dial=None):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table({"file": name, "columns": columns or {}}, dial or dial_of(), tmp_path)

    return reader


def copies(rows):
    return [row.copies for row in rows]


def xlsx(rows, merged=(), hidden=(), formats=None):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for number in hidden:
        book.active.row_dimensions[number].hidden = True
    for cell, form in (formats or {}).items():
        book.active[cell].number_format = form
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("case", "counts", "said"),
    [
        ("duplication.csv", [8, 1, 3], "duplication.csv: 3 rows, 12 copies; Duplication read as copies."),
        ("merged.xlsx", [4, 4, 4], "merged.xlsx: 3 rows, 12 copies."),
        ("totals_middle.csv", [8, 3], "ignored: note; only notes in row 5. Left out as totals or averages: row 4."),
        ("totals_unlabelled.csv", [8, 3], "Left out as totals or averages: row 4."),
        ("hidden_row.xlsx", [8, 3], "Left out as hidden or filtered: row 3."),
    ],
)
def test_each_case_gives_its_right_tiles(case, counts, said):
    rows = sim.Scenario("echo", night="stormy", treasures=CASES / case).dials["treasures"]
    assert copies(rows) == counts
    assert said in rows.reading


def test_an_error_cell_is_refused_by_name_unless_nothing_uses_it(read):
    with pytest.raises(sim.InputError, match='row 3, column "pair": cell C3 holds the error #N/A'):
        sim.Scenario("echo", treasures=CASES / "error_cell.xlsx")
    for error in ("#N/A", "#NV", "#¡VALOR!", "#BEZUG!", "#DIV/0!", "#NAME?", "Err:502"):
        with pytest.raises(sim.InputError, match="holds the error"):
            read(f"{HEADER}half,1,{error},no,2")
    assert read("name,stars,art\n#1,1,#REF!\n#GOLD,2,")[1].name == "#GOLD"


@pytest.mark.parametrize("heading", ["Anzahl", "Quantité", "CANTIDAD", "Stückzahl", "枚数"])
def test_a_word_for_a_count_is_read_as_copies(read, heading):
    assert copies(read(f"{heading},name,stars\n8,a,1\n,b,2\n3,c,1")) == [8, 1, 3]
    assert copies(read(f"{heading},name,stars,copies\n8,a,1,2")) == [2]


@pytest.mark.parametrize("heading", ["#", "Number", "No.", "Amount"])
def test_a_heading_for_counts_or_serials_is_asked_about_unless_it_holds_serials(read, heading):
    counts = f"name,stars,{heading}\na,1,8\nb,2,1\nc,1,3"
    with pytest.raises(sim.InputError, match=f'"{heading}" could be it'):
        read(counts)
    assert copies(read(counts, {heading: "copies"})) == [8, 1, 3]
    assert read(counts, {heading: ""}).reading == f"tiles.csv: 3 rows, 3 copies; ignored: {heading}."
    for serials in ((1, 2, 3), (3, 1, 2), (4, 9, 17), (101, 340, 207)):
        assert copies(read(f"name,stars,{heading}\n" + "a,1,{}\nb,2,{}\nc,1,{}".format(*serials))) == [1, 1, 1]


def test_any_column_that_could_be_an_absent_one_is_pointed_out(read):
    said = read("name,stars,In box,Night,Set,Notes\na,1,2x,yes,map,hm\nb,2,3x,no,map,hm").reading
    assert "ignored: In box, Night, Set, Notes." in said
    assert "no column for pair, moon, copies (so each row counts once)." in said
    assert 'If it stands under "In box", "Night", "Set", rename that.' in said
    assert '"Notes"' not in said


def test_a_scenario_maps_headings_in_the_tables_value(tmp_path):
    (tmp_path / "t.csv").write_text("Karte;Sterne;Stapel;Count\nKiesel;1;12;7\n")
    value = '{file = "t.csv", columns = {Karte = "name", Sterne = "stars", Stapel = "copies"}}'
    (tmp_path / "s.toml").write_text(f'game = "echo"\n[set]\ntreasures = {value}\n')
    scenario = sim.Scenario.load(tmp_path / "s.toml")
    assert [(row.name, row.copies) for row in scenario.dials["treasures"]] == [("Kiesel", 12)]
    assert copies(read_table(value, dial_of(), tmp_path)) == [12]
    assert copies(read_table(scenario.dials["treasures"].source, dial_of())) == [12]
    for columns, message in (({"Karte": "nmae"}, 'Did you mean "name"'), ({"Kart": "name"}, 'no column "Kart" to map')):
        with pytest.raises(sim.InputError, match=message):
            read_table({"file": "t.csv", "columns": columns}, dial_of(), tmp_path)


@pytest.mark.parametrize(
    "body",
    [
        "Total,3,,,11\n" + TILES,
        TILES + "Итого,3,,,11\n",
        TILES + "合計,,,,11\n",
        TILES + ",3,,,11\n",
        TILES + "All tiles,14,,,11\n",
        TILES + "Average,1.5,,,5.5\nGesamtzahl,3,,,11\n",
        "pebble,1,,no,8\nSubtotal,1,,,8\nshell,2,,yes,3\nZwischensumme,2,,,3\nGrand total:,3,,,11\n",
    ],
)
def test_totals_and_averages_are_left_out_wherever_they_stand(read, body):
    rows = read(HEADER + body)
    assert copies(rows) == [8, 3]
    assert "Left out as totals" in rows.reading


@pytest.mark.parametrize("body", [TILES + "Jumla,3,,,11", "Jumla,3,,,11\n" + TILES, "Total,9,,,20\n" + TILES])
def test_a_row_that_is_probably_totals_is_refused(read, body):
    with pytest.raises(sim.InputError, match="looks like a row of totals"):
        read(HEADER + body)


@pytest.mark.parametrize(
    ("content", "remarked"),
    [
        ("name,stars,copies\na,1,1\nb,1,1\nc,2,2", True),
        ("name,stars,copies\na,1,2\nb,2,3\nc,3,5", True),
        ("name,stars,copies\na,1,4\nb,2,6\nc,3,10", True),
        ("name,stars,copies\na,1,8\nb,3,2\nWastani,2,5", False),
        (HEADER + "a,1,,no,4\nb,2,,no,3\nJumla,3,,no,7", True),
        ("name,stars\na,5\nb,10\nc,15\nd,30", True),
        (HEADER + "a,1,,no,2\nb,2,,no,3\nc,3,,no,5", False),
        (HEADER + "a,1,,no,2\nTotal Eclipse,4,,yes,2\nMax,4,,no,2\nAverage,3,,no,2", False),
        ("name,stars\nPoor,0\nAverage,4\nGood,8", False),
    ],
)
def test_rows_that_add_up_or_are_so_named_by_chance_are_played(read, content, remarked):
    rows = read(content)
    assert len(rows) == content.count("\n")
    assert ("may be totals" in rows.reading) == remarked


def test_no_small_table_of_small_numbers_loses_a_row(read):
    chance = random.Random(1)
    for _ in range(400):
        body = [f"t{i},{chance.randint(0, 3)},{chance.randint(1, 4)}" for i in range(chance.randint(2, 7))]
        assert len(read("\n".join(["name,stars,copies", *body]))) == len(body)


def test_the_tables_that_init_writes_read_whole_and_draw_no_doubt(tmp_path, caplog):
    write_project(tmp_path)
    with caplog.at_level(logging.WARNING):
        for game in game_names():
            assert sim.Scenario.load(tmp_path / game / "scenario.toml") == sim.Scenario(game)
    assert caplog.messages == []


def test_merged_cells_cover_rows_but_do_not_make_them(read):
    tall = [
        ["Name", None, "Stars", "Copies", "Notes"],
        [None] * 4 + ["(ours)"],
        ["a", None, 1, 4, "x"],
        [None] * 4 + ["y"],
        ["b", None, 2],
    ]
    rows = read(xlsx(tall, merged=["A1:B2", "C1:C2", "D1:D2", "A3:B4", "C3:C4", "D3:D5"]), name="t.xlsx")
    assert [(row.name, row.copies) for row in rows] == [("a", 4), ("b", 4)]
    assert copies(read(xlsx([["name", "stars", "copies"], ["a", 3]], merged=["B2:C2"]), name="t.xlsx")) == [3]


def test_times_are_read_as_the_sheet_shows_them(read):
    class Rank(NamedTuple):
        name: str
        seconds: float

    cells = [["name", "seconds"], ["a", datetime.time(4, 30)], ["b", datetime.time(0, 5, 10)], ["c", "6:00"], ["d", 20]]
    rows = read(xlsx(cells, formats={"B2": "h:mm", "B3": "mm:ss"}), name="t.xlsx", dial=dial_of(Rank))
    assert [row.seconds for row in rows] == [270, 310, 360, 20]


def ods(*rows, groups=0):
    def cell(value):
        if isinstance(value, int):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        return value if value[:1] == "<" else f"<table:table-cell><text:p>{value}</text:p></table:table-cell>"

    spaces = "".join(f' xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = "".join(f"<table:table-row {marks}>{''.join(map(cell, cells))}</table:table-row>" for marks, *cells in rows)
    body = "<table:table-row-group>" * groups + body + "</table:table-row-group>" * groups
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml",
            f'<office:document-content{spaces} xmlns:c="urn:org:documentfoundation:names:experimental:calc:xmlns:'
            f'calcext:1.0"><office:body><office:spreadsheet><table:table table:name="T">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return saved.getvalue()


def test_an_ods_workbook_reads_like_an_xlsx(read, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 100)
    head, rest = ("", "name", "stars", "copies"), '<table:table-cell table:number-columns-repeated="16000"/>'
    merged = '<table:table-cell table:number-rows-spanned="2" office:value-type="float" office:value="4"/>'
    content = ods(
        head,
        ('table:number-rows-repeated="2"', rest),
        ("", "big<text:s/><text:span>gem</text:span>", 1, merged, rest),
        ("", "b", 2, "<table:covered-table-cell/>"),
        ('table:visibility="collapse"', "cut", 9, 9),
        ('table:number-rows-repeated="1048000"', rest),
    )
    rows = read(content, name="t.ods")
    assert [(row.name, row.copies) for row in rows] == [("big gem", 4), ("b", 4)]
    assert "hidden or filtered: row 6" in rows.reading
    with pytest.raises(sim.InputError, match="cell A2 holds the error #REF!"):
        read(ods(head, ("", '<table:table-cell c:value-type="error"><text:p>#REF!</text:p></table:table-cell>', 1)))
    with pytest.raises(sim.InputError, match="over the limit"):
        read(ods(head, ('table:number-rows-repeated="999999999"', "a", 1)))


def test_an_ods_workbook_gives_grouped_rows_and_no_comments(read):
    commented = "<table:table-cell><office:annotation><text:p>cut?</text:p></office:annotation><text:p>b</text:p>"
    content = ods(("", "name", "stars"), ("", "a", 1), ("", commented + "</table:table-cell>", 2), groups=2)
    assert [(row.name, row.stars) for row in read(content, name="t.ods")] == [("a", 1), ("b", 2)]
    with pytest.raises(sim.InputError, match="cell C2 holds a formula with no saved value"):
        read(ods(("", "name", "stars", "copies"), ("", "a", 1, '<table:table-cell table:formula="of:=1+1"/>')))


@pytest.mark.parametrize(("name", "encoding"), [("Łódka", "cp1250"), ("Ракушка", "cp1251"), ("Kaşık", "cp1254")])  # noqa: RUF001
def test_another_code_page_draws_a_remark(read, name, encoding):
    content = f"name,stars\n{name},1"
    assert "save it as UTF-8" in read(content.encode(encoding)).reading
    assert read(content).reading == "tiles.csv: 1 row, 1 copy."


def test_keys_that_differ_only_in_signs_are_pointed_out(read):
    assert '"map" and "map." count as different' in read(HEADER + "a,1,Map,no,1\nb,1,map.,no,1").reading


def test_a_column_may_hold_lists_of_keys(read):
    class Card(NamedTuple):
        name: str
        tags: tuple[Key, ...]

    assert read("name,tags\na,Map; Key", dial=dial_of(Card))[0].tags == ("map", "key")


def test_rows_that_sorting_left_above_the_header_are_mentioned(read):
    assert "above the header: row 1." in read("anchor,1,2\nname,stars,copies\npebble,1,3").reading


@pytest.mark.parametrize("path", [r"C:\Users\me\tiles.csv", r"data\tiles.csv", r"cards\deck.csv"])
def test_a_windows_path_in_a_scenario_file_is_blamed_on_its_backslashes(tmp_path, path):
    (tmp_path / "s.toml").write_text(f'game = "echo"\n[set]\ntreasures = "{path}"\n')
    with pytest.raises(sim.InputError, match=r"forward slashes.*a backslash"):
        sim.Scenario.load(tmp_path / "s.toml")


def test_a_table_that_may_be_empty_is_read_empty(read):
    assert read(HEADER, dial=dial_of(least=0)) == read_table([], dial_of(least=0)) == ()
    with pytest.raises(sim.InputError, match="2 rows, and tiles needs at least 3"):
        read(HEADER + TILES, dial=dial_of(least=3))


def test_thousands_of_games_may_be_grouped_with_a_point():
    assert [game_count(typed) for typed in ("100.000", "1,000", "1.000.000", "100.0")] == [100_000, 1000, 10**6, 100]


def test_a_table_that_a_program_made_or_stored_is_never_taken_for_totals():
    made = [Tile("a", 1, copies=8), Tile("#N/A", 2, copies=3), Tile("Total", 3, copies=11)]
    assert list(read_table(made, dial_of())) == list(read_table(plain(Rows(made)), dial_of())) == made


def test_typed_rows_are_still_tidied_and_kept_in_their_limits():
    row = read_table([Tile("a", np.int64(2), " Map", np.True_, 3.0)], dial_of())[0]
    assert json.dumps(row) == '["a", 2, "map", true, 3]'
    for rows, message in (([Tile("a", 100)], 'row 1, column "stars"'), ([Tile("a", 1, copies=60)] * 2, "room for 99")):
        with pytest.raises(sim.InputError, match=message):
            read_table(rows, dial_of())


def test_the_line_on_what_was_read_stays_with_the_rows(read):
    dial = dial_of(select=lambda row, _: not row.moon)
    rows = read(HEADER.replace("\n", ",Notes,Art\n") + TILES.replace("\n", ",x,y\n"), dial=dial)
    line = "tiles.csv: 2 rows, 11 copies; ignored: Notes, Art."
    assert rows.reading == read_table(applying(dial, rows, {}), dial).reading == line


def test_a_command_says_once_what_it_read_and_a_result_keeps_it(tmp_path):
    line, options = "merged.xlsx: 3 rows, 12 copies.", ["--set", f"treasures={CASES / 'merged.xlsx'}", "--games", 50]
    as_text = boardsim("run", "echo", *options, "--out", "r.parquet", cwd=tmp_path)
    assert (as_text.stdout + as_text.stderr).count(line) == 1
    assert line in str(sim.load(tmp_path / "r.parquet"))
    as_json = boardsim("compare", "echo", *options, "--change", "players=5", "--json")
    assert json.loads(as_json.stdout)
    assert as_json.stderr.count(line) == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_table_dressed_at_random_reads_the_same_or_is_refused_with_the_cause(read, seed):
    chance = random.Random(seed)
    for _ in range(40):
        clean = [
            Tile(f"tile {i}", chance.randint(1, 5), "", chance.random() < 0.3, chance.randint(2, 6))
            for i in range(chance.randint(3, 7))
        ]
        count = chance.choice(["copies", "Qty", "Anzahl", "Duplication", "Exemplaires", "Number", "#"])
        rows = [
            [tile.name, tile.stars, "yes" if tile.moon else "no", tile.copies, chance.choice(["", "ok"])]
            for tile in clean
        ]
        label = chance.choice([None, "Total", "Summe", "Razem", "Total tiles", "合计", "", "Jumla"])
        if label is not None:
            place = chance.choice([0, len(rows)] if label in ("", "Jumla") else [0, *range(2, len(rows) + 1)])
            summed = rows[:place] or rows
            rows.insert(place, [label, sum(row[1] for row in summed), "", sum(row[3] for row in summed), ""])
        order = chance.sample(range(5), 5)
        title = [["Tiles, third draft"], []] if chance.random() < 0.5 else []
        rows = [
            *title,
            *([row[place] for place in order] for row in [["Name", "Stars", "Moon", count, "Notes"], *rows]),
        ]
        if chance.random() < 0.3:
            cut = chance.randint(len(title) + 1, len(rows))
            rows.insert(cut, [["cut", 9, "no", 9, ""][place] for place in order])
            content = xlsx(rows, hidden=[cut + 1])
        else:
            content = "\n".join(map(chance.choice(";\t|").join, ([str(cell) for cell in row] for row in rows)))
        try:
            got = read(content)
        except sim.InputError as error:
            causes = [f'"{count}" could be it', *(["row of totals"] if label == "Jumla" else [])]
            assert any(cause in str(error) for cause in causes), content  # noqa: PT017
        else:
            # Counts that happen to look like serial numbers can only be pointed out.
            assert list(got) == clean or (count in ("#", "Number") and f'under "{count}"' in got.reading), content
