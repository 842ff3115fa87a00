import re
from math import comb

import numpy as np
import pytest
from pypdf import PdfReader
from scipy.stats import binom

import reportgen
from tests.commands import run, saved, stored, table
from tests.simulation.searches import weeks_of_searches
from tests.studies import descent, every, finals, learning, random_search, simulated, snapshots, time_to_solve
from tests.studies import traces as long_table

SEARCH = random_search(1000)


@pytest.fixture
def gate(tmp_path):
    """Builds two weeks, checks the exit status, and returns what was said and changes.csv."""

    def build(before, now, status, *words):
        reportgen.build(before, tmp_path / "before", format="csv")
        words = "--baseline", tmp_path / "before", "--fail-on-regression", "--format", "csv", *words
        result = run("build", saved(now, tmp_path / "now.csv"), "-o", tmp_path / "now", *words, status=status)
        return result.output, None if status == 2 else table(tmp_path / "now", "changes")

    return build


def week(maker, seed, runs=20, **more):
    return simulated({"A": maker}, runs, seed=seed, **more)


def test_noise_passes(gate):
    said, changes = gate(week(SEARCH, 1), week(SEARCH, 2), 0)
    assert "no regression and no improvement" in said
    assert changes.empty


@pytest.mark.parametrize(("value", "sign"), [("cost", 1), ("accuracy", -1)])
def test_better_worse_added_and_removed_with_their_effects(gate, value, sign):
    low, high = sign * np.arange(10.0), sign * np.arange(20.0, 30)
    before = finals({("p", "A"): low, ("q", "A"): high, ("gone", "A"): low}, value)
    said, changes = gate(before, finals({("p", "A"): high, ("q", "A"): low, ("p", "B"): low}, value), 1)
    assert changes[["algorithm", "problem", "change", "prob_now_better"]].to_numpy().tolist() == [
        ["A", "p", "worse", "0"],
        ["A", "q", "better", "1"],
        ["B", "p", "added", ""],
        ["A", "gone", "removed", ""],
    ]
    numbers = changes.loc[0, ["before", "now", "p_grid"]].astype(float).tolist()
    assert numbers == pytest.approx([4.5 * sign, 24.5 * sign, 2 / comb(20, 10)])
    for part in "2 regressions and 1 improvement", "Added: B on p.", "The problem gone is gone.", "FAIL: ":
        assert part in said


def test_a_new_problem_is_named_once(gate):
    before = {("p", name): range(10) for name in "AB"}
    assert "Added: A and B on q." in gate(finals(before), finals(before | {("q", name): [1] for name in "AB"}), 0)[0]


def test_a_regression_alone_is_no_failure_without_the_gate(gate):
    gate(finals({"A": range(10)}), finals({"A": range(20, 30)}), 0, "--no-fail-on-regression")


@pytest.mark.parametrize(
    ("full", "short", "names"),
    [
        (SEARCH, random_search(50), {}),
        (snapshots(descent(), every(20, 1000)), snapshots(descent(), every(20, 200)), {}),
        (learning(every(500, 20_000)), learning(every(500, 3000)), {"effort": "steps", "value": "reward"}),
        (time_to_solve(10, 100), time_to_solve(10, 1), {"effort": "seconds", "value": "solved"}),
    ],
)
def test_a_version_that_quits_early_is_caught(gate, full, short, names):
    assert "worse" in set(gate(week(full, 1, **names), week(short, 2, **names), 1)[1]["change"])


def test_running_longer_or_logging_less_is_no_change(gate):
    assert gate(week(SEARCH, 1), week(random_search(50_000), 2), 0)[1].empty
    assert gate(week(descent(), 1), week(snapshots(descent(), every(250, 1000)), 2), 0)[1].empty


def test_another_direction_or_unit_is_refused(gate, tmp_path):
    assert "effort unit (evaluations)" in gate(week(SEARCH, 1), week(SEARCH, 2, effort="seconds"), 2)[0]
    assert "direction (lower is better)" in gate(finals({"A": [1, 2]}), finals({"A": [1, 2]}), 2, "--maximize")[0]
    assert not (tmp_path / "now").exists()


@pytest.mark.parametrize(("margin", "status"), [("2%", 0), ("2", 0), ("0.5%", 1), ("0.5", 1)])
def test_a_margin_lets_a_trivial_change_pass(gate, margin, status):
    noise = np.random.default_rng(0).normal(0, 0.1, (2, 20))
    said, changes = gate(finals({"A": 100 + noise[0]}), finals({"A": 101 + noise[1]}), status, "--margin", margin)
    assert changes[["change", "within_margin"]].to_numpy().tolist() == [["worse", "false" if status else "true"]]
    assert ("within the margin" in said) == (not status)


