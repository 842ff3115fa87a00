import json

import pytest

from reportgen.errors import ReportgenError
from reportgen.readers.base import Outcome
from tests.readers.reading import FORMATS, names, outcomes, read
from tests.support import DATA

SLEEP = DATA / "hyperfine" / "sleep.json"


def export(path, *commands):
    """Each command is its text, or the text and its parameters."""
    pairs = [(command, {}) if isinstance(command, str) else command for command in commands]
    results = [{"command": text, "times": [1, 2], "parameters": parameters} for text, parameters in pairs]
    path.write_text(json.dumps({"results": results}))
    return path


def study(reading):
    return names(reading), names(reading, "problem")


def test_a_failed_command_is_not_a_fast_one():
    reading = read(SLEEP)
    values = reading.logs[0].rows.groupby("algorithm", observed=True)["value"]
    for result in json.loads(SLEEP.read_text())["results"][:2]:
        assert values.mean()[result["command"]] == pytest.approx(result["mean"])
    assert values.get_group("false").isna().tolist() == [True] * 5
    assert outcomes(reading) == {("false", "", run): Outcome.FAILED for run in "12345"}


def test_an_exit_code_that_may_be_an_answer_is_asked_about():
    path = FORMATS / "hyperfine-exit-codes.json"
    with pytest.raises(ReportgenError, match="--ok") as asked:
        read(path)
    assert asked.value.suggestions[0] == {"ok": ("10",)}
    reading = read(path, ok="10")
    assert (outcomes(reading), reading.request.matched) == ({}, {("ok", "10")})
    assert list(outcomes(read(path, ok="0")).values()) == [Outcome.FAILED] * 16


def test_files_with_equal_commands_are_not_pooled(tmp_path):
    assert names(read(export(tmp_path / "old.json", "./app"), export(tmp_path / "new.json", "./app"))) == ["new", "old"]
    both = export(tmp_path / "sort.json", "a", "b"), export(tmp_path / "sum.json", "a", "b")
    assert study(read(*both)) == (["a", "b"], ["sort", "sum"])
    assert study(read(*both, problem="command")) == (["sort", "sum"], ["a", "b"])


def test_no_command_keeps_an_absolute_path(tmp_path):
    path = export(tmp_path / "paths.json", "/home/me/v1/app -x", "/home/me/v2/app -x")
    assert names(read(path)) == ["v1/app -x", "v2/app -x"]


@pytest.mark.parametrize("options", [{}, {"problem": "n"}])
def test_commands_are_compared_on_each_setting_of_a_scan(options):
    reading = read(FORMATS / "hyperfine-scan.json", **options)
    assert study(reading) == (["sleep 0.00{n}", "sleep 0.0{n}"], ["n=1", "n=4"])
    means = reading.logs[0].rows.groupby(["algorithm", "problem"], observed=True)["value"].mean()
    assert means["sleep 0.0{n}", "n=4"] == pytest.approx(0.043731769625)


def test_one_command_compares_the_values_of_its_parameter(tmp_path):
    path = export(tmp_path / "a.json", *((f"{cc} -O2", {"cc": cc}) for cc in ("clang", "gcc")))
    assert study(read(path)) == (["clang -O2", "gcc -O2"], [""])
    assert study(read(path, problem="cc")) == (["{cc} -O2"], ["cc=clang", "cc=gcc"])
    with pytest.raises(ReportgenError, match="no parameter 'size'"):
        read(path, problem="size")


def test_one_command_with_two_parameters_is_asked_about(tmp_path):
    path = export(tmp_path / "a.json", *((f"{cc} {n}.c", {"cc": cc, "n": n}) for n in "12" for cc in ("clang", "gcc")))
    with pytest.raises(ReportgenError) as asked:
        read(path)
    readings = [study(read(path, **way)) for way in asked.value.suggestions]
    assert readings[1] == study(read(path, algorithm="cc")) == (["clang {n}.c", "gcc {n}.c"], ["n=1", "n=2"])
    assert len(readings[2][0]) == 4
