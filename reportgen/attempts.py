"""Follow the remedies of errors until the inputs can be read, so that a suggested command is known to work."""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import PurePath
from typing import Any

from reportgen.errors import ReportgenError
from reportgen.settings import OPTIONS, flag

Options = Mapping[str, Any]

_MOST_READINGS = 12
_DIRECTIONS = [{"minimize": True}, {"maximize": True}]
_SWITCHES = "|".join(flag(name) for name, option in OPTIONS.items() if option.shape == "flag")
_VALUE = r"(?:'[^']*'|(?!(?:or|and|if|to|as|in|for)\b|-)[^\s;]*[^\s,.;:)])"
_OPTION = rf"(?:(?:{_SWITCHES})\b|--[a-z]+ {_VALUE})"


def working_options(error: ReportgenError, typed: Options, read: Callable[[Options], object]) -> list[Options]:
    """`typed` with what it takes for `read` to succeed: one way, or two that differ only in direction, or none."""
    attempts = islice(_attempts([error], typed, read, [typed]), _MOST_READINGS)
    found = next(filter(None, attempts), None)
    if found and found.get("minimize") and not typed.get("minimize"):
        rest = {name: value for name, value in found.items() if name != "minimize"}
        return [rest | direction for direction in _DIRECTIONS]
    return [found] if found else []


def _attempts(
    errors: list[ReportgenError], options: Options, read: Callable[[Options], object], seen: list[Options]
) -> Iterator[Options | None]:
    """An entry for each reading, depth first: its options if it succeeded."""
    for addition in _additions(errors[-1].remedy):
        tried = dict(options)
        for name, value in _for_the_same_files(addition, errors).items():
            grows = name in tried and (name == "problem" or isinstance(value, tuple))
            tried[name] = tried[name] + ("," + value if name == "problem" else value) if grows else value
        if tried not in seen:
            seen.append(tried)
            try:
                read(tried)
                yield tried
            except ReportgenError as following:
                yield None
                yield from _attempts([*errors, following], tried, read, seen)


def _for_the_same_files(addition: Options, errors: list[ReportgenError]) -> Options:
    """Options found for one file say nothing of files at another depth, so those are left out, not named."""
    first, last = (PurePath(error.file) for error in (errors[0], errors[-1]))
    if "pattern" not in addition or len(first.parts) == len(last.parts):
        return addition
    return {"exclude": tuple(part for part in last.parts if part not in first.parts)[:1]}


def _additions(remedy: str) -> Iterator[Options]:
    """The runs of options that a remedy names."""
    for run in re.findall(rf"{_OPTION}(?: {_OPTION})*", remedy):
        parts = (option[2:].partition(" ") for option in re.findall(_OPTION, run))
        named = {name: value.strip("'") or True for name, _, value in parts}
        if all(name in OPTIONS and OPTIONS[name].stage == "load" for name in named):
            yield {name: (v,) if OPTIONS[name].shape in ("repeat", "map") else v for name, v in named.items()}


def command_line(words: list[str], options: Options) -> str:
    for name, value in options.items():
        if isinstance(value, bool):
            words = [*words, flag(name if value else f"no_{name}")]
        else:
            words = [
                *words,
                *(w for each in (value if isinstance(value, tuple) else [value]) for w in (flag(name), each)),
            ]
    return shlex.join(words)
