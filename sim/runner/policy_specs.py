"""What `policy=` may be, read into one checked description for each seat."""

import functools
import inspect
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from numba.core.registry import CPUDispatcher

from sim.inputs import values
from sim.inputs.dials import brief, read_single
from sim.inputs.values import Unreadable
from sim.kit.compiling import Kernel, is_kernel, parameter_hints
from sim.kit.dials import Choice, Dial, Number, Switch, Whole
from sim.kit.errors import InputError, did_you_mean
from sim.kit.game import Game
from sim.kit.policy import Lookahead, Parameter
from sim.kit.records import Record, Shaped, fields_of, is_enum, is_record
from sim.kit.sources import YOURS
from sim.runner.registry import policies_of
from sim.runner.user_code import code_digest, load_file

WITHOUT, ROLLOUT = "without", "rollout"
INT32 = 2**31 - 1


@dataclass(frozen=True)
class PolicySpec:
    """`name` is a registered name or "file.py:name". A function given as itself is not `named`."""

    name: str
    target: Callable[..., Any]
    named: bool = True
    file: Path | None = None
    code: str = ""  # a digest of that file
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    without: tuple[str, ...] = ()
    rollout: "PolicySpec | None" = None

    def __str__(self) -> str:
        settings = ",".join(f"{name}={value}" for name, value in self.typed().items())
        return f"{self.name}:{settings}" if settings else self.name

    def typed(self) -> dict[str, str]:
        typed = {
            name: repr(value) if isinstance(value, float) else brief(value) for name, value in self.settings.items()
        }
        if self.without:
            typed[WITHOUT] = "+".join(self.without)
        if self.rollout:
            typed[ROLLOUT] = self.rollout.name
            typed |= {f"{ROLLOUT}.{name}": value for name, value in self.rollout.typed().items()}
        return typed

    @property
    def short(self) -> str:
        """As `str`, without the file's folder."""
        return str(replace(self, name=self.name.replace(str(self.file), self.file.name))) if self.file else str(self)

    @property
    def mind(self) -> type[Record] | None:
        """The record in which a compiled policy keeps its parameters and its memory."""
        hints = parameter_hints(self.target) if is_kernel(self.target) else []
        return hints[3] if len(hints) > 3 else None

    @property
    def lookahead(self) -> str:
        """The name of the mind's Lookahead field, if it has one."""
        fields = fields_of(self.mind) if self.mind else {}
        return next((name for name, spec in fields.items() if spec.element is Lookahead), "")

    def parameters(self) -> dict[str, Dial[Any] | None]:
        """Each parameter as a dial; None where its type is unknown."""
        if is_kernel(self.target):
            declared = fields_of(self.mind) if self.mind else {}
            return {
                name: _as_dial(spec.element, spec.declared)
                for name, spec in declared.items()
                if spec.declared is not None and type(spec.declared) is not Shaped
            }
        try:
            signature = list(inspect.signature(self.target).parameters.values())
        except (TypeError, ValueError):
            return {}
        own = signature if isinstance(self.target, type) else signature[3:]
        # A whole default says little in Python, where `at=20` may well take 20.5.
        return {p.name: _as_dial(bool, p.default) if isinstance(p.default, bool) else None for p in own}

    def takes(self, name: str) -> bool:
        return name == WITHOUT or name in self.parameters() or bool(self.lookahead and name.split(".")[0] == ROLLOUT)


def _as_dial(kind: Any, declared: Any) -> Dial[Any]:
    spec = declared if isinstance(declared, Parameter) else Parameter((), declared, -math.inf, math.inf)
    if is_enum(kind):
        return Choice(kind(spec.default).name.lower(), "", YOURS, of=kind)
    if kind is bool:
        return Switch(spec.default, "", YOURS)
    if kind is float:
        return Number(spec.default, "", YOURS, low=spec.low, high=spec.high)
    return Whole(spec.default, "", YOURS, low=int(max(spec.low, -INT32)), high=int(min(spec.high, INT32)))


