"""Playing batches on a Dask cluster, through joblib's backend for it."""

import contextlib
from collections.abc import Iterator

from sim.kit.errors import InputError, JobError
from sim.runner.user_code import engine_digest

CONNECT_SECONDS = 8
WORKER_SECONDS = 30


@contextlib.contextmanager
def dask_backend(address: str) -> Iterator[int]:
    """Make the cluster joblib's backend, and give its number of threads."""
    import joblib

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
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise JobError(f'The scheduler at {address} has no workers. Run "dask worker {address}".') from None

        # Defined here so that it travels by value, and can answer from a worker with no boardsim at all.
        def identity(dask_worker: distributed.Worker) -> tuple[str, str]:
            try:
                from sim.runner.user_code import engine_digest as theirs
            except ImportError:
                return str(dask_worker.name), ""
            return str(dask_worker.name), theirs()

        answers = client.run(identity, on_error="ignore")
        if strangers := [f"{name} ({where})" for where, (name, code) in answers.items() if code != engine_digest()]:
            raise JobError(
                f"These workers run other boardsim code than this process, or none: {', '.join(strangers)}. "
                "Install the same build on each and restart it."
            )
        with joblib.parallel_config(backend="dask", client=client, wait_for_workers_timeout=WORKER_SECONDS):
            yield max(1, sum(client.nthreads().values()))
