"""The explorer's answer for one setting: its games so far, in words and as a chart."""

import functools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.analysis.core.bands import HIGH, HOLDS, LOW, OPEN, Band, stated_aims
from sim.analysis.core.wording import small_print
from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.execution import reducers
from sim.execution.executor import Executor
from sim.execution.metrics import Metric, find_metric, metric_named
from sim.execution.reducers import ALL, Paired, Tally
from sim.execution.work import Work
from sim.kit import charts, intervals
from sim.kit.declaring.description import AUDIENCE
from sim.kit.finding import Finding
from sim.kit.intervals import Estimate
from sim.kit.phrases import capital, percent, player

FIRST_SHARE, FEWEST_FIRST, GROWTH = 1 / 25, 20, 5
MOST_BINS = 24
START, NOW = "at the start", "now"


class Games:
    """A plan's first so many games, which grow on demand."""

    def __init__(self, plan: Plan, executor: Executor) -> None:
        self.plan, self._executor, self._rows = plan, executor, Batch()

    def first(self, count: int) -> Batch:
        have = self._rows.size if self._rows else 0
        if have < count:
            work = Work((self.plan,), self._executor.seed, count - have, reducers.rows, have)
            parts = [*([self._rows] if have else []), *(rows for _, rows in self._executor.stream([work]))]
            self._rows = Batch({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})
        return Batch({name: column[:count] for name, column in self._rows.items()})


def stages(games: int) -> Iterator[int]:
    """How many games each estimate rests on."""
    count = max(FEWEST_FIRST, math.ceil(games * FIRST_SHARE))
    while count < games:
        yield count
        count *= GROWTH
    yield games


@dataclass(frozen=True)
class Side:
    """One setting's games, seen through one metric."""

    name: str
    metric: Metric
    values: np.ndarray
    estimate: Estimate
    seats: list[Estimate]  # each seat's win rate, if the metric is one of those
    winners: np.ndarray  # how many of those seats won each game

    @property
    def even(self) -> float:
        """The win rate of seats that are alike. Draws lower it, and teams and shared wins raise it."""
        return float(self.winners.mean()) / len(self.seats)

    @property
    def has_one_winner(self) -> bool:
        return bool((self.winners == 1).all())


def _side(name: str, plan: Plan, rows: Batch, metric: Metric) -> Side:
    wins = [f"win_{seat}" for seat in range(plan.seats)] if plan.competitive and plan.seats > 1 else []
    wins = wins if metric.name in wins else []
    tally = Tally(plan.columns, wins or [metric.name], [rows])
    winners = np.sum([tally.metrics[each].values(rows) for each in wins], axis=0)
    return Side(name, metric, metric.values(rows), tally[metric.name], [tally[each] for each in wins], winners)


def answer(now: Games, start: Games | None, name: str, count: int, seed: int) -> Finding:
    """`start` is the setting to show the change from, unless that is the one being played."""
    plan, rows = now.plan, now.first(count)
    metric = metric_named(plan.columns, name)
    aims = sorted(stated_aims(plan), key=lambda band: band.aim.audience != plan.values.get(AUDIENCE))
    tally = Tally(plan.columns, [ALL, metric.name, *(aim.metric.name for aim in aims)], [rows])
    sides = [_side(NOW, plan, rows, metric)]
    verb = "is" if metric.is_rate or metric.percentile else "averages"
    said = f"{verb} {metric.in_words(sides[0].estimate)}" if sides[0].estimate.n else "has no value in these games"
    sentence = f"{capital(metric.label)} {said}"
    # One seat's wins among three players say nothing of its wins among two.
    if (
        start
        and (start.plan.seats == plan.seats or not sides[0].seats)
        and (then := find_metric(start.plan.columns, metric.name))
    ):
        sides.insert(0, _side(START, start.plan, start.first(count), then))
        sentence += _change(*sides)
    own = next((aim for aim in aims if aim.metric.name == metric.name), None)
    named = not own or bool(sides[-1].seats)  # "That" would be unclear after another sentence
    standings = [_standing(plan, aim, tally, named=named) for aim in ([own] if own else aims[:1])]
    if sides[-1].seats:
        standings.insert(0, _among_seats(sides[-1]))
    detail = small_print(
        f"{metric.say(sides[-1].estimate)} at 95%, from {count:,} games played by {plan.policy_names}, seed {seed}.",
        re.sub(r"^Seat \d+(: | )", lambda seat: "" if ":" in seat[0] else "This player ", metric.about),
        tally.unfinished(),
        *plan.cautions,
        "This is one setting of all that is unknown, and not a verdict over the plausible worlds.",
    )
    draw = functools.partial(_draw, sides=sides, aim=own)
    height = min(1.5 + 0.35 * sum(len(side.seats) or 1 for side in sides), 4.5) if metric.is_rate else 3.5
    return Finding(small_print(f"{sentence}.", *standings), tally.frame(), draw, size=(5.6, height), detail=detail)


