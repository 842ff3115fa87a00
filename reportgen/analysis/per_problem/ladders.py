"""Ladders of targets, from easy to hard: COCO's for errors to a known optimum, and one from the data."""

import re
from dataclasses import replace

import numpy as np

from reportgen.analysis.scale import WIDE_RANGE, observed_scale
from reportgen.model.problem import Problem
from reportgen.model.samples import ErrorLadder, Samples

LADDER_STEPS = 10
COCO_TARGETS = 10.0 ** (np.arange(10, -41, -1) / 5)
COCO_BIOBJECTIVE_TARGETS = 10.0 ** (np.arange(0, -51, -1) / 10)

_NAMES_AN_ERROR = re.compile(r"(best|f|function|simple)?[\W_]?(error|err|regret)([\W_]?value)?", re.IGNORECASE)
# For these functions, IOHprofiler logs the value minus the optimum.
_BBOB_FUNCTION = re.compile(
    r"f\d+ (Sphere|Ellipsoid|Rastrigin|BuecheRastrigin|LinearSlope|AttractiveSector|StepEllipsoid|Rosenbrock|Discus"
    r"|BentCigar|SharpRidge|DifferentPowers|Weierstrass|Schaffers\d+|GriewankRosenbrock|Schwefel|Gallagher\d+|Katsuura"
    r"|LunacekBiRastrigin)(Rotated)?",
    re.IGNORECASE,
)


def ladder_of_format(problem: Problem) -> np.ndarray | None:
    """COCO's targets, if the log format sets the last of them."""
    for ladder in (COCO_TARGETS, COCO_BIOBJECTIVE_TARGETS):
        if problem.target and abs(problem.target - ladder[-1]) <= 1e-5 * ladder[-1]:
            return ladder
    return None


def error_ladder(samples: Samples) -> ErrorLadder | None:
    """COCO's targets, where an option, the format or the metric's name says how far a value is from the optimum."""
    problem, metric = samples.problem, samples.metric
    if not samples.design.has_best_so_far_values:
        return None
    of_format = ladder_of_format(problem)
    if of_format is not None and problem.optimum is None:
        return ErrorLadder(errors=of_format, optimum=0.0, fits=True)
    optimum = (problem.optimum or 0.0) * metric.sign
    errors = samples.values * metric.sign - optimum
    errors = errors[np.isfinite(errors)]
    is_bbob = metric.name == "objective value" and bool(_BBOB_FUNCTION.fullmatch(problem.function))
    if problem.optimum is None:
        is_error = is_bbob or _NAMES_AN_ERROR.fullmatch(metric.name)
        if not is_error or metric.maximize or (errors < -COCO_TARGETS[-1]).any():
            return None
    # A rate of errors, or a cost in whole numbers, would pass only a few of the targets one by one.
    smallest = errors.min(where=errors > 0, initial=np.inf)
    is_fine_grained = bool(smallest < 1 and errors.max() >= WIDE_RANGE * smallest)
    return ErrorLadder(errors=COCO_TARGETS, optimum=optimum, fits=is_bbob or is_fine_grained)


def ladder_from_data(samples: Samples, best: float) -> list[float]:
    """Evenly spaced scores from the median first score down to `best`."""
    scale = observed_scale(samples)
    first_scores = np.sort(samples.values[:, 0] * samples.metric.sign)
    start = float(np.clip(first_scores[len(first_scores) // 2], scale.best, scale.worst))
    steps = replace(scale, worst=start).ladder(LADDER_STEPS)
    # Round targets read better, where rounding moves them by little.
    size_over_range = np.abs(steps).max() / (np.ptp(steps) or 1)
    digits = 3 + int(np.clip(np.log10(size_over_range + 1e-9), 0, 9))
    return list(dict.fromkeys([*(float(f"{step:.{digits}g}") for step in steps[:-1]), best]))
