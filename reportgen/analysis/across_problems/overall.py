"""The conclusions over all problems, and where they are fragile."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from reportgen.analysis.across_problems.aggregates import aggregates
from reportgen.analysis.across_problems.axis import CommonAxis, common_axis, has_results, with_end
from reportgen.analysis.across_problems.cactus import cactus_of
from reportgen.analysis.across_problems.claims import (
    decide_contests,
    functions_needed,
    pair_margins,
    sign_flip_p,
    suite_p_needed,
)
from reportgen.analysis.across_problems.functions import function_codes, functions_by_name, with_functions
from reportgen.analysis.across_problems.ranking import decisive_problems, ranking, undecided_groups
from reportgen.analysis.across_problems.runtimes import runtimes
from reportgen.analysis.across_problems.scaling import scaling_of
from reportgen.analysis.across_problems.suite import suite_of
from reportgen.analysis.across_problems.tuning import tuning_table
from reportgen.analysis.verdicts.comparisons import pairs_to_compare
from reportgen.analysis.verdicts.spans import main_stretch, own_and_other, spans, turns
from reportgen.model.negatives import Negative, OneProblemDecides, RankAgainstTest, RankingsDisagree
from reportgen.model.overall import Contests, Overall, OverallLead, SuiteComparison
from reportgen.model.records import Note, Records
from reportgen.model.samples import ComparedProblem, ProblemResult, Samples
from reportgen.model.verdicts import Verdict
from reportgen.settings import Settings
from reportgen.tasks import Tasks
from reportgen.text.lists import count_of, prose_list, word_for

_CLAIM_COLUMNS = ["winner", "loser", "effort_from", "effort_to", "p_grid", "p_holm"]


def contests_of(
    results: Sequence[ComparedProblem],
    algorithms: tuple[str, ...],
    axis: CommonAxis,
    suite: Sequence[SuiteComparison],
    settings: Settings,
    tasks: Tasks,
    metrics: int = 1,
) -> Contests | None:
    pairs, functions = pairs_to_compare(algorithms, settings.focus), int(function_codes(results).max()) + 1
    if not len(pairs) or functions < 2:
        return None
    margins = pair_margins(results, algorithms, pairs, axis, settings.seed)
    p = tasks.map(sign_flip_p, margins, "Over problems", len(pairs) * (0.003 + functions * 1e-4))
    suite_p = suite_p_needed(suite, algorithms, pairs, len(axis.efforts) + 1)
    return decide_contests(
        pairs,
        margins,
        np.array(p),
        suite_p,
        algorithms=len(algorithms),
        functions=functions,
        alpha=settings.alpha,
        metrics=metrics,
    )


def overall_of(
    records: Records, results: Sequence[ProblemResult], settings: Settings, tasks: Tasks, metrics: int, names_time: bool
) -> Overall:
    """`metrics` counts those of the report, which share the level. `names_time` is about this one's name."""
    value_is_time = names_time and not records.design.has_effort_axis and not records.metric.maximize
    algorithms, axis = records.algorithms, common_axis([result.samples for result in results], settings)
    by_name = functions_by_name(results, algorithms, settings.seed)
    results = with_functions(results, by_name)
    shared = [place for place, result in enumerate(results) if _is_complete(result.samples, len(algorithms))]
    pairs, functions = pairs_to_compare(algorithms, settings.focus), int(function_codes(results).max()) + 1
    suite = suite_of([result.samples for result in results], algorithms, axis.scales, settings, tasks, metrics)
    contests = contests_of(results, algorithms, axis, suite, settings, tasks, metrics)
    ranks = ranking(results, shared, axis, settings.alpha) if shared and len(algorithms) > 1 else None
    order = np.argsort(ranks.at_end.means, kind="stable").tolist() if ranks else []
    ends = {
        float(result.samples.efforts[result.samples.shown] / scale)
        for result, scale in zip(results, axis.scales, strict=True)
    }
    end_is_apart = records.design.is_solved_or_not or (records.design.has_effort_axis and len(ends) > 1)
    return Overall(
        efforts=axis.efforts,
        per_dimension=axis.per_dimension,
        ends_together=not end_is_apart and (not records.design.has_effort_axis or ends == {axis.efforts[-1]}),
        shared=tuple(shared),
        functions=functions,
        functions_needed=functions_needed(settings.alpha, len(pairs) * metrics),
        functions_by_name=by_name,
        suite=suite,
        contests=contests,
        leads=tuple(_leads(contests, algorithms, axis.efforts)) if contests else (),
        claims=pd.DataFrame(
            _claim_rows(contests, algorithms, axis.efforts, end_is_apart) if contests else [], columns=_CLAIM_COLUMNS
        ),
        ranking=ranks,
        groups=undecided_groups(contests, order) if contests and ranks else (),
        aggregates=aggregates(results, shared, pairs, axis, settings, tasks) if len(shared) > 1 else None,
        runtimes=runtimes(results, shared, axis, settings, tasks),
        cactus=cactus_of([result.samples for result in results], algorithms, settings, value_is_time),
        scaling=scaling_of(records, results, settings, value_is_time),
        tuning=tuning_table(records, results, axis, ranks, contests),
    )


