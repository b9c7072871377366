"""Rows that sum up other rows: totals, subtotals and averages, by their labels and by their arithmetic."""

import collections
import re
from collections.abc import Collection, Sequence
from typing import Any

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
WORDS = TOTALS | vocabulary(
    "sum, sums, somme, suma, soma, somma, summa, som, сумма, Σ, all, alle, alles, overall, together, zusammen,"
    "everything, altogether, tout, tous, todo, todos, tutto, tutti, gesamtzahl, gesamtanzahl,"
    "average, averages, avg, mean, median, mode, max, maximum, min, minimum, highest, lowest, best, worst, count, sd,"
    "std, stdev, deviation, variance, rate, durchschnitt, schnitt, mittel, mittelwert, ø, moyenne, médiane, media,"
    "promedio, mediana, gemiddelde, gemiddeld, medel, snitt, keskiarvo, średnia, průměr, átlag, среднее, 平均, 평균"
)
NAMES = vocabulary("max, min, best, all, alle, som, soma, suma")  # also of people and cards
MOST_AT_AN_END = 20  # summary rows above or below a log
LARGE = 10  # small numbers add up by chance, but seldom to this much in several columns
LEFT_OUT, REFUSED, DOUBTED = "left out", "refused", "doubted"


def remarks(verdicts: dict[int, str], *, of: str) -> list[str]:
    forms = {
        LEFT_OUT: "Left out as totals or averages: {}.",
        DOUBTED: f"Check {{}}: counted as {of}, but may be totals or averages of other rows.",
    }
    rows = {verdict: [number for number in verdicts if verdicts[number] == verdict] for verdict in forms}
    return [form.format(rows_named(rows[verdict])) for verdict, form in forms.items() if rows[verdict]]


def _label(cell: Any) -> str:
    return folded(cell.replace("∑", "Σ").replace("⌀", "ø")) if isinstance(cell, str) else ""


def _suggests_a_summary(label: str) -> bool:
    return not WORDS.isdisjoint([label, *label.split()])


def _numbers(sheet: Sheet, places: Sequence[int]) -> Any:
    columns = [[values.number_or_nan(cell, sheet.decimal_commas) for cell in sheet.column(place)] for place in places]
    return np.array(columns, float).reshape(len(places), len(sheet.rows)).T


def _sums_up(row: Any, block: Any, *, copies: int | None = None, statistics: bool = False) -> bool:
    """Whether each number of a row is the sum of a column of the block or, with `statistics`, its mean or the like."""
    weights = np.nan_to_num(block[:, copies], nan=1) if copies is not None else np.ones(len(block))
    agreeing = []
    for place, (value, column) in enumerate(zip(row, block.T, strict=True)):
        known, slack = column[~np.isnan(column)], 1e-6
        found = [known.sum(), weights.sum() if place == copies else np.nansum(column * weights)]
        if statistics and len(known) > 1:
            found += [known.mean(), known.max(), known.min(), np.median(known), len(known), known.std(ddof=1)]
            slack += 0.5 * 10.0 ** -len(f"{value:.6f}".rstrip("0").partition(".")[2])  # it is shown rounded
        agreeing += [] if np.isnan(value) else [any(abs(value - each) <= slack for each in found)]
    return bool(len(block) and np.nan_to_num(row).any() and all(agreeing))


