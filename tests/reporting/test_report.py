import html
import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest

import sim
from sim.analysis.core.bands import Band
from sim.engines.columns import Batch, ColumnSpec
from sim.execution.reducers import Tally
from sim.reporting import history, wording
from sim.reporting.definition import read_definition
from sim.reporting.measuring import status_of
from tests.reporting.reports import report, runs, whole_latest, write_report
from tests.support import COIN, COMMAND, FIXTURES, PIG, boardsim

pytestmark = pytest.mark.slow

CHARTS = ["sim.run(scenario, 100, seed=seed).plot()", "sim.compare(scenario, scenario.replace(skill=0.6), 100)"]
CELL_POLICIES = f"""
import sys
assert sys.prefix == {sys.prefix!r}

class Holder:
    def __call__(self, view, legal, rng):
        return legal[0] if view.turn_total < 20 else legal[-1]

def holding(at):
    return lambda view, legal, rng: legal[0] if view.turn_total < at else legal[-1]

pig = sim.Scenario({PIG!r})
for policy in (Holder(), holding(20), lambda view, legal, rng: legal[0] if view.turn_total < 20 else legal[-1]):
    assert sim.run(pig.replace(policy=policy), 64, seed=1, jobs=2).games.equals(sim.run(pig, 64, seed=1).games)
"""


@pytest.mark.parametrize("backend", [{}, {"MPLBACKEND": "Agg"}], ids=["no backend", "Agg"])
def test_a_bare_environment_with_a_decoy_kernel_runs_our_python_and_keeps_every_figure(tmp_path, backend):
    decoy = tmp_path / "jupyter" / "kernels" / "python3"
    decoy.mkdir(parents=True)
    (decoy / "kernel.json").write_text('{"argv": ["false"], "display_name": "decoy", "language": "python"}')
    for name in ("sim.py", "policies.py"):
        (tmp_path / name).write_text("raise SystemExit('the wrong module')")
    write_report(tmp_path, (CHARTS + [CELL_POLICIES] * (not backend), ""))
    bare = {"JUPYTER_PATH": str(tmp_path / "jupyter"), "HOME": str(tmp_path / "sim.py" / "no home"), **backend}
    done = subprocess.run(
        [COMMAND, "report", "report.toml", "--out", "out"], cwd=tmp_path, env=bare, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    page = (tmp_path / "out" / "latest" / "index.html").read_text()
    assert page.count("<img alt=") == 2
    assert "sim.compare" not in page


def test_nights_in_a_row_flag_only_real_change_and_keep_their_history(tmp_path):
    def night(settings, status):
        write_report(
            tmp_path,
            ([], f"name = '<b>Toss | $5_{{x'\nset = {{ {settings} }}\ntargets = {{ won = ['40%', 0.6] }}"),
            top="keep = 2",
        )
        assert report(tmp_path).returncode == status
        return whole_latest(tmp_path)["chapters"][0]

    first = night("skill = 0.5", 0)
    assert (first["changes"], first["targets"][0]["status"]) == (None, "met")
    theirs = [tmp_path / "out" / "2001-01-01T000000Z", tmp_path / "out" / "notes"]
    for folder in theirs:
        shutil.copytree(tmp_path / "out" / "latest", folder)

    same = night("skill = 0.5", 0)
    assert same["metrics"]["reach"] != first["metrics"]["reach"]  # another seed
    assert (same["changes"]["inputs"], same["changes"]["flagged"]) == ([], [])

    moved = night("skill = 0.8", 3)
    assert moved["changes"]["inputs"] == ["skill went from 0.5 to 0.8"]
    assert [change["metric"] for change in moved["changes"]["flagged"]] == ["won", "reach"]
    latest = tmp_path / "out" / "latest"
    assert "over 3 runs" in (latest / "index.html").read_text()
    assert "<b>Toss" not in (latest / "index.html").read_text()
    assert r"| &lt;b&gt;Toss \| \$5\_{x | won |" in (latest / "summary.md").read_text()
    assert (len(runs(tmp_path)), len(list((tmp_path / "out" / "history").iterdir()))) == (3, 3)
    assert all((folder / "index.html").exists() for folder in theirs)

    (tmp_path / "0.ipynb").unlink()
    again = boardsim("report", latest / "manifest.json", "--out", tmp_path / "again" / "out", "--quiet")
    assert (again.returncode, again.stderr) == (3, "")
    assert whole_latest(tmp_path / "again")["chapters"][0]["metrics"] == moved["metrics"]


def test_a_failing_chapter_is_marked_while_the_others_finish(tmp_path):
    write_report(
        tmp_path, (["1 / 0"], ""), (["print(games)"], "games = 77"), (["import time; time.sleep(500)"], "timeout = 1")
    )
    done = report(tmp_path)
    broken, fine, slow = whole_latest(tmp_path)["chapters"]
    assert (done.returncode, broken["status"], fine["status"], slow["status"]) == (1, "failed", "done", "failed")
    assert "cell 1 of the notebook: ZeroDivisionError" in done.stderr
    lines = re.findall(r"\((\d) of 3\): (\w+)", done.stderr)
    ends = [[word for place, word in lines if place == number] for number in "123"]
    assert ends == [["started", "failed"], ["started", "done"], ["started", "failed"]]
    assert "Raise `timeout`" in slow["error"]
    folder = tmp_path / "out" / "latest" / fine["slug"]
    assert nbformat.read(folder / "notebook.ipynb", 4).cells[-1].outputs[0].text == "77\n"
    games = sim.load(folder / "games.parquet").games
    assert games.equals(sim.run(sim.Scenario(COIN), len(games), seed=1).games)


def test_a_dry_run_estimates_the_time_and_publishes_nothing(tmp_path):
    write_report(tmp_path, (["1 / 0"], ""))
    done = report(tmp_path, "--dry-run")
    assert (done.returncode, "Estimated time" in done.stdout, (tmp_path / "out").exists()) == (0, True, False)
    write_report(tmp_path, ([], "targets = { wn = [0, 1] }"))
    assert report(tmp_path, "--dry-run").returncode == 2


@pytest.mark.parametrize(
    ("top", "lines", "message"),
    [
        ("sede = 1", "", 'line 2, column 1: there is no key "sede". Did you mean "seed"?'),
        ("", "target = {}", 'chapter 1: there is no key "target". Did you mean "targets"?'),
        ("", "games = 0", "out of range"),
        ("", "set = { skil = 1 }", 'Did you mean "skill"?'),
        ("", "targets = { won = [0.7, 0.5] }", "lower end first"),
        ("", "targets = { won = [55, 75] }", 'Did you mean "55%"?'),
        ("", "scenario = 's.toml'", "either game or scenario"),
    ],
)
def test_a_typo_in_a_report_file_is_an_error(tmp_path, top, lines, message):
    write_report(tmp_path, ([], lines), top=top)
    with pytest.raises(sim.InputError) as error:
        read_definition(tmp_path / "report.toml")
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("wins", "status"), [(650, "met"), (540, "undecided"), (750, "undecided"), (510, "missed"), (790, "missed")]
)
def test_a_target_is_judged_by_its_interval(wins, status):
    columns = (ColumnSpec("won", "", "rate"),)
    tally = Tally(columns, ["won"], [Batch(won=np.arange(1000) < wins, turns=np.ones(1000))])
    assert status_of(Band.read(tally.metrics["won"], (0.55, 0.75)), tally) == status


