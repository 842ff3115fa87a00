"""The verdict procedure over a whole report, from its runs to each problem's claims."""

from functools import partial

from reportgen.analysis.align.lost_runs import counted_runs
from reportgen.analysis.per_problem.problem import examine_problem, expected_seconds
from reportgen.analysis.verdicts.claims import decide_claims, family_of
from reportgen.errors import ReportgenError
from reportgen.model.records import Records
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Family
from reportgen.settings import Settings
from reportgen.tasks import Tasks


def decide_problems(records: Records, settings: Settings, tasks: Tasks) -> tuple[list[ProblemResult], Family]:
    """Each problem on which some run has a result, and the correction over all their comparisons."""
    traces = [counted for each in records.traces() if (counted := counted_runs(each, settings))]
    if not traces:
        raise ReportgenError("No run has a result yet.", "Build the report once some runs have finished.")
    examine = partial(examine_problem, settings=settings)
    problems = tasks.map(examine, traces, "Testing", expected_seconds(records, settings))
    family = family_of(problems, settings.alpha)
    return [decide_claims(problem, family.threshold, settings.alpha) for problem in problems], family
