"""Where values lie along an axis."""

import math
from collections.abc import Callable
from functools import cache, lru_cache

from reportgen.figures.panel import Axis

_FAR = 1e9


@lru_cache(maxsize=64)
def transform(axis: Axis) -> Callable[[float], float]:
    """The function under which the axis is evenly spaced."""
    if axis.scale == "log":
        return lambda value: -math.inf if value <= 0 else math.log10(value)
    if axis.scale != "symlog":
        return float
    threshold, first = axis.threshold, math.log10(axis.threshold)
    # The linear part grows with the decades, so that zero stands clear of the smallest value.
    linear = max(1.0, sum(math.log10(max(end, threshold)) - first for end in (-axis.low, axis.high)) / 5)
    return lambda value: (
        linear * value / threshold
        if abs(value) <= threshold
        else math.copysign(linear + math.log10(abs(value)) - first, value)
    )


def limits(axis: Axis) -> tuple[float, float]:
    if axis.scale == "categories":
        return -0.5, max(len(axis.categories), 1) - 0.5
    low, high = map(transform(axis), (axis.low, axis.high))
    around_one_value = 0.5 if axis.scale == "log" else abs(low) / 20 or 1.0
    margin = axis.pad * (high - low) if high > low else around_one_value
    return low - margin, high + margin


def placer(axis: Axis, start: float, end: float) -> Callable[[float], float]:
    """The function from values to positions between `start` and `end`. Infinity lies far outside; NaN stays."""
    if axis.reverse:
        start, end = end, start
    (low, high), even = limits(axis), transform(axis)
    span, length = high - low, end - start

    def place(value: float) -> float:
        position = start + (even(value) - low) / span * length
        return _FAR if position > _FAR else -_FAR if position < -_FAR else position

    return place


@lru_cache(maxsize=16)
def remembering_placer(axis: Axis, start: float, end: float) -> Callable[[float], float]:
    """A `placer` that works out each position once. The curves of a figure, and its rows, share their efforts."""
    return cache(placer(axis, start, end))
