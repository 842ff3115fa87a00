"""A commented `report.toml`."""

import json
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import wrap
from typing import Any

from reportgen.errors import ReportgenError
from reportgen.pipeline import load
from reportgen.settings import OPTIONS, Config, Option, Settings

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
_EXAMPLE_BLOCKS = {"figures": {"name": "leader-map", "size": "page"}, "tables": {"cell": "mean_sd"}}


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
    if option.shape == "map":
        return dict([option.metavar.split("=")])
    word = option.choices[0] if option.choices else option.metavar.split(",")[0].rstrip(".")
    default = getattr(Settings(), name)
    return True if option.shape == "flag" else [word] if option.shape != "one" else word if default is None else default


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


def config_lines(
    inputs: Sequence[str], options: Mapping[str, Any], algorithms: Sequence[str], questions: Sequence[ReportgenError]
) -> Iterator[str]:
    yield "# Build with: reportgen build --config THIS_FILE"
    yield "# Remove the # before a key to set it, and replace any words in capitals."
    yield "# Paths start from this file's folder. Options on the command line win over it."
    yield from ("", f"inputs = {_toml(inputs)}", 'output = "report"')
    if questions:
        yield from _question_lines(questions)
    first = ("What only the author knows", "The report", "Verdicts")
    for heading in dict.fromkeys([*first, *(option.heading for option in OPTIONS.values())]):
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
    yield from ("", "# ---- Figures and tables for a paper: one block each, after all other keys ----")
    for key, name in ("figures", "figures"), ("tables", "results_tables"):
        given = [block.keywords() for block in options.get(name, ())]
        yield from ("", f"# {OPTIONS[name].help}")
        for block in given or [_EXAMPLE_BLOCKS[key]]:
            lines = [f"[[{key}]]", *(f"{keyword} = {_toml(value)}" for keyword, value in block.items())]
            yield from (line if given else f"# {line}" for line in lines)


def write_config(inputs: Sequence[str], options: Mapping[str, Any], file: Path) -> None:
    algorithms: Sequence[str] = ()
    questions: Sequence[ReportgenError] = ()
    try:
        algorithms = load(inputs, options).algorithms
    except ReportgenError as error:
        questions = error.questions
        logging.getLogger("reportgen").warning("The inputs cannot be read yet. %s", error)
    config = Config(tuple(inputs), None, options).with_paths_moved(
        lambda path: Path(os.path.relpath(path, file.parent)).as_posix()
    )
    try:
        with file.open("x", encoding="utf-8") as out:
            out.writelines(line + "\n" for line in config_lines(config.inputs, config.options, algorithms, questions))
    except OSError as error:
        raise ReportgenError(
            f"Cannot write it ({error.strerror}).", "Choose another name with -o.", str(file)
        ) from None
