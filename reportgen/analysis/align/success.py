"""Which runs count as solved and when, and whether the solved ones tie."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.align.alignment import Aligned
from reportgen.analysis.align.grid import OVERRUN, STEP
from reportgen.analysis.align.known import beats_best_known
from reportgen.analysis.align.scores import record_scores, round_scores
from reportgen.model.problem import Problem
from reportgen.model.samples import Measure
from reportgen.model.traces import Traces
from reportgen.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Success:
    """One problem's successes on its grid."""

    solved_at: np.ndarray  # (runs,): the effort to success, or inf.
    solved: np.ndarray  # (runs, efforts)
    maybe_solved: np.ndarray  # (runs, efforts): also true where a success may lie between two snapshots.
    settled: np.ndarray  # (algorithms, efforts): all its runs are solved or have failed, so it has no more to show.
    surely_solved: np.ndarray  # (runs, efforts): false also where effort may have been counted from 0.
    tie_score: float | None  # The one score of all solved runs, if how far they overshot means nothing.


def target_of(problem: Problem, sign: float, settings: Settings) -> float | None:
    """The value that counts as solved, where the user or the format gives one."""
    if problem.optimum is not None:
        return problem.optimum + sign * abs(settings.target or 0.0)
    return problem.target if settings.target is None or settings.optima else settings.target


def success_of(
    traces: Traces, aligned: Aligned, value: Measure, target: float | None, settings: Settings
) -> Success | None:
    """Success is reaching `target`, or else what the logs call so. None says that neither defines it."""
    if target is None and np.isnan(traces.solved[0]):
        return None
    design = traces.design
    goal = _goal_of(target, design.metric.sign)
    if goal is not None and design.is_learning_curve:
        # One lucky episode is no success: a learning curve is solved where its value on the grid is.
        solved, maybe_solved = value.scores <= goal, value.best_possible_scores <= goal
        surely_solved = value.worst_possible_scores <= goal
        solved_at = np.where(solved, aligned.efforts, np.inf).min(axis=1)
    elif design.has_effort_axis:
        solved_at = _effort_to_success(traces, goal)
        solved_at = np.where(solved_at <= traces.each_run(aligned.horizons), solved_at, np.inf)
        solved, maybe_solved = solved_at[:, None] <= aligned.efforts, solved_at[:, None] <= aligned.best_possible_at
        surely_solved = solved_at[:, None] <= aligned.worst_possible_at
    else:
        solved_at = _effort_to_success(traces, goal)
        solved = maybe_solved = surely_solved = np.isfinite(solved_at)[:, None]

    has_failed = (traces.failed & np.isinf(solved_at))[:, None] & np.isinf(value.scores)
    settled = np.logical_and.reduceat(solved | has_failed, traces.bounds[:-1]) & (not design.is_learning_curve)
    tie_score = None
    # To beat the best known value is more than to reach it.
    may_tie = solved.any() and not beats_best_known(traces)
    if may_tie and _overshoot_means_nothing(traces, aligned.horizons, solved_at, goal, settings):
        tie_score = _worst_solved_score(traces, value.scores, solved) if goal is None else goal
    return Success(
        solved_at=solved_at,
        solved=solved,
        maybe_solved=maybe_solved,
        surely_solved=surely_solved,
        settled=settled,
        tie_score=tie_score,
    )


def ended_by_success(traces: Traces, horizons: np.ndarray, settings: Settings) -> np.ndarray:
    """The traces that were solved where runs stop on success, and so had nothing left to do."""
    design = traces.design
    target = target_of(traces.problem, design.metric.sign, settings) if design.has_values else None
    goal = _goal_of(target, design.metric.sign)
    solved_at = _effort_to_success(traces, goal)
    stop = not design.has_values or _overshoot_means_nothing(traces, horizons, solved_at, goal, settings)
    return np.isfinite(solved_at) & stop


def run_ends(traces: Traces, horizons: np.ndarray) -> np.ndarray:
    """Each run's last effort within its algorithm's horizon."""
    return np.minimum(traces.last_efforts, traces.each_run(horizons))


def _goal_of(target: float | None, sign: float) -> float | None:
    return None if target is None else float(round_scores(np.array(target * sign)))


def _effort_to_success(traces: Traces, goal: float | None) -> np.ndarray:
    """The effort of each run's first record that reaches the score `goal`, or without one of its logged success."""
    if goal is None:
        return traces.solved_at
    reached_at = np.where(round_scores(record_scores(traces)) <= goal, np.nan_to_num(traces.effort), np.inf)
    return np.minimum.reduceat(reached_at, traces.offsets[:-1])


def _overshoot_means_nothing(
    traces: Traces, horizons: np.ndarray, solved_at: np.ndarray, goal: float | None, settings: Settings
) -> bool:
    """Whether runs have values but stop on success, so that it is chance how far they passed the target."""
    design = traces.design
    if not design.has_values or design.is_learning_curve:
        return False
    format_sets_target = goal is not None and settings.target is None and traces.problem.optimum is None
    # Only efforts can show that solved runs went on.
    if design.is_solved_or_not or not design.effort_name or format_sets_target:
        return True
    return _runs_stop_on_success(traces, horizons, solved_at)


def _runs_stop_on_success(traces: Traces, horizons: np.ndarray, solved_at: np.ndarray) -> bool:
    """Whether most solved runs of some algorithm end soon after their success, and not merely with its budget."""
    ends = run_ends(traces, horizons)
    solved = np.isfinite(solved_at)
    ends_on_success = solved & (ends <= solved_at * STEP)
    ends_before_horizon = ends * OVERRUN < traces.each_run(horizons)
    stopped = traces.count_runs(ends_on_success)
    some_stop_early = traces.count_runs(ends_on_success & ends_before_horizon) > 0
    most_stop = some_stop_early & (2 * stopped >= traces.count_runs(solved))
    all_stop = (stopped > 0) & (stopped == traces.count_runs(solved | ~traces.failed))
    # Runs that all stop together set their own horizon, so only another algorithm's shows that they were early.
    return bool((most_stop | (all_stop & (horizons * OVERRUN < horizons.max()))).any())


def _worst_solved_score(traces: Traces, scores: np.ndarray, solved: np.ndarray) -> float | None:
    """The target that a logged success stands for. There is one only if success splits the scores in two."""
    worst_solved, unsolved = scores[solved].max(), scores[~solved & np.isfinite(scores)]
    if not len(unsolved) and not traces.design.has_effort_axis:
        return None
    return worst_solved if worst_solved < unsolved.min(initial=np.inf) else None
