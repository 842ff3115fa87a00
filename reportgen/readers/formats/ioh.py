"""IOHprofiler experiments with a JSON index."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.problem import Problem
from reportgen.model.records import Note
from reportgen.readers.base import Contents, Log, Reader, Request
from reportgen.readers.decoding import file_text
from reportgen.readers.discovery.sources import File, by_folder
from reportgen.readers.formats.blocks import Blocks, blocks
from reportgen.readers.formats.experiment import DEFAULT_NAMES, Experiment, missing_data
from reportgen.readers.formats.parsing import json_of, laid_out_as
from reportgen.text.lists import count_of

NAME = "IOHprofiler"

_OBJECTIVE = re.compile(r"(\b|_)y(\b|_)")
_SECOND_OBJECTIVE = re.compile(r"(f|y|raw_y|obj|objective)_?2", re.IGNORECASE)
_CONSTRAINT = re.compile(r"violation|penalty", re.IGNORECASE)
# A seed or a repetition's number makes another run, not another algorithm.
_REPETITION = re.compile(r"\b(\w+_)?(seed|run|rep|repetition|trial|instance|iid|fid)(_?id)?[ _=:#-]*\d+", re.IGNORECASE)
# The BBOB functions that penalise points outside their bounds. The penalty is in the logger's best, but not in raw_y.
_PENALISED = re.compile(
    r"f\d+ (BuecheRastrigin|StepEllipsoid|Weierstrass|Schaffers\d+|Schwefel|Gallagher\d+|Katsuura|LunacekBiRastrigin)"
)
_RAW_Y = [{"value": "raw_y"}]
_AS_LOGGED = "To compare raw_y as logged all the same, add --value raw_y."


@dataclass(frozen=True, kw_only=True)
class _Scenario:
    """One data file. `runs` holds each run's instance and evaluations, and `best` where and what its best was."""

    algorithm: str
    descriptions: list[str]
    maximize: bool
    problem: Problem
    path: str
    runs: list[tuple[str, float | None]]
    best: list[tuple[float, float]]

    @property
    def sign(self) -> int:
        return -1 if self.maximize else 1


def _claims(file: File) -> bool:
    start = file.start
    return start.startswith(b"{") and b'"function_id"' in start and b'"maximization"' in start


def _read(files: Sequence[File], request: Request) -> Contents:
    logs = [log for folder in by_folder(files) for log in _logs(folder, request.settings.main_value)]
    return Contents.of_all(NAME, files, logs)


def _logs(files: Sequence[File], chosen: str | None) -> list[Log]:
    experiments: dict[tuple[str, bool], Experiment] = defaultdict(lambda: Experiment(files[0]))
    for index in files:
        for scenario in _scenarios(index):
            if not index.excludes(scenario.path):
                _add(experiments[setting_of(scenario.descriptions), scenario.maximize], index, scenario, chosen)
    column = chosen or "raw_y"
    value = "objective value" if column == "raw_y" else column
    roles = {"algorithm": "algorithm.name", "value": column}
    return [
        experiment.log(NAME, value, maximize if _OBJECTIVE.search(column) else None, roles, setting)
        for (setting, maximize), experiment in experiments.items()
    ]


def problem_of(number: object, name: str, dimension: int) -> Problem:
    """Users number their own functions as they please, so the name is part of the problem."""
    label = str(number).removesuffix(".0")
    function = f"{'f' if label.isdigit() else ''}{label} {name.strip()}".strip()
    return Problem(f"{function} {dimension}D", function=function, dimension=dimension)


def setting_of(descriptions: Sequence[str]) -> str:
    kept = (_REPETITION.sub("", text).strip(" ,;") for text in descriptions if text != "algorithm_info")
    return ", ".join(filter(None, kept))


def repetition_of(descriptions: Sequence[str]) -> str:
    return " ".join(match[0] for text in descriptions for match in _REPETITION.finditer(text))


