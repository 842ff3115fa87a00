"""The first page of a report of several metrics: who is best on which, where they disagree, and the trade-off."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress

import numpy as np

from reportgen.document.context import Context
from reportgen.document.findings import cautions, opening_findings
from reportgen.document.further_metrics import sentence_of_metric
from reportgen.document.lost_runs import lost_run_findings
from reportgen.document.parts import Cell, Figure, Part, Section, Sentence, Table, count_cell, fixed_cell, number_cell
from reportgen.figures.panel import FULL_WIDTH, HALF_WIDTH
from reportgen.figures.plots.trade_off import trade_off
from reportgen.model.metrics import Disagreement, Scorecard, Scores, Typical
from reportgen.model.negatives import LostRuns
from reportgen.text.lists import count_of, prose_list, word_for
from reportgen.text.numbers import MISSING, digits_for
from reportgen.text.sentences import capitalise, paragraph

_EACH_METRIC_UP_TO = 3
_MOST_ALGORITHMS = 8
_MOST_COLUMNS = 7
_LETTERS_ACROSS = 114
_MOST_EXAMPLES = 2
_MOST_FURTHER_WARNINGS = 2
_MOST_ROWS = 60
_FIGURE_NAMES = {Typical.MEDIAN: "median", Typical.GEOMETRIC_MEAN: "geometric mean", Typical.MEAN_RANK: "mean rank"}


def scorecard_findings(scorecard: Scorecard, context: Context) -> list[Sentence]:
    metrics = context.metrics
    warnings = _warnings(context)
    if not any(each.pairs for each in metrics):
        return [*_openings(metrics, context), *warnings]
    decided = [each for each in metrics if each.analysis.pairs_with_a_claim or each.analysis.overall.has_claims]
    best = Sentence(_best_on_each(scorecard, context), "metrics")
    if not decided:
        text = "No comparison has a winner on any metric. Undecided does not mean equal."
        return [best, Sentence(text, "negative"), *warnings]
    disagreements = _on_disagreements(scorecard.disagreements, context)
    return [best, *disagreements, *_openings(decided, context), *_on_dominance(scorecard), *warnings]


def _openings(metrics: Sequence[Context], context: Context) -> list[Sentence]:
    told = metrics if len(metrics) <= _EACH_METRIC_UP_TO else metrics[:1]
    return _each_once([(each, sentence) for each in told for sentence in opening_findings(each)], context)


def _warnings(context: Context) -> list[Sentence]:
    """The main metric's cautions, and the lost runs of each metric that lost others."""
    own = [(context, sentence) for sentence in cautions(context)]
    with_more_lost = [each for each in context.metrics[1:] if _lost_runs(each) - _lost_runs(context)]
    further = [(each, sentence) for each in with_more_lost for sentence in lost_run_findings(each)]
    warnings = _each_once([*own, *further], context)
    room = len(own) + _MOST_FURTHER_WARNINGS
    if len(warnings) <= room:
        return warnings
    return [*warnings[:room], Sentence("Other metrics have lost runs too.", "metrics")]


def _lost_runs(context: Context) -> set[tuple[str, str, str]]:
    return {(each.problem, each.algorithm, run) for each in context.analysis.negatives_of(LostRuns) for run in each.ids}


def _each_once(sentences: Sequence[tuple[Context, Sentence]], context: Context) -> list[Sentence]:
    """What is the same for several metrics is said once, for them together."""
    alike: dict[str, list[tuple[Context, Sentence]]] = defaultdict(list)
    for metric, sentence in sentences:
        alike[sentence.text].append((metric, sentence))
    told = []
    for text, entries in alike.items():
        metric, sentence = entries[0]
        labels = [each.label for each, _ in entries]
        which = "each metric" if len(labels) == len(context.metrics) else prose_list(labels, 4)
        told.append(replace(sentence_of_metric(sentence, metric), text=f"For {which}: {text}"))
    return told


def _at_the_end(context: Context) -> str:
    return " at the end of the runs" if any(each.words.design.has_traces for each in context.metrics) else ""


def _over_problems(context: Context) -> str:
    return "over all problems" if len(context.places) > 1 else ""


