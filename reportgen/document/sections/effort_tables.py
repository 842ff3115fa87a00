"""Each problem's summaries and tests at every effort, with the algorithms or the pairs side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from reportgen.document.context import Context
from reportgen.document.parts import (
    Cell,
    Group,
    Sentence,
    Table,
    column_cells,
    count_cell,
    effort_cell,
    number_cell,
    p_value_cell,
    percent_cell,
)
from reportgen.document.sections.problems.tables import STATISTICS
from reportgen.document.tables import TESTS
from reportgen.document.wording import left_out_caveat
from reportgen.model.verdicts import Verdict
from reportgen.text.lists import count_of
from reportgen.text.numbers import MISSING, digits_for, number
from reportgen.text.sentences import capitalise

_TEST_NAMES = dict(zip(TESTS, ("MW", "Welch", "Taillard", "U", "Boschloo", "Fisher"), strict=True))
_VALUE_TESTS, _SUCCESS_TESTS = TESTS[:2], TESTS[2:]
_VERDICT_WORDS = {Verdict.A.label: "a wins", Verdict.B.label: "b wins"}
_SIGNS_HEADING = "Win"
_VERDICT_SIGNS = {
    Verdict.SUGGESTIVE.label: "?",
    Verdict.UNDECIDED.label: "·",
    Verdict.IDENTICAL.label: "=",
    Verdict.UNOBSERVED.label: "†",
}
_SIDE_BY_SIDE_FROM = 4  # efforts
_MOST_GROUPS = 12

Columns = dict[str, Sequence[str]]  # The cells under each heading.


@dataclass(frozen=True, kw_only=True)
class _Rows:
    """One problem's rows. Each is about its `subjects`, an algorithm or a pair, at one effort."""

    subjects: Sequence[tuple[str, ...]]
    efforts: np.ndarray
    columns: Columns


def on_problem(title: str, problem: str, context: Context) -> str:
    """A table's title with its problem, and with its metric where the report has several."""
    metric = f" ({context.label})" if context.is_one_of_several and context.label not in title else ""
    return f"{title} on {problem}{metric}" if problem else f"{title}{metric}"


def key_to_tests(tests: pd.DataFrame, printed: Sequence[Table], context: Context) -> list[Sentence]:
    """What the headings and signs of the `printed` tables mean. Metrics share these sentences one by one."""
    level = number(context.analysis.claim_level, 3)
    signs = ", ".join(f"“{sign}” is {verdict}" for verdict, sign in _VERDICT_SIGNS.items())
    has_signs = any(_SIGNS_HEADING in table.columns for table in printed if table.groups)
    key = [
        "In a pair of algorithms, “a wins” is the chance that a run of a beats a run of b, ties counting half.",
        "Each test has one-sided p-values for “a is better” and “b is better”, and a dash where it does not apply.",
        "MW is the Mann-Whitney test." if _has_test(tests, "mann_whitney") else "",
        "The U test and Taillard's test reject too often, and decide nothing." if _has_test(tests, "taillard") else "",
        "“Feasible” is Boschloo's test of the shares of feasible runs." if context.has_constraints else "",
        f"“Deciding p” is the adjusted p-value on which the verdict rests; a win needs it to be at most {level}.",
        f"“{_SIGNS_HEADING}” is the verdict: “a” or “b” is shown to be better, {signs}." if has_signs else "",
    ]
    if context.words.has_axis:
        key.append("A row speaks of its effort alone; claims.csv also has the wins on average over a window.")
        key.append("† marks an effort past the algorithm's runs, where its last results stand.")
    return [Sentence(text) for text in key if text]


def with_signs(table: Table) -> Table:
    """On paper, signs for the verdicts leave room for a third pair across the page."""
    places = {place for place, heading in enumerate(table.columns) if heading == "Verdict"}
    if not table.groups or not places:
        return table
    signs = _VERDICT_SIGNS | {words: label for label, words in _VERDICT_WORDS.items()}
    columns = [
        [signs.get(cell, cell) for cell in cells] if place in places else cells
        for place, cells in enumerate(zip(*table.rows, strict=True))
    ]
    headings = [_SIGNS_HEADING if place in places else heading for place, heading in enumerate(table.columns)]
    return replace(table, columns=headings, rows=list(zip(*columns, strict=True)))


def _has_test(tests: pd.DataFrame, test: str) -> bool:
    return bool(tests[f"{test}_p_a"].notna().any())


def summary_tables(summary: pd.DataFrame, context: Context) -> Iterator[tuple[str, Table]]:
    metric, design = context.analysis.records.metric, context.analysis.records.design
    runs = zip(column_cells(summary["runs"], count_cell), summary["observed"], strict=True)
    counts: Columns = {
        "Runs": [count if observed else count.with_mark("†") for count, observed in runs],
        "Solved": column_cells(summary["solved"], count_cell),
    }
    if context.has_constraints:
        counts["Feasible"] = column_cells(summary["feasible"], count_cell)
    statistics = {label: summary[key].to_numpy() for key, label in STATISTICS.items()} if design.has_values else {}
    for problem, span, rows in _split_by_problem(summary, ["algorithm"], counts):
        place = context.places[problem]
        samples = context.analysis.problems[place].samples
        make_cell = partial(number_cell, digits=digits_for(samples.values[:, samples.shown].tolist()))
        rows.columns.update({label: column_cells(values[span], make_cell) for label, values in statistics.items()})
        title = on_problem(f"Summary of {metric.label}" if design.has_values else "Success", problem, context)
        blank = Table(f"summary-{place + 1}", title, left_out_caveat(samples.incomplete), ["Algorithm"], [], keyed=True)
        yield from ((problem, table) for table in _filled(blank, rows, context))


