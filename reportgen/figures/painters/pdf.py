"""Drawings as a PDF file, through a matplotlib figure without Axes."""

import atexit
import io
import pathlib
import tempfile
import warnings
from collections.abc import Sequence
from functools import cache

import matplotlib
from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_pdf import FigureCanvasPdf, PdfPages
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from reportgen.figures.layout.arrange import Drawing
from reportgen.figures.layout.lettering import FONT_FILE, font_path, text_width
from reportgen.figures.layout.shapes import Label, Shape
from reportgen.text.characters import printable

_SHIFT = {"start": 0.0, "middle": 0.5, "end": 1.0}
_UNUSED = ["GSUB", "GPOS", "GDEF", "MATH", "kern", "FFTM"]
_COMMON = frozenset([*map(chr, range(32, 127)), *"−–×…·α∞†“”≤≥⁻⁰¹²³⁴⁵⁶⁷⁸⁹"])


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    return folder


@cache
def _small_font(characters: frozenset[str]) -> pathlib.Path:
    """Matplotlib cuts the font down for every file. Starting from a small one makes that ten times quicker."""
    subsetter = Subsetter(
        Options(hinting=False, notdef_outline=True, glyph_names=True, name_IDs=["*"], drop_tables=_UNUSED)
    )
    subsetter.populate(unicodes=sorted(map(ord, characters)))
    path = pathlib.Path(tempfile.mkdtemp(dir=_scratch().name), FONT_FILE)
    with TTFont(font_path(FONT_FILE), recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.save(path)
    return path


def pdf_of(drawings: Sequence[Drawing]) -> bytes:
    """A page for each drawing."""
    file = io.BytesIO()
    texts = (printable(item.text) for drawing in drawings for item in drawing.items if isinstance(item, Label))
    font = _small_font(_COMMON.union(*texts))
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({"pdf.fonttype": 42, "lines.scale_dashes": False, "text.parse_math": False})
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        with PdfPages(file, metadata={"CreationDate": None, "Creator": None, "Producer": None}) as pages:
            figure = Figure(dpi=72, frameon=False)
            FigureCanvasPdf(figure)
            for drawing in drawings:
                figure.set_size_inches(drawing.width / 72, drawing.height / 72)
                figure.artists[:] = [_Painter(drawing, font)]
                pages.savefig(figure)
    return file.getvalue()


class _Painter(Artist):
    """Hands a drawing straight to the renderer. An artist for each of its items would take several times as long."""

    def __init__(self, drawing: Drawing, font: pathlib.Path) -> None:
        super().__init__()
        self._drawing, self._font = drawing, font

    def draw(self, renderer: RendererBase) -> None:
        height = self._drawing.height
        downwards, fonts = Affine2D().scale(1, -1).translate(0, height), {}
        for item in self._drawing.items:
            if isinstance(item, Shape):
                _shape(item, renderer, downwards)
            elif isinstance(item, Label):
                if item.size not in fonts:
                    fonts[item.size] = FontProperties(fname=self._font, size=item.size)
                _label(item, renderer, fonts[item.size], height)


def _shape(shape: Shape, renderer: RendererBase, downwards: Affine2D) -> None:
    ink, area, pen = shape.ink, shape.kind == "area", renderer.new_gc()
    points = [point for path in shape.paths for point in (*path, *path[:area])]
    codes = [
        c for path in shape.paths for c in (Path.MOVETO, *[Path.LINETO] * (len(path) - 1), *[Path.CLOSEPOLY] * area)
    ]
    pen.set_foreground(to_rgba(ink.colour, 1.0 if area else ink.opacity))
    pen.set_linewidth(ink.width if ink.fill or not area else 0)
    pen.set_dashes(0, ink.dash or None)
    pen.set_joinstyle("round")
    pen.set_capstyle("round" if shape.kind == "dots" else "butt")
    path = Path(points, codes)
    path.should_simplify = False
    renderer.draw_path(pen, path, downwards, to_rgba(ink.fill or ink.colour, ink.opacity) if area else None)


def _label(label: Label, renderer: RendererBase, font: FontProperties, height: float) -> None:
    pen, back = renderer.new_gc(), _SHIFT[label.anchor] * text_width(label.text, label.size)
    pen.set_foreground(label.ink.colour)
    x, y = (label.x, label.y + back) if label.upright else (label.x - back, label.y)
    renderer.draw_text(pen, x, height - y, printable(label.text), font, 90 * label.upright)
