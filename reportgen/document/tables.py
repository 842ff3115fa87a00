"""The full numerical tables, in the user's units and at full precision."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from reportgen.document.context import Context
from reportgen.document.curve_tables import cactus_table, runtimes_table, scaling_table, score_profile_table
from reportgen.document.sections.negative import negative_text
from reportgen.model.changes import CHANGE_COLUMNS
from reportgen.model.samples import Columns, ProblemResult
from reportgen.model.stacking import stack_tables
from reportgen.model.verdicts import Verdict

TESTS = ("mann_whitney", "welch", "taillard", "u", "boschloo", "fisher")
_FROM_ANALYSIS = ("targets", "logrank", "planning", "runs_needed", "best_of_k", "restarts", "reference", "published")
_SUMMARY = ("mean", "sd", "min", "q1", "median", "q3", "max")
_TEST_COLUMNS = (
    "prob_a_better",
    *(f"{test}_p_{side}" for test in TESTS for side in "ab"),
    "p_grid",
    "mean_difference",
    "mean_difference_low",
    "mean_difference_high",
)
_POINT_VERDICTS = [verdict for verdict in Verdict if verdict is not Verdict.BOTH]
_FEASIBLE_COLUMNS = tuple(f"feasible_{test}_p_{side}" for test in ("boschloo", "fisher") for side in "ab")


def _join_problems(
    context: Context, keys: Sequence[str], columns_of: Callable[[ProblemResult, np.ndarray], Columns]
) -> pd.DataFrame:
    """One table from each problem's columns. `columns_of` gets the study-wide code of each of its algorithms.

    A column that it leaves out is empty, and takes no memory if it is so for every problem.
    """
    records = context.analysis.records
    code = {name: place for place, name in enumerate(records.algorithms)}
    parts = []
    for result in context.analysis.problems:
        codes = np.array([code[name] for name in result.samples.algorithms], np.int32)
        parts.append(columns_of(result, codes))
    lengths = [len(part["effort"]) for part in parts]
    places, empty = np.repeat(np.arange(len(parts), dtype=np.int32), lengths), np.broadcast_to(np.nan, sum(lengths))
    table = {"problem": pd.Categorical.from_codes(places, list(context.places))}
    names: dict[str, Sequence[str]] = dict.fromkeys(["algorithm", "a", "b"], records.algorithms)
    names["verdict"] = [verdict.label for verdict in _POINT_VERDICTS]
    for key in keys:
        column = empty
        if any(key in part for part in parts):
            pieces = zip(parts, lengths, strict=True)
            column = np.concatenate([part.pop(key) if key in part else empty[:length] for part, length in pieces])
        table[key] = pd.Categorical.from_codes(column, names[key]) if key in names else column
    return pd.DataFrame(table, copy=False)


def summary_table(context: Context) -> pd.DataFrame:
    def columns(result: ProblemResult, codes: np.ndarray) -> Columns:
        samples = result.samples
        main, value = samples.main, samples.measures.get("value", samples.main)
        has_started = np.logical_or.accumulate(main.can_lose, axis=1)
        is_listed = has_started & (main.can_win | main.can_lose)
        rows, points = np.nonzero(is_listed)
        table = {"algorithm": codes[rows], "effort": samples.efforts[points], "runs": samples.counts[rows]}
        table |= {key: result.summary[key][is_listed] for key in (*_SUMMARY, "solved", *feasible)}
        table["observed"] = main.can_lose[is_listed]
        has_value = np.logical_or.accumulate(value.can_lose, axis=1)[is_listed]
        if not has_value.all():
            table |= {key: np.where(has_value, table[key], np.nan) for key in _SUMMARY}
        return table

    feasible = ["feasible"] if context.has_constraints else []
    return _join_problems(context, ["algorithm", "effort", "runs", *_SUMMARY, "solved", "observed", *feasible], columns)


def tests_table(context: Context) -> pd.DataFrame:
    def columns(result: ProblemResult, codes: np.ndarray) -> Columns:
        comparisons, efforts = result.comparisons, result.samples.efforts
        a, b = codes[comparisons.pairs].repeat(len(efforts), axis=0).T
        tests = {**comparisons.pointwise.columns, "p_grid": comparisons.evidence.p_grid}
        verdicts = verdict_codes[result.claims.verdict.ravel()]
        own = {"a": a, "b": b, "effort": np.tile(efforts, len(comparisons.pairs)), "verdict": verdicts}
        return own | {key: column.ravel() for key, column in tests.items() if key in keys}

    verdict_codes = np.full(len(Verdict), -1, np.int8)  # Indexed by verdict, so that of B is the last.
    verdict_codes[_POINT_VERDICTS] = range(len(_POINT_VERDICTS))
    keys = ["a", "b", "effort", *_TEST_COLUMNS, "verdict", *(_FEASIBLE_COLUMNS if context.has_constraints else ())]
    return _join_problems(context, keys, columns)


def pairs_table(context: Context) -> pd.DataFrame:
    rows = []
    for pair in context.pairs:
        effort, prob = (pair.end.effort, pair.end.prob) if pair.end else (None, None)
        rows.append(
            (pair.problem, pair.a, pair.b, pair.outcome.label, pair.p_grid, effort, prob, pair.end_verdict.label)
        )
    return pd.DataFrame(rows, columns=["problem", "a", "b", "outcome", "p_grid", "effort", "prob_a_better", "verdict"])


def suite_table(context: Context) -> pd.DataFrame:
    rows = [
        (each.winner, each.loser, each.effort_from, each.effort_to, each.p, each.window.value, each.prob, each.problems)
        for each in context.analysis.overall.suite_claims
    ]
    columns = ["winner", "loser", "effort_from", "effort_to", "p", "window", "prob", "problems"]
    return pd.DataFrame(rows, columns=columns)


def ranks_table(context: Context) -> pd.DataFrame:
    overall, names, rows = context.analysis.overall, context.analysis.records.algorithms, []
    if overall.ranking:
        ranks = overall.ranking.along
        points = [point for point in range(len(overall.efforts)) if not np.isnan(ranks.means[0, point])]
        rows = [
            (
                name,
                overall.efforts[j],
                ranks.means[i, j],
                ranks.problems[j],
                ranks.observed_share[i, j],
                ranks.chi_square[j],
                ranks.p[j],
            )
            for i, name in enumerate(names)
            for j in points
        ]
    return pd.DataFrame(
        rows, columns=["algorithm", "effort", "mean_rank", "problems", "observed", "friedman", "friedman_p"]
    )


def aggregates_table(context: Context) -> pd.DataFrame:
    """An empty effort stands for the end of each problem's runs."""
    overall, names, rows = context.analysis.overall, context.analysis.records.algorithms, []
    aggregates, runtimes = overall.aggregates, overall.runtimes
    curves = {}
    if aggregates and aggregates.interquartile_along is not None and aggregates.interquartile_at_end is not None:
        curves["interquartile_mean"] = aggregates.interquartile_along, aggregates.interquartile_at_end
    if runtimes:
        curves["targets_reached"] = runtimes.shares_along, runtimes.shares_at_end
    for statistic, (along, at_end) in curves.items():
        for i, name in enumerate(names):
            estimates = list(zip(overall.efforts, *along[i], strict=True)) if context.words.has_axis else []
            estimates.append((np.nan, *at_end[i]))
            rows += [(statistic, name, "", *row) for row in estimates if not np.isnan(row[1])]
    if aggregates:
        for statistic, by_algorithm in (
            ("median", aggregates.median),
            ("median_of_medians", aggregates.median_of_medians),
            ("optimality_gap", aggregates.profile.gaps if aggregates.profile else None),
        ):
            estimates_at_end = () if by_algorithm is None else zip(names, by_algorithm, strict=True)
            rows += [(statistic, name, "", np.nan, *estimate) for name, estimate in estimates_at_end]
        chances = zip(aggregates.pairs.tolist(), aggregates.improvement.T, strict=True)
        rows += [("improvement", names[a], names[b], np.nan, *estimate) for (a, b), estimate in chances]
    return pd.DataFrame(rows, columns=["statistic", "algorithm", "other", "effort", "value", "low", "high"])


