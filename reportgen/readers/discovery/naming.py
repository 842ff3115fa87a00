"""Give logs the names that paths, `NAME=PATH` and folders hold, so that different algorithms are never pooled."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from reportgen.model.records import Note, Problem, natural_order
from reportgen.readers.base import Log
from reportgen.readers.formats.experiment import ExperimentLog
from reportgen.readers.phrases import some

# What the loggers and their example scripts call an algorithm that the user did not name.
_PLACEHOLDERS = ("", "alg", "algname", "algorithm", "algorithm_name", "put algorithm name")


@dataclass(frozen=True)
class Found:
    """A log with where it was found.

    `origin` is the input, or the folder of an input that is one file. `name` is that input's `NAME=`, and `fields`
    are those of `--pattern`. `stated` says that the data names its algorithms on purpose, so that equal names in
    different places are one algorithm. `runs_apart` says that the path names the run.
    """

    log: Log
    origin: str
    name: str | None
    fields: Mapping[str, str]
    stated: bool
    runs_apart: bool = False


def renamed(log: Log, role: str, new: Callable[[str], str]) -> Log:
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
        log = replace(renamed(log, "run", lambda old: f"{run} {old}" if _has_runs(log) else run), named_runs=True)
    if not fields.keys() & {"problem", "dimension", "group"}:
        return log

    def described(problem: Problem) -> Problem:
        name, function, dimension = problem.name, problem.function, problem.dimension
        if (text := fields.get("problem")) and "problem" not in log.roles:
            name = text
        elif text and not {text, f"f{text}"} & {name, *name.split()}:
            name, function = f"{text} {name}", function and f"{text} {function}"
        if "dimension" in fields and dimension is None:
            function, dimension = name, int(fields["dimension"])
            name = f"{name} {dimension}D".strip()
        group = fields.get("group", problem.group)
        return replace(problem, name=name, function=function, dimension=dimension, group=group)

    known = {name: Problem(name) for name in log.names("problem")} | {p.name: p for p in log.problems}
    problems = {name: described(problem) for name, problem in known.items()}
    log = renamed(log, "problem", lambda old: problems[old].name if old in problems else old)
    return replace(log, problems=tuple(problems.values()))


def _has_runs(log: Log) -> bool:
    return "run" in log.roles or "effort" not in log.columns


def with_algorithms(found: Sequence[Found]) -> tuple[list[Log], list[Note]]:
    """The logs under their final algorithm names, and notes on what was pooled or kept apart."""
    found = _given(found, lambda each: each.fields.get("algorithm"), lambda each: "")
    found = _given(found, lambda each: each.name, lambda each: each.origin)
    holders = defaultdict(list)
    for place, each in enumerate(found):
        if not (each.stated or each.name or "algorithm" in each.fields):
            for algorithm in each.log.names("algorithm"):
                holders[algorithm].append(place)
    logs, notes = [each.log for each in found], []
    for algorithm, places in holders.items():
        names, note = _apart(algorithm, [found[place] for place in places])
        for place, name in zip(places, names, strict=True):
            logs[place] = renamed(logs[place], "algorithm", _replacing(algorithm, name))
        notes += [note] if note else []
    return logs, notes + _pooled_notes(found, logs)


def _replacing(old: str, new: str) -> Callable[[str], str]:
    return lambda name: new if name == old else name


def _given(
    found: Sequence[Found], name_of: Callable[[Found], str | None], scope: Callable[[Found], str]
) -> list[Found]:
    """Apply the user's names. One name over several algorithms is put before each of theirs."""
    covered = defaultdict(set)
    for each in found:
        if name := name_of(each):
            covered[name, scope(each)].update(each.log.names("algorithm"))

    def named(each: Found, name: str) -> Found:
        several = len(covered[name, scope(each)]) > 1
        return replace(each, log=renamed(each.log, "algorithm", lambda old: f"{name}/{old}" if several else name))

    return [named(each, name) if (name := name_of(each)) else each for each in found]


def _apart(algorithm: str, holders: Sequence[Found]) -> tuple[list[str], Note | None]:
    """A name for each log that holds this algorithm. Parts of one experiment, which share no problem, stay together."""
    is_placeholder = algorithm.lower() in _PLACEHOLDERS and all(isinstance(each.log, ExperimentLog) for each in holders)
    places = [each.log.source if is_placeholder else each.origin for each in holders]
    settings = [each.log.setting if isinstance(each.log, ExperimentLog) else "" for each in holders]
    if _overlap(algorithm, holders, places):
        alone = not any(set(each.log.names("algorithm")) - {algorithm} for each in holders)
        tails = _tails(places) if is_placeholder else places
        names = [tail if alone else f"{tail}/{algorithm}" for tail in tails]
        cause = "in different places, so they were kept apart by folder"
    elif _overlap(algorithm, holders, settings):
        names = [f"{algorithm} ({setting})" if setting else algorithm for setting in settings]
        cause = "with different descriptions, so they were kept apart"
    else:
        return [algorithm] * len(holders), None
    text = f"{some(natural_order(names))} were logged under the one name '{algorithm}' {cause}."
    return names, Note("kept_apart", f"{text} To pool them, give each as NAME=PATH with the same NAME.")


def _overlap(algorithm: str, holders: Sequence[Found], keys: Sequence[str]) -> bool:
    if len(set(keys)) < 2:
        return False
    first: dict[tuple[str, ...], str] = {}
    roles = ["problem", "run"] if all(each.runs_apart for each in holders) else ["problem"]
    for each, key in zip(holders, keys, strict=True):
        for name, *cell in zip(*(each.log.stretches[role] for role in ["algorithm", *roles]), strict=True):
            if name == algorithm and first.setdefault(tuple(cell), key) != key:
                return True
    return False


def _tails(folders: Sequence[str]) -> list[str]:
    common = posixpath.commonpath(folders)
    return [folder.removeprefix(common + "/") for folder in folders]


def _pooled_notes(found: Sequence[Found], logs: Sequence[Log]) -> list[Note]:
    """Say where runs of one name were pooled from several experiments or inputs, unless the user asked for it."""
    places = defaultdict(set)
    for each, log in zip(found, logs, strict=True):
        if not (each.stated or each.name or "algorithm" in each.fields):
            for algorithm in log.names("algorithm"):
                places[algorithm].add(log.source if isinstance(log, ExperimentLog) else each.origin)
    remedy = "If they are different algorithms, name each with NAME=PATH."
    return [
        Note("pooled", f"The runs of {algorithm} in {some(natural_order(each))} were pooled. {remedy}", "", algorithm)
        for algorithm, each in places.items()
        if len(each) > 1
    ]
