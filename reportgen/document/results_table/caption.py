"""What a results table says of itself: its numbers, its marks, and every sign in it."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.document.context import Context
from reportgen.document.results_table.entries import Printer
from reportgen.document.results_table.printed import Entry, Note, Sign, with_true_minus
from reportgen.document.scope import meaning_of_a_faster_win, on_solve_times
from reportgen.document.sections.best_known import what_a_hit_does
from reportgen.model.results_table import Cell, CellKind, Mark, Marks, ResultsTable, Row, TablePlan, Tested
from reportgen.requests.table import TableRequest
from reportgen.text import numbers
from reportgen.text.lists import count_of, prose_list, prose_range
from reportgen.text.names import values_of
from reportgen.text.sentences import capitalise, paragraph

_STATISTICS = {
    CellKind.MEDIAN_IQR: "median (interquartile range)",
    CellKind.MEAN_SD: "mean ± standard deviation",
    CellKind.BEST_MEAN_WORST: "best, mean and worst",
    CellKind.GAP: "best and mean",
}
_CENTRES = {"median": "median", "mean": "mean", "share": "share of solved runs", "ert": "expected running time"}
_MOST_EXAMPLES = 3


@dataclass(frozen=True, kw_only=True)
class Shown:
    """The `rows` of a table that are printed, and the algorithms' `entries` in them."""

    table: ResultsTable
    rows: Sequence[Row]
    entries: Sequence[Entry]
    printer: Printer

    @property
    def cells(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row.cells.values()]


def title_of(plan: TablePlan, context: Context) -> str:
    design = context.analysis.records.design
    if plan.cell is CellKind.SOLVED:
        return "Solved runs"
    if plan.cell is CellKind.ERT:
        return "Expected running time"
    title = f"{design.effort_name} to success" if plan.shows_solve_times else design.metric.label
    starts_with_word = re.match("[a-z]{3,}(?![A-Z])", title)  # A symbol, as in "f − fopt" or "mAP", keeps its case.
    gaps = " and gap to the best known value" if plan.cell is CellKind.GAP else ""
    return (capitalise(title) if starts_with_word else title) + gaps


def common_effort(rows: Sequence[Row], plan: TablePlan, context: Context) -> str | None:
    """ " at 1,000D evaluations", or nothing where no effort applies. None says that each row must give its own."""
    is_of_whole_runs = plan.cell is CellKind.ERT or (plan.cell is CellKind.GAP and plan.at is None)
    if not context.words.has_axis or is_of_whole_runs:
        return ""
    text = numbers.effort if plan.at is None else lambda effort: numbers.number(effort, 10)
    is_limit = context.analysis.records.design.is_solved_or_not
    if is_limit and plan.at is None:
        # Where every run is solved early, the numbers are also those of any later effort.
        longest = max((row.effort for row in rows), default=0)
        rows = [row for row in rows if row.effort == longest or not _is_wholly_solved(row, context)]
    efforts = {text(row.effort) for row in rows}
    if len(efforts) > 1 and all(row.problem.dimension for row in rows):
        efforts = {text(row.effort / (row.problem.dimension or 1)) + "D" for row in rows}
    word = "within" if is_limit else "at"
    return f" {word} {context.words.with_unit(efforts.pop())}" if len(efforts) == 1 else None


def _is_wholly_solved(row: Row, context: Context) -> bool:
    result = context.analysis.problems[row.place]
    return bool((result.summary["solved"][:, result.samples.shown] == result.samples.counts).all())


def caption_and_notes(shown: Shown, context: Context, request: TableRequest) -> tuple[str, list[Note]]:
    """The user's caption takes the place of the opening, which then leads the notes."""
    opening = f"{title_of(shown.table.plan, context)}. {_describe_numbers(shown, context)}"
    has_marks = any(cell.mark for cell in shown.cells)
    source = _name_marks(shown, context) if has_marks else ""
    notes = [Note(text=opening)] if request.caption else []
    if has_marks:
        notes += _explain_marks(shown, context)
    notes += _explain_signs(shown, context)
    notes += [Note(text=text) for text in _further_notes(shown, context) if text]
    own = " ".join((request.caption or "").split())
    if own and not own.endswith((".", "?", "!")):
        own += "."
    return paragraph(own or opening, source), notes


