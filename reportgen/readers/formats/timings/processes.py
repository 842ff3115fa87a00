"""What one process of a harness has timed, and the names that its file gives it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reportgen.model.records import Note, natural_order
from reportgen.readers.base import Outcome
from reportgen.readers.discovery.sources import File
from reportgen.readers.phrases import stem
from reportgen.readers.tables.long.paths import RUN

# A bare number, and the counter before a name that pytest-benchmark has saved, with the commit and date of an autosave.
_COUNTER = re.compile(r"^\d+$|^\d{4}_(\w+_\d{8}_\d{6}.*)?")


@dataclass(frozen=True, kw_only=True)
class Timing:
    """One run of one benchmark. Its `name` is made of its `function` and its `parameters`."""

    name: str
    function: str
    parameters: Mapping[str, str]
    metrics: Mapping[str, float]
    repetition: str = ""
    time_unit: str = ""
    outcome: Outcome = Outcome.OK


@dataclass(frozen=True, kw_only=True)
class Process:
    """`host` is never printed. `settings` holds what else its timings depend on, such as the commit."""

    timings: Sequence[Timing]
    host: str = ""
    processor: str = ""
    settings: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()


def platform_names(processes: Sequence[Process]) -> list[str]:
    """The machine of each process, by a number in place of its host name."""
    machines = sorted({(each.processor, each.host) for each in processes})
    names = {
        (processor, host): f"machine {number} ({processor})" if processor else f"machine {number}"
        for number, (processor, host) in enumerate(machines, 1)
    }
    return [names[each.processor, each.host] for each in processes]


def experiment_names(files: Sequence[File], processes: Sequence[Process]) -> list[str]:
    """What tells each file's path from the others, apart from the numbers that count repeated processes."""
    paths = [[*file.source.name.split("/")[:-1], stem(file.source.name)] for file in files]
    paths = [[_without_counter(part) for part in path] for path in paths]
    stems_of_benchmark = defaultdict(set)
    for path, process in zip(paths, processes, strict=True):
        for timing in process.timings:
            stems_of_benchmark[tuple(path[:-1]), timing.name].add(path[-1])
    # Files that share a folder and no benchmark are the parts of one suite.
    with_rivals = {folder for (folder, _), stems in stems_of_benchmark.items() if len(stems) > 1}
    if not with_rivals and len({path[-1] for path in paths}) > 1:
        paths = [path[:-1] for path in paths]
    paths = [list(filter(None, path)) or [file.folder] for path, file in zip(paths, files, strict=True)]
    for end in (-1, 0) if len(set(map(tuple, paths))) > 1 else (0,):
        while min(map(len, paths)) > 1 and len({path[end] for path in paths}) == 1:
            for path in paths:
                del path[end]
    return ["/".join(path) for path in paths]


def _without_counter(part: str) -> str:
    return RUN.sub("", _COUNTER.sub("", part)).strip("-_ .")


def process_numbers(names: Sequence[str]) -> dict[str, str]:
    """For each of these paths, the last number in it if those all differ, or else its place among them."""
    numbers = {name: "".join(re.findall(r"\d+", name)[-1:]).lstrip("0") or "0" for name in names}
    if len(names) > 1 and len(set(numbers.values())) == len(names):
        return numbers
    return {name: str(number) for number, name in enumerate(natural_order(names), 1)}
