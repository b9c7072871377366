import json
import re
import threading

import pytest

import sim
from sim.explorer.explorer import Explorer, quiet_executor
from tests.engines.python.toys import OneMove
from tests.explorer.using import downloaded, opened, starter, text_of, upload, use
from tests.support import PIG, wait_until

TILES = "name,stars,copies\ncoin,{},9\n"


def dimmed(explorer):
    return "boardsim-old" in explorer._words._dom_classes


def test_the_answer_follows_the_sliders_of_echo():
    explorer = sim.explore(sim.Scenario("echo"), 500, seed=1)
    picture = bytes(explorer._picture.value)
    explorer.controls["night"].value = "stormy"
    explorer.controls["accuracy"].value = 1
    assert explorer.scenario == sim.Scenario("echo", night="stormy", accuracy=1)
    assert explorer.table.equals(sim.run(explorer.scenario, 500, seed=1).summary())
    assert re.match(r"The win rate is 100%, up \d+ points from \d+% at the start", str(explorer))
    assert (bytes(explorer._picture.value) != picture, dimmed(explorer)) == (True, False)
    explorer.controls["winning_bands"].value = 5
    assert "Lower it" in explorer._words.value
    assert "boardsim-old" in explorer._picture._dom_classes


def test_levers_of_echo_come_first_and_unknowns_are_folded_away():
    explorer = sim.explore(sim.Scenario("echo"), 20, seed=1)
    *shown, folded = explorer._controls.panes()
    shown = [widget for row in shown for widget in getattr(row, "children", ())]
    assert shown.index(explorer.controls["night"]) < shown.index(explorer.controls["accuracy"])
    assert any(explorer.controls["shared_noise"] in row.children for row in folded.children[0].children)


def test_a_stormy_track_on_a_calm_night_of_echo_is_shown_and_can_be_let_go():
    explorer = sim.explore(sim.Scenario("echo", night="stormy", track=[2] * 7), 20, seed=1)
    assert not explorer._note.value
    explorer.controls["night"].value = "calm"
    assert (explorer.controls["track"].value, "Still as set" in explorer._note.value) == ("; ".join("2" * 7), True)
    explorer._free.click()
    assert (explorer.scenario, explorer.controls["track"].value) == (sim.Scenario("echo"), "; ".join("1" * 7))


def test_a_control_of_myriades_moves_with_the_default_that_is_played():
    explorer = sim.explore(sim.Scenario("myriades"), 20, seed=1)
    before = explorer.controls["fifth_tile_at"].value
    explorer.controls["fourth_tile_at"].value = 6
    assert explorer.controls["fifth_tile_at"].value == explorer.scenario.dials["fifth_tile_at"] != before
    explorer.controls["fifth_tile_at"].value = 7
    assert (explorer.scenario.dials["fifth_tile_at"], len(explorer.table) > 0) == (7, True)


def test_only_the_latest_setting_is_played_and_the_old_answer_is_dimmed_meanwhile():
    played, go_on = [], threading.Event()

    def waiting(view, legal, rng):
        played.append(view.goal)
        if view.goal == 50:
            go_on.wait()
        return legal[0] if view.turn_total < 20 else legal[-1]

    explorer = sim.explore(sim.Scenario(PIG, waiting), 30, seed=1, jobs=1)
    explorer.controls["goal"].value = 50
    wait_until(lambda: 50 in played)
    for goal in (60, 70, 80):
        explorer.controls["goal"].value = goal
    assert dimmed(explorer)
    go_on.set()
    assert explorer.table.equals(sim.run(sim.Scenario(PIG, goal=80), 30, seed=1).summary())
    assert (set(played), dimmed(explorer)) == ({100, 50, 80}, False)


def test_a_saved_sheet_of_echo_is_followed_and_a_mistake_in_it_is_shown(tmp_path):
    (tmp_path / "t.csv").write_text(TILES.format(1))
    explorer = sim.explore(sim.Scenario("echo", accuracy=1, treasures=tmp_path / "t.csv"), 20, metric="score", seed=1)
    (tmp_path / "t.csv").write_text(TILES.format("two"))
    wait_until(lambda: "row 2, column &quot;stars&quot;" in explorer._words.value)
    (tmp_path / "t.csv").write_text(TILES.format("02"))
    wait_until(lambda: explorer.scenario.dials["treasures"][0].stars == 2)
    assert explorer.table.loc["score", "estimate"] == 14


