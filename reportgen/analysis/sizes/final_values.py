"""Each pair's values at the last effort at which both are observed."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.align.scores import at_precision
from reportgen.analysis.sizes.scores import Bounds, Scores
from reportgen.model.precision import PRECISION
from reportgen.model.samples import Samples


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
    to_win, to_lose = (np.maximum(scores, targets[target]) for scores in _bounds_at(samples, points))
    if value.precision is not None:
        to_win, to_lose = np.array(at_precision(to_win[..., None], to_lose[..., None], precisions[precision]))[..., 0]
    bounds = Bounds(to_win, to_lose)
    return Scores(
        likely=bounds,
        possible=bounds,
        columns=np.where(last_common >= 0, distinct.searchsorted(keys), -1),
        marks=samples.efforts[points],
        timeouts=np.full(count, np.inf),
    )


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
    """The scores whose shift is a ratio of values. A pair with a negative value has none."""
    sign = samples.metric.sign
    scores = np.array(finals.possible)
    is_negative = (np.isfinite(scores) & (scores * sign < 0)).any(axis=0)
    has_negatives = np.logical_or.reduceat(is_negative, samples.bounds[:-1])
    own_negatives = np.take_along_axis(has_negatives, finals.columns, axis=1) if len(finals.marks) else np.array(True)
    with np.errstate(divide="ignore"):
        bounds = Bounds(*np.where(np.isinf(scores), scores, sign * np.log(np.abs(scores))))
    columns = np.where(own_negatives | own_negatives.T, -1, finals.columns)
    return replace(finals, likely=bounds, possible=bounds, columns=columns)
