"""What a report says, and draws, when runs were lost."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.model.records import Column, Note
from tests.outcomes import ended, feasible_from, loaded, runs_of
from tests.studies import analyzed, descent, finals, found_or_not, random_search, simulated
from tests.support import DATA

_NAMES = ("A", "B", "C")


def _finals(problems, runs):
    rng = np.random.default_rng(0)
    return finals(
        {(f"f{i}", name): rng.normal(10 + 2 * j, 1, runs) for i in range(problems) for j, name in enumerate(_NAMES)}
    )


STUDIES = {
    "final": lambda: loaded(_finals(1, 10)),
    "single_runs": lambda: loaded(_finals(12, 1), resamples=100),
    "traces": lambda: loaded(
        simulated({"A": random_search(300, 9), "B": descent(300), "C": random_search(300)}, 10, problems=2),
        target=0.01,
        resamples=100,
    ),
    "found": lambda: loaded(found_or_not({"A": np.arange(1.0, 11), "B": np.arange(10.0, 200, 19)})),
}
LOSSES = {
    "some_of_each": lambda records: ended(
        ended(
            ended(records, runs_of(records, "A") & (np.arange(len(records.runs)) % 4 == 0), "no_result"),
            runs_of(records, "B") & (np.arange(len(records.runs)) % 4 == 1),
            "failed",
            effort=0.5,
        ),
        runs_of(records, "B") & (np.arange(len(records.runs)) % 4 == 2),
        "infeasible",
    ),
    "one_fails": lambda records: ended(records, runs_of(records, "A"), "failed", effort=np.nan),
    "one_has_no_result": lambda records: ended(records, runs_of(records, "A"), "no_result"),
    "all_fail": lambda records: ended(records, np.ones(len(records.runs), bool), "failed", effort=0.0),
    "none_is_feasible": lambda records: ended(records, np.ones(len(records.runs), bool), "infeasible"),
}


def visible_text(folder):
    html = re.sub(r"(?s)<(script|style).*?</\1>", "", (folder / "report.html").read_text())
    return re.sub(r"<[^>]*>", " ", html)


@pytest.mark.slow
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("study", STUDIES)
def test_every_kind_of_study_and_loss_makes_a_whole_report(study, loss, tmp_path):
    records = LOSSES[loss](STUDIES[study]())
    reportgen.render(reportgen.analyze(records), tmp_path, format=["html", "md", "tex"])
    assert not re.search(r"\b(nan|inf|None)\b(?! of| was| is)|no_result|failed or missing run", visible_text(tmp_path))
    assert "nan" not in re.findall(
        r"[a-z]+", " ".join(re.findall(r"(?s)<svg.*?</svg>", (tmp_path / "report.html").read_text()))
    )
    assert pd.read_csv(tmp_path / "tables/runs.csv")["status"].tolist() == records.runs["status"].tolist()
    pd.testing.assert_frame_equal(reportgen.load(tmp_path).runs, records.runs, check_dtype=False)


def test_the_findings_count_each_fate_and_the_table_names_each_run(tmp_path):
    records = loaded(_finals(1, 20))
    run = np.arange(60)
    records = ended(ended(records, run < 8, "failed"), (run >= 8) & (run < 11), "failed", "timeout")
    records = ended(ended(records, run == 20, "unfinished"), (run == 21) | (run == 22), "no_result")
    results = reportgen.analyze(records)
    (said,) = (text for text in results.findings if "timed out" in text)
    assert re.search(r"8 runs of A failed\D*3 runs of A timed\D*2 runs of B have no\D*1 run of B is unfinished", said)
    reportgen.render(results, tmp_path, format="md")
    assert said in (tmp_path / "report.md").read_text()
    assert said in json.loads((tmp_path / "results.json").read_text())["findings"]
    (text,) = results.tables["negative"].query("kind == 'failed'")["text"]
    assert re.findall(r"r\d+", text) == [f"r{i}" for i in range(8)]


@pytest.mark.slow
def test_nothing_presents_an_algorithm_with_gaps_as_the_best_without_saying_so(tmp_path):
    records = loaded(_finals(3, 10), resamples=100)
    results = reportgen.analyze(ended(records, runs_of(records, "A", first=5), "no_result"))
    reportgen.render(results, tmp_path, format=["html", "tex"])
    paragraphs = re.findall(
        r"(?s)<(?:p|li|dd|figcaption)\b.*?</(?:p|li|dd|figcaption)>", (tmp_path / "report.html").read_text()
    )
    flattering = [
        text
        for text in paragraphs
        if re.search(r"A has the (best|highest)|a run of A wins|A dominates|Against B|Summary|Median", text)
    ]
    assert len(flattering) > 5
    assert all("without a result" in text for text in flattering)
    bold = re.findall(r"\\rgBest\{[^&]*&[^&]*", next(tmp_path.rglob("results.tex")).read_text())
    assert len(bold) == 4  # On three problems, and in the mean rank.
    assert all("rgIncomplete" in cell for cell in bold)


def test_a_lead_in_feasibility_is_not_called_solving():
    records = loaded(simulated({"A": descent(200), "B": descent(200)}, 12))
    results = reportgen.analyze(feasible_from(records, np.r_[np.ones(14), np.full(10, np.inf)]))
    assert "feasible in 12 of 12 runs against 2" in results.findings[1]
    assert "solve" not in " ".join(results.findings)


def test_columns_units_and_imbalances_are_shown_and_columns_change_no_table(tmp_path):
    plain = loaded(_finals(1, 10))
    plain = replace(plain, notes=(*plain.notes, Note("imbalance", "A ran on another host.")))
    columns = (Column("cost", "value"), Column("<host>", "not used: a host name"))
    described = replace(plain, columns=columns, design=plain.design.with_metric(unit="MB"))
    for name, records in ("plain", plain), ("described", described):
        results = reportgen.analyze(records)
        reportgen.render(results, tmp_path / name, format="html")
    assert results.findings[-1].endswith("A ran on another host.")
    assert re.search(r"&lt;host&gt;\W*not used: a host name", visible_text(tmp_path / "described"))
    assert "cost (MB)" in visible_text(tmp_path / "described")
    for table in (tmp_path / "plain/tables").iterdir():
        assert table.read_bytes() == (tmp_path / "described/tables" / table.name).read_bytes()
    again = reportgen.load(tmp_path / "described")
    assert (again.columns, again.metric) == (columns, described.metric)


def test_a_problem_on_which_every_run_failed_is_not_called_a_tie():
    negatives = analyzed(DATA / "trackers" / "google-benchmark").tables["negative"]
    (sentence,) = [text for text in negatives.query("kind == 'identical'")["text"] if "BM_broken" in text]
    assert "failed" in sentence
    assert "tie" not in sentence
