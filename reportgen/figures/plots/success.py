"""How many runs have succeeded, and how many are feasible."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.figures.layout.lettering import text_width
from reportgen.figures.panel import Axis, Cells, Ink, Line, Mark, Panel, Text
from reportgen.figures.plots.axes import at_effort, share_axis
from reportgen.figures.plots.problem_page import ShownProblem, along_effort, in_order, in_rows, problem_title, upright
from reportgen.figures.plots.readouts import readout_along
from reportgen.figures.style import Style
from reportgen.model.samples import COUNTED_AS, Samples
from reportgen.text import numbers


def success(problem: ShownProblem, order: Sequence[str] = ()) -> Panel | None:
    result, style, settings = problem.result, problem.style, problem.settings
    samples = result.samples
    if "success" not in samples.measures:
        return None
    if len(samples.efforts) == 1:
        return _bars(samples, style, "success", "Success rate", "runs solved", order)
    if samples.design.has_traces and not np.isfinite(samples.solved_at).any():
        return None
    marks = [
        Line(*_success_steps(samples, i), style.ink(name), steps=True)
        for i, name in style.in_painting_order(samples.algorithms)
    ]
    panel = along_effort(result, settings, "Success rate", share_axis("runs solved"), marks)
    return _with_counts(panel, problem, "success")


def upright_successes(problem: ShownProblem, y: Axis) -> Panel:
    """The share of solved runs at the last effort, on the axis of the success rate."""
    samples = problem.samples
    bars = _bars(samples, problem.style, "success", "Success rate", "")
    panel = upright(bars, y, f"solved at {numbers.effort(float(samples.efforts[-1]))}")
    counts = [mark for mark in bars.marks if isinstance(mark, Text) and len(samples.algorithms) <= 5]
    labels = [Text(mark.y, 0, mark.text.replace(" of ", "/"), mark.ink, "middle", dy=-6) for mark in counts]
    return replace(panel, marks=(*panel.marks, *labels))


def _with_counts(panel: Panel, problem: ShownProblem, measure: str) -> Panel:
    samples = problem.samples
    counts, observed = problem.result.summary[COUNTED_AS[measure]], samples.measures[measure].can_lose
    values = {
        name: [
            f"{count:.0f} of {runs}" if seen else ""
            for count, seen in zip(counts[i].tolist(), observed[i].tolist(), strict=True)
        ]
        for i, (name, runs) in enumerate(zip(samples.algorithms, samples.counts.tolist(), strict=True))
    }
    return replace(panel, readout=readout_along(samples.efforts, samples.design.effort_name, values, problem.style))


def feasibility(problem: ShownProblem) -> Panel | None:
    result, style, settings = problem.result, problem.style, problem.settings
    samples = result.samples
    if "feasible" not in samples.measures or not samples.measures["feasible"].scores.any():
        return None
    if len(samples.efforts) == 1 or samples.design.is_solved_or_not:
        return _bars(samples, style, "feasible", "Feasible runs", "runs feasible")
    observed = samples.measures["feasible"].can_lose
    shares = np.where(observed, result.summary["feasible"] / samples.counts[:, None], np.nan)
    marks = [
        Line(samples.efforts, shares[i], style.ink(name), steps=True)
        for i, name in style.in_painting_order(samples.algorithms)
    ]
    panel = along_effort(result, settings, "Feasible runs", share_axis("runs feasible"), marks)
    return _with_counts(panel, problem, "feasible")


def _success_steps(samples: Samples, algorithm: int) -> tuple[np.ndarray, np.ndarray]:
    """The efforts at which the rate changes, and the rate from each on."""
    rows, efforts, measure = samples.rows(algorithm), samples.efforts, samples.measures["success"]
    if samples.design.is_learning_curve:
        # A learning curve can fall short of the target again.
        return efforts, np.where(measure.can_lose[algorithm], 1 - measure.scores[rows].mean(axis=0), np.nan)
    times = np.sort(samples.solved_at[rows])
    # Once every run has succeeded, the rate is known for good.
    end = efforts[-1] if np.isfinite(times[-1]) else min(efforts[-1], samples.horizons[algorithm])
    start = min(efforts[0], end)
    changes = np.r_[start, times[(times > start) & (times <= end)], end]
    return changes, np.asarray(times.searchsorted(changes, side="right")) / len(times)


def _bars(samples: Samples, style: Style, measure: str, title: str, label: str, order: Sequence[str] = ()) -> Panel:
    algorithms, scores = in_order(samples, style, order), samples.measures[measure].scores[:, -1]
    marks: list[Mark] = []
    for row, (i, name) in enumerate(algorithms):
        solved = int((scores[samples.rows(i)] == 0).sum())
        runs = int(samples.counts[i])
        marks.append(Cells(0, solved / runs, row - 0.3, row + 0.3, style.plain(name, opacity=0.55)))
        marks.append(Text(solved / runs, row, f"{solved} of {runs}", Ink(algorithm=style.index(name)), dx=3))
    x = replace(share_axis(label + at_effort(samples, -1)), pad=0.0)
    names = [name for _, name in algorithms]
    panel = in_rows(problem_title(title, samples), x, names, marks, about=style.about(names))
    return replace(panel, right=text_width(f"{samples.counts.max()} of {samples.counts.max()}") + 5)
