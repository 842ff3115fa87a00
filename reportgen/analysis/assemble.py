"""Decided problems as one `Analysis`."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from reportgen.analysis.across_problems.overall import function_notes, overall_negatives
from reportgen.analysis.answer import Study, answer_of
from reportgen.analysis.baseline.history import trend_of
from reportgen.analysis.metrics.costs import costs_table
from reportgen.analysis.negative import pair_negatives, problem_negatives
from reportgen.analysis.notes import analysis_notes, budget_notes
from reportgen.analysis.per_problem import reference, repeats, targets
from reportgen.analysis.per_problem.best_known import gaps_of
from reportgen.analysis.per_problem.efforts import effort_ratios
from reportgen.analysis.per_problem.pairs import claims_table, pairs_of
from reportgen.analysis.per_problem.planning import planning_summary, planning_table, runs_needed_table
from reportgen.analysis.per_problem.published import published_table
from reportgen.analysis.runs import run_flaws, runs_table
from reportgen.analysis.standings import (
    leader_of,
    possible_losses,
    problems_won,
    standings_table,
    total_wins,
    usual_passings,
)
from reportgen.model.analysis import Analysis, counted_verdict, final_verdict
from reportgen.model.changes import Changes
from reportgen.model.overall import Overall
from reportgen.model.records import Records
from reportgen.model.samples import ProblemResult
from reportgen.model.sizes import Sizes
from reportgen.model.verdicts import Family
from reportgen.settings import Settings

_TABLES = {
    "targets": targets.TARGET_COLUMNS,
    "logrank": targets.LOG_RANK_COLUMNS,
    "best_of_k": repeats.BEST_OF_K_COLUMNS,
    "restarts": repeats.RESTART_COLUMNS,
    "reference": reference.COLUMNS,
}


def assemble_analysis(
    records: Records,
    settings: Settings,
    results: Sequence[ProblemResult],
    *,
    family: Family,
    overall: Overall,
    sizes: Sizes,
    changes: Changes | None,
    effort_is_cost: bool,
) -> Analysis:
    pairs = tuple(pairs_of(result) for result in results)
    every_pair, runs = list(chain.from_iterable(pairs)), runs_table(records, settings)
    counted = partial(counted_verdict, design=records.design)
    wins_at_end, wins_anywhere = total_wins(every_pair, records.algorithms, counted)
    standings = standings_table(every_pair, records.algorithms, final_verdict)
    passings = usual_passings(every_pair)
    leader = settings.focus or leader_of(
        records.algorithms,
        wins_at_end,
        wins_anywhere,
        overall,
        losses=possible_losses(results),
        passed={stopped for stopped, _ in passings},
    )
    study = Study(
        algorithms=records.algorithms,
        design=records.design,
        results=results,
        pairs=pairs,
        overall=overall,
        sizes=sizes,
        win_counts=wins_at_end,
        leader=leader,
        passings=passings,
        settings=settings,
    )
    tables = {name: _join_table(results, name, columns) for name, columns in _TABLES.items()}
    tables["reference"] = reference.with_outcomes(tables["reference"], settings.alpha)
    tables["planning"] = planning_table(results, pairs, family, settings.alpha)
    tables["runs_needed"] = runs_needed_table(results, family, settings.alpha)
    tables["published"] = published_table(results, records.published, settings.alpha)
    tables["costs"] = costs_table(records, runs, effort_is_cost)
    return Analysis(
        records=records,
        settings=settings,
        problems=tuple(results),
        family=family,
        pairs=pairs,
        leader=leader,
        answer=answer_of(study),
        runs=runs,
        claims=claims_table(results),
        standings=standings,
        tally=standings_table(every_pair, records.algorithms, counted)
        if records.design.is_solved_or_not
        else standings,
        win_counts=wins_at_end,
        problems_won=problems_won(results, pairs),
        passings=passings,
        outcomes=Counter(pair.outcome for pair in every_pair),
        negatives=(
            *pair_negatives(every_pair, leader),
            *problem_negatives(results, family.comparisons, settings),
            *overall_negatives(overall, results, records.algorithms),
            *run_flaws(runs, records),
        ),
        notes=(
            *records.notes,
            *analysis_notes(results, settings),
            *budget_notes(records, settings),
            *function_notes(overall),
        ),
        overall=overall,
        sizes=sizes,
        tables=tables,
        planning=planning_summary(tables["planning"], tables["best_of_k"], tables["restarts"]),
        reference=reference.agreed_outcomes(tables["reference"]),
        gaps=gaps_of(records, runs, settings, [result.samples for result in results]),
        changes=changes,
        trend=None
        if records.history is None
        else trend_of(records.history, records, changes.headlines if changes else None),
        effort_ratios=effort_ratios(results),
    )


def _join_table(results: Sequence[ProblemResult], name: str, columns: Sequence[str]) -> pd.DataFrame:
    """All problems' rows of one table."""
    parts = {result.samples.problem.name: result.tables[name] for result in results if name in result.tables}
    sizes = [len(part[columns[0]]) for part in parts.values()]
    filled = [part for part, size in zip(parts.values(), sizes, strict=True) if size]
    table = {key: np.concatenate([part[key] for part in filled]) if filled else np.empty(0) for key in columns}
    return pd.DataFrame({"problem": np.repeat(np.array(list(parts), object), sizes)} | table)
