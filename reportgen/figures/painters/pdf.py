"""Panels as a PDF file. The operators are those of ISO 32000-1, sections 8 and 9."""

import io
from collections.abc import Sequence

from bidi import get_display
from pikepdf import Dictionary, Pdf

from reportgen.figures.layout.arrange import Drawing, layout
from reportgen.figures.layout.lettering import text_width
from reportgen.figures.layout.shapes import SHARE_BEFORE_ANCHOR, Label, Point, Shape
from reportgen.figures.painters.pdf_font import EmbeddedFonts
from reportgen.figures.panel import Panel
from reportgen.text.characters import printable


def pdf(panel: Panel) -> bytes:
    return pdf_pages([panel])


def pdf_pages(panels: Sequence[Panel]) -> bytes:
    """A vector file with a page of its own size for each panel, and the font embedded."""
    drawings = [layout(panel) for panel in panels]
    items = [item for drawing in drawings for item in drawing.items]
    font = EmbeddedFonts((painted_text(item.text), False) for item in items if isinstance(item, Label))
    opacities = sorted({item.ink.opacity for item in items if isinstance(item, Shape)})
    states = {_opacity_name("CA", opacity): Dictionary(CA=opacity) for opacity in opacities}
    states |= {_opacity_name("ca", opacity): Dictionary(ca=opacity) for opacity in opacities}
    file = io.BytesIO()
    with Pdf.new() as document:
        resources = Dictionary(Font=font.add_to(document), ExtGState=Dictionary(states))
        shared = document.make_indirect(resources)
        for drawing in drawings:
            page = document.add_blank_page()
            page.MediaBox = [0, 0, drawing.width, drawing.height]
            page.Resources, page.Contents = shared, document.make_stream(_content(drawing, font))
        document.save(file, deterministic_id=True, min_version="1.4")
    return file.getvalue()


def _opacity_name(kind: str, opacity: float) -> str:
    """`kind` is "CA" for strokes and "ca" for fills."""
    return f"/{kind}{opacity:g}"


def _content(drawing: Drawing, font: EmbeddedFonts) -> bytes:
    commands = [f"1 0 0 -1 0 {drawing.height:.2f} cm 1 j"]  # y runs downwards, and corners are round.
    for item in drawing.items:
        if isinstance(item, Shape):
            commands.append(f"q {_area(item) if item.kind == 'area' else _lines(item)} Q")
        elif isinstance(item, Label):
            commands.append(_text(item, font))
    return "\n".join(commands).encode()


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
    start, *rest = (f"{x:.2f} {y:.2f}" for x, y in points)
    return f"{start} m" + "".join(f" {point} l" for point in rest)


def painted_text(text: str) -> str:
    """The characters from left to right, which for Hebrew and Arabic is not the order in which they are typed."""
    return get_display(printable(text))


def _text(label: Label, font: EmbeddedFonts) -> str:
    back = SHARE_BEFORE_ANCHOR[label.anchor] * text_width(label.text, label.size)
    if label.upright:
        matrix = f"0 -1 -1 0 {label.x:.2f} {label.y + back:.2f}"
    else:
        matrix = f"1 0 0 -1 {label.x - back:.2f} {label.y:.2f}"
    letters = font.show(painted_text(label.text), label.size)
    return f"BT {_colour(label.ink.colour)} rg {matrix} Tm {letters} ET"


def _colour(colour: str) -> str:
    """From "#rrggbb"."""
    return " ".join(f"{part / 255:.3f}" for part in bytes.fromhex(colour[1:]))
