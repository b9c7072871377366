import json

import pytest

from sim.kit import intervals
from sim.reporting import history, wording
from tests.support import FIXTURES


def flags(rates):
    """For each night after the first, on which the inputs always change: the runs that a flag reaches back to."""
    earlier, found = [], []
    for night, rate in enumerate(rates):
        won = {**intervals.rate(rate * 40_000, 40_000)._asdict(), "rate": True}
        same = {"inputs": {}, "policy": "", "rules_version": 1, "code": "", "status": "done", "minimum_change": 0.02}
        record = {"metrics": {"won": won}, "key": night, **same}
        record["changes"] = history.changes_since(earlier, record)
        found += [[moved["since"] for moved in record["changes"]["flagged"]]] if earlier else []
        earlier.append((night, record))
    return found


def test_a_slow_drift_is_flagged_each_time_that_it_adds_up():
    assert flags([0.7 - 0.015 * night for night in range(7)]) == [[], [0], [], [2], [], [4]]
    assert flags([0.7, 0.715, 0.7, 0.685, 0.7]) == [[]] * 4


def test_a_new_rare_event_is_flagged_once():
    assert flags([0, 0.018, 0.019]) == [[0], []]
    assert flags([1, 0.982]) == [[0]]
    assert flags([0, 0.00005]) == flags([0.3, 0.318]) == [[]]


def test_an_alert_names_the_headline_first_and_counts_the_moves_that_it_leaves_out():
    names = ["a", "b", "c", "d", "won"]
    flagged = [{"metric": name, "before": 0.5, "after": 0.7, "low": 0.15, "high": 0.25} for name in names]
    chapter = {"status": "done", "targets": [], "cautions": [], "headline": ["won"]}
    chapter |= {"metrics": {name: {"rate": True} for name in names}}
    ((_, said),) = wording.alerts(chapter | {"changes": {"inputs": [], "flagged": flagged, "since": "then"}})
    assert said.startswith("Moved: won from 50.0% to 70.0% (by 15.0 to 25.0 points); a from")
    assert said.endswith("points); and 2 more figures, which summary.json lists.")


def paths(content, path=()):
    """Of every key, in the first item of each list and the first two of each long table."""
    if isinstance(content, list) and content:
        yield from paths(content[0], (*path, 0))
    elif isinstance(content, dict):
        for key in list(content)[: 2 if path[-1:] in (("metrics",), ("inputs",)) else None]:
            yield (*path, key)
            yield from paths(content[key], (*path, key))


def test_a_history_file_that_lacks_any_key_is_used_or_left_out(tmp_path):
    text = next((FIXTURES / "format1" / "history").glob("*.json")).read_text()
    tonight, file, left_out = {**json.loads(text)["chapters"][0], "key": "new"}, tmp_path / "night.json", set()
    for *parents, key in paths(json.loads(text)):
        part = summary = json.loads(text)
        for parent in parents:
            part = part[parent]
        del part[key]
        file.write_text(json.dumps(summary))
        summaries, remarks = history.read_summaries([file])
        changes = history.changes_since(history.earlier_records(summaries, tonight), tonight)
        assert (changes is None) == bool(remarks)
        left_out |= {key} if remarks else set()
    assert {"run", "game", "key", "hash", "low"} <= left_out


@pytest.mark.parametrize("text", ["[]", '{"format": 1, "run": "a", "chapters": [3]}'])
def test_a_history_file_of_another_shape_is_left_out(tmp_path, text):
    (tmp_path / "night.json").write_text(text)
    assert history.read_summaries([tmp_path / "night.json"])[0] == []


def test_a_stored_night_with_a_story_and_a_diagnosis_still_opens():
    """This file must never be regenerated: it stands for what users have stored."""
    (night,), remarks = history.read_summaries(list((FIXTURES / "format1" / "history_with_stories").iterdir()))
    echo, market = night["chapters"]
    assert (remarks, echo["story"]["audience"], bool(market["diagnosis"])) == ([], "family", True)
    for chapter in (echo, market):
        since = history.changes_since(history.earlier_records([night], chapter), chapter)
        assert since == {"since": night["run"], "inputs": [], "flagged": []}
    assert "Echo: Probably on aim for a family." in wording.markdown(night)
