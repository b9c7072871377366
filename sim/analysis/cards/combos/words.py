"""Pairs of rows in words."""

from typing import Any

from sim.analysis.cards.combos.measure import (
    APART,
    BY_CHANCE,
    BY_DENIAL,
    BY_REMOVAL,
    INDIRECT,
    STRONGER,
    TOO_FEW,
    UNMEASURABLE,
    WEAKER,
    Combinations,
)
from sim.analysis.core.differences import pair_count
from sim.analysis.core.wording import MOST_NAMED, cautions, small_print, take_care, unfinished
from sim.kit.intervals import Estimate
from sim.kit.phrases import counted, listed, percent

HOW = {
    BY_CHANCE: "Each figure is for one copy of each, from the games that chance dealt both to, set against those with "
    "one or neither. It allows for every other row, and for how many rows were seen.",
    BY_DENIAL: "Each figure is from the same deals on which players may take both, only one, or neither, over the "
    "games in which they took both. A pair that these players do not use well cannot show.",
    BY_REMOVAL: "Each figure is from the same deals with both rows in the game, with only one, and with neither.",
}


def subject_of(found: Combinations) -> str:
    return f"a player's {found.stake.own}" if found.by_seat else found.stake.metric.label


def _pair(row: Any) -> str:
    return f'"{row["first"]}" with "{row["second"]}"'


def of_kind(found: Combinations, verdict: str) -> str:
    rows = [row for _, row in found.rows[found.rows["verdict"] == verdict].iterrows()]
    if not rows:
        return ""
    top, rest = rows[0], [_pair(row) for row in rows[1:MOST_NAMED]]
    size = found.stake.metric.change_in_words(Estimate(top["estimate"], top["low"], top["high"], top["n"]))
    words = f'"{top["first"]}" and "{top["second"]}" are {verdict}: they '
    words += (
        f"{'raise' if top['estimate'] > 0 else 'lower'} {subject_of(found)} by {size} beyond their separate effects"
    )
    if found.method != BY_REMOVAL:
        words += (
            f", in the {percent(top['met'])} of games where {'that player has both' if found.by_seat else 'both come'}"
        )
    rest += [counted(len(rows) - MOST_NAMED, "more pair")] if rows[MOST_NAMED:] else []
    return f"{words}. So {'is' if len(rows) == 2 else 'are'} {listed(rest)}." if rest else f"{words}."


def no_pair(found: Combinations) -> str:
    """Where none is stronger together."""
    verdicts, label = found.rows["verdict"], found.table.label
    if (verdicts == UNMEASURABLE).all():
        reason = "the game cannot do without them" if found.method == BY_REMOVAL else "players hardly ever have two"
        reason = "the deck is too small to tell a pair from its rows" if len(verdicts) else reason
        return f"No pair of {label} could be measured: {reason}."
    if (verdicts == TOO_FEW).all():
        return f"Cannot tell yet whether any pair of {label} is stronger together."
    return f"No pair of {label} was found to be stronger together."


def sentence(found: Combinations) -> str:
    verdicts = found.rows["verdict"]
    stronger, weaker, open_pairs = of_kind(found, STRONGER), of_kind(found, WEAKER), int((verdicts == TOO_FEW).sum())
    sentences = [stronger or no_pair(found), weaker]
    if overlaps := [_pair(row) for _, row in found.rows[verdicts == INDIRECT].head(MOST_NAMED).iterrows()]:
        sentences.append(f"The figure for {listed(overlaps)} comes from what players take in their place.")
    if apart := [_pair(row) for _, row in found.rows[verdicts == APART].head(MOST_NAMED).iterrows()]:
        sentences.append(f"These players never take {listed(apart)}.")
    if open_pairs and not stronger:
        sentences.append(f"More games are needed for {open_pairs} of the {len(verdicts)} likeliest pairs.")
    if found.method == BY_DENIAL and not stronger and not found.base.players_think:
        sentences.append('A fixed policy may miss a pair that "learned" would find.')
    return small_print(*sentences, take_care(found.doubts))


def detail(found: Combinations) -> str:
    executor, left_out = found.executor, found.size - found.screened
    return small_print(
        f"{counted(pair_count(found.screened), 'pair')} were screened, and {len(found.rows)} measured on fresh deals, "
        f"played by {found.base.policy_names}.",
        f"{counted(left_out, 'row')} came too seldom, or in another way than the rest, to be screened."
        if left_out
        else "",
        HOW[found.method],
        "The screen may miss a pair that is weak or seldom meets.",
        "These rows work against the players, so a strong pair is a harsh one." if _is_hazard(found) else "",
        cautions([found.base]),
        unfinished([found.endings]),
        f"The intervals hold together at 98%. Sized for {executor.games:,} games, seed {executor.seed}.",
    )


def _is_hazard(found: Combinations) -> bool:
    return (found.sign < 0) != found.stake.metric.column.less_is_better
