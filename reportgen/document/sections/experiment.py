"""What was run, what was assumed, and what is wrong with the data."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from reportgen.document.context import Context
from reportgen.document.parts import (
    Cell,
    Part,
    Section,
    Sentence,
    Table,
    count_cell,
    effort_cell,
    number_cell,
    range_cell,
)
from reportgen.model.design import StudyKind
from reportgen.model.records import Note, Records, Status
from reportgen.text import numbers
from reportgen.text.lists import counted, listed, ranged
from reportgen.text.numbers import MISSING, number

ASSUMPTIONS = ("direction", "track", "effort")
_NOTES_OF_A_KIND = _ROWS_APART = 12
_COLUMNS_OF_A_ROLE = 30
_LOST = {
    Status.FAILED: "Failed",
    Status.INFEASIBLE: "Never feasible",
    Status.NO_RESULT: "No result",
    Status.UNFINISHED: "Unfinished",
}


def title(context: Context) -> str:
    names = context.algorithms
    if context.settings.title:
        return context.settings.title
    if len(names) > 5 or sum(map(len, names)) > 50:
        return f"A comparison of {len(names)} algorithms" if len(names) > 1 else "The runs of one algorithm"
    return f"A comparison of {listed(names)}" if len(names) > 1 else f"The runs of {names[0]}"


def scope(context: Context) -> str:
    """The study in one line."""
    analysis = context.analysis
    counts = np.sort(analysis.runs[analysis.runs["copy_of"] == ""].groupby(["problem", "algorithm"]).size())
    runs = ranged([f"{counts[0]:,}", f"{counts[-1]:,}"]) + (" run each" if counts[-1] == 1 else " runs each")
    parts = [counted(len(context.algorithms), "algorithm"), counted(len(analysis.records.problems), "problem"), runs]
    if context.words.has_axis:
        longest = max(result.samples.horizons.max() for result in analysis.problems)
        parts.append(f"up to {context.words.with_unit(numbers.effort(longest))}")
    return " · ".join(parts)


def assumptions(context: Context) -> str:
    """The assumptions on which every verdict depends, for the first page."""
    notes, settings = context.analysis.notes, context.settings
    texts = [
        text
        for kind in ASSUMPTIONS
        for text in dict.fromkeys(n.text for n in notes if n.kind == kind and not n.problem)
    ]
    for kind in "few_runs", "budget", "target":
        texts += [note.text for note in notes if note.kind == kind][:1]
    if short := list(dict.fromkeys(note.algorithm for note in notes if note.kind == "horizon")):
        texts.append(
            f"The runs of {listed(short, 3)} stop before others do, and cannot lose after that (see --budget)."
        )
    texts += [f"Only pairs with {settings.focus} are tested."] * bool(settings.focus)
    texts += ["Only the efforts chosen with --at are tested."] * bool(settings.at)
    if context.pairs:
        texts.append(f"“Beats” means shown at the {settings.alpha:g} level, allowing for all efforts and comparisons.")
    return " ".join(texts).replace("all efforts and ", "all efforts and " if context.words.has_axis else "all ")


def heading(context: Context) -> dict[str, str]:
    """What every template opens and closes its findings with."""
    return {"title": title(context), "scope": scope(context), "assumptions": assumptions(context)}


def grouped_notes(notes: Sequence[Note], records: Records) -> list[str]:
    """Each distinct note once, with the algorithms and problems that it is about."""
    kinds: dict[str, dict[str, list[Note]]] = {}
    for note in notes:
        kinds.setdefault(note.kind, {}).setdefault(note.text, []).append(note)
    lines = []
    for texts in kinds.values():
        for text, same in list(texts.items())[:_NOTES_OF_A_KIND]:
            algorithms = list(dict.fromkeys(note.algorithm for note in same if note.algorithm))
            problems = list(dict.fromkeys(note.problem for note in same if note.problem))
            who = "All algorithms" if len(algorithms) == len(records.algorithms) > 1 else listed(algorithms, 6)
            where = "all problems" if len(problems) == len(records.problems) > 1 else listed(problems, 6)
            if algorithms and problems and len(same) < len(algorithms) * len(problems):
                where += f" ({len(same):,} cases)"
            about = f"{who} on {where}" if who and where else who or (where and f"On {where}")
            lines.append(f"{about}: {text}" if about else text)
        if (rest := len(texts) - _NOTES_OF_A_KIND) > 0:
            lines.append(f"{counted(rest, 'more note')} of this kind: see notes.csv.")
    return lines


def experiment_section(context: Context) -> Section:
    analysis, settings, records = context.analysis, context.settings, context.analysis.records
    design, metric = records.design, records.metric
    trace = f"Each run is a trace of {metric.label or 'success'} against {design.effort_name}."
    what = {
        StudyKind.BEST_SO_FAR: trace,
        StudyKind.LEARNING_CURVES: trace,
        StudyKind.FINAL_VALUES: f"Each run gives one final {metric.label or 'outcome, solved or not'}.",
        StudyKind.SOLVED_OR_NOT: f"Each run was solved or not, after a recorded effort in {design.effort_name}.",
    }[design.kind]
    size = f"The logs hold {counted(len(records.runs), 'run')}"
    size += f" with {counted(len(records.effort), 'record')}." if design.has_traces else "."
    names = [problem.name for problem in records.problems if problem.name]
    paragraphs = [
        f"{size} {what}"
        + f" The {'problems are' if len(names) > 1 else 'problem is'} {listed(names, 30)}." * bool(names)
    ]
    targets = sorted({r.samples.target for r in analysis.problems if r.samples.target is not None})
    if targets:
        level = number(targets[0], 10) if len(targets) == 1 else "its problem's target"
        paragraphs[0] += f" A run is solved once its {metric.name} reaches {level} (--target changes this)."
    paragraphs += _columns(records)
    told = {"Problems": settings.instances, "Stopping rule": settings.stopping, "Hardware": settings.hardware}
    paragraphs += [f"{label}: {text}" for label, text in (told | {"Code": settings.code}).items() if text]
    described = [Sentence(f"{context.shown_name(name)}: {text}") for name, text in settings.descriptions.items()]
    ordered = sorted(analysis.notes, key=lambda note: note.kind not in ASSUMPTIONS)
    notes = [Sentence(line) for line in grouped_notes(ordered, records)]
    parts = [Part("", paragraphs, described, tables=[_runs_table(context)])]
    return Section(
        "The experiment", parts + [Part("Assumptions and data notes", items=notes, anchor="notes")] * bool(notes)
    )


def _columns(records: Records) -> Iterator[str]:
    """The logs' columns, those with one role together."""
    names: dict[str, list[str]] = {}
    for column in records.columns:
        names.setdefault(column.role, []).append(f"“{column.name}”")
    if names:
        roles = [f"{listed(own, _COLUMNS_OF_A_ROLE)} ({role})" for role, own in names.items()]
        yield f"The columns and their roles: {'; '.join(roles)}."


