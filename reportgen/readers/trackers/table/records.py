"""The records of one run: its metric over the chosen effort, with what a resumed job logged again left out."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.design import CHECKPOINTS
from reportgen.model.records import Note
from reportgen.readers.base import Outcome
from reportgen.readers.trackers.runs import Series, TrackedRun, Tracker
from reportgen.readers.vocabulary.columns import effort_name, key

_RECORDS_TO_A_RESUMPTION = 4
_MOST_RESUMPTIONS = 200
_PAUSE = 20  # So many usual gaps between two records may be a pause.
RESUMED = Note("resumed", "Where a run was resumed and logged some steps again, its later records stand.")


@dataclass(frozen=True, kw_only=True)
class Axis:
    """What counts as effort: another `series`, the clock, the records themselves, or else the steps."""

    name: str
    series: str = ""
    is_clock: bool = False
    counts_records: bool = False


@dataclass(frozen=True, kw_only=True)
class Trace:
    effort: np.ndarray
    values: np.ndarray
    outcomes: np.ndarray
    notes: tuple[Note, ...] = ()


def chosen_axis(typed: str | None, rows: str | None, tracker: Tracker, logged: Collection[str], shown: str) -> Axis:
    if rows not in (None, "efforts") or (rows and typed):
        remedy = "Drop it. Only --rows efforts does, in place of --effort."
        raise ReportgenError(f"--rows {rows} does not apply here.", remedy, shown)
    if typed is not None and typed in logged:
        return Axis(name=effort_name(typed), series=typed)
    if rows:
        return Axis(name=CHECKPOINTS, counts_records=True)
    if typed is None or key(typed) in (tracker.effort, tracker.effort.removesuffix("s")):
        return Axis(name=tracker.effort)
    if effort_name(typed) in ("seconds", "time"):
        return Axis(name="seconds", is_clock=True)
    remedy = closest_names(typed, [tracker.effort, "seconds", *sorted(logged)])
    raise ReportgenError(f"There is no series '{typed}' for --effort.", remedy, shown)


def trace_of(run: TrackedRun, metric: str, axis: Axis) -> Trace:
    """A run that lacks the metric has one record, which says so."""
    series = run.series.get(metric)
    if series is None or not len(series.values):
        outcome = np.array([run.outcome or Outcome.NO_RESULT], np.int8)
        return Trace(effort=np.zeros(1), values=np.full(1, np.nan), outcomes=outcome)
    is_stepless = axis.counts_records or series.steps.min() == series.steps.max()
    order = np.arange(len(series.steps)) if is_stepless else _standing_records(series.steps, run, metric)
    effort, notes = _efforts(run, series, axis, metric)
    if not (np.isfinite(effort) & (effort >= 0)).all():
        problem = f"The effort ({axis.name}) of run '{run.name}' is negative or not finite."
        raise ReportgenError(problem, "Name another with --effort.", run.source.shown)
    if len(order) < len(effort):
        notes.append(RESUMED)
    order = order[np.argsort(effort[order], kind="stable")]
    outcomes = np.zeros(len(order), np.int8) if series.outcomes is None else series.outcomes[order].astype(np.int8)
    values = np.where(outcomes == Outcome.OK, series.values[order], np.nan).astype(float)
    outcomes[-1] = max(outcomes[-1], run.outcome or Outcome.OK)
    return Trace(effort=effort[order], values=values, outcomes=outcomes, notes=tuple(notes))


def _standing_records(steps: np.ndarray, run: TrackedRun, metric: str) -> np.ndarray:
    """The places of the records that no resumption replaces. Where steps often fall, they are only out of order."""
    falls = np.flatnonzero(steps[1:] < steps[:-1]) + 1
    if (steps[falls] == steps[0]).any() and steps[0] == steps.min():
        raise ReportgenError(
            f"In run '{run.name}', the steps of '{metric}' start again from the beginning.",
            "If the records follow one another, add --rows efforts to count them. If the job was started afresh, "
            "leave the run out with --where or --exclude.",
            run.source.shown,
            suggestions=[{"rows": "efforts"}],
        )
    stands = np.ones(len(steps), bool)
    if len(falls) <= min(len(steps) / _RECORDS_TO_A_RESUMPTION, _MOST_RESUMPTIONS):
        for fall in falls:
            replaced = (steps[:fall] >= steps[fall]) & (steps[:fall] <= steps[fall:].max())
            if replaced.sum() > 1 or steps[fall] in steps[:fall]:
                stands[:fall] &= ~replaced
    return np.flatnonzero(stands)


def _efforts(run: TrackedRun, series: Series, axis: Axis, metric: str) -> tuple[np.ndarray, list[Note]]:
    if axis.counts_records:
        return np.arange(1.0, len(series.steps) + 1), []
    if axis.is_clock:
        return _elapsed_seconds(run, series)
    if not axis.series:
        return series.steps.astype(float), []
    other = run.series.get(axis.series)
    if other is None or not len(other.steps):
        problem = f"Run '{run.name}' logged '{metric}', but not '{axis.series}' for --effort."
        raise ReportgenError(problem, "Name another effort, or leave the run out with --where.", run.source.shown)
    if np.array_equal(other.steps, series.steps):
        return other.values.astype(float), []
    steps, latest = np.unique(other.steps[::-1], return_index=True)
    text = f"At steps where {axis.series} was not logged, it is interpolated between the nearest steps."
    notes = [] if np.isin(series.steps, steps).all() else [Note("effort", text)]
    return np.interp(series.steps, steps, other.values[::-1][latest]), notes


def _elapsed_seconds(run: TrackedRun, series: Series) -> tuple[np.ndarray, list[Note]]:
    """The time since the run's start, less each pause from the last record of a job to the start of the next."""
    if series.clock is None:
        problem = f"Run '{run.name}' has no times for --effort seconds."
        raise ReportgenError(problem, "Drop it, or name a logged series.", run.source.shown)
    starts, notes = np.sort(np.array(run.starts, float)), []
    clocks = [each.clock for each in run.series.values() if each.clock is not None]
    if not len(starts) or starts[0] > series.clock.min() + 1:
        starts = np.append(np.concatenate(clocks).min(), starts[1:])
        notes.append(Note("effort", "Where a run's start is not known, its seconds count from its first record."))
    elapsed = np.maximum(series.clock - starts[0], 0)
    if len(starts) > 1:
        busy = np.sort(np.concatenate([*clocks, starts]))
        pauses = starts[1:] - busy[np.maximum(np.searchsorted(busy, starts[1:]) - 1, 0)]
        return elapsed - np.append(0, pauses.cumsum())[np.searchsorted(starts[1:], series.clock, "right")], notes
    if len(elapsed) < 3:
        return elapsed, notes
    # Where the tracker does not record a new start, only steps that fall back show one.
    gaps = np.diff(elapsed)
    usual = np.median(gaps)
    pauses = np.where((np.diff(series.steps) < 0) & (gaps > usual), gaps - usual, 0)
    if (gaps - pauses > max(_PAUSE * usual, elapsed[-1] / 2, 60)).any():
        text = "Some runs spent most of their time between two records. If that was a pause, it counts as effort."
        notes.append(Note("effort", text))
    return elapsed - np.append(0, pauses.cumsum()), notes


def joined_run(earlier: TrackedRun, later: TrackedRun) -> TrackedRun:
    """One run of two that the tracker keeps apart, where the later job went on from a checkpoint of the earlier."""

    def joined_series(one: Series, other: Series) -> Series:
        if len(one.steps) == len(other.steps) == 1:  # A final value.
            return other
        outcomes = [
            np.zeros(len(each.steps), np.int8) if each.outcomes is None else each.outcomes for each in (one, other)
        ]
        clock = None if one.clock is None or other.clock is None else np.append(one.clock, other.clock)
        return replace(
            other,
            steps=np.append(one.steps, other.steps),
            values=np.append(one.values, other.values),
            clock=clock,
            outcomes=np.concatenate(outcomes),
        )

    both = {
        name: joined_series(each, later.series[name]) for name, each in earlier.series.items() if name in later.series
    }
    return replace(
        later,
        series={**earlier.series, **later.series, **both},
        starts=earlier.starts + later.starts,
        notes=(*earlier.notes, *later.notes, RESUMED),
    )
