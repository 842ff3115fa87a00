"""A pattern for the names in cells."""

from itertools import product

import pandas as pd
import pytest

from reportgen.errors import ReportgenError
from reportgen.readers.load import load_records
from reportgen.settings import Settings
from tests.readers.formats.test_timings import GOOGLE, OLD, PYTEST, load, unpacked, values
from tests.readers.trackers.test_table import load as load_tracked  # noqa: F401
from tests.readers.trackers.test_table import run

CLEANRL = "{problem}__{algorithm}__{run}__*"
COSTS = {key: 1.5 + place for place, key in enumerate(product(["ppo", "td_3"], ["ALE/Pong", "Ant-v4"], "12"))}
NAMES = {f"{problem}__{algorithm}__{seed}__170": cost for (algorithm, problem, seed), cost in COSTS.items()}


def frame(names=NAMES, heading="name", **columns):
    return pd.DataFrame({heading: list(names), **columns, "cost": list(names.values())})


def saved(table, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(path, index=False)
    return path


def left_out(records):
    return " ".join(note.text for note in records.notes if note.kind == "passed_over")


@pytest.mark.parametrize("heading", ["name", "run", "algorithm", "experiment", "logdir"])
def test_a_column_of_run_names(tmp_path, heading):
    table = frame(heading=heading)
    path = saved(table, tmp_path / "runs.csv")
    for given in (table, [str(path)], [str(tmp_path)]):
        records = load_records(given, Settings(pattern=CLEANRL))
        assert values(records) == COSTS
        assert records.settings.pattern == CLEANRL


def test_the_split_column_is_listed():
    columns = load_records(frame(), Settings(pattern=CLEANRL)).columns
    assert ["--pattern" in column.role for column in columns if column.name == "name"] == [True]


def test_traces_keep_their_run_names_where_the_pattern_gives_none():
    table = pd.concat([frame(heading="run", evaluations=1), frame(heading="run", evaluations=2)])
    runs = load_records(table, Settings(pattern="{problem}__{algorithm}__*__*")).runs
    assert sorted(runs["run"]) == sorted(NAMES)


def test_names_that_do_not_fit_are_listed_and_a_blank_one_is_an_error(tmp_path):
    path = saved(frame({"pilot": 0.5} | NAMES), tmp_path / "runs.csv")
    saved(frame({"other": 1.0}), tmp_path / "more.csv")
    records = load(tmp_path, pattern=CLEANRL)
    assert values(records) == COSTS
    assert "'pilot'" in left_out(records)
    assert "more.csv" in left_out(records)
    with pytest.raises(ReportgenError) as refused:
        load(saved(frame({"pilot": 0.5} | NAMES | {"": 3.0}), path), pattern=CLEANRL)
    assert refused.value.line == 11


def test_what_a_star_hides_is_not_merged():
    with pytest.raises(ReportgenError):
        load_records(frame(NAMES | {"Ant-v4__ppo__1__171": 0.25}), Settings(pattern=CLEANRL))


def test_a_column_of_the_same_role_is_not_overwritten():
    table = pd.concat([frame(problem="small"), frame({name: 2 * cost for name, cost in NAMES.items()}, problem="big")])
    with pytest.raises(ReportgenError) as question:
        load_records(table, Settings(pattern=CLEANRL))
    assert "problem (column)" in str(question.value)


def test_where_selects_by_the_parts_and_by_the_whole():
    for condition, count in {"algorithm=ppo": 4, "problem!=Ant-v4": 4, "name!=Ant-v4__ppo__1__170": 7}.items():
        assert len(load_records(frame(), Settings(pattern=CLEANRL, where=condition)).runs) == count


def test_two_columns_that_fit_are_asked_about():
    table = frame(parent="Ant-v4__sac__9__1")
    with pytest.raises(ReportgenError) as question:
        load_records(table, Settings(pattern=CLEANRL))
    assert values(load_records(table, Settings(**question.value.suggestions[0]))) == COSTS


def test_a_column_with_another_meaning_gives_way():
    table = frame({"de_1": 1.0, "cma_es_1": 2.0}, instance="berlin_52", host="node_1")
    expected = {("de", "berlin_52", "1"): 1.0, ("cma_es", "berlin_52", "1"): 2.0}
    assert values(load_records(table, Settings(pattern="{algorithm}_{run}"))) == expected


def test_a_name_with_two_readings_is_asked_about():
    with pytest.raises(ReportgenError) as question:
        load_records(frame({"de_bent_cigar": 1.0}), Settings(pattern="{algorithm}_{problem}"))
    assert {"pattern": "{algorithm}_{problem}_{problem}"} in question.value.suggestions


@pytest.mark.parametrize("ending", ["", " - cost"])
def test_the_headings_of_a_wide_table(tmp_path, ending):
    table = pd.DataFrame({"step": [1, 2]} | {name + ending: [99, cost] for name, cost in ({"x": 0} | NAMES).items()})
    for given in (table, [str(saved(table, tmp_path / "chart.csv"))]):
        records = load_records(given, Settings(pattern=CLEANRL, wide="runs", minimize=True))
        keys = records.runs[["algorithm", "problem", "run"]].itertuples(index=False, name=None)
        assert dict(zip(keys, records.value[1::2], strict=True)) == COSTS
        assert "'x'" in left_out(records)


def test_the_rows_of_a_wide_table():
    table = pd.DataFrame({"name": ["sphere-10", "sphere-30"], "de": [1.5, 2.5], "es": [3.5, 4.5]})
    records = load_records(table, Settings(pattern="{problem}-{dimension}", wide="algorithms", minimize=True))
    assert values(records)["es", "sphere 30D", "1"] == 4.5


def test_the_run_names_of_a_tracker(load_tracked):  # noqa: F811
    records = load_tracked([run(name) for name in ("pilot", *NAMES)], pattern=CLEANRL)
    assert set(records.runs[["algorithm", "problem", "run"]].itertuples(index=False, name=None)) == set(COSTS)
    assert "'pilot'" in left_out(records)


def test_the_folders_above_a_run_are_no_part_of_its_name(load_tracked):  # noqa: F811
    runs = [run(f"runs/{name}", path=f"store/runs/{name}") for name in NAMES]
    assert set(load_tracked(runs, pattern=CLEANRL).runs["problem"]) == {"Pong", "Ant-v4"}


SLASHED = {f"{algorithm}/{size}": 1.0 + size + len(algorithm) for algorithm in ("heap", "quick") for size in (1, 9)}


def test_paths_that_would_leave_nothing_to_compare_give_way(tmp_path):
    path = saved(frame(SLASHED), tmp_path / "results" / "runs.csv")
    for given in (path, path.parent):
        assert set(load(given, pattern="{algorithm}/{problem}").algorithms) == {"heap", "quick"}


def test_a_pattern_that_fits_both_is_asked_about(tmp_path):
    for age in ("old", "new"):
        saved(frame(SLASHED), tmp_path / age / "runs.csv")
    with pytest.raises(ReportgenError) as question:
        load(tmp_path, pattern="{algorithm}/{problem}")
    assert question.value.suggestions[0] == {"pattern": "name={algorithm}/{problem}"}
    assert set(load(tmp_path / "old", **question.value.suggestions[0]).algorithms) == {"heap", "quick"}
    for options in ({"pattern": "{algorithm}/{problem}", "ignore": "name"}, {"pattern": "{algorithm}/*.csv"}):
        problem = {} if "ignore" in options else {"problem": "name"}
        assert set(load(tmp_path, **options, **problem).algorithms) == {"old", "new"}


def test_paths_keep_their_meaning_beside_columns_that_mean_something_else(tmp_path):
    for name in ("de_1", "es_1"):
        table = frame({"berlin_52": 1.0, "eil_51": 2.0}, "instance", host=["node_1", "node_2"], mode="very_fast")
        saved(table, tmp_path / f"{name}.csv")
    assert set(load(tmp_path, pattern="{algorithm}_{run}").algorithms) == {"de", "es"}


def test_a_stray_file_that_fits_does_not_take_the_pattern(tmp_path):
    saved(frame({"de_1": 1.0, "es_1": 2.0}), tmp_path / "runs.csv")
    (tmp_path / "first_plot.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    assert set(load(tmp_path, pattern="{algorithm}_{run}").algorithms) == {"de", "es"}


@pytest.mark.parametrize("pattern", ["{algorithm}+{run}", "{algorithm}+{run}.txt"])
def test_a_pattern_that_fits_nothing_is_an_error(tmp_path, pattern):
    saved(frame(algorithm="de"), tmp_path / "runs.csv")
    for given in (tmp_path, GOOGLE, GOOGLE.parent / "coco-biobj"):
        with pytest.raises(ReportgenError, match="No file matches"):
            load(given, pattern=pattern)
    with pytest.raises(ReportgenError, match="--pattern"):
        load_records(frame(), Settings(pattern=pattern))


def test_the_names_of_benchmarks():
    assert values(load(PYTEST, pattern="test_sort[{algorithm}-{problem}]")) == values(load(PYTEST))
    records = load(OLD, pattern="BM_{algorithm}/{problem}")
    assert set(records.algorithms) == {"builtin", "heap"}
    assert "BM_broken" in left_out(records)
    named = load(f"old={OLD}", f"new={GOOGLE / 'new.json'}", pattern="{algorithm}/{problem}")
    assert set(named.algorithms) == {"old/BM_builtin", "old/BM_heap", "new/BM_builtin", "new/BM_heap"}
    with pytest.raises(ReportgenError, match="differ in 'file'"):
        load(GOOGLE, pattern="{algorithm}/{problem}")


@pytest.mark.parametrize("metric", ["real_time", "cpu_time"])
def test_the_truth_of_google_benchmark(tmp_path, metric):
    inputs, truth = unpacked("google-benchmark", tmp_path)
    expected = truth[truth["metric"] == metric].set_index(["algorithm", "problem", "run"])["value"].to_dict()
    expected = pytest.approx(expected, rel=1e-12)
    for given in (*inputs, inputs[0] / "bench.json"):
        assert values(load(given, value=metric, pattern="{algorithm}/{problem}")) == expected
    (inputs[0] / "VERSION.txt").unlink()
    assert values(load(inputs[0], value=metric, pattern="{algorithm}/{problem}")) == expected


def test_several_metrics_share_the_split_names():
    records = load(OLD, pattern="{algorithm}/{problem}", value="real_time,items_per_second")
    (further,) = records.further
    assert values(further).keys() == values(records).keys()
    assert (records.design.metric.maximize, further.design.metric.maximize) == (False, True)
