"""What the report says over problems agrees with its own tables."""

import numpy as np

from reportgen.document.context import Context
from reportgen.document.sections.suite import suite_part
from reportgen.writers.html import page
from tests.studies import analyzed, every, finals, learning, simulated, traces

REWARDS = {"effort": "steps", "value": "reward"}


def report(table, **options):
    return analyzed(table, resamples=100, **options)


def test_a_passed_lead_is_marked_in_its_row_whichever_side_it_is():
    early, late = learning(every(1000, 3000), lambda s: 50 + 0 * s), learning(every(1000, 10_000), lambda s: s / 100)
    for makers, row in [
        ({"A": early, "B": late}, ("B", "A", "0%", "trails, but passes it")),
        ({"A": late, "B": early}, ("A", "B", "0%", "trails, but passes it")),
    ]:
        analysis = report(simulated(makers, 5, 3, **REWARDS)).analysis
        at_end = suite_part(Context(analysis, analysis.settings)).tables[0].rows[0]
        assert (*at_end[:3], at_end[4]) == row


def test_a_window_that_ends_differently_by_problem_does_not_name_the_longest_end():
    rng, runs = np.random.default_rng(0), {}
    for problem, end in ("p", 10_000), ("q", 10_000), ("r", 50_000):
        steps = every(1000, end)
        makers = {"A": learning(steps, lambda s: 50 + 0 * s), "B": learning(steps, lambda s, end=end: 100 * (s == end))}
        runs |= {(problem, name): [make(rng) for _ in range(5)] for name, make in makers.items()}
    [sentence] = [text for text in report(traces(runs, **REWARDS)).findings if text.startswith("A beats B")]
    assert "on average over the whole run" in sentence
    assert "50,000" not in sentence


def test_a_leader_that_does_not_head_the_table_is_explained():
    rng, cells = np.random.default_rng(0), {}
    for problem in range(12):
        centres = {"A": 0, "B": 0.8 if problem else -20, "C": 0.8}
        cells |= {
            (f"p{problem}", name): rng.permutation(np.linspace(-1, 1, 8)) + 0.6 * at for name, at in centres.items()
        }
    results = report(finals(cells), independent=True)
    assert results.analysis.leader == "A"
    assert results.analysis.win_counts.balance.argmax() == 1
    assert results.findings[0].startswith("A ")
    assert any("B has the best balance" in text for text in results.findings)


def test_friedman_does_not_speak_for_problems_like_these_where_no_claim_does():
    rng = np.random.default_rng(0)
    cells = {(f"p{i}", name): rng.normal(10 * place, 1, 4) for i in range(5) for place, name in enumerate("ABC")}
    results = report(finals(cells))
    assert results.analysis.overall.ranking.at_end.significant
    assert not results.analysis.overall.leads
    assert "ranks differ on problems like these" not in page(results._report, "html")
