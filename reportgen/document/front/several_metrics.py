"""Page one of a report of several metrics: who is best on which, and where they disagree."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, compress

import numpy as np

from reportgen.document.context import Context
from reportgen.document.front.exceptions import has_verdicts_on_problems, losses_on_problems
from reportgen.document.front.findings import labelled_points
from reportgen.document.front.headline import headline, qualification
from reportgen.document.front.how_much import how_much
from reportgen.document.front.not_shown import not_shown
from reportgen.document.front.runs import runs
from reportgen.document.further_metrics import sentence_of_metric
from reportgen.document.lost_runs import lost_run_findings
from reportgen.document.parts import Sentence
from reportgen.document.scope import in_the_end
from reportgen.document.sections.best_known import beaten_findings
from reportgen.model.metrics import Disagreement, Scorecard
from reportgen.model.negatives import LostRuns
from reportgen.model.verdicts import Verdict
from reportgen.text.lists import count_of, prose_list, word_for
from reportgen.text.sentences import capitalise, paragraph

_EACH_METRIC_UP_TO = 3
_MOST_EXAMPLES = 2
_MOST_FURTHER_WARNINGS = 2


def scorecard_findings(scorecard: Scorecard, context: Context) -> list[Sentence]:
    """Each metric has its full findings in a section of its own."""
    compared = [each for each in context.metrics if each.pairs]
    if not compared:
        return [headline(context), *labelled_points({"Best known": _beaten(context), "Runs": _runs(context)})]
    decided = [each for each in compared if each.analysis.pairs_with_a_claim or each.analysis.overall.has_claims]
    told = decided if len(decided) <= _EACH_METRIC_UP_TO else decided[:1]
    nothing = Sentence("No comparison has a winner on any metric, which does not mean equal.", "negative")
    trade_off = chain(_on_disagreements(scorecard.disagreements, context), _on_dominance(scorecard))
    points = {
        "Trade-off": trade_off if decided else (),
        "By how much": _of_each(partial(how_much, brief=True), told, context),
        "Best known": _beaten(context),
        "Exceptions": _of_each(_exceptions, compared, context, _EACH_METRIC_UP_TO),
        "Not shown": _of_each(not_shown, compared[:1], context) if decided else [nothing],
        "Runs": _runs(context),
    }
    return [Sentence(_best_on_each(scorecard, context), "table-scorecard"), *labelled_points(points)]


def _beaten(context: Context) -> Iterator[Sentence]:
    return _of_each(
        beaten_findings, [each for each in context.metrics if not each.analysis.records.on_further_axis], context
    )


def _exceptions(context: Context) -> Iterator[Sentence]:
    if text := qualification(context):
        yield Sentence(text, "table-standings")
    if has_verdicts_on_problems(context) and any(duel.problems_lost for duel in context.analysis.answer.duels):
        yield from losses_on_problems(context)


def _of_each(
    say: Callable[[Context], Iterable[Sentence]], metrics: Sequence[Context], context: Context, most: int | None = None
) -> Iterator[Sentence]:
    """What `say` has for each metric, under its name. What is the same for several is said once, for them together."""
    alike: dict[str, list[tuple[Context, Sentence]]] = defaultdict(list)
    for metric in metrics:
        for point in labelled_points({"": say(metric)}):
            alike[point.text].append((metric, point))
    for text, entries in list(alike.items())[:most]:
        (metric, point), labels = entries[0], [each.label for each, _ in entries]
        which = "each metric" if len(labels) == len(context.metrics) else prose_list(labels, 4)
        yield replace(sentence_of_metric(point, metric), text=f"For {which}: {text}")
    if most is not None and len(alike) > most:
        yield Sentence("The same kind of thing holds for other metrics.", "metrics")


def _runs(context: Context) -> Iterator[Sentence]:
    """The main metric's runs, and the lost runs of each metric that lost others."""
    with_more_lost = [each for each in context.metrics[1:] if _lost_runs(each) - _lost_runs(context)]
    is_alike = all(_lost_runs(each) == _lost_runs(context) for each in context.metrics)
    yield from runs(context) if is_alike else _of_each(runs, [context], context)
    yield from _of_each(lost_run_findings, with_more_lost, context, _MOST_FURTHER_WARNINGS)


def _lost_runs(context: Context) -> set[tuple[str, str, str]]:
    return {(each.problem, each.algorithm, run) for each in context.analysis.negatives_of(LostRuns) for run in each.ids}


