"""Large changes in the time and memory that are only described, and so are not gated."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from reportgen.model.changes import BudgetChange, CostChange

LARGE = 1.25


def cost_changes(
    now: pd.DataFrame, before: pd.DataFrame, names: Mapping[str, str], budgets: Sequence[BudgetChange]
) -> Iterator[CostChange]:
    """Both tables are as `costs.csv`. A cost that moves the way the budget did, and no further, is no news."""
    before = before.assign(**{column: before[column].replace(dict(names)) for column in ("algorithm", "problem")})
    both = now.merge(before, on=["metric", "algorithm", "problem"], suffixes=("", "_before"))
    both = both[(both["median"] > 0) & (both["median_before"] > 0)]
    factors = [1.0, *(each.now / each.before for each in budgets)]
    for (cost, algorithm), rows in both.groupby(["metric", "algorithm"], sort=False):
        new, old = np.exp(np.log(rows[["median", "median_before"]].to_numpy(float)).mean(axis=0)).tolist()
        if not min(factors) / LARGE < new / old < max(factors) * LARGE:
            yield CostChange(algorithm=algorithm, cost=cost, now=new, before=old)
