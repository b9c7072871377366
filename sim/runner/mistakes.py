"""Turning numba's long reports into the line that went wrong and why."""

import linecache
import re
from typing import Any

_PLACE = re.compile(r'File "([^"]+)", line (\d+)|at (\S+) \((\d+)\)')
_CHATTER = ("Failed in ", "During:", "File ", "Pass ")


def compile_message(function: Any, error: Exception) -> str:
    report = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    places = [(found[1] or found[3], int(found[2] or found[4])) for found in _PLACE.finditer(report)]
    # The report runs from the innermost call outwards, and passes through numba's and the kit's own files.
    own = [place for place in places if not re.search(r"[\\/](numba|sim[\\/](kit|runner))[\\/]", place[0])]
    code = function.__code__
    file, line = own[0] if own else (code.co_filename, code.co_firstlineno)
    reasons = [text.strip() for text in report.splitlines() if text.strip() and not text.startswith(_CHATTER)]
    reason = " ".join(reasons[:2] if reasons[0].endswith(":") else reasons[:1])
    if "Record(" in report and (field := re.search(r"[Ff]ield '(\w+)'|attribute '(\w+)'|^'(\w+)'$", report, re.M)):
        reason = f'the record has no field "{field[1] or field[2] or field[3]}"'
    reason = re.sub(r"Record\(.*;\d+;(True|False)\)", "a record", reason)[:300]
    return f"{file}, line {line}: this cannot be compiled: {reason}\n    {linecache.getline(file, line).strip()}"
