import pytest

import sim
from sim.checking.conformance import Conformance
from sim.scenario.registry import game_names
from sim.scenario.scenario import plan_of
from tests.support import COIN, PIG, boardsim, edited_copy

REDRAW = """
@kit.kernel
def redraw(state: State, seat: int, rng: kit.Rng) -> None:
    state.toss = kit.uniform(rng)


GAME = kit.Game(redraw=redraw,"""


@pytest.mark.slow
@pytest.mark.parametrize("game", [*game_names(), pytest.param(PIG, id="pig")])
def test_the_game_passes_boardsim_check(game):
    done = boardsim("check", game, "--games", 100)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["ok"] * 6


@pytest.mark.parametrize(
    ("faults", "complaint"),
    [
        ([("    kit.allow(choices, Action.TOSS)", "    pass")], "no legal move"),
        ([("state.outcome = Outcome.LANDED", "state.turn += 1")], "were truncated"),
        ([("state.outcome = Outcome.LANDED", "pass")], "were truncated"),
        ([("state.outcome = Outcome.LANDED", "state.outcome = 5")], "no such value"),
        ([("    state.seat = 0", "    state.seat = 3")], "seat not at the table"),
        ([("    state.seat = 0", "    state.setup.skill += 0.001")], "wrote to `state.setup`"),
        ([("kit.uniform(chance.coin)", "random.random()"), ("from enum", "import random\nfrom enum")], "differs"),
        ([("    kit.note(state, Action.TOSS, 0, state.toss)\n", "")], "no event"),
        (
            [("view.turn = state.turn", "view.turn = int(9999 * state.toss)"), ("GAME = kit.Game(", REDRAW)],
            "hidden: turn",
        ),
    ],
)
def test_the_check_catches_a_broken_game(tmp_path, faults, complaint):
    verdicts = Conformance(plan_of(sim.Scenario(edited_copy(COIN, tmp_path, *faults))), 4).verdicts()
    assert complaint in next(verdict for verdict in verdicts if not verdict.passed).detail


def test_the_check_catches_a_read_out_of_bounds(tmp_path):
    done = boardsim("check", edited_copy(PIG, tmp_path, ("state.scores[1 - seat]", "state.scores[1 + seat]")))
    assert done.returncode == 1
    assert "IndexError" in done.stdout
