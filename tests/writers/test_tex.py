import io
import os
import re
import subprocess
import sys
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from reportgen.document.parts import Figure, Part, Section, Table
from reportgen.document.sections.problems.pages import figures_for_a_paper
from reportgen.figures.panel import Axis, Ink, Line, Panel
from reportgen.paper import tables as paper_tables
from reportgen.writers.data import csv_bytes
from reportgen.writers.lasting_names import topic_of
from reportgen.writers.tex.figures import picture
from reportgen.writers.tex.files import tex_files
from reportgen.writers.tex.tables import table_source
from reportgen.writers.tex.text import escape_tex, key
from tests.support import EXAMPLES, ROOT
from tests.writers.latex import (
    all_tex_files,
    compiled,
    final_values,
    paper,
    pdflatex,
    report_of,
    text_of,
    traces,
    written,
)

LONG = "W" * 79
ODD = ["_base", "a$b$c", "50% & more", "<b>x</b>", "=1+1", "(μ,λ)-ES", "../x", "a\\b{", "[x]", "*s", "--budget"]
ODD += ["算法😀", "算术😀", 'a  "b" ^^M~#', "a\tb", LONG + "a", LONG + "b"]


def font_kinds(holder):
    resources = holder.get("/Resources", {})
    kinds = {font.get_object()["/Subtype"] for font in resources.get("/Font", {}).values()}
    return kinds.union(*(font_kinds(inner.get_object()) for inner in resources.get("/XObject", {}).values()))


def csv(report, name):
    return pd.read_csv(io.BytesIO(csv_bytes(report.tables[name])))


def rows_of(source):
    lines = [line.removesuffix(r" \\") for line in source.splitlines() if line.endswith(r" \\")]
    return [[cell.strip() for cell in line.split("&")] for line in lines]


def number_in(cell):
    return float(re.search(r"-?[\d.]+(e-?\d+)?", cell.replace(r"{\ensuremath{-}}", "-").replace(",", ""))[0])


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    options = {"title": "R&D 100% − – † “ ” ∞ × α ≤ · 10⁻¹²", "authors": ["Zoë_1"], "date": "[May]", "paper": "letter"}
    report = report_of(final_values(ODD, ["[p]", "f_1 #%" + LONG], 6), figures=False, **options)
    return report, written(report, tmp_path_factory.mktemp("odd"))


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    report = report_of(traces(), figures=False, focus="A")
    return report, written(report, tmp_path_factory.mktemp("traced"))


@pytest.mark.parametrize("name", ["abc", "fant_mmas"])
def test_the_examples_compile_with_every_fragment_and_without_type_3_fonts(name, tmp_path):
    report = report_of(EXAMPLES / "classic" / f"{name}.csv")
    folder = written(report, tmp_path)
    fragments = [file.relative_to(folder).as_posix() for file in folder.rglob("*.*") if file.suffix != ".bib"]
    figures = [PdfReader(file).pages[0] for file in folder.glob("figures/*.pdf")]
    pages = compiled(folder / "main.tex")
    log = (folder / "main.log").read_text("latin-1").replace("\n", "")
    alone = [figure.topic.kind.replace("_", "-") for figure in figures_for_a_paper(report.context)]
    calls = "".join(rf"\rgFigure{{{name}}}" for name in alone)
    (folder / "paper.tex").write_text(
        rf"\documentclass{{article}}\input{{macros}}\begin{{document}}{calls}\end{{document}}"
    )
    compiled(folder / "paper.tex")
    log += (folder / "paper.log").read_text("latin-1").replace("\n", "")
    assert [fragment for fragment in fragments if fragment not in log] == []
    plates = [figure for section in report.body.values() for part in section.parts for figure in part.plates]
    shown = [topic_of(figure).kind for figure in plates]
    assert {"comparison", "verdicts", "p-values"} <= {*shown, *alone}
    assert len(figures) == len({*shown, *alone})
    assert all(font_kinds(page) and "/Type3" not in font_kinds(page) for page in [*figures, *pages])
    assert all(float(page.mediabox.width) < 491 and not page.images for page in figures)
    assert "Negativeresults" in text_of(pages)
    assert round(float(pages[0].mediabox.width)) == 595


