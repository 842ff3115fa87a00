"""The `.info` index that COCO and the legacy IOHprofiler share."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from reportgen.errors import ReportgenError
from reportgen.readers.base import Source
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import MEND, damaged_line_error, lines_of

_START = re.compile(rb"\w+ *=[^\n]*\b(DIM|algId|indicator) *=")
# Quoted text may hold commas and quotes, so it ends only before the next key or at the line's end.
_PAIR = re.compile(r"""(\w+) *= *(?:(['"])(.*?)\2(?= *, *\w+ *=|[ ,]*$)|([^,]*))""")
_HEADER = re.compile(r"\w+ *=")
_GLUED = re.compile(r"(?=(?:suite|funcId) *=)")
_DATA = re.compile(r"(.+?\.dat) *(?:,|$)")
_RUN = re.compile(r"(\d{1,18})(?: *: *(\d{1,18}(?:\.\d*)?(?:e\+?\d{1,2})?) *\|.*)?")


@dataclass(frozen=True)
class Entry:
    """One data file with its header's keys, and each run's instance and evaluations (None if it never ended)."""

    keys: Mapping[str, str]
    path: str
    line: int
    runs: list[tuple[str, float | None]] = field(default_factory=list)

    @property
    def dimension(self) -> int:
        return int(self.keys["DIM"])


def is_index(file: File) -> bool:
    return bool(_START.match(file.start))


def first_data_path(file: File) -> str:
    match = re.search(r"(?m)^([^%=\n]+?\.dat)\b", file.start.decode(errors="replace").replace("\r", "\n"))
    return match[1].strip() if match else ""


def entries(file: File) -> list[Entry]:
    """The data files that an index names. One that is named again has further runs appended."""
    by_data_file: dict[str, Entry] = {}
    keys: dict[str, str] = {}
    lines = lines_of(file.source)
    for number, line in enumerate(map(str.strip, lines), 1):
        if line.startswith("%"):
            continue
        may_be_cut = number == len(lines)
        data = None if _HEADER.match(line) else _DATA.match(line)
        if data:
            entry = _entry_for(by_data_file, data[1], keys, file.source, number)
            # An interrupted job leaves its line open, so the next header may follow on the same line.
            listed, *glued_header = _GLUED.split(line[data.end() :], maxsplit=1)
            entry.runs.extend(listed_runs(listed, may_be_cut, file.source, number))
            line = "".join(glued_header)
        if "=" in line:
            keys = header_keys(line)
        elif line and not may_be_cut:
            raise damaged_line_error(line, file.source, number)
    return list(by_data_file.values())


def header_keys(line: str) -> dict[str, str]:
    return {key: quoted if quote else bare.strip() for key, quote, quoted, bare in _PAIR.findall(line)}


def _entry_for(by_data_file: dict[str, Entry], path: str, keys: Mapping[str, str], source: Source, line: int) -> Entry:
    """The entry of a data file under the header `keys`. It is added to `by_data_file` if it is new."""
    has_dimension = re.fullmatch("[0-9]{1,9}", keys.get("DIM", ""))
    if not (keys.get("funcId") and "algId" in keys and has_dimension):
        raise ReportgenError("The header above lacks funcId, DIM or algId.", MEND, source.shown, line)
    entry = by_data_file.setdefault(path, Entry(keys, path, line))
    if any(entry.keys[key] != keys[key] for key in ("funcId", "DIM", "algId")):
        raise ReportgenError(f"Two different experiments name {path}.", MEND, source.shown, line)
    return entry


def listed_runs(text: str, may_be_cut: bool, source: Source, line: int) -> list[tuple[str, float | None]]:
    """The instance and the evaluations of each run in a list such as `1:500|2e-3, 2:480|1e-3`."""
    # A piece without a colon after a piece with attributes belongs to those attributes.
    without_attributes = re.sub(r";[^:|]*(?=, *\d+:|$)", "", text)
    items = [item.strip() for item in without_attributes.split(",") if item.strip()]
    runs = []
    for place, item in enumerate(items, 1):
        if run := _RUN.fullmatch(item):
            instance = str(int(run[1]))
            evaluations = float(run[2]) if run[2] else None
            runs.append((instance, evaluations))
        elif may_be_cut and place == len(items):
            runs.append((item, None))
        else:
            raise damaged_line_error(item, source, line)
    return runs
