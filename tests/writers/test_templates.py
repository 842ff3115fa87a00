import re

import pytest
from pypdf import PdfReader

import reportgen
from reportgen import ReportgenError
from tests.studies import analyzed, finals
from tests.support import ROOT

EXTENDS = '{% extends "reportgen/report.html" %}\n'
MANUAL = (ROOT / "docs" / "templates.md").read_text("utf-8")


@pytest.fixture(scope="module")
def results():
    return analyzed(finals({"<A>": range(10), "B": range(20, 30)}))


@pytest.fixture
def render(results, tmp_path):
    def with_files(files, format="html"):
        (tmp_path / "look").mkdir(exist_ok=True)
        for name, text in files.items():
            (tmp_path / "look" / name).write_text(text, "utf-8")
        path = (
            reportgen.render(results, tmp_path / "out", templates=tmp_path / "look", format=format) / f"report.{format}"
        )
        return PdfReader(path).pages[0].extract_text() if format == "pdf" else path.read_text("utf-8")

    return with_files


@pytest.mark.parametrize("name", ["report.html", "report.md"])
def test_every_block_is_documented_and_can_be_overridden(render, name):
    blocks = re.findall(r"{% block (\w+)", (ROOT / "templates" / name).read_text("utf-8"))
    assert blocks
    for block in blocks:
        assert f"`{block}`" in MANUAL
        own = f'{{% extends "reportgen/{name}" %}}{{% block {block} %}}MARK{{{{ super() }}}}{{% endblock %}}'
        page = render({name: own}, name.partition(".")[2])
        assert "MARK" in page
        assert " beats B" in page.replace("\\", "")
        assert "\\" * 3 not in page or name == "report.html"


@pytest.mark.slow
def test_the_manuals_example_and_context_work(render):
    example = re.search(r"```jinja\n(.*?)```", MANUAL, re.DOTALL)[1]
    assert "20 runs in all" in render({"report.html": example})
    assert "Internal draft" in render({"report.html": example}, "pdf")
    names = re.findall(r"^\| `(\w+)` \|", MANUAL.partition("## The context")[2].partition("\n## ")[0], re.MULTILINE)
    uses = "".join(f"{{{{ {name} is defined }}}} " for name in names)
    assert set(render({"report.html": uses}).split()) == {"True"}


def test_every_macro_and_built_in_page_is_documented():
    macros = re.findall(r"{% macro (\w+)", (ROOT / "templates" / "parts.html").read_text("utf-8"))
    files = [path.name for path in (ROOT / "templates").iterdir() if path.suffix in (".html", ".css")]
    assert {name for name in [*macros, *files] if f"`{name}`" not in MANUAL} == {"notebook.html"}


def test_names_are_escaped_in_own_templates(render):
    assert render({"report.html": "{{ algorithms[0][0] }}"}) == "&lt;A&gt;"


def test_a_stylesheet_adds_or_replaces(render):
    built_in = (ROOT / "templates" / "report.css").read_text("utf-8").splitlines()[1]
    page = render({"custom.css": "h1 { color: teal }"})
    assert page.index(built_in) < page.index("color: teal")
    page = render({"report.css": "h2 { color: plum }"})
    assert "color: plum" in page
    assert built_in not in page


@pytest.mark.parametrize("fault", ["{{ misspelt }}", "{% if %}", "{{ 1 / 0 }}", "{% include 'absent.html' %}"])
def test_a_faulty_template_is_named_with_its_line(render, tmp_path, fault):
    with pytest.raises(ReportgenError, match=r"look.report\.html, line 3: The template fails"):
        render({"report.html": EXTENDS + "{% block footer %}\n" + fault + "\n{% endblock %}"})
    assert not (tmp_path / "out").exists()
