"""The interquartile mean of one set of runs under many weightings at once."""

from math import isqrt

import numpy as np

from reportgen.stats.resampling import clip_rows, weighted_sums

_CELLS = 25_000  # So many sums at a time stay in the processor's cache.


def weighted_iqm(values: np.ndarray, order: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The mean of the middle half by weight, as (columns, weightings).

    `values` is (runs, columns), `order` its argsort along the runs, and `weights` (runs, weightings) whole numbers.
    Each end loses the share ⌊runs / 4⌋ / runs of the weight, so equal weights give the usual 25% trimmed mean. An
    infinity matters only if some of it survives the trimming; a NaN leaves its column undefined.
    """
    total = weights.sum(axis=0, dtype=np.int64)
    whole = np.min_scalar_type(total.max())  # Narrow integers make the running totals several times quicker.
    cut = np.ceil(total * (len(values) // 4 / len(values)) - 0.5).astype(whole)
    scale = 2.0 ** int(total.max()).bit_length()  # Keeps the sums of huge values in range.
    finite = np.where(np.isfinite(values), values, 0)
    sums = _sums_between(finite / scale, order, weights.astype(whole), cut, (total - cut).astype(whole))
    means = clip_rows(sums / ((total - 2 * cut) / scale), finite.min(axis=0), finite.max(axis=0))
    for infinity in (-np.inf, np.inf):
        if (is_infinite := values == infinity).any():
            with np.errstate(invalid="ignore"):
                means[weighted_sums(is_infinite.astype(float), weights) > cut] += infinity
    means[np.isnan(values).any(axis=0)] = np.nan
    return means


def _sums_between(
    values: np.ndarray, order: np.ndarray, weights: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """The weighted sums of the values that lie between the cumulative weights `low` and `high`.

    Only runs near a quartile are trimmed by some weightings and kept by others. Blocks of runs that all weightings trim
    are skipped, those that all keep go into one matrix product, and just the few others are taken run by run.
    """
    columns = np.arange(values.shape[1])
    sums = np.zeros((len(columns), weights.shape[1]))
    after = np.zeros(sums.shape, dtype=weights.dtype)
    always_kept = np.zeros_like(values)
    step = isqrt(len(values)) // 4 + 1
    for start in range(0, len(values), step):
        block = order[start : start + step]
        block_weights = weights[block]
        before, after = after, after + block_weights.sum(axis=0, dtype=weights.dtype)
        if (after <= low).all():
            continue
        if (before >= high).all():
            break
        # Strictly inside, a value at least as large in size is kept too, so the product's rounding cannot show.
        if (before > low).all() and (after < high).all():
            always_kept[block, columns] = values[block, columns]
            continue
        _add_run_by_run(sums, values[block, columns], block_weights, before, low, high)
    return sums + weighted_sums(always_kept, weights)


def _add_run_by_run(
    sums: np.ndarray, values: np.ndarray, weights: np.ndarray, before: np.ndarray, low: np.ndarray, high: np.ndarray
) -> None:
    """Adds what is kept of `values` (runs, columns), whose `weights` (runs, columns, weightings) follow `before`."""
    step = _CELLS // sums.shape[1] + 1
    for start in range(0, len(sums), step):
        part = slice(start, start + step)
        reached, own_sums = before[part].copy(), sums[part]
        lows, highs = np.tile(low, (len(reached), 1)), np.tile(high, (len(reached), 1))
        counted = np.minimum(np.maximum(reached, lows), highs)
        for run_values, run_weights in zip(values[:, part], weights[:, part], strict=True):
            reached += run_weights
            previous, counted = counted, np.minimum(np.maximum(reached, lows), highs)
            own_sums += np.einsum("c,cw->cw", run_values, (counted - previous).astype(float))
