"""How large each pair's difference is at its last common effort."""

from functools import lru_cache

import numpy as np

from reportgen.analysis.align.scores import round_scores
from reportgen.analysis.batches import batches
from reportgen.model.samples import Effects, Samples
from reportgen.model.verdicts import Comparisons
from reportgen.settings import Settings
from reportgen.stats.effect import hodges_lehmann, prob_a_better


def margin_for(margin: str, scores: np.ndarray) -> float:
    """The margin in the value's units. A percentage is of the size of the median of `scores`."""
    if not margin.endswith("%"):
        return float(margin)
    middle = abs(float(np.sort(scores)[(len(scores) - 1) // 2]))
    return float(margin[:-1]) / 100 * middle if np.isfinite(middle) else 0.0


@lru_cache(maxsize=256)
def _intervals(a: bytes, b: bytes, pairs: int, confidence: float) -> np.ndarray:
    """Successes repeat the same few counts on thousands of problems, and bytes make them keys."""
    first, second = (np.frombuffer(scores).reshape(-1, pairs) for scores in (a, b))
    return np.array(prob_a_better(first, second, confidence)[1:])


def effects_of(samples: Samples, comparisons: Comparisons, settings: Settings) -> Effects:
    main, count = samples.main, len(comparisons.pairs)
    chance = np.empty((2, count))
    for members, a, b in batches(samples.bounds, comparisons.pairs, 1):
        last = comparisons.last_common_point[members]
        keys = [np.sort(main.scores[rows, last], axis=0).tobytes() for rows in (a, b)]
        chance[:, members] = _intervals(keys[0], keys[1], len(members), 1 - settings.alpha)
    chance[:, comparisons.last_common_point < 0] = np.nan

    shifts = np.full((4, count), np.nan)
    if settings.margin and (value := samples.measures.get("value")):
        for pair, (first, second) in enumerate(comparisons.pairs.tolist()):
            for point in np.flatnonzero(value.can_lose[first] & value.can_lose[second])[-1:]:
                # The values themselves, since runs that tie at a target need not be close.
                a, b = (
                    round_scores(samples.values[samples.rows(i), point] * samples.metric.sign) for i in (first, second)
                )
                shift = hodges_lehmann(a, b, 1 - settings.alpha)
                ends = sorted(end * samples.metric.sign + 0.0 for end in shift[1:])
                shifts[:, pair] = (
                    shift[0] * samples.metric.sign + 0.0,
                    *ends,
                    margin_for(settings.margin, np.append(a, b)),
                )
    return Effects(
        prob_low=chance[0],
        prob_high=chance[1],
        shift=shifts[0],
        shift_low=shifts[1],
        shift_high=shifts[2],
        margin=shifts[3],
    )