def at_the_end(context: Context, pairwise: bool = True) -> str:
    """Where the metrics with traces have their final verdicts or, if not `pairwise`, their final figures."""
    ends = {in_the_end(each, pairwise) for each in context.metrics if each.words.design.has_traces}
    return " at the last effort that is compared" if len(ends) > 1 else "".join(ends)


def _over_problems(context: Context) -> str:
    return f"on average over these {len(context.places):,} problems" if len(context.places) > 1 else ""


def _best_on_each(scorecard: Scorecard, context: Context) -> str:
    metrics: dict[str, list[str]] = defaultdict(list)
    for scores in scorecard.scores:
        metrics[scores.best].append(scores.metric)
    rivals = "the other" if len(scorecard.algorithms) == 2 else "all others"
    scope = ", ".join(filter(None, [at_the_end(context).strip(), _over_problems(context)]))
    undecided = metrics.pop("", [])
    # With a focus the others are not compared with each other, so none of them could beat all.
    focus = context.analysis.settings.focus if len(scorecard.algorithms) > 2 else None
    nobody = f"{focus} is not" if focus else "no algorithm is"
    beaten_on = [each.label for each in context.metrics if focus and each.analysis.answer.rivals(Verdict.B)]
    defeats = f" It loses to some rival on {prose_list(beaten_on, 9)}." if beaten_on else ""
    if not metrics:
        which = "either metric" if len(undecided) == 2 else f"any of the {len(undecided)} metrics"
        text = f"{nobody} shown to beat {rivals} on {which}.{defeats}"
    else:
        (first, own), *others = metrics.items()
        which = prose_list(own, 9)
        if len(own) == len(scorecard.scores):
            which = f"{'both' if len(own) == 2 else f'all {len(own)}'} metrics"
        clauses = [f"{first} beats {rivals} on {which}"]
        clauses += [f"{name} does so on {prose_list(names, 9)}" for name, names in others]
        rest = f" On {prose_list(undecided, 9)} {nobody} shown to do so." if undecided else ""
        text = f"{'; '.join(clauses)}.{defeats or rest}"
    if scope:
        return f"{capitalise(scope)}, {text}"
    return text if metrics or focus else capitalise(text)


def opposite_verdicts(each: Disagreement) -> str:
    return f"{each.a} beats {each.b} on {prose_list(each.for_a, 4)} but loses to it on {prose_list(each.for_b, 4)}"


def _on_disagreements(disagreements: Sequence[Disagreement], context: Context) -> Iterator[Sentence]:
    overall = [each for each in disagreements if each.problem is None]
    on_problems = [each for each in disagreements if each.problem is not None]
    problems = len({each.problem for each in on_problems})
    where = f"{problems:,} of the {len(context.places):,} problems"
    if overall:
        more = len(overall) - _MOST_EXAMPLES
        text = paragraph(
            f"The metrics disagree: {'; '.join(map(opposite_verdicts, overall[:_MOST_EXAMPLES]))}.",
            f"They disagree on {count_of(more, 'more pair')}." if more > 0 else "",
            f"They also disagree on {where} taken singly." if problems else "",
        )
        yield Sentence(text, "table-disagreements")
    elif on_problems:
        pair, _ = Counter(frozenset((each.a, each.b)) for each in on_problems).most_common(1)[0]
        example = next(each for each in on_problems if {each.a, each.b} == pair)
        text = f"The metrics disagree on {where}. For instance, on {example.problem}, {opposite_verdicts(example)}."
        yield Sentence(text, "table-disagreements")
    else:
        yield Sentence(f"No algorithm is shown to beat another on one metric and lose on another{at_the_end(context)}.")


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
        yield Sentence(paragraph(text, _left_out_of_dominance(scorecard)), "table-scorecard")


def _left_out_of_dominance(scorecard: Scorecard) -> str:
    """Without this, an algorithm that lacks a figure would seem to be dominated."""
    lacking = {scores.metric: np.isnan(scores.figures) for scores in scorecard.scores}
    metrics = [metric for metric, lacks in lacking.items() if lacks.all()]
    lacks_one = np.any([lacks for lacks in lacking.values() if not lacks.all()], axis=0)
    left_out = [*compress(scorecard.algorithms, lacks_one), *metrics]
    return f"For want of figures, this leaves out {prose_list(left_out, 6)}." if left_out else ""
