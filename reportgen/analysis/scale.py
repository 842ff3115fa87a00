"""One problem's values on a scale from 0 to 1, so that problems can be averaged."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.align.scores import RUNAWAY
from reportgen.model.samples import Samples

WIDE_RANGE = 1e3


@dataclass(frozen=True, kw_only=True)
class Scale:
    """The scores (lower is better) that map to 0 and to 1. A `given` scale is the user's, and is not clipped."""

    worst: float
    best: float
    logarithmic: bool = False
    given: bool = False

    def normalise(self, scores: np.ndarray) -> np.ndarray:
        if self.worst == self.best:
            return (scores <= self.best).astype(float)
        scores = scores if self.given else np.clip(scores, self.best, self.worst)
        transform = np.log if self.logarithmic else np.asarray
        return (transform(self.worst) - transform(scores)) / (transform(self.worst) - transform(self.best))

    def ladder(self, steps: int) -> np.ndarray:
        """Evenly spaced scores from just below `worst` down to `best`."""
        return (np.geomspace if self.logarithmic else np.linspace)(self.worst, self.best, steps + 1)[1:]


def observed_scale(samples: Samples) -> Scale:
    """From the worst to the best score seen on the grid, by ratios where errors span three decades or more."""
    scores = samples.measures["value"].scores
    scores = scores[np.isfinite(scores)]
    if not len(scores):
        return Scale(worst=0.0, best=0.0)
    scores = scores[scores / RUNAWAY < max(1.0, np.abs(scores).min())]
    worst, best = float(scores.max()), float(scores.min())
    smallest_positive = float(scores.min(where=scores > 0, initial=np.inf))
    if best >= 0 and worst >= WIDE_RANGE * smallest_positive:
        return Scale(worst=worst, best=best or smallest_positive / 10, logarithmic=True)
    return Scale(worst=worst, best=best)


def scale_of(samples: Samples) -> Scale:
    if given := samples.problem.scale:
        return Scale(worst=given[0] * samples.metric.sign, best=given[1] * samples.metric.sign, given=True)
    return observed_scale(samples)
