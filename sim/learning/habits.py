"""How a player plays: what it chooses early and late, and what each kind of move is worth to it."""

import collections
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sim.analysis.core.contests import has_rivals
from sim.analysis.core.differences import divided, negated
from sim.engines.network.player import Player
from sim.engines.plan import Plan
from sim.execution.executor import Executor
from sim.kit.intervals import Estimate
from sim.learning.selfplay import Recording, record, recorded
from sim.learning.trials import a_few, against
from sim.scenario.policies import learned_policy

MOST_GAMES_WATCHED, MOST_KINDS = 200, 6
PHASES = ("early", "middle", "late")  # thirds of the choices that a seat makes in a game


def habits(executor: Executor, plans: Sequence[Plan], player: Player, games: int) -> pd.DataFrame:
    """By move: its `kind`, how many times it was `offered` as a choice, the share of those that it was `taken`, and
    how often a seat takes it in each third of a game."""
    plans = a_few(plans)
    each = max(1, min(games, MOST_GAMES_WATCHED) // len(plans))
    tables = [(replace(plan, chosen=(recorded(plan, player),)), each) for plan in plans]
    counts: dict[tuple[str, str], np.ndarray] = collections.defaultdict(lambda: np.zeros(1 + len(PHASES)))
    for recording in record(executor, tables, executor.fresh_seed("habits")):
        _count(recording, counts)
    table = pd.DataFrame([(*move, *row) for move, row in counts.items()], columns=["kind", "move", "offered", *PHASES])
    table.insert(3, "taken", table[list(PHASES)].sum(axis=1) / table["offered"])
    table[list(PHASES)] /= each * sum(plan.seats for plan in plans)
    order = table.assign(times=-table["taken"] * table["offered"]).sort_values(["times", "move"]).index
    return table.loc[order].astype({"offered": int}).set_index("move")


def _count(recording: Recording, counts: dict[tuple[str, str], np.ndarray]) -> None:
    for journal in recording.journals:
        decisions, ends = journal.decisions, journal.options["end"]
        _, first, place, length = np.unique(
            decisions["game"], return_index=True, return_inverse=True, return_counts=True
        )
        phases = (len(PHASES) * (np.arange(len(decisions)) - first[place] + 0.5) / length[place]).astype(int)
        for decision, phase in zip(decisions, phases, strict=True):
            starts = decision["entries"] + ends[decision["options"] : decision["options"] + decision["count"]]
            moves = [journal.words[code] for code in journal.entries["code"][starts + 1].tolist()]
            for move in set(moves):
                counts[move][0] += 1
            counts[moves[decision["chosen"]]][1 + phase] += 1


def worth_of_kinds(
    executor: Executor, plans: Sequence[Plan], player: Player, moves: pd.DataFrame, games: int
) -> dict[str, Estimate]:
    """What it loses if it may make no move of a kind while it has another, for the kinds that it chooses most.

    Among rivals that is how far it falls below the table's average.
    """
    used = (moves["taken"] * moves["offered"]).groupby(moves["kind"]).sum().sort_values(ascending=False, kind="stable")
    kinds = [kind for kind in used[used > 0].index if kind][:MOST_KINDS] if len(used) > 1 else []
    whole, seed = learned_policy(plans[0].game, player), executor.fresh_seed("kinds")
    losses = {
        kind: negated(against(executor, plans, replace(whole, without=(kind,)), whole, games, seed).lead)
        for kind in kinds
    }
    seats = plans[0].seats
    return (
        {kind: divided(loss, seats / (seats - 1)) for kind, loss in losses.items()} if has_rivals(plans[0]) else losses
    )
