"""A summary's figures in words, for the page, the Markdown and the terminal alike."""

import re
from collections.abc import Iterator

from markupsafe import Markup

from sim.analysis.core.bands import HOLDS, OPEN
from sim.kit.phrases import capital
from sim.reporting.history import Record

MOST_MOVES = 3  # named in an alert, which stands on the first screen


def value(number: float | None, metric: Record) -> str:
    return "none" if number is None else f"{number:.1%}" if metric["rate"] else f"{number:z,.2f}"


def span(low: float | None, high: float | None, metric: Record) -> str:
    return "unknown" if low is None or high is None else f"{value(low, metric)} to {value(high, metric)}"


def over_assumptions(metric: Record) -> str:
    low, high = metric["assumed_low"], metric["assumed_high"]
    return "no detectable change" if low is not None and low == high else span(low, high, metric)


def label(name: str, chapter: Record) -> str:
    """A metric's name in a sentence. Summaries from before labels have only its code name."""
    return str(chapter["metrics"].get(name, {}).get("label", name))


def headline(verdict: Record) -> str:
    """A verdict in a few words, and whom it is for: "Probably too hard for a family"."""
    who = verdict.get("who", "a family" if verdict["audience"] == "family" else verdict["audience"])
    return f"{verdict['words']} for {who}" if who else str(verdict["words"])


def figures(chapter: Record) -> Record:
    """Those that the page quotes. Summaries from before stories have only the scenario's as set."""
    found: Record = chapter["story"]["figures"] if chapter.get("story") else chapter["metrics"]
    return found


def own_verdicts(chapter: Record) -> list[Record]:
    """Those for the chapter's own audience."""
    verdicts = chapter.get("verdicts") or []
    return [each for each in verdicts if each["audience"] == verdicts[0]["audience"]]


def linked(text: str) -> Markup:
    """A source's note as HTML, with each web address as a link that shows its host."""
    parts = re.split(r"(https?://[^\s<>\"']*[^\s<>\"'.,;:)])", text)
    link = Markup('<a href="{}" rel="noreferrer">{}</a>')
    return Markup().join(
        link.format(part, part.split("/")[2].removeprefix("www.")) if place % 2 else part
        for place, part in enumerate(parts)
    )


def problems(chapter: Record) -> list[dict[str, str]]:
    """A diagnosis's problems as answers, the worst first. An aim that the game states and misses leads them."""
    found = chapter.get("diagnosis") or {"problems": []}
    answers = [
        {"kind": "missed", "words": each["problem"], "why": each["evidence"], "next": each["remedy"]}
        for each in found["problems"]
    ]
    return [_on_aims(chapter), *answers] if answers and misses_an_aim(chapter) else answers


def misses_an_aim(chapter: Record) -> bool:
    return bool(chapter.get("states_aims")) and _on_aims(chapter)["kind"] == "missed"


def answer(chapter: Record) -> dict[str, str]:
    """A finished chapter's verdict in a few `words`, its `kind`, `why`, and what to do `next`."""
    if faults := problems(chapter):
        return faults[0]
    if (found := chapter.get("diagnosis")) and not chapter["states_aims"]:
        why = " ".join([*(each["answer"] for each in chapter["findings"][:1]), found["passed"]])
        if found["open"]:
            advice = "Some checks need more games. Set a larger `games` in the report file."
            return {"kind": "undecided", "words": "No problem was found so far", "why": why, "next": advice}
        return {"kind": "met", "words": "No problem was found", "why": why, "next": ""}
    return _on_aims(chapter)


def _on_aims(chapter: Record) -> dict[str, str]:
    if not (verdicts := own_verdicts(chapter)):
        name = chapter["headline"][0]
        metric = figures(chapter)[name]
        why = f"{capital(label(name, chapter))} is {value(metric['estimate'], metric)} as set"
        if metric["assumed_low"] != metric["assumed_high"]:
            why += f", and {span(metric['assumed_low'], metric['assumed_high'], metric)} over the plausible worlds"
        advice = "" if chapter["targets"] else "Give this chapter a target in the report file to get a verdict."
        return {"kind": "none", "words": "The game states no aim", "why": f"{why}.", "next": advice}
    first = verdicts[0]
    words = headline(first)
    if all(each["verdict"] == "holds" for each in verdicts):
        fair = first["metric"].startswith(("win_", "payoff_"))
        words = headline({**first, "words": "Fair" if fair else "On aim"})
        words = words if chapter.get("states_aims", True) else "The seats are even"
    elif first["side"] == HOLDS:
        words = headline({**first, "words": "On aim" if first["verdict"] == HOLDS else "Probably on aim"})
    missed = [f"{headline(each)}." for each in chapter["verdicts"][len(verdicts) :] if kind_of(each) == "missed"]
    return {
        "kind": kind_of(first),
        "words": words,
        "why": " ".join([first["reason"], *missed]),
        "next": chapter["advice"],
    }


