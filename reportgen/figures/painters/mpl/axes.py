"""A panel's axes as matplotlib's scales, ticks and labels. The ticks follow any limits that the user sets later."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.axis import Axis as MatplotlibAxis
from matplotlib.ticker import Formatter, Locator, NullFormatter, NullLocator

from reportgen.figures.layout.scales import limits, placer, transform
from reportgen.figures.layout.ticks import Ticks, numeric_ticks
from reportgen.figures.painters.mpl.look import Look
from reportgen.figures.panel import TEXT_SIZE, Axis, Panel
from reportgen.text.numbers import fixed_point, number

Side = Literal["x", "y"]

_POWER = re.compile("10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)")
_EXPONENT_SIZE = 0.7  # of the text's
_LARGEST_EXPONENT = 300
_CLOSER = 0.7  # Decades stand closer than in the report, so that a low plot still has three or four.


def value_at(axis: Axis, position: float) -> float:
    """The inverse of `scales.transform`."""
    if axis.scale == "log":
        return 10.0 ** min(max(position, -_LARGEST_EXPONENT), _LARGEST_EXPONENT + 7)
    if axis.scale != "symlog":
        return position
    linear = transform(axis)(axis.threshold)
    if abs(position) <= linear:
        return position / linear * axis.threshold
    exponent = abs(position) - linear + math.log10(axis.threshold)
    return math.copysign(10.0 ** min(exponent, _LARGEST_EXPONENT + 7), position)


def ends(axis: Axis, beyond: float = 0.0) -> tuple[float, float]:
    """The least and the greatest value on the axis, or those `beyond` times its length further out."""
    low, high = limits(axis)
    return value_at(axis, low - beyond * (high - low)), value_at(axis, high + beyond * (high - low))


def set_up_axes(ax: Axes, panel: Panel, look: Look, width: float) -> None:
    """Scales, limits, ticks and spines. `width` is about the room that the plot has, with its margins."""
    had_data = ax.has_data()
    _set_scale(ax, "x", panel.x, had_data)
    _set_scale(ax, "y", panel.y, had_data)
    names = look.shortened(panel.y.categories, 0.45 * width, look.size("ytick.labelsize"))
    _set_ticks(ax.yaxis, "y", panel.y, names, look)
    taken = max((look.width(name, look.size("ytick.labelsize")) for name in names), default=25 * look.text_scale)
    _set_ticks(ax.xaxis, "x", panel.x, _column_names(ax, panel, look, width - (0 if panel.y.hidden else taken)), look)
    for axis, spine in (panel.x, "bottom"), (panel.y, "left"):
        if axis.hidden or axis.scale == "categories":
            ax.spines[[spine, "top", "right"]].set_visible(False)


def _set_scale(ax: Axes, side: Side, axis: Axis, had_data: bool) -> None:
    """Limits widen to keep in view what the Axes already shows on the same scale."""
    scale = "linear" if axis.scale == "categories" else axis.scale
    low, high = ends(axis)
    is_same_scale = getattr(ax, f"get_{side}scale")() == scale
    if had_data and is_same_scale:
        earlier = getattr(ax, f"get_{side}lim")()
        low, high = min(low, *earlier), max(high, *earlier)
    if scale == "symlog":
        # matplotlib stretches the linear part by 1 / (1 − 1 / base).
        linscale = 0.9 * transform(axis)(axis.threshold)
        getattr(ax, f"set_{side}scale")(scale, linthresh=axis.threshold, linscale=linscale)
    elif not is_same_scale:
        getattr(ax, f"set_{side}scale")(scale)
    is_reversed = axis.reverse != (side == "y" and axis.scale == "categories")
    getattr(ax, f"set_{side}lim")((high, low) if is_reversed else (low, high))


def _column_names(ax: Axes, panel: Panel, look: Look, width: float) -> list[str]:
    """Names that have no room side by side stand upright. Numbers stay level, and only every few are written."""
    names, size = panel.x.categories, look.size("xtick.labelsize")
    if not names or panel.x.hidden:
        return list(names)
    column = width / len(names)
    if max(look.width(name, size) for name in names) + 0.4 * size <= column:
        return list(names)
    if names == tuple(map(str, range(1, len(names) + 1))):
        least = math.ceil((look.width(names[-1], size) + 0.4 * size) / column)
        stride = least if least <= 2 else 5 * math.ceil(least / 5)
        return [name if place % stride == 0 else "" for place, name in enumerate(names, 1)]
    ax.tick_params(axis="x", labelrotation=90)
    stride = math.ceil(size / column)
    return [name if place % stride == 0 else "" for place, name in enumerate(look.shortened(names, 10 * size, size))]


def _set_ticks(target: MatplotlibAxis, side: Side, axis: Axis, names: Sequence[str], look: Look) -> None:
    target.set_minor_formatter(NullFormatter())
    target.set_minor_locator(NullLocator())
    if not axis.grid:
        target.grid(False)
    if axis.hidden and (not axis.grid or axis.scale == "categories"):
        target.set_major_locator(NullLocator())
        return
    if axis.scale == "categories":
        places = [place for place, name in enumerate(names) if name]
        target.set_ticks(places, [look.escaped(names[place]) for place in places])
        target.set_tick_params(length=0)
        return
    locator = _RoundTicks(axis, side, look, is_minor=False)
    target.set_major_locator(locator)
    target.set_major_formatter(_TickLabels(locator, look))
    if axis.hidden:
        target.set_tick_params(length=0, label1On=False, label2On=False)
    else:
        target.set_minor_locator(_RoundTicks(axis, side, look, is_minor=True))


class _RoundTicks(Locator):
    """The report's own ticks, for the limits and the length that the axis has when it is drawn."""

    def __init__(self, described: Axis, side: Side, look: Look, is_minor: bool) -> None:
        self.described, self.side, self.is_minor = described, side, is_minor
        self.size = look.size(f"{side}tick.labelsize")
        self.font_width = look.font_width

    def ticks(self, low: float, high: float) -> Ticks:
        assert isinstance(self.axis, MatplotlibAxis)
        box = self.axis.axes.bbox
        length = (box.width if self.side == "x" else box.height) * 72 / self.axis.axes.figure.dpi
        low, high = sorted((float(low), float(high)))
        axis = replace(self.described, low=low, high=high, pad=0.0, reverse=False)
        size = self.size * (self.font_width if self.side == "x" else 1 if axis.scale == "linear" else _CLOSER)
        return _ticks(axis, max(round(length), 1), size, self.side == "x")

    def current(self) -> Ticks:
        assert self.axis
        return self.ticks(*self.axis.get_view_interval())

    def tick_values(self, vmin: float, vmax: float) -> list[float]:
        ticks = self.ticks(vmin, vmax)
        return list(ticks.minor if self.is_minor else ticks.values)

    def __call__(self) -> list[float]:
        assert self.axis
        return self.tick_values(*self.axis.get_view_interval())

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        """Limits such as 1e−20 and 1e−16 are as good as any, though the base class takes them for equal."""
        if v0 != v1 and math.isfinite(v0) and math.isfinite(v1):
            return min(v0, v1), max(v0, v1)
        return super().nonsingular(v0, v1)


