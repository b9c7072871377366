"""Playing a `kit.Rules` class: its dials, endings, columns and mistakes."""

import gc
import shlex
import weakref
from dataclasses import dataclass
from typing import Literal

import pytest
from typer.testing import CliRunner

import sim
from sim import kit
from sim.cli import app
from sim.engines.python.loop import Position
from sim.engines.standings import Standings
from sim.execution.sizing import DefaultGameCount, seconds_a_game, sized
from sim.kit.compiled.streams import GAMMA, key_of
from sim.kit.python.streams import Stream
from sim.scenario.scenario import plan_of
from tests.engines.python.toys import MARKET, PYTHON_PIG, Hands, Nim, OneMove
from tests.support import PIG, assert_share, edited_copy


def run(game, games=20, seed=1, **dials):
    return sim.run(sim.Scenario(game, **dials), games, seed=seed, jobs=1)


def test_a_finished_game_is_freed_at_once_and_a_view_that_was_kept_can_still_be_read():
    games, views = [], []

    def keeper(view, legal, rng):
        games.append(weakref.ref(view._game))
        views[:] = [view]
        return legal[0]

    gc.disable()
    try:
        run(MARKET, 3, policy=keeper)
        assert {game() for game in games} == {None, views[0]._game}
    finally:
        gc.enable()
    assert (views[0].over, len(views[0].hands), views[0].die.faces) == (True, 3, (1, 1, 2, 2, 3, 3))


def test_the_first_player_wins_pig_as_often_as_is_known():
    assert_share(run(PYTHON_PIG, 10_000).games["won_0"].sum(), 10_000, 0.5347)


@pytest.mark.parametrize("policy", ["hold", "random", "hold:at=7"])
def test_pig_in_python_plays_the_games_of_compiled_pig(policy):
    policies = [policy, "hold"]
    python, compiled = (run(game, 200, goal=60, policy=policies).games for game in (PYTHON_PIG, PIG))
    assert python["turns"].tolist() == compiled["turns"].tolist()
    assert python["won_0"].tolist() == (compiled["winner"] == 0).tolist()


@pytest.mark.parametrize("sides", [6, 256, 1000])
def test_a_block_of_draws_is_splitmix_word_by_word(sides):
    def mix(word):
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        return word ^ word >> 31

    origin = mix(7 ^ int(key_of("dice")))
    words = [mix((origin + step * int(GAMMA)) % 2**64) for step in range(1, 41)]
    stream = Stream(7, "dice")
    assert [stream.word() for _ in words] == words
    assert Stream(7, "dice").refill_below(sides)[::-1] == [word * sides >> 64 for word in words[:16]]


@pytest.mark.slow
def test_rows_are_the_same_on_two_workers_for_a_class_that_has_no_file():
    class Local(Nim):
        cards = [{"name": "one", "copies": 3}]  # noqa: RUF012

    for scenario in (sim.Scenario(Local), sim.Scenario(MARKET, policy=["mcts:budget=4", "random", "trader"])):
        one, two = (sim.run(scenario, 60, seed=3, jobs=jobs).games for jobs in (1, 2))
        assert one.equals(two)


def test_a_stepped_game_and_its_copy_are_the_game_of_the_run():
    scenario = sim.Scenario(MARKET, policy="random")
    result, match = sim.run(scenario, 5, seed=2, jobs=1), scenario.start(seed=2, game=4)
    for _ in range(5):
        match.play()
    for each in (match.copy(), match):
        while not each.over:
            each.play()
        assert each.row.equals(result.games.iloc[4].rename(0))
        assert each.events["text"].tolist() == result.replay(4).events["text"].tolist()


def test_short_forms_become_dials_and_capitals_do_not():
    class Short(OneMove):
        goal, luck, hard, track, suits, LIMIT = 5, 0.5, False, (1, 2), ("red", "blue"), 9
        players = kit.Whole(3, low=3, high=4)

    scenario = sim.Scenario(Short, goal="7", hard="yes", track="3;4", players=4)
    game = scenario.start().state
    assert (game.goal, game.luck, game.hard, game.track, game.seats) == (7, 0.5, True, (3, 4), range(4))
    assert list(scenario.dials) == ["goal", "luck", "hard", "track", "suits", "players", "max_turns"]
    assert sim.Scenario(Short) == sim.Scenario(Short())


