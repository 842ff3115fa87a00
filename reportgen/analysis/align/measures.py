"""What the rank tests see of aligned runs: their values, their successes and their feasibility."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.align.alignment import Aligned
from reportgen.analysis.align.grid import OVERRUN
from reportgen.analysis.align.scores import round_scores
from reportgen.analysis.align.success import Success
from reportgen.model.design import Design
from reportgen.model.samples import Measure
from reportgen.model.traces import Traces


def value_measure(aligned: Aligned, design: Design) -> Measure:
    """The aligned scores with ties made exact, before success is taken into account."""
    can_lose = aligned.all_begun & aligned.before_log_end
    return Measure(
        scores=aligned.scores,
        best_possible_scores=aligned.best_possible_scores,
        worst_possible_scores=aligned.worst_possible_scores,
        can_win=can_lose & ~aligned.may_overstate if design.is_learning_curve else ~aligned.may_overstate,
        can_lose=can_lose,
    ).with_scores(round_scores)


def measures_of(
    traces: Traces, aligned: Aligned, value: Measure, success: Success | None, horizons: np.ndarray
) -> dict[str, Measure]:
    """Every measure that the study has, the main one first."""
    design, measures = traces.design, {}
    if success:
        measures["success"] = _success_measure(aligned, value, success, design)
        value = _tie_solved_runs(value, success)
    if design.has_values and design.is_solved_or_not:
        measures["value"] = _as_final_values(value, aligned, success, horizons)
    elif design.has_values:
        measures = {"value": value} | measures
    if not np.isnan(traces.feasible_at).all():
        measures["feasible"] = _feasibility_measure(traces, aligned, measures.get("value") or measures["success"])
    return measures


def _success_measure(aligned: Aligned, value: Measure, success: Success, design: Design) -> Measure:
    scores = 1.0 - success.solved
    observed = aligned.before_log_end if design.is_solved_or_not else value.can_lose
    return Measure(
        scores=scores,
        best_possible_scores=scores if value.best_possible_scores is value.scores else 1.0 - success.maybe_solved,
        worst_possible_scores=scores if value.worst_possible_scores is value.scores else 1.0 - success.surely_solved,
        can_win=value.can_win,
        can_lose=observed | success.settled,
    )


def _tie_solved_runs(value: Measure, success: Success) -> Measure:
    if success.tie_score is None:
        return value
    scores = best = worst = np.where(success.solved, success.tie_score, value.scores)
    if value.best_possible_scores is not value.scores:
        best = np.where(success.maybe_solved, success.tie_score, value.best_possible_scores)
    if value.worst_possible_scores is not value.scores:
        worst = np.where(success.surely_solved, success.tie_score, value.worst_possible_scores)
    can_lose = value.can_lose | success.settled
    return replace(value, scores=scores, best_possible_scores=best, worst_possible_scores=worst, can_lose=can_lose)


def _as_final_values(value: Measure, aligned: Aligned, success: Success | None, horizons: np.ndarray) -> Measure:
    """Final values can win from the algorithm's horizon on, and lose only at it or once its runs are settled."""
    can_win = aligned.all_begun & (aligned.efforts >= horizons[:, None])
    observed = aligned.efforts <= horizons[:, None] * OVERRUN
    if success:
        observed = observed | success.settled
    return replace(value, can_win=can_win, can_lose=can_win & observed)


def _feasibility_measure(traces: Traces, aligned: Aligned, like: Measure) -> Measure:
    """Whether each run has had a feasible record. That is known wherever the measure `like` is."""
    # Beside a baseline, one side may have no infeasible record and hence no such efforts.
    first_records = np.nan_to_num(traces.effort[traces.offsets[:-1]])
    feasible_at = np.where(np.isnan(traces.feasible_at), first_records, traces.feasible_at)[:, None]
    if not traces.design.has_effort_axis:
        infeasible = np.isinf(feasible_at).astype(float)
        return replace(like, scores=infeasible, best_possible_scores=infeasible, worst_possible_scores=infeasible)
    feasible = (feasible_at <= aligned.efforts) | np.isfinite(aligned.scores)
    maybe_feasible = feasible | (feasible_at <= aligned.best_possible_at) | np.isfinite(aligned.best_possible_scores)
    surely_feasible = (feasible_at <= aligned.worst_possible_at) | np.isfinite(aligned.worst_possible_scores)
    return replace(
        like,
        scores=1.0 - feasible,
        best_possible_scores=1.0 - maybe_feasible,
        worst_possible_scores=1.0 - surely_feasible,
    )
