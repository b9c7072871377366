"""Rows that sum up other rows: totals, subtotals and averages, by their labels and by their arithmetic."""

import collections
import functools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from sim.inputs import values
from sim.inputs.files.sheets import Sheet
from sim.inputs.reading import rows_named
from sim.inputs.words import folded, vocabulary

TOTALS = vocabulary(
    "total, totals, subtotal, subtotals, sub total, grand total, summe, gesamt, insgesamt, gesamtsumme, zwischensumme,"
    "gesamtergebnis, teilsumme, totale, totali, subtotale, totaux, sous total, total général, totales, totais, totaal,"
    "subtotaal, eindtotaal, totalt, i alt, yhteensä, razem, łącznie, ogółem, celkem, součet, összesen, toplam, итого,"
    "всего, разом, σύνολο, 合計, 合计, 小計, 小计, 总计, 總計, 합계, 소계, 총계, סהכ, المجموع"
)
SUMS = vocabulary(
    "sum, sums, somme, suma, soma, somma, summa, som, сумма, Σ, all, alle, alles, overall, together, zusammen,"
    "everything, altogether, tout, tous, todo, todos, tutto, tutti"
)
STATISTICS = vocabulary(
    "average, averages, avg, mean, median, mode, max, maximum, min, minimum, highest, lowest, best, worst, count, sd,"
    "std, stdev, deviation, variance, rate, durchschnitt, schnitt, mittel, mittelwert, ø, moyenne, médiane, media,"
    "promedio, mediana, gemiddelde, gemiddeld, medel, snitt, keskiarvo, średnia, průměr, átlag, среднее, 平均, 평균"
)
NAMES = vocabulary("max, min, best, all, alle, som, soma, suma")  # also of people and groups
MOST_AT_AN_END = 20  # summary rows above or below a log
LARGE = 10  # small tables of small numbers add up by chance; to this much they seldom do

Label = Literal["total", "sum", "statistic", ""]


@dataclass
class Summaries:
    """Row numbers: of those that are summaries, of those too likely to be for play to go on, and of possible ones."""

    certain: list[int] = field(default_factory=list)
    likely: list[int] = field(default_factory=list)
    possible: list[int] = field(default_factory=list)

    def doubts(self, *, of: str) -> list[str]:
        suspects = sorted(self.likely + self.possible)
        if not suspects:
            return []
        return [f"Check {rows_named(suspects)}: counted as {of}, but may be totals or averages of other rows."]


def label_of(cell: Any) -> Label:
    """A cell that says only that is a "total". One with a word that might mean a summary is a "sum" or "statistic"."""
    if not isinstance(cell, str):
        return ""
    text = folded(cell.replace("∑", "Σ").replace("⌀", "ø"))
    if text in TOTALS:
        return "total"
    words = {text, *text.split()}
    if words & STATISTICS or re.search("durchschnitt|平均", text):
        return "statistic"
    return "sum" if words & TOTALS or words & SUMS or re.search("gesamt|summe\\b|[合小总總][計计]", text) else ""


@functools.lru_cache(4096)
def _number(cell: str, commas: bool) -> float:
    try:
        return float(values.number(cell, -1e15, 1e15, decimal_commas=commas))
    except values.Unreadable:
        return np.nan


def _numbers(sheet: Sheet, places: Sequence[int]) -> Any:
    """A row of floats for each row, with NaN for a cell that is no number."""

    def read(cell: Any) -> float:
        plain = type(cell) in (int, float) and abs(cell) < 1e15
        return cell if plain else np.nan if cell is None else _number(values.shown(cell)[1:-1], sheet.decimal_commas)

    columns = [[read(cell) for cell in sheet.column(place)] for place in places]
    return np.array(columns, float).reshape(len(places), len(sheet.rows)).T


def _is_text(cell: Any) -> bool:
    return isinstance(cell, str) and (any(map(str.isalpha, cell)) or bool(label_of(cell)))


def _is_statistic(row: Any, block: Any, *, rounded: bool) -> bool:
    """Whether each number of a row is the sum or mean of a column of the block or, if `rounded`, near any statistic."""
    agreeing = []
    for value, column in zip(row, block.T, strict=True):
        column = column[~np.isnan(column)]
        if np.isnan(value) or len(column) < 2:
            continue
        found = [column.sum(), column.mean()]
        if rounded:
            found += [column.max(), column.min(), np.median(column), len(column), column.std(), column.std(ddof=1)]
        places = len(f"{value:.6f}".rstrip("0").partition(".")[2])
        slack = 0.5 * 10.0**-places if places or rounded else 0
        agreeing.append(any(abs(value - each) <= slack + 1e-9 for each in found))
    return bool(agreeing) and all(agreeing)


