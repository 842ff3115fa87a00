"""Which values reach a problem's best known value, and which beat it."""

import numpy as np

from reportgen.analysis.align.scores import record_scores
from reportgen.model.known import rounding_of
from reportgen.model.problem import Problem
from reportgen.model.traces import Traces
from reportgen.settings import Settings

_WIDEST_HIT = 0.005
_NOISE = 1e-12


def hit_margin(problem: Problem, settings: Settings) -> float:
    """By how much a run may fall short of the best known value, and still reach it.

    A whole number such as 300 is more often exact than rounded, so every value counts as having two decimals or more.
    `--target` with `--optima` says that the values are at least that precise.
    """
    assert problem.best_known is not None
    margin = min(rounding_of(problem.best_known), _WIDEST_HIT)
    if settings.target is not None and problem.optimum is not None:
        margin = min(margin, abs(settings.target))
    return margin + min(abs(problem.best_known) * _NOISE, 0.25)


def beating_margins(known: float, precision: np.ndarray) -> np.ndarray:
    """By how much runs of this `PRECISION` must beat `known`, so that neither its rounding nor theirs explains it."""
    steps = 10.0 ** -precision["decimals"]
    if known:
        last_digit = 10.0 ** (np.floor(np.log10(abs(known))) + 1 - precision["digits"])
        steps = np.maximum.reduce([steps, last_digit, 2.0 ** (np.frexp(known)[1] + 1 - precision["bits"])])
    # A difference of exactly half a step is rounding too, however floating point represents it.
    return np.maximum(rounding_of(known), steps / 2) * (1 + 1e-6)


def beats_best_known(traces: Traces) -> bool:
    """Whether some run gets beyond the problem's best known value."""
    known = traces.problem.best_known
    if known is None:
        return False
    best = np.minimum.reduceat(record_scores(traces), traces.offsets[:-1])
    return bool((best < known * traces.metric.sign - beating_margins(known, traces.precision)).any())
