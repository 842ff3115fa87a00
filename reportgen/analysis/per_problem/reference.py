"""Each algorithm's final values against a published number."""

import numpy as np
import pandas as pd

from reportgen.analysis.align.scores import round_scores
from reportgen.model.analysis import ReferenceOutcome
from reportgen.model.samples import Columns, Samples, columns_of
from reportgen.stats.adjust import holm
from reportgen.stats.proportions import sign_test
from reportgen.stats.t_tests import one_sample_t

_TESTS = ("t_p_better", "t_p_worse", "sign_p_better", "sign_p_worse")
COLUMNS = ("algorithm", "effort", "reference", "runs", "mean", "better", "worse", *_TESTS)


def reference_rows(samples: Samples) -> Columns:
    reference, sign, rows = samples.problem.reference, samples.metric.sign, []
    for i, name in enumerate(samples.algorithms) if reference is not None else ():
        for point in np.flatnonzero(samples.measures["value"].can_lose[i])[-1:]:
            scores = round_scores(samples.values[samples.rows(i), point, None] * sign)
            level = float(round_scores(np.array(reference) * sign))
            t, signs = one_sample_t(scores, level), sign_test(scores, level)
            # To be better, it must be so with its unknown results counted as worst.
            at_worst = np.vstack([scores, np.full((len(samples.unknown.get(name, ())), 1), np.inf)])
            p = one_sample_t(at_worst, level)[0], t[1], sign_test(at_worst, level)[0], signs[1]
            numbers = (t.difference + level) * sign, signs.less, signs.greater, *p
            rows.append((name, samples.efforts[point], reference, len(scores), *(n.item() for n in numbers)))
    return columns_of(COLUMNS, rows)


def with_outcomes(table: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """Each test's two-sided p, adjusted over all rows by Holm's method, and what it finds."""
    for test in "t", "sign":
        better, worse = (table[f"{test}_p_{side}"].to_numpy(float) for side in ("better", "worse"))
        p = holm(np.minimum(2 * np.fmin(better, worse), 1)) if len(table) else better
        outcome = np.where(p <= alpha, np.where(better < worse, "better", "worse"), "undecided")
        table = table.assign(**{f"{test}_p_holm": p, f"{test}_outcome": outcome})
    return table


def agreed_outcomes(table: pd.DataFrame) -> dict[str, ReferenceOutcome]:
    """For each algorithm in a table `with_outcomes`, what the t-test and the sign test both find."""
    agreed = table["t_outcome"].where(table["t_outcome"] == table["sign_outcome"], "undecided")
    return {
        str(name): ReferenceOutcome(
            better=int((own == "better").sum()), worse=int((own == "worse").sum()), problems=len(own)
        )
        for name, own in agreed.groupby(table["algorithm"], sort=False)
    }
