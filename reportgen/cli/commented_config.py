"""The commented `report.toml` that `init` writes."""

import json
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import wrap
from typing import Any

from reportgen.config import Config
from reportgen.errors import ReportgenError
from reportgen.option import Option
from reportgen.pipeline import load
from reportgen.settings import OPTIONS, Settings

_EXAMPLES: dict[str, Any] = {
    "efforts": [100, 1000],
    "at": [100, 1000],
    "track": ["best"],
    "within": ["1%", "5%"],
    "target": 1e-8,
    "budget": 10_000,
    "margin": "2%",
    "jobs": 2,
    "format": ["html", "pdf"],
    "groups": {"GROUP": ["*"]},
    "directions": {"*": "min"},
    "where": ["COLUMN=VALUE"],
    "show": ["*"],
    "reference": 0.0,
    "history": ["reports/*"],
    "problem": ["COLUMN"],
    "columns": ["evaluations", "value"],
    "exclude": ["*.log"],
    "pattern": "{algorithm}/{problem}/{run}.txt",
}
_EXAMPLE_BLOCKS = {"figures": {"name": "leader-map", "size": "page"}, "results_tables": {"cell": "mean_sd"}}
_FIRST_HEADINGS = ("What only the author knows", "The report", "Verdicts")


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _example(name: str, option: Option, algorithms: Sequence[str]) -> Any:
    if name in _EXAMPLES:
        return _EXAMPLES[name]
    first = algorithms[0] if algorithms else "NAME"
    named = {
        "order": list(algorithms) or [first],
        "descriptions": dict.fromkeys(algorithms or [first], "TEXT"),
        "colors": {first: "#0072b2"},
        "names": {first: "NEW NAME"},
        "focus": first,
        "deterministic": [first],
    }
    if name in named:
        return named[name]
    if option.shape == "flag":
        return True
    word = option.choices[0] if option.choices else option.metavar.split(",")[0]
    if option.shape != "one":
        return [word]
    default = getattr(Settings(), name)
    return word if default is None else default


def _question_lines(questions: Sequence[ReportgenError]) -> Iterator[str]:
    yield from ("", "# ---- Questions to answer first ----")
    yield "# Each option below is a key of this file. Remove the # before an answer to each, or write your own."
    for number, question in enumerate(questions, 1):
        yield ""
        # The text quotes the user's files, and must stay a comment whatever they hold.
        for line in f"{number}. {question.own_text}".splitlines():
            indent = " " * (len(line) - len(line.lstrip()))
            printable = "".join(sign if sign.isprintable() else " " for sign in line.strip())
            yield from wrap(
                printable,
                118,
                initial_indent=f"## {indent}",
                subsequent_indent="## ",
                break_long_words=False,
                break_on_hyphens=False,
            )
        for place, suggestion in enumerate(question.suggestions):
            yield "## or:" if place else "## For example:"
            yield from (f"# {name} = {_toml(value)}" for name, value in suggestion.items())


def _config_lines(config: Config, algorithms: Sequence[str], questions: Sequence[ReportgenError]) -> Iterator[str]:
    yield "# Build with: reportgen build --config THIS_FILE"
    yield "# Remove the # before a key to set it, and replace any words in capitals."
    yield "# Paths start from this file's folder. Options on the command line win over it."
    yield from ("", f"inputs = {_toml(config.inputs)}", f"output = {_toml(config.output or 'report')}")
    if questions:
        yield from _question_lines(questions)
    yield from _option_lines(config.options, algorithms)
    yield from _block_lines(config.options)


def _option_lines(options: Mapping[str, Any], algorithms: Sequence[str]) -> Iterator[str]:
    for heading in dict.fromkeys([*_FIRST_HEADINGS, *(option.heading for option in OPTIONS.values())]):
        yield from ("", f"# ---- {heading} ----")
        for name, option in OPTIONS.items():
            if option.heading == heading and option.shape != "blocks":
                choices = f" One of: {', '.join(option.choices)}." if option.choices and option.shape == "one" else ""
                yield from ("", f"# {option.help}{choices}")
                yield (
                    f"{name} = {_toml(options[name])}"
                    if name in options
                    else f"# {name} = {_toml(_example(name, option, algorithms))}"
                )


def _block_lines(options: Mapping[str, Any]) -> Iterator[str]:
    yield from ("", "# ---- Figures and tables for a paper: one block each, after all other keys ----")
    for name, example in _EXAMPLE_BLOCKS.items():
        # TOML allows the name `tables` only once.
        key = "tables" if name == "results_tables" and "tables" not in options else name
        given = [block.keywords() for block in options.get(name, ())]
        yield from ("", f"# {OPTIONS[name].help}")
        for block in given or [example]:
            lines = [f"[[{key}]]", *(f"{keyword} = {_toml(value)}" for keyword, value in block.items())]
            yield from (line if given else f"# {line}" for line in lines)


def write_config(config: Config, file: Path) -> None:
    """The paths of `config` start from the working directory, and those in the file from its own folder."""
    algorithms: Sequence[str] = ()
    questions: Sequence[ReportgenError] = ()
    try:
        algorithms = load(config.inputs, config.options).algorithms
    except ReportgenError as error:
        questions = error.questions
        logging.getLogger("reportgen").warning("The inputs cannot be read yet. %s", error)
    config = config.with_paths_moved(lambda path: Path(os.path.relpath(path, file.parent)).as_posix())
    try:
        with file.open("x", encoding="utf-8") as out:
            out.writelines(line + "\n" for line in _config_lines(config, algorithms, questions))
    except OSError as error:
        raise ReportgenError(
            f"Cannot write it ({error.strerror}).", "Choose another name with -o.", str(file)
        ) from None
