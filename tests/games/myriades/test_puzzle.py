import numpy as np
import pytest

from sim.games.myriades.puzzle import card_as_counted, gap_between, is_current
from sim.games.myriades.rules import set_pace
from sim.games.myriades.state import EVERY_CORNER, RESOURCES, SECOND, UNKNOWN, Action, View
from sim.games.myriades.tallies import amount_of, surplus, symbols, tally_of
from sim.kit import act, kind_of
from sim.kit.declaring.records import fields_of
from tests.games.myriades.helpers import answers, build, card_of, corners_of, do, seconds, table, wrong_answer
from tests.support import assert_share


def members(mask):
    return [corner for corner in range(6) if mask >> corner & 1]


def test_tallies_compare_as_amounts_do():
    rng = np.random.default_rng(1)
    for _ in range(500):
        island, card = (rng.multinomial(rng.integers(32), rng.dirichlet([0.3] * len(RESOURCES))) for _ in range(2))
        assert symbols(tally_of(island)) == island.sum()
        assert surplus(tally_of(island), tally_of(card)) == np.maximum(island - card, 0).sum()
        assert gap_between(tally_of(island), tally_of(card)) == np.abs(island - card).sum()


def test_a_seat_sees_nothing_of_the_puzzle_until_it_spends_time():
    assert "setup" not in fields_of(View)
    assert len({table(seed).view(0).tobytes() for seed in range(10)}) == 1


def test_a_turn_takes_time_and_a_flip_takes_more():
    game, clocks = table(players=1), []
    for corner in (1, 4, 5, 0):
        do(game, 0, Action.TURN, 0, corner)
        clocks.append(seconds(game, 0))
    do(game, 0, Action.LIFT, 0)
    assert [*clocks, seconds(game, 0)] == [10, 120, 130, 240, 250]
    assert list(game.events["event"]) == ["draw", "reveal", "turn", "flip", "turn", "flip", "lift"]


def test_a_seat_of_speed_two_takes_half_the_time():
    game = table(players=2, speed=[1, 2])
    for seat in range(2):
        do(game, seat, Action.LOOK, 0)
        do(game, seat, Action.TURN, 0, 3)
    assert (seconds(game, 0), seconds(game, 1)) == (216, 108)


def test_an_uneven_seats_speed_varies_by_round_about_its_usual_speed():
    game, slowness = table(players=1, unevenness=0.2), []
    for game.state.turn in range(1, 2001):
        set_pace(game.state, 0, game.chance.form[0])
        slowness.append(np.log(game.state.players[0].pace.count / SECOND))
    assert_share((np.array(slowness) > 0).sum(), 2000, 0.5)
    assert_share((np.abs(slowness) < 0.2).sum(), 2000, 0.6827)


@pytest.mark.parametrize("seed", range(12))
def test_looks_rule_out_the_corners_that_cannot_fit_and_later_looks_skip_them(seed):
    game = table(seed, players=1)
    corners, card = corners_of(game, 0), np.array(card_of(game))

    def fitting(beside, to_come):
        left = card - beside - corners[1]
        return [c for c in range(6) if left[c].min() >= 0 and to_come <= left[c].sum() <= 3 * to_come]

    do(game, 0, Action.LOOK, 1)
    possible = members(game.view(0).notes.possible[1])
    assert (possible, seconds(game, 0)) == (fitting(0, 2), 106)
    do(game, 0, Action.TURN, 0, 0)
    do(game, 0, Action.LOOK, 1)
    notes = game.view(0).notes
    assert members(notes.fits[1]) == fitting(corners[0, 0], 1)
    assert members(notes.possible[1]) == possible
    assert seconds(game, 0) == 116 + len(possible) + 100 * (max(possible) > 2)
    gaps = np.abs(card - corners[0, 0] - corners[1]).sum(axis=1)
    assert list(notes.gaps[1]) == [gaps[c] if c in possible else UNKNOWN for c in range(6)]


@pytest.mark.parametrize("seed", range(6))
def test_a_look_stops_at_the_corner_that_completes_the_island_which_is_then_not_counted_again(seed):
    game = table(seed, players=1)
    *others, last = answers(game, 0)[0]
    build(game, 0, others)
    before = seconds(game, 0)
    do(game, 0, Action.LOOK, 2)
    do(game, 0, Action.TURN, 2, last)
    assert seconds(game, 0) - before == last + 1 + 10 + 200 * (last > 2)
    assert list(game.legal) == [Action.TAP]


def test_an_island_finished_without_a_look_is_counted():
    game = table(players=1)
    wrong = wrong_answer(game, 0)
    build(game, 0, wrong)
    assert seconds(game, 0) == 31 + 100 * sum(corner > 2 for corner in wrong)
    assert game.view(0).notes.gap == np.abs(corners_of(game, 0)[range(3), wrong].sum(axis=0) - card_of(game)).sum()


def test_moving_a_tile_spoils_only_the_counts_that_included_it():
    game = table(players=1)
    for tile in range(2):
        do(game, 0, Action.LOOK, tile)
        do(game, 0, Action.TURN, tile, 0)
    do(game, 0, Action.LIFT, 1)
    assert [is_current(game.view(0).notes, tile) for tile in range(2)] == [True, True]
    do(game, 0, Action.TURN, 0, 1)
    assert [is_current(game.view(0).notes, tile) for tile in range(2)] == [True, False]
    assert members(game.view(0).notes.tried[0]) == [0, 1]


def test_a_survey_is_a_look_at_each_tile_alone():
    surveyed, looked = (table(players=1, miscount=0.5) for _ in range(2))
    do(surveyed, 0, Action.SURVEY)
    for tile in range(3):
        do(looked, 0, Action.LOOK, tile)
    assert surveyed.view(0).tobytes() == looked.view(0).tobytes()
    assert seconds(surveyed, 0) == 3 * 106
    do(surveyed, 0, Action.TURN, 0, 0)
    assert Action.SURVEY not in surveyed.legal


def test_thinking_again_takes_time_and_forgets_what_was_ruled_out():
    game = table(players=1)
    do(game, 0, Action.LOOK, 0)
    do(game, 0, Action.RETHINK)
    notes = game.view(0).notes
    assert (notes.screened, notes.possible[0], seconds(game, 0)) == (0, EVERY_CORNER, 107)


def test_a_blind_search_has_no_looks():
    assert Action.LOOK in map(kind_of, table().legal)
    turns = [act(Action.TURN, tile, corner) for tile in range(3) for corner in range(6)]
    assert list(table(blind_search=True).legal) == [*turns, Action.RETHINK]


def test_a_miscount_is_one_symbol_off_and_comes_at_the_seats_own_rate():
    game = table(players=2, miscount=[0.0, 0.25])
    for seat, rate in enumerate([0, 0.25]):
        game.state.seat = seat
        counts = [card_as_counted(game.state, game.chance.counting[seat]) for _ in range(3000)]
        errors = np.abs(np.array([[amount_of(n, kind) for kind in range(5)] for n in counts]) - card_of(game)).sum(1)
        assert errors.max() <= 1
        assert_share(errors.sum(), 3000, rate)
