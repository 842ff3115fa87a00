"""One algorithm before and now, and the algorithms over a series of reports."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.figures.panel import WHITE, Band, Ink, Intervals, Line, Mark, Panel, Points, Rule
from reportgen.figures.plots.axes import effort_axis, share_axis, value_axis
from reportgen.figures.plots.problem_page import in_rows, log_from, where_observed
from reportgen.figures.plots.series import series
from reportgen.figures.style import LINE_WIDTH, MUTED, REFERENCE, Style
from reportgen.model.changes import BEFORE, NOW, LostInCase, Trend
from reportgen.model.samples import ComparedProblem
from reportgen.settings import Settings

MOST_PROBLEMS = 12
_TITLE = "Before and now"


def _inks(colour: str) -> dict[int, Ink]:
    return {BEFORE: Ink(MUTED, LINE_WIDTH, (4.5, 1.5), label="before"), NOW: Ink(colour, LINE_WIDTH, label="now")}


def along_runs(result: ComparedProblem, colour: str, settings: Settings) -> Panel:
    samples, summary = result.samples, result.summary
    x, inks = effort_axis(samples.efforts, samples.design.effort_name, settings), _inks(colour)
    if not (samples.design.has_traces and samples.design.has_values):
        lines = [
            Line(samples.efforts, summary["solved"][week] / samples.counts[week], ink, steps=True)
            for week, ink in inks.items()
        ]
        return Panel(_TITLE, replace(x, grid=True), share_axis("runs solved"), tuple(lines))
    q1, median, q3 = (where_observed(summary[key], samples) for key in ("q1", "median", "q3"))
    y = value_axis(np.array([q1, median, q3]), samples.metric.label, log_from=log_from(samples.metric))
    marks: list[Mark] = [
        Band(samples.efforts, q1[week], q3[week], Ink(ink.colour, opacity=0.18)) for week, ink in inks.items()
    ]
    marks += [Line(samples.efforts, median[week], ink) for week, ink in inks.items()]
    if (end := samples.ends[samples.rows(NOW)].max()) < samples.ends.max() / 1.05:
        marks.append(Rule("x", end, replace(REFERENCE, label="the new runs end, and keep their last values")))
    return Panel(_TITLE, replace(x, grid=True), y, tuple(marks))


def every_run(result: ComparedProblem, colour: str) -> Panel:
    samples = result.samples
    values = samples.values[:, 0] if samples.design.has_values else 1 - samples.main.scores[:, 0]
    x = value_axis(values, samples.metric.label or "solved", log_from=log_from(samples.metric))
    marks: list[Mark] = []
    for row, (week, ink) in enumerate(_inks(colour).items()):
        own, middle = values[samples.rows(week)], result.summary["median"][week, 0]
        spread = 0.5 * (np.arange(len(own)) * 0.618 % 1 - 0.5)  # The golden ratio scatters the points evenly.
        marks += [
            Points(own, row + spread, Ink(ink.colour, opacity=0.7)),
            Intervals(middle, middle, row - 0.35, row + 0.35, Ink()),
        ]
    return in_rows(_TITLE, x, ["before", "now"], marks, pitch=36)


def by_problem(results: Sequence[ComparedProblem], colour: str) -> Panel:
    percents = {result.samples.problem.name: _percent_of_median(result) for result in results}
    largest = set(sorted(percents, key=lambda name: -np.nan_to_num(abs(percents[name])))[:MOST_PROBLEMS])
    names = [name for name in percents if name in largest]
    values, rows = np.array([percents[name] for name in names]), np.arange(len(names))
    design = results[0].samples.design
    label = f"change of {design.metric.label or design.effort_name}, %"
    marks: list[Mark] = [
        Rule("x", 0, REFERENCE),
        Intervals(0, values, rows, rows, Ink(colour)),
        Points(values, rows, Ink(colour), size=4),
    ]
    return in_rows(_TITLE, value_axis(np.append(values, 0), label, log_from=np.inf), names, marks, pitch=12)


def _percent_of_median(result: ComparedProblem) -> float:
    samples = result.samples
    if samples.design.has_values:
        now, before = result.summary["median"][:, result.comparisons.last_common_point[0]].tolist()
    else:
        now, before = (
            float(np.sort(samples.solved_at[samples.rows(week)])[samples.counts[week] // 2]) for week in (NOW, BEFORE)
        )
    return 100 * (now - before) / abs(before) if before else np.nan


def lost_runs(cases: Sequence[LostInCase], colour: str) -> Panel:
    worst = sorted(cases, key=lambda case: -case.lost[NOW] / case.runs[NOW])[:MOST_PROBLEMS]
    cases = [case for case in cases if case in worst]
    shares, rows = np.array([np.divide(case.lost, case.runs) for case in cases]), np.arange(len(cases))
    marks: list[Mark] = [
        Intervals(shares[:, BEFORE], shares[:, NOW], rows, rows, Ink(MUTED, 0.6)),
        Points(shares[:, BEFORE], rows, Ink(MUTED, fill=WHITE, label="before"), size=5),
        Points(shares[:, NOW], rows, Ink(colour, label="now"), size=4),
    ]
    return in_rows(_TITLE, share_axis("runs lost"), [case.problem for case in cases], marks, pitch=12)


def trend_lines(trend: Trend, rows: Mapping[str, int], label: str, style: Style, width: float) -> Panel:
    """`rows` has the row of `trend` for each algorithm that is drawn."""
    values = trend.values[list(rows.values())]
    y = value_axis(values, label) if trend.medians else value_axis(np.append(values, [95, 105]), label)
    lines = {style.key(name): trend.values[row] for name, row in rows.items()}
    panel = series("Trend over reports", trend.reports, "", replace(y, pad=0.08), lines, width)
    under: list[Mark] = [] if trend.medians else [Rule("y", 100, REFERENCE)]
    for name, row in rows.items():
        reports = np.flatnonzero(trend.has_changed[row])
        under.append(Points(reports, trend.values[row, reports], Ink(style.colour(name), fill=WHITE), "diamond", 8))
    if trend.has_changed[list(rows.values())].any():
        under.append(Points((), (), Ink(MUTED, fill=WHITE, label="a change from the report before"), "diamond", 7))
    return replace(panel, marks=(*under, *panel.marks), legend=True)
