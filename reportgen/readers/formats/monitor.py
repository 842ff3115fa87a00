"""Monitor files of Stable-Baselines3. The numbered files of one folder are one run's parallel environments."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Column, Note
from reportgen.readers.base import Contents, Log, Outcome, Reader, Request, Source
from reportgen.readers.discovery.sources import File, by_folder
from reportgen.readers.formats.parsing import MEND, cut_note, damaged_line_error, lines_of, numbers, require
from reportgen.readers.formats.run_folders import SEED, algorithm_and_run, pooled_notes, with_numbered_folders
from reportgen.readers.tables.cells import Names

NAME = "Stable-Baselines3 monitor"

# A spreadsheet splits the JSON of this line at its commas and doubles its quotes.
_OPENING = re.compile(r"""(?:^|[\r\n])"?# *\{[^\r\n]*"t_start"+: *(\d+[.,]?\d*)?""")
_ENVIRONMENT = re.compile(r'"env_id"+: *"+([^"]*)')
_NO_EPISODE = np.array([[np.nan, 0, 0]])


@dataclass(frozen=True, kw_only=True)
class _Episodes:
    """One file. A row holds an episode's value, its length and the clock time of its end."""

    environment: str
    rows: np.ndarray
    notes: tuple[Note, ...] = ()
    names: tuple[str, ...] = ()


def _claims(file: File) -> bool:
    return b"t_start" in file.start and bool(_OPENING.search(file.start.decode(errors="replace")))


def _read(files: Sequence[File], request: Request) -> Contents:
    logs = [log for folder in by_folder(files) for log in _folder_logs(folder, request.settings.main_value or "r")]
    by_name = {file.source.name: file for file in files}
    return Contents.of_all(NAME, files, with_numbered_folders(logs, by_name, "*.csv"))


def _folder_logs(files: Sequence[File], column: str) -> list[Log]:
    runs = defaultdict(list)
    first_files: dict[tuple[str, str], File] = {}
    for file in files:
        episodes = _episodes(file.source, column)
        prefix = re.sub(r"[._-]?monitor.*|\.csv$", "", file.source.name.rpartition("/")[2])
        is_seed = SEED.search(prefix) and not prefix.isdigit()
        key = (prefix if is_seed else re.sub(r"[._-]?\d+$", "", prefix), episodes.environment)
        runs[key].append(episodes)
        first_files.setdefault(key, file)
    several = len({prefix for prefix, _ in runs}) > 1
    return [
        _log(first_files[prefix, environment], prefix if several or SEED.search(prefix) else "", parts, column)
        for (prefix, environment), parts in runs.items()
    ]


def _log(file: File, prefix: str, parts: Sequence[_Episodes], column: str) -> Log:
    environment = parts[0].environment
    episodes = np.concatenate([part.rows for part in parts])
    outcome = Outcome.OK if len(episodes) else Outcome.NO_RESULT
    value, length = _values_and_lengths(episodes)
    algorithm, run = algorithm_and_run(file, prefix, environment)
    names = {"algorithm": file.source.fields.get("algorithm", algorithm), "problem": environment, "run": run or "1"}
    columns = {role: Names.constant(name, len(value)).categorical() for role, name in names.items()}
    notes = [note for part in parts for note in part.notes]
    return Log(
        NAME,
        file.source.name,
        {**columns, "effort": length.cumsum(), "value": value, "outcome": np.full(len(value), outcome, np.int8)},
        value="episode return" if column == "r" else column,
        effort="steps",
        maximize=True if column in ("r", "is_success") else None,
        track="current",
        named_runs=bool(run),
        roles={"effort": "l", "value": column},
        notes=(*notes, *pooled_notes(file, algorithm, run)),
        other_columns=_other_columns(parts, column),
    )


