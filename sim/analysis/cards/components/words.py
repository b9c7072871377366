"""A ranking of rows in words."""

from collections.abc import Sequence
from typing import Any

from sim.analysis.cards.components import verdicts
from sim.analysis.cards.components.measure import RowRanking
from sim.analysis.cards.components.variants import REPLACED
from sim.analysis.core.differences import sign
from sim.analysis.core.wording import small_print, take_care, unfinished
from sim.inputs.reading import counted
from sim.kit.intervals import Estimate
from sim.kit.phrases import capital, listed

LOOSE = 0.05  # the share of games without a row that may change before the deals count as parted
SELDOM = 0.5  # of the typical row's uses for each time that it is seen
MOST_NAMED = 3


def subject_of(study: RowRanking) -> str:
    if not study.held:
        return study.metric.label
    return "its holder's payoff" if study.own_payoffs else "its holder's share of the wins"


def each_time(study: RowRanking) -> str:
    if study.metric.percentile:
        return "with all its copies"
    return "each time it comes into play" if study.in_play.seen else "for each copy"


def _names(names: Sequence[str]) -> str:
    quoted = [f'"{name}"' for name in names]
    return listed(quoted if len(names) <= MOST_NAMED + 1 else [*quoted[:MOST_NAMED], f"{len(names) - MOST_NAMED} more"])


def _does(study: RowRanking, row: Any) -> str:
    """What a row does each time, and beside what."""
    strength, words = Estimate(row.in_play, row.in_play_low, row.in_play_high, row.n), study.metric.change_in_words
    if strength.low <= 0 <= strength.high:
        does = f"does nothing clear for {subject_of(study)}"
    else:
        does = (
            f"{'raises' if row.in_play > 0 else 'lowers'} {subject_of(study)} by {words(strength)} {each_time(study)}"
        )
    if row.method == REPLACED:
        does += ", set against a typical row"
    elif abs(row.typical) > max(0.1 * abs(row.in_play), (strength.high - strength.low) / 4):
        does += f", where a typical row {'adds' if row.typical > 0 else 'takes off'} {words(row.typical)}"
    does += f" (it does so in {row.seen:.1%} of games)" if row.seen < 0.1 else ""
    # One more copy may only crowd out better rows, while the table needs some.
    if sign(strength) * sign(whole := Estimate(row.effect, row.low, row.high, row.n)) < 0:
        does += f". That is for its last copy: all of them together {'add' if row.effect > 0 else 'take off'} "
        does += words(whole)
    return does


def sentence(study: RowRanking) -> str:
    rows = study.rows
    by_verdict = {verdict: list(part.index) for verdict, part in rows.groupby("verdict", sort=False)}
    strong, weak = by_verdict.get(verdicts.STRONG, []), by_verdict.get(verdicts.WEAK, [])[::-1]
    open_rows, sentences = by_verdict.get(verdicts.TOO_FEW, []), []
    for names, word in ((strong, "too strong"), (weak, "weak")):
        if len(names) == 1:
            sentences.append(f"{_names(names)} is {word}: it {_does(study, rows.loc[names[0]])}.")
        elif names:
            sentences.append(f'{_names(names)} are {word}. "{names[0]}" {_does(study, rows.loc[names[0]])}.')
    if decisive := by_verdict.get(verdicts.DECISIVE):
        stuck = study.figures[decisive[0]].without[study.metric.name].estimate
        without = _names(decisive) if len(decisive) == 1 else f"any one of {_names(decisive)}"
        sentences.append(f"Without {without}, {subject_of(study)} is {stuck:.0%}, so rank them by another metric.")
    in_line = len(by_verdict.get(verdicts.IN_LINE, []))
    if not sentences and not open_rows:
        sentences.append(f"No row of {study.table.label} stands out." if in_line else "No row could be judged.")
    elif not sentences and in_line:
        sentences.append(f"No row of {study.table.label} stands out so far.")
    elif not sentences:
        sentences.append(f"Cannot tell yet whether any row of {study.table.label} stands out.")
    for verdict, one, many in (
        (verdicts.NEVER, "never comes into play", "never come into play"),
        (
            verdicts.UNSEEN,
            "changes games without being recorded in play",
            "change games without being recorded in play",
        ),
        (verdicts.NO_EFFECT, "changes no game", "change no game"),
        (verdicts.UNMEASURABLE, "cannot be measured", "cannot be measured"),
    ):
        if judged := by_verdict.get(verdict):
            sentences.append(f"{_names(judged)} {one if len(judged) == 1 else many}.")
    use = (rows["used"] / rows["seen"]).dropna()
    if idle := list(use.index[(use < SELDOM * use.median()) & (rows["verdict"] != verdicts.STRONG)[use.index]]):
        sentences.append(f"These players seldom use {_names(idle)}, so another strategy may do better.")
    if open_rows:
        sentences.append(f"More games are needed for {len(open_rows)} of the {len(rows)} rows.")
    return small_print(*sentences, take_care(study.doubts))


def detail(study: RowRanking) -> str:
    rows, executor = study.rows, study.executor
    replaced = list(rows.index[rows["method"] == REPLACED])
    refusals = [f'"{each.name}": {each.note}' for each in study.variants.values() if each.plan is None][:MOST_NAMED]
    variants = [(each.name, each.plan.cautions) for each in study.variants.values() if each.plan]
    arising = [
        (name, caution) for name, cautions in variants for caution in cautions if caution not in study.base.cautions
    ]
    figures = study.figures.values()
    parted = sum(each.changed_unseen for each in figures) > LOOSE * sum(each.games - each.seen for each in figures)
    policy = study.base.policy_names
    notes = [
        f"Each row's effect on {subject_of(study)} is from the same deals with it and without it, played by {policy}."
    ]
    if replaced:
        notes.append(f"The game cannot do without {_names(replaced)}, so each is set against a typical row instead.")
    if study.in_play.seen:
        notes.append("Games in which a row appeared are also longer, so `when_seen` is not the row's effect.")
    else:
        notes.append("This game does not record when these rows are in play, so a rare one may hide a large effect.")
    if study.held:
        notes.append("Tied and unfinished games are split.")
    if study.held and parted:
        notes.append("Removing a row also deals the others anew, so compare rows with one another and not with zero.")
    if any(rows.loc[list(study.figures), "verdict"] == verdicts.UNMEASURABLE):
        notes.append(
            "Where a deck is so small that losing a row changes who is dealt what, the row cannot be measured."
        )
    if study.in_play.hazard:
        notes.append("These rows work against the players, so a strong one is a harsh one.")
    return small_print(
        *notes,
        *map(capital, refusals),
        *study.base.cautions,
        *[f'Without "{name}": {caution}' for name, caution in arising][:MOST_NAMED],
        unfinished(study.endings),
        f"Verdicts allow for testing {counted(len(rows), 'row')}; intervals are 95% for each alone.",
        f"Up to {executor.games:,} games a row, seed {executor.seed}.",
    )
