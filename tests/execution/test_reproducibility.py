import joblib
import numpy as np
import pytest

import sim
from sim.engines.choosing import engine_for
from sim.execution.executor import play_with_events
from sim.kit._runtime.interrupts import Stop
from sim.scenario.registry import game_names, policies_of
from sim.scenario.scenario import plan_of
from tests.support import COIN, PIG, assert_share, python


def toss_in_python(view, legal, rng):
    return legal[0]


@pytest.mark.parametrize("backend", ["threading", "loky", "sequential", "multiprocessing"])
def test_no_two_games_share_their_chance_under_any_backend(backend):
    with joblib.parallel_config(backend=backend):
        tosses = sim.run(sim.Scenario(COIN, toss_in_python), 10_000, seed=1, jobs=2).games["reach"]
    assert tosses.is_unique
    assert tosses.equals(sim.run(sim.Scenario(COIN), 10_000, seed=1, jobs=1).games["reach"])


def test_opening_deals_of_echo_do_not_repeat():
    events = sim.run(sim.Scenario("echo"), 10_000, seed=1).events(10_000).query("event == 'deal' and turn <= 2")
    assert events.groupby("game")["card"].agg("|".join).nunique() == 10_000


def test_neighbouring_seeds_share_no_games():
    one, other = (set(sim.run(sim.Scenario(COIN), 200_000, seed=seed).games["reach"]) for seed in (7, 8))
    assert len(one) == len(other) == 200_000
    assert not one & other


def test_sweeps_and_comparisons_play_the_games_that_run_does():
    coin = sim.Scenario(COIN)
    reach = sim.run(coin, 20_000, seed=3).summary().loc["reach"]
    swept = sim.sweep(coin, {"colour": ["blue"]}, 20_000, seed=3).table.set_index("metric").loc["reach"]
    assert list(swept[["estimate", "low", "high"]]) == pytest.approx(list(reach[:3]), rel=1e-12)
    assert sim.compare(coin, coin.replace(skill=0.6), 20_000, seed=3).table.loc["reach", "a"] == pytest.approx(
        reach.estimate
    )


@pytest.mark.parametrize("game", game_names())
def test_rows_are_the_same_for_any_jobs_and_a_short_run_is_a_prefix(game):
    scenario = sim.Scenario(game)
    games = 3 * plan_of(scenario).game.batch + 1
    whole = sim.run(scenario, games, seed=5, jobs=1).games
    assert list(whole["game"]) == list(range(games))
    for jobs in (2, 4, None):
        assert sim.run(scenario, games, seed=5, jobs=jobs).games.equals(whole)
    assert sim.run(scenario, 100, seed=5, jobs=2).games.equals(whole[:100])


@pytest.mark.parametrize("size", [1, 7, 64])
def test_rows_are_the_same_for_any_batch_size(size):
    plan = plan_of(sim.Scenario(PIG, "random"))
    pieces = [play_with_events(plan, 1, range(first, first + size))["turns"] for first in range(0, 448, size)]
    assert np.array_equal(np.concatenate(pieces), play_with_events(plan, 1, range(448))["turns"])


@pytest.mark.parametrize("games", [1, 3])
def test_there_are_exactly_as_many_rows_as_games(games):
    assert len(sim.run(sim.Scenario(COIN), games, jobs=4).games) == games


def test_a_run_without_a_seed_records_the_one_it_picked():
    first, second = (sim.run(sim.Scenario(COIN), 10) for _ in range(2))
    assert first.seed != second.seed
    assert sim.run(sim.Scenario(COIN), 10, seed=first.seed).games.equals(first.games)