class _Match(NamedTuple):
    """How a row's numbers compare with the sums of some other rows."""

    whole: bool = False  # all of them are the sums
    columns: int = 0  # how many are, and are not 0
    copies: bool = False  # its copies are
    rows: int = 0


class _Components:
    """A component table, read from the top, with the running sums that its rows are compared with."""

    def __init__(
        self, sheet: Sheet, numeric: Sequence[int], worded: Collection[int], name: int | None, copies: int | None
    ) -> None:
        self.rows, self.worded, self.name, self.size = sheet.rows, worded, name, len(sheet.rows)
        self.numbers = _numbers(sheet, numeric)
        self.copies = numeric.index(copies) if copies in numeric else None
        plain = np.nan_to_num(self.numbers)
        weighted = plain.copy()
        if self.copies is not None:
            # A total of stars may count each copy, and a total of copies may count a blank as one.
            counts = np.nan_to_num(self.numbers[:, self.copies], nan=1)
            weighted *= counts[:, None]
            weighted[:, self.copies] = counts
        self.parts = np.stack([plain, weighted], axis=1)
        self.before = np.concatenate([np.zeros((1, *self.parts.shape[1:])), self.parts.cumsum(axis=0)])
        self.texts = [[place for place, cell in enumerate(cells) if _is_text(cell)] for _, cells in self.rows]
        self.labels: list[set[Label]] = [
            {label_of(cells[place]) for place in places if place in (places[0], name)} - {""}
            for (_, cells), places in zip(self.rows, self.texts, strict=True)
        ]
        self.spelt_out = [p for p in worded if p != name and sum(p in each for each in self.texts) >= self.size - 1]
        self.ends = _group_ends(sheet, self.labels)
        self.real: list[int] = []  # the rows so far that are components
        self.above = self.before[0]  # their sums
        self.start = self.gap = 0  # the first row since a summary, and since an empty line

    def summaries(self) -> Summaries:
        found = Summaries()
        for index, (number, _) in enumerate(self.rows):
            if index and number > self.rows[index - 1][0] + 1:
                self.gap = index
            if verdict := self._verdict(index):
                getattr(found, verdict).append(number)
                self.start = index + 1
            if verdict in ("", "possible"):
                self.real.append(index)
                self.above = self.above + self.parts[index]
        return found

    def _best_match(self, index: int) -> _Match:
        firsts = {self.start, max(self.gap, self.start)}
        blocks = [(len(self.real), self.above)]
        blocks += [(index - first, self.before[index] - self.before[first]) for first in firsts]
        if not self.real or (self.labels[index] and index in firsts):  # it may head the rows that it sums
            lasts = {self.ends[index], self.size} if self.labels[index] else {self.size}
            blocks += [(last - index - 1, self.before[last] - self.before[index + 1]) for last in lasts]
        row, best = self.numbers[index], _Match()
        for count, sums in blocks:
            same = (np.abs(sums - row) < 1e-6).any(axis=0)
            telling = same & (row != 0)
            if count and telling.any():
                copies = self.copies is not None and bool(telling[self.copies])
                best = max(best, _Match(bool((same | np.isnan(row)).all()), int(telling.sum()), copies, count))
        return best

    def _is_statistic(self, index: int, *, rounded: bool) -> bool:
        blocks = [self.real, slice(self.start, index)] if self.real else [slice(index + 1, None)]
        return any(_is_statistic(self.numbers[index], self.numbers[block], rounded=rounded) for block in blocks)

    def _verdict(self, index: int) -> Literal["certain", "likely", "possible", ""]:
        cells, texts, label, match = self.rows[index][1], self.texts[index], self.labels[index], self._best_match(index)
        last, outermost = index == self.size - 1, index in (0, self.size - 1)
        adds_up, largest = match.whole and match.rows >= 2, np.nan_to_num(self.numbers[index]).max(initial=0)
        cells_summed = match.rows * match.columns if match.copies or match.columns >= 2 else 0
        rare = adds_up and ((cells_summed >= 8 and largest >= LARGE) or (cells_summed >= 6 and largest > 1.5 * LARGE))
        sizable = adds_up and largest > LARGE / 2 and (match.copies or match.columns >= 2)
        # A summary has its label and no other word, such as the "no" or the class that a component has.
        bare = sum(place in self.worded for place in texts) <= 1
        unlike = any(place not in texts for place in self.spelt_out)
        nameless = self.name is not None and (self.name >= len(cells) or values.is_blank(cells[self.name]))

        if "total" in label:
            return "certain" if match.columns else "likely" if bare or last else ""
        if "sum" in label and sizable and match.columns >= 2:
            return "certain"
        if not bare:
            return "possible" if rare or (last and sizable) or (label and adds_up) else ""
        if (adds_up and (label or nameless)) or ("sum" in label and match.copies and match.rows >= 2):
            return "certain"
        if "statistic" in label and self._is_statistic(index, rounded=True):
            return "certain" if unlike or _says_only(cells, texts, STATISTICS - NAMES) else "possible"
        if rare or (sizable and unlike) or (last and _says_only(cells, texts, {"sum"})):
            return "likely"
        by_sums = adds_up and (match.columns >= 2 or outermost or sizable)
        by_copies = last and match.copies and match.rows >= 2 and largest >= LARGE / 2
        by_label = (label and (unlike or match.whole or (match.copies and match.rows >= 2))) or (
            "sum" in label and outermost
        )
        varied = last and (np.ptp(self.parts[:, 0], axis=0) > 0).sum() >= 2
        by_means = last and (unlike or varied) and self._is_statistic(index, rounded=False)
        return "possible" if by_sums or by_copies or by_label or by_means else ""


