"""Each algorithm as a point between two metrics, with the front of those that are not dominated."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.figures.layout.lettering import text_width
from reportgen.figures.layout.scales import transform
from reportgen.figures.panel import TEXT_SIZE, WHITE, Anchor, Axis, Line, Mark, Panel, Points, Text
from reportgen.figures.plots.axes import MARGIN, value_axis
from reportgen.figures.style import MOST_IN_DETAIL, REFERENCE, Style
from reportgen.model.metrics import Scores

_HEIGHT = 160.0
_PAD = 0.12
_GAP = 5.0
_LABEL_WIDTH = 80.0


def trade_off(
    across: Scores,
    upwards: Scores,
    labels: Sequence[str],
    names: Sequence[str],
    front: Container[str],
    style: Style,
    width: float,
) -> Panel:
    """Both axes run from worse to better."""
    x, y = (_axis(scores, label) for scores, label in zip((across, upwards), labels, strict=True))
    points = np.column_stack([across.figures, upwards.figures])
    drawn = [i for i, _ in style.in_order(names) if not np.isnan(points[i]).any()]
    on_front = sorted((i for i in drawn if names[i] in front), key=lambda i: across.losing_figures[i])
    marks: list[Mark] = [Line(points[on_front, 0], points[on_front, 1], REFERENCE)]
    for i in drawn:
        ink = style.plain(names[i]) if i in on_front else style.plain(names[i], fill=WHITE)
        marks.append(Points(points[i, 0], points[i, 1], ink, size=5.5))
    ends_first = dict.fromkeys([*on_front[:1], *on_front[-1:], *on_front])
    named = [*ends_first, *(i for i in drawn if i not in on_front and len(drawn) <= MOST_IN_DETAIL)]
    plot = np.array([width - MARGIN - 8, _HEIGHT - 32])  # About the points within the axes.
    places = np.column_stack([_share_along(x, points[:, 0]), _share_along(y, points[:, 1])]) * plot
    short = style.short_labels(_LABEL_WIDTH)
    for i, anchor, dx, dy in _label_places({i: short[names[i]] for i in named}, places, plot):
        marks.append(Text(points[i, 0], points[i, 1], short[names[i]], style.plain(names[i]), anchor, dx, dy))
    title = f"The trade-off between {across.metric} and {upwards.metric}"
    return Panel(title, x, y, tuple(marks), width=width, height=_HEIGHT, left=MARGIN, legend=True)


def _axis(scores: Scores, label: str) -> Axis:
    return replace(value_axis(scores.figures, label), pad=_PAD, reverse=not scores.higher_is_better, whole=False)


def _share_along(axis: Axis, values: np.ndarray) -> np.ndarray:
    position = transform(axis)
    low, span = position(axis.low), position(axis.high) - position(axis.low)
    shares = np.array([(position(value) - low) / span if span else 0.5 for value in values.tolist()])
    return ((1 - shares if axis.reverse else shares) + _PAD) / (1 + 2 * _PAD)


def _label_places(
    texts: dict[int, str], places: np.ndarray, plot: np.ndarray
) -> Iterator[tuple[int, Anchor, float, float]]:
    """For each point, the first place beside it that is within the plot and free. One without a place gets no name."""
    taken = [(x - 3, x + 3, y) for x, y in places.tolist()]
    # In a crowd, a name that stands further off would seem to be another point's.
    rises = (0.8, -0.8, 0, 2, -2, 3, -3) if len(places) <= MOST_IN_DETAIL else (0.8, -0.8, 0)
    spots = [(side, rise * (TEXT_SIZE + 1)) for rise in rises for side in (1, -1)]
    for i, text in texts.items():
        (x, y), width = places[i].tolist(), text_width(text)
        for side, rise in spots:
            left, right = sorted((x + side * _GAP, x + side * (_GAP + width)))
            is_inside = left >= 0 and right <= plot[0] and TEXT_SIZE / 2 <= y + rise <= plot[1] - TEXT_SIZE / 2
            if is_inside and not any(
                left < end and start < right and abs(y + rise - at) < TEXT_SIZE for start, end, at in taken
            ):
                taken.append((left, right, y + rise))
                yield i, "start" if side > 0 else "end", side * _GAP, -rise
                break