def tables_of_tests(tests: pd.DataFrame, context: Context) -> Iterator[tuple[str, Table]]:
    """With both values and successes the tests fill two tables; the second leaves out the rows that say nothing."""
    has_both = _has_test(tests, "mann_whitney") and _has_test(tests, "fisher")
    columns: Columns = {"a wins": column_cells(tests["prob_a_better"], percent_cell)}
    columns |= _p_value_columns(tests, _VALUE_TESTS if has_both else TESTS)
    if context.has_constraints:
        columns |= _p_value_columns(tests, ["feasible_boschloo"])
    columns["Deciding p"] = column_cells(tests["p_grid"], _short_p_cell)
    columns["Verdict"] = [_VERDICT_WORDS.get(verdict, verdict) for verdict in tests["verdict"].tolist()]
    yield from _pair_tables(Table("tests", "Tests", "", ["a", "b"], [], labels=2, remarks=1), tests, columns, context)
    if has_both:
        tests = tests[tests["u_p_a"].notna()]
        caption = "Where some runs are solved and some are not."
        blank = Table("success-tests", "Tests of success", caption, ["a", "b"], [], labels=2)
        yield from _pair_tables(blank, tests, _p_value_columns(tests, _SUCCESS_TESTS), context)


def _pair_tables(blank: Table, tests: pd.DataFrame, columns: Columns, context: Context) -> Iterator[tuple[str, Table]]:
    for problem, _, rows in _split_by_problem(tests, ["a", "b"], columns):
        name, title = f"{blank.name}-{context.places[problem] + 1}", on_problem(blank.title, problem, context)
        yield from ((problem, table) for table in _filled(replace(blank, name=name, title=title), rows, context))


def _p_value_columns(tests: pd.DataFrame, names: Sequence[str]) -> Columns:
    return {
        f"{_TEST_NAMES.get(name, 'Feasible')} {side}": column_cells(tests[f"{name}_p_{side}"], _short_p_cell)
        for name in names
        for side in "ab"
    }


@lru_cache(maxsize=4096)
def _short_p_cell(p: float) -> Cell:
    """The sign of "<.0001" takes the place of the zero, so that all p-values are equally wide."""
    return Cell(p_value_cell(p).replace("<0", "<"), p + 0.0)


def _split_by_problem(table: pd.DataFrame, names: list[str], columns: Columns) -> Iterator[tuple[str, slice, _Rows]]:
    """Each problem's rows of `columns`, without the columns that are empty for it."""
    subjects = list(zip(*(table[name].tolist() for name in names), strict=True))
    efforts = table["effort"].to_numpy(float)
    for problem, rows in table.groupby("problem", observed=True).indices.items():
        span = slice(rows[0], rows[-1] + 1)
        own = {name: cells[span] for name, cells in columns.items() if set(cells[span]) != {MISSING}}
        yield problem, span, _Rows(subjects=subjects[span], efforts=efforts[span], columns=own)


def _filled(blank: Table, rows: _Rows, context: Context) -> list[Table]:
    """`blank`, whose columns are the headings of the subjects, with the rows. Many subjects take several tables."""
    # The closing space keeps an effort that is called "runs" apart from the column "Runs".
    effort_heading = capitalise(context.analysis.records.design.effort_name) + " "
    efforts = np.unique(rows.efforts)
    if len(efforts) < _SIDE_BY_SIDE_FROM:
        columns = rows.columns
        if not np.isnan(efforts).all():
            columns = {effort_heading: column_cells(rows.efforts, effort_cell), **columns}
        body = [(*subject, *cells) for subject, *cells in zip(rows.subjects, *columns.values(), strict=True)]
        return [replace(blank, columns=[*blank.columns, *columns], rows=body)]

    groups = list(_groups(rows, efforts))
    tables, starts = [], range(0, len(groups), _MOST_GROUPS)
    for count, start in enumerate(starts, 1):
        own = groups[start : start + _MOST_GROUPS]
        cells = [column for _, columns in own for column in columns.values()]
        table = Table(
            blank.name if count == 1 else f"{blank.name}-{count}",
            title=blank.title if len(starts) == 1 else f"{blank.title}, part {count} of {len(starts)}",
            caption=blank.caption,
            columns=[effort_heading, *(heading for _, columns in own for heading in columns)],
            rows=list(zip(column_cells(efforts, effort_cell), *cells, strict=True)),
            labels=0,
            groups=[group for group, _ in own],
        )
        tables.append(table)
    return tables


def _groups(rows: _Rows, efforts: np.ndarray) -> Iterator[tuple[Group, Columns]]:
    """Each subject's columns, with a cell for each of the `efforts`. Runs that never change move to the heading."""
    rows_of: dict[tuple[str, ...], list[int | None]] = {}
    for row, (subject, place) in enumerate(zip(rows.subjects, np.searchsorted(efforts, rows.efforts), strict=True)):
        if subject not in rows_of:
            rows_of[subject] = [None] * len(efforts)
        rows_of[subject][place] = row
    for subject, own in rows_of.items():
        columns: Columns = {
            name: [MISSING if row is None else cells[row] for row in own] for name, cells in rows.columns.items()
        }
        heading = subject[0] if len(subject) == 1 else f"{subject[0]} (a) and {subject[1]} (b)"
        runs, *other_runs = set(columns.get("Runs", [MISSING]))
        if isinstance(runs, Cell) and not runs.mark and not other_runs:
            heading += f" ({count_of(int(runs.value), 'run')})"
            del columns["Runs"]
        yield Group(heading, len(columns), subject), columns
