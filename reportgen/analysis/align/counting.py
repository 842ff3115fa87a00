"""Effort counted from 0 beside effort counted from 1."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.align.alignment import Aligned, Grid
from reportgen.analysis.align.registry import ALIGNERS
from reportgen.analysis.align.stops import longest_runs
from reportgen.model.traces import Traces


def allow_for_counting_from_zero(aligned: Aligned, traces: Traces, scores: np.ndarray, grid: Grid) -> Aligned:
    """A log that counts from 0 is one step ahead of its efforts, so it wins only with its records one step later."""
    is_certain, steps = counted_from_zero(traces)
    if not steps.any():
        return aligned
    shifts = traces.each_run(steps)
    later = replace(traces, effort=traces.effort + np.repeat(shifts, np.diff(traces.offsets)))
    shifted = ALIGNERS[traces.design.kind](later, scores, grid)
    is_moved = traces.each_run(is_certain)[:, None]
    return replace(
        aligned,
        worst_possible_scores=np.where(is_moved, shifted.scores, np.maximum(shifted.scores, aligned.scores)),
        worst_possible_at=grid.efforts - shifts[:, None],
        best_possible_scores=np.where(is_moved, shifted.best_possible_scores, aligned.best_possible_scores),
        all_begun=aligned.all_begun & shifted.all_begun,
        may_overstate=aligned.may_overstate | shifted.may_overstate,
    )


def counted_from_zero(traces: Traces) -> tuple[np.ndarray, np.ndarray]:
    """The algorithms that certainly count from 0 while another counts from one step, and the step of all that may.

    It is certain if they also end one step before the other. Otherwise a record at 0 may be a starting value, and
    only a log in which every step of 1 can be seen is given the doubt.
    """
    firsts, count = traces.bounds[:-1], len(traces.algorithms)
    if not traces.design.has_traces:
        return np.zeros(count, bool), np.zeros(count)
    starts = np.minimum.reduceat(traces.effort[traces.offsets[:-1]], firsts)
    if (starts == 0).all() or (starts > 0).all() or (traces.effort != np.round(traces.effort)).any():
        return np.zeros(count, bool), np.zeros(count)
    step, longest = starts[starts > 0].min(), longest_runs(traces)
    is_certain = (starts == 0) & np.isin(longest + step, longest[starts == step])
    logs_each_step = np.logical_or.reduceat(np.diff(traces.offsets) > traces.last_efforts, firsts)
    shows_each_step = logs_each_step | ~(traces.sampled[firsts] | traces.design.is_learning_curve)
    return is_certain, step * (is_certain | ((starts == 0) & shows_each_step & (step == 1)))