def test_a_sheet_gives_its_own_columns_and_is_read_again_when_edited(tmp_path):
    sheet = tmp_path / "cards.csv"
    sheet.write_text("Name;Anzahl;Cost ($);Class;Rare\nImp;2;1,5;fiend;yes\nOx;;3;;no\n")
    game = edited_copy(PYTHON_PIG, tmp_path, ("goal = 100", 'goal = 100\n    cards = "cards.csv"'))
    imp, ox = sim.Scenario(game).start().state.cards
    assert (str(imp), imp.copies, imp.cost, imp.class_, imp.rare) == ("Imp", 2, 1.5, "fiend", True)
    assert (ox.copies, ox.class_) == (1, "")
    sheet.write_text("name,cost\n" + "".join(f"c{row},{row}\n" for row in range(5)))
    assert len(sim.Scenario(game).dials["cards"]) == 5
    sheet.write_text(sheet.read_text() + "slip,two\n")
    assert '"two" in row 7 is not a number' in sim.Scenario(game).dials["cards"].reading


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"hands": []}, "shared by all games"),
        ({"seats": 3}, "as `players`"),
        ({"__init__": lambda self: None}, "setup"),
        ({"winner": kit.column("")}, "self.end"),
    ],
)
def test_a_class_that_would_mislead_is_refused(members, message):
    with pytest.raises(sim.InputError, match=message):
        sim.Scenario(type("Faulty", (OneMove,), members))


@pytest.mark.parametrize(
    ("ending", "teams", "payoffs"),
    [
        ({"winner": 2}, None, (0, 0, 1, 0)),
        ({"scores": [3, 5, 5, 1]}, None, (0, 0.5, 0.5, 0)),
        ({"scores": [(5, 0), (5, 1), (4, 9), (0, 0)]}, None, (0, 1, 0, 0)),
        ({"scores": [1, 1, 1, 1]}, None, (0.25,) * 4),
        ({}, None, (0.25,) * 4),
        ({"winner": 2}, [0, 1, 0, 1], (1, 0, 1, 0)),
        ({"winner": [0, 1]}, [0, 1, 0, 1], (0.5,) * 4),
        ({"winner": [0, 3]}, [0, 0, -1, -1], (0.5, 0.5, 0, 0.5)),
    ],
)
def test_endings_give_payoffs_and_a_search_sees_the_same(ending, teams, payoffs):
    class Ends(OneMove):
        players = 4
        if teams:
            team: list[int] = kit.column("The seat's team.")

        def play(self, seat, move):
            self.team = teams
            self.end(**ending)

    match = sim.Scenario(Ends).start()
    match.play()
    position: Position = match._position
    assert match.payoffs == payoffs == tuple(position.shares())
    assert Standings(match._plan.columns, match._batch(), 4).draw[0] == (len(set(payoffs)) == 1)


def test_teams_may_have_names():
    class Sides(OneMove):
        players = 3
        team: list[Literal["red", "blue"]] = kit.column("Team.")

        def setup(self):
            self.team = ["blue", "red", "blue"]

    assert run(Sides, 1).seats["payoff"].tolist() == [1, 0, 1]


def test_a_cooperative_game_has_outcomes_and_columns_of_every_kind():
    class Escape(OneMove):
        cooperative = True
        outcomes = ("escaped", "caught")
        steps: int = kit.column("Steps.")
        door: Literal["front", "back"] = kit.column("The way out.")
        caught_at: int | None = kit.column("Where.")
        loot: list[float] = kit.column("Loot.")

        def play(self, seat, move):
            self.steps, self.door, self.loot = kit.Die(self, 4).roll(), "back", [0.5, 2]
            if self.steps == 1:
                self.caught_at = 9
            self.end(won=self.steps > 1, outcome="escaped" if self.steps > 1 else "caught")

    games = run(Escape, 2000).games
    assert_share(games["won"].sum(), 2000, 3 / 4)
    assert (games["caught_at"].isna() == (games["outcome"] == "escaped")).all()
    assert (set(games["door"]), set(games["loot_1"])) == ({"back"}, {2})


def test_seats_that_play_together_cannot_see_each_others_move():
    match = sim.Scenario(Hands).start(seed=1)
    before = repr(match.view(1))
    match.play(2)
    assert (match.seat, repr(match.view())) == (1, before)
    match.play(1)
    assert match.payoffs == (1, 0)
    assert_share(run(Hands, 3000).games["won_1"].sum(), 3000, 1 / 3)


def test_moves_are_any_hashable_values_and_as_many_as_you_like():
    @dataclass(frozen=True)
    class Step:
        to: int

    class Wide(OneMove):
        chosen: int = kit.column("")

        def legal(self, seat):
            return (Step(place) for place in [*range(2000), *[0] * 2000])

        def play(self, seat, move):
            self.chosen = move.to
            self.end()

    assert_share((run(Wide, 100).games["chosen"] >= 1000).sum(), 100, 1 / 2)  # a move that is listed twice counts once


