"""Whatever happens to a file, the result is runs or our own error."""

import re
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.errors import ReportgenError
from reportgen.readers.normalise.records import normalise
from tests.readers.reading import FIXTURES, copy, read
from tests.support import DATA, by_strength

SCRAPS = [b"", b"\n", b"\r", b"\0", b"\xff", b",", b'"', b"'", b"%", b"=", b"-1", b"0", b"1e999", b"nan", b"None"]
SCRAPS += [b"null", b"[]", b"{}", b"true", b'"x"', b"9" * 400, "²".encode()]


@st.composite
def damaged(draw, content):
    """`content` cut short, or with a word, a line or a few bytes replaced."""
    unit = draw(st.sampled_from([rb"[\w.+-]+", rb'"[^"]*"|\[[^][]*]|\{[^{}]*}|\S+', rb".*\n|.+", rb"(?s).{1,3}"]))
    start, end = draw(st.sampled_from([match.span() for match in re.finditer(unit, content)]))
    scrap = draw(st.sampled_from([*SCRAPS, content[start:end] * 2, None, None, None]))
    return content[:start] if scrap is None else content[:start] + scrap + content[end:]


def check(path):
    with suppress(ReportgenError):
        reading = read(path)
        for log in reading.logs:
            efforts = np.asarray(log.rows.get("effort", []))
            assert (np.isfinite(efforts) & (efforts >= 0)).all()
        assert not reading.logs or len(normalise(reading.logs, reading.request).runs)


@pytest.mark.slow
@pytest.mark.parametrize("fixture", [FIXTURES[name] for name in FIXTURES if name != "table"] + ["coco/noisy"])
@settings(max_examples=by_strength(quick=10, full=40))
@given(data=st.data())
def test_a_damaged_file(fixture, data):
    with TemporaryDirectory() as folder:
        paths = sorted(
            path for path in copy(fixture, Path(folder)).rglob("*") if path.is_file() and path.stat().st_size
        )
        path = paths[data.draw(st.integers(0, len(paths) - 1))]
        path.write_bytes(data.draw(damaged(path.read_bytes())))
        check(folder)


@pytest.mark.slow
@pytest.mark.parametrize("format", ["zip", "tar", "gztar", "bztar", "xztar"])
@given(place=st.floats(0, 1), scrap=st.sampled_from(SCRAPS), cut=st.booleans())
def test_a_damaged_archive(format, place, scrap, cut):
    with TemporaryDirectory() as folder:
        path = Path(shutil.make_archive(f"{folder}/logs", format, DATA / "coco-old"))
        content = path.read_bytes()
        start = int(place * len(content))
        path.write_bytes(content[:start] + (b"" if cut else scrap + content[start + len(scrap) :]))
        check(path)
