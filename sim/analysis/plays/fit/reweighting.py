"""The worlds that real plays leave: plausible ones, weighted by how likely each makes the plays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sim.analysis.plays.fit.likelihood import AS_GIVEN, IN_A_WORLD, Likelihood
from sim.analysis.plays.fit.surfaces import SEARCH_DEPTH
from sim.engines.plan import Fitted, Plan
from sim.scenario.worlds import World, assumed_dials, draw_worlds

ROWS = 128
GAMES_FOR_A_WORLD, FEWEST_WORLDS, MOST_WORLDS = 250, 8, 64
MOST_WORLDS_OF_STRATA = 256  # each world is played for every stratum
FEWEST_LEFT = 6  # worlds' worth of weight, or a quarter of them
OUTSIDE = 0.1  # the prior chance that a dial lies anywhere in its searched range, not just where it was thought to


def reweighted(plan: Plan, likelihood: Likelihood, plausible: Mapping[str, tuple[float, float]]) -> Fitted:
    """`plan` has the fitted dials set. `plausible` has the range in which some of them were thought to lie."""
    executor, strata = likelihood.executor, likelihood.strata
    most = min(MOST_WORLDS, executor.games // GAMES_FOR_A_WORLD, MOST_WORLDS_OF_STRATA // len(strata))
    count = 1 << (max(most, FEWEST_WORLDS).bit_length() - 1)
    worlds = draw_worlds([plan], count, executor.fresh_seed("fitted worlds"))
    # The plays say nothing of a dial that all of them record.
    others = [name for name in worlds[0].shares if any(name in assumed_dials(each.plan) for each in strata)]
    surfaces = likelihood.surfaces(worlds, IN_A_WORLD) if others or plan.fitted else {}
    scale = likelihood.dispersion(IN_A_WORLD)
    if not surfaces:
        worlds, others, surfaces, scale = [World({})], [], {0: likelihood.surface}, likelihood.dispersion(AS_GIVEN)

    places, weights, evidence = [], [], []
    for surface in surfaces.values():
        spread, logs, volume = surface.draws(SEARCH_DEPTH * scale)
        heights = logs @ surface.plays / scale
        weight = np.exp(heights - heights.max()) * _prior(likelihood, spread, plausible)
        places.append(spread)
        weights.append(weight / weight.sum())
        evidence.append(heights.max() + np.log(weight.mean() * volume))
    shares = _tempered(np.array(evidence))
    # Evenly through the worlds and, within each, through the first dial.
    order = [np.argsort(spread[:, 0], kind="stable") for spread in places]
    totals = np.cumsum([share * weight[by] for share, weight, by in zip(shares, weights, order, strict=True)])
    picks = np.divmod(np.searchsorted(totals, (np.arange(ROWS) + 0.5) / ROWS * totals[-1]), len(places[0]))
    kept = [worlds[at] for at in surfaces]
    rows = [
        _row(likelihood.settings_at(places[at][order[at][draw]]), kept[at], others)
        for at, draw in zip(*picks, strict=True)
    ]
    earlier = worlds[0].fits
    dials = (*likelihood.ranges, *(name for fit in earlier for name in fit.standing))
    plays = sum(stratum.size for stratum in strata) + sum(fit.plays for fit in earlier)
    return Fitted(plays, dials, tuple(others), tuple(sorted(rows)))


def _row(settings: Mapping[str, Any], world: World, others: Sequence[str]) -> tuple[float, ...]:
    """Dials that an earlier fit left in doubt keep that world's values."""
    values, shares = world.fits[0].world(world.shares[world.fits[0].key]) if world.fits else ({}, {})
    own = (value if isinstance(value, int) else float(f"{value:.6g}") for value in settings.values())
    return (*own, *values.values(), *(shares.get(name, world.shares[name]) for name in others))


def _prior(likelihood: Likelihood, places: Any, plausible: Mapping[str, tuple[float, float]]) -> Any:
    density = np.ones(len(places))
    for (name, one), column in zip(likelihood.ranges.items(), places.T, strict=True):
        if name in plausible:
            low, high = np.clip(one.place(np.add(plausible[name], [-one.whole / 2, one.whole / 2])), 0, 1)
            if width := high - low:
                density *= OUTSIDE + (1 - OUTSIDE) * ((column >= low - 1e-9) & (column <= high + 1e-9)) / width
    return density


def _tempered(evidence: Any) -> Any:
    """Each world's weight, flattened if need be: the best of a few worlds is not the only one that could be true."""
    power = 1.0
    while True:
        weights = np.exp(power * (evidence - evidence.max()))
        if weights.sum() ** 2 / (weights**2).sum() >= min(FEWEST_LEFT, len(evidence) / 4):
            return weights / weights.sum()
        power *= 0.9
