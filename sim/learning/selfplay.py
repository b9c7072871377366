"""Games that a player records, and what each of its decisions came to."""

import collections
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sim.engines.chance import FreshChance
from sim.engines.columns import Batch
from sim.engines.learned import Journal
from sim.engines.network.player import Player
from sim.engines.plan import Plan, PolicySpec
from sim.engines.standings import Standings, rival_count
from sim.execution.executor import Executor
from sim.execution.work import Work
from sim.kit.compiled.state import MOST_SEATS
from sim.learning.model import Experience
from sim.learning.progress import signs_in
from sim.scenario.policies import learned_policy, read_policy

GAMES_TO_SEEK_CHANCE = 4


@dataclass(frozen=True)
class Recording:
    """One batch. `payoffs` and each of `signs` are by game, counted from `first`, and by seat."""

    journals: list[Journal]
    payoffs: Any
    signs: dict[str, Any]
    turns: Any
    first: int
    has_rivals: bool
    is_self_play: bool

    def experience(self, rewards: Any, payoff_scale: float, first_line: int) -> list[Experience]:
        """Each rival's decisions in a game are a line of play. Those of a co-operative table are one line."""
        seats, found = self.payoffs.shape[1], []
        for journal in self.journals:
            game, seat = journal.decisions["game"] - self.first, int(journal.decisions["seat"][0])
            targets = np.full((len(game), 1 + MOST_SEATS), np.nan)
            targets[:, 0] = rewards[game, seat]
            if self.is_self_play:  # or a judge would take whoever is to move for the stronger player
                targets[:, 1 : 1 + seats] = np.roll(self.payoffs[game], -seat, axis=1) / payoff_scale
            found.append(Experience(journal, (first_line + game) * MOST_SEATS + seat * self.has_rivals, targets))
        return found


def _recording(plans: Sequence[Plan], batches: Sequence[Batch]) -> Recording:
    (plan,), (batch,) = plans, batches
    journals = [journal for journal in batch.journals if len(journal.decisions)]
    payoffs = Standings(plan.columns, batch, plan.seats).payoff
    kind = rival_count(plan.columns) > 1, all(spec.records for spec in plan.chosen)
    return Recording(journals, payoffs, signs_in(plan, batch), batch["turns"], batch.first, *kind)


def recorded(plan: Plan, player: Player, skill: float = 1.0, advisor: PolicySpec | None = None) -> PolicySpec:
    """The player as a policy that keeps a journal. An `advisor` replaces any that it has."""
    spec = learned_policy(plan.game, player)
    return replace(spec, settings={"skill": skill}, records=True, advisor=advisor or spec.advisor)


def record(executor: Executor, tables: Sequence[tuple[Plan, int]], seed: int) -> list[Recording]:
    """So many games of each plan, each on deals of its own."""
    firsts = np.cumsum([0, *(games for _, games in tables)]).tolist()
    works = [
        Work((plan,), seed, games, _recording, first) for (plan, games), first in zip(tables, firsts, strict=False)
    ]
    return [recording for _, recording in executor.stream(works)]


def _sources(_: Sequence[Plan], batches: Sequence[Batch]) -> int:
    return len(batches[0].sources)


def has_chance(executor: Executor, plan: Plan) -> bool:
    """Whether a few games of random play call on any deck, die or stream."""
    at_random = replace(plan, chosen=(read_policy(plan.game, "random"),))
    work = Work((at_random,), executor.seed, GAMES_TO_SEEK_CHANCE, _sources, fresh=(FreshChance(),))
    return bool(executor.totals([work])[0])


def commonest_moves(journals: Sequence[Journal], share: float) -> set[str]:
    """The fewest moves that make up a share of the choices, named as features. Two at least, since one is no choice."""
    counts = collections.Counter[str]()
    for journal in journals:
        decisions = journal.decisions
        starts = decisions["entries"] + journal.options["end"][decisions["options"] + decisions["chosen"]]
        counts.update(map(journal.names.__getitem__, journal.entries["code"][starts + 1].tolist()))
    moves = sorted(counts, key=lambda move: (-counts[move], move))
    enough = 1 + int(np.searchsorted(np.cumsum([counts[move] for move in moves]), share * counts.total()))
    return set(moves[: max(2, enough)])
