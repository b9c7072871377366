"""The commands that write a report and start a project."""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from sim.cli.options import Cluster, Jobs, option
from sim.cli.terminal import say

EXIT_STATUS = {"done": 0, "failed": 1, "missed": 3}


def report(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[REPORT.toml]", help="A report file, or an earlier run's manifest.json to play again."),
    ] = None,
    out: Annotated[Path, option("--out", "DIR", "The newest report is DIR/latest/index.html.")] = Path("reports/out"),
    dry_run: Annotated[bool, option("--dry-run", None, "Check everything and estimate the time.")] = False,
    jobs: Jobs = None,
    cluster: Cluster = None,
    quiet: Annotated[bool, option("--quiet", None, "Print no line as each chapter starts and ends.")] = False,
) -> None:
    """Execute the notebooks and build the HTML report."""
    from sim.reporting.publishing import Output

    output = Output(out)
    output.check()
    _make_room(output.cache)

    from sim.execution.workers import workers_for
    from sim.reporting import wording
    from sim.reporting.bundled import DEFAULT_REPORT
    from sim.reporting.rehearsal import rehearse
    from sim.reporting.report import build, definition_at

    workers = workers_for(jobs, cluster)
    definition, remarks = definition_at(file or DEFAULT_REPORT)
    for remark in remarks:
        say(remark, error=True)
    if dry_run:
        for line in rehearse(definition, output, workers):
            say(line)
        return

    def tell(line: str) -> None:
        if not quiet:
            say(line, error=True)

    summary, page = build(definition, output, workers, remarks, tell)
    say(wording.verdict(summary))
    for chapter in summary["chapters"]:
        for kind, text in wording.alerts(chapter):
            say(f"{chapter['name']}: {text}", error=kind == "failed")
    say(page)
    raise typer.Exit(EXIT_STATUS[summary["status"]])


def _make_room(spare: Path) -> None:
    """A nightly job may be able to write nowhere but its output folder."""
    from sim.kit._runtime.cache_folder import folder

    os.environ["BOARDSIM_SPARE_CACHE"] = str(spare)
    try:
        usable = Path(tempfile.gettempdir()) != Path.cwd()  # the working folder is tempfile's last resort
    except OSError:
        usable = False
    if not usable:
        (spare / "tmp").mkdir(parents=True, exist_ok=True)
        os.environ["TMPDIR"] = tempfile.tempdir = str(spare / "tmp")
    if kernels := folder():
        # This also keeps a user's matplotlibrc from restyling the report.
        os.environ["MPLCONFIGDIR"] = str(kernels.parent / "matplotlib")


def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write a project of scenarios, tables, notebooks and a report file. It never overwrites a file."""
    from sim.reporting.project import write_project

    written, kept = write_project(folder)
    for path in kept:
        say(f"Kept {path}, which was already there.")
    say(f"Wrote {len(written)} files in {folder}. Edit a sheet, then run: boardsim report {folder / 'report.toml'}")


COMMANDS = (report, init)