def _runs_table(context: Context) -> Table:
    runs = _distinct_runs(context)
    sizes = _size_columns(runs, context)
    columns = {**sizes, **_outcome_columns(runs, context.algorithms)}
    rows = list(zip(context.algorithms, *columns.values(), strict=True))
    has_range = any(cell.others for cells in sizes.values() for cell in cells)
    return Table(
        "algorithms",
        title="The runs",
        caption="Where a figure differs between problems, its range is given." if has_range else "",
        columns=["Algorithm", *columns],
        rows=_merge_equal_rows(rows) if len(rows) > _ROWS_APART else rows,
    )


def _distinct_runs(context: Context) -> pd.DataFrame:
    runs = context.analysis.runs
    return runs[runs["copy_of"] == ""]


def _size_columns(runs: pd.DataFrame, context: Context) -> dict[str, Sequence[Cell]]:
    """How many runs each algorithm has and how long they are, as a range where that differs between problems."""
    names, unit = context.algorithms, context.analysis.records.design.effort_name
    on_each_problem = runs.groupby(["algorithm", "problem"])["effort"].agg(runs="size", longest="max")
    by_algorithm = on_each_problem.groupby("algorithm")
    low, high, problems = by_algorithm.min(), by_algorithm.max(), by_algorithm.size()
    run_counts = [range_cell(low["runs"][name], high["runs"][name], count_cell) for name in names]
    columns: dict[str, Sequence[Cell]] = {}
    if len(context.analysis.records.problems) == 1:
        columns["Runs"] = run_counts
    else:
        columns["Problems"] = [count_cell(problems[name]) for name in names]
        columns["Runs on each"] = run_counts
    if unit:
        medians = runs.groupby("algorithm")["effort"].median()
        longest = [range_cell(low["longest"][name], high["longest"][name], effort_cell) for name in names]
        columns[f"Longest run ({unit})"] = longest
        columns[f"Median run ({unit})"] = [number_cell(medians[name]) for name in names]
    return columns


def _outcome_columns(runs: pd.DataFrame, names: Sequence[str]) -> dict[str, Sequence[str]]:
    """How many of each algorithm's runs were solved, and how many were lost in each way that occurs."""
    columns: dict[str, Sequence[str]] = {}
    counts = runs.groupby("algorithm")["solved"].agg(["sum", "count"])
    solved_cells = {name: count_cell(solved, total) for name, solved, total in counts.itertuples() if total}
    if solved_cells:
        columns["Solved"] = [solved_cells.get(name, MISSING) for name in names]
    for status, label in _LOST.items():
        lost = runs.loc[runs["status"] == status, "algorithm"].value_counts()
        if len(lost):
            columns[label] = [count_cell(lost.get(name, 0)) for name in names]
    return columns


def _merge_equal_rows(rows: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    """Algorithms whose numbers print alike share a row."""
    names_by_cells: dict[tuple[str, ...], list[str]] = {}
    for name, *cells in rows:
        names_by_cells.setdefault(tuple(cells), []).append(name)
    return [(", ".join(names), *cells) for cells, names in names_by_cells.items()]
