"""The numbers behind the score profile, the runtime distributions of subsets, the cactus plot and the scaling."""

import numpy as np
import pandas as pd

from reportgen.document.context import Context


def score_profile_table(context: Context) -> pd.DataFrame:
    aggregates, names, rows = context.analysis.overall.aggregates, context.analysis.records.algorithms, []
    if aggregates and (profile := aggregates.profile):
        for name, shares in zip(names, profile.shares.tolist(), strict=True):
            rows += [(name, *row) for row in zip(profile.thresholds.tolist(), *shares, strict=True)]
    return pd.DataFrame(rows, columns=["algorithm", "score", "share", "low", "high"])


def runtimes_table(context: Context) -> pd.DataFrame:
    """An empty effort stands for the end of each problem's runs."""
    overall, names, rows = context.analysis.overall, context.analysis.records.algorithms, []
    efforts = [*overall.efforts.tolist(), np.nan]
    for subset in overall.runtimes.subsets if overall.runtimes else ():
        opening = subset.group, subset.dimension or np.nan, subset.problems
        for name, along, at_end in zip(names, subset.shares_along.tolist(), subset.shares_at_end, strict=True):
            rows += [(*opening, name, *point) for point in zip(efforts, [*along, at_end], strict=True)]
    return pd.DataFrame(rows, columns=["group", "dimension", "problems", "algorithm", "effort", "share"])


def cactus_table(context: Context) -> pd.DataFrame:
    cactus, names, rows = context.analysis.overall.cactus, context.analysis.records.algorithms, []
    if cactus:
        for name, times, solved in zip(names, cactus.times, cactus.solved, strict=True):
            rows += [(name, *point, cactus.instances) for point in zip(times.tolist(), solved.tolist(), strict=True)]
    return pd.DataFrame(rows, columns=["algorithm", "time", "solved", "instances"])


def scaling_table(context: Context) -> pd.DataFrame:
    scaling, names, rows = context.analysis.overall.scaling, context.analysis.records.algorithms, []
    if scaling:
        rows = [
            (family.name, size, problems, name, scaling.kind.value, time, family.target, share)
            for family in scaling.families
            for name, times, shares in zip(names, family.times, family.shares, strict=True)
            for size, problems, time, share in zip(family.sizes, family.problems, times, shares, strict=True)
            if not np.isnan(time)
        ]
    columns = ["family", "size", "problems", "algorithm", "statistic", "time", "target", "share"]
    return pd.DataFrame(rows, columns=columns)
