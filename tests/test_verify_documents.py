"""`verify` on documents that cannot be the same to the byte: forged ones fail, and honest ones pass."""

import io
import shutil
import unicodedata

import pikepdf
import pytest
from pypdf import PdfReader

import reportgen
from reportgen.document.sections import methods
from reportgen.verify import rebuild
from reportgen.verify.documents import compare_document
from reportgen.verify.pdf_text import pdf_text
from reportgen.verify.tolerance import Tolerance
from reportgen.writers.typesetting import typeset
from tests.commands import edit_manifest, forge, run, small_study, stored, table

pytestmark = pytest.mark.slow

TRUE, FALSE = b"fast beats slow", b"slow beats fast"
DOCUMENTS = ["report.html", "report.md", "tex/findings.tex", "report.pdf"]
LIBRARIES = methods.library_versions()


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A report whose manifest and documents name another NumPy."""
    folder = tmp_path_factory.mktemp("report")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(methods.library_versions(), "numpy", "1.26.4")
        reportgen.build(small_study(problems=1), folder, format="html,md,tex,pdf", preset="release", at=[10, 100])
    return folder


@pytest.fixture(scope="module")
def rebuilds():
    return {}


@pytest.fixture
def report(original, rebuilds, tmp_path, monkeypatch):
    """All tests rebuild the same records, so that is done once for each set of formats."""
    build = rebuild._rebuild

    def build_once(records, options, formats, progress):
        if tuple(formats) not in rebuilds:
            rebuilds[tuple(formats)] = build(records, options, formats, progress)
        return rebuilds[tuple(formats)]

    monkeypatch.setattr(rebuild, "_rebuild", build_once)
    return shutil.copytree(original, tmp_path / "report")


def edit(report, name, old, new):
    content = (report / name).read_bytes()
    assert old in content
    forge(report, name, content.replace(old, new, 1))


def typeset_text(*pages, attachments=None):
    body = "".join(f'<p style="break-before: page; white-space: pre">{page}</p>' for page in pages)
    return typeset(body, attachments or {})[0]


def exchange_names(report, name):
    """Make the first "fast beats slow" of a document "slow beats fast". In a PDF, the glyphs change places."""
    if not name.endswith(".pdf"):
        return edit(report, name, TRUE, FALSE)
    with pikepdf.open(report / name) as document:
        page, file = document.pages[0], io.BytesIO()
        instructions = pikepdf.parse_content_stream(page)
        for place, (operands, operator) in enumerate(instructions):
            if str(operator) == "Tf":
                entries = page.Resources.Font[operands[0]].ToUnicode.read_bytes().decode().lower().splitlines()
                letters = {line[1:5]: line[8:-1] for line in entries if line.startswith("<")}
            elif str(operator) == "TJ":
                glyphs = b"".join(bytes(each) for each in operands[0] if isinstance(each, pikepdf.String))
                text = "".join(letters[code][:4] for code in glyphs.hex(" ", 2).split())
                if (start := bytes.fromhex(text).find(TRUE.decode().encode("utf-16-be"))) >= 0:
                    codes = {each: glyphs[start + 2 * at :][:2] for at, each in enumerate(TRUE)}
                    glyphs = glyphs[:start] + b"".join(codes[each] for each in FALSE) + glyphs[start + 2 * len(TRUE) :]
                    instructions[place] = ([pikepdf.Array([glyphs])], operator)
                    break
        page.Contents = document.make_stream(pikepdf.unparse_content_stream(instructions))
        document.save(file)
    assert FALSE.decode() in PdfReader(file).pages[0].extract_text()
    return forge(report, name, file.getvalue())


def test_an_honest_report_of_other_libraries_verifies(report):
    assert b"numpy 1.26.4" in (report / "report.html").read_bytes()
    said = run("verify", report).stdout
    assert "numpy 1.26.4, here" in said
    assert "Not compared: the drawings" in said
    assert said.endswith("The report verifies.\n")


def claim_own_templates(report):
    edit_manifest(report, settings=stored(report)["settings"] | {"templates": "look"})


def claim_other_version(report):
    edit_manifest(report, version="0.3.9")


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize("claim", [lambda report: None, claim_own_templates, claim_other_version])
def test_a_reversed_finding_fails_whatever_the_manifest_claims(report, name, claim):
    claim(report)
    exchange_names(report, name)
    faults = [line for line in run("verify", report, status=1).stdout.splitlines() if "“" in line]
    assert faults
    assert all(line.startswith(f"- {name}") for line in faults)


@pytest.mark.parametrize("lacks_pango", [False, True])
def test_a_pdf_is_checked_under_another_pango_or_none(report, monkeypatch, lacks_pango):
    monkeypatch.setitem(methods.library_versions(), "numpy", "1.26.4")
    monkeypatch.setattr(rebuild, "missing_pango", lambda: "install it" if lacks_pango else "")
    files = {name: (report / name).read_bytes() for name in stored(report)["files"]}
    rebuilt = {name: content for name, content in files.items() if name != "report.pdf" or not lacks_pango}
    monkeypatch.setattr(rebuild, "_rebuild", lambda *_: rebuilt)
    edit_manifest(report, typesetter="Pango 1")
    forge(report, "report.pdf", files["report.pdf"] + b"\n")
    assert ("apart from the content of report.pdf" in run("verify", report).stdout) == lacks_pango
    exchange_names(report, "report.pdf")
    assert "- report.pdf" in run("verify", report, status=1).stdout


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("results.json", TRUE, FALSE),
        ("results.json", b'"leader": "fast",', b""),
        ("report.html", b">fast</text>", b">slow</text>"),
        ("report.html", b"</style>", b"li { display: none }</style>"),
        ("report.html", b"numpy 1.26.4", b"numpy wins"),
        ("report.md", b"10 runs", b"11 runs"),
        ("tables/notes.csv", b"Lower", b"Higher"),
        ("tables/claims.csv", b"winner", b"victor"),
    ],
)
def test_any_other_edit_fails_with_other_libraries(report, name, old, new):
    edit(report, name, old, new)
    assert f"- {name}" in run("verify", report, status=1).stdout


def test_an_added_negative_result_and_the_words_of_a_figure_are_compared(report):
    negative = table(report, "negative")
    negative.loc[len(negative)] = "x"
    forge(report, "tables/negative.csv", negative.to_csv(index=False).encode())
    first, second, *_ = sorted(path.relative_to(report).as_posix() for path in report.glob("tex/figures/*.pdf"))
    forge(report, first, (report / second).read_bytes())
    forge(report, second, b"no PDF")
    said = run("verify", report, status=1).stdout
    assert all(f"- {name}" in said for name in ("tables/negative.csv", first, second))


def test_what_was_not_compared_is_in_the_conclusion(report):
    edit(report, "report.html", b' d="M', b' d="M1')
    assert "apart from the positions of lines and labels in report.html." in run("verify", report).stdout
    claim_own_templates(report)
    edit(report, "report.md", b"Findings", b"What we found")
    assert run("verify", report).stdout.endswith(", and the content of report.md.\n")


def test_another_versions_document_must_have_every_finding(report):
    claim_other_version(report)
    run("verify", report)
    edit(report, "report.md", TRUE, b"fast loses to slow")
    assert "report.md lacks this finding" in run("verify", report, status=1).stdout


def test_the_users_files_are_named_and_ours_cannot_pass_for_them(report):
    for name in "tables/mine.csv", "tex/main.pdf", ".DS_Store":
        (report / name).write_text("mine")
    assert "not checked: tables/mine.csv and tex/main.pdf.\n" in run("verify", report).stdout
    files = stored(report)["files"]
    edit_manifest(report, files={name: files[name] for name in files if name != "tex/findings.tex"})
    assert "tex/findings.tex belongs to the report" in run("verify", report, status=1).stdout


def test_the_text_of_a_pdf_is_what_another_library_reads(original):
    for path in original / "report.pdf", min(original.glob("tex/figures/*.pdf")):
        ours, theirs = pdf_text(path.read_bytes()).pages[0], PdfReader(path).pages[0].extract_text()
        assert sorted("".join("".join(ours).split())) == sorted("".join(unicodedata.normalize("NFKC", theirs).split()))


def tolerance_of(old="1", new="1", names=()):
    tables = ({"tables/tests.csv": f"p\n{cell}\n".encode()} for cell in (old, new))
    return Tolerance(libraries=[LIBRARIES], stored=next(tables), rebuilt=next(tables), names=names)


@pytest.mark.parametrize(
    ("cells", "texts", "names", "passes"),
    [
        (("0.06250000000000001", "0.0625"), ("p = 0.063.", "p = 0.062."), [], True),
        (("0.6250000000000002", "0.625"), ("wins 63%", "wins 62%"), [], True),
        (("1e-17", "0"), ("sd 1e−17", "sd 0"), [], True),
        (("0.06250000000000001", "0.0625"), ("p = 0.061", "p = 0.062"), [], False),
        (("0.06240000000000001", "0.0624"), ("p = 0.063", "p = 0.062"), [], False),
        (("0.063", "0.062"), ("p = 0.063", "p = 0.062"), [], False),
        (("2.5000000000000004", "2.5"), ("3 of 10", "2 of 10"), [], False),
        (("0.15000000000000002", "0.15"), ("lr=0.2 wins", "lr=0.1 wins"), ["lr=0.1", "lr=0.2"], False),
    ],
)
def test_a_last_digit_may_differ_only_where_noise_in_a_table_tips_it(cells, texts, names, passes):
    old, new = (text.encode() for text in texts)
    comparison = compare_document("report.md", {"report.md": old}, new, tolerance_of(*cells, names))
    assert (not comparison.differences) == passes


@pytest.mark.parametrize(
    ("pages", "passes", "is_confirmed"),
    [
        (["A beats\nB on f.\nB beats C on g.", "C is last."], True, True),
        (["A beats B on f.", "B beats C on g.\nC is last."], True, False),
        (["A beats B on f.", "C beats B on g.\nC is last."], False, True),
        (["A beats B on f.", "C is last.\nC is last."], False, True),
        (["B beats C on g.\nA beats B on f.", "C is last."], False, True),
    ],
)
def test_lines_and_pages_of_a_pdf_may_break_elsewhere(pages, passes, is_confirmed):
    rebuilt = typeset_text("A beats B on f.\nB beats C on g.", "C is last.")
    comparison = compare_document("report.pdf", {"report.pdf": typeset_text(*pages)}, rebuilt, tolerance_of())
    assert (not comparison.differences, not comparison.unconfirmed) == (passes, is_confirmed)


def test_the_tables_attached_to_a_pdf_are_those_of_the_report():
    old, new = (typeset_text("Text", attachments={"claims.csv": content}) for content in (FALSE, TRUE))
    comparison = compare_document("report.pdf", {"report.pdf": old, "tables/claims.csv": TRUE}, new, tolerance_of())
    assert "attachment claims.csv" in comparison.differences[0]


@pytest.mark.parametrize(
    ("label", "passes"), [(b'<text x="2">now</text>', True), (b'<text x="1">before</text>', False)]
)
def test_a_label_of_a_figure_in_its_own_file_may_move_but_not_change(label, passes):
    comparison = compare_document("figures/a.svg", {"figures/a.svg": label}, b'<text x="1">now</text>', tolerance_of())
    assert (not comparison.differences) == bool(comparison.unconfirmed) == passes
