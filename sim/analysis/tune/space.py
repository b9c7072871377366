"""The settings that `tune` may choose from, and how far each lies from the given scenario."""

import contextlib
import itertools
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.analysis.core.axes import Axis, evolve, values_at
from sim.analysis.core.settings import dial_behind, is_number, named_values, options_of, proper_keys, value_of
from sim.engines.plan import Plan
from sim.inputs import values
from sim.inputs.arguments import argument
from sim.kit.declaring.dials import Choice, Number, Switch, Whole
from sim.kit.errors import InputError
from sim.scenario.cells import cell_named
from sim.scenario.planning import changed

MOST_SCREENED = 128
SPREAD = 12  # settings that a learned player trains on
PATIENCE = 12  # generations without a better setting

Point = tuple[float, ...]
"""A number for each axis: the value itself in a range, or the index of a choice. The empty point changes nothing."""


@dataclass(frozen=True, kw_only=True)
class Lever(Axis):
    """A dial or a cell that may move. If it has `choices`, its axis runs through their indices."""

    key: str
    start: float  # the scenario's own value, or the nearest that is allowed
    choices: tuple[Any, ...] = ()
    costs: tuple[float, ...] = ()  # of each choice
    names: tuple[str, ...] = ()  # of each choice, if they were given any

    def setting(self, at: float) -> Any:
        return self.choices[int(at)] if self.choices else int(at) if self.whole else at

    def cost(self, at: float) -> float:
        """1 for crossing the whole range, or for changing a choice."""
        return self.costs[int(at)] if self.choices else abs(at - self.start) / (self.high - self.low)

    def rounded(self, value: float) -> float:
        return float(value if value == self.start else super().rounded(value))

    def levels(self, most: int) -> list[float]:
        every = self.choices or (self.whole and self.high - self.low < 2 * most)
        spread = np.linspace(self.low, self.high, int(self.high - self.low) + 1 if every else most)
        return sorted({self.start, *map(self.rounded, spread)})


def _range_axis(plan: Plan, key: str, ends: tuple[Any, ...]) -> Lever:
    dial, now = dial_behind(plan, key), value_of(plan, key)
    if len(ends) != 2 or key == "policy" or not isinstance(dial, Whole | Number | None):
        raise InputError(f"{key}: a tuple is a range of numbers, as in (2, 6). Give choices as a list.")
    whole = isinstance(dial, Whole) or (dial is None and all(isinstance(end, int) for end in ends))
    low, high = (argument(key, end, -math.inf, math.inf, whole=whole) for end in ends)
    if low >= high:
        raise InputError(f"{key}: the range {low} to {high} is empty. Put the lower end first.")
    for end in (low, high):
        changed(plan, {key: end})
    start = float(np.mean(now)) if now is not None else (low + high) / 2
    return Lever(low, high, whole, key=key, start=float(min(max(round(start) if whole else start, low), high)))


def _choice_axis(plan: Plan, key: str, choices: list[Any], names: list[str]) -> Lever:
    now, read = value_of(plan, key), [value_of(changed(plan, {key: choice}), key) for choice in choices]
    if all(map(is_number, [now, *read])) and max(read) > min(read):
        costs = [abs(value - now) / (max(read) - min(read)) for value in read]
    else:
        costs = [float(value != now) for value in read]
    return Lever(
        0,
        len(choices) - 1,
        True,
        key=key,
        start=float(np.argmin(costs)),
        choices=tuple(choices),
        costs=tuple(costs),
        names=tuple(names),
    )


def own_levers(plan: Plan, taken: Collection[str]) -> dict[str, Any]:
    """The game's levers: every choice, and each number from half to double, or three either way, as the game allows."""
    levers: dict[str, Any] = {}
    for name, dial in plan.game.all_dials.items():
        now = plan.values[name]
        if dial.role != "lever" or name in taken or isinstance(now, tuple):
            continue
        if isinstance(dial, Switch | Choice):
            levers[name] = [option for option in options_of(dial) if _is_allowed(plan, name, option)]
        elif isinstance(dial, Whole | Number):
            least = 3 if isinstance(dial, Whole) else min(1.0, dial.high - dial.low) if not now else 0
            low, high = max(dial.low, now - max(least, abs(now) / 2)), min(dial.high, now + max(least, abs(now)))
            whole = isinstance(dial, Whole)
            axis = Lever(math.ceil(low) if whole else low, high, whole, key=name, start=now)
            inward = [axis.setting(at) for at in axis.levels(9)] if low < high else [now]
            levers[name] = tuple(
                next((end for end in ends if _is_allowed(plan, name, end)), now) for ends in (inward, inward[::-1])
            )
    if not (levers := {name: values for name, values in levers.items() if len(set(values)) > 1}):
        raise InputError(
            f"{plan.game.name} has no lever that is a number, a switch or a choice. Name the dials or cells to change."
        )
    return levers


def _is_allowed(plan: Plan, key: str, value: Any) -> bool:
    with contextlib.suppress(InputError):
        return bool(changed(plan, {key: value}))
    return False


