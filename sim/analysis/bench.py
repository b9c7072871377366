"""What every analysis shares: checked arguments, and ways to play many plans at once."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sim.analysis.differences import Paired
from sim.kit.fingerprint import digest
from sim.kit.intervals import Estimate
from sim.runner import batches
from sim.runner.batches import Work
from sim.runner.columns import Batch
from sim.runner.metrics import Metric, Tally, metric_named
from sim.runner.plan import Plan
from sim.runner.workers import Workers, game_count, seed_or_new, workers_for


@dataclass(frozen=True)
class Bench:
    games: int
    seed: int
    workers: Workers

    @staticmethod
    def checked(
        games: Any, seed: Any, jobs: int | None, cluster: str | None, cache: str | os.PathLike[str] | None = None
    ) -> "Bench":
        return Bench(game_count(games), seed_or_new(seed), workers_for(jobs, cluster, cache))

    def fresh_seed(self, *purpose: object) -> int:
        """A seed that shares no games with the user's, or with one for another purpose."""
        return int(digest(self.seed, *purpose), 16)

    def play(self, works: Sequence[Work]) -> Iterator[tuple[int, list[Batch]]]:
        return batches.play(works, self.workers)

    def tallies(
        self, plans: Sequence[Plan], *, games: int | None = None, seed: int | None = None, only: Sequence[str] = ()
    ) -> list[Tally]:
        """Every plan on the same deals, with the workers shared among them."""
        tallies = [Tally(plan.columns, only) for plan in plans]
        works = [Work((plan,), self.seed if seed is None else seed, games or self.games) for plan in plans]
        for index, (batch,) in self.play(works):
            tallies[index].add(batch)
        return tallies

    def paired(self, plans: tuple[Plan, ...]) -> tuple[Tally, Tally, dict[str, Estimate]]:
        """Two plans on the same deals: the tally of each, and second minus first for every metric that both have."""
        before, after = (Tally(plan.columns) for plan in plans)
        pairs = {name: Paired(metric) for name, metric in before.metrics.items() if name in after.metrics}
        for _, (one, other) in self.play([Work(plans, self.seed, self.games)]):
            before.add(one)
            after.add(other)
            for name, pair in pairs.items():
                pair.add(before.metrics[name].values(one), after.metrics[name].values(other))
        return before, after, {name: pair.estimate() for name, pair in pairs.items()}

    def method(self, each: str) -> str:
        return f"{self.games:,} games {each}, seed {self.seed}; intervals are 95%."


def chosen_metric(plan: Plan, name: str | None) -> Metric:
    return metric_named(plan.columns, name or plan.headline[0])


def meaning(metric: Metric) -> str:
    return f"{metric.name}: {metric.about}" if metric.about else ""


def small_print(*sentences: str) -> str:
    return " ".join(sentence for sentence in sentences if sentence)


def unfinished(tallies: Sequence[Tally]) -> str:
    """A caution if any game of any run was truncated."""
    count = int(sum(tally.moments["truncated"].total for tally in tallies))
    games = sum(tally.games for tally in tallies)
    return f"{count:,} of {games:,} games were truncated; they count as games that nobody won." * bool(count)
