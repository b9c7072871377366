"""A game with its dials and policies: an immutable value that is also a TOML file."""

from __future__ import annotations

import functools
import importlib
import os
import pickle
from collections.abc import Mapping
from pathlib import Path
from types import FunctionType, MappingProxyType
from typing import TYPE_CHECKING, Any

from sim.engines.choosing import engine_for
from sim.engines.match import Match
from sim.engines.plan import Plan, PolicySpec
from sim.inputs.arguments import MOST_GAMES, argument, seed_or_new
from sim.inputs.dials import brief, plain
from sim.inputs.portable import path_from
from sim.inputs.scenario_files import read_scenario_file
from sim.inputs.writing import refuse_overwriting, replacing
from sim.kit._runtime.fingerprint import Fingerprinter
from sim.kit.declaring.description import Description
from sim.kit.declaring.rows import Rows
from sim.kit.errors import InputError, refuse
from sim.scenario.fits import with_stored_fit
from sim.scenario.keeping import kept_sheets, own_sheets, text_of
from sim.scenario.planning import changed, is_policy_key, plan_from, read_settings
from sim.scenario.policies import read_policies
from sim.scenario.provenance import input_records, inputs_frame
from sim.scenario.registry import find_game
from sim.scenario.versions import announced, remark_on, with_remarks

if TYPE_CHECKING:
    import pandas as pd