def _parse_index(index: File) -> Any:
    """The logger writes names without escaping them, and spells inf and nan as C does."""
    text = file_text(index.source)
    try:
        return json_of(text, index.source)
    except ReportgenError:
        text = re.sub(
            r"(?<=[ \[])(-?)(inf|nan)(?=[,\]}])", lambda m: m[1] + "Infinity" if m[2] == "inf" else "NaN", text
        )
        names = r'("(?:name|info|path|function_name)": )"(.*?)"(?=, "info": |}?,\s*$)'
        return json_of(re.sub(names, lambda m: m[1] + json.dumps(m[2]), text, flags=re.MULTILINE), index.source)


def _scenarios(index: File) -> list[_Scenario]:
    data = _parse_index(index)
    with laid_out_as(NAME, index.source):
        attributes = [f"{key}={value}" for each in data.get("experiment_attributes", ()) for key, value in each.items()]
        scenarios = [
            _Scenario(
                algorithm=str(data["algorithm"]["name"]).strip(),
                descriptions=[str(data["algorithm"].get("info", "")), *attributes],
                maximize=(False, True)[data["maximization"]],
                problem=problem_of(data["function_id"], str(data.get("function_name", "")), int(scenario["dimension"])),
                path=str(scenario["path"]),
                runs=[(str(run["instance"]).removesuffix(".0"), float(int(run["evals"]))) for run in scenario["runs"]],
                best=[(float(run["best"]["evals"]), float(run["best"]["y"])) for run in scenario["runs"]],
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
    shown = data.source.shown
    names = _column_names(data)
    column = _value_column(names, chosen, shown)
    is_raw_by_default = column == "raw_y" and not chosen
    content = blocks(data.source, "evaluations", (0, names.index(column)))
    sign = _sign(scenario, content.runs) if column == "raw_y" else scenario.sign

    listed = scenario.runs
    if _are_snapshots(content.runs, sign, column):
        if is_raw_by_default:
            raise _snapshots_error(shown)
        experiment.exact = False
        if len(listed) < len(content.runs):  # The index omits a run in which no logged evaluation improved.
            listed = [(f"run {place + 1}", 0) for place in range(len(content.runs))]
    elif not _OBJECTIVE.search(column) or (column == "raw_y_best" and _skips_improvements(data, names, content)):
        experiment.exact = False
    experiment.check(listed, data, content)

    if is_raw_by_default:
        whole_runs = content.runs[:-1] if content.cut else content.runs
        experiment.notes += _penalty_notes(scenario, whole_runs, sign, shown)
    if sign != scenario.sign:  # Only a run's last row goes the index's way, and that would hide the contradiction.
        for rows in content.runs:
            rows[:, 1] = sign * np.fmin.accumulate(sign * rows[:, 1])
    experiment.add(scenario.algorithm, scenario.problem, listed, content.runs, content.cut)
    experiment.other_columns |= _other_columns(names, column, chosen)
    experiment.repetitions.add(repetition_of(scenario.descriptions))


def _column_names(data: File) -> list[str]:
    header = data.start.decode(errors="replace").splitlines()[0]
    return header.split() or [""]


def _value_column(names: Sequence[str], chosen: str | None, shown: str) -> str:
    default = "raw_y_best" if "raw_y_best" in names else "raw_y"
    column = chosen or default
    if names[0] != "evaluations" or column not in names[1:]:
        problem = f"Its header does not name the columns 'evaluations' and {column!r}."
        raise ReportgenError(problem, f"Name the value with --value. {closest_names(column, names[1:])}", shown, 1)
    if not chosen:
        _refuse_columns(names, shown)
    return column


def _snapshots_error(shown: str) -> ReportgenError:
    problem = "It logs the current value at intervals, not every improvement, so the best so far is unknown."
    remedy = f"Log improvements, or the property raw_y_best. {_AS_LOGGED}"
    return ReportgenError(problem, remedy, shown, suggestions=_RAW_Y)


def _other_columns(names: Sequence[str], column: str, chosen: str | None) -> dict[str, str]:
    roles = {}
    for name in names[1:]:
        if re.fullmatch(r"x\d+", name):
            roles["x0, x1, ..."] = "not used: the solution"
        elif name == column != (chosen or "raw_y"):
            roles[name] = "the best raw_y so far"
        elif name != (chosen or "raw_y"):
            roles[name] = f"not used: {column} is compared"
    return roles


def _sign(scenario: _Scenario, runs: Sequence[np.ndarray]) -> int:
    """1 if raw_y improves by falling. The index's direction is that of the transformed value, which may be reversed."""
    steps = np.concatenate([[], *(np.sign(rows[1:-1, 1] - rows[:-2, 1]) for rows in runs)])
    is_reversed = len(steps) > 3 and (steps == scenario.sign).all()
    return -scenario.sign if is_reversed else scenario.sign


def _penalty_notes(scenario: _Scenario, runs: Sequence[np.ndarray], sign: int, shown: str) -> list[Note]:
    """Refuse runs whose best raw_y is not the logger's best, unless BBOB's own penalty explains it."""
    gaps = [gap for each in zip(runs, scenario.best, strict=False) if (gap := _disagreement(*each, sign))]
    if not gaps:
        return []
    if not _PENALISED.fullmatch(scenario.problem.function):
        problem = f"The best raw_y of a run is {gaps[0][0]:.10g}, but its index gives {gaps[0][1]:.10g}."
        cause = "That happens in multi-objective and constrained logs, and in damaged ones."
        raise ReportgenError(f"{problem} {cause}", _AS_LOGGED, shown, suggestions=_RAW_Y)
    text = f"In {count_of(len(gaps), 'run')} the best value lies outside the bounds and is logged without its"
    text += f" penalty, which flatters it by up to {max(abs(raw - best) for raw, best in gaps):.2g}."
    return [Note("penalty", text, scenario.problem.name, scenario.algorithm)]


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
    """A log of improvements begins at the first evaluation, and its rows do not come at the same times in each run."""
    starts_late = 2 * sum(bool(len(rows) and rows[0, 0] > 1) for rows in runs) > len(runs)
    # Its last row alone can fail to improve, unless other rows were asked for too.
    worsens = any((sign * rows[1:-1, 1] > sign * rows[:-2, 1]).any() for rows in runs)
    if starts_late:
        return column != "raw_y" or worsens
    schedule = max((rows[:-1, 0] for rows in runs), key=len, default=np.empty(0))
    is_shared = len(runs) > 1 and all(np.array_equal(rows[:-1, 0], schedule[: len(rows[:-1])]) for rows in runs)
    return is_shared and worsens and bool((np.diff(schedule) > 1).any())


def _skips_improvements(data: File, names: Sequence[str], best: Blocks) -> bool:
    """Whether the best value ever changes to one that its own row did not evaluate."""
    if "raw_y" not in names:
        return True
    current = blocks(data.source, "evaluations", (0, names.index("raw_y")))
    for own, rows in zip(current.runs, best.runs, strict=False):
        if len(own) == len(rows) and ((rows[1:, 1] != rows[:-1, 1]) & (rows[1:, 1] != own[1:, 1])).any():
            return True
    return False


def _disagreement(rows: np.ndarray, best: tuple[float, float], sign: int) -> tuple[float, float] | None:
    """The best raw_y and the logger's own best, unless they agree in value or in place."""
    scores = sign * rows[:, 1]
    lowest = float(np.fmin.reduce(scores, initial=np.inf))
    claimed = [sign * best[1], *scores[rows[:, 0] == best[0]].tolist()]
    agree = not np.isfinite(lowest) or any(abs(score - lowest) <= 1e-7 * max(1, abs(lowest)) for score in claimed)
    return None if agree else (sign * lowest, best[1])


READER = Reader(
    name=NAME,
    claims=_claims,
    read=_read,
    options=frozenset({"value"}),
    is_fixed_format=True,
    owns_input=True,
    experiment="folder",
    default_names=DEFAULT_NAMES,
)