def among_components(
    sheet: Sheet, numeric: Sequence[int], worded: Collection[int], name: int | None, copies: int | None
) -> Summaries:
    """`numeric` and `worded` are the places of the used columns of numbers and of the others."""
    return _Components(sheet, numeric, worded, name, copies).summaries()


def _says_only(cells: Sequence[Any], places: Sequence[int], words: Collection[str]) -> bool:
    return any(folded(cells[place]) in words for place in places)


def _group_ends(sheet: Sheet, labels: Sequence[Collection[Label]]) -> list[int]:
    """For each row, the index of the next that has a label or follows an empty line."""
    ends = [len(labels)] * len(labels)
    for index in range(len(labels) - 2, -1, -1):
        broken = labels[index + 1] or sheet.rows[index + 1][0] > sheet.rows[index][0] + 1
        ends[index] = index + 1 if broken else ends[index + 1]
    return ends


def among_plays(sheet: Sheet, used: Sequence[int]) -> Summaries:
    """A player may be called Max and a table's skill "average", so a word alone is seldom enough."""
    found = Summaries()
    firsts = [next((p, c) for p, c in enumerate(cells) if not values.is_blank(c)) for _, cells in sheet.rows]
    lead = min(place for place, _ in firsts)
    labels = [label_of(cell) for _, cell in firsts]
    repeats = collections.Counter(cell for (_, cell), label in zip(firsts, labels, strict=True) if label)
    # In a first column of dates or numbers, a word or a blank stands out.
    dated = [place == lead and bool(re.search(r"\d", values.shown(cell))) for place, cell in firsts]
    plain = [has_date for has_date, label in zip(dated, labels, strict=True) if not label]
    by_date = 2 * sum(plain) > len(plain) and lead not in used
    odd = [by_date and not has_date for has_date in dated]
    marked = np.array([bool(label) or each for label, each in zip(labels, odd, strict=True)])
    numbers = _numbers(sheet, used)
    plays, inner = numbers[~marked], np.flatnonzero(~marked)
    start = 0
    for index in np.flatnonzero(marked).tolist():
        label, (place, cell), number = labels[index], firsts[index], sheet.rows[index][0]
        outside = not len(inner) or not inner[0] < index < inner[-1]
        worded = bool(label) or place == lead
        since, start = numbers[start:index], index + 1
        if label == "total" or (label and odd[index] and (place == lead or outside)):
            found.certain.append(number)
        elif outside and (not label or repeats[cell] == 1) and min(index, len(odd) - index) <= MOST_AT_AN_END:
            if any(_is_statistic(numbers[index], block, rounded=worded) for block in (since, plays)):
                words = folded(cell).split() if label else []
                beside = found.certain[-1:] == [sheet.rows[index - 1][0]]
                sure = odd[index] or beside or (len(words) <= 2 and NAMES.isdisjoint(words))
                (found.certain if sure else found.possible).append(number)
        elif _is_statistic(numbers[index], since, rounded=False):
            found.possible.append(number)
    sums, given = np.nansum(plays[:-1], axis=0), np.nan_to_num(numbers[-1]) != 0
    if not marked[-1] and len(plays) >= 4 and given.any() and (numbers[-1] == sums)[given].all():
        found.possible.append(sheet.rows[-1][0])
    return found