@pytest.mark.slow
def test_odd_names_and_settings_are_printed_as_typed(odd):
    pages = compiled(odd[1] / "main.tex")
    text = text_of(pages)
    for name in ODD:
        shown = "".join(c if ord(c) < 0x400 else f"[U+{ord(c):X}]" for c in name.replace("\t", "\\t"))
        assert shown.replace(" ", "") in text
    assert text.startswith("R&D100%−–†“”∞×α≤·10−12Zoë_1[May]")
    assert float(pages[0].mediabox.width) == 612


def test_every_character_compiles(odd):
    codes = [*range(0x500), *range(0x1E00, 0x2B00), *range(0xFB00, 0xFB07), *range(0x1D400, 0x1D440), 0xD800, 0x1F600]
    lines = [escape_tex(" ".join(map(chr, codes[start : start + 50]))) for start in range(0, len(codes), 50)]
    body = "\\raggedright\n" + "\n\n".join(lines)
    assert "[U+1F600]" in text_of(compiled(paper(odd[1].parent, body))[-1:])
    assert len({escape_tex(unicodedata.normalize("NFC", chr(code))) for code in codes}) == len(
        {unicodedata.normalize("NFC", chr(code)) for code in codes}
    )


@given(st.text(), st.text("\\{}%# ^?\t9a"), st.text("\\{}%# ^?\t9a"))
def test_source_is_balanced_ascii_and_keys_are_distinct(text, first, second):
    bare = re.sub(r"\\[^a-zA-Z]", "", escape_tex(text))
    assert bare.isascii() and bare.isprintable() and bare.count("{") == bare.count("}")
    assert not set(bare) & set("%#&")
    assert (key(first) == key(second)) == (first == second)


def test_names_outside_the_font_stay_distinct_in_figures():
    marks = tuple(Line([0, 1], [0, 1], Ink(algorithm=i, label=name)) for i, name in enumerate(["算法", "算术"]))
    text = text_of(PdfReader(io.BytesIO(picture(Panel("", Axis(), Axis(), marks)).pdf)).pages)
    assert "[U+7B97][U+6CD5]" in text and "[U+7B97][U+672F]" in text


def test_hebrew_names_are_painted_in_their_own_letters_from_right_to_left():
    name = "שלום"
    line = Line([0, 1], [0, 1], Ink(algorithm=0, label=name))
    page = PdfReader(io.BytesIO(picture(Panel("", Axis(), Axis(), (line,))).pdf)).pages[0]
    assert name in page.extract_text()  # The reader turns painted order back into reading order.


def test_the_table_agrees_with_the_csv_files(traced):
    report, folder = traced
    summary, pairs = csv(report, "summary"), csv(report, "pairs").set_index(["problem", "a", "b"])
    source = (folder / "tables/results.tex").read_text()
    _, *rows, totals, _ = rows_of(source)
    marks = {"a": r"\rgLoss", "b": r"\rgWin"}
    assert [row[0] for row in rows] == ["f0", "f1", "f2"] and "at 1,000 evaluations" in source
    for problem, *cells in rows:
        at_end = summary[(summary["problem"] == problem) & (summary["effort"] == 1000)].set_index("algorithm")
        for place, name in enumerate("ABC"):
            median, after = cells[2 * place : 2 * place + 2]
            spread, mark = re.fullmatch(r"(.*?)((?:\\rg(?:Win|Open|Loss).*)?)", after).groups()
            if name not in at_end.index:
                assert (median, spread, mark) == ("--", "", "")
                continue
            expected = at_end.loc[name]
            assert number_in(median) == pytest.approx(expected["median"], rel=1e-3)
            assert number_in(spread) == pytest.approx(expected["q3"] - expected["q1"], rel=0.05)
            assert ("rgBest" in median) == (expected["median"] == at_end["median"].min())
            assert ("rgStale" in spread) == (not expected["observed"])
            if name != "A":
                pair = pairs.loc[problem, "A", name]
                is_passed = (problem, name) == ("f1", "C")  # It stops while ahead, and A passes it.
                expected_mark = r"\rgOpen" if is_passed else marks.get(pair["verdict"], r"\rgOpen")
                assert mark == expected_mark + r"\rgElsewhere" * bool(pair["effort"] != 1000)
    assert all(mark in "".join(map("".join, rows)) for mark in (r"\rgWin", r"\rgLoss", r"\rgOpen", r"\rgStale"))
    standings = csv(report, "standings").itertuples()
    assert re.findall(r"\d+/\d+/\d+", " ".join(totals)) == [f"{s.losses}/{s.undecided}/{s.wins}" for s in standings]


