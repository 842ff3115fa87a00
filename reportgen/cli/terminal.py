"""What the command line prints."""

import logging
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click


def say(text: str, err: bool = False) -> None:
    """Print users' text as text: control characters are spelt out, and so is what the terminal cannot encode."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    plain = "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in text)
    click.echo(plain.encode(encoding, "backslashreplace").decode(encoding), err=err)


def bullets(texts: Iterable[str]) -> None:
    width = min(shutil.get_terminal_size().columns, 110) if sys.stdout.isatty() else sys.maxsize
    for text in texts:
        say(textwrap.fill(text, width, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False))


def progress(steps: Iterable[Any], count: int, label: str) -> Iterator[Any]:
    with click.progressbar(steps, count, label.ljust(12), hidden=not sys.stderr.isatty(), file=sys.stderr) as bar:
        yield from bar


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), err=True)


@contextmanager
def warnings_shown() -> Iterator[None]:
    logger, handler = logging.getLogger("reportgen"), _Warnings()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
