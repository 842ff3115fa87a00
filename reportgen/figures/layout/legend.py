"""A panel's legend, built from the labels of its marks."""

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.figures.layout.lettering import distinct_labels, shorten, text_width
from reportgen.figures.layout.shapes import HALF_HEIGHT, Item, Label, Shape, rectangle, symbols
from reportgen.figures.panel import TEXT_SIZE, Band, Cells, Ink, Link, Mark, Panel, Points, Text

_ROW = 9.5
_GAP = 8.0


class _Key(NamedTuple):
    """An entry's text, its marks, the width of their sample, and its left edge and row."""

    label: str
    marks: list[Mark]
    sample: float
    x: float
    row: int


def legend(
    rows: Sequence[Panel], left: float, width: float, top: float, in_a_column: bool = False
) -> tuple[list[Item], float]:
    """The legend and its height. It starts under the plot's `left` edge if it can do so without another row."""
    keys = _placed_keys(rows, left, width, in_a_column)
    items: list[Item] = []
    for label, marks, sample, x, row in keys:
        y = top + (row + 0.55) * _ROW
        for mark in marks:
            items += _sample(mark, x, x + sample - 2.5, y)
        ink = Ink(algorithm=marks[0].ink.algorithm) if marks and not isinstance(marks[0], Link) else Ink()
        items.append(Label(x=x + sample, y=y + HALF_HEIGHT * TEXT_SIZE, text=label, size=TEXT_SIZE, ink=ink))
    return items, _height(keys)


def legend_height(rows: Sequence[Panel], left: float, width: float) -> float:
    return _height(_placed_keys(rows, left, width, in_a_column=False))


def _height(keys: Sequence[_Key]) -> float:
    return (keys[-1].row + 1) * _ROW + 1 if keys else 0.0


def _placed_keys(rows: Sequence[Panel], left: float, width: float, in_a_column: bool) -> list[_Key]:
    entries = _entries(rows)
    room = width - left if in_a_column else width
    labels = distinct_labels(list(entries), room - (18 if in_a_column else 24))
    keys = [(label, marks, _sample_width(marks[0])) for label, marks in zip(labels, entries.values(), strict=True)]
    if note := " ".join(part.note for row in rows for part in row.row if part.note):
        keys.insert(0, (shorten(note, room - 2), [], 0.0))
    if not keys:
        return []
    widths = [sample + text_width(label) for label, _, sample in keys]
    if in_a_column:
        spots = [(left, row) for row in range(len(keys))]
    else:
        starts = [start for start in (left, 1.0) if start + max(widths) <= width]
        spots = min((_flow_into_rows(widths, start, width) for start in starts), key=lambda spots: spots[-1][1])
    return [_Key(*key, *spot) for key, spot in zip(keys, spots, strict=True)]


def _entries(rows: Sequence[Panel]) -> dict[str, list[Mark]]:
    """Algorithms first, in their order. Marks that share a label are laid over each other, each look once."""
    parts = [part for row in rows for part in row.row]
    marks = [mark for part in parts for mark in part.marks if not isinstance(mark, (Link, Text)) and mark.ink.label]
    named = marks if rows[0].legend else [mark for mark in marks if mark.ink.algorithm is None]
    entries: dict[str, dict[object, Mark]] = {}
    for mark in sorted(named, key=lambda mark: (mark.ink.algorithm is None, mark.ink.algorithm or 0)):
        entries.setdefault(mark.ink.label, {})[type(mark), mark.ink] = mark
    return {label: list(looks.values()) for label, looks in entries.items()}


def _flow_into_rows(widths: list[float], start: float, end: float) -> list[tuple[float, int]]:
    """The left edge and the row of each entry."""
    spots, x, row = [], start, 0
    for width in widths:
        if x > start and x + width > end:
            x, row = start, row + 1
        spots.append((x, row))
        x += width + _GAP
    return spots


def _sample_width(mark: Mark) -> float:
    if isinstance(mark, Points):
        return 7.5
    return 10.5 if isinstance(mark, Cells | Band) else 17.5


def _sample(mark: Mark, x0: float, x1: float, y: float) -> list[Shape]:
    match mark:
        case Points():
            return symbols([((x0 + x1) / 2, y)], mark.ink, mark.symbol, max(mark.size, 2.5))
        case Cells() | Band():
            return [Shape([rectangle(x0, x1, y - 2.8, y + 2.8)], mark.ink, "area")]
        case Link():
            return []
    return [Shape([[(x0, y), (x1, y)]], mark.ink)]
