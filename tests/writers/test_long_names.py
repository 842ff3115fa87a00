import pytest
from pypdf import PdfReader

import reportgen
from tests.studies import analyzed, random_search, simulated

pytestmark = pytest.mark.slow

FILLER = "long" * 400


def study(names):
    table = simulated({name: random_search(50, 9**place) for place, name in enumerate(names)}, runs=8, problems=2)
    return table.assign(problem=table["problem"].astype(str) + FILLER)


def test_the_pdf_has_each_long_name_in_full_once(tmp_path):
    names = [f"{FILLER}{letter}{FILLER}" for letter in "AB"]
    table = study(names)
    reportgen.build(table, tmp_path, format="html,pdf", at="10,50", jobs=1)
    pages = [page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages]
    # Without the footers and the bullets, which would interrupt a name.
    text = "".join(line for page in pages for line in page.splitlines() if "Methods and provenance" not in line)
    text = text.replace("• ", "")
    for name in (*names, *table["problem"].unique()):
        assert text.count(name) == 1
    assert text.count(FILLER) == 6
    assert (tmp_path / "report.html").read_text().count(names[0]) > 10


def test_short_forms_are_distinct_from_each_other_and_from_whole_names():
    names = [FILLER, FILLER + "x", f"{FILLER}y{FILLER}", f"{FILLER}z{FILLER}", FILLER.capitalize()]
    taken = analyzed(study(names[:2]), at="50")._report.short_names.of(names[0])
    names.append(taken)
    short = analyzed(study(names), at="50")._report.short_names
    forms = [short.of(name) for name in names]
    assert len(set(forms)) == len(names)
    assert max(map(len, forms)) < 60
    assert forms[-1] == taken
    assert short.within(" beats ".join(names)) == " beats ".join(forms)
