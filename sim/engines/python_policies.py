"""What every engine needs to know of a policy in plain Python."""

import copy
import functools
import inspect
from collections.abc import Callable
from types import BuiltinFunctionType, FunctionType
from typing import Any

from sim.engines.plan import PolicySpec
from sim.kit.declaring.dials import Dial, Switch
from sim.kit.declaring.sources import YOURS


def parameters_of(policy: Callable[..., Any]) -> dict[str, Dial[Any] | None]:
    """The arguments of a class, or those of a function after `view`, `legal` and `rng`."""
    try:
        signature = list(inspect.signature(policy).parameters.values())
    except (TypeError, ValueError):
        return {}
    own = signature if isinstance(policy, type) else signature[3:]
    # A whole default says little in Python, where `at=20` may well take 20.5.
    return {each.name: Switch(each.default, "", YOURS) if isinstance(each.default, bool) else None for each in own}


def is_stateful(spec: PolicySpec) -> bool:
    return not isinstance(spec.target, FunctionType | BuiltinFunctionType)


def fresh_policy(spec: PolicySpec) -> Callable[..., Any]:
    """The policy with its parameters. An object is copied and a class is built, so that no game sees another's."""
    if isinstance(spec.target, type):
        return spec.target(**spec.settings)  # type: ignore[no-any-return]
    policy = copy.deepcopy(spec.target)
    return functools.partial(policy, **spec.settings) if spec.settings else policy
