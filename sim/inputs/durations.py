"""Lengths of time in a column of minutes or seconds: 0:22:00, 4:30, "1 h 15 min", or a spreadsheet's time."""

import datetime
import re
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


def as_numbers(cells: list[Any], unit: str) -> tuple[list[Any], str]:
    """A column with its times as numbers of the unit, and a remark if a time could have meant something else."""
    typed = list(map(_in_english, cells))
    # A spreadsheet takes a typed 25:30 for hours and minutes, and shows it as 25:30:00.
    pairs = [re.sub(r"^(0?[1-9]\d*:\d\d):00$", r"\1", text) for text in typed]
    leads = [int(found[1]) for text in pairs if (found := re.fullmatch(r"(\d+):\d\d", text))]
    short = unit == "seconds" or max(leads, default=0) >= TOO_MANY_HOURS
    doubtful = pairs != typed if unit == "seconds" else short or any(re.fullmatch(r"0?[1-9]:\d\d", t) for t in typed)
    parts = "minutes and seconds" if short else "hours and minutes"
    remark = f"Times in the {unit} column were read as {parts}; if not so, type them as numbers." if doubtful else ""
    seconds = [timeparse(text, "seconds" if short else "minutes") if text else None for text in pairs]
    return [cell if s is None else s / SECONDS_IN[unit] for cell, s in zip(cells, seconds, strict=True)], remark


def _in_english(cell: Any) -> str:
    time = clock_text(cell) if isinstance(cell, datetime.time | datetime.timedelta) else cell
    time = re.sub(r"(?<=[a-z])\.", "", time[:50].strip().lower()) if isinstance(time, str) else ""
    return time.replace(",", ".").replace("std", "h").replace("minuten", "min").replace("sek", "s")
