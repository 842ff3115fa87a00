"""Sacred's FileStorageObserver: a folder for each run, with run.json, config.json and metrics.json."""

import posixpath
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.base import Contents, Outcome, Request
from reportgen.readers.decoding import file_text
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import json_of, laid_out_as
from reportgen.readers.trackers.runs import Series, TrackedRun, Tracker, flat_parameters
from reportgen.readers.trackers.table.logs import tracker_contents, tracker_reader

TRACKER = Tracker(name="Sacred")

_OUTCOMES = {"COMPLETED": Outcome.OK, "FAILED": Outcome.FAILED, "TIMEOUT": Outcome.TIMEOUT}
# Where two files have a parameter or a metric, the later one stands.
_PARTS = ("config.json", "info.json", "metrics.json")
_NO_NUMBERS = "Records of {} that are no plain numbers, such as tensors, are left out."
_CUT = "{} is half written or damaged, so {}."
_COST_OF_CUT = {
    "run.json": "its run counts as unfinished",
    "config.json": "the records of its run are left out",
    "info.json": "its records are left out",
    "metrics.json": "its records are left out",
}


def _claims(file: File) -> bool:
    """Sacred writes run.json anew at each heartbeat, so one that is cut short is known by its neighbours."""
    folder, name = posixpath.split(file.key)
    if name != "run.json":
        return False
    has_neighbours = all(f"{folder}/{each}" in file.listing.files for each in ("config.json", "cout.txt"))
    return has_neighbours or all(key in file.start for key in (b'"command"', b'"experiment"', b'"base_dir"'))


def _read(files: Sequence[File], request: Request) -> Contents:
    runs = []
    for file in files:
        parts = {"run.json": file} | {name: part for name in _PARTS if (part := file.beside(name))}
        file.beside("cout.txt")  # The job's output belongs to the run, and needs no note.
        run = request.parse_once(("Sacred", file.identity), partial(_tracked_run, parts))
        path = posixpath.dirname(file.source.name)
        runs.append(replace(run, source=file.source, name=posixpath.basename(file.folder), path=path))
    return tracker_contents(TRACKER, runs, files, request)


def _whole_contents(files: Mapping[str, File]) -> dict[str, Any]:
    """What those files hold that are whole JSON."""
    contents = {}
    for name, file in files.items():
        with suppress(ReportgenError):
            contents[name] = json_of(file_text(file.source), file.source)
    return contents


def _tracked_run(files: Mapping[str, File]) -> TrackedRun:
    """Sacred rewrites its files in place, so a job that is writing or was killed can leave one half written."""
    contents = _whole_contents(files)
    cut = [name for name in files if name not in contents]
    series: dict[str, Series] = {}
    run = TrackedRun(source=files["run.json"].source, name="", series={}, outcome=Outcome.UNFINISHED)
    for name, content in contents.items():
        with laid_out_as("Sacred", files[name].source):
            if name == "run.json":
                run, series = _described_run(content, run), _results(content)
            elif name == "config.json":
                run = replace(run, parameters={**run.parameters, **flat_parameters(content, files[name].source)})
            else:
                series |= _series_in_info(content) if name == "info.json" else _series_in_metrics(content)
    if "config.json" in cut:  # Its records could count for the wrong algorithm.
        run, series = replace(run, outcome=Outcome.UNFINISHED), {}
    notes = [Note("records", _NO_NUMBERS.format(name)) for name in series if series[name].outcomes is not None]
    notes += [Note("truncated", _CUT.format(files[name].source.name, _COST_OF_CUT[name])) for name in cut]
    return replace(run, series={name: each for name, each in series.items() if _has_numbers(each)}, notes=tuple(notes))


def _described_run(entry: Mapping[str, Any], run: TrackedRun) -> TrackedRun:
    """A script may give an interruption any status, so all that are not known leave the run unfinished."""
    return replace(
        run,
        parameters={"experiment": str(entry["experiment"]["name"]), "command": str(entry["command"])},
        outcome=_OUTCOMES.get(entry["status"], Outcome.UNFINISHED),
        starts=tuple(_seconds([entry["start_time"]])) if "start_time" in entry else (),
    )


def _has_numbers(series: Series) -> bool:
    return len(series.values) > 0 and (series.outcomes is None or not series.outcomes.all())


def _number(cell: Any) -> float | None:
    """jsonpickle writes a NumPy number as an object that holds it as text. Nothing is unpickled."""
    if isinstance(cell, dict) and str(cell.get("py/object")).startswith("numpy."):
        cell = cell.get("value")
    return float(cell) if isinstance(cell, int | float) else None


def _seconds(dates: Sequence[str]) -> np.ndarray:
    return pd.to_datetime(dates, format="ISO8601", utc=True).as_unit("us").asi8 / 1e6


def _series(steps: Sequence[Any], values: Sequence[Any], dates: Sequence[str] | None = None) -> Series:
    if len(steps) != len(values) or (dates is not None and len(dates) != len(values)):
        raise ValueError("The lists differ in length.")
    numbers = list(map(_number, values))
    is_missing = np.array([number is None for number in numbers], bool)
    return Series(
        steps=np.array(list(map(_number, steps)), float),
        values=np.array(numbers, float),
        clock=None if dates is None else _seconds(dates),
        outcomes=np.where(is_missing, Outcome.NO_RESULT, Outcome.OK) if is_missing.any() else None,
    )


def _series_in_metrics(metrics: Mapping[str, Any]) -> dict[str, Series]:
    return {name: _series(each["steps"], each["values"], each["timestamps"]) for name, each in metrics.items()}


def _series_in_info(info: Mapping[str, Any]) -> dict[str, Series]:
    """PyMARL and its descendants keep a list for each metric here, and its steps under the same name with _T."""
    lists = {name: each for name, each in info.items() if isinstance(each, list)}
    return {name: _series(lists[f"{name}_T"], each) for name, each in lists.items() if f"{name}_T" in lists}


def _results(entry: Mapping[str, Any]) -> dict[str, Series]:
    """What the main function returned: a number, or a dictionary of numbers."""
    result, end = entry.get("result"), entry.get("stop_time") or entry.get("heartbeat")
    cells = {"result": result}
    if isinstance(result, dict) and _number(result) is None:
        cells = {f"result.{name}": cell for name, cell in result.items()}
    return {name: _series([0], [cell], end and [end]) for name, cell in cells.items() if _number(cell) is not None}


READER = tracker_reader(TRACKER.name, _claims, _read)
