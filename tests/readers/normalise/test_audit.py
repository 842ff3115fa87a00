"""Every column has a role, or is shown to be harmless, or is asked about."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.errors import ReportgenError
from tests.studies import finals

NOISE = np.random.default_rng(0).random(24)
RUNS = finals({"A": NOISE[:12], "B": NOISE[12:]})


def question(table, **options):
    with pytest.raises(ReportgenError) as caught:
        reportgen.load(table, **options)
    return caught.value


@pytest.mark.parametrize(
    "columns",
    [
        {"lr": [0.1] * 7 + [0.01] * 5 + [0.1, 0.01] * 6},
        {"taille": [10, 20, 30] * 8},
        {"k2": ([5] * 8 + [9] * 4) * 2},
        {"variante": ["rapide", "lente"] * 12},
        {"version": ["1.9", "2.0"] * 12},
    ],
)
@pytest.mark.parametrize("ids", [True, False])
def test_a_setting_among_repeated_runs_is_asked_about(columns, ids):
    runs = (RUNS if ids else RUNS.drop(columns="run")).assign(**columns)
    (name,) = columns
    assert list(question(runs).candidates) == [name]
    assert len(reportgen.load(runs, parameter=name).algorithms) > 2
    assert len(reportgen.load(runs, ignore=name).runs) == 24


@pytest.mark.parametrize("cells", [[f"file{i}.tsp" for i in range(12)], range(100, 1300, 100)])
def test_problems_in_a_column_of_unknown_name_are_no_repetitions(cells):
    assert "arquivo" in question(RUNS.drop(columns="run").assign(arquivo=[*cells, *cells])).candidates


def test_a_setting_is_seen_across_the_files_of_single_runs(tmp_path):
    for number in range(4):
        (tmp_path / f"run{number}.csv").write_text(
            f"algorithm,evals,cost,sigma\nA,1,9,{number % 2 + 1}.5\nA,2,{number},{number % 2 + 1}.5\n"
        )
    assert question(tmp_path).candidates == {"sigma": ["1.5", "2.5"]}


@pytest.mark.parametrize(
    "columns",
    [
        {"host": ["alpha", "beta"] * 12},
        {"ran_on": ["node-01", "node-02"] * 12},
        {"when": ["2026-03-01", "2026-03-02"] * 12},
        {"time": pd.date_range("2026-03-01", periods=24, freq="min").astype(str)},
        {"gpu": [0, 1] * 12},
        {"seed": np.arange(24) * 7919},
        {"peak_mb": [100, 200] * 12},
        {"zeit": NOISE},
        {"vehicles": (NOISE * 4).astype(int) + 7},
        {"popsize": [10] * 12 + [50] * 12},
        {"lb": 2.5},
        {"status": "final"},
    ],
)
def test_harmless_columns_are_listed_with_the_reason(columns):
    roles = {column.name: column.role for column in reportgen.load(RUNS.assign(**columns)).columns}
    assert roles.pop(next(iter(columns))).startswith("not tested: " if "peak_mb" in columns else "not used: ")
    assert roles == {"algorithm": "algorithm", "run": "run", "cost": "value"}


def test_run_names_in_families_are_asked_about():
    runs = RUNS.assign(run=[f"{city}_{number}" for city in ("berlin", "paris") for number in range(6)] * 2)
    assert question(runs).candidates == {"run names": ["berlin_0", "paris_0"]}
    assert len(reportgen.load(runs, ignore="run names").runs) == 24


def test_a_best_known_value_called_best_is_not_taken_for_the_result():
    assert list(question(RUNS.assign(best=0.001)).candidates) == ["best", "cost"]


@pytest.mark.parametrize("names", [["best", "mean", "std"], ["best_cost", "avg_cost"], ["cost", "cost_std"]])
def test_statistics_of_one_quantity_are_asked_about(names):
    summary = pd.DataFrame(
        {"algorithm": ["A", "B"], "problem": "f", "evaluations": 1000} | dict.fromkeys(names, NOISE[:2])
    )
    assert list(question(summary).candidates) == names


@pytest.mark.parametrize(
    ("headings", "wide"),
    [
        ("cost_1 time_1 cost_2 time_2", "runs"),
        ("z_1 t_1 z_2 t_2", "runs"),
        ("DE_cost DE_time GA_cost GA_time", "algorithms"),
        ("DE DE_std GA GA_std", "algorithms"),
        ("mean_DE sd_DE mean_GA sd_GA", "algorithms"),
    ],
)
def test_families_of_columns_are_asked_about_and_the_suggestion_keeps_one(headings, wide):
    runs = pd.DataFrame(NOISE.reshape(6, 4), columns=headings.split()).assign(problem=list("uvwxyz"))
    error = question(runs, wide=wide, minimize=True)
    assert reportgen.load(runs, wide=wide, minimize=True, **error.suggestions[0]).value.tolist() == NOISE[::2].tolist()


def test_units_that_convert_are_converted_and_others_are_asked_about():
    runs = finals({"A": [900, 950], "B": [1.5, 2]}, "value")
    assert reportgen.load(runs.assign(unit=["ms", "ms", "s", "s"])).value.tolist() == [900, 950, 1500, 2000]
    assert reportgen.load(runs.assign(value=["900 ms", "950ms", "1.5 s", "2 s"])).value.tolist() == [
        900,
        950,
        1500,
        2000,
    ]
    assert "'ms/op', 'ops/s'" in question(runs.assign(u=["ms/op", "ms/op", "ops/s", "ops/s"])).problem


def test_one_run_id_with_different_results_in_two_files_is_asked_about(tmp_path):
    for name, shift in ("small", 0), ("large", 100):
        RUNS.assign(problem="f", cost=RUNS["cost"] + shift).to_csv(tmp_path / f"{name}.csv", index=False)
    assert "--pattern" in question(tmp_path).remedy
    assert len(reportgen.load(tmp_path, pattern="{problem}.csv").problems) == 2
    assert len(reportgen.load(tmp_path, pattern="*").runs) == 48


@pytest.mark.parametrize(
    ("headings", "value"), [("DE_cost DE_time GA_cost GA_time", "cost"), ("z_DE w_DE z_GA w_GA", "z")]
)
def test_the_name_of_the_value_picks_its_family(headings, value):
    runs = pd.DataFrame(NOISE.reshape(6, 4), columns=headings.split())
    records = reportgen.load(runs, wide="algorithms", value=value, minimize=True)
    assert (records.algorithms, records.value[:6].tolist()) == (("DE", "GA"), NOISE[::4].tolist())


def solver_runs(**columns):
    """One run a problem. B is quicker only on the first 17 problems, where the added columns mark it."""
    table = finals(
        {(f"p{i}", name): [5.0 + i if name == "A" else 0.1 if i < 17 else 99] for name in "AB" for i in range(20)},
        "time",
    )
    return table.assign(**{name: np.where(table["time"] < 1, bad, good) for name, (good, bad) in columns.items()})


@pytest.mark.parametrize(
    "columns",
    [{"Ende": ("erfolgreich", "Absturz")}, {"gelöst": ("si", "no")}, {"crashed": ("", "x")}, {"harte": (0, 3)}],
)
def test_a_column_that_sets_the_best_results_apart_is_asked_about(columns):
    error = question(solver_runs(**columns), value="time")
    assert list(error.candidates) == list(columns) and "--ok" in error.remedy


def test_an_amount_that_is_above_zero_where_the_cost_is_low_is_asked_about():
    runs = RUNS.assign(cost=NOISE + (RUNS["algorithm"] == "A"), overload=NOISE * (RUNS["algorithm"] == "B"))
    assert {"violation": "overload"} in question(runs).suggestions
    assert reportgen.load(runs, violation="overload").runs["status"].tolist() == ["ok"] * 12 + ["infeasible"] * 12


@pytest.mark.parametrize(
    "columns",
    [
        *(
            {name: [True] * 12 + [False] * 12}
            for name in ("fail_first", "allow_infeasible", "use_timeout", "use_valid")
        ),
        {"violation_weight": [10] * 12 + [0] * 12},
        {"criterion": ["squared_error"] * 12 + ["absolute_error"] * 12},
        {"search": ["first_fail"] * 12 + ["dom_wdeg"] * 12},
        {"random_state": np.arange(24) % 12 + 42},
        {"return_value": NOISE},
        {"units": [64] * 12 + [128] * 12},
        {"slurm_job_id": [7001, 7002] * 12},
        {"finished_at": ["2026-03-01T10:00", "2026-03-02T11:00"] * 12},
        {"comment": ["ok", "", ""] * 8},
    ],
)
def test_a_name_or_a_word_that_only_contains_an_outcome_loses_no_run(columns):
    assert set(reportgen.load(RUNS.assign(**columns)).runs["status"]) == {"ok"}


def test_a_few_round_efforts_among_runs_without_ids_are_settings():
    assert "epochs" in question(RUNS.drop(columns="run").assign(epochs=[10, 100] * 12), rows="runs").candidates


def test_a_column_may_give_each_problem_its_direction():
    runs = RUNS.assign(problem=["knapsack", "tour"] * 12, sense=["max", "min"] * 12).rename(
        columns={"cost": "objective"}
    )
    assert [each.metric.maximize for each in reportgen.load(runs).traces()] == [True, False]


def test_headings_in_different_units_are_converted(tmp_path):
    (tmp_path / "A.csv").write_text("run,time (ms)\n1,900\n")
    (tmp_path / "B.csv").write_text("run,time (s)\n1,2\n")
    assert reportgen.load(tmp_path).value.tolist() == [900, 2000]


@pytest.mark.parametrize(("name", "summary"), [("Mean ± SD", [1, 1]), ("Avg. time", [1, 1]), ("Yhteensä", None)])
def test_a_last_row_that_sums_up_the_others_is_no_problem(name, summary):
    values = NOISE[:10].reshape(5, 2)
    table = pd.DataFrame([*values, summary or values.sum(axis=0)], [*"uvwx", "max-cut", name], ["A", "B"])
    assert len(reportgen.load(table, wide="algorithms", minimize=True).problems) == 5


def test_the_time_to_best_is_in_the_unit_of_the_effort(tmp_path):
    (tmp_path / "A.csv").write_text("run,cost,time (s),time to best (ms)\n1,5,9,2000\n")
    (tmp_path / "B.csv").write_text("run,cost,time (ms),time to best\n1,6,8000,3000\n")
    assert list(reportgen.load(tmp_path).runs["best_at"]) == [2, 3]
    runs = pd.DataFrame({"algorithm": "A", "run": [1, 2, 3], "cost": [5, 6, 7], "time": [9, 8, 7000]})
    runs = runs.assign(time_to_best=[2, 3, 4000], time_unit=["s", "s", "ms"])
    assert list(reportgen.load(runs).runs["best_at"]) == [2, 3, 4]
