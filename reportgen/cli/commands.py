"""The command line. Heavy imports wait inside the commands, so that `--help` is instant."""

import atexit
import gc
import mmap
import os
import shlex
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import current_thread, main_thread
from typing import Any

import click

from reportgen.cli.terminal import bullets, progress, say, warnings_shown
from reportgen.errors import Options, ReportgenError
from reportgen.settings import OPTIONS, Settings, flag, named_input
from reportgen.version import VERSION

_SPARE_MEMORY = 384 << 20  # bytes of address space; about what loading our libraries takes


class Terminated(KeyboardInterrupt):
    """SIGTERM arrived. All that tidies up after Ctrl-C does so after this."""


@contextmanager
def _sigterm_as_interrupt() -> Iterator[None]:
    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # `timeout` sends it twice, and the tidying must finish.
        raise Terminated

    if current_thread() is not main_thread():  # Python handles signals nowhere else.
        yield
        return
    previous = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _memory_is_short() -> bool:
    """Under a limit, it is often an import or a new thread that fails, with an error that does not name the cause."""
    try:
        mmap.mmap(-1, _SPARE_MEMORY, access=mmap.ACCESS_COPY).close()
    except (OSError, MemoryError):
        return True
    return False


def _start_blas() -> None:
    """OpenBLAS hangs, or exits with status 1, where it finds no memory. So it takes its share while there is room."""
    if _memory_is_short():
        raise MemoryError
    import numpy as np

    np.ones((256, 256)) @ np.ones((256, 256))  # The first large product allocates the buffer that all later ones use.


def _status_and_message(error: BaseException) -> tuple[int, str]:
    """No failure has status 1, which is the finding of a gate or of `verify`."""
    if isinstance(error, Terminated):
        return 143, "Terminated. No report is left half-written."
    if isinstance(error, KeyboardInterrupt):
        return 130, "Interrupted. No report is left half-written."
    if isinstance(error, ReportgenError):
        caution = "\nMemory is nearly used up, which may be the real cause." if _memory_is_short() else ""
        return 2, f"Error: {error}{caution}"
    if isinstance(error, MemoryError) or _memory_is_short():
        return (
            2,
            "Error: Out of memory. Allow more, use fewer --jobs, or give fewer runs. No report is left half-written.",
        )
    if isinstance(error, OSError):
        return (
            2,
            f"Error: {ReportgenError(f'{error.strerror or error}.', 'Check the path.', str(error.filename or ''))}",
        )
    details = "".join(traceback.format_exception(error))
    return 70, f"{details}Error: This is a fault in reportgen. Please report it with the lines above."


def _as_typed(options: Options) -> Iterator[str]:
    for name, value in options.items():
        entries = [f"{key}={item}" for key, item in value.items()] if isinstance(value, Mapping) else value
        if value is True:
            yield flag(name)
        elif OPTIONS[name].shape in ("repeat", "map"):
            yield from (word for entry in entries for word in (flag(name), entry))
        else:
            yield from (flag(name), value if isinstance(value, str) else ",".join(value))


class Command(click.Command):
    """Lists options under their headings, and gives each kind of failure its message and exit status."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        headings: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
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
        ctx.meta["typed"] = ["reportgen", str(self.name), *args]
        return super().parse_args(ctx, spread)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _sigterm_as_interrupt(), warnings_shown():
                _start_blas()
                return super().invoke(ctx)
        except (SystemExit, click.exceptions.Exit, click.UsageError):
            raise
        except BrokenPipeError:
            with suppress(OSError):
                sys.stdout.close()  # Python would try to flush it again on exit, and complain.
            ctx.exit(141)
        except BaseException as error:  # A panic in a Rust library is not an Exception.
            status, message = _status_and_message(error)
            if isinstance(error, ReportgenError) and error.answer:
                message += f"\nTry: {shlex.join([*ctx.meta['typed'], *_as_typed(error.answer)])}"
            with suppress(OSError, MemoryError):
                say(message, err=True)
            ctx.exit(status)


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
                # Each direction undoes the other; any other switch that a file sets needs its own way back.
                undone = option.shape == "flag" and name not in ("minimize", "maximize")
                spelling = flag(name) + f"/{flag('no_' + name)}" * undone
                command = click.option(spelling, default=None, multiple=many, help=text, **shape)(command)
        command = click.option("--config", metavar="FILE", help="A report.toml; options given here win.")(command)
        return click.argument("inputs", nargs=-1, metavar="INPUT...")(command)

    return decorate


def _given(options: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value not in (None, ())}
    return {name: ",".join(value) if OPTIONS[name].shape == "list" else value for name, value in given.items()}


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
@_options("load", "analyze", "render", "run")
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
    paths, folder, given = api.resolved(inputs or None, output, config, _given(options))
    results = api.build(paths, folder, progress=progress, **given)
    bullets(results.findings)
    say(f"\nThe report is in {folder}")
    changes = results.analysis.changes
    if results.analysis.settings.fail_on_regression and changes and changes.status:
        from reportgen.document.sections.changes import gate_failure

        say(gate_failure(changes), err=True)
        sys.exit(changes.status)


@main.command(cls=Command)
@_options("load")
def inspect(inputs: tuple[str, ...], config: str | None, **options: Any) -> None:
    """Show what is understood of the inputs, with no analysis.

    It lists each column with its role. Where the inputs leave questions open, it asks them all at once.
    """
    from reportgen import api, pipeline
    from reportgen.cli.inspection import inspection_lines

    paths, _, given = api.resolved(inputs or None, None, config, _given(options))
    for line in inspection_lines(pipeline.load(paths, given)):
        say(line)


@main.command(cls=Command)
@click.argument("folder", metavar="DIR")
@click.option("--templates", metavar="DIR", help="The templates that the report was built with, if not ours.")
@click.option("--jobs", metavar="N", help=OPTIONS["jobs"].help)
def verify(folder: str, **options: Any) -> None:
    """Rebuild a report from its folder alone, and compare.

    It checks every hash, and names each file or number that differs; the exit status is then 1.
    """
    from reportgen.verify import verified

    result = verified(Path(folder), Settings().updated(options), progress)
    bullets([*result.remarks, *result.differences])
    say("The report does not verify." if result.differences else "The report verifies.", err=bool(result.differences))
    sys.exit(1 if result.differences else 0)


@main.command(cls=Command)
@click.option("-o", "--output", metavar="FILE", default="report.toml", help="The file to write. [default: report.toml]")
@_options("load", "analyze", "render", "run")
def init(inputs: tuple[str, ...], output: str, config: str | None, **options: Any) -> None:
    """Write a commented report.toml.

    It holds these inputs and options, and lists all others. An existing file is never replaced.
    """
    from reportgen import api
    from reportgen.cli.config import write_config

    paths, _, given = api.resolved(inputs or None, None, config, _given(options))
    for _, path in map(named_input, paths):
        Path(path).stat()
    write_config(paths, given, Path(output))
    say(f"Wrote {output}. Edit it, then run: reportgen build --config {shlex.quote(output)}")
