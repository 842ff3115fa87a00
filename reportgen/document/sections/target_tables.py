"""The tables of success rates and times to target, which their section and the appendix share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.document.context import ALL_PAGES_UP_TO, Context
from reportgen.document.parts import (
    Cell,
    Table,
    column_cells,
    count_cell,
    interval_cell,
    p_value_cell,
    percent_cell,
    rounded_cell,
    target_cell,
)
from reportgen.text.lists import prose_list
from reportgen.text.names import in_units
from reportgen.text.numbers import MISSING
from reportgen.text.sentences import paragraph

IN_DETAIL_UP_TO = 24
_MOST_COLUMNS = 6

Arrays = dict[str, np.ndarray]  # A table's columns. A few rows are far quicker to take from these than from a frame.


def arrays_of(table: pd.DataFrame) -> Arrays:
    return {name: column.to_numpy() for name, column in table.items()}


def target_tables(targets: pd.DataFrame, context: Context) -> list[Table]:
    """Every target if they are few, else each problem's main one, and an overview if even those are many."""
    main = targets[targets["main"]]
    if len(main) > IN_DETAIL_UP_TO:
        return [_overview_table(main, context)]
    rows = targets if len(targets) <= IN_DETAIL_UP_TO else main
    table = detail_table("targets", arrays_of(rows), context)
    if len(rows) < len(targets):
        selection = f"Each problem is shown at {_main_target_phrase(targets)}; targets.csv has every target."
        table = replace(table, caption=paragraph(table.caption, selection))
    return [table, *log_rank_tables("log-rank", arrays_of(context.analysis.tables["logrank"]))]


def _main_target_phrase(targets: pd.DataFrame) -> str:
    """How each problem's one printed target was picked."""
    if (targets["origin"].eq("given") == targets["main"]).all():
        return "the target that counts as solved"
    return "the hardest target that some algorithm reaches in half of its runs, or else the easiest"


def detail_table(name: str, rows: Arrays, context: Context) -> Table:
    """A row for each of these `rows` of targets.csv."""
    columns: dict[str, Sequence[str]] = {}
    if len(set(rows["problem"])) > 1:
        columns["Problem"] = rows["problem"].tolist()
    columns["Algorithm"] = rows["algorithm"].tolist()
    labels = len(columns)
    if pd.notna(rows["target"]).any():
        columns["Target"] = column_cells(rows["target"], target_cell)
    counts = list(_across(rows, "solved", "runs", "rate_low", "rate_high"))
    columns["Solved"] = [count_cell(solved, runs) for solved, runs, _, _ in counts]
    rates = [(solved / runs if runs else np.nan, low, high) for solved, runs, low, high in counts]
    columns["Success rate"] = [interval_cell(rate, percent_cell) for rate in rates]
    if context.words.has_axis:
        times = _across(rows, "ert", "ert_low", "ert_high")
        columns["Expected running time"] = [interval_cell(time, rounded_cell) for time in times]
        columns["Median"] = [rounded_cell(median) for median in rows["median"].tolist()]
    return Table(
        name,
        title="Reaching the target",
        caption=_detail_caption(context),
        columns=list(columns),
        rows=list(zip(*columns.values(), strict=True)),
        labels=labels,
        keyed=labels == 1,
    )


def _across(rows: Arrays, *names: str) -> Iterator[tuple[float, ...]]:
    return zip(*(rows[name].tolist() for name in names), strict=True)


def _detail_caption(context: Context) -> str:
    if not context.words.has_axis:
        return f"Ranges are {context.confidence} intervals."
    return paragraph(
        f"Times are {in_units(context.words.design.effort_name)}, with {context.confidence} intervals.",
        "The expected running time is the effort of all runs divided by their successes; its interval allows for "
        "exponential times.",
        "The median is Kaplan and Meier's; a dash means that too few runs succeeded.",
    )


def log_rank_tables(name: str, rows: Arrays) -> list[Table]:
    """The table of these `rows` of logrank.csv, or none if they are too many or hold no test."""
    is_tested = pd.notna(rows["logrank_p_a"])
    if len(is_tested) > 2 * IN_DETAIL_UP_TO or not is_tested.any():
        return []
    tested = {heading: column[is_tested].tolist() for heading, column in rows.items()}
    columns: dict[str, Sequence[str]] = {}
    if len(set(rows["problem"])) > 1:
        columns["Problem"] = tested["problem"]
    columns["First"] = tested["a"]
    columns["Second"] = tested["b"]
    labels = len(columns)
    if pd.notna(rows["target"]).any():
        columns["Target"] = [target_cell(target) for target in tested["target"]]
    columns["p for first sooner"] = [p_value_cell(p) for p in tested["logrank_p_a"]]
    columns["p for second sooner"] = [p_value_cell(p) for p in tested["logrank_p_b"]]
    caption = paragraph(
        "A small p speaks for the side named.",
        "These p-values are not adjusted, and no verdict rests on them. Pairs without a success are left out.",
    )
    table = Table(
        name,
        title="Log-rank test",
        caption=caption,
        columns=list(columns),
        rows=list(zip(*columns.values(), strict=True)),
        labels=labels,
    )
    return [table]


def _overview_table(main: pd.DataFrame, context: Context) -> Table:
    """One row for each problem with a page, or for each problem if none has one."""
    names, has_targets = context.best_algorithms(_MOST_COLUMNS), main["target"].notna().any()
    problems = context.problems_with_a_page or set(context.places)
    cells: dict[tuple[str, Cell], dict[str, Cell]] = {}
    for row in main[main["problem"].isin(problems)].itertuples():
        cell = _overview_cell(row.ert, row.solved, row.runs, context)
        cells.setdefault((row.problem, target_cell(row.target)), {})[row.algorithm] = cell
    rows = []
    for (problem, target), by_algorithm in cells.items():
        opening = [problem, target] if has_targets else [problem]
        rows.append((*opening, *(by_algorithm.get(name, MISSING) for name in names)))
    return Table(
        "targets",
        title="Expected running times" if context.words.has_axis else "Solved runs",
        caption=_overview_caption(len(problems), len(rows), context),
        columns=["Problem", "Target", *names] if has_targets else ["Problem", *names],
        rows=rows[:ALL_PAGES_UP_TO],
        links=[context.anchor(problem) for problem, *_ in rows[:ALL_PAGES_UP_TO]],
        link_column=0,
    )


def _overview_caption(problems: int, rows: int, context: Context) -> str:
    targets, has_axis = context.analysis.tables["targets"], context.words.has_axis
    limits = (
        [f"the {_MOST_COLUMNS} algorithms with the best records"] if len(context.algorithms) > _MOST_COLUMNS else []
    )
    if rows > ALL_PAGES_UP_TO:
        limits.append(f"the first {ALL_PAGES_UP_TO} problems")
    elif problems < len(context.places):
        limits.append("the problems with a page")
    tests = ", and logrank.csv the log-rank tests" if len(context.analysis.tables["logrank"]) else ""
    return paragraph(
        f"Times are {in_units(context.words.design.effort_name)}, with the solved runs in brackets."
        if has_axis
        else "",
        "" if targets["main"].all() else f"Each problem is shown at {_main_target_phrase(targets)}.",
        f"Only {prose_list(limits)} are shown." if limits else "",
        f"The file targets.csv has every row with its intervals{tests}.",
    )


def _overview_cell(expected_time: float, solved: int, runs: int, context: Context) -> Cell:
    if not context.words.has_axis:
        return count_cell(solved, runs, separator="/")
    return rounded_cell(expected_time).followed_by(
        " ({solved}/{runs})", solved=count_cell(solved), runs=count_cell(runs)
    )
