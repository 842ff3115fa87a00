import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen import ReportgenError, Settings
from reportgen.config import read_config
from reportgen.settings import OPTIONS


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('title = "x"\n\nalhpa = 0.1', "line 3: There is no option 'alhpa'. Did you mean 'alpha'?"),
        ('\n[colours]\nA = "#000000"', "line 2: There is no option 'colours'. Did you mean 'colors'?"),
        ('input = "runs.csv"', "line 1: There is no option 'input'. Did you mean 'inputs'?"),
        ('# alpha = 1\nalpha = "low"', "line 2: --alpha cannot be 'low'. It takes a number"),
        ('paired = "yes"', "line 1: --paired cannot be 'yes'. It takes true or false."),
        ("seed = 1.5", "whole number"),
        ('title = ["a"]', "one piece of text"),
        ('authors = { name = "A" }', "a list"),
        ('colors = { A = "red" }', "#0072b2"),
        ("inputs = 5", 'line 1: inputs cannot be 5. Write it like this: inputs = ["runs.csv"]'),
        ('output = ["a"]', "line 1: output cannot be"),
        ("minimize = true\nmaximize = true", "line 2: --minimize and --maximize contradict"),
        ("\ntitle = unquoted", "line 2"),
        ('at = ["10D", 100]', "line 1: --at mixes"),
        ('budget = "D"', "such as 100D"),
        ('tex_prefix = "tsp2"', "letters from a to z"),
        ('tables = "full"\n[[tables]]\ncell = "gap"', "[[results_tables]]"),
        ('[[tables]]\ncell = "gap"\n\n[[tables]]\ncell = "mean"', "line 4: A table's cell cannot be 'mean'"),
        ('[[tables]]\ncell = "gap"\n\n[[tables]]\ncell = "gap"', "line 4: Two blocks would write the file gap.tex"),
        ('[[figures]]\nname = "boxes"\nalpha = 0.1', "own options come before any block"),
        ('[[figures]]\nname = "boxes"\nfile = "../boxes.pdf"', "line 1: A figure's file cannot be"),
        ('[figures]\nname = "boxes"', "line 1: --figures cannot be"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, said):
    (tmp_path / "report.toml").write_text(text)
    with pytest.raises(ReportgenError, match=r"report\.toml") as caught:
        read_config(tmp_path / "report.toml")
    assert said in str(caught.value)


def test_paths_start_from_the_file(tmp_path):
    text = 'inputs = ["A=a.csv"]\noutput = "out"\nreference = 3\nfail-on-regression = true\ndate = 2020-02-03'
    (tmp_path / "report.toml").write_text(text + '\noptima = "o.csv"', "utf-8-sig")
    config = read_config(tmp_path / "report.toml")
    assert (config.inputs, config.output) == ((f"A={tmp_path / 'a.csv'}",), str(tmp_path / "out"))
    expected = {"reference": "3", "fail_on_regression": True, "date": "2020-02-03", "optima": str(tmp_path / "o.csv")}
    assert config.options == expected


def test_typed_and_structured_values_agree():
    typed = Settings(at="10, 83", order="(μ,λ)-ES,B", names=["DE(F=1)=DE", "B=b=2"], format="HTML", groups="g=a,b")
    names = {"DE(F=1)": "DE", "B": "b=2"}
    assert typed == Settings(
        at=[10, 83], order=["(μ,λ)-ES", "B"], names=names, format=["html"], groups={"g": ["a", "b"]}
    )


def test_stored_settings_hold_no_place(tmp_path):
    paths = {name: tmp_path / name for name in ("optima", "scores", "baseline", "templates", "history")}
    texts = {
        "reference": f"{tmp_path}/r.csv",
        "exclude": f"{tmp_path}/old",
        "pattern": f"{tmp_path}/{{algorithm}}/*.txt",
    }
    kept = Settings(**paths, **texts, jobs=3).stored_options()
    assert tmp_path.name not in json.dumps(kept)
    assert (kept["pattern"], kept["optima"], "jobs" in kept) == ("{algorithm}/*.txt", "optima", False)


ANY = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | st.sampled_from(["5%", "a=b", "1,2", "nan"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)


@pytest.mark.slow
@given(ANY)
def test_any_value_is_refused_or_survives_the_manifest(value):
    for name in OPTIONS:
        kept = None
        with suppress(ReportgenError):
            kept = Settings(**{name: value}).stored_options()
        assert kept is None or Settings(**json.loads(json.dumps(kept, allow_nan=False))).stored_options() == kept