@lru_cache(maxsize=512)
def _ticks(axis: Axis, length: float, size: float, across: bool) -> Ticks:
    """Digits that the report would move to the axis's label stay with each tick, since the user may relabel it."""
    if axis.scale == "symlog" and -axis.threshold < axis.low <= 0 and axis.high > 1e3 * axis.threshold:
        return _decades_and_zero(axis, length, size, across)
    ticks = numeric_ticks(axis, length, size, across)
    if not ticks.suffix:
        return ticks
    stride = math.ceil(len(ticks.values) / 3) if across else 1
    return Ticks(values=ticks.values[::stride], labels=tuple(_in_full(value) for value in ticks.values[::stride]))


def _decades_and_zero(axis: Axis, length: float, size: float, across: bool) -> Ticks:
    """The ticks of a log axis, and 0. Counted from the threshold instead, a few ticks would miss the upper end."""
    place = placer(axis, 0, length)
    decades = numeric_ticks(
        replace(axis, scale="log", low=axis.threshold), length - place(axis.threshold), size, across
    )
    clear = [i for i, value in enumerate(decades.values) if place(value) - place(0) >= (3.2 if across else 2) * size]
    values, labels = [decades.values[i] for i in clear], [decades.labels[i] for i in clear]
    return Ticks(values=(0.0, *values), labels=("0", *labels), minor=decades.minor)


def _in_full(value: float) -> str:
    short = number(value, 6)
    return short if float(f"{value:.6g}") == value else number(value, 15)


class _TickLabels(Formatter):
    def __init__(self, locator: _RoundTicks, look: Look) -> None:
        self.locator, self.look = locator, look

    def __call__(self, x: float, pos: Any = None) -> str:
        text = fixed_point(100 * x) + "%" if self.locator.described.percent else number(x, 6)
        return self.look.escaped(text)

    def format_ticks(self, values: list[float]) -> list[str]:
        ticks = self.locator.current()
        if tuple(values) != ticks.values:
            return list(map(self, values))
        return list(map(self._printed, ticks.labels))

    def _printed(self, label: str) -> str:
        """A power of ten has a raised exponent only where that is large enough for print, and is else as 1e−8."""
        if not (power := _POWER.search(label)):
            return self.look.escaped(label)
        sign, exponent = label[: power.start()], unicodedata.normalize("NFKC", power[1])
        if _EXPONENT_SIZE * self.locator.size < TEXT_SIZE - 1e-6 or not (self.look.usetex or self.look.parses_math):
            return self.look.escaped(sign + ("10" if exponent == "1" else f"1e{exponent}"))
        return rf"$\mathdefault{{{sign}10^{{{exponent}}}}}$".replace("−", "-")
