"""What an analysis asks to have played, and the tasks that workers are given."""

import functools
import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sim.engines.chance import FreshChance
from sim.engines.choosing import engine_for
from sim.engines.columns import Batch
from sim.engines.holdings import Following
from sim.engines.plan import Plan
from sim.engines.protocol import Engine
from sim.execution.job import Job
from sim.execution.orphans import end_with_parent
from sim.execution.packing import Parcel
from sim.execution.reducers import Total
from sim.kit._runtime.interrupts import Stop
from sim.kit.declaring.description import Description
from sim.kit.errors import JobError
from sim.scenario.user_code import engine_digest

Reducer = Callable[[Sequence[Plan], Sequence[Batch]], Any]
"""From the same games under each plan to a figure that `reducers.merged` can add up. It runs on the workers."""


def joined(batches: Sequence[Batch]) -> Batch:
    """The columns of consecutive batches, as one."""
    if len(batches) == 1:
        return batches[0]
    whole = Batch({name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]})
    whole.first = batches[0].first
    return whole


@dataclass(frozen=True, eq=False)
class Work:
    """The same games, played under each of some plans and then reduced.

    With `events`, the first plan's batches carry their events or holdings. With `playouts`, batches come from
    `Engine.play_on`. `fresh` says, for each plan, what chance is drawn anew.
    """

    plans: tuple[Plan, ...]
    seed: int
    count: int
    reduce: Reducer
    first: int = 0
    events: bool | Following = False
    playouts: int = 0
    fresh: tuple[FreshChance, ...] = ()

    def batch_count(self, engine: Engine) -> int:
        """Workers play no part in the cuts, so sums come out the same for any."""
        effort = self.count * max(1, 16 * self.playouts)
        return min(self.count, max(engine.batch_count(plan, effort) for plan in self.plans))

    def runs(self, engine: Engine, longest: int = 1) -> Iterator[tuple[int, ...]]:
        """The edges of its batches, in runs that `Total` can take: each is a power of two, and at most `longest`."""
        batches, done = self.batch_count(engine), 0
        while done < batches:
            length = 1 << (min(longest, batches - done).bit_length() - 1)
            yield tuple(self.first + self.count * edge // batches for edge in range(done, done + length + 1))
            done += length


@dataclass(frozen=True)
class Piece:
    """A batch of some work, or a run of batches that gives one figure. `edges` are where they start and end.

    With `keep`, a lone batch's rows come back beside its figure, for the batch cache.
    """

    work: Work
    edges: tuple[int, ...]
    keep: bool = False

    @property
    def games(self) -> range:
        return range(self.edges[0], self.edges[-1])

    @property
    def batches(self) -> int:
        return len(self.edges) - 1

    def play(self, engine_of: Callable[[Description], Engine], stop: Stop) -> tuple[Any, list[Batch]]:
        work, total = self.work, Total()
        for games in itertools.starmap(range, itertools.pairwise(self.edges)):
            batches = []
            for place, plan in enumerate(work.plans):
                engine: Any = engine_of(plan.game)
                if work.playouts:
                    batches.append(engine.play_on(plan, work.seed, games, stop, playouts=work.playouts))
                elif work.fresh:
                    batches.append(engine.play(plan, work.seed, games, stop, fresh=work.fresh[place]))
                else:
                    batches.append(engine.play(plan, work.seed, games, stop, events=not place and work.events))
            total.add(work.reduce(work.plans, batches))
        return total.figure(), batches if self.keep else []


@dataclass(frozen=True, eq=False)
class Task:
    """Pieces for one worker. A thread calls it as it is, and another process gets it as a parcel."""

    pieces: Sequence[Piece]
    job: Job = field(repr=False)
    stop: Stop

    def __call__(self) -> list[tuple[Any, list[Batch]]]:
        return [piece.play(self.job.engine, self.stop) for piece in self.pieces]

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial, (self.packed(),)

    def packed(self) -> Callable[[], list[tuple[Any, list[Batch]]]]:
        parcel = self.job.packer.pack(self.pieces, {plan for piece in self.pieces for plan in piece.work.plans})
        return functools.partial(_play_parcel, parcel, engine_digest(), os.getpid())


@functools.lru_cache(maxsize=8)
def _engine_here(game: Description, code: str) -> Engine:
    return engine_for(game)


def _play_parcel(parcel: Parcel, build: str, sender: int) -> list[tuple[Any, list[Batch]]]:
    if build != engine_digest():
        raise JobError("A worker runs other boardsim code than this process. Install the same on both.")
    if os.getppid() == sender:
        end_with_parent(sender)
    with Stop() as stop:
        return [piece.play(lambda game: _engine_here(game, parcel.code), stop) for piece in parcel.open()]
