"""What the user adds to the logs: display names, groups, and known values for each problem."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.known import Published, agree
from reportgen.model.problem import Problem
from reportgen.model.records import Note, Records, natural_order
from reportgen.readers.normalise.known import known_heading, without_placeholders
from reportgen.readers.normalise.published import published_rows, with_published
from reportgen.readers.phrases import shell_option
from reportgen.readers.tables import read_lookup, read_optima
from reportgen.readers.vocabulary.known import admits_better, names_target
from reportgen.settings import Settings, as_number
from reportgen.text.names import values_of


def annotate_records(records: Records, settings: Settings) -> Records:
    """`records` with the options' facts written in, so that a stored report needs none of their files."""
    _check_globs_match(records, settings)
    all_published = published_rows(settings)
    _check_names_known(records, settings.names, [row.result.algorithm for row in all_published or ()])
    if all_published is not None:
        records, settings = with_published(records, all_published), replace(settings, reference=None)
    further = [_with_known_values(each, settings) if each.on_further_axis else each for each in records.further]
    records = replace(_with_known_values(records, settings), further=tuple(further))
    records = records.with_each(lambda each: _apply_display_names(_with_groups(each, settings), settings.names))
    if len({each.label for each in records.metrics}) < len(records.metrics):
        raise ReportgenError("--names gives two metrics the same name.", "Give each a name of its own.")
    return records


def _with_known_values(records: Records, settings: Settings) -> Records:
    """Optima, references and scores are values of the main metric."""
    if settings.optima is not None:
        records = _with_optima(records, settings.optima, settings)
    if settings.reference is not None:
        records = _with_reference(records, settings.reference, settings)
    if settings.scores is not None:
        records = _with_lookup(records, "scale", read_lookup(Path(settings.scores), 2), settings.scores, settings)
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
    number, records = as_number(given), replace(records, published=())
    if number is None:
        return _with_lookup(records, "reference", read_lookup(Path(given), 1), given, settings)
    return replace(records, problems=tuple(replace(problem, reference=number) for problem in records.problems))


def _with_optima(records: Records, file: str, settings: Settings) -> Records:
    """The file's values are targets. Unless headed as mere targets, they are best known values too."""
    values = _in_own_dimensions(records.problems, read_optima(Path(file)), file, settings.names)
    given = _with_lookup(records, "optimum", values, file, settings)
    if names_target(values.columns[0]):
        return given
    are_optima = not admits_better(values.columns[0])
    rows = _rows_of_problems(records.problems, values, file, settings.names)
    problems = []
    for before, problem, row in zip(records.problems, given.problems, rows, strict=True):
        if row and before.optimum is None and before.best_known is not None and not agree(before.best_known, row[0]):
            heading = known_heading(records)
            raise ReportgenError(
                f"It gives '{problem.name}' the value {row[0]:.15g}, but column '{heading}' of the logs gives it "
                f"{before.best_known:.15g}.",
                f"To use the file, build from the logs with {shell_option('ignore', heading)}. "
                "To use the column, drop --optima.",
                file,
                suggestions=[{"ignore": (heading,)}],
            )
        # Where a column has the value too, its heading says which kind it is.
        is_optimal = before.is_optimal if before.optimum is None and before.best_known is not None else are_optima
        problems.append(replace(problem, best_known=row[0], is_optimal=is_optimal) if row else problem)
    given = replace(given, problems=tuple(problems))
    return given if are_optima else without_placeholders(given, file)


def _in_own_dimensions(
    problems: Sequence[Problem], values: pd.DataFrame, file: str, display_names: Mapping[str, str]
) -> pd.DataFrame:
    """The values without their column of dimensions. One for a function holds only in the dimension beside it."""
    if values.shape[1] == 1:
        return values
    listed: dict[str, list[list[float]]] = {}
    for name, row in zip(values.index, values.to_numpy(float).tolist(), strict=True):
        listed.setdefault(str(name), []).append(row)
    own: dict[str, float] = {}
    for problem in problems:
        rows = listed.get(problem.name) or listed.get(display_names.get(problem.name, problem.name)) or []
        if len(rows) != 1 and problem.dimension:
            rows = rows or listed.get(problem.function, [])
            rows = [row for row in rows if row[1] == problem.dimension] or [row for row in rows if np.isnan(row[1])]
        if len(rows) > 1:
            problem_text = f"It lists '{problem.name}' in several dimensions, and the logs do not say which was run."
            raise ReportgenError(problem_text, "Name the logs' column with --dimension, or keep one row.", file)
        if rows:
            own[problem.name] = rows[0][0]
    return pd.DataFrame({values.columns[0]: pd.Series(own, dtype=float)})


def _with_lookup(records: Records, field: str, table: pd.DataFrame, file: str, settings: Settings) -> Records:
    """`records` with this field of each problem taken from a file. A scale is two numbers, and any other field one."""
    rows = _rows_of_problems(records.problems, table, file, settings.names)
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
    problems: Sequence[Problem], table: pd.DataFrame, file: str, display_names: Mapping[str, str]
) -> list[list[float] | None]:
    """Each problem's row, which the file may list under its name, its display name or its function."""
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
        published=_renamed_published(records, names),
        notes=tuple(rename_in_note(note) for note in records.notes),
    )


def _renamed_published(records: Records, names: Mapping[str, str]) -> tuple[Published, ...]:
    algorithms = {*records.algorithms, *(each.algorithm for each in records.published)}
    if len({names.get(name, name) for name in algorithms}) < len(algorithms):
        raise ReportgenError("--names gives two algorithms the same name.", "Give each a name of its own.")
    return tuple(
        replace(
            each, algorithm=names.get(each.algorithm, each.algorithm), problem=names.get(each.problem, each.problem)
        )
        for each in records.published
    )


def _check_names_known(records: Records, names: Mapping[str, str], published: Sequence[str]) -> None:
    known = list(published)
    for each in records.metrics:
        known += [*each.algorithms, *(problem.name for problem in each.problems)]
        known += [result.algorithm for result in each.published]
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
