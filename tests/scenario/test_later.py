"""A user's game has its own helpers and data, and what is saved plays the same game later."""

import base64
import importlib
import io
import json
import pickle
import re
import shutil
import sys
import zipfile

import nbformat
import pytest

import sim
from sim.execution.batch_cache import plan_key
from sim.kit.errors import GameError
from sim.scenario.keeping import as_download, whole_scenario
from sim.scenario.scenario import plan_of
from tests.support import FIXTURES, boardsim, python

GAME = """
{top}
from sim import kit

class Toy(kit.Rules):
    {dials}
    got: int = kit.column("What the helper gave.")

    def legal(self, seat):
        return [0, 1]

    def play(self, seat, move):
        {late}
        self.got = {value}
        self.end(winner=move)
"""
CONFIG = "import json, pathlib\nN = json.loads(pathlib.Path(__file__).with_name('config' + '.json').read_text())['n']"


def write(folder, files=(), top="", late="", value="N", dials=""):
    for name, text in {"game.py": GAME.format(top=top, late=late, value=value, dials=dials), **dict(files)}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "game.py"


def got(game, jobs=1):
    scenario = game if isinstance(game, sim.Scenario) else sim.Scenario(game)
    (value,) = set(sim.run(scenario, 60, seed=1, jobs=jobs).games["got"])
    return value


