"""Learning a player, and measuring how strong it is and how it plays."""

from dataclasses import dataclass, replace

import pandas as pd

from sim.analysis.core.contests import Yardstick, yardstick
from sim.analysis.core.doubts import Doubts, doubts_of
from sim.engines.network.player import Player
from sim.engines.plan import Plan, PolicySpec
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.kit.intervals import Estimate
from sim.learning.habits import habits, worth_of_kinds
from sim.learning.schooling import graduate
from sim.learning.training import Course, Trained, train
from sim.learning.trials import Standing, against
from sim.scenario.policies import learned_policy, read_policy

RANDOM = "random"
ON_THE_CURVE = (1, 2, 3, 5, 7)  # stages
EARLIER_RIVALS = (2, 5)


@dataclass(frozen=True)
class Learning:
    """`own` are the standings against the game's policies, and `earlier` against its selves, by games of training.

    `curve` has its figure likewise: against `curve_rival`, or at a table of its own.
    """

    player: Player
    course: Course
    judged_by: Yardstick
    at_random: Standing
    own: dict[str, Standing]
    failed: dict[str, str]
    earlier: dict[int, Standing]
    curve: dict[int, Estimate]
    curve_rival: str
    moves: pd.DataFrame
    worth: dict[str, Estimate]
    sign_of_progress: str
    interrupted: bool
    trial_games: int
    doubts: Doubts
    seed: int

    @property
    def plan(self) -> Plan:
        return self.course.plans[0]

    def table(self) -> pd.DataFrame:
        earlier = {f"itself after {games:,} games": standing for games, standing in self.earlier.items()}
        standings = {RANDOM: self.at_random, **self.own, **earlier}
        rows = [(*each.own, each.theirs.estimate, *each.lead[:3]) for each in standings.values()]
        columns = [*Estimate._fields, "theirs", "lead", "lead_low", "lead_high"]
        return pd.DataFrame(rows, pd.Index(list(standings), name="rival"), columns)


def estimates(figures: dict[str, Estimate] | dict[int, Estimate], name: str) -> pd.DataFrame:
    return pd.DataFrame(list(figures.values()), pd.Index(list(figures), name=name), list(Estimate._fields))


def learning(course: Course, executor: Executor) -> Learning:
    """Ctrl-C cuts the training short, or the trials, and keeps the player."""
    trained = train(course, executor, interruptible=True)
    try:
        return _measured(course, trained, executor)
    except KeyboardInterrupt:
        return replace(_measured(course, replace(trained, interrupted=True), executor), interrupted=trained.interrupted)


def _measured(course: Course, trained: Trained, executor: Executor) -> Learning:
    result, plans = graduate(course, trained, executor), course.plans
    player, selves, games, game = result.player, trained.selves, result.trial_games, plans[0].game

    def trial(one: Player, rival: PolicySpec, games: int) -> Standing:
        return against(executor, plans, one, rival, games, executor.fresh_seed("trial"))

    def after(stages: tuple[int, ...]) -> dict[int, Player]:
        found = (each for stage, each in enumerate(selves, 1) if stage in stages)
        return {each.schooling.games: each for each in found if each.schooling.games < player.schooling.games}

    with as_one_job() as job, job.without_learning():
        standings = {(random := read_policy(game, RANDOM)): trial(player, random, games), **result.standings}
        rival = min(standings, key=lambda each: standings[each].lead.estimate)
        few = max(games // 4, min(games, 100))
        curve = {count: trial(each, rival, few).own for count, each in after(ON_THE_CURVE).items()}
        earlier = {
            count: trial(player, learned_policy(game, each), few) for count, each in after(EARLIER_RIVALS).items()
        }
        moves = habits(executor, plans, player, few)
        worth = worth_of_kinds(executor, plans, player, moves, few)
    return Learning(
        player,
        course,
        yardstick(plans[0]),
        standings[random],
        {spec.short: standing for spec, standing in result.standings.items()},
        {spec.short: error for spec, error in result.failed.items()},
        earlier,
        curve | {player.schooling.games: standings[rival].own},
        rival.short,
        moves,
        worth,
        trained.sign_of_progress,
        trained.interrupted,
        games,
        Doubts(doubts_of([], [each.endings for each in standings.values()]).unfinished),
        executor.seed,
    )
