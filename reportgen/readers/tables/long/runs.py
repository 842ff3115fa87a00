"""Tell the runs apart in a table that has no run column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.readers.tables.cells import Names
from reportgen.readers.tables.table import Table

_CHOOSE = "Name the run column with --run. Without one, add --rows runs if each row is a whole run, or --rows efforts."
ROW_MEANINGS = ({"rows": "runs"}, {"rows": "efforts"})


def group_numbers(columns: Sequence[Names]) -> np.ndarray:
    """A number for each distinct combination of names, counted from 0 in the order of first appearance."""
    codes = np.zeros(len(columns[0].codes), np.int64)
    for column in columns:
        if len(column.names) > 1:
            codes = pd.factorize(codes * len(column.names) + column.codes)[0]
    return codes


def run_numbers(groups: np.ndarray, effort: np.ndarray | None = None) -> np.ndarray:
    """Each row's run within its group, from 0: every row is a run, or with `effort` a run ends where that falls."""
    order = np.argsort(groups, kind="stable")
    first = np.diff(groups[order], prepend=-1) != 0
    starts = np.ones(len(order), bool) if effort is None else first | (np.diff(effort[order], prepend=0) < 0)
    count = np.cumsum(starts)
    runs = np.empty(len(order), np.int32)
    runs[order] = count - np.maximum.accumulate(np.where(first, count, 0))
    return runs


@dataclass(frozen=True, kw_only=True)
class _Steps:
    """How effort and value move from each row to the next. All arrays but `effort` have an entry for each step."""

    effort: np.ndarray
    within: np.ndarray  # True where both rows are of one group.
    rises: np.ndarray
    falls: np.ndarray
    is_best_so_far: bool

    @classmethod
    def between_rows(cls, groups: np.ndarray, effort: np.ndarray, value: np.ndarray) -> "_Steps":
        order = np.argsort(groups, kind="stable")
        effort, value = effort[order], value[order]
        within = np.diff(groups[order]) == 0
        rises, falls = within & (np.diff(effort) > 0), within & (np.diff(effort) < 0)
        up, down = value[1:] > value[:-1], value[1:] < value[:-1]
        # Best-so-far values move one way along a run and jump back with the next; a sorted table never jumps back.
        is_best_so_far = any(
            not (back & rises).any() and (on & rises).any() and 2 * (back & falls).sum() >= falls.sum()
            for on, back in ((up, down), (down, up))
        )
        return cls(effort=effort, within=within, rises=rises, falls=falls, is_best_so_far=is_best_so_far)


def _look_like_records(steps: _Steps, timed: bool) -> bool:
    """Whether effort climbs from an early start, as it does along runs."""
    count, rises, falls = int(steps.within.sum()), steps.rises, steps.falls
    starts = np.flatnonzero(np.concatenate([[True], ~steps.within | falls]))
    first, last = steps.effort[starts], steps.effort[np.append(starts[1:], len(steps.effort)) - 1]
    increments = np.diff(steps.effort)[rises]
    start_alike = (first == first[0]).all() and (len(first) > 1 or first[0] <= increments.max(initial=1))

    # Whole runs that are sorted by the effort that they took look like one trace.
    is_on_grid = 2 * len(np.unique(increments)) <= rises.sum() + 1 or count > 200 * len(starts)
    may_be_sorted = first[0] > 0 if timed else not steps.is_best_so_far and not (is_on_grid and start_alike)
    if may_be_sorted and not falls.any():
        return False
    if start_alike and (rises | falls).sum() == count and (last > first).all():
        return True
    start_early = np.mean(2 * first <= last) > 0.5
    share_rising = rises.sum() / count
    mostly_rise = share_rising >= 0.6 if steps.is_best_so_far else count >= 20 and share_rising >= 0.75
    return bool(start_early and mostly_rise)


def _look_like_whole_runs(steps: _Steps, timed: bool) -> bool:
    """Whether the efforts of a group lie close together, or go up and down at random."""
    effort, falls = steps.effort, steps.falls
    bounds = np.flatnonzero(np.concatenate([[True], ~steps.within]))
    are_close = (np.maximum.reduceat(effort, bounds) < 2 * np.minimum.reduceat(effort, bounds)).all()
    if are_close and (timed or falls.any()):
        return True
    share_falling = falls.sum() / steps.within.sum()
    are_scattered = 0.25 <= share_falling <= 0.75 and not (steps.is_best_so_far and steps.rises.sum() > 5)
    return bool(are_scattered and (timed or 2 * len(np.unique(effort)) > len(effort)))


def are_traces(table: Table, groups: np.ndarray, effort: np.ndarray, value: np.ndarray, timed: bool) -> bool:
    """Whether the rows are records along runs, or whole runs with the effort that each took.

    Either mistake reverses verdicts, so whatever does not clearly look like one of them is refused.
    """
    steps = _Steps.between_rows(groups, effort, value)
    if not (steps.rises | steps.falls).any():
        return False
    if _look_like_records(steps, timed):
        return True
    if _look_like_whole_runs(steps, timed):
        return False
    problem = "No column names the run, and the rows could be whole runs or records along runs."
    raise table.error(problem, _CHOOSE, suggestions=ROW_MEANINGS)


def is_resumed(groups: np.ndarray, effort: np.ndarray) -> bool:
    """Whether effort falls back only to checkpoints along the way, as when a job resumes, and never to its start."""
    order = np.argsort(groups, kind="stable")
    rows = pd.DataFrame({"group": groups[order], "effort": effort[order]})
    steps = rows.groupby("group")["effort"]
    return bool((rows.duplicated() & (rows["effort"] > steps.transform("min")))[steps.diff() < 0].all())


def with_interleaved_runs(groups: np.ndarray, runs: np.ndarray, effort: np.ndarray) -> np.ndarray:
    """`runs`, with those split that hold several values at most efforts, and never more than at the one before."""
    rows = pd.DataFrame({"group": groups, "run": runs, "effort": effort})
    place = rows.groupby(["group", "run", "effort"]).cumcount()
    if not place.any():
        return runs
    counts = rows.groupby(["group", "run", "effort"]).size().groupby(["group", "run"])
    regular = counts.agg(lambda sizes: sizes.is_monotonic_decreasing and sizes.median() > 1).astype(bool)
    split = regular.reindex(pd.MultiIndex.from_frame(rows[["group", "run"]]), fill_value=False).to_numpy()
    parts = pd.Series(runs.astype(np.int64) * len(runs) + np.where(split, place, 0))
    return (parts.groupby(groups).rank(method="dense") - 1).to_numpy(np.int32)


def check_unordered(table: Table, groups: np.ndarray, value: np.ndarray) -> None:
    """Refuse to take for final values what looks like one run's progress."""
    order = np.argsort(groups, kind="stable")
    within, value = np.diff(groups[order]) == 0, value[order]
    up, down = (within & (value[1:] > value[:-1])).sum(), (within & (value[1:] < value[:-1])).sum()
    if not min(up, down) and max(up, down) >= 5 and within.sum() >= 7 * (groups.max() + 1):
        problem = "No column names the run or the effort, and the values move one way only, as along one run."
        remedy = (
            "Name the effort with --effort, or add --rows efforts to count rows; if each row is a run, --rows runs."
        )
        raise table.error(problem, remedy, suggestions=ROW_MEANINGS)
