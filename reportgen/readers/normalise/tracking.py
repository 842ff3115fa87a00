"""Traces as they are compared: best so far or as logged, and whether the log can have missed improvements."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.design import Design
from reportgen.model.records import Note, Status
from reportgen.readers.base import Log
from reportgen.readers.vocabulary.quantities import names_best_solution, names_learning_curve
from reportgen.settings import Settings

Track = Literal["best", "current"]
_RECORDS_AT_ONCE = 50_000
_CHOICES = ({"track": "current"}, {"track": "best"})
_NOTES: dict[Track, str] = {
    "best": "Each run counts with its best value so far.",
    "current": "Values are compared as logged, as in a learning curve.",
}
_HINTS: dict[Track, str] = {
    "best": "Each run counts with its best value so far. To compare values as logged, add --track current.",
    "current": "Values are compared as logged. To compare each run's best value so far, add --track best.",
}


def tracking(logs: Sequence[Log], value: str, effort: str, worsens: bool, settings: Settings) -> tuple[Track, Note]:
    """Whether traces become best-so-far, or stay as logged. The best of noisy measurements would reward noise."""
    stated = {log.track for log in logs if log.track}
    if settings.track:
        track: Track = "current" if "current" in settings.track else "best"
    elif len(stated) == 1:
        track = stated.pop()
    elif worsens and names_learning_curve(value, effort):
        track = "current"
    elif not worsens or names_best_solution(value):
        track = "best"
    else:
        raise ReportgenError(
            f"'{value}' gets worse at times along a run, and the best of noisy measurements would reward the noise.",
            "Add --track current to compare values as logged, or --track best if a run can keep each solution.",
            logs[0].source,
            suggestions=_CHOICES,
        )
    is_open_to_choice = worsens and not settings.track
    return track, Note("track", _NOTES[track], hint=_HINTS[track] if is_open_to_choice else "")


def follow_runs(
    effort: np.ndarray,
    scores: np.ndarray,
    runs: pd.DataFrame,
    design: Design,
    diverges: bool,
    exact: list[bool],
    settings: Settings,
) -> tuple[np.ndarray, pd.DataFrame]:
    """`scores`, changed in place to those that are compared, and `runs` with `best_at` and `sampled`.

    With `diverges` the log already holds best values, so a run that ends in NaN has lost its solution.
    Otherwise NaN is one bad evaluation among others.
    """
    sizes = runs["records"].to_numpy()
    open_to_doubt = ~np.array(exact)[runs["log"]]
    best_at, snapshots = np.empty(len(runs)), np.zeros(len(runs), bool)
    for members, records in _runs_of_equal_length(sizes):
        logged = scores[records]
        best = np.minimum.accumulate(logged, axis=1)
        best_at[members] = effort[records[:, 0] + best.argmin(axis=1)]
        if open_to_doubt[members].any():
            stalls = ((best[:, 1:-1] == best[:, :-2]) & (best[:, :-2] < np.inf)).any(axis=1)
            snapshots[members] = open_to_doubt[members] & (stalls | _on_schedule(effort[records[:, :-1]]))
        if diverges:
            best[np.logical_and.accumulate(logged[:, ::-1] == np.inf, axis=1)[:, ::-1]] = np.inf
        if not design.is_learning_curve:
            scores[records] = best
    # The logs of lost runs are cut short, and would hide that the others are regular.
    is_whole = runs["status"] == Status.OK
    shows_habit = is_whole | ((runs["status"] == Status.UNFINISHED) & (snapshots | (sizes > 4)))
    table = runs.assign(snapshots=np.where(shows_habit, snapshots, np.nan), records=runs["records"].where(is_whole))
    cells = table.groupby(["problem", "algorithm"], sort=False)
    spread = cells["records"].transform("max") - cells["records"].transform("min")
    share = np.maximum(cells["snapshots"].transform("mean"), table.groupby("algorithm")["snapshots"].transform("mean"))
    # A few runs now and then improve equally often, so equal lengths count only if they are the algorithm's habit.
    is_even = spread <= 1
    is_even &= is_even.groupby(table["algorithm"]).transform("mean") > 0.5
    sampled = settings.sampled | ((is_even | (share > 0.5)) & open_to_doubt)
    return scores, runs.assign(best_at=best_at, sampled=sampled & (not design.is_learning_curve))


def _runs_of_equal_length(sizes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """All runs in groups that one call can serve: the indices of the runs, and of their records (runs, records)."""
    starts, order = np.cumsum(sizes) - sizes, np.argsort(sizes, kind="stable")
    for equal in np.split(order, np.flatnonzero(np.diff(sizes[order])) + 1):
        size = sizes[equal[0]]
        step = max(_RECORDS_AT_ONCE // size, 1)
        for first in range(0, len(equal), step):
            members = equal[first : first + step]
            yield members, starts[members, None] + np.arange(size)


def _on_schedule(effort: np.ndarray) -> np.ndarray:
    """For each run of `effort` (runs, records), whether its records come at about equal steps, or equal ratios.

    Improvements do not, so that alone gives away the snapshots of runs that improve all the time and stop at different
    efforts.
    """
    gaps = effort[:, 1:] - effort[:, :-1]
    if (count := gaps.shape[1]) < 2:
        return np.zeros(len(effort), bool)
    has_equal_steps = gaps.max(axis=1) < 2 * gaps.min(axis=1)
    if count >= 10:
        has_equal_steps |= gaps.std(axis=1) < gaps.mean(axis=1) / 2
    logarithms = np.log(np.where(effort > 0, effort, np.nan))  # Only a run's first effort can be 0.
    ratios = logarithms[:, 1:] - logarithms[:, :-1]
    has_equal_ratios = np.fmax.reduce(ratios, axis=1) < 1.5 * np.fmin.reduce(ratios, axis=1)
    return np.asarray(has_equal_steps | (has_equal_ratios & (count - (effort[:, 0] <= 0) >= 4)))


def spacing_notes(
    runs: pd.DataFrame, effort: np.ndarray, replaced: np.ndarray, source: str, settled: bool
) -> list[Note]:
    """A best value taken from current values depends on how many were logged, and no log shows what it left out.

    `replaced` flags the records that were worse than the best so far. Unless `--track` has `settled` it, this refuses.
    """
    sizes = runs["records"].to_numpy()
    ends = np.cumsum(sizes)
    logs = pd.DataFrame(
        {
            "gap": (effort[ends - 1] - effort[ends - sizes]) / (runs["records"] - 1),
            "current": (np.add.reduceat(replaced, ends - sizes) - replaced[ends - 1]) / sizes,
        }
    )
    cells = logs.groupby([runs["problem"], runs["algorithm"]]).median()
    sparse = cells.index[
        (cells["gap"] > 2 * cells.groupby("problem")["gap"].transform("min")) & (cells["current"] > 0.1)
    ]
    if len(sparse) and not settled:
        raise ReportgenError(
            f"The values get worse at times, and '{sparse[0][1]}' is logged less often than another algorithm, "
            "so its best value so far cannot be known.",
            "Add --track current to compare values as logged, or --track best if no better value lies between records.",
            source,
            suggestions=_CHOICES,
        )
    text = "A log that is sparser than another algorithm's is taken to miss no better value between its records."
    return [Note("spacing", text, problem, algorithm) for problem, algorithm in sparse]


def sampled_notes(runs: pd.DataFrame) -> list[Note]:
    text = "Where a log is a series of snapshots, its algorithm loses between two records only if the later one loses."
    cells = runs.loc[runs["sampled"], ["problem", "algorithm"]].drop_duplicates()
    return [Note("sampled", text, problem, algorithm) for problem, algorithm in cells.itertuples(index=False)]
