from dataclasses import replace

import numpy as np
import pytest

import reportgen
from reportgen.analysis.per_problem import problem
from reportgen.analysis.verdicts.claims import decide_claims
from reportgen.analysis.verdicts.wins import count_wins
from reportgen.model.verdicts import MeasureEvidence, Verdict, WithheldBecause
from tests.studies import finals


@pytest.mark.parametrize(
    ("p", "confirmed", "reason"),
    [
        (0.01, True, WithheldBecause.NOT_WITHHELD),
        (np.nan, False, WithheldBecause.EFFORT_NOT_TESTED),
        (0.06, False, WithheldBecause.NOT_SIGNIFICANT),
        (0.05, True, WithheldBecause.OTHER_COMPARISONS),
        (0.01, False, WithheldBecause.UNEQUAL_SPREAD_OR_LOGGING),
    ],
)
def test_claims_follow_the_evidence_alone_and_say_why_they_are_withheld(p, confirmed, reason):
    records = reportgen.load(finals({"A": range(10), "B": range(10, 20)}), minimize=True)
    compared = problem.compare_problem(next(records.traces()), records.settings)
    for_b = MeasureEvidence(p=np.array([[p]]), favoured_side=np.array([[Verdict.B]]), confirmed=np.array([[confirmed]]))
    evidence = replace(compared.comparisons.evidence, by_measure={"value": for_b})
    compared = replace(compared, comparisons=replace(compared.comparisons, evidence=evidence))
    claims = decide_claims(compared, threshold=0.01, alpha=0.05).claims
    assert claims.withheld_because.item() == reason
    assert claims.verdict.item() == (Verdict.B if reason is WithheldBecause.NOT_WITHHELD else Verdict.SUGGESTIVE)


def test_a_lead_that_changes_hands_is_a_win_and_a_loss():
    pairs = np.array([(0, 1), (0, 2), (1, 2), (0, 1)])
    counts = count_wins(4, pairs, np.array([Verdict.A, Verdict.BOTH, Verdict.B, Verdict.SUGGESTIVE]))
    assert counts.wins.tolist() == [2, 0, 2, 0]
    assert counts.losses.tolist() == [1, 2, 1, 0]
    assert counts.undecided.tolist() == [1, 1, 0, 0]