def among_components(
    sheet: Sheet, numeric: Sequence[int], worded: Collection[int], name: int, copies: int
) -> dict[int, str]:
    """A verdict for the number of each suspect row. The arguments are places of columns, or -1 for an absent one."""
    numbers, verdicts = _numbers(sheet, numeric), dict[int, str]()
    counted_by = numeric.index(copies) if copies in numeric else None
    words = [{p: _label(c) for p, c in enumerate(cells) if re.search(r"[^\W\d]", _label(c))} for _, cells in sheet.rows]
    labels = [row.get(name) or next(iter(row.values()), "") for row in words]
    marked = np.array([_suggests_a_summary(label) for label in labels], bool)
    usual = {place for place in worded if place != name and sum(place in row for row in words) >= len(words) - 1}
    real, start = np.ones(len(labels), bool), 0
    for index, ((number, cells), label) in enumerate(zip(sheet.rows, labels, strict=True)):
        nameless = name >= 0 and values.is_blank(cells[name])
        lacking = not usual <= set(words[index])  # a word that every other row has
        if not (marked[index] or nameless or lacking or index in (0, len(labels) - 1)):
            continue
        # It may sum all the rows above, those since the last summary or, if there are none, those below.
        row, below, above = numbers[index], numbers[index + 1 :], numbers[:index][real[:index]]
        blocks = [above, numbers[start:index]]
        if start == index:
            blocks += [below[~marked[index + 1 :]], below[: np.append(marked[index + 1 :], True).argmax()]]
        summed = max((len(block) for block in blocks if _sums_up(row, block, copies=counted_by)), default=0)
        bare = len(set(words[index]) & set(worded)) <= 1
        if label in TOTALS:
            agrees = summed or any(((np.nansum(block, axis=0) == row) & (row != 0)).any() for block in blocks)
            verdict = LEFT_OUT if agrees else REFUSED if bare or index == len(labels) - 1 else ""
        elif bare and (marked[index] or nameless) and summed >= 2:
            verdict = LEFT_OUT
        elif bare and marked[index] and any(_sums_up(row, block, statistics=True) for block in blocks):
            verdict = LEFT_OUT if lacking or label in WORDS - NAMES else DOUBTED
        elif summed >= 2 and (bare or np.nanmax(row) > LARGE / 2):
            unlikely = lacking or (summed * np.count_nonzero(row > 0) >= 8 and np.count_nonzero(row > 0) > 1)
            verdict = REFUSED if bare and unlikely and np.nanmax(row) >= LARGE / (1 + lacking) else DOUBTED
        else:
            verdict = DOUBTED if marked[index] and lacking else ""
        verdicts |= {number: verdict} if verdict else {}
        if verdict in (LEFT_OUT, REFUSED):
            real[index], start = False, index + 1
    return verdicts


def among_plays(sheet: Sheet, used: Sequence[int]) -> dict[int, str]:
    """A player may be called Max and a table's skill "average", so a word alone is seldom enough."""
    firsts = [next((p, c) for p, c in enumerate(cells) if not values.is_blank(c)) for _, cells in sheet.rows]
    lead, labels = min(place for place, _ in firsts), [_label(cell) for _, cell in firsts]
    worded, repeats = list(map(_suggests_a_summary, labels)), collections.Counter(labels)
    # In a first column of dates or numbers, a word or a blank stands out.
    dated = np.array([place == lead and bool(re.search(r"\d", values.shown(cell))) for place, cell in firsts])
    undated = ~dated & (2 * dated.sum() > worded.count(False) and lead not in used)
    numbers, verdicts = _numbers(sheet, used), dict[int, str]()
    plays = np.flatnonzero(~(undated | worded))
    for index in np.flatnonzero(undated | worded).tolist():
        label, number = labels[index], sheet.rows[index][0]
        at_an_end = (
            not (len(plays) and plays[0] < index < plays[-1]) and min(index, len(labels) - index) < MOST_AT_AN_END
        )
        if label in TOTALS or (worded[index] and undated[index] and (firsts[index][0] == lead or at_an_end)):
            verdicts[number] = LEFT_OUT
        elif at_an_end and (undated[index] or repeats[label] == 1):
            row, block = numbers[index], numbers[plays]
            if _sums_up(row, block, statistics=bool(label)) or np.allclose(row, block.mean(axis=0), atol=0.05):
                plain = len(label.split()) <= 2 and NAMES.isdisjoint(label.split())
                beside = verdicts.get(sheet.rows[index - 1][0]) == LEFT_OUT
                verdicts[number] = LEFT_OUT if undated[index] or plain or beside else DOUBTED
    return verdicts
