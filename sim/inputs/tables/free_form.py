"""What a sheet says of itself: what rules call each column, what it holds, and which rows are cards."""

import collections
import datetime
import keyword
import math
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sim.inputs import values
from sim.inputs.files.sheets import Sheet, column_letters
from sim.inputs.reading import tidy
from sim.inputs.words import folded, heading_key, vocabulary
from sim.kit.errors import InputError

COUNTS = vocabulary(
    "qty, count, quantity, duplication, duplications, duplicates, dupes, multiplicity, how many, pieces, pcs, anzahl,"
    "anz, menge, stück, stückzahl, kopien, exemplare, quantité, qté, exemplaires, cantidad, copias, unidades, quantità,"
    "copie, quantidade, qtd, aantal, antal, antall, kpl, ilość, počet, darab, adet, количество, кол во, 枚数, 数量,"
    "個数, 수량"
)
TYPES = {"text": str, "whole": int, "number": float, "switch": bool}


def attribute_names(header: Sequence[str], mapping: Mapping[Any, Any], known: Collection[str] = ()) -> list[str]:
    """Columns as rules write them: "Victory points" is `victory_points`. Headings that clash get _2, _3 and so on.

    A word for a count is `copies`, unless the sheet has that too, or the word's key is among the `known` columns.
    """
    mapped = {heading_key(theirs): ours or "" for theirs, ours in mapping.items()}
    names = [_identifier(mapped.get(heading_key(cell), cell)) for cell in header]
    free = [place for place, cell in enumerate(header) if heading_key(cell) not in mapped]
    counts = [place for place in free if folded(names[place]) in COUNTS and heading_key(names[place]) not in known]
    if counts and "copies" not in names:
        names[counts[0]] = "copies"
    seen = collections.Counter[str]()
    for place in sorted(range(len(names)), key=set(free).__contains__):  # a mapped heading has the first claim
        while names[place] and seen[key := heading_key(names[place])]:
            seen[key] += 1
            names[place] += f"_{seen[key]}"
        seen[heading_key(names[place])] += 1
    return names


def _identifier(heading: str) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", heading).casefold())
    name = "".join(sign for sign in "_".join(words) if f"_{sign}".isidentifier()) or (values.text(heading) and "number")
    return f"{name}_" if keyword.iskeyword(name) else name if name.isidentifier() or not name else f"column_{name}"


def cards_in(sheet: Sheet, mapping: Mapping[Any, Any]) -> Sheet:
    """The sheet without its section headings and footnotes, and with its dates as text."""
    # A blank heading before the others, over words that differ, heads the rows' names.
    corner = next((place for place, cell in enumerate(sheet.header) if cell.strip()), 0) - 1
    cells = sheet.column(corner) if corner >= 0 and "name" not in attribute_names(sheet.header, mapping) else []
    if cells and len(set(cells)) == len(cells) and all(re.search(r"[^\W\d]", str(cell or "")) for cell in cells):
        sheet = replace(sheet, header=[*sheet.header[:corner], "name", *sheet.header[corner + 1 :]])
    sheet = replace(sheet, rows=[(number, list(map(_undated, row))) for number, row in sheet.rows])
    return _without_sections(_one_table(sheet)) if sheet.file else sheet


def _undated(cell: Any) -> Any:
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime.date) else cell


def _one_table(sheet: Sheet) -> Sheet:
    """An empty column among the headings draws a remark. If they begin again, or head other rows, it is refused."""
    named = [place for place, heading in enumerate(sheet.header) if heading.strip()]
    for before, after in ((named[:count], named[count:]) for count in range(2, len(named) - 1)):
        starts = [[heading_key(sheet.header[place]) for place in side[:2]] for side in (before, after)]
        if starts[0] == starts[1] or after[0] - 1 not in (*before, *sheet.spare(named)):
            left, right = ([n for n, _ in sheet.without(sheet.blank_rows(side)).rows] for side in (before, after))
            cells = f"{column_letters(before[0])}1:{column_letters(before[-1])}{max(left, default=1)}"
            advice = f'name the range of one, as in "{Path(sheet.file).name}#{sheet.tab and sheet.tab + "!"}{cells}".'
            short = 1 < len(right) <= len(left) / 2 and right == left[: len(right)]
            if starts[0][0] == starts[1][0] or short or not set(right) <= set(left):
                raise InputError(f"{sheet.origin}: it has tables side by side, so {advice}")
            return sheet.doubting(f"It was read as one table. If two stand side by side, {advice}")
    return sheet


