"""Scores typed as arithmetic, such as 3+4 or 2*(5-1). The text is parsed here, and never given to Python."""

import re
from fractions import Fraction

LONGEST = 200

_SIGNS = str.maketrans({"×": "*", "x": "*", "X": "*", "÷": "/", "−": "-", "–": "-", ",": "."})
_TOKEN = re.compile(r"\s*((?:0|[1-9]\d{0,8})(?:\.\d{1,2})?|[-+*/()])\s*", re.ASCII)


def worked_out(typed: object) -> float | None:
    """The value of a sum; None for anything else, a plain number too. In "3+4=7" both sides must agree."""
    if not isinstance(typed, str) or len(typed) > LONGEST:
        return None
    text = typed.translate(_SIGNS).strip().strip("=")
    # With no other sign, 8/10 is a mark out of ten and 2025-10-11 a date.
    if not re.search(r"[\d)]\s*[-+*]", text) or re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d?-\d\d?-\d{4}", text):
        return None
    try:
        sides = {_whole(side) for side in text.split("=")}
    except (ValueError, IndexError, ZeroDivisionError):
        return None
    return float(sides.pop()) if len(sides) == 1 else None


def _whole(text: str) -> Fraction:
    if _TOKEN.sub("", text):
        raise ValueError(text)
    tokens = _TOKEN.findall(text)[::-1]
    value = _sum(tokens)
    if tokens:
        raise ValueError(text)
    return value


def _sum(tokens: list[str]) -> Fraction:
    value = _product(tokens)
    while tokens and tokens[-1] in "+-":
        value = value + _product(tokens) if tokens.pop() == "+" else value - _product(tokens)
    return value


def _product(tokens: list[str]) -> Fraction:
    value = _factor(tokens)
    while tokens and tokens[-1] in "*/":
        value = value * _factor(tokens) if tokens.pop() == "*" else value / _factor(tokens)
    return value


def _factor(tokens: list[str]) -> Fraction:
    token = tokens.pop()
    if token in "+-":
        return _factor(tokens) if token == "+" else -_factor(tokens)
    if token != "(":
        return Fraction(token)
    value = _sum(tokens)
    if tokens.pop() != ")":
        raise ValueError(token)
    return value
