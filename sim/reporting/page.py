"""The report as one HTML file that needs nothing else to open."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.ticker import MaxNLocator

from sim.inputs.portable import command_line
from sim.reporting import wording
from sim.reporting.history import Record, earlier_records
from sim.reporting.outputs import Body, download
from sim.scenario.keeping import CODE, SCENARIO, as_download

TREND_RUNS = 60
WIDTH, HEIGHT, MARGIN = 120, 28, 3


def _told_before(history: Sequence[Record], chapter: Record) -> list[Record]:
    """The figures of each run, this one last, that told the chapter for the same audience."""

    def audience(record: Record) -> str:
        return str((record.get("story") or record).get("audience", ""))

    records = [*(record for _, record in earlier_records(history, chapter)), chapter]
    return [wording.figures(record) for record in records if audience(record) == audience(chapter)]


def trend(runs: Sequence[Record], name: str) -> dict[str, str] | None:
    """The points of a small chart of one metric over the runs, with its interval as a band."""
    points = [figures[name] for figures in runs[-TREND_RUNS:] if name in figures]
    points = [point for point in points if point["low"] is not None and point["estimate"] is not None]
    if len(points) < 2:
        return None
    low, high = min(point["low"] for point in points), max(point["high"] for point in points)

    def line(key: str) -> list[str]:
        step, scale = (WIDTH - 2 * MARGIN) / (len(points) - 1), (HEIGHT - 2 * MARGIN) / ((high - low) or 1)
        return [f"{MARGIN + i * step:.1f},{HEIGHT - MARGIN - (p[key] - low) * scale:.1f}" for i, p in enumerate(points)]

    first, last = (wording.value(point["estimate"], point) for point in (points[0], points[-1]))
    return {
        "line": " ".join(line("estimate")),
        "band": " ".join([*line("low"), *reversed(line("high"))]),
        "words": f"{first} to {last} over {len(points)} runs",
    }


class Scale:
    """Where a verdict's band and some values lie along a scale, as percentages of its length."""

    def __init__(self, verdict: Record, values: Iterable[float | None]) -> None:
        ends = [end for end in (verdict["low"], verdict["high"], *values) if end is not None]
        margin = 0.15 * (max(ends) - min(ends)) or 0.1 * abs(ends[0]) or 1.0
        self._left = max(min(ends) - margin, 0) if min(ends) >= 0 else min(ends) - margin
        self._right = min(max(ends) + margin, 1) if verdict["rate"] else max(ends) + margin
        name, size = verdict["unit"] or (("%", 0.01) if verdict["rate"] else ("", 1))
        ticks = MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(self._left / size, self._right / size)
        self.ticks = [
            (self.at(tick * size), f"{tick:z,.6g}{'%' if name == '%' else ''}")
            for tick in ticks
            if self._left - 1e-9 <= tick * size <= self._right + 1e-9
        ]
        self.aim = self.stretch(verdict["low"], verdict["high"])

    def at(self, value: float) -> float:
        return round(100 * (value - self._left) / (self._right - self._left), 2)

    def stretch(self, low: float | None, high: float | None) -> tuple[float, float]:
        """An open end runs off the scale."""
        return 0 if low is None else self.at(low), 100 if high is None else self.at(high)


def _scenario_link(folder: Path) -> str:
    kept = [folder / SCENARIO, *sorted(file for file in folder.glob(f"{CODE}*/**/*") if file.is_file())]
    suffix, content = as_download({file.relative_to(folder).as_posix(): file.read_bytes() for file in kept})
    return download(content, folder.name + suffix, "The scenario" + (", with its code" if suffix == ".zip" else ""))


def render(summary: Record, bodies: Mapping[str, Body], history: Sequence[Record], draft: Path, out: Path) -> str:
    """`draft` holds the run's files, and `out` is where its folder will be."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    trends: dict[str, Any] = {}
    for chapter in summary["chapters"]:
        runs = _told_before(history, chapter)
        trends[chapter["slug"]] = {name: trend(runs, name) for name in wording.figures(chapter)}
    files = {slug: _scenario_link(draft / slug) for slug in trends}
    again = command_line("boardsim", "report", out / summary["run"] / "manifest.json", "--out", out)
    return environment.get_template("report.html").render(
        report=summary, bodies=bodies, trends=trends, say=wording, Scale=Scale, files=files, again=again
    )
