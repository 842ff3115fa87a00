"""The full tables as printed: every row up to a limit, and a stated selection past it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from reportgen.document.context import Context
from reportgen.document.parts import (
    Part,
    Section,
    Table,
    column_cells,
    count_cell,
    effort_cell,
    number_cell,
    p_value_cell,
    percent_cell,
)
from reportgen.document.scope import meaning_of_a_faster_win, on_solve_times
from reportgen.document.sections.first_page import PAIR_ROWS
from reportgen.document.sections.problems.tables import STATISTICS
from reportgen.document.sections.sizes import problem_size_tables
from reportgen.document.sections.targets import IN_DETAIL_UP_TO, detail_table, log_rank_tables
from reportgen.document.tables import TESTS
from reportgen.document.wording import left_out_caveat
from reportgen.model.samples import Samples
from reportgen.model.verdicts import Scope, Verdict
from reportgen.text import numbers
from reportgen.text.lists import count_of
from reportgen.text.numbers import digits_for, number
from reportgen.text.sentences import capitalise, paragraph

ROW_LIMITS = {"html": 10_000, "pdf": 5_000}
_TEST_NAMES = dict(zip(TESTS, ("MW", "Welch", "Taillard", "U", "Boschloo", "Fisher"), strict=True))
_VALUE_TESTS, _SUCCESS_TESTS = TESTS[:2], TESTS[2:]
_WINS = {Verdict.A.label: "a wins", Verdict.B.label: "b wins"}

Columns = dict[str, Sequence[str]]  # The cells under each heading.


def appendix_section(context: Context, tables: Mapping[str, pd.DataFrame], medium: str, metrics: int = 1) -> Section:
    limit = ROW_LIMITS[medium] // metrics
    summary, tests, selection = _select_rows(context, tables["summary"], tables["tests"], limit)
    where = "attached to this PDF" if medium == "pdf" else "in the folder tables"
    paragraphs = [f"{selection} The CSV files {where} hold every row at full precision."]
    if len(tests):
        paragraphs.append(_key_to_tests(tests, context))
    parts = [Part(paragraphs=paragraphs)]
    if PAIR_ROWS < len(context.analysis.tally) <= limit / 2:
        parts.append(Part("Every pair", tables=[_pairs_table(context)], anchor="tables-pairs"))
    by_problem: dict[str, list[Table]] = {}
    for problem, table in (*_summary_tables(summary, context), *_test_tables(tests, context)):
        by_problem.setdefault(problem, []).append(table)
    for problem, table in _average_tables(tables["claims"], set(by_problem), limit, context):
        by_problem[problem].append(table)
    sizes = problem_size_tables(list(by_problem), context)
    for problem, table in (*sizes, *_target_tables(tables, set(by_problem), context)):
        by_problem[problem].append(table)
    for problem, own_tables in by_problem.items():
        parts.append(Part(problem, tables=own_tables, anchor=f"tables-{context.places[problem]}"))
    return Section("Full tables", parts)


def _pairs_table(context: Context) -> Table:
    when = f". {meaning_of_a_faster_win(context)}" if on_solve_times(context) else " at the pair's last common effort."
    rows = [
        (pair.a, pair.b, count_cell(pair.wins), count_cell(pair.losses), count_cell(pair.undecided))
        for pair in context.analysis.tally.itertuples()
    ]
    return Table(
        "pairs",
        title="Wins and losses",
        caption=f"The number of problems on which a wins, loses or is undecided{when}",
        columns=["a", "b", "Wins", "Losses", "Undecided"],
        rows=rows,
        labels=2,
    )


def _average_tables(
    claims: pd.DataFrame, printed: set[str], limit: int, context: Context
) -> Iterator[tuple[str, Table]]:
    """The claims that no row of the tests shows, since they are about a window of efforts."""
    claims = claims[(claims["scope"] == Scope.AVERAGE) & claims["problem"].isin(printed)]
    if len(claims) > limit and context.settings.tables != "full":
        return
    columns: Columns = {name.capitalize(): claims[name].tolist() for name in ("winner", "loser", "measure")}
    columns["From"], columns["To"] = (column_cells(claims[end], effort_cell) for end in ("effort_from", "effort_to"))
    columns["Deciding p"] = column_cells(claims["p_grid"], p_value_cell)
    rows = _rows_of(columns)
    for problem, own in claims.groupby("problem", sort=False).indices.items():
        table = Table(
            f"averages-{context.places[problem] + 1}",
            title=f"Wins on average over a window of {context.words.design.effort_name}",
            caption="",
            columns=list(columns),
            rows=[rows[row] for row in own],
            labels=3,
        )
        yield problem, table


def _target_tables(
    tables: Mapping[str, pd.DataFrame], printed: set[str], context: Context
) -> Iterator[tuple[str, Table]]:
    """The details that the section on targets has no room for, on the problems with a page."""
    main_targets = tables["targets"][tables["targets"]["main"].astype(bool)]
    if len(main_targets) <= IN_DETAIL_UP_TO:
        return
    log_rank_rows = tables["logrank"].groupby("problem").indices
    is_first = True  # Only the first problem's tables have captions.
    for problem, rows in main_targets.groupby("problem", sort=False).indices.items():
        place = context.places[problem]
        if place not in context.places_with_a_page or problem not in printed:
            continue
        details = detail_table(f"targets-{place + 1}", main_targets.iloc[rows], context)
        log_rank = tables["logrank"].iloc[log_rank_rows.get(problem, [])]
        for table in (details, *log_rank_tables(f"log-rank-{place + 1}", log_rank, context)):
            yield problem, table if is_first else replace(table, caption="")
        is_first = False


def _select_rows(
    context: Context, summary: pd.DataFrame, tests: pd.DataFrame, limit: int
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    """The fullest selection of both tables that stays within `limit`, and a sentence that says which it is."""
    total = len(summary) + len(tests)
    if total <= limit or context.settings.tables == "full":
        return summary, tests, "Every row is printed."
    opening = f"There are {total:,} rows, more than the {limit:,} that are printed (--tables full prints all), so"
    problems = [result.samples for result in context.analysis.problems]

    decades = [_one_effort_a_decade(samples) for samples in problems]
    summary, tests = _rows_at(summary, decades), _rows_at(tests, decades)
    if len(summary) + len(tests) <= limit:
        return summary, tests, f"{opening} these tables give one effort a decade and the last."

    last_common = [samples.efforts[[samples.shown]] for samples in problems]
    summary, tests = _rows_at(summary, last_common), _rows_at(tests, last_common)
    if len(summary) + len(tests) <= limit:
        return summary, tests, f"{opening} these tables give only the last common effort."

    chosen = _problems_that_fit(context, [summary, tests], limit)
    summary, tests = (table[table["problem"].cat.codes.isin(chosen)].head(limit) for table in (summary, tests))
    when = ", at the last common effort" if context.words.has_axis else ""
    return summary, tests, f"{opening} these tables give {count_of(len(chosen), 'problem')}{when}."


def _one_effort_a_decade(samples: Samples) -> np.ndarray:
    """The first effort of each decade, the last common effort and the last of all."""
    efforts = samples.efforts
    decades = np.floor(np.log10(efforts + 1e-300) + 1e-9)  # The small terms allow for zero and for rounding.
    is_kept = np.diff(decades, prepend=-np.inf) != 0
    is_kept[[samples.shown, -1]] = True
    return efforts[is_kept]


def _rows_at(table: pd.DataFrame, efforts_by_problem: Sequence[np.ndarray]) -> pd.DataFrame:
    """The rows at each problem's given efforts, and those of final values. `table` is in order of problem."""
    places, efforts = table["problem"].cat.codes.to_numpy(), table["effort"].to_numpy()
    starts = np.searchsorted(places, np.arange(len(efforts_by_problem) + 1))
    is_kept = np.isnan(efforts)
    for place, wanted in enumerate(efforts_by_problem):
        rows = slice(starts[place], starts[place + 1])
        is_kept[rows] |= np.isin(efforts[rows], wanted)
    return table[is_kept]


