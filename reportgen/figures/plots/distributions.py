"""The runs at one effort: box plots and empirical distributions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from reportgen.figures.layout.scales import placer
from reportgen.figures.panel import (
    BLACK,
    WHITE,
    Anchor,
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
from reportgen.figures.plots.axes import at_effort, runs_axis, share_axis, value_axis
from reportgen.figures.plots.problem_page import in_rows, log_from, name_margin, off_scale_key, titled
from reportgen.figures.style import MOST_IN_DETAIL, MUTED, REFERENCE, Style
from reportgen.model.samples import ProblemResult, Samples
from reportgen.settings import Settings

_MEAN = Ink(BLACK, 0.6, fill=WHITE, label="mean")
_ENDED = "† Ended earlier."


def boxes(result: ProblemResult, style: Style, settings: Settings) -> Panel | None:
    samples = result.samples
    if "value" not in samples.measures:
        return None
    runs, algorithms = _shown_runs(samples), style.ordered(samples.algorithms)
    if not runs:
        return None
    if len(algorithms) > MOST_IN_DETAIL:
        medians = np.nan_to_num(samples.metric.sign * result.summary["median"][:, samples.shown], nan=np.inf)
        algorithms.sort(key=lambda entry: medians[entry[0]])
    x, names = _axis(samples, runs), _row_names(samples, algorithms, runs)
    place, half = placer(x, 0, 1), min(0.33, 0.13 * len(names))
    marks: list[Mark] = [Points((), (), Ink(MUTED, label="run"))]
    for row, (i, name) in enumerate(algorithms):
        if i in runs:
            summary = {key: column[i, samples.shown] for key, column in result.summary.items()}
            marks += _box(summary, runs[i], row, half, style, name)
            tied, spot = int((runs[i] == summary["q1"]).sum()), place(summary["q1"])
            if summary["q1"] == summary["q3"] and tied > 1 and len(names) <= 4:
                side: tuple[Anchor, float] = ("start", 4) if spot < 0.8 else ("end", -4)
                marks.append(Text(summary["q1"], row - 0.8 * half, f"{tied} runs", Ink(MUTED), *side))
        else:
            marks.append(Text(-np.inf, row, "not observed", Ink(MUTED), dx=3))
    if not all(0 <= place(value) <= 1 for each in runs.values() for value in (each.min(), each.max())):
        marks.append(off_scale_key("left" if samples.metric.maximize else "right"))
    if samples.target is not None and 0 <= place(samples.target) <= 1:
        marks.insert(1, Rule("x", samples.target, replace(REFERENCE, label="target")))
    panel = in_rows(titled("Box plots", samples), x, names, marks, pitch=55)
    return replace(panel, note=_ENDED if _ended(samples, runs) else "")


def ecdf(result: ProblemResult, style: Style, settings: Settings) -> Panel | None:
    samples = result.samples
    runs = _shown_runs(samples) if "value" in samples.measures else {}
    if all(len(each) < 2 for each in runs.values()):
        return None
    x, marks = _axis(samples, runs), []
    for i, name in style.ordered(samples.algorithms):
        if i in runs:
            values = np.sort(runs[i]).clip(-1e308, 1e308)
            shares = np.arange(len(values) + 1) / (len(values) + 1)
            ink = style.ink(name) if len(runs) <= MOST_IN_DETAIL else style.ink(name, width=0.8)
            marks.append(Line(np.r_[values[0], values], shares, ink, steps=True))
    y, left = share_axis("runs at or below"), name_margin(_row_names(samples, enumerate(samples.algorithms), runs))
    return Panel(titled("Distribution of the runs", samples), x, y, tuple(marks), left=left)


def _shown_runs(samples: Samples) -> dict[int, np.ndarray]:
    """The values of each algorithm that has any at the effort shown; nothing if no run has a solution there."""
    measure, point = samples.measures["value"], samples.shown
    if not np.isfinite(samples.values[:, point]).any():
        return {}
    known = np.flatnonzero(measure.can_win[:, point] | measure.can_lose[:, point]).tolist()
    runs = {i: samples.values[samples.rows(i), point] for i in known}
    return {i: values[~np.isnan(values)] for i, values in runs.items() if not np.isnan(values).all()}


def _ended(samples: Samples, runs: dict[int, np.ndarray]) -> list[int]:
    return [i for i in runs if not samples.measures["value"].can_lose[i, samples.shown]]


def _row_names(samples: Samples, algorithms: Iterable[tuple[int, str]], runs: dict[int, np.ndarray]) -> list[str]:
    ended = _ended(samples, runs)
    return [name + " †" * (i in ended) for i, name in algorithms]


def _axis(samples: Samples, runs: dict[int, np.ndarray]) -> Axis:
    metric = samples.metric
    design = samples.design
    label = (metric.label or "value") + (at_effort(samples, samples.shown) if design.has_traces else "")
    values, target = np.concatenate(list(runs.values())), () if samples.target is None else samples.target
    return runs_axis(values, label, maximize=metric.maximize, nearby=target, log_from=log_from(metric))


def _jitter(values: np.ndarray) -> np.ndarray:
    """Offsets within ±1 for sorted values. Steps of the golden ratio keep neighbours and ties apart."""
    return 2 * ((0.5 + 0.618034 * np.arange(len(values))) % 1) - 1


def _box(summary: dict[str, float], runs: np.ndarray, row: int, half: float, style: Style, name: str) -> Iterator[Mark]:
    if len(runs) > 1:
        q1, median, q3 = summary["q1"], summary["median"], summary["q3"]
        outline = style.plain(name, width=0.6)
        yield Intervals([summary["whisker_low"], q3], [q1, summary["whisker_high"]], row, row, outline)
        yield Cells(q1, q3, row - half, row + half, style.plain(name, opacity=0.2))
        yield Line([q1, q3, q3, q1, q1], row + half * np.array([-1, -1, 1, 1, -1]), outline)
        yield Intervals(median, median, row - half, row + half, style.plain(name, width=1.6 if q1 < q3 else 0.6))
    size = 3.5 if len(runs) == 1 else 1.4 if len(runs) > 60 else 2.6 if len(runs) <= 12 else 2.2
    yield Points(np.sort(runs), row + 0.9 * half * _jitter(runs), style.plain(name, opacity=0.8), size=size)
    if len(runs) > 1 and np.isfinite(summary["mean"]):
        yield Points(summary["mean"], row, _MEAN, "diamond", 4.6)


def efforts_to_success(result: ProblemResult, style: Style, settings: Settings) -> Panel | None:
    samples = result.samples
    if "value" in samples.measures:
        return None
    solved = np.isfinite(samples.solved_at)
    efforts = np.where(solved, samples.solved_at, samples.ends)
    if not np.isfinite(efforts).any():
        return None
    algorithms = style.ordered(samples.algorithms)
    half = min(0.32, 0.14 * len(algorithms))
    marks: list[Mark] = [Points((), (), Ink(MUTED, label="solved"))]
    if not solved.all():
        label = "stopped unsolved, or failed earlier" if samples.failed.any() else "stopped unsolved"
        marks.append(Points((), (), Ink(MUTED, 0.7, label=label), "cross", 3.2))
    for row, (i, name) in enumerate(algorithms):
        spent, done = efforts[samples.rows(i)], solved[samples.rows(i)]
        found, stopped = np.sort(spent[done]), np.sort(spent[~done])
        marks.append(Points(found, row + 0.6 * half * _jitter(found), style.plain(name, opacity=0.85)))
        spread = half * np.linspace(-1, 1, len(stopped)) * (len(stopped) > 1)
        marks.append(Points(stopped, row + 1.1 * spread, style.plain(name, width=0.7), "cross", 3.2))
    x = value_axis(
        efforts, samples.design.effort_name or "effort", log_from=np.inf if settings.grid == "linear" else 10
    )
    return in_rows(titled("Effort of each run", samples), x, [name for _, name in algorithms], marks, pitch=55)
