import os
import re
import shlex
import subprocess
import sys
import tomllib

import pytest

from reportgen import pipeline
from reportgen.cli import main
from reportgen.config import read_config
from reportgen.settings import OPTIONS
from tests.commands import contents, run, saved, small_study, stored, table
from tests.studies import finals
from tests.support import EXAMPLES, ROOT

ABC = EXAMPLES / "classic" / "abc.csv"
CSV = ("--format", "csv")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", ["runs.csv"]),
        ("algorithm,run,cost\n", ["runs.csv", "no rows"]),
        ("algorithm,run,colour\nA,1,3\nA,2,4\n", ["runs.csv", "--value"]),
        ("algorithm,run,cost\nA,1,3\nA,2,oops\nB,1,4\n", ["runs.csv, line 3", "oops"]),
        ("algorithm,run,value\nA,1,3\nB,1,4\n", ["runs.csv", "--minimize", "--maximize"]),
    ],
)
def test_bad_input_is_named_and_changes_nothing(tmp_path, text, said):
    run("build", ABC, "-o", "old", *CSV)
    (tmp_path / "runs.csv").write_text(text)
    before = contents(tmp_path)
    for output in "old", "new/report":
        result = run("build", "runs.csv", "-o", output, *CSV, status=2)
        assert all(part in result.stderr for part in said), result.stderr
        assert not result.stdout
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("build", "No input"),
        ("build ABC", "-o DIR"),
        ("build ABC -o ''", "-o DIR"),
        ("build absent.csv -o out", "absent.csv: There is no such file"),
        ("build ABC -o ABC", "This is a file"),
        ("build ABC -o ABC/below", "'abc.csv' is a file"),
        ("build ABC -o out --alpha 5", "--alpha cannot be '5'"),
        ("build ABC -o out --alhpa 0.1", "--alpha"),
        ("build ABC -o out --format docx", "html, pdf, tex, md or csv"),
        ("build ABC -o out --minimize --maximize", "contradict"),
        ("build ABC -o out --focus AA", "Did you mean 'A'?"),
        ("build ABC -o out --format csv --order Z", "no algorithm is called 'Z'"),
        ("build ABC -o out --fail-on-regression", "--baseline"),
        ("build ABC -o out --baseline nowhere", "nowhere: This is not a report folder"),
        ("build -o out --history old ABC", "before --history"),
        ("build ABC -o out --optima absent.csv", "absent.csv"),
        ("build ABC -o out --format html --templates absent", "absent"),
        ("build ABC -o out --title \udcff", "UTF-8"),
        ("build --config absent.toml", "absent.toml: Cannot read it"),
        ("verify .", "not a report folder"),
        ("init absent.csv", "absent.csv"),
        ("init ABC -o absent/report.toml", "Cannot write it"),
    ],
)
def test_bad_usage_exits_2_and_writes_nothing(tmp_path, words, said):
    assert said in run(*(word.replace("ABC", str(ABC)) for word in shlex.split(words)), status=2).stderr
    assert not contents(tmp_path)


def test_the_findings_are_printed_and_no_bar_reaches_a_pipe():
    result = run("build", ABC, "-o", "out", *CSV)
    assert "- B is best" in result.stdout
    assert result.stdout.endswith("The report is in out\n")
    assert not result.stderr


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_progress_bars():
    reader, writer = os.openpty()
    command = [sys.executable, "-m", "reportgen", "build", ABC, "-o", "out", *CSV]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=writer, check=True)
    shown = os.read(reader, 10_000).decode()
    os.close(reader)
    os.close(writer)
    assert re.search(r"Testing .*100%", shown)


def test_control_characters_never_reach_the_terminal(tmp_path):
    saved(finals({"\x1b[2Jx": range(10), "B": range(20, 30)}), tmp_path / "runs.csv")
    for words in ["inspect"], ["build", "-o", "out", *CSV]:
        assert "\\x1b[2Jx" in run(*words, "runs.csv").output


def test_an_output_folder_inside_the_input_folder_is_not_read(tmp_path):
    saved(small_study(), tmp_path / "logs" / "runs.csv")
    builds = []
    for _ in range(2):
        run("build", "logs", "-o", "logs/report", "--format", "html,md")
        builds.append(contents(tmp_path))
    assert builds[0] == builds[1]


