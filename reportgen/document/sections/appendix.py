"""The full tables as printed: every row up to a limit, and a stated selection past it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from reportgen.document.context import MOST_PAIRS, Context
from reportgen.document.parts import (
    Part,
    Section,
    Table,
    column_cells,
    count_cell,
    effort_cell,
    p_value_cell,
)
from reportgen.document.scope import meaning_of_a_faster_win, on_solve_times
from reportgen.document.sections.effort_tables import (
    Columns,
    key_to_tests,
    on_problem,
    summary_tables,
    tables_of_tests,
    with_signs,
)
from reportgen.document.sections.sizes import problem_size_tables
from reportgen.document.sections.target_tables import IN_DETAIL_UP_TO, Arrays, arrays_of, detail_table, log_rank_tables
from reportgen.model.samples import Samples
from reportgen.model.verdicts import Scope
from reportgen.text.lists import count_of

ROW_LIMITS = {"html": 10_000, "pdf": 5_000}


@dataclass(frozen=True)
class Appendix:
    """One metric's full tables. Media that print the same rows share them."""

    context: Context
    tables: Mapping[str, pd.DataFrame]
    _made: dict[tuple[int, int, bool], dict[str, list[Table]]] = field(default_factory=dict)

    def section(self, medium: str, metrics: int = 1) -> Section:
        context, limit = self.context, ROW_LIMITS[medium] // metrics
        summary, tests, selection = _select_rows(context, self.tables["summary"], self.tables["tests"], limit)
        where = "attached to this PDF" if medium == "pdf" else "in the folder tables"
        parts = []
        if MOST_PAIRS < len(context.analysis.tally) <= limit / 2:
            parts.append(Part("Every pair", tables=[_pairs_table(context)], anchor="tables-pairs"))
        for problem, own in self._by_problem(summary, tests, limit).items():
            printed = list(map(with_signs, own)) if medium == "pdf" else own
            parts.append(Part(problem, tables=printed, anchor=f"tables-{context.places[problem]}"))
        key = key_to_tests(tests, [table for part in parts for table in part.tables], context) if len(tests) else []
        opening = Part(paragraphs=[f"{selection} The CSV files {where} hold every row at full precision."], items=key)
        return Section("Full tables", [opening, *parts])

    def _by_problem(self, summary: pd.DataFrame, tests: pd.DataFrame, limit: int) -> dict[str, list[Table]]:
        claims, printed = self.tables["claims"], {*summary["problem"].unique(), *tests["problem"].unique()}
        averages = claims[(claims["scope"] == Scope.AVERAGE) & claims["problem"].isin(printed)]
        has_averages = len(averages) <= limit or self.context.settings.tables == "full"
        selection = len(summary), len(tests), has_averages  # A smaller selection is a part of a larger one.
        if selection not in self._made:
            self._made[selection] = self._make(summary, tests, averages if has_averages else averages.head(0))
        return self._made[selection]

    def _make(self, summary: pd.DataFrame, tests: pd.DataFrame, averages: pd.DataFrame) -> dict[str, list[Table]]:
        context = self.context
        by_problem: dict[str, list[Table]] = {}
        for problem, table in (*summary_tables(summary, context), *tables_of_tests(tests, context)):
            by_problem.setdefault(problem, []).append(table)
        further = [
            *_average_tables(averages, context),
            *problem_size_tables(list(by_problem), context),
            *_target_tables(self.tables, set(by_problem), context),
        ]
        for problem, table in further:
            by_problem[problem].append(replace(table, title=on_problem(table.title, problem, context)))
        return by_problem


def selection_hints(context: Context, tables: Mapping[str, pd.DataFrame], metrics: int) -> list[str]:
    """How to have every row printed, if a document that is being written leaves some out."""
    rows, settings = len(tables["summary"]) + len(tables["tests"]), context.settings
    formats = settings.format or ROW_LIMITS  # By default both are written.
    is_selection = any(rows > limit // metrics for medium, limit in ROW_LIMITS.items() if medium in formats)
    if not is_selection or settings.tables == "full":
        return []
    return ["The full tables print a selection of their rows. To print all, add --tables full."]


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


def _average_tables(claims: pd.DataFrame, context: Context) -> Iterator[tuple[str, Table]]:
    """Claims that no row of the tests shows, since they are about a window of efforts."""
    columns: Columns = {name.capitalize(): claims[name].tolist() for name in ("winner", "loser", "measure")}
    columns["From"], columns["To"] = (column_cells(claims[end], effort_cell) for end in ("effort_from", "effort_to"))
    columns["Deciding p"] = column_cells(claims["p_grid"], p_value_cell)
    rows = list(zip(*columns.values(), strict=True))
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
    target_columns, log_rank_columns = arrays_of(main_targets), arrays_of(tables["logrank"])
    is_first = True  # Only the first problem's tables have captions.
    for problem, rows in main_targets.groupby("problem", sort=False).indices.items():
        place = context.places[problem]
        if place not in context.places_with_a_page or problem not in printed:
            continue
        details = detail_table(f"targets-{place + 1}", _taken(target_columns, rows), context)
        log_rank = _taken(log_rank_columns, log_rank_rows.get(problem, []))
        for table in (details, *log_rank_tables(f"log-rank-{place + 1}", log_rank)):
            yield problem, table if is_first else replace(table, caption="")
        is_first = False


def _taken(columns: Arrays, rows: Sequence[int]) -> Arrays:
    return {name: column[rows] for name, column in columns.items()}


def _select_rows(
    context: Context, summary: pd.DataFrame, tests: pd.DataFrame, limit: int
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    """The fullest selection of both tables that stays within `limit`, and a sentence that says which it is."""
    total = len(summary) + len(tests)
    if total <= limit or context.settings.tables == "full":
        return summary, tests, "Every row is printed."
    opening = f"There are {total:,} rows, more than the {limit:,} that are printed, so"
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
    is_kept = np.concatenate([[True], decades[1:] != decades[:-1]])
    is_kept[[samples.shown, -1]] = True
    return efforts[is_kept]


def _rows_at(table: pd.DataFrame, efforts_by_problem: Sequence[np.ndarray]) -> pd.DataFrame:
    """The rows at each problem's given efforts, and those of final values. `table` is in order of problem."""
    places, efforts = table["problem"].cat.codes.to_numpy(), table["effort"].to_numpy()
    starts = np.searchsorted(places, np.arange(len(efforts_by_problem) + 1))
    is_kept = np.isnan(efforts)
    for place, wanted in enumerate(efforts_by_problem):
        rows = slice(starts[place], starts[place + 1])
        is_kept[rows] |= (efforts[rows] == wanted[:, None]).any(axis=0)
    return table[is_kept]


def _problems_that_fit(context: Context, tables: Sequence[pd.DataFrame], limit: int) -> list[int]:
    """The first of the problems with a page, or else of all, whose rows stay within `limit`. There is at least one."""
    candidates = sorted(context.places_with_a_page) or list(context.places.values())
    places = np.concatenate([table["problem"].cat.codes for table in tables])
    row_counts = np.bincount(places, minlength=len(context.places))[candidates]
    fitting = int((np.cumsum(row_counts) <= limit).sum())
    return candidates[: max(1, fitting)]
