"""The text of the PDF files that we write. The operators and ToUnicode maps are those of ISO 32000-1, section 9."""

import io
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pikepdf

_MAP_BLOCK = re.compile(rb"beginbfchar(.*?)endbfchar", re.DOTALL)
_MAP_ENTRY = re.compile(rb"<([0-9A-Fa-f]{4})>\s*<([0-9A-Fa-f]*)>")
_DAMAGE = (pikepdf.PdfError, pikepdf.PasswordError, AttributeError, LookupError, TypeError, RecursionError)

Characters = Mapping[int, str]


@dataclass(frozen=True, kw_only=True)
class PdfText:
    """Each page has its lines in the order in which they are painted, with those of any placed figures first."""

    pages: list[list[str]]
    attachments: dict[str, bytes]


def pdf_text(content: bytes) -> PdfText:
    """Raises a `ValueError` if `content` is no PDF."""
    fonts: dict[tuple[int, int], Characters] = {}
    try:
        with pikepdf.open(io.BytesIO(content)) as document:
            return PdfText(
                pages=[_lines(page.obj, page.obj.get("/Resources"), fonts) for page in document.pages],
                attachments={name: file.get_file().read_bytes() for name, file in document.attachments.items()},
            )
    except _DAMAGE as error:
        raise ValueError("This is no PDF.") from error


def _lines(
    owner: pikepdf.Object, resources: pikepdf.Object | None, fonts: dict[tuple[int, int], Characters]
) -> list[str]:
    """`owner` is a page or a form. Pieces of text that follow each other on one baseline are one line."""
    resources = owner.get("/Resources", resources) or pikepdf.Dictionary()
    of_forms, lines, baseline = [], [""], None
    characters: Characters = {}
    for instruction in pikepdf.parse_content_stream(owner, "cm Tm Tf Tj TJ ' \" Do"):
        operator, operands = str(instruction.operator), list(instruction.operands)
        if operator == "cm":
            baseline = None
        elif operator == "Tm":
            if operands[5] != baseline:
                lines.append("")
            baseline = operands[5]
        elif operator == "Tf":
            font = resources.Font[str(operands[0])]
            if font.objgen not in fonts:
                fonts[font.objgen] = _characters(font)
            characters = fonts[font.objgen]
        elif operator == "Do":
            if (form := resources.XObject[str(operands[0])]).Subtype == "/Form":
                of_forms += _lines(form, resources, fonts)
        else:
            lines[-1] += " " + "".join(_decode(operands[-1], characters))
    return [*of_forms, *(unicodedata.normalize("NFKC", line).strip() for line in lines if line.strip())]


def _characters(font: pikepdf.Object) -> Characters:
    blocks = _MAP_BLOCK.findall(font.ToUnicode.read_bytes()) if "/ToUnicode" in font else []
    entries = _MAP_ENTRY.findall(b"".join(blocks))
    return {int(code, 16): bytes.fromhex(text.decode()).decode("utf-16-be", "replace") for code, text in entries}


def _decode(shown: pikepdf.Object, characters: Characters) -> Iterator[str]:
    """Our fonts have codes of two bytes. Text in any other font is kept as its bytes, and so never goes unseen."""
    pieces = shown.as_list() if isinstance(shown, pikepdf.Array) else [shown]
    codes = b"".join(bytes(piece) for piece in pieces if isinstance(piece, pikepdf.String))
    if not characters:
        yield codes.decode("latin-1")
        return
    for start in range(0, len(codes), 2):
        yield characters.get(int.from_bytes(codes[start : start + 2]), "\N{REPLACEMENT CHARACTER}")
