import functools
import hashlib
import itertools
import threading

import numpy as np
import pytest

import sim
from sim import kit
from sim.engines.choosing import engine_for
from sim.engines.columns import Batch, ColumnSpec
from sim.engines.compiled import payoffs
from sim.engines.standings import Standings
from sim.kit._runtime.interrupts import Cancelled, Stop
from sim.kit.compiled.mcts import LEFT, PROVEN, SearchTree
from sim.kit.declaring.records import dtype_of
from sim.scenario.scenario import plan_of
from tests.support import FIXTURES, PAIRS, PIG, assert_share

IN_A_ROW, CUPS = str(FIXTURES / "in_a_row.py"), str(FIXTURES / "cups.py")
CONNECT_FOUR = {"columns": 7, "rows": 6, "line": 4, "falling": True}

SQUARES = [1 << (8 * column + row) for column in range(3) for row in range(3)]
LINES = [
    sum(SQUARES[int(square)] for square in line) for line in ["012", "345", "678", "036", "147", "258", "048", "246"]
]


def run(game, policy, games, **dials):
    return sim.run(sim.Scenario(game, policy, **dials), games, seed=1, jobs=1)


@functools.cache
def worth(mine, theirs):
    """Tic-tac-toe's value to the player to move: 1, 0 or -1."""
    if any(theirs & line == line for line in LINES):
        return -1
    return max((-worth(theirs, mine | square) for square in SQUARES if not (mine | theirs) & square), default=0)


def perfect(view, legal, rng):
    values = [-worth(view.theirs, view.mine | 1 << (8 * move.first + move.second)) for move in legal]
    best = [move for move, value in zip(legal, values, strict=True) if value == max(values)]
    return best[rng.integers(len(best))]


@pytest.mark.parametrize("seat", [0, 1])
def test_mcts_never_loses_tic_tac_toe_to_perfect_play(seat):
    policies = ["mcts:budget=5000" if place == seat else perfect for place in range(2)]
    assert set(run(IN_A_ROW, policies, 100).games["outcome"]) == {"full"}


def test_more_thought_wins_connect_four_from_the_second_seat():
    assert (run(IN_A_ROW, ["mcts:budget=30", "mcts:budget=1000"], 30, **CONNECT_FOUR).games["winner"] == 1).sum() >= 27


def test_a_proven_win_ends_the_search_whatever_the_budget():
    tree, trials = SearchTree(2, {"budget": 10_000}), 0
    tree.begin(0, 3, -1, 1, ceiling=1.0)
    while trial := tree.next_trial():
        trials += 1
        # Only after the last action has the rival nothing but losing replies.
        reply = tree.choose(1, trial[0], 2, -1, True)
        if reply == PROVEN:
            tree.back_up()
        else:
            won = reply == LEFT or trial[0] == 2 or reply == 0
            tree.back_up([won, not won], True)
    assert (tree.best(), trials < 20) == (2, True)


