"""A game's own studies, by name."""

import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any

from sim.inputs import values
from sim.kit.declaring.description import Description
from sim.kit.errors import InputError, did_you_mean
from sim.kit.finding import Finding

Study = Callable[..., Finding]


def study_named(game: Description, name: str) -> Study:
    if name not in game.studies:
        known = ", ".join(game.studies) or "none"
        raise InputError(f'{game.name} has no study "{name}".{did_you_mean(name, game.studies)} It has {known}.')
    return game.studies[name]


def described(study: Study) -> Study:
    """The function with the docstring and the signature, which `kit.later` has not yet imported."""
    return study.load() if hasattr(study, "load") else study


def read_options(study: Study, typed: Mapping[str, str]) -> dict[str, Any]:
    """A study's options from text: numbers, lists of them, yes and no, or else the text itself."""
    known = dict(list(inspect.signature(described(study)).parameters.items())[1:])
    for name in typed.keys() - known.keys():
        raise InputError(
            f'This study has no option "{name}".{did_you_mean(name, known)} It has {", ".join(known) or "none"}.'
        )
    try:
        return {name: _read(text, known[name].default) for name, text in typed.items()}
    except values.Unreadable as error:
        raise InputError(f"--option: {error}") from None


def _read(text: str, like: Any) -> Any:
    if isinstance(like, tuple | list | range):
        return tuple(_read(item, like[0] if like else None) for item in values.items(text))
    if isinstance(like, bool):
        return values.switch(text)
    if isinstance(like, int | float):
        return values.number(text, -math.inf, math.inf, whole=isinstance(like, int))
    try:
        number = values.number(text, -math.inf, math.inf)
    except values.Unreadable:
        return text
    return int(number) if text.strip().isdecimal() else number
