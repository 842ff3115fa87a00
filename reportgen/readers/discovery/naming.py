"""Give logs the names that paths, `NAME=PATH` and folders hold, so that different algorithms are never pooled."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from reportgen.model.problem import Problem
from reportgen.model.records import Note
from reportgen.readers.base import Log
from reportgen.readers.discovery.pooling import FileLog, separate_names


def rename_role(log: Log, role: str, new: Callable[[str], str]) -> Log:
    if all(old == new(old) for old in log.names(role)):
        return log
    column = log.columns[role]
    log = replace(log, columns={**log.columns, role: pd.Categorical(list(map(new, column.categories)))[column.codes]})
    if role == "run":
        return log
    notes = (replace(note, **{role: new(old)}) if (old := getattr(note, role)) else note for note in log.notes)
    if role == "problem":
        return replace(log, notes=tuple(notes), problems=tuple(replace(p, name=new(p.name)) for p in log.problems))
    variants = (replace(variant, name=new(variant.name), base=new(variant.base)) for variant in log.variants)
    return replace(log, notes=tuple(notes), variants=tuple(variants))


def with_fields(log: Log, fields: Mapping[str, str]) -> Log:
    """A format's log with the problem, run, dimension and group of its path. What the format itself names is kept."""
    if run := fields.get("run"):
        log = _with_run_of_path(log, run)
    if not fields.keys() & {"problem", "dimension", "group"}:
        return log
    known = {name: Problem(name) for name in log.names("problem")} | {each.name: each for each in log.problems}
    is_named = "problem" in log.roles
    problems = {name: _problem_with_fields(problem, fields, is_named) for name, problem in known.items()}
    log = rename_role(log, "problem", lambda old: problems[old].name if old in problems else old)
    return replace(log, problems=tuple(problems.values()))


def _with_run_of_path(log: Log, run: str) -> Log:
    has_own_runs = "run" in log.roles or "effort" not in log.columns
    renamed = rename_role(log, "run", lambda old: f"{run} {old}" if has_own_runs else run)
    return replace(renamed, named_runs=True)


def _problem_with_fields(problem: Problem, fields: Mapping[str, str], is_named_by_format: bool) -> Problem:
    if text := fields.get("problem"):
        problem = _with_prefix(problem, text) if is_named_by_format else replace(problem, name=text)
    if "dimension" in fields and problem.dimension is None:
        dimension = int(fields["dimension"])
        name = f"{problem.name} {dimension}D".strip()
        problem = replace(problem, name=name, function=problem.name, dimension=dimension)
    return replace(problem, group=fields.get("group", problem.group))


def _with_prefix(problem: Problem, text: str) -> Problem:
    """The problem with `text` before its name, unless the name already says it."""
    if {text, f"f{text}"} & {problem.name, *problem.name.split()}:
        return problem
    function = f"{text} {problem.function}" if problem.function else ""
    return replace(problem, name=f"{text} {problem.name}", function=function)


def with_algorithms(file_logs: Sequence[FileLog]) -> tuple[list[Log], list[Note]]:
    """The logs under their final algorithm names, and notes on what was pooled or kept apart."""
    file_logs = _given(file_logs, _name_in_pattern, lambda each: "")
    file_logs = _given(file_logs, lambda each: each.file.listing.name, lambda each: each.origin)
    holders, residents = defaultdict(list), defaultdict(set)
    for position, each in enumerate(file_logs):
        for algorithm in [] if each.is_named_on_purpose else each.log.names("algorithm"):
            holders[algorithm].append(position)
            residents[each.origin].add(algorithm)
            residents[each.place].add(algorithm)
    shared = {place for place, algorithms in residents.items() if len(algorithms) > 1}
    new_names: list[dict[str, str]] = [{} for _ in file_logs]
    notes = []
    for algorithm, positions in holders.items():
        names, more_notes = separate_names(algorithm, [file_logs[position] for position in positions], shared)
        for position, name in zip(positions, names, strict=True):
            new_names[position][algorithm] = name
        notes += more_notes
    return [_with_new_names(each.log, names) for each, names in zip(file_logs, new_names, strict=True)], notes


def _with_new_names(log: Log, names: Mapping[str, str]) -> Log:
    return rename_role(log, "algorithm", lambda old: names.get(old, old)) if names else log


def _name_in_pattern(each: FileLog) -> str | None:
    name = each.file.source.fields.get("algorithm")
    return None if name == each.file.listing.name else name


def _given(
    file_logs: Sequence[FileLog], name_of: Callable[[FileLog], str | None], scope: Callable[[FileLog], str]
) -> list[FileLog]:
    """Apply the user's names. One name over several algorithms is put before each of theirs."""
    covered = defaultdict(set)
    for each in file_logs:
        if name := name_of(each):
            covered[name, scope(each)].update(each.log.names("algorithm"))

    def name_algorithm(each: FileLog, name: str) -> FileLog:
        several = len(covered[name, scope(each)]) > 1
        return replace(each, log=rename_role(each.log, "algorithm", lambda old: f"{name}/{old}" if several else name))

    return [name_algorithm(each, name) if (name := name_of(each)) else each for each in file_logs]
