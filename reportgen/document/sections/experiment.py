"""What was run, what was assumed, and what is wrong with the data."""

from collections.abc import Iterator, Sequence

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
from reportgen.document.sections.costs import cost_tables
from reportgen.model.design import StudyKind
from reportgen.model.records import Note, Records, Status
from reportgen.text import numbers
from reportgen.text.lists import count_of, prose_list, prose_range, word_for
from reportgen.text.names import in_units, is_generic
from reportgen.text.numbers import MISSING, fixed_point
from reportgen.text.sentences import capitalise, paragraph

ASSUMPTIONS = ("direction", "track", "effort")
_ABOUT_ALGORITHMS = {
    "horizon": "The logs of {names} end before others do, and their runs cannot lose after that.",
    "ends": "The logs of {names} show no ends, so each run is taken to have finished.",
    "stops": "The runs of {names} stop at some level, and cannot lose by not going past it.",
}
_NOTES_OF_A_KIND = 12
_ROWS_APART = 12
_MOST_SUBJECTS = 6
_MOST_PROBLEMS = 24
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
    return f"A comparison of {prose_list(names)}" if len(names) > 1 else f"The runs of {names[0]}"


def study_line(context: Context) -> str:
    """The study in one line."""
    analysis = context.analysis
    phrases = [
        count_of(len(context.algorithms), "algorithm"),
        count_of(len(analysis.records.problems), "problem"),
        _runs_phrase(context),
    ]
    if len(context.metrics) > 1:
        phrases.insert(2, count_of(len(context.metrics), "metric"))
    if context.words.has_axis:
        longest = max(result.samples.horizons.max() for result in analysis.problems)
        phrases.append(f"up to {context.words.with_unit(numbers.effort(longest))}")
    metrics = {result.samples.metric for result in analysis.problems}
    if len(context.metrics) == len(metrics) == 1 and not context.words.design.is_judged_by_success:
        [metric] = metrics
        phrases.append(f"{metric.label}, {'higher' if metric.maximize else 'lower'} is better")
    return " · ".join(phrases)


def _runs_phrase(context: Context) -> str:
    """How many runs the verdicts rest on: with `--paired`, only those that have a partner."""
    if _has_unpaired_runs(context):
        deterministic = context.settings.deterministic_names
        counts = [count for result in context.analysis.problems for count in result.shared_runs(deterministic)]
        noun = f"{word_for(max(counts), 'pair')} of runs"
    else:
        counts = _distinct_runs(context).groupby(["problem", "algorithm"]).size().tolist()
        noun = f"{word_for(max(counts), 'run')} each"
    return f"{prose_range([fixed_point(min(counts)), fixed_point(max(counts))])} {noun}"


def _has_unpaired_runs(context: Context) -> bool:
    return any(note.kind == "paired" for note in context.analysis.notes)


def assumptions(context: Context) -> str:
    """The assumptions on which every verdict depends, for the first page."""
    notes, settings = context.analysis.notes, context.settings
    sentences: list[str] = []
    if len(context.metrics) > 1:
        sentences += _meaning_of_metrics(context)
    for kind in ASSUMPTIONS if len(context.metrics) == 1 else ():
        sentences += dict.fromkeys(note.text for note in notes if note.kind == kind and not note.problem)
    for kind in "budget", "target":
        sentences += [note.text for note in notes if note.kind == kind][:1]
    for kind, sentence in _ABOUT_ALGORITHMS.items():
        if names := list(dict.fromkeys(note.algorithm for note in notes if note.kind == kind)):
            sentences.append(sentence.format(names=prose_list(names, 3)))
    if _has_unpaired_runs(context):
        sentences.append("Verdicts use only the runs that share an id, and summaries use all.")
    if settings.focus:
        sentences.append(f"Only pairs with {settings.focus} are tested.")
    if settings.at:
        sentences.append("Only the efforts that the author chose are tested.")
    if context.pairs:
        tests = "all efforts and comparisons" if context.words.has_axis else "all comparisons"
        if len(context.metrics) > 1:
            tests = "all metrics, efforts and comparisons" if context.words.has_axis else "all metrics and comparisons"
        sentences.append(f"“Beats” means shown at the {numbers.level(settings.alpha)} level, allowing for {tests}.")
        if len(context.analysis.sizes.table):
            sentences.append(f"Ranges in brackets are {context.confidence} intervals.")
    return paragraph(*sentences)


