"""Small studies as LaTeX, and papers that read them."""

import os
import re
import shutil
import subprocess
import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import reportgen
from reportgen.paper.files import requested_files
from reportgen.writers.tex.files import tex_files


def final_values(algorithms, problems, runs):
    generator = np.random.default_rng(0)
    rows = [
        (algorithm, problem, run, generator.normal() + 3 * i * (j % 3 - 0.7))
        for i, algorithm in enumerate(algorithms)
        for j, problem in enumerate(problems)
        for run in range(runs)
    ]
    return pd.DataFrame(rows, columns=["algorithm", "problem", "run", "cost"])


def traces():
    """Three algorithms, of which one stops early and one lacks a problem."""
    generator = np.random.default_rng(1)
    rows = [
        (algorithm, f"f{problem}", run, effort, scale * generator.uniform(1, 2) / effort**0.5)
        for algorithm, scales, last in (("A", (1, 9, 3), 1000), ("B", (9, 1, 3), 1000), ("C", (30, 3), 100))
        for problem, scale in enumerate(scales)
        for run in range(8)
        for effort in (1, 10, 100, 1000)
        if effort <= last
    ]
    return pd.DataFrame(rows, columns=["algorithm", "problem", "run", "evaluations", "cost"])


def report_of(source, figures=True, **options):
    report = reportgen.analyze(reportgen.load(source, **options))._report
    if not figures:
        for name, section in report.body.items():
            report.body[name] = replace(section, parts=[replace(part, plates=()) for part in section.parts])
    return report


def all_tex_files(report):
    return tex_files(report, requested_files(report, ["tex"]))


def written(report, folder):
    for name, content in all_tex_files(report).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder / "tex"


def pdflatex(file):
    if not shutil.which("pdflatex") and not os.environ.get("CI"):
        pytest.skip("needs pdflatex")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", file.name]
    subprocess.run(command, cwd=file.parent, capture_output=True, check=False, timeout=120)
    return file.with_suffix(".log").read_text("latin-1")


def compiled(file):
    """The document's pages, once its log is found clean."""
    log = pdflatex(file)
    assert not re.findall(r"^!.*|^Missing character.*|.*(?:undefined|multiply defined|too large).*", log, re.M)
    assert not re.findall(r"Overfull \\.box \([1-9].*\n.*", log)
    return PdfReader(file.with_suffix(".pdf")).pages


def paper(folder, body, options="", preamble=r"\usepackage[T1]{fontenc}\usepackage{lmodern}"):
    source = rf"\documentclass[{options}]{{article}}{preamble}\input{{tex/macros}}\begin{{document}}"
    (folder / "paper.tex").write_text(f"{source}\n{body}\n\\end{{document}}\n", "utf-8")
    return folder / "paper.tex"


def text_of(pages):
    return re.sub(r"\s", "", unicodedata.normalize("NFKC", "".join(page.extract_text() for page in pages)))