@pytest.mark.parametrize("game", game_names())
@pytest.mark.slow
def test_games_are_the_same_interpreted_or_compiled_and_under_any_hash_seed(game):
    code = f"import sim; r = sim.run(sim.Scenario({game!r}), 2, seed=3); print(r.games.to_csv(), r.replay(1))"
    here = sim.run(sim.Scenario(game), 2, seed=3)
    expected = f"{here.games.to_csv()} {here.replay(1)}\n"
    compiled, interpreted = python(code, PYTHONHASHSEED=1), python(code, PYTHONHASHSEED=2, NUMBA_DISABLE_JIT=1)
    assert (compiled.stdout, compiled.stderr) == (expected, "")  # a start from the cache compiles nothing
    assert interpreted.stdout == expected, interpreted.stderr


def test_global_generators_are_left_alone():
    before = np.random.get_state()[1].copy(), np.random.get_state()[2]
    sim.run(sim.Scenario(PIG, lambda view, legal, rng: legal[int(rng.normal() > 0) % len(legal)]), 3, jobs=1)
    assert np.array_equal(np.random.get_state()[1], before[0])
    assert np.random.get_state()[2] == before[1]


def test_a_policy_that_burns_random_numbers_leaves_the_deals_of_echo_alone():
    def burner(view, legal, rng):
        rng.random(int(rng.integers(1, 9)))
        return rng.choice(legal)

    deals = [
        sim.run(sim.Scenario("echo", p), 20, seed=1, jobs=1).events().query("event == 'deal'")
        for p in ("noisy", burner)
    ]
    assert list(deals[0]["card"]) == list(deals[1]["card"])


@pytest.mark.parametrize("skill", [0, 0.03, 0.5, 1])
def test_precision_stops_once_the_headline_is_known_that_well_whatever_the_jobs(skill):
    one, two = (sim.run(sim.Scenario(COIN, skill=skill), precision=0.005, seed=2, jobs=jobs) for jobs in (1, 2))
    won = one.summary().loc["won"]
    assert one.games.equals(two.games)
    assert 0.0024 < (won.high - won.low) / 2 <= 0.005
    assert won.low <= skill <= won.high


def test_pig_held_at_20_gives_the_first_player_the_published_share():
    games = sim.run(sim.Scenario(PIG, "hold:at=20"), 2_000_000, seed=1).games
    assert_share((games["winner"] == 0).sum(), len(games), 0.5347)


def test_games_that_hit_the_turn_cap_are_counted_and_shown():
    result = sim.run(sim.Scenario(PIG, max_turns=15), 1000, seed=1)
    capped = result.games[result.games["outcome"] == "truncated"]
    assert 0 < len(capped) < len(result.games) == 1000
    assert capped["winner"].isna().all()
    assert set(capped["turns"]) == {15}
    assert result.summary().loc[["win_0", "win_1", "truncated"], "estimate"].sum() == pytest.approx(1)
    assert f"{len(capped)} of 1,000 games were stopped unfinished" in repr(result)


@pytest.mark.slow
@pytest.mark.parametrize("game", [*game_names(), pytest.param(PIG, id="pig")])
def test_every_policy_plays_the_same_at_full_speed_as_compiled_plainly(game):
    """`kit.hot` and the one-piece loop promise LLVM that records do not overlap. Checked code does not."""
    rules = plan_of(sim.Scenario(game)).game
    fast, plain = engine_for(rules), engine_for(rules, checked=True)
    for name in policies_of(rules):
        plan = plan_of(sim.Scenario(game, name))
        if plan.chosen[0].looks_ahead:
            plan = plan_of(sim.Scenario(game, f"{name}:budget=8"))
        games = range(8 if plan.chosen[0].looks_ahead else 2000)  # each of those imagines hundreds more
        one, other = (engine.play(plan, 1, games, Stop()) for engine in (fast, plain))
        np.testing.assert_equal(dict(one), dict(other), err_msg=name)


@pytest.mark.parametrize("game", game_names())
def test_a_game_and_its_default_policy_play_the_same_in_another_process(game):
    scenario = sim.Scenario(game)
    with joblib.parallel_config(backend="loky"):
        elsewhere = sim.run(scenario, 50, seed=1, jobs=2)
    assert elsewhere.games.equals(sim.run(scenario, 50, seed=1, jobs=1).games)
