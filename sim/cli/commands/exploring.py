"""The command that opens the explorer in a browser."""

import json
import os
import webbrowser
from typing import Annotated, Any

from sim.cli.options import Games, Jobs, MetricName, Policies, Seed, Settings, Subject, option, scenario_from
from sim.cli.terminal import say


def explore(
    subject: Subject,
    settings: Settings = None,
    policies: Policies = None,
    metric: MetricName = None,
    games: Games = None,
    seed: Seed = None,
    jobs: Jobs = None,
    port: Annotated[int | None, option("--port", "P", "By default 8866, or any that is free.")] = None,
    host: Annotated[
        str | None, option("--host", "H", "Share it on this address. Visitors then need the token.")
    ] = None,
    pages: Annotated[int, option("--pages", "N", "The most pages open at once. Each takes about 270 MB.")] = 6,
    no_browser: Annotated[bool, option("--no-browser", None, "Only print the address.")] = False,
) -> None:
    """Open a workbench in a browser: move dials, edit and price the cards, and play the game yourself."""
    from sim.analysis.core.wording import chosen_metric
    from sim.explorer.explorer import GAMES, quiet_executor
    from sim.explorer.serving import serve
    from sim.inputs.arguments import argument
    from sim.results.result import run
    from sim.scenario.scenario import plan_of

    pages = argument("--pages", pages, 1, 1000)
    scenario = scenario_from(subject, settings, policies)
    executor = quiet_executor(scenario, games or GAMES, seed, jobs)
    chosen_metric(plan_of(scenario), metric)
    run(scenario, 1, jobs=1)  # compiles here, once, and not for each visitor
    request = [os.getcwd(), subject, settings, policies, metric, executor.games, executor.seed, jobs]
    code = f"from {__name__} import for_a_visitor\nfor_a_visitor(*__import__('json').loads({json.dumps(request)!r}))"

    def ready(address: str) -> None:
        say(f"The explorer is at {address}\nPress Ctrl-C to stop it.")
        if not no_browser:
            webbrowser.open(address)

    serve(code, plan_of(scenario).game.title, host, port, pages, ready)


def for_a_visitor(
    folder: str, subject: str, settings: Any, policies: Any, metric: str | None, games: int, seed: int, jobs: int | None
) -> Any:
    """The widget for one page. It runs in that page's own kernel."""
    import html

    import ipywidgets

    from sim.explorer.explorer import Explorer, quiet_executor
    from sim.kit._runtime.fingerprint import digest
    from sim.kit.errors import InputError, JobError

    def load() -> Any:
        return scenario_from(subject, settings, policies)

    os.chdir(folder)
    try:
        scenario = load()
        files = [subject] if os.path.isfile(subject) else []
        page = f"boardsim {digest(folder, subject, settings, policies)}"
        return Explorer(scenario, quiet_executor(scenario, games, seed, jobs), metric, load, files, page)._box
    except (InputError, JobError) as error:
        return ipywidgets.HTML(f"<pre>{html.escape(str(error))}</pre><p>Mend it, and reload this page.</p>")


COMMANDS = (explore,)
