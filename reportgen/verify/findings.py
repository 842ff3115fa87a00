"""Documents that cannot be rebuilt here must still state the findings of results.json."""

import html
import json
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence

from reportgen.text.characters import printable
from reportgen.text.lists import count_of
from reportgen.verify.pdf_text import pdf_text
from reportgen.verify.verification import Verification
from reportgen.writers.tex.text import prose

DOCUMENTS_WITH_FINDINGS = ("report.html", "report.md", "report.pdf", "tex/findings.tex")
_HIDDEN = re.compile(r"<!--.*?-->|<(script|style)\b.*?</\1>", re.DOTALL)


def compare_findings(
    stored: Mapping[str, bytes], documents: Sequence[str], algorithms: Sequence[str], built_in: bool
) -> Verification:
    """No document may have a finding with its algorithms exchanged. Our own HTML and Markdown must also have each."""
    try:
        results = json.loads(stored["results.json"])
        findings = [printable(finding) for finding in results["findings"]]
    except (ValueError, TypeError, KeyError, RecursionError):
        return Verification(differences=("results.json has no findings that can be read.",))
    comparison = Verification()
    for name in filter(documents.__contains__, DOCUMENTS_WITH_FINDINGS):
        # The changes since a baseline are findings too, and a document may word them in its own way.
        must_have_all = built_in and not results.get("gate") and name in ("report.html", "report.md")
        comparison += _compare_document(name, stored[name], findings, algorithms, must_have_all)
    return comparison


def _compare_document(
    name: str, content: bytes, findings: Sequence[str], algorithms: Sequence[str], must_have_all: bool
) -> Verification:
    try:
        text = _letters(_text_of(name, content))
    except ValueError:
        return Verification(differences=(f"{name} cannot be read as a PDF.",))

    def spell(words: str) -> str:
        return _letters(_without_commands(prose(words)) if name.endswith(".tex") else words)

    spellings, differences, present = set(map(spell, findings)), [], 0
    for finding in findings:
        if set(re.findall(_with_any_order_of_names(finding, algorithms, spell), text)) - spellings:
            differences.append(f"{name} has the algorithms exchanged in this finding of results.json: “{finding}”")
        elif spell(finding) in text:
            present += 1
        elif must_have_all:
            differences.append(f"{name} lacks this finding of results.json: “{finding}”")
    remark = f"{name} states {present:,} of the {count_of(len(findings), 'finding')} of results.json word for word."
    return Verification(differences=tuple(differences), remarks=(remark,))


def _with_any_order_of_names(finding: str, algorithms: Sequence[str], spell: Callable[[str], str]) -> str:
    """A pattern for the finding with any of its own algorithms in the place of each."""
    names = "|".join(re.escape(printable(name)) for name in sorted(algorithms, key=len, reverse=True))
    pieces = re.split(rf"(?<!\w)({names})(?!\w)", finding)
    own = sorted({spell(name) for name in pieces[1::2]}, key=len, reverse=True)
    any_name = f"(?:{'|'.join(map(re.escape, own))})"
    return any_name.join(re.escape(spell(piece)) for piece in pieces[::2])


def _text_of(name: str, content: bytes) -> str:
    if name.endswith(".pdf"):
        return "".join(line for page in pdf_text(content).pages for line in page)
    source = content.decode(errors="replace")
    if name.endswith(".html"):
        return html.unescape(re.sub(r"<[^<>]*>", "", _HIDDEN.sub("", source)))
    return _without_commands(source) if name.endswith(".tex") else source


def _without_commands(source: str) -> str:
    """LaTeX without its groups and the places where a long word may break, and without our macros' prefix."""
    return re.sub(r"\\[A-Za-z]+(?:Break\b|(?=(?:Code|Symbol)\b))|[{}]", "", source)


def _letters(text: str) -> str:
    """Without white space, ligatures and the backslashes that Markdown and LaTeX escape with."""
    return re.sub(r"[\s\\]", "", unicodedata.normalize("NFKC", text))
