import json

import pytest
from typer.testing import CliRunner

from sim.cli import app


@pytest.fixture
def boardsim(tmp_path):
    def run(command, game, *more):
        file = tmp_path / "toy.py"
        file.write_text(f"from tests.analysis import fair_games\n\nclass Toy(fair_games.{game}):\n    pass\n")
        return CliRunner().invoke(app, [command, str(file), *more, "--seed", "1", "--jobs", "1"])

    return run


def test_matchups_takes_entrants_and_settings(boardsim):
    done = boardsim("matchups", "Raffle", "guild", "A", "B", "D", "--across", "players=2,3", "--games", "30", "--json")
    shares = json.loads(done.stdout)["shares"]
    assert [(row["players"], row["entrant"]) for row in shares] == [(n, name) for n in (2, 3) for name in "ABD"]


def test_luck_gives_each_source(boardsim):
    done = boardsim("luck", "Bidding", "--weaker", "random", "--games", "40", "--json")
    assert [row["source"] for row in json.loads(done.stdout)["table"]] == ["dice", "decisions"]


def test_tune_for_fairness_exits_with_3_if_nothing_is_even(boardsim):
    done = boardsim("tune", "Raffle", "--fair", "guild", "--vary", "guilds[D].tickets=7:8", "--games", "100")
    assert done.exit_code == 3
    assert done.stdout.startswith("No setting")
