import numpy as np

from policies.myriades import deduce
from sim.games.myriades.imagining import redraw
from sim.games.myriades.solver import islands
from sim.games.myriades.state import Action
from sim.kit import sets
from tests.games.myriades.helpers import do, table


def imagined(game, seed):
    state = game.state.copy()
    redraw(state, 0, table(seed).chance.deck)
    return state


def test_the_imagined_puzzle_owes_nothing_to_the_real_one():
    games = [table(seed, players=1) for seed in (1, 2)]
    assert games[0].state.card != games[1].state.card
    one, other = (imagined(game, 5).players[0] for game in games)
    assert (one.prophecy, one.printed.tolist()) == (other.prophecy, other.printed.tolist())


def test_the_imagined_puzzle_has_an_answer_and_would_be_screened_as_the_real_one_was():
    agreed = 0
    for seed in range(40):
        game = table(seed, players=1)
        for _ in range(5):
            game.play(deduce(game.view(0).notes, True))
        possible = list(game.view(0).notes.possible[:3])
        game.state = imagined(game, seed)
        player = game.state.players[0]
        assert player.prophecy in islands(game.state.setup.corners[player.printed[:3]])
        player.notes.gap = -1
        for tile in np.flatnonzero(player.notes.corner[:3] >= 0):
            do(game, 0, Action.LIFT, int(tile))
        for tile in range(3):
            do(game, 0, Action.LOOK, tile)
            agreed += 6 - sets.count(int(player.notes.possible[tile] ^ possible[tile]))
    assert agreed > 0.97 * 40 * 18
