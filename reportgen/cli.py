"""The command line. Heavy imports wait inside the commands, so that `--help` is instant."""

import re
import shlex
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import click

from reportgen.errors import ReportgenError
from reportgen.settings import OPTIONS, Settings, flag
from reportgen.version import VERSION


class Command(click.Command):
    """Lists options under their headings, and turns our errors into exit status 2."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        headings: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                option = OPTIONS.get(parameter.name or "")
                headings.setdefault(option.heading if option else "Options", []).append(record)
        for heading, records in headings.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=28)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`--history` takes all the folders that follow it, as a shell's wildcard gives them."""
        spread, listing = [], False
        for before, arg in zip(["", *args], args, strict=False):
            listing = not arg.startswith("-") and (listing or before == "--history")
            spread += ["--history", arg] if listing and before != "--history" else [arg]
        return super().parse_args(ctx, spread)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ReportgenError as error:
            say(f"Error: {error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            say("Interrupted; nothing was changed.", err=True)
            ctx.exit(130)


def say(text: str, err: bool = False) -> None:
    """Print users' text as text: control characters are spelt out, and so is what the terminal cannot encode."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    plain = "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in text)
    click.echo(plain.encode(encoding, "backslashreplace").decode(encoding), err=err)


def _bullets(texts: Iterable[str]) -> None:
    width = min(shutil.get_terminal_size().columns, 110) if sys.stdout.isatty() else sys.maxsize
    for text in texts:
        say(textwrap.fill(text, width, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False))


def _progress(steps: Iterable[Any], count: int, label: str) -> Iterator[Any]:
    with click.progressbar(steps, count, label.ljust(12), hidden=not sys.stderr.isatty(), file=sys.stderr) as bar:
        yield from bar


def _options(*stages: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """The inputs, `--config`, and the options that these stages read."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        defaults = Settings()
        for name, option in reversed(OPTIONS.items()):
            if option.stage in stages:
                default = getattr(defaults, name)
                text = option.help + (f" [default: {default}]" if default or default is defaults.seed else "")
                shape: dict[str, Any] = {"is_flag": True} if option.shape == "flag" else {"metavar": option.metavar}
                many = option.shape in ("list", "repeat", "map")
                command = click.option(flag(name), default=None, multiple=many, help=text, **shape)(command)
        command = click.option("--config", metavar="FILE", help="A report.toml; options given here win.")(command)
        return click.argument("inputs", nargs=-1, metavar="INPUT...")(command)

    return decorate


def _given(options: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value not in (None, (), False)}
    return {name: ",".join(value) if OPTIONS[name].shape == "list" else value for name, value in given.items()}


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, prog_name="reportgen")
def main() -> None:
    """Turn the run logs of stochastic algorithms into a report: who is better, where, and how sure we are.

    Exit status: 0 done; 1 a gate or verify failed; 2 bad input or usage; 3 a gate had too few runs to ever fail.
    """


@main.command(cls=Command)
@click.option("-o", "--output", metavar="DIR", help="The report folder: new, empty, or an earlier report.")
@_options("load", "analyze", "render", "run")
def build(inputs: tuple[str, ...], output: str | None, config: str | None, **options: Any) -> None:
    """Analyse the runs and write a report.

    An INPUT is a table, a folder or archive of logs, or a stored report. NAME=PATH names its algorithm.

    \b
    Examples:
      reportgen build runs.csv -o report
      reportgen build results/ -o report --pattern '{algorithm}/{problem}/{run}.csv' --minimize
    """
    from reportgen import api

    paths, folder, given = api.resolved(inputs or None, output, config, _given(options))
    results = api.build(paths, folder, progress=_progress, **given)
    _bullets(results.findings)
    say(f"\nThe report is in {folder}")
    changes = results.analysis.changes
    if results.analysis.settings.fail_on_regression and changes and changes.status:
        reason = "a regression was found" if changes.status == 1 else "it could not have failed"
        advice = (
            f" It takes at least {changes.needed} runs on each side." if changes.blind and changes.status == 3 else ""
        )
        say(f"The gate does not pass: {reason}.{advice}", err=True)
        sys.exit(changes.status)


@main.command(cls=Command)
@_options("load")
def inspect(inputs: tuple[str, ...], config: str | None, **options: Any) -> None:
    """Show what is understood of the inputs, with no analysis."""
    from reportgen import api, pipeline

    paths, _, given = api.resolved(inputs or None, None, config, _given(options))
    try:
        for line in pipeline.inspection(paths, given):
            say(line)
    except ReportgenError as error:
        typed = [part for name, value in _given(options).items() for part in _typed(name, value)]
        command = shlex.join(["reportgen", "inspect", *inputs, *(["--config", config] if config else []), *typed])
        tries = "".join(f"\nTry: {command} {addition}" for addition in _additions(error.remedy))
        raise ReportgenError(error.problem, error.remedy + tries, error.file, error.line) from None


def _typed(name: str, value: Any) -> list[str]:
    values = value if isinstance(value, tuple) else [value]
    return [flag(name)] if value is True else [part for each in values for part in (flag(name), each)]


def _additions(remedy: str) -> list[str]:
    """The runs of options that a remedy names, each fit to add to the command."""
    switches = "|".join(flag(name) for name, option in OPTIONS.items() if option.shape == "flag")
    one = rf"(?:(?:{switches})\b|--[a-z]+ (?:'[^']*'|(?!or\b|and\b|if\b|to\b|-)[^\s;]*[^\s,.;:)]))"
    return list(dict.fromkeys(re.findall(rf"{one}(?: {one})*", remedy)))[:3]


@main.command(cls=Command)
@click.argument("folder", metavar="DIR")
@click.option("--templates", metavar="DIR", help="The templates that the report was built with, if not ours.")
@click.option("--jobs", metavar="N", help=OPTIONS["jobs"].help)
def verify(folder: str, **options: Any) -> None:
    """Check a report's hashes, rebuild it from its folder alone, and name whatever differs."""
    from reportgen.verify import verified

    result = verified(Path(folder), Settings().updated(options), _progress)
    _bullets([*result.remarks, *result.differences])
    say("The report does not verify." if result.differences else "The report verifies.", err=bool(result.differences))
    sys.exit(1 if result.differences else 0)


@main.command(cls=Command)
@click.option("-o", "--output", metavar="FILE", default="report.toml", help="The file to write. [default: report.toml]")
@_options("load", "analyze", "render", "run")
def init(inputs: tuple[str, ...], output: str, config: str | None, **options: Any) -> None:
    """Write a commented report.toml that holds these inputs and options, and lists all others."""
    from reportgen import api, pipeline

    paths, _, given = api.resolved(inputs or None, None, config, _given(options))
    pipeline.write_config(paths, given, Path(output))
    say(f"Wrote {output}. Edit it, then run: reportgen build --config {shlex.quote(output)}")
