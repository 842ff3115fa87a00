"""The values of a table of gaps as text. They are read against the best known value, so they share its decimals."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from reportgen.document.results_table.notation import Notation
from reportgen.model.results_table import Row

_FEWEST_DIGITS, _MOST_DIGITS_OF_KNOWN = 4, 8
_MOST_SHARED_DECIMALS = 2  # A row that needs more keeps them to itself.
_MOST_EXTRA_DIGITS = 9

Pairs = list[tuple[float, float]]


@dataclass(frozen=True, kw_only=True)
class GapTexts:
    """One row's best known value and, by algorithm, its best and mean values."""

    known: str
    best: Mapping[str, str]
    mean: Mapping[str, str]


def gap_texts(rows: Sequence[Row], notation: Notation) -> dict[int, GapTexts]:
    """The texts of each row, by its place."""
    if notation.exponent or notation.digits:
        return {row.place: _with_digits(row, notation) for row in rows}
    of_known = _shared(_decimals_of_known(row) for row in rows)
    of_means = _shared(_decimals_of_means(row) for row in rows)
    return {row.place: _with_decimals(row, of_known, of_means) for row in rows}


def _with_digits(row: Row, notation: Notation) -> GapTexts:
    """Only a new best value, and the one that it beats, get more digits than were asked for."""
    bests, means = _numbers(row, "best"), _numbers(row, "mean")
    printed = [row.facts.get("best_known", math.nan), *bests.values(), *means.values()]
    digits = max(notation.row_digits(list(means.values())), notation.digits_for_large(printed))
    more = _enough(notation.text, digits, _new_bests(row))
    return GapTexts(
        known=notation.text(row.facts["best_known"], more) if "best_known" in row.facts else "",
        best={name: notation.text(x, more if row.cells[name].is_new_best else digits) for name, x in bests.items()},
        mean={name: notation.text(x, digits) for name, x in means.items()},
    )


def _with_decimals(row: Row, shared_of_known: int, shared_of_means: int) -> GapTexts:
    """Numbers get the decimals that tell the best mean from the next, and the known value from what is not it."""
    known, bests = row.facts.get("best_known", 0.0), _numbers(row, "best")
    are_whole = all(math.isinf(x) or x.is_integer() for x in (known, *bests.values()))
    misses = [(known, x) for name, x in bests.items() if row.cells[name].numbers.get("hits") == 0]
    least = max(_decimals_of_means(row), shared_of_means)
    decimals = _enough(_fixed, least, [*_best_two_means(row), *_new_bests(row), *misses])
    return GapTexts(
        known=_fixed(known, 0 if are_whole else max(_decimals_of_known(row), shared_of_known)),
        best={name: _fixed(x, 0 if are_whole else decimals) for name, x in bests.items()},
        mean={name: _fixed(x, decimals) for name, x in _numbers(row, "mean").items()},
    )


def _numbers(row: Row, key: str) -> dict[str, float]:
    return {name: cell.numbers[key] for name, cell in row.cells.items() if key in cell.numbers}


def _new_bests(row: Row) -> Pairs:
    return [(row.facts["best_known"], cell.numbers["best"]) for cell in row.cells.values() if cell.is_new_best]


def _best_two_means(row: Row) -> Pairs:
    by_score = {row.cells[name].score: x for name, x in _numbers(row, "mean").items()}
    means = [by_score[score] for score in sorted(by_score)]
    return [(means[0], means[1])] if len(means) > 1 else []


def _enough(text: Callable[[float, int], str], least: int, pairs: Pairs) -> int:
    """The fewest digits, from `least` on, with which the two numbers of each pair look different."""
    tried = range(least, least + _MOST_EXTRA_DIGITS + 1)
    return max((next((n for n in tried if text(a, n) != text(b, n)), least) for a, b in pairs), default=least)


def _shared(decimals: Iterable[int]) -> int:
    return max((each for each in decimals if each <= _MOST_SHARED_DECIMALS), default=0)


def _decimals_of_known(row: Row) -> int:
    written = Decimal(repr(row.facts.get("best_known", 0.0))).normalize()
    most = max(_MOST_DIGITS_OF_KNOWN - 1 - written.adjusted(), _MOST_SHARED_DECIMALS)
    return min(max(-int(written.as_tuple().exponent), 0), most)


def _decimals_of_means(row: Row) -> int:
    smallest = min((abs(x) for x in _numbers(row, "mean").values() if x and math.isfinite(x)), default=math.inf)
    for_digits = _FEWEST_DIGITS - 1 - math.floor(math.log10(smallest)) if math.isfinite(smallest) else 0
    return max(_decimals_of_known(row), for_digits, 1)


def _fixed(value: float, decimals: int) -> str:
    return f"{value:z.{decimals}f}".replace("inf", "∞")
