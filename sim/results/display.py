"""How a result is shown: as text, as HTML and as a chart."""

from __future__ import annotations

import html
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.engines.columns import ColumnSpec
from sim.execution.reducers import Tally
from sim.inputs.dials import brief
from sim.kit import intervals
from sim.kit.errors import InputError, did_you_mean

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

MOST_BARS = 30


def heading(manifest: Mapping[str, Any]) -> str:
    settings = "".join(f", {record['dial']} {brief(record['value'])}" for record in manifest["inputs"] if record["set"])
    return (
        f"{manifest['title']}: {manifest['games']:,} games, seed {manifest['seed']}, "
        f"played by {', '.join(manifest['policies'])}{settings}"
    )


def metric_rows(tally: Tally) -> list[tuple[str, str, str, str]]:
    """Name, estimate, interval and meaning. A category's meaning is given once."""
    rows, explained = [], set()
    for name, metric in tally.metrics.items():
        if not metric.printed:
            continue
        estimate = tally[name]
        interval = f"{metric.say_value(estimate.low)} to {metric.say_value(estimate.high)}"
        meaning = "" if metric.about in explained else metric.about
        explained.add(metric.about)
        if estimate.n < tally.games:
            meaning += f" From the {estimate.n:,} games that have it."
        figures = (metric.say_value(estimate.estimate), interval) if estimate.n else ("none", "")
        rows.append((name, *figures, meaning))
    return rows


def remarks(manifest: Mapping[str, Any], tally: Tally) -> list[str]:
    assumed = [record["dial"] for record in manifest["inputs"] if record["source"] == "assumed"]
    assumptions = f"Intervals cover sampling error only. Assumed inputs: {', '.join(assumed)}." if assumed else ""
    stems = dict.fromkeys(metric.column.stem for metric in tally.metrics.values() if not metric.printed)
    by_seat = [
        f'Each seat\'s {stem} is not shown here; see result.seats or result.summary(by="{stem}").' for stem in stems
    ]
    read = [record.get("read") for record in manifest["inputs"]]
    return [remark for remark in (tally.unfinished(), *manifest["cautions"], *read, *by_seat, assumptions) if remark]


def as_text(manifest: Mapping[str, Any], tally: Tally) -> str:
    rows = [("metric", "estimate", "95% interval", ""), *metric_rows(tally)]
    name, value, interval = (max(len(row[place]) for row in rows) for place in range(3))
    table = [f"{row[0]:<{name}}  {row[1]:>{value}}  {row[2]:<{interval}}  {row[3]}".rstrip() for row in rows]
    return "\n".join([heading(manifest), "", *table, "", *remarks(manifest, tally)]).rstrip()


def as_data(manifest: Mapping[str, Any], tally: Tally) -> dict[str, Any]:
    return {
        **{key: manifest[key] for key in ("format", "game", "rules_version", "policies", "seed", "games", "headline")},
        "metrics": {name: {**tally[name]._asdict(), "about": metric.about} for name, metric in tally.metrics.items()},
        "inputs": {each["dial"]: {key: each[key] for key in ("value", "source")} for each in manifest["inputs"]},
        "remarks": remarks(manifest, tally),
        "versions": manifest["versions"],
    }


def as_html(manifest: Mapping[str, Any], tally: Tally) -> str:
    def line(cells: tuple[str, ...], tag: str) -> str:
        sides = ("left", "right", "right", "left")
        aligned = zip(sides, map(html.escape, cells), strict=True)
        return "<tr>" + "".join(f'<{tag} style="text-align:{side}">{cell}</{tag}>' for side, cell in aligned) + "</tr>"

    return (
        f'<div class="result tex2jax_ignore mathjax_ignore"><p><b>{html.escape(heading(manifest))}</b></p><table>'
        f"<thead>{line(('Metric', 'Estimate', '95% interval', 'Meaning'), 'th')}</thead>"
        f"<tbody>{''.join(line(row, 'td') for row in metric_rows(tally))}</tbody></table>"
        + "".join(f"<p><small>{html.escape(remark)}</small></p>" for remark in remarks(manifest, tally))
        + "</div>"
    )


def _featured(specs: tuple[ColumnSpec, ...]) -> ColumnSpec:
    contested = [spec for spec in specs if spec.kind == "winner" and len(spec.labels) > 1]
    categories = [spec for spec in specs if spec.kind == "category" and spec.name != "outcome"]
    decided_by_outcome = [spec for spec in specs if spec.name == "outcome" and "won" in spec.labels]
    return (contested or decided_by_outcome or categories or list(specs))[0]


def plot_column(ax: Axes | None, games: pd.DataFrame, specs: tuple[ColumnSpec, ...], name: str | None) -> Axes:
    """The share of games at each value of a column, with intervals."""
    import pandas as pd

    from sim.kit import charts

    by_name = {spec.name: spec for spec in specs}
    if name is not None and name not in by_name:
        raise InputError(f'There is no column "{name}".{did_you_mean(name, by_name)}')
    spec = by_name[name] if name else _featured(specs)
    column = games[spec.name].dropna()
    if spec.kind == "winner":
        counts = {f"seat {seat}": int((column == int(seat)).sum()) for seat in spec.labels}
    elif spec.kind in ("category", "rate") or column.nunique() <= MOST_BARS:
        counts = column.value_counts(sort=False).sort_index().to_dict()
    else:
        heights, edges = np.histogram(column.to_numpy(float), 15)
        counts = {f"{edges[i]:,.4g} to {edges[i + 1]:,.4g}": height for i, height in enumerate(heights)}
    if len(column) < len(games):
        counts["(none)"] = len(games) - len(column)
    table = pd.DataFrame([intervals.rate(count, len(games)) for count in counts.values()]).assign(value=list(counts))
    ax = charts.axes(ax, (7, 1.4 + 0.3 * len(table)))
    charts.bars(ax, table, "value", f"Share of {len(games):,} games, with 95% intervals")
    ax.set_ylabel(charts.plain(spec.name))
    if spec.kind == "winner":
        charts.limit(ax, "even share", x=1 / len(spec.labels))
    return ax