def _is_of_ends(plan: TablePlan, context: Context) -> bool:
    return plan.cell is CellKind.GAP and plan.at is None and context.words.has_axis


def _describe_numbers(shown: Shown, context: Context) -> str:
    plan, design = shown.table.plan, context.analysis.records.design
    when = common_effort(shown.rows, plan, context)
    when = " at the effort given for each problem" if when is None else when
    if _is_of_ends(plan, context):
        when = " at their ends"
    if plan.cell is CellKind.SOLVED:
        return f"The runs that succeeded, out of all runs{when and ','}{when}."
    if plan.cell is CellKind.ERT:
        targets = {row.facts.get("target") for row in shown.rows}
        goal = "each problem's target" if len(targets) > 1 else "a success"
        if len(targets) == 1 and (target := targets.pop()) is not None:
            goal = f"the target {numbers.target(target)}"
        return f"{capitalise(design.effort_name)} to reach {goal} and, in brackets, the successful runs."
    runs = sorted(cell.runs for cell in shown.cells) or [0]
    direction = "Lower is better." if plan.shows_solve_times else f"{context.directions}."
    if runs[-1] <= 1:
        return f"The result of a single run{' at its end' if _is_of_ends(plan, context) else when}. {direction}"
    return f"The {_STATISTICS[plan.cell]} of {prose_range([f'{runs[0]:,}', f'{runs[-1]:,}'])} runs{when}. {direction}"


def _name_marks(shown: Shown, context: Context) -> str:
    """The test and its correction, for a reader who has only this table."""
    plan = shown.table.plan
    against = f"against {plan.reference} at the {numbers.level(context.settings.alpha)} level"
    if plan.marks is Marks.REPORT:
        family = "efforts and comparisons" if context.words.has_axis else "comparisons"
        kind = "paired permutation" if context.settings.paired else "permutation"
        return f"Marks are {kind} tests of ranks {against}, allowing for all {family} in the study."
    if plan.marks is Marks.HOLM:
        family = f"over this table's {count_of(shown.table.tests, 'test')}"
    else:
        family = "within each problem only"
    return f"Marks are two-sided Wilcoxon rank-sum tests {against}, with Holm's correction {family}."


def _explain_marks(shown: Shown, context: Context) -> Iterator[Note]:
    plan = shown.table.plan
    yield Note(sign=Sign.WIN, text=f"Better than {plan.reference}.")
    yield Note(sign=Sign.LOSS, text="Worse.")
    yield Note(sign=Sign.UNDECIDED, text="Undecided, which does not mean equal.")
    if text := _explain_verdicts(plan, context) if plan.marks is Marks.REPORT else _explain_holm(shown, context):
        yield Note(text=text)


def _explain_verdicts(plan: TablePlan, context: Context) -> str:
    """What the marks compare, where that is not just what the cells show."""
    design = context.analysis.records.design
    if on_solve_times(context):
        return meaning_of_a_faster_win(context) if plan.at is None else "To win is to be shown ahead at this effort."
    if plan.cell is CellKind.SOLVED and design.has_values:
        return f"The tests compare the {values_of(design.metric.name)} as well as the successes."
    return ""


def _explain_holm(shown: Shown, context: Context) -> str:
    table, design = shown.table, context.analysis.records.design
    ranked = {
        Tested.VALUES: "" if table.plan.cell.shows_values else f"the runs' {values_of(design.metric.name)}",
        Tested.SOLVE_TIMES: f"the runs' {design.effort_name} to success, with unsolved runs last",
        Tested.SUCCESSES: "solved runs before unsolved ones",
    }[table.plan.tested]
    is_stale = any(cell.is_stale for cell in shown.cells)
    is_unknown = any(cell.is_incomplete for cell in shown.cells) and not context.settings.missing
    return paragraph(
        f"The tests rank {ranked}." if ranked else "",
        "With so few runs, no test could pass the correction." if table.too_few_runs else "",
        "An algorithm cannot lose by runs that are not observed at this effort." if is_stale else "",
        "Runs without a result rank last for the side that is to win." if is_unknown else "",
    )


