"""The steps from a plan to a finished results table."""

import math
from collections import defaultdict
from collections.abc import Sequence

from reportgen.analysis.results_table import marks
from reportgen.analysis.results_table.moments import moments_of
from reportgen.analysis.results_table.rows import rows_of
from reportgen.analysis.results_table.summaries import summarise
from reportgen.model.analysis import Analysis
from reportgen.model.records import natural_order
from reportgen.model.results_table import Block, Cell, Marks, ResultsTable, Row, TablePlan


def results_table(analysis: Analysis, plan: TablePlan) -> ResultsTable:
    moments = list(moments_of(analysis, plan))
    rows = list(rows_of(analysis, plan, moments))
    _add_published(analysis, plan, rows)
    tests, too_few_runs = 0, False
    if plan.marks is Marks.REPORT:
        marks.mark_by_report(analysis, plan, moments, rows)
    elif plan.marks is not Marks.NONE:
        tests, too_few_runs = marks.mark_by_rank_sums(analysis, plan, moments, rows)
    if plan.published and plan.marks is not Marks.NONE:
        marks.mark_published(analysis, plan, rows)
    marks.flag_centres_against_marks(rows, plan.reference)
    blocks = [Block(label=label, rows=own, summary=summarise(own, plan)) for label, own in _blocks(rows, plan.by)]
    summary = blocks[0].summary if len(blocks) == 1 else summarise(rows, plan)
    return ResultsTable(plan=plan, blocks=blocks, summary=summary, tests=tests, too_few_runs=too_few_runs)


def _add_published(analysis: Analysis, plan: TablePlan, rows: Sequence[Row]) -> None:
    by_problem = {row.problem.name: row for row in rows}
    for each in analysis.records.published:
        if each.algorithm in plan.published and each.problem in by_problem:
            numbers = {key: value for key, value in (("mean", each.mean), ("sd", each.sd)) if not math.isnan(value)}
            by_problem[each.problem].published[each.algorithm] = Cell(runs=each.n, numbers=numbers)


def _blocks(rows: Sequence[Row], by: str | None) -> list[tuple[str, Sequence[Row]]]:
    """Problems without a dimension or a group come last."""
    if by is None:
        return [("", rows)]
    members = defaultdict(list)
    for row in rows:
        dimension = f"{row.problem.dimension}D" if row.problem.dimension else ""
        members[dimension if by == "dimension" else row.problem.group].append(row)
    labels = sorted(natural_order(members), key=lambda label: not label)
    return [(label or f"No {by}", members[label]) for label in labels]
