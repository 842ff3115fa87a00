"""IOHprofiler experiments with a JSON index."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Note, Problem
from reportgen.readers.base import Log
from reportgen.readers.decoding import decoded
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.blocks import blocks
from reportgen.readers.formats.experiment import Experiment, missing_data
from reportgen.readers.formats.parsing import json_of, laid_out_as
from reportgen.readers.phrases import counted
from reportgen.settings import Settings

NAME = "IOHprofiler"

_SECOND_OBJECTIVE = re.compile(r"(f|y|raw_y|obj|objective)_?2", re.IGNORECASE)
_CONSTRAINT = re.compile(r"violation|penalty", re.IGNORECASE)
# A seed or a repetition's number makes another run, not another algorithm.
_REPETITION = re.compile(r"\b(\w+_)?(seed|run|rep|repetition|trial|instance|iid|fid)(_?id)?[ _=:#-]*\d+", re.IGNORECASE)
# The BBOB functions that penalise points outside their bounds. The penalty is in the logger's best, but not in raw_y.
_PENALISED = re.compile(
    r"f\d+ (BuecheRastrigin|StepEllipsoid|Weierstrass|Schaffers\d+|Schwefel|Gallagher\d+|Katsuura|LunacekBiRastrigin)"
)
_AS_LOGGED = "To compare raw_y as logged all the same, add --value raw_y."


@dataclass(frozen=True)
class _Scenario:
    """One data file. `runs` holds each run's instance and evaluations, and `best` where and what its best was."""

    algorithm: str
    setting: str
    maximize: bool
    problem: Problem
    path: str
    runs: list[tuple[str, float | None]]
    best: list[tuple[float, float]]


def detect(file: File) -> bool:
    start = file.start
    return start.startswith(b"{") and b'"function_id"' in start and b'"maximization"' in start


def read(files: Sequence[File], settings: Settings) -> list[Log]:
    experiments: dict[tuple[str, bool], Experiment] = defaultdict(lambda: Experiment(files[0].folder))
    for index in files:
        for scenario in _scenarios(index):
            if not index.excludes(scenario.path):
                _add(experiments[scenario.setting, scenario.maximize], index, scenario, settings.value)
    column = settings.value or "raw_y"
    value = "objective value" if column == "raw_y" else column
    return [
        experiment.log(
            NAME, value, maximize if re.search(r"(\b|_)y(\b|_)", column) else None, {"value": column}, setting
        )
        for (setting, maximize), experiment in experiments.items()
    ]


def problem_of(number: object, name: str, dimension: int) -> Problem:
    """Users number their own functions as they please, so the name is part of the problem."""
    label = str(number).removesuffix(".0")
    function = f"{'f' if label.isdigit() else ''}{label} {name}".strip()
    return Problem(f"{function} {dimension}D", function, dimension)


def setting_of(descriptions: Sequence[str]) -> str:
    kept = (_REPETITION.sub("", text).strip(" ,;") for text in descriptions if text != "algorithm_info")
    return ", ".join(filter(None, kept))


def _parsed(index: File) -> Any:
    """The logger writes names without escaping them, and spells inf and nan as C does."""
    text = decoded(index.source)
    try:
        return json_of(text, index.source)
    except ReportgenError:
        text = re.sub(
            r"(?<=[ \[])(-?)(inf|nan)(?=[,\]}])", lambda m: m[1] + "Infinity" if m[2] == "inf" else "NaN", text
        )
        names = r'("(?:name|info|path|function_name)": )"(.*?)"(?=, "info": |}?,\s*$)'
        return json_of(re.sub(names, lambda m: m[1] + json.dumps(m[2]), text, flags=re.MULTILINE), index.source)


def _scenarios(index: File) -> list[_Scenario]:
    data = _parsed(index)
    with laid_out_as(NAME, index.source):
        attributes = [f"{key}={value}" for each in data.get("experiment_attributes", ()) for key, value in each.items()]
        scenarios = [
            _Scenario(
                str(data["algorithm"]["name"]),
                setting_of([str(data["algorithm"].get("info", "")), *attributes]),
                (False, True)[data["maximization"]],
                problem_of(data["function_id"], str(data.get("function_name", "")), int(scenario["dimension"])),
                str(scenario["path"]),
                [(str(run["instance"]), float(int(run["evals"]))) for run in scenario["runs"]],
                [(float(run["best"]["evals"]), float(run["best"]["y"])) for run in scenario["runs"]],
            )
            for scenario in data["scenarios"]
        ]
    return scenarios


