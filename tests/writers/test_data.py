import csv
import io
import json
import math

import numpy as np
import pandas as pd
import pytest

from reportgen.writers.data import csv_bytes, csv_pieces, json_rows

ROWS = 40_000  # Several batches.


@pytest.fixture(scope="module")
def table():
    choose = np.random.default_rng(0).choice
    names = ["plain", "naïve 100%", "{a}", None]
    return pd.DataFrame(
        {
            "text": choose(names, ROWS),
            "category": pd.Categorical(choose(names, ROWS)),
            "late quote": [*["x"] * (ROWS - 1), 'say "a, b"'],
            "real %s": choose([0.1, -0.0, 1e22, 2.5e-8, 3.0, np.nan, np.inf, -np.inf], ROWS),
            "whole": choose([0, -3, 2**60], ROWS),
            "nullable": pd.array(choose([1, None], ROWS), "Int64"),
            "flag": choose([True, False], ROWS),
            "loose": choose([1.5, None], ROWS),
            "empty": np.broadcast_to(np.nan, ROWS),
        }
    )


@pytest.mark.slow
def test_json_rows_are_those_of_the_json_module(table):
    def plain(value):
        if pd.isna(value):
            return None
        return {math.inf: "Infinity", -math.inf: "-Infinity"}.get(value, value)

    rows = zip(*(map(plain, table[name].tolist()) for name in table), strict=True)
    expected = [dict(zip(table, row, strict=True)) for row in rows]
    assert b"".join(json_rows(table)) == json.dumps(expected, ensure_ascii=False).encode()
    assert b"".join(json_rows(table.head(0))) == b"[]"


def test_a_csv_file_in_pieces_holds_every_cell(table):
    pieces = list(csv_pieces(table, threads=2))
    assert len(pieces) > 2
    assert b"".join(pieces) == csv_bytes(table)
    header, *rows = csv.reader(io.StringIO(csv_bytes(table).decode()))
    read = dict(zip(header, zip(*rows, strict=True), strict=True))
    assert header == list(table)
    for name in "text", "category", "late quote":
        assert list(read[name]) == ["" if pd.isna(text) else text for text in table[name]]
    for name in "real %s", "whole", "nullable", "loose", "empty":
        expected = table[name].to_numpy(float, na_value=np.nan)
        np.testing.assert_array_equal([float(text or "nan") for text in read[name]], expected)


def test_quotes_are_the_same_in_every_piece(table):
    assert all(b'"x"' in piece for piece in list(csv_pieces(table))[1:])
