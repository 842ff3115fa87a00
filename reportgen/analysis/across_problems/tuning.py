"""The settings of a tuned parameter, ranked at each effort."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reportgen.analysis.across_problems.axis import CommonAxis
from reportgen.model.overall import Contests, Ranking
from reportgen.model.records import Records
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Verdict


def tuning_table(
    records: Records,
    results: Sequence[ProblemResult],
    axis: CommonAxis,
    ranks: Ranking | None,
    contests: Contests | None,
) -> pd.DataFrame:
    """A setting is `beaten` where one other setting of its algorithm beats it over problems, or on most problems."""
    columns = ["algorithm", "setting", "variant", "effort", "mean_rank", "beaten"]
    if not records.variants or ranks is None:
        return pd.DataFrame(columns=columns)
    code = {name: place for place, name in enumerate(records.algorithms)}
    wins = np.zeros((len(code), len(code), len(axis.efforts)))
    for place, result in enumerate(results):
        a, b = np.array([code[name] for name in result.samples.algorithms])[result.comparisons.pairs].T
        verdicts = result.claims.verdict[:, axis.points[place]] * ~axis.before_grid[place]
        wins[a, b] += verdicts == Verdict.A
        wins[b, a] += verdicts == Verdict.B
    beats = wins > len(results) / 2
    if contests:
        a, b = contests.pairs.T
        beats[a, b] |= contests.along.verdict == Verdict.A
        beats[b, a] |= contests.along.verdict == Verdict.B
    rows = []
    for variant in sorted(records.variants, key=lambda variant: code[variant.name]):
        rivals, own = [code[other.name] for other in records.variants if other.base == variant.base], code[variant.name]
        along = zip(axis.efforts, ranks.along.means[own], beats[rivals, own].max(axis=0), strict=True)
        rows += [(variant.base, variant.setting, variant.name, *row) for row in along if not np.isnan(row[1])]
    return pd.DataFrame(rows, columns=columns)
