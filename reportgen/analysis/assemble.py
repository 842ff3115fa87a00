"""Decided problems as one `Analysis`."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd

from reportgen.analysis.across_problems.overall import overall_negatives
from reportgen.analysis.baseline.history import trend_of
from reportgen.analysis.negative import pair_negatives, problem_negatives
from reportgen.analysis.notes import analysis_notes, budget_notes
from reportgen.analysis.per_problem import reference, repeats, targets
from reportgen.analysis.per_problem.efforts import effort_ratios
from reportgen.analysis.per_problem.pairs import claims_table, leader_of, possible_losses, standings_table
from reportgen.analysis.per_problem.planning import planning_table, runs_needed_table
from reportgen.analysis.runs import run_flaws, runs_table
from reportgen.errors import ReportgenError, closest_names
from reportgen.model.analysis import Analysis, Family, Pair
from reportgen.model.changes import Changes
from reportgen.model.overall import Overall
from reportgen.model.records import Records
from reportgen.model.samples import ProblemResult
from reportgen.settings import Settings, flag

_TABLES = {
    "targets": targets.TARGET_COLUMNS,
    "logrank": targets.LOG_RANK_COLUMNS,
    "best_of_k": repeats.BEST_OF_K_COLUMNS,
    "restarts": repeats.RESTART_COLUMNS,
    "reference": reference.COLUMNS,
}


def check_options(records: Records, settings: Settings) -> None:
    """Refuse options that this study cannot honour, before any work is done."""
    design = records.design
    if settings.fail_on_regression and not records.baseline:
        raise ReportgenError(
            "--fail-on-regression has nothing to compare with.", "Name an earlier report with --baseline."
        )
    if settings.focus is not None and settings.focus not in records.algorithms:
        problem = f"--focus: no algorithm is called '{settings.focus}'."
        raise ReportgenError(problem, closest_names(settings.focus, records.algorithms))
    for name in ("at", "budget") if not design.has_effort_axis else ():
        if getattr(settings, name):
            problem = f"{flag(name)} needs an effort axis, and these logs hold one final value for each run."
            raise ReportgenError(problem, f"Drop {flag(name)}.")
    for name in () if design.has_values else ("target", "within", "optima", "margin", "reference"):
        if getattr(settings, name) not in (None, ()):
            problem = f"{flag(name)} needs values, and these logs only say which runs were solved."
            raise ReportgenError(problem, f"Name the column of values with --value, or drop {flag(name)}.")


def gathered(
    records: Records,
    settings: Settings,
    results: Sequence[ProblemResult],
    pairs: Sequence[tuple[Pair, ...]],
    family: Family,
    overall: Overall,
    changes: Changes | None,
) -> Analysis:
    every_pair = list(chain.from_iterable(pairs))
    standings, runs = standings_table(every_pair, records.algorithms), runs_table(records, settings)
    leader = settings.focus or leader_of(standings, overall.leads, possible_losses(results))
    negatives = (
        *pair_negatives(every_pair, leader),
        *problem_negatives(results, family.comparisons, settings),
        *overall_negatives(overall, results, records.algorithms),
        *run_flaws(runs, records),
    )
    notes = (*records.notes, *analysis_notes(results, settings), *budget_notes(records, settings))
    tables = {name: _joined(results, name, columns) for name, columns in _TABLES.items()} | {
        "planning": planning_table(results, pairs, family, settings.alpha),
        "runs_needed": runs_needed_table(results, family, settings.alpha),
    }
    tables["reference"] = reference.with_outcomes(tables["reference"], settings.alpha)
    trend = None if records.history is None else trend_of(records.history, records, settings)
    found = tuple(results), family, tuple(pairs), leader, runs, claims_table(results), standings
    return Analysis(
        records, settings, *found, negatives, notes, overall, tables, changes, trend, effort_ratios(results)
    )


def _joined(results: Sequence[ProblemResult], name: str, columns: Sequence[str]) -> pd.DataFrame:
    """All problems' rows of one table."""
    parts = {r.samples.problem.name: r.tables[name] for r in results if name in r.tables}
    sizes = [len(part[columns[0]]) for part in parts.values()]
    filled = [part for part, size in zip(parts.values(), sizes, strict=True) if size]
    table = {key: np.concatenate([part[key] for part in filled]) if filled else np.empty(0) for key in columns}
    return pd.DataFrame({"problem": np.repeat(np.array(list(parts), object), sizes)} | table)
