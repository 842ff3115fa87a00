import re

import pytest

import reportgen
from reportgen.document.parts import Topic
from reportgen.writers.lasting_names import lasting_names
from reportgen.writers.tex.files import tex_files
from tests.writers.latex import final_values, report_of

ALIKE = ["f1", "F1", "a b", "a-b", "a+b", "s=1", "s=-1", "算法", "算术", "é", "e", "W" * 90 + "a", "W" * 90 + "b"]


@pytest.fixture(scope="module")
def context():
    return report_of(final_values("AB", ["f8 10D", "Ant"], 3), figures=False).context


def names_of(problems, context):
    names = lasting_names([Topic("convergence", problem=problem) for problem in problems], context)
    return {name: topic.problem for topic, name in names.items()}


def test_a_name_spells_its_problem(context):
    assert names_of(["f8 10D"], context) == {"f8-10d-convergence": "f8 10D"}


def test_no_name_passes_to_another_problem_as_problems_are_added(context):
    for order in ALIKE, ALIKE[::-1]:
        owners = {}
        for count in range(1, len(order) + 1):
            names = names_of(order[:count], context)
            assert len(names) == count
            assert all(owners.setdefault(name, problem) == problem for name, problem in names.items())
        assert all(re.fullmatch("[a-z0-9-]{1,70}", name) for name in owners)


def test_a_problem_without_a_figure_still_contests_its_name(context):
    assert "ant-convergence" not in names_of(["ANT"], context)


def test_a_problem_and_an_overview_do_not_share_a_name(context):
    names = lasting_names([Topic("overall-verdicts"), Topic("verdicts", problem="overall")], context)
    assert len({*names.values()} - {"overall-verdicts"}) == 2
    assert lasting_names([Topic("leader-map")], context, ["Leader-Map"])[Topic("leader-map")] != "leader-map"


@pytest.mark.slow
def test_a_further_problem_and_metric_shift_no_file():
    runs = final_values("AB", ["a", "f8 10D"], 6).assign(
        size=lambda runs: 9 - runs["cost"], loss=lambda runs: runs["cost"]
    )

    def titles(runs, metrics):
        files = tex_files(report_of(runs, value=metrics, minimize=True))
        captions = {name: re.search(rb"Caption\{.*?\}\{(.*?)\}\{", content) for name, content in files.items()}
        return {name: found[1] for name, found in captions.items() if found and name.endswith(".tex")}

    before, after = titles(runs[runs["problem"] != "a"], ["cost", "loss"]), titles(runs, ["cost", "size", "loss"])
    for name in "figures/f8-10d-boxes", "figures/loss-trade-off", "tables/f8-10d-summary", "tables/loss-standings":
        assert f"tex/{name}.tex" in before.keys() & after.keys()
    assert b"f8 10D" in after["tex/figures/f8-10d-boxes.tex"] and b"loss" in after["tex/figures/loss-trade-off.tex"]
    assert [name for name in after if re.search(r"(problem|metric|off)-\d", name)] == []


def test_a_comment_links_each_change_to_a_figure_named_after_it(tmp_path):
    before = final_values("AB", ["easy", "Hard one"], 12)
    now = before.assign(cost=before["cost"] + 50 * ((before["algorithm"] == "B") & (before["problem"] == "Hard one")))
    reportgen.build(before, tmp_path / "before", format="csv")
    reportgen.build(now, tmp_path / "now", baseline=tmp_path / "before", preset="weekly", format="md")
    links = re.findall(r"\((figures/.*?)\)", (tmp_path / "now/report.md").read_text())
    assert "figures/b-hard-one-change.svg" in links
    assert {tmp_path / "now" / link for link in links} == set((tmp_path / "now/figures").iterdir())
