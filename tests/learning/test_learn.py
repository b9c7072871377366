import json
from types import SimpleNamespace

import numpy as np
import pytest

import sim
from sim import kit
from sim.execution.executor import Executor
from sim.kit.intervals import Estimate
from sim.learning import training
from sim.learning.progress import Progress
from sim.learning.selfplay import has_chance
from sim.scenario.scenario import plan_of
from tests.engines.python.toys import Guess, Nim, OneMove
from tests.learning.toys import Climb, Corridor, Discards, Doors, Partners, Shop, SignedDoors, reader
from tests.support import FIXTURES, PIG, assert_share, boardsim, edited_copy

pytestmark = pytest.mark.xdist_group("learning")
IN_A_ROW = str(FIXTURES / "in_a_row.py")


def learn(game, games, **given):
    return sim.learn(game if isinstance(game, sim.Scenario) else sim.Scenario(game), games, seed=1, jobs=1, **given)


def share(scenario, games=300, metric="won"):
    return sim.run(scenario, games, seed=2, jobs=1).summary().loc[metric, "estimate"]


@pytest.fixture(scope="module")
def doors():
    return learn(SignedDoors, 800)


def test_it_learns_what_the_view_says_and_reports_each_rival(doors):
    assert share(doors.scenario) == 1
    assert list(doors.table.index[:3]) == ["random", "gambler", "reader"]
    assert doors.table.loc["reader", ["estimate", "theirs", "lead"]].tolist() == [1, 1, 0]
    assert_share(doors.table.loc["random", ["theirs", "n"]].prod(), doors.table.loc["random", "n"], 1 / 4)
    assert 'cannot be told apart from "reader"' in str(doors)
    assert doors.curve.index.is_monotonic_increasing
    assert doors.curve.index[-1] == doors.games
    assert doors.plot().get_xlabel() == "Games of self-play"


def test_chance_is_noticed_in_each_kind_of_rules():
    executor = Executor.checked(1, 1, 1, None)
    found = [has_chance(executor, plan_of(sim.Scenario(game))) for game in (Doors, PIG, Nim, IN_A_ROW)]
    assert found == [True, True, False, False]


def test_it_says_how_it_plays(doors):
    assert doors.moves.loc["wait a while", "taken"] == 0
    assert doors.moves[["early", "middle", "late"]].to_numpy().sum() == pytest.approx(1)
    assert doors.worth.loc["open", "estimate"] == 1
    assert 'never chose "wait a while"' in str(doors)
    assert '100 points without "open"' in str(doors)


@pytest.mark.slow
def test_it_stops_once_it_no_longer_improves():
    found = learn(Doors, 10_000)
    assert found.games < 9000
    assert not found.still_improving


def test_it_finds_an_exploit_of_the_games_own_policy():
    def greedy(view, legal, rng):
        return legal[-1]

    found = learn(sim.Scenario(Nim, greedy), 1200)
    assert found.table.loc["greedy", "estimate"] > 0.95
    assert 'It beats "greedy"' in str(found)


def test_skill_runs_from_random_play_to_its_best(doors):
    shares = [share(doors.scenario.replace(**{"policy.skill": skill}), 600) for skill in (0, 0.45, 1)]
    assert_share(600 * shares[0], 600, 1 / 4)
    assert shares[0] + 0.05 < shares[1] < shares[2]


def test_it_cannot_peek():
    assert_share(1000 * share(learn(Guess, 400).scenario, 1000, "win_0"), 1000, 1 / 4)
    assert share(learn(sim.Scenario(Guess, shown=True), 800).scenario, metric="win_0") > 0.95


def test_it_knows_what_a_seat_can_work_out_about_a_hidden_pile():
    assert share(learn(Discards, 800).scenario, metric="win_0") > 0.95


def test_it_learns_a_game_that_random_players_never_win():
    found = learn(Climb, 600)
    assert found.table.loc["random", "theirs"] == 0
    assert found.table.loc["random", "estimate"] > 0.9
    assert 'sign of progress was "height"' in found.detail