def _explain_signs(shown: Shown, context: Context) -> Iterator[Note]:
    signs = {sign for entry in shown.entries for sign in (*entry.flags, *entry.mark)}
    signs |= {Sign.STALE for cell in shown.table.summary.means.values() if cell.is_stale}
    signs |= {Sign.INCOMPLETE for cell in shown.table.summary.means.values() if cell.is_incomplete}
    meanings = {
        Sign.NEW_BEST: "A new best known value.",
        Sign.STALE: "Not observed at this effort: the last known results.",
        Sign.INCOMPLETE: "Runs without a result are left out, which may flatter this number.",
        Sign.ELSEWHERE: "The mark is of another effort than the numbers.",
    }
    if shown.table.plan.marks is Marks.REPORT:
        meanings[Sign.ELSEWHERE] = "The mark is of the last effort at which both were observed."
    if _is_of_ends(shown.table.plan, context):
        meanings[Sign.STALE] = "Not observed for as long as the others: the last known results."
    yield from (Note(sign=sign, text=text) for sign, text in meanings.items() if sign in signs)
    if Sign.AGAINST_MARK in signs:
        yield Note(sign=Sign.AGAINST_MARK, text=_explain_disagreement(shown, context))


def _explain_disagreement(shown: Shown, context: Context) -> str:
    plan, notation = shown.table.plan, shown.printer.notation
    text = f"The mark favours the side with the worse {_CENTRES[plan.cell.centre]}"
    if plan.cell.centre != "mean":
        return f"{text}, since the test weighs more than this one number."
    examples = []
    for row in shown.rows:
        for name, cell in row.cells.items():
            medians = [each.numbers.get("median", math.nan) for each in (cell, row.cells.get(plan.reference, cell))]
            if cell.is_against_mark and not any(map(math.isnan, medians)):
                own, other = (with_true_minus(notation.text(each, notation.row_digits(medians))) for each in medians)
                examples.append(f"{own} for {name} against {other}{context.words.on(row.problem.name)}")
    medians_text = f"The medians are {prose_list(examples, _MOST_EXAMPLES + 1)}." if examples else ""
    return paragraph(f"{text}: the test compares ranks, while a few extreme runs move a mean.", medians_text)


def _further_notes(shown: Shown, context: Context) -> Iterator[str]:
    table, plan = shown.table, shown.table.plan
    if plan.cell is CellKind.GAP:
        yield _explain_gaps(shown, context)
    if plan.cell is CellKind.ERT:
        yield _explain_running_times(shown, context)
    yield _explain_unequal_efforts(plan, context)
    if plan.cell.shows_values:
        yield from (note.text for note in context.analysis.records.notes if note.kind == "floor")
    yield _explain_untested(shown)
    yield _explain_published(shown, context)
    yield _explain_bold_and_ranks(shown)
    if plan.cell.shows_values and any("∞" in entry.number + entry.spread for entry in shown.entries):
        yield f"{'An unsolved' if plan.shows_solve_times else 'A failed'} run counts as infinitely bad (∞)."
        if context.has_constraints:
            yield "A run without a feasible solution by then counts as failed."
    if any(entry.number == numbers.MISSING for entry in shown.entries):
        yield "A dash stands for a missing number."
    if (count := len(shown.rows)) < (total := len(table.rows)):
        which = f"the {count:,} that have a page" if context.places_with_a_page else f"the first {count:,}"
        yield f"Of {total:,} problems, {which} are shown; the last rows count all."


def _explain_gaps(shown: Shown, context: Context) -> str:
    has_times, averaged = "time_to_best" in shown.printer.parts, shown.table.summary.averaged
    efforts = [
        f"{row.problem.name} at {context.words.with_unit(numbers.effort(row.effort))}"
        for row in (shown.rows if _is_of_ends(shown.table.plan, context) else ())
        if "best_known" not in row.facts and row.effort < context.analysis.problems[row.place].samples.horizons.max()
    ]
    return paragraph(
        "The gap is by how many percent the mean is worse than the best known value.",
        f"A hit is a run that {what_a_hit_does(context)}.",
        "Time is the mean effort until a run found its own best, as logged." if has_times else "",
        f"Rows without a best known value are of one effort: {prose_list(efforts, _MOST_EXAMPLES)}." if efforts else "",
        f"Averages are over the {count_of(averaged, 'problem')} on which all have a gap."
        if 0 < averaged < len(shown.table.rows)
        else "",
    )


