"""Advice on options goes to the terminal, and the documents name options only in their provenance."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.model.records import Note
from reportgen.settings import OPTIONS, flag
from tests.analysis.baseline.test_gate import timings
from tests.commands import run, saved, small_study
from tests.studies import (
    analyzed,
    descent,
    every,
    finals,
    found_or_not,
    learning,
    random_search,
    simulated,
    until_target,
)
from tests.support import DATA

_OPTION = re.compile("|".join(rf"{flag(name)}\b" for name in OPTIONS))


def stops_early():
    return simulated({"A": random_search(100, 30), "B": random_search(100_000)}, 12, 2)


def with_gaps():
    table = timings(1)
    return table.assign(seconds=table["seconds"].mask((table["run"] == "r0") & (table["algorithm"] == "A")))


def many_problems():
    rng = np.random.default_rng(0)
    return finals({(f"p{i}", name): rng.normal(size=4) for i in range(110) for name in "AB"})


# Each study's runs, and its options.
STUDIES = {
    "traces": (small_study, {"within": "5%", "preset": "weekly"}),
    "stops_early": (stops_early, {}),
    "budget": (stops_early, {"budget": 1000, "at": "10,1000", "focus": "A", "independent": True}),
    "stops_at_a_level": (lambda: simulated({"A": until_target(descent(), 0.1), "B": descent()}, 8), {}),
    "target": (lambda: simulated({"A": until_target(descent(), 0.1), "B": descent()}, 8, 2), {"target": 0.1}),
    "learning": (lambda: simulated(dict.fromkeys("AB", learning(every(100, 900))), 5, value="reward"), {}),
    "paired": (lambda: timings(1).query("run != 'r0' or algorithm == 'A'"), {"paired": True, "margin": "1%"}),
    "gaps": (with_gaps, {"missing": "drop"}),
    "metrics": (lambda: timings(1).assign(peak_mb=lambda table: 9 / table["seconds"]), {"value": "seconds,peak_mb"}),
    "solved": (lambda: found_or_not({"A": np.arange(1.0, 11), "B": np.arange(10.0, 200, 19)}), {}),
    "many_problems": (many_problems, {}),
    "benchmarks": (lambda: DATA / "trackers" / "google-benchmark", {}),
    "coco": (lambda: DATA / "trackers" / "coco-biobj", {"exclude": "*.mdat"}),
}
# This week's runs against those of `timings(1)`, and the options.
WEEKS = {
    "renamed": (lambda: timings(2, names=["A", "B2"]), {}),
    "all_slower": (lambda: timings(2, {"A": 2, "B": 2}), {}),
    "nothing_in_common": (lambda: timings(2, names=["C"]), {"retired": ["A", "B"]}),
}


def options_named(folder):
    """The passages of the page and of the LaTeX that name an option, before the provenance."""
    page = (folder / "report.html").read_text("utf-8").partition('id="provenance"')[0]
    texts = [html.unescape(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", page))]
    for path in folder.rglob("*.tex"):
        source = re.sub(r"(?m)^%.*", "", path.read_text("utf-8")).partition("{Provenance}")[0]
        source = source.replace("Build each report with a --tex-prefix", "")  # LaTeX's errors go to the terminal.
        source = source.replace("Build this report with another --tex-prefix", "")
        texts.append(re.sub(r"\{\\kern[^}]*\}", "", source))
    return {text[max(found.start() - 60, 0) : found.end()] for text in texts for found in _OPTION.finditer(text)}


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_no_document_names_an_option(name, tmp_path):
    make, options = STUDIES[name]
    reportgen.build(make(), tmp_path, format=["html", "tex"], jobs=1, resamples=100, **options)
    assert not options_named(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", WEEKS)
def test_only_the_gates_comment_names_options(name, tmp_path):
    make, options = WEEKS[name]
    before, now = tmp_path / "before", tmp_path / "now"
    reportgen.build(timings(1), before, format="csv", jobs=1)
    results = reportgen.build(make(), now, baseline=before, preset="weekly", format="html,tex,md", jobs=1, **options)
    assert not options_named(now)
    assert _OPTION.findall(results.hints[0])[0] in (now / "report.md").read_text("utf-8")


def test_the_search_finds_an_option_in_each_document(tmp_path):
    reportgen.build(finals({"A": [1, 2]}), tmp_path, format=["html", "tex"], jobs=1, hardware="see --budget")
    assert options_named(tmp_path)
    (tmp_path / "report.html").write_text("")
    assert options_named(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "option", "answer"),
    [
        ("stops_early", "--budget", {"budget": 100_000}),
        ("stops_at_a_level", "--target", {"target": 0.1}),
        ("learning", "--track", {"track": "current"}),
        ("many_problems", "--margin", {"margin": "1%"}),
        ("many_problems", "--independent", {"independent": True}),
        ("many_problems", "--maximize", {"minimize": True}),
    ],
)
def test_a_hint_goes_away_once_it_is_answered(name, option, answer):
    table = STUDIES[name][0]()
    asked, answered = (analyzed(table, resamples=100, **options).hints for options in ({}, answer))
    assert any(option in hint for hint in asked)
    assert not any(option in hint and "All solved runs" not in hint for hint in answered)


def test_build_prints_the_hints_and_a_stored_report_keeps_them(tmp_path):
    logs, folder = saved(stops_early(), tmp_path / "runs.csv"), tmp_path / "report"
    printed = run("build", logs, "-o", folder, "--format", "csv").stdout
    hints = reportgen.analyze(reportgen.load(folder)).hints
    assert any("--maximize" in hint for hint in hints)
    assert printed.partition("\nHints\n")[2].splitlines()[: len(hints)] == [f"- {hint}" for hint in hints]
    assert not pd.read_csv(folder / "tables" / "notes.csv")["text"].str.contains(_OPTION).any()


def test_the_notes_of_an_older_report_have_no_hints():
    stored = json.loads((DATA / "report-v1" / "data" / "study.json").read_text("utf-8"))["notes"]
    assert stored
    assert reportgen.load(DATA / "report-v1").notes == tuple(Note(**note, hint="") for note in stored)
