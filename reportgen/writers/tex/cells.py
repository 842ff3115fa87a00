"""Each algorithm's result on each problem, with its verdict against one of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from reportgen.document.context import Context
from reportgen.model.analysis import counted_verdict
from reportgen.model.design import Design
from reportgen.model.pairs import Pair
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Verdict
from reportgen.text.numbers import digits_for, number


class Mark(Enum):
    """An algorithm's `counted_verdict` against the reference."""

    WIN = auto()
    UNDECIDED = auto()
    LOSS = auto()


@dataclass(frozen=True, kw_only=True)
class Cell:
    """One algorithm on one problem. Texts are empty where they do not apply."""

    median: str = ""
    spread: str = ""
    solved: str = ""
    runs: int = 0
    is_best: bool = False
    mark: Mark | None = None
    is_stale: bool = False  # The runs were not observed at the row's effort.
    is_marked_elsewhere: bool = False  # The mark is of another effort than the numbers.
    is_incomplete: bool = False  # Runs without a result are left out.


@dataclass(frozen=True, kw_only=True)
class ResultCells:
    """`rows` has each problem's cells by algorithm, at the effort of that problem's page."""

    reference: str  # The algorithm that the marks compare with.
    shows_solved_runs: bool  # In place of medians.
    rows: Sequence[Mapping[str, Cell]]


def result_cells(context: Context) -> ResultCells:
    analysis = context.analysis
    reference = analysis.leader or context.algorithms[0]
    shows_solved_runs = analysis.records.design.is_judged_by_success
    rows = [
        _row(result, pairs, reference, shows_solved_runs)
        for result, pairs in zip(analysis.problems, analysis.pairs, strict=True)
    ]
    return ResultCells(reference=reference, shows_solved_runs=shows_solved_runs, rows=rows)


def _row(result: ProblemResult, pairs: Sequence[Pair], reference: str, shows_solved_runs: bool) -> dict[str, Cell]:
    samples, point = result.samples, result.samples.shown
    main, value = samples.main, samples.measures.get("value", samples.main)
    has_result = main.can_lose[:, : point + 1].any(axis=1) & (main.can_win | main.can_lose)[:, point]
    has_value = has_result & value.can_lose[:, : point + 1].any(axis=1)
    solved = result.summary["solved"][:, point]
    medians = np.where(has_value, result.summary["median"][:, point], np.nan)
    median_texts, best_text = _median_texts(medians, samples.metric.sign)
    if shows_solved_runs:
        rates = np.where(has_result, solved / samples.counts, 0)
        is_best = _unless_all_are_level((rates == rates.max()) & (rates > 0), has_result)
        is_observed = main.can_lose[:, point]
    else:
        looks_best = np.array([bool(best_text) and text == best_text for text in median_texts])
        is_best = _unless_all_are_level(looks_best, has_value)
        is_observed = value.can_lose[:, point]
    rivals = {pair.b if pair.a == reference else pair.a: pair for pair in pairs if reference in (pair.a, pair.b)}
    cells = {}
    for i, name in enumerate(samples.algorithms):
        pair, runs = rivals.get(name), int(samples.counts[i])
        cells[name] = Cell(
            median=median_texts[i],
            spread=_spread_text(result, i) if median_texts[i] and runs > 1 else "",
            solved=f"{solved[i]:.0f}" if has_result[i] and not math.isnan(solved[i]) else "",
            runs=runs,
            is_best=bool(is_best[i]),
            mark=_mark(pair, name, samples.design) if pair else None,
            is_stale=bool(has_result[i] and not is_observed[i]),
            is_marked_elsewhere=bool(
                pair and pair.end and pair.end.point != point and not samples.design.is_solved_or_not
            ),
            is_incomplete=name in samples.left_out,
        )
    return cells


def _unless_all_are_level(is_best: np.ndarray, takes_part: np.ndarray) -> np.ndarray:
    return np.zeros_like(is_best) if is_best.sum() == takes_part.sum() else is_best


def _spread_text(result: ProblemResult, algorithm: int) -> str:
    """The interquartile range."""
    place = algorithm, result.samples.shown
    spread = float(result.summary["q3"][place]) - float(result.summary["q1"][place])
    return number(spread, 2 if spread < 99 else 3)


def _median_texts(medians: np.ndarray, sign: float) -> tuple[list[str], str]:
    """Each median as printed, and the best. Those that would look like the best get the digits that tell them apart."""
    finite = medians[np.isfinite(medians)].tolist()
    if not finite:
        return [_median_text(median) for median in medians.tolist()], ""
    digits = digits_for(finite)
    best_first = sorted(set(finite), key=lambda median: sign * median)
    best = best_first[0]
    like_best = [median for median in best_first if number(median, digits) == number(best, digits)]
    more_digits = max(digits, digits_for(like_best[:2]))
    texts = [_median_text(median, more_digits if median in like_best else digits) for median in medians.tolist()]
    return texts, number(best, more_digits)


def _median_text(median: float, digits: int = 4) -> str:
    return "" if math.isnan(median) else number(median, digits)


def _mark(pair: Pair, name: str, design: Design) -> Mark:
    verdict = counted_verdict(pair, design)
    if not verdict.is_claim:
        return Mark.UNDECIDED
    return Mark.WIN if (verdict is Verdict.A) == (name == pair.a) else Mark.LOSS
