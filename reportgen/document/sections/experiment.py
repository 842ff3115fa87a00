"""What was run, what was assumed, and what is wrong with the data."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.document.context import Context
from reportgen.document.parts import Part, Section, Sentence, Table
from reportgen.model.design import StudyKind
from reportgen.model.records import Note, Records, Status
from reportgen.text import numbers
from reportgen.text.numbers import counted, listed, number, ranged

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
    parts = [Part("", paragraphs, described, tables=[_algorithms(context)])]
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


def _algorithms(context: Context) -> Table:
    analysis, design = context.analysis, context.analysis.records.design
    runs = analysis.runs[analysis.runs["copy_of"] == ""]
    cells = runs.groupby(["algorithm", "problem"])["effort"].agg(["size", "max"]).groupby("algorithm")
    low, high, problems = cells.min(), cells.max(), cells.size()
    middle, solved = (
        runs.groupby("algorithm")["effort"].median(),
        runs.groupby("algorithm")["solved"].agg(["sum", "count"]),
    )
    columns = {
        "Algorithm": list(context.algorithms),
        "Problems": [f"{problems[name]:,}" for name in context.algorithms],
        "Runs on each": [ranged([f"{end['size'][name]:,}" for end in (low, high)]) for name in context.algorithms],
    }
    if len(analysis.records.problems) == 1:
        columns = {"Algorithm": columns["Algorithm"], "Runs": columns["Runs on each"]}
    if design.effort_name:
        longest = [ranged([numbers.effort(end["max"][name]) for end in (low, high)]) for name in context.algorithms]
        columns[f"Longest run ({design.effort_name})"] = longest
        columns[f"Median run ({design.effort_name})"] = [number(middle[name]) for name in context.algorithms]
    if solved["count"].any():
        shares = {name: f"{done:,} of {count:,}" for name, done, count in solved.itertuples() if count}
        columns["Solved"] = [shares.get(name, numbers.MISSING) for name in context.algorithms]
    for status, label in _LOST.items():
        if len(lost := runs.loc[runs["status"] == status, "algorithm"].value_counts()):
            columns[label] = [f"{lost.get(name, 0):,}" for name in context.algorithms]
    varies = any(" to " in cell for name, cells in columns.items() if name != "Algorithm" for cell in cells)
    caption = "Where a figure differs between problems, its range is given." * varies
    rows = list(zip(*columns.values(), strict=True))
    if len(rows) > _ROWS_APART:
        alike: dict[tuple[str, ...], list[str]] = {}
        for name, *cells_of_one in rows:
            alike.setdefault(tuple(cells_of_one), []).append(name)
        rows = [(", ".join(names), *same) for same, names in alike.items()]
    return Table("algorithms", "The runs", caption, list(columns), rows)
