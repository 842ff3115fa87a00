"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np

MISSING = "–"


def number(value: float, digits: int = 4) -> str:
    """`digits` significant digits, or a whole number where that is no longer."""
    if not math.isfinite(value):
        return MISSING if math.isnan(value) else "∞" if value > 0 else "−∞"
    if 1000 <= abs(value) < 10.0 ** max(12, digits):
        decimals = max(digits - len(f"{abs(value):.0f}"), 0)
        text = f"{value:,.{decimals}f}"
        return (text.rstrip("0").rstrip(".") if decimals else text).replace("-", "−")
    return f"{value + 0.0:.{digits}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e").replace("-", "−")


def digits_for(values: Iterable[float] | np.ndarray) -> int:
    """Enough significant digits to tell these values apart."""
    finite = [float(value) for value in values if math.isfinite(value)]
    spread = max(finite, default=0) / 2 - min(finite, default=0) / 2
    if not spread:
        return 4
    most = 16 if all(value.is_integer() for value in finite) else 10
    return min(most, max(4, 2 + math.ceil(math.log10(max(map(abs, finite)) / spread))))


def target(value: float) -> str:
    return number(value, 3 if _is_regular(value) else 8)


def _is_regular(value: float) -> bool:
    return 0 < value < math.inf and abs((10 * math.log10(value) + 0.5) % 1 - 0.5) < 1e-9


@lru_cache(maxsize=4096)
def effort(value: float) -> str:
    """A point of the regular grid needs three digits; a logged effort may need more to differ from its neighbours."""
    return number(value, 3 if _is_regular(value) else 4)


def p_value(p: float) -> str:
    if math.isnan(p):
        return MISSING
    return "<0.0001" if p < 0.0001 else "1" if p >= 0.99995 else f"{p:.4f}"


def p_is(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p:.2f}" if p > 0.1 else f"p = {p_value(p)}"


def percent(share: float) -> str:
    """Only certainty prints as 0% or 100%, and only an even chance as 50%."""
    if math.isnan(share):
        return MISSING
    gap, mark = min((abs(share - mark), mark) for mark in (0, 0.5, 1))
    if 1e-9 < gap < 0.0005:
        return {0.0: "<0.1%", 1.0: ">99.9%"}.get(mark, f"{share:.2%}")
    return f"{share:.1%}" if 1e-9 < gap < 0.0051 else f"{share:.0%}"


def with_interval(estimate: Iterable[float], spell: Callable[[float], str]) -> str:
    value, low, high = estimate
    return spell(value) + ("" if math.isnan(low) or math.isnan(value) else f" ({spell(low)} to {spell(high)})")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 8) -> str:
    """ "a, b and c", cut short past `most` items."""
    shown = [*items[: most - 1], f"{len(items) - most + 1:,} more"] if len(items) > most else list(items)
    return " and ".join([", ".join(shown[:-1]), shown[-1]] if len(shown) > 1 else shown)


def ranged(texts: Sequence[str]) -> str:
    """The first and last of some formatted numbers, or one if they are the same."""
    return texts[0] if texts[0] == texts[-1] else f"{texts[0]} to {texts[-1]}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
