"""A stored document set against its rebuild, where the two cannot be the same to the byte."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from reportgen.text.characters import printable
from reportgen.text.lists import count_of
from reportgen.verify.pdf_text import pdf_text
from reportgen.verify.tolerance import Tolerance
from reportgen.verify.verification import Verification

_SHAPE = re.compile(r"<(?:svg|path|text)\b[^<>]*>")
_POSITION = re.compile(r' (?:d|x|y|transform|viewBox)="[-+., \w()]*"')
_PAGE_REFERENCE = re.compile(r"\bp\. \d+|(?:\. ?){4,}\d*")
_BEFORE, _AFTER = 30, 70  # characters of a quotation, around the first that differs
_LONG_LINE = 40  # characters

Lines = Sequence[str]
Rewriting = Callable[[str], str]


def compare_document(name: str, stored: Mapping[str, bytes], rebuilt: bytes, tolerance: Tolerance) -> Verification:
    """The document `name` among the `stored` files."""
    if stored[name] == rebuilt:
        return Verification()
    if name.endswith(".pdf"):
        return _compare_pdf(name, stored, rebuilt, tolerance)
    old, new = (tolerance.without_versions(each.decode(errors="replace")) for each in (stored[name], rebuilt))
    if old == new:
        return Verification()
    old, new = tolerance.without_noise(old), tolerance.without_noise(new)
    if old == new:
        return Verification()
    if name.endswith((".html", ".svg")):
        old, new = _without_positions(old), _without_positions(new)
        if old == new:
            return Verification(unconfirmed=(f"the positions of lines and labels in {name}",))
    place = _first_difference(old, new)
    line = old.count("\n", 0, place) + 1
    return Verification(differences=(f"{name}, line {line}: {_quote_both(old, new, place, place)}",))


def _without_positions(page: str) -> str:
    return _SHAPE.sub(lambda tag: _POSITION.sub("", tag[0]), page)


def _first_difference(old: str, new: str) -> int:
    places = (place for place, (was, now) in enumerate(zip(old, new, strict=False)) if was != now)
    return next(places, min(len(old), len(new)))


def _quote_both(old: str, new: str, place_in_old: int, place_in_new: int) -> str:
    def quote(text: str, place: int) -> str:
        return f"…{printable(' '.join(text[max(place - _BEFORE, 0) : place + _AFTER].split()))}…"

    return f"it has “{quote(old, place_in_old)}”, and “{quote(new, place_in_new)}” when rebuilt."


def _compare_pdf(name: str, stored: Mapping[str, bytes], rebuilt: bytes, tolerance: Tolerance) -> Verification:
    try:
        old, new = pdf_text(stored[name]), pdf_text(rebuilt)
    except ValueError:
        return Verification(differences=(f"{name} cannot be read as a PDF.",))
    attachments = [
        f"{name}: the attachment {printable(file)} is not the report's table of that name."
        for file in sorted({*old.attachments, *new.attachments})
        if old.attachments.get(file, b"") != stored.get(f"tables/{file}")
    ]

    def compare(rewrite: Rewriting) -> Verification:
        pages = (_bodies(each.pages, rewrite, has_footer=name == "report.pdf") for each in (old, new))
        return _compare_pages(name, *pages)

    text = compare(tolerance.without_versions)
    if text.differences:
        text = compare(lambda line: tolerance.without_noise(tolerance.without_versions(line)))
    return Verification(differences=tuple(attachments)) + text


def _bodies(pages: Sequence[Lines], rewrite: Rewriting, has_footer: bool) -> list[Lines]:
    """Each page's lines, without its footer and the numbers of other pages."""
    bodies: list[Lines] = []
    for page, lines in enumerate(pages, 1):
        body = lines[:-1] if has_footer and lines and lines[-1].endswith(str(page)) else lines
        bodies.append([rewrite(_PAGE_REFERENCE.sub("", line)) for line in body])
    return bodies


def _compare_pages(name: str, old: Sequence[Lines], new: Sequence[Lines]) -> Verification:
    """Text can move only between neighbours, so a page that differs alone has been changed."""
    matcher = SequenceMatcher(None, list(map(_letters, old)), list(map(_letters, new)), autojunk=False)
    differences, moved = [], 0
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            continue
        here, there = ([line for page in pages for line in page] for pages in (old[start:end], new[new_start:new_end]))
        if end - start == new_end - new_start == 1:
            differences.append(f"{name}, page {end}: {_first_difference_in_lines(here, there)}")
        elif added := next(_lines_not_in(here, there), None):
            page = next(page for page in range(start, end) if added in old[page]) + 1
            differences.append(f"{name}, page {page}: its rebuild does not say “{printable(added)}”.")
        elif lost := next(_lines_not_in(there, here), None):
            differences.append(f"{name}, from page {start + 1}: it lacks “{printable(lost)}”.")
        else:
            moved += end - start
    order = f"the order of the lines on {count_of(moved, 'page')} of {name} with other page breaks"
    return Verification(differences=tuple(differences), unconfirmed=(order,) if moved else ())


def _letters(lines: Lines) -> str:
    """The text without white space, which depends on where lines break."""
    return "".join("".join(lines).split())


def _first_difference_in_lines(old: Lines, new: Lines) -> str:
    shared = _first_difference(_letters(old), _letters(new))
    texts = " ".join(old), " ".join(new)
    places = ([*(letter.start() for letter in re.finditer(r"\S", text)), len(text)][shared] for text in texts)
    return _quote_both(*texts, *places)


def _lines_not_in(lines: Lines, others: Lines) -> Iterator[str]:
    """In `others`, a page break may lie within a long line, with whatever is painted between its two parts."""
    text, broken = _letters(others), "\n".join(["", *(_letters([line]) for line in others), ""])
    for line in lines:
        letters = _letters([line])
        cuts = range(1, len(letters)) if len(letters) > _LONG_LINE else ()
        if letters not in text and not any(
            f"{letters[:cut]}\n" in broken and f"\n{letters[cut:]}" in broken for cut in cuts
        ):
            yield line
