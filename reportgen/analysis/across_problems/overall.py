"""The conclusions over all problems, and where they are fragile."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from reportgen.analysis.across_problems.aggregates import aggregates, runtimes
from reportgen.analysis.across_problems.axis import CommonAxis, common_axis, has_results
from reportgen.analysis.across_problems.claims import contests, function_codes, pair_edges, sign_flip_p
from reportgen.analysis.across_problems.ranking import decisive_problems, ranking, undecided_groups
from reportgen.analysis.across_problems.tuning import tuning_table
from reportgen.analysis.per_problem.pairs import main_stretch, spans, turns
from reportgen.analysis.verdicts.comparisons import tested_pairs
from reportgen.model.analysis import Negative
from reportgen.model.overall import Contests, Overall, OverallLead
from reportgen.model.records import Records
from reportgen.model.samples import ProblemResult, Samples
from reportgen.settings import Settings
from reportgen.tasks import Tasks


def contests_of(
    results: Sequence[ProblemResult], algorithms: tuple[str, ...], axis: CommonAxis, settings: Settings, tasks: Tasks
) -> Contests | None:
    pairs, functions = tested_pairs(algorithms, settings.focus), int(function_codes(results).max()) + 1
    if not len(pairs) or functions < 2:
        return None
    edges = pair_edges(results, algorithms, pairs, axis, settings.seed)
    p = tasks.map(sign_flip_p, edges, "Over problems", len(pairs) * (0.003 + functions * 1e-4))
    return contests(pairs, edges, p, settings)


def overall_of(records: Records, results: Sequence[ProblemResult], settings: Settings, tasks: Tasks) -> Overall:
    algorithms, axis = records.algorithms, common_axis([result.samples for result in results], settings)
    shared = [place for place, result in enumerate(results) if _complete(result.samples, len(algorithms))]
    pairs, functions = tested_pairs(algorithms, settings.focus), int(function_codes(results).max()) + 1
    found = contests_of(results, algorithms, axis, settings, tasks)
    ranks = ranking(results, shared, axis, settings.alpha) if shared and len(algorithms) > 1 else None
    order = np.argsort(ranks.means[:, -1], kind="stable").tolist() if ranks else []
    ends = {
        float(result.samples.efforts[result.samples.shown] / scale)
        for result, scale in zip(results, axis.scales, strict=True)
    }
    own_ends = records.design.has_effort_axis and len(ends) > 1
    return Overall(
        axis.efforts,
        axis.per_dimension,
        tuple(shared),
        functions,
        found,
        _leads(found, algorithms, axis.efforts) if found else (),
        _claims(found, algorithms, axis.efforts, own_ends),
        ranks,
        undecided_groups(found, order) if found and ranks else (),
        aggregates(results, shared, pairs, axis, settings, tasks) if len(shared) > 1 else None,
        runtimes(results, shared, axis, settings, tasks),
        tuning_table(records, results, axis, ranks, found),
    )


def _complete(samples: Samples, algorithms: int) -> bool:
    """Whether every algorithm has results by the effort at which they are ranked. Missing is not worst."""
    return int(has_results(samples)[:, samples.shown].sum()) == algorithms


def _leads(found: Contests, algorithms: Sequence[str], efforts: np.ndarray) -> tuple[OverallLead, ...]:
    leads = []
    end, known = len(efforts), np.append(efforts, np.nan).tolist()
    for pair, winners in enumerate(found.winner.tolist()):
        for side, points in turns(winners):
            every = [point for point in points if point != end] or points
            along = main_stretch(every)
            winner, loser = (algorithms[i] for i in found.pairs[pair][::side])
            span = known[along[0]], known[along[-1]], len(along) / (along[-1] - along[0] + 1), len(along)
            prob = 0.5 + side * (float(np.median(found.prob[pair, along])) - 0.5)
            leads.append(OverallLead(winner, loser, *span, prob, points[-1] == end, len(along) < len(every)))
    return tuple(leads)


def _claims(found: Contests | None, algorithms: Sequence[str], efforts: np.ndarray, own_ends: bool) -> pd.DataFrame:
    """A row for each span. A claim on the ends of the runs gets one too, without efforts, unless a span covers it."""
    rows = []
    if found:
        stretches = [(*span, efforts[span[2]], efforts[span[3]]) for span in spans(found.winner[:, :-1])]
        ending = (found.p[:, :-1] == found.p[:, -1:]) & (not own_ends)
        covered = {(pair, side) for pair, side, first, last, *_ in stretches if ending[pair, first : last + 1].any()}
        end = len(efforts)
        stretches += [
            (p, s, end, end, np.nan, np.nan) for p, s, *_ in spans(found.winner[:, -1:]) if (p, s) not in covered
        ]
        for pair, side, first, last, start, stop in sorted(stretches):
            worst = (p[pair, first : last + 1].max() for p in (found.p, found.adjusted))
            rows.append((*(algorithms[i] for i in found.pairs[pair][::side]), start, stop, *worst))
    return pd.DataFrame(rows, columns=["winner", "loser", "effort_from", "effort_to", "p_grid", "p_holm"])


def overall_negatives(
    overall: Overall, results: Sequence[ProblemResult], algorithms: Sequence[str]
) -> Iterator[Negative]:
    ranks, scores = overall.ranking, overall.aggregates
    if not ranks or len(overall.shared) < 2:
        return
    orders = {"mean rank": -ranks.means[:, -1]}
    if scores and scores.interquartile is not None and scores.median is not None:
        orders |= {"interquartile mean": scores.interquartile[:, 0, -1], "median": scores.median[:, 0]}
    orders = {
        method: score.clip(-1e200, 1e200).round(9) for method, score in orders.items() if not np.isnan(score).any()
    }
    signs = np.array([np.greater.outer(score, score) for score in orders.values()])
    if (signs.any(axis=0) & signs.any(axis=0).T).any():
        facts = {method: [algorithms[i] for i in np.argsort(-score, kind="stable")] for method, score in orders.items()}
        yield Negative("rankings_disagree", facts={"orders": facts})
    for lead in overall.leads:
        winner, loser = algorithms.index(lead.winner), algorithms.index(lead.loser)
        if lead.at_end and ranks.means[winner, -1] > ranks.means[loser, -1]:
            yield Negative("rank_against_test", "", lead.winner, lead.loser)
    for row, leader, successor in decisive_problems(ranks.ends):
        yield Negative(
            "one_problem", results[overall.shared[row]].samples.problem.name, algorithms[leader], algorithms[successor]
        )
