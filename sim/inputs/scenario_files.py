"""Scenario files: a game, its policy and the dials that are set, as TOML."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sim.inputs import limits
from sim.inputs.files import line_of, read_toml
from sim.inputs.reading import LOG
from sim.kit.declaring.rows import name_key
from sim.kit.errors import did_you_mean, refuse

FORMATS = _, FITTED_FORMAT, FORMAT = 1, 2, 3  # format 2 added [fitted], and format 3 rules_version and [sheets]
KEYS = ("format", "game", "rules_version", "policy", "set", "sheets", "fitted")


@dataclass(frozen=True)
class ScenarioFile:
    path: Path = Path()
    text: str = ""  # as it was read
    game: str = ""
    policy: Any = None
    dials: Mapping[str, Any] = field(default_factory=dict)
    sheets: Mapping[str, Any] = field(default_factory=dict)  # the tables that the game itself named, as they were
    fitted: Any = None
    format: int | None = None
    rules_version: Any = None

    def where(self, key: str) -> str:
        return f"{self.path}{line_of(key, self.text)}"

    def as_toml(self) -> str:
        """In today's format."""
        import tomli_w

        content = {"format": FORMAT, "game": self.game, "rules_version": self.rules_version, "policy": self.policy}
        parts = {"set": self.dials, "sheets": self.sheets, "fitted": self.fitted}
        if len(tomli_w.dumps(self.sheets).encode()) > limits.SETTINGS_BYTES // 2:
            LOG.warning("The sheets of %s are too large for a scenario file, so it will follow their edits.", self.game)
            del parts["sheets"]
        return tomli_w.dumps(content | {key: part for key, part in parts.items() if part or key == "set"})


def read_scenario_file(path: Path) -> tuple[ScenarioFile, list[str]]:
    """The file, and those of its faults that do not stop the rest from being checked."""
    typed, text = read_toml(path)
    keys = {key: name_key(key).replace(" ", "_") for key in typed}
    content = {"dials" if keys[key] == "set" else keys[key]: typed[key] for key in typed if keys[key] in KEYS}
    file = ScenarioFile(path, text, **content)
    problems = [
        f'{file.where(key)}: "{key}" is not a key of a scenario file.{did_you_mean(key, KEYS)} Dials go under [set].'
        for key in typed
        if keys[key] not in KEYS
    ]
    checks = [
        ("", len(set(keys.values())) == len(keys), "a key is written twice, in different case. Keep one."),
        ("format", file.format in (None, *FORMATS), f"this boardsim reads formats 1 to {FORMAT}. Upgrade it."),
        ("game", file.game and isinstance(file.game, str), 'name the game, as in game = "echo".'),
        ("set", isinstance(file.dials, dict), "write [set] on a line of its own, with the dials under it."),
        ("sheets", isinstance(file.sheets, dict), "[sheets] is written by boardsim. Name a sheet under [set] instead."),
        ("rules_version", isinstance(file.rules_version, int | float | str | None), "write it as rules_version = 2."),
    ]
    if fatal := [f"{file.where(key) if key else path}: {advice}" for key, sound, advice in checks if not sound]:
        refuse(problems + fatal)
    return file, problems
