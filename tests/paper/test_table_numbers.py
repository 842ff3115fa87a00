import numpy as np
import pytest

import reportgen
from reportgen import ReportgenError
from reportgen.writers.tex.cells import result_cells
from tests.studies import analyzed, descent, finals, simulated


def study(values, known):
    runs = finals(values)
    return analyzed(runs.assign(bks=runs["problem"].map(known).astype(float)))


def test_means_of_whole_numbers_all_have_one_decimal():
    values = {("p", "A"): [2966, 2972], ("p", "B"): [3000, 3500], ("q", "A"): [3173, 3330], ("q", "B"): [3213, 3300]}
    frame = study(values, {"p": 2966, "q": 3173}).table("gap", marks="none").to_frame()
    assert frame.loc[["p", "q"], ["Best known", "A best", "A mean", "B mean"]].to_numpy().tolist() == [
        ["2966", "2966", "2969.0", "3250.0"],
        ["3173", "3173", "3251.5", "3256.5"],
    ]


@pytest.mark.parametrize("keywords", [{}, {"digits": 3}, {"notation": "scientific"}])
def test_a_new_best_value_does_not_print_like_the_old_one(keywords):
    results = study({("p", "A"): [524.58, 530.11, 527.23], ("p", "B"): [524.61, 540.11, 560.17]}, {"p": 524.61})
    row = results.table("gap", **keywords).to_frame().loc["p"]
    assert row["A best"].endswith("*")
    assert (float(row["Best known"]), float(row["A best"][:-1])) == (524.61, 524.58)


def test_a_miss_does_not_print_like_a_hit_and_a_hit_has_no_negative_gap():
    results = study({("p", "A"): [300.02, 310.5], ("p", "B"): [299.9999, 299.9998]}, {"p": 300})
    row = results.table("gap", marks="none").to_frame().loc["p"]
    assert row[["A best", "A hits", "B gap %"]].tolist() == ["300.02", "0/2", "0.00"]


def test_the_average_row_is_that_of_the_report():
    values = {("p", "A"): [100, 110], ("q", "A"): [210, 230], ("zero", "A"): [0, 0], ("new", "A"): [5, 6]}
    results = study(values, {"p": 100, "q": 200, "zero": 0})
    table = results.table("gap")
    assert table.to_frame().loc["Average", ["A gap %", "A hits"]].tolist() == ["7.50", "0.5"]
    assert results.analysis.gaps.averaged == ("p", "q") and "2 problems" in table.caption


def test_the_ends_of_unequal_budgets_are_flagged():
    runs = simulated({"long": descent(1000, 0.01), "short": descent(50, 0.05)}, 8)
    runs = runs.assign(cost=100 + 100 * runs["cost"], bks=100)
    row = analyzed(runs).table("gap", marks="holm", against="long").to_frame().iloc[0]
    ends = runs.groupby(["algorithm", "run"], observed=True)["cost"].min().groupby("algorithm", observed=True).mean()
    number, mark = row["short mean"].split()
    assert float(row["long mean"]) == pytest.approx(ends["long"], abs=0.05)
    assert float(number[:-1]) == pytest.approx(ends["short"], abs=0.05)
    assert (number[-1], mark) == ("†", "+‡")


def test_final_values_of_unequal_efforts_say_so():
    runs = finals({"A": np.arange(8.0), "B": np.arange(8.0) + 10, "C": np.arange(8.0) + 20})
    results = analyzed(runs.assign(evaluations=np.where(runs["algorithm"] == "B", 100, 100_000)))
    assert "1,000 times" in results.table().caption
    assert "1,000 times" not in results.table(algorithms=["A", "C"]).caption


def test_a_stand_in_for_minus_infinity_is_named():
    runs = finals({"A": [-np.inf, -9.5], "B": [-3.5, -4.5]}, "log10_error")
    table = analyzed(runs, value="log10_error", minimize=True).table("best_mean_worst")
    best = float(table.to_frame()["A"].iloc[0].split()[0])
    assert best < -9.5 and f"{best:g}" in table.caption


def test_no_table_looks_past_the_budget():
    runs = simulated({"A": descent(300), "B": descent(300)}, 4, problems=2)
    results = analyzed(runs.assign(dimension=np.where(runs["problem"] == "f1", 2, 10)), budget="20D")
    with pytest.raises(ReportgenError, match=r"f1.* 40"):
        results.table(at=100, marks="none")


def test_quoted_means_are_those_of_the_table():
    values = {"A": [1234.5, 1234.7], "B": [1234.6, 1234.8], "C": [2000, 2001], "D": [1, np.inf]}
    [row] = result_cells(analyzed(finals(values))._report.context)
    assert [row[name].mean for name in "ABD"] == ["1,234.6", "1,234.7", "∞"]


def test_the_methods_name_gaps_and_published_results_only_where_there_are_some(tmp_path):
    (path := tmp_path / "published.csv").write_text("mean,sd,n\n105,2,30\n")
    runs = finals({"A": [100, 104, 107], "B": [103, 109, 111]})
    for name, table, options in ("plain", runs, {}), ("known", runs.assign(bks=100), {"reference": path}):
        reportgen.build(table, tmp_path / name, format="html", jobs=1, **options)
        methods = (tmp_path / name / "report.html").read_text().rpartition("analysed with reportgen")[2]
        assert ("A gap is" in methods, "published means" in methods) == (name == "known",) * 2


LARGE = 10**13


@pytest.mark.parametrize("cell", ["median_iqr", "mean_sd", "best_mean_worst"])
def test_large_whole_numbers_that_differ_do_not_print_alike(cell):
    values = {"A": LARGE, "B": LARGE + 1, "C": 3 * LARGE, "D": 3 * LARGE + 1}
    table = analyzed(finals({name: [value] * 4 for name, value in values.items()})).table(cell, marks="none")
    assert {name: float(text.split()[0]) for name, text in table.to_frame().iloc[0].items()} == values
    assert table.to_markdown().count("**1.0") == 1


def test_medians_between_large_whole_numbers_do_not_print_alike():
    results = analyzed(finals({"A": [LARGE, LARGE + 1], "B": [LARGE + 9, LARGE + 10]}))
    row = results.table(marks="none").to_frame().iloc[0]
    assert [float(text.split()[0]) for text in row] == pytest.approx([LARGE + 0.5, LARGE + 9.5], abs=0.5, rel=0)


def test_a_large_best_value_does_not_print_like_the_known_one_that_it_misses():
    results = study({("p", "A"): [LARGE + 1, 2 * LARGE], ("p", "B"): [3 * LARGE, 4 * LARGE]}, {"p": LARGE})
    row = results.table("gap", marks="none").to_frame().loc["p"]
    assert (float(row["Best known"]), float(row["A best"])) == (LARGE, LARGE + 1)


@pytest.mark.parametrize(
    ("marks", "facts"),
    [("report", ["permutation"]), ("holm", ["rank-sum", "Holm", "2 tests"]), ("holm_by_problem", ["each problem"])],
)
def test_a_caption_names_its_test_without_the_report(marks, facts):
    runs = simulated({"A": descent(200, 0.1), "B": descent(200, 0.01)}, runs=8, problems=2)
    caption = analyzed(runs, alpha=0.1).table(marks=marks, against="B").caption
    assert all(fact in caption for fact in (*facts, "against B", "0.1 level"))
    assert "report" not in caption and len(caption.split()) < 75