def _explain_running_times(shown: Shown, context: Context) -> str:
    times = [context.analysis.problems[row.place].times for row in shown.rows]
    is_from_data = any(each and each.origins[each.main] == "data" for each in times)
    is_chosen = shown.table.plan.target is None and any(each and len(each.targets) > 1 for each in times)
    is_chosen = is_chosen and (is_from_data or len({row.facts.get("target") for row in shown.rows}) > 1)
    choice = "Unless it defines success, a target is the hardest that half of some algorithm's runs reach."
    return paragraph(
        "The expected running time is the effort of all runs divided by their successes, and ∞ without any.",
        choice if is_chosen else "",
    )


def _explain_unequal_efforts(plan: TablePlan, context: Context) -> str:
    """A table leaves the report without the warning on its first page."""
    ratios, clauses = context.analysis.effort_ratios, []
    for name, rival in sorted(ratios, key=lambda pair: -ratios[pair]):
        if plan.reference in (name, rival) and {name, rival} <= set(plan.algorithms):
            clauses.append(f"against {rival}, {name} ran{context.words.more_effort(ratios[name, rival])}")
    return f"The efforts are unequal: {prose_list(clauses, _MOST_EXAMPLES + 1)}." if clauses else ""


def _explain_untested(shown: Shown) -> str:
    plan = shown.table.plan
    if plan.marks is Marks.NONE:
        return ""
    if plan.marks is Marks.REPORT:
        is_open_for_one_run = any(cell.runs == 1 and cell.mark is Mark.UNDECIDED for cell in shown.cells)
        return "A single run is seldom enough for a verdict, however far it lies." if is_open_for_one_run else ""
    rivals = [cell for row in shown.rows for name, cell in row.cells.items() if name != plan.reference]
    if all(cell.mark or not cell.numbers for cell in rivals):
        return ""
    return "A result without a mark is not tested: one side has a single run or none, or neither was observed."


def _explain_published(shown: Shown, context: Context) -> str:
    cells, plan = [cell for row in shown.rows for cell in row.published.values()], shown.table.plan
    if not cells:
        return ""
    runs = sorted(cell.runs for cell in cells)
    counted = prose_range([f"{runs[0]:,}", f"{runs[-1]:,}"])
    text = f"Published results are the mean ± standard deviation of {counted} runs that others made."
    if any(cell.mark for cell in cells):
        is_explained = any(cell.mark for cell in shown.cells)
        key = "" if is_explained else " (+ better, − worse, ∘ undecided)"
        text += (
            f" In square brackets are Welch's two-sided tests of these against {plan.reference}{key} at the "
            f"{numbers.level(context.settings.alpha)} level, with Holm's correction over all such tests in the study. "
            "They allow for rounding, and assume the same budget and setup."
        )
    return f"{text} Totals, ranks and bold type leave these results out."


def _explain_bold_and_ranks(shown: Shown) -> str:
    table, centre = shown.table, _CENTRES[shown.table.plan.cell.centre]
    if table.plan.cell.shows_values and all(cell.runs == 1 for cell in shown.cells):
        centre = "result"
    sentences, problems = [], len(table.rows)
    if any(entry.is_best for entry in shown.entries):
        sentences.append(f"Bold is the best {centre} as printed, and no test.")
    if len(table.summary.means) > 1 and problems > 1:
        sentences.append(f"Ranks are by {centre}, with 1 the best.")
        if table.summary.shared < problems:
            which = "Totals and mean ranks" if table.summary.solved else "Mean ranks"
            sentences.append(f"{which} are over the {count_of(table.summary.shared, 'problem')} that all have.")
    if sentences and any(row.ties_past_target for row in shown.rows):
        sentences.append("Values past the target count as equal.")
    return paragraph(*sentences)
