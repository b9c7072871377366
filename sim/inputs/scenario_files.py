"""Scenario files: a game, its policy and the dials that are set, as TOML."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sim.inputs import limits
from sim.inputs.files import line_of, read_toml
from sim.inputs.reading import LOG
from sim.kit.declaring.rows import name_key
from sim.kit.errors import did_you_mean, refuse

FORMAT, FITTED_FORMAT = 3, 2  # format 2 added [fitted], and format 3 rules_version and [sheets]
KEYS = ("format", "game", "rules_version", "policy", "set", "sheets", "fitted")


@dataclass(frozen=True)
class ScenarioFile:
    path: Path
    text: str
    game: str
    policy: Any
    dials: Mapping[str, Any]
    sheets: Mapping[str, Any]  # the tables that the game itself named, as they were
    fitted: Any
    format: int | None
    rules_version: Any

    def where(self, key: str) -> str:
        return f"{self.path}{line_of(key, self.text)}"


def read_scenario_file(path: Path) -> tuple[ScenarioFile, list[str]]:
    """The file, and those of its faults that do not stop the rest from being checked."""
    typed, text = read_toml(path)
    content = {name_key(key): value for key, value in typed.items()}
    file = ScenarioFile(
        path,
        text,
        game=content.get("game", ""),
        policy=content.get("policy"),
        dials=content.get("set", {}),
        sheets=content.get("sheets", {}),
        fitted=content.get("fitted"),
        format=content.get("format"),
        rules_version=content.get("rules version"),
    )
    problems = [
        f'{file.where(key)}: "{key}" is not a key of a scenario file.{did_you_mean(key, KEYS)} Dials go under [set].'
        for key in typed
        if name_key(key) not in map(name_key, KEYS)
    ]
    fatal = []
    if len(content) < len(typed):
        fatal.append(f"{path}: a key is written twice, in different case. Keep one.")
    if content.get("format", FORMAT) not in range(1, FORMAT + 1):
        fatal.append(
            f"{file.where('format')}: this boardsim reads formats 1 to {FORMAT}. Upgrade it to read this file."
        )
    if not file.game or not isinstance(content["game"], str):
        fatal.append(f'{file.where("game")}: name the game, as in game = "echo".')
    if not isinstance(file.dials, dict):
        fatal.append(f"{file.where('set')}: write [set] on a line of its own, with the dials under it.")
    if not isinstance(file.sheets, dict):
        fatal.append(f"{file.where('sheets')}: [sheets] is written by boardsim. Name a sheet under [set] instead.")
    if not isinstance(file.rules_version, int | float | str | None):
        fatal.append(f"{file.where('rules_version')}: write the version, as in rules_version = 2.")
    if fatal:
        refuse(problems + fatal)
    return file, problems


def scenario_text(
    game: str,
    rules_version: int,
    policy: str | list[str],
    dials: Mapping[str, Any],
    sheets: Mapping[str, Any],
    fitted: Mapping[str, Any] | None,
) -> str:
    import tomli_w

    content = {"format": FORMAT, "game": game, "rules_version": rules_version, "policy": policy, "set": dict(dials)}
    if sheets and len(tomli_w.dumps(sheets).encode()) > limits.SETTINGS_BYTES // 2:
        LOG.warning(
            "The sheets of %s are too large to go inside a scenario file, so it will follow edits to them.", game
        )
        sheets = {}
    return tomli_w.dumps(content | {key: part for key, part in (("sheets", sheets), ("fitted", fitted)) if part})
