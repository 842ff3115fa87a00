"""A request for a table, held against the study. What cannot be honoured truthfully is refused."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.align.lost_runs import counted_runs
from reportgen.analysis.align.samples import samples_of
from reportgen.analysis.chosen import chosen_algorithm, chosen_problems
from reportgen.analysis.results_table.moments import grid_point
from reportgen.errors import ReportgenError
from reportgen.model.analysis import Analysis
from reportgen.model.design import Design
from reportgen.model.problem import Problem
from reportgen.model.records import Records
from reportgen.model.results_table import CellKind, Marks, TablePlan, Tested
from reportgen.model.samples import Samples
from reportgen.option_values import Effort, effort_on
from reportgen.requests.table import TableRequest
from reportgen.settings import Settings
from reportgen.text import numbers
from reportgen.text.lists import prose_list

_OTHER_MARKS = 'marks="holm" or marks="none"'


def plan_table(analysis: Analysis, request: TableRequest, order: Sequence[str]) -> TablePlan:
    """`order` has all algorithms, as the report shows them."""
    problems = [result.samples.problem for result in analysis.problems]
    plan = draft_plan(analysis.records, analysis.settings, request, order, problems, analysis.leader)
    _check_results(analysis, plan)
    if plan.at is not None:
        _check_effort(analysis, plan, plan.at)
    return plan


def draft_plan(
    records: Records,
    settings: Settings,
    request: TableRequest,
    order: Sequence[str],
    problems: Sequence[Problem],
    leader: str | None,
) -> TablePlan:
    """The plan, with all checks that need no analysis."""
    design = records.design
    cell = CellKind(request.cell or (CellKind.SOLVED if design.is_judged_by_success else CellKind.MEDIAN_IQR))
    has_verdicts = cell is not CellKind.ERT or design.is_solved_or_not
    reference, algorithms, published = _columns(records, settings, request, order, cell, leader)
    has_target = settings.target is not None or any(
        each.target is not None or each.optimum is not None for each in problems
    )
    plan = TablePlan(
        cell=cell,
        marks=Marks(request.marks or (Marks.REPORT if has_verdicts else Marks.NONE)),
        tested=_what_is_tested(cell, design, problems, has_target),
        reference=reference,
        algorithms=algorithms,
        published=published,
        places=tuple(chosen_problems(request.problems, problems, settings)),
        by=request.by,
        at=request.at,
        target=request.target,
        shows_solve_times=cell.shows_values and not design.has_values,
    )
    if plan.marks is not Marks.NONE and not has_verdicts:
        problem = "This study's tests compare results at one effort, so their marks cannot stand beside running times."
        raise ReportgenError(problem, "Drop `marks`, or choose another `cell`.")
    chosen = [problems[place] for place in plan.places]
    _check_cell(design, chosen, plan)
    _check_blocks(chosen, plan)
    if plan.at is not None and not design.has_effort_axis:
        raise ReportgenError("`at` needs an effort axis, and these logs hold one final value a run.", "Drop `at`.")
    _check_marks(settings, plan)
    return plan


def _what_is_tested(cell: CellKind, design: Design, problems: Sequence[Problem], has_target: bool) -> Tested:
    """Where each value is a time under a cutoff, and no target says more, a run that has one is solved."""
    has_cutoff = not design.has_effort_axis and any(problem.budget is not None for problem in problems)
    if design.has_values and (cell.shows_values or (has_cutoff and not has_target)):
        return Tested.VALUES
    return Tested.SOLVE_TIMES if design.is_solved_or_not else Tested.SUCCESSES


def _columns(
    records: Records,
    settings: Settings,
    request: TableRequest,
    order: Sequence[str],
    cell: CellKind,
    leader: str | None,
) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
    """The reference, the algorithms that were run, and the published ones."""
    published = list(dict.fromkeys(each.algorithm for each in records.published)) if cell.shows_values else []
    known = [*order, *published]
    named = list(dict.fromkeys(chosen_algorithm(name, known, settings) for name in request.algorithms))
    if named or request.at is not None:
        # Published results are final ones, so beside another effort they stand only on request.
        published = [name for name in named if name in published]
    own = [name for name in named if name in order] if named else list(order)
    if request.against is not None:
        reference = chosen_algorithm(request.against, order, settings)
    else:
        reference = leader if leader and leader in own else (own or [leader or order[0]])[0]
    if not named or reference not in own:
        own = list(dict.fromkeys([reference, *own]))
    return reference, tuple(own), tuple(published)


def _check_cell(design: Design, problems: Sequence[Problem], plan: TablePlan) -> None:
    if plan.target is not None and plan.cell is not CellKind.ERT:
        raise ReportgenError('A table takes a target only with cell="ert".', "Give --target to the report instead.")
    if plan.cell is CellKind.GAP:
        if not design.has_values or all(problem.best_known is None for problem in problems):
            raise ReportgenError("Gaps need best known values.", "Give them with --optima, or in a column called bks.")
    elif plan.shows_solve_times and not design.has_effort_axis:
        raise ReportgenError("These logs only say which runs were solved.", 'Use cell="solved".')
    if plan.cell is CellKind.ERT:
        if not design.has_effort_axis:
            raise ReportgenError("Running times need an effort axis, and these logs have none.", "Use another `cell`.")
        if plan.at is not None:
            raise ReportgenError("A running time is of whole runs, not of one effort.", "Cut the runs with --budget.")


def _check_results(analysis: Analysis, plan: TablePlan) -> None:
    results = [analysis.problems[place] for place in plan.places]
    names = {result.samples.problem.name for result in results}
    if plan.cell is CellKind.GAP and not names & set(analysis.best_known["problem"]):
        raise ReportgenError("No run has a result on a problem with a best known value.", "Use another `cell`.")
    knows_successes = plan.tested is Tested.VALUES or any("success" in result.samples.measures for result in results)
    if plan.cell is CellKind.SOLVED and not knows_successes:
        raise ReportgenError("Nothing says which runs are solved.", "Give the report --target or --optima.")
    if plan.cell is CellKind.ERT and not any(result.times for result in results):
        raise ReportgenError("Running times need a target.", "Give the report --target or --optima.")


def _check_blocks(problems: Sequence[Problem], plan: TablePlan) -> None:
    if plan.by and not any(getattr(problem, plan.by) for problem in problems):
        option = "Name their column with --dimension" if plan.by == "dimension" else "Give them with --groups"
        raise ReportgenError(f"These problems have no {plan.by}s.", f"{option}, or drop `by`.")


def _check_effort(analysis: Analysis, plan: TablePlan, at: Effort) -> None:
    problems = [analysis.problems[place].samples for place in plan.places]
    efforts = [effort_on(at, samples.problem.dimension) for samples in problems]
    typed = _as_typed(at)
    if all(effort > samples.horizons.max() for samples, effort in zip(problems, efforts, strict=True)):
        longest = numbers.number(max(samples.horizons.max() for samples in problems), 10)
        raise ReportgenError(f"No run reaches the effort {typed}.", f"The longest ends at {longest}.")
    for samples, effort in zip(problems, efforts, strict=True):
        if effort > (budget := analysis.settings.budget_on(samples.problem.dimension) or np.inf):
            where = f" on {samples.problem.name}" if samples.problem.name else ""
            problem = f"The effort {typed} lies beyond the budget{where}, which is {numbers.number(budget, 10)}."
            raise ReportgenError(problem, "Choose a smaller effort, or other `problems`.")
    for samples in problems if _needs_verdicts(plan) else ():
        _check_verdict_at(samples, at)


def check_effort_ahead(records: Records, plan: TablePlan) -> None:
    """Before the analysis, refuses an effort between the points of the grid. It aligns the plan's problems for that."""
    settings, places = records.settings, set(plan.places)
    if plan.at is None or plan.at in settings.at or not _needs_verdicts(plan):
        return
    for place, traces in enumerate(records.traces()):
        if place in places and (counted := counted_runs(traces, settings)):
            samples = samples_of(counted, settings)
            if effort_on(plan.at, samples.problem.dimension) < samples.efforts[-1]:
                _check_verdict_at(samples, plan.at)


