"""The tables and figures that set several metrics side by side."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from reportgen.document.context import Context
from reportgen.document.front.several_metrics import at_the_end, opposite_verdicts
from reportgen.document.parts import (
    Cell,
    Figure,
    Part,
    Section,
    Sentence,
    Table,
    Topic,
    count_cell,
    fixed_cell,
    number_cell,
)
from reportgen.figures.panel import FULL_WIDTH, HALF_WIDTH
from reportgen.figures.plots.trade_off import trade_off
from reportgen.model.metrics import Scorecard, Scores, Typical
from reportgen.text.lists import prose_list
from reportgen.text.numbers import MISSING, digits_for
from reportgen.text.sentences import paragraph

_MOST_ALGORITHMS = 8
_MOST_COLUMNS = 7
_LETTERS_ACROSS = 114
_MOST_ROWS = 60
_FIGURE_NAMES = {Typical.MEDIAN: "median", Typical.GEOMETRIC_MEAN: "geometric mean", Typical.MEAN_RANK: "mean rank"}


def scorecard_section(scorecard: Scorecard, sentences: Sequence[Sentence], context: Context) -> Section:
    figures = list(_trade_offs(scorecard, context))[:2]
    return Section(
        "Findings", [Part(items=sentences, tables=scorecard_tables(scorecard, context)), Part(plates=figures)]
    )


def _shown_algorithms(scorecard: Scorecard, context: Context) -> list[str]:
    """All, or of many the best of each metric, the non-dominated, and the best on the main metric."""
    figures = [scores.losing_figures for scores in scorecard.scores]
    chosen = chain(
        filter(None, [context.analysis.settings.focus, *(scores.best for scores in scorecard.scores)]),
        (scorecard.algorithms[np.nanargmin(own)] for own in figures if not np.isnan(own).all()),
        (name for name in context.by_balance_of_wins if name in scorecard.non_dominated),
        context.by_balance_of_wins,
        scorecard.algorithms,
    )
    return sorted(list(dict.fromkeys(chosen))[:_MOST_ALGORITHMS], key=context.style.index)


def scorecard_tables(scorecard: Scorecard, context: Context, most_columns: int | None = None) -> list[Table]:
    """One table, or several where the metrics are too many for the page's width."""
    names, tables = _shown_algorithms(scorecard, context), []
    places = [scorecard.algorithms.index(name) for name in names]
    most_columns = most_columns or _columns_that_fit(scorecard, names)
    for first in range(0, len(scorecard.scores), most_columns):
        metrics = scorecard.scores[first : first + most_columns]
        table = Table(
            f"scorecard-{first // most_columns + 1}" if first else "scorecard",
            title="Scorecard, continued" if first else "Scorecard",
            caption="" if first else _caption(scorecard, len(names), context),
            columns=["Algorithm", *map(_heading, metrics)],
            rows=[
                (name, *(_score_cell(scores, place, name) for scores in metrics))
                for name, place in zip(names, places, strict=True)
            ],
            keyed=True,
            topic=Topic("scorecard", metric=metrics[0].metric) if first else None,
        )
        tables.append(table)
    return tables


