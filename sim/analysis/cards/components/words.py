"""A ranking of rows in words."""

from collections.abc import Sequence
from statistics import mean
from typing import Any

import pandas as pd

from sim.analysis.cards.components import verdicts
from sim.analysis.cards.components.measure import RowRanking
from sim.analysis.cards.reach import HANDED
from sim.analysis.cards.variants import DENIED, REPLACED, UNMEASURED
from sim.analysis.core.differences import sign
from sim.analysis.core.wording import MOST_NAMED, quoted, small_print, take_care, unfinished
from sim.kit.intervals import Estimate
from sim.kit.phrases import capital, counted, percent

LOOSE = 0.05  # the share of games without a row that may change before the deals count as parted
SELDOM = 0.5  # of the typical row's uses for each time that it is seen
FEW_TAKERS = 0.1  # of the seats that could take a row
OUTBID = 0.02  # of the same


def subject_of(study: RowRanking) -> str:
    if not study.held:
        return study.metric.label
    return ("a player's " if _is_chosen(study) else "its holder's ") + study.stake.own


def _is_chosen(study: RowRanking) -> bool:
    return any(each.method == DENIED for each in study.variants.values())


def each_time(study: RowRanking, chosen: bool = False) -> str:
    if chosen:
        return "in a game where it is on offer"
    if study.metric.percentile:
        return "with all its copies"
    return "each time it comes into play" if study.in_play.seen else "for each copy"


def does(study: RowRanking, row: Any) -> str:
    """What a row does each time, and beside what."""
    strength, words = Estimate(row.in_play, row.in_play_low, row.in_play_high, row.n), study.metric.change_in_words
    if strength.low <= 0 <= strength.high:
        text = f"does nothing clear for {subject_of(study)}"
    else:
        text = f"{'raises' if row.in_play > 0 else 'lowers'} {subject_of(study)} by {words(strength)} "
        text += each_time(study, row.method == DENIED)
    if row.method == REPLACED:
        text += ", set against a typical row"
    elif abs(row.typical) > max(0.1 * abs(row.in_play), (strength.high - strength.low) / 4):
        text += f", where a typical row {'adds' if row.typical > 0 else 'takes off'} {words(row.typical)}"
    if row.method == DENIED or row.offered > 0:
        return text + _uptake(row)
    text += f" (it does so in {row.seen:.1%} of games)" if row.seen < 0.1 else ""
    # One more copy may only crowd out better rows, while the table needs some.
    if sign(strength) * sign(whole := Estimate(row.effect, row.low, row.high, row.n)) < 0:
        text += f". That is for its last copy: all of them together {'add' if row.effect > 0 else 'take off'} "
        text += words(whole)
    if study.held and sign(strength) and study.figures[row.name].held_each.denominator < 0:
        text += (
            ". It tends to pass to another seat, and that is for the seat that ends up with it, not the one dealt it"
        )
    return text


def adds(study: RowRanking, row: Any) -> str:
    """What `does` says, in brief, to follow it."""
    strength = Estimate(row.in_play, row.in_play_low, row.in_play_high, row.n)
    if strength.low <= 0 <= strength.high:
        return "does nothing clear"
    return f"{'adds' if row.in_play > 0 else 'takes off'} {study.metric.change_in_words(strength)}"


def _uptake(row: Any) -> str:
    if not row.takers > 0:
        return ""
    who = f"{percent(row.takers)} of those who can take it do, first at about turn {row.turn:.0f}"
    if row.seekers - row.takers > OUTBID:
        who = f"{percent(row.seekers)} of those who can take it try to, and {percent(row.takers)} get it"
    return f". Every player must take it: {who}" if row.must_take else f". {who}"


