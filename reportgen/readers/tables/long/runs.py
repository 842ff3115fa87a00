"""Tell the runs apart in a table that has no run column."""

from collections.abc import Sequence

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


def are_traces(table: Table, groups: np.ndarray, effort: np.ndarray, value: np.ndarray, timed: bool) -> bool:
    """Whether the rows are records along runs, or whole runs with the effort that each took.

    Either mistake reverses verdicts, so whatever does not clearly look like one of them is refused.
    """
    order = np.argsort(groups, kind="stable")
    effort, value, within = effort[order], value[order], np.diff(groups[order]) == 0
    change = np.diff(effort)
    rises, falls, steps = within & (change > 0), within & (change < 0), int(within.sum())
    if not (rises | falls).any():
        return False
    starts = np.flatnonzero(np.concatenate([[True], ~within | falls]))
    first, last = effort[starts], effort[np.append(starts[1:], len(effort)) - 1]
    up, down = value[1:] > value[:-1], value[1:] < value[:-1]
    # Best-so-far values move one way along a run and jump back with the next; a sorted table never jumps back.
    ordered = any(
        not (back & rises).any() and (on & rises).any() and 2 * (back & falls).sum() >= falls.sum()
        for on, back in ((up, down), (down, up))
    )
    share = rises.sum() / steps
    same_start = (first == first[0]).all() and (len(first) > 1 or first[0] <= change[rises].max(initial=1))
    regular = same_start and (rises | falls).sum() == steps and (last > first).all()
    early = np.mean(2 * first <= last) > 0.5
    # Runs sorted by the time that they took look like one trace.
    gridded = 2 * len(np.unique(change[rises])) <= rises.sum() + 1 or steps > 200 * len(starts)
    sortable = not falls.any() and (first[0] > 0 if timed else not ordered and not (gridded and same_start))
    if not sortable and (regular or (early and share >= (0.6 if ordered else 0.75 if steps >= 20 else 2))):
        return True
    bounds = np.flatnonzero(np.concatenate([[True], ~within]))
    narrow = (np.maximum.reduceat(effort, bounds) < 2 * np.minimum.reduceat(effort, bounds)).all()
    scattered = 0.25 <= falls.sum() / steps <= 0.75 and not (ordered and rises.sum() > 5)
    distinct = timed or 2 * len(np.unique(effort)) > len(effort)
    if (narrow and (timed or falls.any())) or (scattered and distinct):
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
