"""Lengths of time in a column of minutes or seconds: 0:22:00, 4:30, "1 h 15 min", or a spreadsheet's time."""

import datetime
import re
from collections.abc import Sequence
from typing import Any

from pytimeparse.timeparse import timeparse

SECONDS_IN = {"minutes": 60, "seconds": 1}
TOO_MANY_HOURS = 6  # in a column with such a time, 22:30 is minutes and seconds


def clock_text(time: datetime.time | datetime.timedelta, *, seconds: bool = True) -> str:
    if isinstance(time, datetime.time):
        time = datetime.datetime.combine(datetime.date.min, time) - datetime.datetime.min
    minutes, rest = divmod(round(time.total_seconds(), 3), 60)
    text = f"{int(minutes // 60)}:{int(minutes % 60):02}"
    return f"{text}:{rest:06.3f}".removesuffix(".000") if seconds or rest else text


def as_numbers(cells: Sequence[Any], unit: str) -> tuple[list[Any], str]:
    """The column with its times as numbers of the unit, and a sentence if a time could have meant something else."""
    texts = [clock_text(cell) if isinstance(cell, datetime.time | datetime.timedelta) else cell for cell in cells]
    texts = [_in_english(text) if isinstance(text, str) else "" for text in texts]
    # A spreadsheet takes a typed 25:30 for hours and minutes, and shows it as 25:30:00.
    pairs = [re.fullmatch(r"(\d{1,4}):(\d\d)(:00)?", text) for text in texts]
    short = any(pair and int(pair[1]) >= (TOO_MANY_HOURS if unit == "minutes" else 1) for pair in pairs)
    read, remark = list(cells), ""
    for place, (text, pair) in enumerate(zip(texts, pairs, strict=True)):
        seconds = timeparse(f"{pair[1]}:{pair[2]}:00" if pair else text) if text else None
        if seconds is None:
            continue
        if pair and ((short and (int(pair[1]) or not pair[3])) or (unit == "seconds" and not pair[3])):
            seconds /= 60
        if pair and (short or (unit == "minutes" and int(pair[1]) and not pair[3])):
            parts = "minutes and seconds" if short else "hours and minutes"
            remark = f"Times in the {unit} column were read as {parts}; if they are not, type them as numbers."
        read[place] = seconds / SECONDS_IN[unit]
    return read, remark if unit == "minutes" or any(pair and pair[3] for pair in pairs) else ""


def _in_english(time: str) -> str:
    time = re.sub(r"(?<=\d),(?=\d)", ".", re.sub(r"(?<=[a-z])\.", "", time[:50].strip().lower()))
    return time.replace("std", "h").replace("minuten", "min").replace("sek", "s")
