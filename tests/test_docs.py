"""The docs name only files that exist."""

import re

import pytest

from tests.support import ROOT

DOCS = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)
def test_links_within_the_project_lead_somewhere(doc):
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", doc.read_text())
    assert [target for target in targets if not (doc.parent / target).exists()] == []


def test_the_guide_to_the_code_names_real_files_and_folders():
    names = re.findall(r"`([\w/]+(?:\.py|/))`", (ROOT / "docs" / "development.md").read_text())
    paths = [path for top in ("reportgen", "templates", "tests") for path in [ROOT / top, *(ROOT / top).rglob("*")]]
    assert len(names) > 40
    assert [name for name in names if not any(path.match(name) for path in paths)] == []
