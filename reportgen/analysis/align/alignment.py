"""Each run's value at each grid point, and where an algorithm counts as observed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.analysis.align.grid import STEP, checkpoints, effort_grid
from reportgen.analysis.align.windows import Spans, thinned, window_scores
from reportgen.model.records import Traces
from reportgen.model.samples import Windows
from reportgen.settings import Settings

OVERRUN = 1.05  # Efforts this close are one time limit, noticed a little earlier or later.
_ROUNDING_MATTERS_BELOW = 20


class Aligned(NamedTuple):
    """`scores` and `hopes` are as in `Measure`, before ties. `hoped_by` is the effort of the record behind a hope.

    Of the arrays (algorithms, efforts), `begun` says that every run has a value, `within` that the log still speaks
    for it, and `flattered` that its log may show it better than it is there, so that it cannot win.
    """

    efforts: np.ndarray
    scores: np.ndarray
    hopes: np.ndarray
    hoped_by: np.ndarray
    begun: np.ndarray
    within: np.ndarray
    flattered: np.ndarray
    horizons: np.ndarray
    windows: Windows | None = None


def aligned(traces: Traces, scores: np.ndarray, settings: Settings) -> Aligned:
    """`scores` has an entry for each record of `traces`."""
    firsts, ends = traces.bounds[:-1], traces.effort[traces.offsets[1:] - 1]
    horizons = np.fmax.reduceat(ends, firsts)
    if traces.metric.kind == "final":
        always, column = np.ones((len(firsts), 1), bool), scores[:, None]
        return Aligned(np.full(1, np.nan), column, column, np.full(1, np.inf), always, always, ~always, horizons)

    marks = checkpoints(traces) if traces.metric.kind == "traces" else [None] * len(firsts)
    all_failed = np.logical_and.reduceat(traces.failed, firsts)
    horizons[all_failed] = horizons.max()
    if budget := settings.budget or traces.problem.budget:
        horizons = np.full(len(firsts), budget)
    limits = np.minimum(horizons, _last_snapshots(traces, ends, horizons, marks))
    efforts = effort_grid(traces, np.concatenate([horizons, limits]), marks, settings)

    count = _records_up_to(traces, efforts)
    if traces.metric.kind == "found":
        # A run that overran its budget a little still has its result at the budget.
        allowed = traces.each_run(horizons)[:, None]
        count |= (efforts >= allowed) & (ends[:, None] <= allowed * OVERRUN)
    known, last = count > 0, traces.offsets[:-1, None] + count - 1
    at = np.where(known, scores[last], np.inf)
    curves = traces.metric.track == "current"
    windows = None
    hopes, hoped_by, flattered = at, efforts, np.zeros((len(firsts), len(efforts)), bool)
    if curves or traces.sampled.any():
        following = np.minimum(last + 1, traces.offsets[1:, None] - 1)
        if curves and any(logged is None for logged in marks):
            opens = efforts / STEP if settings.at else np.concatenate([[0], efforts[:-1]])
            spans = Spans(_records_up_to(traces, opens), count, efforts - opens, adjacent=not settings.at)
            at, known, stale, ahead = window_scores(traces, scores, spans, scores[following])
            windows = thinned(traces, scores, spans, at)
        else:
            stale = (traces.sampled[:, None] | curves) & (traces.effort[last] < efforts) & known
            ahead = scores[following]
            hoped_by = np.where(stale, np.maximum(traces.effort[following], efforts), efforts)
        hopes = np.where(stale, np.minimum(at, ahead), at)
        if curves:
            # A sign test at one standard error: on a flat, noisy curve half of the runs get worse by chance.
            worse, better = (np.add.reduceat(stale & moved, firsts, dtype=int) for moved in (ahead > at, ahead < at))
            flattered = worse - better > np.sqrt(worse + better)
    if (rounded := _rounded_clocks(traces, marks)[:, None] & (efforts < _ROUNDING_MATTERS_BELOW)).any():
        # Rounded up, a record may belong to an earlier effort; rounded down, to a later one.
        doubt, soon = traces.each_run(rounded), _records_up_to(traces, np.ceil(efforts))
        hopes = np.where(doubt & (soon > 0), np.minimum(hopes, scores[last + soon - count]), hopes)
        hoped_by = np.where(doubt, np.maximum(hoped_by, np.ceil(efforts)), hoped_by)
        flattered |= rounded & np.logical_or.reduceat(count > _records_up_to(traces, efforts - 1), firsts)
    begun = np.logical_and.reduceat(known, firsts)
    if traces.failed.any():
        never_valued = np.logical_and.reduceat(np.isinf(scores), traces.offsets[:-1]) & traces.failed
        begun = np.logical_and.reduceat(known | never_valued[:, None], firsts)
    return Aligned(efforts, at, hopes, hoped_by, begun, efforts <= limits[:, None], flattered, horizons, windows)


def _records_up_to(traces: Traces, efforts: np.ndarray) -> np.ndarray:
    """How many records each run has at or before each of the rising `efforts`."""
    runs, width = len(traces.runs), len(efforts) + 1
    cells = np.searchsorted(efforts, traces.effort) + np.repeat(np.arange(runs) * width, np.diff(traces.offsets))
    return np.bincount(cells, minlength=runs * width).reshape(runs, width)[:, :-1].cumsum(axis=1)


def _rounded_clocks(traces: Traces, marks: Sequence[np.ndarray | None]) -> np.ndarray:
    """The algorithms whose efforts, checkpoints and timeouts aside, are whole numbers where others have fractions."""
    whole = np.logical_and.reduceat(traces.effort == np.round(traces.effort), traces.offsets[traces.bounds[:-1]])
    if whole.all() or traces.metric.track == "current":
        return np.zeros(len(whole), bool)
    varied = [np.ptp(own) > 0 for own in np.split(traces.effort, traces.offsets[traces.bounds[1:-1]])]
    return whole & varied & [logged is None for logged in marks]


def _last_snapshots(
    traces: Traces, ends: np.ndarray, horizons: np.ndarray, marks: Sequence[np.ndarray | None]
) -> np.ndarray:
    """For each algorithm, the effort past which a run that was still going has no later snapshot to vouch for it.

    A run may have been going if its next snapshot was due past the horizon, whether gaps are equal or grow.
    """
    curves = traces.metric.track == "current"
    if not curves and not traces.sampled.any():
        return horizons
    earlier, before = (traces.effort[np.maximum(traces.offsets[1:] - back, traces.offsets[:-1])] for back in (3, 2))
    gap, previous = ends - before, before - earlier
    growth = np.divide(ends, before, out=np.ones(len(ends)), where=(gap > previous) & (previous > 0))
    irregular = np.array([logged is None for logged in marks])
    due = ends + traces.each_run(np.where(irregular, 1.5, 1.0)) * growth * gap
    going = (traces.sampled | curves) & (due > traces.each_run(horizons)) & ~traces.failed
    limits = np.minimum.reduceat(np.where(going, ends, np.inf), traces.bounds[:-1])
    # The last episodes of runs with one budget never end at quite the same step.
    return np.where(curves & irregular & (limits * OVERRUN >= horizons), horizons, limits)
