"""What plain games show: how they end, how long they last, and whether the seats are even."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sim.analysis.core.contests import EVEN_WITHIN, has_rivals, share_of_wins
from sim.analysis.core.doubts import ENDINGS
from sim.analysis.luck.measure import Luck
from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.engines.standings import Standings, seat_columns
from sim.execution.metrics import find_metric, metric_named
from sim.execution.reducers import Measure, Tally
from sim.kit import intervals
from sim.kit.intervals import Estimate

DECIDES = 0.98  # of the games, in which a score must name the winner
STEPS_OF_A_HANDICAP = 8


@dataclass(frozen=True)
class Endings:
    """`outcomes` has each way of ending that was seen, commonest first. `stuck` is a game that was stopped."""

    outcomes: dict[str, Estimate]
    losses: list[str]  # those that no won game has
    won: Estimate | None  # where the players win or lose together
    draws: Estimate | None
    unfinished: Estimate
    stuck: int | None
    tally: Tally


@dataclass(frozen=True)
class Length:
    """In turns, over the finished games. One in ten is at most `short`, and nine in ten at most `long`."""

    turns: Any
    short: int
    middle: int
    long: int
    longest_game: int

    @property
    def varies(self) -> bool:
        return self.long > self.short


@dataclass(frozen=True)
class Handicap:
    """What to add to each seat's `score`, and the `shares` that the same games then give."""

    score: str
    extra: list[float]
    shares: list[float]


@dataclass(frozen=True)
class Seats:
    """Each seat's share of the wins, with draws split."""

    shares: list[Estimate]
    handicap: Handicap | None

    @property
    def even(self) -> float:
        return float(np.mean([each.estimate for each in self.shares]))

    @property
    def furthest(self) -> int:
        """Of two that are as far from even, the one that is ahead."""
        gaps = [round(each.estimate - self.even, 9) for each in self.shares]
        return max(range(len(gaps)), key=lambda seat: (abs(gaps[seat]), gaps[seat]))

    @property
    def are_even(self) -> bool:
        return all(self.even - EVEN_WITHIN <= each.low and each.high <= self.even + EVEN_WITHIN for each in self.shares)

    @property
    def are_uneven(self) -> bool:
        return any(each.low > self.even + EVEN_WITHIN or each.high < self.even - EVEN_WITHIN for each in self.shares)


def _figure(plan: Plan, name: str, batch: Batch) -> Estimate:
    metric = metric_named(plan.columns, name)
    return Measure(metric, metric.values(batch)).estimate()


def as_played(luck: Luck, batch: Batch) -> Luck:
    """Without rivals, weak play is set against the plain games, so that the players' figure has one value."""
    if not (upsets := luck.upsets) or has_rivals(luck.plan):
        return luck
    return replace(luck, upsets=replace(upsets, usual=_figure(luck.plan, upsets.metric.name, batch)))


def _is_stopped(plan: Plan, batch: Batch) -> Any:
    return metric_named(plan.columns, "truncated").values(batch)


def endings_of(plan: Plan, batch: Batch) -> Endings:
    labels = next(spec.labels for spec in plan.columns if spec.name == "outcome")
    counts, stopped = np.bincount(batch["outcome"], minlength=len(labels)), np.flatnonzero(_is_stopped(plan, batch))
    seen = [place for place in np.argsort(-counts, kind="stable") if counts[place]]
    is_shared = not has_rivals(plan) and bool(find_metric(plan.columns, "won"))
    wins = set(batch["outcome"][metric_named(plan.columns, "won").values(batch) > 0]) if is_shared else set(seen)
    return Endings(
        {labels[place]: intervals.rate(int(counts[place]), batch.size) for place in seen},
        [labels[place] for place in seen if place not in wins and labels[place] != "truncated"],
        _figure(plan, "won", batch) if is_shared else None,
        _figure(plan, "draw", batch) if has_rivals(plan) else None,
        _figure(plan, "truncated", batch),
        int(stopped[0]) if len(stopped) else None,
        Tally(plan.columns, ENDINGS, [batch]),
    )


def length_of(plan: Plan, batch: Batch) -> Length | None:
    """None if no game finished."""
    finished = np.flatnonzero(~_is_stopped(plan, batch))
    if not len(turns := batch["turns"][finished]):
        return None
    short, middle, long = map(int, np.quantile(turns, [0.1, 0.5, 0.9], method="inverted_cdf"))
    return Length(turns, short, middle, long, int(finished[turns.argmax()]))


def seats_of(plan: Plan, batch: Batch) -> Seats:
    shares = [intervals.clipped(_figure(plan, name, batch), 0, 1) for name in share_of_wins(plan).names.values()]
    seats = Seats(shares, None)
    return Seats(shares, _handicap(plan, batch)) if seats.are_uneven else seats


def _shares_by(scores: Any) -> Any:
    best = scores == scores.max(axis=1, keepdims=True)
    return best / best.sum(axis=1, keepdims=True)


def _handicap(plan: Plan, batch: Batch) -> Handicap | None:
    """From a column that decides who wins, if there is one and adding to it can make the seats even."""
    won = Standings(plan.columns, batch, plan.seats).won
    for spec in plan.columns:
        if spec.seat != 0 or spec.kind not in ("whole", "number") or spec.optional or spec.stem in ("payoff", "team"):
            continue
        way = -1 if spec.less_is_better else 1
        scores = way * np.column_stack([batch[name] for name in seat_columns(plan.columns, spec.stem)]).astype(float)
        decided = won.any(axis=1)
        if not decided.any() or ((_shares_by(scores) > 0) | ~won).all(axis=1)[decided].mean() < DECIDES:
            continue
        extra = _evening(scores, spec.kind == "whole")
        shares = _shares_by(scores + extra).mean(axis=0)
        if extra.any() and np.abs(shares - 1 / plan.seats).max() <= EVEN_WITHIN:
            label = (spec.label or spec.stem.replace("_", " ")).removeprefix("the ")
            return Handicap(label, (way * extra).tolist(), shares.tolist())
    return None


def _evening(scores: Any, is_whole: bool) -> Any:
    """From what levels the averages, one seat's extra moves a step at a time while the shares grow more even."""
    seats, spread = scores.shape[1], float((scores - scores.mean(axis=1, keepdims=True)).std()) or 1.0
    step = 10.0 ** np.floor(np.log10(spread / 3))
    step = max(step, 1.0) if is_whole else step

    def miss(extra: Any) -> float:
        return float(((_shares_by(scores + extra).mean(axis=0) - 1 / seats) ** 2).sum())

    extra = step * np.round((scores.mean(axis=0).max() - scores.mean(axis=0)) / step)
    for _ in range(STEPS_OF_A_HANDICAP * seats):
        best = min([extra, *(extra + step * np.eye(seats)), *(extra - step * np.eye(seats))], key=miss)
        if best is extra:
            break
        extra = best
    return (extra - extra.min()).round(9)
