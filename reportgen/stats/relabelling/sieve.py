"""A cheap look at all arrangements, which sets aside those that certainly give no large lead.

The matrix product is most of a permutation test, and single precision holds whole numbers of 24 bits. So two
arrangements share one column of the product, each with a lead that is rounded to 12 bits. The rounding is allowed for
in full, and the arrangements that remain are then counted exactly.
"""

from functools import lru_cache

import numpy as np

from reportgen.stats.relabelling.arrangements import Arrangements

MOST_RUNS = 200  # With more, the allowance for rounding lets too many arrangements through.
_FIELD = 2**12
_SPACING = 2**16 // _FIELD  # This makes the two fields the two halves of a 32-bit integer.
_CELLS = 60_000  # So many sums at a time stay in the processor's cache.


def may_reach(rows: np.ndarray, limits: np.ndarray, arrangements: Arrangements, block: int) -> np.ndarray:
    """Flags those of a block of `arrangements` in which the size of some row's lead reaches its limit, and a few more.

    `rows` (rows, runs) are not all 0, and `limits` (rows,) are positive. There are at most `MOST_RUNS` runs.
    """
    shares = rows / limits[:, None].astype(float)
    # The largest sum just fits in a field, even if rounding adds a half to every term.
    limit = (_FIELD // 2 - 1 - arrangements.size / 2) / _largest_sum(shares, arrangements)
    scaled = shares * limit
    whole = np.rint(scaled)
    # A negative sum in the low field borrows 1 from the high one, and 1 more covers the rounding of the bound itself.
    least = limit - _largest_sum(whole - scaled, arrangements) - 2
    (packed, count), whole = _packed_blocks(arrangements)[block], whole.astype(np.float32)
    step, largest = _CELLS // len(rows) + 1, []
    for start in range(0, packed.shape[1], step):
        fields = (whole @ packed[:, start : start + step]).astype("<i4").view("<i2")
        largest.append(np.abs(fields, out=fields).max(axis=0))
    sizes = np.concatenate(largest)
    sizes[::2] //= _SPACING
    return sizes[:count] >= least


def _largest_sum(rows: np.ndarray, arrangements: Arrangements) -> float:
    """A bound on the size of every sum, whole or partial, of any row in any arrangement."""
    sizes = np.abs(rows).sum(axis=1)
    # Labels weigh 1 or 0, so they can pick at most the terms of one sign.
    return float((sizes if arrangements.first is None else (sizes + np.abs(rows.sum(axis=1))) / 2).max())


@lru_cache(maxsize=24)
def _packed_blocks(arrangements: Arrangements) -> list[tuple[np.ndarray, int]]:
    """Each block with two neighbouring arrangements to a column, and its number of arrangements."""
    blocks = []
    for weights in arrangements.blocks():
        even = np.pad(weights, ((0, 0), (0, weights.shape[1] % 2)))
        blocks.append((_SPACING * (even[:, ::2] + _FIELD * even[:, 1::2]), weights.shape[1]))
    return blocks
