"""A chapter's figures and story as the data that summary.json holds, and that the page is made from."""

import math
from typing import Any

from sim.analysis.core.wording import small_print
from sim.analysis.worlds.influence import inputs_of
from sim.analysis.worlds.sensitivity import Worlds
from sim.analysis.worlds.words import record_of
from sim.engines.plan import Plan
from sim.execution.reducers import Tally
from sim.inputs.dials import brief
from sim.kit.intervals import Estimate
from sim.reporting import story_words
from sim.reporting.aims import JudgedAim, audience_of
from sim.reporting.story import Story
from sim.scenario.provenance import input_records


def _finite(value: float) -> float | None:
    """JSON has no infinity and no NaN."""
    return float(value) if math.isfinite(value) else None


def _estimate(figure: Estimate) -> dict[str, Any]:
    return {**{key: _finite(value) for key, value in figure._asdict().items()}, "n": int(figure.n)}


def inputs_record(plan: Plan) -> dict[str, Any]:
    return {record.pop("dial"): record | {"value": brief(record["value"])} for record in input_records(plan)}


def metrics_record(worlds: Worlds, tally: Tally) -> dict[str, Any]:
    def over_worlds(name: str) -> dict[str, Any]:
        spread = worlds.spread(name)
        values = map(_finite, (*spread.ends, spread.typical))
        return dict(zip(("assumed_low", "assumed_high", "typical"), values, strict=True))

    return {
        name: {
            **_estimate(tally[name]),
            "rate": metric.is_rate,
            "about": metric.about,
            "label": metric.label,
            "printed": metric.printed,
            **over_worlds(name),
        }
        for name, metric in tally.metrics.items()
    }


def verdict_record(judged: JudgedAim, skill: str = "") -> dict[str, Any]:
    """`skill` says whether the verdict turns on how well the game is played."""
    verdict, aim = judged.verdict, judged.verdict.band.aim
    record, reason = record_of(verdict), small_print(story_words.reason(verdict), skill)
    return record | {
        "reason": reason,
        "sentence": small_print(f"{record['words']}.", reason, record["advice"]),
        "figure": story_words.figure(verdict.band, verdict.given),
        "varies": verdict.spread.varies,
        "unit": aim.unit,
        "source": aim.source.label,
        "note": aim.source.note,
        "meant": judged.meant,
        "audience": audience_of(judged.plan),
        "who": story_words.who(judged.plan),
    }


def _changes(story: Story) -> list[dict[str, Any]]:
    """The rows of the chart of changes, the game as it stands first."""
    if not story.advice or not story.advice.figures:
        return []
    verdict, advice = story.judged[0].verdict, story.advice
    marks = {advice.chosen: "advised" if advice.reaches else "nearest", advice.table_size: "meets it"}
    rows: list[tuple[str, dict[str, Any], Estimate, str]] = [("As it stands", {}, verdict.given, "")]
    rows += [
        (story_words.setting(story.plan, change), change.settings, figure, marks.get(change, ""))
        for change, figure in advice.figures.items()
    ]
    return [
        {
            "change": name,
            "set": settings,
            **_estimate(figure),
            "figure": story_words.figure(verdict.band, figure),
            "mark": mark,
        }
        for name, settings, figure, mark in rows
    ]


def _influence(story: Story) -> list[dict[str, Any]]:
    """Each assumed input's share of the spread in the leading figure; nothing if no effect shows."""
    ranking = story.judged[0].ranking if story.judged else None
    if not ranking or not ranking.leaders:
        return []
    labels = {one.name: one.label for one in inputs_of(story.worlds)}
    rows = ranking.table[["share", "low", "high", "pushes"]].to_dict("index")
    return [{"input": name, "label": labels[str(name)], **row} for name, row in rows.items()]


def story_record(story: Story, as_set: Plan) -> dict[str, Any]:
    plan, best, audience = story.plan, story.best_player, story.plan.game.audience_in(story.plan.values)
    lead = story.judged[0].verdict if story.judged else None
    verdicts = [verdict_record(each, story_words.skill(each.verdict, best)) for each in story.judged]
    set_inputs = inputs_record(as_set)
    return {
        "verdicts": [*verdicts, *map(verdict_record, story.others)],
        "advice": story_words.next_step(plan, lead, story.advice) if lead else "",
        "story": {
            "audience": audience_of(plan),
            "who": story_words.who(plan),
            "about": audience.about if audience else "",
            "policy": plan.policy_names,
            "games": story.tally.games,
            "headline": list(plan.headline),
            "figures": metrics_record(story.worlds, story.tally),
            "held": story.worlds.held,
            "inputs": {name: each for name, each in inputs_record(plan).items() if each != set_inputs.get(name)},
            "changes": _changes(story),
            "remedy": story_words.remedy(plan, lead, story.advice) if lead and story.advice else "",
            "tried": story_words.tried(plan, story.advice) if story.advice else "",
            "influence": _influence(story),
            "best_player": best and {"metric": best.metric, "own": _estimate(best.own), "best": _estimate(best.best)},
        },
    }
