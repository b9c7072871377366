"""A game with its dials and policies: an immutable value that is also a TOML file."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from sim.inputs.dials import brief, dial_named, plain, read_dial, read_given
from sim.inputs.scenario_files import read_scenario_file, scenario_text
from sim.kit.errors import InputError, refuse
from sim.runner.plan import Plan, make_plan
from sim.runner.policy_specs import PolicySpec, read_policy, with_settings
from sim.runner.registry import find_game, is_file
from sim.runner.writing import replacing

if TYPE_CHECKING:
    import pandas as pd


class Scenario:
    """`Scenario("echo", accuracy=0.8, policy="noisy")`: the game, then any dials and a policy.

    Everything is checked here, before any game is played. Tables are read once, so later edits to their
    files do not change the scenario.
    """

    __slots__ = ("_plan",)
    _plan: Plan

    def __init__(self, game: str | os.PathLike[str], policy: Any = None, **dials: Any) -> None:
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
        each = [str(spec) if spec.named else spec.target for spec in self._plan.chosen]
        return each[0] if len(each) == 1 else each

    def inputs(self) -> pd.DataFrame:
        """Every dial with its value, and its source: rulebook, published, assumed or yours."""
        from sim.runner.manifest import input_records, inputs_frame

        return inputs_frame(input_records(self._plan))

    def replace(self, **changes: Any) -> Scenario:
        """A copy with other dials or another `policy`. Defaults that depend on them are worked out again."""
        return scenario_of(changed(self._plan, changes))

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
        reference, game = found
        given = {
            name: attempt(name, lambda name=name: read_dial(dial_named(game, name), file.dials[name], folder))
            for name in file.dials
        }
        chosen = attempt("policy", lambda: _read_policies(game, file.policy, folder))
        refuse(problems)
        plan = attempt("", lambda: make_plan(reference, game, read_given(game, given), chosen))
        refuse(problems)
        return scenario_of(plan)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a TOML file with the dials that were set. Tables go inside it, so that it stands alone."""
        plan, target = self._plan, Path(path)
        if unnamed := [spec.name for spec in plan.chosen if not spec.named]:
            raise InputError(f'The policy {unnamed[0]} cannot be saved. Put it in a file and use "file.py:NAME".')

        def near(file: str | Path) -> str:
            return Path(os.path.relpath(file, target.resolve().parent)).as_posix()

        policies = [
            str(spec).replace(str(spec.file), near(spec.file)) if spec.file else str(spec) for spec in plan.chosen
        ]
        text = scenario_text(
            near(plan.reference) if is_file(plan.reference) else plan.reference,
            policies[0] if len(policies) == 1 else policies,
            {name: plain(value) for name, value in plan.given.items()},
        )
        with replacing(target) as draft:
            draft.write_text(text, encoding="utf-8")

    def _identity(self) -> tuple[Any, ...]:
        plan = self._plan
        policies = tuple((str(spec), None if spec.named else id(spec.target)) for spec in plan.policies)
        return plan.reference, tuple(plan.values.items()), policies

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scenario) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        settings = [
            f"{name}=<{brief(value)}>" if hasattr(value, "origin") else f"{name}={plain(value)!r}"
            for name, value in self._plan.given.items()
        ]
        return f"Scenario({', '.join([repr(self.game), *settings])}, policy={self.policy!r})"


def _read_policies(game: Any, policy: Any, folder: Path = Path()) -> tuple[PolicySpec, ...]:
    each = policy if isinstance(policy, list | tuple) else [game.default_policy if policy is None else policy]
    return tuple(read_policy(game, one, folder) for one in each)


def plan_from(game: Any, policy: Any, dials: Mapping[str, Any], folder: Path = Path()) -> Plan:
    reference, rules = find_game(game, folder)
    return make_plan(reference, rules, read_given(rules, dials, folder), _read_policies(rules, policy, folder))


def changed(plan: Plan, changes: Mapping[str, Any], folder: Path = Path()) -> Plan:
    """A plan with other dials, another `policy`, or other parameters of it under the keys `policy.NAME`."""
    game = plan.game
    dials = {name: value for name, value in changes.items() if name.partition(".")[0] != "policy"}
    chosen = _read_policies(game, changes["policy"], folder) if "policy" in changes else plan.chosen
    for key, value in changes.items():
        if key.startswith("policy."):
            name = key.removeprefix("policy.")
            # A parameter goes to the seats that have it. If none has, the first one says so.
            takers = [spec for spec in chosen if spec.takes(name)] or chosen
            chosen = tuple(with_settings(game, spec, {name: value}) if spec in takers else spec for spec in chosen)
    return make_plan(plan.reference, game, {**plan.given, **read_given(game, dials, folder)}, chosen)


def scenario_of(plan: Plan) -> Scenario:
    scenario = object.__new__(Scenario)
    scenario._plan = plan
    return scenario


def plan_of(scenario: Scenario) -> Plan:
    if not isinstance(scenario, Scenario):
        raise InputError(f'Expected a scenario such as sim.Scenario("echo"), not {scenario!r}.')
    return scenario._plan