@pytest.mark.parametrize(
    ("after", "half", "key", "flagged"),
    [(0.6, 0.01, "new", True), (0.515, 0.001, "new", False), (0.6, 0.1, "new", False), (0.6, 0.01, "old", False)],
    ids=["real", "too small", "not significant", "same inputs"],
)
def test_a_change_is_flagged_only_if_significant_and_large_enough(after, half, key, flagged):
    def record(estimate, key):
        won = {"estimate": estimate, "low": estimate - half, "high": estimate + half, "n": 1, "rate": True}
        same = {"inputs": {}, "policy": "", "rules_version": 1, "code": "", "status": "done", "minimum_change": 0.02}
        return {"metrics": {"won": won}, "key": key, **same}

    assert bool(history.changes_since([("then", record(0.5, "old"))], record(after, key))["flagged"]) == flagged


def test_files_of_format_1_still_open(tmp_path):
    """These files must never be regenerated: they stand for what users have stored."""
    stored = FIXTURES / "format1"
    result, scenario = sim.load(stored / "result.parquet"), sim.Scenario.load(stored / "scenario.toml")
    assert (len(result.games), result.seed, result.games["band"].cat.categories[-1]) == (20, 1, "Perfect")
    assert result.summary().loc["guesses", "estimate"] == 10
    assert result.scenario.dials["treasures"] == scenario.dials["treasures"]
    assert (scenario.dials["night"], scenario.dials["treasures"][1].pair) == ("stormy", "map")

    shutil.copytree(stored / "history", tmp_path / "out" / "history")
    (tmp_path / "out" / "history" / "2020-01-01T000000Z.json").write_text("{ damaged")
    done = boardsim("report", stored / "run" / "manifest.json", "--out", tmp_path / "out")
    summary, then = whole_latest(tmp_path), json.loads(next((stored / "history").iterdir()).read_text())
    assert (done.returncode, summary["chapters"][0]["changes"]["since"]) == (0, then["run"])
    assert "is damaged" in summary["remarks"][-1]
    assert "1 met" in wording.markdown(then)


def test_an_old_run_played_again_changes_neither_latest_nor_the_history_and_has_its_notebooks_files(tmp_path):
    project = tmp_path / "my project"
    (project / "books").mkdir(parents=True)
    for file, text in {
        "notes.txt": "above",
        "books/near.txt": "beside",
        "books/helper.py": "WORD = 'imported'",
    }.items():
        (project / file).write_text(text)
    cells = [
        "import sys; sys.path.append('.'); import helper",
        "open('../notes.txt').read() + open('near.txt').read() + helper.WORD",
    ]
    write_report(project / "books", (cells, "set = { skill = 0.2 }"))
    assert boardsim("report", project / "books" / "report.toml", "--out", tmp_path / "out").returncode == 0
    page = (tmp_path / "out" / "latest" / "index.html").read_text()
    shutil.rmtree(project)
    write_report(tmp_path, ([], "set = { skill = 0.8 }"))
    assert report(tmp_path).returncode == 0
    latest, history = whole_latest(tmp_path), sorted((tmp_path / "out" / "history").iterdir())

    command = shlex.split(html.unescape(re.search("play it again: <code>(.*?)</code>", page)[1]))
    again = boardsim(*command[1:], cwd=FIXTURES)
    assert again.returncode == 0, again.stderr
    assert "abovebesideimported" in Path(again.stdout.splitlines()[-1]).read_text()
    assert (whole_latest(tmp_path), sorted((tmp_path / "out" / "history").iterdir())) == (latest, history)
