"""The JSON and CSV of Google Benchmark. Each repetition is a run, or each process if the user says so."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.base import Contents, Outcome, Request, Source
from reportgen.readers.decoding import file_text
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import cut_note, damaged_line_error, json_of, laid_out_as, lines_of
from reportgen.readers.formats.timings.logs import Harness, timing_contents, timing_reader
from reportgen.readers.formats.timings.processes import Process, Timing
from reportgen.readers.formats.timings.table import RUN
from reportgen.text.lists import count_of

NAME = "Google Benchmark"

_MEMORY = ("allocs_per_iter", "max_bytes_used", "total_allocated_bytes", "net_heap_growth")
_HARNESS = Harness(
    name=NAME,
    times=("real_time", "cpu_time"),
    maximize={"bytes_per_second": True, "items_per_second": True} | dict.fromkeys(_MEMORY, False),
)
_COUNTS = {"family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads", "iterations"}
_UNITS = ("ns", "us", "ms", "s")
_CSV_HEADER = "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,error_occurred"
_CSV_TEXTS = ("name", "time_unit", "label", "error_occurred", "error_message")
_REPETITIONS = Note(
    "runs",
    "Each repetition counts as a run, though those of one process share its luck, such as its layout in memory.",
    hint=f"Each repetition counts as a run. With several files for each algorithm, --run {RUN} counts each file once.",
)

Entry = Mapping[str, Any]


def _claims(file: File) -> bool:
    start = file.start
    if start.startswith(b"{"):
        has_context = re.match(rb'\{\s*"context"\s*:\s*\{', start) and b'"mhz_per_cpu"' in start
        is_sorted = re.match(rb'(?s)\{\s*"benchmarks"\s*:\s*\[.*"cpu_time"', start) and b'"run_type"' in start
        return bool(has_context or is_sorted)
    return f"\n{_CSV_HEADER}".encode() in b"\n" + start


def _read(files: Sequence[File], request: Request) -> Contents:
    processes = [request.parse_once((NAME, file.source.name, file.identity), partial(_process, file)) for file in files]
    if request.settings.run == RUN:
        return timing_contents(_HARNESS, files, list(map(_with_median_of_repetitions, processes)), request)
    contents = timing_contents(_HARNESS, files, processes, request)
    roles = {} if request.settings.run else {"run": "repetition"}
    logs = [replace(log, roles={**log.roles, **roles}, notes=(*log.notes, _REPETITIONS)) for log in contents.logs]
    return replace(contents, logs=logs)


def _process(file: File) -> Process:
    source = file.source
    notes: list[Note] = []
    with laid_out_as(NAME, source):
        if file.start.startswith(b"{"):
            data = json_of(file_text(source), source)
            context, entries = data.get("context", {}), data["benchmarks"]
        else:
            context, (entries, notes) = {}, _csv_entries(source)
        repetitions, more_notes = _without_aggregates(entries, source)
        return Process(
            timings=_timings(repetitions),
            host=str(context.get("host_name", "")),
            processor=f"{context['num_cpus']} CPUs" if "num_cpus" in context else "",
            settings={"build": str(context.get("library_build_type", ""))},
            notes=(*notes, *more_notes),
        )


def _csv_entries(source: Source) -> tuple[list[Entry], list[Note]]:
    """The rows as the JSON would hold them. Lines about the machine may come before the header."""
    *lines, unended = lines_of(source)
    first = next((place for place, line in enumerate(lines) if line.startswith(_CSV_HEADER)), len(lines))
    header = next(csv.reader(lines[first : first + 1]), [])
    entries: list[Entry] = []
    for number, line in enumerate(lines[first + 1 :], first + 2):
        if line.strip() and line != lines[first]:
            try:
                entries.append(_csv_entry(header, next(csv.reader([line], strict=True))))
            except (ValueError, csv.Error):
                raise damaged_line_error(line, source, number) from None
    return entries, [cut_note(source)] if unended.strip() else []


def _csv_entry(header: Sequence[str], cells: Sequence[str]) -> Entry:
    """A run that stopped has no times and no counters. Its flag is true for an error, and false for a skip."""
    flag = dict(zip(header, cells, strict=False)).get("error_occurred", "").lower()
    pairs = zip(header, cells, strict=not flag)
    entry = {name: cell if name in _CSV_TEXTS else float(cell) for name, cell in pairs if cell}
    if "name" not in entry:
        raise ValueError
    return entry | {"error_occurred": flag == "true", "skipped": flag == "false" and "real_time" not in entry}


def _without_aggregates(entries: Sequence[Entry], source: Source) -> tuple[list[Entry], list[Note]]:
    """CSV and old JSON mark an aggregate only by its name: that of a repeated benchmark, and one more word."""
    counts = Counter(entry["name"] for entry in entries)
    summarised = {name.removesuffix("_stddev") for name in counts if counts[name] > 1 or name.endswith("_stddev")}
    repetitions, of_aggregates = [], set()
    for entry in entries:
        benchmark, _, statistic = entry["name"].rpartition("_")
        is_named_as_one = statistic in ("BigO", "RMS") or (benchmark in summarised and entry["name"] not in summarised)
        if entry.get("run_type", "aggregate" if is_named_as_one else "iteration") == "iteration":
            repetitions.append(entry)
        elif entry.get("run_type", "aggregate") != "aggregate":
            raise ValueError
        elif statistic == "mean":
            of_aggregates.add(benchmark)
    lost = of_aggregates - {entry["name"] for entry in repetitions}
    if lost and all(entry.get("error_occurred") or entry.get("skipped") for entry in repetitions):
        raise ReportgenError(
            "It holds only aggregates, such as means, and the tests need every repetition.",
            "Run it without --benchmark_report_aggregates_only; --benchmark_display_aggregates_only keeps them all.",
            source.shown,
        )
    text = f"{source.name} has only aggregates of {count_of(len(lost), 'benchmark')}, and those are left out."
    return repetitions, [Note("summaries", text)] if lost else []


def _timings(entries: Sequence[Entry]) -> list[Timing]:
    timings, counts = [], Counter[str]()
    for entry in entries:
        name = entry["name"]
        function, *arguments = name.split("/")
        outcome = Outcome.UNFINISHED if entry.get("skipped") else Outcome.OK
        outcome = Outcome.FAILED if entry.get("error_occurred") else outcome
        metrics = {key: float(value) for key, value in entry.items() if type(value) in (int, float)}
        if outcome == Outcome.OK:
            metrics |= {time: float(entry[time]) for time in _HARNESS.times}
        if entry.get("time_unit", "ns") not in _UNITS:
            raise ValueError
        timings.append(
            Timing(
                name=name,
                function=function,
                parameters=_parameters(arguments),
                metrics={key: value for key, value in metrics.items() if key not in _COUNTS},
                repetition=str(entry.get("repetition_index", counts[name])),
                time_unit=str(entry.get("time_unit", "ns")),
                outcome=outcome,
            )
        )
        counts[name] += 1
    return timings


def _parameters(arguments: Sequence[str]) -> dict[str, str]:
    """The parts of a name such as BM_sort/1000/threads:4. One without a name is called by its place."""
    parameters: dict[str, str] = {}
    for place, argument in enumerate(arguments, 1):
        named = re.fullmatch(r"(\w+):([^:]+)", argument)
        parameters |= {named[1]: named[2]} if named and named[1] not in parameters else {f"arg{place}": argument}
    return parameters


def _with_median_of_repetitions(process: Process) -> Process:
    """A benchmark of which one repetition failed has failed."""
    repetitions = defaultdict(list)
    for timing in process.timings:
        repetitions[timing.name, timing.time_unit].append(timing)
    timings = []
    for first, *rest in repetitions.values():
        shared = [name for name in first.metrics if all(name in each.metrics for each in rest)]
        metrics = {name: median(each.metrics[name] for each in (first, *rest)) for name in shared}
        outcome = max(each.outcome for each in (first, *rest))
        timings.append(replace(first, repetition="", metrics=metrics, outcome=outcome))
    return replace(process, timings=timings)


READER = timing_reader(NAME, _claims, _read)
