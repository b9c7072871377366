import itertools

import pytest

import sim
from tests.support import PIG, assert_share, edited_copy


def test_search_grows_stronger_with_budget_at_pig_and_beats_random():
    entrants = [f"search:budget={budget},rollout=random" for budget in (8, 16, 64)]
    scenario = sim.Scenario(PIG, "random", goal=50)
    rungs = sim.ladder(scenario, 4000, policies=entrants, search_games=4000, seed=1).table.set_index("policy")
    weakest_first = [rungs.iloc[place] for place in range(3, -1, -1)]
    assert [rung.name for rung in weakest_first] == ["random", *entrants]
    assert all(weaker.high < stronger.low for weaker, stronger in itertools.pairwise(weakest_first))


@pytest.mark.parametrize(("game", "games"), [("islands", 24), ("cradle", 24)])
def test_search_beats_random(game, games):
    rungs = sim.ladder(sim.Scenario(game, "random"), games, policies=["search:budget=8"], search_games=games, seed=1)
    assert rungs.table.set_index("policy").loc["search:budget=8", "lead_low"] > 0


def test_search_at_echo_cannot_see_the_token():
    deaf = sim.Scenario("echo", "search:budget=64,caution=0", accuracy=0.2, players=2, track=[1])
    assert_share(sim.run(deaf, 4000, seed=1).games["correct"].sum(), 4000, 0.2)


def test_search_cannot_see_the_next_roll():
    scenario = sim.Scenario(PIG, "search:budget=16,caution=0", goal=40)
    rolls = sim.run(scenario, 1000, seed=1).events().query("event == 'roll'")
    assert_share((rolls["face"] == 1).sum(), len(rolls), 1 / 6)


def test_search_plays_out_at_random_where_the_default_policy_is_plain_python(tmp_path):
    game = edited_copy(
        PIG, tmp_path, ('policies={"hold": hold}', 'policies={"hold": lambda view, legal, rng: legal[-1]}')
    )
    assert sim.Scenario(game, "search").policy == "search:rollout=random"