def _without_sections(sheet: Sheet) -> Sheet:
    """A row with one cell of text is a heading or a footnote, if all cards have a number or three cells.

    Under only two headings it could as well be a card with one blank, and stays.
    """
    named = [place for place, heading in enumerate(sheet.header) if heading.strip()]
    filled = {number: [row[p] for p in named if not values.is_blank(row[p])] for number, row in sheet.rows}
    lone = [number for number, cells in filled.items() if len(cells) == 1 and not values.is_number(cells[0])]
    cards = sheet.without([*lone, *sheet.blank_rows(named)])
    always = [p for p in named if not cards.blank_rows([p]) and folded(sheet.header[p]) not in {"copies", *COUNTS}]
    is_full = len(always) > 2 or (len(named) > 2 and any(kind_of(cards, p)[0] in (int, float) for p in always))
    if len(lone) <= len(cards.rows) and is_full:
        remark = "Left out as headings or notes: {}. For a card, fill in a second cell."
        return sheet.without(lone).doubting(remark, lone)
    remark = "Only one cell is filled in {}. Each counts as a card, so delete any heading or note."
    return sheet.doubting(remark, lone) if cards.rows else sheet


def settled(sheet: Sheet, place: int, name: str = "", stated: str | None = None) -> Sheet:
    """With one meaning for the points and commas of a column of numbers, and a remark if they could have another."""
    typed = [values.bare(cell) if isinstance(cell, str) else "" for cell in sheet.column(place)]
    marked = [text for text in typed if re.fullmatch(r"[+-]?\d*[.,]\d+", text, re.ASCII)]
    if len(marks := {text.strip("+-0123456789") for text in marked}) != 1:
        return sheet
    usual = marks == {"," if sheet.separator == ";" else "."}
    grouped = all(re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", text) for text in marked)
    round_sums = all(text.endswith("00") for text in marked) and any(map(str.isdigit, typed))
    thousands = grouped and (stated == "whole" if stated else round_sums or not usual)
    read = {text: float(re.sub("[.,]", "" if thousands else ".", text)) for text in marked}
    if not stated and (grouped or (marks == {","} and not usual)):
        sheet = with_type_remark(sheet, name, f'"{marked[0]}" was read as {read[marked[0]]:g}')
    return sheet.with_column(place, map(read.get, typed, sheet.column(place)))


def kind_of(sheet: Sheet, place: int) -> tuple[type, str]:
    """The one type that all of a column's cells have, else text, and a clause if that may not be what was meant."""
    cells = {n: row[place] for n, row in settled(sheet, place).rows if not values.is_blank(row[place])}
    typed = {n: text for n, cell in cells.items() if (text := str(cell).strip()) not in values.DASHES}
    numbers = {text: values.number_or_nan(cells[n], sheet.decimal_commas) for n, text in typed.items()}
    odd = [n for n, text in typed.items() if math.isnan(numbers[text])]
    if typed and not odd:
        if signed := [text for text in numbers if text.startswith("+") and numbers.get(text[1:])]:
            return str, f'it is text, since it has both "{signed[0]}" and "{signed[0][1:]}"'
        return int if all(number.is_integer() for number in numbers.values()) else float, ""
    words, mixed = {text.casefold() for text in numbers}, len(odd) < len(typed)
    if cells and words <= values.YES | values.NO and not (mixed and "x" in words):
        return bool, ""
    return str, f'it is text, since "{tidy(typed[odd[0]])}" in row {odd[0]} is not a number' if mixed else ""


def with_type_remark(sheet: Sheet, column: str, clause: str) -> Sheet:
    form = f'{{"file": "{sheet.name}", "types": {{"{column}": "text"}}}}'
    return sheet.doubting(f"Under {column}, {clause}. To choose text, whole or number, give the table as {form}.")
