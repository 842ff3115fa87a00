"""Parsers for the values of options. Each raises a ValueError that says what it takes."""

import math
import os
import re
from collections.abc import Callable, Hashable, Iterable, Mapping
from decimal import Decimal
from typing import Any, TypeAlias

from reportgen.errors import ReportgenError

# An effort, or a text such as "100D" for so much in each dimension of a problem.
Effort: TypeAlias = float | str

# Names such as (μ,λ)-ES and DE(F=0.5) hold the very signs that separate values.
_OUTSIDE_BRACKETS = r"(?![^()\[\]]*[)\]])"
_WIDTHS = {"column": 240.0, "page": 504.0, "slide": 720.0}
_POINTS = {"pt": 1.0, "in": 72.0, "cm": 72 / 2.54, "mm": 72 / 25.4}


def text(given: Any) -> str:
    if isinstance(given, Mapping | list | tuple):
        raise ValueError("one piece of text")
    if re.search("[\0\ud800-\udfff]", str(given)):
        raise ValueError("text in UTF-8")
    return str(given)


def path(given: Any) -> str:
    if not isinstance(given, str | os.PathLike) or not os.fspath(given) or "\0" in os.fspath(given):
        raise ValueError("a path")
    return os.fspath(given)


def flag(given: Any) -> bool:
    if not isinstance(given, Hashable) or given not in (True, False):
        raise ValueError("true or false")
    return bool(given)


def _number(kind: type, wanted: str, allowed: Callable[[float], bool]) -> Callable[[Any], Any]:
    def parse(given: Any) -> Any:
        try:
            number = float(given)
        except (TypeError, ValueError, OverflowError):
            raise ValueError(wanted) from None
        if isinstance(given, bool) or not math.isfinite(number) or kind(number) != number or not allowed(number):
            raise ValueError(wanted)
        return kind(number)

    return parse


real = _number(float, "a number", lambda x: True)
positive = _number(float, "a number above 0", lambda x: x > 0)
effort = _number(float, "numbers of at least 0", lambda x: x >= 0)
level = _number(float, "a number above 0 and below 0.5", lambda x: 0 < x < 0.5)
seed = _number(int, "a whole number of at least 0", lambda x: x >= 0)
count = _number(int, "a whole number of at least 1", lambda x: x >= 1)
resamples = _number(int, "a whole number from 100 to 1,000,000", lambda x: 100 <= x <= 1e6)


def scalable_effort(given: Any) -> Effort:
    try:
        if isinstance(given, str) and (scaled := re.fullmatch(r"(.+?)\s*[*×]?\s*[dD]", given.strip())):
            return f"{positive(scaled[1]):.15g}D"
        return float(positive(given))
    except ValueError:
        raise ValueError("a number above 0, or one for each dimension such as 100D") from None


def is_per_dimension(effort: Effort | None) -> bool:
    return isinstance(effort, str)


def effort_on(effort: Effort, dimension: int | None) -> float:
    """An effort as a number, on a problem of that dimension."""
    if not isinstance(effort, str):
        return effort
    if not dimension:
        remedy = "Name the column of dimensions with --dimension, or give a plain number."
        raise ReportgenError(f"{effort} is an effort for each dimension, but a problem has no dimension.", remedy)
    return float(Decimal(effort.removesuffix("D")) * dimension)


def width(given: Any) -> str:
    """A word for a usual width, or a length. `points_of` measures either."""
    typed = str(given).strip().lower().replace(" ", "")
    length = re.fullmatch(r"(\d+\.?\d*)(mm|cm|in|pt)", typed)
    if typed not in _WIDTHS and not (length and 70 <= points_of(typed) <= 3000):
        raise ValueError('column, page, slide, or a width from 25 mm to 1,000 mm such as "122mm", "3.5in" or "240pt"')
    return typed


def points_of(width: str) -> float:
    return _WIDTHS.get(width) or float(width[:-2]) * _POINTS[width[-2:]]


def macro_prefix(given: Any) -> str:
    if not re.fullmatch("[A-Za-z]{1,20}", str(given)) or not isinstance(given, str):
        raise ValueError("up to 20 letters from a to z, as LaTeX's macros do")
    return given


def file_name(given: Any) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,79}(\.[A-Za-z]+)?", text(given)):
        raise ValueError("a name of up to 80 letters from a to z, digits, - and _, without a folder")
    return str(given)


def percent(given: Any) -> str:
    typed = str(given).strip()
    if not typed.endswith("%"):
        raise ValueError("percentages such as 1%,5%")
    return f"{effort(typed[:-1]):g}%"


def margin(given: Any) -> str:
    return percent(given) if str(given).strip().endswith("%") else repr(positive(given))


def direction(given: Any) -> str:
    if not (word := re.fullmatch("(min|max)(imi[sz]e)?", str(given).strip().lower())):
        raise ValueError("GLOB=min or GLOB=max")
    return word[1]


def tracking(given: Any) -> str:
    metric, equals, word = text(given).rpartition("=")
    if word.lower() not in ("best", "current"):
        raise ValueError("best or current, after METRIC= if it is about one metric")
    return metric + equals + word.lower()


def colour(given: Any) -> str:
    if not re.fullmatch("#[0-9a-f]{6}", str(given).lower()):
        raise ValueError("colours such as #0072b2")
    return str(given).lower()


def names(given: Any) -> tuple[str, ...]:
    return tuple(items(given, split=True, parse=text))


def items(given: Any, split: bool, parse: Callable[[Any], Any]) -> Iterable[Any]:
    if isinstance(given, Mapping):
        raise ValueError("a list")
    if isinstance(given, str):
        given = [part.strip() for part in re.split("," + _OUTSIDE_BRACKETS, given)] if split else [given]
    return map(parse, given if isinstance(given, Iterable) else [given])


def entry(given: Any) -> list[str]:
    """KEY=VALUE as its two parts, or as one if it has no equals sign."""
    return re.split("=" + _OUTSIDE_BRACKETS, text(given), maxsplit=1)
