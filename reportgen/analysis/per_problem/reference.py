"""Each algorithm's final values against a published number."""

import numpy as np
import pandas as pd

from reportgen.analysis.align.scores import round_scores
from reportgen.model.analysis import ReferenceOutcome
from reportgen.model.samples import Columns, Samples, columns_of
from reportgen.stats.adjust import holm
from reportgen.stats.classic.proportions import sign_test
from reportgen.stats.classic.t_tests import one_sample_t

_TESTS = ("t_p_better", "t_p_worse", "sign_p_better", "sign_p_worse")
COLUMNS = ("algorithm", "effort", "reference", "runs", "mean", "better", "worse", *_TESTS)


def reference_rows(samples: Samples) -> Columns:
    """A row for each algorithm, at the last grid point at which it is observed."""
    rows = []
    if samples.problem.reference is not None:
        for algorithm, observed in enumerate(samples.measures["value"].can_lose):
            if observed.any():
                row = _reference_row(samples, algorithm, np.flatnonzero(observed)[-1], samples.problem.reference)
                rows.append(tuple(row[column] for column in COLUMNS))
    return columns_of(COLUMNS, rows)


def _reference_row(samples: Samples, algorithm: int, point: int, reference: float) -> dict[str, object]:
    name, sign = samples.algorithms[algorithm], samples.metric.sign
    scores = round_scores(samples.values[samples.rows(algorithm), point, None] * sign)
    reference_score = float(round_scores(np.array(reference) * sign))
    t_test, signs = one_sample_t(scores, reference_score), sign_test(scores, reference_score)
    # To be better, it must be so with its unknown results counted as worst.
    unknown_runs = len(samples.unknown.get(name, ()))
    at_worst = np.vstack([scores, np.full((unknown_runs, 1), np.inf)])
    return {
        "algorithm": name,
        "effort": samples.efforts[point],
        "reference": reference,
        "runs": len(scores),
        "mean": (t_test.difference.item() + reference_score) * sign,
        "better": signs.less.item(),
        "worse": signs.greater.item(),
        "t_p_better": one_sample_t(at_worst, reference_score).p_less.item(),
        "t_p_worse": t_test.p_greater.item(),
        "sign_p_better": sign_test(at_worst, reference_score).p_less.item(),
        "sign_p_worse": signs.p_greater.item(),
    }


def with_outcomes(table: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """Each test's two-sided p, adjusted over all rows by Holm's method, and what it finds."""
    for test in "t", "sign":
        better, worse = (table[f"{test}_p_{side}"].to_numpy(float) for side in ("better", "worse"))
        p = holm(np.minimum(2 * np.fmin(better, worse), 1))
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
