import contextlib
import io
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sim
from sim.inputs import limits
from tests.inputs.damage import damaged

CLEAN = "name,stars,pair,moon,copies\ncafé,2,,no,3\nhalf,1,map,yes,2\n"
EXPECTED = [("café", 2, "", False, 3), ("half", 1, "map", True, 2)]
CARD = "name;loudness;pace;regularity;length;roughness;ring;copies\nbell;{};1;1;1;1;1;{}\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


def read(folder, content, name="tiles.csv", dial="treasures"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(sim.Scenario("echo", **{dial: folder / name}).dials[dial])


def workbook(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return timeless(saved)


def timeless(saved):
    """A workbook's bytes without the time of saving, which would reach test ids and generated examples."""
    fixed = io.BytesIO()
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(fixed, "w") as target:
        for name in source.namelist():
            content = re.sub(rb"\d{4}-\d\d-\d\dT[\d:]{8}Z", b"2000-01-01T00:00:00Z", source.read(name))
            target.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return fixed.getvalue()


SHEET = [
    ["Tiles, v3"],
    [],
    [None, "Name", "Stars", "Pair", "Moon", "Qty"],
    [None, "café", 2.0, None, False, 3],
    [None, "half", 1, "Map", "x", 2],
]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ", " ; ")),
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        *(CLEAN.replace("copies", heading) for heading in ("Qty", "COUNT", " Quantity ")),
        *(CLEAN.replace("yes", yes).replace("no,", f"{no},") for yes, no in (("x", ""), ("TRUE", "FALSE"), ("1", "0"))),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n,,,,\n", ",\n")),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Treasure tiles; by name, v3\n\n" + CLEAN,
        CLEAN.replace(",", ";").replace(";2;", ";2,0;"),
        CLEAN.replace(",2,", ',"2,0" ,').replace("map", " MAP\xa0").replace("é", "e\u0301"),
        'Notes,Copies,Moon,Pair,Stars,Name\n"two\nlines",3,,,2,café\nremark only\n,2,Y,map,1,half',
        CLEAN.replace("half,", CLEAN.split("\n")[0] + "\nhalf,"),
        workbook(Tiles=SHEET),
        workbook(Tiles=SHEET, Notes=[["Print on thick card"], ["Ask Kim"]]),
    ],
    ids=lambda content: repr(content)[:40],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(folder, content):
    assert read(folder, content) == EXPECTED


def test_sheets_frames_and_dicts_go_through_the_same_reader(folder):
    (folder / "book.xlsx").write_bytes(workbook(Notes=[["hello"]], Tiles=SHEET))
    frame = pd.read_csv(io.StringIO(CLEAN))
    for source in (
        f"{folder}/book.xlsx#tiles",
        frame,
        frame.set_index("name"),
        frame.convert_dtypes(),
        frame.to_dict("records"),
    ):
        assert list(sim.Scenario("echo", treasures=source).dials["treasures"]) == EXPECTED
    for source, message in (("book.xlsx", "several sheets"), ("book.xlsx#Tils", 'Did you mean "Tiles"')):
        with pytest.raises(sim.InputError, match=message):
            sim.Scenario("echo", treasures=f"{folder}/{source}")


@pytest.mark.parametrize(
    ("typed", "value"), [("1,5", 1.5), ("80%", 0.8), ("1,500", 1.5), ("1.500", 1.5), ("2E-1", 0.2), ("\uff12", 2)]
)
def test_numbers_are_read_as_their_only_possible_meaning(folder, typed, value):
    assert read(folder, CARD.format(typed, 40), dial="cards")[0].loudness == value


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("copies", "copeis"), 'there is "copeis"'),
        (CLEAN.replace("copies", "copies (base)"), 'there is "copies (base)"'),
        (CLEAN.replace("pair", "qty"), 'both "qty" and "copies"'),
        (CLEAN.replace("stars", "value"), 'no column "stars"'),
        (CLEAN.replace(",2,,", ",2,0,,"), "row 2: there are more cells"),
        (CLEAN.replace(",2,,", ",,,"), 'row 2, column "stars": the cell is empty'),
        (CLEAN.replace("yes", "maybe"), 'row 3, column "moon"'),
        (CLEAN.replace("café", '"café'), "quotation mark is unmatched"),
        (CLEAN + "Total,4,,,6\n", "row 4: this looks like a row of totals"),
        ("title\n\n" + CLEAN.replace(",1,", ",1.5,"), 'row 5, column "stars": "1.5" is not a whole number'),
        ("name,stars\n", "no rows"),
        ("", "empty"),
        (b"\x00\x81\x01\x02\x03\x04\x05\x06\x07", "not text"),
        (b"\xd0\xcf\x11\xe0", "Save it as xlsx"),
        (b"PK\x03\x04 cut short", "not a readable xlsx"),
        (workbook(Tiles=[["name", "stars", "copies"], ["a", 1, "=1+1"]]), "formula with no saved value"),
    ],
    ids=lambda each: repr(each)[:30],
)
def test_what_could_be_misread_is_refused_with_its_cause(folder, content, message):
    with pytest.raises(sim.InputError) as error:
        read(folder, content)
    assert message in str(error.value)
    assert "tiles.csv" in str(error.value)