def test_a_policy_plays_without_a_kind_of_move():
    events = run(MARKET, 5, policy="random:without=play").events()
    assert set(events["move"].dropna().str.split().str[0]) == {"sell"}


@pytest.mark.parametrize("advances", [True, False])
def test_an_endless_game_is_truncated(advances):
    class Endless(OneMove):
        def play(self, seat, move):
            if advances:
                self.next_turn()

    row = run(Endless, 1, max_turns=30).games.iloc[0]
    assert (row["outcome"], row["turns"], row["won_0"]) == ("truncated", 30 if advances else 1, False)


def test_a_mistake_names_the_line_the_game_and_a_command_that_replays_it(tmp_path):
    game = edited_copy(
        PYTHON_PIG, tmp_path, ("self.turn_total += face", "self.turn_total += face // (self.turn != 15)")
    )
    with pytest.raises(sim.GameError) as caught:
        run(game, 100, goal=50, policy="hold:at=15")
    first, line, command, _ = str(caught.value).splitlines()
    assert "of seed 1, turn 15, raised ZeroDivisionError" in first
    assert line == "  at game.py, line 30, in play: self.turn_total += face // (self.turn != 15)"
    again = str(CliRunner().invoke(app, shlex.split(command)[4:]).exception)
    assert again.startswith(first)
    assert "Turn 15: seat 0 rolls" in again


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"legal": lambda self, seat: []}, "left seat 0 no legal move"),
        ({"legal": lambda self, seat: None}, "should return a list"),
        ({"play": lambda self, seat, move: self.next_turn(2)}, "set `seat` to 2"),
        ({"play": lambda self, seat, move: self.end(winner=-1)}, "-1 is not a seat"),
        ({"play": lambda self, seat, move: self.end(won=True)}, "cooperative = True"),
        ({"setup": lambda self: setattr(self, "team", [0, 0])}, "counts only as a column"),
        ({"setup": lambda self: kit.Deck(self, "ab").draw()}, r"hand.draw\(deck, 2\)"),
        ({"setup": lambda self: kit.Pile(self, "ab").remove("a")}, r"discard\(card\)"),
        ({"cards": [{"power": 1}], "setup": lambda self: self.cards[0]["Power"]}, "write card.power"),
        ({"cards": [{"power": 1}], "setup": lambda self: self.cards[0].Power}, 'Did you mean "power"'),
        ({"score": kit.column("")}, "never set self.score"),
        ({"score": kit.column(""), "setup": lambda self: setattr(self, "score", [1, 2])}, r"list\[int\]"),
    ],
)
def test_a_broken_contract_says_what_to_do(members, message):
    with pytest.raises(sim.GameError, match=message):
        run(type("Faulty", (OneMove,), members))


@pytest.mark.parametrize(
    ("policy", "message"),
    [(lambda view, legal, rng: 7, "chose 7, which is not legal"), (lambda view, legal, rng: view.lft, 'mean "left"')],
)
def test_a_policy_is_blamed_for_its_own_mistake(policy, message):
    with pytest.raises(sim.PolicyError, match=f"game 0 of seed 1, turn 2, seat 1, .*{message}"):
        run(Nim, policy=["random", policy])


def test_only_a_usual_size_is_lowered_and_more_so_for_slower_work():
    quick, slow = (plan_of(sim.Scenario(MARKET, policy=policy)) for policy in ("trader", "mcts"))
    sizes = [sized(DefaultGameCount(10_000), *work) for work in [(quick, 1), (quick, 100), (slow, 1)]]
    assert 10_000 == sizes[0] > sizes[1] > sizes[2] >= 10
    assert sized(DefaultGameCount(10_000), quick, 100) == sizes[1]
    assert sized(10_000, slow, 100) == sized(DefaultGameCount(10_000), plan_of(sim.Scenario(PIG)), 10**6) == 10_000


def test_a_default_size_is_the_same_on_every_python():
    class Busy(OneMove):
        def legal(self, seat):
            return sorted({take for take in range(9) if any(take % part for part in (1, 2))})

    class Idle(OneMove):
        def legal(self, seat):
            return [1, 3, 5, 7]

    busy, idle = (plan_of(sim.Scenario(game)) for game in (Busy, Idle))
    # The generator gives 18 values. Built-ins and comprehensions count for nothing.
    assert seconds_a_game(busy) - seconds_a_game(idle) == pytest.approx(18 * busy.game.seconds_a_call)
