import csv
import io
import re
import tarfile

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import reportgen
from reportgen import ReportgenError
from tests.studies import analyzed, descent, every, finals, simulated, snapshots, traces
from tests.support import shared
from tests.writers.latex import compiled, final_values, text_of

SHIFTS = {"A": 0, "B": 0.4, "C": 1.3, "D": -1.5, "E": 2, "F": 1}
# From cocopp 2.9.1: detERT([0.01]) and detSuccesses([0.01]) on functions 1, 7 and 21 in five dimensions.
COCOPP = {
    "DE": [(818.8, 15), (1349.6, 15), (6310.6, 5)],
    "ES": [(151.06666666666666, 15), (36240.0, 1), (10790.666666666666, 3)],
    "PSO": [(802.3571428571429, 14), (17606.0, 2), (5521.8, 5)],
    "RS": [(np.inf, 0)] * 3,
}


def plain_holm(p):
    adjusted, largest = {}, 0
    for place, key in enumerate(sorted(p, key=p.get)):
        adjusted[key] = largest = min(1, max(largest, (len(p) - place) * p[key]))
    return adjusted


def adjusted_p(table):
    return {(row.problem.name, name): c.p for row in table._decided.rows for name, c in row.cells.items() if c.mark}


@pytest.fixture(scope="module")
def six():
    """One problem has ties, one has failed runs, and one has few runs."""
    rng = np.random.default_rng(0)
    runs = {
        (f"f{i}", name): np.exp(rng.normal(shift, 1, 7 if i == 3 else 12)) * 10.0 ** (-4 * i)
        for i in range(4)
        for name, shift in SHIFTS.items()
    }
    runs |= {("f0", name): runs["f0", name].round() for name in SHIFTS}
    runs["f1", "B"][:2] = np.inf
    return runs, analyzed(finals(runs))


@pytest.fixture(scope="module")
def descents():
    makers = {"A": descent(300, 0.01), "B": descent(300, 0.03), "short": descent(50, 0.01)}
    runs = simulated(makers, 10).assign(dimension=2)
    return runs, analyzed(runs)


def test_cells_are_the_means_and_deviations_in_one_format(six):
    runs, results = six
    frame = results.table(cell="mean_sd", notation="scientific", digits=3, marks="none", against="A").to_frame()
    assert list(frame.columns) == list(SHIFTS) and list(frame.index[:4]) == ["f0", "f1", "f2", "f3"]
    for cell, own in runs.items():
        expected = f"{own.mean():.2e} ± {own.std(ddof=1):.2e}" if np.isfinite(own).all() else "∞ (2 failed)"
        assert frame.loc[cell] == expected
    ranks = stats.rankdata([[runs[f"f{i}", name].mean() for name in SHIFTS] for i in range(4)], axis=1).mean(axis=0)
    assert frame.iloc[-1].tolist() == [f"{rank:.2f}" for rank in ranks]
    assert f"{runs['f2', 'A'].mean():.2E}".replace("-", "−") in (
        results.table("mean_sd", notation="scientific_upper").to_markdown()
    )


@pytest.mark.parametrize("marks", ["holm", "holm_by_problem"])
def test_holm_marks_agree_with_scipy(six, marks):
    runs, results = six
    tests = {cell: stats.mannwhitneyu(own, runs[cell[0], "A"]) for cell, own in runs.items() if cell[1] != "A"}
    families = [list(tests)] if marks == "holm" else [[(f"f{i}", name) for name in "BCDEF"] for i in range(4)]
    expected = {k: p for family in families for k, p in plain_holm({k: tests[k].pvalue for k in family}).items()}
    table = results.table(marks=marks, against="A")
    assert adjusted_p(table) == pytest.approx(expected)
    signs = {
        cell: "∘" if expected[cell] > 0.05 else "+" if test.statistic < len(runs[cell]) ** 2 / 2 else "−"
        for cell, test in tests.items()
    }
    frame = table.to_frame()
    assert {cell: frame.loc[cell].split()[-1][0] for cell in tests} == signs and set(signs.values()) == set("+∘−")
    for name in "BCDEF":
        own = [signs[f"f{i}", name] for i in range(4)]
        assert frame[name].iloc[-2] == "/".join(str(own.count(sign)) for sign in "+∘−")


