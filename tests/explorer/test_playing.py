import io

import pandas as pd
import pytest

import sim
from sim import kit
from sim.explorer.playing import EVERY_SEAT, Deal, Sitting
from sim.scenario.scenario import plan_of
from tests.engines.python.toys import OneMove
from tests.explorer.using import downloaded, opened, starter, text_of, use
from tests.support import PIG, ROOT


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    seeds = iter(range(1000))
    monkeypatch.setattr("sim.explorer.playing.seed_or_new", lambda _: next(seeds))


def at_the_table(scenario, seat=0):
    explorer = sim.explore(scenario, 10, seed=1)
    playing = opened(explorer, "Play it yourself")
    use(playing, "choose_seat", value=str(seat))
    use(playing, "begin")
    return explorer, playing


def move(playing, place=0):
    use(playing, "move", place=str(place), step=str(playing.scene.step))


def play_out(playing):
    while not playing.scene.ending:
        move(playing)


class Secrets(kit.Rules):
    """The second seat has a secret of every kind, and the first may see none of them."""

    def setup(self):
        self.deck = kit.Deck(self, ["Asp", "Bat", "Cod", "Doe", "Eel"])
        self.hands = [kit.Hand(self, seat) for seat in self.seats]
        self.cup, self.buried, self.table = kit.Hand(self, 1), kit.Hand(self, 1, seen_by=[]), kit.Pile(self)
        self.hands[0].draw(self.deck)
        self.hands[1].draw(self.deck, 3)
        self.cup.roll(kit.Die(self, ["Skull"]))
        self.seat = 1

    def legal(self, seat):
        return [("bury", card) for card in self.hands[seat]]

    def play(self, seat, move):
        if seat == 0:
            return self.end(winner=0)
        self.note("thinks of {card}", seat, card=move[1])
        self.hands[1].discard(move[1], to=self.buried)
        self.hands[1].play(self.hands[1][0], to=self.table)
        self.next_turn()


class Traitor(OneMove):
    def setup(self):
        self._plot = kit.Pile(self)
        self._plot.draw(kit.Deck(self, ["Poison"]))
        self._roles = ["Guard", "Assassin"]

    def knows(self, seat):
        return {"role": self._roles[seat]}


class AtOnce(kit.Rules):
    def setup(self):
        self.seat = [0, 1]

    def legal(self, seat):
        return [["Rock"], ["Paper"]][seat]

    def play_together(self, moves):
        self.next_turn() if self.turn == 1 else self.end(winner=1)


def test_a_seat_sees_its_own_and_the_open_cards_and_no_others_until_the_end():
    _, playing = at_the_table(sim.Scenario(Secrets))
    game, words = playing._sitting._match.state, ("Asp", "Bat", "Cod", "Doe", "Eel", "Skull")
    assert {word for word in words if word in playing.panel.html} == {game.hands[0][0], game.table[0]}
    assert f"Player 2 plays {game.table[0]}" in text_of(playing)
    move(playing)
    assert f"Player 2 chooses bury {game.buried[0]}" in text_of(playing)
    assert "You win after 2 turns." in text_of(playing)


def test_a_hidden_attribute_stays_hidden_though_it_is_a_face_up_pile():
    _, playing = at_the_table(sim.Scenario(Traitor))
    assert [word for word in ("Guard", "Assassin", "Poison") if word in playing.panel.html] == ["Guard"]


def test_a_choice_made_at_the_same_time_is_seen_only_once_all_have_chosen():
    _, playing = at_the_table(sim.Scenario(AtOnce), seat=1)
    assert playing.panel.html.count("Rock") == 0
    move(playing)
    assert playing.panel.html.count("Rock") == 1


def test_two_dice_are_not_taken_for_one_each_of_two_players():
    class Dice(OneMove):
        players = 2

        def setup(self):
            self.dice, self.gold = [3, 4], [5] * self.players

    position = at_the_table(sim.Scenario(Dice))[1].scene.position
    assert (list(position.by_seat), list(position.shared)) == (["gold"], ["dice"])


def test_a_double_click_plays_one_move_and_a_game_goes_on_as_it_began(tmp_path):
    explorer, playing = at_the_table(sim.Scenario(starter(tmp_path) / "game.py"))
    for _ in range(2):
        use(playing, "move", place="0", step="0")
    explorer.controls["rounds"].value = 2
    assert (playing.scene.turn, "goes on as it began" in text_of(playing)) == (3, True)
    play_out(playing)
    assert "after 16 turns" in playing.scene.ending.sentence


def test_the_plays_are_a_log_that_fit_reads(tmp_path):
    explorer, playing = at_the_table(scenario := sim.Scenario(starter(tmp_path) / "game.py", rounds=4))
    rows = []
    for players in (2, 2, 3):
        explorer.controls["players"].value = players
        use(playing, "begin")
        play_out(playing)
        rows.append(playing._sitting._match.row)
    log = pd.read_csv(file := downloaded(playing.panel, tmp_path))
    assert log[["players", "turns", "points_1"]].values.tolist() == [
        [row.turns // 4, row.turns, row.points_1] for row in rows
    ]
    fitted = sim.fit(scenario, file, {"rounds": (2, 6)}, games=30, seed=1)
    assert (len(fitted.left_out), fitted.scenario.dials["rounds"]) == (0, 4)


def test_a_listener_in_echo_is_not_told_the_noise_and_its_plays_are_read_by_fit(tmp_path):
    _, playing = at_the_table(sim.Scenario("echo"), seat=1)
    assert "how like the clue each room sounds" in playing.scene.position.shared
    assert not [word for word in ("Ghost", "votes for") if word in text_of(playing)]
    play_out(playing)
    assert "is the Ghost" in text_of(playing)
    file = downloaded(playing.panel, tmp_path)
    assert pd.read_csv(io.BytesIO(file.read_bytes()))["score"].tolist() == [playing._sitting._match.row.score]
    assert sim.fit(sim.Scenario("echo"), file, "accuracy", games=100, seed=1).left_out.empty


def test_islands_shows_a_seat_no_other_seats_clue_or_secret_flip():
    sitting = Sitting(plan_of(sim.Scenario("islands", public_flips=False)), Deal(seat=0, seed=1))
    match, looks = sitting._match, set()
    while not match.over:
        if match.seat == 0:
            seen = match._sight(0).events
            looks |= set(seen.loc[seen["event"].isin(["flip", "clue", "forget_tile", "forget_clue"]), "seat"])
        match.play()
    assert (looks, (match.events.query("event == 'clue'")["seat"] != 0).any()) == ({0}, True)


def test_a_compiled_game_that_says_nothing_of_its_events_shows_its_view_alone():
    _, playing = at_the_table(sim.Scenario(PIG, goal=10), seat=1)
    assert (playing.scene.turns, "turn total" in playing.scene.position.shared) == ([], True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [
        *("cradle", "myriades", "openspiel:kuhn_poker", "openspiel:tic_tac_toe"),
        *(f"{name}.py" for name in ("fire_watch", "high_pastures", "night_market", "river_trade")),
    ],
)
@pytest.mark.parametrize("seat", [1, EVERY_SEAT])
def test_games_of_every_kind_can_be_played(game, seat):
    plan = plan_of(sim.Scenario(ROOT / "docs" / "examples" / game if game.endswith(".py") else game))
    sitting = Sitting(plan, Deal(seat=seat, seed=1))
    for step in range(4):
        scene = sitting.scene()
        assert scene.position.shared
        if scene.ending:
            break
        assert len({words for words, _ in scene.moves}) == len(sitting._match.legal)
        sitting.move(step % len(scene.moves))
