"""The comment on each simulated week of a lab, and the workflow in the docs."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

import reportgen
from reportgen.document.context import Context
from tests.analysis.baseline.test_gate import timings
from tests.commands import ODD_NAMES, saved, stored
from tests.support import ROOT, shared

pytestmark = pytest.mark.slow

CONTROL = {"control": "reference_minisat"}
EVENTS = [
    ("rl-1 rl-2", {}, "PASS", ["Added: crossq."]),
    ("rl-2 rl-3", {}, "FAIL", ["--names td3=td3_v2", "| td3_v2 (if it is td3) | Hopper-v4 |", "on Humanoid-v4"]),
    ("rl-2 rl-3", {"names": {"td3": "td3_v2"}}, "FAIL: td3_v2 is worse on Hopper-v4.", []),
    ("rl-3 rl-4", {}, "FAIL", ["ppo lost 7 of 10 runs on Walker2d-v4", "1, 2 and 3 stopped early, unfinished on Ant"]),
    ("rl-4 rl-5", {}, "PASS", ["budget changed from 1,000,000 to 500,000"]),
    ("rl-5 rl-6", {}, "PASS", ["not gated", "peak_mem_mb of sac", "wall_seconds of sac"]),
    (
        "rl-5 rl-6",
        {"value": "return,wall_seconds,peak_mem_mb"},
        "FAIL: sac is worse in wall_seconds",
        ["in peak_mem_mb"],
    ),
    ("rl-1 diverged", {}, "FAIL: sac lost 24 of 60", ["diverged on every problem"]),
    ("rl-1 vanished-runs", {}, "FAIL: sac lost 48 of 60", ["are missing"]),
    ("rl-1 vanished-algorithm", {}, "FAIL: sac is gone", ["--retired sac"]),
    ("rl-1 died-early", {}, "FAIL: sac lost 60 of 60", ["stopped early"]),
    ("five-seeds-1 five-seeds-2", {}, "FAIL: sac is worse", ["−90%"]),
    ("solver-3 solver-4", {}, "FAIL: all algorithms", ["machine", "| cdcl | inst5 |"]),
    ("solver-3 solver-4", CONTROL, "FAIL: cdcl is worse on inst5.", []),
    ("solver-1 solver-2 solver-3 solver-4 solver-5", CONTROL, "FAIL", ["cdcl_lbd has drifted"]),
    ("drift-1 drift-2 drift-3 drift-4 drift-5", {}, "FAIL: cdcl_lbd has drifted", []),
]


def comment(folder):
    """What is not folded away, without Markdown's escapes."""
    return (folder / "report.md").read_text("utf-8").split("<details>")[0].replace("\\", "").replace("**", "")


@pytest.fixture(scope="module")
def earlier_report(tmp_path_factory):
    """The folder with the report of a log, which is built once."""
    reports = tmp_path_factory.mktemp("weeks")

    @cache
    def folder_of(log):
        reportgen.build(log, reports / log.name, format="csv", jobs=1, resamples=100)
        return reports / log.name

    return folder_of


@pytest.mark.parametrize(("weeks", "options", "verdict", "said"), EVENTS, ids=[each[0] for each in EVENTS])
def test_each_event_is_named_in_its_week(tmp_path, earlier_report, weeks, options, verdict, said):
    logs = [next(shared("studies/weekly").glob(f"{name}.csv*")) for name in weeks.split()]
    earlier = [earlier_report(log) for log in logs[:-1]]
    reportgen.build(logs[-1], tmp_path / "now", format="md", baseline=earlier[-1], history=earlier, jobs=1, **options)
    text = comment(tmp_path / "now")
    assert text.splitlines()[2].startswith(verdict)
    assert [part for part in said if part not in text] == []


def test_each_change_links_to_its_figure_and_the_worst_is_first(tmp_path):
    names = ODD_NAMES[-3:]
    reportgen.build(timings(1, names=names), tmp_path / "old", format="csv")
    now = timings(2, {("p1", names[0]): 1.5, ("p2", names[2]): 3, ("p3", names[1]): 0.5}, names=names)
    reportgen.build(now, tmp_path / "new", format="md,html", baseline=tmp_path / "old", preset="weekly")
    rendered = MarkdownIt("commonmark").enable("table").render((tmp_path / "new" / "report.md").read_text("utf-8"))
    rows = re.findall(r'<tr>\n<td[^>]*>(.*)</td>\n<td[^>]*>(.*)</td>(?:\n.*){4}\n.*<a href="(.*)">', rendered)
    assert [row[:2] for row in rows] == [(names[2], "p2"), (names[0], "p1"), (names[1], "p3")]
    page = (tmp_path / "new" / "report.html").read_text("utf-8")
    for number, (_, problem, link) in enumerate(rows, 1):
        assert (tmp_path / "new" / link).read_text("utf-8").startswith("<svg")
        assert link.endswith(f"-{problem}-change.svg")
        assert f'href="#change-{number}"' in page
        assert problem in re.search(rf'(?s)id="change-{number}".*?<figcaption>(.*?)</b>', page)[1]


