"""Unfinished runs count up to their last record. After it, they can neither help nor harm their algorithm."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.align.alignment import horizons_of
from reportgen.analysis.align.stops import Checkpoints, cut_short
from reportgen.analysis.align.success import Success, ended_by_success
from reportgen.model.samples import Measure
from reportgen.model.traces import Traces
from reportgen.settings import Settings


def unfinished_runs(traces: Traces, marks: Checkpoints, settings: Settings) -> np.ndarray:
    """The runs whose status says that they are unfinished, and those whose records show it."""
    if not traces.design.has_traces:
        return traces.unfinished
    is_cut = cut_short(traces, marks, settings)
    if is_cut.any():
        is_cut &= ~ended_by_success(traces, horizons_of(traces, settings), settings)
    return traces.unfinished | is_cut


def allow_for_unfinished(
    measures: dict[str, Measure], traces: Traces, efforts: np.ndarray, success: Success | None
) -> dict[str, Measure]:
    """Past its end, an unfinished run may be as good as can be. On a learning curve it may also be as bad."""
    is_unknown = traces.unfinished[:, None] & (traces.last_efforts[:, None] < efforts)
    if not is_unknown.any():
        return measures
    best_value = success.tie_score if success and success.tie_score is not None else -np.inf
    allowed = {}
    for name, measure in measures.items():
        best = np.where(is_unknown, best_value if name == "value" else 0.0, measure.best_possible_scores)
        worst = measure.worst_possible_scores
        if name == "value" and traces.design.is_learning_curve:
            worst = np.where(is_unknown, np.inf, worst)
        allowed[name] = replace(measure, best_possible_scores=best, worst_possible_scores=worst)
    return allowed
