"""The command that reads each set of real result files, checked against facts that do not come from our readers."""

import json
import re
import shlex
from contextlib import chdir

import pandas as pd
import pytest
from click.testing import CliRunner

from reportgen.cli import main
from tests.studies import analyzed
from tests.support import shared

SCMAMP = "scmamp/inst/loading_tests"
BY_ROWS = "--wide runs --rows problems --minimize"

# The command's arguments, and the numbers of algorithms, problems and runs that it must find.
READ = {
    "aslib-tsp": ("aslib-tsp", 4, 3106, 124_240),
    "cec": (
        "cec2017-maes --pattern '{algorithm}/M/M-{problem}-D-{dimension}.txt' --wide runs --rows efforts --minimize"
        " --efforts 1000,2000,3000,5000,10000,20000,30000,40000,50000,60000,70000,80000,90000,100000",
        *(5, 30, 141 * 30 + 9 * 15),
    ),
    "coco-biobj": ("coco-biobj-refuse", 1, 15, 150),
    "coco-new": ("coco-new", 3, 12, 378),
    "coco-old": ("coco-old", 1, 18, 300),
    "atari": ("dopamine/atari", 6, 3, 90),
    "mujoco": ("dopamine/mujoco", 1, 5, 25),
    "fuzzbench-1": ("fuzzbench-small/bug_experiment_1_df.csv", 2, 2, 8),
    "fuzzbench-2": ("fuzzbench-small/bug_experiment_2_df.csv", 2, 2, 8),
    "pso": (f"home-excel-pso/result-d=30.xlsx {BY_ROWS} --focus MPSO", 99, 10, 99 * 250),
    "pso-all": (
        f"home-excel-pso/all.xlsx {BY_ROWS} --focus abc --exclude Wilcoxon --exclude Friedman --exclude '?statistic'",
        *(103, 10, 99 * 250 + 4 * 510),
    ),
    "maxsat": (
        "home-maxsat --pattern '{algorithm}/{problem}/*_{run}.txt' --columns evaluations,nanoseconds,unsatisfied"
        " --value unsatisfied",
        *(3, 6, 360),
    ),
    "filo": ("home-vrp-filo --pattern '{algorithm}/{problem}.txt_seed-{run}.out' --columns cost,seconds", 3, 2, 300),
    "hyperfine": ("hyperfine", 2, 1, 6),
    "ioh-json": ("ioh-json", 2, 2, 60),
    "ioh-json-split": ("ioh-json-split", 2, 2, 25),
    "ioh-legacy": ("ioh-legacy", 1, 3, 30),
    "jmetal": ("jmetal --where IndicatorName=HV", 3, 16, 1200),
    "marl-eval": ("marl-eval", 2, 3, 60),
    "mealpy": ("mealpy --pattern '{algorithm}/{problem}_convergence.csv' --wide runs --rows efforts", 4, 4, 160),
    "mealpy-final": ("mealpy --pattern '{algorithm}_best_fit.csv' --wide problems --rows runs --minimize", 4, 20, 800),
    "nevergrad": ("nevergrad --focus DE", 80, 6, 937),
    "optuna-csv": ("optuna-csv --maximize", 1, 1, 1),
    "optuna-sqlite": ("optuna-sqlite", 2, 1, 2),
    "pytest-benchmark": ("pytest-benchmark", 3, 4, 11),
    "sb3-monitor": ("sb3-monitor-tb --pattern '{problem}_{algorithm}/*.monitor.csv'", 3, 2, 6),
    "sb3-events": (
        "sb3-monitor-tb --pattern '{problem}_{algorithm}/*/PPO_{run}/*' --value rollout/ep_rew_mean --maximize",
        *(3, 1, 3),
    ),
    "sb3-progress": ("sb3-progress", 2, 1, 2),
    "scmamp-wide": (
        f"{SCMAMP}/rgg_complete_comparison.out --wide algorithms --problem Size,Radius --maximize",
        *(8, 30, 7200),
    ),
    "scmamp-long": (
        f"{SCMAMP}/rgg_complete_experiment.out --value Evaluation --problem Size,Radius --maximize",
        *(8, 30, 7200),
    ),
    "scmamp-files": (
        f"{SCMAMP}/comparison_files --pattern 'rgg_size_{{problem}}_r_{{problem}}.out' --wide algorithms --maximize",
        *(8, 30, 7200),
    ),
    "scmamp-headerless": (
        f"{SCMAMP}/experiment_files --pattern 'rgg_size_{{problem}}_r_{{problem}}_{{algorithm}}.out'"
        " --columns value --maximize",
        *(8, 2, 480),
    ),
    "garcia": ("wide-garcia2010 --wide algorithms --rows problems --maximize", 4, 24, 96),
}

REFUSED = {
    "coco-bestalg-refuse": "artificial best algorithm",
    "ioh-multiobj-refuse": "multi-objective",
    "scmamp/data/data_gh_2008.RData": "R data file",
    "home-vrp-filo/b/summary.csv": "stacked below the first",
    "optuna-csv": "--minimize",
}


def build(arguments, output):
    with chdir(shared("public")):
        command = ["build", *shlex.split(arguments), "--format", "csv", "--jobs", "1", "-o", str(output)]
        return CliRunner().invoke(main, command, catch_exceptions=False)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """A table of a set's report, which is built once."""
    reports = tmp_path_factory.mktemp("reports")

    def of(name, file="runs"):
        if not (reports / name).exists():
            result = build(READ[name][0], reports / name)
            assert result.exit_code == 0, result.output
        names = dict.fromkeys(("algorithm", "problem", "run", "copy_of"), str)
        return pd.read_csv(reports / name / "tables" / f"{file}.csv", dtype=names).fillna({"problem": ""})

    return of


