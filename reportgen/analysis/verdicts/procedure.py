"""The verdict procedure over a whole report, from its runs to each problem's claims."""

from collections.abc import Sequence
from functools import partial

from reportgen.analysis.align.lost_runs import counted_runs
from reportgen.analysis.per_problem.problem import examine_problem, expected_seconds
from reportgen.analysis.verdicts.claims import decide_claims, family_of
from reportgen.errors import ReportgenError
from reportgen.model.records import Records
from reportgen.model.samples import ComparedProblem, ProblemResult
from reportgen.model.verdicts import Family
from reportgen.tasks import Tasks


def decide_problems(metrics: Sequence[Records], tasks: Tasks) -> tuple[list[list[ProblemResult]], Family]:
    """For each metric, each problem on which some run has a result; and the one correction over all comparisons."""
    alpha = metrics[0].settings.alpha
    examined = [_examine_problems(records, tasks) for records in metrics]
    family = family_of([problem for problems in examined for problem in problems], alpha)
    return [[decide_claims(problem, family.threshold, alpha) for problem in problems] for problems in examined], family


def _examine_problems(records: Records, tasks: Tasks) -> list[ComparedProblem]:
    settings = records.settings
    traces = [counted for each in records.traces() if (counted := counted_runs(each, settings))]
    if not traces:
        problem = f"No run has a result for {records.label} yet."
        raise ReportgenError(problem, "Build the report once some runs have finished.")
    return tasks.map(
        partial(examine_problem, settings=settings), traces, "Testing", expected_seconds(records, settings)
    )
