"""COCO's bi-objective experiments, which log how far the hypervolume of all solutions so far is below a reference."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.errors import ReportgenError
from reportgen.model.problem import Problem
from reportgen.model.records import Note
from reportgen.readers.base import Contents, Log, Reader, Request
from reportgen.readers.discovery.sources import File, by_folder
from reportgen.readers.formats import coco, info
from reportgen.readers.formats.blocks import blocks
from reportgen.readers.formats.experiment import DEFAULT_NAMES, Experiment, Run
from reportgen.readers.formats.parsing import MEND, damaged_line_error, lines_of
from reportgen.settings import as_number
from reportgen.text.lists import count_of

NAME = "COCO (bi-objective)"
FINAL_TARGET = 1e-5  # What cocopp's tables count as a success.

_ENTRY = re.compile(r"function *= *(\d{1,9}), *dim *= *(\d{1,9}), *([^,]+\.dat) *(?:,|$)")
_RUN_HEADER = re.compile(r"(?m)^% *instance *= *(\d{1,18}), *reference value *= *(\S+)\s")
_OPENING = "% instance"
# The logger's references where it knows no hypervolume of the Pareto front.
_PLACEHOLDERS = (0, 1)


@dataclass(frozen=True, kw_only=True)
class _Folder:
    """`references` has the reference hypervolume of each of the experiment's runs, or None if it logged nothing."""

    experiment: Experiment
    references: list[float | None]


def _claims(file: File) -> bool:
    return info.is_index(file) and bool(re.match(rb"[^\n]*\bindicator *=", file.start))


def _read(files: Sequence[File], request: Request) -> Contents:
    folders = [_folder(indexes) for indexes in by_folder(files)]
    references: defaultdict[str, defaultdict[str, set[float]]] = defaultdict(lambda: defaultdict(set))
    for folder in folders:
        for run, reference in zip(folder.experiment.runs, folder.references, strict=True):
            if reference is not None:
                references[run.problem.name][run.instance].add(reference)
    common = {
        problem: {instance: max(values.difference(_PLACEHOLDERS) or values) for instance, values in instances.items()}
        for problem, instances in references.items()
    }
    return Contents.of_all(NAME, files, [_log(folder, common) for folder in folders])


def _folder(indexes: Sequence[File]) -> _Folder:
    folder, coarse = _Folder(experiment=Experiment(indexes[0]), references=[]), 0
    for index in indexes:
        for entry in _entries(index):
            if not index.excludes(entry.path):
                files = coco.data_files(index, entry)
                _add_runs(folder, index, entry, files)
                coarse += len(files) == 1
    folder.experiment.notes += coco.coarse_data_notes(indexes[0].folder, coarse)
    return folder


def _entries(index: File) -> list[info.Entry]:
    """One header names the algorithm and the folder of the data. Each further line is a function in one dimension."""
    lines = [line.strip() for line in lines_of(index.source)]
    header = info.header_keys(next(filter(None, lines), ""))
    if header.get("indicator") != "hyp" or "algorithm" not in header:
        raise ReportgenError("Its header lacks the algorithm, or the indicator 'hyp'.", MEND, index.source.shown, 1)
    entries: dict[str, info.Entry] = {}
    for number, line in enumerate(lines, 1):
        may_be_cut = number == len(lines)
        if match := _ENTRY.match(line):
            path = posixpath.join(header.get("folder", ""), match[3])
            entry = entries.setdefault(path, info.Entry(header | {"funcId": match[1], "DIM": match[2]}, path, number))
            entry.runs.extend(info.listed_runs(line[match.end() :], may_be_cut, index.source, number))
        elif line and not line.startswith("%") and info.header_keys(line) != header:
            raise damaged_line_error(line, index.source, number)
    if not entries:
        raise ReportgenError("It is cut short before its first function.", MEND, index.source.shown)
    return list(entries.values())


