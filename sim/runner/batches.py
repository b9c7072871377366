"""Cutting runs into batches and playing them on joblib's workers, in order and in bounded memory."""

import contextlib
import itertools
import math
import os
import pickle
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sim.kit.errors import InputError, JobError
from sim.kit.fingerprint import digest
from sim.runner.columns import Batch
from sim.runner.engine import Engine
from sim.runner.lanes import mode_of
from sim.runner.loop import Mode
from sim.runner.orphans import end_with_parent
from sim.runner.plan import Plan
from sim.runner.shelf import Shelf
from sim.runner.user_code import engine_digest, pack
from sim.runner.workers import Workers

# joblib holds finished results until they are read, so it is given only so many at a time.
BATCHES_PER_WORKER = 48
GAMES_IN_HAND = 20_000_000
BATCHES_IN_A_DASK_TASK = 64  # a scheduler takes about as long over a task as a worker does over a batch
PROCESSES_PAY_AFTER = 3.0  # seconds of work; starting them takes about half that


@dataclass(frozen=True)
class Work:
    """The same games, played under each of some plans."""

    plans: tuple[Plan, ...]
    seed: int
    count: int
    first: int = 0

    def ranges(self) -> Iterator[tuple[int, int]]:
        """The first game and length of each batch. Workers play no part, so sums come out the same for any."""
        pieces = min(self.count, max(_pieces(plan, self.count) for plan in self.plans))
        edges = (self.first + self.count * piece // pieces for piece in range(pieces + 1))
        return ((start, stop - start) for start, stop in itertools.pairwise(edges))


def _pieces(plan: Plan, count: int) -> int:
    modes = {mode_of(spec) for spec in plan.chosen}
    if any(spec.lookahead for spec in plan.chosen):
        size, least = plan.game.batch / 1024, 32
    elif Mode.PYTHON in modes:
        size, least = plan.game.batch / 8, 32
    elif Mode.BATCHED in modes:
        size, least = plan.game.batch * 4, 4
    else:
        unknown_pace = any(spec.file or not spec.named for spec in plan.chosen)
        size, least = plan.game.batch, 16 if unknown_pace else 1
    return max(math.ceil(count / size), least)


class Player:
    """Plays batches of one piece of work. It pickles as its plans, for workers in other processes."""

    def __init__(self, work: Work, shelf: Shelf | None) -> None:
        self.work, self.engines = work, [Engine(plan) for plan in work.plans]
        self.shelves = [shelf.of(plan, work.seed) for plan in work.plans] if shelf else []
        self._packed = b""

    def __call__(self, first: int, count: int) -> list[Batch]:
        return [engine.play(self.work.seed, first, count) for engine in self.engines]

    def __reduce__(self) -> tuple[Any, ...]:
        self._packed = self._packed or _packed(self.work)
        return RemotePlayer, (self._packed, engine_digest(), os.getpid())


_arrived: dict[str, Player] = {}


@dataclass(frozen=True)
class RemotePlayer:
    packed: bytes
    engine: str
    sender: int

    def __call__(self, first: int, count: int) -> list[Batch]:
        if self.engine != engine_digest():
            raise JobError("A worker runs other boardsim code than this process. Install the same on both.")
        if os.getppid() == self.sender:
            end_with_parent(self.sender)
        key = digest(self.packed)
        player = _arrived.get(key) or Player(pickle.loads(self.packed), None)
        _arrived.clear()
        _arrived[key] = player
        return player(first, count)


def _packed(work: Work) -> bytes:
    try:
        return pack(Work(work.plans, work.seed, 0))
    except Exception as error:
        raise InputError(
            f'The policy "{work.plans[0].policy_names}" or its game cannot be sent to workers ({error}). '
            "Keep open files, locks and connections out of it, or pass jobs=1."
        ) from error


@dataclass(frozen=True)
class Task:
    index: int
    player: Player
    first: int
    count: int

    def shelved(self) -> bool:
        return bool(self.player.shelves) and all(shelf.has(self.first, self.count) for shelf in self.player.shelves)

    def take(self) -> list[Batch]:
        found = [shelf.get(self.first, self.count) for shelf in self.player.shelves]
        return [batch for batch in found if batch] if all(found) else self.keep(self.player(self.first, self.count))

    def keep(self, batches: list[Batch]) -> list[Batch]:
        for shelf, batch in zip(self.player.shelves, batches, strict=False):
            shelf.put(self.first, self.count, batch)
        return batches


def play(works: Sequence[Work], workers: Workers) -> Iterator[tuple[int, list[Batch]]]:
    """Each batch in order: the index of its work, and its rows under each of that work's plans."""
    shelf = Shelf(workers.cache) if workers.cache else None
    in_python = [work for work in works if _in_python(work)]
    if workers.cluster or (in_python and workers.jobs != 1):
        for work in works if workers.cluster else in_python:
            _packed(work)  # refuse before any game is played

    def tasks() -> Iterator[Task]:
        for index, work in enumerate(works):
            player = Player(work, shelf)
            yield from (Task(index, player, first, count) for first, count in work.ranges())

    total = sum(work.count * len(work.plans) for work in works)
    with _progress(total, workers.quiet) as advance:
        for task, batches in _played(tasks(), workers, bool(in_python), total):
            advance(task.count * len(batches))
            yield task.index, batches


def _in_python(work: Work) -> bool:
    return any(mode_of(spec) in (Mode.PYTHON, Mode.BATCHED) for plan in work.plans for spec in plan.chosen)


def _played(tasks: Iterator[Task], workers: Workers, in_python: bool, total: int) -> Iterator[tuple[Task, list[Batch]]]:
    # Left to choose, stay in this process for as long as the rest looks too short to be worth sharing out.
    worth = PROCESSES_PAY_AFTER if in_python else 0.05
    spent, done = 0.0, 0
    while not workers.cluster and workers.jobs in (None, 1):
        if (task := next(tasks, None)) is None:
            return
        started = time.perf_counter()
        batches = task.take() if task.shelved() else task.keep(task.player(task.first, task.count))
        spent, done = spent + time.perf_counter() - started, done + task.count * len(batches)
        yield task, batches
        if workers.jobs is None and spent / done * (total - done) > worth:
            break
    yield from _shared_out(tasks, workers, in_python)


def _next_window(tasks: Iterator[Task], most: int) -> list[Task]:
    window, games = [], 0
    for task in itertools.islice(tasks, most):
        window.append(task)
        if (games := games + task.count * len(task.player.engines)) > GAMES_IN_HAND:
            break
    return window


def _shared_out(tasks: Iterator[Task], workers: Workers, in_python: bool) -> Iterator[tuple[Task, list[Batch]]]:
    import joblib

    with workers.pool(processes=in_python) as (parallel, width):
        while window := _next_window(tasks, width * BATCHES_PER_WORKER * (4 if workers.cluster else 1)):
            if workers.cluster:
                parallel.batch_size = max(1, min(BATCHES_IN_A_DASK_TASK, len(window) // (3 * width)))
            shelved = [task.shelved() for task in window]
            calls = [
                joblib.delayed(task.player)(task.first, task.count)
                for task, kept in zip(window, shelved, strict=True)
                if not kept
            ]
            results: Iterable[list[Batch]] = parallel(calls) if calls else ()
            fresh = iter(results)
            for task, kept in zip(window, shelved, strict=True):
                yield task, task.take() if kept else task.keep(next(fresh))
            next(fresh, None)  # joblib takes no new work until its generator has ended


@contextlib.contextmanager
def _progress(total: int, quiet: bool) -> Iterator[Callable[[int], object]]:
    if quiet or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=" games", unit_scale=True, delay=1.5, leave=False) as bar:
        yield bar.update
