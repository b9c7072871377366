"""What may make any finding wrong: games cut short, and players who move at random, never win or have more to learn."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass

from sim.engines.choosing import engine_for
from sim.engines.plan import Plan
from sim.execution.job import as_one_job
from sim.execution.pupils import Pupil
from sim.execution.reducers import Tally
from sim.kit.errors import JobError

ENDINGS = ("truncated", "won")
"""The metrics that `doubts_of` needs in a tally."""

SELDOM, FEWEST_GAMES = 0.02, 50
DECISIONS_TRIED = 300


@dataclass(frozen=True)
class Doubts:
    """`unfinished` is the largest share of any variant. `seldom_won` is the best win rate, if even that is tiny."""

    unfinished: float = 0.0
    at_random: bool = False
    seldom_won: float | None = None
    pupils: tuple[Pupil, ...] = ()


def doubts_of(plans: Sequence[Plan], endings: Sequence[Tally]) -> Doubts:
    """From the plans that a finding speaks of, and tallies of their games. Give no plan if policies are its subject."""
    unfinished = max((tally.measures["truncated"].moments.mean for tally in endings if tally.games), default=0.0)
    wins = [tally.measures["won"].moments for tally in endings if "won" in tally.measures and tally.games]
    best = max((each.mean for each in wins), default=1.0)
    seldom = best < SELDOM and sum(each.n for each in wins) >= FEWEST_GAMES
    at_random = bool(plans) and all(spec.name == "random" for plan in plans for spec in plan.chosen)
    with as_one_job() as job:
        pupils = tuple(job.pupils.values())
    return Doubts(unfinished, at_random and offers_a_choice(plans[0]), best if seldom else None, pupils)


def offers_a_choice(plan: Plan) -> bool:
    """In a game of pure chance, moving at random is the only way to play."""
    if plan.installed:
        return True
    decisions, engine = 0, engine_for(plan.game)
    with contextlib.suppress(JobError):  # these games are none of the finding's, which stands without them
        for game in range(8):
            match = engine.start(plan, 0, game)
            while not match.over and (decisions := decisions + 1) < DECISIONS_TRIED:
                if len(match.legal) > 1:
                    return True
                match.play()
    return False
