"""Axes fitted to data."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

import numpy as np

from reportgen.figures.layout.scales import transform
from reportgen.figures.panel import Axis, Numbers
from reportgen.model.samples import Samples
from reportgen.settings import Settings
from reportgen.text import numbers

# The left margin that holds any numeric axis with its label.
MARGIN = 46.0
NO_AXIS = Axis(hidden=True)

T = TypeVar("T")


def category_axis(names: Iterable[str], label: str = "", about: Iterable[tuple[int, ...]] = ()) -> Axis:
    return Axis(label, "categories", categories=tuple(names), about=tuple(about))


def share_axis(label: str) -> Axis:
    return Axis(label, pad=0.03, percent=True, grid=True)


def effort_axis(efforts: np.ndarray, label: str, settings: Settings) -> Axis:
    low, high = float(np.min(efforts)), float(np.max(efforts))
    whole = bool((efforts == np.round(efforts)).all())
    if settings.grid == "linear" or low <= 0:
        return Axis(label or "effort", "linear", 0.0, high, pad=0.02, whole=whole)
    return Axis(label or "effort", "log", low, high, pad=0.02, whole=whole)


def effort_cells(efforts: np.ndarray, axis: Axis, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """Where each grid point's cell starts and ends: halfway to its neighbours, or close by for chosen efforts."""
    is_log = axis.scale == "log"
    positions = np.log10(efforts) if is_log else efforts
    span = math.log10(axis.high / axis.low) if is_log else axis.high - axis.low
    reach = 0.02 * (span or 1.0)
    middles = (positions[1:] + positions[:-1]) / 2
    starts, ends = np.concatenate([positions[:1] - reach, middles]), np.concatenate([middles, positions[-1:] + reach])
    if settings.at:
        starts, ends = np.maximum(starts, positions - reach), np.minimum(ends, positions + reach)
    return (10**starts, 10**ends) if is_log else (starts, ends)


def stretches(looks: Sequence[T], starts: np.ndarray, ends: np.ndarray) -> Iterator[tuple[T, float, float]]:
    """Each look with its start and end, after joining cells that touch and look the same."""
    lows, highs = starts.tolist(), ends.tolist()
    changes = [
        point for point in range(1, len(looks)) if looks[point] != looks[point - 1] or lows[point] > highs[point - 1]
    ]
    for first, after in pairwise([0, *changes, len(looks)] if looks else ()):
        yield looks[first], lows[first], highs[after - 1]


def at_effort(samples: Samples, point: int) -> str:
    """Words such as " at 1,000 evaluations", or none for final values."""
    effort = float(samples.efforts[point])
    return "" if math.isnan(effort) else f" at {effort_with_unit(effort, samples.design.effort_name)}"


@lru_cache(maxsize=1024)
def effort_with_unit(effort: float, unit: str) -> str:
    """A plural unit follows the amount, as in "83 seconds", and any other leads it, as in "epoch 83"."""
    amount, (noun, per, divisor) = numbers.effort(effort), (unit or "effort").partition(" per ")
    if not noun.endswith("s"):
        return f"{noun}{per}{divisor} {amount}"
    return f"{amount} {noun.removesuffix('s') if amount == '1' else noun}{per}{divisor}"


def values_between(x: np.ndarray, y: np.ndarray, low: float, high: float) -> np.ndarray:
    """A curve's values from x = `low` to `high`, with those at which it crosses either."""
    crossings = [np.interp(end, x, y) for end in (low, high) if x.size and x[0] < end < x[-1]]
    return np.append(y[(x >= low) & (x <= high)], crossings)


def value_axis(values: Numbers, label: str, *, nearby: Numbers = (), log_from: float = 50.0) -> Axis:
    """An axis for the finite `values`, stretched to those of `nearby` that cost it little.

    It is logarithmic where the sizes differ by a factor of `log_from`, and symmetric about zero where a much wider
    range includes zeros or negative values. Values that stand for divergence, such as 1e300, are left off it.
    """
    kept = _ordinary_values(np.ravel(values))
    if not kept.size:
        return Axis(label, pad=0.04, grid=True)
    low, high = float(kept.min()), float(kept.max())
    if high - low <= 1e-12 * abs(high):
        low = high
    axis = Axis(label, "linear", low, high, pad=0.04, grid=True, whole=bool((kept == np.round(kept)).all()))
    axis = _with_fitting_scale(axis, kept, log_from)
    position = transform(axis)
    reach = (position(high) - position(low)) / 2
    start, end = position(low) - reach, position(high) + reach
    near = [value for value in np.ravel(nearby).tolist() if start <= position(value) <= end]
    return replace(axis, low=min([low, *near]), high=max([high, *near]), whole=axis.whole and high - low >= 2)


def _with_fitting_scale(axis: Axis, values: np.ndarray, log_from: float) -> Axis:
    if axis.low > 0:
        return replace(axis, scale="log") if axis.high >= log_from * axis.low else axis
    sizes = np.unique(np.abs(values[values != 0]))
    if not sizes.size:
        return axis
    # One value that happens to lie near zero is no reason for a logarithm.
    small = sizes[sizes.size // 8]
    if sizes[-1] / max(log_from, 1e3) < small:
        return axis
    smallest = small if axis.low < 0 < axis.high else sizes[0]
    return replace(axis, scale="symlog", threshold=10.0 ** max(math.floor(math.log10(smallest)), -300))


def runs_axis(values: np.ndarray, label: str, *, maximize: bool, nearby: Numbers = (), log_from: float = 50.0) -> Axis:
    """A `value_axis` for single runs, without the few worst if they would squeeze all others into a hundredth of it."""
    kept = np.sort(_ordinary_values(values))
    if maximize:
        kept = kept[::-1]  # The best comes first.
    axis = value_axis(kept, label, nearby=nearby, log_from=log_from)
    if kept.size >= 6:
        position = transform(axis)
        positions = np.array(list(map(position, kept.tolist())))
        distances = np.abs(positions - positions[0])
        bulk = kept[distances <= distances[-1] / 100]
        if kept.size - bulk.size <= max(kept.size // 20, 1) and np.unique(bulk).size > 2:
            return value_axis(bulk, label, nearby=nearby, log_from=log_from)
    return axis


def _ordinary_values(values: np.ndarray) -> np.ndarray:
    """The finite values, without huge ones that lie twelve decades or more beyond the rest."""
    values = values[np.abs(values) <= 1e305].astype(float)
    if values.size and np.abs(values).max() >= 1e18:
        sizes = np.unique(np.abs(values))
        decades = np.log10(np.maximum(sizes, 1.0))
        gaps = np.flatnonzero((np.diff(decades) >= 12) & (decades[1:] >= 18))
        if gaps.size:
            return values[np.abs(values) <= sizes[gaps[0]]]
    return values
