import csv
import io
import threading

import openpyxl
import pytest

import sim
from sim import kit
from sim.explorer.drafts import draft_of
from sim.explorer.setting import tables_of
from sim.inputs import limits
from sim.inputs.dials import applying
from sim.scenario.registry import game_names
from sim.scenario.scenario import plan_of
from tests.explorer.using import downloaded, opened, starter, text_of, upload, use
from tests.support import wait_until

TILES = "name,stars,copies\ncoin,{},9\n"
AS_SAVED = (
    "Cards for Duel;;;;;;\r\n"
    "Name;Qty;Cost;Points;Effect;Amount;Art notes\r\n"
    'Bäcker;20;$2;2;;;"flour;\nand bread"\r\n'
    "<b>Dragon</b>;2;$5;11;;;'=red\r\n"
)


class Pick(kit.Rules):
    """Each seat is dealt a card, and the higher value less cost wins."""

    cards = (*({"name": name, "cost": 2, "value": 3} for name in "abcd"), {"name": "Dragon", "cost": 2, "value": 7})

    def setup(self):
        deck = kit.Deck(self, self.cards)
        self.hands = [kit.Hand(self, seat) for seat in self.seats]
        for hand in self.hands:
            hand.draw(deck)

    def legal(self, seat):
        return ["show"]

    def play(self, seat, move):
        luck = self.chance("luck")
        self.end(scores=[hand[0].value - hand[0].cost + 5 * luck.random() for hand in self.hands])


class Joust(kit.Rules):
    knight = kit.OneEach([{"name": "Red", "lance": 3}, {"name": "Blue", "lance": 1}, {"name": "Green", "lance": 2}])

    def legal(self, seat):
        return ["charge"]

    def play(self, seat, move):
        luck = self.chance("luck")
        self.end(scores=[knight.lance + 4 * luck.random() for knight in self.knight])


def sheets_of(scenario, games=20):
    explorer = sim.explore(scenario, games, seed=1, jobs=1)
    return explorer, opened(explorer, "Sheets")


@pytest.mark.parametrize("game", game_names())
def test_every_bundled_sheet_reads_back_from_its_grid_as_it_is_played(game):
    plan = plan_of(sim.Scenario(game))
    for name, table in tables_of(plan).items():
        assert applying(table, draft_of(plan, table).rows(table), plan.values) == plan.values[name], name


def test_an_edited_sheet_keeps_its_title_its_other_columns_and_its_signs_and_no_file_changes(tmp_path):
    folder = starter(tmp_path)
    (mine := folder / "mine.csv").write_bytes(AS_SAVED.encode())
    before = {file: file.read_bytes() for file in folder.iterdir()}
    explorer, sheets = sheets_of(sim.Scenario(folder / "game.py", cards=mine, **{"cards[Bäcker].cost": 3}))
    assert ("<b>Dragon" in sheets.panel.html, "Art notes" in text_of(sheets)) == (False, True)
    use(sheets, "edit", line="1", place="3", value="4")
    assert [(card.cost, card.points) for card in explorer.scenario.dials["cards"]] == [(3, 2), (5, 4)]

    file = downloaded(sheets.panel, tmp_path)
    assert (file.name, file.read_bytes().decode("utf-8-sig")) == (
        "mine.csv",
        AS_SAVED.replace("$2", "$3").replace("11", "4"),
    )
    assert sim.Scenario(folder / "game.py", cards=file) == explorer.scenario
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_a_workbook_is_edited_and_comes_back_as_one(tmp_path):
    book = openpyxl.Workbook()
    for row in (["name", "cost", "value", "art"], ["Elf", 1, 2, "-green"], ["Orc", 2, 3, None]):
        book.active.append(row)
    book.save(tmp_path / "deck.xlsx")
    explorer, sheets = sheets_of(sim.Scenario(Pick, cards=tmp_path / "deck.xlsx"))
    use(sheets, "edit", line="1", place="1", value="7")
    file = downloaded(sheets.panel, tmp_path)
    assert list(openpyxl.load_workbook(file).active.values)[1:] == [("Elf", 1, 2, "-green"), ("Orc", 7, 3, None)]
    assert (file.name, sim.Scenario(Pick, cards=file)) == ("deck-edited.xlsx", explorer.scenario)


def test_a_faulty_cell_is_named_and_stays_to_be_mended():
    explorer, sheets = sheets_of(sim.Scenario(Pick))
    use(sheets, "edit", line="4", place="1", value="five")
    with pytest.raises(sim.InputError, match=r'cards\.csv, row 6, column "cost": "five" is not a whole number'):
        str(explorer)
    assert 'value="five"' in sheets.panel.html
    use(sheets, "edit", line="4", place="1", value="2")
    assert (explorer.scenario, explorer._setting.is_changed) == (sim.Scenario(Pick), False)


