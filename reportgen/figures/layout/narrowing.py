"""Making a figure narrower, with text of the same size."""

from dataclasses import replace
from itertools import combinations

from reportgen.figures.layout.arrange import layout, width_of
from reportgen.figures.layout.lettering import text_width
from reportgen.figures.layout.shapes import SHARE_BEFORE_ANCHOR, Label
from reportgen.figures.panel import Panel

_NARROWEST_PLOT = 100.0  # With its margins.


def narrowed(panel: Panel, width: float) -> Panel | None:
    """The figure at this width, unless its text would then be cut short or collide."""
    rows = [_narrowed_row(row, width_of(panel), width) for row in (panel, *panel.below)]
    if min(row.width for row in rows) < _NARROWEST_PLOT:
        return None
    narrow = replace(rows[0], below=tuple(rows[1:]))
    flaws = _flaws(narrow)
    return narrow if not flaws or flaws <= _flaws(panel) else None


def _narrowed_row(row: Panel, before: float, after: float) -> Panel:
    """A small panel at the end of a row holds words, so it keeps its width, as does the room for a legend."""
    kept = [row.beside[-1]] if row.beside and row.beside[-1].width < row.width else []
    plots = row.row[: len(row.row) - len(kept)]
    factor = 1 - (before - after) / sum(part.width for part in plots)
    first, *others = (replace(part, width=factor * part.width) for part in plots)
    return replace(first, beside=(*others, *kept))


def _flaws(panel: Panel) -> int:
    """The number of labels that are cut short, and of pairs of labels that overlap."""
    labels = [item for item in layout(panel).items if isinstance(item, Label)]
    lines: dict[int, list[tuple[float, float]]] = {}
    for label in labels:
        if not label.upright:
            length = text_width(label.text, label.size)
            start = label.x - SHARE_BEFORE_ANCHOR[label.anchor] * length
            lines.setdefault(round(label.y / 4), []).append((start, start + length))
    overlaps = sum(a[0] < b[1] and b[0] < a[1] for line in lines.values() for a, b in combinations(line, 2))
    return overlaps + sum("…" in label.text for label in labels)
