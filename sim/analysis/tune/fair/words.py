"""What `tune(fair=...)` found, in words."""

import itertools

import pandas as pd

from sim.analysis.core.settings import change_in_words, group_in_words
from sim.analysis.core.wording import cautions, small_print, take_care, unfinished
from sim.analysis.tune.fair.measure import Evened
from sim.analysis.tune.fair.search import PAIRING_LIMIT, Look, Reading
from sim.analysis.tune.words import AS_IT_IS, not_printable
from sim.kit.phrases import capital, counted, listed, percent, points, rounded

MOST_SAID = 3


def change(found: Evened, look: Look) -> str:
    space, point = found.space, look.point
    return change_in_words(space.plan, found.plan(look), space.settings(point), space.names(point))


def sentence(found: Evened) -> str:
    best, changes = found.best, change(found, found.best)
    if best.holds and changes:
        answer = f"Try {changes}: then {state(found, best)}. Before, {state(found, found.start)}."
    elif best.holds:
        answer = f"No change is needed: {state(found, best)}."
    else:
        answer = small_print(_verdict(found), _nearest(found), *_reasons(found))
    return small_print(
        answer,
        _sameness(found),
        not_printable(found.space.plan, found.space.settings(best.point)),
        take_care(found.doubts),
    )


def detail(found: Evened, named: bool) -> str:
    settings = len({look.point for look in found.looks})
    return small_print(
        f"The aim is every entrant within {_limit(found.limit)} of "
        f"{'the average party' if found.are_parties else 'an even share'}, and every pairing within "
        f"{_limit(PAIRING_LIMIT * found.limit)}, with seats rotated.",
        "" if named else "It could change any number in the entrants' rows, within the range of its column.",
        f"Checked on {sum(each.games for each in found.best.endings):,} games that the search never saw.",
        f"{counted(settings, 'setting')} and {found.played:,} games in all, seed {found.seed}; intervals are 95%.",
        unfinished(found.best.endings),
        cautions([found.plan(found.best)]),
    )


def offered(found: Evened) -> pd.DataFrame:
    """A row for each entrant and each pairing, in each case."""
    return pd.DataFrame(
        {"way": way, "change": change(found, look) or AS_IT_IS, "reached": look.holds} | row
        for way, look in enumerate(found.ways)
        for row in found.figures(look)
    )


def _sameness(found: Evened) -> str:
    if not (distinct := found.distinct):
        return ""
    kept = found.space.differences_kept(found.best.point)
    left = f"only about {kept:.0%}" if kept else "none"
    other = (
        f" The nearest that keeps them distinct is way 1, where {state(found, distinct)}."
        if change(found, distinct)
        else ""
    )
    return (
        f"But this makes them much alike: it keeps {left} of their differences in the numbers that could change.{other}"
    )


def _limit(share: float) -> str:
    return points(share) if share == 0.01 else f"{rounded(100 * share)} points"


def _with(found: Evened, case: int) -> str:
    return f" with {group_in_words(found.cases[case])}" if found.cases[1:] else ""


def state(found: Evened, look: Look) -> str:
    """The range of the shares in each case, and the worst pairing."""
    spans = []
    for case in range(len(found.cases)):
        shares = [each.standing.own for each in look.readings if each.case == case and each.rival is None]
        low, high = percent(min(shares)), percent(max(shares))
        spans.append((f"level at {low}" if low == high else f"from {low} to {high}") + _with(found, case))
    worst = max((each for each in look.readings if each.rival), key=lambda each: abs(each.off), default=None)
    ranges = f"{'win rates' if found.are_parties else 'shares'} run {listed(spans)}"
    return f"{ranges}, and the worst pairing is {_pairing(found, worst)}" if worst and abs(worst.off) > 1e-9 else ranges


def _pairing(found: Evened, reading: Reading) -> str:
    own, edge = reading.standing
    if found.are_parties:
        return f'"{reading.entrant}" beside "{reading.rival}", at {percent(own)}{_with(found, reading.case)}'
    sides = sorted([(own.estimate, reading.entrant), (max(0, own.estimate - 2 * edge.estimate), str(reading.rival))])
    (low, behind), (high, ahead) = sides
    return f'"{ahead}" against "{behind}", {percent(high)} to {percent(low)}{_with(found, reading.case)}'


def _verdict(found: Evened) -> str:
    shares_hold = all(each.holds for each in found.best.readings if each.rival is None)
    if not found.best.fails and max(abs(found.best.offs)) <= 1:
        return "Cannot tell yet: the nearest setting is too close to call. Widen the tolerance, or play more games."
    opening = "No setting in these ranges" if found.none_can else "No setting tried"
    if shares_hold:
        return f"The shares can be made even, but {opening.lower()} also keeps every pairing near even."
    return f"{opening} makes them even."


def _nearest(found: Evened) -> str:
    if changes := change(found, found.best):
        return f"The nearest is {changes}: then {state(found, found.best)}."
    return f"None comes nearer than the game as it is, where {state(found, found.best)}."


def _reasons(found: Evened) -> list[str]:
    """Only what the games showed."""
    best, reasons = found.best, []
    always = sorted(found.always_off(), key=lambda each: (each.rival is not None, -abs(each.off)))[:MOST_SAID]
    if always:
        parts = [
            (
                f'"{each.entrant}" and "{each.rival}" stayed uneven'
                if each.rival
                else f'"{each.entrant}" stayed too {"strong" if each.side > 0 else "weak"}'
            )
            + _with(found, each.case)
            for each in always
        ]
        reasons.append(f"In every setting tried, {listed(parts)}, so other numbers or wider ranges are needed.")
    off = [each for each in best.readings if each.rival is None and each.side]
    for high, low in sorted(itertools.product(off, off), key=lambda pair: pair[1].off - pair[0].off):
        if high.entrant == low.entrant and high.side > low.side:
            reasons.append(
                f'"{high.entrant}" is too strong{_with(found, high.case)} and too weak{_with(found, low.case)}, '
                "so it may need a rule that differs between them."
            )
            break
    levers, point = found.space.axes, best.point
    moved = sorted(found.space.moved(point))
    if ends := [
        levers[at].key for at in moved if not levers[at].choices and point[at] in (levers[at].low, levers[at].high)
    ]:
        reasons.append(f"At an end of its range: {listed(ends[:MOST_SAID] + ['others'] * bool(ends[MOST_SAID:]))}.")
    if not always and found.none_can:
        reasons.append("What mends one figure overshoots, or upsets another. Let more numbers change, or finer ones.")
    return list(map(capital, reasons))
