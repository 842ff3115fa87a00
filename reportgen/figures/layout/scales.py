"""Where values lie along an axis, and which of them get a tick."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise

from reportgen.figures.layout.lettering import text_width
from reportgen.figures.panel import RIGHT, Axis
from reportgen.text.numbers import fixed, number, power_of_ten, scientific

# Numbers on an upright axis are kept this narrow, so that panels with different values can share a margin.
TICK_WIDTH = 31.0
_FAR = 1e9

# A value with its leading digit and its power of ten.
_Round = tuple[float, int, int]


@dataclass(frozen=True)
class Ticks:
    """Labelled values, unlabelled ones between them, and what the axis's label must add for them to be true."""

    values: tuple[float, ...] = ()
    labels: tuple[str, ...] = ()
    minor: tuple[float, ...] = ()
    suffix: str = ""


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


def _limits(axis: Axis) -> tuple[float, float]:
    if axis.scale == "categories":
        return -0.5, max(len(axis.categories), 1) - 0.5
    low, high = map(transform(axis), (axis.low, axis.high))
    margin = axis.pad * (high - low) if high > low else 0.5 if axis.scale == "log" else abs(low) / 20 or 1.0
    return low - margin, high + margin


def placer(axis: Axis, start: float, end: float) -> Callable[[float], float]:
    """The function from values to positions between `start` and `end`. Infinity lies far outside; NaN stays."""
    if axis.reverse:
        start, end = end, start
    (low, high), even = _limits(axis), transform(axis)
    span, length = high - low, end - start

    def place(value: float) -> float:
        position = start + (even(value) - low) / span * length
        return _FAR if position > _FAR else -_FAR if position < -_FAR else position

    return place


def ticks(axis: Axis, length: float, size: float, across: bool) -> Ticks:
    """The finest round ticks whose labels stay apart on a numeric axis `length` long, horizontal if `across`."""
    place = placer(axis, 0, length)

    def roomy(found: Ticks) -> bool:
        spots = [(place(value), text_width(text, size)) for value, text in zip(found.values, found.labels, strict=True)]
        if across:
            # The last label moves left to stay on the panel.
            spots = [(min(spot, length + RIGHT - wide / 2), wide) for spot, wide in spots]
        return all(
            abs(b - a) >= (max((wide_a + wide_b) / 2 + size, 3.2 * size) if across else 2 * size)
            for (a, wide_a), (b, wide_b) in pairwise(spots)
        )

    def inside(value: float) -> bool:
        return -1e-6 <= place(value) <= length + 1e-6

    if axis.scale != "linear":
        found = next(filter(roomy, _powers(axis, inside, length)))
        near, far = sorted((abs(axis.low), abs(axis.high)))
        if len(found.values) >= 3 or far >= 10 * near or axis.low < 0 < axis.high:
            return found
    low, high = _limits(axis) if axis.scale == "linear" else (axis.low, axis.high)
    if low == high:
        return Ticks((low,), (number(low, 4),))
    found = next(filter(roomy, _multiples(axis, low, high, across, (1, 2, 5))))
    # One tick gives no scale. Less round steps lie between those tried.
    return found if len(found.values) > 1 else next(filter(roomy, _multiples(axis, low, high, across, (2, 3, 4, 6, 8))))


def _multiples(axis: Axis, low: float, high: float, across: bool, digits: tuple[int, ...]) -> Iterator[Ticks]:
    """Ticks at the multiples of ever larger round steps."""
    for exponent in count(max(math.floor(math.log10(high - low)) - 1, 0 if axis.whole else -320)):
        for digit in digits:
            step = digit * 10.0**exponent
            first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
            if last - first < (7 if across else 6):
                yield _spelt([digit * k for k in range(first, last + 1)], exponent, axis.percent, across)


def _spelt(units: list[int], exponent: int, percent: bool, across: bool) -> Ticks:
    """Ticks at `units` times 10^exponent. Long numbers lose their shared digits, then their zeros, to the label."""

    def written(offset: int, shift: int) -> tuple[str, ...]:
        decimals = max(-shift, 0)
        return tuple(fixed(float(f"{unit - offset}e{shift}"), decimals) for unit in units)

    def narrow(offset: int, shift: int) -> bool:
        return abs(shift) < 9 and all(
            text_width(text) <= TICK_WIDTH * (1.35 if across else 1) for text in written(offset, shift)
        )

    values = tuple(float(f"{unit}e{exponent}") for unit in units)
    if percent:
        return Ticks(values, tuple(text + "%" for text in written(0, exponent + 2)))
    offset, shift, suffix = 0, exponent, ""
    if not narrow(0, shift) and min(map(abs, units), default=0) >= 1000:
        offset = round(units[0], -2)
        suffix = f", {'minus' if offset > 0 else 'plus'} {number(abs(float(f'{offset}e{exponent}')), 15)}"
    if not narrow(offset, shift):
        unit = 3 * ((exponent + 1) // 3)
        shift, suffix = exponent - unit, f"{suffix}, in units of {power_of_ten(unit)}"
    return Ticks(values, written(offset, shift), suffix=suffix)


def _powers(axis: Axis, inside: Callable[[float], bool], length: float) -> Iterator[Ticks]:
    """Ticks at 1, 2 and 5 in each decade, then at ever fewer powers of ten."""
    symmetric = axis.scale == "symlog"
    first = round(math.log10(axis.threshold)) if symmetric else max(math.floor(_limits(axis)[0]), -323)
    top = math.log10(max(abs(axis.low), abs(axis.high), 10.0**first))
    decades = range(first, min(math.ceil(top + axis.pad * (top - first)), 307) + 1)

    def within(digits: range | tuple[int, ...], stride: int = 1, skip: int = 0) -> list[_Round]:
        kept = [k for k in decades[skip:] if (k - first * symmetric) % stride == 0]
        sizes = [(float(f"{digit}e{k}"), digit, k) for k in kept for digit in digits]
        mirrored = [(-value, digit, k) for value, digit, k in reversed(sizes)]
        return [each for each in ([*mirrored, (0.0, 0, 0), *sizes] if symmetric else sizes) if inside(each[0])]

    def found(chosen: list[_Round], between: list[_Round]) -> Ticks:
        labels = _log_labels(chosen)
        minor = tuple(each[0] for each in between if each not in chosen)
        return Ticks(tuple(each[0] for each in chosen), tuple(labels), minor)

    whole = within((1,))
    fine = within(range(1, 10)) if not symmetric and length > 28 * len(whole) else whole
    if len(whole) < 3:
        yield found(within((1, 2, 5)), fine)
        yield found(within((1, 3)), fine)
    yield found(whole, fine)
    for stride in (2, 3, 4, 5, 10, 20, 50, 100, 200, 1000):
        for skip in (0, 1) if symmetric else (0,):
            yield found(within((1,), stride, skip), whole if length > 4 * len(whole) else [])
    yield Ticks()


def _log_labels(chosen: list[_Round]) -> list[str]:
    """Plain numbers while they are short. Beyond that, bare powers of ten if all ticks are such, or else as 2e−8."""
    if all(-4 <= exponent <= (4 if value < 0 else 5) for value, _, exponent in chosen):
        return [number(value) for value, _, _ in chosen]
    only_powers = all(digit <= 1 for _, digit, _ in chosen)

    def label(value: float, exponent: int) -> str:
        if exponent == 0:
            return number(value)
        if not only_powers:
            return scientific(value, 1)
        return f"−{power_of_ten(exponent)}" if value < 0 else power_of_ten(exponent)

    return [label(value, exponent) for value, _, exponent in chosen]