def test_no_set_is_left_out():
    commands = [*(arguments for arguments, *_ in READ.values()), *REFUSED]
    sets = {path.name for path in shared("public").glob("[!_]*/")}
    assert {re.split("[ /]", command)[0] for command in commands} == sets


@pytest.mark.parametrize("name", READ)
def test_counts(table, name):
    runs = table(name)
    assert (runs["algorithm"].nunique(), runs["problem"].nunique(), len(runs)) == READ[name][1:]


@pytest.mark.parametrize("arguments", REFUSED)
def test_refusals_name_the_cause(arguments, tmp_path):
    result = build(arguments, tmp_path / "report")
    assert result.exit_code == 2
    assert REFUSED[arguments] in result.stderr


def test_coco_runs_end_as_their_index_says(table):
    text = "\n".join(path.read_text() for path in shared("public/coco-new").rglob("*.info"))
    expected = [(int(total), float(value)) for total, value in re.findall(r":(\d+)\|([^,\s]+)", text)]
    runs = table("coco-new")
    found = [(effort, float(f"{value:.1e}")) for effort, value in zip(runs["effort"], runs["value"], strict=True)]
    assert sorted(found) == sorted(expected)


def test_ioh_runs_end_at_their_best_and_not_at_their_last_row(table):
    indexes = [json.loads(path.read_text()) for path in shared("public/ioh-json").rglob("*.json")]
    best = [run["best"]["y"] for index in indexes for scenario in index["scenarios"] for run in scenario["runs"]]
    assert sorted(table("ioh-json")["value"]) == pytest.approx(sorted(best), abs=1e-9)
    assert set(table("ioh-legacy")["value"]) == {100}


def test_jmetal_medians(table):
    medians = table("jmetal", "summary").query("problem == 'DTLZ1'").set_index("algorithm")["median"].to_dict()
    assert medians == pytest.approx({"NSGAII": 0.489645112756202, "SMPSO": 0.4943848737813693, "AutoNSGAII": 0})


def test_published_mean_ranks(table):
    scores = table("garcia").pivot(index="problem", columns="algorithm", values="value")
    assert sorted(scores.rank(axis=1, ascending=False).mean()) == pytest.approx(
        [1.7708, 2.4792, 2.4792, 3.2708], abs=1e-4
    )


def test_hyperfine_means(table):
    assert table("hyperfine", "summary")["mean"].tolist() == pytest.approx([11.6148, 11.5544], abs=1e-4)


def test_aslib_timeouts(table):
    runs = table("aslib-tsp")
    assert runs.loc[runs["solved"] == 0, "effort"].tolist() == [3600] * 11_934


def test_filo_files_equal_the_authors_summary(table):
    summary = pd.read_csv(shared("public/home-vrp-filo/b/summary.csv"), nrows=1, index_col=0)
    found = table("filo").query("algorithm == 'b' and problem == 'Antwerp1'")
    assert found["value"].tolist() == summary.iloc[0].dropna().tolist()


def test_the_layouts_of_scmamp_agree(table):
    wide, long, files = (table(f"scmamp-{layout}", "summary")["median"] for layout in ("wide", "long", "files"))
    assert wide.tolist() == long.tolist() == files.tolist()


def test_the_identical_trials_of_mealpy_are_copies(table):
    files = list(shared("public/mealpy/convergence").rglob("*.csv"))
    assert all(len(pd.read_csv(path).T.drop_duplicates()) == 1 for path in files)
    assert table("mealpy")["copy_of"].notna().sum() == 9 * len(files) == 144


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("mealpy", ["--wide", "--minimize"]),
        ("home-excel-pso", ["--wide runs", "--minimize", "--exclude"]),
        ("home-maxsat", ["--columns", "--pattern", "--minimize"]),
        ("home-vrp-filo", ["--columns", "--pattern", "--minimize"]),
        ("cec2017-maes", ["--wide runs", "--pattern", "--minimize"]),
        ("wide-garcia2010", ["--wide algorithms", "--maximize"]),
        (f"{SCMAMP}/rgg_complete_experiment.out", ["'Size', 'Radius'", "--maximize"]),
    ],
)
def test_one_message_asks_for_all_that_a_bare_set_needs(name, options):
    with chdir(shared("public")):
        message = CliRunner().invoke(main, ["inspect", name]).stderr
    assert [option for option in options if option not in message] == []
    assert "Try:" not in message


def test_a_monitor_run_spends_the_steps_of_all_its_environments(table):
    files = shared("public/sb3-monitor-tb/CartPole-v1_2").glob("*.monitor.csv")
    steps = sum(pd.read_csv(path, skiprows=1)["l"].sum() for path in files)
    assert table("sb3-monitor").query("algorithm == '2' and problem == 'CartPole-v1'")["effort"].tolist() == [steps]


def test_five_seeds_decide_most_atari_comparisons(table):
    outcomes = table("atari", "pairs")["outcome"]
    assert len(outcomes) == 45
    assert outcomes.isin(["a", "b", "both"]).sum() >= 35


def test_two_formats_of_one_experiment_give_the_same_verdicts_and_none_before_the_searches_part():
    tidy, ioh = (analyzed(shared(f"bbob/{name}"), resamples=100).tables for name in ("tidy.csv.gz", "ioh.tar.xz"))
    assert tidy["pairs"]["outcome"].tolist() == ioh["pairs"]["outcome"].tolist()
    assert tidy["pairs"]["outcome"].isin(["a", "b", "both"]).sum() >= 125
    # RS, DE and PSO all sample uniformly for their first 20 evaluations. About 5% of the decided pairs may be false.
    early = tidy["claims"].query("winner != 'ES' and loser != 'ES' and effort_to <= 20")
    assert len(early.drop_duplicates(["problem", "winner", "loser"])) <= 0.05 * 125