def _from_analysis(name: str, context: Context) -> pd.DataFrame:
    return context.analysis.tables[name]


def changes_table(context: Context) -> pd.DataFrame:
    changes = context.analysis.changes
    return changes.table if changes else pd.DataFrame(columns=list(CHANGE_COLUMNS))


def negative_table(context: Context) -> pd.DataFrame:
    negatives = context.analysis.negatives
    rows = [
        (each.kind, each.problem, each.algorithm, each.other, negative_text(each, context, every_id=True))
        for each in negatives
    ]
    return pd.DataFrame(rows, columns=["kind", "problem", "algorithm", "other", "text"])


def notes_table(context: Context) -> pd.DataFrame:
    rows = [(note.kind, note.problem, note.algorithm, note.text) for note in context.analysis.notes]
    return pd.DataFrame(rows, columns=["kind", "problem", "algorithm", "text"])


def scorecard_table(context: Context) -> pd.DataFrame:
    columns = ["algorithm", "statistic", "value", "wins", "losses", "beats_all", "non_dominated", "metric"]
    if not (scorecard := context.analysis.scorecard):
        return pd.DataFrame(columns=columns)
    rows = [
        (name, scores.typical.value, *numbers, name == scores.best, name in scorecard.non_dominated, scores.metric)
        for scores in scorecard.scores
        for name, *numbers in zip(scorecard.algorithms, scores.figures, scores.wins, scores.losses, strict=True)
    ]
    return pd.DataFrame(rows, columns=columns)


