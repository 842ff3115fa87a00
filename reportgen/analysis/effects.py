"""How large each pair's difference is at its last common effort."""

import numpy as np

from reportgen.analysis.batches import batches
from reportgen.model.samples import Comparisons, Effects, Samples
from reportgen.settings import Settings
from reportgen.stats.effect import hodges_lehmann, prob_a_better


def margin_for(margin: str, scores: np.ndarray) -> float:
    """The margin in the value's units. A percentage is of the size of the median of `scores`."""
    if not margin.endswith("%"):
        return float(margin)
    middle = abs(float(np.sort(scores)[(len(scores) - 1) // 2]))
    return float(margin[:-1]) / 100 * middle if np.isfinite(middle) else 0.0


def effects_of(samples: Samples, found: Comparisons, settings: Settings) -> Effects:
    main, count = samples.main, len(found.pairs)
    chance = np.empty((2, count))
    for members, a, b in batches(samples.bounds, found.pairs, 1):
        last = found.last[members]
        chance[:, members] = prob_a_better(main.scores[a, last], main.scores[b, last], 1 - settings.alpha)[1:]
    chance[:, found.last < 0] = np.nan

    shifts = np.full((4, count), np.nan)
    if settings.margin and (value := samples.measures.get("value")):
        for pair, (first, second) in enumerate(found.pairs.tolist()):
            for point in np.flatnonzero(value.observed[first] & value.observed[second])[-1:]:
                a, b = value.scores[samples.rows(first), point], value.scores[samples.rows(second), point]
                shift = hodges_lehmann(a, b, 1 - settings.alpha)
                ends = sorted(end * samples.metric.sign + 0.0 for end in shift[1:])
                shifts[:, pair] = (
                    shift[0] * samples.metric.sign + 0.0,
                    *ends,
                    margin_for(settings.margin, np.append(a, b)),
                )
    return Effects(*chance, *shifts)
