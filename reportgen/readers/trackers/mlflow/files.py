"""MLflow's file store: a folder for each experiment, in it one for each run, and in that a file for each metric."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.base import Contents, Passed, Request, Source
from reportgen.readers.decoding import file_text
from reportgen.readers.discovery.sources import File, Listing
from reportgen.readers.formats.parsing import MEND, cut_note, damaged_line_error, laid_out_as, lines_of
from reportgen.readers.trackers.mlflow.runs import OUTCOMES, StoredRun, tracked_runs
from reportgen.readers.trackers.runs import Series, Tracker
from reportgen.readers.trackers.table.logs import tracker_contents, tracker_reader

TRACKER = Tracker(name="MLflow file store")

_IN_RUN = re.compile(r"((?:.*?/)??[0-9a-f]{32})/(meta\.yaml|(?:metrics|params|tags|artifacts|inputs|outputs)/.+)", re.S)
# Two lines that have run together are no record with a data set, whose name would then be a number.
_LINE = re.compile(r"(\d+) (-?(?:\d+\.?\d*(?:e[-+]?\d+)?|nan|inf))(?: (-?\d+)(?: (?![-\d.e]+ )(.+) \S+)?)?", re.ASCII)
_NOT_EXPERIMENTS = ("datasets", "traces")
_OUTCOMES = {str(number): outcome for number, outcome in enumerate(OUTCOMES.values(), 1)} | OUTCOMES


def _run_folder(file: File) -> str | None:
    if not (match := _IN_RUN.fullmatch(file.key)):
        return None
    above, files = posixpath.dirname(match[1]), file.listing.files
    is_in_store = f"{match[1]}/meta.yaml" in files or f"{above}/meta.yaml" in files
    return match[1] if is_in_store and posixpath.basename(above) not in _NOT_EXPERIMENTS else None


def _read(files: Sequence[File], request: Request) -> Contents:
    """A run is read whole even if `--pattern` matches only one of its files. Its artifacts are not read."""
    listings = {id(file.listing): file.listing for file in files}
    members = {place: _files_by_run(listing) for place, listing in listings.items()}
    anchors = {(id(file.listing), _run_folder(file) or ""): file for file in files}
    anchors |= {(id(file.listing), posixpath.dirname(file.key)): file for file in files if _is_run_meta(file)}
    stored = []
    for (place, folder), anchor in anchors.items():
        if meta := (own := members[place][folder]).get("meta.yaml"):
            run = request.parse_once(("MLflow run", meta.identity), partial(_stored_run, folder, own))
            stored.append((anchor.source, run))
            anchor.listing.used.update(file.key for name, file in own.items() if _is_read(name))
            meta.beside("../meta.yaml")
            meta.beside("../../0/meta.yaml")  # Every store has this experiment, which needs no note if it is empty.
    passed = [Passed(file.source.name, cause) for file in files if (cause := _cause_to_pass(file))]
    left = {each.name for each in passed} - {source.name for source, _ in stored}
    used = [file for file in files if file.source.name not in left]
    contents = tracker_contents(TRACKER, tracked_runs(stored, request.settings), used, request)
    return replace(contents, passed=[*contents.passed, *(each for each in passed if each.name in left)])


def _is_run_meta(file: File) -> bool:
    return file.key == f"{_run_folder(file)}/meta.yaml"


def _is_read(name: str) -> bool:
    return name.startswith(("meta.yaml", "metrics/", "params/", "tags/"))


def _cause_to_pass(file: File) -> str:
    folder = _run_folder(file)
    if not _is_read(file.key.removeprefix(f"{folder}/")):
        return "an artifact of an MLflow run"
    return "" if f"{folder}/meta.yaml" in file.listing.files else "of an MLflow run that lacks its meta.yaml"


def _files_by_run(listing: Listing) -> dict[str, dict[str, File]]:
    runs: dict[str, dict[str, File]] = defaultdict(dict)
    for name, file in listing.files.items():
        if match := _IN_RUN.fullmatch(name):
            runs[match[1]][match[2]] = file
    return runs


def _stored_run(folder: str, files: Mapping[str, File]) -> StoredRun:
    def below(kind: str) -> dict[str, File]:
        return {name.removeprefix(kind): file for name, file in files.items() if name.startswith(kind)}

    meta_file = files["meta.yaml"]
    meta, experiment = _meta(meta_file), {}
    if above := meta_file.listing.files.get(f"{posixpath.dirname(folder)}/meta.yaml"):
        experiment = above.listing.request.parse_once(("MLflow experiment", above.identity), partial(_meta, above))
    is_deleted = "deleted" in (meta.get("lifecycle_stage"), experiment.get("lifecycle_stage"))
    series, notes = ({}, []) if is_deleted else _all_series(below("metrics/"))
    with laid_out_as("MLflow", meta_file.source):
        return StoredRun(
            id=posixpath.basename(folder),
            name=meta.get("run_name") or meta.get("name", ""),
            experiment=experiment.get("name") or meta["experiment_id"],
            outcome=_OUTCOMES[meta["status"]],
            start=None if meta["start_time"] == "null" else float(meta["start_time"]),
            is_deleted=is_deleted,
            parameters={name: _text(file) for name, file in below("params/").items()},
            tags={name: _text(file) for name, file in below("tags/").items()},
            series=series,
            notes=tuple(notes),
        )


def _text(file: File) -> str:
    return file_text(file.source).strip()


def _meta(file: File) -> dict[str, str]:
    """The plain entries at the top of the file. It is only parsed, so no object is built and no alias is followed."""
    import yaml

    entries: list[str] = []
    depth = 0
    try:
        for event in yaml.parse(_text(file), getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            if depth == 1 and isinstance(event, yaml.NodeEvent):
                entries.append(getattr(event, "value", ""))
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ReportgenError("The YAML is damaged.", MEND, file.source.shown, mark and mark.line + 1) from None
    if not entries:
        raise ReportgenError("It is empty or cut short.", MEND, file.source.shown)
    return dict(zip(entries[::2], entries[1::2], strict=False))


def _all_series(files: Mapping[str, File]) -> tuple[dict[str, Series], list[Note]]:
    """A metric that was logged for several data sets is one series for each."""
    series, notes = {}, []
    for name, file in files.items():
        *lines, rest = lines_of(file.source)
        if rest.strip():
            notes.append(cut_note(file.source))
        by_dataset = _records(lines, file.source)
        for dataset, rows in by_dataset.items():
            full = f"{name} ({dataset})" if dataset and len(by_dataset) > 1 else name
            series[full] = Series(steps=rows[:, 2], values=rows[:, 1], clock=rows[:, 0] / 1000)
    return series, notes


def _records(lines: Sequence[str], source: Source) -> dict[str, np.ndarray]:
    """A line has a time, a value, and since MLflow 1.0 a step. A data set's name and digest may follow."""
    if lines and len(lines[0].split()) == 3:
        with suppress(ValueError):
            return {"": np.loadtxt(lines, comments=None, ndmin=2)}
    rows = defaultdict(list)
    for number, line in enumerate(lines, 1):
        if match := _LINE.fullmatch(line.strip()):
            rows[match[4] or ""].append((float(match[1]), float(match[2]), float(match[3] or 0)))
        elif line.strip():
            raise damaged_line_error(line, source, number)
    return {dataset: np.array(each) for dataset, each in rows.items()}


READER = tracker_reader(TRACKER.name, lambda file: _run_folder(file) is not None, _read)
