"""A report file, read and checked in full before anything runs."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import nbformat
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from sim.analysis.core.bands import Band
from sim.engines.plan import Plan
from sim.execution.metrics import metric_named
from sim.inputs import limits, values
from sim.inputs.arguments import MOST_GAMES, seed_or_new
from sim.inputs.files import decode, line_of, parse_json, read_bytes, read_toml
from sim.inputs.values import Unreadable
from sim.kit.errors import InputError, did_you_mean, refuse
from sim.reporting.bundled import notebook_for
from sim.scenario.planning import changed, plan_from
from sim.scenario.scenario import Scenario, plan_of

FORMAT = 1
FOR_AUDIENCE, FOR_DIAGNOSIS = "audience", "diagnosis"  # tags on the parameters cell


def tags(cell: Any) -> list[str]:
    return list(cell.get("metadata", {}).get("tags", []))


def _number(low: float, high: float, *, whole: bool = False) -> BeforeValidator:
    def read(value: Any) -> Any:
        try:
            return values.number(value, low, high, whole=whole)
        except Unreadable as error:
            raise ValueError(str(error)) from None

    return BeforeValidator(read)


class Effort(BaseModel):
    """Keys that a report sets for all its chapters, and that a chapter may set for itself."""

    model_config = ConfigDict(extra="forbid")

    precision: Annotated[float, _number(1e-5, 0.5)] = 0.005
    games: Annotated[int | None, _number(1, MOST_GAMES, whole=True)] = None
    minimum_change: Annotated[float, _number(0, 1)] = 0.02
    timeout: Annotated[float, _number(1, 10**7)] = 3600


class ChapterKeys(Effort):
    name: str = ""
    game: str = ""
    scenario: str = ""
    policy: str | list[str] | None = None
    set: dict[str, Any] = {}
    notebook: str = ""
    targets: dict[str, Any] = {}


class ReportKeys(Effort):
    format: Annotated[int, Field(le=FORMAT)] = FORMAT
    title: str = "Balance report"
    seed: Annotated[int | None, _number(0, 2**53, whole=True)] = None
    keep: Annotated[int | None, _number(1, 10**6, whole=True)] = None
    chapter: Annotated[list[ChapterKeys], Field(min_length=1)]


@dataclass(frozen=True)
class Chapter:
    name: str
    slug: str
    plan: Plan
    notebook: Any  # read at the start, like the tables, so that an edit during the run changes nothing
    folder: Path  # where the notebook runs
    targets: Mapping[str, tuple[float, float]]
    effort: Effort

    @property
    def _parameters(self) -> list[Any]:
        return [cell for cell in self.notebook.cells if "parameters" in tags(cell)]

    @property
    def games(self) -> int | None:
        """Those behind each figure of the notebook, if it or the report file names a number."""
        typed = re.search(r"^games = (\d[\d_]*) *(#|$)", "\n".join(cell.source for cell in self._parameters), re.M)
        return self.effort.games or (int(typed[1]) if typed else None)

    @property
    def follows_verdict(self) -> bool:
        """Whether the notebook asks to be played for the audience of the verdict."""
        return any(FOR_AUDIENCE in tags(cell) for cell in self._parameters)

    @property
    def diagnoses(self) -> bool:
        """Whether the notebook asks for able players, and for the games behind the chapter's own figures."""
        return any(FOR_DIAGNOSIS in tags(cell) for cell in self._parameters)


@dataclass(frozen=True)
class Definition:
    title: str
    seed: int
    keep: int | None
    chapters: tuple[Chapter, ...]
    repeats: str = ""  # the earlier run that this plays again


def read_definition(path: Path) -> Definition:
    content, text = read_toml(path)
    try:
        keys = ReportKeys.model_validate(content)
    except ValidationError as error:
        refuse(_in_words(problem, path, text) for problem in error.errors())
    chapters: list[Chapter] = []
    problems = []
    for number, chapter in enumerate(keys.chapter, 1):
        try:
            chapters.append(_chapter(chapter, keys, path.parent, chapters))
        except InputError as error:
            problems += [f"{path}, chapter {number}: {line}" for line in str(error).splitlines()]
    refuse(problems)
    return Definition(keys.title, seed_or_new(keys.seed), keys.keep, tuple(chapters))


def _in_words(problem: Any, path: Path, text: str) -> str:
    place = problem["loc"]
    in_chapter = len(place) > 2 and isinstance(place[1], int)
    key = str(place[2] if in_chapter else place[0])
    where = f"{path}{line_of(key, text)}" + (f", chapter {place[1] + 1}" if in_chapter else "")
    if problem["type"] == "extra_forbidden":
        known = (ChapterKeys if in_chapter else ReportKeys).model_fields
        return f'{where}: there is no key "{key}".{did_you_mean(key, known)}'
    if key == "chapter":
        return f'{where}: give at least one [[chapter]], with a line such as game = "echo" under it.'
    return f'{where}: "{key}": {problem["msg"].removeprefix("Value error, ")}'


def _chapter(keys: ChapterKeys, report: ReportKeys, folder: Path, earlier: list[Chapter]) -> Chapter:
    if bool(keys.game) == bool(keys.scenario):
        raise InputError("give either game or scenario.")
    if keys.game:
        plan = plan_from(keys.game, keys.policy, keys.set, folder)
    else:
        changes = keys.set | ({"policy": keys.policy} if keys.policy else {})
        plan = changed(plan_of(Scenario.load(folder / keys.scenario)), changes, folder)
    names = [chapter.name for chapter in earlier]
    if keys.name in names:
        raise InputError(f'another chapter is called "{keys.name}". Rename one.')
    name = keys.name or _unused(plan.game.title if ":" in plan.game.name else plan.game.name.title(), names, " ")
    slug = _unused(re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")[:60] or "chapter", [c.slug for c in earlier], "-")
    notebook = folder / keys.notebook if keys.notebook else notebook_for(plan)
    effort = {key: getattr(keys if key in keys.model_fields_set else report, key) for key in Effort.model_fields}
    targets = dict(_target(plan, metric, band) for metric, band in keys.targets.items())
    return Chapter(
        name, slug, plan, _notebook(notebook), notebook.resolve().parent, targets, Effort.model_construct(**effort)
    )


def _unused(name: str, taken: list[str], joint: str) -> str:
    options = (name, *(f"{name}{joint}{number}" for number in range(2, len(taken) + 2)))
    return next(option for option in options if option not in taken)


def _target(plan: Plan, name: str, given: Any) -> tuple[str, tuple[float, float]]:
    band = Band.read(metric_named(plan.columns, name), given)
    if math.isinf(band.high - band.low):
        raise InputError(f"The target for {name} needs both ends here, as in [0.55, 0.75].")
    return band.metric.name, (band.low, band.high)


def _notebook(path: Path) -> Any:
    text = decode(read_bytes(path, limits.LOG_BYTES), path)
    parse_json(text, path)
    try:
        return nbformat.reads(text, as_version=4)
    except Exception as error:  # nbformat meets other JSON with whatever error comes first
        raise InputError(f"{path} is not a Jupyter notebook ({error}).") from None
