"""The reports of real result files, checked against facts that do not come from our readers."""

import json
import re
from contextlib import chdir

import pandas as pd
import pytest
from click.testing import CliRunner

from reportgen.cli import main
from tests.public_sets import LARGE, READ, REFUSED, SCMAMP, build, tables_in
from tests.studies import analyzed
from tests.support import shared

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return tables_in(tmp_path_factory.mktemp("reports"))


def test_no_set_is_left_out():
    commands = [*(arguments for arguments, *_ in READ.values()), *REFUSED]
    sets = {path.name for path in shared("public").glob("[!_]*/")}
    assert {re.split("[ /]", command)[0] for command in commands} == sets


@pytest.mark.parametrize("name", [name for name in READ if name not in LARGE])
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


def test_filo_files_equal_the_authors_summary(table):
    summary = pd.read_csv(shared("public/home-vrp-filo/b/summary.csv"), nrows=1, index_col=0)
    found = table("filo").query("algorithm == 'b' and problem == 'Antwerp1'")
    assert found["value"].tolist() == summary.iloc[0].dropna().tolist()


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
