"""A checkup as sections to read: each problem with its evidence, and then what else is worth knowing."""

import functools
import html
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sim.analysis.cards.combos import chart as pair_chart
from sim.analysis.cards.combos import words as pair_words
from sim.analysis.cards.combos.measure import STRONGER, Combinations
from sim.analysis.cards.components import chart as row_chart
from sim.analysis.cards.components import verdicts
from sim.analysis.cards.components import words as row_words
from sim.analysis.cards.components.measure import RowRanking
from sim.analysis.cards.price import words as price_words
from sim.analysis.core.doubts import Doubts
from sim.analysis.core.wording import small_print
from sim.analysis.diagnose import chart, problems, words
from sim.analysis.diagnose.measure import Checkup, Factions
from sim.analysis.diagnose.problems import Problem
from sim.analysis.diagnose.tables import Cards
from sim.analysis.luck import chart as luck_chart
from sim.analysis.luck import words as luck_words
from sim.analysis.strength.matchups import chart as matchup_chart
from sim.analysis.strength.matchups import words as matchup_words
from sim.kit.finding import FINDING_TYPE, Finding

DIAGNOSIS_TYPE = "application/vnd.boardsim.diagnosis+json"
LENGTH_SIZE = (6.5, 2.6)
SELDOM = 0.01  # of the games, for an ending to be worth a chart


@dataclass(frozen=True)
class Exhibit:
    """One check's figures, their chart and their small print."""

    table: pd.DataFrame
    draw: Callable[[Axes], object]
    size: tuple[float, float]
    detail: str


class Section(Finding):
    """A finding under a `heading`. A problem's has a `remedy`. If it `repeats` a chart, a page omits that."""

    def __init__(self, heading: str, sentence: str, exhibit: Exhibit, remedy: str = "", repeats: bool = False) -> None:
        super().__init__(sentence, exhibit.table, exhibit.draw, size=exhibit.size, detail=exhibit.detail)
        self.heading, self.remedy, self._repeats = heading, remedy, repeats

    def _bundle(self, figure: Figure, remark: str) -> dict[str, Any]:
        bundle = super()._bundle(figure, remark)
        bundle[FINDING_TYPE]["heading"] = self.heading
        return bundle

    def _page(self, figure: Figure, remark: str) -> str:
        remedy = f'<p class="remedy"><b>Remedy:</b> {html.escape(self.remedy)}</p>' if self.remedy else ""
        method = html.escape(f"{self.detail} {remark}".strip())
        method = f'<details class="method"><summary>How it was measured</summary><small>{method}</small></details>'
        return (
            f'<div class="finding tex2jax_ignore mathjax_ignore"><h3>{html.escape(self.heading)}</h3>'
            f'<p class="answer"><b>{html.escape(str(self))}</b></p>{remedy}'
            f"{'' if self._repeats else self._image(figure) + method}</div>"
        )


def of_problems(found: Checkup, faults: list[Problem]) -> Iterator[Section]:
    """Problems that one chart shows have it only once."""
    drawn: list[tuple[object, ...]] = []
    for place, problem in enumerate(faults, 1):
        said, exhibit = words.said(found, problem), _evidence(found, problem)
        subject = id(problem.source), tuple(exhibit.table.columns)
        yield Section(f"{place}. {said.headline}", said.evidence, exhibit, said.remedy, subject in drawn)
        drawn.append(subject)


def _evidence(found: Checkup, problem: Problem) -> Exhibit:
    if isinstance(source := problem.source, Factions):
        return _factions(source)
    if isinstance(source, Cards):
        if source.pairs and problem.kind == problems.PAIR:
            return _pairs(source.pairs)
        return _prices(source)
    exhibits = {problems.SEAT: _seats, problems.LUCK: _luck, problems.SETUP: _luck, problems.LENGTH: _length}
    return exhibits.get(problem.kind, _endings)(found)


