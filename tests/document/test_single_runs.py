import pandas as pd

from tests.studies import analyzed


def test_a_solver_that_is_always_faster_is_not_said_to_do_the_same():
    rows = [
        {"algorithm": name, "problem": f"instance-{letter}", "seconds": factor * (size + 1.5), "solved": True}
        for size, letter in enumerate("abcdefghijkl")
        for name, factor in (("A", 1), ("B", 3))
    ]
    rows[-1]["solved"] = False
    report = analyzed(pd.DataFrame(rows))._report
    [how_much] = [each.text for each in report.findings if each.label == "By how much"]
    assert "solves 1 problem that B does not, against 0" in how_much and "the same" not in how_much
    [standings] = report.body["findings"].parts[0].tables
    [heading] = [name for name, cell in zip(standings.columns, standings.rows[1], strict=True) if cell == "1 · 11 · 0"]
    assert "solves" in heading
