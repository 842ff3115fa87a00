"""One format for the numbers of a table's column: the same decimals, or all with an exponent."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

from reportgen.document.parts import Cell, Quantity, Rounded, Table

# The characters that a number may have beyond its significant digits, as in 0.0001234, before it needs an exponent.
_SPARE_CHARACTERS = 5
_SPARE_IF_ROUNDED = 7  # These gain no digits, so only the column grows.
_LARGEST_WHOLE = 1e12


def printed_columns(table: Table) -> list[Sequence[str]]:
    """The table's cells, column by column, as they are printed."""
    if not table.printed:
        columns = zip(*table.rows, strict=True) if table.rows else [()] * len(table.columns)
        table.printed[:] = [in_one_format(list(cells)) for cells in columns]
    return table.printed


def in_one_format(cells: Sequence[str]) -> Sequence[str]:
    """The cells, with all their quantities in one format, in which none has fewer digits than it had."""
    quantities = [
        piece
        for cell in cells
        if isinstance(cell, Cell)
        for piece in cell.pieces or (cell,)
        if isinstance(piece, Quantity) and piece.value and math.isfinite(piece.value)
    ]
    if not quantities:
        return cells
    spell = _common_format(quantities)

    def reprint(cell: str) -> str:
        if isinstance(cell, Quantity):
            return spell(cell) if math.isfinite(cell.value) else cell
        if isinstance(cell, Cell) and cell.pieces:
            return cell.with_pieces([reprint(piece) for piece in cell.pieces])
        return cell

    return list(map(reprint, cells))


def overhang_of(cell: str) -> str:
    """What stands to the right of the place at which the cell's column is aligned."""
    if isinstance(cell, Rounded):
        return cell[cell.index(".") :] if "." in cell else ""
    if isinstance(cell, Cell):
        for piece in cell.pieces:
            if isinstance(piece, Cell):
                return overhang_of(piece) + cell.rest
    return ""


@lru_cache(maxsize=4096)
def _measured(text: str) -> tuple[int, int, int]:
    """A printed number's decimals, its significant digits, and the length of its exponent with the sign."""
    mantissa, _, power = text.replace(",", "").replace("−", "-").lstrip("-").partition("e")
    whole, _, fraction = mantissa.partition(".")
    figures = (whole + fraction).lstrip("0")
    exponent = int(power or 0) - len(fraction) + len(figures) - 1  # That of the first figure.
    digits = len(figures.rstrip("0"))
    return (digits - 1 - exponent, digits, len(f"{exponent:+}")) if digits else (0, 1, 2)


def _common_format(quantities: Sequence[Quantity]) -> Callable[[Quantity], Cell]:
    decimals, shown_digits, exponent_length = map(max, zip(*map(_measured, set(quantities)), strict=True))
    decimals = max(decimals, 0)
    most_digits, largest = max([each.digits for each in quantities]), max([abs(each.value) for each in quantities])
    spare = _SPARE_IF_ROUNDED if set(map(type, quantities)) == {Rounded} else _SPARE_CHARACTERS
    is_short = len(f"{largest:,.{decimals}f}") <= most_digits + spare
    if is_short or (not decimals and largest < _LARGEST_WHOLE):
        return lambda quantity: _fixed(quantity, decimals)
    digits = min(most_digits, shown_digits)
    return lambda quantity: _scientific(quantity, digits, exponent_length)


def _fixed(quantity: Quantity, decimals: int) -> Cell:
    kind: type[Cell] = Cell
    if isinstance(quantity, Rounded):
        kind, decimals = Rounded, min(decimals, _significant_decimals(quantity)) if decimals else 0
    text = f"{quantity.value + 0.0:,.{decimals}f}"  # Adding zero turns −0 into 0.
    digits = len(text.lstrip("-0.").replace(",", "").replace(".", ""))
    return kind(text.replace("-", "−"), quantity.value, max(digits, quantity.digits))


def _significant_decimals(quantity: Quantity) -> int:
    exponent = int(f"{quantity.value:.{quantity.digits - 1}e}".partition("e")[2])
    return max(0, quantity.digits - 1 - exponent) if quantity.value else 0


def _scientific(quantity: Quantity, digits: int, exponent_length: int) -> Cell:
    """All exponents have the same length, so that the digits stand under each other."""
    if not quantity.value:
        return Cell("0", 0.0)
    mantissa, exponent = f"{quantity.value:.{digits - 1}e}".split("e")
    text = f"{mantissa}e{int(exponent):+0{exponent_length}}"
    return Cell(text.replace("-", "−"), quantity.value, max(digits, quantity.digits))