def _is_complete(samples: Samples, algorithms: int) -> bool:
    """Whether every algorithm has results by the effort at which they are ranked. Missing is not worst."""
    return int(has_results(samples)[:, samples.shown].sum()) == algorithms


def _leads(contests: Contests, algorithms: Sequence[str], efforts: np.ndarray) -> Iterator[OverallLead]:
    end, effort_at = len(efforts), with_end(efforts, np.nan).tolist()
    chances = with_end(contests.along.prob_a_better, contests.at_end.prob_a_better)
    for pair, verdicts in enumerate(with_end(contests.along.verdict, contests.at_end.verdict).tolist()):
        for side, points in turns(verdicts):
            along_axis = [point for point in points if point != end] or points
            stretch = main_stretch(along_axis)
            winner, loser = (algorithms[i] for i in own_and_other(contests.pairs[pair], side))
            yield OverallLead(
                winner=winner,
                loser=loser,
                effort_from=effort_at[stretch[0]],
                effort_to=effort_at[stretch[-1]],
                share=len(stretch) / (stretch[-1] - stretch[0] + 1),
                points=len(stretch),
                prob=0.5 + side * (float(np.median(chances[pair, stretch])) - 0.5),
                at_end=points[-1] == end,
                elsewhere=len(stretch) < len(along_axis),
            )


def _claim_rows(
    contests: Contests, algorithms: Sequence[str], efforts: np.ndarray, end_is_apart: bool
) -> list[tuple[object, ...]]:
    """A row for each span. A claim on the ends of the runs gets one too, without efforts, unless a span covers it."""
    along, at_end = contests.along, contests.at_end
    claims: list[tuple[int, int, tuple[float, ...]]] = []
    covered = set()
    for pair, side, first, last in spans(along.verdict):
        span = np.s_[pair, first : last + 1]
        claims.append((pair, side, (efforts[first], efforts[last], along.p[span].max(), along.p_holm[span].max())))
        if not end_is_apart and at_end.p[pair] in along.p[span]:
            covered.add((pair, side))
    for pair, side in enumerate(at_end.verdict.tolist()):
        if side != Verdict.UNDECIDED and (pair, side) not in covered:
            claims.append((pair, side, (np.nan, np.nan, at_end.p[pair], at_end.p_holm[pair])))
    claims.sort(key=lambda claim: claim[:2])
    return [
        (*(algorithms[i] for i in own_and_other(contests.pairs[pair], side)), *numbers)
        for pair, side, numbers in claims
    ]


def function_notes(overall: Overall) -> Iterator[Note]:
    if families := overall.functions_by_name:
        text = (
            "Problems whose names differ only by a size give related results here, so the sizes of "
            f"{word_for(len(families), 'this function', 'each of these functions')} count as one: "
            f"{prose_list(list(families), 6)}. That leaves {count_of(overall.functions, 'function')} for claims on "
            "problems like these."
        )
        yield Note("functions", text)


def overall_negatives(
    overall: Overall, results: Sequence[ProblemResult], algorithms: Sequence[str]
) -> Iterator[Negative]:
    ranks, scores = overall.ranking, overall.aggregates
    if not ranks or len(overall.shared) < 2:
        return
    orders = {"mean rank": -ranks.at_end.means}
    if scores and scores.interquartile_at_end is not None and scores.median_of_medians is not None:
        orders |= {
            "interquartile mean": scores.interquartile_at_end[:, 0],
            "median of medians": scores.median_of_medians[:, 0],
        }
    orders = {
        method: score.clip(-1e200, 1e200).round(9) for method, score in orders.items() if not np.isnan(score).any()
    }
    ahead_by_some_method = np.any([np.greater.outer(score, score) for score in orders.values()], axis=0)
    if (ahead_by_some_method & ahead_by_some_method.T).any():
        names = {method: [algorithms[i] for i in np.argsort(-score, kind="stable")] for method, score in orders.items()}
        yield RankingsDisagree(orders=names)
    for lead in overall.leads:
        winner, loser = algorithms.index(lead.winner), algorithms.index(lead.loser)
        if lead.at_end and ranks.at_end.means[winner] > ranks.at_end.means[loser]:
            yield RankAgainstTest(algorithm=lead.winner, other=lead.loser)
    for row, leader, successor in decisive_problems(ranks.by_problem):
        problem = results[overall.shared[row]].samples.problem.name
        yield OneProblemDecides(problem=problem, algorithm=algorithms[leader], other=algorithms[successor])