def _two_groups(study: RowRanking) -> str:
    for line in study.lines.values():
        # Chosen rows that are worth nothing are no group: nobody needs them.
        if line.groups and study.variants[line.groups[0][0]].method != DENIED:
            low, high = (mean(study.rows.loc[list(names), "in_play"]) for names in line.groups)
            weaker, stronger = (sorted(names) for names in line.groups[:: study.sign])
            return (
                f"The rows fall into two groups, {study.metric.change_in_words(high - low)} apart: "
                f"{quoted(stronger)} are stronger than {quoted(weaker)}."
            )
    return ""


def _unshown(study: RowRanking, by_verdict: dict[Any, list[str]]) -> list[str]:
    """Why some rows' worth cannot be shown, which more games would not mend."""
    sentences = []
    if names := by_verdict.get(verdicts.UNTAKEN):
        them, their = ("it", "its") if len(names) == 1 else ("them", "their")
        nobody = "Hardly anybody" if study.rows.loc[names, "takers"].any() else "Nobody"
        sentences.append(f"{nobody} takes {quoted(names)} when offered {them}")
        sentences[-1] += (
            "."
            if study.base.players_think
            else f', so this policy cannot show {their} worth. The policy "learned" may.'
        )
    if names := by_verdict.get(verdicts.ALIKE):
        sentences.append(
            f"Every player holds {quoted(names)} alike, so nobody gains on another, however many games are played. "
            "A metric of the whole game or of one seat shows what each does."
        )
    if names := by_verdict.get(verdicts.UNHELD):
        sentences.append(f"Nobody holds {quoted(names)}, so name a metric of the whole game or of one seat.")
    return sentences


def _by_verdict(rows: pd.DataFrame) -> dict[Any, list[str]]:
    return {verdict: list(part.index) for verdict, part in rows.groupby("verdict", sort=False)}


def _idle(by_verdict: dict[Any, list[str]]) -> list[str]:
    sentences = []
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
            sentences.append(f"{quoted(judged)} {one if len(judged) == 1 else many}.")
    return sentences


def unjudged(study: RowRanking, but: Sequence[str]) -> str:
    """The rows whose worth is not known, but for some that have been spoken of."""
    by_verdict = _by_verdict(study.rows.drop(list(but)))
    count, label = len(by_verdict.get(verdicts.TOO_FEW, [])), study.table.label.removeprefix("the ")
    more = f"More games are needed to judge {count} of the {len(study.rows)} {label}." if count else ""
    return small_print(*_unshown(study, by_verdict), *_idle(by_verdict), more)


def strong_group(study: RowRanking) -> str:
    if not (group := study.group):
        return ""
    return (
        f"{quoted(group.names)} are too strong as a group: they get {percent(group.share)} of the picks, and "
        f"{'raise' if group.effect.estimate > 0 else 'lower'} {subject_of(study)} by "
        f"{study.metric.change_in_words(group.effect)}. Each seems worth less alone, since a player who may not "
        "take one takes another."
    )


