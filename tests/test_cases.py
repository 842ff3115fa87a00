"""Small inputs on which comparisons of algorithms are known to go wrong."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pypdf import PdfReader

import reportgen
from reportgen.cli import main
from tests.studies import (
    analyzed,
    changed,
    claimed,
    clock,
    descent,
    every,
    finals,
    from_effort,
    random_search,
    simulated,
    snapshots,
    traces,
)

TEN = np.arange(10.0)


def built(table, folder, **options):
    """The results, and the page."""
    results = reportgen.build(table, folder / "report", **{"format": "html", "jobs": 1} | options)
    return results, (folder / "report" / "report.html").read_text("utf-8")


def words(page):
    return html.unescape(re.sub(r"<(script|style).*?</\1>|<[^>]+>", " ", page, flags=re.DOTALL))


def test_a_constant_pair_is_identical_and_the_others_are_analysed():
    tests = analyzed(finals({"A": [1] * 10, "B": [1] * 10, "C": TEN + 2})).tables["tests"]
    assert tests["verdict"].tolist() == ["identical", "a", "a"]
    assert tests.loc[0, ["mann_whitney_p_a", "mann_whitney_p_b", "p_grid", "prob_a_better"]].tolist() == [1, 1, 1, 0.5]


def test_the_same_set_of_values_can_hold_a_clear_win():
    assert claimed(analyzed(finals({"A": [0] * 19 + [1], "B": [0] + [1] * 19}))) == {("A", "B")}


@pytest.mark.parametrize(("a", "na", "b", "nb"), [(0, 5, 0, 8), (5, 5, 8, 8), (1, 14, 1, 13)])
def test_degenerate_success_counts_give_valid_p_values(a, na, b, nb):
    table = finals({"A": np.arange(na) < a, "B": np.arange(nb) < b}, "solved").assign(seconds=10.0)
    results = analyzed(table)
    p = results.tables["tests"].filter(regex="^(taillard|boschloo|fisher|p_grid)").to_numpy(float)
    assert p.size and ((p >= 0) & (p <= 1)).all()
    assert results.tables["tests"]["u_p_a"].dropna().between(0, 1).all()
    assert not claimed(results)


def test_ties_at_one_effort_leave_the_raw_p_at_another_alone():
    first = {"A": [11, 12, 13, 15, 18], "B": [14, 16, 17, 19, 20, 21, 22]}
    study = traces({name: [([1, 2], [x, x // 10]) for x in own] for name, own in first.items()})
    both = analyzed(study).tables["tests"]["mann_whitney_p_a"].tolist()
    alone = [analyzed(study[study["evaluations"] == e]).tables["tests"]["mann_whitney_p_a"][0] for e in (1, 2)]
    assert both == alone


def test_rounding_noise_is_a_tie():
    tests = analyzed(finals({"A": [300.0] * 10, "B": [300.00000000000006] * 10})).tables["tests"]
    assert tests["verdict"].tolist() == ["identical"]


def test_blank_padding_changes_nothing(tmp_path):
    values = {"A": TEN, "B": TEN[:6] + 4.5}
    pd.DataFrame({name: pd.Series(own) for name, own in values.items()}).to_csv(tmp_path / "wide.csv", index=False)
    wide = analyzed(tmp_path / "wide.csv", wide="algorithms", rows="runs", minimize=True).tables
    assert wide["summary"]["runs"].tolist() == [10, 6]
    columns = ["prob_a_better", "mann_whitney_p_a", "welch_p_a", "p_grid", "verdict"]
    pd.testing.assert_frame_equal(wide["tests"][columns], analyzed(finals(values)).tables["tests"][columns])


@pytest.mark.parametrize("lost", [np.inf, 1e300])
def test_a_diverged_run_ranks_worst_and_leaves_the_axes_readable(lost, tmp_path):
    results, page = built(finals({"A": [*(TEN[:9] + 20), lost], "B": TEN + 40}), tmp_path)
    assert results.tables["tests"]["prob_a_better"].tolist() == [0.9]
    listed = results.tables["negative"].query("kind == 'diverged'")
    assert listed["algorithm"].tolist() == ["A"] and "r9" in listed["text"].iloc[0]
    assert {"30", "40"} <= set(re.findall(r">([^<>]+)</text>", page))


@pytest.mark.parametrize("end", [0.0, -1e-3])
def test_zero_and_negative_values_beside_ten_decades_keep_an_axis(end, tmp_path):
    runs = [(10.0 ** np.arange(7), np.append(10.0 ** np.arange(8, -3, -2) * (1 + i / 10), end)) for i in range(8)]
    _, page = built(traces({"A": runs, "B": [(e, np.abs(v) * 3 + 1e-2) for e, v in runs]}), tmp_path)
    assert "0" in re.findall(r">([^<>]+)</text>", page)
    assert not re.search(r"""\b(d|points)="[^"]*(nan|inf)""", page)


def test_a_larger_budget_wins_nothing_past_the_horizon_of_the_others():
    makers = {"A": random_search(100), "B": random_search(100), "random": random_search(10_000)}
    results = analyzed(simulated(makers), target=1e-12)
    late = results.tables["tests"].query("effort > 100 and b == 'random'")
    assert set(late["verdict"]) == {"unobserved"}
    assert "never_solved" in set(results.tables["negative"]["kind"])


def test_a_larger_budget_wins_nothing_with_one_row_a_run():
    table = finals({"A": TEN + 20, "B": TEN + 40, "random": TEN}).assign(solved=False)
    table["evaluations"] = np.where(table["algorithm"] == "random", 10_000, 100)
    assert claimed(analyzed(table)) == {("A", "B")}


def _logged_twice(one, other):
    """The very same runs, logged in two ways."""
    return {
        name: [make(np.random.default_rng(seed)) for seed in range(30)] for name, make in (("A", one), ("B", other))
    }


def test_every_evaluation_against_every_500th():
    search = descent(5000, 0.001)
    assert not claimed(analyzed(traces(_logged_twice(search, snapshots(search, every(500, 5000))))))


def test_two_clocks_and_a_late_start():
    search = changed(descent(6000, 0.001), effort=lambda efforts: efforts / 100)
    fine, coarse = (snapshots(search, clock(interval, 60)) for interval in (0.1, 5))
    for other in coarse, from_effort(fine, 10):
        assert not claimed(analyzed(traces(_logged_twice(fine, other), "seconds")))


def test_the_better_algorithm_wins_on_cost_though_it_runs_longer():
    results = analyzed(finals({"quick": TEN + 20, "slow": TEN}).assign(seconds=[*(TEN + 1), *(TEN + 100)]))
    assert claimed(results) == {("slow", "quick")}
    assert len(results.tables["tests"]) == 1
    assert results.tables["runs"]["effort"].max() == 109
    assert "not tested" in results.tables["notes"].query("kind == 'effort'")["text"].iloc[0]


def test_one_short_algorithm_leaves_the_others_compared_to_the_end():
    makers = {name: random_search(2000, 10**i) for i, name in enumerate("ABCD")} | {"E": random_search(100)}
    end = analyzed(simulated(makers)).tables["tests"].query("effort == 2000 and b != 'E'")
    assert end["verdict"].tolist() == ["b"] * 6


def test_missing_runs_are_listed_and_lose_nothing():
    results = analyzed(finals({("f1", "A"): TEN, ("f1", "B"): TEN, ("f2", "A"): TEN}))
    assert not claimed(results)
    assert results.tables["summary"].query("problem == 'f2'")["algorithm"].tolist() == ["A"]
    gaps = results.tables["negative"].query("kind == 'missing_runs'")
    assert gaps[["problem", "algorithm"]].to_numpy().tolist() == [["f2", "B"]]


@pytest.mark.parametrize("second", ["runs.csv", "again.csv"])
def test_a_file_given_twice_counts_once(second, tmp_path):
    for name in "runs.csv", second:
        finals({"A": TEN, "B": TEN + 1}).to_csv(tmp_path / name, index=False)
    tables = analyzed([tmp_path / "runs.csv", tmp_path / second]).tables
    assert tables["summary"]["runs"].tolist() == [10, 10]
    assert tables["notes"]["text"].str.contains("twice|once|same").any()


def test_ten_runs_with_one_trace_count_once():
    run = (TEN + 1, 10 - TEN)
    results = analyzed(traces({"A": [run] * 10, "B": [(run[0], run[1] + 1 + i) for i in range(10)]}))
    assert set(results.tables["summary"].query("algorithm == 'A'")["runs"]) == {1}
    assert "seed" in results.tables["notes"].query("kind == 'copies'")["text"].iloc[0]
    assert not claimed(results)


def test_a_run_with_a_single_row_counts():
    runs = [([1, 5, 10], [9 + i, 5, 1 + i]) for i in range(3)]
    summary = analyzed(traces({"A": [*runs, ([1], [7])], "B": runs})).tables["summary"]
    assert summary.query("algorithm == 'A' and effort == 10")[["runs", "max"]].to_numpy().tolist() == [[4, 7]]


@pytest.mark.parametrize("runs", [5, 1])
def test_one_algorithm_or_one_run_is_described(runs, tmp_path):
    results, page = built(simulated({"A": random_search(100)}, runs), tmp_path)
    assert results.tables["tests"].empty and not results.tables["summary"].empty
    assert "compares no algorithms" in words(page)
    assert (tmp_path / "report/tables/claims.csv").read_text().startswith("problem,winner,loser")


def test_no_rows_is_an_error_with_its_cause(tmp_path):
    (tmp_path / "empty.csv").write_text("algorithm,run,cost\n")
    outcome = CliRunner().invoke(main, ["build", str(tmp_path / "empty.csv"), "-o", str(tmp_path / "out")])
    assert outcome.exit_code == 2
    assert "empty.csv" in outcome.stderr and re.search("no (rows|runs)", outcome.stderr)
    assert not (tmp_path / "out").exists()


def test_three_runs_a_side_can_show_nothing():
    results = analyzed(finals({"A": [1, 2, 3], "B": [11, 12, 13]}))
    assert not claimed(results)
    assert re.search(r"\b4 runs", " ".join(results.findings))


def test_negated_values_with_maximize_give_the_same_verdicts():
    table = simulated({"A": random_search(300, 5), "B": random_search(300)}, value="f")
    plain, negated = analyzed(table), analyzed(table.assign(f=-table["f"]), maximize=True)
    assert claimed(plain) == {("A", "B")}
    assert plain.tables["tests"]["verdict"].tolist() == negated.tables["tests"]["verdict"].tolist()


@pytest.mark.parametrize(("good", "poor"), ["AB", "BA"])
def test_with_equal_medians_the_ranks_name_the_winner(good, poor):
    results = analyzed(finals({good: [1] * 9 + [5] * 11, poor: [5] * 11 + [9] * 9}))
    assert results.tables["summary"]["median"].tolist() == [5, 5]
    assert claimed(results) == {(good, poor)}
    assert results.findings[0].startswith(f"{good} beats {poor}")


def test_dropping_a_third_algorithm_leaves_the_raw_test():
    orders = ["ABC"] * 3 + ["BCA"] * 2
    table = finals({(f"f{i}", name): TEN + 4 * order.index(name) for i, order in enumerate(orders) for name in order})
    three, two = (analyzed(t).tables["tests"].query("b == 'B'") for t in (table, table[table["algorithm"] != "C"]))
    assert three["mann_whitney_p_a"].tolist() == two["mann_whitney_p_a"].tolist()


@pytest.mark.slow
def test_sixty_algorithms_make_a_readable_report(tmp_path):
    results, page = built(finals({f"A{i}": TEN + 3 * i for i in range(60)}), tmp_path)
    assert len(results.tables["tests"]) == 60 * 59 // 2
    assert ("A0", "A59") in claimed(results)
    assert len(results.findings) <= 8
    assert not re.search(r"\bnan\b|p = 0\.000\b", words(page))


@pytest.mark.slow
def test_awkward_names_stay_as_typed_in_every_output(tmp_path):
    names = ["_base", "a$b$c", "50% & more", "<b>x</b>", "=1+1", "(μ,λ)-ES", "NA", "001", "../x"]
    names += ["w" * 79 + last for last in "ab"]
    finals({name: TEN + 5 * i for i, name in enumerate(names)}).to_csv(tmp_path / "runs.csv", index=False)
    results, page = built(tmp_path / "runs.csv", tmp_path, format=None)
    report = tmp_path / "report"
    assert set(results.tables["summary"]["algorithm"]) == set(names)
    assert all(name in words(page) for name in names) and "<b>x</b>" not in page
    written = pd.read_csv(report / "tables/summary.csv", dtype=str, keep_default_na=False)
    assert set(written["algorithm"]) == {"'=1+1", *names} - {"=1+1"}
    data = json.dumps(json.loads((report / "results.json").read_text("utf-8")), ensure_ascii=False)
    assert all(f'"{name}"' in data for name in names)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["report", "runs.csv"]
    if (report / "report.pdf").exists():
        text = "".join("".join(sheet.extract_text().split()) for sheet in PdfReader(report / "report.pdf").pages)
        assert [name for name in names if name.replace(" ", "") not in text] == []


def test_problems_are_in_natural_order():
    table = finals({(problem, name): TEN for problem in ("f10", "f2", "f1") for name in "AB"})
    assert analyzed(table).tables["tests"]["problem"].tolist() == ["f1", "f2", "f10"]
