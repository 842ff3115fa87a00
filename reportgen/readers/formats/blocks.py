"""The data files of COCO and IOHprofiler: rows of numbers, in which a header line opens each run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.readers.base import Source
from reportgen.readers.formats.parsing import numbers, require

# A header becomes a row of this number, so that one call parses the file and lines keep their places.
_HEADER = -7e300
_MISSING = -8e300


@dataclass(frozen=True)
class Blocks:
    """An array of rows for each run, and whether the file's last line was cut short."""

    runs: list[np.ndarray]
    cut: bool


def blocks(source: Source, opening: str, columns: Sequence[int], comment: str = "") -> Blocks:
    """Read `columns`, the first being the evaluations and the last the value. A row without a value is dropped.

    Where a header has several lines, `opening` begins one of them and `comment` begins all.
    """
    text = "\n" + source.path.read_text("utf-8-sig", errors="replace")
    ended, _, last = text.rpartition("\n")
    if cut := _is_cut(last, ended.rstrip().rpartition("\n")[2], comment or opening, max(columns)):
        text = ended
    text = re.sub(f"\n{re.escape(opening)}.*", "\n" + f"{_HEADER} " * (max(columns) + 1), text)
    if comment:
        text = re.sub(f"\n{re.escape(comment)}.*", "\n", text)
    gaps = "N" in text
    lines = (text.replace("None", str(_MISSING)) if gaps else text).split("\n")[1:]
    rows = numbers(lines, columns, source)
    effort = rows[:, 0]
    opens = effort == _HEADER
    require(opens | ((effort >= 0) & (effort < np.inf) & opens[:1]), lines, source)
    rows = rows[rows[:, -1] != _MISSING] if gaps else rows
    starts = np.flatnonzero(rows[:, 0] == _HEADER).tolist()
    return Blocks([rows[start + 1 : end] for start, end in zip(starts, [*starts[1:], len(rows)], strict=False)], cut)


def _is_cut(last: str, before: str, opening: str, needed: int) -> bool:
    """Whether a last line without a line end is incomplete. The loggers give each number a fixed count of decimals."""
    cells, model = last.split(), before.split()
    if not cells or last.startswith(opening):
        return False
    if len(cells) <= needed or before.startswith(opening):
        return True
    return len(cells) < len(model) or len(cells[-1].partition(".")[2]) < len(model[-1].partition(".")[2])
