"""Files as people save them."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reportgen
from reportgen.errors import ReportgenError
from reportgen.readers import decoding as text
from reportgen.readers.base import Outcome, Request, Source
from reportgen.readers.decoding import file_text
from reportgen.readers.tables import read_frame, read_lookup
from reportgen.readers.tables.files import delimited
from reportgen.readers.tables.files.types import file_type
from reportgen.readers.tables.table import NotRuns
from reportgen.settings import Settings

ROWS = [
    (algorithm, "f1", str(run), effort, value + run)
    for algorithm in ("Génétique", "DE")
    for run in (1, 2)
    for effort, value in ((1.0, 1234.5), (50.0, 0.25), (2500.0, -7.125))
]
FRAME = pd.DataFrame(ROWS, columns=["algorithm", "problem", "run", "evaluations", "cost"]).astype({"evaluations": int})
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CLEAN.split("\n", 1)


def saved(method, frame=FRAME, **options):
    file = io.BytesIO()
    getattr(frame, method)(file, **options)
    return file.getvalue()


FORMS = {
    "clean": CLEAN.encode(),
    "tabs": CLEAN.replace(",", "\t"),
    "blanks": CLEAN.replace(",", "   "),
    "aligned": FRAME.to_string(index=False),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "stated separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "thousands": CLEAN.replace("2500", '"2,500"').replace("1235.5", '"1,235.5"'),
    "cp1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "minus sign": CLEAN.replace("-", "−"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.rstrip(),
    "title": "Results, second try\n\nDate:,2024\n" + CLEAN,
    "padded title": "Results,,,,\n,,,,\n" + CLEAN,
    "comments": "# made by run.py\n" + CLEAN.replace("\nDE,f1,1,1,", "\n# next, a, b, c, d\nDE,f1,1,1,"),
    "header as a comment": "# " + CLEAN.replace(",", " "),
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "case and units": "ALGORITHM,Problem,Run #,Evaluations (count),Cost [EUR]\n" + BODY,
    "units among blanks": "algorithm problem run evaluations (n) cost\n" + BODY.replace(",", " "),
    "blanks after commas": CLEAN.replace(",", ", "),
    "quotes after blanks": CLEAN.replace(",f1", ', "f1"'),
    "line break in header": CLEAN.replace("cost", '"cost\n(EUR)"'),
    "trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "index": FRAME.to_csv(),
    "R row names": '"' + HEADER.replace(",", '" "') + '"\n' + FRAME.to_csv(sep=" ", header=False),
    "joined twice": ("Results\n" + CLEAN).encode("utf-8-sig") * 2,
    "workbook": saved("to_excel", index=False, startrow=2, startcol=1),
    "parquet": saved("to_parquet", FRAME.astype({"algorithm": "category", "run": int})),
    "records": saved("to_json", orient="records", indent=1),
    "wrapped records": json.dumps({"version": 1, "results": FRAME.to_dict("records")}),
    "lists": json.dumps(FRAME.to_dict("list")),
    "lines": saved("to_json", orient="records", lines=True),
    **{f"pandas' {orient}": saved("to_json", orient=orient) for orient in ("columns", "index", "split", "table")},
    "unquoted row names": FRAME.to_csv(sep="\t", index_label=False),
    "printed with its index": FRAME.to_string(),
    "ruled": CLEAN.replace(",", " | ").replace("cost\n", "cost\n=====|=====\n"),
    "merged cells": saved("to_excel", FRAME.set_index(["algorithm", "problem", "run"])),
    "a row of means": CLEAN + "DE,f1,Mean,2500,3\n",
    **{suffix: (Path(__file__).parent / f"runs.{suffix}").read_bytes() for suffix in ("xls", "ods")},
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("small", [0, 10_000])
def test_every_form_gives_the_same_rows(read, form, small, monkeypatch):
    monkeypatch.setattr(delimited, "_SMALL", small)
    assert read.rows(FORMS[form]) == ROWS


@pytest.mark.parametrize(
    "form", ["clean", "blank rows", "joined twice", "aligned", "utf-16", "no last line break", "lines"]
)
def test_the_size_of_blocks_changes_nothing(read, form, monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 150)
    monkeypatch.setattr(delimited, "_SMALL", 0)
    assert read.rows(FORMS[form]) == ROWS
    assert read.error(CLEAN + "\nDE,f1,3,1,oops\n").line == 15


@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=20), st.sampled_from(".,"))
def test_floats_come_back_exactly(read, values, mark):
    lines = [f"A;{run};{value!r}\n".replace(".", mark) for run, value in enumerate([0.5, *values])]
    assert read("algorithm;run;cost\n" + "".join(lines)).rows["value"].tolist() == [0.5, *values]


def test_json_lines_may_change_their_keys_and_types_along_the_file(read, monkeypatch):
    monkeypatch.setattr(text, "BLOCK", 60)
    records = [{"algorithm": "A", "run": run, "cost": run / 2} for run in range(6)]
    records += [{"run": "x", "cost": "7", "algorithm": 1, "more": {"a": [1]}}, {"algorithm": "A", "run": 9}]
    lines = "\n\n".join(map(json.dumps, records)) + "\n"
    *filled, empty = read.rows(lines)
    assert filled == [*(("A", "", str(run), run / 2, Outcome.OK) for run in range(6)), ("1", "", "x", 7, Outcome.OK)]
    assert (empty[2], empty[-1]) == ("9", Outcome.NO_RESULT)
    assert read.error(lines.replace('"run": 4,', '"run": 4')).line == 9
    assert read.error(lines.replace("2.0}", "2.0}, {}")).line == 9
    assert read.error(lines + "[1]\n").line == 16


def test_names_stay_as_typed(read):
    names = ["NA", "001", "1", "=1+1", "nan", "(μ,λ)-ES", 'a"b', "#1", "50% & more", "<b>x</b>", "../x", "a;b"]
    frame = pd.DataFrame({"algorithm": names, "run": "01", "cost": 1.5})
    assert read.rows(frame.to_csv(index=False)) == [(name, "", "01", 1.5) for name in names]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("DE,f1,3,1,fast", "not a number"),
        ('DE,f1,3,1,"1,234"', "ambiguous"),
        ('DE,f1,3,1,"0,5"', "decimal mark"),
        ("DE,f1,3,1,1.5 ± 0.2", "summary"),
        ("DE,f1,3,-1,2", "negative"),
        ("DE,f1,3,,2", "missing"),
        ("DE,f1,3,inf,2", "not finite"),
        (",f1,3,1,2", "algorithm is missing"),
        ("DE,f1,3", "3 cells"),
        ("DE,f1,3,1,2,7", "6 cells"),
        ('DE,f1,3,1,"2', "quotation mark"),
    ],
)
def test_damage_is_an_error_with_its_line(read, row, cause):
    error = read.error(f'Title\n\n{HEADER}\n"two\nlines",f1,1,1,1\n\n{row}\n{BODY}')
    assert not isinstance(error, NotRuns)
    assert (error.file, error.line) == ("runs.csv", 7)
    assert cause in error.problem and error.remedy


def test_a_point_among_decimal_commas_is_not_guessed(read):
    assert "ambiguous" in read.error("algorithm;run;evaluations;cost\nA;1;1;0,5\nA;1;2.000;0,25\n").problem


@pytest.mark.parametrize("end", ["DE,f1,3", "DE,f1,3,1,1e-", "DE,f1,3,1,-", 'DE,"f', "\0\0\0"])
def test_a_cut_last_line_costs_that_record(read, end):
    log = read(CLEAN + end)
    assert len(log.rows) == len(ROWS)
    assert [note.kind for note in log.notes] == ["truncated"]


def test_a_cut_last_record_of_json_lines(read):
    log = read(FORMS["lines"][:-9])
    assert (len(log.rows), log.notes[0].kind) == (len(ROWS) - 1, "truncated")
    assert read.error(FORMS["lines"].replace(b"-6.125}", b"-6.1", 1)).line == 3


def test_a_last_number_that_may_be_cut_is_noted(read):
    text = "algorithm,run,cost\n" + "".join(f"A,{run},48.1234{run}\n" for run in range(12))
    assert [note.kind for note in read(text[:-6]).notes] == ["truncated"]
    assert not read(text[:-1]).notes


@pytest.mark.parametrize(
    "content",
    [
        "",
        HEADER + "\n",
        "# Results\n\nRun the algorithm, then plot the value, and so on.\nVersion 2, 2024\n",
        '{"$schema": "vega", "data": [{"name": "table", "url": "pong.json"}], "marks": []}',
        '{"algorithm": "DE", "seed": 1, "loss": "mse"}',
        "algorithm,problem,best,mean,std\nA,f1,1,2,0.5\nB,f1,2,3,0.5\n",
        "Problem,A,B\nf1,1.5 ± 0.1,2.5 ± 0.2\n",
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\1\2\3\4",
    ],
)
def test_what_holds_no_runs_can_be_passed_over(read, content):
    assert isinstance(read.error(content), NotRuns)


def test_runs_without_a_known_value_are_never_passed_over(read):
    for content in (CLEAN.replace("cost", "kosten"), "algorithm,kosten\nA,1\nA,2\n"):
        error = read.error(content)
        assert not isinstance(error, NotRuns) and "--value kosten" in error.remedy


def test_width_is_limited(read):
    assert "limit is 20,000" in read.error(",".join("1" * 20_001) + "\n", wide="runs").problem


def test_detection_and_decoding(tmp_path):
    source = Source(tmp_path / "x", "x", "x")
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        source.path.write_bytes("ÄÖÜ±²,1\n".encode(encoding))
        assert file_type(source) == "text" and file_text(source) == "ÄÖÜ±²,1\n"
    source.path.write_bytes(bytes(range(256)))
    assert file_type(source) is None


def test_a_frame_is_read_like_its_file_and_left_alone():
    frame = FRAME.astype({"run": float}).set_index(["algorithm", "problem"])
    before = frame.copy()
    (log,) = read_frame(frame, Request(Settings()))
    assert [tuple(row) for row in log.rows.to_numpy().tolist()] == ROWS
    log.columns["value"][0] = 0
    pd.testing.assert_frame_equal(frame, before)


def test_a_frame_of_padded_columns():
    (log,) = read_frame(pd.DataFrame({"A": [1, 2, np.inf], "B": [3, "4", None]}), Request(Settings(wide="algorithms")))
    assert log.rows.groupby("algorithm", observed=True)["value"].agg(list).to_dict() == {
        "A": [1, 2, np.inf],
        "B": [3, 4],
    }


@pytest.mark.parametrize(
    "text", ["001,1.5\nNA,-2\n", "problem;optimum\n001;1,5\nNA;-2\nf3;\n", "001 1.5\nNA -2\n001 1.5"]
)
def test_lookups(tmp_path, text):
    (path := tmp_path / "optima.txt").write_text(text)
    assert read_lookup(path, 1).iloc[:, 0].to_dict() == {"001": 1.5, "NA": -2}


@pytest.mark.parametrize(("text", "line"), [("a,1\nb,x\n", 2), ("a,1\nb,2\na,3\n", 3), ("a,1,2\n", None), (None, None)])
def test_bad_lookups(tmp_path, text, line):
    if text:
        (tmp_path / "optima.txt").write_text(text)
    with pytest.raises(ReportgenError) as caught:
        read_lookup(tmp_path / "optima.txt", 1)
    assert caught.value.line == line


DAMAGED = [(FORMS[form], {}) for form in ("clean", "aligned", "decimal commas", "utf-16", "title", "R row names")]
DAMAGED += [(FORMS[form], {}) for form in ("workbook", "parquet", "records", "lists", "lines")]
DAMAGED += [
    ("algorithm,run,solved,seconds\nA,1,Yes,2\nA,2,No,9\nB,1,Yes,3\n", {}),
    ("algorithm,F,dim,budget,time,cost\nA,1,2,9,1,5\nA,1,2,9,4,3\nA,1,2,9,1,6\nA,1,2,9,3,2\n", {"parameter": "F"}),
    ("number,value,state\n0,1,COMPLETE\n1,2,PRUNED\n2,,FAIL\n", {}),
    ("problem,A,B\nf1,1,2\nf2,3,4\n", {"wide": "algorithms"}),
    ("9 8 7\n6 5 4\n3 2 1\n", {"wide": "runs"}),
    ("1\t9\n2\t8\n", {"columns": "evaluations,cost"}),
]
PIECES = [b"", b"\n", b",", b";", b" ", b'"', b"\0", b"\xff", b"nan", b"inf", b"-", b"1e999", b"# ", b"[", b"{", b"0"]
EDITS = st.tuples(
    st.floats(0, 1), st.sampled_from([0, 1, 2, 7, 40, 9999]), st.sampled_from(PIECES) | st.binary(max_size=3)
)


@pytest.mark.slow
@pytest.mark.parametrize("sample", range(len(DAMAGED)))
@settings(max_examples=60)
@given(edits=st.lists(EDITS, min_size=1, max_size=4))
def test_damage_gives_a_result_or_our_own_error(read, sample, edits):
    content, options = DAMAGED[sample]
    data = bytearray(content.encode() if isinstance(content, str) else content)
    for share, length, piece in edits:
        place = int(share * len(data))
        data[place : place + length] = piece
    try:
        logs = read.logs(bytes(data), **options)
    except ReportgenError as error:
        assert error.file and error.remedy
    else:
        for log in logs:
            assert len(log.rows) and log.rows[["algorithm", "problem", "run"]].notna().all(axis=None)
            rows = log.rows.assign(
                excused=(log.rows.get("outcome", 0) != Outcome.OK) | ~log.rows.get("solved", np.True_)
            )
            if "effort" in rows:
                assert (rows["effort"].between(0, 1e308 * 1.7) | (rows["effort"].isna() & rows["excused"])).all()


def test_a_resumed_job_with_saved_settings_keeps_its_best_known_value(tmp_path):
    for job, seed, steps in ("0", 1, (10, 20, 30)), ("1", 1, (30, 40, 50)), ("2", 2, (10, 20, 30)):
        (tmp_path / job / ".hydra").mkdir(parents=True)
        (tmp_path / job / ".hydra" / "config.yaml").write_text(f"algorithm: de\nseed: {seed}\n")
        rows = "".join(f"{step},{200 - step},100\n" for step in steps)
        (tmp_path / job / "log.csv").write_text(f"evaluations,cost,bks\n{rows}")
    records = reportgen.load(tmp_path, where="run=1")
    assert (list(records.effort), records.problems[0].best_known) == ([10, 20, 30, 40, 50], 100)
    assert list(reportgen.load(tmp_path, where="run!=1").runs["run"]) == ["2"]
