"""pytest-benchmark and Google Benchmark."""

import json
import shutil
import tarfile
from statistics import median

import pandas as pd
import pytest

from reportgen.errors import ReportgenError
from reportgen.readers.base import Outcome
from reportgen.readers.load import load_records
from reportgen.settings import Settings
from tests.readers.reading import copy, names, notes, outcomes, read
from tests.support import DATA, shared

PYTEST, GOOGLE = DATA / "trackers" / "pytest-benchmark", DATA / "trackers" / "google-benchmark"
CSV = DATA / "trackers" / "google-benchmark-other" / "sorts.csv"
OLD, NEW = GOOGLE / "old.json", GOOGLE / "new.json"
TESTS = sorted(f"test_sort[{algorithm}-{size}]" for algorithm in ("builtin", "heap") for size in (100, 1000))


def load(*inputs, **options):
    return load_records(list(map(str, inputs)), Settings(**options))


def values(records):
    keys = records.runs[["algorithm", "problem", "run"]].itertuples(index=False, name=None)
    return {key: value for key, value in zip(keys, records.value, strict=True) if not pd.isna(value)}


def changed(source, target, change=lambda data: None):
    data = json.loads(source.read_text())
    change(data)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(json.dumps(data))
    return target


def repetitions(path):
    return [each for each in json.loads(path.read_text())["benchmarks"] if each["run_type"] == "iteration"]


