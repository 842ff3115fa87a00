"""How large each pair's difference is at its last common effort, and how much the axis asks of a claim."""

import numpy as np

from reportgen.analysis.batches import batches
from reportgen.model.samples import Comparisons, Effects, Samples
from reportgen.settings import Settings
from reportgen.stats.effect import hodges_lehmann, prob_a_better
from reportgen.stats.power import effective_tests
from reportgen.stats.ranks import rank_sums


def margin_for(margin: str, scores: np.ndarray) -> float:
    """The margin in the value's units. A percentage is of the size of the median of `scores`."""
    if not margin.endswith("%"):
        return float(margin)
    middle = abs(float(np.sort(scores)[(len(scores) - 1) // 2]))
    return float(margin[:-1]) / 100 * middle if np.isfinite(middle) else 0.0


def effects_of(samples: Samples, found: Comparisons, settings: Settings) -> Effects:
    main, count, width = samples.main, len(found.pairs), len(samples.efforts)
    edges, tests, chance = np.empty((2, count, width)), np.ones(count), np.full((2, count), np.nan)
    for members, a, b in batches(samples.bounds, found.pairs, width):
        sums = rank_sums(main.scores[a], main.hopes[b])
        mirror = sums if main.hopes is main.scores else rank_sums(main.hopes[a], main.scores[b])
        edges[:, members] = np.reshape([sums.lead, -mirror.lead], (2, -1, width)) / (2 * len(a) * len(b))
        both = main.observed[found.pairs[members]].all(axis=1)
        merits = sums.merits.reshape(len(members), width, -1) * both[:, :, None]
        tests[members] = effective_tests(merits, settings.alpha)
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
    return Effects(edges, tests * len(samples.measures) ** 0.5, *chance, *shifts)
