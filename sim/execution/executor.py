"""Playing an analysis's variants on any workers, and merging their figures in a fixed order."""

import contextlib
import functools
import itertools
import os
import time
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sim.engines.columns import Batch
from sim.engines.plan import Plan
from sim.execution import reducers
from sim.execution.batch_cache import BatchCache
from sim.execution.job import Job, as_one_job
from sim.execution.pupils import with_players
from sim.execution.reducers import ALL, Tally, Total
from sim.execution.sizing import sized
from sim.execution.work import Piece, Task, Work
from sim.execution.workers import Workers, on_this_machine, workers_for
from sim.inputs.arguments import game_count, seed_or_new
from sim.kit._runtime.fingerprint import digest
from sim.kit._runtime.interrupts import Stop
from sim.kit.intervals import Estimate

# Finished answers are held until they are read, so workers are given only so much at a time.
BATCHES_PER_WORKER = 48
GAMES_IN_HAND = 20_000_000
BATCHES_IN_A_DASK_TASK = 128  # a scheduler takes about as long over a task as a worker does over a batch
THREADS_PAY_AFTER, PROCESSES_PAY_AFTER = 0.05, 3.0  # seconds of work; starting them takes about half that


@dataclass(frozen=True)
class Executor:
    """An analysis's games for each variant, its seed and its workers. Use it within `as_one_job`."""

    games: int
    seed: int
    workers: Workers

    @staticmethod
    def checked(
        games: Any,
        seed: Any,
        jobs: int | None,
        cluster: str | None,
        cache: str | os.PathLike[str] | None = None,
        *,
        plan: Plan | None = None,
        variants: float = 1,
    ) -> "Executor":
        """From the arguments as a user gave them. `plan` and `variants` are for `sized`."""
        count = sized(games, plan, variants) if plan else game_count(games)
        return Executor(count, seed_or_new(seed), workers_for(jobs, cluster, cache))

    def fresh_seed(self, *purpose: object) -> int:
        """A seed that shares no games with the user's, or with one for another purpose."""
        return int(digest(self.seed, *purpose), 16)

    def prepare(self, plans: Sequence[Plan]) -> None:
        """Have any learned player train on over some plans, which stand for all that the job is yet to play."""
        with_players(plans, self.workers, spanning=True)

    def stream(self, works: Sequence[Work]) -> Generator[tuple[int, Any], None, None]:
        """For each batch in order, the index of its work and its figure."""
        with contextlib.closing(self._figures(works, merging=False)) as figures:
            yield from ((place, figure) for place, _, figure in figures)

    def totals(self, works: Sequence[Work]) -> list[Any]:
        """For each work, the figures of all its batches, merged."""
        totals = []
        with contextlib.closing(self._figures(works, merging=True)) as figures:
            for _, parts in itertools.groupby(figures, key=lambda part: part[0]):
                total = Total()
                for _, batches, figure in parts:
                    total.add(figure, batches)
                totals.append(total.figure())
        return totals

    def _figures(self, works: Sequence[Work], *, merging: bool) -> Generator[tuple[int, int, Any], None, None]:
        with as_one_job() as job, job.step() as stop:
            works = self._with_players(works)
            if not self.workers.quiet:
                job.expect(sum(work.count * len(work.plans) for work in works))
            places = {work: place for place, work in enumerate(works)}
            for piece, figure in _Dispatch(works, self.workers, job, stop).figures(merging=merging):
                job.advance(_size(piece))
                yield places[piece.work], piece.batches, figure

    def _with_players(self, works: Sequence[Work]) -> Sequence[Work]:
        plans = list(dict.fromkeys(plan for work in works for plan in work.plans))
        if (ready := with_players(plans, self.workers)) is plans:
            return works
        instead = dict(zip(plans, ready, strict=True))
        return [replace(work, plans=tuple(instead[plan] for plan in work.plans)) for work in works]

    def tallies(
        self, plans: Sequence[Plan], *, games: int | None = None, seed: int | None = None, only: Sequence[str] = (ALL,)
    ) -> list[Tally]:
        """The metrics of each plan, or `only` some, all on the same deals."""
        seed, reduce = self.seed if seed is None else seed, reducers.tally_of(only)
        return self.totals([Work((plan,), seed, games or self.games, reduce) for plan in plans])

    def paired(self, plans: tuple[Plan, ...], only: Sequence[str] = (ALL,)) -> tuple[Tally, Tally, dict[str, Estimate]]:
        """Two plans on the same deals: the tally of each, and second minus first for every metric that both have."""
        reduce = functools.partial(reducers.paired, only=only)
        ((before, after, pairs),) = self.totals([Work(plans, self.seed, self.games, reduce)])
        return before, after, {name: pair.estimate() for name, pair in pairs.items()}


def play_with_events(plan: Plan, seed: int, games: range) -> Batch:
    """One batch, in this process, with every event."""
    with as_one_job() as job, job.step() as stop:
        (plan,) = with_players([plan], workers_for(None))
        job.engine(plan.game).prepare(plan, seed, stop)
        return job.engine(plan.game).play(plan, seed, games, stop, events=True)


def _size(piece: Piece) -> int:
    return len(piece.games) * len(piece.work.plans)


