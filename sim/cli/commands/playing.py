"""The commands that list, play, replay and check games."""

import inspect
from pathlib import Path
from typing import Annotated

import typer

from sim.cli.options import Cluster, Games, Jobs, Json, Policies, Seed, Settings, Subject, option, output, scenario_from
from sim.cli.terminal import say, say_entry, say_json


def run(
    subject: Subject,
    settings: Settings = None,
    policies: Policies = None,
    games: Games = None,
    precision: Annotated[
        str | None, option("--precision", "W", "Play until the headline rates are known to ±W.")
    ] = None,
    seed: Seed = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    out: Annotated[Path | None, output("--out", "FILE", "Write every game as .parquet, .csv or .xlsx.")] = None,
    as_json: Json = False,
) -> None:
    """Play a scenario and summarise it."""
    from sim.execution.executor import Executor
    from sim.execution.stopping import size_of_run
    from sim.results import display
    from sim.results.streaming import summarise
    from sim.scenario.scenario import plan_of

    plan, (count, width) = plan_of(scenario_from(subject, settings, policies)), size_of_run(games, precision)
    manifest, tally = summarise(Executor.checked(count, seed, jobs, cluster, plan=plan), plan, width, out)
    if as_json:
        say_json(display.as_data(manifest, tally))
    else:
        say(display.as_text(manifest, tally))


def replay(
    subject: Annotated[str, typer.Argument(metavar="RESULT.parquet|GAME|SCENARIO.toml")],
    number: Annotated[int, typer.Argument(metavar="[NUMBER]", help="Which game, counting from 0.")] = 0,
    settings: Settings = None,
    policies: Policies = None,
    seed: Seed = None,
    scenario: Annotated[str | None, option("--scenario", "FILE", "For a result that used your own code.")] = None,
) -> None:
    """Print one game, event by event."""
    from sim.inputs.arguments import MOST_GAMES, argument, seed_or_new
    from sim.kit.errors import InputError
    from sim.results.replay import Replay
    from sim.results.result import load

    if not subject.lower().endswith(".parquet"):
        if scenario:
            raise InputError("--scenario goes with a saved result. Leave it out, or give RESULT.parquet.")
        played = scenario_from(subject, settings, policies)
        say(Replay(played, seed_or_new(seed), argument("game", number, 0, MOST_GAMES)))
    elif seed is not None or ((settings or policies) and not scenario):
        raise InputError("A saved result has its own seed, dials and policy. Leave those options out.")
    else:
        say(load(subject).replay(number, scenario_from(scenario, settings, policies) if scenario else None))


def games() -> None:
    """List the games and their policies."""
    from sim.scenario.registry import find_game, game_names, policies_of

    for name in game_names():
        game = find_game(name)[1]
        policies = [f"{each} (default)" if each == game.default_policy else each for each in policies_of(game)]
        say_entry(f"{name}: {game.title}", [f"Policies: {', '.join(policies)}"])
    say('\n"boardsim new DIR" starts a game of your own, and openspiel:NAME is one of OpenSpiel\'s.')


def dials(subject: Subject, settings: Settings = None, as_json: Json = False) -> None:
    """List a game's dials with their values and sources, and its policies."""
    from sim.inputs.dials import brief
    from sim.scenario.policies import read_policy
    from sim.scenario.provenance import input_records
    from sim.scenario.registry import policies_of
    from sim.scenario.scenario import plan_of

    plan = plan_of(scenario_from(subject, settings, None))
    if as_json:
        say_json(input_records(plan))
        return
    for dial in input_records(plan):
        basis = f"{dial['note']} Plausible: {dial['plausible']}." if dial["plausible"] else dial["note"]
        heading = f"{dial['dial']} = {brief(dial['value'])}  [{dial['source']}]"
        say_entry(heading, [dial["about"], f"Takes: {dial['accepts']}.", basis.strip()])
    kinds = "+".join(plan.game.action_kinds)
    say(f"\nPolicies (any may add without={kinds}, or some of them)" if kinds else "\nPolicies")
    for name, policy in policies_of(plan.game).items():
        parameters = read_policy(plan.game, name).parameters
        defaults = ",".join(f"{key}={brief(dial.default) if dial else 'VALUE'}" for key, dial in parameters.items())
        say_entry(f"{name}:{defaults}".rstrip(":"), [(inspect.getdoc(policy) or "").partition("\n\n")[0]])


def check(
    subject: Annotated[str | None, typer.Argument(metavar="[GAME|SCENARIO.toml]", help="By default, all.")] = None,
    settings: Settings = None,
    policies: Policies = None,
    games: Games = "200",
) -> None:
    """Check that a game ends, repeats, replays and keeps its secrets."""
    from sim.checking.conformance import Conformance
    from sim.inputs.arguments import game_count
    from sim.scenario.registry import game_names
    from sim.scenario.scenario import plan_of

    passed = True
    for each in [subject] if subject else game_names():
        plan = plan_of(scenario_from(each, settings, policies))
        for verdict in Conformance(plan, game_count(games)).verdicts():
            say(f"{'ok    ' if verdict.passed else 'FAILED'}  {plan.game.name} {verdict.name}: {verdict.detail}")
            passed &= verdict.passed
    raise typer.Exit(0 if passed else 1)


COMMANDS = (run, replay, games, dials, check)
