"""Each pair's values at the last effort at which both are observed."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.align.grid import OVERRUN
from reportgen.analysis.align.scores import at_precision
from reportgen.analysis.sizes.scores import Bounds, Scores
from reportgen.analysis.verdicts.ranked_pairs import last_true
from reportgen.model.precision import PRECISION
from reportgen.model.samples import Samples

# Two infinite scores tie under any handicap, so 0 ÷ 0 would drop out of a ratio. With a finite stand-in it counts as 1.
_LOG_OF_ZERO = -1e4


def final_scores(samples: Samples) -> Scores:
    """The scores whose shift is a difference of values. What ties for a pair in its test ties here too."""
    value, count = samples.measures["value"], len(samples.algorithms)
    observed = value.can_lose & value.can_win
    last_common = np.where(observed[:, None] & observed, np.arange(len(samples.efforts)), -1).max(axis=2)
    targets, own_target = np.unique(stopping_targets(samples), return_inverse=True)
    precisions, precision_of_pair = pair_precisions(samples)
    shape = (len(samples.efforts), len(targets), len(precisions))
    keys = np.ravel_multi_index(
        (last_common, np.maximum.outer(own_target, own_target), precision_of_pair), shape, "clip"
    )
    distinct = np.unique(keys[last_common >= 0])
    points, target, precision = np.unravel_index(distinct, shape)
    logged = _bounds_at(samples, points)
    to_win, to_lose = (np.maximum(scores, targets[target]) for scores in logged)
    if value.precision is not None:
        to_win, to_lose = np.array(at_precision(to_win[..., None], to_lose[..., None], precisions[precision]))[..., 0]
    bounds, columns = Bounds(to_win, to_lose), np.where(last_common >= 0, distinct.searchsorted(keys), -1)
    is_altered = _any_run((to_win != logged.to_win) | (to_lose != logged.to_lose), columns, samples)
    return Scores(
        likely=bounds,
        possible=bounds,
        columns=columns,
        marks=samples.efforts[points],
        timeouts=np.full(count, np.inf),
        has_forced_ties=is_altered | is_altered.T,
        is_passed=_passed_after_stopping(samples),
    )


def _any_run(flags: np.ndarray, columns: np.ndarray, samples: Samples) -> np.ndarray:
    """Whether `flags` (runs, columns) holds for any run of algorithm i in the column where it meets j."""
    if not flags.size:
        return np.zeros(columns.shape, bool)
    return np.take_along_axis(np.logical_or.reduceat(flags, samples.bounds[:-1]), columns, axis=1)


def _passed_after_stopping(samples: Samples) -> np.ndarray:
    """Whether i stops before j, and j's last values beat i's more often than not. Beyond i's target, values tie."""
    stops_before = samples.horizons[:, None] * OVERRUN < samples.horizons
    if not stops_before.any():
        return stops_before
    value, targets = samples.measures["value"], stopping_targets(samples)
    points = np.repeat(last_true(value.can_lose), samples.counts)
    last_scores = value.scores[np.arange(len(points)), points]
    is_passed = np.zeros_like(stops_before)
    for stopped in np.flatnonzero(stops_before.any(axis=1)).tolist():
        scores = np.maximum(last_scores, targets[stopped])
        own = np.sort(scores[samples.rows(stopped)])
        net_wins = len(own) - own.searchsorted(scores, "right") - own.searchsorted(scores, "left")
        is_passed[stopped] = stops_before[stopped] & (np.add.reduceat(net_wins, samples.bounds[:-1]) > 0)
    return is_passed


def _bounds_at(samples: Samples, points: np.ndarray) -> Bounds:
    """Means of many records and of few differ in shape, so where a value is a mean, it is one of equally many."""
    value = samples.measures["value"]
    worst, best = value.worst_possible_scores[:, points], value.best_possible_scores[:, points]
    if not samples.windows:
        return Bounds(worst, best)
    logged, thinned = value.scores[:, points], samples.windows.scores[:, points]
    return Bounds(
        np.where(worst > logged, np.maximum(worst, thinned), thinned),
        np.where(best < logged, np.minimum(best, thinned), thinned),
    )


def stopping_targets(samples: Samples) -> np.ndarray:
    """Each algorithm's `Measure.stop_at`."""
    stop_at = samples.measures["value"].stop_at
    return np.full(len(samples.algorithms), -np.inf) if stop_at is None else stop_at


def pair_precisions(samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """The distinct pairs of `Measure.precision` (kinds, 2), and which of them each two algorithms have.

    The first stands for all pairs whose logs are equally precise.
    """
    precision, count = samples.measures["value"].precision, len(samples.algorithms)
    if precision is None:
        return np.zeros((1, 2), PRECISION), np.zeros((count, count), int)
    distinct, own = np.unique(precision, return_inverse=True)
    first, second = np.triu_indices(len(distinct), 1)
    kinds = np.zeros((len(distinct), len(distinct)), int)
    kinds[first, second] = kinds[second, first] = 1 + np.arange(len(first))
    return distinct[np.column_stack([np.append(0, first), np.append(0, second)])], kinds[own[:, None], own]


def as_logarithms(finals: Scores, samples: Samples) -> Scores:
    """The scores whose shift is a ratio of values. A pair with a negative value has none, and two zeros are equal."""
    sign = samples.metric.sign
    scores = np.array(finals.possible)
    has_negatives = _any_run((np.isfinite(scores) & (scores * sign < 0)).any(axis=0), finals.columns, samples)
    has_zeros = _any_run((scores == 0).any(axis=0), finals.columns, samples)
    with np.errstate(divide="ignore"):
        bounds = Bounds(*np.where(np.isinf(scores), scores, sign * np.maximum(np.log(np.abs(scores)), _LOG_OF_ZERO)))
    return replace(
        finals,
        likely=bounds,
        possible=bounds,
        columns=np.where(has_negatives | has_negatives.T, -1, finals.columns),
        largest_finite=-_LOG_OF_ZERO / 2,
        has_forced_ties=(has_zeros & has_zeros.T) | finals.has_forced_ties,
    )
