"""By how much values changed, in percent of what they were."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from reportgen.analysis.per_problem.effects import margin_for
from reportgen.model.changes import BEFORE, NOW, Percent
from reportgen.model.samples import Samples
from reportgen.settings import Settings
from reportgen.stats.effect import hodges_lehmann
from reportgen.stats.relabelling.handicap import MOST_RUNS, Race, handicap
from reportgen.stats.relabelling.stratified import strata_of


@dataclass(frozen=True, kw_only=True)
class Amounts:
    """One problem's values and run ids, each as (now, before). A failed run is infinite in the bad direction."""

    values: tuple[np.ndarray, np.ndarray]
    ids: tuple[Sequence[object], Sequence[object]]
    sign: float


def amounts_at(samples: Samples, point: int) -> Amounts:
    """The values at a grid point or, where the logs hold none, the efforts to success."""
    has_values = samples.design.has_values
    values = samples.values[:, point] if has_values else samples.solved_at
    now, before = samples.rows(NOW), samples.rows(BEFORE)
    return Amounts(
        values=(values[now], values[before]),
        ids=(samples.runs[now], samples.runs[before]),
        sign=samples.metric.sign if has_values else 1.0,
    )


def percent_change(problems: Sequence[Amounts], settings: Settings) -> Percent:
    """The typical change over these problems, which resembles a median, by the ranks that the tests use.

    Positive values are compared by their ratio. Otherwise the shift is taken as a share of the baseline's median.
    A problem whose values are all zero, in both weeks, has no percentage and is passed over.
    """
    problems = [each for each in problems if any(side.any() for side in each.values)]
    signs = {each.sign for each in problems}
    if len(signs) != 1:
        return Percent()
    sign, finite = signs.pop(), np.concatenate([side[np.isfinite(side)] for each in problems for side in each.values])
    is_ratio = bool((finite > 0).all())
    units = [1.0 if is_ratio else abs(median(each.values[BEFORE])) for each in problems]
    if not len(finite) or not all(0 < unit < np.inf for unit in units):
        return Percent()
    scores = [
        [
            np.where(np.isfinite(side), sign * (np.log(np.abs(side)) if is_ratio else side / unit), np.inf)
            for side in each.values
        ]
        for each, unit in zip(problems, units, strict=True)
    ]
    with np.errstate(over="ignore"):
        shifts = sign * np.array(_rise(scores, problems, settings))
        estimate, *limits = (100 * (np.expm1(shifts) if is_ratio else shifts)).round(9).tolist()
    return Percent(estimate + 0.0, min(limits), max(limits))


def median(values: np.ndarray) -> float:
    """It is infinite if half of the values are."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2]) / 2 + float(ordered[len(values) // 2]) / 2


def _rise(scores: Sequence[Sequence[np.ndarray]], problems: Sequence[Amounts], settings: Settings) -> tuple[float, ...]:
    """By how much the new scores lie above the old, and the ends of the interval."""
    if len(scores) == 1 and not settings.paired and max(map(len, scores[0])) <= MOST_RUNS:
        return hodges_lehmann(scores[0][NOW], scores[0][BEFORE], 1 - settings.alpha)

    def lead_of(own: int, other: int) -> tuple[float, float]:
        ids = ([each.ids[side] for each in problems] for side in (own, other))
        race = Race(
            scores=np.concatenate([each[side] for each in scores for side in (own, other)])[None],
            timeouts=np.full((1, len(scores), 2), np.inf),
            strata=strata_of(*ids, independent=settings.independent, paired=settings.paired),
        )
        estimate, low = handicap(race, float(-ndtri(settings.alpha / 2)))
        return float(estimate[0]), float(low[0])

    estimate, low = lead_of(BEFORE, NOW)
    return estimate, low, -lead_of(NOW, BEFORE)[1]


def is_within_margin(margin: str, percent: Percent, problems: Sequence[Amounts], alpha: float) -> bool:
    """Whether the whole interval lies within the margin. One in units must hold it on the problem of largest values.

    Where the change has no percentage, the interval of each problem's own shift must lie within it.
    """
    if np.isnan(percent.estimate):
        return all(is_shift_within(margin, *each.values, alpha) for each in problems)
    reach = max(abs(percent.low), abs(percent.high))
    if margin.endswith("%"):
        return reach <= float(margin[:-1])
    medians = [abs(median(each.values[BEFORE])) for each in problems]
    return reach / 100 * max(filter(np.isfinite, medians), default=np.inf) <= float(margin)


def is_shift_within(margin: str, now: np.ndarray, before: np.ndarray, alpha: float) -> bool:
    shift = hodges_lehmann(now, before, 1 - alpha)
    return max(-shift.low, shift.high) <= margin_for(margin, before)


def typical_values(problems: Sequence[Amounts]) -> tuple[float, float]:
    """Now and before: the median on one problem, or the geometric mean of positive medians on several.

    That mean leaves out the problems that stay at zero or unsolved. Problems that differ in direction have none.
    """
    medians = np.array([[median(side) for side in each.values] for each in problems])
    if len(problems) > 1:
        medians = medians[~((medians == 0).all(axis=1) | np.isinf(medians).all(axis=1))]
        if not len(medians) or len({each.sign for each in problems}) > 1:
            return np.nan, np.nan
        medians = np.exp(np.log(np.where(medians > 0, medians, np.nan)).mean(axis=0, keepdims=True))
    return float(medians[0, NOW]), float(medians[0, BEFORE])
