"""What the user adds to the logs: display names, groups, and known values for each problem."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Note, Problem, Records, natural_order
from reportgen.readers.tables import read_lookup
from reportgen.settings import Settings, as_number
from reportgen.text.names import values_of


def annotate_records(records: Records, settings: Settings) -> Records:
    """`records` with the options' facts written in, so that a stored report needs none of their files."""
    _check_globs_match(records, settings)
    _check_names_known(records, settings.names)
    further = [_with_known_values(each, settings) if each.on_further_axis else each for each in records.further]
    records = replace(_with_known_values(records, settings), further=tuple(further))
    records = records.with_each(lambda each: _apply_display_names(_with_groups(each, settings), settings.names))
    if len({each.label for each in records.metrics}) < len(records.metrics):
        raise ReportgenError("--names gives two metrics the same name.", "Give each a name of its own.")
    return records


def _with_known_values(records: Records, settings: Settings) -> Records:
    """Optima, references and scores are values of the main metric."""
    if settings.optima is not None:
        records = _with_lookup(records, "optimum", settings.optima, settings)
    if settings.reference is not None:
        records = _with_reference(records, settings.reference, settings)
    if settings.scores is not None:
        records = _with_lookup(records, "scale", settings.scores, settings)
    return records


def _check_globs_match(records: Records, settings: Settings) -> None:
    functions = {problem.name: problem.function for each in records.metrics for problem in each.problems}
    for group, globs in settings.groups.items():
        for glob in globs:
            if not any(settings.matches(glob, name, function) for name, function in functions.items()):
                problem = f"No problem matches '{glob}' in the group '{group}'."
                raise ReportgenError(problem, closest_names(glob, functions))


def _with_groups(records: Records, settings: Settings) -> Records:
    problems = {problem.name: problem for problem in records.problems}
    for group, globs in settings.groups.items():
        for glob in globs:
            members = [name for name in problems if settings.matches(glob, name, problems[name].function)]
            problems |= {name: replace(problems[name], group=group) for name in members}
    return replace(records, problems=tuple(problems.values()))


def _with_reference(records: Records, given: str, settings: Settings) -> Records:
    """`given` is one number for all problems, or a file with a number for each."""
    number = as_number(given)
    if number is None:
        return _with_lookup(records, "reference", given, settings)
    return replace(records, problems=tuple(replace(problem, reference=number) for problem in records.problems))


def _with_lookup(records: Records, field: str, file: str, settings: Settings) -> Records:
    """`records` with this field of each problem taken from a file. A scale is two numbers, and any other field one."""
    rows = _rows_of_problems(records.problems, file, 2 if field == "scale" else 1, settings.names)
    problems = []
    notes = list(records.notes)
    for problem, row in zip(records.problems, rows, strict=True):
        fact: dict[str, Any] = {}
        if row is None or not np.isfinite(row).all():
            notes.append(Note("lookup", f"{Path(file).name} has no entry for some problems.", problem.name))
        elif field == "scale":
            _check_scale(row, problem, records.metric.sign, file)
            fact[field] = tuple(row)
        else:
            fact[field] = row[0]
        problems.append(replace(problem, **fact))
    return replace(records, problems=tuple(problems), notes=tuple(notes))


def _rows_of_problems(
    problems: Sequence[Problem], file: str, width: int, display_names: Mapping[str, str]
) -> list[list[float] | None]:
    """Each problem's row, which the file may list under its name, its display name or its function."""
    table = read_lookup(Path(file), width)
    known = {str(name): row for name, row in zip(table.index, table.to_numpy(float).tolist(), strict=True)}
    rows = []
    for problem in problems:
        spellings = [problem.name, display_names.get(problem.name, problem.name), problem.function]
        rows.append(next((known[spelling] for spelling in spellings if spelling in known), None))
    if not any(rows):
        remedy = f"Its first column must hold names such as '{problems[0].name}'."
        raise ReportgenError("It names none of the problems.", remedy, file)
    return rows


def _check_scale(scores: Sequence[float], problem: Problem, usual_sign: float, file: str) -> None:
    sign = usual_sign
    if problem.maximize is not None:
        sign = -1.0 if problem.maximize else 1.0
    poor, good = scores
    if (good - poor) * sign >= 0:
        remedy = "Give the score of a poor baseline first and that of a good reference second."
        raise ReportgenError(f"The second score of '{problem.name}' is not the better one.", remedy, file)


def _apply_display_names(records: Records, names: Mapping[str, str]) -> Records:
    if not names:
        return records
    design, metric = records.design, records.metric

    def shown(name: str) -> str:
        return names.get(name, name)

    def rename_in_note(note: Note) -> Note:
        text = note.text
        if note.kind == "direction":
            text = text.replace(f" {values_of(metric.name)} are", f" {values_of(shown(metric.name))} are", 1)
            text = text.replace(f" {metric.name} is", f" {shown(metric.name)} is", 1)  # As older reports store it.
        return replace(note, text=text, problem=shown(note.problem), algorithm=shown(note.algorithm))

    runs = records.runs.assign(**{key: records.runs[key].map(shown) for key in ("algorithm", "problem")})
    algorithm_ranks = _natural_ranks(runs, "algorithm", [shown(name) for name in records.algorithms])
    problem_ranks = _natural_ranks(runs, "problem", [shown(problem.name) for problem in records.problems])
    run_order = np.lexsort([algorithm_ranks, problem_ranks])
    new_place_of_run = np.argsort(run_order)
    record_order = np.argsort(np.repeat(new_place_of_run, runs["records"]), kind="stable")
    runs = runs.iloc[run_order].reset_index(drop=True)
    described = {shown(problem.name): replace(problem, name=shown(problem.name)) for problem in records.problems}
    return replace(
        records,
        runs=runs,
        design=replace(design.with_metric(name=shown(metric.name)), effort_name=shown(design.effort_name)),
        effort=records.effort[record_order],
        value=records.value[record_order],
        problems=tuple(described[name] for name in runs["problem"].unique()),
        variants=tuple(replace(variant, name=shown(variant.name)) for variant in records.variants),
        notes=tuple(rename_in_note(note) for note in records.notes),
    )


def _check_names_known(records: Records, names: Mapping[str, str]) -> None:
    known: list[str] = []
    for each in records.metrics:
        known += [*each.algorithms, *(problem.name for problem in each.problems)]
        known += filter(None, (each.metric.name, each.design.effort_name))
    for old, new in names.items():
        if old not in known and new not in known:
            raise ReportgenError(
                f"--names: no algorithm, problem, value or effort is called '{old}'.", closest_names(old, known)
            )


def _natural_ranks(runs: pd.DataFrame, column: str, names: Sequence[str]) -> np.ndarray:
    """For each run, the place of its algorithm or problem in the natural order of `names`, which must all differ."""
    places = {name: place for place, name in enumerate(natural_order(names))}
    if len(places) < len(names):
        raise ReportgenError(f"--names gives two {column}s the same name.", "Give each a name of its own.")
    return runs[column].map(places).to_numpy()
