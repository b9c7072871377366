"""A seat's stream for Python policies, with the methods of a NumPy Generator."""

from typing import Any

import numpy as np

from sim.kit.compiled.streams import GAMMA, UNIT
from sim.kit.python.streams import WORD, mix

STEP = int(GAMMA)


class SeatRng:
    """`random()`, `integers(n)` and `choice(legal)` draw what `uniform`, `below` and `pick` would in a kernel.

    Any other method or form runs on a NumPy Generator seeded by one draw.
    """

    def __init__(self, stream: Any) -> None:
        self._stream = stream  # the words of an Rng record

    def _next(self) -> int:
        stream = self._stream
        word: int = stream[2]
        position = stream[1] = (stream[1] + STEP) & WORD
        stream[2] = mix(position)
        return word

    def _generator(self) -> Any:
        return np.random.default_rng(self._next())

    def random(self, *more: Any, **named: Any) -> Any:
        return self._generator().random(*more, **named) if more or named else (self._next() >> 11) * UNIT

    def integers(self, low: Any, high: Any = None, *more: Any, **named: Any) -> Any:
        start, stop = (0, low) if high is None else (low, high)
        if more or named or not (isinstance(start, int) and isinstance(stop, int) and start < stop):
            return self._generator().integers(low, high, *more, **named)
        return start + ((self._next() * (stop - start)) >> 64)

    def choice(self, a: Any, *more: Any, **named: Any) -> Any:
        if more or named or not isinstance(a, tuple | list | range) or not a:
            return self._generator().choice(a, *more, **named)
        return a[(self._next() * len(a)) >> 64]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.random.Generator, name):
            raise AttributeError(f"rng has no method {name!r}")
        return lambda *more, **named: getattr(self._generator(), name)(*more, **named)


class BatchRng:
    """One stream for each game of a batch. Every method gives one value for each game."""

    def __init__(self, positions: Any) -> None:
        self._positions, self.drew = positions, False

    def _next(self) -> Any:
        words, self.drew = mix(self._positions), True
        self._positions += GAMMA
        return words

    def _check(self, size: Any) -> None:
        if size not in (None, len(self._positions), self._positions.shape):
            raise ValueError("rng gives one value for each game; call it again for more")

    def random(self, size: Any = None) -> Any:
        self._check(size)
        return (self._next() >> 11) * UNIT

    def integers(self, low: Any, high: Any = None, size: Any = None) -> Any:
        self._check(size)
        start, stop = (0, low) if high is None else (low, high)
        word, span = self._next(), np.asarray(stop - start)
        if ((span < 1) | (span >= 2**32)).any():
            raise ValueError("integers needs from 1 to 2**32 - 1 values to choose from")
        span = span.astype(np.uint64)
        return start + (((word >> 32) * span + (((word & 0xFFFFFFFF) * span) >> 32)) >> 32).astype(np.int64)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        from scipy import special

        return loc + scale * special.ndtri(np.maximum(self.random(size), UNIT))

    def choice(self, legal: Any) -> Any:
        """One legal action for each game."""
        return legal[np.arange(len(legal)), self.integers((legal >= 0).sum(axis=1))]
