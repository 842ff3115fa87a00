"""One problem's `Traces` as `Samples`: aligned, with ties made exact and success defined."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from reportgen.analysis.align.alignment import Aligned, grid_of
from reportgen.analysis.align.counting import allow_for_counting_from_zero
from reportgen.analysis.align.grid import STEP, checkpoints
from reportgen.analysis.align.measures import measures_of, value_measure
from reportgen.analysis.align.registry import ALIGNERS, Aligner
from reportgen.analysis.align.scores import record_scores, round_scores
from reportgen.analysis.align.stops import (
    MOST_RUNS,
    half_ended_at,
    half_silent_at,
    hides_ends,
    share_reaching,
    unnamed_targets,
)
from reportgen.analysis.align.success import Success, run_ends, success_of, target_of
from reportgen.analysis.align.unfinished import allow_for_unfinished, unfinished_runs
from reportgen.model.design import Design
from reportgen.model.samples import Measure, Samples
from reportgen.model.traces import Traces
from reportgen.settings import Settings


def samples_of(
    traces: Traces, settings: Settings, efforts: np.ndarray | None = None, aligner: Aligner | None = None
) -> Samples:
    """Any `efforts` and `aligner` given take the place of the usual ones, as when a stored report is recomputed."""
    design, sign, marks = traces.design, traces.metric.sign, checkpoints(traces)
    traces = replace(traces, unfinished=unfinished_runs(traces, marks, settings))
    grid, scores = grid_of(traces, marks, settings, efforts), record_scores(traces)
    align = aligner or ALIGNERS[design.kind]
    aligned = allow_for_counting_from_zero(align(traces, scores, grid), traces, scores, grid)
    target = target_of(traces.problem, sign, settings) if design.has_values else None
    value = value_measure(aligned, design)
    success = success_of(traces, aligned, value, target, settings)
    horizons = _horizons(traces, aligned, success)
    measures = measures_of(traces, aligned, value, success, horizons)
    stop_at = unnamed_targets(traces, marks)
    measures = _with_ties_of_pairs(allow_for_unfinished(measures, traces, aligned.efforts, success), traces, stop_at)

    solved_at = success.solved_at if success else np.full(len(traces.runs), np.inf)
    ends = run_ends(traces, aligned.horizons)
    if design.has_effort_axis:
        ends = np.where(traces.failed & np.isinf(solved_at), traces.each_run(horizons), ends)

    order = _run_order(traces, aligned, measures.values(), solved_at, ends)
    values = aligned.scores[order] * sign + 0.0 if design.has_values else np.broadcast_to(np.nan, value.scores.shape)
    windows, main = aligned.windows, next(iter(measures.values()))
    return Samples(
        problem=traces.problem,
        design=design,
        algorithms=traces.algorithms,
        bounds=traces.bounds,
        runs=tuple(traces.runs[run] for run in order),
        efforts=aligned.efforts,
        values=values,
        measures={name: _reorder_runs(measure, order) for name, measure in measures.items()},
        target=target,
        solved_at=solved_at[order],
        ends=ends[order],
        failed=traces.failed[order],
        unfinished=traces.unfinished[order],
        horizons=np.minimum(horizons, half_ended_at(traces, traces.unfinished)),
        hides_ends=hides_ends(traces),
        falls_silent=np.isfinite(half_silent_at(traces, marks, settings)),
        stops_at_target=share_reaching(traces, stop_at) > MOST_RUNS,
        shown=_point_to_show(aligned.efforts, main.can_lose, design),
        windows=replace(windows, scores=round_scores(windows.scores[order])) if windows else None,
        tied_on_success=success is not None and success.tie_score is not None,
        left_out=traces.left_out,
        unknown={} if settings.missing else traces.left_out,
    )


def places_in_traces(traces: Traces, samples: Samples) -> list[int]:
    """Where each run of `samples` lies in `traces`."""
    places = []
    for first, end in pairwise(samples.bounds.tolist()):
        place_of = dict(zip(traces.runs[first:end], range(first, end), strict=True))
        places += [place_of[run] for run in samples.runs[first:end]]
    return places


def _with_ties_of_pairs(measures: dict[str, Measure], traces: Traces, stop_at: np.ndarray) -> dict[str, Measure]:
    """The measures, with what makes values tie for some pairs and not for others, where there is any."""
    if "value" not in measures:
        return measures
    precision = traces.precision[traces.bounds[:-1]]
    value = replace(
        measures["value"],
        precision=precision if (precision != precision[0]).any() else None,
        stop_at=stop_at if np.isfinite(stop_at).any() else None,
    )
    return measures | {"value": value}


def _horizons(traces: Traces, aligned: Aligned, success: Success | None) -> np.ndarray:
    """An algorithm with some failed runs, and all others solved, is held to the longest horizon."""
    if not success or not traces.design.has_effort_axis:
        return aligned.horizons
    has_failures = np.logical_or.reduceat(traces.failed, traces.bounds[:-1])
    return np.where(success.settled[:, -1] & has_failures, aligned.horizons.max(), aligned.horizons)


def _run_order(
    traces: Traces, aligned: Aligned, measures: Iterable[Measure], solved_at: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """Each algorithm's runs in an order given by their traces, so that no name or row order moves a result."""
    keys = [ends, solved_at, *aligned.scores.T]
    for measure in measures:
        if measure.best_possible_scores is not measure.scores:
            keys += [*measure.best_possible_scores.T]
        keys += [*measure.scores.T]
        if measure.worst_possible_scores is not measure.scores:
            keys = [*measure.worst_possible_scores.T, *keys]
    algorithm = traces.each_run(traces.bounds[:-1])
    return np.lexsort([*keys, algorithm])


def _reorder_runs(measure: Measure, order: np.ndarray) -> Measure:
    """Bounds that equal the scores become one array with them, which spares the tests a second ranking."""
    best, worst = (
        measure.scores if bound is measure.scores or np.array_equal(bound, measure.scores) else bound
        for bound in (measure.best_possible_scores, measure.worst_possible_scores)
    )
    measure = replace(measure, best_possible_scores=best, worst_possible_scores=worst)
    return measure.with_scores(lambda scores: scores[order])


def _point_to_show(efforts: np.ndarray, can_lose: np.ndarray, design: Design) -> int:
    """A late grid point at which most algorithms are observed."""
    if len(efforts) == 1 or (design.is_solved_or_not and design.has_values):
        return len(efforts) - 1
    observed = can_lose.sum(axis=0)
    half_of_them = max(2, (len(can_lose) + 1) // 2)
    last = np.flatnonzero(observed >= min(observed.max(), half_of_them))[-1]
    # A slightly earlier point is better if more algorithms are observed there.
    latest_first = np.flatnonzero((efforts * STEP**2 > efforts[last]) & (efforts <= efforts[last]))[::-1]
    return int(latest_first[observed[latest_first].argmax()])
