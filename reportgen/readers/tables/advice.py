"""Why a table has no value to compare, and the options that would read it."""

import re
from collections.abc import Mapping

from reportgen.errors import ReportgenError
from reportgen.readers.tables.cells import is_number, is_word
from reportgen.readers.tables.header import has_numbers
from reportgen.readers.tables.table import NotRuns, Table, listed, no_rows
from reportgen.readers.tables.vocabulary import SUMMARIES, key
from reportgen.settings import Settings

PROBLEM_LIKE = re.compile(
    r"(?<![a-z])(f_?\d+|(zdt|dtlz|wfg|problem|instance|func|function)_?\d+|sphere|rastrigin|rosenbrock|ackley|griewank"
    r"|schwefel|onemax|leadingones|cartpole|halfcheetah|hopper|walker2d)(?![a-z])",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"(run|trial|seed|rep|repetition|exec|[a-z])?\d+")
_SUMMARY = "The tests need the value of every run: give the files that it was made from."


def check_unsummarised(table: Table) -> None:
    if any(name.endswith(("__MIN", "__MAX")) for name in table.header) and _is_grouped(table):
        problem = "This is a Weights & Biases export of grouped runs, which holds only their mean and range."
        raise NotRuns(problem, "Turn grouping off and export again, then add --wide runs.", table.shown)


def _is_grouped(table: Table) -> bool:
    lows = [place for place, name in enumerate(table.header[:-1]) if name.endswith("__MIN")]
    return any(name.startswith("Group: ") for name in table.header) or any(
        row[place] != row[place + 1] for row in table.start if len(row) == len(table.header) for place in lows
    )


def stacked(table: Table) -> ReportgenError | None:
    """The error for a second table below the first, which shows as another header."""
    if not table.headed or len(table.header) < 2 or not is_word(table.header[0]):
        return None
    rows = [tuple(row) for row in table.start]
    of_runs = all(_NUMBERED.fullmatch(key(name)) for name in table.header[1:])
    for place, row in enumerate(rows):
        if row == table.header:
            # Joined files repeat their header too, but do not give the same runs other values.
            second = of_runs and any(other[0] == rows[0][0] and other != rows[0] for other in rows[place + 1 :][:1])
            second = second and is_word(rows[0][0])
        else:
            second = len(row) > 1 and key(row[0]) == key(table.header[0]) and all(map(is_word, row))
        if second:
            remedy = "Keep each table in a file of its own, or give the files of single runs."
            line = table.line(place - rows[:place].count(table.header))
            return table.error("A second table begins here, stacked below the first.", remedy, line)
    return None


def refusal(table: Table, columns: Mapping[str, tuple[int, ...]], settings: Settings) -> ReportgenError:
    """A plain error where the table clearly holds runs; otherwise one that lets a folder pass the file over."""

    def not_runs(problem: str, remedy: str) -> NotRuns:
        return NotRuns(problem, remedy, table.shown)

    if not table.start:
        return no_rows(table.shown)
    if any(re.search(r"\d\s*(±|\+/-)\s*\d", cell) for cell in table.start[0]):
        return not_runs("This table holds means and deviations, not runs.", _SUMMARY)
    if not has_numbers(table):
        return not_runs("This is not a table of runs: no column holds numbers.", "Give a table of results.")
    if error := stacked(table):
        return NotRuns(*error.args)
    taken = {place for places in columns.values() for place in places}
    sample = list(zip(*(row for row in table.start[:10] if len(row) >= len(table.header)), strict=False))
    numeric = [
        name
        for place, (name, cells) in enumerate(zip(table.header, sample, strict=False))
        if place not in taken and name and any(map(is_number, cells))
    ]
    if not table.headed:
        remedy = "Name its columns in their order with --columns, using names such as evaluations, seconds and value."
        if len(table.header) > 1:
            wide = "If each column is a run, add --wide runs --rows efforts (or --rows problems)."
            remedy = f"{remedy} {wide}" if len(table.header) < 6 else f"{wide} {remedy}"
        return not_runs("This table has no header.", remedy if len(table.header) > 1 else "Add --columns value.")
    summaries = [name for name in numeric if _is_summary(name)]
    if "run" not in columns and summaries and len(numeric) - len(summaries) < 2:
        return not_runs(f"This table holds summaries ({listed(summaries)}), not runs.", _SUMMARY)
    remedy = f"Name it, as in --value '{(numeric or table.header)[-1]}', or name a yes-or-no column with --solved."
    if len(numeric) > 1:
        what = "problems" if "algorithm" in columns else "algorithms"
        what = "runs" if sum(bool(_NUMBERED.fullmatch(key(name))) for name in numeric) > len(numeric) / 2 else what
        what = "problems" if all(PROBLEM_LIKE.match(name) for name in numeric) else what
        labelled = "problem" in columns or (what != "problems" and "algorithm" not in columns and is_word(sample[0][0]))
        rows = "efforts" if "effort" in columns else "problems" if labelled else "efforts" if what == "runs" else "runs"
        wide = f"If each column is one of the {what}, add --wide {what} --rows {rows}."
        remedy = f"{remedy} {wide}" if {"algorithm", "run"} <= columns.keys() else f"{wide} Otherwise n{remedy[1:]}"
    cells = [tuple(row[place] for place in taken if place < len(row)) for row in table.start]
    repeated = "effort" in columns or len(set(cells)) < len(cells)
    holds_runs = len(cells) > 1 and ("run" in columns or ("algorithm" in columns and repeated))
    problem = f"No column is recognised as the value; the columns are {listed(table.header, 8)}."
    return table.error(problem, remedy) if holds_runs else not_runs(problem, remedy)


def _is_summary(name: str) -> bool:
    return bool(SUMMARIES & set(re.findall("[a-z]+", name.lower())))
