"""Decided problems as one `Analysis`."""

from collections.abc import Sequence
from itertools import chain

from reportgen.analysis.negative import pair_negatives, problem_negatives
from reportgen.analysis.notes import analysis_notes
from reportgen.analysis.pairs import claims_table, leader_of, standings_table
from reportgen.analysis.runs import run_flaws, runs_table
from reportgen.errors import ReportgenError, suggestion
from reportgen.model.analysis import Analysis, Family, Pair
from reportgen.model.records import Records
from reportgen.model.samples import ProblemResult
from reportgen.settings import Settings, flag


def check_options(records: Records, settings: Settings) -> None:
    """Refuse options that this study cannot honour, before any work is done."""
    metric = records.metric
    if settings.focus is not None and settings.focus not in records.algorithms:
        problem = f"--focus: no algorithm is called '{settings.focus}'."
        raise ReportgenError(problem, suggestion(settings.focus, records.algorithms))
    for name in ("at", "budget") if metric.kind == "final" else ():
        if getattr(settings, name):
            problem = f"{flag(name)} needs an effort axis, and these logs hold one final value for each run."
            raise ReportgenError(problem, f"Drop {flag(name)}.")
    for name in () if metric.value else ("target", "within", "optima", "margin", "reference"):
        if getattr(settings, name) not in (None, ()):
            problem = f"{flag(name)} needs values, and these logs only say which runs were solved."
            raise ReportgenError(problem, f"Name the column of values with --value, or drop {flag(name)}.")


def gathered(
    records: Records,
    settings: Settings,
    results: Sequence[ProblemResult],
    pairs: Sequence[tuple[Pair, ...]],
    family: Family,
) -> Analysis:
    every_pair = list(chain.from_iterable(pairs))
    standings, runs = standings_table(every_pair, records.algorithms), runs_table(records, settings)
    leader = settings.focus or leader_of(standings)
    negatives = (
        *pair_negatives(every_pair, leader),
        *problem_negatives(results, family.comparisons, settings),
        *run_flaws(runs, records, results),
    )
    notes = (*records.notes, *analysis_notes(results, settings))
    claims = claims_table(results)
    return Analysis(
        records, settings, tuple(results), family, tuple(pairs), leader, runs, claims, standings, negatives, notes
    )