def test_few_tied_runs_get_the_exact_test_and_a_single_run_none():
    table = analyzed(finals({"A": [0, 0, 0.5], "B": [1, 1, 2], "C": [9]})).table(marks="holm", against="A")
    assert adjusted_p(table) == pytest.approx({("", "B"): 0.1}) and table._decided.too_few_runs


def test_runs_without_a_result_cannot_make_a_winner():
    runs = finals({"A": np.arange(20.0) + 100, "B": np.arange(20.0)}).assign(status="ok")
    runs.loc[30:, ["cost", "status"]] = np.nan, "running"
    assert analyzed(runs).table(marks="holm", against="A").to_frame()["B"].iloc[0].endswith("§ ∘")


def test_a_mean_that_contradicts_its_mark_is_flagged_with_the_medians():
    table = analyzed(finals({"A": np.arange(100.0, 121), "B": [*range(20), 1e5]})).table("mean_sd", against="A")
    assert table.to_frame()["B"].iloc[0].endswith("+¶") and re.search(r"10\.00 .* 110\.0", table.caption)


def test_off_the_grid_values_are_of_that_effort_and_the_report_has_no_verdict(descents):
    runs, results = descents
    frame = results.table("mean_sd", at="68.5D", marks="holm", digits=9, against="A").to_frame()
    means = runs[runs["evaluations"] == 137].groupby("algorithm", observed=True)["cost"].mean()
    assert [float(frame[name].iloc[0].split()[0]) for name in "AB"] == pytest.approx(means[["A", "B"]].tolist())
    assert frame["B"].iloc[0].endswith("+")
    assert frame["short"].iloc[0].endswith("† ∘")  # Its last values are all worse, but it cannot lose unobserved.
    with pytest.raises(ReportgenError, match="no verdict at 137"):
        results.table(at=137)


def test_on_the_grid_marks_are_the_verdicts_of_that_effort():
    rng, efforts = np.random.default_rng(0), [1, 10, 100]
    curves = {"A": [9, 8, 1], "B": [5, 4, 3]}
    results = analyzed(
        traces({k: [(efforts, v + rng.random()) for _ in range(12)] for k, v in pd.DataFrame(curves).items()})
    )
    assert [results.table(at=at, against="A").to_frame()["B"].iloc[0][-1] for at in (10, 100)] == ["+", "−"]


def test_between_snapshots_the_numbers_are_flagged():
    makers = {name: snapshots(descent(300), every(100, 300)) for name in "AB"}
    results = analyzed(simulated(makers, 5, value="best_so_far"))
    assert ["†" in results.table(at=at, marks="none").to_frame().iloc[0, 0] for at in (150, 200)] == [True, False]


@pytest.mark.parametrize(
    "keywords",
    [
        *({"cell": cell} for cell in ("gap", "solved", "ert", "mode")),
        *({"at": 5}, {"digits": 0}, {"by": "dimension"}, {"against": "Z"}, {"problems": "g*"}, {"metric": "time"}),
    ],
)
def test_what_the_study_cannot_give_is_refused(six, keywords):
    with pytest.raises(ReportgenError):
        six[1].table(**keywords)


def test_marks_that_would_mislead_are_refused(descents):
    runs = final_values("ABC", ["f"], 5)
    for results, keywords in [
        (analyzed(runs, paired=True), {"marks": "holm"}),
        (analyzed(runs, focus="A"), {"against": "B"}),
        (descents[1], {"cell": "ert", "marks": "report"}),
        (descents[1], {"at": 301, "marks": "holm"}),
    ]:
        with pytest.raises(ReportgenError):
            results.table(**keywords)


@pytest.mark.slow
def test_running_times_agree_with_cocopp(tmp_path):
    with tarfile.open(shared("bbob/coco.tar.xz")) as archive:
        wanted = [each for each in archive if re.search(r"_f(1|7|21)[._]", each.name.rpartition("/")[2])]
        archive.extractall(tmp_path, wanted, filter="data")
    results = analyzed(sorted((tmp_path / "coco").iterdir()), where="dimension=5", resamples=100)
    frame = results.table("ert", target=0.01, digits=12).to_frame()
    for name, expected in COCOPP.items():
        printed = [re.fullmatch(r"(.*) \((\d+)/\d+\)", cell.replace("∞", "inf")).groups() for cell in frame[name][:3]]
        assert np.array(printed, float) == pytest.approx(np.array(expected))


