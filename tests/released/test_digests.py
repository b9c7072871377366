"""A digest of 1,000 rows for each game and policy. Only a change that raises a game's version may move one:

BOARDSIM_RECORD=1 pytest tests/released/test_digests.py -k GAME
"""

import hashlib
import json
import os
from pathlib import Path

import pytest

import sim
from sim.cli.starter import starter, write
from sim.scenario.registry import game_names, policies_of
from sim.scenario.scenario import plan_of
from tests.engines.python.toys import MARKET
from tests.support import PIG


@pytest.mark.parametrize("game", [*game_names(), PIG, MARKET, "starter"], ids=lambda game: Path(game).stem)
def test_each_policy_plays_the_recorded_games(game, tmp_path):
    file = Path(__file__).with_name("digests") / f"{Path(game).stem}.json"
    if game == "starter":
        write(tmp_path, starter("mygame", None).files)
        game = str(tmp_path / "game.py")
    rules = plan_of(sim.Scenario(game)).game
    found = {"rules version": rules.version}
    for name in policies_of(rules):
        if name == "mcts" and game != PIG:
            continue  # it is the same code for every game, and a thousand games of it are slow
        policy = {"search": "search:budget=2", "mcts": "mcts:budget=8,caution=0"}.get(name, name)
        rows = sim.run(sim.Scenario(game, policy), 1000, seed=1).games.to_csv(float_format="%.6g", lineterminator="\n")
        found[policy] = hashlib.sha256(rows.encode()).hexdigest()[:16]
    if os.environ.get("BOARDSIM_RECORD"):
        file.write_text(json.dumps(found, indent=1) + "\n")
    assert found == json.loads(file.read_text())
