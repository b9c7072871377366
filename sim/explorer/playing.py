"""The tab for playing by hand. Until the game is over, the page is sent only what the person's seat may see."""

import functools
import threading
from collections.abc import Callable
from dataclasses import dataclass

import pydantic

from sim.engines.plan import Plan
from sim.execution.job import as_one_job
from sim.explorer import positions, telling
from sim.explorer.latest import Latest, Meter, message_of
from sim.explorer.panel import Panel, rendered
from sim.explorer.plays import Play, edition_of, log_of, play_of
from sim.explorer.setting import Setting, is_same
from sim.inputs.arguments import seed_or_new
from sim.scenario.planning import changed
from sim.scenario.registry import policies_of
from sim.scenario.scenario import scenario_of

EVERY_SEAT = -1
POLICY_WORDS = {"learned": "learned (it first learns, for minutes)", "mcts": "mcts (it looks ahead)"}


class Deal(pydantic.BaseModel):
    """A game by hand, in the little that plays it again. `moves` are places among the legal ones."""

    seat: int = 0
    rival: str = ""  # a policy for the other seats, in place of the scenario's
    seed: int = 0
    moves: list[int] = []
    edition: str = ""


class KeptPlaying(pydantic.BaseModel):
    deal: Deal | None = None
    plays: list[Play] = []


@dataclass(frozen=True)
class Scene:
    """`moves` has the words and the small print of each legal move. There is an `ending` instead once it is over."""

    seat: int
    turn: int
    step: int
    moves: list[tuple[str, str]]
    position: positions.Shown
    turns: list[telling.Turn]
    board: bytes
    ending: telling.Ending | None
    may_name_seats: bool  # whether a move holds a number that could be a seat, counted from 0


class Sitting:
    """One game. The computer moves for every seat but the person's."""

    def __init__(self, plan: Plan, deal: Deal) -> None:
        self.plan, self.deal = plan, deal.model_copy(update={"moves": []})
        self._you = None if deal.seat == EVERY_SEAT else deal.seat
        # The person's seat gets a policy that neither learns nor does without some moves.
        own = {"policy": "random"} if self._you is None else {f"policy.{self._you}": "random"}
        self._match = scenario_of(changed(plan, ({"policy": deal.rival} if deal.rival else {}) | own)).start(deal.seed)
        self._by_seat = positions.seat_parts(plan, 0)
        self._shown: dict[int, positions.Shown] = {}
        self._let_others_move()
        for place in deal.moves:
            self.move(place)

    def _let_others_move(self) -> None:
        with as_one_job() as job, job.step() as stop:
            while self._you is not None and self._match.seat not in (None, self._you):
                stop.check()
                self._match.play()

    def move(self, place: int) -> None:
        self._match.play(self._match.legal[place])
        self.deal.moves.append(place)
        self._let_others_move()

    def scene(self) -> Scene:
        plan, match, you = self.plan, self._match, self._you
        seat = (match.seat or 0) if you is None else you
        sight = match._sight(seat)
        position = self._shown[seat] = positions.shown(plan, sight, self._by_seat, seat, self._shown.get(seat))
        events = match.events if match.over else sight.events
        moves = [
            (match._words(move), "; ".join(map(positions.details_of, positions.cards_in(move)))) for move in match.legal
        ]
        ending = telling.ending_of(plan, match._batch(), you) if match.over else None
        turns, board = telling.turns_of(plan, events, you), telling.board_of(plan, events)
        parts = [part for move in match.legal if type(move) is tuple and plan.seats > 1 for part in move]
        return Scene(
            seat,
            int(match.state.turn),
            len(self.deal.moves),
            moves,
            position,
            turns,
            board,
            ending,
            any(type(part) is int and 0 <= part < plan.seats for part in parts),
        )

    def play(self) -> Play | None:
        """The game as a row of the log, if it has been played to its end."""
        if not self._match.over or self._match.row["outcome"] == "truncated":
            return None
        others = f"{telling.who(self.deal.seat)} by hand and the rest by {self.deal.rival or self.plan.policy_names}"
        return play_of(
            self.plan, self._match._batch(), f"{'All by hand' if self._you is None else others}; seed {self.deal.seed}"
        )


