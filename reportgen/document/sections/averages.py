"""Mean ranks and normalised scores over the problems that all algorithms share."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from reportgen.document.context import Context
from reportgen.document.parts import (
    Cell,
    Figure,
    Part,
    Table,
    fixed_cell,
    number_cell,
)
from reportgen.document.scope import highest, in_the_end, on_successes, scope, these, with_scope
from reportgen.figures.plots.axes import effort_axis, value_axis
from reportgen.figures.plots.over_problems import banded_curves, forest, rank_curves
from reportgen.model.overall import Aggregates, Ranking
from reportgen.text.lists import counted, listed
from reportgen.text.numbers import MISSING, number, p_is
from reportgen.text.sentences import capitalised

_LASTING, _MOST_SPELLS = 3, 4


def _score_cell(score: float) -> Cell:
    if abs(score) < 100:
        return fixed_cell(round(score, 3) + 0.0, 3)  # Adding zero turns −0 into 0.
    return number_cell(score, 3)


def _bounds_cell(low: float, high: float) -> str:
    if np.isnan(low):
        return MISSING
    return _score_cell(low).followed_by(" to {to}", to=_score_cell(high))


def averages_part(ranks: Ranking, found: Aggregates, context: Context) -> Part:
    names, ends = context.analysis.records.algorithms, ranks.at_end.means
    order = np.argsort(ends, kind="stable").tolist()
    columns = ["Algorithm", "Mean rank"]
    cells: list[list[str]] = [[names[i] for i in order], [fixed_cell(ends[i], 4) for i in order]]
    paragraphs, plates = [" ".join(_on_ranks(ranks, context))], list(_curves(ranks, found, context))
    caption = capitalised(f"{these(len(context.analysis.overall.shared))}{in_the_end(context)}.")
    if found.interquartile_at_end is None or found.median is None:
        paragraphs.append("Normalised scores need values along the runs, and these logs record success.")
    else:
        paragraphs.append(_on_scores(found, found.interquartile_at_end, context))
        where = scope(found.resampled, found.scored)
        caption += f" Intervals are from {context.settings.resamples:,} bootstrap resamples of the {found.resampled}."
        for title, what, estimates in (
            ("Interquartile mean", "mean of the middle half of all runs' scores", found.interquartile_at_end),
            ("Median", "median over problems of the mean score", found.median),
        ):
            columns += [title, f"{context.confidence} interval"]
            cells.append([_score_cell(value) for value in estimates[order, 0]])
            bounds = estimates[order, 1:]
            cells.append([_bounds_cell(low, high) for low, high in bounds])
            panel = forest(title, "normalised score", estimates, names, context.style)
            text = f"The {what}{in_the_end(context)}, with its {context.confidence} interval {where}."
            plates.append(Figure(f"final-{title.lower().replace(' ', '-')}", title, text, panel))
    title = "Ranks and scores" if len(columns) > 2 else "Ranks"
    table = Table("scores", title, caption, columns, list(zip(*cells, strict=True)))
    return Part(title, paragraphs, plates=plates, tables=[table])


def _on_ranks(ranks: Ranking, context: Context) -> Iterator[str]:
    records, overall = context.analysis.records, context.analysis.overall
    count, ends = len(overall.shared), ranks.at_end.means
    by = "success rate" if on_successes(context) else "median " * (not context.single_runs) + records.metric.name
    yield f"On each problem the algorithms are ranked by {by}."
    if count < len(context.places):
        yield f"Only the {count:,} problems on which every algorithm has results are used."
    best, names, several = highest(-ends, context)
    verb = "share" if several else "has"
    yield f"{capitalised(these(count))}, {names} {verb} the best mean rank{in_the_end(context)}, {ends[best]:.2f}."
    if context.caveat:
        yield context.caveat.strip()
    if len(spells := _spells(ranks, context)) > 1:
        yield f"The first place changes with effort: {listed(spells, _MOST_SPELLS)}."
    if not np.isnan(ranks.at_end.p):
        finds = "finds" if ranks.at_end.significant else "does not show"
        unit = ", on each function's mean ranks," * (overall.functions < len(context.places))
        yield (
            f"Friedman's test{unit} {finds} that the final ranks differ on problems like these (χ² = "
            f"{ranks.at_end.chi_square:,.3f} with ties corrected; Iman-Davenport F = {number(float(ranks.at_end.f))}, "
            f"{p_is(float(ranks.at_end.p))}). It does not say which algorithms differ, and decides nothing here."
        ).replace("final ", "final " * context.words.has_axis)
    if stopped := [records.algorithms[i] for i in np.flatnonzero(ranks.at_end.observed_share < 1)]:
        yield (
            f"On some problems the runs of {listed(stopped)} stop before the others'. Their last results stand in the "
            "ranks and averages, which may therefore understate them; the claims allow for that."
        )


def _spells(ranks: Ranking, context: Context) -> list[str]:
    """Who alone has the best mean rank for several efforts in a row, or nothing if that is always the same one."""
    means, efforts = ranks.along.means.round(9), context.analysis.overall.efforts
    firsts = np.where((means == means.min(axis=0)).sum(axis=0) == 1, means.argmin(axis=0), -1).tolist()
    spells = [(first, list(points)) for first, points in groupby(range(len(firsts)), firsts.__getitem__)]
    spells = [(i, at) for i, at in spells if i >= 0 and (len(at) >= _LASTING or at[-1] == len(firsts) - 1)]
    if len({i for i, _ in spells}) < 2:
        return []
    longest = sorted(spells[:-1], key=lambda spell: -len(spell[1]))[: _MOST_SPELLS - 1]
    return [
        context.analysis.records.algorithms[i] + context.words.span(efforts[at[0]], efforts[at[-1]], 1, context.unit)
        for i, at in spells
        if (i, at) in (*longest, spells[-1])
    ]


def _on_scores(found: Aggregates, means: np.ndarray, context: Context) -> str:
    if found.given:
        how = f"Values are normalised by the author's reference scores for {counted(found.scored, 'problem')}."
    else:
        wide = f", on a logarithmic scale for the {found.logarithmic:,} whose values span three decades or more"
        how = (
            f"On each problem the worst value seen scores 0 and the best scores 1{wide * bool(found.logarithmic)} "
            "(--scores gives reference scores instead)."
        )
    top, names, several = highest(means[:, 0], context)
    return (
        f"{how} {capitalised(these(found.scored))}, {names} {'share' if several else 'has'} the highest interquartile "
        f"mean{in_the_end(context)}, {with_scope(means[top], _score_cell, found.resampled, context)}.{context.caveat}"
    )


def _curves(ranks: Ranking, found: Aggregates, context: Context) -> Iterator[Figure]:
    efforts, names, style = context.analysis.overall.efforts, context.analysis.records.algorithms, context.style
    if len(drawn := np.flatnonzero(~np.isnan(ranks.along.means[0]))) > 1:
        at, seen = efforts[drawn], ranks.along.observed_share[:, drawn] >= 0.5
        x = effort_axis(at, context.unit, context.settings)
        panel = rank_curves("Mean rank against effort", x, at, ranks.along.means[:, drawn], seen, names, style)
        caption = "The higher a curve, the better its algorithm ranks at that effort."
        yield Figure("mean-rank", "Mean rank against effort", caption, panel)
    curves = found.interquartile_along
    if curves is not None and len(drawn := np.flatnonzero(~np.isnan(curves[:, 0]).all(axis=0))) > 1:
        at, curves = efforts[drawn], curves[:, :, drawn]
        x, y = effort_axis(at, context.unit, context.settings), value_axis(curves, "normalised score", log_from=np.inf)
        panel = banded_curves("Interquartile mean against effort", x, y, at, curves, names, style)
        caption = (
            f"The interquartile mean of all runs' scores; higher is better. Bands are pointwise {context.confidence} "
            f"intervals {scope(found.resampled, found.scored)}."
        )
        yield Figure("interquartile-mean-curve", "Score against effort", caption, panel)