class Space:
    def __init__(self, plan: Plan, allowed: Mapping[str, Any]) -> None:
        self.plan, self.axes = plan, []
        for key, given in proper_keys(plan, allowed, '{"end_page": (4, 9)}').items():
            if not (values.is_list(given) or isinstance(given, Mapping)) or not len(given):
                raise InputError(f"{key}: give a range as a tuple, (low, high), or choices as a list.")
            is_range = isinstance(given, tuple)
            self.axes.append(
                _range_axis(plan, key, given) if is_range else _choice_axis(plan, key, *named_values(key, given))
            )
        self.start: Point = tuple(axis.start for axis in self.axes)
        self._now = [value_of(plan, axis.key) for axis in self.axes]
        # The scenario as it stands may lie outside what is allowed.
        self.now: Point = () if self.settings(self.start) else self.start

    def settings(self, point: Point) -> dict[str, Any]:
        """Only what differs: a dial left where it was keeps its source, and any values for single seats."""
        return {
            axis.key: axis.setting(at)
            for axis, at, now in zip(self.axes, point, self._now, strict=False)
            if (axis.cost(at) if axis.choices else axis.setting(at) != now)
        }

    def names(self, point: Point) -> dict[str, str]:
        return {axis.key: axis.names[int(at)] for axis, at in zip(self.axes, point, strict=False) if axis.names}

    def distance(self, point: Point) -> float:
        return sum(axis.cost(at) for axis, at in zip(self.axes, point, strict=False))

    def moved(self, point: Point) -> set[int]:
        return {place for place, at in enumerate(point) if at != self.start[place]}

    def is_new_way(self, point: Point, others: Iterable[Point]) -> bool:
        """Whether it leaves alone some lever of each of the others."""
        return not any(self.moved(other) <= self.moved(point) for other in others)

    def at(self, point: Point, place: int, level: float) -> Point:
        return (*point[:place], level, *point[place + 1 :])

    def between(self, one: Point, other: Point, share: float) -> Point:
        return tuple(
            a if a == b else axis.rounded(a + share * (b - a)) for axis, a, b in zip(self.axes, one, other, strict=True)
        )

    def lines(self, points: Collection[Point]) -> list[tuple[int, Point]]:
        """For each range and each setting of the other levers: the range's place, and that setting."""
        ranges = [place for place, axis in enumerate(self.axes) if not axis.choices]
        return list(dict.fromkeys((at, self.at(point, at, self.start[at])) for point in points for at in ranges))

    def line(self, points: Iterable[Point], place: int, member: Point) -> list[Point]:
        """Those that differ from `member` in one lever at most, in order."""
        return sorted(point for point in points if self.at(point, place, member[place]) == member)

    def around(self, point: Point) -> list[Point]:
        """The point, and each lever moved alone from it."""
        alone = (self.at(point, place, level) for place, axis in enumerate(self.axes) for level in axis.levels(7))
        return list(dict.fromkeys([point, *alone]))

    def neighbours(self, point: Point, share: float) -> list[Point]:
        """Each lever that has moved: put back, and moved a share of its range either way."""
        found = []
        for place in sorted(self.moved(point) or range(len(point))):
            axis = self.axes[place]
            step = max(share * (axis.high - axis.low), 1.0 if axis.whole else 0.0)
            steps = [] if axis.choices else [axis.rounded(point[place] + way * step) for way in (-1, 1)]
            found += [self.at(point, place, level) for level in (axis.start, *steps)]
        return found

    def screen(self) -> list[Point]:
        """Each lever moved alone, and all together if that grid is small."""
        levels = [axis.levels(5) for axis in self.axes]
        grid = itertools.product(*levels) if math.prod(map(len, levels)) <= MOST_SCREENED else ()
        return list(dict.fromkeys([*self.around(self.start), *grid]))

    def alike(self, point: Point) -> Point:
        """With each cell at the median of those levers that are cells of its column."""
        cells = [None if axis.choices else cell_named(self.plan.game, axis.key) for axis in self.axes]
        columns = np.array([f"{cell.table.name}.{cell.column}" if cell else str(at) for at, cell in enumerate(cells)])
        medians = (float(np.median(np.array(point)[columns == column])) for column in columns)
        return tuple(axis.rounded(median) for axis, median in zip(self.axes, medians, strict=True))

    def differences_kept(self, point: Point) -> float:
        """How far the cells lie from the medians of their columns, as a share of how far they did at the start."""
        widths = np.array([axis.high - axis.low or 1 for axis in self.axes])
        before, after = (np.abs(np.subtract(each, self.alike(each)) / widths).sum() for each in (self.start, point))
        return float(after / before) if before else 1.0

    def spread(self, count: int = SPREAD) -> list[Point]:
        """The start, and settings from all over the ranges, which stand for all that a search may play."""
        places = np.random.default_rng(0).random((count - 1, len(self.axes)))
        return [self.start, *(values_at(self.axes, each) for each in places)]

    @property
    def needs_optimiser(self) -> bool:
        """Whether there are several levers, with settings that the screen leaves out."""
        counts = [axis.high - axis.low + 1 if axis.whole else math.inf for axis in self.axes]
        return sum(count > 1 for count in counts) > 1 and math.prod(counts) > len(self.screen())

    def evolve(self, start: Point, losses: Callable[[Sequence[Point]], list[float]], seed: int) -> Iterator[None]:
        """Ask for the losses of one generation of settings after another, until they stop falling."""
        best, stale = math.inf, 0
        for _, least in evolve(self.axes, start, losses, seed, boldness=0.75):
            best, stale = min(best, least), 0 if least < best else stale + 1
            if stale == PATIENCE:
                return
            yield