def test_ctrl_c_is_no_traceback(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(pipeline, "analyze", interrupt)
    assert "Interrupted" in run("build", ABC, "-o", "out", *CSV, status=130).stderr
    assert not contents(tmp_path)


@pytest.mark.slow
def test_without_pango_the_default_is_html_and_a_pdf_is_refused_early(tmp_path):
    (tmp_path / "weasyprint.py").write_text("print('a long banner'); raise OSError('cannot load library pango')")
    (tmp_path / "sitecustomize.py").write_text(
        "import ctypes\n"
        "class WithoutPango(ctypes.CDLL):\n"
        "    def __init__(self, name, *more, **named):\n"
        "        super().__init__(name and name.replace('libpango', 'absent'), *more, **named)\n"
        "ctypes.CDLL = WithoutPango\n"
    )

    def build(*words):
        command = [sys.executable, "-m", "reportgen", "build", *words]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(tmp_path)})

    default = build(ABC, "-o", "default")
    assert default.returncode == 0
    assert re.fullmatch(r"No PDF .* Install it with: .*pango.*\n", default.stderr)
    assert "banner" not in default.stdout
    assert [path.name for path in (tmp_path / "default").glob("report.*")] == ["report.html"]
    explicit = build("not-even-read.csv", "-o", "explicit", "--format", "pdf")
    assert explicit.returncode == 2
    assert default.stderr.partition("Install")[2] in explicit.stderr
    assert not (tmp_path / "explicit").exists()


def test_help_needs_no_heavy_library():
    script = (
        "import sys; from reportgen.cli import main; main(['build', '--help'], standalone_mode=False);"
        "assert not {'numpy', 'pandas', 'jinja2'} & set(sys.modules)"
    )
    assert "--baseline DIR" in subprocess.check_output([sys.executable, "-c", script], text=True)


@pytest.mark.parametrize("command", main.commands)
def test_the_manual_and_the_help_mention_every_option(command):
    manual, shown = (ROOT / "docs" / "command-line.md").read_text("utf-8"), run(command, "--help").stdout
    flags = [f for p in main.commands[command].params for f in (*p.opts, *p.secondary_opts) if f.startswith("--")]
    assert [f for f in flags if not re.search(rf"{f}(?![\w-])", manual) or f not in shown] == []
    assert f"reportgen {command}" in manual


def test_inspect_shows_what_was_understood(tmp_path):
    study = small_study()
    saved(study[(study["problem"] == "f1") | (study["run"] != "r0")], tmp_path / "runs.csv")
    shown = run("inspect", "runs.csv").stdout
    for part in "runs.csv: long table", "value = cost", "Lower values of cost", "add --maximize", "Missing runs":
        assert part in shown
    assert re.search(r"fast +2 +9 to 10 +100\n", shown)
    assert re.search(r"f2 +9 +9\n", shown)


def test_inspect_asks_for_the_layout_and_the_direction_at_once_and_offers_no_guess(tmp_path):
    (tmp_path / "my table.csv").write_text("dataset,A,B\niris,1,2\nwine,3,5\nglass,4,9\n")
    message = run("inspect", "my table.csv", status=2).stderr
    assert "--wide algorithms --rows problems" in message and "--maximize" in message and "Try:" not in message


def test_an_offered_command_keeps_what_was_typed(tmp_path):
    (tmp_path / "my table.csv").write_text("algorithm,run,kosten\nA,1,2\nA,2,5\n")
    message = run("build", "my table.csv", "--names", "A=the first", "--minimize", "-o", "out", *CSV, status=2).stderr
    (offered,) = re.findall("Try: reportgen (.*)", message)
    assert "the first has a median kosten of 3.5" in run(*shlex.split(offered)).stdout


def test_init_writes_a_file_that_builds_from_anywhere_and_is_never_replaced(tmp_path):
    saved(small_study(), tmp_path / "logs" / "runs.csv")
    (tmp_path / "paper").mkdir()
    title = 'A "quoted" \\ title 🙂'
    run("init", "logs", "-o", "paper/my.toml", "--title", title, "--at", "10,100", "--names", "fast=F", *CSV)
    run("build", "--config", "paper/my.toml")
    expected = {"title": title, "at": [10, 100], "names": {"fast": "F"}, "format": ["csv"]}
    assert stored(tmp_path / "paper" / "report")["settings"] == expected
    before = contents(tmp_path)
    run("init", "logs", "-o", "paper/my.toml", status=2)
    assert contents(tmp_path) == before