def test_the_comment_stays_within_githubs_limit(tmp_path):
    names = [f"{'_' * 2000}{i}" for i in range(4)]
    reportgen.build(timings(1, problems=20, names=names), tmp_path / "old", format="csv")
    now = timings(2, dict.fromkeys(names[:3], 2), problems=20, names=names)
    reportgen.build(now, tmp_path / "new", format="md", baseline=tmp_path / "old")
    assert len((tmp_path / "new" / "report.md").read_bytes()) <= 65_536
    assert comment(tmp_path / "new").splitlines()[2].startswith("FAIL")


def test_algorithms_keep_their_look_as_others_come_and_go(tmp_path):
    looks, baseline = [], None
    for week, names in enumerate(["MP", "BMP", "ABP"]):
        results = reportgen.build(timings(week, names=names), tmp_path / names, format="csv", baseline=baseline)
        style, baseline = Context(results.analysis, results.analysis.settings).style, tmp_path / names
        looks += [(name, style.colour(name), style.dash(name)) for name in names]
    assert len(set(looks)) == len({name for name, *_ in looks}) == len({colour for _, colour, _ in looks}) == 4


class Workflow:
    """The shell steps of the workflow in the docs, with a stand-in for `gh` that hands out the last history."""

    def __init__(self, folder):
        text = re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / "weekly.md").read_text("utf-8"), re.DOTALL)[1]
        self.steps, self.folder, self.runs = yaml.safe_load(text)["jobs"]["benchmark"]["steps"], folder, 7
        self.artifact = folder / "artifact"
        (folder / "gh").write_text(
            f'#!/bin/sh\nif [ "$2" = download ]; then cp -r "{self.artifact}" "$7"; '
            f'elif [ -d "{self.artifact}" ]; then echo 1; fi\n'
        )
        (folder / "gh").chmod(0o755)

    def run(self, table, accept=False):
        """Whether the job passed, and the history that its report had."""
        self.runs += 1
        work = self.folder / str(self.runs)
        saved(table, work / "results" / "runs.csv")
        path = os.pathsep.join([str(self.folder), str(Path(sys.executable).parent), os.environ["PATH"]])
        names = {"GITHUB_RUN_NUMBER": str(self.runs), "GITHUB_REF_NAME": "main", "GITHUB_STEP_SUMMARY": "summary.md"}
        passed = True
        for step in self.steps[[step.get("name") for step in self.steps].index("Run") + 1 :]:
            condition = step.get("if", "")
            if ("!inputs.accept" in condition and accept) or not (passed or "!cancelled()" in condition):
                continue
            if "run" in step:
                env = os.environ | names | {"PATH": path}
                passed &= not subprocess.run(["bash", "-e", "-c", step["run"]], cwd=work, env=env).returncode
            elif step["with"]["name"] == "history":
                shutil.rmtree(self.artifact, ignore_errors=True)
                shutil.copytree(work / step["with"]["path"], self.artifact)
        assert (work / "summary.md").read_bytes() == (work / "report" / "report.md").read_bytes()
        return passed, stored(work / "report")["settings"].get("history", [])


def test_the_workflow_keeps_a_history_and_starts_it_anew_on_accepting(tmp_path):
    workflow, slower = Workflow(tmp_path), {"A": 2}
    assert workflow.run(timings(1, problems=2)) == (True, [])
    for number in range(2, 8):
        shutil.copytree(workflow.artifact / "8", workflow.artifact / str(number))
    assert workflow.run(timings(2, problems=2)) == (True, list("2345678"))
    assert workflow.run(timings(3, slower, problems=2)) == (False, list("3456789"))
    assert workflow.run(timings(4, slower, problems=2), accept=True) == (True, [])
    assert workflow.run(timings(5, slower, problems=2)) == (True, ["11"])
