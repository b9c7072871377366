import collections
import itertools

import numpy as np
import pytest

import sim
from sim.games.myriades import stand_ins
from sim.games.myriades.dials import DATA, STAND_INS
from sim.games.myriades.setup import card_label, solution_counts
from sim.games.myriades.solver import solutions
from sim.games.myriades.tallies import tally_of
from tests.games.myriades.helpers import DIALS, amounts, card_row, faces, run, tile_rows


def every_island(corners):
    return collections.Counter(tuple(map(sum, zip(*choice, strict=True))) for choice in itertools.product(*corners))


def refusal(**dials):
    with pytest.raises(sim.InputError) as error:
        sim.Scenario("myriades", **dials)
    return str(error.value)


@pytest.mark.parametrize("seed", range(12))
def test_the_solver_agrees_with_brute_force_on_random_tiles(seed):
    rng, kinds = np.random.default_rng(seed), 2 + seed % 7
    corners = rng.multinomial(rng.integers(1, 4 + 3 * (seed % 2), size=(5, 6)), [1 / kinds] * kinds).tolist()
    counts = [every_island(corners[:tiles]) for tiles in (3, 4, 5)]
    cards = [*set().union(*counts), (0,) * kinds]
    found = solutions([[tally_of(corner) for corner in tile] for tile in corners], [tally_of(card) for card in cards])
    assert found.tolist() == [[count[card] for count in counts] for card in cards]


def test_every_card_can_be_solved_with_three_four_and_five_tiles():
    counts = [every_island(faces()[:tiles].tolist()) for tiles in (3, 4, 5)]
    expected = [[count[amounts(card)] for count in counts] for card in DIALS["cards"]]
    assert solution_counts(DIALS["tiles"], DIALS["cards"]).tolist() == expected
    assert np.min(expected) >= 1


def test_the_seeded_script_makes_the_bundled_tables():
    assert stand_ins.files() == {name: (DATA / name).read_text() for names in STAND_INS for name in names}


@pytest.mark.parametrize("names", STAND_INS, ids=lambda names: names.tiles)
def test_each_stand_in_set_of_tiles_brings_its_own_deck(names):
    followed = sim.Scenario("myriades", tiles=DATA / names.tiles).dials["cards"]
    assert followed == sim.Scenario("myriades", tiles=DATA / names.tiles, cards=DATA / names.cards).dials["cards"]
    assert len(sim.Scenario("myriades", tiles=DATA / names.tiles, cards=DATA / names.tight_cards).dials["cards"]) == 60


@pytest.mark.parametrize("failing", [3, 4, 5])
def test_an_unsolvable_card_is_refused_with_its_row_and_the_tile_count_at_which_it_fails(failing, tmp_path):
    reached = {tiles: set(every_island(faces()[:tiles].tolist())) for tiles in (3, 4, 5)}
    card = min(set.intersection(*(reached[tiles] for tiles in reached if tiles != failing)) - reached[failing])
    lines = (DATA / "cards.csv").read_text().splitlines()
    lines[6] = f"Odd,{','.join(map(str, card))}"
    (tmp_path / "mine.csv").write_text("\n".join(lines))
    (message,) = refusal(cards=tmp_path / "mine.csv").splitlines()
    assert "mine.csv, row 7: Odd" in message
    assert f"no solution with {failing} tiles" in message


def test_a_users_own_tiles_are_checked_against_the_cards():
    corners = faces()
    corners[4] = (0, 6, 0, 0, 0)
    assert f"cards.csv, row 2: {card_label(DIALS['cards'][0])} has no solution with 5 tiles" in refusal(
        tiles=tile_rows(corners)
    )


def test_a_huge_amount_is_not_taken_for_another_resource():
    mushrooms, birds, *others = next(amounts(card) for card in DIALS["cards"] if card.birds)
    assert "3 or 4 or 5 tiles" in refusal(cards=[card_row((mushrooms + 64, birds - 1, *others), copies=60)])


def test_the_order_of_the_tile_rows_and_the_names_of_resources_change_nothing():
    def renamed(rows):
        return [row | {"gems": None, "eighth": row["gems"]} for row in rows]

    cards = renamed([card._asdict() for card in DIALS["cards"]])
    assert run(50, tiles=renamed(tile_rows(faces()))[::-1], cards=cards).games.equals(run(50).games)


def changed_corner(**cells):
    rows = tile_rows(faces())
    return [rows[0] | cells, *rows[1:]]


@pytest.mark.parametrize(
    ("dials", "message"),
    [
        ({"tiles": changed_corner(totems=0, houses=0)}, "this corner has 0 symbols"),
        ({"tiles": changed_corner(gems=6)}, "this corner has 8 symbols"),
        ({"tiles": changed_corner(corner=2)}, "an earlier row has this tile, side and corner"),
        ({"tiles": tile_rows(faces())[:-1]}, "tile 5 has no corner 3 on its back"),
        ({"players": 5, "cards": list(DIALS["cards"][:20])}, "may need 21 cards, not 20"),
        ({"fourth_tile_at": 3, "fifth_tile_at": 2}, "tile 5 cannot come before tile 4"),
        ({"ranks": [{"name": "Good", "seconds": 100}]}, "a slow time has none"),
        ({"ranks": [{"name": "Good", "seconds": ""}, {"name": "Fair", "seconds": ""}]}, "another rank has this limit"),
        ({"ranks": [{"name": "Good", "seconds": ""}, {"name": "good", "seconds": 9}]}, "another rank has this name"),
        ({"handicap": [True, False]}, "2 values for 3 seats"),
    ],
)
def test_dials_that_cannot_be_played_are_refused(dials, message):
    assert message in refusal(**dials)
