"""Finished batches on disk, so that an interrupted job resumes and an unchanged one is quick."""

import contextlib
import functools
import json
import os
import re
import time
from pathlib import Path
from typing import Any

from sim.engines.columns import Batch
from sim.engines.plan import Plan, PolicySpec
from sim.execution.job import Job, as_one_job
from sim.inputs.dials import plain
from sim.inputs.writing import replacing
from sim.kit._runtime.fingerprint import digest
from sim.kit.declaring.rows import Rows
from sim.scenario.user_code import engine_digest, package_code, package_digest

NAME = re.compile(r"(\.draft-\w+-)?[0-9a-f]{32}-\d+-\d+\.batch")


def _policy_code(plan: Plan, spec: PolicySpec, job: Job) -> str:
    return "".join(
        part.code or (package_code(part.target) if part.named else job.packer.code_digest(plan, part.target))
        for part in spec.parts
    )


def code_key(plan: Plan) -> str:
    """A digest of all the code that plays a plan's games."""
    home = plan.game.home
    package = re.split(r"[.:]", home.entry_point)[0]
    with as_one_job() as job:
        game = package_digest(package) if package else home.code or job.packer.code_digest(plan, plan.game)
        policies = sorted({_policy_code(plan, spec, job) for spec in plan.chosen})
        # Files may have been edited since they were imported, so the loaded code counts as well.
        return digest(engine_digest(), game, job.engine(plan.game).code(plan), *policies)


@functools.lru_cache(maxsize=512)
def _table_digest(rows: Rows[Any], _row: type, _stated_types: str) -> str:
    """Remembered, since most variants of a scenario share most of its tables."""
    return digest(json.dumps(plain(rows)))


def _in_a_key(value: Any) -> Any:
    if isinstance(value, Rows) and value:
        return _table_digest(value, value[0].__class__, str(value._types))
    return plain(value)


def plan_key(plan: Plan) -> str:
    """A digest of all that decides a plan's games: dials, data, policies and code."""
    dials = json.dumps({name: _in_a_key(value) for name, value in plan.values.items()})
    with as_one_job() as job:
        policies = [f"{spec.short} {_policy_code(plan, spec, job)}" for spec in plan.policies]
        return digest(code_key(plan), plan.game.name, dials, job.engine(plan.game).setup_digest(plan), *policies)


class BatchCache:
    """The rows of batches, a file each."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._key = folder, functools.cache(plan_key)

    def _file(self, plan: Plan, seed: int, games: range) -> Path:
        return self._folder / f"{digest(self._key(plan), seed)}-{games.start}-{len(games)}.batch"

    def has(self, plan: Plan, seed: int, games: range) -> bool:
        return self._file(plan, seed, games).exists()

    def get(self, plan: Plan, seed: int, games: range) -> Batch | None:
        """None if the file is missing or damaged."""
        file = self._file(plan, seed, games)
        try:
            checksum, _, payload = file.read_bytes().partition(b"\n")
            if checksum != digest(payload).encode():
                return None
            os.utime(file)
        except OSError:
            return None
        import pyarrow

        table = pyarrow.ipc.open_stream(payload).read_all()
        batch = Batch({name: table[name].to_numpy() for name in table.column_names})
        batch.first = games.start
        return batch

    def put(self, plan: Plan, seed: int, games: range, batch: Batch) -> None:
        import pyarrow

        table, sink = pyarrow.table(dict(batch)), pyarrow.BufferOutputStream()
        options = pyarrow.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
        with pyarrow.ipc.new_stream(sink, table.schema, options=options) as writer:
            writer.write_table(table)
        payload = sink.getvalue().to_pybytes()
        with replacing(self._file(plan, seed, games)) as draft:
            draft.write_bytes(digest(payload).encode() + b"\n" + payload)

    def prune(self, unused_days: float) -> None:
        """Remove the batches that nothing has read or written for some days, and no other file."""
        for file in self._folder.glob("*.batch"):
            with contextlib.suppress(OSError):
                if NAME.fullmatch(file.name) and time.time() - file.stat().st_mtime > unused_days * 86_400:
                    file.unlink()
