"""Every option, defined once for the command line, `report.toml` and the Python API."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from reportgen import option_values as values
from reportgen.conditions import condition_text
from reportgen.errors import ReportgenError, closest_names
from reportgen.option import Option, option_section, parse_option
from reportgen.option_values import Effort
from reportgen.requests.base import refuse_shared_files
from reportgen.requests.figure import FigureRequest
from reportgen.requests.table import TableRequest

_columns = option_section("load", "Columns, where their names are not recognised")
_files = option_section("load", "Files and layouts")
_meaning = option_section("load", "What the logs mean")
_axis = option_section("analyze", "Targets and efforts")
_verdicts = option_section("analyze", "Verdicts")
_weekly = option_section("analyze", "Comparing with earlier reports")
_report = option_section("render", "The report")
_paper = option_section("render", "For a paper")
_author = option_section("render", "What only the author knows")
_running = option_section("run", "Running")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """All options. Values may also be given as they are typed on the command line, such as `at="10,83"`."""

    algorithm: str | None = _columns("COLUMN", "The column that names the algorithm.")
    problem: tuple[str, ...] = _columns("COLUMN,..", "The column or columns that name the problem.", shape="list")
    run: str | None = _columns("COLUMN", "The column that names the run or seed.")
    effort: tuple[str, ...] = _columns(
        "COLUMN,..", "The column of effort spent. The main metric is judged on any further one too.", shape="list"
    )
    value: tuple[str, ...] = _columns(
        "NAME,..", "The metrics to compare, as columns or entries of a metric column; the main one first.", shape="list"
    )
    solved: str | None = _columns("COLUMN", "The column that says whether the run succeeded.")
    status: str | None = _columns("COLUMN", "The column of outcome words or exit codes.")
    ok: tuple[str, ...] = _columns("WORD,..", "The outcome words or exit codes that mean a good end.", shape="list")
    violation: str | None = _columns("COLUMN", "The column that is above zero where a record is infeasible.")
    dimension: str | None = _columns("COLUMN", "The column of the problem's dimension.")
    group: str | None = _columns("COLUMN", "The column of the problem's group.")
    parameter: str | None = _columns("COLUMN", "A tuned parameter: each setting becomes a variant of its algorithm.")
    ignore: tuple[str, ...] = _columns("GLOB", "Leave out the columns that match.", shape="repeat")

    where: tuple[str, ...] = _files(
        "CONDITION", "Keep only the rows that meet it: COLUMN=A,B or != < <= > >=.", (), condition_text, "repeat"
    )
    exclude: tuple[str, ...] = _files("GLOB", "Skip the files or sheets that match.", shape="repeat")
    columns: tuple[str, ...] = _files("A,B", "Column names for files without a header.", shape="list")
    pattern: str | None = _files("TEMPLATE", "Take names from paths or cells, as in '{algorithm}/{problem}/{run}.txt'.")
    wide: str | None = _files("runs|algorithms|problems|efforts", "What the columns of a wide table or an array are.")
    rows: str | None = _files("efforts|problems|runs", "What the rows of a wide table are.")
    efforts: tuple[float, ...] = _files(
        "E,E", "The rows' efforts; by default their numbers.", (), values.effort, "list"
    )

    minimize: bool = _meaning("", "Lower values are better.")
    maximize: bool = _meaning("", "Higher values are better.")
    directions: Mapping[str, str] = _meaning(
        "GLOB=min|max", "The direction of the problems or metrics that match.", None, values.direction, "map"
    )
    track: tuple[str, ...] = _meaning(
        "[METRIC=]best|current", "Compare the best value so far, or values as logged.", (), values.tracking, "repeat"
    )
    sampled: bool = _meaning("", "The logs are snapshots that can miss improvements.")
    deterministic: tuple[str, ...] = _meaning("NAME", "Count this algorithm's equal runs in full.", shape="repeat")
    optima: str | None = _meaning(
        "FILE", "A table of each problem's optimum or best known value, which becomes its target.", None, values.path
    )
    reference: str | None = _meaning(
        "V|FILE", "A published value to test against, or a table of such values or of means with sd and n."
    )
    scores: str | None = _meaning(
        "FILE", "A table of each problem's scores that normalise to 0 and 1.", None, values.path
    )
    names: Mapping[str, str] = _meaning(
        "OLD=NEW", "Rename an algorithm, a problem, a metric or the effort.", shape="map"
    )
    groups: Mapping[str, tuple[str, ...]] = _meaning(
        "GROUP=GLOB,..", "Put problems in a group.", None, values.names, "map"
    )

    target: float | None = _axis(
        "V", "The value that counts as solved; with --optima, the gap allowed.", None, values.real
    )
    within: tuple[str, ...] = _axis(
        "P%,P%", "Also time these gaps to the best known value.", (), values.percent, "list"
    )
    budget: float | str | None = _axis(
        "E", "The effort that every run was allowed; 1000D is 1000 for each dimension.", None, values.scalable_effort
    )
    at: tuple[Effort, ...] = _axis(
        "E,E", "Test only these efforts, chosen in advance, such as 500 or 100D.", (), values.scalable_effort, "list"
    )
    grid: str | None = _axis("log|linear", "The spacing of the effort grid; by default linear for learning curves.")

    alpha: float = _verdicts("A", "The significance level.", 0.05, values.level)
    missing: str | None = _verdicts(
        "worst|drop", "What a run without a result counts as; by default it neither helps nor harms."
    )
    focus: str | None = _verdicts("NAME", "Test only the pairs with this algorithm, chosen in advance.")
    paired: bool = _verdicts("", "Runs with the same id share an instance or seed.")
    independent: bool = _verdicts("", "Runs of one algorithm that share an id across problems share no luck.")
    margin: str | None = _verdicts("V|P%", "The largest difference in value that does not matter.", None, values.margin)
    seed: int = _verdicts("N", "The seed of the permutations and the bootstrap.", 0, values.seed)
    resamples: int = _verdicts("N", "The number of bootstrap resamples.", 2000, values.resamples)

    baseline: str | None = _weekly("DIR", "Compare each algorithm with its runs in this report.", None, values.path)
    history: tuple[str, ...] = _weekly(
        "DIR...", "Look for drift over these reports, oldest first.", (), values.path, "repeat"
    )
    control: str | None = _weekly("NAME", "An unchanged algorithm that measures the machine.")
    retired: tuple[str, ...] = _weekly("NAME", "An algorithm or a problem that may disappear.", shape="repeat")
    fail_on_regression: bool = _weekly("", "Exit 1 on a regression, and 3 if the runs are too few to show one.")

    format: tuple[str, ...] = _report("html|pdf|tex|md|csv", "What to write; by default html,pdf.", shape="list")
    preset: str = _report("supplement|release|weekly", "The choice and order of sections.", "supplement")
    tables: str = _report("auto|full", "Whether very long tables are thinned or printed in full.", "auto")
    show: tuple[str, ...] = _report("GLOB", "Give these problems a full page in a large study.", shape="repeat")
    order: tuple[str, ...] = _report("NAME,..", "The order in which algorithms are shown.", shape="list")
    colors: Mapping[str, str] = _report("NAME=#RRGGBB", "An algorithm's colour.", None, values.colour, "map")
    paper: str = _report("a4|letter", "The PDF's paper size.", "a4")
    templates: str | None = _report(
        "DIR", "Templates and a stylesheet that override the built-in ones.", None, values.path
    )

    tex_prefix: str = _paper("NAME", "What LaTeX macros and labels begin with.", "rg", values.macro_prefix)
    figures: tuple[FigureRequest, ...] = _paper(
        "BLOCK", "Figures to write, each with the keywords of results.figure().", (), FigureRequest.of, "blocks"
    )
    results_tables: tuple[TableRequest, ...] = _paper(
        "BLOCK", "Tables to write, each with the keywords of results.table().", (), TableRequest.of, "blocks"
    )

    title: str | None = _author("TEXT", "The report's title.")
    authors: tuple[str, ...] = _author("NAME", "An author.", shape="repeat")
    date: str | None = _author("TEXT", "A date to print; none appears otherwise.")
    descriptions: Mapping[str, str] = _author("NAME=TEXT", "An algorithm and its parameters.", shape="map")
    instances: str | None = _author("TEXT", "How the problems were chosen or generated.")
    stopping: str | None = _author("TEXT", "The stopping rule, fixed in advance.")
    hardware: str | None = _author("TEXT", "The hardware that the runs used.")
    code: str | None = _author("TEXT", "Where the code is.")

    jobs: int | None = _running("N", "The number of processes; by default one for each core.", None, values.count)
    scheduler: str | None = _running("ADDRESS", "Run on the Dask cluster at this address.")

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            given = getattr(self, name)
            try:
                object.__setattr__(self, name, None if given is None else parse_option(option, given))
            except ValueError as error:
                raise ReportgenError(f"{flag(name)} cannot be {given!r}.", f"It takes {error}.") from None
        if self.minimize and self.maximize:
            raise ReportgenError("--minimize and --maximize contradict each other.", "Give one of them.")
        if len(set(map(values.is_per_dimension, self.at))) > 1:
            raise ReportgenError("--at mixes plain efforts with efforts for each dimension.", "Give only one kind.")
        refuse_shared_files([*self.figures, *self.results_tables])

    @property
    def main_value(self) -> str | None:
        """The first metric of `--value`. A reader is given one metric at a time, which is then this one."""
        return self.value[0] if self.value else None

    @property
    def main_effort(self) -> str | None:
        return self.effort[0] if self.effort else None

    def budget_on(self, dimension: int | None) -> float | None:
        """`--budget` on a problem of this dimension."""
        return values.effort_on(self.budget, dimension) if self.budget else None

    def at_on(self, dimension: int | None) -> list[float]:
        """The efforts of `--at` on a problem of this dimension, rising."""
        return sorted({values.effort_on(effort, dimension) for effort in self.at})

    @property
    def at_is_per_dimension(self) -> bool:
        return any(map(values.is_per_dimension, self.at))

    @property
    def deterministic_names(self) -> set[str]:
        """The algorithms of `--deterministic`, by their logged names and by those that `--names` gives them."""
        return {*self.deterministic, *(self.names.get(name, name) for name in self.deterministic)}

    def with_options(self, options: Mapping[str, Any]) -> "Settings":
        """These settings with `options` laid over them. An option set to None is left as it is."""
        if unknown := sorted(options.keys() - OPTIONS.keys()):
            raise ReportgenError(f"There is no option '{unknown[0]}'.", closest_names(unknown[0], OPTIONS))
        given = {option_name(name, value): value for name, value in options.items() if value is not None}
        if given.get("minimize") or given.get("maximize"):
            given = {"minimize": False, "maximize": False} | given
        return replace(self, **given)

    def matches(self, glob: str, problem: str, function: str) -> bool:
        """Whether a glob stands for a problem, by its logged name, its display name or its function."""
        names = (problem, self.names.get(problem, problem), function)
        return any(name == glob or fnmatchcase(name, glob) for name in names)

    def stored_options(self) -> dict[str, Any]:
        """The options that differ from their defaults and shape the output, with paths cut to their last part."""
        default, kept = Settings(), {}
        for name, option in OPTIONS.items():
            value = getattr(self, name)
            if option.stage != "run" and value != getattr(default, name):
                kept[name] = _impersonal(name, value)
        return kept


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Settings)}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def option_name(key: str, value: Any) -> str:
    """The option that a key sets. `tables` is a word, and the blocks of `[[tables]]` are `results_tables`."""
    return "results_tables" if key == "tables" and isinstance(value, list | tuple | Mapping) else key


def each_path(name: str, value: Any, change: Callable[[str], str]) -> Any:
    """The value of an option, with `change` applied to any path in it."""
    if OPTIONS[name].parse is values.path:
        return change(value) if isinstance(value, str) else tuple(map(change, value))
    if name == "reference" and as_number(value) is None:
        return change(value)
    return value


def _impersonal(name: str, value: Any) -> Any:
    """`value` without what would tell where it was typed."""
    if name == "templates":
        return "own"
    if OPTIONS[name].shape == "blocks":
        return [block.keywords() for block in value]
    if name == "exclude":
        return tuple(last_part(glob) if Path(glob).is_absolute() else glob for glob in value)
    if name == "pattern" and Path(value).is_absolute():
        return re.sub(r"^[^{*]*[/\\]", "", value)
    return each_path(name, value, last_part)


def last_part(path: str) -> str:
    """All of a path that a report may hold. "." stays as it is, since its name may be the user's."""
    return Path(path).name or "."


def as_number(text: str) -> float | None:
    """The number that `text` spells, for options that take a number or a file."""
    try:
        return values.real(text)
    except ValueError:
        return None


def named_input(given: str) -> tuple[str | None, str]:
    """`NAME=PATH` as (name, path). A path that exists as typed has no name, whatever it holds."""
    name, equals, path = given.partition("=")
    return (name, path) if equals and name and not Path(given).exists() else (None, given)
