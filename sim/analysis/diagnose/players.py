"""Who plays for a diagnosis: the scenario's policy if it is good enough, and otherwise one that is."""

from dataclasses import dataclass, replace

from sim.analysis.cards.reach import Stake, reach_of
from sim.analysis.core.differences import sign
from sim.analysis.core.doubts import offers_a_choice
from sim.analysis.luck.measure import upsets_of
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.execution.job import as_one_job
from sim.execution.pupils import with_players
from sim.execution.sizing import games_within, seconds_a_game
from sim.kit.declaring.dials import Table
from sim.scenario.planning import changed
from sim.scenario.policies import read_policies, read_policy

AT_RANDOM, NO_BETTER, NARROW = "moves at random", "no better than random", "leaves rows untaken"
SECONDS, FEWEST_GAMES, MOST_GAMES = 2, 200, 2000  # for a trial against random moves
MOST_SHUNNED = 1 / 3  # of the rows that are on offer


@dataclass(frozen=True)
class Casting:
    """`plan` has the players. If they are not those `given`, `flaw` says why. `is_best` marks a policy that is kept in
    spite of its flaw, since it beat the learned player.
    """

    plan: Plan
    given: str
    flaw: str = ""
    is_best: bool = False


@as_one_job()
def cast(plan: Plan, executor: Executor) -> Casting:
    """Players who differ by seat, look ahead, have learned or stand for an audience were picked on purpose."""
    own = plan.chosen[0]
    is_picked = len(set(map(str, plan.chosen))) > 1 or own.looks_ahead or own.is_learned
    if is_picked or plan.game.audience_in(plan.values) or not offers_a_choice(plan):
        return Casting(plan, plan.policy_names)
    if not (flaw := _flaw(plan, executor)):
        return Casting(plan, plan.policy_names)
    usual = replace(plan, chosen=read_policies(plan.game, None))
    if usual.chosen != plan.chosen and not _flaw(usual, executor):
        return Casting(usual, plan.policy_names, flaw)
    learned = changed(plan, {"policy": "learned"})
    player = with_players([learned], executor.workers)[0].chosen[0].player
    better = player.schooling.beaten_by if player else ""
    if known := [each for each in (plan, usual) if each.policy_names == better]:
        return Casting(known[0], plan.policy_names, flaw, is_best=True)
    return Casting(learned, plan.policy_names, flaw)


def _flaw(plan: Plan, executor: Executor) -> str:
    if plan.chosen[0].name == "random":
        return AT_RANDOM
    # The trial owes nothing to the seed, so that every night's report has the same players.
    games = max(FEWEST_GAMES, games_within(SECONDS, seconds_a_game(plan), MOST_GAMES))
    executor = replace(executor, games=games, seed=0)
    if sign(upsets_of(plan, read_policy(plan.game, "random"), executor).lead) >= 0:
        return NO_BETTER
    tables = (dial for dial in plan.game.all_dials.values() if isinstance(dial, Table) and plan.values[dial.name])
    shunned = (reach_of(executor, plan, table, Stake.of(plan, None)).shunned for table in tables)
    return NARROW if any(share >= MOST_SHUNNED for share in shunned) else ""
