"""What an aligner returns, and the steps that the aligners share."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.align.episodes import averaged_algorithms, narrowest_window
from reportgen.analysis.align.grid import OVERRUN, STEP, effort_grid, linear_points
from reportgen.analysis.align.stops import Checkpoints, half_ended_at, half_silent_at, longest_runs, next_record_due
from reportgen.model.samples import Windows
from reportgen.model.traces import Traces
from reportgen.settings import Settings
from reportgen.stats.counting import counts_up_to

_ROUNDING_MATTERS_BELOW = 20


@dataclass(frozen=True, kw_only=True)
class Averaging:
    """How wide a window usually is: a `step` on a linear grid, and else a share of its effort.

    `adjacent` windows start at the previous point.
    """

    step: float | None
    adjacent: bool

    def widths(self, efforts: np.ndarray) -> np.ndarray:
        return efforts - efforts / STEP if self.step is None else np.minimum(self.step, efforts)


@dataclass(frozen=True, kw_only=True)
class Grid:
    """The `efforts` at which runs are compared, with each algorithm's horizon and its checkpoints if it has any."""

    efforts: np.ndarray
    horizons: np.ndarray
    checkpoints: Checkpoints
    before_log_end: np.ndarray  # (algorithms, efforts): true up to the last effort that the logs cover.
    averaging: Averaging | None = None


@dataclass(frozen=True, kw_only=True)
class Aligned:
    """The runs on a grid. The three kinds of score are as in `Measure`, before ties are made exact."""

    efforts: np.ndarray
    horizons: np.ndarray
    scores: np.ndarray
    best_possible_scores: np.ndarray
    best_possible_at: np.ndarray  # The effort of the record behind a best possible score.
    worst_possible_scores: np.ndarray
    worst_possible_at: np.ndarray  # The logged effort up to which a record certainly counts.
    all_begun: np.ndarray  # (algorithms, efforts): every run has a value.
    before_log_end: np.ndarray  # As in `Grid`.
    may_overstate: np.ndarray  # (algorithms, efforts): the log may show it better than it is, so it cannot win.
    windows: Windows | None = None


def horizons_of(traces: Traces, settings: Settings) -> np.ndarray:
    """The effort that each algorithm was allowed: the budget, or else that of its longest run."""
    if budget := settings.budget_on(traces.problem.dimension) or traces.problem.budget:
        return np.full(len(traces.algorithms), budget)
    horizons = longest_runs(traces)
    horizons[np.logical_and.reduceat(traces.failed, traces.bounds[:-1])] = horizons.max()
    return horizons


def grid_of(traces: Traces, marks: Checkpoints, settings: Settings, efforts: np.ndarray | None = None) -> Grid:
    """`marks` has each algorithm's checkpoints. Any `efforts` given take the place of those that would be chosen."""
    if not traces.design.has_effort_axis:
        everywhere = np.ones((len(marks), 1), bool)
        return Grid(
            efforts=np.full(1, np.nan), horizons=longest_runs(traces), checkpoints=marks, before_log_end=everywhere
        )
    horizons = horizons_of(traces, settings)
    half_gone_at = np.minimum(half_ended_at(traces, traces.unfinished), half_silent_at(traces, marks, settings))
    limits = np.minimum.reduce([horizons, _last_snapshots(traces, horizons, marks), half_gone_at])
    averaging, step = None, 0.0
    if traces.design.is_learning_curve and (is_averaged := averaged_algorithms(traces, marks, settings)).any():
        step = narrowest_window(traces, is_averaged)
        is_linear = settings.grid == "linear" and not settings.at
        averaging = Averaging(
            step=linear_points(horizons.max(), step)[0] if is_linear else None, adjacent=not settings.at
        )
    if efforts is None:
        efforts = effort_grid(traces, np.concatenate([horizons, limits]), marks, step, settings)
    return Grid(
        efforts=efforts,
        horizons=horizons,
        checkpoints=marks,
        before_log_end=efforts <= limits[:, None],
        averaging=averaging,
    )


def latest_records(traces: Traces, counts: np.ndarray) -> np.ndarray:
    """The index of the last of each run's first `counts` (runs, efforts) records."""
    return traces.offsets[:-1, None] + counts - 1


def next_records(traces: Traces, counts: np.ndarray) -> np.ndarray:
    """The index of the record after each run's first `counts` (runs, efforts), or of its last if there is none."""
    return np.minimum(traces.offsets[:-1, None] + counts, traces.offsets[1:, None] - 1)