def _problems_that_fit(context: Context, tables: Sequence[pd.DataFrame], limit: int) -> list[int]:
    """The first of the problems with a page, or else of all, whose rows stay within `limit`. There is at least one."""
    candidates = sorted(context.places_with_a_page) or list(context.places.values())
    places = np.concatenate([table["problem"].cat.codes for table in tables])
    row_counts = np.bincount(places, minlength=len(context.places))[candidates]
    fitting = int((np.cumsum(row_counts) <= limit).sum())
    return candidates[: max(1, fitting)]


def _key_to_tests(tests: pd.DataFrame, context: Context) -> str:
    level = number(context.analysis.claim_level, 3)
    sentences = [
        "“a wins” is the chance that a run of a beats a run of b, ties counting half.",
        "Each test has one-sided p-values for “a is better” and “b is better”.",
        f"“Deciding p” is the adjusted p-value on which the verdict rests; a win needs it to be at most {level}.",
    ]
    if _has_test(tests, "mann_whitney"):
        sentences.append("MW is the Mann-Whitney test.")
    if _has_test(tests, "taillard"):
        sentences.append("The U test and Taillard's test reject too often, and decide nothing.")
    if context.has_constraints:
        sentences.append("“Feasible” is Boschloo's test of the shares of feasible runs.")
    sentences.append("A dash means that a test does not apply.")
    if context.words.has_axis:
        sentences.append("A row speaks of its effort alone; claims.csv also has the wins on average over a window.")
        sentences.append("† marks an effort past the algorithm's runs, where its last results stand.")
    return paragraph(*sentences)