@pytest.mark.slow
@pytest.mark.parametrize(("runs", "problems", "words"), [(3, 1, []), (2, 2, []), (4, 1, ["--paired"])])
def test_too_few_runs_exit_3_and_the_number_named_suffices(gate, runs, problems, words):
    def weeks(count, worse):
        before, now = (week(descent(), seed, count, problems=problems) for seed in (1, 2))
        # Only the last effort of one problem differs, which is the hardest regression to show.
        last = (before["problem"] == "f1") & (before["evaluations"] == 1000)
        return before.assign(cost=before["cost"] - worse * last), now

    said, _ = gate(*weeks(runs, 0), 3, *words)
    needed = int(re.search(r"It needs (\d+) runs", said)[1])
    assert needed > runs
    gate(*weeks(needed, 0), 0, *words)
    gate(*weeks(needed, 1), 1, *words)


def test_a_baseline_with_nothing_in_common_does_not_pass(gate):
    before, now = finals({"A": range(10)}), finals({"B": range(10)})
    assert "A is gone" in gate(before, now, 1)[0]
    assert "nothing to compare" in gate(before, now, 3, "--retired", "A")[0]


def test_a_new_display_name_is_no_new_algorithm(gate):
    _, changes = gate(finals({"A": range(10)}), finals({"A": range(20, 30)}), 1, "--names", "A=Ours")
    assert changes[["algorithm", "change"]].to_numpy().tolist() == [["Ours", "worse"]]


@pytest.mark.slow
def test_history_takes_a_wildcard_in_order_of_weeks_and_without_itself(tmp_path):
    for number in 1, 2, 10:
        reportgen.build(finals({"A": [number - 1, number, number + 5]}), tmp_path / f"week{number}", format="csv")
    runs = saved(finals({"A": [7, 8, 9]}), tmp_path / "now.csv")
    for _ in range(2):
        run("build", runs, "--history", *sorted(tmp_path.glob("week*")), "-o", tmp_path / "week11", "--format", "html")
        assert stored(tmp_path / "week11")["settings"]["history"] == ["week1", "week2", "week10"]
    assert 'data-name="trend"' in (tmp_path / "week11" / "report.html").read_text("utf-8")
    trend = reportgen.analyze(reportgen.load(tmp_path / "week11")).analysis.trend
    assert trend.values.tolist() == [[1, 2, 10, 8]]


def test_a_trend_takes_the_last_window_of_the_episodes_of_finished_runs(tmp_path):
    numbers = np.arange(1.0, 201)
    runs = [(numbers[:end], numbers[:end] + run) for run, end in enumerate([200, 200, 200, 50, 50])]
    episodes = long_table({"A": runs}, "episode", "reward")
    reportgen.build(episodes, tmp_path, format="csv", track="current")
    trend = reportgen.analyze(reportgen.load(episodes, history=tmp_path, track="current")).analysis.trend
    assert trend.values.tolist() == [[199, 199]]


def test_adding_a_problem_is_no_trend(tmp_path):
    cells = {("p", "A"): [1, 2, 3], ("q", "A"): [10, 30, 20]}
    reportgen.build(finals(cells), tmp_path, format="csv")
    records = reportgen.load(finals(cells | {("new", "A"): [900, 901, 902]}), history=tmp_path)
    assert reportgen.analyze(records).analysis.trend.values == pytest.approx(np.array([[100, 100]]))


@pytest.mark.slow
@pytest.mark.parametrize(("algorithms", "problems"), [(6, 30), (2, 70)])
def test_very_many_changes_fit_on_two_pages(tmp_path, algorithms, problems):
    def study(seed):
        rng = np.random.default_rng(seed)
        return finals(
            {
                (f"a long name of problem {p + seed}", f"a long name of algorithm {a}"): rng.normal(
                    rng.normal(), 0.01, 10
                )
                for a in range(algorithms)
                for p in range(problems)
            }
        )

    old, look = tmp_path / "old", tmp_path / "look"
    reportgen.build(study(1), old, format="csv")
    # The appendix's many pages are left out, since typesetting them takes long.
    look.mkdir()
    (look / "custom.css").write_text("nav ~ section { display: none }")
    options = {"baseline": old, "history": old, "preset": "weekly", "paper": "letter", "templates": look}
    results = reportgen.build(study(2), tmp_path / "new", format="pdf", **options)
    assert len(results.tables["changes"]) > 100
    pages = [page.extract_text() for page in PdfReader(tmp_path / "new" / "report.pdf").pages]
    assert "Since the baseline" in pages[0]
    assert next(i for i, text in enumerate(pages) if "Appendix" in text) <= 2


@pytest.mark.slow
def test_the_gate_rarely_fails_on_noise_and_finds_a_tenfold_slowdown():
    """These few weeks show only a gross fault. `benchmarks/checks/test_gate.py` runs more."""
    failures, improvements, caught = weeks_of_searches(weeks=8, slowdowns=1)
    assert failures <= binom.ppf(0.95, 8, 0.05)
    assert improvements > 25  # of 30
    assert caught == 1
