"""Each algorithm's final values against the means and deviations that others have published. No verdict uses this."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from reportgen.model.known import Published, roundings_of
from reportgen.model.samples import ProblemResult
from reportgen.stats.adjust import holm
from reportgen.stats.classic.t_tests import welch_from_summaries

_SUMMARIES = ("mean", "sd", "runs", "published_mean", "published_sd", "published_n")
_ROW = ("problem", "published", "algorithm", "effort", *_SUMMARIES)
COLUMNS = (*_ROW, "welch_p", "welch_p_holm", "outcome", "withheld")


def published_table(results: Sequence[ProblemResult], published: Sequence[Published], alpha: float) -> pd.DataFrame:
    """A row for each published result and each algorithm on its problem, with Welch's two-sided test."""
    rows = list(_rows(results, published))
    if not rows:
        return pd.DataFrame(columns=list(COLUMNS))
    table = pd.DataFrame(rows, columns=[*_ROW, "sign", "is_incomplete", "rounding"])
    p, adjusted = _p_values(table)
    # With small deviations, the rounding of the published mean would be significant by itself. So a difference must
    # also hold against the nearest mean that rounds to the published one.
    low, high = (table["published_mean"] + side * table["rounding"] for side in (-1, 1))
    differs = _p_values(table.assign(published_mean=table["mean"].clip(low, high)))[1] <= alpha
    is_worse = (table["mean"] - table["published_mean"]) * table["sign"] > 0
    outcome = np.select(
        [np.isnan(p), differs & is_worse, differs & ~table["is_incomplete"]],
        ["untested", "worse", "better"],
        "undecided",
    )
    withheld = (adjusted <= alpha) & (outcome == "undecided")
    return table.assign(welch_p=p, welch_p_holm=adjusted, outcome=outcome, withheld=withheld)[list(COLUMNS)]


def _p_values(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each row's two-sided p, and that after Holm's correction. Both are NaN without a test."""
    test = welch_from_summaries(*(table[name].to_numpy(float) for name in _SUMMARIES))
    p = np.minimum(2 * np.minimum(test.p_less, test.p_greater), 1)
    return p, holm(p)


def _roundings(published: Sequence[Published]) -> dict[Published, float]:
    """Each algorithm's means may come from a table of their own."""
    roundings: dict[Published, float] = {}
    for name in {entry.algorithm for entry in published}:
        own = [entry for entry in published if entry.algorithm == name]
        roundings |= zip(own, roundings_of([entry.mean for entry in own]), strict=True)
    return roundings


def _rows(results: Sequence[ProblemResult], published: Sequence[Published]) -> Iterator[tuple[object, ...]]:
    """Each algorithm is taken at the last grid point at which it is observed."""
    by_problem, roundings = {result.samples.problem.name: result for result in results}, _roundings(published)
    for entry in published:
        result = by_problem.get(entry.problem)
        if result is None or "value" not in result.samples.measures:
            continue
        samples = result.samples
        for place, observed in enumerate(samples.measures["value"].can_lose):
            if observed.any():
                name, point = samples.algorithms[place], np.flatnonzero(observed)[-1]
                mean, sd = (result.summary[key][place, point] for key in ("mean", "sd"))
                yield (
                    *(entry.problem, entry.algorithm, name, samples.efforts[point]),
                    *(mean, sd, samples.counts[place], entry.mean, entry.sd, entry.n),
                    *(samples.metric.sign, name in samples.unknown, roundings[entry]),
                )
