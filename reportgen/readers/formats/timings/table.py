"""Timings as a long table, whose columns are each benchmark's name and parameters and each process's settings."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reportgen.model.records import natural_order
from reportgen.readers.base import Outcome
from reportgen.readers.discovery.sources import File, short_paths
from reportgen.readers.formats.timings.processes import (
    Process,
    Timing,
    experiment_names,
    platform_names,
    process_numbers,
)
from reportgen.readers.tables.table import Batch, Table, check_width

NAME, FUNCTION, RUN, FILE, PLATFORM, UNIT = "name", "function", "process", "file", "platform", "time_unit"
_WORDS = {Outcome.FAILED: "failed", Outcome.UNFINISHED: "cancelled"}
_ABSOLUTE_PATH = re.compile(r"(?:^|(?<=[-=,:/\[( '\"]))/[^\s'\"/\]]+(?:/[^\s'\"/\]]+)+")

Row = dict[str, str]


def parameter_heading(name: str, processes: Sequence[Process], metric: str) -> str:
    """A parameter keeps its name, unless another column has it."""
    taken = {NAME, FUNCTION, RUN, FILE, PLATFORM, UNIT, metric, *processes[0].settings}
    return f"param {name}" if name in taken else name


def rows_by_file(files: Sequence[File], processes: Sequence[Process], metric: str, is_time: bool) -> list[list[Row]]:
    experiments, platforms = experiment_names(files, processes), platform_names(processes)
    run_ids = _process_ids(files, experiments)
    rows = []
    for process, experiment, platform, number in zip(processes, experiments, platforms, run_ids, strict=True):
        shared = {FILE: experiment, PLATFORM: platform, **process.settings}
        rows.append(
            [
                {NAME: timing.name, FUNCTION: timing.function}
                | {parameter_heading(name, processes, metric): text for name, text in timing.parameters.items()}
                | shared
                | {RUN: "-".join(filter(None, [number, timing.repetition])) or "1", metric: _cell(timing, metric)}
                | ({UNIT: timing.time_unit} if is_time and timing.time_unit else {})
                for timing in process.timings
            ]
        )
    return _without_absolute_paths(rows)


def _process_ids(files: Sequence[File], experiments: Sequence[str]) -> list[str]:
    """A number for each file, or nothing for one that no other file repeats."""
    repeats = defaultdict(list)
    for file, experiment in zip(files, experiments, strict=True):
        fields = file.source.fields
        repeats["" if fields else experiment, *fields.items()].append(file.source.name)
    numbers: dict[str, str] = {}
    for names in repeats.values():
        numbers |= process_numbers(names) if len(names) > 1 else {}
    return [numbers.get(file.source.name, "") for file in files]


def with_distinct_runs(rows: Sequence[Row]) -> list[Row]:
    """Each experiment numbers its runs from the start, so pooled ones need the experiment's number in front."""
    numbers = {name: number for number, name in enumerate(natural_order(row[FILE] for row in rows), 1)}
    return [row | {RUN: f"{numbers[row[FILE]]}-{row[RUN]}"} for row in rows]


def _cell(timing: Timing, metric: str) -> str:
    value = timing.metrics.get(metric, math.nan)
    return _WORDS.get(timing.outcome, "" if math.isnan(value) else repr(value))


def _without_absolute_paths(rows: list[list[Row]]) -> list[list[Row]]:
    texts = {text for of_file in rows for row in of_file for text in row.values() if "/" in text}
    short = short_paths(path for text in texts for path in _ABSOLUTE_PATH.findall(text))
    if not short:
        return rows
    public = {text: _ABSOLUTE_PATH.sub(lambda path: short[path[0]], text) for text in texts}
    return [[{name: public.get(text, text) for name, text in row.items()} for row in of_file] for of_file in rows]


def table_of(rows: Sequence[Mapping[str, str]], header: Sequence[str], shown: str) -> Table:
    check_width(len(header), shown)
    cells = [pa.array([row.get(name, "").encode(errors="replace") for row in rows], pa.string()) for name in header]
    batch = Batch(cells, lambda: np.arange(1, len(rows) + 1))
    valid = tuple(name.encode(errors="replace").decode() for name in header)
    return Table(shown, header=valid, batches=lambda: [batch], start=[], unit="timing").with_fresh_start()


def without_benchmarks(process: Process, names: set[str]) -> Process:
    return replace(process, timings=[timing for timing in process.timings if timing.name not in names])