def _change(start: Side, now: Side) -> str:
    if not (start.estimate.n and now.estimate.n):
        return ""
    change, metric = Paired(now.metric, start.values, now.values).estimate(), now.metric
    if change.low <= 0 <= change.high:
        return f", with no clear change from {metric.in_words(start.estimate)} at the start"
    direction = "up" if change.estimate > 0 else "down"
    return f", {direction} {metric.change_in_words(change)} from {metric.in_words(start.estimate)} at the start"


def _among_seats(side: Side) -> str:
    lead = intervals.mean(side.values - side.winners / len(side.seats))
    place = "above" if lead.low > 0 else "below" if lead.high < 0 else "not clearly different from"
    even = "an even share" if side.has_one_winner else "the average of the seats"
    return f"That is {place} {even}, {percent(side.even)}."


def _standing(plan: Plan, band: Band, tally: Tally, *, named: bool) -> str:
    metric, aim, found = band.metric, band.aim, band.figure_of(tally.measures[band.metric.name])
    place = {HOLDS: "within", LOW: "below", HIGH: "above", OPEN: "near the edge of"}[band.judge(found)]
    subject = f"{capital(metric.label)}, at {metric.in_words(found)}," if named else "That"
    others = aim.audience and aim.audience != plan.values.get(AUDIENCE)
    meant = f', which is meant for the audience "{aim.audience}"' if others else ""
    return f"{subject} is {place} the aim of {band.words}{meant}." if found.n else ""


def _draw(ax: Axes, sides: list[Side], aim: Band | None) -> None:
    metric = sides[-1].metric
    if metric.is_rate:
        _bars(ax, sides)
        ax.set_title(" ", fontsize=6)  # room for the label of a band or a line
        ax.set_xlim(0, 1.1)
        ax.set_xticks(np.linspace(0, 1, 6))
    else:
        _histograms(ax, sides)
    if aim:
        charts.band(ax, aim.low, aim.high, "aim")


def _bars(ax: Axes, sides: list[Side]) -> None:
    if not sides[-1].seats:
        table = pd.DataFrame([side.estimate for side in sides]).assign(name=[side.name for side in sides])
        charts.bars(ax, table, "name", sides[-1].metric.axis)
        return
    rows = [
        (capital(player(seat).removeprefix("the ")), side.name, *each)
        for side in sides[::-1]
        for seat, each in enumerate(side.seats)
    ]
    table = pd.DataFrame(rows, columns=["name", "Setting", *Estimate._fields])
    charts.bars(ax, table, "name", "Win rate", by="Setting" if sides[1:] else None)
    charts.limit(ax, "even" if sides[-1].has_one_winner else "average", x=sides[-1].even)


def _histograms(ax: Axes, sides: list[Side]) -> None:
    metric, known = sides[-1].metric, [side.values[~np.isnan(side.values)] for side in sides]
    if not len(every := np.concatenate(known)):
        return
    low, high = np.quantile(every, [0.001, 0.999])
    if metric.column.kind == "whole":
        step = math.ceil((high - low + 1) / MOST_BINS)
        edges = np.arange(math.floor(low), high + step + 1, step) - 0.5
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        edges = np.histogram_bin_edges(every, MOST_BINS, (low, high))
    handles = []
    for side, values in zip(sides, known, strict=True):
        shares, is_now = np.histogram(values, edges)[0] / max(len(values), 1), side.name == NOW
        colour = charts.PALETTE[0] if is_now else charts.INK
        handles.append(ax.stairs(shares, edges, fill=is_now, color=colour, alpha=0.75, linewidth=1.4))
        ax.axvline(side.estimate.estimate, color=colour, linestyle="--", linewidth=1)
    ax.set(xlabel=charts.plain(f"Each game's value. Dashed line: {metric.axis.lower()}"), ylabel="Share of games")
    ax.yaxis.set_major_formatter(PercentFormatter(1.0, decimals=0))
    if len(sides) > 1:
        charts.legend(ax, handles, [side.name for side in sides])