def test_found_or_not_studies_count_the_solved_runs():
    file = EXAMPLES / "classic" / "fant_mmas.csv"
    solved = pd.read_csv(file).query("solved == 'Yes'")["algorithm"].value_counts()
    rows = rows_of(all_tex_files(report_of(file, figures=False))["tex/tables/results.tex"].decode())
    assert rows[1:3] == [
        ["FANT", rf"\rgBest{{{solved['FANT']}/10}}", ""],
        ["MMAS", f"{solved['MMAS']}/10", r"\rgOpen"],
    ]


def test_bold_follows_the_direction_and_tells_close_medians_apart():
    rows = [(name, value) for name, value in (("A", 1.0), ("B", 500.001), ("C", 500.002))]
    report = report_of(pd.DataFrame(rows, columns=["algorithm", "reward"]), figures=False, maximize=True)
    assert re.findall(r"rgBest\{(.*?)\}", all_tex_files(report)["tex/tables/results.tex"].decode()) == ["500.002"]


def test_a_paper_quotes_numbers_and_floats_the_fragments(traced, tmp_path):
    report = traced[0]
    panel = Panel("", Axis(), Axis(), (Line([0, 1], [0, 1], Ink()),))
    report = replace(report)
    report.body.clear()
    plates = [Figure("../x", "Half", "", panel), Figure("X", "Wide", "", replace(panel, width=490))]
    report.body["extra"] = Section("Extra", [Part(plates=plates, tables=[Table("results", "Other", "", ["a"], [])])])
    written(report, tmp_path)
    body = (
        r"\noindent<\rgAlgorithms;\rgProblems;\rgRuns;\rgBudget;\rgLeader;\rgLevel;\rgComparisons;\rgDecided;"
        r"\\\rgWins{A}{C};\rgLosses{C}{\rgLeader};\rgUndecided{B}{A};\rgLeaderWins;\rgMedian{B}{f1}>"
        "\n\n\\rgFindings\\rgMethods\\rgTable{results}\\rgSection{extra}"
    )
    text = text_of(compiled(paper(tmp_path, body, "twocolumn")))
    *quoted, median = re.search("<(.*?)>", text)[1].split(";")
    pairs, standings = csv(report, "pairs"), csv(report, "standings").set_index("b")
    counts = [len(pairs), pairs["outcome"].isin(["a", "b", "both"]).sum(), *[standings["wins"]["C"]] * 2]
    counts += [standings["undecided"]["B"], standings["wins"].sum()]
    assert quoted == ["3", "3", "64", "1,000", "A", "0.05", *map(str, counts)]
    last = traces().query("algorithm == 'B' and problem == 'f1' and evaluations == 1000")
    assert float(median) == pytest.approx(last["cost"].median(), rel=1e-3)
    assert all(caption in text for caption in ("Half.", "Wide.", "Other.", "Cost."))