def read_policy(game: Game, policy: Any, folder: Path = Path()) -> PolicySpec:
    if isinstance(policy, PolicySpec):
        return policy
    if callable(policy):
        name = getattr(policy, "__name__", type(policy).__name__)
        return _checked(game, PolicySpec(name, _compiled_our_way(policy), named=False), {}, folder)
    if not isinstance(policy, str):
        raise InputError(f"A policy is a name, a function, or a list with one for each seat, not {policy!r}.")
    if in_file := re.fullmatch(r"([^=]*?\.py)(?::([^:]*))?(?::(.*))?", policy.strip(), re.I | re.S):
        spec, typed = _from_file(folder / in_file[1], (in_file[2] or "").strip()), in_file[3] or ""
    else:
        name, _, typed = (part.strip() for part in policy.partition(":"))
        known = policies_of(game)
        found = next((option for option in known if option.lower() == name.lower()), None)
        if found is None:
            raise InputError(
                f'{game.name} has no policy "{name}".{did_you_mean(name, known)} It has {", ".join(known)}.'
            )
        spec = PolicySpec(found, known[found])
    pairs = [part.partition("=") for part in typed.split(",") if part.strip()]
    settings = {name.strip(): value.strip() for name, _, value in pairs}
    if len(settings) < len(pairs) or not all(sign for _, sign, _ in pairs):
        raise InputError(f'Policy "{policy}": give each parameter once, as in "{spec.name}:a=1,b=2".')
    return _checked(game, spec, settings, folder)


@functools.lru_cache(maxsize=64)
def _as_kernel(function: Any) -> Kernel:
    return Kernel(function)


def _compiled_our_way(policy: Any) -> Any:
    return _as_kernel(policy.py_func) if type(policy) is CPUDispatcher else policy


def _from_file(path: Path, name: str) -> PolicySpec:
    module = load_file(path)
    if not callable(getattr(module, name, None)):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        raise InputError(f'{path} has no policy "{name}".{did_you_mean(name, own)} Write "{path.name}:NAME".')
    target = _compiled_our_way(getattr(module, name))
    return PolicySpec(f"{path.resolve()}:{name}", target, file=path.resolve(), code=code_digest(module))


def _checked(game: Game, spec: PolicySpec, settings: Mapping[str, Any], folder: Path) -> PolicySpec:
    if is_kernel(spec.target):
        hints = parameter_hints(spec.target)
        if len(hints) not in (3, 4) or not all(map(is_record, hints[3:])):
            raise InputError(f'Policy "{spec.short}" must take (view, legal, rng), and may add one annotated record.')
        if is_record(hints[0]) and hints[0]._dtype != game.view._dtype:
            raise InputError(f'Policy "{spec.short}" is written for the view of another game, not {game.name}.')
    spec = with_settings(game, spec, settings, folder)
    if spec.lookahead and not spec.rollout:
        spec = with_settings(game, spec, {ROLLOUT: usual_rollout(game)})
    return spec


def usual_rollout(game: Game) -> str:
    """Imagined games never leave compiled code, so a default policy in plain Python cannot play them."""
    return game.default_policy if is_kernel(policies_of(game).get(game.default_policy)) else "random"


def with_settings(game: Game, spec: PolicySpec, settings: Mapping[str, Any], folder: Path = Path()) -> PolicySpec:
    """The same policy with some parameters changed."""
    for name, value in sorted(settings.items(), key=lambda pair: pair[0] != ROLLOUT):
        if not spec.takes(name):
            known = [*spec.parameters(), *[ROLLOUT] * bool(spec.lookahead), WITHOUT]
            raise InputError(
                f'Policy "{spec.name}" has no parameter "{name}".{did_you_mean(name, known)} It has {", ".join(known)}.'
            )
        try:
            spec = _with_setting(game, spec, name, value, folder)
        except Unreadable as error:
            raise InputError(f'Policy "{spec.name}", parameter "{name}": {error}') from None
    return spec


def _with_setting(game: Game, spec: PolicySpec, name: str, value: Any, folder: Path) -> PolicySpec:
    if name == WITHOUT:
        kinds = [kind.name.lower() for kind in game.actions]
        typed = value if values.is_list(value) else values.text(value).split("+")
        return replace(spec, without=tuple(values.choice(kind, kinds) for kind in typed if kind not in ("", "none")))
    if name in spec.parameters():
        dial = spec.parameters()[name]
        return replace(spec, settings={**spec.settings, name: read_single(dial, value) if dial else _guessed(value)})
    if name == ROLLOUT:
        rollout = read_policy(game, value, folder) if value != spec.name else spec
        if not is_kernel(rollout.target) or rollout.lookahead:
            raise Unreadable("games are played out by a compiled policy that does not itself look ahead.")
        return replace(spec, rollout=rollout)
    base = spec.rollout or read_policy(game, usual_rollout(game))
    return replace(spec, rollout=with_settings(game, base, {name.partition(".")[2]: value}))


def _guessed(value: Any) -> Any:
    """A Python policy's parameter: a number if it reads as one."""
    if not isinstance(value, str):
        return value
    try:
        number = values.number(value, -math.inf, math.inf)
    except Unreadable:
        return {"true": True, "false": False}.get(value.lower(), value)
    return int(number) if re.fullmatch(r"[+-]?\d+", value) else number
