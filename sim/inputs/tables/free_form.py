"""A sheet whose columns no game declares: what rules call each, what it holds, and which rows are cards."""

import keyword
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sim.inputs import values
from sim.inputs.files.grids import column_letters
from sim.inputs.files.sheets import Sheet, sheet_in
from sim.inputs.reading import rows_named, tidy
from sim.inputs.words import folded, heading_key, vocabulary
from sim.kit.errors import InputError

ALIASES = {"qty": "copies", "count": "copies", "quantity": "copies"}
COUNTS = vocabulary(
    "duplication, duplications, duplicates, dupes, multiplicity, how many, pieces, pcs, anzahl, anz, menge, stück,"
    "stückzahl, kopien, exemplare, quantité, qté, exemplaires, cantidad, copias, unidades, quantità, copie, quantidade,"
    "qtd, aantal, antal, antall, kpl, ilość, počet, darab, adet, количество, кол во, 枚数, 数量, 個数, 수량"
)
TYPES = {"text": str, "whole": int, "number": float, "switch": bool}


def attribute_names(header: Sequence[str], mapping: Mapping[Any, Any]) -> list[str]:
    """Columns as rules write them: "Victory points" is `victory_points`. Headings that clash get _2, _3 and so on."""
    mapped = {heading_key(theirs): ours or "" for theirs, ours in mapping.items()}
    typed = [unicodedata.normalize("NFKC", mapped.get(heading_key(cell), cell)).casefold() for cell in header]
    words = ["_".join(re.findall(r"[^\W_]+", cell)) or "number" if values.text(cell) else "" for cell in typed]
    names: list[str] = []
    for name, cell in zip(words, header, strict=True):
        counts = (name in ALIASES or folded(name) in COUNTS) and heading_key(cell) not in mapped
        if counts and "copies" not in (*words, *names):
            name = "copies"
        name = "".join(sign for sign in name if f"_{sign}".isidentifier()) or (name and "number")
        name = f"{name}_" if keyword.iskeyword(name) else name if name.isidentifier() or not name else f"column_{name}"
        taken, spellings = set(map(heading_key, names)), (f"{name}_{n}" if n > 1 else name for n in range(1, 999))
        names.append(name and next(each for each in spellings if heading_key(each) not in taken))
    return names


def with_corner(sheet: Sheet, mapping: Mapping[Any, Any]) -> Sheet:
    """A blank heading before the others, over words that differ, heads the rows' names."""
    corner = next((place for place, cell in enumerate(sheet.header) if cell.strip()), 0) - 1
    cells = sheet.column(corner) if corner >= 0 and "name" not in attribute_names(sheet.header, mapping) else []
    if cells and len(set(cells)) == len(cells) and all(re.search(r"[^\W\d]", str(cell or "")) for cell in cells):
        return replace(sheet, header=[*sheet.header[:corner], "name", *sheet.header[corner + 1 :]])
    return sheet


def one_table(sheet: Sheet) -> Sheet:
    """An empty column among the headings draws a remark. If they begin again, or head other rows, it is refused."""
    keys = list(map(heading_key, sheet.header))
    named = [place for place, key in enumerate(keys) if key]
    rows = {place: {number for number, cells in sheet.rows if not values.is_blank(cells[place])} for place in named}
    for before, after in ((named[:count], named[count:]) for count in range(2, len(named) - 1)):
        left, right = (set().union(*(rows[place] for place in side)) for side in (before, after))
        again = [keys[place] for place in before[:2]] == [keys[place] for place in after[:2]]
        if left and (again or after[0] - 1 not in (*before, *sheet.spare(named))):
            file, page = sheet_in(sheet.name)
            page = re.sub(r"!?[$\w]+:.*", "", page).removeprefix("#")
            cells = f"{column_letters(before[0])}1:{column_letters(before[-1])}{max(left)}"
            advice = f'name the range of one, as in "{file}#{page and page + "!"}{cells}".'
            short = right and 2 * len(right) <= len(left) and min(left - right) > max(right) > min(right)
            if again or right - left or short or keys[after[0]] == keys[before[0]]:
                raise InputError(f"{sheet.origin}: it has tables side by side, so {advice}")
            return sheet.doubting(f"It was read as one table. If two stand side by side, {advice}")
    return sheet


