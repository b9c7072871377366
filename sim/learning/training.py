"""Self-play in rounds, with a check after each stage that keeps the best self and stops when nothing improves."""

import contextvars
import functools
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import numpy as np

from sim.analysis.core.contests import has_rivals
from sim.analysis.core.differences import standard_error
from sim.engines.choosing import is_stepped
from sim.engines.learned import OPENING, TRAINING_SKILL, Journal
from sim.engines.network.player import Player
from sim.engines.plan import Plan, PolicySpec
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.sizing import seconds_a_game
from sim.kit.errors import InputError
from sim.learning.model import Model, keeping_to, with_other_tastes
from sim.learning.progress import Progress
from sim.learning.selfplay import Recording, commonest_moves, has_chance, record, recorded
from sim.learning.trials import against
from sim.scenario.policies import learned_policy, read_policy

STAGES = 10
DECISIONS_IN_A_ROUND, FEWEST_GAMES_IN_A_ROUND, MOST_GAMES_IN_A_ROUND = 2048, 16, 2048
TABLES_IN_A_ROUND = 4  # every second one of which, among rivals, has an earlier self in it
LONGEST_OPENING = 0.7  # of a random game's turns: where no chance varies the positions, random openings do
PLAIN_RIVALS = 2 / 3  # the share of those that keep to the commonest moves; the rest have other tastes
PLAIN_CHOICES = 0.7, 0.95  # the share of all choices that those moves make up
RATE, ENTROPY, SHAPING = 0.003, 0.03, 0.6  # at the start; each falls to the end
LESSONS_AT_FULL_RATE = 200  # after which more games are best spent on averaging out luck
EPOCHS, EPOCHS_IMITATING = 3, 8
CHECKING, FEWEST_IN_A_CHECK = 0.12, 40  # of a stage's games, played again to check on it
NEGLIGIBLE = 0.2  # a lead, in standard deviations of the payoff
PATIENCE = 2  # stages that are shown to gain no more than that, after which each one takes a stage off the end
CLEAR = 1.5  # standard errors
# Seconds of one core, to size a default run without a clock.
A_STEPPED_DECISION, A_STEPPED_ENTRY, A_DECISION, AN_ENTRY = 20e-6, 0.08e-6, 25e-6, 0.16e-6
A_ROUND = 0.06  # at least, however quick the game

Round = Callable[[], list[Recording]]
"""It gives a round's games, once they are played."""


@dataclass(frozen=True)
class Course:
    """What to train on, and for how long: so many `games`, or else about so many `seconds` of one core.

    The first stage imitates the `teacher`. `pace` is 1 for a new player, and less to keep what an earlier one knows.
    """

    plans: Sequence[Plan]
    start: Player
    seconds: float
    games: int | None = None
    teacher: PolicySpec | None = None
    progress: str | None = None
    pace: float = 1.0
    stages: int = STAGES


@dataclass(frozen=True)
class Trained:
    """`selves` are the player at the end of each stage."""

    best: Player
    selves: list[Player]
    sign_of_progress: str
    interrupted: bool


