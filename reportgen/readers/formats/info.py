"""The `.info` index that COCO and the legacy IOHprofiler share."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from reportgen.errors import ReportgenError
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import MEND, damaged_line_error, lines_of

_START = re.compile(rb"\w+ *=[^\n]*\b(DIM|algId|indicator) *=")
# Quoted text may hold commas and quotes, so it ends only before the next key or at the line's end.
_PAIR = re.compile(r"""(\w+) *= *(?:(['"])(.*?)\2(?= *, *\w+ *=|[ ,]*$)|([^,]*))""")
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
    for number, whole in enumerate(lines, 1):
        line, unended = whole.strip(), number == len(lines)
        if line.startswith("%"):
            continue
        if not re.match(r"\w+ *=", line) and (data := _DATA.match(line)):
            if not (keys.get("funcId") and "algId" in keys and re.fullmatch("[0-9]{1,9}", keys.get("DIM", ""))):
                raise ReportgenError("The header above lacks funcId, DIM or algId.", MEND, file.source.shown, number)
            listed, *glued = _GLUED.split(line[data.end() :], maxsplit=1)
            entry = by_data_file.setdefault(data[1], Entry(keys, data[1], number))
            if any(entry.keys[key] != keys[key] for key in ("funcId", "DIM", "algId")):
                raise ReportgenError(f"Two different experiments name {data[1]}.", MEND, file.source.shown, number)
            # A piece without a colon after a piece with attributes belongs to those attributes.
            items = [item.strip() for item in re.sub(r";[^:|]*(?=, *\d+:|$)", "", listed).split(",") if item.strip()]
            for place, item in enumerate(items, 1):
                if run := _RUN.fullmatch(item):
                    entry.runs.append((str(int(run[1])), float(run[2]) if run[2] else None))
                elif unended and place == len(items):
                    entry.runs.append((item, None))
                else:
                    raise damaged_line_error(item, file.source, number)
            line = "".join(glued)
        if "=" in line:
            keys = {key: quoted if quote else bare.strip() for key, quote, quoted, bare in _PAIR.findall(line)}
        elif line and not unended:
            raise damaged_line_error(line, file.source, number)
    return list(by_data_file.values())