def without_sections(sheet: Sheet, places: Mapping[str, int]) -> Sheet:
    """A row with one cell of text is a heading or a footnote, if all cards have a number or three cells."""
    filled = {n: {p for p in places.values() if not values.is_blank(row[p])} for n, row in sheet.rows}
    lone = [n for n, row in sheet.rows if len(filled[n]) == 1 and not values.is_number(row[min(filled[n])])]
    cards = sheet.without([*lone, *(number for number in filled if not filled[number])])
    if not lone or not cards.rows:
        return sheet
    always = set.intersection(*(filled[number] for number, _ in cards.rows)) - {places.get("copies", -1)}
    telling = len(always) > 2 or any(kind_of(cards.column(place), sheet)[0] in (int, float) for place in always)
    if telling and len(lone) <= len(cards.rows):
        remark = f"Left out as headings or notes: {rows_named(lone)}. For a card, fill in a second cell."
        return sheet.without(lone).doubting(remark)
    remark = f"Only one cell is filled in {rows_named(lone)}. Each counts as a card, so delete any heading or note."
    return sheet.doubting(remark)


def settled(cells: Sequence[Any], sheet: Sheet, stated: str | None = None) -> tuple[list[Any], str]:
    """A column of numbers with one meaning for its points and commas, and a clause if it could have another."""
    typed = [values.bare(cell) if isinstance(cell, str) else "" for cell in cells]
    marked = [text for text in typed if re.fullmatch(r"[+-]?\d*[.,]\d+", text, re.ASCII)]
    if len(marks := {text.strip("+-0123456789") for text in marked}) != 1:
        return list(cells), ""
    usual = marks == {"," if sheet.separator == ";" else "."}
    grouped = all(re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", text) for text in marked)
    round_sums = all(text.endswith("00") for text in marked) and any(map(str.isdigit, typed))
    thousands = grouped and (stated == "whole" if stated else round_sums or not usual)
    read = {text: float(re.sub("[.,]", "" if thousands else ".", text)) for text in marked}
    doubtful = not stated and (grouped or (marks == {","} and not usual))
    return list(map(read.get, typed, cells)), f'"{marked[0]}" was read as {read[marked[0]]:g}' if doubtful else ""


def kind_of(cells: Sequence[Any], sheet: Sheet) -> tuple[type, str]:
    """The one type that all of a column's cells have, else text, and a clause if that may not be what was meant."""
    filled = [cell for cell in settled(cells, sheet)[0] if str(cell).strip() not in values.DASHES]
    numbers = {str(c).strip(): values.number_or_nan(c, sheet.decimal_commas) for c in filled if not values.is_blank(c)}
    odd = [text for text, number in numbers.items() if math.isnan(number)]
    if numbers and not odd:
        signed = [text for text in numbers if text.startswith("+") and text[1:] in numbers and numbers[text]]
        if signed:
            return str, f'it is text, since it has both "{signed[0]}" and "{signed[0][1:]}"'
        return int if all(number.is_integer() for number in numbers.values()) else float, ""
    words, mixed = {text.casefold() for text in numbers}, len(odd) < len(numbers)
    if words <= values.YES | values.NO and not all(map(values.is_blank, cells)) and not (mixed and "x" in words):
        return bool, ""
    row = next((n for (n, _), cell in zip(sheet.rows, cells, strict=True) if odd and str(cell).strip() == odd[0]), 0)
    return str, f'it is text, since "{tidy(odd[0])}" in row {row} is not a number' if mixed else ""


def type_remark(sheet: Sheet, column: str, clause: str) -> str:
    form = f'{{"file": "{sheet.name}", "types": {{"{column}": "text"}}}}'
    return f"Under {column}, {clause}. To choose text, whole or number, give the table as {form}."
