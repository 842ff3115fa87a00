"""The score profile and the optimality gap of final scores, as Agarwal and others (2021) define them."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from reportgen.analysis.across_problems.resampling import means_over_problems, resampling_of, with_unknown_runs
from reportgen.model.overall import ScoreProfile
from reportgen.model.samples import ProblemResult
from reportgen.settings import Settings
from reportgen.tasks import Tasks

_MOST_STEPS = 50
_PARTS = 10_000  # Steps are whole multiples of one part in this many, so that thresholds are round.
_LARGEST_THRESHOLD = 1e6
_SHOWN_QUANTILES = (0.05, 0.9)  # The scores of a few games can be hundreds of times those of the others.


def score_profile(
    results: Sequence[ProblemResult], scores: Sequence[np.ndarray], settings: Settings, tasks: Tasks
) -> ScoreProfile:
    """`scores` has the final normalised score of each run of each of `results`.

    A run that failed, or has no result, lies above no threshold. Its gap is that of a score of 0, or of the worst score
    on its problem if that is lower: it is finite, and no smaller than that of any other run.
    """
    thresholds = _thresholds(np.concatenate(scores))
    columns, worst = [], []
    for own in scores:
        has_score = np.isfinite(own)
        lowest = own.min(where=has_score, initial=0)
        gaps = 1 - np.minimum(np.where(has_score, own, lowest), 1)
        columns.append(np.column_stack([own[:, None] > thresholds, gaps]))
        worst.append(np.append(np.zeros(len(thresholds)), 1 - lowest))
    algorithms = with_unknown_runs(results, columns, worst)
    estimates = means_over_problems(algorithms, resampling_of(results, settings), tasks)
    return ScoreProfile(thresholds=thresholds, shares=estimates[..., :-1], gaps=estimates[..., -1])


def _thresholds(scores: np.ndarray) -> np.ndarray:
    """Round steps that span 0, 1 and most of the scores above −1, or start just below scores that all pass a half."""
    ordinary = scores[np.abs(scores) <= _LARGEST_THRESHOLD]
    low, high = np.quantile(ordinary, _SHOWN_QUANTILES) if len(ordinary) else (0, 1)
    low = min(ordinary.min(), 1) - 0.01 if low > 0.5 and ordinary.min() > 0.5 else np.clip(low, -1, 0)
    low, high = _PARTS * low, _PARTS * max(high, 1)
    steps = (digit * 10**exponent for exponent in count() for digit in (1, 2, 5))
    step = next(step for step in steps if high - low <= _MOST_STEPS * step)
    return np.arange(int(np.floor(low / step)), int(np.ceil(high / step)) + 1) * step / _PARTS
