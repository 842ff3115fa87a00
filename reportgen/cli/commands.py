"""The command line. Heavy imports wait inside the commands, so that `--help` is instant."""

import atexit
import gc
import os
import shlex
import sys
from pathlib import Path
from typing import Any

import click

from reportgen.cli.options import Command, given_options, stage_options
from reportgen.cli.terminal import bullets, progress, say
from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.settings import OPTIONS, Settings, named_input
from reportgen.version import VERSION


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, prog_name="reportgen")
def main() -> None:
    """Turn the run logs of stochastic algorithms into a report: who is better, where, and how sure we are.

    Exit status: 0 done; 1 a gate or verify failed; 2 bad input or usage; 3 a gate had too few runs to ever fail.
    """
    if "numpy" not in sys.modules:
        # In a process of our own: BLAS threads would only spin, and most of our objects live until the end.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.set_threshold(100_000, 50)
        atexit.register(gc.freeze)


@main.command(cls=Command)
@click.option("-o", "--output", metavar="DIR", help="The report folder: new, empty, or an earlier report.")
@stage_options("load", "analyze", "render", "run")
def build(inputs: tuple[str, ...], output: str | None, config: str | None, **options: Any) -> None:
    """Analyse the runs and write a report.

    An INPUT is a table, a folder or archive of logs, or a stored report. NAME=PATH names its algorithm.

    \b
    Examples:
      reportgen build runs.csv -o report
      reportgen build results/ -o report --pattern '{algorithm}/{problem}/{run}.csv' --minimize
      reportgen build --config report.toml
      reportgen build runs.csv -o week2 --preset weekly --baseline week1 --fail-on-regression
    """
    from reportgen import api

    if options["history"] and not inputs and not config:
        raise ReportgenError("No input is given.", "Put the inputs before --history, which takes all that follows it.")
    paths, folder, given = api.resolve_config(inputs or None, output, config, given_options(options))
    results = api.build(paths, folder, progress=progress, **given)
    bullets(results.findings)
    if results.hints:
        say("\nHints")
        bullets(results.hints)
    say(f"\nThe report is in {folder}")
    if results.analysis.settings.fail_on_regression and (gate := results.analysis.gate):
        say(results.verdict, err=bool(gate.status))
        sys.exit(gate.status)


@main.command(cls=Command)
@stage_options("load")
def inspect(inputs: tuple[str, ...], config: str | None, **options: Any) -> None:
    """Show what is understood of the inputs, with no analysis.

    It lists each column with its role. Where the inputs leave questions open, it asks them all at once.
    """
    from reportgen import api, pipeline
    from reportgen.cli.inspection import inspection_lines

    paths, _, given = api.resolve_config(inputs or None, None, config, given_options(options))
    for line in inspection_lines(pipeline.load(paths, given)):
        say(line)


@main.command(cls=Command)
@click.argument("report", metavar="REPORT")
@click.option("--templates", metavar="DIR", help="The templates that the report was built with, if not ours.")
@click.option("--jobs", metavar="N", help=OPTIONS["jobs"].help)
def verify(report: str, **options: Any) -> None:
    """Rebuild a report from its folder alone, and compare.

    REPORT is the folder, or a zip or tar of it. It checks every hash, and names each file, number or sentence that
    differs; the exit status is then 1. It says what it could not compare. Of a report that another version built,
    it confirms the runs, descriptive statistics and raw tests, but no verdict.
    """
    from reportgen.verify import verify_report

    result = verify_report(Path(report), Settings().with_options(options), progress)
    bullets([*result.remarks, *result.differences])
    say(result.conclusion, err=bool(result.differences))
    sys.exit(1 if result.differences else 0)


@main.command(cls=Command)
@click.option("-o", "--output", metavar="FILE", default="report.toml", help="The file to write. [default: report.toml]")
@stage_options("load", "analyze", "render", "run")
def init(inputs: tuple[str, ...], output: str, config: str | None, **options: Any) -> None:
    """Write a commented report.toml.

    It holds these inputs and options, and lists all others. An existing file is never replaced.
    """
    from reportgen import api
    from reportgen.cli.commented_config import write_config

    paths, folder, given = api.resolve_config(inputs or None, None, config, given_options(options))
    for _, path in map(named_input, paths):
        Path(path).stat()  # A missing input is an error, and not a question for the file.
    write_config(Config(tuple(paths), os.fspath(folder) if folder else None, given), Path(output))
    say(f"Wrote {output}. Edit it, then run: reportgen build --config {shlex.quote(output)}")