def _columns_that_fit(scorecard: Scorecard, names: Sequence[str]) -> int:
    """A heading may break at a space, and a cell may not."""
    words = [word for scores in scorecard.scores for word in scores.metric.split()]
    cells = [
        _score_cell(scores, scorecard.algorithms.index(name), name) for scores in scorecard.scores for name in names
    ]
    room = _LETTERS_ACROSS - min(max(map(len, ["Algorithm", *names])), _LETTERS_ACROSS // 3)
    return max(1, min(_MOST_COLUMNS, room // (max(map(len, [*words, *cells])) + 2)))


def _heading(scores: Scores) -> str:
    """A rank of 2.67 under "seconds" would pass for a time."""
    return f"{scores.metric} (rank)" if scores.typical is Typical.MEAN_RANK else f"{scores.metric} "


def _score_cell(scores: Scores, place: int, name: str) -> Cell:
    figure = float(scores.figures[place])
    if math.isnan(figure):
        cell = Cell(MISSING)
    elif scores.typical is Typical.MEAN_RANK:
        cell = fixed_cell(figure, 2)
    else:
        cell = number_cell(figure, digits_for(scores.figures))
    wins, losses = count_cell(scores.wins[place]), count_cell(scores.losses[place])
    cell = cell.followed_by(" ({wins}–{losses})", wins=wins, losses=losses)
    return cell.after_mark("* ") if name == scores.best else cell


def _caption(scorecard: Scorecard, shown: int, context: Context) -> str:
    metrics: dict[Typical, list[str]] = defaultdict(list)
    for scores in scorecard.scores:
        metrics[scores.typical].append(scores.metric)
    meanings = {
        Typical.MEDIAN: "the median",
        Typical.GEOMETRIC_MEAN: "the geometric mean of the problems' medians",
        Typical.MEAN_RANK: "the mean rank (1 is best)",
    }
    figures = [
        meanings[typical] + (f" for {prose_list(names, 4)}" if len(metrics) > 1 else "")
        for typical, names in metrics.items()
    ]
    incomplete = [each.label for each in context.metrics if each.with_runs_left_out]
    total = len(scorecard.algorithms)
    return paragraph(
        f"Each cell gives {prose_list(figures)}{at_the_end(context, pairwise=False)}.",
        "In brackets are the comparisons won and lost" + (" on single problems." if len(context.places) > 1 else "."),
        f"Only those with {focus} were made." if (focus := context.analysis.settings.focus) and total > 2 else "",
        "* marks an algorithm that is shown to beat all others." if any(each.best for each in scorecard.scores) else "",
        f"These are {shown} of the {total:,} algorithms; scorecard.csv has all." if shown < total else "",
        f"The figures for {prose_list(incomplete, 4)} leave out runs that have no result there." if incomplete else "",
    )


def _trade_offs(scorecard: Scorecard, context: Context) -> Iterator[Figure]:
    """Those with the longest fronts come first, since there the metrics pull apart."""
    main, *further = scorecard.scores
    fronts = {place: front for place, front in enumerate(scorecard.fronts) if front and len(scorecard.algorithms) > 1}
    width = FULL_WIDTH if len(fronts) == 1 else HALF_WIDTH
    for place in sorted(fronts, key=lambda place: -len(fronts[place])):
        scores = further[place]
        labels = [f"{each.metric}, {_FIGURE_NAMES[each.typical]}" for each in (main, scores)]
        yield Figure(
            f"trade-off-{place + 2}",
            title=f"The trade-off between {main.metric} and {scores.metric}",
            caption="Up and to the right is better. A filled point is non-dominated on these two, as observed.",
            panel=trade_off(main, scores, labels, scorecard.algorithms, fronts[place], context.style, width),
            topic=Topic("trade-off", metric=scores.metric),
        )


def comparison_parts(scorecard: Scorecard, context: Context) -> Iterator[Part]:
    """What the first page has no room for: every disagreement, and the other trade-offs."""
    if disagreements := scorecard.disagreements:
        rows = [(each.problem or "All problems", opposite_verdicts(each)) for each in disagreements[:_MOST_ROWS]]
        columns = ["Problem", "Verdicts"]
        start = 0 if len(context.places) > 1 else 1
        caption = paragraph(
            f"The pairs in which each side wins on some metric{at_the_end(context)}.",
            "The file disagreements.csv has all in full.",
        )
        table = Table(
            "disagreements",
            title="Opposite verdicts",
            caption=caption,
            columns=columns[start:],
            rows=[row[start:] for row in rows],
            remarks=1 - start,
        )
        yield Part("Where the metrics disagree", tables=[table], anchor="disagreements")
    if figures := list(_trade_offs(scorecard, context))[2:]:
        yield Part("More trade-offs", plates=figures)
