"""One format for all the numbers of a table."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reportgen.text.numbers import digits_for

_SCIENTIFIC_DIGITS = 3
_SPREAD_DIGITS = 2
_MOST_DIGITS = 13  # Beyond these, a difference is rounding noise.
_PLAIN_FROM, _PLAIN_BELOW = 1e-4, 1e9
_EXACT_INTEGERS, _DIGITS_OF_EXACT_INTEGERS = 2.0**53, 16  # Up to here, floating point holds every whole number.


@dataclass(frozen=True, kw_only=True)
class Notation:
    """`exponent` is the letter before one, or empty for fixed notation. `digits` is None where the table chooses.

    If it `adapts`, a row whose numbers lie close together gets the digits that tell them apart.
    """

    exponent: str
    digits: int | None
    adapts: bool

    def text(self, value: float, digits: int) -> str:
        """Fixed notation never rounds before the decimal point."""
        if math.isinf(value):
            return "∞" if value > 0 else "-∞"
        scientific = f"{value + 0.0:.{digits - 1}e}"  # Adding zero turns −0 into 0.
        if self.exponent:
            return scientific.replace("e", self.exponent)
        return f"{value:.{max(digits - 1 - int(scientific.partition('e')[2]), 0)}f}" if value else "0"

    def exact_text(self, value: float, digits: int) -> str:
        """For a value that was logged or given, to which zeros after the decimal point would add nothing."""
        is_whole = not self.exponent and self.digits is None and value.is_integer()
        return f"{value + 0.0:.0f}" if is_whole else self.text(value, digits)

    def spread_text(self, value: float) -> str:
        return self.text(value, self.digits or (_SCIENTIFIC_DIGITS if self.exponent else _SPREAD_DIGITS))

    def row_digits(self, centres: Sequence[float]) -> int:
        if self.digits:
            return self.digits
        if not self.exponent:
            return digits_for(centres)
        return digits_for(centres) - 1 if self.adapts else _SCIENTIFIC_DIGITS

    def digits_for_large(self, values: Iterable[float]) -> int:
        """The fewest digits that keep large numbers apart if they differ by 1 or more, as fixed notation would.

        It is 0 where the table does not choose its digits, or has no exponents.
        """
        if self.digits or not (self.exponent and self.adapts):
            return 0
        large = sorted(value for value in values if _PLAIN_BELOW <= abs(value) <= _EXACT_INTEGERS)
        distinct = large[:1]
        for value in large:
            if value - distinct[-1] >= 1:
                distinct.append(value)
        tried = range(1, _DIGITS_OF_EXACT_INTEGERS)
        enough = (n for n in tried if len({self.text(value, n) for value in distinct}) == len(distinct))
        return next(enough, _DIGITS_OF_EXACT_INTEGERS)

    def centre_digits(self, best_first: Sequence[float]) -> dict[float, int]:
        """The digits of each finite centre of a row. Those that would look like the best may get more."""
        digits = self.row_digits(best_first)
        if self.digits or self.exponent or not best_first:
            return dict.fromkeys(best_first, digits)
        best = self.text(best_first[0], digits)
        like_best = [centre for centre in dict.fromkeys(best_first) if self.text(centre, digits) == best]
        first_two = like_best[:2]
        enough = (n for n in range(digits, _MOST_DIGITS) if len({self.text(x, n) for x in first_two}) == len(first_two))
        return dict.fromkeys(best_first, digits) | dict.fromkeys(like_best, next(enough, digits))


def notation_for(name: str, digits: int | None, values: Iterable[float]) -> Notation:
    """Left to choose, a table has exponents throughout as soon as one of its `values` needs one."""
    if name == "auto":
        is_plain = all(_PLAIN_FROM <= abs(value) < _PLAIN_BELOW for value in values if value and math.isfinite(value))
        return Notation(exponent="" if is_plain else "e", digits=digits, adapts=True)
    return Notation(
        exponent={"scientific": "e", "scientific_upper": "E", "fixed": ""}[name], digits=digits, adapts=False
    )
