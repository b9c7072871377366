"""What `luck` measures."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from sim.analysis.core.contests import Pairing, has_rivals, play, yardstick
from sim.analysis.core.doubts import ENDINGS, Doubts, doubts_of
from sim.analysis.luck.setups import Setups, setups_of
from sim.analysis.luck.shares import Outcome, Share, shares_of, shifters_of
from sim.engines.chance import DECISIONS, FreshChance
from sim.engines.columns import Batch
from sim.engines.plan import Plan, PolicySpec
from sim.execution.executor import Executor
from sim.execution.metrics import Metric
from sim.execution.reducers import Measure, Tally
from sim.execution.work import Work
from sim.kit.intervals import Estimate


@dataclass(frozen=True)
class Upsets:
    """A weaker policy's figure, and the scenario's own: in the same games among rivals, else on the same deals."""

    policy: PolicySpec
    metric: Metric
    weaker: Estimate
    usual: Estimate
    lead: Estimate  # of the weaker one, in the direction that is better
    split: bool


@dataclass(frozen=True)
class Luck:
    """`shares` has the largest first. `shifters` only change which draws of the other sources are used."""

    plan: Plan
    measure: Measure
    shares: dict[str, Share]
    shifters: list[str]
    setups: Setups
    upsets: Upsets | None
    deals: int
    endings: Tally
    doubts: Doubts
    seed: int

    @property
    def metric(self) -> Metric:
        return self.measure.metric

    @property
    def varies(self) -> bool:
        return bool(self.shares[DECISIONS].share.n)

    def table(self) -> pd.DataFrame:
        rows = [(*each.share[:3], *each.total[:3], each.changes, *each.alone[:3]) for each in self.shares.values()]
        columns = [
            "share",
            "low",
            "high",
            "total",
            "total_low",
            "total_high",
            "changes",
            "alone",
            "alone_low",
            "alone_high",
        ]
        return pd.DataFrame(rows, pd.Index(list(self.shares), name="source"), columns)

    def deals_table(self) -> pd.DataFrame:
        ends = {"worst": self.setups.worst, "best": self.setups.best}
        rows = [(end, deal.game, *deal.figure) for end, deals in ends.items() for deal in deals]
        return pd.DataFrame(rows, columns=["end", "game", *Estimate._fields])

    def traits_table(self) -> pd.DataFrame:
        rows = [
            (metric.name, worst.estimate, best.estimate, *gap[:3]) for metric, worst, best, gap in self.setups.traits
        ]
        return pd.DataFrame(rows, columns=["column", "worst", "best", "difference", "low", "high"])

    def weaker_table(self) -> pd.DataFrame:
        upsets = self.upsets
        rows = [(upsets.policy.short, *upsets.weaker), (self.plan.policy_names, *upsets.usual)] if upsets else []
        return pd.DataFrame(rows, columns=["policy", *Estimate._fields])


def census(plan: Plan, metric: Metric, games: int, executor: Executor) -> tuple[Tally, list[str]]:
    """The games as they are, and the sources of their chance. Python rules name one only when they come to use it."""
    reduce = functools.partial(_census, metric.name)
    ((tally, sources),) = executor.totals([Work((plan,), executor.seed, games, reduce, fresh=(FreshChance(),))])
    return tally, list(sources | {DECISIONS: 1})


def _census(metric: str, plans: Sequence[Plan], batches: Sequence[Batch]) -> tuple[Tally, dict[str, int]]:
    return Tally(plans[0].columns, [*ENDINGS, metric], batches), dict.fromkeys(batches[0].sources, 1)


def luck_of(plan: Plan, metric: Metric, weaker: PolicySpec | None, executor: Executor) -> Luck:
    tally, sources = census(plan, metric, executor.games, executor)
    measure = tally.measures[metric.name]
    outcome = Outcome(metric, measure.moments.mean if measure.moments.n else 0.0)
    shifters = shifters_of(plan, outcome, sources, executor)
    shares, deals = shares_of(plan, outcome, sources, shifters, executor)
    return Luck(
        plan,
        measure,
        dict(sorted(shares.items(), key=lambda item: (-item[1].share.estimate, -item[1].changes))),
        shifters,
        setups_of(plan, outcome, executor),
        upsets_of(plan, weaker, executor) if weaker else None,
        deals,
        tally,
        doubts_of([plan], [tally]),
        executor.seed,
    )


def upsets_of(plan: Plan, weaker: PolicySpec, executor: Executor) -> Upsets:
    judged_by = yardstick(plan)
    entrants = [{"policy": weaker}] if has_rivals(plan) else [{"policy": weaker}, {}]
    showing, *usual = play(executor, [Pairing(plan, each, judged_by, executor.games) for each in entrants])
    own, others = showing.own, usual[0].own if usual else showing.others
    lead = own.lead_over(others) if judged_by.direction > 0 else others.lead_over(own)
    return Upsets(weaker, judged_by.metric, own.estimate(), others.estimate(), lead, bool(showing.split))
