"""Playing tasks on a Dask cluster."""

import contextlib
import logging
import operator
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any

from sim.kit._runtime.interrupts import Stop
from sim.kit.errors import InputError, JobError
from sim.scenario.user_code import engine_digest

CONNECT_SECONDS = 8
WORKER_SECONDS = 30


class Cluster:
    """A connection to a scheduler whose workers run this build. `width` is their number of threads."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self.width = max(1, sum(client.nthreads().values()))

    def answers(self, tasks: Sequence[Callable[[], Any]], stop: Stop) -> Generator[Any, None, None]:
        """Each task's answer, in order. Dask plays a task again if its worker dies."""
        import distributed

        futures = []
        try:
            futures = self._client.map(operator.call, tasks, pure=False)[::-1]
            while futures:
                done = threading.Event()
                futures[-1].add_done_callback(lambda _, done=done: done.set())
                while not (futures[-1].done() or done.wait(0.25)):
                    stop.check()
                    self._refuse_if_lost()
                yield futures.pop().result()
        except distributed.KilledWorker as error:
            raise JobError('Workers crashed. If they ran code of yours, try "boardsim check".') from error
        except (Exception, distributed.client.CancelledError) as error:
            lost = isinstance(error, OSError | distributed.client.CancelledError)
            self._refuse_if_lost(lost=lost)
            raise
        finally:
            for future in futures:
                future.release()

    def _refuse_if_lost(self, *, lost: bool = False) -> None:
        if lost or self._client.status != "running":
            raise JobError(f"The Dask scheduler at {self._address} went away. Start it, and run again.") from None


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    """Dask logs a traceback for each part of it that loses the scheduler."""
    logs = {log: log.level for log in map(logging.getLogger, ("distributed", "distributed.client"))}
    for log in logs:
        log.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for log, level in logs.items():
            log.setLevel(level)


@contextlib.contextmanager
def connected(address: str) -> Iterator[Cluster]:
    try:
        import distributed
    except ImportError:
        raise InputError('A cluster needs Dask. In the boardsim folder, run: pip install ".[cluster]"') from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except ValueError as error:
        raise InputError(f'cluster: "{address}" is not an address such as tcp://HOST:8786 ({error}).') from None
    except OSError as error:
        raise JobError(
            f'No Dask scheduler answered at {address} within {CONNECT_SECONDS} seconds. Is "dask scheduler" running?'
        ) from error
    with _quietly(), client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise JobError(f'The scheduler at {address} has no workers. Run "dask worker {address}".') from None

        # Defined here so that it travels by value, and can answer from a worker with no boardsim at all.
        def identity(dask_worker: distributed.Worker) -> tuple[str, str]:
            try:
                from sim.scenario.user_code import engine_digest as theirs
            except ImportError:
                return str(dask_worker.name), ""
            return str(dask_worker.name), theirs()

        answers = client.run(identity, on_error="ignore")
        if strangers := [f"{name} ({where})" for where, (name, code) in answers.items() if code != engine_digest()]:
            raise JobError(
                f"These workers run other boardsim code than this process, or none: {', '.join(strangers)}. "
                "Install the same build on each and restart it."
            )
        yield Cluster(client, address)
