"""The one table of changes, over all metrics, worst first."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.document.context import Context
from reportgen.document.gate.verdict import gated_metrics, measured_as, report_of_step
from reportgen.document.parts import Cell, Table, count_cell, interval_cell, number_cell, percent_cell
from reportgen.model.changes import Change, Changes, GateTest
from reportgen.text.numbers import MISSING, digits_for, fixed_point
from reportgen.text.sentences import paragraph

MOST_ROWS = 40  # Each of these has a figure.
ALL = "all"


@dataclass(frozen=True, kw_only=True)
class Row:
    """A change in the `metric` of that context. `former_name` is what a new algorithm may have been called.

    `is_beyond_shift` says that its percentage is what is left without the move that all algorithms share.
    """

    metric: Context
    change: Change
    former_name: str = ""
    is_beyond_shift: bool = False
    anchor: str = ""

    @property
    def algorithm(self) -> str:
        return f"{self.change.algorithm} (if it is {self.former_name})" if self.former_name else self.change.algorithm


def change_rows(context: Context) -> tuple[list[Row], list[Row]]:
    """The rows to act on, each with the anchor of its figure; and the rest."""
    rows, rest = [], []
    for metric, changes in gated_metrics(context):
        own = [Row(metric=metric, change=change) for change in changes.headlines]
        if shift := changes.common_shift:
            factor = 1 + shift.percent / 100
            for change in shift.beyond:
                as_measured = (
                    replace(change, now=change.now * factor) if change.measure in ("value", "time") else change
                )
                rows.append(Row(metric=metric, change=as_measured, is_beyond_shift=True))
            rest += [row for row in own if row.change.test in (GateTest.PROBLEM, GateTest.SUITE)]
            own = [row for row in own if row.change.test not in (GateTest.PROBLEM, GateTest.SUITE)]
        rows += own
        rows += [
            Row(metric=metric, change=each, former_name=gone.name) for gone in changes.gone for each in gone.changes
        ]
    rows.sort(key=lambda row: row.change.gravity, reverse=True)
    shown = [replace(row, anchor=f"change-{number}") for number, row in enumerate(rows[:MOST_ROWS], 1)]
    return shown, [*rows[MOST_ROWS:], *rest]


def percent_change_cell(value: float) -> Cell:
    if not math.isfinite(value):
        return Cell(MISSING if math.isnan(value) else "+∞" if value > 0 else "−∞", value)
    decimals = 0 if abs(value) >= 9.95 else 1 if abs(value) >= 0.095 or not value else 3
    return Cell(f"{'+' if value > 0 else ''}{fixed_point(value, decimals)}%", value)


def before_and_now(change: Change) -> tuple[Cell, Cell]:
    if change.test is GateTest.FAILED_RUNS and change.runs_before and change.runs_now:
        before = count_cell(change.before * change.runs_before, change.runs_before)
        return before, count_cell(change.now * change.runs_now, change.runs_now)
    if change.measure not in ("value", "time"):
        return percent_cell(change.before), percent_cell(change.now)
    digits = digits_for([change.before, change.now])
    return number_cell(change.before, digits), number_cell(change.now, digits)


def quantity(row: Row) -> str:
    """What `before` and `now` are of."""
    change, design = row.change, row.metric.words.design
    names = {
        "lost": "runs lost",
        "success": "runs solved",
        "feasible": "runs feasible",
        "time": f"{design.effort_name} to solve",
    }
    is_plain = not row.metric.analysis.records.on_further_axis
    name = names.get(change.measure or "", design.metric.label if is_plain else row.metric.label)
    if change.test is GateTest.DRIFT:
        return f"{name}, over {change.spans} reports"
    if change.at_end:
        return name
    return (
        f"{name}, mean along the runs" if change.test is GateTest.SUITE else name + row.metric.words.at(change.effort)
    )


def _cells(row: Row) -> tuple[str, ...]:
    change = row.change
    word = "drift" if change.test is GateTest.DRIFT else change.change.value
    if (report := report_of_step(change, row.metric)) is not None:
        word = f"worse since {report}"
    if row.is_beyond_shift:
        word += " than the rest"
    if change.within_margin:
        word += ", within the margin"
    problem = change.problem or (ALL if len(row.metric.places) > 1 else MISSING)
    percent = interval_cell(change.percent, percent_change_cell)
    return row.algorithm, problem, quantity(row), *before_and_now(change), percent, word


def _whole_study_cells(context: Context) -> Iterator[tuple[str, ...]]:
    for metric, changes in gated_metrics(context):
        if shift := changes.common_shift:
            yield (
                ALL,
                ALL,
                measured_as(metric),
                MISSING,
                MISSING,
                percent_change_cell(shift.percent),
                f"{shift.change} together",
            )
        for gone in changes.gone:
            if not gone.is_retired:
                names = (gone.name, ALL) if gone.is_algorithm else (ALL, gone.name)
                yield *names, ALL, MISSING, MISSING, MISSING, "gone"


def changes_table(rows: Sequence[Row], context: Context, most: int, name: str = "changes") -> Table | None:
    """What is about the whole study stands first in the table of the rows to act on, which have anchors."""
    opening = list(_whole_study_cells(context))[: most // 2] if name == "changes" else []
    shown = rows[: most - len(opening)]
    if not opening and not shown:
        return None
    return Table(
        name,
        title="Changes",
        caption=_caption(shown, len(rows), context),
        columns=[
            "Algorithm",
            "Problem",
            "Metric",
            "Before",
            "Now",
            f"Change ({context.confidence} interval)",
            "Verdict",
        ],
        rows=[*opening, *map(_cells, shown)],
        labels=3,
        remarks=1,
        links=[*("" for _ in opening), *(row.anchor for row in shown)],
    )


def _caption(shown: Sequence[Row], total: int, context: Context) -> str:
    metrics: list[Changes] = [changes for _, changes in gated_metrics(context)]
    is_averaged = any(row.change.test in (GateTest.SUITE, GateTest.DRIFT) for row in shown) and len(context.places) > 1
    has_medians = any(row.change.measure in ("value", "time") for row in shown)
    return paragraph(
        "Before and now are medians; over all problems, their geometric mean." if is_averaged else "",
        "Before and now are medians." if has_medians and not is_averaged else "",
        "A change against the rest is what is left without the move that all share."
        if any(row.is_beyond_shift for row in shown)
        else "",
        "They are net of the control, as if measured on the baseline's machine."
        if any(each.control for each in metrics)
        else "",
        f"These are the {len(shown):,} largest of {total:,} changes; changes.csv has all."
        if len(shown) < total
        else "",
    )