def others(found: Checkup, faults: list[Problem]) -> Iterator[Section | str]:
    """For each check that found no fault: a section if it has something to show, and otherwise a sentence."""
    kinds, endings = {each.kind for each in faults}, found.endings
    is_varied = sum(each.estimate >= SELDOM for each in endings.outcomes.values()) > 1
    if (endings.won or is_varied) and not kinds & {problems.UNFINISHED, problems.DRAWS, problems.DIFFICULTY}:
        question = "How hard is it?" if endings.won else "How do games end?"
        yield Section(question, words.endings(endings), _endings(found))
    for factions in found.factions:
        if factions.uneven is None:
            sentence = matchup_words.sentence(_sure(factions.matchups))
            yield Section(f"Are the {factions.roster.sheet.replace('_', ' ')} even?", sentence, _factions(factions))
    for cards in found.cards:
        yield from _of_cards(cards)
    if found.seats and problems.SEAT not in kinds:
        yield words.seats_in_line(found.seats)
    if not kinds & {problems.LUCK, problems.SETUP} and found.luck.varies:
        sentence, sources = (
            luck_words.in_brief(found.luck),
            sum(each.changes > 0 for each in found.luck.shares.values()),
        )
        yield Section("How much is luck?", sentence, _luck(found)) if sources > 1 else sentence
    if found.length and problems.LENGTH not in kinds:
        sentence = words.length(found.length)
        yield Section("How long does it last?", sentence, _length(found)) if found.length.varies else sentence


def _of_cards(cards: Cards) -> Iterator[Section | str]:
    ranking, label = cards.ranking, cards.ranking.table.label.removeprefix("the ")
    rest = small_print(words.excuses(cards), row_words.unjudged(ranking, cards.out_of_line))
    if cards.out_of_line:
        yield rest
    elif cards.excused or (ranking.rows["verdict"] == verdicts.IN_LINE).any():
        yield Section(
            f"Do any of the {label} need changing?",
            small_print("No change is called for.", rest),
            _ranking(cards.shown),
        )
    else:
        yield row_words.sentence(_sure(ranking))
    if cards.pairs and not (cards.pairs.rows["verdict"] == STRONGER).any():
        yield pair_words.no_pair(cards.pairs)


def _sure(found: Any) -> Any:
    """The doubts about the players are said once, and not in every section."""
    return replace(found, doubts=Doubts())


def _ranking(found: RowRanking) -> Exhibit:
    table = verdicts.as_shown(found.rows)
    return Exhibit(table, functools.partial(row_chart.draw, found), row_chart.size(found), row_words.detail(found))


def _prices(cards: Cards) -> Exhibit:
    ranking = _ranking(cards.shown)
    if not (found := cards.prices) or not len(found.changed):
        return ranking
    table = ranking.table.join(found.rows[["now", "fair", "outcome", "verdict_after", "worth_after"]])
    detail = small_print(ranking.detail, price_words.method(found))
    return Exhibit(table, functools.partial(chart.draw_mended, cards.shown, found), ranking.size, detail)


def _pairs(found: Combinations) -> Exhibit:
    draw = functools.partial(pair_chart.draw, found)
    return Exhibit(found.rows, draw, pair_chart.size(found), pair_words.detail(found))


def _factions(factions: Factions) -> Exhibit:
    found, place = factions.matchups, factions.uneven or 0
    draw = functools.partial(matchup_chart.draw, found, place=place)
    table = found.parties_table() if found.fixtures.are_parties else found.shares_table()
    return Exhibit(table, draw, matchup_chart.size(found), matchup_words.detail(found))


def _luck(found: Checkup) -> Exhibit:
    """The chart leaves out the sources that changed no game."""
    luck = found.luck
    active = replace(luck, shares={name: each for name, each in luck.shares.items() if each.changes})
    draw = functools.partial(luck_chart.draw, active)
    return Exhibit(luck.table(), draw, luck_chart.size(active), luck_words.detail(luck))


def _plain_games(found: Checkup) -> str:
    tally = found.endings.tally
    return small_print(f"{tally.games:,} games, seed {found.seed}; intervals are 95%.", tally.unfinished())


def _endings(found: Checkup) -> Exhibit:
    table, draw = chart.endings_table(found.endings), functools.partial(chart.draw_endings, found.endings)
    return Exhibit(table, draw, chart.size_of_bars(table), _plain_games(found))


def _seats(found: Checkup) -> Exhibit:
    assert found.seats
    table, draw = chart.seats_table(found.seats), functools.partial(chart.draw_seats, found.seats)
    return Exhibit(table, draw, chart.size_of_bars(table), _plain_games(found))


def _length(found: Checkup) -> Exhibit:
    assert found.length
    draw = functools.partial(chart.draw_length, found.length)
    return Exhibit(chart.length_table(found.length), draw, LENGTH_SIZE, _plain_games(found))
