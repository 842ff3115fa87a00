"""The Python interface. Every option of the command line is a keyword here, as listed in `Settings`."""

import glob
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

from reportgen import pipeline
from reportgen.config import read_config
from reportgen.document.context import Context
from reportgen.document.gate.verdict import verdict
from reportgen.document.report import Report
from reportgen.errors import ReportgenError
from reportgen.model.analysis import Analysis
from reportgen.model.records import Records, natural_order
from reportgen.paper.figures import Catalogue, matplotlib_figure
from reportgen.paper.tables import Table, requested_table
from reportgen.readers.frames import ArrowFrame, as_frame, frame_of_arrays, is_array, joined_frames
from reportgen.requests.figure import FigureRequest
from reportgen.requests.table import TableRequest
from reportgen.settings import OPTIONS, Settings, option_name
from reportgen.store.folder import reserve_destination
from reportgen.tasks import Progress, Tasks, silent
from reportgen.writers.html import notebook_html

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Location: TypeAlias = str | os.PathLike[str]
Frame: TypeAlias = pd.DataFrame | ArrowFrame
Inputs: TypeAlias = Location | Frame | Iterable[Location] | Mapping[str, Location | Frame | ArrayLike]


@dataclass(frozen=True, repr=False)
class Results:
    """A finished analysis. In a notebook it displays its findings."""

    _report: Report

    @property
    def analysis(self) -> Analysis:
        return self._report.context.analysis

    @property
    def findings(self) -> list[str]:
        """The sentences on any changes since the baseline, and then those of the report's first page."""
        return [sentence.text for sentence in (*self._report.changes, *self._report.findings)]

    @property
    def hints(self) -> list[str]:
        """Advice on options that would change or complete the report. Its documents name no option."""
        return list(self._report.hints)

    @property
    def verdict(self) -> str:
        """The gate's "PASS: ..." or "FAIL: ...", with its reason. It is empty without a baseline."""
        return ": ".join(verdict(self._report.context) or ())

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Each CSV table of the report, by its name without the ending."""
        return {name: table.copy() for name, table in self._report.tables.items()}

    def table(self, cell: str | None = None, **keywords: Any) -> Table:
        """The results table of a paper, with `.to_frame()`, `.to_latex()`, `.to_markdown()` and `.caption`.

        `cell` is "median_iqr", "mean_sd", "best_mean_worst", "gap", "solved" or "ert". Numbers have `digits`
        significant digits, in the `notation` "auto", "scientific", "scientific_upper" or "fixed". `marks` are "report",
        "holm", "holm_by_problem" or "none", `against` one algorithm. `problems`, `algorithms`, `metric`, `at` and
        `target` choose what is shown, and `by` ("dimension" or "group") makes blocks. LaTeX takes `size` and `name`,
        and `caption` opens the caption.
        """
        return requested_table(self._report, TableRequest.of({"cell": cell, **keywords}))

    def figure(self, name: str = "convergence", *, ax: "Axes | None" = None, **keywords: Any) -> "Figure":
        """One of `figure_names()` as a matplotlib figure, which follows the rcParams. With `ax`, it is drawn there.

        `problems` (names or globs) and `algorithms` choose and order; several problems give a grid of `columns`.
        `size` is "column", "page", "slide", a width such as "122mm", or a width and a height. `efforts` is the range
        of that axis, as in (100, "1000D"). `metric` chooses among several. "convergence" also takes `centre`
        ("median" or "mean") and `band` ("quartiles", "sd", "range", "interval" or "none"). `legend=False` leaves out
        the legend.
        """
        return matplotlib_figure(self._figures, FigureRequest.of({"name": name, **keywords}), ax)

    def figure_names(self, metric: str | None = None) -> list[str]:
        """The names of the figures that this study has."""
        return self._figures.names(self._figures.context(metric))

    @cached_property
    def _figures(self) -> Catalogue:
        return Catalogue(self._report)

    def __repr__(self) -> str:
        return "\n".join(f"- {text}" for text in self.findings)

    def _repr_html_(self) -> str:
        return notebook_html(self._report)


def load(inputs: Inputs | None = None, *, config: Location | None = None, **options: Any) -> Records:
    """Read and normalise runs from files, folders, archives, a stored report or a data frame.

    A mapping names the algorithm of each path, frame, or array of runs × tasks (× frames).
    Options for the later stages may be given here already.
    """
    given, _, options = resolve_config(inputs, None, config, options)
    return pipeline.load(given, options)


def analyze(records: Records, **options: Any) -> Results:
    """Run every test and decide the verdicts."""
    if not isinstance(records, Records):
        raise ReportgenError("reportgen.analyze() takes records.", "Give it what reportgen.load() returns.")
    options = _with_history(options)
    settings = _add_later_options(records.settings, options, done=("load",))
    records = pipeline.with_earlier(records, Settings().with_options(options))
    with Tasks(settings) as tasks:
        analysis = pipeline.analyze(records, settings, tasks)
    return Results(Report(Context(analysis, analysis.settings), tasks))


def render(results: Results, output: Location, **options: Any) -> Path:
    """Write the report folder `output`, and return its path."""
    if not isinstance(results, Results):
        raise ReportgenError("reportgen.render() takes results.", "Give it what reportgen.analyze() returns.")
    settings = _add_later_options(results._report.context.settings, options, done=("load", "analyze"))
    formats = pipeline.formats_to_write(settings)
    with reserve_destination(Path(output)), Tasks(settings) as tasks:
        pipeline.render(results.analysis, settings, Path(output), formats, tasks)
    return Path(output)


def build(
    inputs: Inputs | None = None,
    output: Location | None = None,
    *,
    config: Location | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Results:
    """`load`, `analyze` and `render` in one. `config` is a `report.toml`, over which the other arguments win."""
    given, output, options = resolve_config(inputs, output, config, options)
    if not output:
        raise ReportgenError("No output folder is given.", "Name one with -o DIR.")
    with reserve_destination(Path(output)):
        return _run_stages(given, Path(output), options, progress)


def _run_stages(given: list[str] | pd.DataFrame, output: Path, options: dict[str, Any], progress: Progress) -> Results:
    settings, folder = Settings().with_options(options), output.resolve()
    if settings.format:
        pipeline.formats_to_write(settings)  # A PDF that cannot be written is refused before any reading.
    if not settings.baseline or Path(settings.baseline).resolve() != folder:
        # On a second build, a wildcard also matches the report that is being replaced.
        options["history"] = [path for path in settings.history if Path(path).resolve() != folder] or None
    with Tasks(settings, progress) as tasks:
        pipeline.prepare_workers(given, tasks)
        records = pipeline.load(given, options)
        formats = pipeline.formats_to_write(records.settings)
        pipeline.check_requests(records)
        analysis = pipeline.analyze(records, records.settings, tasks)
        return Results(pipeline.render(analysis, analysis.settings, output, formats, tasks))


def resolve_config(
    inputs: Inputs | None, output: Location | None, config: Location | None, options: Mapping[str, Any]
) -> tuple[Any, Location | None, dict[str, Any]]:
    """The inputs, output and options, with a configuration file filling in what the caller left out."""
    options = {
        option_name(name, value): value for name, value in options.items() if value is not None or name not in OPTIONS
    }
    if config is not None:
        file = read_config(config)
        reversed_here = {"minimize", "maximize"} if options.get("minimize") or options.get("maximize") else set()
        options = {name: value for name, value in file.options.items() if name not in reversed_here} | options
        inputs = file.inputs if inputs is None else inputs
        output = output or file.output
    given, options = _paths_or_frame(inputs, _with_history(options))
    return given, output, options


def _paths_or_frame(inputs: Any, options: dict[str, Any]) -> tuple[list[str] | pd.DataFrame, dict[str, Any]]:
    """The inputs as the pipeline takes them, and the options that go with those."""
    if (frame := as_frame(inputs)) is not None:
        return frame, options
    if isinstance(inputs, Mapping) and inputs:
        frames = {name: frame for name, data in inputs.items() if (frame := as_frame(data)) is not None}
        if len(frames) == len(inputs):
            return joined_frames(frames), options
        if not frames and all(map(is_array, inputs.values())):
            return frame_of_arrays(inputs, options)
    return _paths(inputs), options


def _paths(inputs: Any) -> list[str]:
    try:
        if isinstance(inputs, Mapping):
            inputs = [f"{name}={os.fspath(path)}" for name, path in inputs.items()]
        paths = [os.fspath(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs or [])]
    except (TypeError, ValueError):
        remedy = "Give a path, a list of paths, a data frame, or a mapping from algorithms to paths, frames or arrays."
        raise ReportgenError("These inputs cannot be read.", remedy) from None
    if not paths:
        raise ReportgenError("No input is given.", "Name a file, folder or archive of runs.")
    return _expand_wildcards(paths)


def _expand_wildcards(paths: Iterable[str]) -> list[str]:
    """Wildcards that no shell has seen, as in a report.toml. One that matches nothing stays, to be refused by name."""
    expanded = []
    for path in paths:
        matches = [] if os.path.lexists(path) else sorted(glob.glob(_as_pattern(path)))  # noqa: PTH207 (may be absolute)
        expanded += matches or [path]
    return expanded


def _as_pattern(path: str) -> str:
    """The leading folders that exist as typed hold no wildcard, so `run[1]/*.csv` does not look in `run1`."""
    folders = (path[: separator.start()] for separator in re.finditer(r"[/\\]", path))
    literal = max(filter(os.path.isdir, folders), key=len, default="")
    return glob.escape(literal) + path.removeprefix(literal)


def _with_history(options: Mapping[str, Any]) -> dict[str, Any]:
    """A wildcard lists week10 before week2, so folders in alphabetical order are put in natural order."""
    history = _expand_wildcards(Settings(history=options.get("history") or ()).history)
    if not history:
        return dict(options)
    return {**options, "history": natural_order(history) if history == sorted(history) else history}


def _add_later_options(settings: Settings, options: Mapping[str, Any], done: tuple[str, ...]) -> Settings:
    """`settings` with `options`, none of which may change what a stage in `done` has used."""
    updated = settings.with_options(options)
    for name in options:
        if (stage := OPTIONS[name].stage) in done and getattr(updated, name) != getattr(settings, name):
            raise ReportgenError(f"It is too late for the option '{name}'.", f"Give it to reportgen.{stage}().")
    return updated
