"""Which inputs make a metric differ from world to world, and which way each pushes it."""

import collections
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from sim.analysis.core.rows import played
from sim.analysis.worlds.figures import figure_of
from sim.analysis.worlds.sensitivity import FEWEST_GAMES, Plans, Worlds
from sim.kit.declaring.dials import Dial, Number, Table, Whole
from sim.kit.phrases import counted
from sim.scenario.worlds import even_shares

ROUNDS = ((8, 0.0), (16, 0.04), (32, 0.1), (64, 0.2))  # so many worlds, for inputs that may have such a share
RESAMPLES = 1000
SURE_LEAD = 0.99  # the share of resamples in which an input must beat another to be ranked above it


@dataclass(frozen=True)
class Input:
    """A dial that worlds vary, or a fit with all that its plays weighed. `key` names its share of a world."""

    name: str
    key: str
    label: str
    action: str  # what a user can do to know it
    dial: Dial[Any] | None

    @property
    def levels(self) -> int:
        """How many plausible values it has; 0 if they cannot be counted."""
        if not self.dial or self.key != self.name:
            return 0
        if isinstance(self.dial, Whole) and self.dial.source.between:
            return int(self.dial.source.between[1] - self.dial.source.between[0]) + 1
        return len(self.dial.source.either)

    def value_in(self, plans: Plans) -> Any:
        """Its value, with one for all seats where they agree."""
        if not self.dial:
            return None
        value = plans[0].values[self.dial.name]
        return value[0] if self.dial.per_seat and isinstance(value, tuple) and len(set(value)) == 1 else value


def inputs_of(worlds: Worlds) -> list[Input]:
    dials = worlds.plans[0].game.all_dials
    found: list[Input] = []
    for key, fit in worlds.fits.items():
        name, label = " + ".join(fit.standing), f"the doubt left by {counted(fit.plays, 'play')}"
        if any(name == other.name for other in found):
            name, label = f"{name} (second)", f"{label} of the second scenario"
        found.append(Input(name, key, label, "log more plays", dials.get(name)))
    weighed = {name for fit in worlds.fits.values() for name in fit.others}
    for dial in (dials[name] for name in worlds.dials if name not in weighed):
        verb = "measure" if isinstance(dial, Number) else "settle"
        if isinstance(dial, Table) or dial.role == "lever":
            verb = "enter your own figures for"
        found.append(Input(dial.name, dial.name, dial.label, f"{verb} {dial.label}", dial))
    return found


@dataclass(frozen=True)
class Ranking:
    """`leaders` has the input that matters most, or those too close to tell apart; none if no effect shows."""

    table: pd.DataFrame
    leaders: list[Input]


def rankings(worlds: Worlds, metrics: Sequence[str]) -> dict[str, Ranking]:
    """For each metric, the inputs by their total Sobol effects. Only those that may matter get many worlds."""
    inputs, seed = inputs_of(worlds), worlds.executor.fresh_seed("ranking")
    redraws = _Redraws(worlds, inputs, metrics)
    first, running = 0, list(range(len(inputs)))
    for last, least in ROUNDS:
        if first and inputs:
            possible = np.max([_Resampled(redraws, name, seed).high for name in metrics], axis=0)
            running = [place for place in running if possible[place] >= least]
        redraws.play(range(first, min(last, len(worlds.built))), running)
        first = last
    return {name: _ranking(inputs, redraws, name, seed) for name in metrics} if inputs else _unranked(metrics)


