"""The chapter for a game that has no notebook of its own."""

import pytest

from sim.reporting import wording
from tests.reporting.reports import report, whole_latest

RULES = """
from sim import kit

class HeadStart(kit.Rules):
    points: list[int] = kit.column("Points.")

    def legal(self, seat):
        return ["roll"]

    def play(self, seat, move):
        die = kit.Die(self, 20)
        self.points = [6 + die.roll(seat=0), die.roll(seat=1)]
        self.end(scores=self.points)
"""


@pytest.mark.slow
def test_the_first_screen_has_the_worst_problem_and_its_remedy(tmp_path):
    (tmp_path / "game.py").write_text(RULES, encoding="utf-8")
    (tmp_path / "report.toml").write_text("seed = 1\ngames = 100\nprecision = 0.02\n[[chapter]]\ngame = 'game.py'\n")
    done = report(tmp_path, "--jobs", 1)
    assert done.returncode == 0, done.stderr
    (chapter,) = whole_latest(tmp_path)["chapters"]
    answer = wording.answer(chapter)
    assert (answer["kind"], answer["words"]) == ("missed", "The first player wins too often")
    assert "+6 for the second player" in answer["next"]
    page = (tmp_path / "out" / "latest" / "index.html").read_text(encoding="utf-8")
    assert (answer["next"] in page, page.count("<img")) == (True, 1)


@pytest.mark.parametrize(("is_open", "kind"), [(False, "met"), (True, "undecided")])
def test_a_game_with_no_problem_is_passed_only_if_every_check_is_settled(is_open, kind):
    diagnosis = {"problems": [], "passed": "", "open": is_open}
    assert wording.answer({"diagnosis": diagnosis, "states_aims": False, "findings": []})["kind"] == kind
