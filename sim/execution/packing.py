"""Carrying plans, and the user's code in them, to workers in other processes."""

import contextlib
import functools
import io
import pickle
import sys
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sim.engines.plan import Plan
from sim.kit._runtime.fingerprint import digest
from sim.kit.errors import InputError
from sim.scenario.helper_modules import is_users_module

_lock = threading.RLock()


@dataclass(frozen=True)
class Parcel:
    """A pickle, within which a worker unpickles each game and policy only once. `code` is a digest of those."""

    content: bytes
    code: str

    def open(self) -> Any:
        return pickle.loads(self.content)


@functools.lru_cache(maxsize=16)
def _loaded(code: bytes) -> Any:
    return pickle.loads(code)


class Packer:
    """Pickles each game and policy once. So it serves one job, during which code does not change."""

    def __init__(self) -> None:
        self._code: dict[int, tuple[Any, bytes]] = {}

    def code_digest(self, plan: Plan, code: Any) -> str:
        """A digest of a game or a policy, with all of the user's that it reaches."""
        return digest(self._pickled(plan, code))

    def check(self, plan: Plan) -> None:
        """Refuse a plan that cannot travel."""
        for code in _code_in(plan):
            self._pickled(plan, code)

    def _pickled(self, plan: Plan, code: Any) -> bytes:
        import cloudpickle

        if id(code) not in self._code:
            try:
                with _users_modules_by_value():
                    self._code[id(code)] = code, cloudpickle.dumps(code)
            except Exception as error:
                raise InputError(
                    f'The policy "{plan.policy_names}" or its game cannot be sent to workers ({error}). '
                    "Keep open files, locks and connections out of it, or pass jobs=1."
                ) from error
        return self._code[id(code)][1]

    def pack(self, content: Any, plans: Iterable[Plan]) -> Parcel:
        """`plans` are those within the content."""
        import cloudpickle

        code = {id(each): self._pickled(plan, each) for plan in plans for each in _code_in(plan)}
        file = io.BytesIO()

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def reducer_override(self, value: object) -> Any:
                return (_loaded, (code[id(value)],)) if id(value) in code else super().reducer_override(value)

        with _users_modules_by_value():
            Pickler(file).dump(content)
        return Parcel(file.getvalue(), digest(*code.values()))


def _code_in(plan: Plan) -> list[Any]:
    return [plan.game, *(spec.target for spec in plan.policy_parts)]


@functools.lru_cache(maxsize=1)
def _users_modules(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if is_users_module(name)]


@contextlib.contextmanager
def _users_modules_by_value() -> Iterator[None]:
    """So that a worker neither needs their files nor runs an old import."""
    import cloudpickle

    with _lock:
        already = cloudpickle.list_registry_pickle_by_value()
        modules = {sys.modules[name] for name in _users_modules(tuple(sys.modules)) if name not in already}
        modules = {module for module in modules if sys.modules.get(module.__name__) is module}
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)
