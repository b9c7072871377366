"""Turning numba's long reports into the line that went wrong, why, and what to do."""

import dis
import linecache
import re
from types import CodeType

_PLACE = re.compile(r'File "([^"]+)", line (\d+)|at (.+) \((\d+)\)')
_CHATTER = ("Failed in ", "During:", "File ", "Pass ")
_GLOBAL = r"Untyped global name '(\w+)': Cannot determine Numba type of <class "
_LOOP = "Write a `for` loop."

# The first pattern that numba's reason matches is replaced by its advice.
_ADVICE = {
    r"reflected (list|set)\(.*variable '(\w+)' in globals": r'the global "\2" is a \1. Make it a tuple: (1, 2, 3).',
    r"yield in a closure": f"compiled code has no generators, as in any(... for ...) or sum(... for ...). {_LOOP}",
    r"Untyped global name '(any|all)'": rf"compiled code has no \1(...). {_LOOP}",
    r">>> (min|max)\(.*key=": rf"compiled code has no \1(..., key=...). {_LOOP}",
    _GLOBAL
    + "'list'": r'the global "\1" is an empty or mixed list. Make it a tuple of numbers, or a field of the setup.',
    _GLOBAL + "'dict'": r'the global "\1" is a dict. Use a tuple indexed by an IntEnum, or a field of the setup.',
    _GLOBAL + "'function'": r'"\1" is plain Python. Put @kit.kernel above it.',
    _GLOBAL + "'type'": r'a kernel cannot make a "\1". Keep its fields in a kit.Record in the state.',
    _GLOBAL
    + "'builtin_function_or_method'": r'compiled code has no "\1". Write it out, or work it out in `configure`.',
    _GLOBAL: r'the global "\1" is a Python object. Use numbers, tuples and IntEnums, or a field of the setup.',
    r">>> [gs]etitem\(\w+\(.*?\), float64": "an index must be a whole number. Divide with //, or use int(...).",
    r">>> getitem\(Tuple\(": "a tuple that is indexed by a variable must hold one type. Write 1.0 for 1 beside 2.5.",
    r"Unknown attribute '(append|pop|remove|insert|extend|clear)' of type nestedarray": (
        r"a kit.Array has a fixed length, and no \1. Keep a count beside it, and assign by index."
    ),
    r"Unknown attribute '(index|count)' of type (nestedarray|readonly array)": rf"an array has no \1. {_LOOP}",
    r"Cannot cast (list|UniTuple|Tuple)\(.* to nestedarray": "a kit.Array is filled one item at a time. " + _LOOP,
    r"Cannot cast (Literal\[str\]|unicode_type)": "a record holds no text. Use an IntEnum.",
    r"No conversion from none to": "one path returns nothing. End every path with `return` and a value.",
    r"Cannot bind .* to signature '(.*?)' due to .TypeError: (.*?).\.$": r"the function takes \1: \2.",
    r"exception_match": "compiled code cannot catch one kind of exception. Test for the case with `if`.",
}


def _advised(reason: str) -> str:
    for pattern, advice in _ADVICE.items():
        if found := re.search(pattern, reason):
            return found.expand(advice)
    return reason


def compile_message(code: CodeType, error: Exception) -> str:
    report = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    places = ((found[1] or found[3], int(found[2] or found[4])) for found in _PLACE.finditer(report))
    lines = [line for file, line in places if code.co_filename.endswith(file.lstrip("./"))]
    reasons = [text.strip() for text in report.splitlines() if text.strip() and not text.startswith(_CHATTER)] or [""]
    reason = " ".join(reasons[:2] if reasons[0].endswith(":") else reasons[:1])
    # numba gives no place for an unknown name, so it is looked up in the bytecode.
    if unknown := re.search(r"^'(\w+)'$|Field '(\w+)' was not found|name '(\w+)' is not defined", report, re.M):
        name = unknown[1] or unknown[2] or unknown[3]
        reason = f'"{name}" is not defined' if unknown[3] else f'the record has no field "{name}"'
        uses = (step.positions for step in dis.get_instructions(code) if step.argval == name)
        lines += [use.lineno for use in uses if use and use.lineno]
    reason = re.sub(r"type\(Kernel\(<function (\w+) at \w+>\)\)", r"\1", reason)
    reason = re.sub(r"Record\(.*;\d+;(True|False)\)", "a record", _advised(reason))[:300]
    line = lines[0] if lines else code.co_firstlineno
    source = linecache.getline(code.co_filename, line).strip()
    return f"{code.co_filename}, line {line}: {code.co_name} cannot be compiled: {reason}\n    {source}".rstrip()
