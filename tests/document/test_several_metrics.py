"""What the shared sections say in a report of several metrics."""

from collections import Counter

import pandas as pd

from tests.studies import analyzed, descent, simulated


def runs_of_two_metrics():
    runs = simulated({"A": descent(200, 0.1), "B": descent(200, 0.01)}, runs=6, problems=2)
    return runs.assign(loss=2 * runs["cost"])


def test_the_key_of_the_full_tables_has_each_sentence_once():
    results = analyzed(runs_of_two_metrics(), value="cost,loss", target=0.1)
    key = results._report.sections("html")["tables"].parts[0].items
    sentences = Counter(sentence for item in key for sentence in item.text.removesuffix(".").split(". "))
    assert any("Taillard" in sentence for sentence in sentences)
    assert set(sentences.values()) == {1}


def test_a_metric_without_ranks_is_named():
    runs = runs_of_two_metrics()
    on_one_problem = runs[(runs["algorithm"] == "A") & (runs["problem"] == runs["problem"].iloc[0])]
    third = on_one_problem.assign(algorithm="C", cost=on_one_problem["cost"] + 1, loss=on_one_problem["loss"] + 1)
    runs = pd.concat([runs, third])
    parts = analyzed(runs, value="cost,loss")._report.body["overall"].parts
    told = [(part.heading, text) for part in parts for text in part.paragraphs if "Ranks and averages" in text]
    for metric, (heading, text) in zip(("cost", "loss"), told, strict=True):
        assert metric in heading and metric in text


def test_a_chosen_effort_is_not_called_the_end_of_the_runs():
    report = analyzed(runs_of_two_metrics(), value="cost,loss", at=[50])._report
    [scorecard] = report.body["findings"].parts[0].tables
    for text in report.findings[0].text, scorecard.caption:
        assert "50 evaluations" in text and "end of the runs" not in text
