"""The JSON export of hyperfine: each command is an algorithm, and each timing a run."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from reportgen.model.records import Note
from reportgen.readers.base import Log, Source, columns_from
from reportgen.readers.decoding import decoded
from reportgen.readers.discovery.sources import File, labels
from reportgen.readers.formats.parsing import json_of, laid_out_as
from reportgen.readers.phrases import counted, stem
from reportgen.settings import Settings

NAME = "hyperfine"

_ABSOLUTE_PATH = re.compile(r"""(?<![^\s"'=<>])/[^\s"'/]+(?:/[^\s"']+)+""")


def detect(file: File) -> bool:
    start = file.start
    return bool(re.match(rb'\{\s*"results"\s*:\s*\[\s*\{', start)) and b'"command"' in start


def read(files: Sequence[File], settings: Settings) -> list[Log]:
    """Files that each compare commands of the same names are different benchmarks, so each is a problem."""
    timings = [_timings(file.source) for file in files]
    commands = [command for each in timings for command in each]
    are_problems = min(map(len, timings)) > 1 and len(set(commands)) < len(commands)
    paths = sorted({path for command in commands for path in _ABSOLUTE_PATH.findall(command)})
    short = dict(zip(paths, labels(paths), strict=True))
    return [
        _log(
            file.source,
            stem(file.source.name) if are_problems and not file.source.fields else "",
            {_ABSOLUTE_PATH.sub(lambda path: short[path[0]], command): times for command, times in each.items()},
        )
        for file, each in zip(files, timings, strict=True)
    ]


def _timings(source: Source) -> dict[str, list[float]]:
    """Each command's seconds, with NaN for a run that failed: it may have been quick, but it did not do the job."""
    data, timings, uses = json_of(decoded(source), source), {}, Counter[str]()
    with laid_out_as(NAME, source):
        for result in data["results"]:
            command, times = str(result["command"]), result["times"]
            uses[command] += 1
            codes = result.get("exit_codes", [0] * len(times))
            name = command if uses[command] == 1 else f"{command} ({uses[command]})"
            timings[name] = [
                float(time) if code in (0, "0") else math.nan for time, code in zip(times, codes, strict=True)
            ]
    return timings


def _log(source: Source, problem: str, timings: dict[str, list[float]]) -> Log:
    records = [
        (command, problem, str(run), time) for command, times in timings.items() for run, time in enumerate(times, 1)
    ]
    notes = [
        Note(
            "failed_runs",
            f"{counted(failed, 'run')} of {command} ended with an error: ranked as slowest.",
            problem,
            command,
        )
        for command, times in timings.items()
        if (failed := sum(map(math.isnan, times)))
    ]
    return Log(
        NAME,
        source.name,
        columns_from(records, ["value"]),
        value="seconds",
        maximize=False,
        named_runs=False,
        roles={"value": "times"},
        notes=tuple(notes),
    )
