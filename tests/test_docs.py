"""The docs name only files that exist, and the guide to papers has calls that run."""

import re
import runpy
import tomllib

import pytest
from matplotlib.figure import Figure

from tests.support import ROOT

DOCS = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)
def test_links_within_the_project_lead_somewhere(doc):
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", doc.read_text())
    assert [target for target in targets if not (doc.parent / target).exists()] == []


def test_the_guide_to_the_code_names_real_files_and_folders():
    names = re.findall(r"`([\w/]+(?:\.py|/))`", (ROOT / "docs" / "development.md").read_text())
    tops = "benchmarks", "reportgen", "templates", "tests"
    paths = [path for top in tops for path in [ROOT / top, *(ROOT / top).rglob("*")]]
    assert len(names) > 40
    assert [name for name in names if not any(path.match(name) for path in paths)] == []


@pytest.mark.slow
def test_each_call_in_the_guide_to_papers_runs_and_has_the_keywords_of_its_block(monkeypatch):
    monkeypatch.chdir(ROOT)
    guide, studies = (ROOT / "docs" / "papers.md").read_text(), {}
    exec(re.search(r"```python\n([^`]+)", guide)[1], studies)
    examples = runpy.run_path("docs/pictures.py")["EXAMPLE"].findall(guide)
    assert len(examples) == guide.count("```toml") == len(list((ROOT / "docs" / "papers").iterdir()))

    class Keywords:
        table = dict

        def figure(name, **keywords):
            return {"name": name, **keywords}

    for call, study, block, _ in examples:
        ((kind, (keywords,)),) = tomllib.loads(block).items()
        keywords.pop("file", None)
        assert eval(call, {study: Keywords}) == keywords
        made = eval(call, studies)
        assert isinstance(made, Figure) if kind == "figures" else len(made.to_frame()) > 1