class _Redraws:
    """What drawing one input again does to the metrics in a world, on the same deals."""

    def __init__(self, worlds: Worlds, inputs: Sequence[Input], metrics: Sequence[str]) -> None:
        self._worlds, self._inputs, self._metrics = worlds, inputs, metrics
        executor = worlds.executor
        self._games = max(FEWEST_GAMES, math.ceil(executor.games / min(100, 12 * (len(inputs) + 1))))
        # The sequence's first columns drew the worlds, and would follow them under any scrambling.
        taken = len(worlds.built[0][0].shares) + 1
        self._shifts = [
            row[taken:] for row in even_shares(ROUNDS[-1][0], taken + len(inputs), executor.fresh_seed("redraws"))
        ]
        # By metric and input: the change, its sampling variance, and whether the input rose (1) or fell (-1).
        self._changes: dict[tuple[str, int], list[tuple[float, float, float]]] = collections.defaultdict(list)

    def play(self, rows: range, places: Sequence[int]) -> None:
        worlds, width = self._worlds, len(self._worlds.plans)
        redrawn = {row: {at: plans for at in places if (plans := self._redrawn(row, at))} for row in rows if places}
        runs = [
            (sum(each.values(), worlds.built[row][1]), worlds.executor.fresh_seed("effect", row), self._games)
            for row, each in redrawn.items()
        ]
        for batches, (row, each) in zip(played(worlds.executor, runs), redrawn.items(), strict=True):
            base = worlds.built[row][1]
            for name in self._metrics:
                if not (before := figure_of(name, base, batches[:width])):
                    continue
                for number, (place, plans) in enumerate(each.items(), 1):
                    if after := figure_of(name, plans, batches[number * width : (number + 1) * width]):
                        old, new = (self._inputs[place].value_in(one) for one in (base, plans))
                        rise = (
                            float(np.sign(float(new) - float(old)))
                            if isinstance(old, int | float) and isinstance(new, int | float)
                            else 0.0
                        )
                        change = after - before
                        self._changes[name, place].append((change.value, change.noise, rise))

    def _redrawn(self, row: int, place: int) -> Plans | None:
        """An input with few values always gets another, since drawing the same one would show nothing."""
        world, one, shift = self._worlds.built[row][0], self._inputs[place], self._shifts[row][place]
        if one.levels == 1:
            return None
        if one.levels:
            shift = (1 + int(shift * (one.levels - 1))) / one.levels
        return self._worlds.within(
            replace(world, shares={**world.shares, one.key: (world.shares[one.key] + shift) % 1})
        )

    def effects(self, name: str) -> list[Any]:
        """For each input, half of each squared change less its sampling variance. Their mean is Jansen's estimate."""
        effects = []
        for place, one in enumerate(self._inputs):
            change, noise, _ = np.reshape(self._changes[name, place] or [(0.0, 0.0, 0.0)], (-1, 3)).T
            effects.append(
                np.where(np.isclose(change**2, noise, rtol=1e-9, atol=0), 0, change**2 - noise)
                / 2
                * (1 - 1 / one.levels if one.levels else 1)
            )
        return effects

    def least_error(self, name: str, place: int) -> float:
        """The standard error that sampling alone gives an input's mean effect."""
        _, noise, _ = np.reshape(self._changes[name, place] or [(0.0, 0.0, 0.0)], (-1, 3)).T
        levels = self._inputs[place].levels
        return math.sqrt((noise**2).sum() / 2) / len(noise) * (1 - 1 / levels if levels else 1)

    def pushes(self, name: str, place: int) -> str:
        """Which way a higher value, or "yes", moves the metric."""
        change, _, rise = np.reshape(self._changes[name, place], (-1, 3)).T
        along = (change * rise)[rise != 0]
        if len(along) < 4 or abs(along.mean()) <= 3 * along.std(ddof=1) / math.sqrt(len(along)):
            return ""
        return "up" if along.mean() > 0 else "down"


class _Resampled:
    """Each input's share of the total effect, with a bootstrap interval."""

    def __init__(self, redraws: _Redraws, name: str, seed: int) -> None:
        rng, effects = np.random.default_rng(seed), redraws.effects(name)
        self.totals = np.array([each.mean() for each in effects])
        self.draws = np.zeros((RESAMPLES, len(effects)))
        for place, each in enumerate(effects):
            # The plain bootstrap is too sure of a mean of few values.
            stretch = 1 + 3 / len(each)
            means = rng.choice(each, (RESAMPLES, len(each))).mean(axis=1)
            self.draws[:, place] = each.mean() + stretch * (means - each.mean())
            # A few changes that were all small by luck would make it sure of an effect that their noise hides.
            lacking = max(redraws.least_error(name, place) ** 2 - self.draws[:, place].var(), 0.0)
            self.draws[:, place] += math.sqrt(lacking) * rng.standard_normal(RESAMPLES)
        self.share = self._shares(self.totals)
        low, high = np.quantile(self._shares(self.draws), [0.025, 0.975], axis=0)
        self.low, self.high = np.minimum(low, self.share), np.maximum(high, self.share)

    @staticmethod
    def _shares(totals: Any) -> Any:
        totals = np.maximum(totals, 0)
        return totals / np.maximum(totals.sum(axis=-1, keepdims=True), 1e-300)


def _ranking(inputs: Sequence[Input], redraws: _Redraws, name: str, seed: int) -> Ranking:
    found = _Resampled(redraws, name, seed)
    columns = {"share": found.share, "low": found.low, "high": found.high, "sd": np.sqrt(np.maximum(found.totals, 0))}
    columns["pushes"] = [redraws.pushes(name, place) for place in range(len(inputs))]
    order = np.argsort(-found.share, kind="stable")
    table = pd.DataFrame(columns, pd.Index([one.name for one in inputs], name="dial")).iloc[order]
    if np.quantile(found.draws.sum(axis=1), 0.025) <= 0:
        return Ranking(table, [])
    beaten = (found.draws[:, order[:1]] > found.draws).mean(axis=0) >= SURE_LEAD
    return Ranking(table, [inputs[place] for place in order if not beaten[place] and found.share[place]])


def _unranked(metrics: Sequence[str]) -> dict[str, Ranking]:
    table = pd.DataFrame(0.0, pd.Index([], name="dial"), ["share", "low", "high", "sd", "pushes"])
    return dict.fromkeys(metrics, Ranking(table, []))