def _meaning_of_metrics(context: Context) -> Iterator[str]:
    """The direction and the tracking of each, in few words."""
    metrics = [each for each in context.metrics if each.words.design.has_values]
    ways = {each.label: {result.samples.metric.maximize for result in each.analysis.problems} for each in metrics}
    for maximize, word in (True, "Higher"), (False, "Lower"):
        if names := [label for label, own in ways.items() if own == {maximize}]:
            yield f"{word} is better for {prose_list(names, 20)}."
    yield from (f"{each.directions}." for each in metrics if len(ways[each.label]) > 1)
    for kind, how in (
        (StudyKind.BEST_SO_FAR, "its best value so far"),
        (StudyKind.LEARNING_CURVES, "its values as logged"),
    ):
        if names := [each.label for each in metrics if each.words.design.kind is kind]:
            yield f"For {prose_list(names, 20)}, a run counts with {how}."


def heading(context: Context) -> dict[str, str]:
    """What every template opens and closes its findings with."""
    return {"title": title(context), "scope": study_line(context), "assumptions": assumptions(context)}


def grouped_notes(notes: Sequence[Note], records: Records) -> list[str]:
    """Each distinct note once, with the algorithms and problems that it is about."""
    by_kind: dict[str, dict[str, list[Note]]] = {}
    for note in notes:
        by_kind.setdefault(note.kind, {}).setdefault(note.text, []).append(note)
    lines = []
    for by_text in by_kind.values():
        for text, equal_notes in list(by_text.items())[:_NOTES_OF_A_KIND]:
            lines.append(paragraph(text, _whom_it_concerns(equal_notes, records)))
        hidden = len(by_text) - _NOTES_OF_A_KIND
        if hidden > 0:
            lines.append(f"The file notes.csv has {count_of(hidden, 'more note')} of this kind.")
    return lines


def _whom_it_concerns(notes: Sequence[Note], records: Records) -> str:
    """A sentence on the algorithms and problems that equal notes are about, unless their text says it."""
    algorithms = list(dict.fromkeys(note.algorithm for note in notes if note.algorithm))
    problems = list(dict.fromkeys(note.problem for note in notes if note.problem))
    if all(note.kind == "pooled" for note in notes) or not (algorithms or problems):
        return ""
    who = "all algorithms" if len(algorithms) == len(records.algorithms) > 1 else prose_list(algorithms, _MOST_SUBJECTS)
    where = "all problems" if len(problems) == len(records.problems) > 1 else prose_list(problems, _MOST_SUBJECTS)
    cases = list(dict.fromkeys(f"{note.algorithm} on {note.problem}" for note in notes))
    if len(cases) >= len(algorithms) * len(problems):
        return f"This concerns {' on '.join(filter(None, (who, where)))}."
    if len(cases) <= _MOST_SUBJECTS:
        return f"This concerns {prose_list(cases)}."
    return f"This concerns {who}, in {len(cases):,} cases spread over {where}."


def experiment_section(context: Context) -> Section:
    analysis, settings, records = context.analysis, context.settings, context.analysis.records
    opening = paragraph(
        _size_sentence(records),
        _measures_sentence(records),
        _further_metrics_sentence(records),
        _problems_sentence(records),
        _target_sentence(context),
    )
    paragraphs = [opening, *_authors_details(context)]
    descriptions = [Sentence(f"{context.shown_name(name)}: {text}") for name, text in settings.descriptions.items()]
    parts = [Part(paragraphs=paragraphs, items=descriptions, tables=[_runs_table(context), *cost_tables(context)])]
    assumptions_first = sorted(analysis.notes, key=lambda note: note.kind not in ASSUMPTIONS)
    notes = [Sentence(line) for line in grouped_notes(assumptions_first, records)]
    for each in context.metrics[1:]:
        own = [note for note in each.analysis.notes if note not in analysis.notes or note.kind in ASSUMPTIONS]
        notes += [Sentence(f"For {each.label}: {line}") for line in grouped_notes(own, each.analysis.records)]
    if notes:
        parts.append(Part("Assumptions and data notes", items=notes, anchor="notes"))
    return Section("The experiment", parts)