def _has_test(tests: pd.DataFrame, test: str) -> bool:
    return bool(tests[f"{test}_p_a"].notna().any())


def _split_by_problem(table: pd.DataFrame, columns: Columns) -> Iterator[tuple[str, slice, Columns]]:
    """Each problem's rows of `columns`, without the columns that are empty for it."""
    for problem, rows in table.groupby("problem", observed=True).indices.items():
        span = slice(rows[0], rows[-1] + 1)
        own = {name: cells[span] for name, cells in columns.items()}
        yield problem, span, {name: cells for name, cells in own.items() if set(cells) != {numbers.MISSING}}


def _rows_of(columns: Columns) -> list[tuple[str, ...]]:
    return list(zip(*columns.values(), strict=True))


def _effort_heading(context: Context) -> str:
    """The closing space keeps an effort that is called "runs" apart from the column "Runs"."""
    return capitalise(context.analysis.records.design.effort_name) + " "


def _summary_tables(summary: pd.DataFrame, context: Context) -> Iterator[tuple[str, Table]]:
    metric, design = context.analysis.records.metric, context.analysis.records.design
    efforts = zip(column_cells(summary["effort"], effort_cell), summary["observed"], strict=True)
    counts: Columns = {
        "Algorithm": summary["algorithm"].tolist(),
        _effort_heading(context): [effort if observed else effort.with_mark("†") for effort, observed in efforts],
        "Runs": column_cells(summary["runs"]),
        "Solved": column_cells(summary["solved"]),
    }
    if context.has_constraints:
        counts["Feasible"] = column_cells(summary["feasible"])
    statistics = {label: summary[key].to_numpy() for key, label in STATISTICS.items()} if design.has_values else {}
    for problem, span, columns in _split_by_problem(summary, counts):
        place = context.places[problem]
        samples = context.analysis.problems[place].samples
        make_cell = partial(number_cell, digits=digits_for(samples.values[:, samples.shown].tolist()))
        for label, values in statistics.items():
            columns[label] = column_cells(values[span], make_cell)
        table = Table(
            f"summary-{place + 1}",
            title=f"Summary of {metric.label}" if design.has_values else "Success",
            caption=left_out_caveat(samples.incomplete),
            columns=list(columns),
            rows=_rows_of(columns),
        )
        yield problem, table


def _test_tables(tests: pd.DataFrame, context: Context) -> Iterator[tuple[str, Table]]:
    """With both values and successes the tests fill two tables; the second leaves out the rows that say nothing."""
    if _has_test(tests, "mann_whitney") and _has_test(tests, "fisher"):
        yield from _verdict_tables(tests, _VALUE_TESTS, context)
        yield from _success_tables(tests[tests["u_p_a"].notna()], context)
    else:
        yield from _verdict_tables(tests, TESTS, context)


def _verdict_tables(tests: pd.DataFrame, shown_tests: Sequence[str], context: Context) -> Iterator[tuple[str, Table]]:
    all_columns = _pair_columns(tests, context)
    all_columns["a wins"] = column_cells(tests["prob_a_better"], percent_cell)
    for test in shown_tests:
        all_columns |= _p_value_columns(tests, test, _TEST_NAMES[test])
    if context.has_constraints:
        all_columns |= _p_value_columns(tests, "feasible_boschloo", "Feasible")
    all_columns["Deciding p"] = column_cells(tests["p_grid"], p_value_cell)
    all_columns["Verdict"] = [_WINS.get(verdict, verdict) for verdict in tests["verdict"].tolist()]
    for problem, _, columns in _split_by_problem(tests, all_columns):
        table = Table(
            f"tests-{context.places[problem] + 1}",
            title="Tests",
            caption="",
            columns=list(columns),
            rows=_rows_of(columns),
            labels=2,
            remarks=1,
        )
        yield problem, table


def _success_tables(tests: pd.DataFrame, context: Context) -> Iterator[tuple[str, Table]]:
    all_columns = _pair_columns(tests, context)
    for test in _SUCCESS_TESTS:
        all_columns |= _p_value_columns(tests, test, _TEST_NAMES[test])
    for problem, _, columns in _split_by_problem(tests, all_columns):
        table = Table(
            f"success-tests-{context.places[problem] + 1}",
            title="Tests of success",
            caption="Where some runs are solved and some are not.",
            columns=list(columns),
            rows=_rows_of(columns),
            labels=2,
        )
        yield problem, table


def _pair_columns(tests: pd.DataFrame, context: Context) -> Columns:
    efforts = column_cells(tests["effort"], effort_cell)
    return {"a": tests["a"].tolist(), "b": tests["b"].tolist(), _effort_heading(context): efforts}


def _p_value_columns(tests: pd.DataFrame, test: str, heading: str) -> Columns:
    return {f"{heading} {side}": column_cells(tests[f"{test}_p_{side}"], p_value_cell) for side in ("a", "b")}