def test_with_no_wins_to_tell_by_it_tries_the_score_first():
    progress, lost = Progress(plan_of(sim.Scenario(Climb)), None), np.zeros((4, 1))
    signs = {"slips": np.array([[0], [0], [1], [9]]), "score": np.array([[1], [2], [3], [4]])}
    progress.note([lost], [signs])
    assert progress.column == "score"


def test_it_finds_the_map_and_walks_the_shortest_way():
    found = learn(Corridor, 500)
    assert found._player.schooling.survey["map"]["pawn"] == "at"
    assert share(found.scenario) > 0.95


def test_teams_that_move_at_once():
    assert learn(Partners, 400).moves.loc["2", "taken"] > 0.95


def test_an_author_may_add_features():
    class Sum(kit.Rules):
        players, cooperative = 1, True

        def setup(self):
            self.number = self.chance("number").randrange(1000, 10**6)

        def features(self, seat):
            return {"is odd": self.number % 2}

        def legal(self, seat):
            return ["even", "odd"]

        def play(self, seat, move):
            self.end(won=(move == "odd") == self.number % 2)

    assert share(learn(Sum, 800).scenario) > 0.95


def test_one_player_tells_its_variants_apart():
    found = learn(Shop, 800, across={"cards[Sword].cost": [1, 4]})
    for cost, best in {1: "buy Sword", 4: "buy Stick"}.items():
        match = found.scenario.replace(**{"cards[Sword].cost": cost}).start(1)
        match.play()
        assert match.state._bought == [4 if best == "buy Sword" else 2]
    assert "over 2 variants" in found.detail


@pytest.mark.parametrize("start", ["reader", reader])
def test_it_starts_from_a_policy(start):
    found = learn(SignedDoors, 600, start=start)
    assert found.curve["estimate"].iloc[0] > 0.6
    assert share(found.scenario) > 0.95
    assert ("may overrule" in found.detail) == (start == "reader")


def test_it_trains_on_from_an_earlier_player(doors):
    more = learn(SignedDoors, 100, start=doors.policy)
    assert more.games > doors.games
    assert share(more.scenario) == 1


def test_a_policy_that_beats_it_is_named_by_every_finding_that_it_plays():
    found = learn(sim.Scenario(Climb, lambda view, legal, rng: view.hold), 40)
    assert 'It loses to "<lambda>"' in str(found)
    assert 'the policy "<lambda>" beats the learned player' in str(sim.drama(found.scenario, 10, seed=1, jobs=1))
    assert "beats the learned player" in str(sim.run(found.scenario, 10, seed=1, jobs=1).manifest["cautions"])


@pytest.mark.parametrize(("start", "games"), [("reader", 2 * training.FEWEST_GAMES_IN_A_ROUND), (None, 200)])
def test_when_checks_cannot_tell_it_keeps_an_imitation_but_otherwise_its_latest_self(monkeypatch, start, games):
    monkeypatch.setattr(training, "against", lambda *_: SimpleNamespace(lead=Estimate(-0.01, -0.41, 0.39, 40)))
    assert learn(SignedDoors, 200, start=start).games == games


def test_a_rising_column_is_no_improvement_if_an_earlier_self_is_kept(monkeypatch):
    monkeypatch.setattr(training, "against", lambda *_: SimpleNamespace(lead=Estimate(-0.5, -0.6, -0.4, 40)))
    monkeypatch.setattr(Progress, "end_stage", lambda _: True)
    found = learn(Climb, 30)
    assert (found.games, found.still_improving) == (0, False)


def test_a_rival_that_fails_does_not_lose_the_player():
    found = learn(sim.Scenario(Doors, lambda view, legal, rng: 1 / 0), 40)
    assert "<lambda>" not in found.table.index
    assert "ZeroDivisionError" in found.detail


def test_an_interruption_keeps_the_best_so_far(monkeypatch):
    usual = training._Run.check

    def check(run, games):
        usual(run, games)
        if len(run.selves) == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(training._Run, "check", check)
    found = learn(Doors, 2000)
    assert "interrupted" in str(found)
    assert found.still_improving
    assert share(found.scenario) > 0.9


