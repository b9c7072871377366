"""What holds after every choice of every game, under random play and many dials."""

import numpy as np
import pytest

import sim
from sim.games.cradle.terms import CRUMBLES, FIRST_KIND, MICE, MOST_MINIONS, NOWHERE, SLOTS, Action, Cause, Room
from sim.kit import PLAYING, kind_of
from sim.scenario.scenario import plan_of
from sim.scenario.worlds import World, assumed_dials
from tests.games.cradle.helpers import Scene


def members(bits, room=SLOTS):
    return [member for member in range(room) if int(bits) >> member & 1]


def check_figures(setup, table):
    assert sorted(members(table.active) + members(table.captured) + members(table.followed)) == list(range(MICE))
    assert members(table.active) == np.flatnonzero(table.mice["space"] != NOWHERE).tolist()
    present = members(table.present, MOST_MINIONS)
    kinds, spaces = table.minions["kind"][present].tolist(), table.minions["space"][present].tolist()
    for kind in set(kinds):
        assert kinds.count(kind) <= setup.kinds[kind].figures
        assert sum(other in members(setup.kinds[kind].pool) for other in kinds) <= setup.kinds[kind].pool_figures
    track = table.track[: table.track_length].tolist()
    assert (track[0], sorted(track[1:])) == (
        CRUMBLES,
        [*range(MICE), *sorted(FIRST_KIND + kind for kind in set(kinds))],
    )
    assert members(table.minion_spaces) == sorted(set(spaces))
    assert members(table.mouse_spaces) == sorted(set(table.mice["space"].tolist()) - {NOWHERE})
    for space in members((table.mouse_spaces | table.minion_spaces) & ~setup.tiles[table.room].special):
        here = [minion for minion, at in zip(present, spaces, strict=True) if at == space]
        assert members(table.minions_on[space]) == here
        bulk = [4 if table.large >> minion & 1 else 1 for minion in here if not table.brodie >> minion & 1]
        load = sum(bulk) + int((table.mice["space"] == space).sum())
        assert load <= 4
        assert (load == 4) == (space in members(table.full))


def check_cheese_and_clock(state, setup, table):
    assert 1 <= table.crumbles_cheese <= setup.crumbles_limit
    assert 0 <= table.wheel < setup.wheel_size
    assert (table.mice["cheese"] >= 0).all()
    assert ((table.mice["poison"] <= table.mice["wounds"]) & (table.mice["wounds"] < setup.heroes["life"])).all()
    assert table.page == 1 + state.surges + state.times_captured.sum() < table.end_marker


@pytest.mark.parametrize("room", Room, ids=lambda room: room.name.lower())
def test_random_play_keeps_the_invariants(room):
    chooser, base = np.random.default_rng(room), plan_of(sim.Scenario("cradle", end_page=12, wander=0.2))
    for seed in range(3):
        plan = World({name: chooser.random() for name in assumed_dials(base)}).apply(base)
        scene = Scene(
            room, seed=seed, **{name: plan.values[name] for name in ["end_page", "wander", *assumed_dials(base)]}
        )
        position, state, table = scene.position, scene.state, scene.table
        table.stash, table.mice["cheese"] = 0b1111, 8
        scene.turn_of(0)
        for _ in range(150):
            if state.outcome != PLAYING:
                break
            check_figures(state.setup, table)
            check_cheese_and_clock(state, state.setup, table)
            legal = position.legal
            kind = chooser.choice(sorted(set(map(kind_of, legal))))
            position.play(chooser.choice([action for action in legal if kind_of(action) == kind]))
        assert state.turn > 1 or state.outcome != PLAYING


def test_longest_list_of_choices_fits():
    scene = Scene(Room.GUARDROOM, "c3", "c3", [("Spider", "f6")], fishhook_reach=48)
    scene.table.stash, scene.table.mice["cheese"], scene.table.mice["abilities"] = 0b111, 99, 2**13 - 1
    assert 150 < len(scene.turn_of(0).do(Action.FORK).position.legal) < 512


def test_nothing_on_the_table_is_kept_from_a_seat():
    position = sim.Scenario("cradle").start(0)
    assert all(position.view(seat).table == position.state.table for seat in range(MICE))


@pytest.mark.parametrize("policy", ["tactician", "tactician:route=wet", "random"])
def test_columns_agree_with_the_events(policy):
    result = sim.run(sim.Scenario("cradle", policy=policy), games=200, seed=2, jobs=1)
    games, events = result.games, result.events(200)

    def total(event, column=None):
        rows = events[events["event"] == event].groupby("game")
        return (rows[column].sum() if column else rows.size()).reindex(games["game"], fill_value=0).to_numpy()

    wheel = games[[f"wheel_{cause.name.lower()}" for cause in Cause]].sum(axis=1)
    assert (wheel == total("wheel", "cheese")).all()
    assert (wheel >= 6 * games["surges"]).all()
    assert (games["page"] == 1 + games["surges"] + games["captures"]).all()
    assert ((games["page"] >= games["end_marker"]) >= (games["outcome"] == "out_of_time")).all()
    assert (games["page"] < games["end_marker"])[games["won"]].all()
    assert ((games["cheese_left"] == 0) >= (games["outcome"] == "crumbles_captured")).all()
    gained = 3 + total("feed", "cheese") - games["wheel_theft"] - games["wheel_pickaxes"]
    assert (games["cheese_left"] == gained)[total("take_bait") == 0].all()
    assert (games["pickups"] == total("pick_up")).all()


def test_end_page_pairs_the_same_deals():
    six = sim.run(sim.Scenario("cradle"), games=1000, seed=3, jobs=1)
    before, after = six.games["won"], six.rerun(end_page=7).games["won"]
    paired = sim.kit.intervals.difference(before, after)
    unpaired = 2 * 1.96 * np.sqrt((before.var() + after.var()) / 1000)
    assert paired.low > 0
    assert paired.high - paired.low < 0.7 * unpaired


def test_log_has_enough_to_follow_each_move_and_each_mouses_wounds():
    result = sim.run(sim.Scenario("cradle"), games=20, seed=4, jobs=1)
    events = result.events(20)
    assert {"swap", "trap_roll", "climb_roll", "cheese", "healed", "ambush"} <= set(events["event"])
    rolled, wounds = set(), {}
    for event in events.itertuples():
        if event.event in ("move_roll", "step_roll"):
            rolled = {event.figure}
        elif event.event in ("move", "toddle", "advance", "bound"):
            assert event.figure in rolled
        elif event.event == "healed":
            assert event.wounds < wounds[event.figure]
        if event.event in ("wounded", "healed"):
            wounds[event.figure] = event.wounds
    assert events.query("event == 'join'").groupby("game")["mouse"].agg(tuple).tolist() == [result.dials["party"]] * 20