def sentence(study: RowRanking) -> str:
    rows = study.rows
    by_verdict = _by_verdict(study.rows)
    strong, weak = by_verdict.get(verdicts.STRONG, []), by_verdict.get(verdicts.WEAK, [])[::-1]
    open_rows, sentences = by_verdict.get(verdicts.TOO_FEW, []), []
    if groups := _two_groups(study):
        sentences.append(groups)
    if group := strong_group(study):
        sentences.append(group)
    for names, word in ((strong, "too strong"), (weak, "weak")):
        if len(names) == 1:
            sentences.append(f"{quoted(names)} is {word}: it {does(study, rows.loc[names[0]])}.")
        elif names:
            sentences.append(f'{quoted(names)} are {word}. "{names[0]}" {does(study, rows.loc[names[0]])}.')
    if needed := [name for name in strong[1:] if rows.loc[name, "must_take"]]:
        sentences.insert(len(sentences) - bool(weak), f"Every player must take {quoted(needed)}.")
    if decisive := by_verdict.get(verdicts.DECISIVE):
        stuck = study.figures[decisive[0]].without[study.metric.name].estimate
        without = quoted(decisive) if len(decisive) == 1 else f"any one of {quoted(decisive)}"
        sentences.append(f"Without {without}, {subject_of(study)} is {stuck:.0%}, so rank them by another metric.")
    in_line = len(by_verdict.get(verdicts.IN_LINE, []))
    unshown = _unshown(study, by_verdict)
    if not sentences and not open_rows and unshown:
        sentences.append(f"No other row of {study.table.label} stands out." if in_line else "")
    elif not sentences and not open_rows:
        sentences.append(f"No row of {study.table.label} stands out." if in_line else "No row could be judged.")
    elif not sentences and in_line:
        sentences.append(f"No row of {study.table.label} stands out so far.")
    elif not sentences:
        sentences.append(f"Cannot tell yet whether any row of {study.table.label} stands out.")
    sentences = [*sentences, *unshown] if strong or weak or group else [*unshown, *sentences]
    sentences += _idle(by_verdict)
    use = (rows["used"] / rows["seen"])[rows["method"] != DENIED].dropna()
    if idle := list(use.index[(use < SELDOM * use.median()) & (rows["verdict"] != verdicts.STRONG)[use.index]]):
        sentences.append(f"These players seldom use {quoted(idle)}, so another strategy may do better.")
    takers = rows["seekers"][rows["verdict"] == verdicts.IN_LINE]
    if shunned := list(takers.index[takers < min(FEW_TAKERS, rows["seekers"].mean() / 4)]):
        sentences.append(f"These players seldom take {quoted(shunned)}, so another strategy may do better.")
    if open_rows:
        sentences.append(f"More games are needed for {len(open_rows)} of the {len(rows)} rows.")
    return small_print(*sentences, take_care(study.doubts))


def detail(study: RowRanking) -> str:
    rows, executor = study.rows, study.executor
    replaced, denied = (rows.index[rows["method"] == method] for method in (REPLACED, DENIED))
    handed = [name for name in replaced if study.held and rows.loc[name, "route"] == HANDED]
    refusals = [f'"{name}": {each.note}' for name, each in study.variants.items() if each.method == UNMEASURED]
    arising = [(name, caution) for name, each in study.variants.items() for caution in each.cautions]
    figures = [each for name, each in study.figures.items() if name not in denied]
    parted = sum(each.changed_unseen for each in figures) > LOOSE * sum(each.games - each.seen for each in figures)
    policy, notes = study.base.policy_names, []
    if len(denied):
        loser = "a seat loses when it alone" if study.held else "is lost when the players"
        notes.append(
            f"Players choose these rows, so a row's worth is what {loser} may not take it, on the same deals, played "
            f"by {policy}."
        )
        if not study.base.players_think:
            notes.append("A fixed policy shows only the worth that it knows how to use.")
    if len(denied) < len(rows):
        each = "Each other row's" if len(denied) else "Each row's"
        notes.append(
            f"{each} effect on {subject_of(study)} is from the same deals with it and without it, played by {policy}."
        )
    if handed:
        notes.append(
            f"Play, and not the deal, decides who gets {quoted(handed)}. So each is set against a typical row under "
            "its own name, which leaves out the holder's luck, and also whatever the rules do by that name alone."
        )
    if needed := [name for name in replaced if name not in handed]:
        notes.append(f"The game cannot do without {quoted(needed)}, so each is set against a typical row instead.")
    if study.in_play.seen:
        notes.append("`when_seen` is not a row's effect, since the games that see it may differ in other ways too.")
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
        *map(capital, refusals[:MOST_NAMED]),
        *study.base.cautions,
        *[f'Without "{name}": {caution}' for name, caution in arising][:MOST_NAMED],
        unfinished(study.endings),
        f"Verdicts allow for testing {counted(len(rows), 'row')}; intervals are 95% for each alone.",
        f"Up to {executor.games:,} games a row, seed {executor.seed}.",
    )
