"""The command that reads each set of real result files, and what it must find."""

import shlex
from contextlib import chdir

import pandas as pd
from click.testing import CliRunner

from reportgen.cli import main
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
# Only `benchmarks/checks/test_public_sets.py` builds these.
LARGE = ["aslib-tsp", "cec", "pso", "pso-all", "scmamp-wide", "scmamp-long", "scmamp-files"]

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


def tables_in(reports):
    """A function that gives a table of a set's report, which is built once, in the folder `reports`."""

    def of(name, file="runs"):
        if not (reports / name).exists():
            result = build(READ[name][0], reports / name)
            assert result.exit_code == 0, result.output
        names = dict.fromkeys(("algorithm", "problem", "run", "copy_of"), str)
        return pd.read_csv(reports / name / "tables" / f"{file}.csv", dtype=names).fillna({"problem": ""})

    return of
