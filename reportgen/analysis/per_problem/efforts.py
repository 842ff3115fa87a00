"""Final values that were bought with very different efforts."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations
from statistics import median

import numpy as np

from reportgen.model.samples import ProblemResult, Samples

MUCH_MORE = 2.0


def _usual_effort(samples: Samples, algorithm: int) -> float:
    """The median effort of the runs that did not fail, or NaN where effort is an axis or is not logged."""
    if samples.design.has_effort_axis or not samples.design.effort_name:
        return math.nan
    rows = samples.rows(algorithm)
    efforts = samples.ends[rows][~samples.failed[rows] & np.isfinite(samples.ends[rows])].tolist()
    return (median(efforts) or math.nan) if efforts else math.nan


def effort_ratio(samples: Samples, algorithm: int, rival: int) -> float:
    return _usual_effort(samples, algorithm) / _usual_effort(samples, rival)


def if_much_more(ratio: float) -> float | None:
    return ratio if ratio >= MUCH_MORE else None


def effort_ratios(results: Sequence[ProblemResult]) -> dict[tuple[str, str], float]:
    """For each algorithm and a rival that had much less effort, the median over problems of their ratio."""
    logarithms = defaultdict(list)
    for samples in (result.samples for result in results):
        efforts = {name: _usual_effort(samples, i) for i, name in enumerate(samples.algorithms)}
        for name, rival in permutations([name for name, effort in efforts.items() if effort > 0], 2):
            logarithms[name, rival].append(math.log2(efforts[name] / efforts[rival]))
    ratios = {pair: if_much_more(2 ** median(own)) for pair, own in logarithms.items()}
    return {pair: ratio for pair, ratio in ratios.items() if ratio}
