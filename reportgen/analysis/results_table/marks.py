"""The marks of a table: the report's verdicts, or tests with Holm's correction. Each function fills in `Cell.mark`."""

import math
from collections.abc import Sequence

import numpy as np

from reportgen.analysis.across_problems.solve_times import whole_clocks
from reportgen.analysis.results_table.moments import Moment
from reportgen.analysis.results_table.rank_sums import smallest_possible_p, tails_against_reference
from reportgen.model.analysis import Analysis, counted_verdict
from reportgen.model.results_table import Cell, Mark, Marks, Row, TablePlan, Tested
from reportgen.model.verdicts import Verdict
from reportgen.stats.adjust import holm

# An outcome is that of our own algorithm.
_PUBLISHED_MARKS = {"worse": Mark.WIN, "undecided": Mark.UNDECIDED, "better": Mark.LOSS}
Test = tuple[Cell, np.ndarray]  # A cell, and the one-sided p-values for its win and for its loss.


def mark_by_report(analysis: Analysis, plan: TablePlan, moments: Sequence[Moment], rows: Sequence[Row]) -> None:
    """At the end these are the verdicts that the report counts, and at a given effort those that it makes there."""
    design = analysis.records.design
    for moment, row in zip(moments, rows, strict=True):
        for place, pair in enumerate(analysis.pairs[moment.place]):
            name = pair.b if pair.a == plan.reference else pair.a
            if plan.reference not in (pair.a, pair.b) or not (cell := row.cells.get(name)):
                continue
            if plan.at is None:
                verdict = counted_verdict(pair, design)
                if pair.end and pair.end.point != moment.point and not design.is_solved_or_not:
                    cell.is_marked_elsewhere = True
            else:
                verdict = Verdict(analysis.problems[moment.place].claims.verdict[place, moment.point])
            if verdict.is_claim:
                cell.mark = Mark.WIN if (verdict is Verdict.A) == (name == pair.a) else Mark.LOSS
            else:
                cell.mark = Mark.UNDECIDED


def mark_by_rank_sums(
    analysis: Analysis, plan: TablePlan, moments: Sequence[Moment], rows: Sequence[Row]
) -> tuple[int, bool]:
    """Returns the number of tests, and whether the runs are too few for any of them to pass."""
    alpha, families, least_demands = analysis.settings.alpha, [], set()
    whole = whole_clocks([each.samples for each in analysis.problems]) if plan.tested is Tested.SOLVE_TIMES else set()
    for moment, row in zip(moments, rows, strict=True):
        tails = tails_against_reference(moment, plan, whole)
        families.append([(row.cells[name], own) for name, own in tails.items()])
        least_demands |= {(row.cells[name].runs, row.cells[plan.reference].runs, len(tails)) for name in tails}
    tests = [test for family in families for test in family]
    is_one_family = plan.marks is Marks.HOLM
    for family in [tests] if is_one_family else families:
        _mark_by_holm(family, alpha)
    could_pass = any(cell.p <= alpha for cell, _ in tests) or any(
        smallest_possible_p(runs, other_runs) * (len(tests) if is_one_family else in_row) <= alpha
        for runs, other_runs, in_row in least_demands
    )
    return len(tests), bool(tests) and not could_pass


def mark_published(analysis: Analysis, plan: TablePlan, rows: Sequence[Row]) -> None:
    """The report's Welch tests against the reference, from the published side, where they are of the row's effort."""
    by_problem, tests = {row.problem.name: row for row in rows}, analysis.tables["published"]
    for test in tests[tests["algorithm"] == plan.reference].to_dict("records"):
        row = by_problem.get(test["problem"])
        if not row or test["published"] not in row.published:
            continue
        if math.isnan(row.effort) or math.isclose(row.effort, test["effort"]):
            row.published[test["published"]].mark = _PUBLISHED_MARKS.get(test["outcome"])


def _mark_by_holm(family: Sequence[Test], alpha: float) -> None:
    adjusted = holm([min(2 * tails.min(), 1.0) for _, tails in family]).tolist()
    for (cell, (p_win, p_loss)), p in zip(family, adjusted, strict=True):
        cell.p = p
        cell.mark = Mark.UNDECIDED if p > alpha else Mark.WIN if p_win < p_loss else Mark.LOSS


def flag_centres_against_marks(rows: Sequence[Row], reference: str) -> None:
    """A few extreme runs can give the worse mean to the side whose runs mostly win."""
    for row in rows:
        reference_score = row.cells[reference].score if reference in row.cells else math.nan
        for cell in row.cells.values():
            cell.is_marked_elsewhere &= cell.mark is not None
            if cell.mark is Mark.WIN and not cell.is_marked_elsewhere:
                cell.is_against_mark = cell.score > reference_score
            elif cell.mark is Mark.LOSS and not cell.is_marked_elsewhere:
                cell.is_against_mark = cell.score < reference_score
