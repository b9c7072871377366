"""`boardsim check` on the usual mistakes in a Python game."""

import collections
import json
import subprocess
import sys

import pytest

import sim
from sim import kit
from sim.checking import isolation
from sim.checking.conformance import Conformance
from sim.scenario.scenario import plan_of
from tests.engines.python.toys import MARKET, PYTHON_PIG
from tests.support import edited_copy

CARDS = ('"night_market.csv"', repr(MARKET.replace(".py", ".csv")))
SETUP, PLAY = "        self.thefts = 0\n", "        self.end_turn()\n"


def failures(game):
    return "\n".join(each.detail for each in Conformance(plan_of(sim.Scenario(game)), 10).verdicts() if not each.passed)


@pytest.fixture
def one_process(monkeypatch):
    monkeypatch.setattr(isolation, "HASH_SEEDS", ())


@pytest.mark.parametrize("game", [MARKET, PYTHON_PIG])
def test_the_examples_pass(game, one_process):
    assert failures(game) == ""


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        (
            [("from sim", "import random; from sim"), ("self.die.roll()", "random.randint(1, 6)")],
            "the global `random` or `numpy.random` is used at game.py, line 29, in play",
        ),
        (
            [("from sim", "import numpy; from sim"), ("self.die.roll()", "numpy.random.randint(1, 7)")],
            "is used at game.py, line 29",
        ),
        (
            [("class Pig", "SCORES = [0, 0]\n\n\nclass Pig"), ("self.scores = [0, 0]", "self.scores = SCORES")],
            "shared between games through SCORES",
        ),
        ([("        can_win =", "        self.die.roll()\n        can_win =")], "`legal` changed the chance"),
        (
            [("self.scores = [0, 0]", "self.scores, self.throw = [0, 0], lambda: self.die.roll()"),
             (":= self.die.roll()", ":= self.throw()")],
            "changed the game itself",
        ),
        (
            [("self.scores = [0, 0]", "self.scores, self.pack = [0, 0], [1, 3, 6] * 200"),
             ("200\n", "200; self.chance('pack').shuffle(self.pack)\n"),
             ("self.die.roll()", "self.pack.pop()")],
            "self.pack is a shuffled list",
        ),
    ],
)  # fmt: skip
def test_a_mistake_is_named(tmp_path, one_process, edits, message):
    found = failures(edited_copy(PYTHON_PIG, tmp_path, *edits))
    assert message in found
    assert "shows seat" not in found


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ((SETUP, SETUP + "        self.bottom = self.deck[-1]\n"), "after setup, self.bottom shows seat"),
        ((PLAY, PLAY + "        self.worth = sum(card.fame for card in self.hands[seat])\n"), "self.worth shows seat"),
        (
            ("hand = self.hands[seat]", "hand = list(self.hands[seat])[: 1 + self.deck[0].cost % 2]"),
            "legal moves depend",
        ),
    ],
)
def test_a_view_that_leaks_is_named(tmp_path, one_process, edit, message):
    assert message in failures(edited_copy(MARKET, tmp_path, CARDS, edit))


def test_what_the_rules_announce_is_no_leak(tmp_path, one_process):
    edits = [
        (SETUP, SETUP + "        self.bottom = self.deck[-1]\n"),
        ("rounds = 6", 'rounds, announced = 6, ("bottom",)'),
    ]
    assert failures(edited_copy(MARKET, tmp_path, CARDS, *edits)) == ""


@pytest.mark.slow
def test_an_order_that_depends_on_hashing_is_caught(tmp_path):
    edit = ("kit.Die(self, 6)", "kit.Die(self, [int(face) for face in set('123456')])")
    assert "depends on hashing" in failures(edited_copy(PYTHON_PIG, tmp_path, edit))


def test_a_card_that_is_turned_up_is_no_leak(tmp_path, one_process):
    edit = (PLAY, "        self.omen = self.deck.reveal()\n" + PLAY)
    assert failures(edited_copy(MARKET, tmp_path, CARDS, edit)) == ""


def test_cards_and_moves_may_be_objects_of_your_own(one_process):
    class Torch:
        def __init__(self, light):
            self.light, self.lit = light, False

    class Cave(kit.Rules):
        def setup(self):
            self.deck, self.hand = kit.Deck(self, map(Torch, range(6))), kit.Hand(self, 0)
            self.hand.draw(self.deck, 3)

        def legal(self, seat):
            return [("light", torch) for torch in self.hand]

        def play(self, seat, move):
            assert not any(torch.lit for torch in self.hand)
            move[1].lit, best = True, max(torch.light for torch in self.hand)
            self.hand.play(move[1])
            self.end(winner=0 if move[1].light == best else 1)

    assert failures(Cave) == ""
    assert sim.run(sim.Scenario(Cave, policy="mcts:budget=12"), 10, seed=1, jobs=1).games["won_0"].all()


