"""How finely a log states its values."""

import numpy as np

# The decimal places, significant digits and binary digits that a log keeps. Each is inf where it sets no limit.
# A log of a few round values shows nothing about its precision, and is taken to be exact.
PRECISION = np.dtype([("decimals", float), ("digits", float), ("bits", float), ("is_shown", bool)])

_SINGLE_BITS = 24
_DIGITS_SEEN = 14
_DIGITS_OF_TIES = 12
_DIGITS_OF_NO_ROUND_NUMBER = 6
_FIRST_LOOK = 200


def precision_of(values: np.ndarray, is_best: np.ndarray) -> np.ndarray:
    """The `PRECISION` of all the values of one algorithm's log, or full precision if nothing shows a coarser one.

    An optimum is often round in itself, so 0, 1 and the values that are a problem's best (`is_best`) prove nothing.
    """
    if _has_full_precision(_sizes(values[:: len(values) // _FIRST_LOOK + 1])):
        return _precision()
    sizes = _sizes(values)
    if not len(sizes):
        return _precision(is_shown=False)
    digits, decimals = _digits_and_decimals(sizes)
    bits = _SINGLE_BITS if _are_single_precision(sizes, digits, decimals) else np.inf
    if digits.max() >= _DIGITS_OF_TIES:
        return _precision(bits=bits)
    witnesses = np.count_nonzero(_sizes(values[~is_best]) != 1)
    has_long_fraction = ((digits >= _DIGITS_OF_NO_ROUND_NUMBER) & (decimals > 0)).any()
    if witnesses < (2 if decimals.max() > 1 else 5) and not has_long_fraction:
        return _precision(is_shown=False)
    if _keeps_significant_digits(digits, decimals):
        return _precision(digits=digits.max(), bits=bits)
    return _precision(decimals=max(decimals.max(), 0), bits=bits)


def _precision(
    *, decimals: float = np.inf, digits: float = np.inf, bits: float = np.inf, is_shown: bool = True
) -> np.ndarray:
    return np.array((decimals, digits, bits, is_shown), PRECISION)


def _sizes(values: np.ndarray) -> np.ndarray:
    """The distinct magnitudes, without those too extreme to have digits counted."""
    sizes = np.abs(values)
    return np.unique(sizes[(sizes > 1e-290) & (sizes < 1e290)])


def _digits_and_decimals(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many significant digits each number needs, up to 14, and the place of the last after the decimal point."""
    exponents = np.floor(np.log10(sizes))
    mantissas = np.round(sizes * 10.0 ** (_DIGITS_SEEN - 1 - exponents)).astype(np.int64)
    digits = np.full(len(sizes), _DIGITS_SEEN)
    for zeros in 8, 4, 2, 1:
        shorter = mantissas // 10**zeros
        ends_in_zeros = shorter * 10**zeros == mantissas
        mantissas = np.where(ends_in_zeros, shorter, mantissas)
        digits -= zeros * ends_in_zeros
    return digits, digits - 1 - exponents


def _has_full_precision(sizes: np.ndarray) -> bool:
    digits, decimals = _digits_and_decimals(sizes)
    return bool(((digits >= _DIGITS_OF_TIES) & ~_may_be_single(sizes, decimals)).any())


def _may_be_single(sizes: np.ndarray, decimals: np.ndarray) -> np.ndarray:
    """Which numbers are a 32-bit float, as far as their last digit tells."""
    with np.errstate(over="ignore", under="ignore"):
        return np.abs(sizes.astype(np.float32) - sizes) <= 0.55 * 10.0**-decimals


def _are_single_precision(sizes: np.ndarray, digits: np.ndarray, decimals: np.ndarray) -> bool:
    """Whether all are 32-bit floats, with enough digits past the seventh that this is no chance."""
    spare_digits = np.maximum(digits - 7, 0)[decimals > 0].sum()
    return bool(spare_digits >= 4 and _may_be_single(sizes, decimals).all())


def _keeps_significant_digits(digits: np.ndarray, decimals: np.ndarray) -> bool:
    """Whether a format like %.6g explains the numbers better than one like %.2f, by leaving fewer zeros to chance."""
    advantage = (max(decimals.max(), 0) - decimals).sum() - (digits.max() - digits).sum()
    if decimals.max() <= 0:
        return bool(digits.max() >= 3 and advantage >= 3)
    return bool(advantage >= (0 if digits.max() > 3 else 3))
