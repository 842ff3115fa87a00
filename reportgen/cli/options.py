"""The options of `settings` as click takes them, and the command class that reports failures."""

import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import click

from reportgen.cli.failures import sigterm_as_interrupt, start_blas, status_and_message
from reportgen.cli.terminal import say, warnings_shown
from reportgen.errors import Options, ReportgenError
from reportgen.settings import OPTIONS, Settings, flag

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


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
            with sigterm_as_interrupt(), warnings_shown():
                start_blas()
                return super().invoke(ctx)
        except (SystemExit, click.exceptions.Exit, click.UsageError):
            raise
        except BrokenPipeError:
            with suppress(OSError):
                sys.stdout.close()  # Python would try to flush it again on exit, and complain.
            ctx.exit(141)
        except BaseException as error:  # A panic in a Rust library is not an Exception.
            status, message = status_and_message(error)
            if isinstance(error, ReportgenError) and error.answer:
                message += f"\nTry: {shlex.join([*ctx.meta['typed'], *_as_typed(error.answer)])}"
            with suppress(OSError, MemoryError):
                say(message, err=True)
            ctx.exit(status)


def _click_option(name: str) -> Decorator:
    option, default = OPTIONS[name], getattr(Settings(), name)
    text = f"{option.help} [default: {default}]" if default or name == "seed" else option.help
    if option.shape != "flag":
        repeats = option.shape in ("list", "repeat", "map")
        return click.option(flag(name), default=None, multiple=repeats, metavar=option.metavar, help=text)
    # Each direction undoes the other; any other switch that a file sets needs its own way back.
    spelling = flag(name) if name in ("minimize", "maximize") else f"{flag(name)}/{flag('no_' + name)}"
    return click.option(spelling, default=None, is_flag=True, help=text)


def stage_options(*stages: str) -> Decorator:
    """The inputs, `--config`, and the options that these stages read."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for name, option in reversed(OPTIONS.items()):
            if option.stage in stages and option.shape != "blocks":
                command = _click_option(name)(command)
        command = click.option("--config", metavar="FILE", help="A report.toml; options given here win.")(command)
        return click.argument("inputs", nargs=-1, metavar="INPUT...")(command)

    return decorate


def given_options(options: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value not in (None, ())}
    return {name: ",".join(value) if OPTIONS[name].shape == "list" else value for name, value in given.items()}
