"""What is on the bench: a scenario, with the dials that have been moved and the sheets that have been edited."""

import contextlib
from collections.abc import Callable
from typing import Any

import pydantic

from sim.engines.plan import Plan
from sim.explorer.drafts import Draft, draft_of
from sim.kit._runtime.fingerprint import digest
from sim.kit.declaring.dials import Table
from sim.kit.errors import InputError, JobError
from sim.scenario.planning import changed, default_of, make_plan
from sim.scenario.scenario import Scenario, plan_of, scenario_of


def is_same(one: Plan, other: Plan) -> bool:
    """Equal scenarios may have been read before and after their code was saved."""
    codes = [[plan.game.home.code, *(part.code for part in plan.policy_parts)] for plan in (one, other)]
    return codes[0] == codes[1] and scenario_of(one) == scenario_of(other)


def tables_of(plan: Plan) -> dict[str, Table[Any]]:
    return {name: dial for name, dial in plan.game.all_dials.items() if isinstance(dial, Table)}


class KeptSetting(pydantic.BaseModel):
    """What a browser keeps over a reload. Each edited sheet goes with a digest of the one that it began as."""

    changes: dict[str, bool | int | float | str] = {}
    freed: list[str] = []
    edits: dict[str, tuple[str, Draft]] = {}


class Setting:
    """`plan` is the latest that was valid. `refusal` says why the present setting is not, if it is not."""

    def __init__(self, scenario: Scenario) -> None:
        self.base = self.plan = plan_of(scenario)
        self.refusal: Exception | None = None
        self.unread: Exception | None = None  # why the files cannot be read as they now are
        self.changes: dict[str, Any] = {}
        self._freed: set[str] = set()  # dials that the scenario sets, and that now follow their defaults
        self._edits: dict[str, tuple[str, Draft]] = {}
        self._unedited: dict[str, tuple[Any, Draft]] = {}

    @property
    def is_changed(self) -> bool:
        return bool(self.changes or self._freed or self._edits)

    def settle(self, moved: str = "") -> None:
        """Work out the plan. A dial that was `moved` back to its default follows the other dials again."""
        try:
            if self.unread:
                raise self.unread
            plan = self._planned(self._edits)
            dial = plan.game.all_dials.get(moved)
            is_own = moved in self.base.given and moved not in self._freed
            if (
                dial
                and moved in self.changes
                and not is_own
                and plan.values[moved] == default_of(plan.game, dial, plan.values)
            ):
                del self.changes[moved]
                plan = self._planned(self._edits)
        except (InputError, JobError) as error:
            self.refusal = error
        else:
            self.plan, self.refusal = plan, None

    def _planned(self, edits: dict[str, tuple[str, Draft]]) -> Plan:
        base, tables = self.base, tables_of(self.base)
        if self._freed:
            given = {name: value for name, value in base.given.items() if name not in self._freed}
            base = make_plan(base.reference, base.game, given, base.chosen)
        changes = self.changes | {name: draft.rows(tables[name]) for name, (_, draft) in edits.items()}
        return changed(base, changes) if changes else base

    def reset(self) -> None:
        self.changes, self._freed, self._edits = {}, set(), {}

    def pinned(self, start: Plan) -> list[str]:
        """The dials that are set, and whose defaults have moved since the start: a Stormy track on a Calm night."""
        now, dials = self.plan, self.plan.game.all_dials
        return [
            name
            for name in now.given
            if name in dials and start.values.keys() == now.values.keys()
            if (default := default_of(now.game, dials[name], now.values)) != now.values[name]
            and default != default_of(now.game, dials[name], start.values)
        ]

    def let_follow(self, names: list[str]) -> None:
        self._freed |= set(names)
        self.changes = {name: value for name, value in self.changes.items() if name not in names}
        self._edits = {name: edit for name, edit in self._edits.items() if name not in names}

    def draft(self, name: str) -> Draft:
        return self._edits[name][1] if name in self._edits else self._unedited_draft(name)

    def _unedited_draft(self, name: str) -> Draft:
        plan = self.base
        with contextlib.suppress(InputError, JobError):  # some dials are valid only with an edited sheet
            plan = self._planned({})
        if name not in self._unedited or self._unedited[name][0] != plan.values[name]:
            self._unedited[name] = plan.values[name], draft_of(plan, tables_of(plan)[name])
        return self._unedited[name][1]

    def _basis(self, name: str) -> str:
        draft = self._unedited_draft(name)
        return digest(draft.header, draft.lines)

    def edit(self, name: str, draft: Draft | None) -> None:
        """With None, the sheet goes back to what it was."""
        if draft and draft.is_edited:
            self._edits[name] = self._basis(name), draft
        else:
            self._edits.pop(name, None)

    def read_again(self, load: Callable[[], Scenario]) -> None:
        """What was just saved is newer than any edit or slider for the same dial."""
        try:
            before, self.base, self.unread = self.base, plan_of(load()), None
        except (InputError, JobError) as error:
            self.unread = error
            return
        now, self._unedited = self.base, {}
        saved = {name for name, value in before.values.items() if name not in now.values or now.values[name] != value}
        saved |= {"policy"} if now.policy_names != before.policy_names else set()
        self.changes = {name: value for name, value in self.changes.items() if name not in saved}
        self._freed -= saved
        self._keep_edits(self._edits)

    def _keep_edits(self, edits: dict[str, tuple[str, Draft]]) -> None:
        tables = tables_of(self.base)
        self._edits = {name: edit for name, edit in edits.items() if name in tables and edit[0] == self._basis(name)}

    def kept(self) -> KeptSetting:
        return KeptSetting(changes=self.changes, freed=sorted(self._freed), edits=self._edits)

    def recall(self, kept: KeptSetting, policies: list[str]) -> None:
        """It comes from a browser, so it may set only what a control could. A table's value would be a path."""
        dials = self.base.game.all_dials.keys() - tables_of(self.base).keys()
        self.changes = {
            name: value
            for name, value in kept.changes.items()
            if name in dials or (name == "policy" and value in policies)
        }
        self._freed = set(kept.freed)
        self._keep_edits(kept.edits)
