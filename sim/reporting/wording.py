"""A summary's figures in words, for the page, the Markdown and the terminal alike."""

import re
from collections.abc import Iterator

from sim.reporting.history import Record


def value(number: float | None, metric: Record) -> str:
    return "none" if number is None else f"{number:.1%}" if metric["rate"] else f"{number:z,.2f}"


def span(low: float | None, high: float | None, metric: Record) -> str:
    return "unknown" if low is None or high is None else f"{value(low, metric)} to {value(high, metric)}"


def over_assumptions(metric: Record) -> str:
    low, high = metric["assumed_low"], metric["assumed_high"]
    return "no detectable change" if low is not None and low == high == metric["estimate"] else span(low, high, metric)


def verdict(summary: Record) -> str:
    chapters = summary["chapters"]
    failed = [chapter["name"] for chapter in chapters if chapter["status"] == "failed"]
    judged = [target["status"] for chapter in chapters for target in chapter["targets"]]
    compared = [chapter for chapter in chapters if chapter["changes"]]
    moved = [chapter["name"] for chapter in compared if chapter["changes"]["flagged"]]
    counts = [f"{judged.count(status)} {status}" for status in ("met", "missed", "undecided") if status in judged]
    sentences = [
        f"Failed: {', '.join(failed)}." if failed else "Every chapter finished.",
        f"Targets: {', '.join(counts)}." if judged else "No targets are set.",
        f"Balance moved since the last run in: {', '.join(moved)}."
        if moved
        else "No change is flagged since the last run.",
    ]
    return " ".join(sentences if compared else sentences[:2])


def alerts(chapter: Record) -> Iterator[tuple[str, str]]:
    """What a reader must not miss, each with its kind."""
    if chapter["status"] == "failed":
        yield "failed", f"This chapter failed. {chapter['error']}"
        return
    for target in chapter["targets"]:
        metric = chapter["metrics"][target["metric"]]
        yield (
            target["status"],
            f"Target {target['status']}: {target['metric']} should be {span(target['low'], target['high'], metric)}, "
            f"and is {value(metric['estimate'], metric)} ({span(metric['low'], metric['high'], metric)}).",
        )
    changes = chapter["changes"] or {"inputs": [], "flagged": []}
    if changes["inputs"]:
        yield "note", f"Since {changes['since']}: {'; '.join(changes['inputs'])}."
    moves = []
    for moved in changes["flagged"]:
        metric = chapter["metrics"][moved["metric"]]
        moves.append(
            f"{moved['metric']} from {value(moved['before'], metric)} to {value(moved['after'], metric)} "
            f"(by {span(moved['low'], moved['high'], metric)})"
        )
    if moves:
        yield "moved", f"Moved: {'; '.join(moves)}."
    for caution in chapter["cautions"]:
        yield "note", caution


def _as_typed(text: str) -> str:
    """Text that Markdown shows as it is."""
    escaped = re.sub(r"([\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", " ".join(text.split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def markdown(summary: Record) -> str:
    lines = [f"# {_as_typed(summary['title'])}", "", _as_typed(verdict(summary)), ""]
    lines += ["| Chapter | Metric | Estimate | 95% interval | Over assumptions |", "|---|---|---|---|---|"]
    for chapter in summary["chapters"]:
        for name in chapter["headline"] if chapter["metrics"] else ():
            metric = chapter["metrics"][name]
            figures = [span(metric["low"], metric["high"], metric), over_assumptions(metric)]
            cells = [_as_typed(chapter["name"]), _as_typed(name), value(metric["estimate"], metric), *figures]
            lines.append(f"| {' | '.join(cells)} |")
    lines.append("")
    for chapter in summary["chapters"]:
        notes = [text for _, text in alerts(chapter)]
        if "won" in chapter["metrics"]:
            notes.append(f"won: {chapter['metrics']['won']['about']}")
        lines += [f"- **{_as_typed(chapter['name'])}**: {_as_typed(note)}" for note in notes]
    return "\n".join([*lines, "", f"Run {summary['run']}, seed {summary['seed']}.", ""])