def test_a_tree_that_has_used_its_memory_grows_no_further():
    tree, left = SearchTree(1, {"budget": 100}), 0
    tree.begin(0, 2000, -1, 1)
    for number in itertools.count():
        if not tree.next_trial():
            break
        left += tree.choose(0, number // 2, 2000, -1, False) == LEFT
        tree.back_up([number % 3])
    # Fifty nodes are met twice each. Beside the root's edges there is room for those of three.
    assert (number, left) == (100, 97)


@pytest.mark.parametrize("late", [False, True], ids=["hidden", "still to come"])
@pytest.mark.parametrize("rollout", ["random", "first_cup"])
def test_mcts_cannot_see_the_pea(late, rollout):
    games = run(CUPS, f"mcts:budget=60,caution=0,rollout={rollout}", 3000, price=2, late=late).games
    assert not games["looked"].any()
    assert_share(games["found"].sum(), 3000, 1 / 3)


def test_mcts_pays_to_look_because_it_plans_to_use_what_it_sees():
    games = run(CUPS, "mcts:budget=2000", 100, price=0.1).games
    assert (games["looked"] & games["found"]).mean() > 0.95


@pytest.mark.parametrize("rollout", ["random", "first_cup"])
def test_the_reward_decides_only_where_the_payoff_does_not(rollout):
    policy = f"mcts:budget=200,rollout={rollout},without=look"
    assert set(run(CUPS, policy, 50, prize=0).games["cup"]) == {2}
    match = sim.Scenario(CUPS, f"mcts:rollout={rollout}").start(1)
    match.state.pea = 0
    match.play("look")
    match.play()
    assert match.row["found"]


def test_mcts_overrules_its_rollout_policy_only_on_clear_evidence():
    assert run(CUPS, "mcts:rollout=first_cup", 200, price=0.1).games["looked"].mean() > 0.95
    timid, usual = (run(PIG, policy, 50, goal=30).games for policy in ("mcts:budget=8", "hold"))
    assert timid.equals(usual)


def test_mcts_beats_a_poor_rollout_policy_at_pig():
    result = run(PIG, ["hold:at=4", "mcts:budget=100,rollout.at=4"], 200, goal=30)
    assert result.summary().loc["win_1", "low"] > 0.5


def test_mcts_plays_for_its_team():
    """Rolling never harms a side, so a team can do no better than always to roll."""
    payoff = run(PAIRS, ["random", "mcts:rollout=random"] * 2, 1000).seats.query("seat == 1")["payoff"]
    rolling = run(PAIRS, ["random", "roll"] * 2, 1000).seats.query("seat == 1")["payoff"]
    assert payoff.mean() == pytest.approx(rolling.mean(), abs=0.04)
    assert rolling.mean() > 0.62


@pytest.mark.parametrize("seats", [1, 2, 4])
@pytest.mark.parametrize("columns", ["winner", "table", "won", "won team", "won payoff", "winner points"])
def test_imagined_games_are_scored_as_real_ones(columns, seats):
    class Row(kit.Record):
        winner: int
        table: bool
        won: kit.Array[bool] = kit.array(4)
        team: kit.Array[int] = kit.array(4)
        payoff: kit.Array[float] = kit.array(4)
        points: kit.Array[int] = kit.array(4)

    draws, rows = np.random.default_rng(1), np.zeros(200, dtype_of(Row))
    for field, low, high in [("winner", -1, seats), ("table", 0, 2), ("won", 0, 2), ("team", -1, 2), ("points", -3, 3)]:
        rows[field] = draws.integers(low, high, rows[field].shape)
    rows["payoff"] = draws.normal(size=(200, 4))
    specs = [ColumnSpec("outcome", "", "category", labels=("over", "truncated"))]
    batch = Batch(outcome=draws.integers(0, 2, 200), turns=np.ones(200))
    for field in columns.split():
        stem = {"table": "won", "points": "payoff"}.get(field, field)
        for seat in range(seats) if rows[field].ndim > 1 else [None]:
            name = stem if seat is None else f"{stem}_{seat}"
            specs.append(ColumnSpec(name, "", "whole", labels=("",) * seats, field=field, seat=seat))
            batch[name] = rows[field] if seat is None else rows[field][:, seat]
    scoring = payoffs.scoring_of(specs, Row).reshape(1)
    for game, expected in enumerate(Standings(specs, batch, seats).payoff):
        payoffs.settle(scoring[0], rows[game:].ctypes.data, seats, bool(batch["outcome"][game] == 0))
        assert scoring["payoffs"][0, :seats].tolist() == expected.tolist()


def test_mcts_plays_the_same_games_on_any_workers_and_stepped():
    scenario = sim.Scenario(IN_A_ROW, "mcts:budget=40", **CONNECT_FOUR)
    alone = sim.run(scenario, 100, seed=1, jobs=1).games
    assert alone.equals(sim.run(scenario, 100, seed=1, jobs=2).games)
    match = scenario.start(1, 99)
    while not match.over:
        match = match.copy()
        match.play()
    assert match.row["turns"] == alone["turns"][99]
    assert hashlib.sha256(alone.to_csv(lineterminator="\n").encode()).hexdigest()[:16] == "6b34ac240224b6a5"


def test_cancelling_stops_a_search_within_one_decision():
    plan = plan_of(sim.Scenario(PIG, "mcts:budget=1000000", goal=10_000))
    engine, stop = engine_for(plan.game), Stop()
    engine.play(plan_of(sim.Scenario(PIG, "mcts:budget=1", goal=5)), 1, range(1), stop)
    threading.Timer(0.1, stop.set).start()
    with pytest.raises(Cancelled):
        engine.play(plan, 1, range(1), stop)
