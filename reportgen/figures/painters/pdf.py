"""Panels as a PDF file, and any pages as content for one. The operators are those of ISO 32000-1, sections 8 and 9."""

import io
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

from pikepdf import Dictionary, Object, Pdf

from reportgen.figures.layout.arrange import layout
from reportgen.figures.layout.shapes import Label, Point, Shape
from reportgen.figures.painters.pages import Content, Inset, Letters, Page, each_item, letters_of
from reportgen.figures.painters.pdf_font import EmbeddedFonts
from reportgen.figures.panel import Panel


def pdf(*panels: Panel) -> bytes:
    """A vector file with a page of its own size for each panel, and the font embedded."""
    pages, file = [Page(each.width, each.height, each.items) for each in map(layout, panels)], io.BytesIO()
    painting = Painting(pages)
    with Pdf.new() as document:
        resources = painting.add_resources(document)
        for page, stream in zip(pages, painting.streams, strict=True):
            sheet = document.add_blank_page()
            sheet.MediaBox = [0, 0, page.width, page.height]
            sheet.Resources, sheet.Contents = resources, document.make_stream(stream)
        document.save(file, deterministic_id=True, min_version="1.4")
    return file.getvalue()


class Painting:
    """The content `streams` of some pages, and the resources that they share."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._fonts = EmbeddedFonts()
        shapes = (item for page in pages for item in each_item(page.content) if isinstance(item, Shape))
        self._opacities = sorted({shape.ink.opacity for shape in shapes})
        self.streams = [self._stream(page) for page in pages]
        self._fonts.cut_down()

    def add_resources(self, document: Pdf) -> Object:
        states = {_opacity_name("CA", opacity): Dictionary(CA=opacity) for opacity in self._opacities}
        states |= {_opacity_name("ca", opacity): Dictionary(ca=opacity) for opacity in self._opacities}
        return document.make_indirect(Dictionary(Font=self._fonts.add_to(document), ExtGState=Dictionary(states)))

    def _stream(self, page: Page) -> bytes:
        start = f"1 0 0 -1 0 {page.height:.2f} cm 1 j"  # y runs downwards, and corners are round.
        return "\n".join([start, *self._commands(page.content)]).encode()

    def _commands(self, content: Sequence[Content]) -> Iterator[str]:
        for item in content:
            if isinstance(item, Shape):
                yield f"q {_area(item) if item.kind == 'area' else _lines(item)} Q"
            elif isinstance(item, Label | Letters):
                yield self._text(letters_of(item) if isinstance(item, Label) else item)
            elif isinstance(item, Inset):
                yield f"q {item.scale:.4g} 0 0 {item.scale:.4g} {item.left:.2f} {item.top:.2f} cm"
                yield from self._commands(item.content)
                yield "Q"

    def _text(self, letters: Letters) -> str:
        turn = "0 -1 -1 0" if letters.upright else "1 0 0 -1"
        shown = self._fonts.show(letters.text, letters.size, letters.bold, letters.tabular)
        return f"BT {_colour(letters.colour)} rg {turn} {letters.x:.2f} {letters.y:.2f} Tm {shown} ET"


def _opacity_name(kind: str, opacity: float) -> str:
    """`kind` is "CA" for strokes and "ca" for fills."""
    return f"/{kind}{opacity:g}"


def _lines(shape: Shape) -> str:
    ends = "1 J" if shape.kind == "dots" else "0 J"
    paths = " ".join(map(_path, shape.paths))
    return f"{_pen(shape)} {ends} {_opacity_name('CA', shape.ink.opacity)} gs {paths} S"


def _area(shape: Shape) -> str:
    ink = shape.ink
    brush = f"{_colour(ink.fill or ink.colour)} rg {_opacity_name('ca', ink.opacity)} gs"
    paths = " ".join(f"{_path(path)} h" for path in shape.paths)
    return f"{brush} {_pen(shape)} {paths} B" if ink.fill and ink.width else f"{brush} {paths} f"


def _pen(shape: Shape) -> str:
    dashes = " ".join(f"{length:g}" for length in shape.ink.dash)
    return f"{_colour(shape.ink.colour)} RG {shape.ink.width:.2f} w [{dashes}] 0 d"


def _path(points: Sequence[Point]) -> str:
    return ("%.2f %.2f m" + " %.2f %.2f l" * (len(points) - 1)) % tuple(chain.from_iterable(points))


@cache
def _colour(colour: str) -> str:
    """From "#rrggbb"."""
    return " ".join(f"{part / 255:.3f}" for part in bytes.fromhex(colour[1:]))
