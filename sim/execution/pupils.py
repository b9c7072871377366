"""The learned players of a job, and what a finding must say of them."""

import importlib
from collections.abc import Sequence
from dataclasses import dataclass

from sim.engines.network.player import Player
from sim.engines.plan import Plan
from sim.execution.workers import Workers
from sim.kit.phrases import counted


@dataclass(frozen=True)
class Pupil:
    """A learned player as one job has it. If `spans`, its variants were picked to stand for all that the job plays."""

    player: Player
    spans: bool = False
    is_out_of_date: bool = False  # the rules have changed since it learned them
    has_strayed: bool = False  # it has played dials or tables that it did not train on

    def doubts(self) -> list[str]:
        """Each reason for care, as a clause."""
        schooling = self.player.schooling
        reasons = {
            "the rules have changed since the learned player trained, so learn it again": self.is_out_of_date,
            "the learned player did not train on all of these dials and tables, so it may misjudge what changed": (
                self.has_strayed
            ),
            "the learned player was still improving, so one that trains for more games may give another answer": (
                schooling.still_improving
            ),
            f'the policy "{schooling.beaten_by}" beats the learned player, which may do better starting from it': (
                schooling.beaten_by
            ),
        }
        return [reason for reason, holds in reasons.items() if holds]

    def training(self) -> str:
        """How it came to know the variants, if there were several or they were new to it."""
        schooling, variants = self.player.schooling, counted(len(self.player.schooling.variants), "variant")
        if not schooling.games_adapting:
            return f"One learned player trained over {variants}." if schooling.variants[1:] else ""
        over = f"over {variants} of these numbers" if schooling.variants[1:] else "with these numbers"
        return f"The learned player trained on for {counted(schooling.games_adapting, 'game')} {over}."


def with_players(plans: Sequence[Plan], workers: Workers, *, spanning: bool = False) -> Sequence[Plan]:
    """The plans with a trained player wherever they have a learned policy."""
    if not any(part.is_learned for plan in plans for part in plan.policy_parts):
        return plans
    # Learning plays its games through this package, so it is found by name.
    return importlib.import_module("sim.learning.on_demand").with_players(plans, workers, spanning)  # type: ignore[no-any-return]