class _Dispatch:
    """Takes each batch of some works from the cache, or plays it: here while that is quicker, and then on workers."""

    def __init__(self, works: Sequence[Work], workers: Workers, job: Job, stop: Stop) -> None:
        self._works, self._workers, self._job, self._stop = works, workers, job, stop
        self._cache = BatchCache(workers.cache) if workers.cache else None
        plans = [plan for work in works for plan in work.plans]
        self._processes = any(job.engine(plan.game).needs_processes(plan) for plan in plans)
        if workers.cluster or (self._processes and workers.jobs != 1):
            for plan in plans:
                job.packer.check(plan)

    def figures(self, *, merging: bool) -> Iterator[tuple[Piece, Any]]:
        """With `merging`, a cluster's workers send one figure for a run of batches, which spares this process."""
        longest = 1
        if merging and self._workers.cluster:
            batches = sum(work.batch_count(self._job.engine(work.plans[0].game)) for work in self._works)
            longest = self._in_a_task(batches)
        pieces = self._pieces(longest)
        if not self._workers.cluster and self._workers.jobs in (None, 1):
            yield from self._here(pieces)
        while window := self._window(pieces):
            yield from self._shared_out(window)

    def _in_a_task(self, batches: int) -> int:
        """How many of so many batches a cluster's worker is given at a time."""
        assert self._workers.cluster
        return max(1, min(BATCHES_IN_A_DASK_TASK, batches // (3 * self._job.cluster(self._workers.cluster).width)))

    def _pieces(self, longest: int) -> Iterator[Piece]:
        prepared = set()
        for work in self._works:
            engine = self._job.engine(work.plans[0].game)
            keep = bool(self._cache) and not (work.events or work.playouts or work.fresh)
            for edges in work.runs(engine, 1 if keep else longest):
                self._stop.check()
                piece = Piece(work, edges, keep)
                for plan in () if self._is_kept(piece) else work.plans:
                    if plan not in prepared:
                        self._job.engine(plan.game).prepare(plan, work.seed, self._stop)
                        prepared.add(plan)
                yield piece

    def _is_kept(self, piece: Piece) -> bool:
        work, cache = piece.work, self._cache
        return bool(cache and piece.keep and all(cache.has(plan, work.seed, piece.games) for plan in work.plans))

    def _figure(self, piece: Piece, answer: tuple[Any, list[Batch]] | None = None) -> Any:
        """From a worker's answer; without one, from the cache or else by playing here."""
        work, cache = piece.work, self._cache
        if answer is None and cache and piece.keep:
            kept = [batch for plan in work.plans if (batch := cache.get(plan, work.seed, piece.games))]
            if len(kept) == len(work.plans):
                return work.reduce(work.plans, kept)
        figure, batches = answer or piece.play(self._job.engine, self._stop)
        for plan, batch in zip(work.plans, batches, strict=False):
            assert cache
            cache.put(plan, work.seed, piece.games, batch)
        return figure

    def _here(self, pieces: Iterator[Piece]) -> Iterator[tuple[Piece, Any]]:
        """Left to choose, stay in this process for as long as the rest looks too short to be worth sharing out."""
        worth = PROCESSES_PAY_AFTER if self._processes else THREADS_PAY_AFTER
        spent, done, total = 0.0, 0, sum(work.count * len(work.plans) for work in self._works)
        for piece in pieces:
            started = time.perf_counter()
            figure = self._figure(piece)
            spent, done = spent + time.perf_counter() - started, done + _size(piece)
            yield piece, figure
            if self._workers.jobs is None and spent / done * (total - done) > worth:
                return

    def _window(self, pieces: Iterator[Piece]) -> list[Piece]:
        if (first := next(pieces, None)) is None:
            return []
        address = self._workers.cluster
        most = BATCHES_PER_WORKER * (4 * self._job.cluster(address).width if address else self._workers.cores)
        window, games = [first], _size(first) // first.batches
        while len(window) < most and games < GAMES_IN_HAND and (piece := next(pieces, None)):
            window.append(piece)
            games += _size(piece) // piece.batches
        return window

    def _shared_out(self, window: list[Piece]) -> Iterator[tuple[Piece, Any]]:
        kept = list(map(self._is_kept, window))
        due = [piece for piece, is_kept in zip(window, kept, strict=True) if not is_kept]
        if self._workers.cluster:
            cluster = self._job.cluster(self._workers.cluster)
            starts = list(itertools.accumulate((piece.batches for piece in due), initial=0))
            each = self._in_a_task(starts[-1])
            shares = itertools.groupby(zip(starts, due, strict=False), key=lambda pair: pair[0] // each)
            tasks = [Task([piece for _, piece in share], self._job, self._stop).packed() for _, share in shares]
            answers = cluster.answers(tasks, self._stop)
        else:
            tasks = [Task([piece], self._job, self._stop) for piece in due]
            answers = on_this_machine(tasks, self._workers.cores, processes=self._processes)
        with contextlib.closing(answers):
            fresh = itertools.chain.from_iterable(answers)
            for piece, is_kept in zip(window, kept, strict=True):
                self._stop.check()
                yield piece, self._figure(piece, None if is_kept else next(fresh))
            if due:
                next(fresh, None)  # joblib warns of a generator that is closed before its end
