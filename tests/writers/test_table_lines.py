import re
import shutil
import subprocess

import pytest

import reportgen
from reportgen.document.parts import Group, Table, number_cell
from reportgen.fonts import tabular_width
from reportgen.writers.table_lines import table_lines
from tests.studies import analyzed, random_search, simulated


def grouped(groups, rows):
    body = [
        [number_cell(row), *(number_cell(1000 * row + place) for place in range(7 * groups))] for row in range(rows)
    ]
    headings = [Group(f"g{number}", 7) for number in range(groups)]
    return Table("t", "", "", ["Step", *"abcdefg" * groups], body, labels=0, groups=headings)


@pytest.mark.parametrize(("groups", "rows"), [(1, 5), (1, 41), (2, 30), (7, 30)])
def test_every_cell_is_printed_within_the_page_at_a_legible_size(groups, rows):
    table = grouped(groups, rows)
    layout = table_lines(table)
    lines = [line for band in layout.bands for block in band.blocks for line in block.split("\n")]
    assert {word for line in lines for word in line.split()} == {cell for row in table.rows for cell in row}
    assert {span.text for band in layout.bands for span in band.groups[0]} == {group.heading for group in table.groups}
    assert layout.size >= 5.5
    assert 400 < layout.size * max(map(tabular_width, lines)) < 490


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext from Poppler")
def test_the_numbers_of_a_column_end_under_each_other_in_the_pdf(tmp_path):
    results = analyzed(simulated({name: random_search(2000, 3**i) for i, name in enumerate("ABC")}, runs=8))
    path = reportgen.render(results, tmp_path, format="pdf") / "report.pdf"
    boxes = subprocess.run(["pdftotext", "-bbox", path, "-"], capture_output=True, text=True, check=True).stdout
    lines = {}
    for number, sheet in enumerate(boxes.split("<page ")):
        for top, right in re.findall(r'yMin="(\S*)" xMax="(\S*)" \S*>(?:[01]|&lt;)\.\d{4}<', sheet):
            lines.setdefault((number, top), []).append(float(right))
    ends = [sorted(rights) for rights in lines.values() if len(rights) == 15]  # Five p-values for each of three pairs.
    assert len(ends) > 20
    assert all(rights == pytest.approx(ends[0], abs=0.25) for rights in ends)
