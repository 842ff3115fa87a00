"""One result a run: a grid of one point, whose effort is NaN."""

import numpy as np

from reportgen.analysis.align.alignment import (
    Aligned,
)
from reportgen.model.records import Traces
from reportgen.settings import Settings


def align_final_values(traces: Traces, scores: np.ndarray, settings: Settings) -> Aligned:
    column, everywhere = scores[:, None], np.ones((len(traces.algorithms), 1), bool)
    return Aligned(
        efforts=np.full(1, np.nan),
        horizons=np.fmax.reduceat(traces.last_efforts, traces.bounds[:-1]),
        scores=column,
        best_possible_scores=column,
        best_possible_at=np.full(1, np.inf),
        all_begun=everywhere,
        before_log_end=everywhere,
        may_overstate=~everywhere,
    )
