"""All that a program can use by name. At a release, record it: python -m tests.released.surface"""

import importlib
import inspect
from pathlib import Path

import pandas as pd
import typer

import sim
import sim.cli
from sim.scenario.policies import read_policy
from sim.scenario.registry import game_names, policies_of
from sim.scenario.scenario import plan_of
from tests.engines.python.toys import MARKET
from tests.support import COIN

FILE = Path(__file__).with_name("surface.txt")
KIT_MODULES = ("charts", "intervals", "phrases", "sets")


def _arguments(name, function):
    """A line for each argument. One that may be passed by position holds its place."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return
    for place, each in enumerate(parameters):
        if each.kind != each.POSITIONAL_ONLY and not each.name.startswith("_"):
            yield f"{name}({each.name})"
        if each.kind == each.POSITIONAL_OR_KEYWORD:
            yield f"{name}({each.name} at {place})"
        if each.default is not each.empty:
            yield f"{name}({each.name} optional)"


def _member(name, value):
    yield name
    if callable(value):
        yield from _arguments(name, value)
    for base in value.__mro__ if isinstance(value, type) else ():
        for key in vars(base) if base.__module__.startswith("sim") else ():
            if not key.startswith("_"):
                yield f"{name}.{key}"
                if inspect.isfunction(method := getattr(value, key, None)):
                    yield from _arguments(f"{name}.{key}", method)


def _python():
    for module in (sim, sim.kit, *(importlib.import_module(f"sim.kit.{name}") for name in KIT_MODULES)):
        for name in module.__all__:
            yield from _member(f"{module.__name__}.{name}", getattr(module, name))


def _answers():
    """A small answer from everything that gives one."""
    quick, market, toss = {"seed": 1, "jobs": 1}, sim.Scenario(MARKET), sim.Scenario(COIN)
    better, plays = toss.replace(handicap=2), [{"Version": play % 2, "won": play < 5} for play in range(8)]
    result = sim.run(market, 4, **quick)
    yield from {"run": result, "replay": result.replay(0), "start": market.start(1)}.items()
    yield "assumptions", sim.assumptions(toss, target=0.5, games=50, **quick)
    yield "compare", sim.compare(toss, better, 20, **quick)
    yield "components", sim.components(market, games=4, **quick)
    yield "drama", sim.drama(toss, 4, playouts=16, **quick)
    yield "fit", sim.fit(toss, plays, "skill", games=50, **quick)
    yield "improve", sim.improve(market, 6, **quick)
    yield "ladder", sim.ladder(market, 6, policies=["random"], **quick)
    yield "playtests", sim.playtests(plays, {0: toss, 1: better}, games=20, **quick)
    yield "sweep", sim.sweep(toss, {"handicap": [0, 1]}, 20, **quick)
    yield "tournament", sim.tournament(market, games=6, **quick)
    yield "tune", sim.tune(toss, {"handicap": (0, 3)}, target=(0.65, 0.95), games=50, **quick)
    yield "robust tune", sim.tune(toss, {"handicap": [0, 3]}, target=(0.5, 1), robust=True, games=50, **quick)


def _findings():
    for name, answer in _answers():
        for attribute in (each for each in dir(answer) if not each.startswith("_")):
            yield f"{name} gives .{attribute}"
            if isinstance(table := getattr(answer, attribute), pd.DataFrame):
                yield from (f"{name} gives .{attribute} column {column}" for column in table)
                yield from (f"{name} gives .{attribute} index {level}" for level in table.index.names if level)


def _commands():
    for name, command in typer.main.get_command(sim.cli.app).commands.items():
        yield f"boardsim {name}"
        options = [each for each in command.params if each.opts[0].startswith("-")]
        yield from (f"boardsim {name} {flag}" for each in options for flag in each.opts)
        yield from (f"boardsim {name} {each.opts[0]} repeated" for each in options if each.multiple)
        yield from (f"boardsim {name} argument {place}" for place in range(len(command.params) - len(options)))


def _games():
    for name in game_names():
        scenario = sim.Scenario(name)
        game, result = plan_of(scenario).game, sim.run(scenario, 1, seed=1)
        for key, dial in game.all_dials.items():
            yield f"{name} dial {key}"
            yield from (f"{name} dial {key}={option}" for option in getattr(dial, "options", ()))
            yield from (f"{name} dial {key}.{column}" for column in getattr(getattr(dial, "row", 0), "_fields", ()))
        for policy in policies_of(game):
            yield f"{name} policy {policy}"
            yield from (f"{name} policy {policy}:{key}" for key in read_policy(game, policy).parameters)
        yield from (f"{name} study {study}" for study in game.studies)
        yield from (f"{name} action {kind.name.lower()}" for kind in game.actions)
        yield from (f"{name} event {event.name.lower()}" for event in game.events)
        yield from (f"{name} view {field}" for field in game.view._fields)
        yield from (f"{name} column {column}" for column in result.games)
        yield from (f"{name} metric {metric}" for metric in result.summary().index)


def surface():
    return {*_python(), *_commands(), *_games(), *_findings()}


if __name__ == "__main__":
    earlier = FILE.read_text(encoding="utf-8").splitlines()
    FILE.write_text("\n".join(sorted({*earlier, *surface()})) + "\n", encoding="utf-8")
