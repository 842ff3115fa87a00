"""Reading a `report.toml`."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from reportgen import option_values as values
from reportgen.errors import ReportgenError, closest_names
from reportgen.settings import OPTIONS, Settings, each_path, named_input, option_name


@dataclass(frozen=True)
class Config:
    """The contents of a `report.toml`, with its paths taken from the file's own folder."""

    inputs: tuple[str, ...] = ()
    output: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)

    def with_paths_moved(self, move: Callable[[str], str]) -> "Config":
        """This configuration with its options parsed, and `move` applied to every path."""

        def move_input(given: str) -> str:
            name, path = (None, given) if Path(move(given)).exists() else named_input(given)
            return f"{name}={move(path)}" if name else move(path)

        settings = Settings(**self.options)
        options = {name: each_path(name, getattr(settings, name), move) for name in self.options}
        return Config(tuple(map(move_input, self.inputs)), self.output and move(self.output), options)


def read_config(path: str | os.PathLike[str]) -> Config:
    file = Path(path)
    try:
        source = file.read_text("utf-8-sig")
        table = tomllib.loads(source)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        remedy = "`reportgen init` writes a valid one."
        if isinstance(error, tomllib.TOMLDecodeError) and re.search(r"(?ms)^tables\s*=.*^\[\[tables]]", source):
            remedy = "TOML allows the name `tables` only once, so write [[results_tables]] in place of [[tables]]."
        raise ReportgenError(f"Cannot read it ({cause}).", remedy, str(file)) from None
    keys: dict[str, Any] = {}
    for key, value in table.items():
        name = option_name(key.replace("-", "_"), value)
        # Blocks are checked one more at a time, so that an error has the line of its own block.
        has_blocks = name in OPTIONS and OPTIONS[name].shape == "blocks" and isinstance(value, list) and value
        steps = [value[: end + 1] for end in range(len(value))] if has_blocks else [value]
        for occurrence, step in enumerate(steps):
            try:
                keys[name] = _check_option(name, step, keys)
            except ReportgenError as error:
                raise ReportgenError(
                    error.problem, error.remedy, str(file), _line_of(key, occurrence, source)
                ) from None
    config = Config(keys.pop("inputs", ()), keys.pop("output", None), keys)
    return config.with_paths_moved(lambda typed: str(file.parent / os.path.expanduser(typed)))  # noqa: PTH111 (never raises)


def _line_of(key: str, occurrence: int, source: str) -> int | None:
    """The line of a key, or of its block of that number. Blocks written as one list share the key's line."""
    start = re.compile(rf"""[\s\["']*{re.escape(key)}["']?\s*[=.\]]""")
    lines = [number for number, text in enumerate(source.split("\n"), 1) if start.match(text)]
    return lines[min(occurrence, len(lines) - 1)] if lines else None


def _check_option(key: str, value: Any, earlier: Mapping[str, Any]) -> Any:
    if key in OPTIONS:
        Settings(**{name: earlier[name] for name in earlier.keys() & OPTIONS.keys()} | {key: value})
        return value
    if key not in ("inputs", "output"):
        raise ReportgenError(f"There is no option '{key}'.", closest_names(key, [*OPTIONS, "inputs", "output"]))
    try:
        return values.path(value) if key == "output" else tuple(values.items(value, False, values.path))
    except ValueError:
        example = '"report"' if key == "output" else '["runs.csv"]'
        raise ReportgenError(f"{key} cannot be {value!r}.", f"Write it like this: {key} = {example}") from None