def disagreements_table(context: Context) -> pd.DataFrame:
    """A row for each metric on which a pair that the metrics disagree on has a winner."""
    scorecard = context.analysis.scorecard
    rows = [
        (each.problem or "", winner, loser, metric)
        for each in (scorecard.disagreements if scorecard else ())
        for winner, loser, metrics in ((each.a, each.b, each.for_a), (each.b, each.a, each.for_b))
        for metric in metrics
    ]
    return pd.DataFrame(rows, columns=["problem", "winner", "loser", "metric"])


def with_metric_column(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The rows of each metric's table, with its label in a last column."""
    filled = [table for table in tables.values() if len(table)] or [next(iter(tables.values()))]
    joined = filled[0] if len(filled) == 1 else stack_tables(filled)
    codes = np.repeat(np.arange(len(tables), dtype=np.int16), [len(table) for table in tables.values()])
    labelled = joined.copy(deep=False)
    labelled["metric"] = pd.Categorical.from_codes(codes, list(tables))
    return labelled


TABLES: dict[str, Callable[[Context], pd.DataFrame]] = {
    "runs": lambda context: context.analysis.runs,
    "summary": summary_table,
    "tests": tests_table,
    "claims": lambda context: context.analysis.claims,
    "pairs": pairs_table,
    "standings": lambda context: context.analysis.standings,
    "ranks": ranks_table,
    "suite": suite_table,
    "overall": lambda context: context.analysis.overall.claims,
    "sizes": lambda context: context.analysis.sizes.table,
    "aggregates": aggregates_table,
    "score_profile": score_profile_table,
    "runtimes": runtimes_table,
    "cactus": cactus_table,
    "scaling": scaling_table,
    "tuning": lambda context: context.analysis.overall.tuning,
    **{name: partial(_from_analysis, name) for name in _FROM_ANALYSIS},
    "best_known": lambda context: context.analysis.best_known,
    "changes": changes_table,
    "negative": negative_table,
    "notes": notes_table,
}
TABLES_ACROSS_METRICS: dict[str, Callable[[Context], pd.DataFrame]] = {
    "scorecard": scorecard_table,
    "disagreements": disagreements_table,
    "costs": partial(_from_analysis, "costs"),
}