def _size_sentence(records: Records) -> str:
    runs, design = count_of(len(records.runs), "run"), records.design
    if design.has_traces:
        return f"The logs trace the progress of {runs} in {count_of(len(records.effort), 'record')}."
    opening = f"The logs hold {runs}, each" if len(records.runs) > 1 else f"The logs hold {runs}"
    if design.is_solved_or_not:
        return f"{opening} with its effort and whether it was solved."
    return f"{opening} with {'one final value' if design.has_values else 'its outcome, solved or not'}."


def _measures_sentence(records: Records) -> str:
    design, metric = records.design, records.metric
    clauses = [] if is_generic(metric.name) and not metric.unit else [f"the metric is “{metric.label}”"]
    if design.has_effort_axis:
        clauses.append(f"effort is counted {in_units(design.effort_name)}")
    return capitalise(f"{', and '.join(clauses)}.") if clauses else ""


def _further_metrics_sentence(records: Records) -> str:
    if not records.further:
        return ""
    labels = prose_list([f"“{each.label}”" for each in records.further], 20)
    return (
        f"The runs are also compared on {labels}. "
        f"A statement that names no metric is about “{records.label}”, the main one."
    )


def _problems_sentence(records: Records) -> str:
    names = [problem.name for problem in records.problems if problem.name]
    if not names:
        return ""
    return f"The {word_for(len(names), 'problem is', 'problems are')} {prose_list(names, _MOST_PROBLEMS)}."


def _target_sentence(context: Context) -> str:
    analysis = context.analysis
    targets = {result.samples.target for result in analysis.problems if result.samples.target is not None}
    if not targets:
        return ""
    target = f"a value of {numbers.target(targets.pop())}" if len(targets) == 1 else "its problem's target"
    return f"A run counts as solved once it reaches {target}."


def _authors_details(context: Context) -> list[str]:
    """What the logs cannot tell, where the author has."""
    settings = context.settings
    details = {
        "Problems": settings.instances,
        "Stopping rule": settings.stopping,
        "Hardware": settings.hardware,
        "Code": settings.code,
    }
    return [f"{label}: {text}" for label, text in details.items() if text]


def _runs_table(context: Context) -> Table:
    runs = _distinct_runs(context)
    sizes = _size_columns(runs, context)
    columns = {**sizes, **_outcome_columns(runs, context.algorithms)}
    rows = list(zip(context.algorithms, *columns.values(), strict=True))
    has_range = any(cell.others for cells in sizes.values() for cell in cells)
    unit = context.words.design.effort_name
    caption = paragraph(
        f"Lengths are {in_units(unit)}." if unit else "",
        "Where a figure differs between problems, its range is given." if has_range else "",
        "In a log of improvements, a run is measured up to its last improvement."
        if any(note.kind == "ends" for note in context.analysis.notes)
        else "",
    )
    return Table(
        "algorithms",
        title="The runs",
        caption=caption,
        columns=["Algorithm", *columns],
        rows=merge_equal_rows(rows),
        keyed=True,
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
        columns["Longest run"] = longest
        columns["Median run"] = [number_cell(medians[name]) for name in names]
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


def merge_equal_rows(rows: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    """Of many algorithms, those whose numbers print alike share a row."""
    if len(rows) <= _ROWS_APART:
        return rows
    names_by_cells: dict[tuple[str, ...], list[str]] = {}
    for name, *cells in rows:
        names_by_cells.setdefault(tuple(cells), []).append(name)
    if len(names_by_cells) == 1:
        return [(f"All {len(rows)} algorithms", *rows[0][1:])]
    return [(", ".join(names), *cells) for cells, names in names_by_cells.items()]
