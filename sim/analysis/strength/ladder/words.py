"""A ladder in words."""

import itertools
import math
from collections.abc import Sequence

from sim.analysis.core.differences import largest, sign
from sim.analysis.core.wording import at_most, cautions, meaning, method, small_print, subject, take_care, unfinished
from sim.analysis.strength.ladder.measure import Ladder, Rung
from sim.kit.phrases import capital, counted, listed

TOO_WIDE = 0.05  # a lead that may be this large is unknown: in a rate, or as a share of any other figure


def against(ladder: Ladder) -> str:
    return f" against {ladder.usual.words}" if ladder.judged_by.rotates else ""


def sentence(ladder: Ladder) -> str:
    searches = [rung for rung in ladder.rungs if rung.spec.looks_ahead]
    rivals = [rung for rung in searches if rung != ladder.usual]
    return small_print(
        _range(ladder, subject(ladder.metric) + against(ladder)),
        _looking_ahead(ladder, rivals) if rivals else "",
        *(_more_thought(ladder, ladder.series(rung)) for rung in searches if rung == ladder.series(rung)[-1]),
        take_care(ladder.doubts),
    )


def detail(ladder: Ladder) -> str:
    budget = "A budget is the imagined games for each decision."
    return small_print(
        meaning(ladder.metric),
        method(ladder.executor, "a strategy"),
        f"Those that look ahead play {ladder.search_games:,} games (search_games). {budget}"
        if ladder.search_games
        else "",
        ladder.measure.caution(),
        unfinished(ladder.endings),
        cautions([ladder.base]),
    )


def _range(ladder: Ladder, what: str) -> str:
    known, metric = [rung for rung in ladder.rungs if ladder.strength[rung].n], ladder.metric
    if not known:
        return f"No game has a value for {metric.label}."
    if len(known) == 1:
        return f"With {known[0].words}, {what} is {metric.in_words(ladder.strength[known[0]])}."
    clear = [pair for pair in itertools.permutations(known, 2) if ladder.beats(*pair)]
    if not clear:
        return (
            f"No strategy is detectably ahead: {what} is {metric.in_words(ladder.strength[ladder.usual])} with "
            f"{ladder.usual.words}. {capital(_hiding(ladder, *itertools.combinations(known, 2)))}."
        )
    # Of the clear leads the surest is told, so that a lucky run of a few games is not called the best.
    best, worst = max(clear, key=lambda pair: (-ladder.rank[pair[0]], min(map(abs, ladder.leads[pair][1:3]))))
    high, low = metric.both_in_words(ladder.strength[best], ladder.strength[worst])
    ties = [rung.words for rung in known if ladder.rank[rung] == 1 and rung != best and not rung.spec.looks_ahead]
    tied = f" {capital(listed(ties))} cannot be told apart from {best.words}." if ties else ""
    return f"Skill matters: {what} is {high} with {best.words}, and {low} with {worst.words}.{tied}"


def _looking_ahead(ladder: Ladder, searches: Sequence[Rung]) -> str:
    usual = ladder.usual
    if ahead := [rung for rung in searches if ladder.beats(rung, usual)]:
        by = ladder.metric.change_in_words(ladder.leads[ahead[0], usual])
        return f"Looking ahead pays: {ahead[0].words} beats {usual.words} by {by}."
    worse = [rung for rung in searches if ladder.beats(usual, rung)]
    level = [(rung, usual) for rung in searches if rung not in worse]
    who, parts = listed(rung.words for rung, _ in level) if worse else "looking ahead", []
    if worse:
        by = ladder.metric.change_in_words(ladder.leads[worse[0], usual])
        parts.append(
            f"{worse[0].words} plays worse than {usual.words}, by {by}, so it proves nothing about how much "
            "better one could play."
        )
    if level and _too_wide(ladder, *level):
        games = counted(min(ladder.strength[rung].n for rung, _ in level), "game")
        parts.append(f"{games} are too few to tell whether {who} can beat {usual.words}.")
    elif level:
        verb = "do" if worse and level[1:] else "does"
        parts.append(f"{capital(who)} {verb} not detectably beat {usual.words}; {_hiding(ladder, *level)}.")
    return small_print(*parts)


def _more_thought(ladder: Ladder, series: Sequence[Rung]) -> str:
    def step(less: Rung, more: Rung) -> str:
        span, size = f"from {less.budget:,} to {more.budget:,}", ladder.metric.change_in_words(ladder.leads[more, less])
        if sign(ladder.leads[more, less]):
            return f"{span} {'gains' if ladder.beats(more, less) else 'loses'} {size}"
        if _too_wide(ladder, (more, less)):
            return f"{span} needs more games to judge"
        return f"{span} changes it by {at_most(ladder.metric, largest(ladder.leads[more, less]))} at most"

    steps = list(itertools.pairwise(series))
    if all(_too_wide(ladder, pair) and not sign(ladder.leads[pair]) for pair in steps):
        return ""
    return f'Raising the budget of "{series[0].spec.name}" {listed(itertools.starmap(step, steps))}.'


def _too_wide(ladder: Ladder, *pairs: tuple[Rung, Rung]) -> bool:
    scale = 1.0 if ladder.metric.is_rate else max(abs(each.estimate) for each in ladder.strength.values())
    return any(not (ladder.leads[pair].high - ladder.leads[pair].low) / 2 <= TOO_WIDE * scale for pair in pairs)


def _hiding(ladder: Ladder, *pairs: tuple[Rung, Rung]) -> str:
    size = max(largest(ladder.leads[pair]) for pair in pairs)
    if not math.isfinite(size):
        return "these games are too few to tell"
    return f"a gap of up to {at_most(ladder.metric, size)} could be hiding"
