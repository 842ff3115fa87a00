"""The runs' parameters as a table with a row for each run, and the names that its columns and the paths give them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.model.problem import Problem
from reportgen.model.records import Note, Variant
from reportgen.readers.base import Outcome, Request
from reportgen.readers.discovery.sources import labels
from reportgen.readers.phrases import shell_option, stem
from reportgen.readers.tables.cells import Names, is_word, names_of
from reportgen.readers.tables.dialects import Dialect
from reportgen.readers.tables.long import naming
from reportgen.readers.tables.long.paths import path_names
from reportgen.readers.tables.long.runs import group_numbers
from reportgen.readers.tables.numbers import columns_of
from reportgen.readers.tables.roles import chosen_columns
from reportgen.readers.tables.selection import selected_rows, with_path_settings, without_ignored
from reportgen.readers.tables.split import with_split_names
from reportgen.readers.tables.table import Batch, Table, check_width
from reportgen.readers.trackers.runs import ABSOLUTE_PATH, TrackedRun
from reportgen.readers.vocabulary.columns import RANK, ROLE_OF, key
from reportgen.readers.vocabulary.outcomes import TRUTHS
from reportgen.settings import Settings

RUN_NAME, RUN_STATUS = "run name", "run status"
_STATUSES = {Outcome.FAILED: "failed", Outcome.UNFINISHED: "unfinished", Outcome.TIMEOUT: "timeout"}
# Among a job's settings, any other word for the algorithm may name only a part of it, as a model or an optimizer does.
_ALGORITHM = re.compile(r"(algorithm|algo|alg)(name|id)?")
_WHOLE_METHOD = re.compile(r"(method|agent|sampler|fuzzer|planner|heuristic|approach|exp)(name)?")
# These keep their meaning within any group of settings, as in train.seed.
_NESTED = re.compile(r"(algorithm|algo|env|environment|dataset|problem)(name|id)?|seed|expname")
_TEST_FUNCTION = re.compile(r".*(problem|func|fid|benchmark).*")


@dataclass(frozen=True, kw_only=True)
class RunTable:
    """The runs that `--where` keeps, and their parameters. `roles` has the headings of each role's columns."""

    runs: Sequence[TrackedRun]
    table: Table
    columns: Mapping[str, Names]
    roles: Mapping[str, tuple[str, ...]]

    def with_runs(self, kept: np.ndarray) -> "RunTable":
        runs = [run for run, is_kept in zip(self.runs, kept, strict=True) if is_kept]
        return replace(self, runs=runs, columns={name: cells[kept] for name, cells in self.columns.items()})


@dataclass(frozen=True, kw_only=True)
class RunNames:
    """Each run's names. `ids` is blank where nothing but the tracker's own name tells a run from the others."""

    algorithms: Names
    problems: Names
    ids: Names
    variants: tuple[Variant, ...]
    described: tuple[Problem, ...]
    notes: tuple[Note, ...]


def run_table(runs: Sequence[TrackedRun], request: Request) -> RunTable:
    whole = _table_of(runs)
    table = without_ignored(selected_rows(whole, request), request)
    # Where folders name the runs, a pattern that goes on to their files is plainly meant for the paths.
    pattern, is_folder = request.settings.pattern or "", any(run.path for run in runs)
    if request.cell_pattern or (pattern and not (pattern.endswith("/*") and is_folder)):
        table, _ = with_split_names(table.with_fresh_start(), request, RUN_NAME, is_folder)
    runs = [runs[place] for batch in table.batches() for place in batch.lines()]
    cells = columns_of(table, range(len(table.header))).names
    columns = {name: cells[place] for place, name in enumerate(table.header)}
    chosen = chosen_columns(table, replace(request.settings, value=(), effort=(), solved=None), {})
    roles = {role: tuple(table.header[place] for place in places) for role, places in chosen.items()}
    fields = frozenset.intersection(*(frozenset(run.source.fields) for run in runs))
    return RunTable(runs=runs, table=table, columns=columns, roles=_with_usual_roles(roles, columns, fields))


def _table_of(runs: Sequence[TrackedRun]) -> Table:
    """A row's line number is its run's place in `runs`."""
    rows = [_path_settings(run) | dict(run.parameters) for run in runs]
    names = sorted({name for row in rows for name in row} - {RUN_NAME, RUN_STATUS})
    shown = runs[0].source.shown
    check_width(len(names), shown)
    columns = {name: [row.get(name, "") for row in rows] for name in names}
    columns[RUN_NAME] = [run.name for run in runs]
    if any(run.outcome is not None for run in runs):
        columns[RUN_STATUS] = [_STATUSES.get(run.outcome or Outcome.OK, "ok") for run in runs]
    batch = Batch([_text_array(cells) for cells in columns.values()], lambda: np.arange(len(runs)))
    return Table(shown, header=tuple(map(_valid_text, columns)), batches=lambda: [batch], start=[], unit="run")


