"""One row's worth at one price after another, to find where it is in line with the rest."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sim.analysis.cards.components.verdicts import Line
from sim.analysis.cards.price.scale import Scale
from sim.kit.intervals import Estimate, Z

KEPT, MENDED, NEAREST, KNIFE_EDGE, HOPELESS = "kept", "mended", "nearest", "on a knife edge", "no price mends it"
LIVE, DECLINED, ABSENT = "live", "declined", "absent"
CLOSE = 0.25  # of the margin: near enough to the typical row to look no further
STRIDES_FOR_A_RANGE = 3


@dataclass(frozen=True)
class Point:
    """A row at one price. Players are offered it but have DECLINED it; or it is ABSENT, as when nobody can pay."""

    state: str
    strength: Estimate
    taken: float = math.nan  # the share of offers


@dataclass(frozen=True)
class RowSearch:
    """`at` gives the row's point at so many ticks. `sign` is 1 if more of the metric is stronger."""

    at: Callable[[int], Point]
    scale: Scale
    line: Line
    sign: int

    def _excess(self, ticks: int) -> tuple[float, float]:
        """How much stronger than a typical row it is, with the standard error. Out of play, it is as weak as can be."""
        if (point := self.at(ticks)).state != LIVE:
            return -math.inf, 0.0
        gap, error = self.line.gap(point.strength)
        return self.sign * gap, error

    def _steps(self, start: int, way: int, further: bool) -> Iterator[int]:
        """Ever longer strides, to the end of the scale; and, if `further`, on past its usual top."""
        scale, stride, ticks = self.scale, self.scale.stride, start
        for end in (scale.least,) if way < 0 else (scale.most, scale.utmost) if further else (scale.most,):
            while way * (end - ticks) > 0:
                ticks = start + way * min(stride, abs(end - start))
                yield ticks
                stride *= 2

    def fair(self, start: int) -> tuple[int, str]:
        """The price nearest to `start` at which a row that is out of line comes level, and how well it does."""
        side = 1 if self._excess(start)[0] > 0 else -1

        def is_level(ticks: int) -> bool:
            excess, error = self._excess(ticks)
            return side * excess <= CLOSE * self.line.margin + min(error, self.line.margin)

        for way in (side, -side):
            short = start
            for far in self._steps(start, way, further=side > 0 or start >= self.scale.most):
                if is_level(far):
                    while abs(far - short) > 1:
                        middle = (short + far) // 2
                        short, far = (short, middle) if is_level(middle) else (middle, far)
                    return self._better_of(short, far, start)
                short = far
            if short != start and self._is_in_line(short):
                return short, MENDED
            # A cost is tried one way only, unless that made things clearly worse, as with a price that is received.
            (first, first_error), (last, last_error) = self._excess(start), self._excess(short)
            if self.scale.is_a_cost and not side * (last - first) > Z * math.hypot(first_error, last_error):
                break
        return start, HOPELESS

    def _is_in_line(self, ticks: int, sure: float = 1) -> bool:
        excess, error = self._excess(ticks)
        return abs(excess) <= self.line.margin + sure * error

    def _better_of(self, short: int, far: int, start: int) -> tuple[int, str]:
        """Of two neighbouring prices, between which the row comes level."""
        best, other = sorted((short, far), key=lambda ticks: abs(self._excess(ticks)[0]))
        if self._is_in_line(best):
            return best, MENDED
        if (state := self.at(other).state) == LIVE:
            return best, NEAREST
        return (other, KNIFE_EDGE) if state == DECLINED and self.at(best).state == LIVE else (start, HOPELESS)

    def range_around(self, fair: int, former: int) -> tuple[int, int]:
        """Up to the first price on each side at which the row is out of play, or clearly out of line.

        A `former` price that was given up is one of those, although the strides may not reach it.
        """

        def end(way: int) -> int:
            steps, ticks = self._steps(fair, way, further=fair >= self.scale.most), fair
            for ticks in itertools.islice(steps, STRIDES_FOR_A_RANGE):
                if not self._is_in_line(ticks, Z):
                    return ticks - way
            return max(ticks, self.scale.most) if way > 0 else min(fair, self.scale.least)

        low, high = end(-1), end(1)
        return max(low, former + 1) if former < fair else low, min(high, former - 1) if former > fair else high
