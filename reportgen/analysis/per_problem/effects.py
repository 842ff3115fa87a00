"""How large each pair's difference is at its last common effort."""

from functools import lru_cache

import numpy as np

from reportgen.analysis.align.scores import round_scores
from reportgen.analysis.batches import batches
from reportgen.model.samples import Effects, Samples
from reportgen.model.verdicts import Comparisons
from reportgen.settings import Settings
from reportgen.stats.effect import hodges_lehmann, prob_a_better_interval


def margin_for(margin: str, scores: np.ndarray) -> float:
    """The margin in the value's units. A percentage is of the size of the median of `scores`."""
    if not margin.endswith("%"):
        return float(margin)
    middle = abs(float(np.sort(scores)[(len(scores) - 1) // 2]))
    return float(margin[:-1]) / 100 * middle if np.isfinite(middle) else 0.0


@lru_cache(maxsize=256)
def _cached_intervals(a: bytes, b: bytes, pairs: int, confidence: float) -> np.ndarray:
    """Successes repeat the same few counts on thousands of problems, and bytes make them keys."""
    first, second = (np.frombuffer(scores).reshape(-1, pairs) for scores in (a, b))
    chance = prob_a_better_interval(first, second, confidence)
    return np.array([chance.low, chance.high])


def effects_of(samples: Samples, comparisons: Comparisons, settings: Settings) -> Effects:
    prob_low, prob_high = _chance_intervals(samples, comparisons, 1 - settings.alpha)
    shift, shift_low, shift_high, margin = _shifts_and_margins(samples, comparisons.pairs, settings)
    return Effects(
        prob_low=prob_low, prob_high=prob_high, shift=shift, shift_low=shift_low, shift_high=shift_high, margin=margin
    )


def _chance_intervals(samples: Samples, comparisons: Comparisons, confidence: float) -> np.ndarray:
    """The two ends (2, pairs) of the interval of the chance that a wins; NaN for a pair without a common effort."""
    intervals = np.empty((2, len(comparisons.pairs)))
    for batch in batches(samples.bounds, comparisons.pairs, 1):
        last = comparisons.last_common_point[batch.members]
        a, b = (np.sort(samples.main.scores[rows, last], axis=0) for rows in (batch.a, batch.b))
        intervals[:, batch.members] = _cached_intervals(a.tobytes(), b.tobytes(), len(batch.members), confidence)
    intervals[:, comparisons.last_common_point < 0] = np.nan
    return intervals


def _shifts_and_margins(samples: Samples, pairs: np.ndarray, settings: Settings) -> np.ndarray:
    """a minus b, the two ends of its interval, and the margin: (4, pairs). All are NaN without `--margin`."""
    shifts = np.full((4, len(pairs)), np.nan)
    value, sign = samples.measures.get("value"), samples.metric.sign
    if not settings.margin or not value:
        return shifts
    for pair, (first, second) in enumerate(pairs.tolist()):
        common_points = np.flatnonzero(value.can_lose[first] & value.can_lose[second])
        if not len(common_points):
            continue
        # The values themselves, since runs that tie at a target need not be close.
        scores = round_scores(samples.values[:, common_points[-1]] * sign)
        a, b = scores[samples.rows(first)], scores[samples.rows(second)]
        estimate = hodges_lehmann(a, b, 1 - settings.alpha)
        low, high = sorted([estimate.low * sign + 0.0, estimate.high * sign + 0.0])
        shifts[:, pair] = estimate.shift * sign + 0.0, low, high, margin_for(settings.margin, np.append(a, b))
    return shifts
