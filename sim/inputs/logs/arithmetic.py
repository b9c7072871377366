"""Scores typed as arithmetic, such as 3+4 or 2*(5-1)."""

import re

from simpleeval import InvalidExpression, simple_eval

_SIGNS = str.maketrans({"×": "*", "x": "*", "X": "*", "÷": "/", "−": "-", "–": "-", ",": "."})
_SUM = re.compile(r"(?=.*[\d)] *[-+*])[-+*/()=\d. ]{3,200}", re.ASCII)  # with no other sign, 8/10 is a mark out of ten
_NO_SUM = re.compile(r"^\d{4}-\d\d-\d\d$|^\d\d?-\d\d?-\d{4}$|\*\*|//|\.\d{3}")  # a date, a power, or thousands


def worked_out(typed: object) -> float | None:
    """The value of a sum; None for anything else, a plain number too. In "3+4=7" both sides must agree."""
    text = typed.translate(_SIGNS).strip().strip("=") if isinstance(typed, str) else ""
    if not _SUM.fullmatch(text) or _NO_SUM.search(text):
        return None
    try:
        sides = {round(float(simple_eval(side.strip())), 9) for side in text.split("=")}
    except (InvalidExpression, SyntaxError, TypeError, ArithmeticError):
        return None
    return sides.pop() if len(sides) == 1 else None
