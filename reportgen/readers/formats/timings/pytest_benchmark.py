"""The JSON of pytest-benchmark. A file is one process, and gives each benchmark one run: the median of its rounds."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import Any

from reportgen.model.records import Note
from reportgen.readers.base import Contents, Request, Source
from reportgen.readers.decoding import file_text
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import json_of, laid_out_as
from reportgen.readers.formats.timings.logs import Harness, timing_contents, timing_reader
from reportgen.readers.formats.timings.processes import Process, Timing

NAME = "pytest-benchmark"

_HARNESS = Harness(name=NAME, times=("seconds",))
_MARKS = (("machine_info", "node"), ("machine_info", "python_version"), ("benchmarks", "fullname"), ("ld15iqr",))
# How the harness writes a parameter that JSON cannot hold. An address in it differs from process to process.
_OBJECT = re.compile(r"UNSERIALIZABLE\[<?(?:(?:built-in )?function |class ')?(.*?)'?>?\]", re.DOTALL)
_ADDRESS = re.compile(r"( object)? at 0x[0-9a-fA-F]+")
_LONGEST_PARAMETER = 60
_ROUNDS = Note("runs", "Each process of pytest counts as one run, whose value is the median of its rounds.")


def _claims(file: File) -> bool:
    """Old versions write the keys in any order, so whichever part comes first must give it away."""
    start = file.start
    if not re.match(rb'\{\s*"(machine_info|commit_info|benchmarks|datetime|version)"', start):
        return False
    return any(all(f'"{key}"'.encode() in start for key in keys) for keys in _MARKS)


def _read(files: Sequence[File], request: Request) -> Contents:
    processes = [request.parse_once((NAME, file.identity), partial(_process, file.source)) for file in files]
    return timing_contents(_HARNESS, files, _with_short_names(processes), request)


def _process(source: Source) -> Process:
    data = json_of(file_text(source), source)
    with laid_out_as(NAME, source):
        machine, commit = data["machine_info"], data.get("commit_info") or {}
        processor = machine.get("cpu") or {}
        python = f"{machine.get('python_implementation', '')} {machine.get('python_version', '')}".strip()
        revision = str(commit.get("id", ""))
        revision = revision[:8] if re.fullmatch("[0-9a-f]{40,}", revision) else revision
        return Process(
            timings=list(map(_timing, data["benchmarks"])),
            host=str(machine.get("node", "")),
            processor=str(processor.get("brand_raw") or processor.get("brand") or ""),
            settings={"python": python, "commit": f"{revision} (changed)" if commit.get("dirty") else revision},
            notes=(_ROUNDS,),
        )


def _timing(benchmark: Mapping[str, Any]) -> Timing:
    """The harness computes `median` from the same rounds that it may also list under `data`."""
    name = str(benchmark["fullname"])
    return Timing(
        name=name,
        function=name.removesuffix(f"[{benchmark.get('param')}]"),
        parameters={key: _parameter_text(value) for key, value in (benchmark.get("params") or {}).items()},
        metrics={"seconds": float(benchmark["stats"]["median"])},
    )


def _parameter_text(value: object) -> str:
    text = _ADDRESS.sub("", value if isinstance(value, str) else json.dumps(value, sort_keys=True))
    text = match[1] if (match := _OBJECT.fullmatch(text)) else text
    if len(text) <= _LONGEST_PARAMETER or text.startswith("/"):
        return text or '""'
    return f"{text[:20]}... {sha256(text.encode(errors='replace')).hexdigest()[:6]}"


def _with_short_names(processes: Sequence[Process]) -> list[Process]:
    """A test loses its module and class, unless another test has its name."""
    namesakes = defaultdict(set)
    for function in {timing.function for process in processes for timing in process.timings}:
        namesakes[function.rpartition("::")[2]].add(function)

    def shorten(timing: Timing) -> Timing:
        short = timing.function.rpartition("::")[2]
        if len(namesakes[short]) > 1:
            return timing
        return replace(timing, function=short, name=short + timing.name.removeprefix(timing.function))

    return [replace(process, timings=list(map(shorten, process.timings))) for process in processes]


READER = timing_reader(NAME, _claims, _read)
