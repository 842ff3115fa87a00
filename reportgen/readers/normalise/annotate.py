"""What the user adds to the logs: display names, groups, and known values for each problem."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Note, Records, natural_order
from reportgen.readers.tables import read_lookup
from reportgen.settings import Settings, as_number


def annotate_records(records: Records, settings: Settings) -> Records:
    """`records` with the options' facts written in, so that a stored report needs none of their files."""
    problems, notes = {problem.name: problem for problem in records.problems}, list(records.notes)

    def spellings(name: str) -> list[str]:
        return [name, settings.names.get(name, name), problems[name].function]

    def sign(name: str) -> float:
        return records.metric.sign if problems[name].maximize is None else -1.0 if problems[name].maximize else 1.0

    for group, globs in settings.groups.items():
        for glob in globs:
            members = [name for name in problems if settings.matches(glob, name, problems[name].function)]
            if not members:
                raise ReportgenError(
                    f"No problem matches '{glob}' in the group '{group}'.", closest_names(glob, problems)
                )
            problems |= {name: replace(problems[name], group=group) for name in members}

    for field, given in ("optimum", settings.optima), ("reference", settings.reference), ("scale", settings.scores):
        if given is None:
            continue
        if field == "reference" and (number := as_number(given)) is not None:
            problems = {name: replace(problem, reference=number) for name, problem in problems.items()}
            continue
        table = read_lookup(Path(given), 2 if field == "scale" else 1)
        known = {str(name): row for name, row in zip(table.index, table.to_numpy(float).tolist(), strict=True)}
        row_of_problem = {name: next((known[s] for s in spellings(name) if s in known), None) for name in problems}
        if not any(row_of_problem.values()):
            remedy = f"Its first column must hold names such as '{next(iter(problems))}'."
            raise ReportgenError("It names none of the problems.", remedy, given)
        for name, row in row_of_problem.items():
            if row is None or not np.isfinite(row).all():
                notes.append(Note("lookup", f"{Path(given).name} has no entry for this problem.", name))
            elif field == "scale" and (row[1] - row[0]) * sign(name) >= 0:
                remedy = "Give the score of a poor baseline first and that of a good reference second."
                raise ReportgenError(f"The second score of '{name}' is not the better one.", remedy, given)
            else:
                fact: dict[str, Any] = {field: tuple(row) if field == "scale" else row[0]}
                problems[name] = replace(problems[name], **fact)
    return _apply_display_names(replace(records, problems=tuple(problems.values()), notes=tuple(notes)), settings.names)


def _apply_display_names(records: Records, names: Mapping[str, str]) -> Records:
    if not names:
        return records
    problems = [problem.name for problem in records.problems]
    design, metric = records.design, records.metric
    known = [*records.algorithms, *problems, *filter(None, (metric.name, design.effort_name))]
    for old, new in names.items():
        if old not in known and new not in known:
            raise ReportgenError(
                f"--names: no algorithm, problem, value or effort is called '{old}'.", closest_names(old, known)
            )

    def shown(name: str) -> str:
        return names.get(name, name)

    def ranks(column: str, olds: Sequence[str]) -> np.ndarray:
        order = {name: place for place, name in enumerate(natural_order(map(shown, olds)))}
        if len(order) < len(olds):
            raise ReportgenError(f"--names gives two {column}s the same name.", "Give each a name of its own.")
        return runs[column].map(order).to_numpy()

    def rename_in_note(note: Note) -> Note:
        text = note.text.replace(f" {metric.name} is", f" {shown(metric.name)} is", note.kind == "direction")
        return Note(note.kind, text, shown(note.problem), shown(note.algorithm))

    runs = records.runs.assign(**{key: records.runs[key].map(shown) for key in ("algorithm", "problem")})
    order = np.lexsort([ranks("algorithm", records.algorithms), ranks("problem", problems)])
    moved = np.argsort(np.repeat(np.argsort(order), runs["records"]), kind="stable")
    runs = runs.iloc[order].reset_index(drop=True)
    described = {shown(problem.name): replace(problem, name=shown(problem.name)) for problem in records.problems}
    return replace(
        records,
        runs=runs,
        design=replace(design.with_metric(name=shown(metric.name)), effort_name=shown(design.effort_name)),
        effort=records.effort[moved],
        value=records.value[moved],
        problems=tuple(described[name] for name in runs["problem"].unique()),
        variants=tuple(replace(variant, name=shown(variant.name)) for variant in records.variants),
        notes=tuple(rename_in_note(n) for n in records.notes),
    )
