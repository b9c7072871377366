"""Scenario files: a game, its policy and the dials that are set, as TOML."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sim.inputs.files import line_of, read_toml
from sim.kit.declaring.rows import name_key
from sim.kit.errors import did_you_mean, refuse

FORMAT, FITTED_FORMAT = 1, 2  # the second adds [fitted], and is written only for a scenario that has a fit
KEYS = ("format", "game", "policy", "set", "fitted")


@dataclass(frozen=True)
class ScenarioFile:
    path: Path
    text: str
    game: str
    policy: Any
    dials: Mapping[str, Any]
    fitted: Any = None

    def where(self, key: str) -> str:
        return f"{self.path}{line_of(key, self.text)}"


def read_scenario_file(path: Path) -> tuple[ScenarioFile, list[str]]:
    """The file, and those of its faults that do not stop the rest from being checked."""
    typed, text = read_toml(path)
    content = {name_key(key): value for key, value in typed.items()}
    file = ScenarioFile(
        path, text, content.get("game", ""), content.get("policy"), content.get("set", {}), content.get("fitted")
    )
    problems = [
        f'{file.where(key)}: "{key}" is not a key of a scenario file.{did_you_mean(key, KEYS)} Dials go under [set].'
        for key in typed
        if name_key(key) not in KEYS
    ]
    fatal = []
    if len(content) < len(typed):
        fatal.append(f"{path}: a key is written twice, in different case. Keep one.")
    if content.get("format", FORMAT) not in (FORMAT, FITTED_FORMAT):
        fatal.append(f"{file.where('format')}: this boardsim reads format 1 or 2. Upgrade it to read this file.")
    if not file.game or not isinstance(content["game"], str):
        fatal.append(f'{file.where("game")}: name the game, as in game = "echo".')
    if not isinstance(file.dials, dict):
        fatal.append(f"{file.where('set')}: write [set] on a line of its own, with the dials under it.")
    if fatal:
        refuse(problems + fatal)
    return file, problems


def scenario_text(
    game: str, policy: str | list[str], dials: Mapping[str, Any], fitted: Mapping[str, Any] | None = None
) -> str:
    import tomli_w

    content = {"format": FORMAT, "game": game, "policy": policy, "set": dict(dials)}
    return tomli_w.dumps(content | {"format": FITTED_FORMAT, "fitted": fitted} if fitted else content)