class Playing:
    """`moved` is called when there is something new to keep over a reload."""

    def __init__(self, setting: Setting, lock: threading.RLock, moved: Callable[[], None]) -> None:
        self._setting, self._lock, self._moved, self._latest = setting, lock, moved, Latest()
        self._policies = functools.lru_cache(maxsize=1)(policies_of)
        self._open, self._seat, self._rival, self._error = False, 0, "", ""
        self._sitting: Sitting | None = None
        self._busy: Meter | None = None
        self.scene: Scene | None = None
        self.plays: list[Play] = []
        actions = (self.choose_seat, self.choose_rival, self.begin, self.move, self.cancel, self.download)
        self.panel = Panel(lock, {action.__name__: action for action in actions})

    def open(self, is_open: bool) -> None:
        self._open = is_open
        self.show()

    def wait(self) -> None:
        self._latest.wait()

    def choose_seat(self, value: str) -> None:
        self._seat = int(value)
        self.show()

    def choose_rival(self, value: str) -> None:
        self._rival = value
        self.show()

    def begin(self) -> None:
        self._sit(
            Deal(seat=self._seat, rival=self._rival, seed=seed_or_new(None), edition=edition_of(self._setting.plan))
        )

    def _sit(self, deal: Deal) -> None:
        plan = self._setting.plan
        # Only a name from the menu is taken, since a policy could be a file's path.
        if not self._setting.refusal and deal.rival in ("", *self._policies(plan.game)):
            self._sitting = self.scene = None
            self._start(lambda: Sitting(plan, deal))

    def move(self, place: str, step: str) -> None:
        """`step` counts the moves before it, so that a double click plays one."""
        sitting = self._sitting
        if sitting and self.scene and not self._busy and int(step) == self.scene.step:

            def play() -> Sitting:
                sitting.move(int(place))
                return sitting

            self._start(play)

    def cancel(self) -> None:
        self._sitting = self.scene = self._busy = None
        self._latest.cancel()
        self._moved()
        self.show()

    def download(self) -> None:
        self.panel.offer(f"{self._setting.plan.game.name.replace(':', '-')}-plays.csv", log_of(self.plays))

    def _start(self, work: Callable[[], Sitting]) -> None:
        self._busy, self._error = Meter(self.show), ""
        self._latest.do(functools.partial(self._run, self._busy, work), self._busy)
        self.show()

    def _run(self, busy: Meter, work: Callable[[], Sitting]) -> None:
        sitting, scene, play, error = None, None, None, ""
        try:
            sitting = work()
            scene, play = sitting.scene(), sitting.play()
        except Exception as fault:
            sitting, error = None, message_of(fault)
        with self._lock:
            if busy is self._busy:
                self._sitting, self.scene, self._busy, self._error = sitting, scene, None, error
                self.plays += [play] if play else []
                self._moved()
                self.show()

    @property
    def _is_current(self) -> bool:
        return bool(self._sitting and is_same(self._sitting.plan, self._setting.plan))

    def kept(self) -> KeptPlaying:
        goes_on = self._sitting and self.scene and not self.scene.ending and self._is_current
        return KeptPlaying(deal=self._sitting.deal if self._sitting and goes_on else None, plays=self.plays)

    def recall(self, kept: KeptPlaying) -> None:
        self.plays = kept.plays
        if kept.deal and kept.deal.edition == edition_of(self._setting.plan):
            self._seat, self._rival = kept.deal.seat, kept.deal.rival
            self._sit(kept.deal)

    def show(self) -> None:
        with self._lock:
            if not self._open:
                return
            plan = self._setting.plan
            self._seat = self._seat if self._seat < plan.seats else 0
            seats = [(seat, telling.who(seat)) for seat in range(plan.seats)]
            policies = [
                (name, POLICY_WORDS.get(name, name)) for name in self._policies(plan.game) if name != plan.policy_names
            ]
            self.panel.html = rendered(
                "playing.html",
                seats=[*seats, (EVERY_SEAT, "every seat in turn")] if seats[1:] else [],
                seat=self._seat,
                rivals=[("", plan.policy_names), *policies] if seats[1:] and self._seat != EVERY_SEAT else [],
                rival=self._rival,
                scene=self.scene,
                busy=self._busy,
                is_current=self._is_current,
                refused=bool(self._setting.refusal),
                plays=len(self.plays),
                error=self._error,
            )
