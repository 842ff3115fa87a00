"""Real tables that others wrote, with the options that each needs."""

import pandas as pd
import pytest

import reportgen
from reportgen.errors import ReportgenError
from tests.readers.reading import read
from tests.support import shared

SCMAMP = "scmamp/inst/loading_tests/"
CEC = {"wide": "runs", "pattern": "{algorithm}/M/M-{problem}-D-{dimension}.txt"}
MAXSAT = {"columns": "evaluations,ns,cost", "pattern": "{algorithm}/{problem}/*_{run}.txt"}
FILO = {"columns": "cost,seconds", "pattern": "{algorithm}/{problem}.txt_seed-{run}.out"}
SHEETS = {"wide": "runs", "rows": "problems"}


def rows_of(name, **options):
    logs = read(shared(f"public/{name}"), **options).logs
    return pd.concat([log.rows.assign(log=place) for place, log in enumerate(logs)])


@pytest.mark.parametrize(
    ("name", "options", "algorithms", "problems", "runs"),
    [
        ("fuzzbench-small", {}, 2, 2, 16),
        ("jmetal", {"where": "IndicatorName=HV"}, 3, 16, 1200),
        ("wide-garcia2010", {"wide": "algorithms"}, 4, 24, 96),
        (SCMAMP + "rgg_complete_experiment.out", {"problem": "Size,Radius"}, 8, 30, 7200),
        (SCMAMP + "comparison_files", {"wide": "algorithms"}, 8, 30, 7200),
        (SCMAMP + "experiment_files", {"columns": "value", "pattern": "rgg_{problem}_{algorithm}.out"}, 8, 2, 480),
        ("dopamine/atari", {}, 6, 3, 90),
        ("dopamine/mujoco", {}, 1, 5, 25),
        ("sb3-progress", {}, 2, 1, 2),
        ("cec2017-maes", CEC, 5, 30, 141 * 30 + 9 * 15),
        ("optuna-csv", {}, 1, 1, 1),
        ("nevergrad", {}, 80, 6, 937),
        ("mealpy", {"wide": "runs", "pattern": "{algorithm}/{problem}_convergence.csv"}, 4, 4, 160),
        ("mealpy/best_fit", {"wide": "problems"}, 4, 20, 800),
        ("home-maxsat", MAXSAT, 3, 6, 360),
        ("home-vrp-filo", FILO, 3, 2, 300),
        ("home-excel-pso/result-d=30.xlsx", SHEETS, 99, 10, 24_750),
        ("home-excel-pso/all.xlsx", SHEETS | {"exclude": ["Wilcoxon", "Friedman"]}, 103, 10, 24_750 + 4 * 510),
    ],
)
def test_counts(name, options, algorithms, problems, runs):
    found = rows_of(name, **options)[["algorithm", "problem", "run", "log"]].drop_duplicates()
    assert (found["algorithm"].nunique(), found["problem"].nunique(), len(found)) == (algorithms, problems, runs)


def test_medians_are_the_authors():
    medians = rows_of("jmetal", where="IndicatorName=HV").groupby(["problem", "algorithm"])["value"].median()
    theirs = pd.read_csv(shared("public/jmetal/latex/statistical/Median-HV.csv"), sep="\t", index_col=0).stack()
    assert medians.to_dict() == pytest.approx(theirs.to_dict())


def test_wide_and_long_forms_agree():
    wide = rows_of(SCMAMP + "rgg_complete_comparison.out", problem="Size,Radius", wide="algorithms")
    long = rows_of(SCMAMP + "rgg_complete_experiment.out", problem="Size,Radius")
    assert sorted(wide.to_numpy().tolist()) == sorted(long.to_numpy().tolist())


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("home-vrp-filo/b/summary.csv", {}, "stacked"),
        ("home-vrp-filo/b-filo0/summary.csv", SHEETS, "stacked"),
        (SCMAMP + "rgg_complete_experiment.out", {}, "'Size', 'Radius'"),
        (SCMAMP + "rgg_complete_comparison.out", {"wide": "algorithms"}, "--problem Size,Radius"),
        ("home-maxsat", {"columns": MAXSAT["columns"]}, MAXSAT["pattern"]),
    ],
)
def test_refusals(name, options, cause):
    with pytest.raises(ReportgenError) as caught:
        reportgen.load(shared(f"public/{name}"), **options)
    assert cause in str(caught.value)
