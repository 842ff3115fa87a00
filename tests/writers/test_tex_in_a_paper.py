"""Several reports in one paper, the numbers that it quotes, and its bibliography."""

import re
import subprocess

import pytest
from pypdf import PdfReader

from reportgen import ReportgenError
from reportgen.figures.layout.arrange import width_of
from reportgen.figures.layout.narrowing import narrowed
from reportgen.figures.panel import Axis, Panel, Text
from reportgen.writers.requested import RequestedFiles, RequestedPicture
from reportgen.writers.tex import macros
from reportgen.writers.tex.figures import picture
from reportgen.writers.tex.files import tex_files
from reportgen.writers.tex.references import REFERENCES, with_citations
from tests.support import EXAMPLES
from tests.writers.latex import compiled, final_values, paper, pdflatex, report_of, text_of, traces, written

pytestmark = pytest.mark.slow

LIKE_OURS = ["rgtable", r"\rgWins", "rg:tab:x"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The report `tex`, one with the prefix "two", and a `twin` of that with the default prefix."""
    folder = tmp_path_factory.mktemp("reports")
    written(report_of(final_values(["One", "Uno"], ["p"], 6)), folder)
    second = final_values(LIKE_OURS, ["p"], 6).assign(cost=lambda runs: runs["cost"] + 100)
    written(report_of(second, tex_prefix="two"), folder / "two")
    written(report_of(second), folder / "twin")
    return folder


def first_error(folder, body, preamble=""):
    """The error of a paper that must not come out at all."""
    (folder / "paper.pdf").unlink(missing_ok=True)
    log = pdflatex(paper(folder, body, preamble=preamble))
    assert not (folder / "paper.pdf").exists()
    return re.sub(r"\n(\(reportgen\) *)?", "", re.search(r"^! (.*?)\n\n", log, re.M | re.S)[1])


def test_each_report_shows_its_own_numbers_pictures_and_labels(folder):
    body = (
        r"\noindent(\rgAlgorithms;\twoAlgorithms;\rgMedian{One}{p};\twoMedian{\\rgWins}{p})"
        r"\rgFigure{p-boxes}\rgTable{results}\clearpage"
        r"\input{two/tex/figures/p-boxes}\twoTable{results}\twoFindings"
    )
    first, *rest = compiled(paper(folder, body, preamble=r"\usepackage[T1]{fontenc}\input{two/tex/macros}"))
    two, three, low, high = re.search(r"\((2;.*?)\)", text_of([first]))[1].split(";")
    assert (two, three) == ("2", "3") and len(low) > 1 and float(high) > 90
    assert "Uno" not in text_of(rest) and all(name in text_of(rest) for name in LIKE_OURS)
    labels = re.findall(r"newlabel\{(.*?)\}", (folder / "paper.aux").read_text())
    assert sorted(labels) == ["rg:fig:p-boxes", "rg:tab:results", "two:fig:p-boxes", "two:tab:results"]


def test_the_prefix_replaces_every_name_and_none_of_the_users_text(folder):
    for file in (folder / "two").rglob("*.tex"):
        source = file.read_text()
        assert not re.search(r"(?<!\\)\\rg|rg@|\{rg(figure|list)|(begin|end)\{rg|label\{rg", source), file.name
        twin = (folder / "twin" / file.relative_to(folder / "two")).read_text()
        assert source.count("rg:tab:x") == twin.count("rg:tab:x")
    assert compiled(folder / "two/tex/main.tex")


@pytest.mark.parametrize(
    ("body", "preamble"),
    [
        (r"\rgAlgorithms", r"\input{twin/tex/macros}"),
        (r"text\clearpage\input{twin/tex/figures/p-boxes}", ""),
        (r"\input{twin/tex/tables/results}", ""),
        (r"\rgFindings", r"\newcommand{\rgPath}{twin/tex/}"),
        (r"\rgWins{One}{Uno}", r"\newcommand{\rgWins}{mine}"),
        ("text", r"\newenvironment{twotable}{}{}\input{two/tex/macros}"),
    ],
)
def test_reports_that_could_be_confused_end_the_run(folder, body, preamble):
    assert "--tex-prefix" in first_error(folder, body, preamble)


@pytest.mark.parametrize("prefix", ["the", "long", "endgame"])
def test_a_prefix_that_collides_with_latex_is_refused(prefix):
    with pytest.raises(ReportgenError, match="--tex-prefix"):
        tex_files(report_of(final_values("AB", ["p"], 3), figures=False, tex_prefix=prefix))


def test_a_template_that_spells_rg_works_under_any_prefix(tmp_path):
    own = r"\rgAlgorithms{} \begin{rglist}\item large \rgb \ref{rg:tab:results} rg:tab:results\end{rglist}"
    (tmp_path / "main.tex").write_text(f'<% extends "reportgen/main.tex" %><% block header %>{own}<% endblock %>')
    files = tex_files(report_of(final_values("AB", ["p"], 3), figures=False, templates=tmp_path, tex_prefix="x"))
    assert (
        rb"\xAlgorithms{} \begin{xlist}\item large \rgb \ref{x:tab:results} rg:tab:results\end{xlist}"
        in files["tex/main.tex"]
    )


def test_a_requested_figure_takes_its_name_and_has_a_description(tmp_path):
    own = RequestedPicture(pdf=picture(Panel("", Axis("mine"), Axis(), ())).pdf, title="Own", caption="", wide=False)
    report = report_of(final_values("AB", ["p"], 4))
    files = tex_files(report, [RequestedFiles(name="p-boxes", files={}, picture=own)])
    assert files["tex/figures/p-boxes.pdf"] == own.pdf
    assert len(files) == len(tex_files(report)) + 2
    floats = [content for name, content in files.items() if re.fullmatch(r"tex/figures/.*\.tex", name)]
    assert all(re.search(rb"\\Description\{\w", content) for content in floats)


def quoted(folder, *calls):
    text = text_of(compiled(paper(folder, "\\noindent<" + ";\n\n".join(calls) + ">")))
    return [float(each.replace("−", "-").replace(",", "")) for each in re.search("<(.*?)>", text)[1].split(";")]


def test_means_and_sizes_are_those_of_the_runs_and_the_table(tmp_path):
    report = report_of(traces(), figures=False)
    written(report, tmp_path)
    last = traces().query("algorithm == 'B' and problem == 'f1' and evaluations == 1000")["cost"]
    sizes = report.tables["sizes"].query("a == 'A' and b == 'B'").set_index(["kind", "problem"])
    typical, ratio, shift = sizes.loc["ratio", ""], sizes.loc["ratio", "f0"], sizes.loc["difference", "f1"]
    expected = {
        r"\rgMean{B}{f1}": last.mean(),
        r"\rgSd{B}{f1}": last.std(),
        r"\rgRatio{A}{B}": typical["estimate"],
        r"\rgRatioHigh{A}{B}": typical["high"],
        r"\rgRatioLow[f0]{A}{B}": ratio["low"],
        r"\rgRatioLow[f0]{B}{A}": 1 / ratio["high"],
        r"\rgDifference[f1]{B}{A}": -shift["estimate"],
        r"\rgSpeedup[f0]{A}{B}": sizes.loc["speedup", "f0"]["estimate"],
    }
    assert quoted(tmp_path, *expected) == pytest.approx(list(expected.values()), rel=5e-3)
    log = pdflatex(paper(tmp_path, r"\rgDifference{A}{B} \rgRatio[f9]{A}{B} \rgRatio{A}{A} \rgBestKnown{f0}"))
    assert len(re.findall("^! Package reportgen Error", log, re.M)) == len(re.findall("^!", log, re.M)) == 4


def test_a_large_study_keeps_the_sizes_of_its_leader(monkeypatch):
    report = report_of(final_values("ABCD", ["p", "q"], 5).assign(cost=lambda runs: runs.index), figures=False)
    leader = report.context.algorithms.index(report.context.analysis.leader)
    monkeypatch.setattr(macros, "MOST_SIZES", 12)
    pairs = re.findall(rb"set\{difference\}\{(\d)@(\d)\}", tex_files(report)["tex/macros.tex"])
    assert len(pairs) == 12 and all(leader in map(int, pair) for pair in pairs)


def test_every_reference_is_cited_and_every_cited_year_has_a_reference():
    sources, cited = [], set()
    for study in final_values("AB", list("pqrstuvwxyz"), 6), EXAMPLES / "classic" / "fant_mmas.csv":
        paragraphs, works = with_citations(report_of(study, figures=False).methods)
        sources, cited = sources + paragraphs, cited | set(works)
    assert cited == set(REFERENCES) and len({work.key for work in REFERENCES}) == len(REFERENCES)
    assert not re.search(r"\d{4}\)", re.sub(r"\\rgCitation\{.*?\}\}\{.*?\}", "", " ".join(sources)))


def test_citations_are_in_words_until_the_paper_has_the_bibliography(folder):
    assert (folder / "tex/references.bib").read_bytes() == (folder / "two/tex/references.bib").read_bytes()
    body = r"\rgMethods\twoMethods\bibliographystyle{plain}\bibliography{two/tex/references}"
    file = paper(folder, body, preamble=r"\input{two/tex/macros}")
    assert "(WestfallandYoung,1993)" in text_of(compiled(file))
    assert "references.bib" in file.with_suffix(".log").read_text("latin-1").replace("\n", "")
    bibtex = subprocess.run(["bibtex", "paper"], cwd=folder, capture_output=True, text=True, check=True)
    assert "Warning" not in bibtex.stdout
    pdflatex(file)
    text = text_of(compiled(file))
    assert len(re.findall(r"BrunnerandMunzel\[\d\]", text)) == 2 and "?" not in text and "(2000)" not in text
    assert "Package reportgen Warning" not in file.with_suffix(".log").read_text("latin-1")


def test_the_supplement_cites_without_bibtex(folder):
    pdflatex(folder / "tex/main.tex")
    text = text_of(compiled(folder / "tex/main.tex"))
    number = re.search(r"BrunnerandMunzel(\[\d\])", text)[1]
    assert f"{number}Brunner,E.andMunzel,U.(2000)" in text


def test_a_wide_picture_is_laid_out_again_for_a_narrow_page_or_else_brings_a_warning(folder):
    widths = [float(page.mediabox.width) for page in PdfReader(folder / "tex/figures/p-comparison.pdf").pages]
    assert widths == pytest.approx([490, 345])
    for width, shrinks in ("122mm", False), ("100mm", True):
        log = pdflatex(paper(folder, r"\rgFigure{p-comparison}", preamble=rf"\textwidth={width}"))
        assert ("is shrunk" in log) == shrinks


def test_a_picture_is_not_narrowed_until_its_words_collide():
    words = tuple(Text(x, 0.5, "W" * 24) for x in (0.1, 0.5))
    panel = Panel("", Axis(), Axis(), words, width=490)
    assert narrowed(panel, 345) is None
    assert width_of(narrowed(panel, 480)) == pytest.approx(480)
