"""The full tables as printed: every row up to a limit, and a stated selection past it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from reportgen.document.context import Context
from reportgen.document.parts import Part, Section, Table
from reportgen.document.sections.problem_pages import STATISTICS
from reportgen.document.sections.targets import IN_DETAIL_UP_TO, detail_table, log_rank_tables
from reportgen.document.tables import TESTS
from reportgen.document.wording import left_out_caveat
from reportgen.text import numbers
from reportgen.text.numbers import digits_for, number, p_value

ROW_LIMITS = {"html": 10_000, "pdf": 5_000}
_TEST_NAMES = dict(zip(TESTS, ("MW", "Welch", "Taillard", "U", "Boschloo", "Fisher"), strict=True))


def appendix_section(context: Context, tables: Mapping[str, pd.DataFrame], medium: str) -> Section:
    summary, tests, selection = _selected(context, tables["summary"], tables["tests"], ROW_LIMITS[medium])
    where = "attached to this PDF" if medium == "pdf" else "in the folder tables"
    paragraphs = [f"{selection} The CSV files {where} hold every row at full precision.", _key(tests, context)]
    cut: dict[str, list[Table]] = {}
    for problem, table in (*_summaries(summary, context), *_tests(tests, context)):
        cut.setdefault(problem, []).append(table)
    for problem, table in _times(tables, set(cut), context):
        cut[problem].append(table)
    parts = [Part(problem, tables=found, anchor=f"tables-{context.places[problem]}") for problem, found in cut.items()]
    standings = context.analysis.standings
    if 6 < len(standings) <= ROW_LIMITS[medium] / 2:
        rows = [tuple(map(str, row[:5])) for row in standings.itertuples(index=False)]
        caption = "The number of problems on which a wins, loses or is undecided at the pair's last common effort."
        table = Table("pairs", "Wins and losses", caption, ["a", "b", "Wins", "Losses", "Undecided"], rows, 2)
        parts.insert(0, Part("Every pair", tables=[table], anchor="tables-pairs"))
    return Section("Full tables", [Part(paragraphs=[text for text in paragraphs if text]), *parts])


def _times(tables: Mapping[str, pd.DataFrame], printed: set[str], context: Context) -> Iterator[tuple[str, Table]]:
    """The details that the section on targets has no room for, on the problems with a page."""
    main = tables["targets"][tables["targets"]["main"].astype(bool)]
    if len(main) <= IN_DETAIL_UP_TO:
        return
    tests, explained = tables["logrank"].groupby("problem").indices, False
    for problem, rows in main.groupby("problem", sort=False).indices.items():
        if (place := context.places[problem]) in context.featured and problem in printed:
            found = [detail_table(f"targets-{place + 1}", main.iloc[rows], context)]
            found += log_rank_tables(f"log-rank-{place + 1}", tables["logrank"].iloc[tests.get(problem, [])], context)
            yield from ((problem, replace(table, caption="") if explained else table) for table in found)
            explained = True


def _selected(
    context: Context, summary: pd.DataFrame, tests: pd.DataFrame, limit: int
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    total = len(summary) + len(tests)
    if total <= limit or context.settings.tables == "full":
        return summary, tests, "Every row is printed."
    problems, featured = context.analysis.problems, sorted(context.featured) or list(context.places.values())
    shown = np.array([result.samples.efforts[result.samples.shown] for result in problems])
    lasts = np.array([result.samples.efforts[-1] for result in problems])
    firsts = [
        r.samples.efforts[np.diff(np.floor(np.log10(r.samples.efforts + 1e-300) + 1e-9), prepend=-np.inf) != 0]
        for r in problems
    ]

    def late(table: pd.DataFrame, decades: bool) -> pd.DataFrame:
        place, effort = table["problem"].cat.codes.to_numpy(), table["effort"].to_numpy()
        kept = (effort == shown[place]) | np.isnan(effort)
        if decades:
            kept |= effort == lasts[place]
            starts = np.searchsorted(place, np.arange(len(problems) + 1))
            for i, efforts in enumerate(firsts):
                kept[starts[i] : starts[i + 1]] |= np.isin(effort[starts[i] : starts[i + 1]], efforts)
        return table[kept]

    opening = f"There are {total:,} rows, more than the {limit:,} that are printed (--tables full prints all), so"
    for decades, which in (True, "one effort a decade and the last"), (False, "only the last common effort"):
        some = late(summary, decades), late(tests, decades)
        if len(some[0]) + len(some[1]) <= limit:
            return *some, f"{opening} these tables give {which}."
    sizes = sum(np.bincount(table["problem"].cat.codes, minlength=len(problems)) for table in some)[featured]  # type: ignore[index]
    chosen = featured[: max(1, int((np.cumsum(sizes) <= limit).sum()))]
    kept = [table[table["problem"].cat.codes.isin(chosen)].head(limit) for table in some]
    late_only = ", at the last common effort" * context.words.has_axis
    return kept[0], kept[1], f"{opening} these tables give {numbers.counted(len(chosen), 'problem')}{late_only}."


def _key(tests: pd.DataFrame, context: Context) -> str:
    if not len(tests):
        return ""
    feasible = " “Feasible” is Boschloo's test of the shares of feasible runs." if context.has_constraints else ""
    has = {test: tests[f"{test}_p_a"].notna().any() for test in TESTS}
    return (
        "“a wins” is the chance that a run of a beats a run of b, ties counting half. Each test has one-sided p-values "
        "for “a is better” and “b is better”. “Deciding p” is the adjusted p-value on which the verdict rests."
        + (
            " A win needs it to be at most "
            f"{number(context.analysis.claim_level, 3)}, "
            "and the further checks named under Methods to pass."
        )
        + " MW is the Mann-Whitney test." * bool(has["mann_whitney"])
        + " The U test and Taillard's test reject too often, and decide nothing." * bool(has["taillard"])
        + feasible
        + " A dash means that a test does not apply."
        + " † marks an effort past the algorithm's runs, where its last results stand." * context.words.has_axis
    )


def _formatted(column: pd.Series, spell: Callable[[float], str]) -> list[str]:
    distinct, places = np.unique(column.to_numpy(float), return_inverse=True)
    return np.array([spell(value) for value in distinct.tolist()], object)[places].tolist()


def _by_problem(
    table: pd.DataFrame, columns: dict[str, list[str]]
) -> Iterator[tuple[str, slice, dict[str, list[str]]]]:
    """Each problem's rows of `columns`, without the columns that are empty for it."""
    for problem, rows in table.groupby("problem", observed=True).indices.items():
        span = slice(rows[0], rows[-1] + 1)
        parts = {name: cells[span] for name, cells in columns.items()}
        yield problem, span, {name: cells for name, cells in parts.items() if set(cells) != {numbers.MISSING}}


