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
    mean: str
    sd: str
    solved: str
    runs: int


ResultCells = Sequence[Mapping[str, Cell]]


def result_cells(context: Context) -> ResultCells:
    """Each problem's cells by algorithm, at the effort of that problem's page."""
    return [_row(result) for result in context.analysis.problems]


def _row(result: ProblemResult) -> dict[str, Cell]:
    samples, point = result.samples, result.samples.shown
    main, value = samples.main, samples.measures.get("value", samples.main)
    has_result = main.can_lose[:, : point + 1].any(axis=1) & (main.can_win | main.can_lose)[:, point]
    has_value = has_result & value.can_lose[:, : point + 1].any(axis=1)
    solved = result.summary["solved"][:, point]
    sign, summary = samples.metric.sign, {key: result.summary[key][:, point] for key in ("median", "mean", "sd")}
    has_failed_run = np.logical_or.reduceat(np.isinf(samples.values[:, point]), samples.bounds[:-1])
    medians, means = (
        _centre_texts(np.where(has_value, centres, np.nan), sign)
        for centres in (summary["median"], np.where(has_failed_run, sign * np.inf, summary["mean"]))
    )
    return {
        name: Cell(
            median=medians[i],
            mean=means[i],
            sd=number(summary["sd"][i], 3) if means[i] else "",
            solved=f"{solved[i]:.0f}" if has_result[i] and not math.isnan(solved[i]) else "",
            runs=int(samples.counts[i]),
        )
        for i, name in enumerate(samples.algorithms)
    }


def _centre_texts(centres: np.ndarray, sign: float) -> list[str]:
    """Those that would look like the best get the digits that tell them apart."""
    best_first = sorted(set(centres[np.isfinite(centres)].tolist()), key=lambda centre: sign * centre)
    digits = digits_for(best_first)
    like_best = [centre for centre in best_first if number(centre, digits) == number(best_first[0], digits)]
    more_digits = max(digits, digits_for(like_best[:2]))
    return [
        "" if math.isnan(centre) else number(centre, more_digits if centre in like_best else digits)
        for centre in centres.tolist()
    ]