@pytest.mark.parametrize("game", ["game.py", "scenario.toml"])
def test_the_starters_own_sheet_and_rules_are_followed_as_they_are_saved(tmp_path, game):
    folder = starter(tmp_path)
    scenario = sim.Scenario.load(folder / game) if game.endswith("toml") else sim.Scenario(folder / game)
    explorer = sim.explore(scenario, 20, metric="turns", seed=1)
    explorer.controls["hand_size"].value = 2
    sheets = opened(explorer, "Sheets")
    assert ("cards.csv: 9 rows" in text_of(sheets), "Built in" in text_of(sheets)) == (True, False)
    sheet, rules = (folder / "cards.csv").read_text(), (folder / "game.py").read_text()

    (folder / "cards.csv").write_text(sheet.replace("Dragon,2,5,11", "Wyvern,2,5,7"))
    wait_until(lambda: explorer.scenario.dials["cards"][-1].points == 7)
    assert 'value="Wyvern"' in sheets.panel.html

    (folder / "game.py").write_text(rules.replace("rounds = 8", "rounds = = 3"))
    wait_until(lambda: "SyntaxError" in explorer._words.value)
    with pytest.raises(sim.InputError, match="SyntaxError"):
        str(explorer)
    # The dials are as they were, so only the code can tell that this is another game.
    (folder / "game.py").write_text(rules.replace("self.rounds * self.players", "self.rounds - 3"))
    wait_until(lambda: "SyntaxError" not in explorer._words.value)
    assert str(explorer).startswith("The number of turns averages 5, down 11 from 16 at the start")

    (folder / "game.py").write_text(rules.replace("rounds = 8", "rounds = 3\n    bonus = 4"))
    wait_until(lambda: "bonus" in explorer.controls)
    assert explorer.table.loc["turns", "estimate"] == 6
    assert [explorer.controls[name].value for name in ("rounds", "bonus", "hand_size")] == [3, 4, 2]


def test_a_download_of_echo_is_the_setting_of_that_moment_though_its_answer_is_not_ready(tmp_path):
    explorer = sim.explore(sim.Scenario("echo"), 20, seed=1)
    with explorer._lock:  # no answer can be shown meanwhile
        explorer.controls["night"].value = "stormy"
        assert dimmed(explorer)
        file = downloaded(explorer._header, tmp_path)
    assert sim.Scenario.load(file) == sim.Scenario("echo", night="stormy")


def test_the_menu_has_the_seats_that_are_played(tmp_path):
    explorer = sim.explore(sim.Scenario(starter(tmp_path) / "game.py"), 20, seed=1)
    menu = explorer._menu.widget
    explorer.controls["players"].value = 3
    menu.value = "win_2"
    assert re.match(r"The third player's win rate is \d+%\. That", str(explorer))
    explorer.controls["players"].value = 2
    assert (menu.value, "win_2" in dict(menu.options).values()) == ("win_0", False)
    assert str(explorer).startswith("The first player's")


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ({"winner": 0}, "100%. That is above an even share, 25%."),
        ({"winner": 1}, "0%. That is below an even share, 25%."),
        ({"scores": [1, 0, 1, 0]}, "100%. That is above the average of the seats, 50%."),
        ({"scores": [1, 1, 1, 1]}, "0%. That is not clearly different from the average of the seats, 0%."),
    ],
)
def test_a_seat_is_set_against_an_even_share_only_where_each_game_has_one_winner(ending, said):
    class Foregone(OneMove):
        players = 4

        def play(self, seat, move):
            self.end(**ending)

    assert str(sim.explore(sim.Scenario(Foregone), 20, metric="win_0", seed=1, jobs=1)).endswith(said)


def test_myriades_alone_is_not_said_to_win():
    explorer = sim.explore(sim.Scenario("myriades"), 20, seed=1)
    explorer._menu.widget.value = "win_1"
    explorer._menu.widget.value = "win_0"
    explorer.controls["players"].value = 1
    assert (explorer._menu.widget.value, "win rate" in str(explorer)) == ("seconds", False)
    assert not [name for _, name in explorer._menu.widget.options if name.startswith("win_")]


