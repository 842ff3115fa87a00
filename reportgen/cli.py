"""The command line. Heavy imports wait inside the commands, so that `--help` is instant."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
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
