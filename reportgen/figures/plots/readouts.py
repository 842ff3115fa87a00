"""The exact values that a plot gives to a reader who points at it."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from reportgen.figures.panel import Readout, ReadoutLine
from reportgen.figures.plots.axes import effort_with_unit
from reportgen.figures.style import Style

_MOST_POSITIONS = 40


def readout_of(x: Iterable[float], at: Iterable[str], values: Mapping[str, Sequence[str]], style: Style) -> Readout:
    """A line for each algorithm in `values`."""
    lines = (ReadoutLine((style.index(name),), name, tuple(values[name])) for name in sorted(values, key=style.index))
    return Readout(tuple(map(float, x)), tuple(at), tuple(lines))


def readout_along(efforts: np.ndarray, unit: str, values: Mapping[str, Sequence[str]], style: Style) -> Readout:
    return readout_of(efforts, effort_names(efforts, unit), values, style)


def effort_names(efforts: np.ndarray, unit: str) -> tuple[str, ...]:
    return tuple(effort_with_unit(effort, unit) for effort in efforts.tolist())


def with_range(values: np.ndarray, lows: np.ndarray, highs: np.ndarray, text: Callable[[float], str]) -> list[str]:
    """Each value as "5.28 (4.84 to 7.82)", or alone where its range is a point or unknown."""

    def entry(value: float, low: float, high: float) -> str:
        if math.isnan(value):
            return ""
        return f"{text(value)} ({text(low)} to {text(high)})" if low < high else text(value)

    return list(map(entry, values.tolist(), lows.tolist(), highs.tolist()))


def some_positions(values: np.ndarray) -> np.ndarray:
    """The distinct finite values or, of many, an even selection that has the first and the last."""
    distinct = np.unique(values[np.isfinite(values)])
    if len(distinct) <= _MOST_POSITIONS:
        return distinct
    return distinct[np.linspace(0, len(distinct) - 1, _MOST_POSITIONS).round().astype(int)]
