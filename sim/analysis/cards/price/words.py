"""Prices in words."""

from collections.abc import Iterable, Sequence

from sim.analysis.cards.components import verdicts
from sim.analysis.cards.components.words import subject_of
from sim.analysis.cards.price.measure import DEFERRED, UNPRICED, Prices
from sim.analysis.cards.price.search import HOPELESS, KNIFE_EDGE, NEAREST
from sim.analysis.core.wording import cautions, quoted, small_print, take_care, unfinished
from sim.kit.phrases import capital, counted, listed, percent

MOST_CHANGES_NAMED = 5


def changes(found: Prices, names: Iterable[str]) -> str:
    """The new prices of those of some rows that have one."""
    rows, column = found.changed, found.scale.column.replace("_", " ")
    rows = rows.loc[[name for name in names if name in rows.index]]
    parts = [
        f'{"raise" if row.fair > row.now else "lower"} {"" if place else f"the {column} of "}"{name}" '
        f"from {row.now:g} to {row.fair:g}"
        for place, (name, row) in enumerate(rows.head(MOST_CHANGES_NAMED).iterrows())
    ]
    if rest := len(rows) - len(parts):
        parts.append(f"change {rest} more")
    return f"{capital(listed(parts))}."


def out_of_play(found: Prices, names: Iterable[str]) -> str:
    """A warning for those of some rows that their new prices keep out of play."""
    rows = found.priced_out
    parts = [
        f'"{name}" is used in only {percent(row["after"])} of games, down from {percent(row["before"])}'
        for name, row in rows[rows.index.isin(list(names))].iterrows()
    ]
    return f"But {listed(parts)}, so changing what {it_does(parts)} may be a better mend." if parts else ""


def deferred(names: Sequence[str]) -> str:
    """For the rows that only a player of the new sheet can judge."""
    return (
        f"The learned player leaves {quoted(names)}, but may do so from habit. "
        'To judge that, save the new sheet and price it with the policy "learned", which learns it from the start.'
    )


def _confirmation(found: Prices) -> str:
    rows = found.rows
    hopeless = list(rows.index[rows["outcome"] == HOPELESS])
    if out := [name for name in found.still_out if name not in hopeless]:
        return f"On fresh deals with the new sheet, {quoted(out)} still {'stands' if len(out) == 1 else 'stand'} out."
    so_far = " so far" if (rows["verdict_after"] == verdicts.TOO_FEW).any() else ""
    return f"On fresh deals with the new sheet, no {'other ' if found.still_out else ''}row stands out{so_far}."


def sentence(found: Prices) -> str:
    rows, scale, column = found.rows, found.scale, found.scale.column.replace("_", " ")
    by_outcome = {outcome: list(part.index) for outcome, part in rows.groupby("outcome", sort=False)}
    hopeless, open_rows = by_outcome.get(HOPELESS, []), int((rows["verdict_after"] == verdicts.TOO_FEW).sum())
    shunned = [name for name in hopeless if rows.loc[name, "verdict_after"] == verdicts.UNTAKEN]
    top = min((found.dearest[name] for name in hopeless), default=scale.most)
    span = f"from {scale.price(scale.least):g} to {scale.price(top):g}"
    sentences = [changes(found, found.before.rows.index), _confirmation(found)] if len(found.changed) else []
    if warning := out_of_play(found, rows.index):
        sentences.append(warning)
    if broken := [name for name in hopeless if name not in shunned]:
        sentences.append(f"No {column} {span} mends {quoted(broken)}, so change what {it_does(broken)}.")
    if shunned and found.after.base.players_think:
        sentences.append(f"No {column} {span} makes {quoted(shunned)} worth taking to these players.")
    elif shunned:
        sentences.append(f'This policy shuns {quoted(shunned)} at any {column}, so it cannot set one. Try "learned".')
    if names := by_outcome.get(DEFERRED):
        sentences.append(deferred(names))
    if names := by_outcome.get(NEAREST):
        sentences.append(f"One step of {column} is too coarse to put {quoted(names)} in line: the nearest is given.")
    if names := by_outcome.get(KNIFE_EDGE):
        sentences.append(f"For {quoted(names)}, one step of {column} lies between too strong and seldom taken.")
    if group := found.before.group:
        sentences.append(f"{quoted(group.names)} are too strong as a group, so changing only some would do little.")
    if names := by_outcome.get(UNPRICED):
        sentences.append(f"{quoted(names)} cannot be judged; `components` says why.")
    if not sentences and open_rows == len(rows):
        sentences.append(f"Cannot tell yet whether any {column} should change.")
    elif not sentences:
        sentences.append(f"No {column} in {scale.table.label} needs to change{' so far' if open_rows else ''}.")
    if found.ignored and not found.after.base.players_think:
        sentences.append(
            f"This policy takes {quoted(found.ignored)} as readily at the highest {column} that was tried, and that it "
            'could pay, as at the lowest. If people would not, try "learned".'
        )
    if open_rows:
        sentences.append(f"More games are needed for {open_rows} of the {len(rows)} rows.")
    return small_print(*sentences, take_care(found.after.doubts))


def it_does(names: Sequence[str]) -> str:
    return "it does" if len(names) == 1 else "they do"


def method(found: Prices) -> str:
    return small_print(
        "Only rows that stand out or are never taken are repriced, each to where its worth is nearest a typical row's.",
        "" if found.before.base.players_think else "A fixed policy responds to a price only as it was written to.",
    )


def detail(found: Prices) -> str:
    before, base = found.before, found.before.base
    return small_print(
        f"A row's worth is its effect on {subject_of(before)}, as in `components`, played by {base.policy_names}.",
        method(found),
        "From `low` to `high` it was not shown to be out of line, with the other rows at their fair prices.",
        cautions([base, found.after.base]),
        unfinished(found.after.endings),
        f"Verdicts allow for testing {counted(len(found.rows), 'row')}.",
        f"Up to {found.after.executor.games:,} games for a row at each price, seed {before.executor.seed}.",
    )
