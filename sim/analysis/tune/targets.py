"""What `tune` aims at: a band for each of some metrics."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.analysis.core.bands import HIGH, HOLDS, LOW, Band, aims_for
from sim.analysis.core.differences import widened
from sim.analysis.core.wording import chosen_metric
from sim.engines.plan import Plan
from sim.execution.metrics import Metric
from sim.inputs.arguments import argument
from sim.kit.declaring.intents import Aim
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate

OVER_WORLDS = 5  # no setting holds to a point in many worlds, so a robust tolerance is this much wider
LOOKS = 10  # a setting is looked at again and again, and must not be dropped by one unlucky look


@dataclass(frozen=True)
class Target(Band):
    """The search aims `margin` inside the band, since a setting near its edge takes many games to confirm."""

    margin: float = 0.0

    def off(self, figure: Any) -> Any:
        """How many margins a figure, or an array of them, lies above the aim. From -1 to 1 it is in the band."""
        beyond = np.maximum(figure - (self.high - self.margin), 0) + np.minimum(figure - (self.low + self.margin), 0)
        return beyond / max(self.margin, 1e-9)

    def holds(self, figure: Estimate) -> bool:
        return self.judge(figure) == HOLDS

    def fails(self, figure: Estimate) -> bool:
        return self.judge(widened(figure, LOOKS)) in (LOW, HIGH)

    def is_known(self, figure: Estimate, margins: float) -> bool:
        """Whether it is known to so many margins either way."""
        return (figure.high - figure.low) / 2 <= margins * self.margin


def read_targets(
    plan: Plan, metric: str | None, target: Any, targets: Any, tolerance: Any, robust: bool
) -> list[Target]:
    """From `tune`'s arguments. With no target, the game's own aims."""
    if targets is not None and (target is not None or metric is not None):
        raise InputError("Give either one target, with its metric, or several targets that each name theirs.")
    if targets is not None and not (isinstance(targets, Mapping) and targets):
        raise InputError('targets: give a value or a band for each metric, as in {"won": (0.55, 0.65)}.')
    if targets is None:
        targets = _own_aims(plan, metric) if target is None else {metric: target}
    slack = None if tolerance is None else argument("tolerance", tolerance, 0, math.inf, whole=False)
    found = [_target(chosen_metric(plan, name), wanted, slack, robust) for name, wanted in targets.items()]
    if len({each.metric.name for each in found}) < len(found):
        raise InputError("A metric has two targets. Keep one.")
    if slack is not None and all(each.value is None for each in found):
        raise InputError("A tolerance goes with a target that is one value. Leave it out, or widen the band.")
    return found


def _own_aims(plan: Plan, metric: str | None) -> dict[str, Aim]:
    name = chosen_metric(plan, metric).name
    aims = {band.metric.name: band.aim for band in aims_for(plan) if metric is None or band.metric.name == name}
    if not aims:
        raise InputError(
            f"{plan.game.name} states no aim for {name}. Give a value or a band, as in --target {name}=LOW:HIGH, "
            f'or targets={{"{name}": (LOW, HIGH)}} in Python.'
        )
    return aims


def _target(metric: Metric, wanted: Any, tolerance: float | None, robust: bool) -> Target:
    def near(metric: Metric, value: float) -> float:
        return _usual_tolerance(metric, value) * (OVER_WORLDS if robust else 1) if tolerance is None else tolerance

    band = Band.read(metric, wanted, near)
    if not (ends := band.ends):
        raise InputError(f"The target for {metric.name}: every value lies in this band. Give it an end.")
    if band.value is not None:
        margin = near(metric, band.value)
    else:
        margin = min((band.high - band.low) / 4, 2.5 * max(_usual_tolerance(metric, end) for end in ends))
    low, high = band.low if band.low in ends else -math.inf, band.high if band.high in ends else math.inf
    return Target(metric, low, high, band.value, band.aim, margin)


def _usual_tolerance(metric: Metric, value: float) -> float:
    """It depends on the target alone, so that playing fewer games never makes a miss count as a hit."""
    if metric.is_rate:
        return min(0.01, min(value, 1 - value) / 5) or 0.001
    return abs(value) / 100 or 0.01