def test_init_keeps_all_that_another_file_says(tmp_path):
    saved(small_study(), tmp_path / "runs.csv")
    text = 'inputs = ["runs.csv"]\noutput = "mine"\ntables = "full"\n[[results_tables]]\ncell = "mean_sd"'
    (tmp_path / "old.toml").write_text(text)
    run("init", "--config", "old.toml")
    assert read_config("report.toml") == read_config("old.toml")


@pytest.mark.slow
def test_every_commented_example_is_valid(tmp_path):
    saved(small_study(), tmp_path / "runs.csv")
    run("init", "runs.csv")
    text, heading, blocks = (tmp_path / "report.toml").read_text("utf-8").partition("# ---- Figures and tables")
    examples = {key: line for line, key in re.findall(r"^# ((\w+) = .*)$", text, re.MULTILINE)}
    for key, block in zip(["figures", "results_tables"], re.findall(r"# \[\[.*\n(?:# .*\n)+", blocks), strict=True):
        examples[key] = block.replace("# ", "")
    assert heading
    assert examples.keys() == OPTIONS.keys()
    for key, line in examples.items():
        (tmp_path / "one.toml").write_text(line, "utf-8")
        assert list(read_config("one.toml").options) == [key]
    # These need files, columns or layouts that only the user has; all the others build together.
    theirs = {"baseline", "history", "fail_on_regression", "optima", "scores", "templates", "scheduler", "maximize"}
    theirs |= {"control", "retired"}
    theirs |= {key for key, option in OPTIONS.items() if option.heading.startswith(("Columns", "Files"))}
    # TOML cannot hold both `tables = "auto"` and `[[tables]]`.
    examples["results_tables"] = examples["results_tables"].replace("[[tables]]", "[[results_tables]]")
    text += "\n".join(line for key, line in examples.items() if key not in theirs).replace("[100, 1000]", "[10, 100]")
    (tmp_path / "report.toml").write_text(text, "utf-8")
    run("build", "--config", "report.toml", "--format", "html,md", "--jobs", "1")
    assert stored(tmp_path / "report")["settings"]["focus"] in (tomllib.loads(text)["focus"], "NEW NAME")


def test_the_command_line_wins_over_the_file(tmp_path):
    (tmp_path / "report.toml").write_text(
        'inputs = ["absent.csv"]\noutput = "unused"\nalpha = 0.01\nmaximize = true\npaired = true\ntitle = "Kept"\n'
    )
    run("build", ABC, "--config", "report.toml", "-o", "out", "--alpha", "0.1", "--minimize", "--no-paired", *CSV)
    assert stored(tmp_path / "out")["settings"] == {"alpha": 0.1, "minimize": True, "title": "Kept", "format": ["csv"]}
    assert not (tmp_path / "unused").exists()


def test_brackets_in_the_name_of_a_files_folder_are_no_wildcard(tmp_path):
    saved(small_study(runs=4), tmp_path / "lab[1]" / "runs.csv")
    saved(small_study(runs=5), tmp_path / "lab1" / "runs.csv")
    (tmp_path / "lab[1]" / "report.toml").write_text('inputs = ["*.csv"]')
    assert "16 runs" in run("inspect", "--config", "lab[1]/report.toml").stdout
    (tmp_path / "lab[1]" / "runs.csv").unlink()
    assert "lab[1]/*.csv" in run("inspect", "--config", "lab[1]/report.toml", status=2).stderr


def test_a_file_may_name_its_inputs_by_a_wildcard(tmp_path):
    for name, runs in small_study().groupby("algorithm"):
        saved(runs, tmp_path / "lab" / f"{name}.csv")
    (tmp_path / "lab" / "report.toml").write_text('inputs = ["*.csv"]')
    run("build", "--config", "lab/report.toml", "-o", "out", *CSV)
    assert len(table(tmp_path / "out", "runs")) == 40