def unpacked(name, tmp_path):
    """An archive of the shared trackers as a folder and as a tar, and its truth."""
    with tarfile.open(shared(f"trackers/{name}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    path = next(tmp_path.rglob("truth.csv"))
    truth = pd.read_csv(path, dtype={"problem": str, "run": str})
    path.unlink()
    return [path.parent, shutil.make_archive(tmp_path / "packed", "tar", tmp_path, path.parent.name)], truth


def test_a_process_is_one_run_with_the_median_of_its_rounds():
    expected = {
        (each["params"]["algo"], str(each["params"]["n"]), str(run)): median(each["stats"]["data"])
        for run in (1, 2, 3)
        for each in json.loads((PYTEST / f"run{run}.json").read_text())["benchmarks"]
    }
    records = load(PYTEST)
    assert values(records) == expected
    assert not records.design.metric.maximize


def test_the_truth_of_pytest_benchmark(tmp_path):
    inputs, truth = unpacked("pytest-benchmark", tmp_path)
    expected = truth.groupby(["algorithm", "problem", "run"])["value"].median().to_dict()
    for given in inputs:
        assert values(load(given)) == pytest.approx(expected, rel=1e-12)
    (inputs[0] / "VERSION.txt").unlink()
    assert values(load(inputs[0], value="seconds")) == pytest.approx(expected, rel=1e-12)


def test_saved_summaries_give_one_run_each(tmp_path):
    saved = copy("trackers/pytest-benchmark-saved", tmp_path / ".benchmarks")
    (path,) = saved.rglob("*.json")
    benchmarks = json.loads(path.read_text())["benchmarks"]
    assert "data" not in benchmarks[0]["stats"]
    assert sorted(load(saved).value) == sorted(each["stats"]["median"] for each in benchmarks)
    changed(path, path.with_name("0002_baseline.json"))
    assert names(read(saved), "run") == ["1", "2"]
    changed(path, path.with_name("0003_faster.json"))
    assert (names(read(saved)), names(read(saved), "problem")) == (["baseline", "faster"], TESTS)


def test_with_named_inputs_each_benchmark_is_a_problem():
    reading = read(f"old={PYTEST / 'run1.json'}", f"old={PYTEST / 'run2.json'}", f"new={PYTEST / 'run3.json'}")
    assert (names(reading), names(reading, "problem")) == (["new", "old"], TESTS)
    assert sorted(map(len, reading.logs)) == [4, 8]


def test_parameters_are_columns():
    assert names(read(PYTEST, algorithm="n"), "problem") == ["builtin", "heap"]
    assert names(read(PYTEST, where="n>100"), "problem") == ["1000"]
    assert names(read(f"v2={PYTEST}", algorithm="algo")) == ["v2/builtin", "v2/heap"]
    assert names(read(PYTEST, algorithm="name")) == TESTS
    with pytest.raises(ReportgenError):
        load(PYTEST, problem="function")


@pytest.mark.parametrize("parameter", ["cost", "time", "success", "metric", "seed", "name", "seconds"])
def test_a_parameter_is_never_a_result(tmp_path, parameter):
    (tmp_path / "run1.json").write_text((PYTEST / "run1.json").read_text().replace('"n":', f'"{parameter}":'))
    assert values(load(tmp_path)) == values(load(PYTEST / "run1.json"))


@pytest.mark.parametrize(
    ("setting", "change"),
    [
        ("platform", lambda data: data["machine_info"].update(node="secrethost")),
        ("python", lambda data: data["machine_info"].update(python_version="3.13.1")),
        ("commit", lambda data: data["commit_info"].update(id="a" * 40)),
        ("commit", lambda data: data["commit_info"].update(dirty=True)),
    ],
)
def test_settings_that_differ_are_not_pooled_unseen(tmp_path, setting, change):
    changed(PYTEST / "run3.json", copy("trackers/pytest-benchmark", tmp_path) / "run3.json", change)
    for given in (tmp_path, f"mine={tmp_path}"):
        with pytest.raises(ReportgenError) as question:
            load(given)
        assert list(question.value.candidates) == [setting]
        assert "host" not in str(question.value).replace(str(tmp_path), "")
        compared, pooled = (load(given, **answer) for answer in question.value.suggestions)
        assert len(compared.algorithms) == 2 * len(pooled.algorithms)
        assert len(compared.runs) == len(pooled.runs) == 12


def test_algorithms_on_different_machines_get_a_note_without_host_names(tmp_path):
    other = changed(NEW, tmp_path / "new.json", lambda data: data["context"].update(host_name="secrethost"))
    records = load(OLD, other)
    assert [note for note in records.notes if note.kind == "machines"]
    assert "host" not in repr((records.notes, records.columns, records.algorithms))
    assert not notes(read(OLD, NEW), "machines")


def test_objects_and_paths_as_parameters(tmp_path):
    def change(data):
        for each in data["benchmarks"]:
            algorithm, size = each["params"].values()
            function = f"UNSERIALIZABLE[<function {algorithm} at 0x7f{len(list(tmp_path.iterdir()))}>]"
            each["params"] = {"algo": function, "input": f"/home/somebody/data/{size}.txt"}
            each["param"] = f"{algorithm}-/home/somebody/data/{size}.txt"
            each["fullname"] = f"tests/test_sort.py::test_sort[{each['param']}]"

    for name in ("run1.json", "run2.json"):
        changed(PYTEST / name, tmp_path / name, change)
    assert (names(read(tmp_path)), names(read(tmp_path), "problem")) == (["builtin", "heap"], ["100.txt", "1000.txt"])
    assert names(read(f"old={tmp_path}"), "problem")[0] == "test_sort[builtin-100.txt]"


def test_namesakes_in_two_modules_stay_apart(tmp_path):
    def change(data):
        data["benchmarks"] += [each | {"fullname": "other_" + each["fullname"]} for each in data["benchmarks"]]

    assert len(names(read(f"old={changed(PYTEST / 'run1.json', tmp_path / 'a.json', change)}"), "problem")) == 8


def test_a_benchmark_that_a_process_lacks_is_noted(tmp_path):
    copy("trackers/pytest-benchmark", tmp_path)
    changed(PYTEST / "run2.json", tmp_path / "run2.json", lambda data: data["benchmarks"].pop())
    (note,) = notes(read(tmp_path), "missing_data")
    assert "test_sort[heap-1000]" in note


@pytest.mark.parametrize("path", [PYTEST / "run1.json", OLD])
def test_sorted_keys_change_nothing(tmp_path, path):
    (tmp_path / path.name).write_text(json.dumps(json.loads(path.read_text()), sort_keys=True, indent=4))
    assert values(load(tmp_path / path.name)) == values(load(path))


def test_the_key_order_of_old_versions(tmp_path):
    data = json.loads((PYTEST / "run1.json").read_text())
    (tmp_path / "run1.json").write_text(json.dumps(dict(reversed(data.items()))))
    assert values(load(tmp_path)) == values(load(PYTEST / "run1.json"))


def test_a_damaged_unit_is_refused(tmp_path):
    with pytest.raises(ReportgenError, match="not laid out"):
        read(changed(OLD, tmp_path / "old.json", lambda data: data["benchmarks"][0].update(time_unit="nx")))


@pytest.mark.parametrize("metric", ["real_time", "cpu_time", "items_per_second"])
def test_each_repetition_is_a_run_in_one_unit(metric):
    sizes = {"ns": 1, "us": 1000} if "time" in metric else {"ns": 1, "us": 1}
    expected = {
        (path.stem, each["name"], str(each["repetition_index"])): each[metric] * sizes[each["time_unit"]]
        for path in (OLD, NEW)
        for each in repetitions(path)
        if "error_occurred" not in each
    }
    options = {"where": "function!=BM_broken"} | ({} if metric == "real_time" else {"value": metric})
    for inputs in ([f"old={OLD}", f"new={NEW}"], [OLD, NEW], [GOOGLE]):
        records = load(*inputs, **options)
        assert values(records) == pytest.approx(expected)
        assert records.design.metric.maximize == (metric == "items_per_second")


def test_a_counter_of_unknown_direction_is_asked_about():
    with pytest.raises(ReportgenError, match="--minimize"):
        load(GOOGLE, value="swaps")
    assert 500 in load(GOOGLE, value="swaps", minimize=True).value


def test_a_counter_is_compared_where_it_is_measured(tmp_path):
    def change(data):
        for each in data["benchmarks"]:
            if each["name"] == "BM_heap/100" or (each["name"], each.get("repetition_index")) == ("BM_heap/1000", 1):
                del each["items_per_second"]

    reading = read(changed(OLD, tmp_path / "old.json", change), value="items_per_second")
    assert "BM_heap/100" not in names(reading, "problem")
    assert notes(reading, "passed_over")
    assert outcomes(reading)["old", "BM_heap/1000", "1"] == Outcome.NO_RESULT


def test_an_error_is_a_failure_and_a_skip_is_no_result_of_zero(tmp_path):
    assert outcomes(read(OLD)) == {("old", "BM_broken", run): Outcome.FAILED for run in "012"}
    text = OLD.read_text().replace("error_occurred", "skipped").replace("error_message", "skip_message")
    (tmp_path / "old.json").write_text(text)
    assert outcomes(read(tmp_path)) == {("old", "BM_broken", run): Outcome.UNFINISHED for run in "012"}


def test_the_parts_of_a_name_are_columns(tmp_path):
    reading = read(OLD, algorithm="function", where="function!=BM_broken", problem="arg1")
    assert (names(reading), names(reading, "problem")) == (["BM_builtin", "BM_heap"], ["100", "1000"])
    text = OLD.read_text().replace('/1000"', '/threads:4"').replace('/100"', '/threads:1"')
    (path := tmp_path / "old.json").write_text(text.replace("/1000_", "/threads:4_").replace("/100_", "/threads:1_"))
    assert "BM_heap/threads:4" in names(read(path), "problem")
    reading = read(path, algorithm="threads", where="function!=BM_broken")
    assert (names(reading), names(reading, "problem")) == (["1", "4"], ["BM_builtin", "BM_heap"])


def test_a_process_as_the_run_has_the_median_of_its_repetitions():
    inputs = (f"mine={OLD}", f"mine={NEW}")
    assert len(names(read(*inputs), "run")) == 6
    by_process = values(load(*inputs, run="process", where="name=BM_builtin/100"))
    medians = [median(each["real_time"] for each in repetitions(path)[3:6]) for path in (OLD, NEW)]
    assert sorted(by_process.values()) == sorted(medians)


def test_the_files_of_one_suite_are_one_algorithm(tmp_path):
    for age, path in {"old": OLD, "new": NEW}.items():
        for part in ("heap", "builtin"):
            kept = [each for each in repetitions(path) if part in each["name"]]
            changed(path, tmp_path / age / f"{part}.json", lambda data, kept=kept: data.update(benchmarks=kept))
    assert names(read(tmp_path)) == ["new", "old"]


def test_a_pattern_for_the_paths(tmp_path):
    for name in ("old_1", "old_2", "new_1"):
        changed(PYTEST / "run1.json", tmp_path / f"{name}.json")
    assert len(names(read(tmp_path))) == 3
    reading = read(tmp_path, pattern="{algorithm}_{run}.json")
    assert [names(reading, role) for role in ("algorithm", "problem", "run")] == [["new", "old"], TESTS, ["1", "2"]]


def test_json_without_marks_for_aggregates(tmp_path):
    def change(data):
        for each in data["benchmarks"]:
            for key in ("run_type", "run_name", "repetition_index", "aggregate_name"):
                each.pop(key, None)

    assert values(load(changed(OLD, tmp_path / "old.json", change))) == values(load(OLD))


def test_only_aggregates_are_refused(tmp_path):
    aggregates = CSV.with_name("aggregates.json")
    with pytest.raises(ReportgenError, match="aggregates_only"):
        read(OLD, aggregates)

    def change(data):
        data["benchmarks"] = [each for each in data["benchmarks"] if each["name"] != "BM_heap/100"]

    assert notes(read(changed(OLD, tmp_path / "old.json", change)), "summaries")


def test_csv():
    table = pd.read_csv(CSV, skiprows=CSV.read_text().partition("name,")[0].count("\n"))
    times = table[table["name"] == "BM_heap/100"]["cpu_time"].tolist()
    assert load(CSV, value="cpu_time", where="name=BM_heap/100").value.tolist() == times
    assert len(load(CSV).runs) == 15
    assert set(outcomes(read(CSV)).values()) == {Outcome.FAILED}


@pytest.mark.parametrize("path", [PYTEST / "run1.json", OLD, CSV], ids=lambda path: path.name)
def test_a_cut_file_costs_its_last_record_or_is_refused(tmp_path, path):
    content, whole = path.read_bytes(), read(f"one={path}").logs[0].rows.astype(str)
    start = max(content.find(b"error_message,"), 0)
    for length in range(start, len(content) - 1, len(content) // 50):
        (cut := tmp_path / path.name).write_bytes(content[:length])
        try:
            reading = read(f"one={cut}")
        except ReportgenError:
            continue
        rows = reading.logs[0].rows.astype(str)
        assert rows["value"].tolist() == whole["value"].tolist()[: len(rows)]
        assert notes(reading, "truncated") or content[length - 1 : length] == b"\n"


def test_real_summaries_of_three_python_versions():
    folder = shared("public/pytest-benchmark")
    assert len(load(folder).runs) == 11
    assert set(load(folder, algorithm="python").algorithms) == {"CPython 3.9.7", "CPython 3.10.6", "CPython 3.11.2"}
    with pytest.raises(ReportgenError) as question:
        load(f"lagom={folder}")
    assert list(question.value.candidates) == ["platform", "python", "commit"]


def test_files_that_would_be_pooled_raise_one_question_that_can_be_answered():
    with pytest.raises(ReportgenError) as asked:
        load(GOOGLE, pattern="{algorithm}/{problem}")
    assert list(asked.value.candidates) == ["file"]
    for answer in asked.value.suggestions:
        assert len(load(GOOGLE, pattern="{algorithm}/{problem}", **answer).runs) == 24
