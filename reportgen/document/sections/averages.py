"""Mean ranks and normalised scores over the problems that all algorithms share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.document.context import MOST_PAIRS, Context
from reportgen.document.parts import (
    Cell,
    Figure,
    Part,
    Table,
    fixed_cell,
    interval_cell,
    number_cell,
)
from reportgen.document.scope import (
    highest_of,
    in_the_end,
    lost_runs_count_as,
    on_solve_times,
    on_successes,
    on_these_problems,
    on_which_problems,
    percent_for,
    with_scope,
)
from reportgen.figures.plots.axes import effort_axis, value_axis
from reportgen.figures.plots.over_problems import banded_curves, forest, rank_curves, score_profile
from reportgen.figures.style import MOST_IN_DETAIL
from reportgen.model.overall import Aggregates, MeanRanks, Ranking, Spell
from reportgen.text.lists import count_of, prose_list
from reportgen.text.numbers import MISSING, fixed_point, number, p_is
from reportgen.text.sentences import capitalise, paragraph

_MOST_SPELLS = 4


@dataclass(frozen=True, kw_only=True)
class _Average:
    """An average of the normalised scores. `estimates` has (value, low, high) for each algorithm."""

    figure_name: str
    title: str
    meaning: str
    estimates: np.ndarray


def _score_cell(score: float) -> Cell:
    if abs(score) < 100:
        shown = fixed_cell(round(score, 3) + 0.0, 3)  # Adding zero turns −0 into 0.
        return Cell(shown, score, shown.digits)
    return number_cell(score, 3)


def _bounds_cell(low: float, high: float) -> str:
    if np.isnan(low):
        return MISSING
    return _score_cell(low).followed_by(" to {to}", to=_score_cell(high))


def averages_part(ranks: Ranking, aggregates: Aggregates, context: Context) -> Part:
    averages = _averages(aggregates)
    on_scores = [_score_paragraph(aggregates, averages[0].estimates, context)] if averages else []
    figures = [
        *_rank_curves(ranks, context),
        *_score_curves(aggregates, context),
        *(_average_figure(average, aggregates, context) for average in averages),
        *_profile_figures(aggregates, context),
    ]
    tables = [_scores_table(ranks, aggregates, averages, context)]
    if aggregates.resampled == "runs" and len(aggregates.pairs) <= MOST_PAIRS:
        tables.append(_improvement_table(aggregates, context))
    on_ranks = paragraph(*_rank_sentences(ranks, context))
    return Part(tables[0].title, paragraphs=[on_ranks, *on_scores], plates=figures, tables=tables)


def improvement_cell(estimate: np.ndarray) -> Cell:
    spell = percent_for(estimate)
    return interval_cell(estimate, lambda share: Cell(spell(share), share))


def improvement_caption(aggregates: Aggregates, context: Context) -> str:
    return (
        "The probability of improvement is the chance that a run of the first beats a run of the second"
        f"{in_the_end(context)}, ties counting half, with its unadjusted {context.confidence} interval "
        f"{on_which_problems(aggregates.resampled, len(context.analysis.overall.shared))}."
    )


def _why_chances_differ(aggregates: Aggregates, context: Context) -> str:
    """Why this is not the chance that is tested on these problems, if the two differ by enough to show."""
    overall, names = context.analysis.overall, context.analysis.records.algorithms
    chances = zip(aggregates.pairs.tolist(), aggregates.improvement[0].tolist(), strict=True)
    logged = {(names[a], names[b]): chance for (a, b), chance in chances}
    tested = [each for each in overall.suite if each.at_end]
    if all(abs(each.prob_a_better - logged[each.a, each.b]) < 0.005 for each in tested):
        return ""
    reasons = ["takes each run's last result as logged, even if the run is unfinished or stops early"]
    if context.with_runs_left_out:
        reasons.append("leaves out runs without a result")
    if len(overall.shared) < len(context.places):
        reasons.append("uses only the problems that all algorithms ran")
    if context.settings.paired:
        reasons.append("ignores the pairing")
    return (
        "It differs from the tested chance, which gives a leader no benefit of any doubt: "
        f"this one {'; it '.join(reasons)}."
    )


def _improvement_table(aggregates: Aggregates, context: Context) -> Table:
    names = context.analysis.records.algorithms
    chances = zip(aggregates.pairs.tolist(), aggregates.improvement.T, strict=True)
    return Table(
        "improvement",
        title="Probability of improvement",
        caption=paragraph(
            improvement_caption(aggregates, context),
            "It takes all runs as independent, and no verdict rests on it.",
            _why_chances_differ(aggregates, context),
        ),
        columns=["First", "Second", "Probability of improvement"],
        rows=[(names[a], names[b], improvement_cell(chance)) for (a, b), chance in chances],
        labels=2,
    )


def _averages(aggregates: Aggregates) -> list[_Average]:
    """The interquartile mean and then the median of medians, or nothing in a study without values."""
    if aggregates.interquartile_at_end is None or aggregates.median_of_medians is None:
        return []
    return [
        _Average(
            figure_name="final-interquartile-mean",
            title="Interquartile mean",
            meaning="mean of the middle half of all runs' scores",
            estimates=aggregates.interquartile_at_end,
        ),
        _Average(
            figure_name="final-median",
            title="Median of medians",
            meaning="median over problems of the median score",
            estimates=aggregates.median_of_medians,
        ),
    ]


def _scores_table(ranks: Ranking, aggregates: Aggregates, averages: Sequence[_Average], context: Context) -> Table:
    columns = ["Algorithm", "Mean rank"]
    for average in averages:
        columns += [average.title, f"{context.confidence} interval"]
    rows = []
    for algorithm in np.argsort(ranks.at_end.means, kind="stable").tolist():
        row = [context.analysis.records.algorithms[algorithm], fixed_cell(ranks.at_end.means[algorithm], 2)]
        for average in averages:
            score, low, high = average.estimates[algorithm]
            row += [_score_cell(score), _bounds_cell(low, high)]
        rows.append(tuple(row))
    caption = f"The figures are taken {on_these_problems(len(context.analysis.overall.shared))}{in_the_end(context)}."
    if averages and aggregates.scored < len(context.analysis.overall.shared):
        caption += f" Scores are of the {count_of(aggregates.scored, 'problem')} with reference scores."
    if averages:
        caption += (
            f" Intervals are from {context.settings.resamples:,} bootstrap resamples of the {aggregates.resampled}."
        )
    title = "Ranks and scores" if averages else "Ranks"
    return Table("scores", title=title, caption=caption, columns=columns, rows=rows, keyed=True)


def _rank_sentences(ranks: Ranking, context: Context) -> Iterator[str]:
    problems, mean_ranks = len(context.analysis.overall.shared), ranks.at_end.means
    yield f"On each problem the algorithms are ranked by {_ranking_criterion(context)}."
    if problems < len(context.places):
        yield f"Ranks use only the {count_of(problems, 'problem')} on which every algorithm has results."
    best, names, is_tie = highest_of(-mean_ranks, context)
    verb = "share" if is_tie else "has"
    yield (
        f"{capitalise(on_these_problems(problems))}, {names} {verb} the best mean rank{in_the_end(context)}, "
        f"{fixed_point(mean_ranks[best], 2)}.{context.caveat}"
    )
    spells = ranks.first_places
    if len({spell.algorithm for spell in spells}) > 1:
        yield _first_place_sentence(spells, context)
    if not np.isnan(ranks.at_end.p):
        yield _friedman_sentences(ranks.at_end, context)
    stopped = [context.analysis.records.algorithms[i] for i in np.flatnonzero(ranks.at_end.observed_share < 1)]
    if stopped:
        yield (
            f"On some problems the runs of {prose_list(stopped)} stop before the others'. Their last results stand "
            "in the ranks and averages, which may therefore understate them; the claims allow for that."
        )


def _ranking_criterion(context: Context) -> str:
    if on_solve_times(context):
        median = "" if context.single_runs else "median "
        return f"their {median}effort to solve it, with unsolved runs worst, and at each effort by success rate"
    if on_successes(context):
        return "their success rate"
    return "their value" if context.single_runs else "their median value"


def _friedman_sentences(test: MeanRanks, context: Context) -> str:
    pools_dimensions = context.analysis.overall.functions < len(context.places)
    subject = "Friedman's test, on each function's mean ranks," if pools_dimensions else "Friedman's test"
    finds = "finds" if test.significant else "does not show"
    ranks = "final ranks" if context.words.has_axis else "ranks"
    figures = (
        f"χ² = {number(float(test.chi_square))} with ties corrected; "
        f"Iman-Davenport F = {number(float(test.f))}, {p_is(float(test.p))}"
    )
    if test.significant and not any(lead.at_end for lead in context.analysis.overall.leads):
        return (
            f"{subject} has a small p for the {ranks} ({figures}). That p is approximate and is about all algorithms "
            "at once, so no claim on problems like these follows from it."
        )
    return (
        f"{subject} {finds} that the {ranks} differ on problems like these ({figures}). "
        "It does not say which algorithms differ, and no verdict rests on it."
    )


def _first_place_sentence(spells: Sequence[Spell], context: Context) -> str:
    """Names the longest spells and the last one, in the order of effort."""
    names, efforts = context.analysis.records.algorithms, context.analysis.overall.efforts
    *earlier, last = spells
    longest = sorted(earlier, key=lambda spell: -len(spell.points))[: _MOST_SPELLS - 1]
    phrases, by_what = [], " in success rate" if on_solve_times(context) else ""
    for spell in sorted([*longest, last], key=lambda spell: spell.points[0]):
        span = context.words.span(efforts[spell.points[0]], efforts[spell.points[-1]], unit=context.unit)
        phrases.append(f"{names[spell.algorithm]}{span}")
    return f"The first place{by_what} changes with effort: it goes to {prose_list(phrases, _MOST_SPELLS)}."


def _score_paragraph(aggregates: Aggregates, interquartile_means: np.ndarray, context: Context) -> str:
    best, names, is_tie = highest_of(interquartile_means[:, 0], context)
    verb = "share" if is_tie else "has"
    score = with_scope(interquartile_means[best], _score_cell, aggregates.resampled, context)
    return paragraph(
        _normalisation_sentence(aggregates),
        f"{capitalise(on_these_problems(aggregates.scored))}, {names} {verb} the highest "
        f"interquartile mean{in_the_end(context)}, {score}.{context.caveat}",
    )


def _normalisation_sentence(aggregates: Aggregates) -> str:
    if aggregates.given:
        return f"Values are normalised by the author's reference scores for {count_of(aggregates.scored, 'problem')}."
    scale = ""
    if aggregates.logarithmic:
        problems = count_of(aggregates.logarithmic, "problem") if aggregates.logarithmic > 1 else "one problem"
        scale = f", on a logarithmic scale for the {problems} whose values span three decades or more"
    return f"On each problem the worst value seen scores 0 and the best scores 1{scale}."


def _rank_curves(ranks: Ranking, context: Context) -> Iterator[Figure]:
    drawn = np.flatnonzero(~np.isnan(ranks.along.means[0]))
    if len(drawn) < 2:
        return
    title, names = "Mean rank against effort", context.analysis.records.algorithms
    efforts = context.analysis.overall.efforts[drawn]
    mostly_observed = ranks.along.is_mostly_observed[:, drawn]
    x = effort_axis(efforts, context.unit, context.settings)
    panel = rank_curves(title, x, efforts, ranks.along.means[:, drawn], mostly_observed, names, context.style)
    caption = "The higher a curve, the better its algorithm ranks at that effort."
    yield Figure("mean-rank", title=title, caption=caption, panel=panel)


def _score_curves(aggregates: Aggregates, context: Context) -> Iterator[Figure]:
    if aggregates.interquartile_along is None:
        return
    drawn = np.flatnonzero(~np.isnan(aggregates.interquartile_along[:, 0]).all(axis=0))
    if len(drawn) < 2:
        return
    names, efforts = context.analysis.records.algorithms, context.analysis.overall.efforts[drawn]
    curves = aggregates.interquartile_along[:, :, drawn]
    x = effort_axis(efforts, context.unit, context.settings)
    y = value_axis(curves, "normalised score", log_from=np.inf)
    panel = banded_curves("Interquartile mean against effort", x, y, efforts, curves, names, context.style)
    caption = (
        f"Each curve is the interquartile mean of all runs' scores; higher is better. Bands are pointwise "
        f"{context.confidence} intervals {on_which_problems(aggregates.resampled, aggregates.scored)}."
    )
    yield Figure("interquartile-mean-curve", title="Score against effort", caption=caption, panel=panel)


def _average_figure(average: _Average, aggregates: Aggregates, context: Context) -> Figure:
    names = context.analysis.records.algorithms
    panel = forest(average.title, "normalised score", average.estimates, names, context.style)
    where = on_which_problems(aggregates.resampled, aggregates.scored)
    caption = f"Each point is the {average.meaning}{in_the_end(context)}, with a {context.confidence} interval {where}."
    return Figure(average.figure_name, title=average.title, caption=caption, panel=panel)


def _profile_figures(aggregates: Aggregates, context: Context) -> Iterator[Figure]:
    """Without the user's scores, 1 is only the best value seen, and no optimum."""
    if not (profile := aggregates.profile):
        return
    names, end = context.analysis.records.algorithms, in_the_end(context)
    where, lost = on_which_problems(aggregates.resampled, aggregates.scored), lost_runs_count_as("failed", context)
    caption = paragraph(
        f"Each curve is the share of runs that score above τ{end}; higher is better.",
        f"Bands are pointwise {context.confidence} intervals {where}." if len(names) <= MOST_IN_DETAIL else "",
        "" if aggregates.given else "Scores run from the worst to the best value seen in this study.",
        lost,
    )
    panel = score_profile(profile.thresholds, profile.shares, names, context.style)
    yield Figure("score-profile", title="Score profile", caption=caption, panel=panel, tells_of_lost_runs=True)

    title = "Optimality gap" if aggregates.given else "Gap to the best value seen"
    has_failures = lost or any(result.samples.failed.any() for result in context.analysis.problems)
    caption = paragraph(
        f"Each point is the mean amount by which a run's score falls short of 1{end}, with a {context.confidence} "
        f"interval {where}; lower is better.",
        "" if aggregates.given else "This is the optimality gap with the best value seen in place of an optimum.",
        "A failed run scores 0, or as the worst run on its problem if that is less." if has_failures else "",
        lost,
    )
    panel = forest(
        title,
        "optimality gap" if aggregates.given else "gap in normalised score",
        profile.gaps,
        names,
        context.style,
        lowest_first=True,
    )
    yield Figure("optimality-gap", title=title, caption=caption, panel=panel, tells_of_lost_runs=True)
