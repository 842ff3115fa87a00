"""The aligner of each kind of study. It takes one problem's traces, a score for each of their records, and a grid."""

from collections.abc import Callable

import numpy as np

from reportgen.analysis.align.alignment import Aligned, Grid
from reportgen.analysis.align.best_so_far import align_best_so_far
from reportgen.analysis.align.final_values import align_final_values
from reportgen.analysis.align.learning_curves import align_learning_curves
from reportgen.analysis.align.solved_or_not import align_solved_or_not
from reportgen.model.design import StudyKind
from reportgen.model.traces import Traces

Aligner = Callable[[Traces, np.ndarray, Grid], Aligned]

ALIGNERS: dict[StudyKind, Aligner] = {
    StudyKind.FINAL_VALUES: align_final_values,
    StudyKind.SOLVED_OR_NOT: align_solved_or_not,
    StudyKind.BEST_SO_FAR: align_best_so_far,
    StudyKind.LEARNING_CURVES: align_learning_curves,
}