def _values_and_lengths(episodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those of the episodes in the order in which they ended. A run without episodes gets one without a value."""
    if not len(episodes):
        episodes = _NO_EPISODE
    value, length, end_time = episodes.T
    order = np.argsort(end_time, kind="stable")
    return value[order], length[order]


def _other_columns(parts: Sequence[_Episodes], column: str) -> tuple[Column, ...]:
    roles = {name: f"not used: {column} is compared" for part in parts for name in part.names}
    roles |= {"t": "the order of episodes", "env_id": "problem"}
    return tuple(Column(name, role) for name, role in roles.items() if name not in ("l", column))


def _header(line: str) -> tuple[str, list[str]]:
    """The delimiter and the names."""
    delimiter = max(",;\t", key=line.count)
    names = [name.strip(' "') for name in line.rstrip(delimiter).split(delimiter)]
    return delimiter, [name.lower() if len(name) == 1 else name for name in names]


def _episodes(source: Source, column: str) -> _Episodes:
    lines = lines_of(source)
    opening_at = next((place for place, line in enumerate(lines) if _OPENING.search(line.lstrip())), 0)
    start_time = _start_time(lines[opening_at], source, opening_at + 1)
    environment = _environment(lines[opening_at])
    # Lines are blanked and not removed, so that an error can give its line number.
    lines = [line if place >= opening_at and line.strip(",; \t") else "" for place, line in enumerate(lines)]
    filled = [place for place, line in enumerate(lines) if line]
    if len(filled) < 2:
        return _Episodes(environment=environment, rows=np.empty((0, 3)))

    header_at = _header_place(lines, filled, source)
    delimiter, names = _header(lines[header_at])
    if column not in names:
        raise ReportgenError(f"It has no column {column!r}.", closest_names(column, names), source.shown)
    lines = _data_lines(lines, header_at, delimiter)
    notes = []
    if lines[-1] and len(lines[-1].split(delimiter)) < len(names):
        lines.pop()
        notes.append(cut_note(source))

    rows = numbers(lines, [names.index(name) for name in (column, "l", "t")], source, delimiter)
    lengths_and_times = rows[:, 1:]
    require((lengths_and_times.min(axis=1) >= 0) & (lengths_and_times.max(axis=1) < 1e15), lines, source)
    rows[:, 2] = _without_restarts(rows[:, 2]) + start_time
    return _Episodes(environment=environment, rows=rows, notes=tuple(notes), names=tuple(names))


def _start_time(line: str, source: Source, number: int) -> float:
    opening = _OPENING.search(line.lstrip())
    if not opening or not opening[1]:
        raise damaged_line_error(line, source, number)
    return float(opening[1].replace(",", "."))


def _environment(line: str) -> str:
    named = _ENVIRONMENT.search(line)
    return named[1] if named and named[1] != "None" else ""


def _header_place(lines: Sequence[str], filled: Sequence[int], source: Source) -> int:
    """The index of the line that names the columns. `filled` indexes the lines with text, from the opening on."""
    for place in filled[1:10]:
        _, names = _header(lines[place])
        if {"r", "l", "t"} <= set(names):
            return place
    raise ReportgenError("This line should name the columns r, l and t.", MEND, source.shown, filled[1] + 1)


def _data_lines(lines: Sequence[str], header_at: int, delimiter: str) -> list[str]:
    """Blanks down to the header, and then the lines with flags as numbers and with decimal points."""
    body = lines[header_at + 1 :]
    body = [line.strip().rstrip(delimiter).replace("True", "1").replace("False", "0") for line in body]
    if delimiter != ",":
        body = [line.replace(",", ".") for line in body]
    return [""] * (header_at + 1) + body


def _without_restarts(elapsed: np.ndarray) -> np.ndarray:
    """The clock starts again where a resumed job appended to the file, so the time before is added."""
    before_restart = np.where(elapsed[1:] < elapsed[:-1], elapsed[:-1], 0)
    total = elapsed.copy()
    total[1:] += np.cumsum(before_restart)
    return total


READER = Reader(
    name=NAME,
    claims=_claims,
    read=_read,
    options=frozenset({"value"}),
    is_fixed_format=True,
    owns_input=True,
    runs_in_paths=True,
)
