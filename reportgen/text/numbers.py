"""Numbers as every sentence, table and figure prints them.

There is one notation: a real minus sign, commas between thousands, and 2.5e−8 for the very small and the very large.
A caller chooses only the digits.
"""

import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

MISSING = "–"
SMALLEST_P = 0.0001

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@lru_cache(maxsize=4096)
def number(value: float, digits: int = 4) -> str:
    """At most `digits` significant digits, or a whole number where that is no longer."""
    if not math.isfinite(value):
        return MISSING if math.isnan(value) else "∞" if value > 0 else "−∞"
    size = abs(value)
    if (size >= 1000 or size >= 10**digits - 0.5) and (size < 1e12 or size < 10.0**digits):
        decimals = digits - len(f"{size:.0f}")
        return fixed_point(value, decimals).rstrip("0").rstrip(".") if decimals > 0 else fixed_point(value)
    return _tidy_signs(f"{value + 0.0:.{digits}g}")  # Adding zero turns −0 into 0.


def _tidy_signs(text: str) -> str:
    """Python's -2.5e-08 and 1e+12 as −2.5e−8 and 1e12."""
    if "e" in text:
        text = text.replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    return text.replace("-", "−")


def fixed_point(value: float, decimals: int = 0) -> str:
    """Exactly this many decimals, for numbers that are read against each other, such as ticks and mean ranks."""
    return f"{value:,.{decimals}f}".replace("-", "−") if math.isfinite(value) else number(value)


def scientific(value: float, digits: int = 4) -> str:
    """A finite number with an exponent whatever its size, as 2.5e−8 or 2e6."""
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return _tidy_signs(f"{mantissa.rstrip('0').rstrip('.')}e{exponent}")


def power_of_ten(exponent: int) -> str:
    """A bare power such as 10⁻⁸, for the ticks and the unit of an axis."""
    return "10" + str(exponent).translate(_SUPERSCRIPTS)


def literal(value: float, digits: int = 4) -> str:
    """A number for a program to read, with no fewer digits than `number` prints. A missing one is empty."""
    if not math.isfinite(value):
        return "" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if 10.0**digits <= abs(value) + 0.5 and abs(value) < 1e12:
        return f"{value:.0f}"
    return f"{value:.{digits}g}"


def digits_for(values: Iterable[float] | np.ndarray) -> int:
    """Enough significant digits to tell these values apart."""
    finite = list(map(float, filter(math.isfinite, values.tolist() if isinstance(values, np.ndarray) else values)))
    spread = max(finite, default=0) / 2 - min(finite, default=0) / 2
    if not spread:
        return 4
    are_exact = all(value % 0.5 == 0 for value in finite)  # Whole numbers, and the medians of such.
    most = 16 if are_exact else 10
    return min(most, max(4, 2 + math.ceil(math.log10(max(map(abs, finite)) / spread))))


def target(value: float) -> str:
    return number(value, target_digits(value))


def target_digits(value: float) -> int:
    """Three for a point of the regular grid, and else as many as it was given with, up to eight."""
    if _is_on_log_grid(value) or not math.isfinite(value):
        return 3
    mantissa = f"{abs(value):.7e}".partition("e")[0].replace(".", "")
    return max(3, len(mantissa.rstrip("0")))


@lru_cache(maxsize=4096)
def effort(value: float) -> str:
    return number(value, effort_digits(value))


def effort_digits(value: float) -> int:
    """A point of the regular grid needs three digits; a logged effort may need more to differ from its neighbours."""
    return 3 if _is_on_log_grid(value) else 4


def rough_effort(value: float) -> str:
    """Two digits, for prose: where a lead begins and ends is known no better than to a step of the grid."""
    return effort(float(f"{value:.2g}"))


def _is_on_log_grid(value: float) -> bool:
    """Whether the value is one of ten even steps in a decade."""
    return 0 < value < math.inf and abs((10 * math.log10(value) + 0.5) % 1 - 0.5) < 1e-9


def p_value(p: float) -> str:
    if p < SMALLEST_P:
        return f"<{SMALLEST_P}"
    return "1" if p >= 0.99995 else fixed_point(p, 4)


@lru_cache(maxsize=4096)
def p_is(p: float) -> str:
    """A p-value within a sentence, as "p = 0.0123"."""
    if p < SMALLEST_P:
        return f"p < {SMALLEST_P}"
    return f"p = {fixed_point(p, 2) if p > 0.1 else p_value(p)}"


@lru_cache(maxsize=4096)
def percent(share: float) -> str:
    """Only certainty prints as 0% or 100%, and only an even chance as 50%."""
    if math.isnan(share):
        return MISSING
    gap, mark = min((abs(share - mark), mark) for mark in (0, 0.5, 1))
    if 1e-9 < gap < 0.0005:
        return {0.0: "<0.1%", 1.0: ">99.9%"}.get(mark, f"{share:.2%}")
    return f"{share:.1%}" if 1e-9 < gap < 0.0051 else f"{share + 0.0:.0%}"


def percent_with_decimal(share: float) -> str:
    return f"{share:.1%}" if 0.001 < share < 0.999 else percent(share)


def level(alpha: float) -> str:
    """A significance level, as the user gave it."""
    return number(alpha, 6)


def level_in_percent(share: float) -> str:
    """A level of significance or of confidence, as 5% or 99.9%."""
    return f"{number(100 * share, 6)}%"
