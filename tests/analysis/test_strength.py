import functools
import json

import numpy as np
import pytest
from matplotlib.figure import Figure

import sim
from sim import kit
from tests.support import PIG, assert_share, boardsim

GOAL = 100


@functools.cache
def turn_ends(at, score):
    """The chance of each score after one turn of holding at a total."""
    ends, totals = np.zeros(GOAL + 1), np.zeros(GOAL + 7)
    totals[0] = 1
    for total in range(len(totals)):
        if total >= at or score + total >= GOAL:
            ends[min(score + total, GOAL)] += totals[total]
        else:
            ends[score] += totals[total] / 6
            totals[total + 2 : total + 7] += totals[total] / 6
    return ends


@functools.cache
def done_by(at):
    """The chance of having reached the goal after 0, 1, 2, ... turns. Thresholds ignore the rival."""
    step = np.array([*(turn_ends(at, score) for score in range(GOAL)), np.eye(GOAL + 1)[GOAL]])
    scores, done = np.eye(GOAL + 1)[0], [0.0]
    for _ in range(600):
        scores = scores @ step
        done.append(scores[GOAL])
    return np.array(done)


def exact_share(at, rival):
    """Of Pig's wins, over both seats."""
    finishes, other = np.diff(done_by(at)), done_by(rival)
    return float(finishes @ (1 - other[:-1]) + finishes @ (1 - other[1:])) / 2


def pig(at):
    return sim.Scenario(PIG, f"hold:at={at}")


class Darts(kit.Rules):
    """One throw at a mark, which wins more often the nearer it lands. A miss wastes time."""

    cooperative = True
    players = 1
    mark = kit.Whole(30, "Where to aim.", kit.assumed("Unseen.", between=(60, 70)))
    seconds: float = kit.column("Time taken.", less_is_better=True)

    def setup(self):
        self.seconds = 0.0

    def legal(self, seat):
        return list(range(100))

    def play(self, seat, move):
        self.seconds = 10.0 + abs(move - self.mark)
        self.end(won=self.chance("throw").random() < 1 - ((move - self.mark) / 65) ** 2)


def thrower(view, legal, rng, aim=10, sober=False):
    return legal[min(aim, 99) if sober else min(aim, 99) // 8]


class Hands(kit.Rules):
    """Rock, paper, scissors, in which the second seat is trusted not to look."""

    players = 2

    def setup(self):
        self.shown = []

    def legal(self, seat):
        return [0, 1, 2]

    def play(self, seat, move):
        self.shown.append(move)
        if len(self.shown) < 2:
            self.next_turn()
        else:
            self.end(scores=[(self.shown[0] - move) % 3 == 1, (move - self.shown[0]) % 3 == 1])


def rock(view, legal, rng):
    return legal[0]


def paper(view, legal, rng):
    return legal[1]


def scissors(view, legal, rng):
    return legal[2]


def test_improve_comes_within_half_a_point_of_pigs_best_threshold_and_measures_the_true_gain():
    found = sim.improve(pig(8), seed=1, jobs=1)
    at = int(found.policy.removeprefix("hold:at="))
    assert exact_share(at, 8) > max(exact_share(each, 8) for each in range(2, 50)) - 0.005
    gain = found.table.loc["gain"]
    assert gain["estimate"] == pytest.approx(exact_share(at, 8) - 0.5, abs=gain["high"] - gain["low"])
    assert found.table.loc["before", "estimate"] == 0.5
    assert found.scenario == pig(at)
    assert str(found).startswith(f'"hold" can be beaten: a player who changes "at" from 8 to {at} wins 7')
    assert found.plot(Figure().add_subplot()).get_xlabel() == "Share of wins"


def test_a_gain_of_nothing_is_reported_as_such():
    best = next(at for at in range(15, 30) if max(exact_share(each, at) for each in range(10, 40)) < 0.5001)
    found = sim.improve(pig(best), 6000, seed=1, jobs=1)
    assert (found.improved, found.policy, found.table.loc["gain", "estimate"]) == (False, f"hold:at={best}", 0)
    assert str(found).startswith("No gain found")


def test_a_handful_of_games_is_no_proof_that_nothing_gains():
    assert str(sim.improve(pig(20), 10, seed=1, jobs=1)).startswith("Cannot tell yet")


def test_a_policy_with_no_parameters_gets_an_answer():
    found = sim.improve(sim.Scenario(PIG, "random"), 200, seed=1, jobs=1)
    assert str(found).startswith('Nothing to tune: the strategy "random" has no parameters. Start from "hold"')
    assert (found.policy, found.table.loc["gain", "estimate"]) == ("random", 0)


def test_with_mixed_seats_the_first_policy_with_parameters_is_tuned_in_its_own_seat_and_range():
    mixed = sim.Scenario(PIG, ["random", "hold:at=2"])
    found = sim.improve(mixed, 2400, parameters={"at": (2, 9)}, seed=1, jobs=1)
    assert found.scenario.policy == ["random", found.policy]
    assert 7 <= found.parameters.loc["at", "after"] <= 9


def test_the_same_seed_gives_the_same_search_on_any_workers():
    one, two = (sim.improve(pig(8), 1200, rounds=3, seed=4, jobs=jobs) for jobs in (1, 2))
    assert one.table.equals(two.table)
    assert one.detail == two.detail


@pytest.mark.parametrize(
    ("options", "best"), [({}, 30), ({"across": {"mark": [30, 70]}}, 50), ({"robust": True}, 65)], ids=str
)
def test_a_python_policys_switch_and_number_are_fitted_to_one_table_to_several_or_to_worlds(options, best):
    found = sim.improve(sim.Scenario(Darts, thrower), 600, seed=1, jobs=1, **options)
    assert found.parameters.loc["sober", "after"] is True
    assert found.parameters.loc["aim", "after"] == pytest.approx(best, abs=8)
    assert sim.Scenario(Darts, found.policy) == found.scenario


def test_a_metric_of_which_less_is_better_falls_and_the_gain_is_positive():
    found = sim.improve(sim.Scenario(Darts, thrower), 24, metric="seconds", seed=1, jobs=1)
    assert list(found.table.loc[["before", "after", "gain"], "estimate"]) == [39, 10, 29]
    assert "lowers seconds from 39 to 10" in str(found)


def test_a_parameter_that_tells_the_scenarios_apart_is_held():
    found = sim.improve(sim.Scenario(Darts, thrower), 24, across={"policy.sober": [True, False]}, seed=1, jobs=1)
    assert list(found.parameters.index) == ["aim"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parameters": ["att"]}, 'Did you mean "at"'),
        ({"parameters": {"at": (9, 2)}}, "Put the low end first"),
        ({"parameters": {"at": (0, 9)}}, "the range of at"),
        ({"metric": "turns"}, "Leave out the metric"),
        ({"across": {"goal": 50}}, "a list of values"),
        ({"rounds": 0}, "rounds"),
    ],
)
def test_improve_says_what_is_wrong(options, message):
    with pytest.raises(sim.InputError, match=message):
        sim.improve(pig(8), 100, **options)


