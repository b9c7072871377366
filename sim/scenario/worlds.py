"""Plausible worlds: each is one filling-in of all that a scenario does not know."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.engines.plan import Fitted, Plan
from sim.inputs.dials import read_declared
from sim.kit.declaring.description import Description
from sim.kit.declaring.dials import Dial, Whole
from sim.kit.errors import InputError
from sim.scenario.planning import declared_value, make_plan


@dataclass(frozen=True)
class World:
    """`shares` says how far through its plausible values each varied dial lies, from 0 up to 1.

    Each of `fits` has a share too, under its key, which picks one of the worlds that its plays left.
    """

    shares: Mapping[str, float]
    weight: float = 1.0
    fits: tuple[Fitted, ...] = ()

    def apply(self, plan: Plan, settings: Mapping[str, Any] | None = None) -> Plan | None:
        """Any variant of the plan in this world, with what it sets left alone. None if the game refuses that.

        `settings` are more dials to set, with values that need no reading.
        """
        shares, given, settings = dict(self.shares), dict(plan.given), settings or {}
        if self.fits:
            own = plan.fitted if plan.fitted and plan.fitted.key in shares else None
            fit = own or self.fits[0]
            values, weighed = fit.world(shares[fit.key])
            shares |= {name: share for name, share in weighed.items() if name in shares}
            for name, value in values.items() if own else ():
                given[name] = read_declared(plan.game.all_dials[name], value, {})
        drawn = {
            name: functools.partial(_plausible, plan.game, plan.game.all_dials[name], shares[name])
            for name in assumed_dials(plan)
            if name in shares and name not in settings
        }
        try:
            return make_plan(plan.reference, plan.game, {**given, **settings}, plan.chosen, drawn=drawn)
        except InputError:
            return None


def draw_worlds(plans: Sequence[Plan], count: int, seed: int) -> list[World]:
    """`count` evenly spread worlds, whose weights add up to 1. A power of two spreads best.

    They vary the dials that every one of the plans leaves open, and what real plays leave in doubt. With nothing to
    vary there is one world, the plans as given.
    """
    fits = tuple({plan.fitted.key: plan.fitted for plan in plans if plan.fitted}.values())
    names = [*(fit.key for fit in fits), *varied_dials(plans)]
    if not names:
        return [World({})]
    return [World(dict(zip(names, row, strict=True)), 1 / count, fits) for row in even_shares(count, len(names), seed)]


def even_shares(count: int, width: int, seed: int) -> list[list[float]]:
    """Rows of a scrambled Sobol sequence, to the six places that a scenario file keeps."""
    from scipy.stats import qmc

    rows = qmc.Sobol(width, rng=seed).random_base2((count - 1).bit_length())[:count]
    return list((np.floor(rows * 1e6) / 1e6).tolist())


def assumed_dials(plan: Plan) -> list[str]:
    """The dials that say what else is plausible, and that are neither set nor definitions."""
    dials = plan.game.all_dials
    return [name for name, source in plan.sources.items() if source.varies and dials[name].role != "definition"]


def open_dials(plans: Sequence[Plan]) -> list[str]:
    """The assumed dials that none of the plans sets."""
    first, *others = map(assumed_dials, plans)
    return [name for name in first if all(name in each for each in others)]


def varied_dials(plans: Sequence[Plan]) -> list[str]:
    """The open dials, less those that clash with what is set or that change a competitive game's seats."""

    def can_vary(names: Sequence[str]) -> bool:
        # A seat's share of wins means something else at a table of another size.
        ends = ((plan, World(dict.fromkeys(names, share)).apply(plan)) for plan in plans for share in (0.0, 0.999))
        return all(end and (end.seats == plan.seats or not plan.competitive) for plan, end in ends)

    def sift(names: list[str]) -> list[str]:
        if not names or can_vary(names):
            return names
        half = len(names) // 2
        return sift(names[:half]) + sift(names[half:]) if half else []

    return sift(open_dials(plans))


def _plausible(game: Description, dial: Dial[Any], share: float, earlier: Mapping[str, Any]) -> Any:
    """The value that lies a share of the way through a dial's plausible ones."""
    source, audience = dial.source, game.audience_in(earlier)
    if audience and dial.name in audience.between:
        least, most = (np.array(declared_value(dial, end, earlier)) for end in audience.between[dial.name])
        each = least + share * (most - least)
        return read_declared(dial, (each.round().astype(int) if isinstance(dial, Whole) else each).tolist(), earlier)
    if source.vary:
        value = _draw(dial, share, declared_value(dial, dial.default, earlier))
        return declared_value(dial, value, earlier) if callable(value) else value
    if not source.between:
        return declared_value(dial, source.either[int(share * len(source.either))], earlier)
    low, high = source.between
    value = low + int(share * (high - low + 1)) if isinstance(dial, Whole) else low + share * (high - low)
    return read_declared(dial, value, earlier)


@functools.lru_cache(maxsize=2048)
def _draw(dial: Dial[Any], share: float, default: Any) -> Any:
    """Remembered, since the variants of one world share its tables."""
    assert dial.source.vary
    value = dial.source.vary(default, np.random.default_rng(int(share * 2**53)))
    return value if callable(value) else read_declared(dial, value, {})
