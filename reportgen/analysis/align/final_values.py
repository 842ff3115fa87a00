"""One result a run: a grid of one point, whose effort is NaN."""

import numpy as np

from reportgen.analysis.align.alignment import Aligned, Grid
from reportgen.model.traces import Traces


def align_final_values(traces: Traces, scores: np.ndarray, grid: Grid) -> Aligned:
    column, everywhere = scores[:, None], grid.before_log_end
    return Aligned(
        efforts=grid.efforts,
        horizons=grid.horizons,
        scores=column,
        best_possible_scores=column,
        best_possible_at=np.full(1, np.inf),
        worst_possible_scores=column,
        worst_possible_at=np.full(1, np.inf),
        all_begun=everywhere,
        before_log_end=everywhere,
        may_overstate=~everywhere,
    )