def _best_on_each(scorecard: Scorecard, context: Context) -> str:
    metrics: dict[str, list[str]] = defaultdict(list)
    for scores in scorecard.scores:
        metrics[scores.best].append(scores.metric)
    rivals = "the other" if len(scorecard.algorithms) == 2 else "all others"
    scope = (_over_problems(context) + _at_the_end(context)).strip()
    undecided = metrics.pop("", [])
    # With a focus the others are not compared with each other, so none of them could beat all.
    focus = context.analysis.settings.focus if len(scorecard.algorithms) > 2 else None
    nobody = f"{focus} is not" if focus else "no algorithm is"
    if not metrics:
        which = "either metric" if len(undecided) == 2 else f"any of the {len(undecided)} metrics"
        text = f"{nobody} shown to beat {rivals} on {which}."
    else:
        (first, own), *others = metrics.items()
        which = prose_list(own, 9)
        if len(own) == len(scorecard.scores):
            which = f"{'both' if len(own) == 2 else f'all {len(own)}'} metrics"
        clauses = [f"{first} beats {rivals} on {which}"]
        clauses += [f"{name} does so on {prose_list(names, 9)}" for name, names in others]
        rest = f" On {prose_list(undecided, 9)} {nobody} shown to do so." if undecided else ""
        text = f"{'; '.join(clauses)}.{rest}"
    if scope:
        return f"{capitalise(scope)}, {text}"
    return text if metrics or focus else capitalise(text)


def _clause(each: Disagreement) -> str:
    return f"{each.a} beats {each.b} on {prose_list(each.for_a, 4)} but loses to it on {prose_list(each.for_b, 4)}"


def _on_disagreements(disagreements: Sequence[Disagreement], context: Context) -> Iterator[Sentence]:
    overall = [each for each in disagreements if each.problem is None]
    on_problems = [each for each in disagreements if each.problem is not None]
    problems = len({each.problem for each in on_problems})
    where = f"{problems:,} of the {len(context.places):,} problems"
    if overall:
        more = len(overall) - _MOST_EXAMPLES
        text = paragraph(
            f"The metrics disagree: {'; '.join(map(_clause, overall[:_MOST_EXAMPLES]))}.",
            f"They disagree on {count_of(more, 'more pair')}." if more > 0 else "",
            f"They also disagree on {where} taken singly." if problems else "",
        )
        yield Sentence(text, "disagreements")
    elif on_problems:
        pair, _ = Counter(frozenset((each.a, each.b)) for each in on_problems).most_common(1)[0]
        example = next(each for each in on_problems if {each.a, each.b} == pair)
        text = f"The metrics disagree on {where}. For instance, on {example.problem}, {_clause(example)}."
        yield Sentence(text, "disagreements")
    else:
        yield Sentence(
            f"No algorithm is shown to beat another on one metric and lose on another{_at_the_end(context)}."
        )


def _on_dominance(scorecard: Scorecard) -> Iterator[Sentence]:
    names = scorecard.non_dominated
    if len(names) == len(scorecard.algorithms):
        outcome = "every algorithm is non-dominated"
    else:
        outcome = (
            f"{'only ' if len(names) == 1 else ''}{prose_list(names)} {word_for(len(names), 'is', 'are')} non-dominated"
        )
    if names and sum(not np.isnan(scores.figures).all() for scores in scorecard.scores) > 1:
        meaning = "no rival is as good on all metrics and better on one"
        text = f"By the scorecard's figures, which are not tested, {outcome}: {meaning}."
        yield Sentence(paragraph(text, _left_out_of_dominance(scorecard)))


def _left_out_of_dominance(scorecard: Scorecard) -> str:
    """Without this, an algorithm that lacks a figure would seem to be dominated."""
    lacking = {scores.metric: np.isnan(scores.figures) for scores in scorecard.scores}
    metrics = [metric for metric, lacks in lacking.items() if lacks.all()]
    lacks_one = np.any([lacks for lacks in lacking.values() if not lacks.all()], axis=0)
    left_out = [*compress(scorecard.algorithms, lacks_one), *metrics]
    return f"For want of figures, this leaves out {prose_list(left_out, 6)}." if left_out else ""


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
        f"Each cell gives {prose_list(figures)}{_at_the_end(context)}.",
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
        )


def comparison_parts(scorecard: Scorecard, context: Context) -> Iterator[Part]:
    """What the first page has no room for: every disagreement, and the other trade-offs."""
    if disagreements := scorecard.disagreements:
        rows = [(each.problem or "All problems", _clause(each)) for each in disagreements[:_MOST_ROWS]]
        columns = ["Problem", "Verdicts"]
        start = 0 if len(context.places) > 1 else 1
        caption = paragraph(
            f"The pairs in which each side wins on some metric{_at_the_end(context)}.",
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
