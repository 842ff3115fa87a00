"""Which values of an axis get a tick, and their labels."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, pairwise
from typing import NamedTuple

from reportgen.figures.layout.lettering import text_width
from reportgen.figures.layout.scales import limits, placer
from reportgen.figures.panel import RIGHT, Axis
from reportgen.text.numbers import fixed_point, number, power_of_ten, scientific

# Numbers on an upright axis are kept this narrow, so that panels with different values can share a margin.
TICK_WIDTH = 31.0


class _Round(NamedTuple):
    """A value whose size is `digit` times ten to the `exponent`."""

    value: float
    digit: int
    exponent: int


@lru_cache(maxsize=1024)
def _round(digit: int, exponent: int) -> _Round:
    return _Round(float(f"{digit}e{exponent}"), digit, exponent)


@dataclass(frozen=True, kw_only=True)
class Ticks:
    """Labelled values, unlabelled ones between them, and what the axis's label must add for them to be true."""

    values: tuple[float, ...] = ()
    labels: tuple[str, ...] = ()
    minor: tuple[float, ...] = ()
    suffix: str = ""


@lru_cache(maxsize=256)
def numeric_ticks(axis: Axis, length: float, size: float, across: bool) -> Ticks:
    """The finest round ticks whose labels stay apart on a numeric axis `length` long, horizontal if `across`."""
    place = placer(axis, 0, length)

    def labels_stay_apart(ticks: Ticks) -> bool:
        spots = [(place(value), text_width(text, size)) for value, text in zip(ticks.values, ticks.labels, strict=True)]
        if across:
            # The last label moves left to stay on the panel.
            spots = [(min(spot, length + RIGHT - wide / 2), wide) for spot, wide in spots]
        return all(
            abs(b - a) >= (max((wide_a + wide_b) / 2 + size, 3.2 * size) if across else 2 * size)
            for (a, wide_a), (b, wide_b) in pairwise(spots)
        )

    def inside(value: float) -> bool:
        return -1e-6 <= place(value) <= length + 1e-6

    if given := [value for value in axis.ticks if inside(value)]:
        return next(filter(labels_stay_apart, (_given_ticks(given, stride) for stride in count(1))))
    if axis.scale != "linear":
        ticks = next(filter(labels_stay_apart, _log_candidates(axis, inside, length)))
        near, far = sorted((abs(axis.low), abs(axis.high)))
        if len(ticks.values) >= 3 or far >= 10 * near or axis.low < 0 < axis.high:
            return ticks
    low, high = limits(axis) if axis.scale == "linear" else (axis.low, axis.high)
    if low == high:
        return Ticks(values=(low,), labels=(number(low, 4),))
    ticks = next(filter(labels_stay_apart, _linear_candidates(axis, low, high, across, (1, 2, 5))))
    # One tick gives no scale. Less round steps lie between those tried.
    return (
        ticks
        if len(ticks.values) > 1
        else next(filter(labels_stay_apart, _linear_candidates(axis, low, high, across, (2, 3, 4, 6, 8))))
    )


def _given_ticks(values: list[float], stride: int) -> Ticks:
    labelled = tuple(values[::stride])
    exponents = [round(math.log10(abs(value) or 1)) for value in labelled]
    powers = [_Round(value, 1, exponent) for value, exponent in zip(labelled, exponents, strict=True)]
    are_powers = all(math.isclose(value, 10.0**exponent) for value, _, exponent in powers)
    labels = _log_labels(powers) if are_powers else map(number, labelled)
    return Ticks(values=labelled, labels=tuple(labels), minor=tuple(each for each in values if each not in labelled))


def _linear_candidates(axis: Axis, low: float, high: float, across: bool, digits: tuple[int, ...]) -> Iterator[Ticks]:
    """Ticks at the multiples of ever larger round steps."""
    for exponent in count(max(math.floor(math.log10(high - low)) - 1, 0 if axis.whole else -320)):
        for digit in digits:
            step = digit * 10.0**exponent
            first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
            if last - first < (7 if across else 6):
                yield _linear_ticks([digit * k for k in range(first, last + 1)], exponent, axis.percent, across)


def _linear_ticks(units: list[int], exponent: int, percent: bool, across: bool) -> Ticks:
    """Ticks at `units` times 10^exponent. Long numbers lose their shared digits, then their zeros, to the label."""

    def labels_for(offset: int, shift: int) -> tuple[str, ...]:
        decimals = max(-shift, 0)
        return tuple(fixed_point(float(f"{unit - offset}e{shift}"), decimals) for unit in units)

    def are_narrow(offset: int, shift: int) -> bool:
        return abs(shift) < 9 and all(
            text_width(text) <= TICK_WIDTH * (1.35 if across else 1) for text in labels_for(offset, shift)
        )

    values = tuple(float(f"{unit}e{exponent}") for unit in units)
    if percent:
        return Ticks(values=values, labels=tuple(text + "%" for text in labels_for(0, exponent + 2)))
    offset, shift, suffix = 0, exponent, ""
    if not are_narrow(0, shift) and min(map(abs, units), default=0) >= 1000:
        offset = round(units[0], -2)
        suffix = f", {'minus' if offset > 0 else 'plus'} {number(abs(float(f'{offset}e{exponent}')), 15)}"
    if not are_narrow(offset, shift):
        unit = 3 * ((exponent + 1) // 3)
        shift, suffix = exponent - unit, f"{suffix}, in units of {power_of_ten(unit)}"
    return Ticks(values=values, labels=labels_for(offset, shift), suffix=suffix)


def _log_candidates(axis: Axis, inside: Callable[[float], bool], length: float) -> Iterator[Ticks]:
    """Ticks at 1, 2 and 5 in each decade, then at ever fewer powers of ten."""
    symmetric = axis.scale == "symlog"
    first = round(math.log10(axis.threshold)) if symmetric else max(math.floor(limits(axis)[0]), -323)
    top = math.log10(max(abs(axis.low), abs(axis.high), 10.0**first))
    decades = range(first, min(math.ceil(top + axis.pad * (top - first)), 307) + 1)

    def round_values(digits: range | tuple[int, ...], stride: int = 1, skip: int = 0) -> list[_Round]:
        origin = first if symmetric else 0
        exponents = [exponent for exponent in decades[skip:] if (exponent - origin) % stride == 0]
        rounds = [_round(digit, exponent) for exponent in exponents for digit in digits]
        if symmetric:
            negatives = [_Round(-value, digit, exponent) for value, digit, exponent in reversed(rounds)]
            rounds = [*negatives, _Round(0.0, 0, 0), *rounds]
        return [each for each in rounds if inside(each.value)]

    def as_ticks(chosen: list[_Round], between: list[_Round]) -> Ticks:
        labels = _log_labels(chosen)
        minor = tuple(each.value for each in between if each not in chosen)
        return Ticks(values=tuple(each.value for each in chosen), labels=tuple(labels), minor=minor)

    whole = round_values((1,))
    fine = round_values(range(1, 10)) if not symmetric and length > 28 * len(whole) else whole
    if len(whole) < 3:
        yield as_ticks(round_values((1, 2, 5)), fine)
        yield as_ticks(round_values((1, 3)), fine)
    yield as_ticks(whole, fine)
    for stride in (2, 3, 4, 5, 10, 20, 50, 100, 200, 1000):
        for skip in (0, 1) if symmetric else (0,):
            yield as_ticks(round_values((1,), stride, skip), whole if length > 4 * len(whole) else [])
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