class Scenario:
    """A game with its dials and policies: an immutable value, checked here before any game is played.

    Parameters
    ----------
    game : str, path or game
        An installed game's name, "openspiel:NAME", the path of a .py file, or a game class or object.
    policy : str, function or list, optional
        How seats decide: a name such as "hold:at=25", a function, or one of these for each seat.
    **dials
        Any of the game's dials, `audience`, or a cell such as ``**{"treasures[anchor half].stars": 2}``. A table
        is read once, so later edits to its file do not change the scenario.

    Examples
    --------
    >>> calm = sim.Scenario("echo", accuracy=0.8)
    >>> calm.replace(night="stormy").dials["accuracy"]
    0.8
    """

    __slots__ = ("_plan",)
    _plan: Plan

    def __init__(self, game: str | os.PathLike[str] | Description, policy: Any = None, **dials: Any) -> None:
        self._plan = plan_from(game, policy, dials)

    @property
    def game(self) -> str:
        """The game's name, or the path of its file."""
        return self._plan.reference

    @property
    def dials(self) -> Mapping[str, Any]:
        """The value of every dial."""
        return MappingProxyType(self._plan.values)

    @property
    def policy(self) -> Any:
        """The policy in the form that `policy=` takes: one for all seats, or a list."""
        each = [_as_given(spec) for spec in self._plan.chosen]
        return each[0] if len(each) == 1 else each

    def inputs(self) -> pd.DataFrame:
        """Every dial with its value, and its source: rulebook, published, assumed or yours."""
        return inputs_frame(input_records(self._plan))

    def replace(self, **changes: Any) -> Scenario:
        """A copy with other dials or another `policy`. Defaults that depend on them are worked out again.

        The doubt of a fit goes with the copy, except for a fitted dial that you set here.
        """
        return scenario_of(changed(self._plan, changes))

    def start(self, seed: int | None = None, game: int = 0) -> Match:
        """Set up one game, to step through by hand.

        Parameters
        ----------
        seed : int, optional
            Without one, a seed is picked, and shown when the match is printed.
        game : int
            Which game of ``sim.run(scenario, seed=seed)`` it is.

        Returns
        -------
        Match
            It has `seat`, `legal`, `view()`, `play()`, `over`, `payoffs`, `events`, `row`, `state` and `copy()`.

        Examples
        --------
        >>> match = sim.Scenario("echo").start(seed=1)
        >>> match.play(match.legal[0])
        >>> while not match.over:
        ...     match.play()
        >>> len(match.payoffs)
        4
        """
        plan = self._plan
        if any(part.is_learned for part in plan.policy_parts):
            # Learning stands on this package, so it is found by name.
            (plan,) = importlib.import_module("sim.learning.on_demand").with_players([plan])
        return engine_for(plan.game).start(plan, seed_or_new(seed), argument("game", game, 0, MOST_GAMES))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Scenario:
        """Read a TOML file. Paths in it are relative to it."""
        file, problems = read_scenario_file(Path(path))
        folder = file.path.parent

        def attempt(key: str, read: Any) -> Any:
            try:
                return read()
            except InputError as error:
                problems.extend(f"{file.where(key)}: {line}" for line in str(error).splitlines())

        found = attempt("game", lambda: find_game(file.game, folder))
        if not found:
            refuse(problems)
        game = found[1]
        given: dict[str, Any] = {}
        for name, value in _flat(file.dials).items():
            one = functools.partial(read_settings, game, {}, {name: value}, folder)
            read = {name: value} if is_policy_key(name) else attempt(name, one) or {}
            problems += [
                f'{file.where(name)}: The dial "{key}" is set twice. Keep one.' for key in read if key in given
            ]
            given |= read
        chosen = (
            attempt("policy", lambda: read_policies(game, file.policy, folder)) if file.policy is not None else None
        )
        kept, remarks = attempt("sheets", lambda: kept_sheets(file, game, given)) or ({}, [])
        refuse(problems)
        plan = attempt("", lambda: plan_from(file.game, chosen, kept | given, folder))
        refuse(problems)
        if file.fitted is not None:
            plan = attempt("fitted", lambda: with_stored_fit(plan, file.fitted))
            refuse(problems)
        return scenario_of(announced(with_remarks(plan, remark_on(file, plan), *remarks)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a TOML file with the dials that were set. Tables go inside it, those that your game names too."""
        target = Path(path)
        text = text_of(self._plan, functools.partial(path_from, target.resolve().parent))
        spare_inputs(self._plan, target)
        with replacing(target) as draft:
            draft.write_text(text, encoding="utf-8")

    def _identity(self) -> tuple[Any, ...]:
        plan, home = self._plan, self._plan.game.home
        game = plan.reference if home.entry_point or home.file else home.token
        return game, tuple(plan.values.items()), tuple(map(str, plan.policies))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Scenario) or self._identity() != other._identity():
            return False
        mine, theirs = ([part for spec in each._plan.policies for part in spec.parts] for each in (self, other))
        return all(map(_same_code, mine, theirs))

    def __hash__(self) -> int:
        return hash(self._identity())

    def __copy__(self) -> Scenario:
        return self

    def __deepcopy__(self, _memo: object) -> Scenario:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        return _unpickled, (cloudpickle.dumps(self._plan),)

    def __repr__(self) -> str:
        settings = [
            f"{name}=<{brief(value)}>" if hasattr(value, "origin") else f"{name}={plain(value)!r}"
            for name, value in self._plan.given.items()
        ]
        return f"Scenario({', '.join([repr(self.game), *settings])}, policy={self.policy!r})"


def _flat(settings: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads an unquoted `policy.0.at = 15` as tables within tables."""
    flat = dict(settings)
    while nested := [key for key, value in flat.items() if is_policy_key(key) and isinstance(value, dict)]:
        for key in nested:
            flat |= {f"{key}.{inner}": value for inner, value in flat.pop(key).items()}
    return flat


def _as_given(spec: PolicySpec) -> Any:
    if all(part.named for part in spec.parts):
        return str(spec)
    return spec if spec.typed() or spec.player else spec.target


def _same_code(one: PolicySpec, other: PolicySpec) -> bool:
    """A function that was pickled by value is another object with the same code."""
    if one.player or other.player:
        return one.code == other.code
    if (one.named and other.named) or one.target is other.target:
        return True
    first, second = (getattr(spec.target, "py_func", spec.target) for spec in (one, other))
    if isinstance(first, FunctionType) and isinstance(second, FunctionType):
        return Fingerprinter().function(first) == Fingerprinter().function(second)
    return False


def _unpickled(plan: bytes) -> Scenario:
    return scenario_of(pickle.loads(plan))


def spare_inputs(plan: Plan, target: Path) -> None:
    """Refuse to write to a file that one of the plan's tables or its code came from."""
    tables = [value.file for value in plan.given.values() if isinstance(value, Rows)]
    tables += map(str, own_sheets(plan.game, plan.given).values())
    for file in filter(None, [*tables, plan.game.home.file, *(spec.file for spec in plan.policy_parts)]):
        refuse_overwriting(Path(file), target)


def scenario_of(plan: Plan) -> Scenario:
    scenario = object.__new__(Scenario)
    scenario._plan = plan
    return scenario


def plan_of(scenario: Scenario) -> Plan:
    if not isinstance(scenario, Scenario):
        raise InputError(f'Expected a scenario such as sim.Scenario("echo"), not {scenario!r}.')
    return scenario._plan