def _needs_verdicts(plan: TablePlan) -> bool:
    return plan.marks is Marks.REPORT and len(plan.algorithms) > 1


def _as_typed(at: Effort) -> str:
    return at if isinstance(at, str) else f"{at:.15g}"


def _check_verdict_at(samples: Samples, at: Effort) -> None:
    effort, typed = effort_on(at, samples.problem.dimension), _as_typed(at)
    if grid_point(samples, effort) is None:
        after = int(np.searchsorted(samples.efforts, effort))
        nearest = prose_list([f"{each:.10g}" for each in samples.efforts[max(after - 1, 0) : after + 1]])
        where = f" on {samples.problem.name}" if samples.problem.name else ""
        problem = f"The report makes no verdict at {typed}{where}; nearest to that, it has one at {nearest}."
        raise ReportgenError(problem, f"Use {_OTHER_MARKS}, or build the report with --at {typed}.")


def _check_marks(settings: Settings, plan: TablePlan) -> None:
    focus = settings.focus
    lacks_pairs = focus not in (None, plan.reference) and set(plan.algorithms) - {focus, plan.reference}
    if plan.marks is Marks.REPORT and lacks_pairs:
        problem = f"With --focus, the report has verdicts against {focus} alone, and not against {plan.reference}."
        raise ReportgenError(problem, f'Use against="{focus}", or {_OTHER_MARKS}.')
    if plan.marks in (Marks.HOLM, Marks.HOLM_BY_PROBLEM) and settings.paired:
        problem = "The rank-sum test is for independent runs, and these are paired."
        raise ReportgenError(problem, 'Use marks="report", whose test allows for the pairs.')