ON_PATH = "import sys, pathlib; sys.path.append(str(pathlib.Path(__file__).parent / 'lib'))\n"
WAYS = {
    "no __init__": ("lib/numbers.py", {"top": "from lib.numbers import N"}),
    "a module of a folder": ("lib/numbers.py", {"top": "from lib import numbers", "value": "numbers.N"}),
    "by its full name": ("lib/numbers.py", {"top": "import lib.numbers", "value": "lib.numbers.N"}),
    "called policies": ("policies.py", {"top": "import policies", "value": "policies.N"}),
    "in a folder called policies": ("policies/mine.py", {"late": "from policies.mine import N"}),
    "in a method": ("tuning.py", {"late": "import math, tuning", "value": "math.floor(tuning.N)"}),
    "a folder in a method": ("lib/numbers.py", {"late": "import lib.numbers", "value": "lib.numbers.N"}),
    "on an added path": ("lib/tuning.py", {"top": ON_PATH, "late": "from tuning import N"}),
    "by importlib": ("tuning.py", {"top": "import importlib; N = importlib.import_module('tuning').N"}),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_game_gets_its_own_helper_also_after_an_edit(tmp_path, way):
    helper, code = WAYS[way]
    games = [write(tmp_path / f"v{n}", {helper: f"N = {n}"}, **code) for n in (1, 2)]
    scenarios = [sim.Scenario(game) for game in games]
    assert [got(each, jobs) for jobs in (1, 2) for each in scenarios] == [1, 2, 1, 2]
    (tmp_path / "v1" / helper).write_text("N = 3")
    assert (got(games[0]), got(games[0], 2), got(scenarios[0])) == (3, 3, 1)
    assert plan_key(plan_of(sim.Scenario(games[0]))) != plan_key(plan_of(scenarios[0]))
    assert sim.Scenario("echo").policy == "noisy"


def test_helpers_that_import_each_other_and_the_game_travel_without_their_files(tmp_path):
    files = {
        "lib/__init__.py": "from . import a",
        "lib/a.py": "ONE = 1\ndef n():\n    from .b import n\n    return n()",
        "lib/b.py": "from lib import a\ndef n():\n    import game\n    return a.ONE + game.TEN",
    }
    scenario = sim.Scenario(write(tmp_path / "mine", files, "import lib\nTEN = 10", value="lib.a.n()"))
    (tmp_path / "s.pickle").write_bytes(pickle.dumps(scenario))
    shutil.rmtree(tmp_path / "mine")
    done = python("import pickle, sim; print(sim.run(pickle.load(open('s.pickle', 'rb')), 1).games.got[0])", tmp_path)
    assert (got(scenario), done.stdout.strip()) == (11, "11"), done.stderr


def test_a_policy_in_a_helper_called_policies_is_not_taken_for_one_of_ours(tmp_path):
    files = {"policies.py": "def random(view, legal, rng):\n    return 1"}
    game = write(tmp_path, files, "import policies", value="move", dials="policies = {'own': policies.random}")
    assert (got(game), got(game, 2)) == (1, 1)


def test_a_helper_that_the_user_imported_is_shared_until_it_is_edited_and_never_with_another_game(
    tmp_path, monkeypatch
):
    games = [write(tmp_path / f"v{n}", {"tuned.py": f"N = {n}"}, "import tuned", value="tuned.N") for n in (1, 2)]
    monkeypatch.syspath_prepend(tmp_path / "v1")
    tuned = importlib.import_module("tuned")
    try:
        tuned.N = 7
        assert [got(game) for game in games] == [7, 2]
        (tmp_path / "v1" / "tuned.py").write_text("N = 3")
        assert (got(games[0]), sys.modules["tuned"]) == (3, tuned)
    finally:
        del sys.modules["tuned"]


def test_a_helper_shadows_no_library_and_a_broken_one_fails_only_where_it_is_imported(tmp_path):
    files = {"numbers.py": "1 / 0", "mistune.py": "1 / 0", "window.py": "import no_such_toolkit"}
    top = "import numbers, mistune\nN = 1\ndef draw():\n    import window"
    assert got(write(tmp_path, files, top)) == 1
    with pytest.raises(GameError, match="no_such_toolkit"):
        got(write(tmp_path, files, top, late="draw()"))


@pytest.mark.parametrize("when", ["as it is imported", "in a helper", "as it plays"])
def test_a_file_that_a_game_reads_is_part_of_it(tmp_path, when):
    code = {
        "as it is imported": {"top": CONFIG},
        "in a helper": {"top": "from settings import N"},
        "as it plays": {
            "top": "import json, pathlib",
            "value": "json.loads(pathlib.Path(__file__).with_name('config.json').read_text())['n']",
        },
    }[when]
    game, found = write(tmp_path, {"settings.py": CONFIG}, **code), []
    for n in (1, 2):
        (tmp_path / "config.json").write_text(json.dumps({"n": n}))
        swept = sim.sweep(sim.Scenario(game), {"max_turns": [5]}, 20, seed=1, jobs=1, cache=tmp_path / "cache").table
        found.append(swept.set_index("metric").loc["got", "estimate"])
    assert found == [1, 2]


def test_a_file_that_only_the_games_script_writes_is_no_part_of_it(tmp_path):
    game = write(tmp_path, top="N = 1\nif __name__ == '__main__':\n    open('out.csv', 'w')")
    before = plan_key(plan_of(sim.Scenario(game)))
    (tmp_path / "out.csv").write_text("a")
    copy = shutil.copytree(tmp_path, tmp_path / "copy")
    assert plan_key(plan_of(sim.Scenario(copy / "game.py"))) == before


def project(folder):
    """Its game gives 111: from a sheet, from a file that a helper reads, and from a policy in another folder."""
    files = {
        "data/cards.csv": "name,worth\ngem,100\nrock,0\n",
        "lib/settings.py": CONFIG,
        "lib/config.json": '{"n": 10}',
        "../bots/bots.py": "def second(view, legal, rng):\n    return 1",
    }
    top = "from lib.settings import N\nSECRETS = '.env'"
    game = write(folder / "toy", files, top, value="self.cards[0].worth + N + move", dials="cards = 'data/cards.csv'")
    return sim.Scenario(game, f"{folder}/bots/bots.py:second")


def test_a_saved_scenario_keeps_a_sheet_that_the_class_names(tmp_path):
    scenario, file = project(tmp_path).replace(**{"cards[rock].worth": 5}), tmp_path / "s.toml"
    scenario.save(file)
    assert sim.Scenario.load(file).inputs().equals(scenario.inputs())
    assert not sim.run(sim.Scenario.load(file), 1).manifest["cautions"]
    (tmp_path / "toy/data/cards.csv").write_text("name,worth\ngem,200\n")
    later = sim.Scenario.load(file)
    assert (later, got(later), got(sim.Scenario(scenario.game, scenario.policy))) == (scenario, 111, 211)
    assert "cards.csv has changed since" in str(sim.run(later, 1))
    file.write_text(re.sub(r'"cards\[rock.*', 'cards = "toy/data/cards.csv"', file.read_text()))
    assert got(sim.Scenario.load(file)) == 211
    with pytest.raises(sim.InputError, match="is an input"):
        sim.run(scenario, 1).save(tmp_path / "toy/data/cards.csv")


def unzipped(content, folder):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        archive.extractall(folder)
    return folder / "scenario.toml"


def test_the_explorers_download_runs_where_it_lands(tmp_path):
    write(tmp_path / "mine" / "toy", {".env": "password"})
    scenario = project(tmp_path / "mine")
    scenario = scenario.replace(policy=[scenario.policy, f"mcts:budget=2,rollout={scenario.policy}"])
    (tmp_path / "mine/toy/lib/config.json").write_text('{"n": 20}')
    _, content = as_download(whole_scenario(plan_of(scenario)))
    shutil.rmtree(tmp_path / "mine")
    landed = sim.Scenario.load(unzipped(content, tmp_path / "downloads"))
    assert got(landed) == 111
    assert not list((tmp_path / "downloads").rglob(".env"))
    with pytest.raises(sim.InputError, match="unzip it"):
        sim.Scenario("scenario.zip")


@pytest.mark.slow
def test_a_report_follows_an_edited_file_and_an_old_run_plays_as_it_was(tmp_path):
    def report(source):
        done = boardsim("report", source, "--out", tmp_path / "out", "--jobs", "1")
        assert done.returncode == 0, done.stdout + done.stderr
        run = type(tmp_path)(done.stdout.splitlines()[-1]).resolve().parent
        summary = json.loads((run / "summary.json").read_text())
        return run, summary["chapters"][0]["metrics"]["got"]["estimate"], summary["remarks"]

    home = tmp_path / "mine"
    project(home)
    nbformat.write(nbformat.v4.new_notebook(), home / "empty.ipynb")
    chapter = "game = 'toy/game.py'\npolicy = 'bots/bots.py:second'\nnotebook = 'empty.ipynb'"
    (home / "report.toml").write_text(f"seed = 1\nprecision = 0.1\n[[chapter]]\n{chapter}")
    first, figure, _ = report(home / "report.toml")
    (home / "toy/lib/config.json").write_text('{"n": 20}')
    assert (figure, report(home / "report.toml")[1]) == (111, 121)
    shutil.rmtree(home)
    shutil.rmtree(tmp_path / "out" / ".cache")
    assert report(first / "manifest.json")[1:] == (111, [])
    content = base64.b64decode(re.search('zip;base64,([^"]*)', (first / "index.html").read_text())[1])
    assert got(sim.Scenario.load(unzipped(content, tmp_path / "downloads"))) == 111


def remarks(scenario):
    return " ".join(sim.run(scenario, 1, seed=1).manifest["cautions"])


def test_a_scenario_saved_under_other_rules_draws_a_remark(tmp_path, caplog):
    game, file = write(tmp_path, value="1"), tmp_path / "s.toml"
    sim.Scenario(game).save(file)
    assert not remarks(sim.Scenario.load(file))
    write(tmp_path, value="2", dials="version = 2")
    assert "version 1 of the rules of toy, and is played under version 2" in remarks(
        sim.Scenario.load(file).replace(max_turns=9)
    )
    assert "rules_version = 2" in caplog.text
    file.write_text(file.read_text().replace("rules_version = 1", "rules_version = 2"))
    assert not remarks(sim.Scenario.load(file))


def test_older_files_draw_a_remark_if_the_rules_may_have_changed(tmp_path):
    assert "does not say under which version" in remarks(sim.Scenario.load(FIXTURES / "format1" / "scenario.toml"))
    old = sim.load(FIXTURES / "format1" / "result.parquet")
    assert "made under version 1 of the rules of echo" in str(old.rerun())
    with pytest.raises(sim.InputError, match="use the boardsim that made it"):
        old.replay(0)
    (tmp_path / "typed.toml").write_text('game = "echo"')
    for file in (tmp_path / "typed.toml", FIXTURES / "format2" / "fitted.toml"):
        assert "version" not in remarks(sim.Scenario.load(file))


def test_a_scenario_of_format_3_opens():
    scenario = sim.Scenario.load(FIXTURES / "format3" / "scenario.toml")
    assert (got(scenario), scenario.dials["max_turns"]) == (100, 9)
