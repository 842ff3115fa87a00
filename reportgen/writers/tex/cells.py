"""Each algorithm's result on each problem, with its verdict against one of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.document.context import Context
from reportgen.model.pairs import Pair
from reportgen.model.samples import ProblemResult
from reportgen.text.numbers import digits_for, number


class Cell(NamedTuple):
    """One algorithm on one problem. Texts are empty where they do not apply, and `mark` is its verdict.

    `stale` says that the runs were not observed at the row's effort, `elsewhere` that the mark is of another effort,
    and `incomplete` that runs without a result are left out.
    """

    median: str = ""
    spread: str = ""
    solved: str = ""
    runs: int = 0
    best: bool = False
    mark: str = ""
    stale: bool = False
    elsewhere: bool = False
    incomplete: bool = False


@dataclass(frozen=True)
class Results:
    """`rows` has each problem's cells by algorithm, at the effort of that problem's page. Marks are of `reference`'s
    pairs, and `counting` says that the table shows solved runs in place of medians."""

    reference: str
    counting: bool
    rows: Sequence[Mapping[str, Cell]]


def results(context: Context) -> Results:
    analysis, design = context.analysis, context.analysis.records.design
    reference, counting = analysis.leader or context.algorithms[0], design.is_judged_by_success
    problems = zip(analysis.problems, analysis.pairs, strict=True)
    return Results(reference, counting, [_row(result, pairs, reference, counting) for result, pairs in problems])


def _row(result: ProblemResult, pairs: Sequence[Pair], reference: str, counting: bool) -> dict[str, Cell]:
    samples, at = result.samples, result.samples.shown
    value = samples.measures.get("value", samples.main)
    known = samples.main.can_lose[:, : at + 1].any(axis=1) & (samples.main.can_win | samples.main.can_lose)[:, at]
    valued = known & value.can_lose[:, : at + 1].any(axis=1)
    medians, solved = np.where(valued, result.summary["median"][:, at], np.nan), result.summary["solved"][:, at]
    texts, top = _median_texts(medians, samples.metric.sign)
    if counting:
        rates = np.where(known, solved / samples.counts, 0)
        best = (rates == rates.max()) & (rates > 0)
    else:
        best = np.array([bool(top) and text == top for text in texts])
    if best.sum() == (known if counting else valued).sum():
        best[:] = False  # Where all are level, none is the best.
    rivals = {pair.b if pair.a == reference else pair.a: pair for pair in pairs if reference in (pair.a, pair.b)}
    cells = {}
    for i, name in enumerate(samples.algorithms):
        pair, runs = rivals.get(name), int(samples.counts[i])
        spread = float(result.summary["q3"][i, at]) - float(result.summary["q1"][i, at])
        cells[name] = Cell(
            texts[i],
            number(spread, 2 if spread < 99 else 3) if texts[i] and runs > 1 else "",
            f"{solved[i]:.0f}" if known[i] and not math.isnan(solved[i]) else "",
            runs,
            bool(best[i]),
            _mark(pair, name) if pair else "",
            stale=bool(known[i] and not (samples.main if counting else value).can_lose[i, at]),
            elsewhere=bool(pair and pair.end and pair.end.point != at),
            incomplete=name in samples.left_out,
        )
    return cells


def _median_texts(medians: np.ndarray, sign: float) -> tuple[list[str], str]:
    """Each median as printed, and the best. Those that would look like the best get the digits that tell them apart."""
    finite = medians[np.isfinite(medians)].tolist()
    if not finite:
        return ["" if math.isnan(middle) else number(middle) for middle in medians.tolist()], ""
    digits, (top, *rest) = digits_for(finite), sorted(set(finite), key=lambda middle: sign * middle)
    close = {top, *(middle for middle in rest if number(middle, digits) == number(top, digits))}
    more = max(digits, digits_for(sorted(close, key=lambda middle: sign * middle)[:2]))
    texts = ["" if math.isnan(m) else number(m, more if m in close else digits) for m in medians.tolist()]
    return texts, number(top, more)


def _mark(pair: Pair, name: str) -> str:
    if pair.winner_at_end is None:
        return "undecided"
    return "win" if pair.winner_at_end == name else "loss"