def test_mistakes_are_named():
    with pytest.raises(sim.InputError, match="No seat had a choice"):
        learn(OneMove, 20)
    with pytest.raises(sim.InputError, match='Did you mean "height"'):
        learn(Climb, 20, progress="hieght")
    with pytest.raises(sim.InputError, match="not over policies"):
        learn(Doors, 20, across={"policy": ["random"]})


def test_a_saved_player_plays_the_same_games(doors, tmp_path):
    doors.save(file := tmp_path / "my player.npz")
    saved, kept = (sim.Scenario(SignedDoors, policy) for policy in (f"{file}:skill=0.4", doors.policy))
    assert sim.run(saved, 50, seed=1).games.equals(sim.run(kept.replace(**{"policy.skill": 0.4}), 50, seed=1).games)
    with pytest.raises(sim.InputError, match="learned signed_doors, not shop"):
        sim.Scenario(Shop, str(file))
    with pytest.raises(sim.InputError, match=r"must end in \.npz"):
        doors.save(tmp_path / "player.pkl")


def test_a_damaged_or_later_file_is_refused(doors, tmp_path):
    doors.save(file := tmp_path / "player.npz")
    parts = dict(np.load(file))
    later = json.dumps(json.loads(parts["about"].tobytes()) | {"format": 99}).encode()
    for change, message in [
        ({"weights": parts["weights"][:-1]}, "damaged"),
        ({"weights": np.array([print], object)}, "damaged"),
        ({"about": np.frombuffer(later, np.uint8)}, "later boardsim"),
    ]:
        np.savez(file, **parts | change)
        with pytest.raises(sim.InputError, match=message):
            sim.Scenario(SignedDoors, str(file))


def test_a_player_of_format_1_still_plays_and_says_when_the_rules_have_changed(tmp_path):
    game, player = FIXTURES / "players" / "market.py", str(FIXTURES / "players" / "format1.npz")
    result = sim.run(sim.Scenario(game, [player, "random"]), 200, seed=1, jobs=1)
    assert result.summary().loc["win_0", "estimate"] > 0.8
    assert not result.manifest["cautions"]
    edited = edited_copy(game, tmp_path, ("ROUNDS = 3", "ROUNDS = 4"))
    assert "rules have changed" in str(sim.run(sim.Scenario(edited, player), 5, seed=1).manifest["cautions"])


def test_a_player_survives_an_edited_sheet():
    game, player = FIXTURES / "players" / "market.py", str(FIXTURES / "players" / "format1.npz")
    sheet = [{"name": f"New {value}", "value": value, "copies": 4} for value in (6, 1, 4, 2)]
    result = sim.run(sim.Scenario(game, [player, "random"], cards=sheet), 200, seed=1, jobs=1)
    assert result.summary().loc["win_0", "estimate"] > 0.7
    assert "did not train on" in str(result.manifest["cautions"])


@pytest.mark.slow
@pytest.mark.parametrize("game", [str(FIXTURES / "players" / "market.py"), PIG])
def test_the_same_seed_gives_the_same_player_on_any_workers(game):
    one, two, other = (
        sim.learn(sim.Scenario(game), 200, seed=seed, jobs=jobs).policy.code for seed, jobs in [(1, 1), (1, 2), (2, 1)]
    )
    assert one == two != other


@pytest.mark.slow
@pytest.mark.parametrize("game", [IN_A_ROW, "openspiel:tic_tac_toe"])
def test_compiled_and_openspiel_games_are_learned(game):
    assert learn(game, 8000).table.loc["random", "lead_low"] > 0.6


@pytest.mark.slow
def test_cradle_is_learned_though_its_view_has_a_field_called_seat(tmp_path):
    learn("cradle", 40).save(file := tmp_path / "player.npz")
    assert np.isfinite(np.load(file)["weights"]).all()


@pytest.mark.slow
def test_the_command_saves_a_player_that_other_commands_take(tmp_path):
    game = str(FIXTURES / "players" / "market.py")
    made = boardsim("learn", game, "--games", "200", "--seed", "1", "--save", "p.npz", "--json", cwd=tmp_path)
    assert json.loads(made.stdout)["table"][0]["rival"] == "random"
    assert boardsim("run", game, "--policy", "p.npz", "--games", "20", cwd=tmp_path).returncode == 0
