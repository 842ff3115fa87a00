"""Traces as solve times: when each run reaches a level that both algorithms of a pair reach."""

import numpy as np

from reportgen.analysis.align.samples import places_in_traces
from reportgen.analysis.align.scores import at_precision, record_scores
from reportgen.analysis.sizes.final_values import pair_precisions, stopping_targets
from reportgen.analysis.sizes.solve_times import Times
from reportgen.analysis.verdicts.ranked_pairs import last_true
from reportgen.model.samples import Samples
from reportgen.model.traces import Traces
from reportgen.stats.counting import counts_up_to

_ROUNDING = 5e-12  # `Samples` has rounded its scores by up to this share, and the records are not rounded.
_CELLS = 1_000_000


def crossing_times(traces: Traces, samples: Samples, wanted: set[str]) -> Times:
    """Without values, the level is the logged success. An unfinished run may have reached it just after its end."""
    last_observed = last_true(samples.main.can_lose)
    if samples.design.has_values:
        levels, columns, counts = _records_short_of_levels(traces, samples, last_observed, wanted)
    else:
        is_before = traces.effort < np.repeat(traces.solved_at, np.diff(traces.offsets))
        counts = np.add.reduceat(is_before, traces.offsets[:-1], dtype=int)[:, None]
        levels, columns = np.full(1, np.nan), np.zeros((len(last_observed), len(last_observed)), int)
    earliest, latest = np.array(_efforts_around(traces, counts))[:, places_in_traces(traces, samples)]
    columns[last_observed < 0] = columns[:, last_observed < 0] = -1
    return Times(
        earliest=np.where(samples.unfinished[:, None], np.minimum(earliest, samples.ends[:, None]), earliest),
        latest=latest,
        timeouts=samples.efforts[last_observed],
        columns=columns,
        levels=levels * samples.metric.sign + 0.0,
    )


def _records_short_of_levels(
    traces: Traces, samples: Samples, last_observed: np.ndarray, wanted: set[str]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The levels, the place of each pair's among them, and how many of each run's records (runs, levels) miss them.

    A pair's level is the worse of its algorithms' own, and its values count at the coarser of their precisions.
    Only pairs among the `wanted` algorithms get their level.
    """
    is_wanted = [name in wanted for name in samples.algorithms]
    own_levels, own = np.unique(np.where(is_wanted, _own_levels(samples, last_observed), -np.inf), return_inverse=True)
    precisions, precision_of_pair = pair_precisions(samples)
    count_short = _records_short_of_fit if samples.design.is_learning_curve else _records_short_of_best
    logged, levels, counts = record_scores(traces), [], []
    for precision in precisions:
        levels.append(_round_to(own_levels, precision))
        reachable = np.where(np.isfinite(levels[-1]), levels[-1], 0)
        counts.append(count_short(traces, _round_to(logged, precision), reachable + np.abs(reachable) * _ROUNDING))
    worse = np.maximum.outer(own, own)
    columns = np.where(np.isinf(own_levels)[worse], -1, precision_of_pair * len(own_levels) + worse)
    return np.concatenate(levels), columns, np.hstack(counts)


def _round_to(scores: np.ndarray, precision: np.ndarray) -> np.ndarray:
    if precision[0] == precision[1]:
        return scores
    return at_precision(scores[:, None, None], scores[:, None, None], precision[None])[0].ravel()


def _own_levels(samples: Samples, last_observed: np.ndarray) -> np.ndarray:
    """The score that three quarters of each algorithm's runs with a value end at or below; -inf without such runs.

    It is no better than a target at which the algorithm stops.
    """
    scores, levels = samples.measures["value"].scores, []
    for algorithm, point in enumerate(last_observed.tolist()):
        finals = sorted(score for score in scores[samples.rows(algorithm), point].tolist() if score < np.inf)
        place = 3 * len(finals) // 4
        levels.append(finals[max(place - 1, 0)] / 2 + finals[place] / 2 if finals else -np.inf)
    return np.asarray(np.maximum(levels, stopping_targets(samples)))


def _records_short_of_best(traces: Traces, scores: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """How many records (runs, levels) come before the best so far reaches each of the `levels`."""
    sizes, order = np.diff(traces.offsets), levels.argsort()
    return np.asarray(sizes[:, None] - counts_up_to(scores, sizes, levels[order])[:, order.argsort()])


def _records_short_of_fit(traces: Traces, scores: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The same for each curve's isotonic least-squares fit. Unsmoothed, a noisier curve would seem faster.

    The fit reaches a level just after the running sum of the curve's excess over that level has peaked, so it need not
    be computed. A record without a value counts as the run's worst.
    """
    sizes = np.diff(traces.offsets)
    worst = np.maximum.reduceat(np.where(np.isfinite(scores), scores, -np.inf), traces.offsets[:-1])
    scores = np.minimum(scores, np.repeat(np.where(np.isinf(worst), np.inf, worst), sizes))
    counts = np.empty((len(sizes), len(levels)), int)
    for size in np.unique(sizes).tolist():
        alike = np.flatnonzero(sizes == size)
        for runs in np.array_split(alike, min(len(alike) * size * len(levels) // _CELLS + 1, len(alike))):
            curves = scores[traces.offsets[runs, None] + np.arange(size)]
            with np.errstate(over="ignore", invalid="ignore"):
                excess = (curves[:, None] - levels[:, None]).cumsum(axis=2)
            counts[runs] = np.where(excess.max(axis=2) > 0, excess.argmax(axis=2) + 1, 0)
    return counts


def _efforts_around(traces: Traces, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The earliest and latest effort at which a run can have reached a level that its first `counts` records miss.

    A log of snapshots leaves open all the time since the record before. So does any first record, back to the first
    of any run, since its logger may have started late. A failed run reaches nothing.
    """
    starts, sizes = traces.offsets[:-1, None], np.diff(traces.offsets)[:, None]
    is_reached = (counts < sizes) & ~traces.failed[:, None]
    latest = np.where(is_reached, traces.effort[starts + np.minimum(counts, sizes - 1)], np.inf)
    has_gaps = (traces.sampled | traces.design.is_learning_curve)[:, None]
    after_a_record = np.where(has_gaps, traces.effort[starts + np.maximum(counts, 1) - 1], latest)
    earliest = np.where(counts > 0, after_a_record, np.where(has_gaps, 0, traces.effort[starts].min()))
    return np.where(is_reached, earliest, np.inf), latest