def test_a_tournament_gives_pigs_exact_shares_over_both_seats():
    found = sim.tournament(pig(20), [f"hold:at={at}" for at in (8, 20, 45)], 8000, seed=1, jobs=1)
    assert len(found.table) == 9
    for row in found.table.itertuples():
        assert_share(row.estimate * row.n, row.n, exact_share(*(int(name[8:]) for name in (row.policy, row.rival))))
    assert str(found).startswith('"hold:at=20" dominates')
    assert found.plot(Figure().add_subplot()).get_xlabel() == "Against"


def test_a_circle_is_named_and_a_draw_is_half_a_win():
    found = sim.tournament(sim.Scenario(Hands), [rock, paper, scissors], 40, seed=1, jobs=1)
    assert str(found).endswith('circle: "rock" beats "scissors", "scissors" beats "paper" and "paper" beats "rock".')
    assert list(found.table["estimate"]) == [0.5, 0, 1, 1, 0.5, 0, 0, 1, 0.5]


def test_equal_strategies_are_not_ranked():
    found = sim.tournament(pig(20), ["hold", "hold:at=20"], 2000, seed=1, jobs=1)
    assert str(found) == "No strategy clearly beats another in these games."


class Partners(kit.Rules):
    """The side with the higher total wins."""

    players = 4
    team: list[int] = kit.column("The seat's side.")

    def setup(self):
        self.team, self.totals = [0, 1, 0, 1], [0, 0]

    def legal(self, seat):
        return [0, 1]

    def play(self, seat, move):
        self.totals[seat % 2] += move
        if seat < 3:
            return self.next_turn()
        self.end(scores=self.totals * 2)


def test_an_even_share_among_partners_is_a_half():
    policies = [lambda view, legal, rng: 0, lambda view, legal, rng: 1]
    assert "An even share is 50%." in str(sim.tournament(sim.Scenario(Partners), policies, 40, seed=1, jobs=1))


def test_a_tournament_tells_whether_an_action_is_worth_taking():
    found = sim.tournament(pig(20), games=400, without=["hold"], seed=1, jobs=1)
    assert str(found).startswith('The action "hold" is worth taking')


@pytest.mark.parametrize(
    ("scenario", "policies", "message"),
    [(Darts, None, "needs rivals"), (PIG, ["hold", "hold"], "2 to 20 different"), (PIG, ["hold", "hodl"], "hodl")],
)
def test_a_tournament_says_what_is_wrong(scenario, policies, message):
    with pytest.raises(sim.InputError, match=message):
        sim.tournament(sim.Scenario(scenario), policies)


@pytest.mark.slow
def test_the_commands_print_a_policy_to_use_and_a_matrix(tmp_path):
    small = ("--games", 1200, "--seed", 1, "--jobs", 1)
    saved = tmp_path / "better.toml"
    done = boardsim(
        "improve", PIG, "--policy", "hold:at=8", "--across", "goal=50,100", "--save", saved, "--json", *small
    )
    assert sim.Scenario.load(saved).policy == json.loads(done.stdout)["policy"] != "hold:at=8"
    assert '"hold" beats "random"' in boardsim("tournament", PIG, "hold", "random", *small).stdout