def all_begun(traces: Traces, scores: np.ndarray, has_value: np.ndarray) -> np.ndarray:
    """Where every run of an algorithm has a value. Runs that failed without ever having one are not waited for."""
    if traces.failed.any():
        never_valued = np.logical_and.reduceat(np.isinf(scores), traces.offsets[:-1]) & traces.failed
        has_value = has_value | never_valued[:, None]
    return np.logical_and.reduceat(has_value, traces.bounds[:-1])


def at_latest_records(traces: Traces, scores: np.ndarray, grid: Grid, counts: np.ndarray) -> Aligned:
    """Each run keeps the score of the last of its first `counts` (runs, efforts) records."""
    latest = np.where(counts > 0, scores[latest_records(traces, counts)], np.inf)
    return Aligned(
        efforts=grid.efforts,
        horizons=grid.horizons,
        scores=latest,
        best_possible_scores=latest,
        best_possible_at=grid.efforts,
        worst_possible_scores=latest,
        worst_possible_at=grid.efforts,
        all_begun=all_begun(traces, scores, counts > 0),
        before_log_end=grid.before_log_end,
        may_overstate=np.zeros_like(grid.before_log_end),
    )


def allow_for_snapshots(
    aligned: Aligned, traces: Traces, scores: np.ndarray, counts: np.ndarray, is_stale: np.ndarray
) -> Aligned:
    """Where its latest record `is_stale` (runs, efforts), a run may already be as good as its next one."""
    following = next_records(traces, counts)
    return replace(
        aligned,
        best_possible_scores=np.where(is_stale, np.minimum(aligned.scores, scores[following]), aligned.scores),
        best_possible_at=np.where(is_stale, np.maximum(traces.effort[following], aligned.efforts), aligned.efforts),
    )


def between_records(traces: Traces, grid: Grid, counts: np.ndarray) -> np.ndarray:
    """Where a run has a record before a grid point, and none at it."""
    return (traces.effort[latest_records(traces, counts)] < grid.efforts) & (counts > 0)


def allow_for_rounded_clocks(
    aligned: Aligned, traces: Traces, scores: np.ndarray, grid: Grid, counts: np.ndarray
) -> Aligned:
    """Rounded up, a record may belong to an earlier effort; rounded down, to a later one."""
    efforts = grid.efforts
    is_rounded = rounded_clocks(traces, grid.checkpoints)[:, None] & (efforts < _ROUNDING_MATTERS_BELOW)
    if not is_rounded.any():
        return aligned
    in_doubt, counts_soon = traces.each_run(is_rounded), records_up_to(traces, np.ceil(efforts))
    best, best_at = aligned.best_possible_scores, aligned.best_possible_at
    scores_soon = scores[latest_records(traces, counts_soon)]
    just_logged = np.logical_or.reduceat(counts > records_up_to(traces, efforts - 1), traces.bounds[:-1])
    return replace(
        aligned,
        best_possible_scores=np.where(in_doubt & (counts_soon > 0), np.minimum(best, scores_soon), best),
        best_possible_at=np.where(in_doubt, np.maximum(best_at, np.ceil(efforts)), best_at),
        may_overstate=aligned.may_overstate | (is_rounded & just_logged),
    )


def records_up_to(traces: Traces, efforts: np.ndarray) -> np.ndarray:
    """How many records each run has at or before each of the rising `efforts`."""
    return counts_up_to(traces.effort, np.diff(traces.offsets), efforts)


def rounded_clocks(traces: Traces, marks: Checkpoints) -> np.ndarray:
    """The algorithms whose efforts, checkpoints and timeouts aside, are whole numbers where others have fractions."""
    whole = np.logical_and.reduceat(traces.effort == np.round(traces.effort), traces.offsets[traces.bounds[:-1]])
    if whole.all() or not whole.any():
        return np.zeros(len(whole), bool)
    varied = [np.ptp(own) > 0 for own in np.split(traces.effort, traces.offsets[traces.bounds[1:-1]])]
    return whole & varied & [logged is None for logged in marks]


def _last_snapshots(traces: Traces, horizons: np.ndarray, marks: Checkpoints) -> np.ndarray:
    """For each algorithm, the effort past which a run that was still going has no later snapshot to vouch for it.

    A run may have been going if its next snapshot was due past the horizon.
    """
    curves, ends = traces.design.is_learning_curve, traces.last_efforts
    if not curves and not traces.sampled.any():
        return horizons
    irregular = np.array([logged is None for logged in marks])
    is_due_later = next_record_due(traces, marks) > traces.each_run(horizons)
    going = (traces.sampled | curves) & is_due_later & ~traces.failed & ~traces.unfinished
    limits = np.minimum.reduceat(np.where(going, ends, np.inf), traces.bounds[:-1])
    # The last episodes of runs with one budget never end at quite the same step.
    return np.where(curves & irregular & (limits * OVERRUN >= horizons), horizons, limits)
