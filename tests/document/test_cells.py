"""The page script sorts and exports by the values of cells, so a number that is only text would sort as a word."""

import re
import runpy
import shutil

import pytest

import reportgen
from reportgen.document.context import Context
from reportgen.document.parts import Cell
from reportgen.document.report import Report
from reportgen.tasks import Tasks
from tests.support import EXAMPLES

NUMBER = r"[<>+−-]?(\d[\d,]*(\.\d+)?(e[−-]?\d+)?|∞)[%×]?"
# One or more numbers, as in "8 of 10", "3 / 4", "12.5 (10.1 to 14)" and "500†".
READS_AS_A_NUMBER = re.compile(rf"{NUMBER}(( of | to | ?/ ?| \(){NUMBER}\)?)* ?[†*]?")


def assert_numbers_keep_their_values(results):
    analysis = results.analysis
    report = Report(Context(analysis, analysis.settings), Tasks(analysis.settings))
    tables = [table for section in report.sections("html").values() for part in section.parts for table in part.tables]
    numbers = [
        (table.name, heading, cell)
        for table in tables
        for row in table.rows
        for heading, cell in zip(table.columns, row, strict=True)
        if READS_AS_A_NUMBER.fullmatch(cell)
    ]
    assert numbers
    assert {(name, heading) for name, heading, cell in numbers if not isinstance(cell, Cell)} == set()


@pytest.mark.parametrize(
    "options",
    [
        {"config": EXAMPLES / "supplement" / "report.toml"},
        {"config": EXAMPLES / "release" / "report.toml"},
        {"inputs": EXAMPLES / "classic" / "fant_mmas.csv"},
        {"inputs": EXAMPLES / "classic" / "abc.csv", "reference": 5, "margin": "5%"},
    ],
    ids=["supplement", "release", "fant_mmas", "abc"],
)
def test_every_number_in_a_table_keeps_its_value(options, tmp_path):
    assert_numbers_keep_their_values(reportgen.build(output=tmp_path / "out", format="md", jobs=1, **options))


@pytest.mark.slow
def test_every_number_in_a_table_of_changes_keeps_its_value(tmp_path):
    runpy.run_path(str(EXAMPLES / "weekly" / "experiment.py"))["prepare"](tmp_path)
    config = shutil.copy(EXAMPLES / "weekly" / "report.toml", tmp_path)
    assert_numbers_keep_their_values(reportgen.build(config=config, output=tmp_path / "out", format="md", jobs=1))