def test_a_number_with_two_meanings_is_refused(folder):
    with pytest.raises(sim.InputError, match="could mean 1 or 1000"):
        read(folder, "name;low;high\nall;0;1.000\n", dial="bands")
    with pytest.raises(sim.InputError, match="one number or one for each seat"):
        sim.Scenario("myriades", players=2, speed="1,2")


def test_a_tables_faults_come_together(folder):
    with pytest.raises(sim.InputError) as error:
        read(folder, "name,stars,copies\na,two,1\nb,1,-1\nc,x,y\n")
    assert [line.split("tiles.csv, ")[1].split(":")[0] for line in str(error.value).splitlines()] == [
        'row 2, column "stars"',
        'row 3, column "copies"',
        'row 4, column "stars"',
        'row 4, column "copies"',
    ]


@pytest.mark.parametrize(("limit", "lowered"), [("TABLE_BYTES", 20), ("ROWS", 1), ("CELLS", 6), ("COLUMNS", 4)])
def test_past_a_limit_a_table_is_refused(folder, monkeypatch, limit, lowered):
    sim.Scenario("echo")
    monkeypatch.setattr(limits, limit, lowered)
    with pytest.raises(sim.InputError, match="limit"):
        read(folder, CLEAN)


def test_a_workbook_that_unpacks_too_large_is_refused_unread(folder, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)
    packed = io.BytesIO(workbook(Tiles=SHEET))
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(200_000))
    with pytest.raises(sim.InputError, match="unpacks to over the limit"):
        read(folder, packed.getvalue())


@pytest.mark.parametrize(
    "text", ["game = " + "[" * 5000, "a." * 100_000 + "b = 1", "x = " + "[" * 40 + "]" * 40], ids=len
)
def test_deep_nesting_in_a_scenario_file_is_refused(folder, text):
    (folder / "deep.toml").write_text(text)
    with pytest.raises(sim.InputError, match="nested deeper"):
        sim.Scenario.load(folder / "deep.toml")


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.dates() | st.binary(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "stars", "moon", 3]), inner),
    max_leaves=6,
)


@settings(max_examples=300)
@given(
    st.one_of(
        st.binary(max_size=60), damaged(CLEAN.encode()), damaged(CLEAN.encode("utf-16")), damaged(workbook(T=SHEET))
    )
)
def test_any_bytes_give_a_table_or_an_input_error(folder, content):
    with contextlib.suppress(sim.InputError):
        assert all(isinstance(row.stars, int) for row in read(folder, content))


@settings(max_examples=500)
@given(st.sampled_from(["treasures", "accuracy", "players", "track", "night", "reveal_helps", "policy"]), ANYTHING)
def test_any_value_gives_a_scenario_or_an_input_error(dial, value):
    with contextlib.suppress(sim.InputError):
        assert sim.Scenario("echo", **{dial: value}).game == "echo"


@settings(max_examples=300)
@given(
    damaged(
        b'game = "echo"\npolicy = ["noisy"]\n[set]\naccuracy = 0.8\ntrack = [1, 2]\ntreasures = [{name="a", stars=1}]\n'
    )
)
def test_any_scenario_file_gives_a_scenario_or_an_input_error(folder, content):
    (folder / "s.toml").write_bytes(content)
    with contextlib.suppress(sim.InputError):
        assert sim.Scenario.load(folder / "s.toml").game == "echo"
