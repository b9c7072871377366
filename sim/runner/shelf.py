"""Finished batches on disk, so that an interrupted job resumes and an unchanged one is quick."""

import contextlib
import json
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path

import numba
import numpy as np

from sim.inputs.dials import plain
from sim.kit.compiling import is_kernel
from sim.kit.fingerprint import Fingerprinter, digest
from sim.runner.columns import Batch
from sim.runner.plan import Plan
from sim.runner.policy_specs import PolicySpec
from sim.runner.registry import game_code
from sim.runner.user_code import engine_digest, pack, package_code
from sim.runner.writing import replacing

NAME = re.compile(r"(\.draft-\w+-)?[0-9a-f]{32}-\d+-\d+\.batch")


def _policy_code(spec: PolicySpec) -> str:
    own = spec.code or (package_code(spec.target) if spec.named else digest(pack(spec.target)))
    return own + (_policy_code(spec.rollout) if spec.rollout else "")


def code_key(plan: Plan) -> str:
    """A digest of all the code that plays a plan's games."""
    rules = plan.game
    # Files may have been edited since they were imported, so the loaded kernels count as well.
    kernels = [
        rules.start,
        rules.legal,
        rules.observe,
        rules.apply,
        rules.score,
        *(spec.target for spec in plan.chosen),
    ]
    loaded = Fingerprinter().value([each for each in kernels if is_kernel(each)])
    game = digest(game_code.get(rules) or package_code(rules.apply), loaded)
    return digest(
        engine_digest(), np.__version__, numba.__version__, game, *sorted(set(map(_policy_code, plan.chosen)))
    )


def plan_key(plan: Plan) -> str:
    """A digest of all that decides a plan's games: dials, data, policies and code."""
    dials = json.dumps({name: plain(value) for name, value in plan.values.items()})
    policies = (f"{spec.short} {_policy_code(spec)}" for spec in plan.policies)
    return digest(code_key(plan), plan.game.name, dials, plan.setup, *policies)


@dataclass(frozen=True)
class Shelf:
    folder: Path
    key: str = ""

    def of(self, plan: Plan, seed: int) -> "Shelf":
        return Shelf(self.folder, digest(plan_key(plan), seed))

    def _file(self, first: int, count: int) -> Path:
        return self.folder / f"{self.key}-{first}-{count}.batch"

    def has(self, first: int, count: int) -> bool:
        return self._file(first, count).exists()

    def get(self, first: int, count: int) -> Batch | None:
        """None if the file is missing or damaged."""
        try:
            checksum, _, payload = self._file(first, count).read_bytes().partition(b"\n")
            if checksum != digest(payload).encode():
                return None
            os.utime(self._file(first, count))
        except OSError:
            return None
        import pyarrow

        table = pyarrow.ipc.open_stream(payload).read_all()
        return {name: table[name].to_numpy() for name in table.column_names}

    def put(self, first: int, count: int, batch: Batch) -> None:
        import pyarrow

        table, sink = pyarrow.table(batch), pyarrow.BufferOutputStream()
        options = pyarrow.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
        with pyarrow.ipc.new_stream(sink, table.schema, options=options) as writer:
            writer.write_table(table)
        payload = sink.getvalue().to_pybytes()
        with replacing(self._file(first, count)) as draft:
            draft.write_bytes(digest(payload).encode() + b"\n" + payload)

    def prune(self, unused_days: float) -> None:
        """Remove the batches that nothing has read or written for some days, and no other file."""
        for file in self.folder.glob("*.batch"):
            with contextlib.suppress(OSError):
                if NAME.fullmatch(file.name) and time.time() - file.stat().st_mtime > unused_days * 86_400:
                    file.unlink()
