"""What `tournament` measures."""

import itertools
from dataclasses import dataclass
from typing import Any

import pandas as pd

from sim.analysis.core.contests import Pairing, play, seated, yardstick
from sim.analysis.core.differences import negated, sign
from sim.analysis.core.doubts import Doubts, doubts_of
from sim.engines.plan import Plan, PolicySpec
from sim.execution.executor import Executor
from sim.execution.reducers import Tally
from sim.execution.sizing import DefaultGameCount, default_for_a_search, sized
from sim.kit.intervals import Estimate

Pair = tuple[str, str]


@dataclass(frozen=True)
class RoundRobin:
    """For each policy alone among seats of each rival: its payoff, and its lead over the average of those seats."""

    entrants: dict[str, PolicySpec]
    seats: int
    payoffs: dict[Pair, Estimate]
    leads: dict[Pair, Estimate]  # these allow for the number of pairings
    is_share: bool
    split: set[Pair]  # those with a tie or an unfinished game
    endings: list[Tally]
    doubts: Doubts
    seed: int

    @property
    def names(self) -> list[str]:
        return list(self.entrants)

    @property
    def even(self) -> float:
        """The payoff among like players, which is more than one share if partners each have the whole win."""
        return self.payoffs[self.names[0], self.names[0]].estimate

    def alone(self, one: str, other: str) -> int:
        """1 if a lone seat of the one does clearly better than the other's seats, and -1 if clearly worse."""
        return sign(self.leads[one, other])

    def beats(self, one: str, other: str) -> bool:
        """It is clearly ahead among the other's seats, and the other clearly behind among its own."""
        return self.alone(one, other) > 0 > self.alone(other, one)

    def lopsided(self) -> list[Pair]:
        """The pairs in which being the odd one out matters, though neither beats the other. The starkest come first."""
        pairs = sorted(
            itertools.combinations(self.names, 2),
            key=lambda pair: -abs(self.leads[pair].estimate + self.leads[pair[::-1]].estimate),
        )
        return [(one, other) for one, other in pairs if self.alone(one, other) + self.alone(other, one)]

    def table(self) -> pd.DataFrame:
        rows = [(*pair, *payoff) for pair, payoff in self.payoffs.items()]
        return pd.DataFrame(rows, columns=["policy", "rival", *Estimate._fields])


def round_robin(base: Plan, entrants: dict[str, PolicySpec], games: Any, executor: Executor) -> RoundRobin:
    judged_by, pairs = yardstick(base), list(itertools.product(entrants, entrants))

    def pairing(one: PolicySpec, other: PolicySpec) -> Pairing:
        is_slow = isinstance(games, DefaultGameCount) and (one.looks_ahead or other.looks_ahead)
        plan = seated(base, {"policy": one}, [0], {"policy": other})
        count = sized(default_for_a_search(games) if is_slow else games, plan, len(pairs))
        return Pairing(base, {"policy": one}, judged_by, count, {"policy": other})

    played = play(executor, [pairing(entrants[one], entrants[other]) for one, other in pairs])
    showings, endings = dict(zip(pairs, played, strict=True)), [showing.endings for showing in played]
    leads = {pair: each.own.lead_over(each.others, len(pairs) - len(entrants)) for pair, each in showings.items()}
    if base.seats == 2:
        # The two pairings are the same games, seen from the other side.
        leads |= {(other, one): negated(leads[one, other]) for one, other in itertools.combinations(entrants, 2)}
    payoffs = {pair: each.own.estimate() for pair, each in showings.items()}
    split = {pair for pair, each in showings.items() if each.split}
    is_share = judged_by.metric.is_rate
    return RoundRobin(
        entrants, base.seats, payoffs, leads, is_share, split, endings, doubts_of([], endings), executor.seed
    )
