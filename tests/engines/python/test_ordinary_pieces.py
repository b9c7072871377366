"""Supplies, maps, factions, and decks that are stacked or shuffled in part."""

import collections
import math

import pytest

import sim
from sim import kit
from tests.engines.python.toys import OneMove, Table
from tests.support import ROOT, assert_share


class Shop(OneMove):
    players = 2
    wares = ({"name": "Mule", "copies": 10}, {"name": "Barge", "copies": 4})
    coins = ({"name": "Penny"},)

    def setup(self):
        self.supply = kit.Supply(self, [*self.wares, *self.coins], {"Barge": {2: 1, 3: 2}, "Penny": 30})
        self.hand = kit.Hand(self, 1)


class Duel(OneMove):
    players = 2
    clan = kit.OneEach([{"name": name, "might": might} for might, name in enumerate(["Elves", "Sea Folk", "Giants"])])

    def play(self, seat, move):
        self.end(scores=[clan.might for clan in self.clan])


def test_a_row_listed_once_brings_its_copies_whatever_else_is_listed():
    game = sim.Scenario(Shop).start(1).state
    wares, penny, mule = list(game.wares), game.coins[0], game.wares[0]
    lists = [[*wares, penny, penny], wares + ["Flood"] * 3, wares * 2, [mule] * 3, [mule, mule, wares[1]]]
    assert [len(kit.Deck(game, cards)) for cards in lists] == [16, 17, 28, 3, 6]
    assert len(kit.Deck(game, kit.Deck(game, wares)[:1])) == 1


@pytest.mark.parametrize(("players", "barges"), [(2, 1), (3, 2)])
def test_a_supply_has_sizes_by_player_count_and_takes_one_line_of_a_replay(players, barges):
    match = sim.Scenario(Shop, players=players).start(1)
    assert list(match.events["text"]) == [f"The supply holds 10 Mule, {barges} Barge, 30 Penny"]


def test_a_purchase_is_public_is_an_event_and_can_be_returned():
    match = sim.Scenario(Shop).start(1)
    game, before = match.state, match.view(0).supply
    game.hand.take("Barge", game.supply)
    assert match.events[["seat", "event", "wares"]].iloc[-1].tolist() == [1, "take", "Barge"]
    assert (match.view(0).hand, game.supply.empty, before.left("Barge")) == ((game.wares[1],), [game.wares[1]], 1)
    with pytest.raises(ValueError, match="has no Barge left"):
        game.hand.take("Barge", game.supply)
    game.hand.discard(game.hand[0], to=game.supply)
    assert (len(game.hand), "Barge" in game.supply) == (0, True)


def test_a_card_put_on_top_is_known_to_those_who_saw_it():
    match = sim.Scenario(Table).start(1)
    game = match.state
    game.deck.put_on_top(card := game.hands[1][0], game.hands[1])
    assert (match.view(1).deck[0], match.view(0).deck[0], game.deck.reveal()) == (card, None, card)


def test_shuffling_part_of_a_deck_leaves_the_rest():
    game = sim.Scenario(Table).start(1).state
    deck, pile = kit.Deck(game, range(20)), kit.Pile(game, "abc")
    order = list(deck)
    deck.shuffle(pile, top=0)
    assert (sorted(deck[:3]), deck[3:], len(pile)) == (list("abc"), order, 0)
    deck.shuffle(["end"], bottom=10)
    assert (deck[3:13], set(deck[13:])) == (order[:10], {*order[10:], "end"})
    assert [card for card in deck[13:] if card != "end"] != order[10:]


def test_each_layer_holds_one_card_anywhere_in_it():
    game, places = sim.Scenario(Table).start(1).state, collections.Counter()
    for _ in range(600):
        deck = kit.Deck(game, range(5))
        deck.layer("AB")
        places.update((card, place) for place, card in enumerate(deck) if card in ("A", "B"))
    assert set(places) == {("A", 0), ("A", 1), ("A", 2), ("A", 3), ("B", 4), ("B", 5), ("B", 6)}
    assert_share(places["B", 6], 600, 1 / 3)