def _valid_text(text: str) -> str:
    """JSON can spell half a character."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _text_array(cells: Sequence[str]) -> pa.Array:
    return pa.array(list(map(_valid_text, cells)), pa.string())


def _path_settings(run: TrackedRun) -> dict[str, str]:
    if "=" not in run.source.name:
        return {}
    empty = Table(run.source.shown, header=tuple(run.parameters), batches=list, start=[[""] * len(run.parameters)])
    table, width = with_path_settings(empty, run.source), len(run.parameters)
    return dict(zip(table.header[width:], table.start[0][width:], strict=True))


def _usual_word(heading: str) -> str:
    """The word of the vocabulary that a parameter's name is or, if it is nested, ends in; else nothing."""
    parts = re.split(r"[./]", heading)
    if key(heading) in ROLE_OF or key(heading) == "expname":
        return key(heading)
    return next((word for word in (key("".join(parts[-2:])), key(parts[-1])) if _NESTED.fullmatch(word)), "")


def _filled(column: Names) -> list[str]:
    return [name for name in column.names if name]


def _with_usual_roles(
    chosen: Mapping[str, tuple[str, ...]], columns: Mapping[str, Names], fields: frozenset[str]
) -> dict[str, tuple[str, ...]]:
    """The roles that the options name, and those that the parameters' names leave in no doubt."""
    taken = {name for names in chosen.values() for name in names}
    words = {name: _usual_word(name) for name, cells in columns.items() if name not in taken and _filled(cells)}
    words = {name: word for name, word in words.items() if not _is_switch(columns[name])}

    def candidates(role: str) -> list[str]:
        """Those that vary come first; then a seed, and the plainest name."""

        def preference(name: str) -> tuple[bool, bool, bool, int]:
            word = words[name]
            return len(_filled(columns[name])) < 2, word != "seed", word != key(name), RANK.get(word, len(RANK))

        role_of = ROLE_OF | {"expname": "algorithm"}
        return sorted((name for name, word in words.items() if role_of.get(word) == role), key=preference)

    usual = {
        "algorithm": _algorithm_columns(candidates("algorithm"), words, columns, "algorithm" in fields),
        "problem": candidates("problem"),
        "run": [name for name in candidates("run") if "seed" in words[name] or len(_filled(columns[name])) > 1],
    }
    usual = {role: names for role, names in usual.items() if role == "algorithm" or role not in fields}
    roles = {role: (names[0],) for role, names in usual.items() if names} | dict(chosen)
    # A network has dimensions too.
    if "dimension" not in fields and _TEST_FUNCTION.fullmatch(key("".join(roles.get("problem", ())))):
        sizes = [name for name in candidates("dimension") if all(map(str.isdigit, _filled(columns[name])))]
        roles = {"dimension": (sizes[0],)} | roles if sizes else roles
    return roles


def _is_switch(column: Names) -> bool:
    return all(len(name) > 1 and is_word(name) and name.lower() in TRUTHS for name in _filled(column))


def _algorithm_columns(
    names: Sequence[str], words: Mapping[str, str], columns: Mapping[str, Names], is_named: bool
) -> list[str]:
    """A model or an optimizer is the algorithm only if it varies, and no other such parameter varies otherwise."""
    if plain := [name for name in names if _ALGORITHM.fullmatch(words[name])]:
        return plain
    if is_named:
        return []
    names = [name for name in names if all(map(is_word, _filled(columns[name])))]
    names = [name for name in names if words[name] != "expname" or _has_repeats(columns[name])]
    names.sort(key=lambda name: not _WHOLE_METHOD.fullmatch(words[name]))
    varying = [name for name in names if len(_filled(columns[name])) > 1]
    if not varying:
        return [name for name in names if _WHOLE_METHOD.fullmatch(words[name])]
    settles_others = group_numbers([columns[name] for name in varying]).max() < len(columns[varying[0]].names)
    return varying if settles_others else []


def _has_repeats(column: Names) -> bool:
    return len(column.names) < len(column.codes)


