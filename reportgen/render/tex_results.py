"""The table that a paper prints: problems by algorithms, with each verdict against one of them."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reportgen.model.analysis import Pair
from reportgen.model.samples import ProblemResult
from reportgen.render import numbers
from reportgen.render.context import PAGES_IN_A_LARGE_STUDY, Context
from reportgen.render.numbers import MISSING, capitalised, digits_for, number
from reportgen.render.tex_tables import Column, column, pieces_source
from reportgen.render.tex_text import escaped, width

NAME = "results"
MOST_CELLS = 6000
MARKS = {"win": r"\rgWin", "undecided": r"\rgOpen", "loss": r"\rgLoss"}


class Cell(NamedTuple):
    """One algorithm on one problem. Texts are empty where they do not apply, and `mark` is a key of `MARKS`.

    `stale` says that the runs were not observed at the row's effort, `elsewhere` that the mark is of another effort.
    """

    median: str = ""
    spread: str = ""
    solved: str = ""
    runs: int = 0
    best: bool = False
    mark: str = ""
    stale: bool = False
    elsewhere: bool = False


@dataclass(frozen=True)
class Results:
    """`rows` has each problem's cells by algorithm, at the effort of that problem's page. Marks are of `reference`'s
    pairs, and `counting` says that the table shows solved runs in place of medians."""

    reference: str
    counting: bool
    rows: Sequence[Mapping[str, Cell]]


def results(context: Context) -> Results:
    analysis, metric = context.analysis, context.analysis.records.metric
    reference, counting = analysis.leader or context.algorithms[0], metric.kind == "found" or not metric.value
    problems = zip(analysis.problems, analysis.pairs, strict=True)
    return Results(reference, counting, [_row(result, pairs, reference, counting) for result, pairs in problems])


def _row(result: ProblemResult, pairs: Sequence[Pair], reference: str, counting: bool) -> dict[str, Cell]:
    samples, at = result.samples, result.samples.shown
    value = samples.measures.get("value", samples.main)
    known = samples.main.observed[:, : at + 1].any(axis=1) & samples.main.usable[:, at]
    valued = known & value.observed[:, : at + 1].any(axis=1)
    medians, solved = np.where(valued, result.summary["median"][:, at], np.nan), result.summary["solved"][:, at]
    order = np.unique(samples.metric.sign * medians[np.isfinite(medians)])
    digits = max(digits_for(order), digits_for(order[:2]))
    texts = ["" if math.isnan(middle) else number(middle, digits) for middle in medians.tolist()]
    if counting:
        rates = np.where(known, solved / samples.counts, 0)
        best = (rates == rates.max()) & (rates > 0)
    else:
        best = np.isin(texts, [number(samples.metric.sign * top, digits) for top in order[:1]])
    if best.sum() == (known if counting else valued).sum():
        best[:] = False  # Where all are level, none is the best.
    rivals = {pair.b if pair.a == reference else pair.a: pair for pair in pairs if reference in (pair.a, pair.b)}
    cells = {}
    for i, name in enumerate(samples.algorithms):
        pair, runs = rivals.get(name), int(samples.counts[i])
        spread = float(result.summary["q3"][i, at]) - float(result.summary["q1"][i, at])
        cells[name] = Cell(
            texts[i],
            number(spread, 2) if texts[i] and runs > 1 else "",
            f"{solved[i]:.0f}" if known[i] and not math.isnan(solved[i]) else "",
            runs,
            bool(best[i]),
            _mark(pair, name) if pair else "",
            stale=bool(known[i] and not (samples.main if counting else value).observed[i, at]),
            elsewhere=bool(pair and pair.end and pair.end.point != at),
        )
    return cells


def _mark(pair: Pair, name: str) -> str:
    if pair.end_verdict not in ("a", "b"):
        return "undecided"
    return "win" if getattr(pair, pair.end_verdict) == name else "loss"


def results_source(found: Results, context: Context) -> str:
    problems, reference = context.analysis.problems, found.reference
    names = [reference, *(name for name in context.algorithms if name != reference)]
    places = list(range(len(problems)))
    if len(places) * len(names) > MOST_CELLS and context.settings.tables != "full":
        places = sorted(context.featured) or places[:PAGES_IN_A_LARGE_STUDY]
    efforts = [numbers.effort(problems[place].samples.efforts[problems[place].samples.shown]) for place in places]
    metric = context.analysis.records.metric
    title = "Solved runs" if found.counting else capitalised(metric.value)
    tested = any(cell.mark for row in found.rows for cell in row.values())
    total = "Wins/undecided/losses" * tested
    if len(problems) == 1:
        cells = [found.rows[0][name] for name in names]
        labels = [column("Algorithm", names, True, total)]
        labels += [column("Runs", [f"{cell.runs:,}" for cell in cells], False)] * (not found.counting)
        head = "Solved" if found.counting else "Median (IQR)" if any(cell.spread for cell in cells) else title
        columns = [_column(head, cells, cells, found.counting)]
        title += context.words.on(problems[0].samples.problem.name)
    else:
        labels = [column("Problem", [problems[place].samples.problem.name for place in places], True, total)]
        labels += [column(capitalised(metric.effort), efforts, False)] * (len(set(efforts)) > 1)
        every = {name: [row.get(name, Cell()) for row in found.rows] for name in names}
        columns = [_column(name, [every[name][i] for i in places], every[name], found.counting) for name in names]
    caption = " ".join(_caption(found, context, places, efforts))
    return pieces_source(NAME, title, caption, labels + columns, len(labels) + 1)


def _column(head: str, cells: Sequence[Cell], counted: Sequence[Cell], counting: bool) -> Column:
    """Number, spread and mark stand in three columns under one head, so that each lines up."""
    mains = [(cell.solved and f"{cell.solved}/{cell.runs}") if counting else cell.median for cell in cells]
    asides = [f"({cell.spread})" * bool(cell.spread and not counting) + "†" * cell.stale for cell in cells]
    sources = []
    for cell, main, aside in zip(cells, mains, asides, strict=True):
        shown = escaped(main or MISSING, 99)
        mark = MARKS.get(cell.mark, "") + r"\rgElsewhere" * cell.elsewhere
        note = escaped(aside.removesuffix("†"), 99) + r"\rgStale" * cell.stale
        sources.append(" & ".join([rf"\rgBest{{{shown}}}" if cell.best else shown, note, mark]))
    marks = Counter(cell.mark for cell in counted if cell.mark)
    room = 1.1 * max(map(width, mains)) + max(map(width, asides)) + (2.0 if marks else 0.6)
    total = "/".join(f"{marks[mark]:,}" for mark in MARKS) if marks else ""
    return Column(head, sources, [room] * len(cells), r"r@{\ }l@{\ }l", total)


def _caption(found: Results, context: Context, places: list[int], efforts: list[str]) -> Iterator[str]:
    metric, words, total = context.analysis.records.metric, context.words, len(found.rows)
    cells = [cell for place in places for cell in found.rows[place].values()]
    when = "at the effort in the second column" if len(set(efforts)) > 1 else f"at {words.with_unit(efforts[0])}"
    when = f", late in the runs: {when}" * words.has_axis
    if found.counting:
        yield escaped(f"The runs that succeeded, out of all runs{when}.")
    else:
        runs = sorted(cell.runs for cell in cells)
        what = f"The median of {numbers.ranged([f'{runs[0]:,}', f'{runs[-1]:,}'])} runs and, in brackets, their "
        what = what + "interquartile range" if runs[-1] > 1 else "The result of a single run"
        yield escaped(f"{what}{when}. {'Higher' if metric.maximize else 'Lower'} is better.")
    if any(cell.best for cell in cells):
        best = "share" if found.counting else "median" if any(cell.spread for cell in cells) else "result"
        yield f"The best {best} is in bold, unless all are level; bold is no test."
    if any(cell.mark for cell in cells):
        yield (
            rf"Marks compare an algorithm with {escaped(found.reference)}"
            + " at the last effort at which both were observed" * words.has_axis
            + r": \rgWin{} it wins, \rgLoss{} it loses, \rgOpen{} undecided, which does not mean equal. "
            rf"Verdicts are at the {escaped(f'{context.settings.alpha:g}')} level, allowing for all "
            + "efforts and " * words.has_axis
            + "comparisons. The last row counts the marks."
        )
    if any(cell.stale for cell in cells):
        yield r"\rgStale\,Not observed at this effort: the last known results."
    if any(cell.elsewhere for cell in cells):
        yield r"\rgElsewhere\,The mark is of another effort than the numbers."
    missing = any(not (cell.solved if found.counting else cell.median) for cell in cells)
    if missing or len(cells) < len(places) * len(context.algorithms):
        yield "A dash means that there is no result."
    if len(places) < total:
        which = f"the {len(places):,} that have a page" if context.featured else f"the first {len(places):,}"
        yield escaped(f"Of {total:,} problems, {which} are shown (--tables full shows all); the totals count all.")
