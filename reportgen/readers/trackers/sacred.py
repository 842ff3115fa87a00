"""Sacred's FileStorageObserver: a folder for each run, with run.json, config.json and metrics.json."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reportgen.model.records import Note
from reportgen.readers.base import Contents, Outcome, Request
from reportgen.readers.decoding import file_text
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import json_of, laid_out_as
from reportgen.readers.trackers.runs import Series, TrackedRun, Tracker, flat_parameters
from reportgen.readers.trackers.table.logs import tracker_contents, tracker_reader

TRACKER = Tracker(name="Sacred")

_OUTCOMES = {"COMPLETED": Outcome.OK, "FAILED": Outcome.FAILED, "TIMEOUT": Outcome.TIMEOUT}
_PARTS = ("config.json", "metrics.json", "info.json")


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
        parts = {name: part for name in _PARTS if (part := file.beside(name))}
        file.beside("cout.txt")  # The job's output belongs to the run, and needs no note.
        run = request.parse_once(("Sacred", file.identity), partial(_tracked_run, file, parts))
        path = posixpath.dirname(file.source.name)
        runs.append(replace(run, source=file.source, name=posixpath.basename(file.folder), path=path))
    return tracker_contents(TRACKER, runs, files, request)


def _json(file: File) -> Any:
    return json_of(file_text(file.source), file.source)


def _tracked_run(file: File, parts: Mapping[str, File]) -> TrackedRun:
    """A script may give an interruption any status, so all that are not known leave the run unfinished."""
    series: dict[str, Series] = {}
    parameters: dict[str, str] = {}
    for name, series_in in (("info.json", _series_in_info), ("metrics.json", _series_in_metrics)):
        if part := parts.get(name):
            with laid_out_as("Sacred", part.source):
                series |= series_in(_json(part))
    if part := parts.get("config.json"):
        with laid_out_as("Sacred", part.source):
            parameters = flat_parameters(_json(part), part.source)
    with laid_out_as("Sacred", file.source):
        entry = _json(file)
        series = _results(entry) | series
        text = "Records of {} that are no plain numbers, such as tensors, are left out."
        return TrackedRun(
            source=file.source,
            name="",
            series={name: each for name, each in series.items() if _has_numbers(each)},
            parameters={"experiment": str(entry["experiment"]["name"]), "command": str(entry["command"])} | parameters,
            outcome=_OUTCOMES.get(entry["status"], Outcome.UNFINISHED),
            starts=tuple(_seconds([entry["start_time"]])) if "start_time" in entry else (),
            notes=tuple(Note("records", text.format(name)) for name in series if series[name].outcomes is not None),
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
