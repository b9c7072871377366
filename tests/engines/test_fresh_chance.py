import pytest

import sim
from sim import kit
from sim.engines.chance import DECISIONS, FreshChance
from sim.engines.choosing import engine_for
from sim.kit._runtime.interrupts import Stop
from sim.scenario.scenario import plan_of


class Everything(kit.Rules):
    hero = kit.OneEach([{"name": name} for name in "ABCDEF"], table="heroes")
    top: int = kit.column("Of the first deck.")
    other_top: int = kit.column("Of the second deck.")
    rolled: int = kit.column("In play.")
    sky: int = kit.column("In play.")
    chosen: int = kit.column("The move.")

    def setup(self):
        self.top, self.other_top = (kit.Deck(self, range(9)).reveal() for _ in range(2))
        self.die = kit.Die(self, 6, name="fate")

    def legal(self, seat):
        return range(5)

    def play(self, seat, move):
        self.chosen, self.rolled = move, self.die.roll() + self.die.roll(seat=1)
        self.sky = self.chance("weather", self.turn).randrange(9)
        self.end(winner=0)


def played(scenario, fresh):
    plan = plan_of(scenario)
    return engine_for(plan.game).play(plan, 1, range(60), Stop(), fresh=fresh)


def changed_columns(scenario, fresh):
    before, after = played(scenario, None), played(scenario, fresh)
    return {name for name in before if before[name].tobytes() != after[name].tobytes()}


@pytest.mark.parametrize(
    ("source", "columns"),
    [
        ("hero", {"hero_0", "hero_1"}),
        ("deck", {"top"}),
        ("deck 2", {"other_top"}),
        ("fate", {"rolled"}),
        ("weather", {"sky"}),
        (DECISIONS, {"chosen"}),
    ],
)
def test_a_source_is_drawn_anew_alone(source, columns):
    assert changed_columns(sim.Scenario(Everything), FreshChance(frozenset([source]))) == columns


def test_another_playing_keeps_the_setup_and_nothing_else():
    assert changed_columns(sim.Scenario(Everything), FreshChance(playing=1)) == {"rolled", "sky", "chosen"}


def test_sources_have_the_names_that_the_rules_gave():
    assert played(sim.Scenario(Everything), FreshChance()).sources == ("hero", "deck", "deck 2", "fate", "weather")
    assert played(sim.Scenario("echo"), FreshChance()).sources == (
        "deck",
        "tokens",
        "treasures",
        "tambourine",
        "hearing",
    )


def test_compiled_rules_hold_what_is_not_drawn_anew():
    echo = sim.Scenario("echo")
    assert not changed_columns(echo, FreshChance())
    tiles = changed_columns(echo, FreshChance(frozenset(["treasures"])))
    assert "score" in tiles
    assert "correct" not in tiles
    assert "correct" in changed_columns(echo, FreshChance(playing=1))
    assert "correct" in changed_columns(echo.replace(policy="random"), FreshChance(frozenset([DECISIONS])))
