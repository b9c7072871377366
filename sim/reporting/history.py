"""Earlier runs' summaries, and what has changed since."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from sim.analysis.core.differences import sign
from sim.inputs import limits
from sim.inputs.files import decode, parse_json, read_bytes
from sim.kit.errors import InputError
from sim.kit.intervals import Estimate, correlated_difference

FORMAT = 1
UNHEARD_OF, SURGE = 0.001, 5  # an event rarer than the first is news once it is so many times as common

Record = Mapping[str, Any]


def read_summaries(files: Sequence[Path]) -> tuple[list[Record], list[str]]:
    """The summaries in order, and a remark on each file that is damaged. One bad file must not stop every night."""
    summaries, remarks = [], []
    for file in files:
        try:
            summary = parse_json(decode(read_bytes(file, limits.LOG_BYTES), file), file)
            newer = summary["format"] > FORMAT
            whole = newer or (isinstance(summary["run"], str) and all(map(_is_whole, summary["chapters"])))
        except (InputError, KeyError, TypeError, AttributeError):
            newer = whole = False
        if newer:
            raise InputError(f"{file} was written by a newer boardsim. Upgrade, or use another output folder.")
        if whole:
            summaries.append(summary)
        else:
            remarks.append(f"history/{file.name} is damaged, and is left out of the trends.")
    return summaries, remarks


def _is_whole(chapter: Record) -> bool:
    """Whether a chapter's record has all that is read from it later."""
    if not {"name", "game", "status", "metrics", "inputs"} <= chapter.keys():
        return False
    return chapter["status"] != "done" or (
        {"key", "code", "policy", "rules_version"} <= chapter.keys()
        and all({"hash", "value"} <= each.keys() for each in chapter["inputs"].values())
        and all(isinstance(each, int | float) for one in chapter["metrics"].values() for each in estimate_in(one))
        and all(isinstance(each, int | float) for one in _told(chapter).values() for each in estimate_in(one))
        and all(isinstance(name, str) for name in _flagged(chapter))
    )


def _told(chapter: Record) -> Record:
    return dict(chapter["story"]["figures"]) if chapter.get("story") else {}


def _flagged(chapter: Record) -> list[str]:
    return [moved["metric"] for moved in (chapter.get("changes") or {}).get("flagged", ())]


def earlier_records(summaries: Sequence[Record], chapter: Record) -> list[tuple[str, Record]]:
    """Each earlier run in which this chapter finished, with its record."""
    return [
        (summary["run"], record)
        for summary in summaries
        for record in summary["chapters"]
        if (record["name"], record["game"], record["status"]) == (chapter["name"], chapter["game"], "done")
    ]


def estimate_in(metric: Record) -> Estimate:
    blanks = {"estimate": math.nan, "low": -math.inf, "high": math.inf}
    estimate, low, high = (blank if metric[key] is None else metric[key] for key, blank in blanks.items())
    return Estimate(estimate, low, high, metric["n"])


def changes_since(earlier: Sequence[tuple[str, Record]], chapter: Record) -> dict[str, Any] | None:
    if not earlier or chapter["status"] != "done":
        return None
    run, last = earlier[-1]
    # With the same inputs and code, any difference is sampling error, however unlikely it looks.
    moved = list(_moved(earlier, chapter)) if last["key"] != chapter["key"] else []
    return {"since": run, "inputs": list(_edits(last, chapter)), "flagged": moved}


def _edits(last: Record, now: Record) -> Iterator[str]:
    for name in dict.fromkeys([*now["inputs"], *last["inputs"]]):
        before, after = last["inputs"].get(name), now["inputs"].get(name)
        if not before or not after:
            yield f"{name} is {'new' if after else 'gone'}"
        elif before["hash"] != after["hash"]:
            same_look = before["value"] == after["value"]
            yield f"{name} was edited" if same_look else f"{name} went from {before['value']} to {after['value']}"
    for key, words in {"policy": "the policy", "rules_version": "the rules version"}.items():
        if last[key] != now[key]:
            yield f"{words} went from {last[key]} to {now[key]}"
    if last["code"] != now["code"]:
        yield "the code changed"


def _moved(earlier: Sequence[tuple[str, Record]], now: Record) -> Iterator[dict[str, Any]]:
    """The metrics that moved since the last run, or that have drifted since they were last flagged."""
    shared = [name for name in now["metrics"] if name in earlier[-1][1]["metrics"]]
    for name in shared:
        runs = [(run, record) for run, record in earlier if name in record["metrics"]]
        level = next((each for each in reversed(runs) if name in _flagged(each[1])), runs[0])
        for run, then in (runs[-1], level):
            before, after = estimate_in(then["metrics"][name]), estimate_in(now["metrics"][name])
            change = correlated_difference(before, after)
            large = _is_large(before.estimate, after.estimate, now["metrics"][name]["rate"], now["minimum_change"])
            if large and then["key"] != now["key"] and sign(change, len(shared)):
                figures = {"before": before.estimate, "after": after.estimate, "low": change.low, "high": change.high}
                yield {"metric": name, **figures, "since": run}
                break


def _is_large(before: float, after: float, is_rate: bool, least: float) -> bool:
    if not is_rate:
        return abs(after - before) > least * abs(before)
    then, now = (before, after) if before < 0.5 else (1 - before, 1 - after)
    return abs(after - before) > least or (then < UNHEARD_OF and now > SURGE * then)
