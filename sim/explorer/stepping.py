"""The tab for watching one game of the setting, turn by turn, with its board and its log."""

import functools
import threading
from dataclasses import dataclass

from sim.engines.choosing import is_stepped
from sim.engines.columns import Batch, batch_from_frame
from sim.engines.match import Match
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.explorer import positions, telling
from sim.explorer.answer import Games
from sim.explorer.jumps import jumps_of
from sim.explorer.latest import Latest, message_of
from sim.explorer.panel import Panel, rendered
from sim.explorer.setting import Setting
from sim.inputs.arguments import MOST_GAMES, argument
from sim.kit.errors import InputError
from sim.results.replay import Replay
from sim.scenario.scenario import scenario_of

SEARCHED = 1000  # games, for one to jump to


@dataclass(frozen=True)
class Scene:
    """One game as it stands after a turn. `lately` is that turn's log, and what came before the next decision."""

    game: int
    turn: int
    last: int
    ending: telling.Ending
    turns: list[telling.Turn]
    lately: list[telling.Turn]
    board: bytes
    position: positions.Shown | None


class _Watched:
    """One game of a plan. A game with no board of its own is stepped, to show its position."""

    def __init__(self, plan: Plan, seed: int, game: int) -> None:
        self._plan, self._seed, self._game = plan, seed, game
        self._replay = Replay(scenario_of(plan), seed, game)
        self._row: Batch = batch_from_frame(plan.columns, self._replay._frame)
        self._match: Match | None = None
        self._positions: list[positions.Shown] = []  # at the start, and after each turn so far
        self._told: list[int] = []  # how many events led to each of those

    def scene(self, turn: int) -> Scene:
        plan, events, last = self._plan, self._replay.events, max(1, int(self._row["turns"][0]))
        turn = min(turn, last)
        board = telling.board_of(plan, events, turn)
        position = None if board or not is_stepped(plan.game) else self._position(turn)
        so_far = events[: self._told[turn]] if position else events[events["turn"] <= turn]
        lately = so_far[so_far["turn"] >= turn]
        logs = telling.turns_of(plan, events), telling.turns_of(plan, lately)
        return Scene(self._game, turn, last, telling.ending_of(plan, self._row), *logs, board, position)

    @functools.cached_property
    def _by_seat(self) -> frozenset[str]:
        return positions.seat_parts(self._plan, None)

    def _position(self, turn: int) -> positions.Shown:
        match = self._match = self._match or scenario_of(self._plan).start(self._seed, self._game)
        while (done := len(self._positions)) <= turn:
            while not match.over and match.state.turn <= done:
                match.play()
            sight, before = match._sight(None), self._positions[-1] if done else None
            self._positions.append(positions.shown(self._plan, sight, self._by_seat, None, before))
            self._told.append(len(sight.events))
        return self._positions[turn]


class Stepping:
    """It plays nothing until it is opened."""

    def __init__(self, setting: Setting, executor: Executor, lock: threading.RLock) -> None:
        self._setting, self._executor, self._lock, self._latest = setting, executor, lock, Latest()
        self._watched = functools.lru_cache(maxsize=1)(_Watched)
        self._jumps_of = functools.lru_cache(maxsize=1)(self._search)
        self._open, self._asked, self._error = False, 0, ""
        self._game, self._turn, self._jump, self._nth = 0, 1, "", 0
        self._searched = min(executor.games, SEARCHED)
        self.jumps: dict[str, list[int]] = {}
        self.scene: Scene | None = None
        self.panel = Panel(lock, {each.__name__: each for each in (self.game, self.turn, self.jump, self.another)})

    def open(self, is_open: bool) -> None:
        self._open = is_open
        self.show()

    def wait(self) -> None:
        self._latest.wait()

    def game(self, value: str) -> None:
        try:
            self._game, self._turn, self._jump = argument("game", value, 0, MOST_GAMES), 1, ""
        except InputError as error:
            self._error = str(error)
            self._draw(is_old=False)
        else:
            self.show()

    def turn(self, value: str = "", by: str = "0") -> None:
        last = self.scene.last if self.scene else 1
        self._turn = min(max(int(value or self._turn) + int(by), 1), last)
        self.show()

    def jump(self, value: str) -> None:
        """To the end of the first game of a kind. It stays with that kind as the setting changes."""
        self._jump, self._nth, self._turn = value, 0, MOST_GAMES
        self.show()

    def another(self) -> None:
        self._nth, self._turn = self._nth + 1, MOST_GAMES
        self.show()

    def show(self) -> None:
        self._asked += 1
        if not self._open:
            return
        self._draw(is_old=True)
        if not self._setting.refusal:
            self._latest.do(functools.partial(self._play, self._setting.plan, self._asked))

    def _search(self, plan: Plan) -> dict[str, list[int]]:
        return jumps_of(plan, Games(plan, self._executor).first(self._searched))

    def _play(self, plan: Plan, asked: int) -> None:
        scene, jumps, error = None, self.jumps, ""
        try:
            jumps = self._jumps_of(plan)
            games = jumps.get(self._jump) or [self._game]
            scene = self._watched(plan, self._executor.seed, games[self._nth % len(games)]).scene(self._turn)
        except Exception as fault:
            error = message_of(fault)
        with self._lock:
            if asked == self._asked:
                self.scene, self.jumps, self._error = scene, jumps, error
                self._jump = self._jump if jumps.get(self._jump) else ""
                self._game, self._turn = (scene.game, scene.turn) if scene else (self._game, 1)
                self._draw(is_old=False)

    def _draw(self, *, is_old: bool) -> None:
        values = {"scene": self.scene, "jumps": self.jumps, "jump": self._jump, "searched": self._searched}
        self.panel.html = rendered("stepping.html", is_old=is_old, error=self._error, game=self._game, **values)
