"""The errors a user can meet, and help with wording them."""

import difflib
from collections.abc import Iterable

MOST_PROBLEMS_SHOWN = 25


class InputError(ValueError):
    """Something the user gave cannot be used. The message says what, where and what to do."""


class JobError(RuntimeError):
    """The input was sound, but the work could not be done. The message is all that a user needs."""


class PolicyError(JobError):
    """A policy raised an exception or chose an illegal move."""


class GameError(JobError):
    """A game's own code broke the contract, for instance by leaving a seat no legal move."""


def did_you_mean(word: object, names: Iterable[str]) -> str:
    """A sentence with the nearest valid name, after a space; empty if there are no names."""
    by_key = {name.casefold(): name for name in names}
    nearest = difflib.get_close_matches(str(word).casefold()[:100], by_key, n=1, cutoff=0.0)
    return f' Did you mean "{by_key[nearest[0]]}"?' if nearest else ""


def refuse(problems: Iterable[str]) -> None:
    """Raise one InputError with every problem on its own line. No problems, no error."""
    lines = list(dict.fromkeys(problems))
    if len(lines) > MOST_PROBLEMS_SHOWN:
        lines[MOST_PROBLEMS_SHOWN:] = [f"... and {len(lines) - MOST_PROBLEMS_SHOWN:,} more."]
    if lines:
        raise InputError("\n".join(lines))