def without_nameless_runs(study: RunTable, metric: str) -> tuple[RunTable, list[Note]]:
    """A run that has no result and does not say whose it is, such as one that broke down at once, counts for nobody."""
    nameless, notes = np.zeros(len(study.runs), bool), []
    for role in ("algorithm", "problem"):
        if not (headings := study.roles.get(role)):
            continue
        columns = [study.columns[name] for name in headings]
        is_blank = np.logical_and.reduce([cells.where(not name for name in cells.names) for cells in columns])
        runs = [study.runs[place] for place in np.flatnonzero(is_blank & ~nameless).tolist()]
        if run := next((run for run in runs if metric in run.series), None):
            condition = f"{headings[0]}={','.join(_filled(columns[0]))}"
            raise ReportgenError(
                f"Run '{run.name}' has no parameter '{headings[0]}', which names the {role} of the others.",
                f"Leave such runs out with {shell_option('where', condition)}, or name another with --{role}.",
                run.source.shown,
                suggestions=[{"where": (condition,)}],
            )
        if runs:
            text = f"Runs that logged neither {metric} nor the parameter {headings[0]} are left out ({len(runs):,})."
            notes += [Note("nameless_runs", text), *(note for run in runs for note in run.notes)]
        nameless |= is_blank
    return study.with_runs(~nameless), notes


def names_of_runs(study: RunTable, settings: Settings) -> RunNames:
    """Parameters come first, then the fields of `--pattern`, and then what a path leaves in no doubt."""
    named = ("algorithm", "problem", "run", "dimension", "group", "parameter")
    parts = {
        role: [(name, _without_absolute_paths(study.columns[name])) for name in headings]
        for role, headings in study.roles.items()
        if role in named
    }
    known = [name for role in ("algorithm", "problem") for _, cells in parts.get(role, []) for name in cells.names]
    outside, notes = _names_from_paths(study, known, settings)
    for role in named:
        cells = [names.get(role, "") for names in outside]
        # The registry puts the user's name for an algorithm before its own.
        if any(cells) and not (role == "algorithm" and role in parts):
            own = [] if role in ("dimension", "group") else parts.get(role, [])
            parts[role] = [(role, names_of(_text_array(cells))), *own]
    algorithms, variants = naming.algorithms(parts)
    problems, described = naming.problems(study.table, parts, len(study.runs))
    ids = naming.join_columns(parts["run"]) if "run" in parts else Names.constant("", len(study.runs))
    return RunNames(
        algorithms=algorithms, problems=problems, ids=ids, variants=variants, described=described, notes=tuple(notes)
    )


def _without_absolute_paths(column: Names) -> Names:
    paths = [name for name in column.names if ABSOLUTE_PATH.match(name)]
    short = dict(zip(paths, labels([path.replace("\\", "/") for path in paths]), strict=True))
    return Names(column.codes, [short.get(name, name) for name in column.names])


def _names_from_paths(
    study: RunTable, known: Sequence[str], settings: Settings
) -> tuple[list[dict[str, str]], set[Note]]:
    """For each run, the fields of its source, and the names that its path gives to the roles that are still open."""
    paths = [run.path or _input_name(run) for run in study.runs]
    shared = frozenset.intersection(*(frozenset(path.split("/")[1:-1]) for path in paths))
    every, notes = [], set()
    for run, path in zip(study.runs, paths, strict=True):
        fields, has = dict(run.source.fields), {*study.roles, *run.source.fields}
        if "algorithm" in study.roles and (has >= {"problem", "run"} or not run.path):
            every.append(fields)
            continue
        if "algorithm" in study.roles:  # Any parameter that tells problems apart is asked about.
            has.add("problem")
        root = min(run.source.root, path.count("/"))
        source = replace(run.source, name=f"{path}.run", root=root, shared_folders=shared)
        try:
            names, more_notes = path_names(source, settings, Dialect(), has, known)
        except ReportgenError as error:
            raise _path_question(run, error) from None
        every.append({role.removeprefix("file "): name for role, name in names.items()} | fields)
        notes.update(more_notes)
    return every, notes


def _input_name(run: TrackedRun) -> str:
    source = run.source
    return stem(source.name) if source.alone else "/".join(source.name.split("/")[: source.root + 1])


def _path_question(run: TrackedRun, error: ReportgenError) -> ReportgenError:
    """The question about a run's path, with a pattern that fits its files, or its name within a file."""
    pattern = error.suggestions[0]["pattern"].removesuffix(".run")
    if run.source.name.startswith(run.path):
        pattern += re.sub(r"/[^/]+", "/*", run.source.name.removeprefix(run.path))
    else:
        pattern = pattern.rpartition("/")[2]
    return ReportgenError(
        "No parameter names the algorithm, and the run's name can be read in several ways.",
        "Say what its parts mean with --pattern: {algorithm}, {problem} and {run}, and * for the rest, as in "
        f"{shell_option('pattern', pattern)}. Or name a parameter with --algorithm.",
        run.source.shown,
        suggestions=[{"pattern": pattern}],
        supported=error.supported,
        candidates={RUN_NAME: [run.name]},
    )
