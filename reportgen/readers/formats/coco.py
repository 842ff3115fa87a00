"""COCO (BBOB) experiments, in the old and the new column layout."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.problem import Problem
from reportgen.model.records import Note
from reportgen.readers.base import Contents, Log, Reader, Request
from reportgen.readers.discovery.sources import File, by_folder
from reportgen.readers.formats import info
from reportgen.readers.formats.blocks import Blocks, blocks
from reportgen.readers.formats.experiment import DEFAULT_NAMES, Experiment, missing_data
from reportgen.text.lists import count_of

NAME = "COCO"
FINAL_TARGET = 1e-8

# Each group by its last function. The suites derived from bbob keep its numbering; the noisy one starts at 101.
_GROUPS = {
    5: "separable",
    9: "low or moderate conditioning",
    14: "high conditioning, unimodal",
    19: "multimodal, adequate global structure",
    24: "multimodal, weak global structure",
    100: "",
    106: "moderate noise",
    121: "severe noise",
    130: "severe noise, highly multimodal",
}
_NO_SOLUTION = 3e21  # What the logger writes for infinity, as while all points lay outside the bounds.
_MEASURED = {
    "measured fitness": "not used: it includes each instance's own optimum",
    "best measured fitness": "not used: it includes each instance's own optimum",
    "x1, x2, ...": "not used: the solution",
}
_OLD_COLUMNS = {"noise-free fitness − Fopt": "not used: the current value, not the best so far"} | _MEASURED
_NEW_COLUMNS = {"g evaluations": "not used: always 0, as there are no constraints"} | _MEASURED
_LEAVE_OUT = "If other logs lie beside these, leave these out with --exclude."


def _read(files: Sequence[File], request: Request) -> Contents:
    return Contents.of_all(NAME, files, [_log(folder) for folder in by_folder(files)])


def _log(files: Sequence[File]) -> Log:
    experiment, folder = Experiment(files[0]), files[0].folder
    coarse = 0
    for index in files:
        for entry in info.entries(index):
            if not index.excludes(entry.path):
                coarse += _add(experiment, index, entry)
    experiment.notes += coarse_data_notes(folder, coarse)
    if beyond := sum(run.rows[-1, 0] > run.total for run in experiment.runs):
        text = f"In {folder}, the records of {count_of(beyond, 'run')} go on past the length in the index"
        experiment.notes.append(Note("run_length", f"{text}; the records were believed."))
    return experiment.log(NAME, "f − fopt", False, {"algorithm": "algId", "value": "best noise-free fitness − Fopt"})


def coarse_data_notes(folder: str, count: int) -> list[Note]:
    text = f"In {folder}, {count_of(count, 'data file')} came as a .dat or a .tdat file alone"
    return [Note("missing_data", f"{text}, so the values there may lag behind the true ones.")] if count else []


def _add(experiment: Experiment, index: File, entry: info.Entry) -> bool:
    """Add an entry's runs, and say whether only one of its two data files was there."""
    files = data_files(index, entry)
    has_only_snapshots = bool(files) and files[0].source.name.lower().endswith(".tdat")
    if has_only_snapshots:
        experiment.exact = False
    if "constrained" in entry.keys.get("suite", ""):
        raise _constrained_error(index)
    contents = []
    for file in files:
        refuse_artificial_best(file, index)
        is_new_layout = entry.keys.get("data_format", "").startswith("bbob-new") or b"| g evaluations" in file.head
        content = _new_layout_blocks(file, index) if is_new_layout else blocks(file.source, "%", (0, 2))
        experiment.check(entry.runs, file, content)
        experiment.other_columns |= _NEW_COLUMNS if is_new_layout else _OLD_COLUMNS
        contents.append(content)
    is_cut = any(content.cut for content in contents)
    has_optimum = not any(b"Fref" in file.head for file in files)
    experiment.add(entry.keys["algId"], _problem(entry, has_optimum), entry.runs, merged_runs(contents), is_cut)
    return len(files) == 1


def data_files(index: File, entry: info.Entry) -> list[File]:
    """Those of an entry's .dat and .tdat files that are there and not empty, in this order."""
    paths = (entry.path, entry.path.removesuffix("dat") + "tdat")
    files = [file for file in map(index.beside, paths) if file and file.head]
    if not files and any(total for _, total in entry.runs):
        raise missing_data(index, entry.path, entry.line)
    return files


def refuse_artificial_best(file: File, index: File) -> None:
    if re.search(rb"algorithm type *= *best", file.head):
        problem = "This is COCO's artificial best algorithm, pieced together from many others: it has no real runs."
        raise ReportgenError(problem, _LEAVE_OUT, index.source.shown)


def _constrained_error(index: File) -> ReportgenError:
    problem = "These are constrained COCO logs, whose values mix the objective with violations of constraints."
    return ReportgenError(problem, _LEAVE_OUT, index.source.shown)


def _new_layout_blocks(file: File, index: File) -> Blocks:
    """The evaluations and the values. The column between them counts evaluations of constraints, and must be zero."""
    content = blocks(file.source, "%", (0, 1, 2))
    if any(np.count_nonzero(rows[:, 1]) for rows in content.runs):
        raise _constrained_error(index)
    return Blocks([rows[:, ::2] for rows in content.runs], content.cut)


def merged_runs(contents: Sequence[Blocks]) -> list[np.ndarray]:
    """Each run's rows from all its data files, in order of evaluations. Sorting is cheaper run by run."""
    runs = []
    for parts in zip_longest(*(content.runs for content in contents), fillvalue=np.empty((0, 2))):
        rows = np.concatenate(parts)
        rows = rows.take(rows[:, 0].argsort(kind="stable"), axis=0)
        rows[rows[:, 1] == _NO_SOLUTION, 1] = np.inf
        runs.append(rows)
    return runs


def _problem(entry: info.Entry, has_optimum: bool) -> Problem:
    number, suite = entry.keys["funcId"], entry.keys.get("suite") or "bbob"
    function = f"f{number}" if suite in ("bbob", "bbob-noisy") else f"{suite.removeprefix('bbob-')} f{number}"
    group = ""
    if "box" in suite or suite.startswith("bbob"):
        place = bisect_left(list(_GROUPS), int(number)) if re.fullmatch("[0-9]{1,3}", number) else len(_GROUPS)
        group = [*_GROUPS.values(), ""][place]
    target = FINAL_TARGET if has_optimum else None
    return Problem(
        f"{function} {entry.dimension}D", function=function, dimension=entry.dimension, group=group, target=target
    )


READER = Reader(
    name=NAME,
    claims=info.is_index,
    read=_read,
    is_fixed_format=True,
    owns_input=True,
    experiment="folder",
    default_names=DEFAULT_NAMES,
)