def test_gaps_have_their_average_and_mark_a_new_best():
    runs = {("p", "A"): [98, 100, 105], ("p", "B"): [103, 110, 117], ("q", "A"): [200, 204, 208]}
    runs["q", "B"] = [210, 220, 230]
    frame = finals(runs).assign(bks=[100] * 6 + [200] * 6).pipe(analyzed).table("gap", marks="none").to_frame()
    assert frame.loc["p", ["Best known", "A best", "A gap %", "A hits"]].tolist() == ["100", "98*", "1.00", "2/3"]
    assert frame.loc["Average", ["A gap %", "B gap %"]].tolist() == ["1.50", "10.00"]


def test_published_results_are_marked_from_their_side_and_stay_out_of_the_summary(tmp_path):
    (tmp_path / "paper.csv").write_text("algorithm,problem,mean,sd,n\nX,f,-50,1,30\nX,g,50,1,30\n")
    results = analyzed(final_values("AB", ["f", "g"], 8), reference=tmp_path / "paper.csv")
    column = results.table("mean_sd").to_frame()["X (published)"]
    assert [cell[-3:] for cell in column] == ["[+]", "[−]", "", ""]


def test_blocks_have_their_own_summary_rows():
    runs = final_values("AB", ["f", "g"], 8)
    frame = analyzed(pd.concat([runs.assign(dimension=10), runs.assign(dimension=2, cost=-runs["cost"])]))
    frame = frame.table(by="dimension", against="A").to_frame()
    ranks = frame[frame.index.str.startswith("Mean rank")]
    assert list(ranks.index) == ["Mean rank (2D)", "Mean rank (10D)", "Mean rank"] and frame.index[0] == "f 2D"
    assert frame.loc["Wins/undecided/losses", "B"].split("/")[0] == frame.loc["Wins/undecided/losses", "B"][-1]


@pytest.mark.slow
def test_a_block_writes_files_in_which_names_stay_text(tmp_path):
    names = ["=1+1", "<b>x|y", 'a"_%&算']
    block = {"name": "own", "cell": "mean_sd", "caption": "50% <i>"}
    runs = final_values(names, ["@p", "q"], 5)
    results = reportgen.build(runs, tmp_path / "r", format="csv", tables=[block], tex_prefix="x", jobs=1)
    head, first, *_ = csv.reader(io.StringIO((tmp_path / "r/paper/own.csv").read_text()))
    assert "'=1+1" in head and first[0] == "'@p"
    assert r"\<b\>x\|y" in (tmp_path / "r/paper/own.md").read_text()
    assert not re.search("<b>x|<i>", results.table(**block)._repr_html_())
    source = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{r/paper/own}\end{document}"
    (tmp_path / "p.tex").write_text(source)
    assert all(text in text_of(compiled(tmp_path / "p.tex")) for text in ("50%<i>", "<b>x|y", "[U+7B97]"))
    assert r"\label{x:tab:own}" in (tmp_path / "r/paper/own.tex").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("options", ["", "twocolumn"])
def test_a_long_and_wide_table_continues_and_keeps_every_cell(options, tmp_path):
    table = analyzed(final_values(SHIFTS, [f"f{i}" for i in range(30)], 3)).table("mean_sd", notation="scientific")
    source = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}\begin{{document}}{table.to_latex()}"
    (tmp_path / "p.tex").write_text(source + r"\end{document}")
    text = text_of(compiled(tmp_path / "p.tex")).replace("−", "-")
    assert all(cell.split()[0] in text for cell in table.to_frame().iloc[:30].to_numpy().ravel())


def test_six_algorithms_fit_across_a_page(six):
    assert six[1].table("mean_sd", notation="scientific", size="page").to_latex().count(r"\begin{tabular}") == 1