@dataclass
class _Run:
    course: Course
    executor: Executor
    games: int = 0  # these two count a round as soon as it is planned
    rounds: int = 0
    spent: float = 0.0  # seconds, as estimated
    selves: list[Player] = field(default_factory=list)

    def __post_init__(self) -> None:
        course, plan = self.course, self.course.plans[0]
        self.rng = np.random.default_rng(self.executor.fresh_seed("learning"))
        self.model = Model(course.start, np.random.default_rng(self.executor.fresh_seed("weights")))
        self.progress, self.best = Progress(plan, course.progress), course.start
        self.round_games = FEWEST_GAMES_IN_A_ROUND
        self._seconds_a_game = seconds_a_game(
            replace(plan, chosen=(course.teacher or read_policy(plan.game, "random"),))
        )
        self._journals: list[Journal] = []  # of the latest round
        self._has_chance = has_chance(self.executor, plan)
        self._turns_a_game, self.games_played, self.sign_of_progress = 0.0, 0, ""
        self.proven, self.idle_stages, self.improving = course.start, 0, False
        # Compiled games take less time to play than to lay out, or to share among threads.
        self._round_executor, fewest = self.executor, TABLES_IN_A_ROUND
        if not is_stepped(plan.game):
            self._round_executor = replace(self.executor, workers=replace(self.executor.workers, jobs=1))
            fewest = fewest if any(map(has_rivals, course.plans)) else 1
        self._tables = max(fewest, min(len(course.plans), 2 * TABLES_IN_A_ROUND))

    @property
    def used(self) -> float:
        """The share of the course that is used up."""
        if self.course.games:
            return self.games / self.course.games
        return max(self.spent, A_ROUND * self.rounds) / self.course.seconds

    def plan_round(self, teacher: PolicySpec | None) -> Round:
        plans, player, tables = self.course.plans, self.model.player, []
        games = min(self.round_games, self.course.games - self.games) if self.course.games else self.round_games
        count = min(games, self._tables)
        for place in range(count):
            plan = plans[(self.rounds * count + place + self.rounds // len(plans)) % len(plans)]
            seats = [recorded(plan, player, TRAINING_SKILL, teacher)] * plan.seats
            if has_rivals(plan) and self.selves and place % 2 == 0:
                seats[self.rng.integers(plan.seats)] = learned_policy(plan.game, self._rival())
            if has_rivals(plan) and not (self._has_chance or teacher or place % TABLES_IN_A_ROUND == 1):
                opening = int(self.rng.uniform(0, LONGEST_OPENING * self._turns_a_game))
                seats = [replace(spec, settings={**spec.settings, OPENING: opening}) for spec in seats]
            tables.append((replace(plan, chosen=tuple(seats)), games // count))
        seed = self.executor.fresh_seed("round", self.rounds)
        self.games, self.rounds = self.games + games // count * count, self.rounds + 1
        return functools.partial(record, self._round_executor, tables, seed)

    def _rival(self) -> Player:
        """An earlier self that plays otherwise. Self-play narrows to a few lines, and forgets how to meet others."""
        earlier = self.selves[self.rng.integers(len(self.selves) // 2, len(self.selves))]
        if self.rng.random() < PLAIN_RIVALS:
            return keeping_to(earlier, commonest_moves(self._journals, self.rng.uniform(*PLAIN_CHOICES)))
        return with_other_tastes(earlier, self.rng)

    def finish_round(self, playing: Round) -> list[Recording]:
        """Wait for its games, and size the rounds to come by them."""
        recordings = playing()
        journals = self._journals = [journal for each in recordings for journal in each.journals]
        games, turns = sum(len(each.turns) for each in recordings), sum(int(each.turns.sum()) for each in recordings)
        decisions, entries = sum(len(each.decisions) for each in journals), sum(len(each.entries) for each in journals)
        if not decisions and not self.games_played:
            raise InputError(
                f"No seat had a choice in {games} games of {self.course.plans[0].game.title}: nothing can be learned."
            )
        self._turns_a_game = self._turns_a_game or turns / games
        self.spent += self._seconds_a_game * turns / self._turns_a_game + A_DECISION * decisions + AN_ENTRY * entries
        self.spent += (A_STEPPED_DECISION * decisions + A_STEPPED_ENTRY * entries) * is_stepped(
            self.course.plans[0].game
        )
        self.games_played += games
        # A short course is better spent on many small rounds than on a few full ones.
        whole = self.course.games or self.games_played / self.used
        wanted = min(
            DECISIONS_IN_A_ROUND * games / max(decisions, 1), MOST_GAMES_IN_A_ROUND, whole / (8 * self.course.stages)
        )
        self.round_games = max(int(wanted), min(FEWEST_GAMES_IN_A_ROUND, int(whole) // self.course.stages), 1)
        return recordings

    def learn(self, recordings: Sequence[Recording], left: float, imitates: bool) -> None:
        """`left` falls from 1 to 0 over the course."""
        journals = [journal for each in recordings for journal in each.journals]
        if not journals:
            return
        if not self.model.player.schooling.games and not self.model.player.names:
            payoffs = np.concatenate([each.payoffs.ravel() for each in recordings])
            own = any(spec.stem == "payoff" for spec in self.course.plans[0].columns)
            self.model.player = self.model.player.with_schooling(payoff_scale=float(payoffs.std() or 1) if own else 0.5)
        self.progress.note([each.payoffs for each in recordings], [each.signs for each in recordings])
        lesson, self.sign_of_progress = self.model.lessons + 1, self.progress.column or self.sign_of_progress
        if lesson < 8 or lesson % 4 == 0:
            self.model.admit(journals)
        scale, left = self.model.player.schooling.payoff_scale, left * self.course.pace
        shaping = SHAPING * max(0.0, 1.25 * left - 0.25) if self.progress.sees_wins else 1.0
        # It mostly beats an earlier self, so there the payoff teaches little, and progress counts until nearly the end.
        lasting = max(shaping, SHAPING * min(1.0, 10 * left - 0.5))
        experience, lines = [], 0
        for each in recordings:
            progress = (shaping if each.is_self_play else lasting) * self.progress.reward(each.signs)
            experience += each.experience(each.payoffs / scale + progress, scale, lines)
            lines += len(each.turns)
        rate, epochs = (RATE, EPOCHS_IMITATING) if imitates else (RATE * (0.05 + left), EPOCHS)
        rate /= max(1.0, lesson / LESSONS_AT_FULL_RATE)
        self.model.learn(experience, rate, ENTROPY * (0.1 + left), epochs, imitates=imitates)

    def check(self, games: int) -> None:
        """Set the latest self against the last that was clearly better than those before it.

        The latest is the best unless it is clearly worse, since later is usually better and these games are few. But
        self-play can as well spoil an imitation, so that is given up only for a self that is clearly better.
        """
        latest = self.model.steady.with_schooling(games=self.course.start.schooling.games + self.games)
        self.selves.append(latest)
        rose, plan = self.progress.end_stage(), self.course.plans[0]
        seed = self.executor.fresh_seed("check", len(self.selves))
        skill = {"skill": 1.0 if self._has_chance else TRAINING_SKILL}  # or they would play one game again and again
        new, old = (replace(learned_policy(plan.game, each), settings=skill) for each in (latest, self.proven))
        lead = against(self.executor, self.course.plans, new, old, games, seed).lead
        margin = CLEAR * standard_error(lead)
        is_imitation = self.course.teacher and self.proven is self.selves[0]
        self.best = self.proven if lead.estimate < (margin if is_imitation else -margin) else latest
        is_lost = not (self.progress.sees_wins or self.progress.always_wins)  # it has other signs of progress to try
        self.improving = lead.estimate > margin or (rose and is_lost)
        if self.improving or len(self.selves) == 1:
            self.proven, self.idle_stages = self.best, 0
        elif lead.estimate + margin < NEGLIGIBLE * latest.schooling.payoff_scale and not is_lost:
            self.idle_stages += 1


def _play_stage(
    run: _Run, until: float, skipped: float, beside: ThreadPoolExecutor, show: Callable[[int, int], None]
) -> None:
    """Two rounds are in hand at a time, so workers need not wait for a lesson. Any number give the same player."""
    teacher, workers = None if run.selves else run.course.teacher, run.executor.workers
    is_alone = workers.cores == 1 and not workers.cluster

    def begin() -> Round:
        play = run.plan_round(teacher)
        return play if is_alone else beside.submit(contextvars.copy_context().run, play).result

    in_hand = [run.plan_round(teacher)]  # the first is played here: it may compile, and shows how long a round takes
    while in_hand:
        before, recordings = run.games_played, run.finish_round(in_hand.pop(0))
        if not in_hand and run.used < until:
            in_hand.append(begin())
        run.learn(recordings, max(0.0, 1 - run.used - skipped), teacher is not None)
        if run.used < until:
            in_hand.append(begin())
        show(run.games_played - before, int(run.games * max(1.0, 1 / run.used)) - run.games_played)


def train(course: Course, executor: Executor, *, interruptible: bool = False) -> Trained:
    """If `interruptible`, Ctrl-C ends the course and keeps the best self so far."""
    quiet = replace(executor, workers=replace(executor.workers, jobs=executor.workers.cores, cache=None, quiet=True))
    run, interrupted, skipped = _Run(course, quiet), False, 0
    at_once = 2 if executor.workers.cluster or is_stepped(course.plans[0].game) else 1
    with as_one_job() as job, job.without_learning(), ThreadPoolExecutor(at_once) as beside:
        show = (lambda *_: None) if executor.workers.quiet else job.show
        try:
            while (stage := len(run.selves)) + skipped < course.stages and run.used < 1:
                before = run.games
                _play_stage(run, (stage + 1) / course.stages, skipped / course.stages, beside, show)
                run.check(max(FEWEST_IN_A_CHECK, int(CHECKING * (run.games - before))))
                skipped += run.idle_stages > PATIENCE
        except KeyboardInterrupt:
            if not interruptible:
                raise
            interrupted = True
    unchecked = run.model.player.with_schooling(games=course.start.schooling.games + run.games_played)
    is_improving = interrupted or (run.improving and run.best is run.selves[-1])
    best = (run.best if run.selves else unchecked).with_schooling(still_improving=is_improving)
    return Trained(best, run.selves, run.sign_of_progress, interrupted)