def test_rows_are_removed_added_and_pasted():
    explorer, sheets = sheets_of(sim.Scenario(Pick))
    use(sheets, "remove", line="1")
    use(sheets, "add")
    use(sheets, "paste", line="5", place="0", value="Elf\t1\t2\r\nOrc\t3\t4\r\n")
    assert [tuple(card) for card in explorer.scenario.dials["cards"][3:]] == [
        ("Dragon", 2, 7),
        ("Elf", 1, 2),
        ("Orc", 3, 4),
    ]
    use(sheets, "undo")
    assert explorer.scenario == sim.Scenario(Pick)


def test_a_long_sheet_is_paged_and_searched():
    _, sheets = sheets_of(sim.Scenario(Pick, cards=[{"name": f"c{n}", "cost": 1, "value": n} for n in range(120)]))
    use(sheets, "set", option="page", value="2")
    assert (sheets.panel.html.count("<tr data-key"), "Page 3 of 3" in text_of(sheets)) == (20, True)
    use(sheets, "set", option="sought", value="C77")
    assert (sheets.panel.html.count("<tr data-key"), 'value="c77"' in sheets.panel.html) == (1, True)


def test_an_upload_for_echo_is_read_by_its_bytes_and_the_download_is_the_scenario(tmp_path):
    (tmp_path / "secret.csv").write_text(TILES.format(5))
    explorer, sheets = sheets_of(sim.Scenario("echo"))
    use(sheets, "choose", name="treasures")
    upload(sheets, str(tmp_path / "secret.csv"), b"<b>name,stars\nx,<b>")
    assert ("secret.csv" in text_of(sheets), str(tmp_path) in text_of(sheets)) == (True, False)
    assert ("<b>name" in sheets.panel.html, explorer.scenario) == (False, sim.Scenario("echo"))
    upload(sheets, "huge.csv", bytes(limits.TABLE_BYTES + 1))
    assert "20 MB" in text_of(sheets)
    upload(sheets, str(tmp_path / "secret.csv"), TILES.format(3).encode())
    assert sim.Scenario.load(downloaded(explorer._header, tmp_path)) == explorer.scenario
    assert explorer.scenario.dials["treasures"][0].stars == 3


@pytest.mark.slow
def test_a_card_is_ranked_priced_and_brought_into_line(tmp_path):
    explorer, sheets = sheets_of(sim.Scenario(Pick), 300)
    use(sheets, "rank")
    assert sheets.found.ranking.finding.table.equals(sim.components(sim.Scenario(Pick), games=300, seed=1).table)
    assert (sheets._shown[0], sheets.found.ranking.marks["Dragon"].verdict) == (4, "too strong")
    use(sheets, "mend")
    assert "Use cost 6" in text_of(sheets)

    explorer.controls["max_turns"].value = 5
    assert ("before your latest change" in text_of(sheets), "Use cost" in text_of(sheets)) == (True, False)
    explorer._header.receive({"do": "reset"})
    use(sheets, "take", row="Dragon")
    assert (sheets.found.ranking.marks["Dragon"].verdict, "was too strong" in text_of(sheets)) == ("in line", True)
    rows = list(csv.reader(io.StringIO(downloaded(sheets.panel, tmp_path).read_text("utf-8-sig"))))
    assert rows[-1] == ["Dragon", "6", "7"]


@pytest.mark.slow
def test_factions_are_ranked_and_made_even():
    explorer, sheets = sheets_of(sim.Scenario(Joust), 300)
    use(sheets, "rank")
    assert list(sheets.found.ranking.marks) == ["Red", "Green", "Blue"]
    # Red beats Green in 23 games of 32, and Blue in 28.
    red = sheets.found.ranking.marks["Red"]
    assert red.low < 51 / 64 < red.high
    use(sheets, "mend")
    use(sheets, "take")
    assert len({knight.lance for knight in explorer.scenario.dials["knights"]}) == 1
    assert all(mark.low < 0.5 < mark.high for mark in sheets.found.ranking.marks.values())


def test_a_ranking_shows_its_progress_and_stops_when_it_is_cancelled():
    holding, held, go_on, calls = threading.Event(), threading.Event(), threading.Event(), []

    def patient(view, legal, rng):
        if holding.is_set() and sheets._running and sheets._running.meter.n:
            held.set()
            go_on.wait()
        calls.append(1)
        return legal[0]

    _, sheets = sheets_of(sim.Scenario(Pick, patient), 600)
    holding.set()
    sheets.panel.receive({"do": "rank"})
    wait_until(held.is_set)
    assert "games so far" in text_of(sheets)
    sheets.panel.receive({"do": "cancel"})
    before = len(calls)
    go_on.set()
    sheets.wait()
    assert (len(calls) - before < 10, sheets.found.ranking, "Cancel" in text_of(sheets)) == (True, None, False)
