import sim
from tests.explorer.using import opened, starter, text_of, use
from tests.support import ROOT


def watching(scenario, games=30):
    explorer = sim.explore(scenario, games, seed=1)
    return explorer, opened(explorer, "Watch a game"), sim.run(scenario, games, seed=1).games


def test_a_game_of_islands_is_stepped_turn_by_turn_with_its_board():
    _, stepping, games = watching(sim.Scenario("islands"))
    first = stepping.scene.board
    use(stepping, "turn", value="3")
    assert (f"Turn 3 of {games['turns'][0]}" in text_of(stepping), stepping.scene.board != first) == (True, True)
    assert f"Player {games['winner'][0] + 1} wins after {games['turns'][0]} turns." in text_of(stepping)
    use(stepping, "jump", value="The longest game")
    assert (stepping.scene.game, stepping.scene.turn) == (games["turns"].idxmax(), games["turns"].max())


def test_a_jump_finds_each_lost_game_in_turn_and_says_how_it_ended():
    explorer, stepping, games = watching(sim.Scenario(ROOT / "docs/examples/fire_watch.py"))
    lost = games[~games["won"]]
    use(stepping, "jump", value="A lost game")
    use(stepping, "another")
    second = lost.iloc[1]
    assert stepping.scene.game == second.game
    assert f"The game is lost after {second.turns} turns. The ending: {second.outcome}." in text_of(stepping)
    explorer.controls["actions"].value = 2
    stepping.wait()
    assert not sim.run(explorer.scenario, 30, seed=1).games["won"][stepping.scene.game]


def test_a_game_with_no_board_shows_its_table_after_the_turn(tmp_path):
    _, stepping, games = watching(sim.Scenario(starter(tmp_path) / "game.py"))
    # The second player has rolled and drawn by the time that the table is shown, so the log says so.
    (_, first), (_, (roll, _)) = stepping.scene.lately
    assert roll == ("Player 2", f"rolls {stepping.scene.position.by_seat['coins'][1].html}")
    assert [text for _, text in first if "play " in text] == []
    use(stepping, "jump", value="Widest gap in points")
    widest = games.loc[(games["points_0"] - games["points_1"]).abs().idxmax()]
    assert [part.html for part in stepping.scene.position.by_seat["points"]] == [
        str(widest.points_0),
        str(widest.points_1),
    ]
    use(stepping, "game", value="many")
    assert '"many" is not a whole number' in text_of(stepping)
