"""The report as one HTML file that needs nothing else to open."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from sim.reporting import wording
from sim.reporting.history import Record, earlier_records
from sim.reporting.outputs import Body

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


def render(summary: Record, bodies: Mapping[str, Body], history: Sequence[Record]) -> str:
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
    return environment.get_template("report.html").render(report=summary, bodies=bodies, trends=trends, say=wording)
