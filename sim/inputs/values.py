"""Single values as people type them. Each function raises `Unreadable` with a sentence about the value."""

import math
import numbers
import re
import unicodedata
from collections.abc import Collection
from decimal import Decimal
from typing import Any

import numpy as np

from sim.kit.declaring.rows import name_key
from sim.kit.errors import did_you_mean

DASHES = {"-", "–", "—", "−"}
CROSSES = {"x", "✓", "✔"}
YES = CROSSES | {"yes", "y", "true", "t", "on", "1", "1.0", "1,0", "ja", "wahr", "oui", "vrai", "sí", "verdadero"}
NO = DASHES | {"", "no", "n", "false", "f", "off", "0", "0.0", "0,0", "nein", "falsch", "non", "faux", "falso"}

_DECIMAL = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([ ,.'’_])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?", re.ASCII)
_PLAIN_SIGNS = {0x2212: "-", 0x202F: " ", **{0xFEE0 + code: chr(code) for code in range(0x21, 0x7F)}}  # and full-width
_ERROR = re.compile(
    r"#(N/?[ADVB]|N\.D\.|Н/Д|I/T|SAKNAS|YOK|NOM\?|[¡¿]?[A-ZÀ-ÞА-Я][A-ZÀ-ÞА-Я0/._ ]{1,14}[!?])|Err:5\d\d|#{4,}"  # noqa: RUF001
)
_INVISIBLE = dict.fromkeys([0x200B, 0xFEFF, 0x200E, 0x200F])


class Unreadable(Exception):
    """The reader that catches this adds where the value stood."""


def shown(value: Any) -> str:
    text = str(value) if not isinstance(value, int) or value.bit_length() < 200 else "a very long number"
    return f'"{text if len(text) <= 60 else text[:57] + "..."}"'


def is_error(value: Any) -> bool:
    """Whether text is a spreadsheet's error, in any language, as a CSV export keeps it."""
    return isinstance(value, str) and bool(_ERROR.fullmatch(value.strip()))


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not text(value)
    return value is None or (isinstance(value, float) and math.isnan(value))


def text(value: Any) -> str:
    if type(value) is str and value.isascii():
        return value.strip()
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # a spreadsheet stores the name 7 as 7.0
    if not isinstance(value, str | numbers.Real | np.bool_):
        raise Unreadable(f"{shown(value)} is not text. In a spreadsheet, format the cell as text and retype it.")
    return unicodedata.normalize("NFC", str(value)).translate(_INVISIBLE).replace("\xa0", " ").strip()


def bare(typed: str) -> str:
    """A number as typed, in plain signs and without a currency."""
    return re.sub(r"^([+-]?)[$€£¥] ?| ?[$€£¥]$", r"\1", text(typed).translate(_PLAIN_SIGNS).removeprefix("'"))


def _readings(typed: str, *, decimal_commas: bool) -> list[float]:
    """Every number that the text could mean."""
    body = bare(typed)
    scale = 100 if body.endswith("%") else 1
    body = body.removesuffix("%").strip()
    if len(body) > 40:
        return []
    readings = [body.replace(",", ".")] if _DECIMAL.fullmatch(body) else []
    # A lone point is a decimal point, unless the file is of the kind that groups thousands with it.
    if (grouped := _GROUPED.fullmatch(body)) and not (readings and grouped[1] == "." and not decimal_commas):
        readings.append(body.replace(grouped[1], "").replace(",", "."))
    return [float(Decimal(reading) / scale) for reading in readings]


def number(value: Any, low: float, high: float, *, whole: bool = False, decimal_commas: bool = False) -> Any:
    """A float, or an int if `whole`, from `low` to `high`."""
    if type(value) is (int if whole else float) and low <= value <= high and abs(value) < 1e15:
        return value
    kind = "a whole number" if whole else "a number"
    readings = _readings(value, decimal_commas=decimal_commas) if isinstance(value, str) else []
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
        readings = [float(value)] if not isinstance(value, int) or value.bit_length() < 200 else []
    readings = [reading for reading in readings if math.isfinite(reading) and (not whole or reading.is_integer())]
    if not readings:
        raise Unreadable(f"{shown(value)} is not {kind}.")
    fitting = [reading for reading in readings if low <= reading <= high]
    if len(fitting) > 1:
        raise Unreadable(
            f"{shown(value)} could mean {fitting[0]:g} or {fitting[1]:g}. "
            "Write thousands with no separator, and decimals with more or fewer than three places."
        )
    if not fitting:
        share = not whole and high == 1 and low <= readings[0] / 100 <= 1 and "%" not in str(value)
        hint = f' Did you mean "{readings[0]:g}%"?' if share else ""
        raise Unreadable(f"{shown(value)} is out of range: give {kind} {span(low, high)}.{hint}")
    return int(fitting[0]) if whole else fitting[0]


def number_or_nan(value: Any, decimal_commas: bool = False) -> float:
    try:
        return float(number(value, -1e15, 1e15, decimal_commas=decimal_commas))
    except Unreadable:
        return math.nan


def is_number(value: Any) -> bool:
    return not math.isnan(number_or_nan(value))


def span(low: float, high: float) -> str:
    if math.isinf(low):
        return "of any size" if math.isinf(high) else f"up to {high:,.10g}"
    return f"of {low:,.10g} or more" if math.isinf(high) else f"from {low:,.10g} to {high:,.10g}"


def switch(value: Any) -> bool:
    word = "" if is_blank(value) else text(value).casefold()
    if word not in YES | NO:
        raise Unreadable(f"{shown(value)} is neither yes nor no.")
    return word in YES


def choice(value: Any, options: Collection[str]) -> str:
    by_key = {name_key(option): option for option in options}
    wanted = name_key(text(value))
    if wanted not in by_key:
        raise Unreadable(f"{shown(value)} is not one of {', '.join(options)}.{did_you_mean(value, options)}")
    return by_key[wanted]


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim > 0)


def items(value: Any, *, spaces: bool = False) -> list[Any]:
    """The entries of a list, or of text such as "1,2,2", "[Nez; Tilda]" or, with `spaces`, "1 2 2"."""
    if is_list(value):
        return list(value)
    if not isinstance(value, str):
        return [] if is_blank(value) else [value]
    body = text(value).strip("[]()")
    # Semicolons leave the comma free to be a decimal mark.
    parts = re.split(";" if ";" in body else r"[,|\s]" if spaces else r"[,|\n]", body)
    return [entry for part in parts if (entry := part.strip().strip("\"'"))]
