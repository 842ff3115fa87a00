"""The report's fonts, cut down to some characters and embedded in a PDF."""

import io
import string
import zlib
from functools import lru_cache
from itertools import groupby, islice

from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont
from pikepdf import Dictionary, Name, Object, Pdf, String

from reportgen.fonts import BOLD, REGULAR, UNKNOWN_WIDTH, advances, face_for, font_path, tabular_glyphs

_UNUSED_TABLES = ["GSUB", "GPOS", "GDEF", "MATH", "kern", "FFTM"]
_COMMON = frozenset([*map(chr, range(32, 127)), *"−–×…·α∞†“”≤≥⁻⁰¹²³⁴⁵⁶⁷⁸⁹"])
_EM = 1000  # PDF measures glyphs in thousandths of the text size.
_SYMBOLIC = 4
_MOST_IN_A_BLOCK = 100


class EmbeddedFonts:
    """The faces that some texts need. First `show` every text, then `cut_down` the faces, and `add_to` a file."""

    def __init__(self) -> None:
        self._fonts: dict[tuple[str, bool], _EmbeddedFont] = {}

    def show(self, text: str, size: float, bold: bool = False, tabular: bool = False) -> str:
        """The operators that set a text."""
        face = BOLD if bold else REGULAR
        if advances(face).keys() >= set(text):
            return self._font(face, tabular).show(text, size)
        stretches = groupby(text, lambda character: face_for(character, bold))
        return " ".join(self._font(own, tabular and own == face).show("".join(each), size) for own, each in stretches)

    def _font(self, face: str, tabular: bool) -> "_EmbeddedFont":
        if (face, tabular) not in self._fonts:
            self._fonts[face, tabular] = _EmbeddedFont(face, tabular)
        return self._fonts[face, tabular]

    def cut_down(self) -> None:
        for font in self._fonts.values():
            font.cut_down()

    def add_to(self, document: Pdf) -> Dictionary:
        """The fonts, as a page's resources list them."""
        return Dictionary({f"/{font.name}": font.add_to(document) for font in self._fonts.values()})


class _Codes(dict[int, str]):
    """A table for `str.translate`, which gives each character the next code when it first comes."""

    def __missing__(self, character: int) -> str:
        self[character] = f"{len(self) + 1:04X}"
        return self[character]


class _EmbeddedFont:
    """A composite TrueType font (ISO 32000-1, section 9.7)."""

    def __init__(self, face: str, tabular: bool) -> None:
        self._face, self._is_tabular, self._codes, self._file = face, tabular, _Codes(), b""
        self.name = f"{face}-Tabular" if tabular else face

    def show(self, text: str, size: float) -> str:
        return f"/{self.name} {size:g} Tf <{text.translate(self._codes)}> Tj"

    def cut_down(self) -> None:
        characters = frozenset(map(chr, self._codes))
        # Cutting a small font down further is ten times quicker than starting from the whole one.
        small = _small_font(self._face, self._is_tabular, _COMMON | characters)
        self._file = _subset(_opened(small), characters)

    def add_to(self, document: Pdf) -> Object:
        file, widths = self._file, advances(self._face, self._is_tabular)
        font, name = _opened(file), Name(f"/{_subset_tag(file)}+{self.name}")
        glyph_names = font.getBestCmap() or {}
        glyphs = [0, *(font.getGlyphID(glyph_names.get(character, ".notdef")) for character in self._codes)]
        descendant = Dictionary(
            Type=Name.Font,
            Subtype=Name.CIDFontType2,
            BaseFont=name,
            CIDSystemInfo=Dictionary(Registry=String("Adobe"), Ordering=String("Identity"), Supplement=0),
            FontDescriptor=_descriptor(document, name, font, file),
            CIDToGIDMap=document.make_stream(b"".join(glyph.to_bytes(2) for glyph in glyphs)),
            W=[1, [round(_EM * widths.get(chr(character), UNKNOWN_WIDTH), 1) for character in self._codes]],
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
        entries = (f"<{code}> <{chr(character).encode('utf-16-be').hex()}>" for character, code in self._codes.items())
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
def _small_font(face: str, tabular: bool, characters: frozenset[str]) -> bytes:
    font = _opened(font_path(face).read_bytes())
    if tabular:
        substitutes = tabular_glyphs(font)
        for table in font["cmap"].tables:
            table.cmap = {code: substitutes.get(glyph, glyph) for code, glyph in table.cmap.items()}
    return _subset(font, characters)


def _opened(file: bytes) -> TTFont:
    return TTFont(io.BytesIO(file), recalcTimestamp=False, recalcBBoxes=False)


def _subset(font: TTFont, characters: frozenset[str]) -> bytes:
    subsetter = Subsetter(Options(hinting=False, notdef_outline=True, drop_tables=_UNUSED_TABLES))
    subsetter.populate(unicodes=sorted(map(ord, characters)))
    subsetter.subset(font)
    smaller = io.BytesIO()
    font.save(smaller)
    return smaller.getvalue()
