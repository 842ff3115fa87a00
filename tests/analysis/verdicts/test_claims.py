from dataclasses import replace

import numpy as np
import pytest

import reportgen
from reportgen.analysis.per_problem import problem
from reportgen.analysis.per_problem.pairs import pairs_of
from reportgen.analysis.verdicts.claims import decide_claims
from reportgen.analysis.verdicts.evidence import no_evidence
from reportgen.analysis.verdicts.wins import count_wins
from reportgen.model.verdicts import Verdict, WithheldBecause
from tests.studies import descent, simulated

A, B = 0, 1


def decided(*hypotheses):
    """A pair on 16 efforts, whose only small p-values are those given as (measure, direction, first, last, p)."""
    records = reportgen.load(simulated({"A": descent(16), "B": descent(16)}), at=range(1, 17), target=0.9)
    compared = problem.compare_problem(next(records.traces()), records.settings)
    by_measure = {name: no_evidence(1, 16) for name in compared.samples.measures}
    for measure in by_measure.values():
        measure.p_each[:] = 1
    for place, (name, direction, first, last, p) in enumerate(hypotheses):
        if first == last:
            by_measure[name].p_each[0, direction, first] = p
        else:
            by_measure[name].p_average[0, direction, place] = p
            by_measure[name].windows[0, direction, place] = first, last
    evidence = replace(compared.comparisons.evidence, by_measure=by_measure)
    compared = replace(compared, comparisons=replace(compared.comparisons, evidence=evidence))
    return decide_claims(compared, threshold=0.01, alpha=0.05)


@pytest.mark.parametrize(
    ("hypotheses", "reason"),
    [
        ([("value", B, 3, 3, 0.01)], WithheldBecause.NOT_WITHHELD),
        ([("value", B, 3, 3, 0.06)], WithheldBecause.NOT_SIGNIFICANT),
        ([("value", B, 3, 3, 0.05)], WithheldBecause.OTHER_COMPARISONS),
        ([("value", B, 3, 3, 0.01), ("success", A, 3, 3, 0.001)], WithheldBecause.MEASURES_DISAGREE),
    ],
)
def test_claims_follow_the_evidence_alone_and_say_why_they_are_withheld(hypotheses, reason):
    claims = decided(*hypotheses).claims
    assert claims.withheld_because[0, 3] == reason
    assert (claims.verdict[0, 3] == Verdict.B) == (reason is WithheldBecause.NOT_WITHHELD)


@pytest.mark.parametrize(
    ("hypotheses", "expected"),
    [
        ([(A, 0, 15, 0.01)], ["a average 0 15"]),
        ([(A, 0, 15, 0.011)], []),
        ([(A, 0, 15, 0.01), (B, 2, 2, 0.01)], ["b each 2 2"]),
        ([(A, 0, 15, 0.001), (B, 0, 1, 0.01), (A, 8, 15, 0.01)], ["b average 0 1", "a average 8 15"]),
        ([(A, 0, 7, 0.01), (B, 6, 11, 0.01)], []),
        ([(A, 0, 15, 0.01), (A, 12, 15, 0.001)], ["a average 12 15"]),
        ([(A, 0, 3, 0.001), (A, 4, 7, 0.01)], ["a average 0 7"]),
        ([(A, 0, 3, 0.001), (A, 2, 2, 0.01), (A, 3, 3, 0.01)], ["a each 2 3"]),
        ([(A, 0, 7, 0.001), (A, 7, 7, 0.01)], ["a average 0 7", "a each 7 7"]),
    ],
)
def test_a_window_is_claimed_where_it_is_clearest_and_holds_no_opposite_claim(hypotheses, expected):
    (claims,) = decided(*(("value", *hypothesis) for hypothesis in hypotheses)).claims.spans
    assert [f"{claim.side.label} {claim.scope} {claim.first} {claim.last}" for claim in claims] == expected


def test_a_window_gives_the_pair_a_winner_but_none_at_the_end():
    (pair,) = pairs_of(decided(("value", B, 0, 15, 0.01)))
    assert (pair.outcome, pair.winner_at_end, pair.leads[0].scope) == (Verdict.B, None, "average")


def test_a_lead_that_changes_hands_is_a_win_and_a_loss():
    pairs = np.array([(0, 1), (0, 2), (1, 2), (0, 1)])
    counts = count_wins(4, pairs, np.array([Verdict.A, Verdict.BOTH, Verdict.B, Verdict.SUGGESTIVE]))
    assert counts.wins.tolist() == [2, 0, 2, 0]
    assert counts.losses.tolist() == [1, 2, 1, 0]
    assert counts.undecided.tolist() == [1, 1, 0, 0]