@pytest.mark.parametrize("typed", ["80%", "0,8", " .8 "])
def test_a_number_for_echo_is_read_as_it_is_typed(typed):
    explorer = sim.explore(sim.Scenario("echo", accuracy=0.5), 20, seed=1)
    explorer._controls.typed["accuracy"].value = typed
    assert (explorer.scenario.dials["accuracy"], explorer.controls["accuracy"].value) == (0.8, 0.8)
    explorer._controls.typed["accuracy"].value = "80"
    assert "Did you mean &quot;80%&quot;?" in explorer._words.value
    explorer._controls.typed["accuracy"].value = ""
    assert explorer.scenario.dials["accuracy"] == 0.5


@pytest.mark.parametrize(
    ("dial", "value", "why"), [("winning_bands", 5, "Lower it"), ("accuracy", 1.5, "out of range")]
)
def test_a_refused_value_for_echo_is_an_error_until_it_is_mended(dial, value, why):
    explorer = sim.explore(sim.Scenario("echo"), 20, seed=1)
    control, table = explorer.controls[dial], explorer.table
    before, control.value = control.value, value
    for attribute in ("table", "scenario"):
        with pytest.raises(sim.InputError, match=why):
            getattr(explorer, attribute)
    control.value = before
    assert explorer.table.equals(table)


def test_a_value_beyond_the_end_of_a_slider_is_played(tmp_path):
    explorer = sim.explore(sim.Scenario(starter(tmp_path) / "game.py"), 10, seed=1)
    explorer.controls["rounds"].value = rounds = explorer.controls["rounds"].max + 5
    assert explorer.table.loc["turns", "estimate"] == 2 * rounds


def page_of(folder):
    scenario = sim.Scenario(folder / "game.py")
    return Explorer(scenario, quiet_executor(scenario, 10, 1, 1), None, page="duel")


def test_a_new_page_takes_up_the_dials_the_sheet_and_the_game_of_the_last(tmp_path):
    first = page_of(folder := starter(tmp_path))
    first.controls["rounds"].value, first.controls["policy"].value, first._menu.widget.value = 5, "random", "turns"
    upload(opened(first, "Sheets"), "new.csv", (folder / "cards.csv").read_bytes().replace(b"Smith", b"Baker"))
    use(first._sheets, "edit", line="8", place="2", value="9")
    use(opened(first, "Play it yourself"), "begin")
    use(first._playing, "move", place="0", step="0")

    second = page_of(folder)
    second._line._handle_custom_msg({"recall": first._line.memory}, [])
    second._playing.wait()
    assert (second.scenario, second._menu.widget.value) == (first.scenario, "turns")
    assert (second.scenario.dials["cards"][8].cost, second.scenario.dials["cards"][1].name) == (9, "Baker")
    assert second._playing.scene.turns == first._playing.scene.turns

    # A sheet that was saved in between is newer than the edits.
    (folder / "cards.csv").write_text((folder / "cards.csv").read_text().replace("Dragon,2,5", "Dragon,2,7"))
    third = page_of(folder)
    third._recall(first._line.memory)
    assert (third.scenario.dials["cards"][8].cost, third.scenario.dials["rounds"]) == (7, 5)


def test_what_a_browser_has_kept_sets_only_what_a_control_could(tmp_path):
    explorer = page_of(folder := starter(tmp_path))
    (folder / "other.csv").write_text((folder / "cards.csv").read_text().replace("Dragon", "Secret"))
    kept, start = json.loads(explorer._line.memory), explorer.scenario
    kept["setting"]["changes"] = {
        "cards": str(folder / "other.csv"),
        "policy": f"{folder}/game.py:spender",
        "rounds": 2,
    }
    kept["playing"]["deal"] = {"rival": f"{folder}/game.py:spender"}
    explorer._recall(json.dumps(kept))
    explorer._recall("{not json")
    assert (explorer.scenario, explorer._playing.scene) == (start.replace(rounds=2), None)


def test_bad_input_shows_no_traceback_in_jupyter():
    with pytest.raises(sim.InputError) as error:
        sim.explore(sim.Scenario(PIG), metric="wn")
    assert error.value._render_traceback_() == [f"InputError: {error.value}"]
