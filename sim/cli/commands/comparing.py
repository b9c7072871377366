"""The commands that set scenarios, settings and policies side by side."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

import sim
from sim.cli.asking import Ask, Changes, SavedScenario, Second, as_text, asking
from sim.cli.options import Subject, option, pairs


def _listed(text: str) -> list[str]:
    """Values that hold commas themselves, such as parties, are parted by | instead."""
    return [part.strip() for part in text.split("|" if "|" in text else ";" if ";" in text else ",")]


def _range(text: str) -> tuple[Any, ...] | None:
    """The numbers in LOW:HIGH or LOW:HIGH:COUNT; None for anything else, such as a policy with parameters."""
    from sim.inputs import values

    try:
        ends = [values.number(part, -1e18, 1e18) for part in text.split(":")]
    except values.Unreadable:
        return None
    return tuple(int(end) if end.is_integer() and "." not in text else end for end in ends) if len(ends) > 1 else None


def _choices(text: str) -> list[str] | dict[str, str]:
    """Sheets may be given names, as in printed=old.csv,richer=new.csv."""
    parts = _listed(text)
    named = [re.fullmatch(r"([^=:/]+)=(.+\.(?:csv|tsv|xls[xm]?|ods)(?:\W.*)?)", part, re.IGNORECASE) for part in parts]
    if not all(named) or any(Path(part).exists() for part in parts):
        return parts
    return pairs(parts, "--vary")


def _steps(key: str, text: str, flag: str = "--vary") -> list[Any] | dict[str, str]:
    from sim.analysis.changes.sweep import MOST_CELLS
    from sim.inputs.arguments import argument

    if (ends := _range(text)) is None:
        return _choices(text)
    low, high, *rest = ends
    typed = f"{flag} {key}={text}"
    if rest[1:]:
        raise sim.InputError(f"{typed}: write LOW:HIGH:COUNT, or list the values as A,B,C.")
    if not rest and low >= high:
        raise sim.InputError(f"{typed}: put the lower end first, or list the values as A,B,C.")
    if not rest and not (float(low).is_integer() and float(high).is_integer()):
        raise sim.InputError(f"{typed}: say how many values to try, as in {key}={text}:5, or list them as A,B,C.")
    count = argument(f"{typed}: the number of values", rest[0] if rest else high - low + 1, 2, MOST_CELLS)
    return [float(f"{low + (high - low) * step / (count - 1):.10g}") for step in range(count)]


def grid_from(typed: list[str] | None, flag: str) -> dict[str, Any]:
    """The values to try for each dial, from options such as --vary DIAL=A,B,C or DIAL=LOW:HIGH:COUNT."""
    return {key: _steps(key, text, flag) for key, text in pairs(typed, flag).items()}


def _lever(key: str, text: str) -> Any:
    ends = _range(text)
    return _steps(key, text) if ends and ends[2:] else ends or _choices(text)


def _targets(typed: list[str]) -> dict[str, Any]:
    """`tune`'s arguments, from one bare target or from any number that name their metrics."""
    # A metric's own name may hold an equals sign, as in outcome=caught=50%.
    named = [(name.strip(), value) for name, _, value in (each.rpartition("=") for each in typed)]
    if len(named) == 1 and not named[0][0]:
        return {"target": named[0][1]}
    if not all(name for name, _ in named) or len(dict(named)) < len(named):
        raise sim.InputError(
            "--target is given more than once. Keep one, or name a different metric in each, as in --target won=60%."
        )
    return {"targets": dict(named) or None}


@asking()
def compare(ask: Ask, first: Subject, second: Second = None, changes: Changes = None) -> None:
    """Did a change help? Play two scenarios on the same deals."""
    a, b = ask.scenario(first), ask.second(first, second, changes)
    if b is None:
        raise sim.InputError("Give a second scenario, or say what differs with --change DIAL=VALUE.")
    ask.answer(sim.compare, a, b)


@asking()
def sweep(
    ask: Ask,
    subject: Subject,
    vary: Annotated[list[str], option("--vary", "DIAL=A,B,C", "Values to try, or LOW:HIGH:COUNT. Repeat for a grid.")],
    cache: Annotated[Path | None, option("--cache", "DIR", "Keep finished batches here, to resume from.")] = None,
) -> None:
    """Play every combination of some dials' values. It prints one metric; --out and --json give them all."""
    grid = grid_from(vary, "--vary")
    ask.answer(sim.sweep, ask.scenario(subject), grid, cache=cache, show=lambda swept: [as_text(swept.grid())])


@asking()
def tune(
    ask: Ask,
    subject: Subject,
    vary: Annotated[
        list[str] | None,
        option(
            "--vary", "DIAL=LOW:HIGH", "A range, or choices as A,B,C. Repeat for more. By default, the game's levers."
        ),
    ] = None,
    target: Annotated[
        list[str] | None,
        option("--target", "[METRIC=]VALUE", "Such as 70%, 65%:75% or minutes.p90=:20. By default, the game's aims."),
    ] = None,
    fair: Annotated[str | None, option("--fair", "DIAL", "Instead of a target: make these factions even.")] = None,
    tolerance: Annotated[str | None, option("--tolerance", "W", "How near to a value is near enough.")] = None,
    across: Annotated[list[str] | None, option("--across", "DIAL=A,B", "Cases that one rule must serve.")] = None,
    robust: Annotated[bool, option("--robust", None, "Meet the targets in the most plausible worlds.")] = False,
    save: SavedScenario = None,
) -> None:
    """What should I print? Find small changes that meet some targets. Exits with 3 if none does.

    --games is the fewest that confirm an answer: a close call gets up to 128 times as many.
    """
    from sim.inputs.writing import check_writable

    written: list[Path] = []

    def tuned_and_saved(*arguments: Any, **options: Any) -> Any:
        if save:
            check_writable(save)
        tuning = sim.tune(*arguments, **options)
        written.extend(tuning.save(save) if save else ())
        return tuning

    def shown(tuning: Any) -> list[str]:
        ways, others = tuning.ways, []
        if fair:  # its changes are too long to repeat in each row
            others = [
                f"Way {way}: {change}."
                for way, change in dict(zip(ways["way"], ways["change"], strict=True)).items()
                if way
            ]
            ways = ways.drop(columns="change").fillna({"rival": "all"})
        return [*others, as_text(ways), *([f"Wrote {', '.join(map(str, written))}."] if written else [])]

    dials = {key: _lever(key, text) for key, text in pairs(vary, "--vary").items()}
    cases = grid_from(across, "--across")
    options = _targets(target or [])
    options |= {"fair": fair, "tolerance": tolerance, "across": cases or None, "robust": robust}
    tuning = ask.answer(tuned_and_saved, ask.scenario(subject), dials or None, show=shown, **options)
    raise typer.Exit(0 if tuning.reached else 3)


@asking()
def ladder(
    ask: Ask,
    subject: Subject,
    entrants: Annotated[list[str] | None, option("--rank", "POLICY", "Rank only these. Repeat for more.")] = None,
    budgets: Annotated[
        list[int] | None, option("--budget", "N", "A budget for search and mcts. Repeat for more.")
    ] = None,
    search_games: Annotated[str | None, option("--search-games", "N", "Games for policies that search.")] = None,
) -> None:
    """How much does play matter? Rank a game's policies."""
    ask.answer(
        sim.ladder, ask.scenario(subject), policies=entrants or None, budgets=budgets or None, search_games=search_games
    )


COMMANDS = (compare, sweep, tune, ladder)
