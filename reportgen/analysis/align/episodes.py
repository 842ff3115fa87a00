"""Logs of episodes, in which one record is too noisy to stand for a run."""

from itertools import pairwise

import numpy as np

from reportgen.analysis.align.grid import FEWEST_LINEAR_POINTS, LINEAR_POINTS, checkpoints
from reportgen.analysis.align.names import may_count_episodes, names_single_episodes
from reportgen.analysis.align.stops import Checkpoints
from reportgen.model.records import Records
from reportgen.model.traces import Traces
from reportgen.settings import Settings

EPISODES_A_WINDOW = 5


def averaged_algorithms(traces: Traces, marks: Checkpoints, settings: Settings) -> np.ndarray:
    """The algorithms whose curves need means: their runs share no efforts, or each record is one episode."""
    if names_single_episodes(traces.design, settings):
        return np.ones(len(marks), bool)
    may_be_numbered = may_count_episodes(traces.design, settings)
    return np.array([own is None or (may_be_numbered and bool((np.diff(own) == 1).all())) for own in marks])


def final_values(records: Records) -> np.ndarray:
    """Each run's value at its end: its last record or, for curves that need means, the mean of its last window."""
    values = records.value[records.last_records]
    if not records.design.is_learning_curve:
        return values
    means = [_means_at_end(traces, records.settings) for traces in records.traces()]
    values[(records.runs["copy_of"] == "").to_numpy()] = np.concatenate(means)
    return values


def _means_at_end(traces: Traces, settings: Settings) -> np.ndarray:
    is_averaged, ends = averaged_algorithms(traces, checkpoints(traces), settings), traces.last_efforts
    widths = np.clip(narrowest_window(traces, is_averaged), ends / LINEAR_POINTS, ends / FEWEST_LINEAR_POINTS)
    counts = traces.effort > np.repeat(ends - widths * is_averaged.any(), np.diff(traces.offsets))
    counts[traces.last_records] = True
    with np.errstate(invalid="ignore", over="ignore"):
        sums = np.add.reduceat(np.where(counts, traces.value, 0), traces.offsets[:-1])
    return sums / np.add.reduceat(counts, traces.offsets[:-1], dtype=int)


def narrowest_window(traces: Traces, is_averaged: np.ndarray) -> float:
    """The effort that the last five records of a typical run take, for the averaged algorithm that needs the most."""
    sizes = np.diff(traces.offsets)
    gaps = np.minimum(sizes - 1, EPISODES_A_WINDOW)
    spans = traces.last_efforts - traces.effort[traces.last_records - gaps]
    typical = np.array([np.median(spans[first:end]) for first, end in pairwise(traces.bounds.tolist())])
    return float(typical.max(where=is_averaged, initial=0))
