"""What was known before these runs: best known values, and the results that others have published."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto

import pandas as pd

_FEWEST_DIGITS = 3
_AS_GOOD_AS_ZERO = 1e-8
_NOISE = 1e-9


def rounding_of(value: float) -> float:
    """How far the truth may lie from a number that was copied from a table: half a unit of its last digit.

    A short number such as 12 or 0.9 is more often exact than rounded, so it counts as having three digits.
    """
    if not value:
        return _AS_GOOD_AS_ZERO
    written = Decimal(repr(float(value))).normalize()
    last_place = min(int(written.as_tuple().exponent), 0, written.adjusted() + 1 - _FEWEST_DIGITS)
    noise = abs(value) * (_NOISE if last_place < 0 else 0)
    return max(0.5 * 10.0**last_place, noise)


def roundings_of(column: Sequence[float]) -> list[float]:
    """Like `rounding_of`, for numbers from one table, which all have its significant digits or its decimals.

    Reading drops zeros, so only the other numbers can show that 2100 was printed as 2.10E+03.
    """
    written = [Decimal(repr(float(value))).normalize() for value in column]
    digits = max([_FEWEST_DIGITS, *(len(each.as_tuple().digits) for each in written)])
    finest_place = min([0, *(int(each.as_tuple().exponent) for each in written)])
    last_places = [max(each.adjusted() + 1 - digits, finest_place) for each in written]
    return [
        max(0.5 * 10.0**place, abs(value) * _NOISE * (place < 0)) if value else _AS_GOOD_AS_ZERO
        for value, place in zip(column, last_places, strict=True)
    ]


def agree(one: float, other: float) -> bool:
    """Whether two copies of a value differ by no more than the rounding of the coarser."""
    return abs(one - other) <= max(rounding_of(one), rounding_of(other))


@dataclass(frozen=True)
class Published:
    """The final values of an algorithm on a problem as a paper gives them: mean, standard deviation and run count."""

    algorithm: str
    problem: str
    mean: float
    sd: float
    n: int


class Beating(Enum):
    """What it means that runs end beyond a given value."""

    NEW_BEST = auto()
    OPTIMUM = auto()  # Nothing can beat an optimum, so it or the direction is wrong.
    TOO_COMMON = auto()  # So many runs beat it that it, or the direction, is more likely wrong.


@dataclass(frozen=True, kw_only=True)
class Beaten:
    """On `problem` the `algorithms` share the best `value`, which beats the `known` one by more than rounding."""

    problem: str
    algorithms: tuple[str, ...]
    known: float
    value: float
    meaning: Beating


@dataclass(frozen=True, kw_only=True, eq=False)
class Gaps:
    """`table` is best_known.csv. `averages` sums it up for each algorithm, all over the same `averaged` problems."""

    table: pd.DataFrame
    averages: pd.DataFrame
    averaged: tuple[str, ...] = ()
    beaten: tuple[Beaten, ...] = ()
