"""Each problem's runs at the effort of a table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.align.lost_runs import counted_runs
from reportgen.analysis.align.samples import samples_of
from reportgen.analysis.per_problem.problem import summary_of
from reportgen.model.analysis import Analysis
from reportgen.model.results_table import TablePlan
from reportgen.model.samples import Samples
from reportgen.option_values import effort_on

_SAME_EFFORT = 1e-9


@dataclass(frozen=True, kw_only=True)
class Moment:
    """One problem at the grid point `point` of `samples`. `summary` is as in `ComparedProblem`."""

    place: int
    samples: Samples
    summary: Mapping[str, np.ndarray]
    point: int


def grid_point(samples: Samples, effort: float) -> int | None:
    points = np.flatnonzero(np.abs(samples.efforts - effort) <= _SAME_EFFORT * effort)
    return int(points[0]) if len(points) else None


def moments_of(analysis: Analysis, plan: TablePlan) -> Iterator[Moment]:
    """Off the report's grid the records are aligned again, on that grid with one more point."""
    traces = None
    for place in plan.places:
        samples, summary = analysis.problems[place].samples, analysis.problems[place].summary
        effort = None if plan.at is None else effort_on(plan.at, samples.problem.dimension)
        point = samples.shown if effort is None else grid_point(samples, effort)
        if point is None:
            traces = traces or {each.problem.name: each for each in analysis.records.traces()}
            counted = counted_runs(traces[samples.problem.name], analysis.settings)
            assert counted and effort  # The problem has results, and only a given effort can be off the grid.
            point = int(np.searchsorted(samples.efforts, effort))
            samples = samples_of(counted, analysis.settings, np.insert(samples.efforts, point, effort))
            summary = summary_of(samples)
        yield Moment(place=place, samples=samples, summary=summary, point=point)
