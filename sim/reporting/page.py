"""The report as one HTML file that needs nothing else to open."""

from collections.abc import Mapping, Sequence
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


def trend(records: Sequence[Record], name: str) -> dict[str, str] | None:
    """The points of a small chart of one metric over the runs, with its interval as a band."""
    points = [record["metrics"][name] for record in records[-TREND_RUNS:] if name in record["metrics"]]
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


def gauge(verdict: Record) -> dict[str, Any] | None:
    """Where a verdict's band, its worlds and its typical value lie along a scale, as percentages of its length."""
    if verdict["typical"] is None:
        return None
    ends = [verdict[key] for key in ("low", "high", "range_low", "range_high", "typical") if verdict[key] is not None]
    margin = 0.25 * (max(ends) - min(ends)) or 0.1 * abs(ends[0]) or 1.0
    left = max(min(ends) - margin, 0) if min(ends) >= 0 else min(ends) - margin
    right = min(max(ends) + margin, 1) if verdict["rate"] else max(ends) + margin
    ticks = [tick for tick in MaxNLocator(4).tick_values(left, right) if left - 1e-9 <= tick <= right + 1e-9]

    def at(value: float | None, otherwise: float = 0) -> float:
        return otherwise if value is None else round(100 * (value - left) / (right - left), 2)

    return {
        "aim": (at(verdict["low"]), at(verdict["high"], 100)),
        "worlds": (at(verdict["range_low"]), at(verdict["range_high"])),
        "typical": at(verdict["typical"]),
        "ticks": [(at(tick), f"{100 * tick:z.4g}%" if verdict["rate"] else f"{tick:z,.6g}") for tick in ticks],
    }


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
        records = [*(record for _, record in earlier_records(history, chapter)), chapter]
        trends[chapter["slug"]] = {name: trend(records, name) for name in chapter["metrics"]}
    files = {slug: _scenario_link(draft / slug) for slug in trends}
    again = command_line("boardsim", "report", out / summary["run"] / "manifest.json", "--out", out)
    return environment.get_template("report.html").render(
        report=summary, bodies=bodies, trends=trends, say=wording, gauge=gauge, files=files, again=again
    )