def _add_runs(folder: _Folder, index: File, entry: info.Entry, files: Sequence[File]) -> None:
    experiment, contents = folder.experiment, []
    listed = list(entry.runs)
    references: dict[int, float] = {}
    if listed and listed[-1][1] is None:
        listed.pop()  # The index names a run only when it ends, so this entry is cut short.
    if files and files[0].source.name.lower().endswith(".tdat"):
        experiment.exact = False
    for file in files:
        coco.refuse_artificial_best(file, index)
        contents.append(blocks(file.source, _OPENING, (0, 1), comment="%"))
        headers = _run_headers(file)
        experiment.check(listed, file, contents[-1])
        if any(logged != instance for (logged, _), (instance, _) in zip(headers, listed, strict=False)):
            raise ReportgenError("Its instances are not those that its index lists.", MEND, file.source.shown)
        if len(headers) < len(contents[-1].runs) - 1:
            raise ReportgenError("The header of a run is damaged.", MEND, file.source.shown)
        listed += [(instance, None) for instance, _ in headers[len(listed) :]]
        references |= dict(enumerate(reference for _, reference in headers))
    before, is_cut = len(experiment.runs), any(content.cut for content in contents)
    experiment.add(entry.keys["algorithm"], _problem(entry), listed, coco.merged_runs(contents), is_cut)
    folder.references.extend(map(references.get, range(len(experiment.runs) - before)))


def _run_headers(file: File) -> list[tuple[str, float]]:
    """Each run's instance and reference hypervolume."""
    headers = []
    for instance, text in _RUN_HEADER.findall(file.source.path.read_text("utf-8-sig", errors="replace")):
        if (reference := as_number(text)) is None or not 0 <= reference <= 1:
            raise ReportgenError(f"The reference value of instance {instance} is damaged.", MEND, file.source.shown)
        headers.append((str(int(instance)), reference))
    return headers


def _problem(entry: info.Entry) -> Problem:
    """The extended suite keeps the functions of bbob-biobj under their numbers. The folder names their group."""
    suite = (entry.keys.get("suite") or "bbob-biobj").removeprefix("bbob-").removesuffix("-ext")
    function = f"{suite} f{int(entry.keys['funcId'])}"
    kinds = [re.sub(r"^\d+-", "", part) for part in entry.keys.get("folder", "").split("_")]
    group = " and ".join(kinds) if len(kinds) == 2 else ""
    return Problem(f"{function} {entry.dimension}D", function=function, dimension=entry.dimension, group=group)


def _log(folder: _Folder, common: dict[str, dict[str, float]]) -> Log:
    """COCO's references have risen from version to version, so all runs on an instance are given the same one."""
    runs, shifted = [], 0
    problems = {run.problem.name for run in folder.experiment.runs}
    is_known = {name: set(common.get(name, {}).values()).isdisjoint(_PLACEHOLDERS) for name in problems}
    for run, reference in zip(folder.experiment.runs, folder.references, strict=True):
        shift = 0 if reference is None else common[run.problem.name][run.instance] - reference
        runs.append(_run_with_reference(run, shift, is_known[run.problem.name]))
        shifted += shift != 0
    experiment = replace(folder.experiment, runs=runs, other_columns={"target hit": "not used: follows from the value"})
    if shifted:
        text = (
            f"In {experiment.index.folder}, {count_of(shifted, 'run')} had another reference hypervolume than other "
            "runs on the same instance. All values were taken relative to the highest known one."
        )
        experiment.notes.append(Note("reference", text))
    return experiment.log(NAME, "hypervolume gap", False, {"algorithm": "algorithm", "value": "indicator value"})


def _run_with_reference(run: Run, shift: float, is_known: bool) -> Run:
    rows = run.rows.copy()
    rows[:, 1] += shift
    return replace(run, rows=rows, problem=replace(run.problem, target=FINAL_TARGET if is_known else None))


READER = Reader(
    name=NAME,
    claims=_claims,
    read=_read,
    is_fixed_format=True,
    owns_input=True,
    experiment="folder",
    default_names=DEFAULT_NAMES,
)
