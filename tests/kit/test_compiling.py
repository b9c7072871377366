import numpy as np
import pytest

import sim
from sim import kit
from sim.kit.errors import GameError
from tests.support import COIN, PIG, edited_copy, python

RULE = """
import helper
from sim import kit

@kit.kernel
def rule(x: int) -> int:
    return helper.bonus(x) + 1
"""
HELPER = """
from limits import STEP
from sim import kit

@kit.kernel
def bonus(x: int) -> int:
    return x + STEP
"""


def test_the_cache_is_reused_and_sees_edits_two_files_away(tmp_path):
    def start():
        done = python(
            "import rule; print(rule.rule(1))", tmp_path, BOARDSIM_CACHE=tmp_path / "cache", PYTHONDONTWRITEBYTECODE=1
        )
        return done.stdout.strip(), "Compiling" in done.stderr

    for name, text in {"rule": RULE, "helper": HELPER, "limits": "STEP = 10"}.items():
        (tmp_path / f"{name}.py").write_text(text)
    assert start() == ("12", True)
    assert start() == ("12", False)
    (tmp_path / "limits.py").write_text("STEP = 20")
    assert start() == ("22", True)
    (tmp_path / "helper.py").write_text(HELPER.replace("x + STEP", "x - STEP"))
    assert start() == ("-18", True)
    for file in (tmp_path / "cache" / "kernels").iterdir():
        file.write_bytes(file.read_bytes()[:-9])
    assert start() == ("-18", True)


PARTS = """
import numba, numpy as np
from sim import kit

@kit.kernel
def tell(n):
    print("holding", [n, n + 1], np.arange(n))
    return {n: "cards"}

@kit.kernel
def refuse(n):
    with numba.objmode(count="int64"):
        count = len(format(n, "b"))
    raise ValueError(f"{count} bits are too many")

@kit.kernel
def twice(rule, n):
    return len(rule(n)) + len(rule(n))

@kit.kernel
def rule(n):
    return refuse(n) if n > LIMIT else len(tell(n))

print(numba.njit(lambda: len(tell(3)))(), rule(2), tell(1)[1], twice(tell, 0))
try:
    rule(9)
except ValueError as error:
    print(error)
"""


@pytest.mark.slow
def test_a_helper_prints_and_raises_from_any_caller_whether_it_was_cached_or_not(tmp_path):
    told = ["[3, 4] [0 1 2]", "[2, 3] [0 1]", "[1, 2] [0]", "[0, 1] []", "[0, 1] []"]
    for limit in (5, 5, 6):  # the last compiles `rule` again, with its helpers from the cache
        done = python(f"LIMIT = {limit}\n{PARTS}", BOARDSIM_CACHE=tmp_path)
        assert done.stdout.splitlines() == [*(f"holding {each}" for each in told), "1 1 cards 2", "4 bits are too many"]


def test_a_warm_cache_does_not_turn_bounds_checking_off(tmp_path):
    code = "import numpy; from sim import kit; print(kit.kernel(lambda a: a[2])(numpy.arange(3)[:2]))"
    assert python(code, BOARDSIM_CACHE=tmp_path, NUMBA_BOUNDSCHECK=0).returncode == 0
    assert "IndexError" in python(code, BOARDSIM_CACHE=tmp_path, NUMBA_BOUNDSCHECK=1).stderr


def test_a_constant_changed_in_a_notebook_reaches_a_policy_that_is_already_compiled():
    cell = {"kit": kit, "AT": 5}
    exec("@kit.kernel\ndef mine(view, legal, rng): return legal[0] if view.turn_total < AT else legal[-1]", cell)
    for at in (5, 25):
        cell["AT"] = at
        mine, same = (
            sim.run(sim.Scenario(PIG, [policy, "hold"]), 50, seed=1) for policy in (cell["mine"], f"hold:at={at}")
        )
        assert mine.games.equals(same.games)


def test_kernels_that_call_in_a_circle_are_refused():
    cell = {"kit": kit}
    exec(
        "@kit.kernel\ndef ping(n: int) -> int: return pong(n)\n@kit.kernel\ndef pong(n: int) -> int: return ping(n)",
        cell,
    )
    with pytest.raises(GameError, match="ping > pong > ping"):
        cell["ping"](1)


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        ("state.tos", 'no field "tos"'),
        ("undefined(3)", "undefined"),
        ("state.toss + 'text'", "add"),
        ("open('x')", "open"),
    ],
)
def test_a_mistake_in_a_compiled_function_points_at_its_line(tmp_path, mistake, reason):
    game = edited_copy(COIN, tmp_path, ("row.reach = setup.skill + state.toss", f"row.reach = {mistake}"))
    line = 1 + (tmp_path / "game.py").read_text().splitlines().index(f"    row.reach = {mistake}")
    with pytest.raises(sim.InputError) as error:
        sim.run(sim.Scenario(game), 1)
    assert f"game.py, line {line}:" in str(error.value)
    assert reason in str(error.value).splitlines()[0]
    assert len(str(error.value)) < 600


def test_a_field_with_a_name_of_numpys_is_refused():
    with pytest.raises(TypeError, match='NumPy uses the name "size"'):

        class Hand(kit.Record):
            size: int


def test_a_hot_kernel_gives_the_plain_functions_result_to_the_last_bit():
    def spread(values, out) -> float:
        total = 0.0
        for place in range(len(values)):
            out[place] = values[place] * 0.1 + 1 / (values[place] + 3)
            total += out[place]
        return total

    values, (plain, hot) = np.random.default_rng(1).random(101), np.zeros((2, 101))
    assert kit.hot(spread)(values, hot) == spread(values, plain)
    assert np.array_equal(hot, plain)


@pytest.mark.parametrize("reading", ["numbers.LIMIT", "numbers.Limits.LIMIT.value", "numbers.limit()"])
def test_the_cache_sees_a_constant_of_an_installed_package_change(tmp_path, reading):
    (tmp_path / "court").mkdir()
    (tmp_path / "court-1.dist-info").mkdir()
    (tmp_path / "court-1.dist-info" / "RECORD").write_text("court/__init__.py,,\n")
    (tmp_path / "court" / "__init__.py").write_text(
        f"from sim import kit\nfrom court import numbers\nrule = kit.kernel(lambda: {reading})"
    )
    for limit in (3, 4):
        (tmp_path / "court" / "numbers.py").write_text(
            f"import enum, numba.extending\nLIMIT = {limit}\nLimits = enum.IntEnum('Limits', dict(LIMIT=LIMIT))\n"
            "limit = numba.extending.register_jitable(lambda: LIMIT)"
        )
        code = "import court, sim.kit._runtime.modules as m; print(m.is_library(court.numbers), court.rule())"
        done = python(code, PYTHONPATH=tmp_path, BOARDSIM_CACHE=tmp_path / "cache", PYTHONDONTWRITEBYTECODE=1)
        assert done.stdout.split() == ["True", str(limit)], done.stderr
