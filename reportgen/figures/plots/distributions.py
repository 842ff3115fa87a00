"""The runs at one effort: box plots and empirical distributions."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from reportgen.figures.layout.scales import placer
from reportgen.figures.panel import (
    BLACK,
    WHITE,
    Axis,
    Cells,
    Ink,
    Intervals,
    Line,
    Mark,
    Panel,
    Points,
    Rule,
    Text,
)
from reportgen.figures.plots.axes import effort_with_unit, share_axis, value_axis
from reportgen.figures.plots.problem_page import (
    OFF_SCALE_INK,
    ShownProblem,
    in_order,
    in_rows,
    off_scale_key,
    problem_title,
    upright,
)
from reportgen.figures.plots.readouts import readout_of, some_positions
from reportgen.figures.style import MOST_IN_DETAIL, MUTED, REFERENCE, Style
from reportgen.model.samples import Samples
from reportgen.text import numbers

_MEAN = Ink(BLACK, 0.6, fill=WHITE, label="mean")
_ENDED_EARLIER = "† Ended earlier."


def boxes(problem: ShownProblem, order: Sequence[str] = ()) -> Panel | None:
    result, style = problem.result, problem.style
    samples = result.samples
    runs, algorithms = problem.runs, in_order(samples, style, order)
    if not runs:
        return None
    if len(algorithms) > MOST_IN_DETAIL and not order:
        medians = np.nan_to_num(samples.metric.sign * result.summary["median"][:, samples.shown], nan=np.inf)
        algorithms.sort(key=lambda entry: medians[entry[0]])
    x, names = problem.axis_of_runs, _row_names(samples, algorithms, runs)
    place, half_height = placer(x, 0, 1), min(0.33, 0.13 * len(names))
    marks: list[Mark] = [Points((), (), Ink(MUTED, label="run"))]
    for row, (i, name) in enumerate(algorithms):
        remark = Ink(MUTED, algorithm=style.index(name))
        if i in runs:
            summary = {key: float(column[i, samples.shown]) for key, column in result.summary.items()}
            marks += _box_marks(summary, runs[i], row, half_height, style, name, 4.6 if len(names) <= 16 else 3.0)
            if summary["q1"] == summary["q3"] and len(names) <= 4:
                marks += _tie_label(runs[i], summary["q1"], row - 1.1 * half_height, place(summary["q1"]), remark)
        else:
            marks.append(Text(-np.inf, row, "not observed", remark, dx=3))
    if _lie_off_scale(runs, place):
        marks.append(off_scale_key("left" if samples.metric.maximize else "right"))
    if samples.target is not None and 0 <= place(samples.target) <= 1:
        marks.insert(1, Rule("x", samples.target, replace(REFERENCE, label="target")))
    about = style.about(name for _, name in algorithms)
    panel = in_rows(problem_title("Box plots", samples), x, names, marks, pitch=55, about=about)
    return replace(panel, note=_ENDED_EARLIER if _algorithms_that_ended(samples, runs) else "")


def extent_of_runs(problem: ShownProblem) -> tuple[float, ...]:
    """The least and the greatest value that an axis needs to show the runs."""
    return (problem.axis_of_runs.low, problem.axis_of_runs.high) if problem.runs else ()


def upright_boxes(problem: ShownProblem, y: Axis) -> Panel | None:
    """The box plots on the axis of the convergence curves."""
    samples, style = problem.samples, problem.style
    in_its_rows = boxes(problem)
    if not in_its_rows:
        return None
    runs, place = problem.runs, placer(y, 0, 1)
    # The curves' legend has the target, and their axis decides what lies off the scale.
    marks: list[Mark] = [
        mark for mark in in_its_rows.marks if not isinstance(mark, Rule) and not _is_off_scale_key(mark)
    ]
    if _lie_off_scale(runs, place):
        marks.append(off_scale_key("down" if samples.metric.maximize else "up"))
    if samples.target is not None and 0 <= place(samples.target) <= 1:
        marks.insert(0, Rule("x", samples.target, REFERENCE))
    effort = float(samples.efforts[samples.shown])
    heading = f"every run at {numbers.effort(effort)}"
    panel = upright(replace(in_its_rows, marks=tuple(marks)), y, heading)
    names = [style.algorithms[index] for (index,) in panel.x.about]
    values = {name: [_range_of_runs(problem, name, runs) if name == each else "" for each in names] for name in names}
    at = [effort_with_unit(effort, samples.design.effort_name)] * len(names)
    readout = readout_of(range(len(names)), at, values, style)
    return replace(panel, note=in_its_rows.note, readout=readout)


def _lie_off_scale(runs: dict[int, np.ndarray], place: Callable[[float], float]) -> bool:
    values = np.concatenate(list(runs.values()))
    return not all(0 <= place(float(value)) <= 1 for value in (values.min(), values.max()))


def _is_off_scale_key(mark: Mark) -> bool:
    return isinstance(mark, Points) and mark.ink == OFF_SCALE_INK


def _range_of_runs(problem: ShownProblem, name: str, runs: dict[int, np.ndarray]) -> str:
    place = problem.samples.algorithms.index(name)
    if place not in runs:
        return "not observed"
    digits = numbers.digits_for(runs[place])
    low, median, high = (
        numbers.number(problem.result.summary[key][place, problem.samples.shown], digits)
        for key in ("min", "median", "max")
    )
    return f"median {median}, all runs from {low} to {high}" if low != high else median


def _tie_label(runs: np.ndarray, value: float, y: float, share_of_axis: float, ink: Ink) -> list[Mark]:
    """How many runs a box without length stands for, on the side that has room."""
    tied = int((runs == value).sum())
    if tied <= 1:
        return []
    if share_of_axis < 0.8:
        return [Text(value, y, f"{tied} runs", ink, anchor="start", dx=4)]
    return [Text(value, y, f"{tied} runs", ink, anchor="end", dx=-4)]


def ecdf(problem: ShownProblem) -> Panel | None:
    result, style = problem.result, problem.style
    samples = result.samples
    runs = problem.runs
    if all(len(each) < 2 for each in runs.values()):
        return None
    x, marks = problem.axis_of_runs, []
    for i, name in style.in_painting_order(samples.algorithms):
        if i in runs:
            values = np.sort(runs[i]).clip(-1e308, 1e308)
            shares = np.arange(len(values) + 1) / (len(values) + 1)
            ink = style.ink(name) if len(runs) <= MOST_IN_DETAIL else style.ink(name, width=0.8)
            marks.append(Line(np.concatenate([values[:1], values]), shares, ink, steps=True))
    y = share_axis("runs at or below")
    at = some_positions(np.concatenate(list(runs.values())))
    counts = {
        samples.algorithms[i]: [f"{count} of {len(own)}" for count in np.sort(own).searchsorted(at, "right").tolist()]
        for i, own in runs.items()
        if samples.algorithms[i] not in style.muted
    }
    digits = numbers.digits_for(at)
    readout = readout_of(
        at, (f"runs at or below {numbers.number(value, digits)}" for value in at.tolist()), counts, style
    )
    return Panel(problem_title("Distribution of the runs", samples), x, y, tuple(marks), readout=readout)


def _algorithms_that_ended(samples: Samples, runs: dict[int, np.ndarray]) -> list[int]:
    return [i for i in runs if not samples.measures["value"].can_lose[i, samples.shown]]


def _row_names(samples: Samples, algorithms: Iterable[tuple[int, str]], runs: dict[int, np.ndarray]) -> list[str]:
    ended = _algorithms_that_ended(samples, runs)
    return [f"{name} †" if i in ended else name for i, name in algorithms]


@lru_cache(maxsize=64)
def _jitter(count: int) -> np.ndarray:
    """Offsets within ±1 for so many sorted values. Steps of the golden ratio keep neighbours and ties apart."""
    return 2 * ((0.5 + 0.618034 * np.arange(count)) % 1) - 1


def _dot_size(runs: int) -> float:
    if runs == 1:
        return 3.5
    if runs <= 12:
        return 2.6
    return 2.2 if runs <= 60 else 1.4


def _box_marks(
    summary: dict[str, float], runs: np.ndarray, row: int, half_height: float, style: Style, name: str, mean_size: float
) -> Iterator[Mark]:
    if len(runs) > 1:
        q1, median, q3 = summary["q1"], summary["median"], summary["q3"]
        outline, upper, lower = style.plain(name, width=0.6), row - half_height, row + half_height
        yield Intervals([summary["whisker_low"], q3], [q1, summary["whisker_high"]], row, row, outline)
        yield Cells(q1, q3, upper, lower, style.plain(name, opacity=0.2))
        yield Line([q1, q3, q3, q1, q1], [upper, upper, lower, lower, upper], outline)
        yield Intervals(median, median, upper, lower, style.plain(name, width=1.6 if q1 < q3 else 0.6))
    size = _dot_size(len(runs))
    yield Points(np.sort(runs), row + 0.9 * half_height * _jitter(len(runs)), style.plain(name, opacity=0.8), size=size)
    if len(runs) > 1 and math.isfinite(summary["mean"]):
        yield Points(summary["mean"], row, replace(_MEAN, algorithm=style.index(name), label=""), "diamond", mean_size)
        yield Points((), (), _MEAN, "diamond", 4.6)


def efforts_to_success(problem: ShownProblem, order: Sequence[str] = ()) -> Panel | None:
    result, style, settings = problem.result, problem.style, problem.settings
    samples = result.samples
    if "value" in samples.measures:
        return None
    solved = np.isfinite(samples.solved_at)
    efforts = np.where(solved, samples.solved_at, samples.ends)
    if not np.isfinite(efforts).any():
        return None
    algorithms = in_order(samples, style, order)
    half_height = min(0.32, 0.14 * len(algorithms))
    marks: list[Mark] = [Points((), (), Ink(MUTED, label="solved"))]
    if not solved.all():
        label = "stopped unsolved, or failed earlier" if samples.failed.any() else "stopped unsolved"
        marks.append(Points((), (), Ink(MUTED, 0.7, label=label), "cross", 3.2))
    for row, (i, name) in enumerate(algorithms):
        own_efforts, is_solved = efforts[samples.rows(i)], solved[samples.rows(i)]
        solved_at, stopped_at = np.sort(own_efforts[is_solved]), np.sort(own_efforts[~is_solved])
        marks.append(
            Points(solved_at, row + 0.6 * half_height * _jitter(len(solved_at)), style.plain(name, opacity=0.85))
        )
        offsets = (
            half_height * np.linspace(-1, 1, len(stopped_at)) if len(stopped_at) > 1 else np.zeros(len(stopped_at))
        )
        marks.append(Points(stopped_at, row + 1.1 * offsets, style.plain(name, width=0.7), "cross", 3.2))
    log_from_ratio = np.inf if settings.grid == "linear" else 10
    x = value_axis(efforts, samples.design.effort_name or "effort", log_from=log_from_ratio)
    names = [name for _, name in algorithms]
    return in_rows(problem_title("Effort of each run", samples), x, names, marks, pitch=55, about=style.about(names))
