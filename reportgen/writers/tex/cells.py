"""Each algorithm's result on each problem, as a paper's text quotes it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.document.context import Context
from reportgen.model.samples import ProblemResult
from reportgen.text.numbers import digits_for, number


@dataclass(frozen=True, kw_only=True)
class Cell:
    """One algorithm on one problem. Texts are empty where they do not apply."""

    median: str
    solved: str
    runs: int


@dataclass(frozen=True, kw_only=True)
class ResultCells:
    """`rows` has each problem's cells by algorithm, at the effort of that problem's page."""

    rows: Sequence[Mapping[str, Cell]]


def result_cells(context: Context) -> ResultCells:
    return ResultCells(rows=[_row(result) for result in context.analysis.problems])


def _row(result: ProblemResult) -> dict[str, Cell]:
    samples, point = result.samples, result.samples.shown
    main, value = samples.main, samples.measures.get("value", samples.main)
    has_result = main.can_lose[:, : point + 1].any(axis=1) & (main.can_win | main.can_lose)[:, point]
    has_value = has_result & value.can_lose[:, : point + 1].any(axis=1)
    solved = result.summary["solved"][:, point]
    medians = _median_texts(np.where(has_value, result.summary["median"][:, point], np.nan), samples.metric.sign)
    return {
        name: Cell(
            median=medians[i],
            solved=f"{solved[i]:.0f}" if has_result[i] and not math.isnan(solved[i]) else "",
            runs=int(samples.counts[i]),
        )
        for i, name in enumerate(samples.algorithms)
    }


def _median_texts(medians: np.ndarray, sign: float) -> list[str]:
    """Those that would look like the best get the digits that tell them apart."""
    best_first = sorted(set(medians[np.isfinite(medians)].tolist()), key=lambda median: sign * median)
    digits = digits_for(best_first)
    like_best = [median for median in best_first if number(median, digits) == number(best_first[0], digits)]
    more_digits = max(digits, digits_for(like_best[:2]))
    return [
        "" if math.isnan(median) else number(median, more_digits if median in like_best else digits)
        for median in medians.tolist()
    ]
