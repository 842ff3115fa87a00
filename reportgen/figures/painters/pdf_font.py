"""The figures' fonts, cut down to some characters and embedded in a PDF."""

import io
import string
import zlib
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby, islice

from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont
from pikepdf import Dictionary, Name, Object, Pdf, String

from reportgen.figures.layout.lettering import text_width
from reportgen.fonts import BOLD, BOLD_FALLBACK, face_for, font_path

_UNUSED_TABLES = ["GSUB", "GPOS", "GDEF", "MATH", "kern", "FFTM"]
_COMMON = frozenset([*map(chr, range(32, 127)), *"−–×…·α∞†“”≤≥⁻⁰¹²³⁴⁵⁶⁷⁸⁹"])
_EM = 1000  # PDF measures glyphs in thousandths of the text size.
_SYMBOLIC = 4
_MOST_IN_A_BLOCK = 100


class EmbeddedFonts:
    """The faces that some texts need. Each text comes with whether it is bold."""

    def __init__(self, texts: Iterable[tuple[str, bool]]) -> None:
        characters: dict[str, set[str]] = {}
        for text, bold in set(texts):
            for character in text:
                characters.setdefault(face_for(character, bold), set()).add(character)
        self._fonts = {face: _EmbeddedFont(face, characters[face]) for face in sorted(characters)}

    def show(self, text: str, size: float, bold: bool = False) -> str:
        """The operators that set one of the texts."""
        stretches = groupby(text, lambda character: face_for(character, bold))
        return " ".join(f"/{face} {size:g} Tf {self._fonts[face].encode(letters)} Tj" for face, letters in stretches)

    def add_to(self, document: Pdf) -> Dictionary:
        """The fonts, as a page's resources list them."""
        return Dictionary({f"/{face}": font.add_to(document) for face, font in self._fonts.items()})


class _EmbeddedFont:
    """A composite TrueType font (ISO 32000-1, section 9.7). A character's code is its place among `characters`."""

    def __init__(self, face: str, characters: Iterable[str]) -> None:
        self._face, self._is_bold = face, face in (BOLD, BOLD_FALLBACK)
        self._codes = {character: code for code, character in enumerate(sorted(set(characters)), 1)}

    def encode(self, text: Iterable[str]) -> str:
        return "<" + "".join(f"{self._codes[character]:04X}" for character in text) + ">"

    def add_to(self, document: Pdf) -> Object:
        characters = frozenset(self._codes)
        # Cutting a small font down further is ten times quicker than starting from the whole one.
        file = _subset(_small_font(self._face, _COMMON | characters), characters)
        font, name = TTFont(io.BytesIO(file)), Name(f"/{_subset_tag(file)}+{self._face}")
        glyph_names = font.getBestCmap() or {}
        glyphs = [0, *(font.getGlyphID(glyph_names.get(ord(character), ".notdef")) for character in self._codes)]
        descendant = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=name,
            CIDSystemInfo=Dictionary(Registry=String("Adobe"), Ordering=String("Identity"), Supplement=0),
            FontDescriptor=_descriptor(document, name, font, file),
            CIDToGIDMap=document.make_stream(b"".join(glyph.to_bytes(2) for glyph in glyphs)),
            W=[
                1,
                [round(text_width(character, _EM, self._is_bold)) for character in self._codes],
            ],
        )
        composite = Dictionary(
            Type=Name.Font,
            Subtype=Name.Type0,
            BaseFont=name,
            Encoding=Name("/Identity-H"),
            DescendantFonts=[document.make_indirect(descendant)],
            ToUnicode=document.make_stream(self._unicode_map()),
        )
        return document.make_indirect(composite)

    def _unicode_map(self) -> bytes:
        """What lets a reader search and copy the text."""
        lines = [
            "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
            "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
            "1 begincodespacerange\n<0000> <FFFF>\nendcodespacerange",
        ]
        entries = (f"<{code:04X}> <{character.encode('utf-16-be').hex()}>" for character, code in self._codes.items())
        while block := list(islice(entries, _MOST_IN_A_BLOCK)):
            lines += [f"{len(block)} beginbfchar", *block, "endbfchar"]
        lines.append("endcmap CMapName currentdict /CMap defineresource pop end end")
        return "\n".join(lines).encode()


def _descriptor(document: Pdf, name: Name, font: TTFont, file: bytes) -> Object:
    head, lines = font["head"], font["hhea"]
    scale = _EM / head.unitsPerEm
    descriptor = Dictionary(
        Type=Name.FontDescriptor,
        FontName=name,
        Flags=_SYMBOLIC,
        FontBBox=[round(scale * side) for side in (head.xMin, head.yMin, head.xMax, head.yMax)],
        Ascent=round(scale * lines.ascent),
        Descent=round(scale * lines.descent),
        CapHeight=round(scale * lines.ascent),
        ItalicAngle=0,
        StemV=0,
        FontFile2=document.make_stream(file, Length1=len(file)),
    )
    return document.make_indirect(descriptor)


def _subset_tag(file: bytes) -> str:
    """Six capitals that tell this subset from others in the same paper."""
    checksum = zlib.crc32(file)
    return "".join(string.ascii_uppercase[checksum // 26**place % 26] for place in range(6))


@lru_cache(maxsize=16)
def _small_font(face: str, characters: frozenset[str]) -> bytes:
    return _subset(font_path(face).read_bytes(), characters)


def _subset(file: bytes, characters: frozenset[str]) -> bytes:
    subsetter = Subsetter(Options(hinting=False, notdef_outline=True, drop_tables=_UNUSED_TABLES))
    subsetter.populate(unicodes=sorted(map(ord, characters)))
    font, smaller = TTFont(io.BytesIO(file), recalcTimestamp=False, recalcBBoxes=False), io.BytesIO()
    subsetter.subset(font)
    font.save(smaller)
    return smaller.getvalue()