def test_odd_names_can_be_looked_up_and_unknown_ones_are_errors(odd):
    folder = odd[1].parent
    known = "\n\n".join(rf"\rgMedian{{{key(name)}}}{{[p]}}" for name in ODD)
    known += r"\par\rgWins{50\% & more}{(μ,λ)-ES}\par " + escape_tex('"ą" «x»')
    wrong = r"\rgWins{_base}{nobody} \rgMedian{_base}{nowhere} \rgWins{_base}{_base} \rgBudget"
    errors = re.findall("^! (.*)", pdflatex(paper(folder, f"{known}\n\n{wrong}", preamble="")), re.M)
    assert len(errors) == 4 and all(error.startswith("Package reportgen Error") for error in errors)
    assert "'nobody'" in errors[0] and "'nowhere'" in errors[1]


@pytest.mark.parametrize(("rows", "columns"), [(1, 2), (72, 61), (3000, 3)])
def test_a_table_of_any_size_keeps_every_cell_within_the_pages(rows, columns, traced):
    cells = [[f"p{row}", *(f"{row}.{place:03}" for place in range(1, columns))] for row in range(rows)]
    source = table_source(Table("big", "Big", "", [f"algorithm {place}" for place in range(columns)], cells))
    printed = [cell for row in rows_of(source) for cell in row if cell[0].isdigit()]
    assert sorted(printed) == sorted(cell for row in cells for cell in row[1:])
    assert compiled(paper(traced[1].parent, source, "twocolumn"))


@pytest.mark.parametrize(
    "study",
    [
        final_values("A", ["f"], 4),
        final_values("AB", ["f", "g"], 1),
        final_values("AB", ["f", "g"], 6).assign(
            cost=lambda runs: runs["cost"].where(runs["algorithm"] == "A", np.inf)
        ),
        final_values("AB", ["f", "g"], 6).assign(solved=lambda runs: runs["cost"] < 0).drop(columns="cost"),
    ],
    ids=["one algorithm", "single runs", "diverged", "solved or not"],
)
def test_awkward_studies_compile_without_raw_values(study, tmp_path):
    text = text_of(compiled(written(report_of(study, figures=False), tmp_path) / "main.tex"))
    assert "Negativeresults" in text
    assert not re.search(r"\b(nan|inf)\b", (tmp_path / "tex/tables/results.tex").read_text())


def test_a_large_study_shows_some_problems_and_says_so(monkeypatch):
    monkeypatch.setattr(paper_tables, "MOST_CELLS", 50)
    study = final_values("AB", [f"f{i}" for i in range(60)], 1)
    some, every = (
        all_tex_files(report_of(study, figures=False, tables=tables))["tex/tables/results.tex"].decode()
        for tables in ("auto", "full")
    )
    assert "Of 60 problems" in some and "f59" not in some and "f59" in every
    assert rows_of(some)[-1] == rows_of(every)[-1] and rows_of(some)[-1][0] == "Mean rank"


def test_a_template_can_be_extended(tmp_path):
    block = '<% extends "reportgen/main.tex" %><% block header %>\\emph{<< title >>}<% endblock %>'
    (tmp_path / "main.tex").write_text(block)
    report = report_of(EXAMPLES / "classic" / "abc.csv", figures=False, templates=tmp_path, title="5%")
    assert rb"\emph{5\%}" in tex_files(report)["tex/main.tex"].replace(rb"{\%}", rb"\%")


@pytest.mark.slow
def test_the_files_are_the_same_in_other_surroundings(tmp_path):
    file = EXAMPLES / "classic" / "abc.csv"
    script = (
        "import sys, pathlib, reportgen; from tests.writers.latex import all_tex_files\n"
        "files = all_tex_files(reportgen.analyze(reportgen.load(sys.argv[1]))._report)\n"
        "pathlib.Path('all').write_bytes(b''.join(files.values()))"
    )
    (tmp_path / "matplotlibrc").write_text("pdf.fonttype: 3")
    other = {"PYTHONHASHSEED": "7", "LC_ALL": "C", "TZ": "Asia/Tokyo", "PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, "-c", script, file], cwd=tmp_path, env=os.environ | other, check=True)
    assert (tmp_path / "all").read_bytes() == b"".join(all_tex_files(report_of(file)).values())
