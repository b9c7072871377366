import collections
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import tqdm

import sim
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.work import Work
from sim.kit._runtime.interrupts import Cancelled
from sim.scenario.scenario import plan_of
from tests.support import COIN, COMMAND, PIG, ROOT, boardsim, python, wait_until

ENDLESS = """
from sim import kit

@kit.kernel
def endless(view, legal, rng):
    while kit.uniform(rng) < 2:
        pass
    return legal[0]

def plain(view, legal, rng):
    return legal[0]
"""
# Says when the slow part has begun, so that the signal is sent neither early nor by the clock.
ANNOUNCING = """
import sys, sim.cli
from {module} import {owner} as owner
original = owner.{function}
def announced(*arguments, **named):
    print("begun", flush=True)
    return original(*arguments, **named)
owner.{function} = announced
"""
PLAYING = ANNOUNCING.format(module="sim.engines.compiled", owner="playing", function="order_for")
COMPILING = ANNOUNCING.format(module="numba.core.codegen", owner="CPUCodeLibrary", function="finalize")


def faces(_plans, batches):
    return collections.Counter(batches[0].events.frame()["face"].dropna())


@pytest.mark.parametrize("jobs", [1, 2])
def test_events_are_reduced_on_the_workers(jobs):
    scenario = sim.Scenario(PIG, lambda view, legal, rng: rng.choice(legal))
    (counted,) = Executor.checked(64, 1, jobs, None).totals([Work((plan_of(scenario),), 1, 64, faces, events=True)])
    assert counted == sim.run(scenario, 64, seed=1).events()["face"].value_counts().to_dict()


def test_figures_are_the_same_to_the_last_bit_for_any_jobs():
    coin = sim.Scenario(COIN)
    for analysis in (
        lambda jobs: sim.compare(coin, coin.replace(skill=0.6), 100_000, seed=1, jobs=jobs),
        lambda jobs: sim.assumptions(coin, metric="reach", games=500, seed=1, jobs=jobs),
    ):
        assert analysis(1).table.equals(analysis(2).table)


def test_an_analysis_of_many_steps_has_one_progress_bar(monkeypatch):
    bars, original = [], tqdm.tqdm
    monkeypatch.setattr(tqdm, "tqdm", lambda **options: bars.append(original(**options)) or bars[-1])
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    sim.tune(sim.Scenario(COIN), {"skill": (0.1, 0.9)}, target=0.7, games=1000, seed=1)
    assert len(bars) == 1
    assert bars[0].n == bars[0].total > 4000


@pytest.mark.parametrize("jobs", [1, 2])
def test_another_thread_can_cancel_a_job_in_the_middle_of_a_search(jobs):
    endless = sim.Scenario(PIG, "search:budget=1000000", goal=10_000)
    sim.run(endless.replace(policy="search:budget=2", goal=5), 1)
    with as_one_job() as job:
        threading.Thread(target=lambda: (wait_until(lambda: job._stops), job.cancel())).start()
        with pytest.raises(Cancelled):
            sim.run(endless, 1000, seed=1, jobs=jobs)


def interrupted(code, *arguments, cwd, **environment):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    default_handling = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(command, cwd=cwd, env=os.environ | environment, preexec_fn=default_handling, **pipes) as job:
        try:
            assert job.stdout.readline() == "begun\n", job.stderr.read()
            job.send_signal(signal.SIGINT)
            _, errors = job.communicate(timeout=120)
        finally:
            job.kill()
    return job.returncode, errors


@pytest.mark.parametrize(
    "policies",
    [["search:budget=1000000"], ["mine.py:endless"], ["search:budget=1000000", "mine.py:plain"]],
    ids=["search", "endless", "search beside Python"],
)
def test_ctrl_c_stops_play_that_would_take_for_ever(tmp_path, policies):
    (tmp_path / "mine.py").write_text(ENDLESS)
    options = [word for policy in policies for word in ("--policy", policy)]
    status, errors = interrupted(PLAYING + "sim.cli.main()", "run", PIG, "--set", "goal=5000", *options, cwd=tmp_path)
    assert (status, "Error" in errors) == (130, False)


@pytest.mark.parametrize(("code", "status"), [("sim.cli.main()", 130), ("sim.run(sim.Scenario(sys.argv[2]))", -2)])
def test_ctrl_c_stops_a_compile_and_blames_nothing(tmp_path, code, status):
    ended, errors = interrupted(COMPILING + code, "run", PIG, cwd=tmp_path, BOARDSIM_CACHE=str(tmp_path))
    assert (ended, "cannot be compiled" in errors) == (status, False)


def test_a_library_found_through_pythonpath_stays_a_library(tmp_path):
    shutil.copytree(Path(np.__file__).parent, tmp_path / "numpy", ignore=shutil.ignore_patterns("tests"))
    for libraries in Path(np.__file__).parents[1].glob("numpy.libs"):
        (tmp_path / libraries.name).symlink_to(libraries)
    code = (
        "import numpy as np, sim; policy = lambda view, legal, rng: legal[int(np.sign(view.turn_total)) - 1];"
        f"print(np.__file__, len(sim.run(sim.Scenario({PIG!r}, policy, max_turns=5), 64, jobs=2).games))"
    )
    done = python(code, ROOT / "docs", PYTHONPATH=tmp_path)
    assert done.stdout.split() == [str(tmp_path / "numpy" / "__init__.py"), "64"], done.stderr


@pytest.mark.slow
def test_thousands_of_jobs_or_cells_of_islands_fit_under_a_memory_cap():
    def capped(*arguments):
        return subprocess.run(
            ["bash", "-c", 'ulimit -v 2500000; exec "$@"', "-", COMMAND, *arguments], capture_output=True
        )

    assert boardsim("run", "islands", "--games", 1).returncode == 0
    assert capped("run", "islands", "--games", "50000", "--jobs", "4096").returncode == 0
    plans = [plan_of(sim.Scenario("islands", memory=memory)) for memory in (0.5, 0.6)]
    assert sum(mine is not theirs for mine, theirs in zip(*(plan.setup for plan in plans), strict=True)) == 1
