"""The sentences say what the tables say."""

import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.studies import analyzed, finals, random_search, simulated, traces

CLAIM = re.compile(
    r"(\w) beats (\w)( at (?:most|some) efforts| on average)? (?:from ([\d,]+) to|at) ([\d,]+) evaluation"
)


def steps(rng, levels):
    """Twelve learning curves that follow `levels`, at efforts 1, 10, 100 and so on."""
    return [(10 ** np.arange(len(levels)), np.array(levels) + rng.random(len(levels))) for _ in range(12)]


@given(st.lists(st.sampled_from([-9, 0, 9]), min_size=3, max_size=5), st.integers(0, 99))
def test_the_stated_spans_are_those_of_the_claims(levels, seed):
    rng = np.random.default_rng(seed)
    results = analyzed(traces({"A": steps(rng, levels), "B": steps(rng, [0] * len(levels))}), track="current")
    stated = [
        (w, int((a or b).replace(",", "")), int(b.replace(",", "")), how == " on average")
        for w, _, how, a, b in CLAIM.findall(results.findings[0])
    ]
    won = [(row.verdict.upper(), row.effort) for row in results.tables["tests"].itertuples() if row.verdict in "ab"]
    for winner, effort in won:
        assert [name for name, first, last, _ in stated if first <= effort <= last] == [winner]
    windows = results.tables["claims"].query("scope == 'average'")[["winner", "effort_from", "effort_to"]]
    for name, first, last, on_average in stated:
        if on_average:
            assert [name, first, last] in windows.to_numpy().tolist()
        else:
            assert {(name, first), (name, last)} <= set(won)


def test_the_tally_and_the_open_questions_count_the_tables_rows():
    makers = {name: random_search(300, speed) for name, speed in zip("ABC", (8, 2, 1), strict=True)}
    results = analyzed(simulated(makers, problems=9))
    pairs, text = results.tables["pairs"], " ".join(results.findings)
    sweeps = (pairs[pairs["a"] == "A"].groupby("problem")["verdict"].agg(set) == {"a"}).sum()
    assert f"A beats every other algorithm on {sweeps} of the 9 problems" in text
    assert f"Of 27 comparisons, {(~pairs['outcome'].isin(['a', 'b', 'both'])).sum()} have no winner" in text
    assert results.findings[0].startswith("On average over these 9 problems")
    assert results.findings[2].startswith("On problems like these")  # The sizes stand between the two.


def test_a_winner_that_stops_and_is_passed_is_reported_with_that():
    rng = np.random.default_rng(0)
    results = analyzed(traces({"A": steps(rng, [20, 10, 8]), "B": steps(rng, [40, 30, 20, 3, 1])}))
    assert re.search(
        r"A beats B .* its runs stop early, and B passes their final results at 1,000 .*--budget", results.findings[0]
    )


def test_an_undecided_pair_says_who_varies_less_and_is_not_called_equal():
    spread = np.linspace(-1, 1, 12)
    findings = analyzed(finals({"A": spread, "B": 10 * spread})).findings
    assert "undecided" in findings[0] and "The runs of A vary less" in findings[0]
    assert "equivalent" not in " ".join(findings)
