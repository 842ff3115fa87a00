import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import reportgen
from reportgen.writers.markdown import escape_markdown
from tests.commands import ODD_NAMES, small_study
from tests.studies import finals

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def texts(markdown, *markup):
    """What a reader sees in each paragraph, heading and cell. Any further markup but code fails."""
    inline = [token.children for token in PARSER.parse(markdown) if token.type == "inline"]
    assert {child.type for children in inline for child in children} <= {"text", "code_inline", *markup}
    return ["".join(child.content for child in children) for children in inline]


@given(st.text("ab1.)(-+=#*_`~<>[]!&;|\\:$ ", min_size=1).filter(str.strip))
def test_any_text_stays_text(text):
    assert texts(f"- {escape_markdown(text)}") == [text.strip()]


@pytest.mark.parametrize("text", ["2024. A year", "123456) x", "&amp;", "<https://example.org>", "[a](b)"])
def test_text_that_looks_like_markup_stays_text(text):
    assert texts(f"- {escape_markdown(text)}") == [text]


def test_odd_names_read_as_typed(tmp_path):
    study = finals({name: range(20 * i, 20 * i + 10) for i, name in enumerate(ODD_NAMES[-6:])})
    results = reportgen.build(study, tmp_path, format="md", title="# *Ours*")
    shown = texts((tmp_path / "report.md").read_text("utf-8"), "strong_open", "strong_close")
    assert {"# *Ours*", *ODD_NAMES[-6:], results.findings[0]} <= set(shown)
    assert {line.partition(". ")[2] for line in shown} >= set(results.findings[1:])


def test_the_summary_has_changes_first_and_negative_results(tmp_path):
    reportgen.build(small_study(1), tmp_path / "old", format="csv")
    reportgen.build(small_study(), tmp_path / "new", format="md", baseline=tmp_path / "old", preset="release")
    lines = (tmp_path / "new" / "report.md").read_text("utf-8").splitlines()
    assert [line for line in lines if line.startswith("###")] == ["### Changes", "### Findings", "### Negative results"]


def test_the_summary_stays_short_with_many_algorithms(tmp_path):
    reportgen.build(finals({f"a{i}": range(i, i + 10) for i in range(30)}), tmp_path, format="md")
    assert len((tmp_path / "report.md").read_text("utf-8").splitlines()) < 70
