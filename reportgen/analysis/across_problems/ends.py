"""Where a pair's runs end, for claims at the end."""

import numpy as np

from reportgen.analysis.align.alignment import OVERRUN
from reportgen.analysis.verdicts.ranked_pairs import last_true
from reportgen.model.samples import Samples


def rival_ends(samples: Samples, pairs: np.ndarray, last_common_point: np.ndarray) -> np.ndarray:
    """For a and then b (pairs, 2), the rival's last grid point if that went on for longer, else the last common one.

    A lead at the end counts only as far as it still stands there, so that nobody wins by stopping while ahead.
    """
    last, rivals_last = last_common_point[:, None], last_true(samples.main.can_lose)[pairs[:, ::-1]]
    return np.where(samples.efforts[rivals_last] > samples.efforts[last] * OVERRUN, rivals_last, last)
