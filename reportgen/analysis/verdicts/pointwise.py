"""The classic tests at each effort alone. They are shown in the report, and no claim rests on them."""

import numpy as np

from reportgen.analysis.verdicts.ranked_pairs import RankedMeasure, RankedPairs
from reportgen.model.samples import Columns
from reportgen.model.verdicts import PointwiseTests, Verdict
from reportgen.stats.classic.mann_whitney import mann_whitney
from reportgen.stats.classic.proportions import proportion_tests
from reportgen.stats.classic.t_tests import welch

Tails = dict[str, tuple[np.ndarray, np.ndarray]]  # Each test's one-sided p-values, for a and for b.


def pointwise_tests(ranked: RankedPairs, alpha: float) -> PointwiseTests:
    shape = ranked.main.both_observed.shape
    columns: Columns = {}
    smallest_p, tied = np.ones((2, *shape)), np.ones(shape, bool)
    for name, measure in ranked.measures.items():
        if name == "value":
            own_columns, directed_p = _value_tests(measure, ranked.samples.metric.sign, alpha)
        else:
            own_columns, directed_p = _share_tests(measure, name)
        chance = "prob_a_better" if measure is ranked.main else f"prob_a_better_{name}"
        own_columns[chance] = measure.ranks.prob_a_better
        applies = _where_tests_apply(measure)
        columns |= {key: np.where(applies, column.reshape(shape), np.nan) for key, column in own_columns.items()}
        smallest_p = np.fmin(smallest_p, np.where(measure.may_claim, directed_p.reshape(2, *shape), 1))
        tied &= (measure.ranks.sd.reshape(shape) == 0) | ~measure.both_observed
    suggestive = 2 * smallest_p.min(axis=0) < alpha
    return PointwiseTests(
        columns=columns,
        verdict=verdict_without_claim(suggestive, ~ranked.main.both_observed, tied),
        favoured_side=np.where(suggestive, np.sign(smallest_p[1] - smallest_p[0]), 0).astype(np.int8),
    )


def verdict_without_claim(suggestive: np.ndarray, unobserved: np.ndarray, identical: np.ndarray) -> np.ndarray:
    verdicts = [Verdict.SUGGESTIVE, Verdict.UNOBSERVED, Verdict.IDENTICAL]
    return np.select([suggestive, unobserved, identical], verdicts, Verdict.UNDECIDED).astype(np.int8)


def _value_tests(measure: RankedMeasure, sign: float, alpha: float) -> tuple[Columns, np.ndarray]:
    """The columns for values, and each direction's p against the opponent's best possible scores."""
    t = welch(measure.a.reshape(len(measure.a), -1), measure.b.reshape(len(measure.b), -1), 1 - alpha)
    tails = {"mann_whitney": mann_whitney(measure.ranks), "welch": (t.p_less, t.p_greater)}
    low, high = (t.low, t.high) if sign > 0 else (t.high, t.low)
    differences = {"mean_difference": t.difference, "mean_difference_low": low, "mean_difference_high": high}
    directed_p = np.array(tails["mann_whitney"])
    for direction, ranks in enumerate(measure.directed_ranks):
        if ranks is not measure.ranks:
            # Best possible scores can only weaken a lead, so only a lead that is significant is tested again.
            directed_p[direction] = mann_whitney(ranks, 2 * directed_p[direction] < alpha)[direction]
    return {key: sign * scores + 0.0 for key, scores in differences.items()} | _p_columns(tails), directed_p


def _share_tests(measure: RankedMeasure, name: str) -> tuple[Columns, np.ndarray]:
    """The columns for success or feasibility, and each direction's p against the opponent's best possible scores."""
    tails = _proportion_tails(measure.a, measure.b)
    directed_p = np.array(tails["boschloo"])
    for direction, ranks in enumerate(measure.directed_ranks):
        if ranks is not measure.ranks:
            directed_p[direction] = _proportion_tails(*measure.directed_scores[direction])["boschloo"][direction]
    if name == "feasible":
        tails = {f"feasible_{test}": tails[test] for test in ("boschloo", "fisher")}
    return _p_columns(tails), directed_p


def _proportion_tails(a: np.ndarray, b: np.ndarray) -> Tails:
    return proportion_tests((a == 0).sum(axis=0), len(a), (b == 0).sum(axis=0), len(b))


def _p_columns(tails: Tails) -> Columns:
    return {f"{test}_p_{side}": p for test, both in tails.items() for side, p in zip("ab", both, strict=True)}


def _where_tests_apply(measure: RankedMeasure) -> np.ndarray:
    """A run with no record yet has no value to test; one that has stopped has its last."""
    net_wins, (a_may_win, b_may_win) = measure.ranks.net_wins.reshape(measure.both_observed.shape), measure.may_claim
    once_observed = np.logical_or.accumulate(measure.both_observed, axis=1)
    leader_may_win = (a_may_win & (net_wins > 0)) | (b_may_win & (net_wins < 0))
    return measure.both_observed | (once_observed & (a_may_win | b_may_win)) | leader_may_win
