"""Wide tables and workbooks."""

import io

import pytest
from openpyxl import Workbook

from reportgen.readers.tables.table import NotRuns


def workbook(**sheets):
    book, file = Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_padding_is_no_run(read):
    rows = read.rows("A,B\n1,4\n2,\nnan,\n", wide="algorithms")
    assert [row[:3] for row in rows] == [("A", "", "1"), ("A", "", "2"), ("A", "", "3"), ("B", "", "1")]


@pytest.mark.parametrize(
    "text",
    [
        "problem,A,B\nf1,1,2\nf2,3,4\n",
        ",A,B\nf1,1,2\nf2,3,4\n",
        "Accuracy\n\nName;A;B;Mean;Remark\nf1;1;2;1,5;fine\nf2;3;4;3,5;\nAverage;2;3;2,5;\n",
        "A,problem,B\n1,f1,2\n3,f2,4\n",
    ],
)
def test_problems_by_algorithms(read, text):
    expected = [("A", "f1", "1", 1), ("A", "f2", "1", 3), ("B", "f1", "1", 2), ("B", "f2", "1", 4)]
    assert read.rows(text, wide="algorithms") == expected


def test_algorithms_by_problems(read):
    assert read.rows("name,f1,f2\nA,1,2\n", wide="problems") == [("A", "f1", "1", 1), ("A", "f2", "1", 2)]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("9 8\n7 6\n3 2\n", {"efforts": "10,20,50"}),
        ("evaluations,1,2\n10,9,8\n20,7,6\n50,3,2\n", {}),
        ("10,9,8\n20,7,6\n50,3,2\n", {"rows": "efforts"}),
    ],
)
def test_a_column_for_each_run(read, text, options):
    rows = read.rows(text, "de.txt", wide="runs", **options)
    assert [row[2:] for row in rows] == [
        ("1", 10, 9),
        ("1", 20, 7),
        ("1", 50, 3),
        ("2", 10, 8),
        ("2", 20, 6),
        ("2", 50, 2),
    ]


def test_rows_are_numbered_and_a_stalled_trace_is_kept(read):
    assert read("5,4,3,2,1\n" * 4, wide="runs").rows["effort"].tolist() == [1, 2, 3, 4] * 5


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("9 8\n7 6\n", {"wide": "runs", "efforts": "1,2,3"}, "3 efforts"),
        ("9 1\n7 6\n", {"wide": "runs"}, "--rows efforts or --rows problems"),
        ("9 1\n7 6\n", {"wide": "algorithms"}, "--columns"),
        ("A,B\n1,2\n3,x\n", {"wide": "algorithms"}, "line 3"),
        ("instance,z0,z1\na,1,2\ninstance,t0,t1\na,3,4\n", {"wide": "runs"}, "line 3: A second table"),
        ("Step,a - r,a - r__MIN,a - r__MAX\n1,2,1,3\n", {"wide": "runs"}, "grouped"),
        (
            "k,A,B\n" + "".join(f"{row // 6},{row},{-row}\n" for row in range(12)),
            {"wide": "algorithms"},
            "--problem k",
        ),
    ],
)
def test_refusals(read, text, options, cause):
    assert cause in str(read.error(text, **options))


def test_an_ungrouped_chart_export(read):
    log = read("Step,a - r,a - r__MIN,a - r__MAX\n1,2,2,2\n5,,,\n9,3,3,3\n", wide="runs")
    assert log.rows[["effort", "value"]].to_numpy().tolist() == [[1, 2], [9, 3]]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Dataset,A,B\nx,1,2\n", "--wide algorithms --rows problems"),
        ("trial_1,trial_2\n3,4\n1,2\n", "--wide runs --rows efforts"),
        ("trial_1,trial_2\n3,4\n1,2\n9,8\n", "--wide runs --rows problems"),
        ("F1,F2\n1,2\n", "--wide problems --rows runs"),
        ("generation,DE,PSO\n1,2,3\n", "--wide algorithms --rows efforts"),
    ],
)
def test_the_remedy_names_the_likely_layout(read, text, options):
    error = read.error(text)
    assert options in error.remedy and isinstance(error, NotRuns)


def test_a_sheet_for_each_algorithm(read):
    block = [[1.5, 2], [4, 3]]
    book = workbook(DE=block, PSO=block, GA=block, ranks=[[1, 2]], notes=[["Some words"]])
    assert "--exclude ranks" in read.error(book, wide="runs", rows="problems").remedy
    logs = read.logs(book, wide="runs", rows="problems", exclude="rank*")
    assert [log.rows["algorithm"][0] for log in logs] == ["DE", "PSO", "GA"]
    assert "'notes'" in logs[0].notes[-1].text


@pytest.mark.parametrize(
    ("header", "row", "problems"),
    [
        (["algorithm", "cost"], ["A", 1], ["small", "big"]),
        (["algorithm", "problem", "cost"], ["A", "f", 1], ["f, small", "f, big"]),
    ],
)
def test_sheets_with_the_same_runs_are_different_problems(read, header, row, problems):
    assert [each[1] for each in read.rows(workbook(small=[header, row], big=[header, row]))] == problems


def test_damage_in_a_sheet_names_its_row(read):
    book = workbook(DE=[["Title"], [], ["run", "cost"], [1, 2.5], [2, "oops"], [3, 1]])
    assert str(read.error(book, "runs.xlsx")).startswith("runs.xlsx, sheet 'DE', row 5: 'oops'")