PLAIN = """
import itertools, random, sys
import numpy, pandas
from sim import kit


class Plain(kit.Rules):
    points: list[int] = kit.column("Points.")
    {member}

    def setup(self):
        self.points, self.die = [0 for seat in self.seats], kit.Die(self, 6)
        {setup}

    def legal(self, seat):
        {legal}
        return [1, 2, 3]

    def play(self, seat, move):
        self.points[seat] += move + self.die.roll()
        {play}
        if self.turn >= 6:
            self.end(scores=self.points)
        self.next_turn()
"""


def plain(folder, **lines):
    (file := folder / "plain.py").write_text(PLAIN.format_map(collections.defaultdict(str, lines)))
    return str(file)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ({"setup": "self.rng = random.Random(self.die.roll())"}, "self.rng has a generator of its own"),
        ({"setup": "self.rng = random.Random(42)"}, "the same luck from a generator of your own, at plain.py, line 13"),
        ({"play": "numpy.random.default_rng(1).random()"}, "the same luck"),
        ({"member": "num_players = 4"}, "self.num_players says that 4 play, but the game has 2 seats"),
        ({"setup": "self.players = 4"}, "Write players = 4 in the class"),
        ({"play": "if self.turn == 6: self.winner = 0; self.end()"}, "self.winner is set, but all 20 games"),
        (
            {"setup": "d = list(range(20)); self.chance('d').shuffle(d); self.held = [d[:4], d[4:8]]"},
            "self.held has each seat's cards in a plain list",
        ),
        ({"play": "return"}, "turn 1 never ends"),
        (
            {"play": "while self.turn == 3: move += 1"},
            "a move never ends. After 100,000 lines it was at plain.py, line 21",
        ),
        ({"legal": "self.points[seat] += 1"}, "`legal` changed self.points."),
        ({"play": "if move == 3: sys.exit()"}, "called sys.exit()"),
    ],
)
def test_a_slip_that_would_give_wrong_figures_is_named(tmp_path, one_process, monkeypatch, lines, message):
    monkeypatch.setattr(isolation, "MOST_LINES", 100_000)
    assert message in failures(plain(tmp_path, **lines))


@pytest.mark.parametrize(
    "lines",
    [
        {"setup": "self.order = itertools.cycle([1, 2, 3, 4])", "play": "self.points[seat] += next(self.order)"},
        {"setup": "self.t = pandas.DataFrame({'a': [1, 2]})", "play": "self.t.loc[seat, 'a'] += 1"},
        {"member": "players = 3", "setup": "self.num_players = self.players; self.winner = None"},
    ],
)
def test_a_correct_game_passes(tmp_path, one_process, lines):
    assert failures(plain(tmp_path, **lines)) == ""


def test_ctrl_c_says_where_the_rules_were(tmp_path):
    with pytest.raises(KeyboardInterrupt) as caught:
        sim.run(sim.Scenario(plain(tmp_path, play="if self.turn == 2: raise KeyboardInterrupt")), 5, seed=1, jobs=1)
    assert "game 0 of seed 1, turn 2\n  at plain.py, line 21, in play" in caught.value.__notes__[0]


@pytest.mark.slow
def test_a_worker_neither_spoils_json_nor_loses_the_name_of_the_file(tmp_path):
    def run(game):
        command = [sys.executable, "-c", "from sim.cli import main; main()", "run", game, "--games", "100"]
        return subprocess.run([*command, "--jobs", "2", "--json"], capture_output=True, text=True)

    done = run(plain(tmp_path, play="print('moved')"))
    assert (json.loads(done.stdout)["games"], "moved" in done.stderr) == (100, True)
    assert "at plain.py, line 21, in play" in run(plain(tmp_path, play="1 / 0")).stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", ["river_trade", "high_pastures", "fire_watch"])
def test_the_larger_examples_pass_and_a_search_plays_them(name, one_process):
    game = MARKET.replace("night_market", name)
    assert failures(game) == ""
    assert sim.run(sim.Scenario(game, policy="mcts:budget=4"), 1, seed=1, jobs=1).games["outcome"][0] != "truncated"