def kind_of(verdict: Record) -> str:
    return {HOLDS: "met", OPEN: "undecided"}.get(verdict["side"], "missed")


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
        f"Balance moved in: {', '.join(moved)}." if moved else "No change is flagged.",
    ]
    return " ".join(sentences if compared else sentences[:2])


def alerts(chapter: Record) -> Iterator[tuple[str, str]]:
    """What a reader must not miss, each with its kind."""
    if chapter["status"] == "failed":
        yield "failed", f"This chapter failed. {chapter['error']}"
        return
    for target in chapter["targets"]:
        metric = chapter["metrics"][target["metric"]]
        said = (
            f"Target {target['status']}: {label(target['metric'], chapter)} should be "
            f"{span(target['low'], target['high'], metric)}, and as set is {value(metric['estimate'], metric)} "
            f"({span(metric['low'], metric['high'], metric)})."
        )
        if (story := chapter.get("story")) and story["audience"] != chapter["audience"]:
            said += f" That is for the scenario's own players, not for {story['who']}."
        if (worlds := target.get("over_worlds")) and worlds["range_low"] != worlds["range_high"]:
            said += f" Over the plausible worlds: {worlds['words'].lower()}. {worlds['reason']}"
        yield target["status"], said
    changes = chapter["changes"] or {"inputs": [], "flagged": []}
    if changes["inputs"]:
        yield "note", f"Since {changes['since']}: {'; '.join(changes['inputs'])}."
    moves = []
    for moved in sorted(changes["flagged"], key=lambda moved: moved["metric"] not in chapter["headline"]):
        metric = chapter["metrics"][moved["metric"]]
        before, after = (value(moved[when], metric) for when in ("before", "after"))
        drift = f" since {moved['since']}" if moved.get("since", changes["since"]) != changes["since"] else ""
        by = span(moved["low"], moved["high"], metric)
        if metric["rate"]:
            by = f"{100 * moved['low']:.1f} to {100 * moved['high']:.1f} points"
        moves.append(f"{label(moved['metric'], chapter)} from {before} to {after} (by {by}){drift}")
    if len(moves) > MOST_MOVES + 1:
        moves[MOST_MOVES:] = [f"and {len(moves) - MOST_MOVES} more figures, which summary.json lists"]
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
    for chapter in (each for each in summary["chapters"] if each.get("verdicts") or each.get("diagnosis")):
        for said in problems(chapter) or [answer(chapter)]:
            opening = _as_typed(f"{chapter['name']}: {said['words']}.")
            lines += [f"**{opening}** {_as_typed(said['why'])} {_as_typed(said['next'])}".strip(), ""]
    lines += ["| Chapter | Metric | Estimate | 95% interval | Over assumptions |", "|---|---|---|---|---|"]
    for chapter in summary["chapters"]:
        story = chapter.get("story") or {}
        title = f"{chapter['name']}, for {story['who']}" if story.get("who") else chapter["name"]
        for name in story.get("headline", chapter["headline"]) if chapter["metrics"] else ():
            metric = figures(chapter)[name]
            spans = [span(metric["low"], metric["high"], metric), over_assumptions(metric)]
            cells = [_as_typed(title), _as_typed(name), value(metric["estimate"], metric), *spans]
            lines.append(f"| {' | '.join(cells)} |")
    lines.append("")
    for chapter in summary["chapters"]:
        notes = [text for _, text in alerts(chapter)]
        if "won" in chapter["metrics"]:
            notes.append(f"won: {chapter['metrics']['won']['about']}")
        lines += [f"- **{_as_typed(chapter['name'])}**: {_as_typed(note)}" for note in notes]
    return "\n".join([*lines, "", f"Run {summary['run']}, seed {summary['seed']}.", ""])
