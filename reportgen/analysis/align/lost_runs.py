"""Runs that failed or have no result, made ready for alignment."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from reportgen.model.traces import Traces
from reportgen.settings import Settings


def counted_runs(traces: Traces, settings: Settings) -> Traces | None:
    """The runs that the statistics describe, or None if no run has a result."""
    if settings.missing:
        traces = replace(traces, missing=traces.missing | traces.unfinished, unfinished=np.zeros_like(traces.missing))
    if settings.missing != "worst" and traces.missing.any():
        if traces.missing.all():
            return None
        traces = replace(traces.only(~traces.missing), left_out=missing_ids(traces))
    if not (traces.failed | traces.missing).any():
        return traces
    has_values = np.logical_or.reduceat(np.isfinite(traces.value), traces.offsets[:-1])
    return _with_stand_ins(traces, traces.missing | (traces.failed & ~has_values))


def missing_ids(traces: Traces) -> dict[str, tuple[str, ...]]:
    """The ids of the runs without a result, for each algorithm that has any."""
    ids = {
        name: tuple(traces.runs[run] for run in range(first, end) if traces.missing[run])
        for name, (first, end) in zip(traces.algorithms, pairwise(traces.bounds.tolist()), strict=True)
    }
    return {name: own for name, own in ids.items() if own}


def _with_stand_ins(traces: Traces, broken: np.ndarray) -> Traces:
    """Each `broken` run as one that lasts as long as a sound run, is logged like it, and never has a solution.

    When and how a run broke down then cannot move the grid, shorten a horizon or hide the other runs.
    """
    ends = traces.last_efforts
    templates = np.arange(len(broken))
    if traces.design.has_effort_axis:
        ends = np.nan_to_num(ends)
        templates = np.where(broken, _longest_sound_runs(traces, ends, broken), templates)
    sizes = np.diff(traces.offsets)[templates]
    offsets = np.append(0, sizes.cumsum())
    records = np.arange(offsets[-1]) + np.repeat(traces.offsets[templates] - offsets[:-1], sizes)
    effort = traces.effort[records]
    all_broken = traces.each_run(np.logical_and.reduceat(broken, traces.bounds[:-1]))
    effort[offsets[1:] - 1] = np.where(all_broken, ends[templates], np.maximum(ends, ends[templates]))
    return replace(
        traces,
        sampled=traces.sampled[templates],
        solved=np.where(broken & ~np.isnan(traces.solved).all(), 0.0, traces.solved),
        solved_at=np.where(broken, np.inf, traces.solved_at),
        feasible_at=np.where(broken & ~np.isnan(traces.feasible_at).all(), np.inf, traces.feasible_at),
        failed=traces.failed | broken,
        missing=np.zeros_like(broken),
        offsets=offsets,
        effort=effort,
        value=np.where(np.repeat(broken, sizes), np.nan, traces.value[records]),
    )


def _longest_sound_runs(traces: Traces, ends: np.ndarray, broken: np.ndarray) -> np.ndarray:
    """For each run, the longest sound run of its algorithm, or else of the problem, or else the longest of all."""
    starts = np.nan_to_num(traces.effort[traces.offsets[:-1]])
    # Among equally long runs, the efforts choose and not the order of the names.
    ranks = np.lexsort([np.add.reduceat(traces.effort, traces.offsets[:-1]), -starts, ends, ~broken]).argsort()
    longest = np.array([first + ranks[first:end].argmax() for first, end in pairwise(traces.bounds.tolist())])
    return traces.each_run(np.where(broken[longest], ranks.argmax(), longest))