def test_a_map_has_neighbours_distances_and_paths():
    class Land(OneMove):
        LINKS = {"Mill": "old ford; Keep", "Old Ford": "Fen", "Keep": "Tor", "Tor": "Fen", "Fen": "", "Isle": ""}  # noqa: RUF012
        places = tuple({"name": name, "Neighbours": near} for name, near in LINKS.items())

    game = sim.Scenario(Land).start(1).state
    land = kit.Map(game, game.places)
    assert list(map(str, land.neighbours("Fen"))) == ["Old Ford", "Tor"]
    assert [land.distance("Mill", end) for end in ("Mill", "Fen", "Isle")] == [0, 2, math.inf]
    assert list(map(str, land.path("Mill", "Fen", avoiding=["Old Ford"]))) == ["Keep", "Tor", "Fen"]
    assert kit.Map(game, range(3), [(0, 1), (1, 2)], one_way=True).path(2, 0) is None
    with pytest.raises(sim.InputError, match='Mill is linked to Fem, but there is no space "Fem"'):
        kit.Map(game, game.places, [("Mill", "Fem")])


def test_factions_are_dealt_without_repeats_and_each_has_a_win_rate():
    result = sim.run(sim.Scenario(Duel), 900, seed=1, jobs=1)
    pairs = result.games.groupby(["clan_0", "clan_1"], observed=True).size()
    assert len(pairs) == 6
    assert_share(pairs["Elves", "Giants"], 900, 1 / 6)
    rates = result.summary()["estimate"]
    assert (rates["win_Elves"], rates["win_Giants"]) == (0, 1)
    assert rates["win_Sea Folk"] == pytest.approx(0.5, abs=0.07)


def test_a_seat_may_be_set_to_any_faction_or_left_to_the_deal():
    games = sim.run(sim.Scenario(Duel, clan="sea folk, random"), 40, seed=1, jobs=1).games
    assert (set(games["clan_0"]), set(games["clan_1"])) == ({"Sea Folk"}, {"Elves", "Giants"})
    assert sim.run(sim.Scenario(Duel, clan="Elves"), 10, seed=1, jobs=1).summary()["estimate"]["win_Elves"] == 0.5
    others = sim.Scenario(
        Duel, clans=[{"name": "Orcs", "might": 1}, {"name": "Imps", "might": 0}], clan=["imps", "random"]
    )
    assert list(map(str, others.start(1).state.clan)) == ["Imps", "Orcs"]
    with pytest.raises(sim.InputError, match=r'"elfs" is not in clans.*Elves'):
        sim.Scenario(Duel, clan="Elfs")
    with pytest.raises(sim.InputError, match="4 seats are dealt from clans, which has only 3"):
        sim.Scenario(Duel, players=4)


def test_a_change_in_a_faction_s_win_rate_is_measured_over_its_own_games():
    before = sim.Scenario(Duel)
    after = before.replace(**{"clans[Elves].might": 9})
    found = sim.compare(before, after, games=200, seed=1, jobs=1, metric="win_Elves")
    assert "100%" in str(found)
    assert "nan" not in str(found)


def test_a_stored_result_keeps_each_faction_s_win_rate():
    rates = sim.load(ROOT / "tests" / "fixtures" / "format2" / "factions.parquet").summary()["estimate"]
    assert (rates["win_Elves"], rates["win_Giants"]) == (0, 1)


def example(name, **dials):
    return sim.Scenario(str(ROOT / "docs" / "examples" / f"{name}.py"), **dials)


def test_a_broker_puts_a_purchase_on_top_of_the_deck():
    match = example("river_trade").start(1)
    game = match.state
    game.sailed[0].take("Broker", game.supply)
    game.coins = 6
    match.play("buy Barge")
    assert (match.view(1).hands[0][0], game.supply.left("Barge"), game.renown[0]) == (game.supply["Barge"], 9, 1)


def test_a_raid_on_a_guarded_flock_is_fined():
    match = example("high_pastures", clan=["Rustlers", "Drovers"]).start(1)
    match.play(("raid", 1))
    match.play("guard")
    assert (match.state.silver, match.state.flocks) == ([-2, 2], [2, 4])


def test_a_place_that_burns_out_spreads_to_its_neighbours():
    game = example("fire_watch", first_flames=0).start(1).state
    for _ in range(4):
        game.kindle(game.map["Chapel"])
    assert {str(place) for place in game.map if game.flames[place]} == {"Village", "Heath"}
    assert game.burnt == [game.map["Chapel"]]
