import pytest

import sim
from sim.execution.sizing import DefaultGameCount, sized
from sim.learning import on_demand, schooling, training
from sim.scenario.scenario import plan_of
from tests.engines.python.toys import Nim
from tests.learning.toys import Doors, Shop
from tests.support import FIXTURES

pytestmark = pytest.mark.xdist_group("learning")


@pytest.fixture(autouse=True)
def courses(monkeypatch, tmp_path):
    """The courses that are taken, which are short, with an empty cache."""
    taken, usual = [], on_demand.train
    monkeypatch.setattr(schooling, "SECONDS", 0.4)
    monkeypatch.setattr(schooling, "TRIAL_SECONDS", 0.01)
    monkeypatch.setattr(training, "A_ROUND", 0)
    monkeypatch.setattr(on_demand, "BRIEFLY", 1.0)
    monkeypatch.setattr(on_demand, "folder", lambda: tmp_path / "kernels")
    monkeypatch.setattr(on_demand, "train", lambda course, executor: taken.append(course) or usual(course, executor))
    return taken


def test_it_learns_once_whatever_the_seed_and_the_skill(courses, capsys):
    scenario = sim.Scenario(Doors, "learned")
    first, second = (sim.run(scenario, 100, seed=seed, jobs=1) for seed in (1, 2))
    weak = sim.run(scenario.replace(policy="learned:skill=0"), 100, seed=1, jobs=1)
    assert first.games["won"].mean() > 0.9 > 0.5 > weak.games["won"].mean()
    assert first.manifest["players"] == second.manifest["players"]
    assert len(courses) == 1
    assert capsys.readouterr().err.count("Learning to play") == 1
    assert "open" in str(first.replay(3))
    scenario.start(1).play()
    assert len(courses) == 1


def test_a_damaged_cache_is_learned_again(courses, tmp_path):
    first = sim.run(sim.Scenario(Doors, "learned"), 5, seed=1, jobs=1)
    next(tmp_path.glob("players/*.npz")).write_bytes(b"half")
    assert sim.run(sim.Scenario(Doors, "learned"), 5, seed=1, jobs=1).manifest["players"] == first.manifest["players"]
    assert len(courses) == 2


def test_it_stays_fair_when_a_price_changes(courses):
    """A player that kept to the Sword would lose to one that always buys the Stick, once the Sword is dear."""
    cheap = sim.Scenario(Shop, ["learned", lambda view, legal, rng: legal[1]])
    found = sim.compare(cheap, cheap.replace(**{"cards[Sword].cost": 4}), 200, metric="win_1", seed=1, jobs=1)
    assert found.table.loc["win_1", "b"] < 0.6
    assert found.table.loc["win_0", "a"] > 0.9
    assert "trained on for" in str(found)
    assert "over 2 variants" in str(found)
    assert [len(course.plans) for course in courses] == [1, 2]


def test_a_default_size_allows_for_a_learned_seat_in_a_compiled_game():
    usual, learned = (plan_of(sim.Scenario("cradle", policy)) for policy in (None, "learned"))
    assert sized(DefaultGameCount(20_000), usual) == 20_000
    assert sized(DefaultGameCount(20_000), learned) <= 1000


def test_random_play_is_told_the_flag_that_mends_it():
    assert "--policy learned" in str(sim.sweep(sim.Scenario(Nim), {"stones": [5, 6]}, 20, seed=1, jobs=1))


def knows_nim(view):
    return 0.0 if view.left % 4 == 0 else 1.0


def test_a_function_can_judge_for_mcts():
    long = sim.Scenario(Nim, ["mcts:budget=3", "random"], stones=41)
    for seed in range(5):
        match = long.replace(**{"policy.judge": knows_nim}).start(seed)
        match.play()
        assert match.state.left == 40
    with pytest.raises(sim.InputError, match=r"returned \d\d. It must return the chance"):
        long.replace(**{"policy.judge": lambda view: view.left}).start(1).play()
    with pytest.raises(sim.InputError, match="a judge is"):
        long.replace(**{"policy.judge": "random"})


def test_a_learned_player_advises_and_judges_for_mcts():
    player = sim.learn(sim.Scenario(Nim), 2000, seed=1, jobs=1).policy
    plain = sim.Scenario(Nim, ["mcts:budget=3", player])
    won = [
        sim.run(each, 60, seed=1, jobs=1).summary().loc["win_0", "estimate"]
        for each in (plain, plain.replace(**{"policy.0.judge": player}))
    ]
    assert won[0] < 0.6 < 0.9 < won[1]


@pytest.mark.slow
def test_a_compiled_search_takes_either_judge():
    game = sim.Scenario(FIXTURES / "in_a_row.py", ["mcts:budget=9", "mcts:budget=100"])
    lost = []
    for games in (2, 10_000):
        judge = sim.learn(game.replace(policy="random"), games, seed=1, jobs=1).policy
        judged = game.replace(**{"policy.0.judge": judge}).replace(**{"policy.0.rollout": "random"})
        lost.append(sim.run(judged, 500, seed=1, jobs=1).summary().loc["win_1", "estimate"])
    assert lost[1] < lost[0] - 0.1
    corner = 1 << 2 * 8 + 2
    match = game.replace(**{"policy.0.judge": lambda view: 0.1 if view.theirs == corner else 0.9}).start(1)
    match.play()
    assert match.state.marks[0] == corner
