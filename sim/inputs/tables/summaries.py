"""Rows that sum up other rows: totals, subtotals and averages, by their labels and by their arithmetic."""

import collections
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from sim.inputs import values
from sim.inputs.files.sheets import Sheet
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
PLAIN_WORDS = WORDS - vocabulary("max, min, best, all, alle, som, soma, suma")  # these also name people and cards
LARGE = 6  # smaller numbers often add up by chance
LEFT_OUT = "Left out as totals or averages: {}."


def _label(*cells: Any) -> str:
    """The words of the first cell that has any."""
    texts = (folded(cell.replace("∑", "Σ").replace("⌀", "ø")) for cell in cells if isinstance(cell, str))
    return next((text for text in texts if re.search(r"[^\W\d]", text)), "")


def _marked(labels: Sequence[str]) -> Any:
    """Which labels have a word for a summary."""
    return np.array([not WORDS.isdisjoint([label, *label.split()]) for label in labels], bool)


def _numbers(sheet: Sheet, places: Collection[int]) -> Any:
    columns = [[values.number_or_nan(cell, sheet.decimal_commas) for cell in sheet.column(place)] for place in places]
    return np.array(columns, float).reshape(len(places), len(sheet.rows)).T


def _sums_up(row: Any, block: Any, *, copies: int | None = None, statistics: bool = False) -> bool:
    """Whether each number of a row is the sum of a column of the block or, with `statistics`, its mean or the like."""
    weights = np.nan_to_num(block[:, copies], nan=1) if copies is not None else np.ones(len(block))
    agreeing = []
    for place in np.flatnonzero(~np.isnan(row)):
        known, slack = block[:, place][~np.isnan(block[:, place])], 1e-6
        found = [known.sum(), weights.sum() if place == copies else np.nansum(block[:, place] * weights)]
        if statistics and len(known) > 1:
            found += [known.mean(), known.max(), known.min(), np.median(known), len(known), known.std(ddof=1)]
            slack += 0.5 * 10.0 ** -len(f"{row[place]:.6f}".rstrip("0").partition(".")[2])  # it is shown rounded
        agreeing.append(any(abs(row[place] - each) <= slack for each in found))
    return bool(len(block) and np.nan_to_num(row).any() and all(agreeing))


def among_components(
    sheet: Sheet, places: Mapping[str, int], numeric: Mapping[str, int], name: str
) -> tuple[Sheet, list[str]]:
    """The sheet without its summaries, and a message for each row that is too like one to be played.

    `places` has the columns in use, and `numeric` those of numbers. The column `name` has the rows' labels.
    """
    numbers, copies = _numbers(sheet, numeric.values()), [*numeric].index("copies") if "copies" in numeric else None
    labels = [_label(cells[places.get(name, 0)], *cells) for _, cells in sheet.rows]
    # A bare row has no words but its label.
    bare = [sum(bool(_label(cells[at])) for at in places.values()) <= 1 for _, cells in sheet.rows]
    marked, real, start = _marked(labels), np.ones(len(labels), bool), 0
    sure, likely, possible = [], [], []
    # Rows that the first total counts are components, whatever they are called.
    first = next((index for index, label in enumerate(labels) if label in TOTALS), 0)
    counted = first if first > 1 and _sums_up(numbers[first], numbers[:first], copies=copies) else 0
    for index, ((number, cells), label, row) in enumerate(zip(sheet.rows, labels, numbers, strict=True)):
        labelled = marked[index] or (name in places and values.is_blank(cells[places[name]]))
        if index < counted or (not labelled and 0 < index < len(labels) - 1):
            continue
        # It may sum up all the rows above, those since the last summary or, if there are none, those below.
        below = numbers[index + 1 :][~marked[index + 1 :]]
        blocks = [numbers[:index][real[:index]], numbers[start:index] if start < index else below]
        sums = any(_sums_up(row, block, copies=copies) for block in blocks if len(block) > 1)
        averages = label in PLAIN_WORDS and any(_sums_up(row, block, statistics=True) for block in blocks)
        totals = label in TOTALS and (sums or any((np.nansum(block, axis=0) == row)[row > 0].any() for block in blocks))
        if totals or (bare[index] and labelled and (sums or averages)):
            sure.append(number)
            real[index], start = False, index + 1
        elif bare[index] and (label in TOTALS or (sums and sum(bare) == 1 and np.nanmax(row) >= LARGE)):
            likely.append(number)
        elif label in TOTALS or (sums and (bare[index] or np.nanmax(row) >= LARGE)):
            possible.append(number)
    sheet = sheet.doubting("Check {}: counted as part of the game, but may be totals of other rows.", possible)
    refusal = "this looks like a row of totals. Delete it. If it is a component, give it another name or place."
    problems = [f"{sheet.origin}, row {number}: {refusal}" for number in likely]
    return sheet.without(sure + likely).doubting(LEFT_OUT, sure), problems


def among_plays(sheet: Sheet, used: Sequence[int]) -> list[int]:
    """The numbers of a log's summaries. A player may be called Max, so a word alone is not enough.

    A summary has two of these: a word for one, no date or number where plays have theirs, and the arithmetic.
    """
    lead = min(sheet.spare([]))
    labels = [_label(next(cell for cell in cells if not values.is_blank(cell))) for _, cells in sheet.rows]
    worded = _marked(labels)
    dated = np.array([bool(re.search(r"\d", values.shown(cell))) for cell in sheet.column(lead)])
    undated = ~dated & (2 * dated.sum() > (~worded).sum() and lead not in used)
    numbers, plays, repeats = _numbers(sheet, used), np.flatnonzero(~(undated | worded)), collections.Counter(labels)
    found = (worded & undated) | np.array([label in TOTALS for label in labels])
    ends = [*range(plays[0])[:20], *range(plays[-1] + 1, len(labels))[:20]] if len(plays) else []
    for index in ends:
        named = repeats[labels[index]] == 1 and (labels[index] in PLAIN_WORDS or found[index - 1])
        row, block = numbers[index], numbers[plays]
        if undated[index] or named:
            is_mean = np.allclose(row, block.mean(axis=0), atol=0.05)
            found[index] |= is_mean or _sums_up(row, block, statistics=bool(labels[index]))
    return [sheet.rows[index][0] for index in np.flatnonzero(found)]