def _summaries(summary: pd.DataFrame, context: Context) -> Iterator[tuple[str, Table]]:
    metric = context.analysis.records.metric
    design = context.analysis.records.design
    efforts = _formatted(summary["effort"], numbers.effort)
    columns = {
        "Algorithm": summary["algorithm"].tolist(),
        numbers.capitalised(design.effort_name) + " ": [
            e + "†" * (not seen) for e, seen in zip(efforts, summary["observed"], strict=True)
        ],
        "Runs": _formatted(summary["runs"], number),
        "Solved": _formatted(summary["solved"], number),
    }
    if context.has_constraints:
        columns["Feasible"] = _formatted(summary["feasible"], number)
    values = {label: summary[key].to_numpy() for key, label in STATISTICS.items()} if design.has_values else {}
    for problem, span, cells in _by_problem(summary, columns):
        place = context.places[problem]
        samples = context.analysis.problems[place].samples
        spell = partial(number, digits=digits_for(samples.values[:, samples.shown].tolist()))
        cells |= {label: list(map(spell, column[span].tolist())) for label, column in values.items()}
        title = f"Summary of {metric.label}" if design.has_values else "Success"
        caption = left_out_caveat(samples.incomplete).strip()
        yield (
            problem,
            Table(f"summary-{place + 1}", title, caption, list(cells), list(zip(*cells.values(), strict=True))),
        )


def _tests(tests: pd.DataFrame, context: Context) -> Iterator[tuple[str, Table]]:
    """With both values and successes the tests fill two tables; the second leaves out the rows that say nothing."""
    both = bool(tests["mann_whitney_p_a"].notna().any() and tests["fisher_p_a"].notna().any())
    for name, rows, kinds in (
        ("tests", tests, TESTS[:2] if both else TESTS),
        *[("success-tests", tests[tests["u_p_a"].notna()], TESTS[2:])] * both,
    ):
        unit = numbers.capitalised(context.analysis.records.design.effort_name) + " "
        columns = {"a": rows["a"].tolist(), "b": rows["b"].tolist(), unit: _formatted(rows["effort"], numbers.effort)}
        raw = {f"{_TEST_NAMES[k]} {side}": _formatted(rows[f"{k}_p_{side}"], p_value) for k in kinds for side in "ab"}
        if main := name == "tests":
            verdicts = [f"{verdict} wins" if len(verdict) == 1 else verdict for verdict in rows["verdict"].tolist()]
            raw = {"a wins": _formatted(rows["prob_a_better"], numbers.percent)} | raw
            if context.has_constraints:
                raw |= {f"Feasible {side}": _formatted(rows[f"feasible_boschloo_p_{side}"], p_value) for side in "ab"}
            raw |= {"Deciding p": _formatted(rows["p_grid"], p_value), "Verdict": verdicts}
        title, caption = ("Tests", "") if main else ("Tests of success", "Where some runs are solved and some are not.")
        for problem, _, cells in _by_problem(rows, columns | raw):
            lines = list(zip(*cells.values(), strict=True))
            yield problem, Table(f"{name}-{context.places[problem] + 1}", title, caption, list(cells), lines, 2, main)
