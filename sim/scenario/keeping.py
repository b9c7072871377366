"""A scenario as a file, and as a folder or a download that holds the user's game and policies too."""

import io
import os
import zipfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from sim.engines.plan import Plan
from sim.inputs.dials import plain, read_given
from sim.inputs.scenario_files import ScenarioFile
from sim.kit.declaring.description import Description
from sim.kit.declaring.dials import Table
from sim.kit.errors import InputError
from sim.scenario.fits import stored_fit
from sim.scenario.planning import default_of
from sim.scenario.registry import is_file
from sim.scenario.user_code import files_behind

SCENARIO, CODE = "scenario.toml", "code"


def own_sheets(game: Description, given: Mapping[str, Any]) -> dict[str, Path]:
    """The sheets that a user's game names for its tables, where neither `given` nor the audience replaces them."""
    audience = game.audience_in(given)
    replaced = {*given, *(audience.dials if audience else ())}
    defaults = {name: dial.default for name, dial in game.all_dials.items() if isinstance(dial, Table)}
    files = {name: each if isinstance(each, Path) else getattr(each, "file", "") for name, each in defaults.items()}
    return {name: Path(file) for name, file in files.items() if file and game.home.file and name not in replaced}


def _rows(game: Description, name: str) -> Any:
    return plain(default_of(game, game.all_dials[name], {}))


def kept_sheets(file: ScenarioFile, game: Description, given: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The tables that a file has kept, where the game's own sheets have changed since; and a remark on each."""
    now, remarks = own_sheets(game, given), []
    kept: dict[str, Any] = {}
    advice = "To play that as it now is, delete the table from the file's [sheets]."
    for name, rows in file.sheets.items():
        if name in given or (name in now and _rows(game, name) == rows):
            continue
        since = f"{now[name].name if name in now else 'the game'} has changed since"
        try:
            kept |= read_given(game, {name: rows}, file.path.parent)
        except InputError as error:
            raise InputError(f'{error}\nThe table "{name}" is kept as it was saved, and {since}. {advice}') from None
        remarks.append(f'{file.path.name} plays the table "{name}" as it was saved, and {since}. {advice}')
    return kept, remarks


def text_of(plan: Plan, place: Callable[[Path], str]) -> str:
    """The scenario's file. `place` gives the path by which it names one of the user's."""
    if unnamed := [spec for spec in plan.policy_parts if not spec.named]:
        way = 'Save it and use "player.npz"' if unnamed[0].player else 'Put it in a file and use "file.py:NAME"'
        raise InputError(f"The policy {unnamed[0].name} cannot be saved. {way}.")
    if not (plan.game.home.entry_point or plan.game.home.file):
        raise InputError(f'The game {plan.game.name} cannot be saved. Put it in a file and use Scenario("file.py").')
    policies = [spec.naming_files(place) for spec in plan.chosen]
    return ScenarioFile(
        game=place(Path(plan.reference)) if is_file(plan.reference) else plan.reference,
        rules_version=plan.game.version,
        policy=policies[0] if len(policies) == 1 else policies,
        dials={name: plain(value) for name, value in plan.given.items()},
        sheets={name: _rows(plan.game, name) for name in own_sheets(plan.game, plan.given)},
        fitted=stored_fit(plan),
    ).as_toml()


def whole_scenario(plan: Plan) -> dict[str, bytes]:
    """The files of a folder that plays the scenario anywhere: `scenario.toml`, and any of the user's under `code`."""
    named = {spec.file: spec.code for spec in plan.policy_parts if spec.file}
    if is_file(plan.reference):
        named[Path(plan.reference)] = plan.game.home.code
    contents: dict[Path, bytes] = {}
    for file, code in [*((sheet, "") for sheet in own_sheets(plan.game, plan.given).values()), *named.items()]:
        contents |= {each: held for each, held in files_behind(file, code).items() if not _is_private(each, file)}
    places = _laid_out({*contents, *named})
    files = {places[file]: held for file, held in sorted(contents.items())}
    return {SCENARIO: text_of(plan, places.__getitem__).encode(), **files}


def _is_private(file: Path, reader: Path) -> bool:
    """Such files as `.env` hold passwords, and a report is passed round."""
    return file != reader and any(part.startswith(".") for part in set(file.parts) - set(reader.parts))


def _laid_out(files: Iterable[Path]) -> dict[Path, str]:
    """They keep their places among one another, so that the paths in the code still lead somewhere."""
    places: dict[Path, str] = {}
    for number, drive in enumerate(sorted({file.anchor for file in files}), 1):
        on_it = [file for file in files if file.anchor == drive]
        root, folder = os.path.commonpath([file.parent for file in on_it]), CODE if number == 1 else f"{CODE}-{number}"
        places |= {file: f"{folder}/{file.relative_to(root).as_posix()}" for file in on_it}
    return places


def as_download(files: dict[str, bytes]) -> tuple[str, bytes]:
    """The suffix and the content of one file that holds a whole scenario."""
    if len(files) == 1:
        return ".toml", files[SCENARIO]
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, held in files.items():
            archive.writestr(name, held)
    return ".zip", content.getvalue()