def _add(experiment: Experiment, index: File, scenario: _Scenario, chosen: str | None) -> None:
    data = index.beside(scenario.path)
    if not (data and data.start):
        if scenario.runs:
            raise missing_data(index, scenario.path)
        return
    names, shown = data.start.decode(errors="replace").splitlines()[0].split() or [""], data.source.shown
    column = chosen or ("raw_y_best" if "raw_y_best" in names else "raw_y")
    if names[0] != "evaluations" or column not in names[1:]:
        problem = f"Its header does not name the columns 'evaluations' and {column!r}."
        raise ReportgenError(problem, f"Name the value with --value. {closest_names(column, names[1:])}", shown, 1)
    if not chosen:
        _refuse_columns(names, shown)
    found = blocks(data.source, "evaluations", (0, names.index(column)))
    listed, sign = scenario.runs, -1 if scenario.maximize else 1
    if _are_snapshots(found.runs, sign, column):
        if column == "raw_y" and not chosen:
            problem = "It logs the current value at intervals, not every improvement, so the best so far is unknown."
            raise ReportgenError(problem, f"Log improvements, or the property raw_y_best. {_AS_LOGGED}", shown)
        experiment.exact = False
        if len(listed) != len(found.runs):  # The index omits a run in which no logged evaluation improved.
            listed = [(f"run {place + 1}", 0) for place in range(len(found.runs))]
    experiment.check(listed, data, found)
    whole = found.runs[:-1] if found.cut else found.runs
    if column == "raw_y" and not chosen:
        gaps = [gap for each in zip(whole, scenario.best, strict=False) if (gap := _disagreement(*each, sign))]
        if gaps and not _PENALISED.fullmatch(scenario.problem.function):
            problem = f"The best raw_y of a run is {gaps[0][0]:.10g}, but its index gives {gaps[0][1]:.10g}."
            cause = "That happens in multi-objective and constrained logs, and in damaged ones."
            raise ReportgenError(f"{problem} {cause}", _AS_LOGGED, shown)
        if gaps:
            text = f"In {counted(len(gaps), 'run')} the best value lies outside the bounds and is logged without its"
            text += f" penalty, which flatters it by up to {max(abs(raw - best) for raw, best in gaps):.2g}."
            experiment.notes.append(Note("penalty", text, scenario.problem.name, scenario.algorithm))
    experiment.add(scenario.algorithm, scenario.problem, listed, found.runs)


def _refuse_columns(names: Sequence[str], shown: str) -> None:
    for name in names:
        if _SECOND_OBJECTIVE.fullmatch(name):
            problem = f"These look like multi-objective logs (column {name!r}), and reportgen compares one objective."
            raise ReportgenError(problem, f"Put one indicator, such as hypervolume, in a table. {_AS_LOGGED}", shown, 1)
        if _CONSTRAINT.search(name):
            problem = f"These look like constrained logs (column {name!r}), in which raw_y may be infeasible."
            raise ReportgenError(
                problem, f"Name a column that includes the penalty with --value. {_AS_LOGGED}", shown, 1
            )


def _are_snapshots(runs: Sequence[np.ndarray], sign: int, column: str) -> bool:
    """A log of improvements begins at the first evaluation, and only its last row can fail to improve."""
    late = [rows[:-1, 1] * sign for rows in runs if len(rows) and rows[0, 0] > 1]
    return 2 * len(late) > len(runs) and (column != "raw_y" or any((each[1:] > each[:-1]).any() for each in late))


def _disagreement(rows: np.ndarray, best: tuple[float, float], sign: int) -> tuple[float, float] | None:
    """The best raw_y and the logger's own best, unless they agree in value or in place."""
    scores = sign * rows[:, 1]
    lowest = float(np.fmin.reduce(scores, initial=np.inf))
    claimed = [sign * best[1], *scores[rows[:, 0] == best[0]].tolist()]
    agree = not np.isfinite(lowest) or any(abs(score - lowest) <= 1e-7 * max(1, abs(lowest)) for score in claimed)
    return None if agree else (sign * lowest, best[1])
