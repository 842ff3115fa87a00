"""The sentences say what the tables say."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.studies import analyzed, finals, traces
from tests.support import by_strength

CLAIM = re.compile(r"(\w) beats \w ([^.]*)\.")
SPAN = re.compile(r"(on average )?(?:from ([\d,]+) to|at) ([\d,]+) evaluation")


def steps(rng, levels):
    """Twelve learning curves that follow `levels`, at efforts 1, 10, 100 and so on."""
    return [(10 ** np.arange(len(levels)), np.array(levels) + rng.random(len(levels))) for _ in range(12)]


@pytest.mark.slow
@settings(max_examples=by_strength(quick=15, full=40))
@given(st.lists(st.sampled_from([-9, 0, 9]), min_size=3, max_size=5), st.integers(0, 99))
def test_the_stated_spans_are_those_of_the_claims(levels, seed):
    rng = np.random.default_rng(seed)
    results = analyzed(traces({"A": steps(rng, levels), "B": steps(rng, [0] * len(levels))}), track="current")
    stated = [
        (winner, int((a or b).replace(",", "")), int(b.replace(",", "")), bool(on_average))
        for winner, spans in CLAIM.findall(" ".join(results.findings[1:]))
        for on_average, a, b in SPAN.findall(spans)
    ]
    won = [(row.verdict.upper(), row.effort) for row in results.tables["tests"].itertuples() if row.verdict in "ab"]
    start = [(lead.effort_from, lead.effort_to) for lead in results.analysis.answer.leads if lead.at_start]
    assert all(last <= 0.05 * 10 ** (len(levels) - 1) for _, last in start)
    for winner, effort in won:
        if not any(first <= effort <= last for first, last in start):
            assert [name for name, first, last, _ in stated if first <= effort <= last] == [winner]
    windows = results.tables["claims"].query("scope == 'average'")[["winner", "effort_from", "effort_to"]]
    for name, first, last, on_average in stated:
        if on_average:
            assert [name, first, last] in windows.to_numpy().tolist()
        else:
            assert {(name, first), (name, last)} <= set(won)


def test_a_winner_that_stops_and_is_passed_is_reported_with_that():
    rng = np.random.default_rng(0)
    results = analyzed(traces({"A": steps(rng, [20, 10, 8]), "B": steps(rng, [40, 30, 20, 3, 1])}))
    assert results.findings[0].startswith("At each pair's last common effort, neither")
    assert "The runs of A stop early, and B passes their final results" in results.findings[0]


def test_an_undecided_pair_says_who_varies_less_and_is_not_called_equal():
    spread = np.linspace(-1, 1, 12)
    findings = analyzed(finals({"A": spread, "B": 10 * spread})).findings
    assert "undecided" in findings[1] and "The runs of A vary less" in findings[1]
    assert "equivalent" not in " ".join(findings)
